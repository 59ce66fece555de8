/* Graphics pipelines, and their fixed-function state. */
#include "gpu/pipeline.h"

#include <string.h>

typedef struct vertex_input {
  VkVertexInputBindingDescription bindings[MOST_ATTRIBUTES];
  VkVertexInputAttributeDescription attributes[MOST_ATTRIBUTES];
  VkPipelineVertexInputStateCreateInfo state;
} vertex_input;

typedef struct targets {
  target_formats formats;
  VkPipelineColorBlendAttachmentState blends[PROGRAM_MAX_OUTPUTS];
  VkPipelineRenderingCreateInfo rendering;
  VkPipelineColorBlendStateCreateInfo blend;
  VkPipelineMultisampleStateCreateInfo multisample;
  VkPipelineDepthStencilStateCreateInfo depth;
} targets;

static void describe_input(const program *program, vertex_input *input) {
  static const VkFormat formats[][4] = {
      [SCALAR_FLOAT] = {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT,
                        VK_FORMAT_R32G32B32A32_SFLOAT},
      [SCALAR_INT] = {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32_SINT,
                      VK_FORMAT_R32G32B32A32_SINT},
      [SCALAR_UINT] = {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32_UINT,
                       VK_FORMAT_R32G32B32A32_UINT}};
  uint32_t count = 0;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    if (!slot_takes_vertices(slot))
      continue;
    input->bindings[count] =
        (VkVertexInputBindingDescription){count, slot->components * 4, VK_VERTEX_INPUT_RATE_VERTEX};
    input->attributes[count] = (VkVertexInputAttributeDescription){
        slot->binding, count, formats[slot->scalar][slot->components - 1], 0};
    count++;
  }
  input->state = (VkPipelineVertexInputStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = count,
      .pVertexBindingDescriptions = input->bindings,
      .vertexAttributeDescriptionCount = count,
      .pVertexAttributeDescriptions = input->attributes};
}

static VkPipelineColorBlendAttachmentState describe_blend(const weft_target_state *state) {
#define NATIVE_FACTOR(id, name) VK_BLEND_FACTOR_##id,
  static const VkBlendFactor factors[] = {WEFT_FACTORS(NATIVE_FACTOR)};
  static const VkBlendOp operations[] = {[WEFT_BLEND_OP_ADD] = VK_BLEND_OP_ADD,
                                         [WEFT_BLEND_OP_SUBTRACT] = VK_BLEND_OP_SUBTRACT,
                                         [WEFT_BLEND_OP_REVERSE_SUBTRACT] = VK_BLEND_OP_REVERSE_SUBTRACT,
                                         [WEFT_BLEND_OP_MIN] = VK_BLEND_OP_MIN,
                                         [WEFT_BLEND_OP_MAX] = VK_BLEND_OP_MAX};
  return (VkPipelineColorBlendAttachmentState){.blendEnable = state->blend != WEFT_BLEND_NONE,
                                               .srcColorBlendFactor = factors[state->color.src],
                                               .dstColorBlendFactor = factors[state->color.dst],
                                               .colorBlendOp = operations[state->color.op],
                                               .srcAlphaBlendFactor = factors[state->alpha.src],
                                               .dstAlphaBlendFactor = factors[state->alpha.dst],
                                               .alphaBlendOp = operations[state->alpha.op],
                                               .colorWriteMask = ALL_COLOR_CHANNELS & ~state->unwritten};
}

static VkStencilOpState describe_stencil(const weft_stencil *stencil) {
  static const VkStencilOp operations[] = {[WEFT_STENCIL_KEEP] = VK_STENCIL_OP_KEEP,
                                           [WEFT_STENCIL_REPLACE] = VK_STENCIL_OP_REPLACE,
                                           [WEFT_STENCIL_ZERO] = VK_STENCIL_OP_ZERO,
                                           [WEFT_STENCIL_INCREMENT] = VK_STENCIL_OP_INCREMENT_AND_WRAP,
                                           [WEFT_STENCIL_DECREMENT] = VK_STENCIL_OP_DECREMENT_AND_WRAP,
                                           [WEFT_STENCIL_INVERT] = VK_STENCIL_OP_INVERT,
                                           [WEFT_STENCIL_INCREMENT_CLAMP] = VK_STENCIL_OP_INCREMENT_AND_CLAMP,
                                           [WEFT_STENCIL_DECREMENT_CLAMP] =
                                               VK_STENCIL_OP_DECREMENT_AND_CLAMP};
  return (VkStencilOpState){.failOp = operations[stencil->fail],
                            .passOp = operations[stencil->pass],
                            .depthFailOp = operations[stencil->depth_fail],
                            .compareOp = native_compare(stencil->test),
                            .compareMask = (uint8_t)~stencil->unread,
                            .writeMask = stencil_writes(stencil) ? (uint8_t)~stencil->unwritten : 0,
                            .reference = stencil->reference};
}

target_formats raster_formats(const weft_graph *graph, const graph_pass *pass) {
  const graph_raster *raster = pass->raster;
  bool depth = raster->depth.resource.id;
  const graph_resource *any = graph_viewed(graph, depth ? raster->depth : raster->colors[0]);
  target_formats formats = {.color_count = raster->color_count,
                            .depth = depth ? native_format(any->format) : VK_FORMAT_UNDEFINED,
                            .stencil =
                                resource_has_stencil(any) ? native_format(any->format) : VK_FORMAT_UNDEFINED,
                            .samples = (VkSampleCountFlagBits)any->samples,
                            .view_mask = pass_view_mask(pass)};
  for (uint32_t i = 0; i < raster->color_count; i++)
    formats.colors[i] = native_format(graph_viewed(graph, raster->colors[i])->format);
  return formats;
}

