// The operators whose meaning in HLSL is not GLSL's.
#include "shader/worker/hlsl/mend/mend.h"

#include <algorithm>
#include <map>

namespace mend {
namespace {

Node any_binary(Tree &tree, TOperator op, Node left, Node right) {
  Node mended = binary(tree, op, left, right);
  return mended ? mended : tree.binary(op, left, right);
}

// Two operands meet in the type of the higher. An integer literal yields to any integer.
ptrdiff_t rank(Node node) {
  static const TBasicType order[] = {EbtBool,  EbtInt16,  EbtUint16,  EbtInt,   EbtUint,
                                     EbtInt64, EbtUint64, EbtFloat16, EbtFloat, EbtDouble};
  TIntermConstantUnion *constant = node->getAsConstantUnion();
  if (constant && constant->isLiteral() && node->getBasicType() == EbtInt)
    return 1;
  return 2 * (std::find(std::begin(order), std::end(order), node->getBasicType()) - order);
}

// It has the sign of the dividend. Vulkan leaves SPIR-V's own remainders of negative integers undefined.
Node remainder(Tree &tree, Node left, Node right) {
  Node dividend = tree.hold(left), divisor = tree.hold(right);
  Node quotient = tree.binary(EOpDiv, dividend, divisor);
  if (isTypeUnsignedInt(quotient->getBasicType()))
    return tree.binary(EOpMod, dividend, divisor);
  if (quotient->isFloatingDomain())
    quotient = tree.parser.intermediate.addBuiltInFunctionCall(tree.place, EOpTrunc, true, quotient,
                                                               quotient->getType());
  return tree.binary(EOpSub, dividend, tree.binary(EOpMul, divisor, quotient));
}

// Only the low bits of the count matter.
Node shift(Tree &tree, TOperator op, Node value, Node count) {
  TBasicType type = value->getBasicType();
  int bits = type == EbtInt64 || type == EbtUint64 ? 64 : is_narrow(value) ? 16 : 32;
  return tree.binary(op, value, tree.binary(EOpAnd, tree.convert(EbtInt, count), tree.number(bits - 1)));
}

// glslang folds a comparison of vectors to that of their first components.
Node compare_constants(Tree &tree, TOperator op, Node left, Node right) {
  int count =
      std::min(left->isVector() ? left->getVectorSize() : 4, right->isVector() ? right->getVectorSize() : 4);
  Nodes answers;
  for (int at = 0; at < count; at++)
    answers.push_back(tree.binary(op, left->isVector() ? tree.index(left, at) : left,
                                  right->isVector() ? tree.index(right, at) : right));
  return tree.construct(TType(EbtBool, EvqTemporary, count), answers);
}

// glslang converts the operand to the target's type first, so that `i *= 0.5` multiplies by 0.
bool converts_too_soon(TOperator op, Node target, Node value) {
  bool differ = target->getBasicType() != value->getBasicType();
  return differ && !target->isFloatingDomain() && (value->isFloatingDomain() || op == EOpDiv);
}

} // namespace

Node binary(Tree &tree, TOperator op, Node left, Node right) {
  if (!is_number(left) || !is_number(right))
    return nullptr;
  if (op == EOpLogicalAnd || op == EOpLogicalOr)
    return logical(tree, op, left, right);
  if (op != EOpLeftShift && op != EOpRightShift && left->getBasicType() != right->getBasicType() &&
      (is_narrow(left) || is_narrow(right))) {
    TBasicType type = (rank(left) > rank(right) ? left : right)->getBasicType();
    return any_binary(tree, op, tree.convert(type, left), tree.convert(type, right));
  }
  bool is_arithmetic = op == EOpAdd || op == EOpSub || op == EOpMul || op == EOpDiv || op == EOpMod;
  if (is_arithmetic && has_matrix({left, right}))
    return tree.by_rows({left, right},
                        [&](const Nodes &rows) { return any_binary(tree, op, rows[0], rows[1]); });
  if (has_matrix({left, right}))
    return tree.refuse("", "glslang has only arithmetic for whole matrices; work on each row");
  if (op == EOpMod)
    return remainder(tree, left, right);
  if (op == EOpLeftShift || op == EOpRightShift)
    return shift(tree, op, left, right);
  bool is_ordering =
      op == EOpLessThan || op == EOpGreaterThan || op == EOpLessThanEqual || op == EOpGreaterThanEqual;
  if (is_ordering && left->getAsConstantUnion() && right->getAsConstantUnion() &&
      (left->isVector() || right->isVector()))
    return compare_constants(tree, op, left, right);
  return nullptr;
}

Node assignment(Tree &tree, TOperator op, Node target, Node value) {
  static const std::map<TOperator, TOperator> operations = {{EOpAddAssign, EOpAdd},
                                                            {EOpSubAssign, EOpSub},
                                                            {EOpMulAssign, EOpMul},
                                                            {EOpDivAssign, EOpDiv},
                                                            {EOpModAssign, EOpMod},
                                                            {EOpLeftShiftAssign, EOpLeftShift},
                                                            {EOpRightShiftAssign, EOpRightShift}};
  Node spread = op == EOpAssign ? cast(tree, target->getType(), {value}) : nullptr;
  if (spread)
    return tree.assign(target, spread);
  auto found = operations.find(op);
  if (found == operations.end() || !is_number(target) || !is_number(value))
    return nullptr;
  TOperator operation = found->second;
  bool always = operation == EOpMod || operation == EOpLeftShift || operation == EOpRightShift;
  if (!always && !has_matrix({target, value}) && !converts_too_soon(operation, target, value))
    return nullptr;
  value = tree.hold(value);
  tree.hold_indexes(target);
  return tree.assign(target, any_binary(tree, operation, target, value));
}

} // namespace mend
