/* How a bind samples. */
#ifndef WEFT_GRAPH_SAMPLER_H
#define WEFT_GRAPH_SAMPLER_H

#include "weft/graph.h"

enum { SAMPLER_AXES = 3, SAMPLER_MOST_ANISOTROPY = 16 };

/* What a call's `bound` points at for a separate sampler. Its bind names no resource. */
typedef struct graph_sampler {
  weft_bind bind;
  uint64_t formats; /* bits 1 << format: of the images that it samples */
} graph_sampler;

typedef enum sampler_step { SAMPLER_MAGNIFY, SAMPLER_MINIFY, SAMPLER_MIP, SAMPLER_STEPS } sampler_step;

/* These four take apart what WEFT_FILTER_ANISOTROPIC, WEFT_FILTER_EACH and WEFT_WRAP_AXES make. */

/* It is linear or nearest only if every step is. */
static inline weft_filter bind_filter(const weft_bind *bind) {
  return (weft_filter)(bind->filter & 0xff);
}

static inline weft_filter bind_filter_of(const weft_bind *bind, sampler_step step) {
  uint32_t differs = step == SAMPLER_MAGNIFY ? 0 : (uint32_t)bind->filter >> step;
  return (weft_filter)((bind->filter ^ differs) & 1);
}

/* 1 if it has none. */
static inline uint32_t bind_anisotropy(const weft_bind *bind) {
  uint32_t samples = (uint32_t)bind->filter >> 8;
  return samples ? samples : 1;
}

static inline weft_wrap bind_wrap(const weft_bind *bind, int axis) {
  return (uint32_t)bind->wrap >> 12 == 1 ? (weft_wrap)(bind->wrap >> 4 * axis & 0xf) : bind->wrap;
}

static inline bool bind_repeats(const weft_bind *bind) {
  return bind_wrap(bind, 0) == WEFT_WRAP_REPEAT || bind_wrap(bind, 1) == WEFT_WRAP_REPEAT;
}

/* Equal for binds whose settings are valid and mean the same, and 0 for the default. */
static inline uint32_t bind_sampler_key(const weft_bind *bind) {
  uint32_t key = ((bind_anisotropy(bind) - 1) << 3 | bind->compare) << SAMPLER_STEPS | bind_filter(bind);
  for (int axis = 0; axis < SAMPLER_AXES; axis++)
    key = key << 2 | bind_wrap(bind, axis);
  return key;
}

#endif
