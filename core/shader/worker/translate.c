#include "shader/worker/build.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <string.h>

enum { MESSAGES = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT };

/* File names in #line need an extension, which can only be asked for after #version. */
static const char *allow_file_names(build *build, const char *source) {
  const char *version = source + strspn(source, " \t\r\n");
  if (strncmp(version, "#version", strlen("#version")) != 0)
    return source;
  const char *rest = strchrnul(version, '\n');
  int line = 1;
  for (const char *c = source; c < rest; c++)
    line += *c == '\n';
  return TEXT(build, "%.*s\n#extension GL_GOOGLE_cpp_style_line_directive : enable\n#line %d%s",
              (int)(rest - source), source, line + 1, rest);
}

static weft_status generate(build *build, stage *stage, glslang_program_t *linked, glslang_stage_t kind) {
  if (!glslang_program_link(linked, MESSAGES))
    return source_blame(build, stage, glslang_program_get_info_log(linked));
  glslang_program_SPIRV_generate_with_options(linked, kind,
                                              &(glslang_spv_options_t){.disable_optimizer = true});
  stage->word_count = glslang_program_SPIRV_get_size(linked);
  stage->words = NEW(build, uint32_t, stage->word_count);
  glslang_program_SPIRV_get(linked, stage->words);
  return WEFT_OK;
}

static weft_status parse(build *build, stage *stage, glslang_shader_t *shader, const glslang_input_t *input) {
  /* The two AUTO_MAP options only excuse missing numbers; glslang's own numbering is never run. */
  glslang_shader_set_options(shader, GLSLANG_SHADER_VULKAN_RULES_RELAXED | GLSLANG_SHADER_AUTO_MAP_BINDINGS |
                                         GLSLANG_SHADER_AUTO_MAP_LOCATIONS);
  if (!glslang_shader_preprocess(shader, input))
    return source_blame(build, stage, glslang_shader_get_info_log(shader));
  stage->text = TEXT(build, "%s", glslang_shader_get_preprocessed_code(shader));
  const char *stray = strstr(stage->text, "<bad token>");
  if (stray)
    return fail(&build->error, WEFT_SHADER, source_origin(build, stage, (size_t)(stray - stage->text)),
                "a character here is not GLSL, perhaps an accent or a pasted space or dash; retype it");
  if (!glslang_shader_parse(shader, input))
    return source_blame(build, stage, glslang_shader_get_info_log(shader));
  return WEFT_OK;
}

weft_status translate(build *build, stage *stage, const char *source) {
  static const glslang_stage_t kinds[] = {GLSLANG_STAGE_COMPUTE, GLSLANG_STAGE_VERTEX,
                                          GLSLANG_STAGE_FRAGMENT};
  glslang_input_t input = {
      .language = GLSLANG_SOURCE_GLSL,
      .stage = kinds[stage->which],
      .client = GLSLANG_CLIENT_VULKAN,
      .client_version = GLSLANG_TARGET_VULKAN_1_3,
      .target_language = GLSLANG_TARGET_SPV,
      /* With 1.6, `discard` and a free workgroup shape would each need a device feature. */
      .target_language_version = GLSLANG_TARGET_SPV_1_5,
      .code = allow_file_names(build, source),
      .default_version = 460,
      .default_profile = GLSLANG_NO_PROFILE,
      .messages = (glslang_messages_t)MESSAGES,
      .resource = glslang_default_resource(),
  };
  glslang_shader_t *shader = need(glslang_shader_create(&input));
  weft_status status = parse(build, stage, shader, &input);
  if (status == WEFT_OK) {
    glslang_program_t *linked = need(glslang_program_create());
    glslang_program_add_shader(linked, shader);
    status = generate(build, stage, linked, input.stage);
    glslang_program_delete(linked);
  }
  glslang_shader_delete(shader);
  return status;
}
