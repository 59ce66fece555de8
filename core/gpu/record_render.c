/* Recording a render pass. */
#include "gpu/descriptors.h"
#include "gpu/pass_kinds.h"

/* The buffers that earlier draws have bound, which mostly serve the next too. */
typedef struct vertex_buffers {
  uint32_t slots[MOST_ATTRIBUTES]; /* of the program, one for each attribute */
  uint32_t count;
  VkBuffer attributes[MOST_ATTRIBUTES];
  VkBuffer indices;
} vertex_buffers;

static void find_attributes(const program *program, vertex_buffers *bound) {
  for (uint32_t i = 0; i < program->slot_count; i++)
    if (slot_takes_vertices(&program->slots[i]))
      bound->slots[bound->count++] = i;
}

static void bind_attributes(const recorder *recorder, const graph_call *call, vertex_buffers *bound) {
  for (uint32_t i = 0; i < bound->count; i++) {
    VkBuffer values = viewed_buffer(recorder, call->bound[bound->slots[i]]->view);
    if (values != bound->attributes[i])
      vkCmdBindVertexBuffers(recorder->buffer, i, 1, &values, &(VkDeviceSize){0});
    bound->attributes[i] = values;
  }
}

static void bind_indices(const recorder *recorder, const weft_draw *draw, vertex_buffers *bound) {
  VkBuffer indices = draw->indices.resource.id ? viewed_buffer(recorder, draw->indices) : bound->indices;
  if (indices == bound->indices)
    return;
  bool is_short = draw_index_bytes(recorder->frame->plan->graph, draw) == 2;
  vkCmdBindIndexBuffer(recorder->buffer, indices, 0, is_short ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
  bound->indices = indices;
}

/* The negative height turns clip y up. */
static void set_viewport(VkCommandBuffer buffer, const graph_pass *pass, const weft_viewport *given) {
  weft_viewport area =
      given ? *given : (weft_viewport){.width = (float)pass->size[0], .height = (float)pass->size[1]};
  VkViewport viewport = {.x = area.x,
                         .y = area.y + area.height,
                         .width = area.width,
                         .height = -area.height,
                         .minDepth = area.has_depth ? area.depth[0] : 0,
                         .maxDepth = area.has_depth ? area.depth[1] : 1};
  vkCmdSetViewport(buffer, 0, 1, &viewport);
}

static int32_t within(int64_t place, uint32_t side) {
  return (int32_t)MIN(MAX(place, 0), side);
}

/* Vulkan leaves it to the scissor to keep draws within their targets. */
static void set_scissor(VkCommandBuffer buffer, const graph_pass *pass, const weft_scissor *given) {
  weft_scissor area = given ? *given : (weft_scissor){.width = pass->size[0], .height = pass->size[1]};
  VkOffset2D start = {within(area.x, pass->size[0]), within(area.y, pass->size[1])};
  VkExtent2D extent = {within((int64_t)area.x + area.width, pass->size[0]) - start.x,
                       within((int64_t)area.y + area.height, pass->size[1]) - start.y};
  vkCmdSetScissor(buffer, 0, 1, &(VkRect2D){start, extent});
}

/* `before` is the draw before it in this command buffer, or NULL. */
static void set_region(VkCommandBuffer buffer, const graph_pass *pass, const weft_draw *draw,
                       const weft_draw *before) {
  if (!before || draw->viewport != before->viewport)
    set_viewport(buffer, pass, draw->viewport ? draw->viewport : pass->raster->viewport);
  if (!before || draw->scissor != before->scissor)
    set_scissor(buffer, pass, draw->scissor ? draw->scissor : pass->raster->scissor);
}

static weft_status record_draws(recorder *recorder, const plan_step *step, uint32_t first, uint32_t end,
                                weft_error *error) {
  const graph_pass *pass = step->pass;
  shading shading = shading_start(recorder, step, first);
  vertex_buffers bound = {0};
  find_attributes(pass->program, &bound);
  for (const graph_call *call = pass->calls + first; call < pass->calls + end; call++) {
    set_region(recorder->buffer, pass, &call->draw, call > pass->calls + first ? &call[-1].draw : NULL);
    bind_attributes(recorder, call, &bound);
    bind_indices(recorder, &call->draw, &bound);
    TRY(descriptors_bind(&shading, call, error));
    record_draw(recorder, pass, call);
  }
  return WEFT_OK;
}

weft_status record_slice(recorder *recorder, weft_error *error) {
  const record_job *slice = recorder->job;
  const weft_plan *plan = recorder->frame->plan;
  const plan_step *step = &plan->steps.items[slice->step];
  target_formats formats = raster_formats(plan->graph, step->pass);
  VkCommandBufferInheritanceRenderingInfo targets = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .viewMask = formats.view_mask,
      .colorAttachmentCount = formats.color_count,
      .pColorAttachmentFormats = formats.colors,
      .depthAttachmentFormat = formats.depth,
      .stencilAttachmentFormat = formats.stencil,
      .rasterizationSamples = formats.samples};
  TRY(recorder_open_slice(recorder, &targets, error));
  TRY(record_draws(recorder, step, slice->first, slice->end, error));
  return recorder_close(recorder, error);
}

