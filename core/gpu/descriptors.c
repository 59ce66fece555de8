/* A call's own descriptors are pushed into the command buffer if they are few. If not, they go into a set, as
 * its lists always do. Sets are written as the commands are recorded, so a frame does nothing for them. */
#include "gpu/descriptors.h"

#include "graph/list.h"
#include "graph/sampler.h"

#include <stdlib.h>
#include <string.h>

typedef union descriptor {
  VkDescriptorImageInfo image;
  VkDescriptorBufferInfo buffer;
  VkBufferView texels;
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
  region image = sampled_region(shading, bind->view);
  return describe_sampled(image, slot, described, error);
}

static weft_status describe_sampler(shading *shading, const program_slot *slot, const weft_bind *bind,
                                    descriptor *described, weft_error *error) {
  region image = sampled_region(shading, bind->view);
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
  if (lacking && some_filter && !slot->shadow && bind_filter(bind) != WEFT_FILTER_NEAREST)
    return fail(
        error, WEFT_UNSUPPORTED, pass->desc.origin,
        "pass \"%s\" samples several images with \"%s\", which is linear, but this device cannot filter "
        "%s; make it nearest, or declare a sampler for each",
        pass->desc.name, slot->name, lacking);
  described->image = (VkDescriptorImageInfo){0};
  return sampler_find(device, bind, slot->shadow, !lacking, &described->image.sampler, error);
}

