/* What the compiler process does with filters: it finds out how they read, makes a read of the filter's own
 * pixel exact, and joins several into one shader. docs/architecture.md explains why that changes no bit. */
#ifndef WEFT_SHADER_WORKER_FILTER_FILTER_H
#define WEFT_SHADER_WORKER_FILTER_FILTER_H

#include "shader/program.h"
#include "shader/worker/spirv/module.h"

/* The names by which a filter's wrapper is known: see weft_module. */
#define FILTER_INSIDE "weft_inside"
#define FILTER_PIXEL "weft_thread_pixel"
#define FILTER_UV "weft_thread_uv"
#define FILTER_TARGET "weft_target"

/* The names that mark, for fusion, the bits that a filter has fetched and those that it is about to store. */
#define FILTER_RECEIVED "weft_received"
#define FILTER_RESULT "weft_result"

/* The members of the WeftPass push constants. */
enum { PASS_BLOCK_SIZE, PASS_BLOCK_THREADS };

/* ---- calls.c ---- */

/* Gives each call of a function that reads a sampler a copy of its own, in which a sampler that was passed is
 * the global itself. A read can then be judged, and changed, for one caller alone. */
void filter_separate_calls(module *module);

/* ---- coordinates.c ---- */

typedef enum coordinate { COORDINATE_OTHER, COORDINATE_UV, COORDINATE_PIXEL } coordinate;

/* By id: which values are sure to be the filter's own uv or pixel, wherever they are reached. */
const coordinate *filter_find_coordinates(const module *module);

/* ---- traits.c ---- */

/* Whether nothing in it could tell that it shares a dispatch with other filters. */
bool filter_is_fusible(const module *module);

/* ---- effort.c ---- */

/* Of one thread. */
typedef struct filter_effort {
  double iterations; /* at most, of all its loops; infinite if that cannot be told */
  double operations; /* about */
} filter_effort;

filter_effort filter_count_effort(const module *module);

/* ---- handover.c ---- */

typedef struct handover {
  module *module;
  uint32_t round;         /* the function */
  uint32_t next_constant; /* a specialization constant's number that is free */
  instruction_list start; /* what main is to begin with */
} handover;

/* A uint specialization constant that is 0 by default. Returns its id, and sets *number. */
uint32_t handover_add_constant(handover *self, uint32_t *number);

/* Links the rounding into the module, for the next two to call. */
void handover_link(handover *self);

/* Puts the rounding before the store to the target. */
void handover_round_result(handover *self, program_filter *filter);

/* Has main fetch the sampler's texel at the filter's pixel, round it by the constant `rounding`, and keep it
 * in a variable of the type `texel`, whose id it returns. */
uint32_t handover_receive(handover *self, const instruction *sampler, uint32_t texel, uint32_t rounding);

void handover_finish(handover *self);

/* Emits a fetch at the filter's pixel, from the value of a sampler. */
uint32_t filter_emit_fetch(module *module, instruction_list *code, uint32_t sampled, uint32_t texel);

/* Emits a load of weft_size, or of weft_threads.x. */
uint32_t filter_emit_size(module *module, instruction_list *code);
uint32_t filter_emit_width(module *module, instruction_list *code);

/* ---- reads.c ---- */

/* Edits a filter as described above, and fills in *filter. Returns how it reads each sampler, by id, or NULL
 * if it lacks the wrapper. */
const program_reads *filter_prepare(module *module, program_filter *filter);

/* ---- foldable.c ---- */

/* By id: which values may turn out to be constants when the driver compiles the shader. */
const bool *filter_find_foldable(const module *module);

/* ---- power.c ---- */

/* Has each pow() with a foldable exponent multiply out the small whole ones. It is for one filter alone: in a
 * chain, more would be foldable than when the filters run apart. */
void filter_multiply_out_powers(module *module);

/* ---- strict.c ---- */

/* The id of GLSL's instruction set. */
uint32_t filter_find_library(const module *module);

void filter_make_strict(module *module);

/* ---- fuse.c ---- */

/* One filter of a chain: program_member, with its module read. */
typedef struct chain_member {
  module *module;
  const program_setting *settings;
  uint32_t setting_count;
  const program_source *sources;
  uint32_t source_count;
} chain_member;

/* Makes one module of them, and spoils theirs. */
weft_status filter_fuse(const chain_member *members, uint32_t count, module **fused, weft_error *error);

#endif
