#include "shader/worker/spirv/link.h"

#include "shader/worker/alias.h"

#include <string.h>

/* One module on its way into the whole. */
typedef struct addition {
  linker *linker;
  module *whole;
  const module *from;
  name_map imports, exports; /* places among `symbols` by name, from 1 */
  const weft_symbol *symbols;
  uint32_t *ids;    /* in the whole, by id in `from` */
  uint32_t *places; /* of its loose uniforms in the whole's block */
  uint32_t first;   /* the lowest id that it adds to the whole */
  bool *begun;      /* by id in `from`: the globals that are added, or on their way */
} addition;

static uint32_t claim(name_map *map, const char *key, uint32_t value) {
  uint32_t holder = names_add(map, &job_memory, key, value);
  if (!holder)
    abort();
  return holder;
}

static const char *link_name(const addition *self, const name_map *map, const instruction *named) {
  uint32_t place = names_find(map, instruction_name(named));
  return place ? self->symbols[place - 1].link_name : NULL;
}

static bool same_words(const instruction *a, const instruction *b) {
  return a->op == b->op && a->count == b->count &&
         !memcmp(a->operands, b->operands, a->count * sizeof(uint32_t));
}

/* The first module's memory model, and its value for each execution mode, stand for all. But any
 * module may bring buffer addresses. */
static bool says_the_same(const instruction *a, const instruction *b) {
  if (a->op == b->op && a->op == SpvOpExecutionMode)
    return a->operands[0] == b->operands[0];
  return a->op == b->op && (a->op == SpvOpMemoryModel || same_words(a, b));
}

static void add_missing(instruction_list *to, instruction_list from) {
  FOR_EACH_INSTRUCTION(each, from) {
    bool has = false;
    FOR_EACH_INSTRUCTION(held, *to) {
      has |= says_the_same(held, each);
      if (held->op == SpvOpMemoryModel && each->op == held->op &&
          each->operands[0] != SpvAddressingModelLogical)
        held->operands[0] = each->operands[0];
    }
    if (!has)
      *APPEND(*to) = each;
  }
}

static instruction *copy_global(addition *self, const instruction *global) {
  instruction *copy = instruction_copy(global);
  copy->type = self->ids[copy->type];
  for (uint32_t i = 0; i < copy->count; i++)
    if (copy->is_id[i])
      copy->operands[i] = self->ids[copy->operands[i]];
  alias_restore_notes(copy);
  return copy;
}

/* What it is known by in every module; NULL if it is this module's own. */
static const char *variable_key(const addition *self, const instruction *variable) {
  uint32_t storage = variable->operands[0];
  if (storage == SpvStorageClassPrivate || storage == SpvStorageClassWorkgroup) {
    const char *imported = link_name(self, &self->imports, variable);
    return imported ? imported : link_name(self, &self->exports, variable);
  }
  const char *name = instruction_name(variable);
  if (!name[0])
    name = instruction_name(module_pointee(self->from, variable));
  return name[0] ? TEXT("%s %u", alias_restore(name), storage) : NULL;
}

static weft_status add_variable(addition *self, const instruction *variable) {
  linker *linker = self->linker;
  const instruction *pointee = module_pointee(self->from, variable);
  if (loose_block_is(pointee)) {
    instruction *type = instruction_copy(pointee);
    alias_restore_notes(type);
    self->places = loose_block_add(&linker->uniforms, self->whole, self->from, type, self->ids);
    self->ids[variable->id] = linker->uniforms.variable;
    return WEFT_OK;
  }
  instruction *copy = copy_global(self, variable);
  const char *key = variable_key(self, variable);
  uint32_t id = module_reserve_id(self->whole);
  uint32_t holder = key ? claim(&linker->variables, key, id) : id;
  /* glslang declares a texture of HLSL twice if it is both compared and sampled. */
  if (holder >= self->first && holder != id && module_find(self->whole, holder)->type != copy->type &&
      module_element(self->from, module_pointee(self->from, variable))->op == SpvOpTypeImage)
    holder = id;
  self->ids[variable->id] = holder;
  if (holder == id)
    module_define(self->whole, &self->whole->globals, copy, id);
  else if (module_find(self->whole, holder)->type != copy->type)
    return fail(linker->error, WEFT_SHADER, NOWHERE,
                "\"%.*s\" has different types in two parts of the shader; make them agree",
                (int)strcspn(key, " "), key);
  return WEFT_OK;
}

/* glslang declares every buffer reference forward. Equal types can be shared only once their parts are, so
 * those come first here. */
