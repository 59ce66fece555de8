/* What devices have, and what graphs need of them. */
#ifndef WEFT_FEATURE_H
#define WEFT_FEATURE_H

#include "error.h"

#include <stdbool.h>
#include <stdint.h>

enum { WEFT_MAX_FEATURES = 512, WEFT_MAX_MATRIX_SHAPES = 256 };

/* A product of cooperative matrices, result = a * b + c, where `a` is m by k and `b` is k by n. */
typedef struct weft_matrix_shape {
  uint32_t m, n, k;
  const char *a, *b, *c, *result; /* what each is made of: "float16", "uint8" and so on */
  bool nv;                        /* in the form of VK_NV_cooperative_matrix, and not the KHR one */
  bool saturates;
} weft_matrix_shape;

/* All its strings are static. */
typedef struct weft_features {
  const char *names[WEFT_MAX_FEATURES]; /* Vulkan's, such as "shaderFloat64" or "VK_EXT_mesh_shader" */
  uint32_t name_count;
  uint32_t shared_bytes, workgroup_threads; /* the most in one workgroup */
  uint32_t subgroup_sizes;                  /* a sum of powers of two: 96 is 32 and 64 */
  weft_matrix_shape matrix_shapes[WEFT_MAX_MATRIX_SHAPES];
  uint32_t matrix_shape_count;
} weft_features;

/* What device `index` has, as weft_device_describe numbers them. A device enables all of it. */
WEFT_API weft_status weft_device_features(uint32_t index, weft_features *features, weft_error *error);

#endif
