// Stands between glslang's grammar and the functions that build its tree. With --wrap=NAME, which the build
// takes from the *_SYMBOL lines here, the linker sends a call of NAME to __wrap_NAME, and __real_NAME to
// NAME.
#include "shader/worker/hlsl/mend/mend.h"

#include <glslang/HLSL/hlslGrammar.h>

// clang-format off
#define PARSE_SYMBOL "_ZN7glslang11HlslGrammar5parseEv"
#define TOKEN_SYMBOL "_ZN7glslang15HlslScanContext8tokenizeERNS_9HlslTokenE"
#define BINARY_SYMBOL "_ZN7glslang13TIntermediate13addBinaryMathENS_9TOperatorEPNS_12TIntermTypedES3_RKNS_10TSourceLocE"
#define CHOICE_SYMBOL "_ZN7glslang13TIntermediate12addSelectionEPNS_12TIntermTypedES2_S2_RKNS_10TSourceLocE"
#define ASSIGN_SYMBOL "_ZN7glslang16HlslParseContext12handleAssignERKNS_10TSourceLocENS_9TOperatorEPNS_12TIntermTypedES6_"
#define CONVERT_SYMBOL "_ZN7glslang13TIntermediate13addConversionENS_9TOperatorERKNS_5TTypeEPNS_12TIntermTypedE"
#define STORE_SYMBOL "_ZN7glslang13TIntermediate9addAssignENS_9TOperatorEPNS_12TIntermTypedES3_RKNS_10TSourceLocE"
#define CALL_SYMBOL "_ZN7glslang16HlslParseContext18handleFunctionCallERKNS_10TSourceLocEPNS_9TFunctionEPNS_12TIntermTypedE"
#define DECLARE_SYMBOL "_ZN7glslang16HlslParseContext15declareVariableERKNS_10TSourceLocERKNSt7__cxx1112basic_stringIcSt11char_traitsIcENS_14pool_allocatorIcEEEERNS_5TTypeEPNS_12TIntermTypedE"
// clang-format on

#define HOOK(symbol, result, name, ...)                                                                      \
  result real_##name(__VA_ARGS__) asm("__real_" symbol);                                                     \
  result wrap_##name(__VA_ARGS__) asm("__wrap_" symbol);                                                     \
  result wrap_##name(__VA_ARGS__)

namespace mend {
namespace {

// Of the HLSL in hand. It is null for GLSL, and inside a hook, where an operator has glslang's own meaning.
thread_local HlslParseContext *listening;

// What `mended` builds, or else what `plain` does.
template <class Mended, class Plain> Node either(const TSourceLoc &place, Mended mended, Plain plain) {
  HlslParseContext *parser = listening;
  if (!parser)
    return plain();
  listening = nullptr;
  Tree tree(*parser, place);
  Node result = tree.finish(mended(tree));
  result = result ? result : plain();
  listening = parser;
  return result;
}

Nodes arguments_of(const TFunction &function, Node list) {
  if (function.getParamCount() < 2)
    return list ? Nodes{list} : Nodes{};
  Nodes arguments;
  for (TIntermNode *argument : list->getAsAggregate()->getSequence())
    arguments.push_back(argument->getAsTyped());
  return arguments;
}

} // namespace

HOOK(PARSE_SYMBOL, bool, parse, HlslGrammar *grammar) {
  listening = &grammar->parseContext;
  // Without these extensions of GLSL, it cannot convert between integers and floats of 16 bits, and it
  // keeps only 8 bits of a constant that becomes a uint16_t.
  for (auto feature : {TNumericFeatures::gpu_shader_int16, TNumericFeatures::gpu_shader_half_float,
                       TNumericFeatures::shader_explicit_arithmetic_types_int16})
    listening->intermediate.updateNumericFeature(feature, listening->hlslEnable16BitTypes());
  bool parsed = real_parse(grammar);
  listening = nullptr;
  return parsed;
}

HOOK(TOKEN_SYMBOL, void, token, HlslScanContext *scanner, HlslToken &token) {
  thread_local Preceding preceding;
  real_token(scanner, token);
  token.tokenClass = reclass(token, preceding, scanner->parseContext.hlslEnable16BitTypes());
  preceding = {token.tokenClass, preceding.last};
}

HOOK(BINARY_SYMBOL, Node, binary, TIntermediate *self, TOperator op, Node left, Node right,
     const TSourceLoc &place) {
  return either(
      place, [&](Tree &tree) { return binary(tree, op, left, right); },
      [&] { return real_binary(self, op, left, right, place); });
}

HOOK(CHOICE_SYMBOL, Node, choice, TIntermediate *self, Node condition, Node yes, Node no,
     const TSourceLoc &place) {
  Node plain = real_choice(self, condition, yes, no, place);
  return either(
      place, [&](Tree &tree) { return conditional(tree, plain); }, [&] { return plain; });
}

HOOK(ASSIGN_SYMBOL, Node, assign, HlslParseContext *self, const TSourceLoc &place, TOperator op, Node target,
     Node value) {
  return either(
      place, [&](Tree &tree) { return target && value ? assignment(tree, op, target, value) : nullptr; },
      [&] { return real_assign(self, place, op, target, value); });
}

// HLSL converts any number to any other, while glslang leaves out those of 16 bits.
HOOK(CONVERT_SYMBOL, Node, convert, TIntermediate *self, TOperator op, const TType &type, Node value) {
  Node converted = real_convert(self, op, type, value);
  if (converted || self->getSource() != EShSourceHlsl || !is_number(value) || !is_number_type(type))
    return converted;
  return real_convert(self, self->mapTypeToConstructorOp(TType(type.getBasicType())), type, value);
}

HOOK(STORE_SYMBOL, Node, store, TIntermediate *self, TOperator op, Node target, Node value,
     const TSourceLoc &place) {
  Node converted =
      self->getSource() == EShSourceHlsl ? wrap_convert(self, op, target->getType(), value) : nullptr;
  return real_store(self, op, target, converted ? converted : value, place);
}

HOOK(CALL_SYMBOL, Node, call, HlslParseContext *self, const TSourceLoc &place, TFunction *function,
     Node list) {
  auto mended = [&](Tree &tree) -> Node {
    Nodes arguments = arguments_of(*function, list);
    if (arguments.empty())
      return nullptr;
    bool is_cast = function->getBuiltInOp() != EOpNull;
    return is_cast ? cast(tree, function->getType(), arguments) : call(tree, function->getName(), arguments);
  };
  return either(place, mended, [&] { return real_call(self, place, function, list); });
}

HOOK(DECLARE_SYMBOL, TIntermNode *, declare, HlslParseContext *self, const TSourceLoc &place,
     const TString &name, TType &type, Node value) {
  if (value)
    value = either(
        place, [&](Tree &tree) { return initializer(tree, type, value); }, [&] { return value; });
  return real_declare(self, place, name, type, value);
}

} // namespace mend
