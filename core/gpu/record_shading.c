/* What recording any pass with a shader starts with. */
#include "gpu/record.h"

shading shading_start(recorder *recorder, const plan_step *step, uint32_t first_call) {
  uint32_t index = step_index(recorder, step);
  const gpu_pipeline *pipeline = recorder->frame->pipelines[index];
  if (recorder->bound != pipeline)
    vkCmdBindPipeline(recorder->buffer, pipeline->point, pipeline->handle);
  recorder->bound = pipeline;
  if (step->pass->program->uses_pass_block) {
    const uint32_t *size = step->pass->size;
    uint32_t block[PUSH_BYTES / 4] = {size[0], size[1], 0, 0, size[0], size[1], size[2]};
    vkCmdPushConstants(recorder->buffer, pipeline->layout, pipeline->stages, 0, sizeof block, block);
  }
  return (shading){recorder, step, pipeline, recorder->frame->uniform_offsets[index][first_call]};
}
