/* Names and decorations. */
#include "shader/worker/spirv/module.h"

#include <string.h>

/* A member's name follows its index. */
static uint32_t words_before_text(const instruction *note) {
  return note->op == SpvOpMemberName;
}

const char *note_text(const instruction *note) {
  bool is_name = note->op == SpvOpName || note->op == SpvOpMemberName;
  return is_name ? (const char *)(note->operands + words_before_text(note)) : NULL;
}

void note_set_text(instruction *note, const char *text) {
  uint32_t before = words_before_text(note);
  uint32_t count = before + (uint32_t)(strlen(text) / sizeof(uint32_t)) + 1;
  uint32_t *operands = NEW(uint32_t, count);
  if (before)
    operands[0] = note->operands[0];
  memcpy(operands + before, text, strlen(text) + 1);
  note->count = count;
  note->operands = operands;
  note->is_id = NEW(bool, count);
}

static instruction *name_note(const instruction *named) {
  FOR_EACH_INSTRUCTION(note, named->notes)
    if (note->op == SpvOpName)
      return note;
  return NULL;
}

const char *instruction_name(const instruction *named) {
  const instruction *note = name_note(named);
  const char *text = note ? note_text(note) : "";
  return named->op == SpvOpFunction ? TEXT("%.*s", (int)strcspn(text, "("), text) : text;
}

void instruction_set_name(instruction *named, const char *name) {
  instruction *note = name_note(named);
  if (!note) {
    note = instruction_create(SpvOpName, 0, NO_OPERANDS);
    *APPEND(named->notes) = note;
  }
  note_set_text(note, name);
}

instruction *member_name_note(const instruction *type, uint32_t member) {
  FOR_EACH_INSTRUCTION(note, type->notes)
    if (note->op == SpvOpMemberName && note->operands[0] == member)
      return note;
  return NULL;
}

instruction *instruction_decoration(const instruction *decorated, SpvDecoration decoration) {
  FOR_EACH_INSTRUCTION(note, decorated->notes)
    if (note->op == SpvOpDecorate && note->operands[0] == decoration)
      return note;
  return NULL;
}

void instruction_decorate(instruction *decorated, operand_list decoration) {
  *APPEND(decorated->notes) = instruction_create(SpvOpDecorate, 0, decoration);
}

instruction *instruction_named(instruction_list list, const char *name) {
  FOR_EACH_INSTRUCTION(each, list)
    if (each->notes.count && strcmp(instruction_name(each), name) == 0)
      return each;
  return NULL;
}
