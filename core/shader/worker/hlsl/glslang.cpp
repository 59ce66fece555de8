#include "shader/worker/hlsl/glslang.h"

#include "shader/worker/hlsl/mend/spelling.h"

#include <cstdlib>
#include <cstring>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <string>
#include <vector>

namespace {

constexpr size_t MAX_DEPTH = 64;

// Finds files by their names. glslang knows no #pragma once.
class Includer : public glslang::TShader::Includer {
public:
  explicit Includer(const weft_shader_source *source) : source(source), included(source->file_count) {
    for (uint32_t i = 0; i < source->file_count; i++)
      texts.push_back(mend::respell(source->files[i].text));
  }

  IncludeResult *includeSystem(const char *name, const char *, size_t depth) override {
    if (depth >= MAX_DEPTH)
      return refuse("includes nest too deeply; a file that includes itself needs #pragma once");
    for (uint32_t i = 0; i < source->file_count; i++) {
      if (strcmp(source->files[i].name, name) != 0)
        continue;
      const char *text = texts[i].c_str();
      if (included[i] && strstr(text, "#pragma once"))
        text = "\n";
      included[i] = true;
      return new IncludeResult(name, text, strlen(text), nullptr);
    }
    return refuse("file not found");
  }

  void releaseInclude(IncludeResult *result) override {
    delete result;
  }

  std::vector<std::string> texts; // of the files

private:
  static IncludeResult *refuse(const char *reason) {
    return new IncludeResult("", reason, strlen(reason), nullptr);
  }

  const weft_shader_source *source;
  std::vector<bool> included;
};

// The types that HLSL has named by their size since shader model 6.2.
std::string sized_types(bool narrow) {
  static const struct {
    const char *name, *meaning;
    bool narrow;
  } types[] = {{"float32_t", "float", false}, {"int32_t", "int", false},     {"uint32_t", "uint", false},
               {"float16_t", "half", true},   {"int16_t", "min16int", true}, {"uint16_t", "min16uint", true}};
  std::string macros;
  for (const auto &type : types)
    for (const char *shape : {"", "2", "3", "4", "2x2", "3x3", "4x4"})
      if (narrow || !type.narrow)
        macros += std::string("#define ") + type.name + shape + " " + type.meaning + shape + "\n";
  return macros;
}

std::string preamble_of(const weft_shader_source *source, bool narrow) {
  // Weft marks every index into an array of descriptors as that does.
  std::string preamble = "#define NonUniformResourceIndex(index) (index)\n" + sized_types(narrow);
  for (uint32_t i = 0; i < source->define_count; i++) {
    std::string define = source->defines[i];
    preamble += "#define " + define.replace(define.find('='), 1, " ") + "\n";
  }
  return mend::respell(preamble.c_str());
}

glslang_answer refusal(const std::string &log) {
  return {nullptr, 0, strdup(log.c_str())};
}

// HLSL is valid for Vulkan only once the optimizer has taken textures out of structs and parameters.
glslang_answer generate(const glslang::TIntermediate &tree) {
  glslang::SpvOptions options;
  options.disableOptimizer = false;
  spv::SpvBuildLogger logger;
  std::vector<unsigned> words;
  glslang::GlslangToSpv(tree, words, &logger, &options);
  std::string messages = logger.getAllMessages();
  if (messages.find("Missing functionality") != std::string::npos)
    return refusal("ERROR: " + messages);
  size_t bytes = words.size() * sizeof(uint32_t);
  auto *copy = static_cast<uint32_t *>(malloc(bytes));
  if (!copy)
    abort();
  memcpy(copy, words.data(), bytes);
  return {copy, words.size(), nullptr};
}

} // namespace

glslang_answer glslang_hlsl(const weft_shader_source *source, int language, const char *entry, bool narrow) {
  auto stage = static_cast<EShLanguage>(language);
  std::string preamble = preamble_of(source, narrow);
  glslang::TShader shader(stage);
  Includer includer(source);
  const char *text = includer.texts[0].c_str();
  shader.setStringsWithLengthsAndNames(&text, nullptr, &source->files[0].name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEntryPoint(entry);
  shader.setEnvInput(glslang::EShSourceHlsl, stage, glslang::EShClientVulkan, 100);
  // For any version it declares storage buffers in a way that SPIR-V 1.4 has dropped.
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
  shader.setAutoMapBindings(true);
  shader.setAutoMapLocations(true);
  shader.setDxPositionW(true);
  auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgReadHlsl |
                                           (narrow ? EShMsgHlslEnable16BitTypes : EShMsgDefault));
  if (!shader.parse(GetDefaultResources(), 100, false, messages, includer))
    return refusal(shader.getInfoLog());
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages))
    return refusal(program.getInfoLog());
  // It only warns of this, and makes a shader that does nothing.
  if (strstr(program.getInfoLog(), "Entry point not found"))
    return refusal(std::string("ERROR: this shader has no function \"") + entry + "\"; check its `entry`");
  return generate(*program.getIntermediate(stage));
}
