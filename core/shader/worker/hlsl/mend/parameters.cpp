// Calls of the shader's own functions.
#include "shader/worker/hlsl/mend/mend.h"

#include <algorithm>

namespace mend {
namespace {

bool is_inout(const TFunction &function, int at) {
  return at < function.getParamCount() && function[at].type->getQualifier().storage == EvqInOut;
}

// glslang neither converts such an argument back, nor reads a texel before the call.
bool needs_copy(const TFunction &function, int at, Node argument) {
  return is_inout(function, at) && is_number(argument) &&
         (is_texel(argument) || *function[at].type != argument->getType());
}

const TFunction *resolve(Tree &tree, const TString &name, const Nodes &arguments) {
  auto *wanted = new TFunction(NewPoolTString(name.c_str()), TType(EbtVoid));
  Node list = tree.pass(wanted, arguments);
  bool is_built_in = false;
  int depth = 0;
  return tree.parser.findFunction(tree.place, *wanted, is_built_in, depth, list);
}

bool any_needs_copy(const TFunction &function, const Nodes &arguments) {
  for (size_t at = 0; at < arguments.size(); at++)
    if (needs_copy(function, int(at), arguments[at]))
      return true;
  return false;
}

} // namespace

Node users_call(Tree &tree, const TVector<const TFunction *> &overloads, const TString &name,
                const Nodes &arguments) {
  auto may_need = [&](const TFunction *each) { return any_needs_copy(*each, arguments); };
  const TFunction *function =
      std::any_of(overloads.begin(), overloads.end(), may_need) ? resolve(tree, name, arguments) : nullptr;
  if (!function || !may_need(function))
    return nullptr;
  Nodes passed = arguments;
  for (size_t at = 0; at < passed.size(); at++) {
    if (!needs_copy(*function, int(at), arguments[at]))
      continue;
    tree.hold_indexes(arguments[at]);
    passed[at] = tree.variable(*(*function)[int(at)].type);
    tree.first(tree.assign(passed[at], arguments[at]));
  }
  Node result = tree.call(name, passed);
  bool is_void = result->getBasicType() == EbtVoid;
  if (is_void)
    tree.first(result);
  else
    result = tree.hold(result);
  for (size_t at = 0; at < passed.size(); at++)
    if (passed[at] != arguments[at])
      tree.first(tree.assign(arguments[at], passed[at]));
  return is_void ? tree.number(0) : result;
}

} // namespace mend