/* The jobs of batches follow those of slices and belong to no step, so the loop ends within the list. */
static void execute_slices(recorder *recorder, uint32_t step) {
  const gpu_commands *commands = recorder->commands;
  for (const record_job *slice = &commands->jobs.items[commands->first_slices[step] - 1]; slice->step == step;
       slice++)
    vkCmdExecuteCommands(recorder->buffer, 1, &slice->segments.items->buffer);
  recorder->bound = NULL;
}

/* Two layers of one image may be two targets, each loaded in its own way. */
static const plan_use *planned_target(const plan_step *step, weft_view view, use_kind kind) {
  const graph_use *use = step->pass->uses;
  while (use->resource != view.resource.id - 1 || use->kind != kind ||
         !parts_overlap(use->parts, parts_of(view)))
    use++;
  return &step->uses[use - step->pass->uses];
}

static weft_status describe_target(const recorder *recorder, const plan_step *step, weft_view view,
                                   use_kind kind, bool writes, VkRenderingAttachmentInfo *info,
                                   weft_error *error) {
  static const VkAttachmentLoadOp loads[] = {[LOAD_KEEP] = VK_ATTACHMENT_LOAD_OP_LOAD,
                                             [LOAD_CLEAR] = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             [LOAD_DISCARD] = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
  const plan_use *planned = planned_target(step, view, kind);
  region target = general_region(recorder, view);
  VkAttachmentStoreOp store =
      planned->discard ? VK_ATTACHMENT_STORE_OP_DONT_CARE : VK_ATTACHMENT_STORE_OP_STORE;
  *info = (VkRenderingAttachmentInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                      .imageLayout =
                                          native_layout(planned->layout, target.resource->shape.format),
                                      .loadOp = loads[planned->load],
                                      .storeOp = writes ? store : VK_ATTACHMENT_STORE_OP_NONE,
                                      .clearValue = native_clear(&target.resource->shape)};
  VkImageViewType type = view.layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  return resource_view(target.resource, target.parts, type, true, &info->imageView, error);
}

static weft_status begin_rendering(const recorder *recorder, const plan_step *step, bool sliced,
                                   weft_error *error) {
  const graph_pass *pass = step->pass;
  const graph_raster *raster = pass->raster;
  VkCommandBuffer buffer = recorder->buffer;
  VkRenderingAttachmentInfo colors[PROGRAM_MAX_OUTPUTS], depth;
  for (uint32_t i = 0; i < raster->color_count; i++)
    TRY(describe_target(recorder, step, raster->colors[i], USE_COLOR, true, &colors[i], error));
  if (raster->depth.resource.id)
    TRY(describe_target(recorder, step, raster->depth, USE_DEPTH, raster_writes_depth_target(raster), &depth,
                        error));
  VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                          .flags = sliced ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0,
                          .renderArea.extent = {pass->size[0], pass->size[1]},
                          .layerCount = pass->size[2],
                          .viewMask = pass_view_mask(pass),
                          .colorAttachmentCount = raster->color_count,
                          .pColorAttachments = colors,
                          .pDepthAttachment = raster->depth.resource.id ? &depth : NULL};
  if (info.pDepthAttachment &&
      resource_has_stencil(graph_viewed(recorder->frame->plan->graph, raster->depth)))
    info.pStencilAttachment = &depth;
  vkCmdBeginRendering(buffer, &info);
  return WEFT_OK;
}

weft_status record_render(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                          weft_error *error) {
  (void)patch;
  uint32_t index = step_index(recorder, step);
  bool sliced = recorder->commands->first_slices[index];
  TRY(begin_rendering(recorder, step, sliced, error));
  if (sliced)
    execute_slices(recorder, index);
  else
    TRY(record_draws(recorder, step, 0, step->pass->call_count, error));
  vkCmdEndRendering(recorder->buffer);
  return WEFT_OK;
}