static weft_status add_definition(addition *self, const instruction *global) {
  self->begun[global->id] = true;
  for (uint32_t i = 0; i < global->count; i++) {
    const instruction *part = global->is_id[i] ? module_find(self->from, global->operands[i]) : NULL;
    if (!part || self->ids[part->id])
      continue;
    if (self->begun[part->id])
      return fail(self->linker->error, WEFT_UNSUPPORTED, NOWHERE,
                  "Weft cannot link the type \"%s\", which points to itself; store an index there",
                  instruction_name(global));
    TRY(add_definition(self, part));
  }
  instruction *copy = copy_global(self, global);
  if (global->id)
    self->ids[global->id] = module_share(self->whole, copy);
  else
    module_define(self->whole, &self->whole->globals, copy, 0);
  return WEFT_OK;
}

static weft_status add_global(addition *self, const instruction *global) {
  if (global->op == SpvOpVariable)
    return add_variable(self, global);
  if (global->op == SpvOpTypeForwardPointer)
    global = module_find(self->from, global->operands[0]);
  return self->ids[global->id] ? WEFT_OK : add_definition(self, global);
}

static bool is_stub(const addition *self, const instruction *function) {
  FOR_EACH_INSTRUCTION(each, function->body)
    if (each->op == SpvOpFunctionCall)
      return !strcmp(instruction_name(module_find(self->from, each->operands[0])), WEFT_STUB_MARK);
  return false;
}

/* Overloads share a link name, so their types tell them apart. */
static uint32_t function_id(addition *self, const instruction *function) {
  bool stub = is_stub(self, function);
  const char *name = link_name(self, stub ? &self->imports : &self->exports, function);
  uint32_t id = module_reserve_id(self->whole);
  if (!name)
    return id;
  const char *mangled = alias_restore(note_text(function->notes.items[0]));
  const char *bracket = strchr(mangled, '('); /* main has none */
  id = claim(&self->linker->functions, TEXT("%s%s", name, bracket ? bracket : "("), id);
  claim(&self->linker->exports, name, id);
  return id;
}

/* glslang reaches a loose uniform only by an access chain whose first index is the member's. */
static void renumber_uniforms(const addition *self, const instruction *function) {
  FOR_EACH_INSTRUCTION(each, function->body) {
    uint32_t index;
    if (each->op == SpvOpAccessChain && each->operands[0] == self->linker->uniforms.variable &&
        module_constant(self->whole, each->operands[1], &index))
      each->operands[1] = module_uint(self->whole, self->places[index]);
  }
}

/* A stub holds the place of its function until a module defines that. */
static void add_function(addition *self, const instruction *function) {
  uint32_t id = self->ids[function->id];
  bool stub = is_stub(self, function);
  if (stub && module_find(self->whole, id))
    return;
  instruction *copy = function_copy(self->whole, function, id, self->ids);
  alias_restore_notes(copy);
  if (self->places)
    renumber_uniforms(self, copy);
  if (stub)
    *APPEND(self->linker->stubs) = copy;
}

weft_status linker_add(linker *linker, const module *added, const weft_symbol *symbols, uint32_t count) {
  module *whole = linker->whole;
  addition self = {.linker = linker, .whole = whole, .from = added, .symbols = symbols};
  self.first = whole->ids.count;
  self.ids = NEW(uint32_t, added->ids.count);
  self.begun = NEW(bool, added->ids.count);
  for (uint32_t i = 0; i < count; i++)
    claim(symbols[i].imported ? &self.imports : &self.exports, symbols[i].name, i + 1);
  add_missing(&whole->requirements, added->requirements);
  add_missing(&whole->modes, added->modes);
  FOR_EACH_INSTRUCTION(global, added->globals)
    TRY(add_global(&self, global));
  FOR_EACH_INSTRUCTION(function, added->functions)
    self.ids[function->id] = function_id(&self, function);
  FOR_EACH_INSTRUCTION(function, added->functions)
    add_function(&self, function);
  if (!whole->main) {
    whole->version = added->version;
    whole->model = added->model;
    whole->main = module_find(whole, self.ids[added->main->id]);
  }
  return WEFT_OK;
}

uint32_t linker_export(const linker *linker, const char *link_name) {
  return names_find(&linker->exports, link_name);
}

weft_status linker_finish(linker *linker) {
  module *whole = linker->whole;
  loose_block_finish(&linker->uniforms, whole);
  const instruction *recursive = module_prune(whole);
  if (recursive) {
    linker->culprit = instruction_name(recursive);
    return fail(linker->error, WEFT_SHADER, NOWHERE,
                "\"%s\" ends up calling itself, which a shader cannot do", linker->culprit);
  }
  bool *reached = NEW(bool, whole->ids.count);
  FOR_EACH_INSTRUCTION(function, whole->functions)
    reached[function->id] = true;
  FOR_EACH_INSTRUCTION(stub, linker->stubs) {
    if (reached[stub->id] && module_find(whole, stub->id) == stub) {
      linker->culprit = instruction_name(stub);
      return fail(linker->error, WEFT_SHADER, NOWHERE, "the function \"%s\" is called, but has no body",
                  linker->culprit);
    }
  }
  return WEFT_OK;
}
