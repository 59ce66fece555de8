#include "shader/worker/build.h"

#include "base/number.h"

#include <string.h>

/* Each describe_ function fills in a slot and returns NULL, or says why Weft cannot bind the variable. */

static const char *describe_format(spvc_type type, program_slot *slot) {
  SpvImageFormat format = spvc_type_get_image_storage_format(type);
  slot->has_format = format_from_spirv(format, &slot->format);
  bool known = slot->has_format || format == SpvImageFormatUnknown;
  return known ? NULL : "qualified with a format that no Weft image has; remove the qualifier";
}

static const char *describe_image(spvc_compiler reflection, const variable *image, program_slot *slot) {
  spvc_type type = image->type;
  SpvDim dimension = spvc_type_get_image_dimension(type);
  if (dimension != SpvDimBuffer && dimension != SpvDim2D && dimension != SpvDim3D && dimension != SpvDimCube)
    return "not 1D, 2D, 3D or a cube; use its 2D kind";
  if (!scalar_of(spvc_compiler_get_type_handle(reflection, spvc_type_get_image_sampled_type(type)),
                 &slot->scalar))
    return "not of 32-bit floats or integers";
  slot->shape = dimension == SpvDim2D ? SHAPE_2D : dimension == SpvDim3D ? SHAPE_3D : SHAPE_CUBE;
  slot->arrayed = spvc_type_get_image_arrayed(type);
  slot->multisampled = spvc_type_get_image_multisampled(type);
  if (image->resource != SPVC_RESOURCE_TYPE_STORAGE_IMAGE) {
    slot->kind = image->resource == SPVC_RESOURCE_TYPE_SAMPLED_IMAGE ? SLOT_SAMPLER : SLOT_TEXTURE;
    slot->shadow = slot->kind == SLOT_SAMPLER && spvc_type_get_image_is_depth(type);
    return NULL;
  }
  slot->kind = SLOT_IMAGE;
  slot->reads = !spvc_compiler_has_decoration(reflection, image->id, SpvDecorationNonReadable);
  slot->writes = !spvc_compiler_has_decoration(reflection, image->id, SpvDecorationNonWritable);
  return describe_format(type, slot);
}

/* `slot` has been described as an image. Where nothing names a format, it is the one that the most shaders
 * mean. */
static const char *describe_texels(const stage *stage, const variable *buffer, program_slot *slot) {
  static const weft_format usual[] = {[SCALAR_FLOAT] = WEFT_FORMAT_RGBA32F,
                                      [SCALAR_INT] = WEFT_FORMAT_R32I,
                                      [SCALAR_UINT] = WEFT_FORMAT_R32UI};
  const weft_format *given = format_bound_to(stage->given, buffer->name);
  bool stores = slot->kind == SLOT_IMAGE;
  slot->kind = stores ? SLOT_STORAGE_TEXELS : SLOT_TEXELS;
  if (!format_from_spirv(spvc_type_get_image_storage_format(buffer->type), &slot->format))
    slot->format = usual[slot->scalar];
  if (given && slot->has_format && *given != slot->format)
    return TEXT("declared as %s, and bound as %s", weft_format_describe(slot->format)->name,
                weft_format_describe(*given)->name);
  slot->format = given ? *given : slot->format;
  slot->bytes = weft_format_describe(slot->format)->bytes;
  return NULL;
}

/* An array of scalars or vectors is how a shader sees any buffer as plain words, so that has no stride. */
static uint32_t struct_stride(spvc_compiler reflection, spvc_type block) {
  if (spvc_type_get_num_member_types(block) != 1)
    return 0;
  spvc_type member = spvc_compiler_get_type_handle(reflection, spvc_type_get_member_type(block, 0));
  unsigned stride = 0;
  if (spvc_type_get_basetype(member) == SPVC_BASETYPE_STRUCT &&
      spvc_type_get_num_array_dimensions(member) == 1)
    spvc_compiler_type_struct_member_array_stride(reflection, block, 0, &stride);
  return stride;
}

