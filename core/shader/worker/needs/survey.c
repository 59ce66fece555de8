#include "shader/worker/needs/needs.h"

static stage_mask stages_that_write(const program_slot *slot) {
  stage_mask stages = slot->writes ? slot->stages : 0;
  for (uint32_t i = 0; i < slot->uniform_count; i++)
    stages |= slot->uniforms[i].pointer.writes ? slot->uniforms[i].pointer.stages : 0;
  return stages;
}

/* Vulkan counts a variable that may be written, whether or not a statement writes it. */
static void survey_stores(const survey *self) {
  const build *build = self->build;
  if (self->module->model == SpvExecutionModelGLCompute)
    return;
  bool is_fragment = self->module->model == SpvExecutionModelFragment;
  for (const program_slot *slot = build->slots.items; slot != END(build->slots); slot++)
    if (stages_that_write(slot) >> self->stage->which & 1)
      note_need(self, is_fragment ? FEATURE_FRAGMENT_STORES : FEATURE_VERTEX_STORES, slot->name);
}

static weft_status check_terms(const survey *self) {
  if (self->unreadable)
    return fail(
        &self->build->error, WEFT_UNSUPPORTED, need_origin(self->stage, NEED_SHARED_MEMORY, NULL),
        "Weft cannot follow how the %s shader works out a size from its specialization constants; use "
        "plain integer arithmetic",
        stage_name(self->stage));
  if (self->build->terms.count > MOST_TERMS)
    return fail(&self->build->error, WEFT_LIMIT, need_origin(self->stage, NEED_SHARED_MEMORY, NULL),
                "the %s shader takes over %d steps to work out its sizes from its specialization constants",
                stage_name(self->stage), MOST_TERMS);
  return WEFT_OK;
}

weft_status read_needs(build *build, const stage *stage) {
  module *module;
  TRY(stage_read(build, stage, &module));
  survey self = {.build = build, .stage = stage, .module = module, .terms = NEW(uint32_t, module->ids.count)};
  if (!build->terms.count)
    *APPEND(build->terms) = (term){.kind = TERM_NUMBER};
  if (build->layouts[stage->which].scalar)
    note_need(&self, FEATURE_SCALAR_LAYOUT, NULL);
  if (build->layouts[stage->which].shared_scalar)
    note_need(&self, FEATURE_SHARED_SCALAR_LAYOUT, NULL);
  survey_declared(&self);
  survey_operations(&self);
  survey_stores(&self);
  TRY(survey_sizes(&self));
  TRY(survey_matrices(&self));
  return check_terms(&self);
}
