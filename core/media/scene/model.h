/* A model in glTF's terms, whatever file it came from. A front end fills one in, and reader.h does the rest.
 *
 * The process reads one model and ends, so nothing is freed, and a failure ends it at once. What a model
 * points to must last until then. Indexes count from 0, and NONE stands for no item. Matrices are by column.
 */
#ifndef WEFT_MEDIA_SCENE_MODEL_H
#define WEFT_MEDIA_SCENE_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/arena.h"

enum { NONE = -1 };

enum {
  MOST_TRIANGLES = 50000000,
  MOST_VERTICES = 3 * MOST_TRIANGLES, /* and indices */
  MOST_PARTS = 200000,
  MOST_NODES = 1000000,
  MOST_INFLUENCES = 32,
};

/* With the stream's name, and the floats of a value and of a morph target's delta. */
#define ATTRIBUTES(X)                                                                                        \
  X(POSITION, "position", 3, 3)                                                                              \
  X(NORMAL, "normal", 3, 3)                                                                                  \
  X(TANGENT, "tangent", 4, 3)                                                                                \
  X(UV, "uv", 2, 2)                                                                                          \
  X(UV1, "uv1", 2, 2)                                                                                        \
  X(COLOR, "color", 4, 4)

#define X(id, ...) ATTRIBUTE_##id,
enum { ATTRIBUTES(X) ATTRIBUTE_COUNT };
#undef X

typedef struct attribute_kind {
  const char *name;
  uint32_t floats, delta_floats;
} attribute_kind;

extern const attribute_kind attribute_kinds[ATTRIBUTE_COUNT];

typedef enum model_topology { TOPOLOGY_TRIANGLES, TOPOLOGY_LINES, TOPOLOGY_POINTS } model_topology;

typedef struct model_target {
  const float *deltas[ATTRIBUTE_COUNT]; /* NULL for what it leaves alone */
} model_target;

typedef struct model_mapping {
  uint32_t variant, material;
} model_mapping;

/* The back end checks the indices and joints, and makes the normals and tangents that are missing. It writes
 * to none of the constant arrays, so primitives may share them. */
typedef struct model_primitive {
  model_topology topology;
  uint32_t vertex_count, index_count;
  const uint32_t *indices;                  /* NULL for each vertex in turn */
  const float *attributes[ATTRIBUTE_COUNT]; /* all but positions may be NULL; v runs down */
  uint32_t influences;                      /* how many joints and weights a vertex has */
  const uint32_t *joints;                   /* into the skin of each part that shows it */
  const float *weights;                     /* they need not sum to 1 */
  uint32_t target_count;
  model_target *targets; /* its own */
  int32_t material;      /* NONE for glTF's default */
  LIST(model_mapping) mappings;
} model_primitive;

typedef struct model_part {
  uint32_t primitive, node;
  int32_t skin;
  const float *instance; /* a matrix under the node, or NULL */
} model_part;

typedef struct model_node {
  const char *name;
  int32_t parent;      /* an earlier node */
  const float *matrix; /* if not NULL, it stands for the next three */
  float translation[3], rotation[4], scale[3];
  uint32_t weight_count; /* the back end adds zeros, up to the targets of the node's parts */
  const float *weights;
} model_node;

typedef struct model_skin {
  uint32_t joint_count;
  const uint32_t *joints;     /* nodes */
  const float *inverse_binds; /* a matrix for each */
} model_skin;

typedef struct model_channel {
  uint32_t node;
  const char *path;          /* "translation", "rotation", "scale" or "weights" */
  const char *interpolation; /* "step", "linear" or "cubic" */
  uint32_t key_count;
  size_t value_count; /* in floats */
  const float *times, *values;
} model_channel;

typedef struct model_animation {
  const char *name;
  float duration; /* its last key's time, if that is later */
  LIST(model_channel) channels;
} model_animation;

typedef struct model_factor {
  const char *name;
  uint32_t count;
  float values[4];
} model_factor;

/* The words are those of weft.MaterialTexture, in scripts/weft/media/model.lua. */
typedef struct model_texture {
  const char *role, *file; /* a path from the model's folder, or "*N" for one of the pictures */
  uint32_t uv;
  const float *transform; /* 6 numbers, or NULL */
  const char *wrap[2], *mag, *min, *mip;
  const char *channel; /* NULL for the role's own */
} model_texture;

typedef struct model_material {
  const char *name;
  const char *alpha; /* "opaque", "mask" or "blend" */
  bool double_sided, unlit, glossy;
  LIST(model_factor) factors; /* any that is missing has glTF's default */
  LIST(model_texture) textures;
} model_material;

/* Cameras and lights look down their node's -z, with its y up. */
typedef struct model_camera {
  const char *name;
  uint32_t node;
  float near, far;     /* `far` is 0 if infinite */
  float fov, aspect;   /* `fov` is vertical; `aspect` may be 0 */
  float width, height; /* 0 unless it is orthographic */
} model_camera;

typedef struct model_light {
  const char *name;
  uint32_t node;
  const char *kind; /* "directional", "point" or "spot" */
  float color[3], intensity;
  float range; /* 0 if infinite */
  float inner_angle, outer_angle;
} model_light;

/* The bytes of a picture's file. */
typedef struct model_picture {
  const void *bytes;
  size_t size;
} model_picture;

typedef struct model {
  LIST(model_primitive) primitives;
  LIST(model_part) parts;
  LIST(model_node) nodes;
  LIST(model_skin) skins;
  LIST(model_animation) animations;
  LIST(model_material) materials;
  LIST(model_camera) cameras;
  LIST(model_light) lights;
  LIST(model_picture) pictures;
  LIST(const char *) variants;
} model;

/* Zeroed memory, or else a refusal. Any thread may call these three. */
void *model_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *model_copy(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
const char *model_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define MODEL_NEW(type, count) ((type *)model_alloc((count), sizeof(type)))

/* The address of one more item of a list, zeroed. It moves the others. */
#define MODEL_ADD(list)                                                                                      \
  (model_extend((void *)&(list).items, &(list).count, &(list).capacity, sizeof *(list).items),               \
   &(list).items[(list).count - 1])

void model_extend(void *items_address, uint32_t *count, uint32_t *capacity, size_t size);

/* Each of these adds an item with glTF's defaults. Its address holds until the next one is added. */
model_node *model_add_node(model *model, const char *name, int32_t parent);
model_part *model_add_part(model *model, uint32_t primitive, uint32_t node);
model_material *model_add_material(model *model, const char *name);
model_texture *model_add_texture(model_material *material, const char *role, const char *file);

/* Replaces a factor of the same name. */
void model_set_factor(model_material *material, const char *name, const float *values, uint32_t count);

/* NULL if the material has none in that role. */
const model_texture *model_find_texture(const model_material *material, const char *role);

#ifdef __cplusplus
}
#endif

#endif
