/* Recording dispatches and draws. */
#include "gpu/record.h"

typedef struct shading {
  recorder *recorder;
  const plan_step *step;
  const gpu_pipeline *pipeline;
  VkPipelineBindPoint point;
  uint64_t uniform_offset;                        /* of the next block */
  VkBuffer attributes[MOST_DESCRIPTORS], indices; /* as bound so far */
} shading;

typedef union descriptor {
  VkDescriptorImageInfo image;
  VkDescriptorBufferInfo buffer;
} descriptor;

_Static_assert(sizeof(VkDescriptorImageInfo) == sizeof(VkDescriptorBufferInfo), "an array of either");

static VkBuffer buffer_of(const shading *shading, weft_view view) {
  return region_of(shading->recorder, view, NULL).resource->buffer;
}

static VkImageViewType view_type(const program_slot *slot) {
  if (slot->shape == SHAPE_3D)
    return VK_IMAGE_VIEW_TYPE_3D;
  if (slot->shape == SHAPE_CUBE)
    return slot->arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
  return slot->arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
}

static weft_status describe_image(const shading *shading, const program_slot *slot, const weft_bind *bind,
                                  VkDescriptorImageInfo *info, weft_error *error) {
  bool sampled = slot->kind == SLOT_SAMPLER;
  region image = region_of(shading->recorder, bind->view,
                           sampled ? planned_use(shading->step, bind->view, USE_SAMPLED, false) : NULL);
  *info = (VkDescriptorImageInfo){.imageLayout = image.layout};
  if (sampled)
    TRY(sampler_find(image.resource, bind, slot->shadow, &info->sampler, error));
  return resource_view(image.resource, image.parts, view_type(slot), false, &info->imageView, error);
}

static weft_status describe(shading *shading, const graph_call *call, uint32_t index, descriptor *described,
                            weft_error *error) {
  const graph_pass *pass = shading->step->pass;
  const program_slot *slot = &pass->program->slots[index];
  const weft_bind *bind = call->bound[index];
  if (slot->kind == SLOT_SAMPLER || slot->kind == SLOT_IMAGE)
    return describe_image(shading, slot, bind, &described->image, error);
  if (bind) {
    described->buffer = (VkDescriptorBufferInfo){
        buffer_of(shading, bind->view), 0, slot->kind == SLOT_UNIFORM_BLOCK ? slot->bytes : VK_WHOLE_SIZE};
    return WEFT_OK;
  }
  uint64_t bytes = gpu_block_bytes(shading->pipeline->device, pass, call, index);
  described->buffer =
      (VkDescriptorBufferInfo){shading->recorder->frame->uniforms->buffer, shading->uniform_offset, bytes};
  shading->uniform_offset += bytes;
  return WEFT_OK;
}

static weft_status bind_call(shading *shading, const graph_call *call, weft_error *error) {
  const program *program = shading->step->pass->program;
  VkCommandBuffer buffer = shading->recorder->buffer;
  descriptor descriptors[MOST_DESCRIPTORS];
  VkWriteDescriptorSet writes[MOST_DESCRIPTORS];
  uint32_t count = 0, write_count = 0, attribute_count = 0;
  for (uint32_t i = 0; i < program->slot_count; i++) {
    const program_slot *slot = &program->slots[i];
    if (slot_has_descriptor(slot)) {
      TRY(describe(shading, call, i, &descriptors[count], error));
      /* An array goes in one write, since lavapipe 22 ignores where a write starts in one. */
      if (!slot->element || !write_count)
        writes[write_count++] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                                       .dstBinding = slot->binding,
                                                       .descriptorType = native_descriptor(slot->kind),
                                                       .pImageInfo = &descriptors[count].image,
                                                       .pBufferInfo = &descriptors[count].buffer};
      writes[write_count - 1].descriptorCount++;
      count++;
    } else if (slot->stages) {
      VkBuffer values = buffer_of(shading, call->bound[i]->view);
      if (values != shading->attributes[attribute_count])
        vkCmdBindVertexBuffers(buffer, attribute_count, 1, &values, &(VkDeviceSize){0});
      shading->attributes[attribute_count++] = values;
    }
  }
  if (count)
    shading->pipeline->device->push_descriptors(buffer, shading->point, shading->pipeline->layout, 0,
                                                write_count, writes);
  return WEFT_OK;
}

static weft_status record_dispatch(shading *shading, weft_error *error) {
  const graph_pass *pass = shading->step->pass;
  const weft_draw *dispatch = &pass->calls->draw;
  VkCommandBuffer buffer = shading->recorder->buffer;
  uint32_t shape[3];
  workgroup_shape(shading->pipeline->device, pass, shape);
  TRY(bind_call(shading, pass->calls, error));
  if (dispatch->indirect.resource.id)
    vkCmdDispatchIndirect(buffer, buffer_of(shading, dispatch->indirect), dispatch->offset);
  else
    vkCmdDispatch(buffer, workgroup_count(pass->size[0], shape[0]), workgroup_count(pass->size[1], shape[1]),
                  workgroup_count(pass->size[2], shape[2]));
  return WEFT_OK;
}

