/* One entry point of a module that may have several. */
#include "shader/worker/foreign/foreign.h"

#include <string.h>

static const struct {
  SpvExecutionModel model;
  const char *name;
} FOREIGN_STAGES[] = {
    {SpvExecutionModelGeometry, "geometry"},
    {SpvExecutionModelTessellationControl, "tessellation control"},
    {SpvExecutionModelTessellationEvaluation, "tessellation evaluation"},
    {SpvExecutionModelRayGenerationKHR, "ray generation"},
    {SpvExecutionModelIntersectionKHR, "ray intersection"},
    {SpvExecutionModelAnyHitKHR, "ray any-hit"},
    {SpvExecutionModelClosestHitKHR, "ray closest-hit"},
    {SpvExecutionModelMissKHR, "ray miss"},
    {SpvExecutionModelCallableKHR, "callable"},
};

/* An OpEntryPoint has its model, its function, and then its name. */
static const char *name_of(const uint32_t *entry) {
  return (const char *)(entry + 3);
}

/* NULL if it is not one of Weft's. */
static const char *own_stage(const uint32_t *entry) {
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++)
    if (STAGE_TRAITS[stage].execution_model == entry[1])
      return STAGE_TRAITS[stage].name;
  return NULL;
}

static const char *stage_of(const uint32_t *entry) {
  for (size_t i = 0; i < COUNT_OF(FOREIGN_STAGES); i++)
    if (FOREIGN_STAGES[i].model == entry[1])
      return FOREIGN_STAGES[i].name;
  return own_stage(entry) ? own_stage(entry) : "vendor's own";
}

static const char *entries_on_offer(spirv_words binary) {
  const char *text = "";
  FOR_EACH_IN_WORDS(at, binary)
    if (words_opcode(at) == SpvOpEntryPoint)
      text = TEXT("%s%s\"%s\" (%s)", text, text[0] ? ", " : "", name_of(at), stage_of(at));
  return text[0] ? text : "none";
}

static weft_status refuse(spirv_words binary, program_stage stage, const char *name, weft_error *error) {
  const uint32_t *foreign = NULL;
  bool has_own = false;
  FOR_EACH_IN_WORDS(at, binary)
    if (words_opcode(at) == SpvOpEntryPoint && (!name || !strcmp(name_of(at), name))) {
      has_own |= own_stage(at) != NULL;
      foreign = at;
    }
  if (foreign && !has_own)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" is a %s shader, a stage that Weft does not run",
                name_of(foreign), stage_of(foreign));
  return fail(error, WEFT_SHADER, NOWHERE, "the module has no %s entry point%s; it has %s",
              STAGE_TRAITS[stage].name, name ? TEXT(" called \"%s\"", name) : "", entries_on_offer(binary));
}

weft_status entry_choose(spirv_words binary, program_stage stage, const char *name, const uint32_t **entry,
                         weft_error *error) {
  uint32_t count = 0;
  FOR_EACH_IN_WORDS(at, binary) {
    if (words_opcode(at) != SpvOpEntryPoint || at[1] != STAGE_TRAITS[stage].execution_model)
      continue;
    *entry = at;
    if (!strcmp(name_of(at), name ? name : "main"))
      return WEFT_OK;
    count++;
  }
  if (name || !count)
    return refuse(binary, stage, name, error);
  if (count > 1)
    return fail(error, WEFT_SHADER, NOWHERE,
                "the module has several %s entry points, so name one with `entry`; it has %s",
                STAGE_TRAITS[stage].name, entries_on_offer(binary));
  return WEFT_OK;
}
