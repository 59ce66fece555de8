/* The resources that live within a frame: measured for the planner, then bound where it put them. */
#include "gpu/resource.h"

#include <stdlib.h>

struct gpu_heaps {
  arena arena;
  weft_device *device;
  const weft_graph *graph;
  gpu_resource **resources;
  gpu_memory *memories;
  uint32_t resource_count, memory_count;
};

/* A memory class is a Vulkan memory type. */
static weft_status measure(void *context, uint32_t index, plan_resource *planned, weft_error *error) {
  gpu_heaps *heaps = context;
  const graph_resource *declared = &heaps->graph->resources.items[index];
  VkMemoryRequirements needs;
  TRY(gpu_check_resource(heaps->device, declared, error));
  if (!storage_in_heap(planned->storage))
    return WEFT_OK;
  TRY(resource_create_unbound(heaps->device, declared, planned->access, planned->channels,
                              &heaps->resources[index], &needs, error));
  /* Vulkan lets no granule of memory hold both texels and anything else, so the rest take whole granules. */
  uint64_t granule =
      resource_has_texels(declared) ? 1 : heaps->device->adapter.properties.limits.bufferImageGranularity;
  planned->alignment = MAX(needs.alignment, granule);
  planned->bytes = round_up(needs.size, planned->alignment);
  planned->memory_class =
      memory_pick_type(heaps->device, needs.memoryTypeBits, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  return WEFT_OK;
}

/* A CPU driver draws on all of the host's memory, whatever heap it reports. */
static uint64_t capacity(const weft_device *device) {
  const gpu_adapter *adapter = &device->adapter;
  if (adapter->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
    return adapter->info.memory_bytes;
  uint64_t allowed = uv_get_constrained_memory(), total = uv_get_total_memory();
  return allowed ? MIN(allowed, total) : total;
}

static weft_status allocate(gpu_heaps *heaps, const weft_plan *plan, weft_error *error) {
  heaps->memories = ARENA_NEW(&heaps->arena, gpu_memory, plan->heaps.count);
  if (!heaps->memories)
    return fail_memory(error);
  while (heaps->memory_count < plan->heaps.count) {
    const plan_heap *heap = &plan->heaps.items[heaps->memory_count];
    TRY(memory_allocate(heaps->device, heap->memory_class, heap->bytes,
                        &heaps->memories[heaps->memory_count++], error));
  }
  for (uint32_t i = 0; i < heaps->resource_count; i++)
    if (heaps->resources[i])
      TRY(resource_bind(heaps->resources[i], heaps->memories[plan->resources[i].heap].handle,
                        plan->resources[i].offset, error));
  return WEFT_OK;
}

weft_status gpu_heaps_create(weft_device *device, weft_graph *graph, const weft_plan_desc *desc,
                             weft_plan **plan, gpu_heaps **heaps, weft_error *error) {
  gpu_heaps *made = *heaps = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (gpu_heaps){.device = device, .graph = graph};
  made->resources = ARENA_NEW(&made->arena, gpu_resource *, graph->resources.count);
  if (!made->resources)
    return fail_memory(error);
  made->resource_count = graph->resources.count;
  plan_profile profile = {.measure = measure,
                          .context = made,
                          .max_heap_bytes = MIN(device->adapter.max_allocation, capacity(device)),
                          .max_bytes = capacity(device)};
  TRY(plan_create(graph, desc, &profile, plan, error));
  for (const plan_step *step = (*plan)->steps.items; step < (*plan)->steps.items + (*plan)->steps.count;
       step++)
    TRY(gpu_check_pass(device, graph, step->pass, error));
  return allocate(made, *plan, error);
}

gpu_resource *gpu_heaps_resource(const gpu_heaps *heaps, uint32_t index) {
  return heaps->resources[index];
}

void gpu_heaps_destroy(gpu_heaps *heaps) {
  if (!heaps)
    return;
  for (uint32_t i = 0; i < heaps->resource_count; i++)
    gpu_resource_release(heaps->resources[i]);
  for (uint32_t i = 0; i < heaps->memory_count; i++)
    memory_free(heaps->device, &heaps->memories[i]);
  arena_free(&heaps->arena);
  free(heaps);
}
