/* Whether this device can do what a graph asks. Vulkan leaves anything past its limits undefined. */
#include "gpu/native.h"

static weft_status check_image(const weft_device *device, const graph_resource *image, weft_error *error) {
  const char *format = weft_format_describe(image->format)->name;
  VkImageFormatProperties most;
  VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  if (vkGetPhysicalDeviceImageFormatProperties(
          device->adapter.handle, native_format(image->format),
          image->volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL, usage,
          image->cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0, &most) != VK_SUCCESS)
    return fail(error, WEFT_UNSUPPORTED, image->origin, "this device has no %s%s images, as \"%s\" needs",
                image->volume ? "3D " : "", format, image->name);
  if (image->width > most.maxExtent.width || image->height > most.maxExtent.height ||
      image->slices > most.maxExtent.depth)
    return fail(error, WEFT_LIMIT, image->origin,
                "\"%s\" is %ux%u, but this device's %simages have at most %u pixels a side; make it smaller",
                image->name, image->width, image->height, image->volume ? "3D " : "", most.maxExtent.width);
  if (image->layers > most.maxArrayLayers)
    return fail(error, WEFT_LIMIT, image->origin, "\"%s\" has %u layers, but this device allows %u",
                image->name, image->layers, most.maxArrayLayers);
  if (!(most.sampleCounts & image->samples))
    return fail(error, WEFT_UNSUPPORTED, image->origin,
                "this device has no %s images of %u samples, as \"%s\" needs; try 4", format, image->samples,
                image->name);
  return WEFT_OK;
}

weft_status gpu_check_resource(const weft_device *device, const graph_resource *resource, weft_error *error) {
  if (!resource->is_buffer)
    TRY(check_image(device, resource, error));
  if (resource->bytes > device->adapter.max_allocation)
    return fail(error, WEFT_LIMIT, resource->origin,
                "\"%s\" takes %.0f MiB, but this device allocates at most %.0f MiB at once; make it smaller",
                resource->name, mebibytes(resource->bytes), mebibytes(device->adapter.max_allocation));
  return WEFT_OK;
}

static weft_status check_image_use(const weft_device *device, const graph_pass *pass, const graph_use *use,
                                   const graph_resource *image, weft_error *error) {
  static const struct {
    VkFormatFeatureFlags read, write;
    const char *verb;
  } needs[] = {
      [USE_SAMPLED] = {VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, 0, "sample"},
      [USE_STORAGE] = {VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, "store to"},
      [USE_COLOR] = {VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
                     "draw or blend into"},
      [USE_DEPTH] = {VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT, 0, "test depth in"},
      [USE_SCALE] = {VK_FORMAT_FEATURE_BLIT_SRC_BIT, VK_FORMAT_FEATURE_BLIT_DST_BIT, "scale or convert"},
      [USE_RESOLVE] = {0, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT, "resolve"},
      [USE_CLEAR] = {0, 0, "clear"}};
  VkFormatFeatureFlags needed =
      (use->reads ? needs[use->kind].read : 0) | (use->writes ? needs[use->kind].write : 0);
  if ((device->formats[image->format] & needed) == needed &&
      !(use->kind == USE_STORAGE && image->samples > 1))
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, pass->desc.origin,
              "pass \"%s\" uses \"%s\", but this device cannot %s %s%s images; try another format",
              pass->desc.name, image->name, needs[use->kind].verb, image->samples > 1 ? "multisampled " : "",
              weft_format_describe(image->format)->name);
}

static weft_status check_use(const weft_device *device, const weft_graph *graph, const graph_pass *pass,
                             const graph_use *use, weft_error *error) {
  const graph_resource *resource = &graph->resources.items[use->resource];
  uint32_t most = device->adapter.properties.limits.maxStorageBufferRange;
  if (!resource->is_buffer)
    return check_image_use(device, pass, use, resource, error);
  if (use->kind == USE_STORAGE && resource->bytes > most)
    return fail(error, WEFT_LIMIT, pass->desc.origin,
                "pass \"%s\" binds \"%s\", of %.0f MiB, but this device's shaders reach %.0f MiB of a buffer",
                pass->desc.name, resource->name, mebibytes(resource->bytes), mebibytes(most));
  return WEFT_OK;
}