static weft_status describe_table_sampler(shading *shading, const program_slot *slot, const weft_bind *bind,
                                          descriptor *described, weft_error *error) {
  (void)slot;
  described->image = (VkDescriptorImageInfo){0};
  weft_device *device = shading->pipeline->device;
  weft_format format = general_region(shading->recorder, bind->view).resource->shape.format;
  return sampler_find(device, bind, false, format_filters(device, format), &described->image.sampler, error);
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

static weft_status describe_texels(shading *shading, const program_slot *slot, const weft_bind *bind,
                                   descriptor *described, weft_error *error) {
  gpu_resource *buffer = general_region(shading->recorder, bind->view).resource;
  TRY(check_count(shading->step->pass, buffer->shape.bytes / slot->bytes,
                  buffer->device->adapter.properties.limits.maxTexelBufferElements, "texels in a buffer",
                  error));
  return resource_texel_view(buffer, slot->format, &described->texels, error);
}

static weft_status check_texels(const weft_device *device, const graph_pass *pass, const program_slot *slot,
                                weft_error *error) {
  bool stores = slot->kind == SLOT_STORAGE_TEXELS;
  VkFormatProperties can;
  vkGetPhysicalDeviceFormatProperties(device->adapter.handle, native_format(slot->format), &can);
  if (can.bufferFeatures &
      (stores ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT))
    return stores ? check_storage_image(device, pass, slot, error) : WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, pass->desc.origin,
              "pass \"%s\" binds \"%s\" as texels of %s, which this device cannot %s in a buffer",
              pass->desc.name, slot->name, weft_format_describe(slot->format)->name,
              stores ? "store" : "read");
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
  return block->kind == SLOT_UNIFORM_BLOCK && block->stages && !block->list.is_list && !call->bound[slot]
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

/* What a device limits. A descriptor counts against one or two of these. */
typedef enum budget {
  BUDGET_SAMPLERS,
  BUDGET_SAMPLED_IMAGES,
  BUDGET_STORAGE_IMAGES,
  BUDGET_STORAGE_BLOCKS,
  BUDGET_UNIFORM_BLOCKS,
  BUDGET_COUNT,
} budget;

#define LIMITS(name)                                                                                         \
  offsetof(VkPhysicalDeviceLimits, maxPerStageDescriptor##name),                                             \
      offsetof(VkPhysicalDeviceLimits, maxDescriptorSet##name)

static const struct {
  const char *plural; /* for messages */
  size_t of_stage, of_pipeline;
} BUDGETS[BUDGET_COUNT] = {
    [BUDGET_SAMPLERS] = {"samplers", LIMITS(Samplers)},
    [BUDGET_SAMPLED_IMAGES] = {"sampled images", LIMITS(SampledImages)},
    [BUDGET_STORAGE_IMAGES] = {"storage images", LIMITS(StorageImages)},
    [BUDGET_STORAGE_BLOCKS] = {"storage blocks", LIMITS(StorageBuffers)},
    [BUDGET_UNIFORM_BLOCKS] = {"uniform blocks", LIMITS(UniformBuffers)},
};

typedef struct descriptor_kind {
  VkDescriptorType type;
  weft_status (*describe)(shading *shading, const program_slot *slot, const weft_bind *bind,
                          descriptor *described, weft_error *error);
  /* What the device asks of one slot; may be NULL. */
  weft_status (*check)(const weft_device *device, const graph_pass *pass, const program_slot *slot,
                       weft_error *error);
  uint32_t budgets; /* bits 1 << budget */
} descriptor_kind;

/* A kind of slot with no row takes no descriptor. */
static const descriptor_kind KINDS[SLOT_KIND_COUNT] = {
    [SLOT_SAMPLER] = {.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                      .describe = describe_sampler,
                      .budgets = 1 << BUDGET_SAMPLERS | 1 << BUDGET_SAMPLED_IMAGES},
    [SLOT_IMAGE] = {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                    .describe = describe_storage_image,
                    .check = check_storage_image,
                    .budgets = 1 << BUDGET_STORAGE_IMAGES},
    [SLOT_STORAGE_BLOCK] = {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                            .describe = describe_storage_block,
                            .budgets = 1 << BUDGET_STORAGE_BLOCKS},
    [SLOT_UNIFORM_BLOCK] = {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                            .describe = describe_uniform_block,
                            .check = check_uniform_block,
                            .budgets = 1 << BUDGET_UNIFORM_BLOCKS},
    [SLOT_TEXTURE] = {.type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                      .describe = describe_texture,
                      .budgets = 1 << BUDGET_SAMPLED_IMAGES},
    [SLOT_SEPARATE_SAMPLER] = {.type = VK_DESCRIPTOR_TYPE_SAMPLER,
                               .describe = describe_separate_sampler,
                               .budgets = 1 << BUDGET_SAMPLERS},
    [SLOT_TEXELS] = {.type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                     .describe = describe_texels,
                     .check = check_texels,
                     .budgets = 1 << BUDGET_SAMPLED_IMAGES},
    [SLOT_STORAGE_TEXELS] = {.type = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
                             .describe = describe_texels,
                             .check = check_texels,
                             .budgets = 1 << BUDGET_STORAGE_IMAGES},
    [SLOT_SAMPLER_TABLE] = {.type = VK_DESCRIPTOR_TYPE_SAMPLER,
                            .describe = describe_table_sampler,
                            .budgets = 1 << BUDGET_SAMPLERS},
};

static const descriptor_kind *kind_of(const program_slot *slot) {
  return &KINDS[slot->shares_sampler ? SLOT_TEXTURE : slot->kind];
}

static bool has_descriptor(const program_slot *slot) {
  return slot->stages && KINDS[slot->kind].describe;
}

static uint32_t descriptor_count(const graph_pass *pass, const program_slot *slot) {
  return slot->list.is_list ? pass_array_length(pass, slot) : 1;
}

/* ---- Limits and layouts ---- */

static uint32_t limit_at(const weft_device *device, size_t offset) {
  return *(const uint32_t *)((const char *)&device->adapter.properties.limits + offset);
}

weft_status descriptors_check(const weft_device *device, const graph_pass *pass, weft_error *error) {
  const program *program = pass->program;
  uint64_t counts[BUDGET_COUNT] = {0}, total = 0;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    if (!has_descriptor(slot))
      continue;
    const descriptor_kind *kind = kind_of(slot);
    for (budget each = 0; each < BUDGET_COUNT; each++)
      counts[each] += kind->budgets >> each & 1 ? descriptor_count(pass, slot) : 0;
    total += kind->budgets == 1 << BUDGET_SAMPLERS ? 0 : descriptor_count(pass, slot);
    if (kind->check)
      TRY(kind->check(device, pass, slot, error));
  }
  for (budget each = 0; each < BUDGET_COUNT; each++) {
    uint32_t most =
        MIN(limit_at(device, BUDGETS[each].of_stage), limit_at(device, BUDGETS[each].of_pipeline));
    TRY(check_count(pass, counts[each], most, BUDGETS[each].plural, error));
  }
  /* A fragment stage's targets count among its resources. */
  total += pass_traits_of(pass)->pipeline == PIPELINE_GRAPHICS ? pass->program->output_count : 0;
  return check_count(pass, total, device->adapter.properties.limits.maxPerStageResources, "images and blocks",
                     error);
}

/* The elements of a short array are slots in a row, which share one binding. Returns how many bindings. */
static uint32_t list_bindings(const graph_pass *pass, uint32_t set, VkDescriptorSetLayoutBinding *bindings) {
  const program *program = pass->program;
  uint32_t count = 0;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    if (!has_descriptor(slot) || slot_set(slot) != set)
      continue;
    if (!slot->element || !count)
      bindings[count++] = (VkDescriptorSetLayoutBinding){.binding = slot->binding,
                                                         .descriptorType = kind_of(slot)->type,
                                                         .stageFlags = native_shader_stages(slot->stages)};
    bindings[count - 1].descriptorCount += descriptor_count(pass, slot);
  }
  return count;
}

VkResult descriptors_create_layouts(gpu_pipeline *pipeline, const graph_pass *pass) {
  VkDescriptorSetLayoutBinding *bindings = calloc(pass->program->slot_count + 1, sizeof *bindings);
  VkResult result = bindings ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
  for (uint32_t set = 0; set < PROGRAM_SET_COUNT && !result; set++) {
    uint32_t count = list_bindings(pass, set, bindings);
    if (set == PROGRAM_OWN_SET || count)
      result = set_layout_create(pipeline->device, bindings, count, set == PROGRAM_OWN_SET,
                                 &pipeline->sets[pipeline->set_count++]);
  }
  free(bindings);
  return result;
}

/* ---- Writes ---- */

/* An empty write, which starts at `first`. Vulkan looks only at the pointer that suits the type. It is made
 * in place, since copying a struct that was just written stalls the processor on every draw. */
static void start_write(VkWriteDescriptorSet *write, const program_slot *slot, const descriptor *first) {
  *write = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstBinding = slot->binding,
                                  .descriptorType = kind_of(slot)->type,
                                  .pImageInfo = &first->image,
                                  .pBufferInfo = &first->buffer,
                                  .pTexelBufferView = &first->texels};
}