static weft_status describe_target(const shading *shading, weft_view view, use_kind kind, bool writes,
                                   VkRenderingAttachmentInfo *info, weft_error *error) {
  static const VkAttachmentLoadOp loads[] = {[LOAD_KEEP] = VK_ATTACHMENT_LOAD_OP_LOAD,
                                             [LOAD_CLEAR] = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             [LOAD_DISCARD] = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
  const plan_use *planned = planned_use(shading->step, view, kind, writes);
  region target = region_of(shading->recorder, view, planned);
  VkAttachmentStoreOp store =
      planned->discard ? VK_ATTACHMENT_STORE_OP_DONT_CARE : VK_ATTACHMENT_STORE_OP_STORE;
  *info = (VkRenderingAttachmentInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                      .imageLayout = target.layout,
                                      .loadOp = loads[planned->load],
                                      .storeOp = writes ? store : VK_ATTACHMENT_STORE_OP_NONE,
                                      .clearValue = native_clear(&target.resource->shape)};
  return resource_view(target.resource, target.parts, VK_IMAGE_VIEW_TYPE_2D, true, &info->imageView, error);
}

static weft_status begin_rendering(const shading *shading, bool sliced, weft_error *error) {
  const graph_pass *pass = shading->step->pass;
  const graph_raster *raster = pass->raster;
  VkCommandBuffer buffer = shading->recorder->buffer;
  VkRenderingAttachmentInfo colors[PROGRAM_MAX_OUTPUTS], depth;
  for (uint32_t i = 0; i < raster->color_count; i++)
    TRY(describe_target(shading, raster->colors[i], USE_COLOR, true, &colors[i], error));
  if (raster->depth.resource.id)
    TRY(describe_target(shading, raster->depth, USE_DEPTH, raster_writes_depth_target(raster), &depth,
                        error));
  VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                          .flags = sliced ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0,
                          .renderArea.extent = {pass->size[0], pass->size[1]},
                          .layerCount = 1,
                          .colorAttachmentCount = raster->color_count,
                          .pColorAttachments = colors,
                          .pDepthAttachment = raster->depth.resource.id ? &depth : NULL};
  if (info.pDepthAttachment &&
      resource_has_stencil(graph_viewed(shading->recorder->frame->plan->graph, raster->depth)))
    info.pStencilAttachment = &depth;
  vkCmdBeginRendering(buffer, &info);
  return WEFT_OK;
}

static void bind_pipeline(const shading *shading) {
  recorder *recorder = shading->recorder;
  const graph_pass *pass = shading->step->pass;
  if (recorder->bound != shading->pipeline)
    vkCmdBindPipeline(recorder->buffer, shading->point, shading->pipeline->handle);
  recorder->bound = shading->pipeline;
  const uint32_t *size = pass->size;
  uint32_t block[PUSH_BYTES / 4] = {size[0], size[1], 0, 0, size[0], size[1], size[2]};
  if (pass->program->uses_pass_block)
    vkCmdPushConstants(recorder->buffer, shading->pipeline->layout, shading->pipeline->stages, 0,
                       sizeof block, block);
}

static void record_draw(shading *shading, const weft_draw *draw) {
  VkCommandBuffer buffer = shading->recorder->buffer;
  VkBuffer indices = draw->indices.resource.id ? buffer_of(shading, draw->indices) : VK_NULL_HANDLE;
  if (indices && indices != shading->indices)
    vkCmdBindIndexBuffer(buffer, shading->indices = indices, 0, VK_INDEX_TYPE_UINT32);
  if (indices)
    vkCmdDrawIndexed(buffer, draw->vertices, draw->instances, draw->first, 0, 0);
  else if (draw->indirect.resource.id)
    vkCmdDrawIndirect(buffer, buffer_of(shading, draw->indirect), draw->offset, draw->count,
                      sizeof(VkDrawIndirectCommand));
  else
    vkCmdDraw(buffer, draw->vertices, draw->instances, draw->first, 0);
}

static weft_status record_draws(shading *shading, uint32_t first, uint32_t end, weft_error *error) {
  const graph_pass *pass = shading->step->pass;
  VkCommandBuffer buffer = shading->recorder->buffer;
  bind_pipeline(shading);
  /* The negative height turns clip y up. */
  float width = (float)pass->size[0], height = (float)pass->size[1];
  vkCmdSetViewport(buffer, 0, 1, &(VkViewport){0, height, width, -height, 0, 1});
  vkCmdSetScissor(buffer, 0, 1, &(VkRect2D){.extent = {pass->size[0], pass->size[1]}});
  for (const graph_call *call = pass->calls + first; call < pass->calls + end; call++) {
    TRY(bind_call(shading, call, error));
    record_draw(shading, &call->draw);
  }
  return WEFT_OK;
}

