/* A compiled shader: its SPIR-V and what reflection found in it. Programs are immutable and counted, and
 * may outlive their compiler. */
#ifndef WEFT_SHADER_PROGRAM_H
#define WEFT_SHADER_PROGRAM_H

#include "shader/needs.h"
#include "shader/stage.h"
#include "weft/graph.h"

/* A boolean uniform is SCALAR_UINT, as SPIR-V stores it. */
typedef enum scalar_type { SCALAR_FLOAT, SCALAR_INT, SCALAR_UINT } scalar_type;

typedef enum slot_kind {
  SLOT_SAMPLER, /* sampler2D and its kin */
  SLOT_IMAGE,   /* image2D and its kin */
  SLOT_STORAGE_BLOCK,
  SLOT_UNIFORM_BLOCK, /* a named block, or the one that gathers the loose uniforms */
  SLOT_ATTRIBUTE,     /* a vertex input */
  SLOT_TEXTURE,       /* texture2D and its kin, which have no sampler of their own */
  SLOT_SEPARATE_SAMPLER,
  SLOT_TEXELS,         /* samplerBuffer and textureBuffer */
  SLOT_STORAGE_TEXELS, /* imageBuffer */
  SLOT_SAMPLER_TABLE,  /* Weft's own, and always the last slot; see PROGRAM_ROW_ID */
  SLOT_KIND_COUNT,
} slot_kind;

typedef enum slot_shape { SHAPE_2D, SHAPE_3D, SHAPE_CUBE, SHAPE_ROW /* 1D in the source */ } slot_shape;

/* A uniform that holds the address of a buffer, as a uvec2 would, and what the program does through it. */
typedef struct program_pointer {
  bool is_pointer, reads, writes;
  stage_mask stages; /* that load it */
  uint32_t bytes;    /* of what it points at, up to any unsized array */
} program_pointer;

/* One leaf of a uniform block. Structs and arrays of them are flattened to names like "lights[0].color";
 * an array of scalars, vectors or matrices is one leaf. */
typedef struct program_uniform {
  const char *name;
  const char
      *alias; /* the same with its block's name, or without; else NULL. The longer of the two goes first. */
  scalar_type scalar;
  uint32_t scalar_bytes;
  uint32_t rows, columns, elements; /* each at least 1; a vec3 has 3 rows */
  uint32_t offset, row_stride, column_stride,
      element_stride; /* bytes; the rows are packed unless row-major */
  bool active;        /* some stage uses it */
  program_pointer pointer;
} program_uniform;

/* How a filter reads a sampler. The ids are of specialization constants, and 0 where there is none. */
typedef struct program_reads {
  /* Set bit i for element i, or all bits for each, if it has the filter's size: a sample at the filter's own
   * uv is then a fetch of that texel. */
  uint32_t exact_id;
  /* There is one if the sampler can be handed the result of another filter. Set it to that one's rounding. */
  uint32_t rounding_id;
  bool own_pixel_only; /* it reads nothing but its own pixel, and the size */
  bool by_sampler;     /* some other read may blend texels, or wrap */
} program_reads;

/* An array of descriptors that has no fixed length, or a length over PROGRAM_MAX_ARRAY, takes a list. */
typedef struct program_list {
  bool is_list;
  uint32_t length;    /* 0 if the list decides it, through ... */
  uint32_t length_id; /* ... this specialization constant */
  uint32_t least;     /* the length that the shader's constant indexes need */
} program_list;

enum { PROGRAM_MAX_ARRAY = 32, PROGRAM_MAX_LIST = 1000000, PROGRAM_MAX_SHARING = 128 };

/* Lists have a descriptor set to themselves, so that draws can share it. */
enum { PROGRAM_OWN_SET, PROGRAM_LIST_SET, PROGRAM_SET_COUNT };

/* Specialization constants that Weft adds: the length of a list that has none of its own; and, in a program
 * with a table of samplers, the row of that which has the sampler for the image with a number. */
#define PROGRAM_LENGTH_ID(binding) (0x40000000u + (binding))
#define PROGRAM_ROW_ID(image) (0x50000000u + (image))

/* Something that a pass binds. Every declared slot is listed, used or not. A list is one slot, but each
 * element of any other array ("maps[1]") is a slot of its own. */
typedef struct program_slot {
  const char *name; /* a block's instance name, or its block name if it has none; "" for loose uniforms */
  const char *block_name; /* or a vertex input's shorter name; else NULL */
  slot_kind kind;
  uint32_t binding;    /* the location, for an attribute */
  uint32_t element;    /* within a descriptor array */
  uint32_t stages;     /* bits 1 << program_stage: the stages that use it; 0 if none does */
  bool reads, writes;  /* from readonly and writeonly, over all the stages that declare it */
  scalar_type scalar;  /* of samplers, images and attributes */
  uint32_t components; /* of an attribute */
  slot_shape shape;
  bool arrayed, multisampled, shadow;
  bool has_format;    /* an image with a format qualifier */
  weft_format format; /* that; or the one in which a texel buffer is read */
  uint32_t bytes;     /* of a block, up to any unsized array; or of one texel of a buffer */
  uint32_t stride;    /* of an attribute, or of a block that is nothing but an array of structs; else 0 */
  const program_uniform *uniforms;
  uint32_t uniform_count;
  const uint32_t *textures; /* of a separate sampler: the bindings of those that it samples */
  uint32_t texture_count;
  program_reads filter; /* of a sampler, if the program is a filter */
  program_list list;
  bool shares_sampler;   /* it is an image alone, which takes its sampler from the table */
  uint32_t image_number; /* of its first element */
} program_slot;