static const char *describe_block(spvc_compiler reflection, const variable *block, program_slot *slot) {
  slot->kind = SLOT_UNIFORM_BLOCK;
  if (block->resource == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER)
    return NULL;
  if (!block->block_name)
    return "an atomic counter; use atomicAdd on a member of a buffer block";
  slot->kind = SLOT_STORAGE_BLOCK;
  slot->writes = true;
  const SpvDecoration *decorations;
  size_t count = 0, bytes = 0;
  spvc_compiler_get_buffer_block_decorations(reflection, block->id, &decorations, &count);
  for (size_t i = 0; i < count; i++) {
    slot->reads &= decorations[i] != SpvDecorationNonReadable;
    slot->writes &= decorations[i] != SpvDecorationNonWritable;
  }
  spvc_compiler_get_declared_struct_size(reflection, block->type, &bytes);
  slot->bytes = (uint32_t)bytes;
  slot->stride = struct_stride(reflection, block->type);
  return bytes > UINT32_MAX ? "4 GiB or larger; leave its last array unsized" : NULL;
}

/* A mesh's buffers have these widths, however a shader declares them. Vulkan fills in a missing w with 1. */
static uint32_t stored_components(const variable *input) {
  static const struct {
    const char *name;
    uint32_t components;
  } of_meshes[] = {{"weft_position", 3}, {"weft_normal", 3}, {"weft_tangent", 4},          {"weft_uv", 2},
                   {"weft_uv1", 2},      {"weft_color", 4},  {"weft_previous_position", 3}};
  for (size_t i = 0; i < COUNT_OF(of_meshes); i++)
    if (!strcmp(of_meshes[i].name, input->name))
      return of_meshes[i].components;
  return spvc_type_get_vector_size(input->type);
}

static const char *describe_attribute(const variable *input, program_slot *slot) {
  slot->kind = SLOT_ATTRIBUTE;
  slot->components = stored_components(input);
  uint32_t bytes = scalar_bytes(input->type, &slot->scalar);
  slot->stride = slot->components * sizeof(uint32_t); /* a 16-bit input is fed from 32 bits too */
  bool plain = (bytes == 2 || bytes == 4) && spvc_type_get_columns(input->type) == 1 &&
               spvc_type_get_num_array_dimensions(input->type) == 0;
  return plain ? NULL
               : "a vertex input other than a 16- or 32-bit scalar or vector; read it from a buffer block";
}

static const char *describe_array(spvc_compiler reflection, const variable *array, program_list *list) {
  unsigned dimensions = spvc_type_get_num_array_dimensions(array->type);
  if (dimensions != 1)
    return dimensions ? "an array of arrays; give it one dimension" : NULL;
  uint32_t length = spvc_type_get_array_dimension(array->type, 0);
  if (spvc_type_array_dimension_is_literal(array->type, 0)) {
    list->is_list = !length || length > PROGRAM_MAX_ARRAY;
    list->length = list->is_list ? length : 0;
    list->length_id = PROGRAM_NO_ID;
    return NULL;
  }
  if (!spvc_compiler_has_decoration(reflection, length, SpvDecorationSpecId))
    return "an array whose length is worked out from a specialization constant; leave it unsized";
  list->is_list = true;
  list->length_id = spvc_compiler_get_decoration(reflection, length, SpvDecorationSpecId);
  return NULL;
}

