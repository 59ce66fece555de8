// The intrinsics that glslang gets wrong or lacks. They mean what they do in Direct3D.
#include "shader/worker/hlsl/mend/mend.h"

#include <algorithm>
#include <cstring>

namespace mend {
namespace {

struct Call {
  Tree &tree;
  const TString &name;
  Nodes arguments;

  Node operator[](size_t at) const {
    return arguments[at];
  }

  // As glslang would make it.
  Node plain() const {
    return tree.call(name, arguments);
  }
};

bool is_among(const TString &name, const char *names) {
  return strstr(names, (" " + name + " ").c_str());
}

Node as_float(Tree &tree, Node value) {
  return value->isFloatingDomain() ? value : tree.convert(EbtFloat, value);
}

Node choose(Tree &tree, Node condition, Node yes, Node no) {
  Node chosen = tree.parser.intermediate.addSelection(tree.convert(EbtBool, condition), yes, no, tree.place);
  return chosen ? chosen : tree.refuse("select", "its values do not go together; cast them to one type");
}

Node select(Call &call) {
  return choose(call.tree, call[0], call[1], call[2]);
}

Node and_or(Call &call) {
  Tree &tree = call.tree;
  TOperator op = call.name == "and" ? EOpLogicalAnd : EOpLogicalOr;
  return tree.binary(op, tree.convert(EbtBool, call[0]), tree.convert(EbtBool, call[1]));
}

Node any_or_all(Call &call) {
  Tree &tree = call.tree;
  if (call[0]->getType().isScalarOrVec1())
    return tree.construct(TType(EbtBool), {call[0]});
  if (!call[0]->isMatrix())
    return tree.call(call.name, {tree.convert(EbtBool, call[0])});
  Nodes rows;
  for (int row = 0; row < call[0]->getMatrixCols(); row++)
    rows.push_back(tree.call(call.name, {tree.convert(EbtBool, tree.index(call[0], row))}));
  return tree.call(call.name, {tree.construct(TType(EbtBool, EvqTemporary, int(rows.size())), rows)});
}

Node fmod(Call &call) {
  return binary(call.tree, EOpMod, as_float(call.tree, call[0]), as_float(call.tree, call[1]));
}

Node ldexp(Call &call) {
  return call.tree.binary(EOpMul, call[0], call.tree.call("exp2", {as_float(call.tree, call[1])}));
}

Node mad(Call &call) {
  if (std::any_of(call.arguments.begin(), call.arguments.end(), std::mem_fn(&TIntermTyped::isFloatingDomain)))
    return call.plain();
  return call.tree.binary(EOpAdd, call.tree.binary(EOpMul, call[0], call[1]), call[2]);
}

Node dot(Call &call) {
  Tree &tree = call.tree;
  if (call[0]->isVector() && (call[0]->isFloatingDomain() || call[1]->isFloatingDomain()))
    return call.plain();
  Node products = tree.hold(tree.binary(EOpMul, call[0], call[1]));
  Node sum = products->isVector() ? tree.index(products, 0) : products;
  for (int at = 1; at < products->getVectorSize(); at++)
    sum = tree.binary(EOpAdd, sum, tree.index(products, at));
  return sum;
}

Node mul(Call &call) {
  if (call[0]->isScalar() || call[1]->isScalar())
    return call.tree.binary(EOpMul, call[0], call[1]);
  if (call[0]->isVector() && call[1]->isVector())
    return mend::call(call.tree, "dot", call.arguments);
  return call.plain();
}

Node lit(Call &call) {
  Tree &tree = call.tree;
  Node zero = tree.number(0), one = tree.number(1);
  Node is_dark = tree.binary(EOpLessThan, tree.call("min", {call[0], call[1]}), zero);
  Node specular = choose(tree, is_dark, zero, tree.call("pow", {call[1], call[2]}));
  return tree.construct(TType(EbtFloat, EvqTemporary, 4),
                        {one, tree.call("max", {call[0], zero}), specular, one});
}

Node dst(Call &call) {
  Tree &tree = call.tree;
  Node product = tree.binary(EOpMul, tree.index(call[0], 1), tree.index(call[1], 1));
  return tree.construct(TType(EbtFloat, EvqTemporary, 4),
                        {tree.number(1), product, tree.index(call[0], 2), tree.index(call[1], 3)});
}

Node abs(Call &call) {
  return isTypeUnsignedInt(call[0]->getBasicType()) ? call[0] : call.plain();
}

Node sign(Call &call) {
  Tree &tree = call.tree;
  bool is_unsigned = isTypeUnsignedInt(call[0]->getBasicType());
  return tree.convert(EbtInt, is_unsigned ? tree.convert(EbtBool, call[0]) : call.plain());
}

Node unsigned_result(Call &call) {
  return call.tree.convert(EbtUint, call.plain());
}

Node exclusive_scan(Call &call) {
  Node scan = call.plain();
  if (TIntermOperator *operation = scan->getAsOperator())
    operation->setOp(call.name == "WavePrefixSum" ? EOpSubgroupExclusiveAdd : EOpSubgroupExclusiveMul);
  return scan;
}

// Of modf and frexp, whose second result may go to a variable of any type.
Node split(Tree &tree, const TString &name, Node value, Node target) {
  value = tree.hold(as_float(tree, value));
  Node second = tree.variable(value->getType()), first = tree.hold(tree.call(name, {value, second}));
  tree.first(tree.assign(target, second));
  return first;
}

const struct {
  const char *names;
  size_t arity;
  Node (*build)(Call &call);
} INTRINSICS[] = {
    {" select ", 3, select},
    {" and or ", 2, and_or},
    {" any all ", 1, any_or_all},
    {" fmod ", 2, fmod},
    {" ldexp ", 2, ldexp},
    {" mad ", 3, mad},
    {" dot ", 2, dot},
    {" mul ", 2, mul},
    {" lit ", 3, lit},
    {" dst ", 2, dst},
    {" abs ", 1, abs},
    {" sign ", 1, sign},
    {" countbits firstbithigh firstbitlow ", 1, unsigned_result},
    {" WavePrefixSum WavePrefixProduct ", 1, exclusive_scan},
};

// SPIR-V has these for vectors only.
const char BY_COMPONENT[] =
    " abs acos asin atan atan2 ceil clamp cos cosh ddx ddy degrees exp exp2 floor fmod frac"
    " fwidth ldexp lerp log log10 log2 mad max min pow radians rcp round rsqrt saturate"
    " sin sinh smoothstep sqrt step tan tanh trunc ";

// Their arguments may be results, or are passed on as they are.
const char KEEP_TYPES[] = " EvaluateAttributeAtCentroid EvaluateAttributeSnapped select sincos ";

// Their arguments are places, which a copy will not do for.
const char OF_PLACES[] = " EvaluateAttributeAtCentroid printf ";

// glslang has no intrinsics of 16-bit numbers, and widens them by itself only if all have one type.
Nodes widened(Tree &tree, Nodes arguments) {
  for (Node &each : arguments)
    if (is_narrow(each))
      each = tree.convert(each->isFloatingDomain()                ? EbtFloat
                          : isTypeSignedInt(each->getBasicType()) ? EbtInt
                                                                  : EbtUint,
                          each);
  return arguments;
}

// A shader may add overloads to an intrinsic, and still call that.
bool is_exactly_built_in(Tree &tree, const TString &name, const Nodes &arguments) {
  auto *wanted = new TFunction(NewPoolTString(name.c_str()), TType(EbtVoid));
  tree.pass(wanted, arguments);
  bool is_built_in = false;
  return tree.parser.symbolTable.find(wanted->getMangledName(), &is_built_in) && is_built_in;
}

Node intrinsic(Tree &tree, const TString &name, const Nodes &arguments) {
  if (has_matrix(arguments) && is_among(name, BY_COMPONENT))
    return tree.by_rows(arguments, [&](const Nodes &rows) { return intrinsic(tree, name, rows); });
  for (const auto &row : INTRINSICS)
    if (row.arity == arguments.size() && is_among(name, row.names)) {
      Call call{tree, name, tree.hold(arguments)};
      return row.build(call);
    }
  // Where it must convert a lone argument, glslang takes that one's own operands for the arguments.
  bool is_held = arguments.size() == 1 && !is_among(name, OF_PLACES);
  return tree.call(name, is_held ? tree.hold(arguments) : arguments);
}

} // namespace

Node call(Tree &tree, const TString &name, const Nodes &arguments) {
  TVector<const TFunction *> overloads;
  bool is_built_in = false;
  tree.parser.symbolTable.findFunctionNameList(name + "(", overloads, is_built_in);
  if (!overloads.empty() && !is_built_in && !is_exactly_built_in(tree, name, arguments))
    return users_call(tree, overloads, name, arguments);
  Node mended = memory_call(tree, name, arguments);
  if (mended || !std::all_of(arguments.begin(), arguments.end(), is_number))
    return mended;
  if (arguments.size() == 2 && is_among(name, " modf frexp "))
    return split(tree, name, widened(tree, {arguments[0]})[0], arguments[1]);
  return intrinsic(tree, name, is_among(name, KEEP_TYPES) ? arguments : widened(tree, arguments));
}

} // namespace mend
