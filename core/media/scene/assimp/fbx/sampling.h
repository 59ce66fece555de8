/* Turns what curves make of a node into a channel of linear keys: at each frame and each key of the curves,
 * and between those wherever a straight line would stray. */
#ifndef WEFT_MEDIA_SCENE_FBX_SAMPLING_H
#define WEFT_MEDIA_SCENE_FBX_SAMPLING_H

#include "media/scene/assimp/fbx/take.h"

typedef struct fbx_signal {
  uint32_t node;
  const char *path;
  uint32_t width;    /* in floats */
  const float *rest; /* what the node has with no channel */
  fbx_curve_list curves;
  void (*evaluate)(const void *context, double time, float *values);
  const void *context;
} fbx_signal;

/* Adds no channel if the signal stays at rest. The take's start becomes time 0. */
void fbx_sample(model_animation *animation, const fbx_take *take, const fbx_signal *signal);

#endif
