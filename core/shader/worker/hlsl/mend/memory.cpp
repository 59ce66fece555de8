// Atomics, and the methods of byte address buffers and textures.
#include "shader/worker/hlsl/mend/mend.h"

namespace mend {
namespace {

bool is_byte_buffer(Node node) {
  TBuiltInVariable kind = node->getQualifier().declaredBuiltIn;
  return node->getBasicType() == EbtBlock && (kind == EbvByteAddressBuffer || kind == EbvRWByteAddressBuffer);
}

bool has(const TString &name, const char *part) {
  return name.find(part) != TString::npos;
}

// glslang counts words.
Node byte_count(Tree &tree, const TString &name, Node buffer, Node target) {
  Node words = tree.variable(TType(EbtUint));
  tree.first(tree.call(name, {buffer, words}));
  return tree.assign(target, tree.binary(EOpMul, words, tree.number(4)));
}

// As in dxc, Store2 and its kin convert their value to uints, while Store writes the bits of whatever it
// gets.
Node store(Tree &tree, TString name, const Nodes &arguments) {
  Node value = arguments[2];
  if (!is_number(value) || value->isMatrix())
    return tree.refuse("Store", "glslang stores only scalars and vectors; store each part by itself");
  if (isdigit(name.back())) {
    value = tree.construct(TType(EbtUint, EvqTemporary, name.back() - '0'), {value});
  } else {
    TBasicType type = value->getBasicType();
    if (type != EbtFloat && type != EbtInt && type != EbtUint && type != EbtBool)
      return tree.refuse("Store", "glslang stores only 32-bit numbers; pack the value into uints");
    value = type == EbtFloat ? tree.call("asuint", {value}) : tree.convert(EbtUint, value);
    if (value->getVectorSize() > 1)
      name += char('0' + value->getVectorSize());
  }
  return tree.call(name, {arguments[0], arguments[1], tree.hold(value)});
}

bool may_be_negative(Node value) {
  TIntermConstantUnion *constant = value->getAsConstantUnion();
  return value->getBasicType() == EbtInt && (!constant || constant->getConstArray()[0].getIConst() < 0);
}

// glslang converts none of the values to the buffer's uint.
Node byte_atomic(Tree &tree, const TString &name, Nodes arguments) {
  size_t end = has(name, "Compare") ? 4 : 3;
  if (arguments.size() < end)
    return tree.refuse("", "this atomic has too few arguments; give it an address and its values");
  if ((has(name, "Min") || has(name, "Max")) && may_be_negative(arguments[2]))
    return tree.refuse("", "glslang has no signed InterlockedMin or InterlockedMax on a byte address buffer; "
                           "pass a uint, or use an RWStructuredBuffer<int>");
  for (size_t at = 2; at < end; at++)
    arguments[at] = tree.convert(EbtUint, arguments[at]);
  return tree.call(name, arguments);
}

// It is an exchange whose result nobody reads.
Node compare_store(Tree &tree, const TString &name, Nodes arguments) {
  bool is_method = is_byte_buffer(arguments[0]);
  TString exchange = name.substr(0, name.rfind("Store")) + "Exchange";
  arguments.push_back(tree.variable(TType(is_method ? EbtUint : arguments[0]->getBasicType())));
  return is_method ? byte_atomic(tree, exchange, arguments) : tree.call(exchange, arguments);
}

// Vulkan takes only a constant as the offset of a Load, so any other goes into the position.
Node load_at_offset(Tree &tree, const TString &name, Nodes arguments) {
  const TSampler &texture = arguments[0]->getType().getSampler();
  Node offset = arguments.back();
  if (texture.isImage() || arguments.size() != (texture.isMultiSample() ? 4 : 3) ||
      offset->getAsConstantUnion())
    return nullptr;
  int axes = texture.dim == Esd3D ? 3 : texture.dim == Esd2D ? 2 : 1;
  int size = axes + texture.isArrayed() + !texture.isMultiSample();
  Nodes parts(size - axes + 1, tree.number(0));
  parts[0] = tree.construct(TType(EbtInt, EvqTemporary, axes), {offset});
  TType position(EbtInt, EvqTemporary, size);
  arguments[1] = tree.hold(
      tree.binary(EOpAdd, tree.construct(position, {arguments[1]}), tree.construct(position, parts)));
  arguments.pop_back();
  return tree.call(name, arguments);
}

} // namespace

Node memory_call(Tree &tree, const TString &name, const Nodes &arguments) {
  if (has(name, "InterlockedCompareStore"))
    return compare_store(tree, name, arguments);
  if (has(name, "Load") && arguments[0]->getBasicType() == EbtSampler)
    return load_at_offset(tree, name, arguments);
  if (!is_byte_buffer(arguments[0]))
    return nullptr;
  if (has(name, "Interlocked"))
    return byte_atomic(tree, name, arguments);
  if (has(name, "GetDimensions") && arguments.size() == 2)
    return byte_count(tree, name, arguments[0], arguments[1]);
  if (has(name, "Store") && arguments.size() == 3)
    return store(tree, name, arguments);
  return nullptr;
}

} // namespace mend
