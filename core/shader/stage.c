#include "shader/stage.h"

/* From the SPIR-V specification, section 3.3. */
enum { MODEL_VERTEX = 0, MODEL_FRAGMENT = 4, MODEL_GL_COMPUTE = 5 };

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
};

stage_mask pipeline_stages(pipeline_kind pipeline) {
  stage_mask stages = 0;
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++)
    if (STAGE_TRAITS[stage].pipeline == pipeline)
      stages |= 1u << stage;
  return stages;
}

pipeline_kind pipeline_made_of(stage_mask stages) {
  pipeline_kind pipeline = PIPELINE_NONE;
  int leaders = 0;
  FOR_EACH_STAGE(stage, stages)
    if (STAGE_TRAITS[stage].leads) {
      pipeline = STAGE_TRAITS[stage].pipeline;
      leaders++;
    }
  return leaders == 1 && !(stages & ~pipeline_stages(pipeline)) ? pipeline : PIPELINE_NONE;
}
