// Casts and initializer lists, which in HLSL fill a value of any shape with scalars.
#include "shader/worker/hlsl/mend/mend.h"

#include <algorithm>

namespace mend {
namespace {

TIntermAggregate *as_list(TIntermNode *node) {
  TIntermAggregate *list = node->getAsAggregate();
  return list && list->getOp() == EOpNull ? list : nullptr;
}

// Of an array, a struct, a matrix or a vector. A scalar has none.
int part_count(const TType &type) {
  return type.isArray()    ? type.getOuterArraySize()
         : type.isStruct() ? int(type.getStruct()->size())
         : type.isMatrix() ? type.getMatrixCols()
         : type.isVector() ? type.getVectorSize()
                           : 0;
}

void add_scalars(Tree &tree, Node value, Nodes &scalars) {
  const TType &type = value->getType();
  if (!part_count(type))
    scalars.push_back(value);
  for (int at = 0; at < part_count(type); at++) {
    bool is_member = type.isStruct() && !type.isArray();
    Node part = is_member ? tree.parser.handleDotDereference(tree.place, value,
                                                             (*type.getStruct())[at].type->getFieldName())
                          : tree.index(value, at);
    add_scalars(tree, part, scalars);
  }
}

// A list cannot be part of a sequence, so each item's first scalar works the item out.
void flatten(const Tree &outer, TIntermNode *item, Nodes &scalars) {
  if (TIntermAggregate *list = as_list(item)) {
    for (TIntermNode *each : list->getSequence())
      flatten(outer, each, scalars);
    return;
  }
  Tree tree(outer.parser, outer.place);
  size_t first = scalars.size();
  add_scalars(tree, tree.hold(item->getAsTyped()), scalars);
  scalars[first] = tree.finish(scalars[first]);
}

Node next_of(Tree &tree, const TType &type, int count, Nodes::const_iterator &next) {
  if (!count)
    return tree.convert(type.getBasicType(), *next++);
  TIntermAggregate *list = tree.parser.intermediate.makeAggregate(tree.place);
  for (int at = 0; at < count; at++) {
    TType part(type, at);
    list->getSequence().push_back(next_of(tree, part, part_count(part), next));
  }
  return list;
}

// Whether the braces follow the type, which is all that glslang understands.
bool follows(const TType &type, TIntermNode *item) {
  TIntermAggregate *list = as_list(item);
  if (!list)
    return !type.isUnsizedArray() && type.sameElementShape(item->getAsTyped()->getType()) &&
           type.sameArrayness(item->getAsTyped()->getType());
  int count = int(list->getSequence().size());
  if (count != part_count(type) && !type.isUnsizedArray())
    return false;
  for (int at = 0; at < count; at++)
    if (!follows(TType(type, at), list->getSequence()[at]))
      return false;
  return true;
}

} // namespace

// glslang copies a scalar's bits into a matrix, whatever its type, and works it out again for each.
Node cast(Tree &tree, const TType &type, const Nodes &arguments) {
  if (!type.isMatrix() || type.isArray() || arguments.size() != 1 || !is_number(arguments[0]) ||
      !arguments[0]->getType().isScalarOrVec1())
    return nullptr;
  Node scalar = tree.hold(tree.construct(TType(type.getBasicType()), arguments));
  return tree.construct(type, Nodes(type.computeNumComponents(), scalar));
}

Node initializer(Tree &tree, const TType &type, Node value) {
  if (!as_list(value))
    return cast(tree, type, {value});
  if (type.containsOpaque() || follows(type, value))
    return nullptr;
  Nodes scalars;
  flatten(tree, value, scalars);
  int given = int(scalars.size()), count = part_count(type);
  if (type.isUnsizedArray()) {
    int each = std::max(TType(type, 0).computeNumComponents(), 1);
    count = given % each ? 0 : given / each;
  } else if (given != type.computeNumComponents()) {
    count = 0;
  }
  auto next = scalars.cbegin();
  return count ? next_of(tree, type, count, next) : nullptr;
}

} // namespace mend
