/* Graphics pipelines, and their fixed-function state. */
#include "gpu/pipeline.h"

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

static VkPipelineColorBlendAttachmentState describe_blend(weft_blend blend) {
  static const struct {
    VkBlendFactor source, target;
    VkBlendOp operation;
  } modes[] = {
      [WEFT_BLEND_OVER] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA, VK_BLEND_OP_ADD},
      [WEFT_BLEND_ADD] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_ADD},
      [WEFT_BLEND_MULTIPLY] = {VK_BLEND_FACTOR_DST_COLOR, VK_BLEND_FACTOR_ZERO, VK_BLEND_OP_ADD},
      [WEFT_BLEND_MIN] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_MIN},
      [WEFT_BLEND_MAX] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_MAX}};
  return (VkPipelineColorBlendAttachmentState){.blendEnable = blend != WEFT_BLEND_NONE,
                                               .srcColorBlendFactor = modes[blend].source,
                                               .dstColorBlendFactor = modes[blend].target,
                                               .colorBlendOp = modes[blend].operation,
                                               .srcAlphaBlendFactor = modes[blend].source,
                                               .dstAlphaBlendFactor = modes[blend].target,
                                               .alphaBlendOp = modes[blend].operation,
                                               .colorWriteMask =
                                                   VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                                   VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
}

static VkStencilOpState describe_stencil(const weft_stencil *stencil) {
  static const VkStencilOp operations[] = {[WEFT_STENCIL_KEEP] = VK_STENCIL_OP_KEEP,
                                           [WEFT_STENCIL_REPLACE] = VK_STENCIL_OP_REPLACE,
                                           [WEFT_STENCIL_ZERO] = VK_STENCIL_OP_ZERO,
                                           [WEFT_STENCIL_INCREMENT] = VK_STENCIL_OP_INCREMENT_AND_WRAP,
                                           [WEFT_STENCIL_DECREMENT] = VK_STENCIL_OP_DECREMENT_AND_WRAP,
                                           [WEFT_STENCIL_INVERT] = VK_STENCIL_OP_INVERT};
  bool writes = stencil->pass || stencil->fail || stencil->depth_fail;
  return (VkStencilOpState){operations[stencil->fail],
                            operations[stencil->pass],
                            operations[stencil->depth_fail],
                            native_compare(stencil->test),
                            UINT8_MAX,
                            writes ? UINT8_MAX : 0,
                            stencil->reference};
}

target_formats raster_formats(const weft_graph *graph, const graph_raster *raster) {
  bool depth = raster->depth.resource.id;
  const graph_resource *any = graph_viewed(graph, depth ? raster->depth : raster->colors[0]);
  target_formats formats = {.color_count = raster->color_count,
                            .depth = depth ? native_format(any->format) : VK_FORMAT_UNDEFINED,
                            .stencil =
                                resource_has_stencil(any) ? native_format(any->format) : VK_FORMAT_UNDEFINED,
                            .samples = (VkSampleCountFlagBits)any->samples};
  for (uint32_t i = 0; i < raster->color_count; i++)
    formats.colors[i] = native_format(graph_viewed(graph, raster->colors[i])->format);
  return formats;
}

static void describe_targets(const weft_graph *graph, const graph_raster *raster, targets *targets) {
  bool depth = raster->depth.resource.id;
  targets->formats = raster_formats(graph, raster);
  for (uint32_t i = 0; i < raster->color_count; i++)
    targets->blends[i] = describe_blend(raster->blend);
  targets->rendering =
      (VkPipelineRenderingCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                      .colorAttachmentCount = raster->color_count,
                                      .pColorAttachmentFormats = targets->formats.colors,
                                      .depthAttachmentFormat = targets->formats.depth,
                                      .stencilAttachmentFormat = targets->formats.stencil};
  targets->blend =
      (VkPipelineColorBlendStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                            .attachmentCount = raster->color_count,
                                            .pAttachments = targets->blends};
  targets->multisample = (VkPipelineMultisampleStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = targets->formats.samples};
  targets->depth = (VkPipelineDepthStencilStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = depth,
      .depthWriteEnable = depth && !raster->depth_read_only,
      .depthCompareOp = native_compare(raster->depth_test),
      .stencilTestEnable = raster->stencil.enabled,
      .front = describe_stencil(&raster->stencil),
      .back = describe_stencil(&raster->stencil)};
}

static VkPipelineRasterizationStateCreateInfo describe_rasterization(const graph_raster *raster) {
  static const VkCullModeFlags culls[] = {[WEFT_CULL_NONE] = VK_CULL_MODE_NONE,
                                          [WEFT_CULL_BACK] = VK_CULL_MODE_BACK_BIT,
                                          [WEFT_CULL_FRONT] = VK_CULL_MODE_FRONT_BIT};
  return (VkPipelineRasterizationStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .cullMode = culls[raster->cull],
      .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
      .depthBiasEnable = raster->depth_bias != 0 || raster->depth_bias_slope != 0,
      .depthBiasConstantFactor = raster->depth_bias,
      .depthBiasSlopeFactor = raster->depth_bias_slope,
      .lineWidth = 1};
}

static VkResult create_graphics(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                                const stage_list *stages, VkPipelineCache cache) {
  static const VkPrimitiveTopology topologies[] = {[WEFT_TOPOLOGY_TRIANGLES] =
                                                       VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                                   [WEFT_TOPOLOGY_LINES] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                                   [WEFT_TOPOLOGY_POINTS] = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
  static const VkDynamicState sized[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  static const VkPipelineDynamicStateCreateInfo dynamic = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = COUNT_OF(sized),
      .pDynamicStates = sized};
  static const VkPipelineViewportStateCreateInfo viewport = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = topologies[pass->raster->topology]};
  VkPipelineRasterizationStateCreateInfo rasterization = describe_rasterization(pass->raster);
  vertex_input input;
  targets targets;
  describe_input(pass->program, &input);
  describe_targets(graph, pass->raster, &targets);
  VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                       .pNext = &targets.rendering,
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

static weft_status check_attributes(const weft_device *device, const graph_pass *pass, weft_error *error) {
  uint32_t most = MIN(device->adapter.properties.limits.maxVertexInputBindings, MOST_ATTRIBUTES);
  uint32_t count = 0;
  for (uint32_t i = 0; i < pass->program->slot_count; i++)
    count += slot_takes_vertices(&pass->program->slots[i]);
  return check_count(pass, count, most, "vertex inputs", error);
}

static weft_status check_draw(const weft_device *device, const graph_pass *pass, const weft_draw *draw,
                              weft_error *error) {
  return check_count(pass, draw->indirect.resource.id ? draw->count : 0,
                     device->adapter.properties.limits.maxDrawIndirectCount, "records in one draw", error);
}

const pipeline_operations GRAPHICS_PIPELINE = {
    .point = VK_PIPELINE_BIND_POINT_GRAPHICS,
    .check = check_attributes,
    .check_call = check_draw,
    .create = create_graphics,
};
