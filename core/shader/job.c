#include "shader/job.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "shader/wire.h"

#include <stdlib.h>

/* The one description of a job's fields serves to hash them, to measure them and to write them. */
typedef struct encoder {
  const front_ends *front_ends;
  bool hashes;
  uint64_t hash;
  char *start; /* NULL unless it writes */
  size_t bytes;
} encoder;

static void put_raw(encoder *out, const void *data, size_t bytes) {
  if (out->hashes)
    out->hash = hash_bytes(out->hash, data, bytes);
  if (out->start && bytes)
    memcpy(out->start + out->bytes, data, bytes);
  out->bytes += round_up(bytes, sizeof(uint32_t));
}

static void put_number(encoder *out, uint32_t number) {
  put_raw(out, &number, sizeof number);
}

static void put_bytes(encoder *out, const void *data, size_t bytes) {
  put_number(out, (uint32_t)bytes);
  put_raw(out, data, bytes);
}

static void put_text(encoder *out, const char *text) {
  put_bytes(out, text, text ? strlen(text) + 1 : 0);
}

static void put_source(encoder *out, const weft_shader_source *source) {
  put_number(out, source->file_count);
  if (!source->file_count)
    return;
  for (const weft_shader_file *file = source->files; file < source->files + source->file_count; file++) {
    put_text(out, file->name);
    put_text(out, file->text);
    put_text(out, file->origin.file);
    put_number(out, (uint32_t)file->origin.line);
  }
  put_number(out, source->define_count);
  for (uint32_t i = 0; i < source->define_count; i++)
    put_text(out, source->defines[i]);
  put_number(out, source->language);
  front_end chosen = front_ends_choose(out->front_ends, source->language);
  const outside_program *program = chosen == FRONT_END_GLSLANG ? NULL : &out->front_ends->outside[chosen];
  put_number(out, chosen);
  put_text(out, program && program->path[0] ? program->path : NULL);
  if (program && out->hashes)
    put_raw(out, &program->identity, sizeof program->identity);
}

static void put_module(encoder *out, const weft_module *module) {
  put_number(out, module->stage);
  put_number(out, module->filter);
  put_text(out, module->glsl);
  put_text(out, module->entry);
  put_source(out, &module->source);
  put_bytes(out, module->words, module->word_count * sizeof(uint32_t));
  put_number(out, module->format_count);
  for (uint32_t i = 0; i < module->format_count; i++) {
    put_text(out, module->formats[i].name);
    put_number(out, module->formats[i].format);
  }
  put_number(out, module->symbol_count);
  for (uint32_t i = 0; i < module->symbol_count; i++) {
    put_text(out, module->symbols[i].name);
    put_text(out, module->symbols[i].link_name);
    put_number(out, module->symbols[i].imported);
  }
}

static void put_compile(encoder *out, const program_request *request) {
  uint32_t count = request->module_count;
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++)
    count += request->sources[stage] != NULL;
  put_number(out, WIRE_COMPILE);
  put_number(out, count);
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++)
    if (request->sources[stage])
      put_module(out, &(weft_module){.stage = (weft_stage)stage, .glsl = request->sources[stage]});
  for (uint32_t i = 0; i < request->module_count; i++)
    put_module(out, &request->modules[i]);
}

static void put_member(encoder *out, const program_member *member) {
  const program *program = member->program;
  if (out->hashes)
    put_raw(out, &program->hash, sizeof program->hash);
  else
    put_bytes(out, program->stages[STAGE_COMPUTE].words,
              program->stages[STAGE_COMPUTE].count * sizeof(uint32_t));
  put_bytes(out, member->settings, member->setting_count * sizeof(program_setting));
  put_bytes(out, member->sources, member->source_count * sizeof(program_source));
}

static void put_fuse(encoder *out, const program_request *request) {
  put_number(out, WIRE_FUSE);
  put_number(out, request->member_count);
  for (uint32_t i = 0; i < request->member_count; i++)
    put_member(out, &request->members[i]);
}

static void put_preprocess(encoder *out, const weft_preprocess_desc *desc) {
  put_number(out, WIRE_PREPROCESS);
  put_number(out, desc->stage);
  put_number(out, desc->text_count);
  for (uint32_t i = 0; i < desc->text_count; i++)
    put_text(out, desc->texts[i]);
}

static void put_job(encoder *out, const compile_job *job) {
  out->front_ends = job->front_ends;
  if (job->preprocess)
    put_preprocess(out, job->preprocess);
  else if (job->request->member_count)
    put_fuse(out, job->request);
  else
    put_compile(out, job->request);
}

uint64_t compile_job_key(const compile_job *job, uint64_t seed) {
  encoder hasher = {.hashes = true, .hash = seed};
  put_job(&hasher, job);
  return hasher.hash;
}

char *compile_job_encode(const compile_job *job, double seconds, size_t *bytes) {
  encoder measure = {0};
  put_job(&measure, job);
  if (measure.bytes > WIRE_MAX_BYTES) {
    error_set(job->error, WEFT_LIMIT, NOWHERE, "the shader's source is over %d MiB", WIRE_MAX_BYTES >> 20);
    return NULL;
  }
  wire_request head = {.seconds = seconds, .bytes = measure.bytes};
  *bytes = sizeof head + measure.bytes;
  encoder writer = {.start = calloc(1, *bytes)};
  if (!writer.start) {
    (void)fail_memory(job->error);
    return NULL;
  }
  put_raw(&writer, &head, sizeof head);
  put_job(&writer, job);
  return writer.start;
}
