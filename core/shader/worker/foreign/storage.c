/* Storage images and buffers, of which HLSL says less than GLSL does. */
#include "shader/worker/build.h"
#include "shader/worker/foreign/foreign.h"

/* The operands of an OpTypeImage. */
enum { IMAGE_SCALAR, IMAGE_DIMENSION, IMAGE_SAMPLED = 5, IMAGE_FORMAT, SAMPLED_FOR_STORAGE = 2 };

static bool is_storage_image(const instruction *type) {
  return type->op == SpvOpTypeImage && type->operands[IMAGE_SAMPLED] == SAMPLED_FOR_STORAGE &&
         type->operands[IMAGE_DIMENSION] != SpvDimSubpassData;
}

static bool is_storage(const module *module, const instruction *global) {
  return global->op == SpvOpVariable &&
         (global->operands[0] == SpvStorageClassStorageBuffer ||
          is_storage_image(module_resource_type(module, global)) ||
          instruction_decoration(module_resource_type(module, global), SpvDecorationBufferBlock));
}

void storage_declare_access(module *module, const usage *usages) {
  FOR_EACH_INSTRUCTION(global, module->globals) {
    const usage *used = &usages[global->id];
    if (!is_storage(module, global) || (used->read && used->written))
      continue;
    SpvDecoration promise = used->written ? SpvDecorationNonReadable : SpvDecorationNonWritable;
    if (!instruction_decoration(global, promise))
      instruction_decorate(global, LITERALS(promise));
  }
}

/* The same type, or array of it, with another format. */
static uint32_t with_format(module *module, const instruction *type, SpvImageFormat format) {
  instruction *changed = instruction_copy(type);
  if (type->op == SpvOpTypeImage)
    changed->operands[IMAGE_FORMAT] = format;
  else
    changed->operands[0] = with_format(module, module_find(module, type->operands[0]), format);
  return module_share(module, changed);
}

/* Unknown if the image stays as it is. An atomic operation works on one format only, and the graph has a
 * better message for a format of the wrong kind. */
static SpvImageFormat format_for(const module *module, const instruction *variable, const usage *used,
                                 const weft_module *given, bool guessed) {
  const instruction *image = module_resource_type(module, variable);
  const weft_format *format = format_bound_to(given, instruction_name(variable));
  if (!format || !is_storage_image(image) || used->atomic || (image->operands[IMAGE_FORMAT] && !guessed))
    return SpvImageFormatUnknown;
  const instruction *scalar = module_find(module, image->operands[IMAGE_SCALAR]);
  weft_numeric numeric = weft_format_describe(*format)->numeric;
  bool fits = scalar->op == SpvOpTypeFloat
                  ? numeric != WEFT_NUMERIC_UINT && numeric != WEFT_NUMERIC_SINT
                  : numeric == (scalar->operands[1] ? WEFT_NUMERIC_SINT : WEFT_NUMERIC_UINT);
  return fits ? format_as_spirv(*format) : SpvImageFormatUnknown;
}

/* A write must have every channel of its image. Those that the shader lacks are zero. */
static void widen_texel(module *module, instruction_list *code, instruction *write) {
  if (write->op != SpvOpImageWrite)
    return;
  const instruction *type = module_find(module, module_find(module, write->operands[2])->type);
  bool is_vector = type->op == SpvOpTypeVector;
  uint32_t scalar = is_vector ? type->operands[0] : type->id, channels = is_vector ? type->operands[1] : 1;
  if (channels >= 4)
    return;
  uint32_t zero = module_share(module, instruction_create(SpvOpConstantNull, scalar, NO_OPERANDS));
  const uint32_t parts[] = {write->operands[2], zero, zero, zero};
  uint32_t wide = module_type(module, SpvOpTypeVector, MIXED(2, scalar, 4));
  write->operands[2] =
      module_emit(module, code, SpvOpCompositeConstruct, wide, (operand_list){parts, 5 - channels, 0});
}

/* Slang asks for these wherever it has a storage image, and a device may lack them. */
static void release_formatless(module *module, const usage *usages) {
  bool reads = false, writes = false;
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (global->op == SpvOpVariable && is_storage_image(module_resource_type(module, global)) &&
        !module_resource_type(module, global)->operands[IMAGE_FORMAT]) {
      reads |= usages[global->id].read;
      writes |= usages[global->id].written;
    }
  if (!reads)
    module_release(module, SpvCapabilityStorageImageReadWithoutFormat);
  if (!writes)
    module_release(module, SpvCapabilityStorageImageWriteWithoutFormat);
}

void storage_take_formats(module *module, const usage *usages, const weft_module *given, bool guessed) {
  uint32_t *types = NEW(uint32_t, module->ids.count);
  FOR_EACH_INSTRUCTION(global, module->globals) {
    SpvImageFormat format = global->op == SpvOpVariable
                                ? format_for(module, global, &usages[global->id], given, guessed)
                                : SpvImageFormatUnknown;
    if (format == SpvImageFormatUnknown)
      continue;
    uint32_t pointee = with_format(module, module_pointee(module, global), format);
    types[global->id] = module_pointer_type(module, SpvStorageClassUniformConstant, pointee);
    module_require(module, SpvCapabilityStorageImageExtendedFormats);
  }
  module_retype(module, types);
  module_edit_code(module, widen_texel);
  release_formatless(module, usages);
}