static shading shading_of(recorder *recorder, uint32_t index, uint32_t first_call) {
  const gpu_frame *frame = recorder->frame;
  const plan_step *step = &frame->plan->steps.items[index];
  return (shading){.recorder = recorder,
                   .step = step,
                   .pipeline = frame->pipelines[index],
                   .point = step->pass->type == PASS_COMPUTE ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                             : VK_PIPELINE_BIND_POINT_GRAPHICS,
                   .uniform_offset = frame->uniform_offsets[index][first_call]};
}

weft_status record_slice(recorder *recorder, weft_error *error) {
  const command_part *slice = recorder->part;
  shading shading = shading_of(recorder, slice->step, slice->first);
  const weft_graph *graph = recorder->frame->plan->graph;
  const graph_raster *raster = shading.step->pass->raster;
  const graph_resource *any =
      graph_viewed(graph, raster->depth.resource.id ? raster->depth : raster->colors[0]);
  VkFormat formats[PROGRAM_MAX_OUTPUTS];
  for (uint32_t i = 0; i < raster->color_count; i++)
    formats[i] = native_format(graph_viewed(graph, raster->colors[i])->format);
  VkCommandBufferInheritanceRenderingInfo targets = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .colorAttachmentCount = raster->color_count,
      .pColorAttachmentFormats = formats,
      .depthAttachmentFormat = resource_is_depth(any) ? native_format(any->format) : VK_FORMAT_UNDEFINED,
      .stencilAttachmentFormat = resource_has_stencil(any) ? native_format(any->format) : VK_FORMAT_UNDEFINED,
      .rasterizationSamples = (VkSampleCountFlagBits)any->samples};
  TRY(recorder_open_slice(recorder, &targets, error));
  TRY(record_draws(&shading, slice->first, slice->end, error));
  return recorder_close(recorder, error);
}

weft_status record_shading(recorder *recorder, uint32_t index, weft_error *error) {
  shading shading = shading_of(recorder, index, 0);
  const gpu_commands *commands = recorder->commands;
  uint32_t slice = commands->first_slices[index];
  if (shading.point == VK_PIPELINE_BIND_POINT_COMPUTE) {
    bind_pipeline(&shading);
    return record_dispatch(&shading, error);
  }
  TRY(begin_rendering(&shading, slice, error));
  if (!slice)
    TRY(record_draws(&shading, 0, shading.step->pass->call_count, error));
  /* The runs of batches follow the slices, and belong to no step. */
  for (; slice && commands->parts.items[slice - 1].step == index; slice++) {
    vkCmdExecuteCommands(recorder->buffer, 1, &commands->parts.items[slice - 1].segments.items->buffer);
    recorder->bound = NULL;
  }
  vkCmdEndRendering(recorder->buffer);
  return WEFT_OK;
}

static void record_tile(VkCommandBuffer buffer, const graph_pass *pass, const uint32_t shape[3],
                        weft_region tile, uint32_t halo) {
  uint32_t left = (tile.x - MIN(tile.x, halo)) / shape[0], top = (tile.y - MIN(tile.y, halo)) / shape[1];
  uint32_t right = workgroup_count(MIN(tile.x + tile.width + halo, pass->size[0]), shape[0]);
  uint32_t bottom = workgroup_count(MIN(tile.y + tile.height + halo, pass->size[1]), shape[1]);
  vkCmdDispatchBase(buffer, left, top, 0, right - left, bottom - top, 1);
}

static void record_shader_barrier(VkCommandBuffer buffer) {
  record_memory_barrier(buffer, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, VK_ACCESS_2_SHADER_WRITE_BIT,
                        VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                        VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT);
}

/* Where halos overlap, tiles write the same values. The validation layer cannot know that, nor which pixels a
 * dispatch writes, so for its sake they are kept apart. */
weft_status record_deal(recorder *recorder, const graph_section *section, const gpu_patch *patch,
                        weft_error *error) {
  const weft_device *device = recorder->lanes->device;
  for (const section_member *member = section->members.items;
       member < section->members.items + section->members.count; member++) {
    shading shading = shading_of(recorder, recorder->frame->plan->step_of[member->pass], 0);
    uint32_t shape[3];
    workgroup_shape(device, shading.step->pass, shape);
    bind_pipeline(&shading);
    TRY(bind_call(&shading, shading.step->pass->calls, error));
    for (uint32_t i = 0; i < patch->tile_count; i++) {
      if (!i || gpu_device_validates(device))
        record_shader_barrier(recorder->buffer);
      record_tile(recorder->buffer, shading.step->pass, shape, patch->tiles[i], member->halo);
    }
  }
  return WEFT_OK;
}
