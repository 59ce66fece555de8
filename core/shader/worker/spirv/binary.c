/* Between a module and its words. SPIRV-Tools knows the grammar, and so which operands are ids. */
#include "shader/worker/spirv/module.h"

#include "shader/worker/spirv/newer.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

static const char *objection_under(spirv_words binary, spirv_layouts layouts) {
  spv_context context = need(spvContextCreate(SPV_ENV_VULKAN_1_3));
  spv_validator_options options = need(spvValidatorOptionsCreate());
  spvValidatorOptionsSetUniformBufferStandardLayout(options, true);
  spvValidatorOptionsSetScalarBlockLayout(options, layouts.scalar);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, layouts.shared_scalar);
  spv_diagnostic problem = NULL;
  const char *objection = NULL;
  if (spvValidateWithOptions(context, options, &(spv_const_binary_t){binary.words, binary.count}, &problem)) {
    const char *why = problem ? problem->error : "";
    int length = (int)strcspn(why, "\n");
    /* A rule that depends on the stage is named on the second line. */
    const char *rule = strncmp(why + length, "\n[VUID", strlen("\n[VUID")) == 0 ? why + length + 1 : why;
    objection = TEXT("%.*s", (int)strcspn(rule, "\n"), rule);
  }
  spvDiagnosticDestroy(problem);
  spvValidatorOptionsDestroy(options);
  spvContextDestroy(context);
  return objection;
}

const char *spirv_objection(spirv_words binary, spirv_layouts *needed) {
  static const spirv_layouts choices[] = {{false, false}, {true, false}, {false, true}, {true, true}};
  const char *objection = "layout";
  binary = newer_stand_in(binary, FOR_VALIDATION);
  for (size_t i = 0; i < COUNT_OF(choices) && objection && strstr(objection, "layout"); i++)
    objection = objection_under(binary, *needed = choices[i]);
  return objection;
}

const char *spirv_capability_name(uint32_t capability) {
  const uint32_t words[] = {SpvMagicNumber, SPIRV_1_4, 0, 1, 0, 2 << SpvWordCountShift | SpvOpCapability,
                            capability};
  spv_context context = need(spvContextCreate(SPV_ENV_UNIVERSAL_1_6));
  spv_text text = NULL;
  spv_diagnostic problem = NULL;
  spvBinaryToText(context, words, COUNT_OF(words), SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, &problem);
  const char *operand = text ? strrchr(text->str, ' ') : NULL;
  const char *name = operand ? TEXT("%.*s", (int)strcspn(operand + 1, "\n"), operand + 1) : NULL;
  spvTextDestroy(text);
  spvDiagnosticDestroy(problem);
  spvContextDestroy(context);
  return name;
}

typedef struct reader {
  module *module;
  instruction_list *notes; /* by id: those that wait for the instruction that they describe */
  instruction *function;   /* the one being read */
  const uint32_t *entry;
  uint32_t main;
  const uint32_t *words, *masked; /* the real ones, and those that SPIRV-Tools parses */
  const uint32_t *next;           /* among the real ones: after the last instruction */
} reader;

static spv_result_t on_header(void *data, spv_endianness_t endianness, uint32_t magic, uint32_t version,
                              uint32_t generator, uint32_t bound, uint32_t schema) {
  (void)endianness, (void)magic, (void)generator, (void)schema;
  reader *self = data;
  self->module->version = version;
  while (self->module->ids.count < bound)
    module_reserve_id(self->module);
  return SPV_SUCCESS;
}

