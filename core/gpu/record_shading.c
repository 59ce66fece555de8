/* What recording any pass with a shader starts with. */
#include "gpu/record.h"

/* Searching more uses than this for each image would take a time that grows with their square. A pass that is
 * recorded in each frame has fewer, so it allocates nothing. */
enum { FEW_USES = 64 };

static void index_layouts(recorder *recorder, const plan_step *step) {
  if (!recorder->sampled_layouts)
    recorder->sampled_layouts =
        ARENA_NEW(&recorder->job->arena, uint8_t, recorder->frame->plan->graph->resources.count);
  for (uint32_t i = step->pass->use_count; recorder->sampled_layouts && i-- > 0;)
    if (step->pass->uses[i].kind == USE_SAMPLED)
      recorder->sampled_layouts[step->pass->uses[i].resource] = (uint8_t)step->uses[i].layout;
}

region sampled_region(const shading *shading, weft_view view) {
  const recorder *recorder = shading->recorder;
  if (shading->step->pass->use_count <= FEW_USES || !recorder->sampled_layouts)
    return step_region(recorder, shading->step, view, USE_SAMPLED, false);
  region planned = general_region(recorder, view);
  planned.layout =
      native_layout(recorder->sampled_layouts[view.resource.id - 1], planned.resource->shape.format);
  return planned;
}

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
  if (step->pass->use_count > FEW_USES)
    index_layouts(recorder, step);
  return (shading){.recorder = recorder,
                   .step = step,
                   .pipeline = pipeline,
                   .uniform_offset = recorder->frame->uniform_offsets[index][first_call]};
}
