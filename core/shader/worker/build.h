/* One program on its way through the compiler process. Each stage is compiled by itself; Weft then matches
 * the stages by name and writes the bindings, locations and offsets into their SPIR-V.
 *
 * A step that fails fills build->error and returns its code. Everything lives in build->memory, and the
 * process ends if that runs out, which the library reports as a crash. */
#ifndef WEFT_SHADER_WORKER_BUILD_H
#define WEFT_SHADER_WORKER_BUILD_H

#include "base/arena.h"
#include "base/error.h"
#include "shader/program.h"

#include <spirv_cross_c.h>
#include <stdlib.h>

enum { SPIRV_HEADER_WORDS = 5 };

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
  bool dropped;      /* left out of the final SPIR-V */
  uint32_t number;   /* its binding, or its location */
  uint32_t *offsets; /* of the members of the block of loose uniforms, once merged */
} variable;

typedef struct stage {
  program_stage which;
  const char *text; /* preprocessed; NULL if the stage is absent */
  uint32_t *words;
  size_t word_count;
  spvc_compiler reflection;
  LIST(variable) variables; /* in order of declaration */
} stage;

typedef LIST(program_uniform) uniform_list;

typedef struct build {
  arena memory;
  spvc_context context;
  stage stages[STAGE_COUNT];
  LIST(program_slot) slots;
  LIST(program_constant) constants;
  uint32_t binding_count;
  program program;
  weft_error error;
} build;

static inline void *need(void *memory) {
  if (!memory)
    abort();
  return memory;
}

#define NEW(build, type, count) ((type *)need(ARENA_NEW(&(build)->memory, type, (count))))
#define APPEND(build, list) ((__typeof__((list).items))need(LIST_ADD(&(build)->memory, (list))))
#define TEXT(build, ...) ((char *)need(arena_printf(&(build)->memory, __VA_ARGS__)))
#define END(list) ((list).count ? (list).items + (list).count : (list).items)

/* Fails at the line that declares `word`. */
#define fail_at(build, stage, word, code, ...)                                                               \
  fail(&(build)->error, (code), source_origin((build), (stage), source_position((stage), (word))),           \
       __VA_ARGS__)

static inline const char *stage_name(const stage *stage) {
  return (const char *[]){"compute", "vertex", "fragment"}[stage->which];
}

/* translate.c: GLSL to SPIR-V. Fills the stage's text and words. */
weft_status translate(build *build, stage *stage, const char *source);

/* spirv.c: takes a ready module instead; and checks the stage's words against Vulkan's rules. */
#define SPIRV_MARK "#spirv "
weft_status adopt_spirv(build *build, stage *stage, const char *hexadecimal);
weft_status validate_spirv(build *build, const stage *stage);

/* source.c: the user's lines. A word's position is its first at global scope, else its first of all. */
size_t source_position(const stage *stage, const char *word);
weft_origin source_origin(build *build, const stage *stage, size_t position);
weft_status source_blame(build *build, const stage *stage, const char *compiler_log);

/* reflect.c: lists the stage's variables, and reads what belongs to the stage as a whole. */
weft_status reflect_variables(build *build, stage *stage);
weft_status reflect_execution(build *build, const stage *stage);
bool scalar_of(spvc_type type, scalar_type *scalar);

/* slots.c: adds the stage's descriptors and attributes to the program, merged by name. */
weft_status add_slots(build *build, stage *stage);

/* uniforms.c: adds a block's leaves to a slot that may already hold another stage's. */
weft_status add_uniforms(build *build, const stage *stage, variable *block, program_slot *slot);

/* locations.c */
weft_status match_varyings(build *build, stage *vertex, stage *fragment);
weft_status place_outputs(build *build, stage *fragment);

/* rewrite.c: applies the variables' fates to the stage's words, and validates the result. */
weft_status rewrite(build *build, stage *stage);

/* pack.c: see wire.h. */
void *pack(build *build, size_t *bytes);

#endif