static void describe_targets(const weft_graph *graph, const graph_pass *pass, targets *targets) {
  const graph_raster *raster = pass->raster;
  bool depth = raster->depth.resource.id;
  targets->formats = raster_formats(graph, pass);
  for (uint32_t i = 0; i < raster->color_count; i++)
    targets->blends[i] = describe_blend(&raster->targets[i]);
  targets->rendering =
      (VkPipelineRenderingCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                      .viewMask = targets->formats.view_mask,
                                      .colorAttachmentCount = raster->color_count,
                                      .pColorAttachmentFormats = targets->formats.colors,
                                      .depthAttachmentFormat = targets->formats.depth,
                                      .stencilAttachmentFormat = targets->formats.stencil};
  targets->blend =
      (VkPipelineColorBlendStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                            .attachmentCount = raster->color_count,
                                            .pAttachments = targets->blends};
  memcpy(targets->blend.blendConstants, raster->blend_constant, sizeof raster->blend_constant);
  targets->multisample = (VkPipelineMultisampleStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = targets->formats.samples,
      .alphaToCoverageEnable = raster->alpha_to_coverage};
  targets->depth = (VkPipelineDepthStencilStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = depth,
      .depthWriteEnable = depth && !raster->depth_read_only,
      .depthCompareOp = native_compare(raster->depth_test),
      .stencilTestEnable = raster->stencil.enabled,
      .front = describe_stencil(&raster->stencil),
      .back = describe_stencil(&raster->back_stencil)};
}

static VkPipelineRasterizationStateCreateInfo describe_rasterization(const graph_raster *raster) {
  static const VkCullModeFlags culls[] = {[WEFT_CULL_NONE] = VK_CULL_MODE_NONE,
                                          [WEFT_CULL_BACK] = VK_CULL_MODE_BACK_BIT,
                                          [WEFT_CULL_FRONT] = VK_CULL_MODE_FRONT_BIT};
  return (VkPipelineRasterizationStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .depthClampEnable = raster->depth_clamp,
      .polygonMode = raster->wireframe ? VK_POLYGON_MODE_LINE : VK_POLYGON_MODE_FILL,
      .cullMode = culls[raster->cull],
      .frontFace = raster->clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
      .depthBiasEnable = raster->depth_bias != 0 || raster->depth_bias_slope != 0,
      .depthBiasConstantFactor = raster->depth_bias,
      .depthBiasSlopeFactor = raster->depth_bias_slope,
      .lineWidth = raster->line_width};
}

static VkPipelineInputAssemblyStateCreateInfo describe_assembly(weft_topology topology) {
  static const struct {
    VkPrimitiveTopology native;
    bool restarts;
  } topologies[] = {[WEFT_TOPOLOGY_TRIANGLES] = {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, false},
                    [WEFT_TOPOLOGY_LINES] = {VK_PRIMITIVE_TOPOLOGY_LINE_LIST, false},
                    [WEFT_TOPOLOGY_POINTS] = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST, false},
                    [WEFT_TOPOLOGY_TRIANGLE_STRIP] = {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, true},
                    [WEFT_TOPOLOGY_LINE_STRIP] = {VK_PRIMITIVE_TOPOLOGY_LINE_STRIP, true}};
  return (VkPipelineInputAssemblyStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = topologies[topology].native,
      .primitiveRestartEnable = topologies[topology].restarts};
}

static VkResult create_graphics(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                                const stage_list *stages, VkPipelineCache cache) {
  static const VkDynamicState sized[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  static const VkPipelineDynamicStateCreateInfo dynamic = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = COUNT_OF(sized),
      .pDynamicStates = sized};
  static const VkPipelineViewportStateCreateInfo viewport = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  VkPipelineInputAssemblyStateCreateInfo assembly = describe_assembly(pass->raster->topology);
  VkPipelineRasterizationStateCreateInfo rasterization = describe_rasterization(pass->raster);
  vertex_input input;
  targets targets;
  describe_input(pass->program, &input);
  describe_targets(graph, pass, &targets);
  VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                       .pNext = &targets.rendering,
                                       .flags = pipeline->flags,
                                       .stageCount = stages->count,
                                       .pStages = stages->items,
                                       .pVertexInputState = &input.state,
                                       .pInputAssemblyState = &assembly,
                                       .pViewportState = &viewport,
                                       .pRasterizationState = &rasterization,
                                       .pMultisampleState = &targets.multisample,
                                       .pDepthStencilState = &targets.depth,
                                       .pColorBlendState = &targets.blend,
                                       .pDynamicState = &dynamic,
                                       .layout = pipeline->layout};
  return vkCreateGraphicsPipelines(pipeline->device->handle, cache, 1, &info, NULL, &pipeline->handle);
}

const pipeline_operations GRAPHICS_PIPELINE = {
    .point = VK_PIPELINE_BIND_POINT_GRAPHICS,
    .check = raster_check_pass,
    .check_call = raster_check_draw,
    .create = create_graphics,
};
