/* The shader compiler, and the modules that a shader is made of. */
#ifndef WEFT_SHADER_H
#define WEFT_SHADER_H

#include "error.h"
#include "format.h"
#include "priority.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct weft_compiler weft_compiler;

typedef struct weft_compiler_desc {
  double timeout;   /* seconds of CPU time that one shader may take; default 10 */
  weft_level level; /* of its processes */
} weft_compiler_desc;

/* Compiles GLSL in worker processes and remembers the results, in memory and in the user's cache folder.
 * Each graph that uses it keeps it alive. */
WEFT_API weft_status weft_compiler_create(const weft_compiler_desc *desc, weft_compiler **compiler,
                                          weft_error *error);
WEFT_API void weft_compiler_destroy(weft_compiler *compiler);

/* Starts its first processes now, so that a later shader need not wait for them. It does not wait itself. */
WEFT_API void weft_compiler_warm_up(weft_compiler *compiler);

/* How many shaders it has compiled, not counting those found in a cache. */
WEFT_API uint64_t weft_compiler_count(const weft_compiler *compiler);

/* What the system has granted its processes; before the first starts, what was asked. */
WEFT_API weft_level weft_compiler_level(const weft_compiler *compiler);

/* New stages go at the end. */
typedef enum weft_stage {
  WEFT_STAGE_COMPUTE,
  WEFT_STAGE_VERTEX,
  WEFT_STAGE_FRAGMENT,
  WEFT_STAGE_TASK,
  WEFT_STAGE_MESH,
} weft_stage;

/* texts[0] is the shader, which begins with #version, and `#include "N"` stands for texts[N]. */
typedef struct weft_preprocess_desc {
  weft_stage stage;
  const char *const *texts;
  uint32_t text_count;
} weft_preprocess_desc;

/* Runs the compiler's preprocessor, and never waits for a compile on another thread. On success the caller
 * frees *text. An error's `file` is the number that the last #line gave. */
WEFT_API weft_status weft_compiler_preprocess(weft_compiler *compiler, const weft_preprocess_desc *desc,
                                              char **text, weft_error *error);

/* GLSL cannot call a function that has no body. So an imported one has a stub for a body, whose first call is
 * of a function with this name. */
#define WEFT_STUB_MARK "weft_stub"

/* Joins a function or a global variable of one module to those of others that have the same link name. */
typedef struct weft_symbol {
  const char *name;
  const char *link_name;
  bool imported;
} weft_symbol;

/* The format of what will be bound to a name, or to each element of that array. A texel buffer is read in it.
 * A storage image takes it unless GLSL has given it another; DXC and Slang only guess theirs. */
typedef struct weft_bound_format {
  const char *name;
  weft_format format;
} weft_bound_format;

typedef enum weft_language { WEFT_LANGUAGE_HLSL, WEFT_LANGUAGE_SLANG } weft_language;

typedef struct weft_shader_file {
  const char *name; /* by which the others include or import it: letters, digits, `_`, `-` and `.` */
  const char *text;
  weft_origin origin; /* of its first line, for errors */
} weft_shader_file;

/* HLSL or Slang, with all that it includes. HLSL is compiled by dxc or else slangc, if one was on PATH when
 * the compiler was created, and otherwise by glslang. Slang needs slangc. */
typedef struct weft_shader_source {
  weft_language language;
  const weft_shader_file *files; /* the shader first, with a name that ends in .hlsl or .slang */
  uint32_t file_count;
  const char *const *defines; /* each as NAME=VALUE */
  uint32_t define_count;
} weft_shader_source;

/* GLSL for Vulkan, beginning with #version; or SPIR-V; or a `source`.
 *
 * Several modules of GLSL for one stage are linked, and main is that of the first. They share their
 * resources, uniforms, inputs and outputs by name; anything else is a module's own unless a symbol names it.
 *
 * A filter is a stage of GLSL that works out one pixel. It has the WeftPass block, and learns where it is
 * from its own functions `ivec2 weft_thread_pixel()` and `vec2 weft_thread_uv()`. A compute filter stores
 * that pixel once, in the image `weft_target`, if `bool weft_inside()` holds. A filter always samples level
 * 0, and at its own uv, in an image of its own size, gets that exact texel.
 *
 * The symbols of a `source`, or of SPIR-V, rename its inputs, which count as imported, and its outputs. A
 * vertex input binds by its new name. Between stages, a name such as ":TEXCOORD0" matches only its equal, or
 * a plain name's location.
 *
 * A `source` may follow a filter's GLSL. It is then compiled as a fragment shader, which becomes the function
 * `void weft_shade()`, with the variables `weft_in_0` and so on for its inputs by location, and `weft_out`.
 */
typedef struct weft_module {
  weft_stage stage;
  const char *glsl;
  const uint32_t *words;
  size_t word_count;
  const weft_symbol *symbols;
  uint32_t symbol_count;
  bool filter;       /* of a stage's first module */
  const char *entry; /* of SPIR-V; default its only entry point for the stage, or else the one called main */
  const weft_bound_format *formats;
  uint32_t format_count;
  weft_shader_source source; /* its `entry` is a function, by default main */
} weft_module;

#endif
