/* Whether a device has what a pass needs. For this room alone. */
#ifndef WEFT_GPU_NEEDS_H
#define WEFT_GPU_NEEDS_H

#include "gpu/pipeline.h"
#include "graph/needs.h"

/* ---- needs.c ---- */

/* Each fails with `unsupported`, at the user's line. The second is for a pass that has a shader. */
weft_status needs_check_features(const weft_device *device, const weft_graph *graph, const graph_pass *pass,
                                 weft_error *error);
weft_status needs_check_sizes(const weft_device *device, const weft_graph *graph, const graph_pass *pass,
                              weft_error *error);

/* ---- subgroups.c ---- */

/* The sizes that a compute pass may ask for, as a sum of those powers of two. */
uint32_t subgroup_sizes(const gpu_adapter *adapter);

/* These two are for a compute pass with a workgroup of this shape. */
weft_status subgroups_check(const weft_device *device, const graph_pass *pass, const uint32_t shape[3],
                            weft_error *error);

/* `size` is room for what the stage may then point to. */
void subgroups_describe(const weft_device *device, const graph_pass *pass, const uint32_t shape[3],
                        VkPipelineShaderStageCreateInfo *stage,
                        VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *size);

/* ---- matrices.c ---- */

/* Adds the shapes of cooperative matrices that the adapter has, in both forms. */
void matrices_list(const gpu_instance *instance, const gpu_adapter *adapter, weft_features *features);

/* Finds a group of the pass's matrices that no shape of the device suits, and if so says which. */
weft_status matrices_check(const weft_device *device, const graph_pass *pass, const term_values *values,
                           weft_error *error);

typedef struct named_limit {
  const char *name;
  uint32_t most;
} named_limit;

#define NAMED_LIMIT(properties, member) ((named_limit){#member, (properties).member})

/* Fails with `unsupported`, at no line, if a pass's shader needs more of something than the limit. */
static inline weft_status needs_check_limit(const graph_pass *pass, uint64_t count, const char *what,
                                            named_limit limit, weft_error *error) {
  if (count <= limit.most)
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, NOWHERE,
              "pass \"%s\" needs %llu %s, but this device's %s is %u; use fewer, or pick another device from "
              "`weft devices`",
              pass->desc.name, (unsigned long long)count, what, limit.name, limit.most);
}

/* mesh_limits.c: for a pass with a mesh shader. */
weft_status mesh_check_stages(const weft_device *device, const graph_pass *pass, const term_values *values,
                              weft_error *error);

#endif
