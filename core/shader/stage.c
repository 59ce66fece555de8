#include "shader/stage.h"

/* From the SPIR-V specification, section 3.3. */
enum { MODEL_VERTEX = 0, MODEL_FRAGMENT = 4, MODEL_GL_COMPUTE = 5, MODEL_TASK = 5364, MODEL_MESH = 5365 };

const stage_traits STAGE_TRAITS[STAGE_COUNT] = {
    [STAGE_COMPUTE] = {.name = "compute",
                       .pipeline = PIPELINE_COMPUTE,
                       .execution_model = MODEL_GL_COMPUTE,
                       .leads = true,
                       .has_workgroup = true},
    [STAGE_VERTEX] = {.name = "vertex",
                      .pipeline = PIPELINE_GRAPHICS,
                      .execution_model = MODEL_VERTEX,
                      .leads = true,
                      .reads_attributes = true},
    [STAGE_FRAGMENT] = {.name = "fragment",
                        .pipeline = PIPELINE_GRAPHICS,
                        .execution_model = MODEL_FRAGMENT,
                        .writes_targets = true},
    [STAGE_TASK] = {.name = "task",
                    .pipeline = PIPELINE_GRAPHICS,
                    .execution_model = MODEL_TASK,
                    .companions = 1 << STAGE_MESH,
                    .has_workgroup = true},
    [STAGE_MESH] = {.name = "mesh",
                    .pipeline = PIPELINE_GRAPHICS,
                    .execution_model = MODEL_MESH,
                    .leads = true,
                    .has_workgroup = true},
};

stage_mask pipeline_stages(pipeline_kind pipeline) {
  stage_mask stages = 0;
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++)
    if (STAGE_TRAITS[stage].pipeline == pipeline)
      stages |= 1u << stage;
  return stages;
}

program_stage leading_stage(stage_mask stages) {
  FOR_EACH_STAGE(stage, stages)
    if (STAGE_TRAITS[stage].leads)
      return stage;
  return STAGE_COUNT;
}

pipeline_kind pipeline_made_of(stage_mask stages) {
  int leaders = 0;
  stage_mask required = 0;
  FOR_EACH_STAGE(stage, stages) {
    leaders += STAGE_TRAITS[stage].leads;
    required |= STAGE_TRAITS[stage].companions;
  }
  if (leaders != 1 || required & ~stages)
    return PIPELINE_NONE;
  pipeline_kind pipeline = STAGE_TRAITS[leading_stage(stages)].pipeline;
  return stages & ~pipeline_stages(pipeline) ? PIPELINE_NONE : pipeline;
}
