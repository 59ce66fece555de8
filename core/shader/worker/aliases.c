/* Second names. A block's member binds with the block's name or without it, so that one `bind` serves the
 * same shader from any compiler, and two blocks may have members of one name. */
#include "shader/worker/build.h"

#include <string.h>

static void take(name_map *taken, const char *name) {
  if (name && !names_add(taken, &job_memory, name, 1))
    abort();
}

/* HLSL's habit is a cbuffer that holds one struct. Returns the length of "ubo." if all its leaves start so.
 */
static size_t wrapper_length(const program_slot *block) {
  const char *first = block->uniforms[0].name;
  size_t length = strcspn(first, ".[");
  for (uint32_t i = 0; i < block->uniform_count; i++)
    if (first[length] != '.' || strncmp(block->uniforms[i].name, first, length + 1) != 0)
      return 0;
  return length + 1;
}

static bool is_made_up(const char *name) {
  size_t length = strlen(MADE_UP_MEMBER);
  return strncmp(name, MADE_UP_MEMBER, length) == 0 && strspn(name + length, "0123456789") > 0;
}

/* A name that would say too little by itself stays only as the alias. */
static void alias_uniforms(program_slot *block, bool is_foreign) {
  program_uniform *leaves = COPY(block->uniforms, block->uniform_count);
  size_t wrapper = is_foreign ? wrapper_length(block) : 0;
  bool is_element = strchr(block->name, '[');
  for (program_uniform *leaf = leaves; leaf < leaves + block->uniform_count; leaf++) {
    const char *full = TEXT("%s.%s", block->name, leaf->name);
    if (is_element || (is_foreign && is_made_up(leaf->name))) {
      leaf->alias = is_element ? leaf->name : NULL;
      leaf->name = full;
    } else {
      leaf->alias = wrapper ? leaf->name + wrapper : full;
    }
  }
  block->uniforms = leaves;
}

/* Slang's and glslang's "input.Pos" is also "Pos". In HLSL, the semantic POSITION is POSITION0. */
static const char *attribute_alias(const char *name) {
  size_t stem = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
  if (strchr(name, '.'))
    return last_part(name);
  if (stem && !strcmp(name + stem, "0"))
    return TEXT("%.*s", (int)stem, name);
  return stem && !name[stem] ? TEXT("%s0", name) : NULL;
}

/* A second name never takes a bind from what has that name as its first. */
static void drop_taken(build *build) {
  name_map taken = {0};
  for (const program_constant *each = build->constants.items; each != END(build->constants); each++)
    take(&taken, each->name);
  for (const program_slot *slot = build->slots.items; slot != END(build->slots); slot++) {
    take(&taken, slot->name);
    take(&taken, slot->kind == SLOT_ATTRIBUTE ? NULL : slot->block_name);
    for (uint32_t i = 0; i < slot->uniform_count; i++)
      take(&taken, slot->uniforms[i].name);
  }
  for (program_slot *slot = build->slots.items; slot != END(build->slots); slot++) {
    if (slot->kind == SLOT_ATTRIBUTE && slot->block_name && names_find(&taken, slot->block_name))
      slot->block_name = NULL;
    program_uniform *leaves = (program_uniform *)slot->uniforms; /* the job's own */
    for (uint32_t i = 0; i < slot->uniform_count; i++)
      if (leaves[i].alias && names_find(&taken, leaves[i].alias))
        leaves[i].alias = NULL;
  }
}

void add_aliases(build *build) {
  bool is_foreign = false;
  for (const stage *each = build->stages; each < build->stages + STAGE_COUNT; each++)
    is_foreign |= each->ready;
  for (program_slot *slot = build->slots.items; slot != END(build->slots); slot++) {
    if (slot->kind == SLOT_ATTRIBUTE && is_foreign)
      slot->block_name = attribute_alias(slot->name);
    else if (slot->uniform_count && slot->name[0])
      alias_uniforms(slot, is_foreign);
  }
  drop_taken(build);
}
