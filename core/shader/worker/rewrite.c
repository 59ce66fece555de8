/* Unused variables are removed, because Vulkan counts whatever an entry point lists as used. */
#include "shader/worker/build.h"

#include <string.h>

enum { DECORATION_WORDS = 4 };

typedef struct rewriter {
  const stage *stage;
  bool *dropped;      /* by id */
  uint32_t **offsets; /* by the id of a struct type */
  uint32_t *types;    /* by id: of what was loaded, or of what a pointer points at */
  uint32_t *bound, *next;
} rewriter;

static bool is_numbering(uint32_t decoration) {
  return decoration == SpvDecorationBinding || decoration == SpvDecorationDescriptorSet ||
         decoration == SpvDecorationLocation || decoration == SpvDecorationComponent;
}

static bool survives(const rewriter *r, const uint32_t *instruction) {
  switch (words_opcode(instruction)) {
  case SpvOpName:
    return !r->dropped[instruction[1]];
  case SpvOpVariable:
    return !r->dropped[instruction[2]];
  case SpvOpDecorate:
    return !r->dropped[instruction[1]] && !is_numbering(instruction[2]);
  case SpvOpMemberDecorate:
    return !is_numbering(instruction[3]);
  default:
    return true;
  }
}

static void decorate(rewriter *r, uint32_t id, SpvDecoration decoration, uint32_t value) {
  const uint32_t words[] = {DECORATION_WORDS << SpvWordCountShift | SpvOpDecorate, id, decoration, value};
  r->next = mempcpy(r->next, words, sizeof words);
}

static void add_numbering(rewriter *r) {
  for (variable *each = r->stage->variables.items; each != END(r->stage->variables); each++) {
    if (each->dropped || each->resource == SPVC_RESOURCE_TYPE_PUSH_CONSTANT)
      continue;
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_INPUT ||
        each->resource == SPVC_RESOURCE_TYPE_STAGE_OUTPUT) {
      decorate(r, each->id, SpvDecorationLocation, each->number);
    } else {
      decorate(r, each->id, SpvDecorationDescriptorSet, each->set);
      decorate(r, each->id, SpvDecorationBinding, each->number);
    }
  }
}

/* The interface follows the model, the function and the name. */
static void trim_interface(rewriter *r, uint32_t *entry_point) {
  uint32_t *kept = entry_point + 3 + strlen((const char *)(entry_point + 3)) / sizeof(uint32_t) + 1;
  for (const uint32_t *id = kept; id < r->next; id++)
    if (!r->dropped[*id])
      *kept++ = *id;
  r->next = kept;
  entry_point[0] = (uint32_t)(kept - entry_point) << SpvWordCountShift | SpvOpEntryPoint;
}

/* glslang 12 lets a struct or array from a block into `?:` with its block layout still in its type. */
static uint32_t convert(rewriter *r, uint32_t id, uint32_t type) {
  if (!type || !r->types[id] || r->types[id] == type)
    return id;
  const uint32_t words[] = {4 << SpvWordCountShift | SpvOpCopyLogical, type, (*r->bound)++, id};
  r->next = mempcpy(r->next, words, sizeof words);
  return words[2];
}

static void mend_types(rewriter *r, uint32_t *instruction) {
  SpvOp op = words_opcode(instruction);
  if (op == SpvOpTypePointer)
    r->types[instruction[1]] = instruction[3];
  else if (op == SpvOpVariable)
    r->types[instruction[2]] = r->types[instruction[1]];
  else if (op == SpvOpLoad)
    r->types[instruction[2]] = instruction[1];
  else if (op == SpvOpStore)
    instruction[2] = convert(r, instruction[2], r->types[instruction[1]]);
  for (int operand = 4; op == SpvOpSelect && operand < 6; operand++)
    instruction[operand] = convert(r, instruction[operand], instruction[1]);
}

static void copy_instruction(rewriter *r, uint32_t *instruction) {
  mend_types(r, instruction);
  uint32_t *copy = r->next;
  r->next = mempcpy(copy, instruction, words_length(instruction) * sizeof(uint32_t));
  if (words_opcode(copy) == SpvOpEntryPoint)
    trim_interface(r, copy);
  if (words_opcode(copy) == SpvOpMemberDecorate && copy[3] == SpvDecorationOffset && r->offsets[copy[1]])
    copy[4] = r->offsets[copy[1]][copy[2]];
}

weft_status rewrite(build *build, stage *stage) {
  uint32_t bound = stage->words[SPIRV_BOUND_WORD];
  /* Conversions can at most treble an instruction. */
  uint32_t *words =
      NEW(uint32_t, 3 * stage->word_count + (size_t)stage->variables.count * 2 * DECORATION_WORDS);
  rewriter r = {stage,
                NEW(bool, bound),
                NEW(uint32_t *, bound),
                NEW(uint32_t, bound),
                &words[SPIRV_BOUND_WORD],
                mempcpy(words, stage->words, SPIRV_HEADER_WORDS * sizeof(uint32_t))};
  for (variable *each = stage->variables.items; each != END(stage->variables); each++) {
    r.dropped[each->id] = each->dropped;
    if (each->offsets)
      r.offsets[spvc_type_get_base_type_id(each->type)] = each->offsets;
  }
  bool numbered = false;
  FOR_EACH_IN_WORDS(at, stage_words(stage)) {
    /* The decorations end where the types begin. */
    if (!numbered && words_opcode(at) >= SpvOpTypeVoid && words_opcode(at) <= SpvOpTypeForwardPointer) {
      add_numbering(&r);
      numbered = true;
    }
    if (survives(&r, at))
      copy_instruction(&r, at);
  }
  stage_set_words(stage, (spirv_words){words, (size_t)(r.next - words)});
  return validate_spirv(build, stage);
}
