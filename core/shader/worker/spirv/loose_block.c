#include "shader/worker/spirv/loose_block.h"

#include "base/number.h"

#include <string.h>

#define BLOCK_NAME "gl_DefaultUniformBlock"

/* No member of a std140 block needs more, so members that move by a multiple of it stay aligned. */
enum { ALIGNMENT = 16, MOST_COLUMNS = 4 };

bool loose_block_is(const instruction *type) {
  return type->op == SpvOpTypeStruct && strcmp(instruction_name(type), BLOCK_NAME) == 0;
}

static bool is_offset(const instruction *note) {
  return note->op == SpvOpMemberDecorate && note->operands[1] == SpvDecorationOffset;
}

static uint32_t member_offset(const instruction *type, uint32_t index) {
  FOR_EACH_INSTRUCTION(note, type->notes)
    if (is_offset(note) && note->operands[0] == index)
      return note->operands[2];
  return 0;
}

/* At least the size that std140 gives the type. */
static uint32_t bytes_of(const module *module, const instruction *type) {
  if (type->op == SpvOpTypeStruct) {
    uint32_t last = type->count - 1;
    return member_offset(type, last) + bytes_of(module, module_find(module, type->operands[last]));
  }
  if (type->op == SpvOpTypeArray) {
    const instruction *stride = instruction_decoration(type, SpvDecorationArrayStride);
    uint32_t length = 1;
    module_constant(module, type->operands[1], &length);
    return stride ? length * stride->operands[1] : 0;
  }
  return type->op == SpvOpTypeMatrix ? MOST_COLUMNS * ALIGNMENT : ALIGNMENT;
}

/* A new member keeps its offset from the start of its own block, which is put after all that came before. */
uint32_t *loose_block_add(loose_block *block, module *whole, const module *from, const instruction *type,
                          const uint32_t *ids) {
  if (!block->variable)
    block->variable = module_reserve_id(whole);
  uint32_t known = block->members.count, *places = NEW(uint32_t, type->count);
  FOR_EACH_INSTRUCTION(note, type->notes) {
    if (note->op != SpvOpMemberName)
      continue;
    uint32_t index = note->operands[0];
    places[index] = names_add(&block->places, &job_memory, note_text(note), block->members.count + 1) - 1;
    if (places[index] == block->members.count)
      *APPEND(block->members) = ids[type->operands[index]];
  }
  FOR_EACH_INSTRUCTION(note, type->notes) {
    bool of_member = note->op == SpvOpMemberName || note->op == SpvOpMemberDecorate;
    if (!of_member || places[note->operands[0]] < known)
      continue;
    instruction *copy = instruction_copy(note);
    copy->operands[0] = places[note->operands[0]];
    if (is_offset(copy))
      copy->operands[2] += block->bytes;
    *APPEND(block->notes) = copy;
  }
  if (block->members.count > known)
    block->bytes += (uint32_t)round_up(bytes_of(from, type), ALIGNMENT);
  return places;
}

void loose_block_finish(loose_block *block, module *whole) {
  if (!block->variable)
    return;
  operand_list members = {.words = block->members.items, .count = block->members.count};
  instruction *type = instruction_create(SpvOpTypeStruct, 0, members);
  type->notes = block->notes;
  instruction_set_name(type, BLOCK_NAME);
  instruction_decorate(type, LITERALS(SpvDecorationBlock));
  uint32_t pointer = module_pointer_type(whole, SpvStorageClassUniform, module_share(whole, type));
  instruction *variable = instruction_create(SpvOpVariable, pointer, LITERALS(SpvStorageClassUniform));
  module_define(whole, &whole->globals, variable, block->variable);
}
