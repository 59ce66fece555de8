/* All descriptors are in set 0, and are pushed into the command buffer for each call. */
#include "gpu/descriptors.h"

#include "graph/sampler.h"

enum { MOST_DESCRIPTORS = 32 }; /* what every device can push */

typedef union descriptor {
  VkDescriptorImageInfo image;
  VkDescriptorBufferInfo buffer;
} descriptor;

_Static_assert(sizeof(VkDescriptorImageInfo) == sizeof(VkDescriptorBufferInfo), "an array of either");

/* ---- The kinds of slot ---- */

static VkImageViewType view_type(const program_slot *slot) {
  if (slot->shape == SHAPE_3D)
    return VK_IMAGE_VIEW_TYPE_3D;
  if (slot->shape == SHAPE_CUBE)
    return slot->arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
  return slot->arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
}

static weft_status describe_sampled(region image, const program_slot *slot, descriptor *described,
                                    weft_error *error) {
  described->image = (VkDescriptorImageInfo){.imageLayout = image.layout};
  return resource_view(image.resource, image.parts, view_type(slot), false, &described->image.imageView,
                       error);
}

static weft_status describe_texture(shading *shading, const program_slot *slot, const weft_bind *bind,
                                    descriptor *described, weft_error *error) {
  region image = step_region(shading->recorder, shading->step, bind->view, USE_SAMPLED, false);
  return describe_sampled(image, slot, described, error);
}

static weft_status describe_sampler(shading *shading, const program_slot *slot, const weft_bind *bind,
                                    descriptor *described, weft_error *error) {
  region image = step_region(shading->recorder, shading->step, bind->view, USE_SAMPLED, false);
  weft_device *device = image.resource->device;
  TRY(describe_sampled(image, slot, described, error));
  return sampler_find(device, bind, slot->shadow, format_filters(device, image.resource->shape.format),
                      &described->image.sampler, error);
}

/* It falls back to nearest as a combined sampler does, but never at the cost of an image that could be
 * filtered. */
static weft_status describe_separate_sampler(shading *shading, const program_slot *slot,
                                             const weft_bind *bind, descriptor *described,
                                             weft_error *error) {
  weft_device *device = shading->pipeline->device;
  const char *lacking = NULL;
  bool some_filter = false;
  for (uint64_t left = ((const graph_sampler *)bind)->formats; left; left &= left - 1) {
    weft_format format = (weft_format)__builtin_ctzll(left);
    if (format_filters(device, format))
      some_filter = true;
    else
      lacking = weft_format_describe(format)->name;
  }
  const graph_pass *pass = shading->step->pass;
  if (lacking && some_filter && !slot->shadow && bind_filter(bind) == WEFT_FILTER_LINEAR)
    return fail(
        error, WEFT_UNSUPPORTED, pass->desc.origin,
        "pass \"%s\" samples several images with \"%s\", which is linear, but this device cannot filter "
        "%s; make it nearest, or declare a sampler for each",
        pass->desc.name, slot->name, lacking);
  described->image = (VkDescriptorImageInfo){0};
  return sampler_find(device, bind, slot->shadow, !lacking, &described->image.sampler, error);
}

static weft_status describe_storage_image(shading *shading, const program_slot *slot, const weft_bind *bind,
                                          descriptor *described, weft_error *error) {
  region image = general_region(shading->recorder, bind->view);
  described->image = (VkDescriptorImageInfo){.imageLayout = image.layout};
  return resource_view(image.resource, image.parts, view_type(slot), false, &described->image.imageView,
                       error);
}

static weft_status check_storage_image(const weft_device *device, const graph_pass *pass,
                                       const program_slot *slot, weft_error *error) {
  if (!slot->reads || slot->has_format || device_has(device, FEATURE_READ_WITHOUT_FORMAT))
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, pass->desc.origin,
              "pass \"%s\" reads the image \"%s\", which on this device needs a format qualifier",
              pass->desc.name, slot->name);
}

