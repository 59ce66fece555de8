/* How a shader's slots get their resources. Nothing else in the room knows how descriptors are laid out or
 * written. For this room alone. */
#ifndef WEFT_GPU_DESCRIPTORS_H
#define WEFT_GPU_DESCRIPTORS_H

#include "gpu/record.h"

/* Whether the device has the descriptors that a pass needs: else `limit` or `unsupported`, at its line. The
 * other functions rely on it. */
weft_status descriptors_check(const weft_device *device, const graph_pass *pass, weft_error *error);

/* Gives a pipeline its `sets`, which it destroys even on failure. */
VkResult descriptors_create_layouts(gpu_pipeline *pipeline, const graph_pass *pass);

/* Records the binding of one call's resources and values. The calls of a step must come in order. */
weft_status descriptors_bind(shading *shading, const graph_call *call, weft_error *error);

#endif
