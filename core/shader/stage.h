/* The shader stages, and the pipelines that they make up. */
#ifndef WEFT_SHADER_STAGE_H
#define WEFT_SHADER_STAGE_H

#include "weft/shader.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum pipeline_kind {
  PIPELINE_NONE, /* of a pass with no shader */
  PIPELINE_COMPUTE,
  PIPELINE_GRAPHICS,
  PIPELINE_KIND_COUNT,
} pipeline_kind;

typedef enum program_stage {
  STAGE_COMPUTE = WEFT_STAGE_COMPUTE,
  STAGE_VERTEX = WEFT_STAGE_VERTEX,
  STAGE_FRAGMENT = WEFT_STAGE_FRAGMENT,
  STAGE_TASK = WEFT_STAGE_TASK,
  STAGE_MESH = WEFT_STAGE_MESH,
  STAGE_COUNT,
} program_stage;

/* A set of stages, with the bit 1 << stage for each. */
typedef uint16_t stage_mask;

_Static_assert(STAGE_COUNT <= 8 * sizeof(stage_mask), "a stage_mask has a bit for each stage");

typedef struct stage_traits {
  const char *name; /* for messages, and its key in a shader's descriptor */
  pipeline_kind pipeline;
  uint32_t execution_model; /* as SPIR-V numbers it */
  bool leads;               /* a program has exactly one such stage, and the others are optional */
  stage_mask companions;    /* the stages that a program with this one must have too */
  bool has_workgroup;
  bool reads_attributes; /* its inputs come from buffers, not from the stage before it */
  bool writes_targets;   /* its outputs go to images, not to the stage after it */
} stage_traits;

extern const stage_traits STAGE_TRAITS[STAGE_COUNT];

/* All the stages that a pipeline of this kind may have. */
stage_mask pipeline_stages(pipeline_kind pipeline);

/* The one that leads, of stages that make a pipeline. */
program_stage leading_stage(stage_mask stages);

/* The pipeline that these stages make, or PIPELINE_NONE if they make none. */
pipeline_kind pipeline_made_of(stage_mask stages);

/* Runs its statement for each stage of a mask, in order. */
#define FOR_EACH_STAGE(stage, mask)                                                                          \
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++)                                                \
    if ((mask) >> stage & 1)

#endif