static const char *describe_slot(const stage *stage, const variable *from, program_slot *slot) {
  *slot = (program_slot){.name = from->name, .block_name = from->block_name, .reads = true};
  slot->stages = from->used ? 1u << stage->which : 0;
  if (stage->reads)
    slot->filter = stage->reads[from->id];
  if (from->resource == SPVC_RESOURCE_TYPE_STAGE_INPUT)
    return describe_attribute(from, slot);
  const char *refusal = describe_array(stage->reflection, from, &slot->list);
  if (refusal)
    return refusal;
  if (spvc_type_get_basetype(from->type) == SPVC_BASETYPE_STRUCT)
    return describe_block(stage->reflection, from, slot);
  if (from->resource == SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS) {
    slot->kind = SLOT_SEPARATE_SAMPLER;
    return NULL;
  }
  refusal = describe_image(stage->reflection, from, slot);
  if (stage->rows && stage->rows[from->id])
    slot->shape = SHAPE_ROW;
  bool is_buffer = spvc_type_get_image_dimension(from->type) == SpvDimBuffer;
  return refusal || !is_buffer ? refusal : describe_texels(stage, from, slot);
}

static bool has_slot(const stage *stage, const variable *candidate) {
  if (candidate->resource == SPVC_RESOURCE_TYPE_STAGE_INPUT)
    return STAGE_TRAITS[stage->which].reads_attributes;
  return candidate->resource != SPVC_RESOURCE_TYPE_STAGE_OUTPUT &&
         candidate->resource != SPVC_RESOURCE_TYPE_PUSH_CONSTANT;
}

static bool same_name(const variable *a, const variable *b) {
  return strcmp(a->name, b->name) == 0 ||
         (a->block_name && b->block_name && strcmp(a->block_name, b->block_name) == 0);
}

/* Separate compilations often call different blocks by one name, such as "ubo" or "$Globals". */
static bool is_another_block(build *build, const stage *stage, variable *wanted, const struct stage *earlier,
                             const variable *namesake) {
  return (stage->ready || earlier->ready) && wanted->resource == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER &&
         namesake->resource == wanted->resource &&
         !has_same_uniforms(build, stage, wanted, first_slot_of(build, namesake));
}

/* An earlier stage's declaration of the same descriptor. */
static const variable *find_twin(build *build, const stage *stage, variable *wanted) {
  for (const struct stage *earlier = build->stages; earlier < stage; earlier++)
    for (variable *each = earlier->variables.items; each != END(earlier->variables); each++)
      if (has_slot(earlier, each) && each->resource != SPVC_RESOURCE_TYPE_STAGE_INPUT &&
          same_name(each, wanted) && !is_another_block(build, stage, wanted, earlier, each))
        return each;
  return NULL;
}

/* How many slots its elements take; 0 if it is no array, or a list. */
static uint32_t element_count(const variable *array) {
  bool has_elements = spvc_type_get_num_array_dimensions(array->type) && array->set != PROGRAM_LIST_SET;
  return has_elements ? spvc_type_get_array_dimension(array->type, 0) : 0;
}

static bool same_list(const program_list *a, const program_list *b) {
  return a->is_list == b->is_list && a->length == b->length && a->length_id == b->length_id;
}

program_slot *first_slot_of(build *build, const variable *descriptor) {
  program_slot *slot = build->slots.items;
  while (slot->kind == SLOT_ATTRIBUTE || slot->binding != descriptor->number)
    slot++;
  return slot;
}

/* A list with no length at all gets a constant for it, which goes by its binding. Every stage that declares
 * the list takes its length from the first one's constant. */
static void settle_list(build *build, stage *stage, const variable *array, const variable *twin,
                        program_list *list) {
  if (!list->is_list || list->length)
    return;
  bool has_constant = list->length_id != PROGRAM_NO_ID;
  if (twin)
    list->length_id = first_slot_of(build, twin)->list.length_id;
  else if (!has_constant)
    list->length_id = PROGRAM_LENGTH_ID(array->number);
  unsigned at;
  if (has_constant &&
      spvc_compiler_get_binary_offset_for_decoration(
          stage->reflection, spvc_type_get_array_dimension(array->type, 0), SpvDecorationSpecId, &at))
    stage->words[at] = list->length_id;
}

