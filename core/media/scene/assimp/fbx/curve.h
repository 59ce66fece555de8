/* An animation curve: one number over time. */
#ifndef WEFT_MEDIA_SCENE_FBX_CURVE_H
#define WEFT_MEDIA_SCENE_FBX_CURVE_H

#include "media/scene/assimp/fbx/objects.h"

/* A jump comes this many seconds to the side of its key, so that a time which has been rounded to a float
 * still gets the key's own value. */
#define FBX_JUMP_MARGIN 1e-4

/* How a curve goes on from a key. */
typedef enum fbx_span { FBX_LINEAR, FBX_CUBIC, FBX_HOLD, FBX_JUMP_AT_ONCE } fbx_span;

/* A Bézier handle, whose weight is its share of the span's time. */
typedef struct fbx_handle {
  double slope, weight;
} fbx_handle;

typedef struct fbx_key {
  double time, value;
  fbx_handle in, out;
  fbx_span span;
} fbx_key;

/* What a curve does beyond an end. */
typedef struct fbx_beyond {
  int64_t manner; /* 'K' keeps the slope, 'R' repeats, 'M' mirrors and 'A' adds up; any other holds */
  double repeats;
} fbx_beyond;

typedef struct fbx_curve {
  fbx_key *keys;
  uint32_t count;
  fbx_beyond before, after;
  bool varies;
} fbx_curve;

/* NULL for an object that is no curve, or has no keys. */
const fbx_curve *fbx_curve_of(const fbx_file *file, fbx_object *object);
double fbx_curve_at(const fbx_curve *curve, double time);

#endif
