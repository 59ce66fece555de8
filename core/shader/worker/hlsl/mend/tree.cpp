#include "shader/worker/hlsl/mend/mend.h"

#include <algorithm>

namespace mend {

bool is_number_type(const TType &type) {
  return !type.isArray() &&
         (type.isFloatingDomain() || type.isIntegerDomain() || type.getBasicType() == EbtBool);
}

bool is_number(Node node) {
  return is_number_type(node->getType());
}

bool is_narrow(Node node) {
  return node->getType().contains16BitInt() || node->getType().contains16BitFloat();
}

bool is_texel(Node node) {
  if (TIntermBinary *part = node->getAsBinaryNode())
    return is_texel(part->getLeft());
  return node->getAsAggregate() && node->getAsAggregate()->getOp() == EOpImageLoad;
}

bool has_matrix(const Nodes &nodes) {
  return std::any_of(nodes.begin(), nodes.end(), [](Node node) { return node->isMatrix(); });
}

Node Tree::variable(const TType &type) {
  auto *made = new TVariable(NewPoolTString("@held"), type);
  made->getWritableType().getQualifier().makeTemporary();
  parser.symbolTable.makeInternalVariable(*made);
  return parser.intermediate.addSymbol(*made, place);
}

void Tree::first(Node step) {
  steps = parser.intermediate.growAggregate(steps, step);
}

Node Tree::hold(Node value) {
  if (value->getAsSymbolNode() || value->getAsConstantUnion() || value->getQualifier().isSpecConstant())
    return value;
  Node held = variable(value->getType());
  first(assign(held, value));
  return held;
}

Nodes Tree::hold(Nodes values) {
  for (Node &value : values)
    value = hold(value);
  return values;
}

void Tree::hold_indexes(Node target) {
  if (TIntermBinary *part = target->getAsBinaryNode()) {
    hold_indexes(part->getLeft());
    if (part->getOp() == EOpIndexIndirect)
      part->setRight(hold(part->getRight()));
  } else if (is_texel(target)) {
    TIntermNode *&position = target->getAsAggregate()->getSequence()[1];
    position = hold(position->getAsTyped());
  }
}

Node Tree::finish(Node result) {
  if (!result || !steps)
    return result;
  TIntermAggregate *all = parser.intermediate.growAggregate(steps, result, place);
  all->setOperator(EOpComma);
  all->setType(result->getType());
  all->getQualifier().makeTemporary();
  return all;
}

Node Tree::refuse(const char *construct, const char *remedy) {
  parser.error(place, remedy, construct, "");
  return number(0);
}

Node Tree::number(int value) {
  return parser.intermediate.addConstantUnion(value, place, true);
}

Node Tree::binary(TOperator op, Node left, Node right) {
  Node result = parser.intermediate.addBinaryMath(op, left, right, place);
  return result ? result : refuse("", "these operands do not go together; cast them to one type");
}

Node Tree::assign(Node target, Node value) {
  Node result = parser.handleAssign(place, EOpAssign, target, value);
  result = parser.handleLvalue(place, "assign", result);
  return result ? result : refuse("", "this value cannot be assigned here; cast it to its target's type");
}

Node Tree::index(Node whole, int at) {
  return parser.handleBracketDereference(place, whole, number(at));
}

Node Tree::pass(TFunction *function, const Nodes &arguments) {
  Node list = nullptr;
  for (Node argument : arguments)
    parser.handleFunctionArgument(function, list, argument);
  return list;
}

Node Tree::call(TFunction *function, const Nodes &arguments) {
  Node result = parser.handleFunctionCall(place, function, pass(function, arguments));
  return result ? result : number(0);
}

Node Tree::call(const TString &name, const Nodes &arguments) {
  Node result = call(new TFunction(NewPoolTString(name.c_str()), TType(EbtVoid)), arguments);
  // Where it finds no way to convert the arguments, glslang may say nothing, and make the call a zero.
  bool varies =
      !std::all_of(arguments.begin(), arguments.end(), [](Node each) { return each->getAsConstantUnion(); });
  if (varies && result->getAsConstantUnion() && !parser.getNumErrors())
    return refuse(name.c_str(), "glslang cannot convert these arguments; cast them to one type");
  return result;
}

Node Tree::construct(const TType &type, const Nodes &parts) {
  TFunction *constructor = parser.makeConstructorCall(place, type);
  return constructor ? call(constructor, parts) : number(0);
}

Node Tree::convert(TBasicType to, Node value) {
  if (value->getBasicType() == to)
    return value;
  TType type(to, EvqTemporary, value->getVectorSize(), value->getMatrixCols(), value->getMatrixRows(),
             value->isVector());
  return construct(type, {value});
}

// What HLSL calls a row, glslang calls a column. Of two matrices, the larger loses what the other lacks.
Node Tree::by_rows(const Nodes &operands, const std::function<Node(const Nodes &)> &work) {
  Nodes held = hold(operands), rows;
  int count = 4;
  for (Node operand : held) {
    if (operand->isMatrix())
      count = std::min(count, operand->getMatrixCols());
    else if (!operand->getType().isScalarOrVec1())
      return refuse("", "a matrix and a vector do not combine by component; use mul()");
  }
  for (int row = 0; row < count; row++) {
    Nodes parts;
    for (Node operand : held)
      parts.push_back(operand->isMatrix() ? index(operand, row) : operand);
    rows.push_back(work(parts));
  }
  return construct(TType(rows[0]->getBasicType(), EvqTemporary, 0, count, rows[0]->getVectorSize()), rows);
}

} // namespace mend