static inline uint32_t slot_set(const program_slot *slot) {
  return slot->list.is_list ? PROGRAM_LIST_SET : PROGRAM_OWN_SET;
}

/* A specialization constant. */
typedef struct program_constant {
  const char *name;
  uint32_t id;
  scalar_type scalar;
  uint32_t most; /* its default, if it is the length of an array of uniforms, which was laid out for that;
                    else 0 */
} program_constant;

enum { PROGRAM_MAX_OUTPUTS = 8, PROGRAM_MAX_CONSTANTS = 256, PROGRAM_UNBOUNDED = 1 << 20 };

typedef struct program_filter {
  bool understood;      /* it is a filter, and its slots say how it reads */
  bool fusible;         /* see filter_is_fusible */
  uint32_t rounding_id; /* the specialization constant by which a fusible one rounds its result */
  uint32_t iterations;  /* at most, of all its loops in one thread; or PROGRAM_UNBOUNDED */
} program_filter;

/* The value of a rounding constant is one of these, its image's channels shifted by 4, and a salt. */
typedef enum program_rounding {
  ROUNDING_NONE,
  ROUNDING_FLOAT32,
  ROUNDING_INTEGER32,
  ROUNDING_FLOAT16,
  ROUNDING_UNORM8,
  ROUNDING_UNORM16,
} program_rounding;

/* Bits that no image's width has, and that differ for each place in each member of a chain. From them a
 * shader makes zeros that its compiler cannot see to be zero, nor to be equal. Place 0 is fusion's own. */
#define PROGRAM_SALT(member, place) (((member)*256u + (place) + 1u) << 16)

/* What a fused program calls something that the member with this index declares. */
#define PROGRAM_MEMBER_NAME "%u/%s"

#define PROGRAM_NO_ID UINT32_MAX

/* What the stages of a graphics pipeline ask of its targets. */
typedef struct program_raster {
  bool writes_layer;      /* gl_Layer */
  bool reads_view;        /* gl_ViewIndex */
  bool lacks_position;    /* its vertex stage writes none, and seems meant to draw */
  uint8_t with_alpha;     /* bits 1 << target: its output has four components */
  bool has_second_source; /* an output with index 1 */
} program_raster;

/* A task or a mesh stage. */
typedef struct program_meshing {
  uint32_t local_size[3], shape_ids[3]; /* as for a compute stage */
  uint32_t payload_bytes;
} program_meshing;

typedef struct program_mesh {
  program_meshing task, mesh;
  uint32_t vertices, primitives;              /* the most that a workgroup makes */
  uint32_t vertex_vectors, primitive_vectors; /* of the outputs for each, without the built-in ones */
} program_mesh;

typedef struct program {
  uint64_t hash; /* of the SPIR-V: equal programs have equal hashes */
  struct {
    const uint32_t *words; /* NULL if the stage is absent */
    size_t count;
  } stages[STAGE_COUNT];
  const program_slot *slots;
  uint32_t slot_count;
  const program_constant *constants;
  uint32_t constant_count;
  bool has_lists;       /* a table of samplers is one */
  bool uses_pass_block; /* the WeftPass push constants: ivec2 at offset 0, uvec3 at 16 */
  uint32_t local_size[3];
  bool free_shape;       /* the workgroup size is three specialization constants ... */
  uint32_t shape_ids[3]; /* ... with these ids; PROGRAM_NO_ID for a fixed side */
  uint32_t output_count; /* fragment outputs, at locations from 0 */
  uint32_t output_gaps;  /* bits 1 << location: those among them that the shader skips */
  scalar_type outputs[PROGRAM_MAX_OUTPUTS];
  program_filter filter;
  program_raster raster;
  program_needs needs;
  program_mesh mesh;
} program;

static inline bool program_has_stage(const program *program, program_stage stage) {
  return program->stages[stage].words;
}

static inline bool program_picks_layers(const program *program) {
  return program->raster.writes_layer || program->raster.reads_view;
}

const program *program_retain(const program *program);
void program_release(const program *program); /* takes NULL */

typedef struct compile_time {
  double start, end;
  int process;
} compile_time;

/* The value of a specialization constant. */
typedef struct program_setting {
  uint32_t id, bits;
} program_setting;

/* A sampler that is handed the result of an earlier member. */
typedef struct program_source {
  uint32_t binding, member;
} program_source;

/* One fusible filter of a chain. */
typedef struct program_member {
  const program *program;
  const program_setting *settings; /* for each constant that its slots and its `filter` name */
  uint32_t setting_count;
  const program_source *sources;
  uint32_t source_count;
} program_member;

/* It has `sources`, `modules` or `members`. In a #line N "file" of GLSL, %XX stands for that byte, since GLSL
 * has no way to escape a quote. */
typedef struct program_request {
  const char *sources[STAGE_COUNT]; /* GLSL; NULL for an absent stage */
  const weft_module *modules;
  uint32_t module_count;
  const program_member *members; /* to fuse */
  uint32_t member_count;
  weft_origin origin;     /* for errors that no #line "file" places */
  const program *program; /* the result, which the caller releases; or NULL, and ... */
  weft_error error;       /* ... why */
  compile_time time;      /* zero unless it had to be compiled */
} program_request;

/* Fills in every request, from the caches or by compiling side by side, and returns when all are done.
 * Any thread may call it; those that compile take turns. */
void compiler_build(weft_compiler *compiler, program_request *requests, uint32_t count);

/* Whether a cache has it. */
bool compiler_has(weft_compiler *compiler, const program_request *request);

/* weft_compiler_destroy drops the reference. Takes NULL. */
weft_compiler *compiler_retain(weft_compiler *compiler);

#endif
