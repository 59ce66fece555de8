/* Which textures each separate sampler samples, and which of them it compares. HLSL's types tell neither. */
#include "shader/worker/build.h"

static const variable *find_variable(const stage *stage, uint32_t id) {
  for (const variable *each = stage->variables.items; each != END(stage->variables); each++)
    if (each->id == id)
      return each;
  return NULL;
}

static void add_textures(const stage *stage, const usage *sampler, program_slot *slot) {
  LIST(uint32_t) bindings = {0};
  for (uint32_t i = 0; i < slot->texture_count; i++)
    *APPEND(bindings) = slot->textures[i];
  for (uint32_t i = 0; i < sampler->textures.count; i++) {
    const variable *texture = find_variable(stage, sampler->textures.items[i]);
    if (texture)
      *APPEND(bindings) = texture->number;
  }
  slot->textures = bindings.items;
  slot->texture_count = bindings.count;
}

static weft_status settle(build *build, const stage *stage, const variable *from, const usage *used,
                          program_slot *slot) {
  bool was_plain = slot->stages & ((1u << stage->which) - 1) && !slot->shadow;
  slot->shadow |= used->compared;
  if (slot->kind == SLOT_TEXTURE)
    return WEFT_OK;
  if (used->compared ? used->sampled || was_plain : used->sampled && slot->shadow)
    return fail_at(build, stage, from->label, WEFT_UNSUPPORTED,
                   "\"%s\" samples both with and without a comparison; declare a sampler for each",
                   from->label);
  add_textures(stage, used, slot);
  return WEFT_OK;
}

static bool samples(const variable *candidate) {
  return candidate->used && (candidate->resource == SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS ||
                             candidate->resource == SPVC_RESOURCE_TYPE_SEPARATE_IMAGE ||
                             candidate->resource == SPVC_RESOURCE_TYPE_SAMPLED_IMAGE);
}

weft_status pair_samplers(build *build, const stage *stage) {
  for (const variable *each = stage->variables.items; each != END(stage->variables); each++) {
    /* GLSL's combined samplers say all in their types. */
    if (!samples(each) || (!stage->ready && each->resource == SPVC_RESOURCE_TYPE_SAMPLED_IMAGE))
      continue;
    for (program_slot *slot = build->slots.items; slot != END(build->slots); slot++)
      if (slot->kind != SLOT_ATTRIBUTE && slot->binding == each->number)
        TRY(settle(build, stage, each, &stage->usages[each->id], slot));
  }
  return WEFT_OK;
}
