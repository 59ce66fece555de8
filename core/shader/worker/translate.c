#include "shader/worker/translate.h"

#include "shader/worker/source.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <string.h>

enum { MESSAGES = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT };

/* File names in #line need an extension, which can only be asked for after #version. */
static const char *allow_file_names(const char *source) {
  const char *version = source + strspn(source, " \t\r\n");
  if (strncmp(version, "#version", strlen("#version")) != 0)
    return source;
  const char *rest = strchrnul(version, '\n');
  int line = 1;
  for (const char *c = source; c < rest; c++)
    line += *c == '\n';
  return TEXT("%.*s\n#extension GL_GOOGLE_cpp_style_line_directive : enable\n#line %d%s",
              (int)(rest - source), source, line + 1, rest);
}

typedef struct translator {
  program_stage stage;
  glslang_input_t input;
  translation *result;
  weft_error *error;
} translator;

static weft_status blame(const translator *self, const char *log) {
  return source_blame(self->stage, self->result->text, log, self->error);
}

static weft_status generate(const translator *self, glslang_program_t *linked) {
  if (!glslang_program_link(linked, (int)self->input.messages))
    return blame(self, glslang_program_get_info_log(linked));
  glslang_program_SPIRV_generate_with_options(linked, self->input.stage,
                                              &(glslang_spv_options_t){.disable_optimizer = true});
  /* The link step looks only at what main calls, and the generator puts a zero in the place of the rest. */
  const char *messages = glslang_program_SPIRV_get_messages(linked);
  if (messages && strstr(messages, "unknown user function"))
    return fail(self->error, WEFT_SHADER, NOWHERE, "the %s shader calls a function that has no body",
                STAGE_TRAITS[self->stage].name);
  spirv_words *binary = &self->result->binary;
  binary->count = glslang_program_SPIRV_get_size(linked);
  binary->words = NEW(uint32_t, binary->count);
  glslang_program_SPIRV_get(linked, binary->words);
  return WEFT_OK;
}

static weft_status parse(const translator *self, glslang_shader_t *shader) {
  /* The two AUTO_MAP options only excuse missing numbers; glslang's own numbering is never run. */
  glslang_shader_set_options(shader, GLSLANG_SHADER_VULKAN_RULES_RELAXED | GLSLANG_SHADER_AUTO_MAP_BINDINGS |
                                         GLSLANG_SHADER_AUTO_MAP_LOCATIONS);
  if (!glslang_shader_preprocess(shader, &self->input))
    return blame(self, glslang_shader_get_info_log(shader));
  const char *text = self->result->text = TEXT("%s", glslang_shader_get_preprocessed_code(shader));
  const char *stray = strstr(text, "<bad token>");
  if (stray)
    return fail(self->error, WEFT_SHADER, source_origin(text, (size_t)(stray - text)),
                "a character here is not GLSL, perhaps an accent or a pasted space or dash; retype it");
  if (!glslang_shader_parse(shader, &self->input))
    return blame(self, glslang_shader_get_info_log(shader));
  return WEFT_OK;
}

int translate_language(program_stage stage) {
  static const glslang_stage_t languages[STAGE_COUNT] = {[STAGE_COMPUTE] = GLSLANG_STAGE_COMPUTE,
                                                         [STAGE_VERTEX] = GLSLANG_STAGE_VERTEX,
                                                         [STAGE_FRAGMENT] = GLSLANG_STAGE_FRAGMENT,
                                                         [STAGE_TASK] = GLSLANG_STAGE_TASK,
                                                         [STAGE_MESH] = GLSLANG_STAGE_MESH};
  return (int)languages[stage];
}

weft_status translate(program_stage stage, const char *source, bool keep_uncalled, translation *result,
                      weft_error *error) {
  *result = (translation){0};
  translator self = {.stage = stage, .result = result, .error = error};
  self.input = (glslang_input_t){
      .language = GLSLANG_SOURCE_GLSL,
      .stage = (glslang_stage_t)translate_language(stage),
      .client = GLSLANG_CLIENT_VULKAN,
      .client_version = GLSLANG_TARGET_VULKAN_1_3,
      .target_language = GLSLANG_TARGET_SPV,
      /* With 1.6, `discard` and a free workgroup shape would each need a device feature. */
      .target_language_version = GLSLANG_TARGET_SPV_1_5,
      .code = allow_file_names(source),
      .default_version = 460,
      .default_profile = GLSLANG_NO_PROFILE,
      .messages = (glslang_messages_t)(MESSAGES | (keep_uncalled ? GLSLANG_MSG_KEEP_UNCALLED_BIT : 0)),
      .resource = glslang_default_resource(),
  };
  glslang_shader_t *shader = need(glslang_shader_create(&self.input));
  weft_status status = parse(&self, shader);
  if (status == WEFT_OK) {
    glslang_program_t *linked = need(glslang_program_create());
    glslang_program_add_shader(linked, shader);
    status = generate(&self, linked);
    glslang_program_delete(linked);
  }
  glslang_shader_delete(shader);
  return status;
}
