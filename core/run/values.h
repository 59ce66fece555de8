/* The numbers that uniforms get, and where they lie in a frame slot's uniform buffer. */
#ifndef WEFT_RUN_VALUES_H
#define WEFT_RUN_VALUES_H

#include "run/dynamic.h"

typedef struct placed_value {
  uint32_t pass, call, value; /* in the graph */
  uint64_t block;             /* its block's offset */
  uint32_t next;              /* from 1: another that takes the same variable */
} placed_value;

typedef struct variable {
  double *numbers;
  uint32_t count;
  uint32_t first; /* from 1, among the changing values */
} variable;

/* One layout serves every graph of the same structure. */
typedef struct value_layout {
  LIST(placed_value) fixed, changing;
  variable *variables;
  uint64_t **step_offsets; /* for each step, and then each call */
  dynamic_calls dynamic;
  uint64_t bytes;
} value_layout;

/* For each resource: the copy that a frame has as its own, and as that of the frame before. */
typedef struct frame_resources {
  gpu_resource *const *current, *const *previous;
} frame_resources;

/* What tells one frame's values from another's. */
typedef struct frame_values {
  const weft_graph *graph;
  const variable *variables;
  const dynamic_calls *dynamic;
  const frame_resources *resources;
  const bool *fresh; /* for each resource; NULL if none is */
  int64_t index;
  weft_clock clock;
  const float *mouse;
  float headroom;
} frame_values;

/* Fills a zeroed layout, with lists in `arena`. False if memory ran out. */
bool values_lay_out(value_layout *layout, arena *arena, const weft_device *device, const weft_plan *plan);

/* Fails, and changes nothing, if the numbers do not suit every uniform that takes the variable. */
weft_status values_set(const value_layout *layout, const weft_graph *graph, weft_variable variable,
                       const double *numbers, uint32_t count, weft_error *error);

/* Gives a value's numbers, which may lie in `room`. */
const double *values_resolve(const frame_values *frame, const graph_value *value, double room[4]);

/* The fixed values need writing only when the graph has changed. */
void values_write(const value_layout *layout, const frame_values *frame, bool fixed_too, void *uniforms);

#endif
