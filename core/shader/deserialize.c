#include "shader/deserialize.h"

#include "shader/wire.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The rest of the serialized bytes follow, and then a NUL that ends any text in them. */
typedef struct counted_program {
  atomic_uint references;
  size_t bytes;
  program program;
} counted_program;

static counted_program *counted(const program *inner) {
  return (counted_program *)((const char *)inner - offsetof(counted_program, program));
}

/* Turns the offset held in a pointer field into the address of `count` items, if they lie inside. */
static bool relocate(counted_program *owner, void *field, size_t count, size_t size) {
  uintptr_t offset;
  memcpy(&offset, field, sizeof offset);
  if (!offset)
    return count == 0;
  if (offset > owner->bytes || offset % sizeof(void *) || count > (owner->bytes - offset) / size)
    return false;
  char *address = (char *)owner + offsetof(counted_program, program) + offset;
  memcpy(field, &address, sizeof address);
  return true;
}

static bool relocate_slot(counted_program *owner, program_slot *slot) {
  bool valid = relocate(owner, &slot->name, 1, 1) && relocate(owner, &slot->block_name, 0, 1) &&
               relocate(owner, &slot->textures, slot->texture_count, sizeof(uint32_t)) &&
               relocate(owner, &slot->uniforms, slot->uniform_count, sizeof(program_uniform));
  for (uint32_t i = 0; valid && i < slot->uniform_count; i++)
    valid = relocate(owner, (void *)&slot->uniforms[i].name, 1, 1) &&
            relocate(owner, (void *)&slot->uniforms[i].alias, 0, 1);
  return valid;
}

static bool relocate_needs(counted_program *owner, program_needs *needs) {
  return relocate(owner, &needs->terms, needs->term_count, sizeof(term)) &&
         relocate(owner, &needs->matrix_groups, needs->matrix_group_count, sizeof(matrix_group)) &&
         relocate(owner, &needs->places, needs->place_count, sizeof(need_place));
}

static bool relocate_program(counted_program *owner) {
  program *inner = &owner->program;
  bool valid = relocate(owner, &inner->slots, inner->slot_count, sizeof(program_slot));
  valid = valid && relocate(owner, &inner->constants, inner->constant_count, sizeof(program_constant));
  for (uint32_t i = 0; valid && i < inner->constant_count; i++)
    valid = relocate(owner, (void *)&inner->constants[i].name, 1, 1);
  for (int i = 0; valid && i < STAGE_COUNT; i++)
    valid = relocate(owner, &inner->stages[i].words, inner->stages[i].count, sizeof(uint32_t));
  for (uint32_t i = 0; valid && i < inner->slot_count; i++)
    valid = relocate_slot(owner, (program_slot *)&inner->slots[i]);
  return valid && relocate_needs(owner, &inner->needs);
}

const program *program_deserialize(const void *serialized, size_t bytes) {
  char *memory = bytes >= sizeof(program) ? calloc(1, offsetof(counted_program, program) + bytes + 1) : NULL;
  if (!memory)
    return NULL;
  memcpy(memory + offsetof(counted_program, program), serialized, bytes);
  counted_program *owner = (counted_program *)memory;
  atomic_init(&owner->references, 1);
  owner->bytes = bytes;
  if (wire_hash(&owner->program, bytes) == owner->program.hash && relocate_program(owner))
    return &owner->program;
  free(memory);
  return NULL;
}

size_t program_bytes(const program *program) {
  return counted(program)->bytes;
}

const program *program_retain(const program *program) {
  atomic_fetch_add(&counted(program)->references, 1);
  return program;
}

void program_release(const program *program) {
  if (program && atomic_fetch_sub(&counted(program)->references, 1) == 1)
    free(counted(program));
}