static weft_status describe_storage_block(shading *shading, const program_slot *slot, const weft_bind *bind,
                                          descriptor *described, weft_error *error) {
  (void)slot;
  (void)error;
  described->buffer =
      (VkDescriptorBufferInfo){viewed_buffer(shading->recorder, bind->view), 0, VK_WHOLE_SIZE};
  return WEFT_OK;
}

static uint64_t padded_bytes(const weft_device *device, const program_slot *block) {
  return round_up(round_up(block->bytes, 16),
                  device->adapter.properties.limits.minUniformBufferOffsetAlignment);
}

uint64_t gpu_block_bytes(const weft_device *device, const graph_pass *pass, const graph_call *call,
                         uint32_t slot) {
  const program_slot *block = &pass->program->slots[slot];
  return block->kind == SLOT_UNIFORM_BLOCK && block->stages && !call->bound[slot]
             ? padded_bytes(device, block)
             : 0;
}

/* A block with no buffer bound to it takes the next of the step's places in the frame's uniform buffer. */
static weft_status describe_uniform_block(shading *shading, const program_slot *slot, const weft_bind *bind,
                                          descriptor *described, weft_error *error) {
  (void)error;
  if (bind) {
    described->buffer =
        (VkDescriptorBufferInfo){viewed_buffer(shading->recorder, bind->view), 0, slot->bytes};
    return WEFT_OK;
  }
  uint64_t bytes = padded_bytes(shading->pipeline->device, slot);
  described->buffer =
      (VkDescriptorBufferInfo){shading->recorder->frame->uniforms->buffer, shading->uniform_offset, bytes};
  shading->uniform_offset += bytes;
  return WEFT_OK;
}

static weft_status check_uniform_block(const weft_device *device, const graph_pass *pass,
                                       const program_slot *slot, weft_error *error) {
  return check_count(pass, slot->bytes, device->adapter.properties.limits.maxUniformBufferRange,
                     "bytes of uniforms", error);
}

typedef struct descriptor_kind {
  VkDescriptorType type;
  weft_status (*describe)(shading *shading, const program_slot *slot, const weft_bind *bind,
                          descriptor *described, weft_error *error);
  /* What the device asks of one slot; may be NULL. */
  weft_status (*check)(const weft_device *device, const graph_pass *pass, const program_slot *slot,
                       weft_error *error);
  const char *plural; /* for messages */
  size_t limit;       /* where a gpu_adapter says how many one stage may have */
} descriptor_kind;

#define LIMIT(name) offsetof(gpu_adapter, properties.limits.name)

/* A kind of slot with no row takes no descriptor. */
static const descriptor_kind KINDS[SLOT_KIND_COUNT] = {
    [SLOT_SAMPLER] = {.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                      .describe = describe_sampler,
                      .plural = "samplers",
                      .limit = LIMIT(maxPerStageDescriptorSamplers)},
    [SLOT_IMAGE] = {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                    .describe = describe_storage_image,
                    .check = check_storage_image,
                    .plural = "storage images",
                    .limit = LIMIT(maxPerStageDescriptorStorageImages)},
    [SLOT_STORAGE_BLOCK] = {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                            .describe = describe_storage_block,
                            .plural = "storage blocks",
                            .limit = LIMIT(maxPerStageDescriptorStorageBuffers)},
    [SLOT_UNIFORM_BLOCK] = {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                            .describe = describe_uniform_block,
                            .check = check_uniform_block,
                            .plural = "uniform blocks",
                            .limit = LIMIT(maxPerStageDescriptorUniformBuffers)},
    [SLOT_TEXTURE] = {.type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                      .describe = describe_texture,
                      .plural = "textures",
                      .limit = LIMIT(maxPerStageDescriptorSampledImages)},
    [SLOT_SEPARATE_SAMPLER] = {.type = VK_DESCRIPTOR_TYPE_SAMPLER,
                               .describe = describe_separate_sampler,
                               .plural = "samplers",
                               .limit = LIMIT(maxPerStageDescriptorSamplers)},
};

