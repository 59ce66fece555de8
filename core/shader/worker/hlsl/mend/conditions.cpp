// Since HLSL 2021, `&&`, `||` and `?:` skip the operand that they do not need, while glslang works out all.
// That stays so where it cannot be seen, since older shaders count on it for the derivatives of a Sample.
#include "shader/worker/hlsl/mend/mend.h"

namespace mend {
namespace {

class EffectFinder : public TIntermTraverser {
public:
  bool visitUnary(TVisit, TIntermUnary *node) override {
    found |= node->modifiesState();
    return !found;
  }

  // The names of the compiler's own variables begin with @.
  bool visitBinary(TVisit, TIntermBinary *node) override {
    TIntermSymbol *target = node->getLeft()->getAsSymbolNode();
    found |= node->modifiesState() && !(target && target->getName()[0] == '@');
    return !found;
  }

  bool visitAggregate(TVisit, TIntermAggregate *node) override {
    found |= node->getOp() == EOpFunctionCall || node->getOp() == EOpAtomicAdd;
    return !found;
  }

  bool found = false;
};

bool has_effects(TIntermNode *node) {
  EffectFinder finder;
  node->traverse(&finder);
  return finder.found;
}

// A selection skips a branch, unless it is told not to.
Node branch(Tree &tree, Node condition, Node yes, Node no, const TType &type) {
  Node selection = new TIntermSelection(condition, yes, no, type);
  selection->getQualifier().makeTemporary();
  selection->setLoc(tree.place);
  return selection;
}

} // namespace

Node logical(Tree &tree, TOperator op, Node left, Node right) {
  if (!left->isScalar() || !right->isScalar() || !has_effects(right))
    return nullptr;
  Node first = tree.convert(EbtBool, left), second = tree.convert(EbtBool, right);
  Node settled = tree.parser.intermediate.addConstantUnion(op == EOpLogicalOr, tree.place);
  return op == EOpLogicalOr ? branch(tree, first, settled, second, TType(EbtBool))
                            : branch(tree, first, second, settled, TType(EbtBool));
}

Node conditional(Tree &tree, Node plain) {
  TIntermSelection *both = plain ? plain->getAsSelectionNode() : nullptr;
  if (!both || !(has_effects(both->getTrueBlock()) || has_effects(both->getFalseBlock())))
    return nullptr;
  return branch(tree, both->getCondition(), both->getTrueBlock()->getAsTyped(),
                both->getFalseBlock()->getAsTyped(), both->getType());
}

} // namespace mend
