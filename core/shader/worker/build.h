/* One program on its way through the compiler process. Each stage is compiled by itself; Weft then matches
 * the stages by name and writes the bindings, locations and offsets into their SPIR-V.
 *
 * A step that fails fills build->error and returns its code. */
#ifndef WEFT_SHADER_WORKER_BUILD_H
#define WEFT_SHADER_WORKER_BUILD_H

#include "base/error.h"
#include "shader/program.h"
#include "shader/worker/hlsl/hlsl.h"
#include "shader/worker/source.h"
#include "shader/worker/spirv/usage.h"

#include <spirv_cross_c.h>

#define PASS_BLOCK_NAME "WeftPass"

/* Two things that foreign/names.c tells uniforms.c, in the names of members so that they survive linking. The
 * mark ends the name of a matrix whose columns in SPIR-V are rows in its source. The word, and a number, name
 * a member that had no name. */
enum { TRANSPOSED_MARK = '\'' };
#define MADE_UP_MEMBER "member"

/* A global that a stage declares, and what becomes of it. */
typedef struct variable {
  spvc_resource_type resource;
  uint32_t id;
  spvc_type type;
  const char *name;       /* as in program_slot */
  const char *block_name; /* else NULL */
  const char *label;      /* the word that declares it, for messages and for order */
  size_t position;        /* of that word in the text */
  bool used;
  bool per_primitive; /* of a mesh stage's output */
  bool dropped;       /* left out of the final SPIR-V */
  uint32_t set;       /* of a descriptor */
  uint32_t number;    /* its binding, or its location */
  uint32_t *offsets;  /* of the members of the block of loose uniforms, once merged */
} variable;

typedef struct stage {
  program_stage which;
  const char *text;    /* preprocessed; empty if it came as SPIR-V, and NULL if the stage is absent */
  const char *listing; /* its HLSL or Slang, to place errors in; else NULL */
  uint32_t *words;
  size_t word_count;
  bool ready;                          /* it came as SPIR-V */
  const program_reads *reads;          /* of a filter: by the id of each sampler */
  const weft_module *given;            /* its first module; NULL if fusion made it */
  const usage *usages;                 /* by the id of each variable */
  const bool *rows;                    /* likewise: which were 1D images; may be NULL */
  const struct pointer_flow *pointers; /* NULL if it has no buffer addresses */
  spvc_compiler reflection;
  LIST(variable) variables; /* in order of declaration */
} stage;

typedef LIST(program_uniform) uniform_list;

typedef struct build {
  spvc_context context;
  stage stages[STAGE_COUNT];
  LIST(program_slot) slots;
  LIST(program_constant) constants;
  LIST(term) terms;
  LIST(matrix_group) matrix_groups;
  LIST(need_place) places;
  spirv_layouts layouts[STAGE_COUNT]; /* that the latest validation of each has found it to need */
  uint32_t binding_count;
  hlsl_compiler for_hlsl, for_slang;
  program program;
  weft_error error;
} build;

/* Fails at the line that declares `word`. */
#define fail_at(build, stage, word, code, ...)                                                               \
  fail(&(build)->error, (code), stage_origin((stage), (word)), __VA_ARGS__)

static inline weft_origin stage_origin(const stage *stage, const char *word) {
  const char *text = stage->listing ? stage->listing : stage->text;
  return source_origin(text, source_position(text, word + (word[0] == ':')));
}

/* The line of a stage's function in HLSL or Slang; else the one that declares `word`. */
static inline weft_origin entry_origin(const stage *stage, const char *word) {
  const char *entry = stage->given && stage->given->entry ? stage->given->entry : "main";
  return stage_origin(stage, stage->listing ? entry : word);
}

/* Without the colon that marks a semantic. */
static inline const char *plain_label(const variable *of) {
  return of->label + (of->label[0] == ':');
}

static inline hlsl_compiler *build_compiler_of(build *build, const weft_shader_source *source) {
  return source->language == WEFT_LANGUAGE_SLANG ? &build->for_slang : &build->for_hlsl;
}

static inline const char *stage_name(const stage *stage) {
  return STAGE_TRAITS[stage->which].name;
}

/* build.c: the whole way, from the modules of a shader or from the one that fusion has made. */
weft_status build_from_modules(build *build, const weft_module *modules, uint32_t count);
weft_status build_from_fused(build *build, const module *fused);