static bool names_an_id(spv_operand_type_t type) {
  return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
         type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

static instruction *convert(const spv_parsed_instruction_t *parsed) {
  uint32_t first = 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
  instruction *made = NEW(instruction, 1);
  made->op = (SpvOp)parsed->opcode;
  made->type = parsed->type_id;
  made->id = parsed->result_id;
  made->count = parsed->num_words - first;
  made->operands = COPY(parsed->words + first, made->count);
  made->is_id = NEW(bool, made->count);
  for (uint32_t i = 0; i < parsed->num_operands; i++)
    if (names_an_id(parsed->operands[i].type))
      made->is_id[parsed->operands[i].offset - first] = true;
  return made;
}

static instruction *convert_newer(const uint32_t *at, newer_form form) {
  uint32_t first = 1u + form.has_type + form.has_result;
  instruction *made = NEW(instruction, 1);
  made->op = words_opcode(at);
  made->type = form.has_type ? at[1] : 0;
  made->id = form.has_result ? at[first - 1] : 0;
  made->count = words_length(at) - first;
  made->operands = COPY(at + first, made->count);
  made->is_id = NEW(bool, made->count);
  for (uint32_t i = 0; i < form.id_count; i++)
    made->is_id[form.first_id + i] = true;
  return made;
}

/* In the copy, each word of a newer instruction is an OpNop. */
static const uint32_t *mask_newer(spirv_words binary) {
  uint32_t *masked = COPY(binary.words, binary.count);
  FOR_EACH_IN_WORDS(at, binary)
    for (uint32_t i = newer_form_of(at, &(newer_form){0}) ? words_length(at) : 0; i > 0; i--)
      masked[at - binary.words + i - 1] = 1 << SpvWordCountShift | SpvOpNop;
  return masked;
}

static uint32_t take_target(instruction *note) {
  note->count--;
  note->is_id++;
  return *note->operands++;
}

/* Where an instruction belongs; NULL for one that is not kept. */
static instruction_list *place_of(reader *self, instruction *read) {
  switch (read->op) {
  case SpvOpCapability:
  case SpvOpExtension:
  case SpvOpMemoryModel:
    return &self->module->requirements;
  case SpvOpEntryPoint:
    return NULL;
  case SpvOpExecutionMode:
  case SpvOpExecutionModeId:
    return take_target(read) == self->main ? &self->module->modes : NULL;
  case SpvOpName:
  case SpvOpMemberName:
  case SpvOpDecorate:
  case SpvOpMemberDecorate:
    return &self->notes[take_target(read)];
  case SpvOpSource:
  case SpvOpSourceExtension:
  case SpvOpModuleProcessed:
    return NULL;
  case SpvOpFunction:
    self->function = read;
    return &self->module->functions;
  default:
    return self->function ? &self->function->body : &self->module->globals;
  }
}

static void add_instruction(reader *self, instruction *read) {
  if (read->id)
    read->notes = self->notes[read->id];
  instruction_list *list = place_of(self, read);
  if (list)
    module_define(self->module, list, read, read->id);
}

static spv_result_t on_instruction(void *data, const spv_parsed_instruction_t *parsed) {
  reader *self = data;
  const uint32_t *real = self->words + (parsed->words - self->masked);
  if (real < self->next)
    return SPV_SUCCESS;
  self->next = real + words_length(real);
  newer_form form;
  bool is_newer = parsed->opcode == SpvOpNop && newer_form_of(real, &form);
  instruction *read = is_newer ? convert_newer(real, form) : convert(parsed);
  if (real == self->entry)
    self->module->entry = read;
  add_instruction(self, read);
  return SPV_SUCCESS;
}

module *module_read_entry(spirv_words binary, const uint32_t *entry) {
  reader self = {.module = module_create(),
                 .notes = NEW(instruction_list, binary.words[SPIRV_BOUND_WORD]),
                 .entry = entry,
                 .main = entry[2],
                 .words = binary.words,
                 .masked = mask_newer(binary),
                 .next = binary.words};
  spv_context context = need(spvContextCreate(SPV_ENV_VULKAN_1_3));
  spv_result_t result =
      spvBinaryParse(context, &self, self.masked, binary.count, on_header, on_instruction, NULL);
  spvContextDestroy(context);
  if (result != SPV_SUCCESS)
    return NULL;
  self.module->model = (SpvExecutionModel)entry[1];
  self.module->main = module_find(self.module, self.main);
  return self.module;
}

module *module_read(spirv_words binary) {
  FOR_EACH_IN_WORDS(at, binary)
    if (words_opcode(at) == SpvOpEntryPoint)
      return module_read_entry(binary, at);
  return NULL;
}

/* `target` stands before the operands, as a result's id does. */
static void write_instruction(word_list *out, const instruction *written, uint32_t target) {
  uint32_t length = 1 + (written->type != 0) + (target != 0) + written->count;
  *APPEND(*out) = length << SpvWordCountShift | written->op;
  if (written->type)
    *APPEND(*out) = written->type;
  if (target)
    *APPEND(*out) = target;
  for (uint32_t i = 0; i < written->count; i++)
    *APPEND(*out) = written->operands[i];
}

static void write_those(word_list *out, instruction_list list, SpvOp op) {
  FOR_EACH_INSTRUCTION(each, list)
    if (each->op == op)
      write_instruction(out, each, each->id);
}

/* An entry point lists its inputs and outputs, and from SPIR-V 1.4 on all the global variables that it may
 * use. */
static bool is_interface(const module *module, const instruction *global) {
  return global->op == SpvOpVariable &&
         (module->version >= SPIRV_1_4 || global->operands[0] == SpvStorageClassInput ||
          global->operands[0] == SpvStorageClassOutput);
}

static void write_entry_point(word_list *out, const module *module) {
  uint32_t start = out->count, name[2] = {0};
  memcpy(name, "main", sizeof "main");
  operand_list head = LITERALS(module->model, module->main->id, name[0], name[1]);
  write_instruction(out, instruction_create(SpvOpEntryPoint, 0, head), 0);
  FOR_EACH_INSTRUCTION(each, module->globals)
    if (is_interface(module, each))
      *APPEND(*out) = each->id;
  out->items[start] = (out->count - start) << SpvWordCountShift | SpvOpEntryPoint;
}

static void write_notes(word_list *out, instruction_list list, bool names) {
  FOR_EACH_INSTRUCTION(each, list) {
    FOR_EACH_INSTRUCTION(note, each->notes)
      if ((note_text(note) != NULL) == names)
        write_instruction(out, note, each->id);
    write_notes(out, each->body, names);
  }
}

static void write_definitions(word_list *out, instruction_list list) {
  FOR_EACH_INSTRUCTION(each, list) {
    if (each->op != SpvOpExtInstImport && each->op != SpvOpString)
      write_instruction(out, each, each->id);
    write_definitions(out, each->body);
  }
}

/* SPIR-V fixes the order of these sections. */
spirv_words module_write(const module *module) {
  word_list out = {0};
  const uint32_t header[SPIRV_HEADER_WORDS] = {SpvMagicNumber, module->version, 0, module->ids.count, 0};
  for (size_t i = 0; i < SPIRV_HEADER_WORDS; i++)
    *APPEND(out) = header[i];
  write_those(&out, module->requirements, SpvOpCapability);
  write_those(&out, module->requirements, SpvOpExtension);
  write_those(&out, module->globals, SpvOpExtInstImport);
  write_those(&out, module->requirements, SpvOpMemoryModel);
  write_entry_point(&out, module);
  FOR_EACH_INSTRUCTION(mode, module->modes)
    write_instruction(&out, mode, module->main->id);
  write_those(&out, module->globals, SpvOpString);
  write_notes(&out, module->globals, true);
  write_notes(&out, module->functions, true);
  write_notes(&out, module->globals, false);
  write_notes(&out, module->functions, false);
  write_definitions(&out, module->globals);
  write_definitions(&out, module->functions);
  return (spirv_words){out.items, out.count};
}
