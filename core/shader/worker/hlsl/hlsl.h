/* HLSL and Slang to SPIR-V, which then goes the way of any other compiler's. */
#ifndef WEFT_SHADER_WORKER_HLSL_H
#define WEFT_SHADER_WORKER_HLSL_H

#include "shader/front_ends.h"
#include "shader/stage.h"
#include "shader/worker/spirv/module.h"

#define HLSL_TRY_DXC "; glslang knows only part of HLSL, so try with dxc on PATH"

/* What the library has chosen to compile a module with. */
typedef struct hlsl_compiler {
  front_end front_end;
  const char *path; /* of an outside program; NULL if it is missing */
  double seconds;   /* of CPU time that it may take */
} hlsl_compiler;

typedef struct hlsl_job {
  const hlsl_compiler *compiler;
  const weft_shader_source *source;
  program_stage stage;
  const char *entry;
  bool narrow; /* `half` and its kin have 16 bits */
  spirv_words binary;
  const char *log; /* what the compiler said, if it refused the source */
  weft_error *error;
} hlsl_job;

/* compile.c: fills job->binary, or fails at the user's line. */
weft_status hlsl_compile(hlsl_job *job);

/* All the files as one text, with a #line before each, in which to look a name up. */
const char *hlsl_listing(const weft_shader_source *source);

/* outside.c: sets job->log if the program refuses the source, and fails if it goes wrong in another way. */
weft_status hlsl_run_outside(hlsl_job *job);

/* Ends the outside program that is running, if any, and removes its files. Any thread may call it, as the
 * process is about to end. */
void hlsl_abandon(void);

/* complaint.c: fails with the first error of job->log. */
weft_status hlsl_blame(const hlsl_job *job);

/* interface.c: makes push constants of the WeftPass block, and names the inputs and outputs as the symbols
 * say. */
weft_status hlsl_settle_interface(module *module, const weft_module *part, const char *listing,
                                  weft_error *error);

/* arrays.c: puts "name[0]" and so on in the place of an input or output that has a location, and returns
 * those. There are none if it is too long for any stage. */
instruction_list hlsl_split_array(module *module, instruction *array);

/* position.c: a vertex stage with no SV_Position takes the output that has been named ":POSITION0". */
void hlsl_take_old_position(module *module);

/* unsized.c: takes its length from each array of resources that the listing declares with none. */
void hlsl_restore_unsized(module *module, const char *listing);

/* bases.c: makes SV_VertexID and SV_InstanceID leave out the draw's first vertex and instance. */
void hlsl_count_from_zero(module *module);

/* shade.c: turns a fragment shader into what weft_module describes for a filter. */
weft_status hlsl_make_function(module *module, program_stage caller, const char *listing, weft_error *error);

#endif