/* From a stage's words to a module that can be edited, and back, with a check. */
weft_status stage_read(build *build, const stage *stage, module **read);
weft_status stage_write(build *build, stage *stage, const module *edited);

static inline spirv_words stage_words(const stage *stage) {
  return (spirv_words){stage->words, stage->word_count};
}

void stage_set_words(stage *stage, spirv_words binary);

/* assemble.c: gives a stage its text and words, from those of the modules that are for it. */
weft_status assemble(build *build, stage *stage, const weft_module *modules, uint32_t count);

/* ready.c: takes a module that came as SPIR-V; and checks the stage's words against Vulkan's rules. */
weft_status adopt_spirv(build *build, stage *stage, const weft_module *ready);
weft_status validate_spirv(build *build, const stage *stage);

/* push.c: whether the module had any. */
bool move_push_constants(module *module);

/* rows.c: makes the 1D images 2D. Returns which they were, by the id of each variable; NULL if there were
 * none. */
const bool *widen_rows(module *module);

/* formats.c. The first is false, the second gives Unknown and the third NULL where there is none. */
bool format_from_spirv(SpvImageFormat spirv, weft_format *format);
SpvImageFormat format_as_spirv(weft_format format);
const weft_format *format_bound_to(const weft_module *module, const char *name);

/* reflect.c: lists the stage's variables, and reads what belongs to the stage as a whole. */
weft_status reflect_variables(build *build, stage *stage);
weft_status reflect_constants(build *build, const stage *stage);
weft_status reflect_execution(build *build, const stage *stage);
bool scalar_of(spvc_type type, scalar_type *scalar);        /* false unless it has 32 bits */
uint32_t scalar_bytes(spvc_type type, scalar_type *scalar); /* 0 if it is not made of numbers */

/* slots.c: adds the stage's descriptors and attributes to the program, merged by name. */
weft_status add_slots(build *build, stage *stage);

/* Of a variable that is a descriptor, or an array of them. */
program_slot *first_slot_of(build *build, const variable *descriptor);

/* samplers.c: completes the slots of the stage's textures and samplers. */
weft_status pair_samplers(build *build, const stage *stage);

/* uniforms.c: adds a block's leaves to a slot that may already hold another stage's. */
weft_status add_uniforms(build *build, const stage *stage, variable *block, program_slot *slot);

/* built_ins.c: notes what a graphics stage does with them. After that, stage_sets knows its outputs. */
weft_status reflect_built_ins(build *build, const stage *stage);
bool stage_sets(const stage *stage, SpvBuiltIn built_in);

/* Whether the block has just the leaves that the slot has. */
bool has_same_uniforms(build *build, const stage *stage, variable *block, const program_slot *slot);

/* aliases.c: once all the slots are there, gives uniforms and attributes their second names. */
void add_aliases(build *build);

/* meshing.c: reads a task or a mesh stage, after the other readers; and joins those to each other and to a
 * fragment stage, after match_varyings. For other stages they do nothing. */
weft_status reflect_meshing(build *build, stage *stage);
weft_status connect_meshing(build *build);

/* NULL for any other stage. */
program_meshing *build_meshing(build *build, const stage *stage);

/* locations.c */
uint32_t location_count(const stage *stage, spvc_type type);
weft_status refuse_stray_varyings(build *build, const stage *stage);
weft_status match_varyings(build *build, stage *before, stage *after);
weft_status place_outputs(build *build, stage *fragment);

/* rewrite.c: applies the variables' fates to the stage's words, and validates the result. */
weft_status rewrite(build *build, stage *stage);

/* These two edit words that have been rewritten. indexing.c clamps each index into an array of descriptors,
 * and sampler_table.c lets the images of a program that has many share their samplers. */
weft_status guard_indexes(build *build, stage *stage);
weft_status share_samplers(build *build);

/* needs/: refuses the capabilities and extensions that no feature stands for, in words whose lengths are
 * sound; and reads what a finished stage needs of a device. */
weft_status refuse_unknown_needs(build *build, const stage *stage);
weft_status read_needs(build *build, const stage *stage);

/* serialize.c: see wire.h. */
void *serialize(build *build, size_t *bytes);

#endif