static bool has_descriptor(const program_slot *slot) {
  return slot->stages && KINDS[slot->kind].describe;
}

/* ---- Limits, layouts and writes ---- */

weft_status descriptors_check(const weft_device *device, const graph_pass *pass, weft_error *error) {
  const program *program = pass->program;
  uint32_t counts[SLOT_KIND_COUNT] = {0};
  uint32_t total = 0;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    if (!has_descriptor(slot))
      continue;
    counts[slot->kind]++;
    total++;
    if (KINDS[slot->kind].check)
      TRY(KINDS[slot->kind].check(device, pass, slot, error));
  }
  TRY(check_count(pass, total, MOST_DESCRIPTORS, "images and blocks", error));
  for (int kind = 0; kind < SLOT_KIND_COUNT; kind++) {
    const uint32_t *most = (const uint32_t *)((const char *)&device->adapter + KINDS[kind].limit);
    if (counts[kind])
      TRY(check_count(pass, counts[kind], *most, KINDS[kind].plural, error));
  }
  return WEFT_OK;
}

/* The elements of an array are slots of their own, which share one binding. */
VkResult descriptors_create_layout(const weft_device *device, const program *program,
                                   VkDescriptorSetLayout *layout) {
  VkDescriptorSetLayoutBinding bindings[MOST_DESCRIPTORS];
  uint32_t count = 0;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    if (!has_descriptor(slot))
      continue;
    uint32_t at = 0;
    while (at < count && bindings[at].binding != slot->binding)
      at++;
    if (at == count)
      bindings[count++] =
          (VkDescriptorSetLayoutBinding){.binding = slot->binding, .descriptorType = KINDS[slot->kind].type};
    bindings[at].descriptorCount = MAX(bindings[at].descriptorCount, slot->element + 1);
    bindings[at].stageFlags |= native_shader_stages(slot->stages);
  }
  VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                          .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                          .bindingCount = count,
                                          .pBindings = bindings};
  return vkCreateDescriptorSetLayout(device->handle, &info, NULL, layout);
}

void descriptors_destroy_layout(const weft_device *device, VkDescriptorSetLayout layout) {
  vkDestroyDescriptorSetLayout(device->handle, layout, NULL);
}

/* An empty write, which starts at `first`. Vulkan looks only at the pointer that suits the type. It is made
 * in place, since copying a struct that was just written stalls the processor on every draw. */
static void start_write(VkWriteDescriptorSet *write, const program_slot *slot, const descriptor *first) {
  *write = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstBinding = slot->binding,
                                  .descriptorType = KINDS[slot->kind].type,
                                  .pImageInfo = &first->image,
                                  .pBufferInfo = &first->buffer};
}

weft_status descriptors_bind(shading *shading, const graph_call *call, weft_error *error) {
  const program *program = shading->step->pass->program;
  const gpu_pipeline *pipeline = shading->pipeline;
  descriptor descriptors[MOST_DESCRIPTORS];
  VkWriteDescriptorSet writes[MOST_DESCRIPTORS];
  descriptor *next = descriptors;
  uint32_t write_count = 0;
  for (uint32_t i = 0; i < program->slot_count; i++) {
    const program_slot *slot = &program->slots[i];
    if (!has_descriptor(slot))
      continue;
    TRY(KINDS[slot->kind].describe(shading, slot, call->bound[i], next, error));
    /* An array goes in one write, since lavapipe 22 ignores where a write starts in one. */
    if (!slot->element || !write_count)
      start_write(&writes[write_count++], slot, next);
    writes[write_count - 1].descriptorCount++;
    next++;
  }
  if (write_count)
    pipeline->device->push_descriptors(shading->recorder->buffer, pipeline->point, pipeline->layout, 0,
                                       write_count, writes);
  return WEFT_OK;
}
