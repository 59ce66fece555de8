#include "shader/worker/foreign/foreign.h"

#include <string.h>

/* From the SPIR-V registry. */
enum {
  GENERATOR_WORD = 2,
  GENERATOR_DXC = 14,
  GENERATOR_SLANG = 40,
  LANGUAGE_SLANG = 11,
  OP_EXT_INST_WITH_FORWARD_REFS = 4433,
  MOST_IDS = 0x3fffff,
};

static const char *const REMARK_EXTENSIONS[] = {"SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type",
                                                "SPV_GOOGLE_decorate_string",
                                                "SPV_KHR_relaxed_extended_instruction"};

spirv_words foreign_copy(const uint32_t *words, size_t count) {
  if (count < SPIRV_HEADER_WORDS)
    return (spirv_words){0};
  spirv_words copy = {COPY(words, count), count};
  for (size_t i = 0; words[0] == __builtin_bswap32(SpvMagicNumber) && i < count; i++)
    copy.words[i] = __builtin_bswap32(words[i]);
  return copy.words[0] == SpvMagicNumber ? copy : (spirv_words){0};
}

/* The word at which its name starts; 0 if none is read here. */
static uint32_t text_start(const uint32_t *at) {
  SpvOp op = words_opcode(at);
  return op == SpvOpExtension ? 1 : op == SpvOpExtInstImport ? 2 : op == SpvOpEntryPoint ? 3 : 0;
}

static const char *text_of(const uint32_t *at) {
  return (const char *)(at + text_start(at));
}

bool foreign_is_whole(spirv_words binary) {
  FOR_EACH_IN_WORDS(at, binary) {
    uint32_t length = words_length(at), start = text_start(at);
    if (!length || length > binary.count - (size_t)(at - binary.words))
      return false;
    if (start && (length <= start || !memchr(at + start, 0, (length - start) * sizeof *at)))
      return false;
  }
  return binary.words[SPIRV_BOUND_WORD] <= MOST_IDS;
}

/* A stripped module has only its generator to tell by. */
bool foreign_is_hlsl(spirv_words binary) {
  FOR_EACH_IN_WORDS(at, binary)
    if (words_opcode(at) == SpvOpSource && words_length(at) > 1 && at[1] != SpvSourceLanguageUnknown)
      return at[1] == SpvSourceLanguageHLSL || at[1] == LANGUAGE_SLANG;
  uint32_t generator = binary.words[GENERATOR_WORD] >> 16;
  return generator == GENERATOR_DXC || generator == GENERATOR_SLANG;
}

static bool is_remark_extension(const char *name) {
  for (size_t i = 0; i < COUNT_OF(REMARK_EXTENSIONS); i++)
    if (!strcmp(name, REMARK_EXTENSIONS[i]))
      return true;
  return false;
}

/* `debug_sets` marks the instruction sets that have been dropped, by id. */
static bool is_remark(const uint32_t *at, bool *debug_sets, uint32_t bound) {
  switch ((uint32_t)words_opcode(at)) {
  case SpvOpSource:
  case SpvOpSourceContinued:
  case SpvOpLine:
  case SpvOpNoLine:
  case SpvOpDecorateId:
  case SpvOpDecorateString:
  case SpvOpMemberDecorateString:
    return true;
  case SpvOpExtension:
    return is_remark_extension(text_of(at));
  case SpvOpExtInstImport:
    return at[1] < bound && (debug_sets[at[1]] = strstr(text_of(at), "DebugInfo"));
  case SpvOpExtInst:
  case OP_EXT_INST_WITH_FORWARD_REFS:
    return words_length(at) > 3 && at[3] < bound && debug_sets[at[3]];
  default:
    return false;
  }
}

void foreign_drop_remarks(spirv_words *binary) {
  uint32_t bound = binary->words[SPIRV_BOUND_WORD];
  bool *debug_sets = NEW(bool, bound);
  uint32_t *kept = COPY(binary->words, binary->count), *next = kept + SPIRV_HEADER_WORDS;
  FOR_EACH_IN_WORDS(at, *binary)
    if (!is_remark(at, debug_sets, bound))
      next = mempcpy(next, at, words_length(at) * sizeof *at);
  *binary = (spirv_words){kept, (size_t)(next - kept)};
}