static bool merge(program_slot *slot, const program_slot *other) {
  if (slot->kind != other->kind || slot->scalar != other->scalar || slot->shape != other->shape ||
      slot->arrayed != other->arrayed || slot->multisampled != other->multisampled ||
      !same_list(&slot->list, &other->list) ||
      ((slot->kind == SLOT_TEXELS || (slot->has_format && other->has_format)) &&
       slot->format != other->format))
    return false;
  if (slot->block_name && strcmp(slot->name, slot->block_name) == 0 && !strchr(slot->name, '['))
    slot->name = other->name;
  if (other->has_format)
    slot->format = other->format;
  slot->has_format |= other->has_format;
  slot->stages |= other->stages;
  slot->reads |= other->reads;
  slot->writes |= other->writes;
  slot->bytes = MAX(slot->bytes, other->bytes);
  slot->stride = MAX(slot->stride, other->stride);
  return true;
}

static weft_status share_slots(build *build, const stage *stage, variable *from, const variable *twin,
                               const program_slot *described) {
  for (program_slot *slot = build->slots.items; slot != END(build->slots); slot++) {
    if (slot->kind == SLOT_ATTRIBUTE || slot->binding != twin->number)
      continue;
    bool compares_alike = stage->ready || slot->kind != SLOT_SAMPLER || slot->shadow == described->shadow;
    if (element_count(from) != element_count(twin) || !compares_alike || !merge(slot, described))
      return fail_at(build, stage, from->label, WEFT_SHADER,
                     "\"%s\" has another type in an earlier stage; make them agree, or rename one",
                     from->label);
    if (slot->kind == SLOT_UNIFORM_BLOCK)
      TRY(add_uniforms(build, stage, from, slot));
  }
  return WEFT_OK;
}

static weft_status append_slots(build *build, const stage *stage, variable *from, program_slot described) {
  uint32_t count = element_count(from);
  if (described.list.length > PROGRAM_MAX_LIST)
    return fail_at(build, stage, from->label, WEFT_LIMIT, "\"%s\" has %u elements, and the limit is %d",
                   from->label, described.list.length, PROGRAM_MAX_LIST);
  described.binding = from->number;
  if (described.kind == SLOT_UNIFORM_BLOCK)
    TRY(add_uniforms(build, stage, from, &described));
  for (; described.element < MAX(count, 1); described.element++) {
    if (count)
      described.name = TEXT("%s[%u]", from->name, described.element);
    if (count && from->block_name)
      described.block_name = TEXT("%s[%u]", from->block_name, described.element);
    *APPEND(build->slots) = described;
  }
  return WEFT_OK;
}

/* Another compiler's types need not say what compares, so pair_samplers does. And what its code never touches
 * is most likely there for another entry point. */
static void go_by_code(program_slot *slot) {
  slot->shadow = false;
  if (!slot->stages)
    slot->reads = slot->writes = false;
}

weft_status add_slots(build *build, stage *stage) {
  uint32_t attribute_count = 0;
  for (variable *each = stage->variables.items; each != END(stage->variables); each++) {
    if (!has_slot(stage, each))
      continue;
    program_slot described;
    const char *refusal = describe_slot(stage, each, &described);
    if (refusal)
      return fail_at(build, stage, each->label, WEFT_UNSUPPORTED, "Weft cannot bind \"%s\", which is %s",
                     each->label, refusal);
    if (stage->ready)
      go_by_code(&described);
    const variable *twin = find_twin(build, stage, each);
    if (twin)
      each->number = twin->number;
    else
      each->number = described.kind == SLOT_ATTRIBUTE ? attribute_count++ : build->binding_count++;
    each->set = slot_set(&described);
    settle_list(build, stage, each, twin, &described.list);
    TRY(twin ? share_slots(build, stage, each, twin, &described)
             : append_slots(build, stage, each, described));
  }
  return WEFT_OK;
}
