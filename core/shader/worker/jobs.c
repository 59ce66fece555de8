#include "shader/worker/jobs.h"

#include "base/number.h"
#include "shader/wire.h"
#include "shader/worker/build.h"
#include "shader/worker/filter/filter.h"
#include "shader/worker/preprocess.h"
#include "shader/worker/translate.h"

#include <string.h>

/* The fields of a job, which only the library writes. */
typedef struct decoder {
  char *next;
  double seconds; /* of CPU time that the job may take */
} decoder;

static uint32_t take_number(decoder *in) {
  uint32_t number;
  memcpy(&number, in->next, sizeof number);
  in->next += sizeof number;
  return number;
}

/* NULL if there are no bytes. *count is of items of this size. */
static void *take_items(decoder *in, size_t size, uint32_t *count) {
  uint32_t bytes = take_number(in);
  char *items = bytes ? in->next : NULL;
  in->next += round_up(bytes, sizeof(uint32_t));
  *count = (uint32_t)(bytes / size);
  return items;
}

static const char *take_text(decoder *in) {
  return take_items(in, 1, &(uint32_t){0});
}

static spirv_words take_words(decoder *in) {
  uint32_t count, *words = take_items(in, sizeof(uint32_t), &count);
  return (spirv_words){words, count};
}

/* Notes in the build what is to compile it. */
static weft_shader_source take_source(decoder *in, build *build) {
  weft_shader_source taken = {.file_count = take_number(in)};
  if (!taken.file_count)
    return taken;
  weft_shader_file *files = NEW(weft_shader_file, taken.file_count);
  for (weft_shader_file *file = files; file < files + taken.file_count; file++) {
    file->name = take_text(in);
    file->text = take_text(in);
    file->origin.file = take_text(in);
    file->origin.line = (int)take_number(in);
  }
  taken.files = files;
  taken.define_count = take_number(in);
  const char **defines = NEW(const char *, taken.define_count);
  for (uint32_t i = 0; i < taken.define_count; i++)
    defines[i] = take_text(in);
  taken.defines = defines;
  taken.language = (weft_language)take_number(in);
  hlsl_compiler *compiler = build_compiler_of(build, &taken);
  compiler->front_end = (front_end)take_number(in);
  compiler->path = take_text(in);
  compiler->seconds = in->seconds;
  return taken;
}

static weft_module take_module(decoder *in, build *build) {
  weft_module taken = {.stage = (weft_stage)take_number(in)};
  taken.filter = take_number(in);
  taken.glsl = take_text(in);
  taken.entry = take_text(in);
  taken.source = take_source(in, build);
  spirv_words binary = take_words(in);
  taken.words = binary.words;
  taken.word_count = binary.count;
  taken.format_count = take_number(in);
  weft_bound_format *formats = NEW(weft_bound_format, taken.format_count);
  for (uint32_t i = 0; i < taken.format_count; i++) {
    formats[i].name = take_text(in);
    formats[i].format = (weft_format)take_number(in);
  }
  taken.formats = formats;
  taken.symbol_count = take_number(in);
  weft_symbol *symbols = NEW(weft_symbol, taken.symbol_count);
  for (uint32_t i = 0; i < taken.symbol_count; i++) {
    symbols[i].name = take_text(in);
    symbols[i].link_name = take_text(in);
    symbols[i].imported = take_number(in);
  }
  taken.symbols = symbols;
  return taken;
}

static weft_status compile(decoder *in, build *build) {
  uint32_t count = take_number(in);
  weft_module *modules = NEW(weft_module, count);
  for (uint32_t i = 0; i < count; i++)
    modules[i] = take_module(in, build);
  return build_from_modules(build, modules, count);
}

static weft_status fuse(decoder *in, build *build) {
  uint32_t count = take_number(in);
  chain_member *members = NEW(chain_member, count);
  for (chain_member *member = members; member < members + count; member++) {
    member->module = need(module_read(take_words(in)));
    member->settings = take_items(in, sizeof(program_setting), &member->setting_count);
    member->sources = take_items(in, sizeof(program_source), &member->source_count);
  }
  module *fused;
  TRY(filter_fuse(members, count, &fused, &build->error));
  return build_from_fused(build, fused);
}

static weft_status make_program(decoder *in, wire_kind kind, job_result *result) {
  build build = {0};
  if (spvc_context_create(&build.context) != SPVC_SUCCESS)
    abort();
  weft_status status = kind == WIRE_FUSE ? fuse(in, &build) : compile(in, &build);
  if (status == WEFT_OK)
    result->data = serialize(&build, &result->bytes);
  else
    result->error = build.error;
  spvc_context_destroy(build.context);
  return status;
}

static weft_status make_text(decoder *in, job_result *result) {
  weft_preprocess_desc desc = {.stage = (weft_stage)take_number(in)};
  desc.text_count = take_number(in);
  const char **texts = NEW(const char *, desc.text_count);
  for (uint32_t i = 0; i < desc.text_count; i++)
    texts[i] = take_text(in);
  desc.texts = texts;
  char *output;
  weft_status status = preprocess(&desc, translate_language((program_stage)desc.stage), &output);
  result->bytes = strlen(need(output)) + 1;
  result->data = COPY(output, result->bytes);
  free(output);
  if (status == WEFT_OK && result->bytes > WIRE_MAX_BYTES)
    return fail(&result->error, WEFT_LIMIT, NOWHERE, "the shader's macros make over %d MiB of it",
                WIRE_MAX_BYTES >> 20);
  if (status == WEFT_OK)
    return WEFT_OK;
  complaint found = source_complaint(result->data);
  return fail(&result->error, status, found.origin, "%s", found.message);
}

weft_status job_run(char *job, double seconds, job_result *result) {
  decoder in = {job, seconds};
  wire_kind kind = (wire_kind)take_number(&in);
  return kind == WIRE_PREPROCESS ? make_text(&in, result) : make_program(&in, kind, result);
}
