/* A SPIR-V module in a form that can be edited. It has one entry point, called main, and no decoration
 * groups. Everything lives in the job's memory. */
#ifndef WEFT_SHADER_WORKER_SPIRV_MODULE_H
#define WEFT_SHADER_WORKER_SPIRV_MODULE_H

#include "base/error.h"
#include "base/names.h"
#include "shader/worker/memory.h"

#include <spirv.h>

enum { SPIRV_HEADER_WORDS = 5, SPIRV_BOUND_WORD = 3, SPIRV_1_4 = 0x10400 };

typedef struct spirv_words {
  uint32_t *words;
  size_t count;
} spirv_words;

typedef LIST(uint32_t) word_list;

static inline SpvOp words_opcode(const uint32_t *instruction) {
  return (SpvOp)(instruction[0] & SpvOpCodeMask);
}

static inline uint32_t words_length(const uint32_t *instruction) {
  return instruction[0] >> SpvWordCountShift;
}

/* Visits the first word of each instruction. Their lengths must be sound. */
#define FOR_EACH_IN_WORDS(at, binary)                                                                        \
  for (uint32_t *at = (binary).words + SPIRV_HEADER_WORDS; at < (binary).words + (binary).count;             \
       at += words_length(at))

/* Each takes its pointer first. */
static inline bool op_is_atomic(SpvOp op) {
  return (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
         op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
}

typedef struct instruction instruction;
typedef LIST(instruction *) instruction_list;

struct instruction {
  SpvOp op;
  uint32_t type, id; /* of its result; 0 where it has none */
  uint32_t count;    /* of the words after those */
  uint32_t *operands;
  bool *is_id; /* for each operand */
  /* Its names and decorations, with no target operand. They go wherever the instruction goes. */
  instruction_list notes;
  instruction_list body; /* of an OpFunction: from its parameters to its OpFunctionEnd */
};

typedef struct module {
  uint32_t version;
  instruction_list requirements; /* capabilities, extensions and the memory model */
  SpvExecutionModel model;
  instruction *main;
  const instruction *entry; /* its OpEntryPoint as it was read, with the interface; NULL if it was made */
  instruction_list modes;   /* of main, with no target operand */
  instruction_list globals; /* instruction sets, strings, types, constants and variables */
  instruction_list functions;
  instruction_list ids; /* what defines each id; NULL for one that is only reserved */
  name_map shared;      /* the types and constants among the first `shared_count` globals, by content */
  uint32_t shared_count;
} module;

/* The body of a loop may append to the list. */
#define FOR_EACH_INSTRUCTION(each, list)                                                                     \
  for (uint32_t each##_index = 0, each##_more = 1; each##_more; each##_more = 0)                             \
    for (instruction * each; each##_index < (list).count && (each = (list).items[each##_index]);             \
         each##_index++)

static inline instruction *module_find(const module *module, uint32_t id) {
  return module->ids.items[id];
}

/* ---- binary.c ---- */

/* The looser rules for blocks that a module counts on. */
typedef struct spirv_layouts {
  bool scalar, shared_scalar;
} spirv_layouts;

/* Why the words break the rules of Vulkan, even the loosest; NULL if they do not. */
const char *spirv_objection(spirv_words binary, spirv_layouts *needed);

/* NULL if SPIRV-Tools does not know it. */
const char *spirv_capability_name(uint32_t capability);

/* NULL if the words are not a module with an entry point. */
module *module_read(spirv_words binary);

/* The same for one of several entry points: the OpEntryPoint at `entry`, among those words. */
module *module_read_entry(spirv_words binary, const uint32_t *entry);
spirv_words module_write(const module *module);

/* ---- module.c ---- */

module *module_create(void);
uint32_t module_reserve_id(module *module);

/* Operands that are all ids, and the same with bit i of `literals` set if operand i is a literal. */
typedef struct operand_list {
  const uint32_t *words;
  uint32_t count, literals;
} operand_list;
#define MIXED(literals, ...)                                                                                 \
  ((operand_list){(const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})), (literals)})
#define IDS(...) MIXED(0, __VA_ARGS__)
#define LITERALS(...) MIXED(UINT32_MAX, __VA_ARGS__)
#define NO_OPERANDS ((operand_list){0})

/* An instruction with no id, in no list. */
instruction *instruction_create(SpvOp op, uint32_t type, operand_list operands);

/* Keeps its result, its type and its notes. */
void instruction_become(instruction *changed, SpvOp op, operand_list operands);

/* The copy has operands and notes of its own, the same id, and no body. */
instruction *instruction_copy(const instruction *original);

/* Appends an instruction to `list` as the definition of `id`, which it returns. */
uint32_t module_define(module *module, instruction_list *list, instruction *added, uint32_t id);

/* Appends a new instruction, and returns its id. It gets one if it has a type. */
uint32_t module_emit(module *module, instruction_list *list, SpvOp op, uint32_t type, operand_list operands);

/* The id of a type or constant equal to `wanted`, notes and all, which is added if the module has none. */
uint32_t module_share(module *module, instruction *wanted);

uint32_t module_type(module *module, SpvOp op, operand_list operands);
uint32_t module_uint_type(module *module);
uint32_t module_uint(module *module, uint32_t value);
uint32_t module_pointer_type(module *module, SpvStorageClass storage, uint32_t pointee);
instruction *module_add_variable(module *module, SpvStorageClass storage, uint32_t pointee);

/* The id of a new specialization constant of the type uint. */
uint32_t module_add_setting(module *module, uint32_t number, uint32_t value);

/* Each adds it, unless the module has it. */
void module_require(module *module, SpvCapability capability);
void module_require_extension(module *module, const char *name);

bool module_requires(const module *module, SpvCapability capability);
void module_release(module *module, SpvCapability capability);
void module_release_extension(module *module, const char *name);

static inline bool instruction_is_access_chain(const instruction *candidate) {
  return candidate->op == SpvOpAccessChain || candidate->op == SpvOpInBoundsAccessChain;
}

/* The type that a variable, or any other pointer, points at. */
instruction *module_pointee(const module *module, const instruction *pointer);

/* The type itself, or what it is an array of, through any number of dimensions. */
instruction *module_element(const module *module, instruction *type);

/* The type of a variable, or of its elements. */
instruction *module_resource_type(const module *module, const instruction *variable);

/* Whether `id` is a plain 32-bit constant; then *bits is its value. */
bool module_constant(const module *module, uint32_t id, uint32_t *bits);

/* Copies a function under `id`. `ids` maps each id of the original's module to one of `to`, or to 0 for one
 * that stays as it is; the function's own results are added to it. */
instruction *function_copy(module *to, const instruction *original, uint32_t id, uint32_t *ids);

/* Calls `edit` for each instruction of each function, before that is appended to `code`. */
void module_edit_code(module *module,
                      void (*edit)(struct module *module, instruction_list *code, instruction *each));

/* Drops the functions that main never reaches. Returns one that calls itself, if there is any, or NULL. */
const instruction *module_prune(module *module);

/* ---- retype.c ---- */

/* Gives global variables other types: `types` has the new pointer type by the id of each, or 0. What is
 * derived from them follows, and a function that is handed such a thing is copied. They may differ only in
 * their storage class, or in their image's type. */
void module_retype(module *module, const uint32_t *types);

/* The same for one variable's storage class. Either makes a new list of the globals. */
void module_move_variable(module *module, const instruction *variable, SpvStorageClass storage);

/* ---- notes.c ---- */

/* "" if it has none. A function's name ends where glslang begins to list its parameters. */
const char *instruction_name(const instruction *named);
void instruction_set_name(instruction *named, const char *name);

/* The text of an OpName or an OpMemberName; NULL for any other note. */
const char *note_text(const instruction *note);
void note_set_text(instruction *note, const char *text);

/* The OpMemberName of a struct's member, or NULL. */
instruction *member_name_note(const instruction *type, uint32_t member);

/* The note with this decoration, or NULL. Its value is operands[1]. */
instruction *instruction_decoration(const instruction *decorated, SpvDecoration decoration);
void instruction_decorate(instruction *decorated, operand_list decoration);

/* The first of that name, or NULL. */
instruction *instruction_named(instruction_list list, const char *name);

#endif
