// Stands between glslang's grammar and the functions that build its tree. With --wrap=NAME, which the build
// takes from the *_SYMBOL lines here, the linker sends a call of NAME to __wrap_NAME, and __real_NAME to NAME.
#include "shader/worker/hlsl/mend/mend.h"

#include <climits>
#include <glslang/HLSL/hlslGrammar.h>

// clang-format off
#define PARSE_SYMBOL "_ZN7glslang11HlslGrammar5parseEv"
#define TOKEN_SYMBOL "_ZN7glslang15HlslScanContext8tokenizeERNS_9HlslTokenE"
#define BINARY_SYMBOL "_ZN7glslang13TIntermediate13addBinaryMathENS_9TOperatorEPNS_12TIntermTypedES3_RKNS_10TSourceLocE"
#define ASSIGN_SYMBOL "_ZN7glslang16HlslParseContext12handleAssignERKNS_10TSourceLocENS_9TOperatorEPNS_12TIntermTypedES6_"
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
  bool parsed = real_parse(grammar);
  listening = nullptr;
  return parsed;
}

// glslang makes a negative int of 0x80000000, and gives 1.0h 16 bits even where `half` has 32.
HOOK(TOKEN_SYMBOL, void, token, HlslScanContext *scanner, HlslToken &token) {
  thread_local bool follows_minus;
  real_token(scanner, token);
  if (token.tokenClass == EHTokIntConstant && token.i < 0 && !(follows_minus && token.i == INT_MIN))
    token.tokenClass = EHTokUintConstant;
  if (token.tokenClass == EHTokFloat16Constant && !scanner->parseContext.hlslEnable16BitTypes())
    token.tokenClass = EHTokFloatConstant;
  follows_minus = token.tokenClass == EHTokDash;
}

HOOK(BINARY_SYMBOL, Node, binary, TIntermediate *self, TOperator op, Node left, Node right, const TSourceLoc &place) {
  return either(
      place, [&](Tree &tree) { return binary(tree, op, left, right); },
      [&] { return real_binary(self, op, left, right, place); });
}

HOOK(ASSIGN_SYMBOL, Node, assign, HlslParseContext *self, const TSourceLoc &place, TOperator op, Node target, Node value) {
  return either(
      place, [&](Tree &tree) { return target && value ? assignment(tree, op, target, value) : nullptr; },
      [&] { return real_assign(self, place, op, target, value); });
}

HOOK(CALL_SYMBOL, Node, call, HlslParseContext *self, const TSourceLoc &place, TFunction *function, Node list) {
  auto mended = [&](Tree &tree) -> Node {
    Nodes arguments = arguments_of(*function, list);
    if (arguments.empty())
      return nullptr;
    bool is_cast = function->getBuiltInOp() != EOpNull;
    return is_cast ? cast(tree, function->getType(), arguments) : call(tree, function->getName(), arguments);
  };
  return either(place, mended, [&] { return real_call(self, place, function, list); });
}

HOOK(DECLARE_SYMBOL, TIntermNode *, declare, HlslParseContext *self, const TSourceLoc &place, const TString &name, TType &type, Node value) {
  if (value)
    value = either(
        place, [&](Tree &tree) { return initializer(tree, type, value); }, [&] { return value; });
  return real_declare(self, place, name, type, value);
}

} // namespace mend
