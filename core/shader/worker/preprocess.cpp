#include "shader/worker/preprocess.h"

#include <cstdlib>
#include <cstring>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <string>
#include <vector>

namespace {

constexpr size_t MAX_DEPTH = 64, MAX_INCLUSIONS = 4096, MAX_MEBIBYTES = 64;

// Finds texts by their numbers, within the limits.
class Includer : public glslang::TShader::Includer {
public:
  explicit Includer(const weft_preprocess_desc *desc)
      : desc(desc), bytes(strlen(desc->texts[0])), open(desc->text_count) {
  }

  IncludeResult *includeSystem(const char *name, const char *, size_t depth) override {
    char *end;
    size_t number = strtoul(name, &end, 10);
    if (*end || number >= desc->text_count || !desc->texts[number])
      refuse(WEFT_MISSING_FILE, "there is no such text");
    else
      check_limits(number, depth);
    if (status != WEFT_OK)
      return new IncludeResult("", refusal.c_str(), refusal.size(), nullptr);
    open[number]++;
    return new IncludeResult(name, desc->texts[number], strlen(desc->texts[number]), &open[number]);
  }

  void releaseInclude(IncludeResult *result) override {
    if (result && result->userData)
      --*static_cast<size_t *>(result->userData);
    delete result;
  }

  weft_status status = WEFT_OK; // of the first refusal, after which it refuses all
  std::string refusal;

private:
  void refuse(weft_status code, const std::string &reason) {
    if (status != WEFT_OK)
      return;
    status = code;
    refusal = reason;
  }

  void check_limits(size_t number, size_t depth) {
    bytes += strlen(desc->texts[number]);
    if (depth >= MAX_DEPTH && open[number])
      refuse(WEFT_SHADER, "this file ends up including itself; start it with #pragma once");
    else if (depth >= MAX_DEPTH)
      refuse(WEFT_LIMIT, "includes nest more than " + std::to_string(MAX_DEPTH) + " deep; flatten them");
    else if (++inclusions > MAX_INCLUSIONS)
      refuse(WEFT_LIMIT, "there are over " + std::to_string(MAX_INCLUSIONS) + " includes; use #pragma once");
    else if (bytes > MAX_MEBIBYTES << 20)
      refuse(WEFT_LIMIT, "with its includes this shader has over " + std::to_string(MAX_MEBIBYTES) + " MiB");
  }

  const weft_preprocess_desc *desc;
  size_t bytes, inclusions = 0;
  std::vector<size_t> open; // how often each text is being read
};

// The line of the log that reports the refusal, without what glslang has added after that.
std::string refusal_in(const std::string &log, const std::string &refusal) {
  size_t at = log.find(refusal);
  if (at == std::string::npos)
    return refusal;
  size_t start = log.rfind("ERROR: ", at);
  return log.substr(start, at + refusal.size() - start);
}

} // namespace

weft_status preprocess(const weft_preprocess_desc *desc, int language, char **text) {
  auto stage = static_cast<EShLanguage>(language);
  glslang::TShader shader(stage);
  shader.setStrings(desc->texts, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_3);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  // With other rules than a compile's, glslang would spend 100 ms on another table of built-in functions.
  shader.setEnvInputVulkanRulesRelaxed();
  // Cascading, it goes on after an error, and so meets any limit that the shader is over.
  int messages = EShMsgSpvRules | EShMsgVulkanRules | EShMsgCascadingErrors;
  Includer includer(desc);
  std::string output;
  bool passed = shader.preprocess(GetDefaultResources(), 460, ENoProfile, false, false,
                                  static_cast<EShMessages>(messages), &output, includer);
  if (includer.status != WEFT_OK) {
    *text = strdup(refusal_in(shader.getInfoLog(), includer.refusal).c_str());
    return includer.status;
  }
  *text = strdup(passed ? output.c_str() : shader.getInfoLog());
  return passed ? WEFT_OK : WEFT_SHADER;
}