static weft_status push_set(shading *shading, const graph_call *call, weft_error *error) {
  const program *program = shading->step->pass->program;
  const gpu_pipeline *pipeline = shading->pipeline;
  descriptor descriptors[MOST_PUSHED];
  VkWriteDescriptorSet writes[MOST_PUSHED];
  descriptor *next = descriptors;
  uint32_t write_count = 0;
  for (uint32_t i = 0; i < program->slot_count; i++) {
    const program_slot *slot = &program->slots[i];
    if (!has_descriptor(slot) || slot->list.is_list)
      continue;
    TRY(kind_of(slot)->describe(shading, slot, call->bound[i], next, error));
    /* An array goes in one write, since lavapipe 22 ignores where a pushed write starts in one. */
    if (!slot->element || !write_count)
      start_write(&writes[write_count++], slot, next);
    /* Views of texels are smaller than the other descriptors, so an array of them closes up. */
    if (slot->element && kind_of(slot)->describe == describe_texels)
      memcpy((char *)(next - slot->element) + slot->element * sizeof(VkBufferView), next,
             sizeof(VkBufferView));
    writes[write_count - 1].descriptorCount++;
    next++;
  }
  if (write_count)
    pipeline->device->push_descriptors(shading->recorder->buffer, pipeline->point, pipeline->layout,
                                       PROGRAM_OWN_SET, write_count, writes);
  return WEFT_OK;
}

static weft_status write_slot(shading *shading, const graph_call *call, uint32_t index, VkDescriptorSet set,
                              weft_error *error) {
  const graph_pass *pass = shading->step->pass;
  const program_slot *slot = &pass->program->slots[index];
  for (uint32_t i = 0, count = descriptor_count(pass, slot); i < count; i++) {
    const weft_bind *bind = slot->list.is_list ? list_element(call->lists[index], i) : call->bound[index];
    descriptor described;
    VkWriteDescriptorSet write;
    TRY(kind_of(slot)->describe(shading, slot, bind, &described, error));
    start_write(&write, slot, &described);
    write.dstSet = set;
    write.dstArrayElement = slot->element + i;
    write.descriptorCount = 1;
    vkUpdateDescriptorSets(shading->pipeline->device->handle, 1, &write, 0, NULL);
  }
  return WEFT_OK;
}

static weft_status bind_new_set(shading *shading, const graph_call *call, uint32_t number,
                                weft_error *error) {
  const program *program = shading->step->pass->program;
  const gpu_pipeline *pipeline = shading->pipeline;
  record_job *job = shading->recorder->job;
  VkDescriptorSet set;
  TRY(set_allocate(pipeline->device, &pipeline->sets[number], &shading->supplies[number], &job->set_pools,
                   &job->arena, &set, error));
  for (uint32_t i = 0; i < program->slot_count; i++)
    if (has_descriptor(&program->slots[i]) && slot_set(&program->slots[i]) == number)
      TRY(write_slot(shading, call, i, set, error));
  vkCmdBindDescriptorSets(shading->recorder->buffer, pipeline->point, pipeline->layout, number, 1, &set, 0,
                          NULL);
  return WEFT_OK;
}

weft_status descriptors_bind(shading *shading, const graph_call *call, weft_error *error) {
  const gpu_pipeline *pipeline = shading->pipeline;
  TRY(pipeline->sets[PROGRAM_OWN_SET].is_pushed ? push_set(shading, call, error)
                                                : bind_new_set(shading, call, PROGRAM_OWN_SET, error));
  if (pipeline->set_count <= PROGRAM_LIST_SET || call->lists == shading->lists)
    return WEFT_OK;
  shading->lists = call->lists;
  return bind_new_set(shading, call, PROGRAM_LIST_SET, error);
}