static weft_status check_count(const graph_pass *pass, uint64_t count, uint64_t most, const char *what,
                               weft_error *error) {
  if (count <= most)
    return WEFT_OK;
  return fail(error, WEFT_LIMIT, pass->desc.origin, "pass \"%s\" has %llu %s, but this device allows %llu",
              pass->desc.name, (unsigned long long)count, what, (unsigned long long)most);
}

static weft_status check_slots(const weft_device *device, const graph_pass *pass, weft_error *error) {
  const VkPhysicalDeviceLimits *limits = &device->adapter.properties.limits;
  const program *program = pass->program;
  uint32_t counts[SLOT_ATTRIBUTE + 1] = {0}, descriptors = 0;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    if (!slot->stages)
      continue;
    counts[slot->kind]++;
    descriptors += slot_has_descriptor(slot);
    if (slot->kind == SLOT_UNIFORM_BLOCK)
      TRY(check_count(pass, slot->bytes, limits->maxUniformBufferRange, "bytes of uniforms", error));
    if (slot->kind == SLOT_IMAGE && slot->reads && !slot->has_format &&
        !device->adapter.features.shaderStorageImageReadWithoutFormat)
      return fail(error, WEFT_UNSUPPORTED, pass->desc.origin,
                  "pass \"%s\" reads the image \"%s\", which on this device needs a format qualifier",
                  pass->desc.name, slot->name);
  }
  TRY(check_count(pass, descriptors, MOST_DESCRIPTORS, "images and blocks", error));
  TRY(check_count(pass, counts[SLOT_SAMPLER], limits->maxPerStageDescriptorSamplers, "samplers", error));
  TRY(check_count(pass, counts[SLOT_IMAGE], limits->maxPerStageDescriptorStorageImages, "storage images",
                  error));
  TRY(check_count(pass, counts[SLOT_STORAGE_BLOCK], limits->maxPerStageDescriptorStorageBuffers,
                  "storage blocks", error));
  TRY(check_count(pass, counts[SLOT_UNIFORM_BLOCK], limits->maxPerStageDescriptorUniformBuffers,
                  "uniform blocks", error));
  return check_count(pass, counts[SLOT_ATTRIBUTE], MIN(limits->maxVertexInputBindings, MOST_DESCRIPTORS),
                     "vertex inputs", error);
}

static weft_status check_dispatch(const weft_device *device, const graph_pass *pass, weft_error *error) {
  const VkPhysicalDeviceLimits *limits = &device->adapter.properties.limits;
  uint32_t shape[3];
  workgroup_shape(device, pass, shape);
  if (!shape[0] || !shape[1] || !shape[2])
    return fail(error, WEFT_BAD_VALUE, pass->desc.origin,
                "pass \"%s\" has a constant that makes its workgroup empty", pass->desc.name);
  for (int i = 0; i < 3; i++) {
    TRY(check_count(pass, shape[i], limits->maxComputeWorkGroupSize[i],
                    "threads along one side of a workgroup", error));
    TRY(check_count(pass, pass->size[i], (uint64_t)limits->maxComputeWorkGroupCount[i] * shape[i],
                    "threads along one axis", error));
  }
  return check_count(pass, (uint64_t)shape[0] * shape[1] * shape[2], limits->maxComputeWorkGroupInvocations,
                     "threads in a workgroup", error);
}

weft_status gpu_check_pass(const weft_device *device, const weft_graph *graph, const graph_pass *pass,
                           weft_error *error) {
  for (uint32_t i = 0; i < pass->use_count; i++)
    TRY(check_use(device, graph, pass, &pass->uses[i], error));
  if (pass->program)
    TRY(check_slots(device, pass, error));
  return pass->type == PASS_COMPUTE && pass->program ? check_dispatch(device, pass, error) : WEFT_OK;
}
