/* Weft's enumerations, in Vulkan's terms. */
#include "gpu/native.h"

#include <math.h>

VkFormat native_format(weft_format format) {
#define NATIVE(id, name, channels, bytes, numeric, qualifier, native) VK_FORMAT_##native,
  static const VkFormat formats[] = {WEFT_FORMATS(NATIVE)};
  return formats[format];
}

VkCompareOp native_compare(weft_compare compare) {
  static const VkCompareOp operations[] = {[WEFT_COMPARE_LESS_EQUAL] = VK_COMPARE_OP_LESS_OR_EQUAL,
                                           [WEFT_COMPARE_LESS] = VK_COMPARE_OP_LESS,
                                           [WEFT_COMPARE_GREATER_EQUAL] = VK_COMPARE_OP_GREATER_OR_EQUAL,
                                           [WEFT_COMPARE_GREATER] = VK_COMPARE_OP_GREATER,
                                           [WEFT_COMPARE_EQUAL] = VK_COMPARE_OP_EQUAL,
                                           [WEFT_COMPARE_NOT_EQUAL] = VK_COMPARE_OP_NOT_EQUAL,
                                           [WEFT_COMPARE_ALWAYS] = VK_COMPARE_OP_ALWAYS,
                                           [WEFT_COMPARE_NEVER] = VK_COMPARE_OP_NEVER};
  return operations[compare];
}

/* Validation layer 1.3.239 mistakes the generic read-only layout of a depth image in a secondary command
 * buffer, so depth is given its own by name. */
VkImageLayout native_layout(plan_layout layout, weft_format format) {
  if (layout == LAYOUT_READ_ONLY && weft_format_describe(format)->numeric == WEFT_NUMERIC_DEPTH)
    return VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
  static const VkImageLayout layouts[] = {[LAYOUT_GENERAL] = VK_IMAGE_LAYOUT_GENERAL,
                                          [LAYOUT_UNDEFINED] = VK_IMAGE_LAYOUT_UNDEFINED,
                                          [LAYOUT_ATTACHMENT] = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                                          [LAYOUT_READ_ONLY] = VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL,
                                          [LAYOUT_TRANSFER_FROM] = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                          [LAYOUT_TRANSFER_TO] = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
  return layouts[layout];
}

VkShaderStageFlags native_shader_stages(stage_mask stages) {
  static const VkShaderStageFlagBits table[] = {
      [STAGE_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT,   [STAGE_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
      [STAGE_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT, [STAGE_TASK] = VK_SHADER_STAGE_TASK_BIT_EXT,
      [STAGE_MESH] = VK_SHADER_STAGE_MESH_BIT_EXT,
  };
  _Static_assert(COUNT_OF(table) == STAGE_COUNT, "a row for each shader stage");
  VkShaderStageFlags flags = 0;
  FOR_EACH_STAGE(stage, stages)
    flags |= table[stage];
  return flags;
}

static VkFlags64 translate_bits(sync_mask bits, const VkFlags64 *table) {
  VkFlags64 flags = 0;
  for (; bits; bits &= bits - 1)
    flags |= table[__builtin_ctz(bits)];
  return flags;
}

VkPipelineStageFlags2 native_stages(sync_mask stages) {
  const VkFlags64 table[SYNC_STAGE_COUNT] = {
      [SYNC_INDEX_INDIRECT] = VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT,
      [SYNC_INDEX_ATTRIBUTE] =
          VK_PIPELINE_STAGE_2_VERTEX_ATTRIBUTE_INPUT_BIT | VK_PIPELINE_STAGE_2_INDEX_INPUT_BIT,
      [SYNC_INDEX_VERTEX] = VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT,
      [SYNC_INDEX_TASK] = VK_PIPELINE_STAGE_2_TASK_SHADER_BIT_EXT,
      [SYNC_INDEX_MESH] = VK_PIPELINE_STAGE_2_MESH_SHADER_BIT_EXT,
      [SYNC_INDEX_FRAGMENT] = VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT,
      [SYNC_INDEX_DEPTH] =
          VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT,
      [SYNC_INDEX_COLOR] = VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
      [SYNC_INDEX_COMPUTE] = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
      [SYNC_INDEX_COPY] = VK_PIPELINE_STAGE_2_COPY_BIT,
      [SYNC_INDEX_SCALE] = VK_PIPELINE_STAGE_2_BLIT_BIT,
      [SYNC_INDEX_RESOLVE] = VK_PIPELINE_STAGE_2_RESOLVE_BIT,
      /* Revisions of Vulkan differ on which of these fills a buffer. */
      [SYNC_INDEX_CLEAR] = VK_PIPELINE_STAGE_2_CLEAR_BIT | VK_PIPELINE_STAGE_2_COPY_BIT,
      [SYNC_INDEX_ALL] = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
  };
  return translate_bits(stages, table);
}

VkAccessFlags2 native_access(sync_mask access) {
  const VkFlags64 table[SYNC_ACCESS_COUNT] = {
      [ACCESS_INDEX_INDIRECT_READ] = VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT,
      [ACCESS_INDEX_ATTRIBUTE_READ] = VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT | VK_ACCESS_2_INDEX_READ_BIT,
      [ACCESS_INDEX_UNIFORM_READ] = VK_ACCESS_2_UNIFORM_READ_BIT,
      [ACCESS_INDEX_SAMPLED_READ] = VK_ACCESS_2_SHADER_SAMPLED_READ_BIT,
      [ACCESS_INDEX_STORAGE_READ] = VK_ACCESS_2_SHADER_STORAGE_READ_BIT,
      [ACCESS_INDEX_STORAGE_WRITE] = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT,
      [ACCESS_INDEX_COLOR_READ] = VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT,
      [ACCESS_INDEX_COLOR_WRITE] = VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT,
      [ACCESS_INDEX_DEPTH_READ] = VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT,
      [ACCESS_INDEX_DEPTH_WRITE] = VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
      [ACCESS_INDEX_TRANSFER_READ] = VK_ACCESS_2_TRANSFER_READ_BIT,
      [ACCESS_INDEX_TRANSFER_WRITE] = VK_ACCESS_2_TRANSFER_WRITE_BIT,
      [ACCESS_INDEX_ALL] = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
  };
  return translate_bits(access, table);
}

VkClearValue native_clear(const graph_resource *image) {
  VkClearValue value = {0};
  if (resource_is_depth(image)) {
    value.depthStencil.depth = (float)fmin(fmax(image->clear[0], 0), 1);
    value.depthStencil.stencil = resource_has_stencil(image) ? (uint32_t)image->clear[1] : 0;
    return value;
  }
  for (int i = 0; i < 4; i++)
    if (format_scalar(image->format) == SCALAR_FLOAT)
      value.color.float32[i] = (float)image->clear[i];
    else
      value.color.uint32[i] = (uint32_t)(int64_t)image->clear[i];
  return value;
}

VkImageSubresourceRange native_range(const graph_resource *image, part_range parts) {
  VkImageAspectFlags stencil = resource_has_stencil(image) ? VK_IMAGE_ASPECT_STENCIL_BIT : 0;
  return (VkImageSubresourceRange){resource_is_depth(image) ? VK_IMAGE_ASPECT_DEPTH_BIT | stencil
                                                            : VK_IMAGE_ASPECT_COLOR_BIT,
                                   parts.mip, parts.mips, parts.layer, parts.layers};
}
