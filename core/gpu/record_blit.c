/* Recording the steps that have no shader and stay on the device: blits and fills. */
#include "gpu/pass_kinds.h"

static region source_of(const recorder *recorder, const plan_step *step, use_kind kind) {
  return step_region(recorder, step, step->pass->from, kind, false);
}

static region target_of(const recorder *recorder, const plan_step *step, use_kind kind) {
  return step_region(recorder, step, step->pass->to, kind, true);
}

weft_status record_copy_pass(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                             weft_error *error) {
  (void)patch;
  (void)error;
  record_copy(recorder->buffer, source_of(recorder, step, USE_COPY), target_of(recorder, step, USE_COPY));
  return WEFT_OK;
}

weft_status record_scale_pass(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                              weft_error *error) {
  (void)patch;
  (void)error;
  record_scale(recorder->buffer, source_of(recorder, step, USE_SCALE), target_of(recorder, step, USE_SCALE),
               step->pass->filter);
  return WEFT_OK;
}

weft_status record_resolve_pass(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                                weft_error *error) {
  (void)patch;
  (void)error;
  record_resolve(recorder->buffer, source_of(recorder, step, USE_RESOLVE),
                 target_of(recorder, step, USE_RESOLVE));
  return WEFT_OK;
}

weft_status record_clear_pass(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                              weft_error *error) {
  (void)patch;
  (void)error;
  region to = target_of(recorder, step, USE_CLEAR);
  resource_operations_of(&to.resource->shape)->clear(recorder->buffer, to);
  return WEFT_OK;
}

/* Each mip is scaled from the one before, which has to be written first. */
weft_status record_mips_pass(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                             weft_error *error) {
  (void)patch;
  (void)error;
  region image = general_region(recorder, step->pass->to);
  for (uint32_t level = 1; level < image.parts.mips; level++) {
    if (level > 1)
      record_memory_barrier(recorder->buffer, VK_PIPELINE_STAGE_2_BLIT_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT,
                            VK_PIPELINE_STAGE_2_BLIT_BIT, VK_ACCESS_2_TRANSFER_READ_BIT);
    region from = image;
    region to = image;
    from.parts.mip += level - 1;
    to.parts.mip += level;
    record_scale(recorder->buffer, from, to, step->pass->filter);
  }
  return WEFT_OK;
}
