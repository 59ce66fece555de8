/* Matching a pass's binds, by name, to what its shader declares. */
#include "graph/declare.h"
#include "graph/list.h"
#include "graph/optional.h"

#include <math.h>
#include <string.h>

/* Up to this many binds, a search is faster than a map. */
enum { FEW_BINDS = 32 };

typedef struct bind_index {
  const weft_bind *binds;
  uint32_t count;
  name_map places; /* from 1; empty if they are few */
} bind_index;

typedef struct binder {
  weft_graph *graph;
  graph_pass *pass;
  graph_call *call;
  use_list *uses;
  bind_index of_pass, of_draw;
} binder;

static const struct {
  const char *name;
  value_source source;
} BUILT_INS[] = {{"weft_frame", VALUE_FRAME},
                 {"weft_time", VALUE_TIME},
                 {"weft_delta", VALUE_DELTA},
                 {"weft_mouse", VALUE_MOUSE},
                 {"weft_headroom", VALUE_HEADROOM}};

static const char *const SCALAR_NAMES[] = {"float", "int", "uint"};

const weft_bind *binds_find(const weft_bind *binds, uint32_t count, const char *name) {
  for (uint32_t i = 0; name && i < count; i++)
    if (binds[i].name[0] == name[0] && strcmp(binds[i].name, name) == 0)
      return &binds[i];
  return NULL;
}

static bind_index index_binds(arena *arena, const weft_bind *binds, uint32_t count) {
  bind_index index = {.binds = binds, .count = count};
  for (uint32_t i = 0; count > FEW_BINDS && i < count; i++)
    names_add(&index.places, arena, binds[i].name, i + 1);
  return index;
}

static inline const weft_bind *find_among(const bind_index *index, const char *name) {
  if (index->count <= FEW_BINDS || !name)
    return binds_find(index->binds, index->count, name);
  uint32_t place = names_find(&index->places, name);
  return place ? &index->binds[place - 1] : NULL;
}

static inline weft_bind *find_bind(const binder *binder, const char *name) {
  const weft_bind *bind = binder->of_draw.count ? find_among(&binder->of_draw, name) : NULL;
  return (weft_bind *)(bind ? bind : find_among(&binder->of_pass, name)); /* the graph's own copy */
}

static void guess_from_program(name_guess *guess, const program *program) {
  for (uint32_t i = 0; i < program->constant_count; i++)
    guess_consider(guess, program->constants[i].name);
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    guess_consider(guess, slot->name);
    for (uint32_t i = 0; i < slot->uniform_count; i++)
      guess_consider(guess, slot->uniforms[i].name);
  }
}

/* The declared name that a stray bind was probably meant for, or NULL. */
static const char *meant_name(const graph_shader *shader, const weft_bind *bind) {
  name_guess guess = {.wanted = bind->name};
  for (uint32_t i = 0; i < shader->desc.declaration_count; i++)
    guess_consider(&guess, shader->desc.declarations[i].name);
  guess_from_program(&guess, shader->program);
  return guess.best;
}

static void report_unknown(weft_graph *graph, graph_pass *pass, const weft_bind *bind) {
  const graph_shader *shader = &graph->shaders.items[pass->shader];
  const char *meant = graph->problems.count < GRAPH_MAX_PROBLEMS ? meant_name(shader, bind) : NULL;
  pass_report(graph, pass, WEFT_UNKNOWN_BINDING, "binds \"%s\", which its shader does not declare; %s%s%s",
              bind->name, meant ? "did you mean \"" : "declare it or remove it from bind", meant ? meant : "",
              meant ? "\"?" : "");
}

/* The passes and draws of one shader mostly bind the same names in the same order, and comparing a name with
 * the last list's costs less than looking it up. */
static void check_known(weft_graph *graph, graph_pass *pass, const weft_bind *binds, uint32_t count) {
  graph_shader *shader = &graph->shaders.items[pass->shader];
  bool all = true;
  for (uint32_t i = 0; i < count; i++) {
    bool is_usual = i < shader->usual_count && strcmp(shader->usual_binds[i].name, binds[i].name) == 0;
    if (is_usual || shader_declares(shader, binds[i].name) ||
        program_lists_element(shader->program, binds[i].name) || bind_is_optional(&binds[i]))
      continue;
    report_unknown(graph, pass, &binds[i]);
    all = false;
  }
  if (all && count) {
    shader->usual_binds = binds;
    shader->usual_count = count;
  }
}

static bool uniform_holds(const program_uniform *uniform, double number) {
  if (uniform->scalar == SCALAR_FLOAT)
    return true;
  double half = (double)((uint64_t)1 << (8 * uniform->scalar_bytes - 1));
  double lowest = uniform->scalar == SCALAR_INT ? -half : 0;
  return number >= lowest && number < lowest + 2 * half && number == floor(number);
}

/* Numbers come as doubles, so one this large may have lost its low bits on the way. */
static bool may_be_rounded(const program_uniform *uniform, double number) {
  return uniform->scalar != SCALAR_FLOAT && uniform->scalar_bytes == 8 && fabs(number) >= 0x1p53;
}

weft_status graph_check_numbers(const graph_pass *pass, const program_uniform *uniform, const double *numbers,
                                uint32_t count, weft_error *error) {
  if (count != uniform_numbers(uniform))
    return fail(error, WEFT_TYPE_MISMATCH, pass->desc.origin,
                "pass \"%s\" binds %u number%s to \"%s\", which needs %u", pass->desc.name, count,
                count == 1 ? "" : "s", uniform->name, uniform_numbers(uniform));
  for (uint32_t i = 0; i < count; i++)
    if (may_be_rounded(uniform, numbers[i]))
      return fail(error, WEFT_TYPE_MISMATCH, pass->desc.origin,
                  "pass \"%s\" binds %.10g to \"%s\", but a bound integer is exact only below 2^53; bind its "
                  "halves to two 32-bit integers, or put it in a typed buffer",
                  pass->desc.name, numbers[i], uniform->name);
    else if (!uniform_holds(uniform, numbers[i]))
      return fail(error, WEFT_TYPE_MISMATCH, pass->desc.origin,
                  "pass \"%s\" binds %.10g to \"%s\", which holds only whole numbers that fit in a %u-bit %s",
                  pass->desc.name, numbers[i], uniform->name, 8 * uniform->scalar_bytes,
                  SCALAR_NAMES[uniform->scalar]);
  return WEFT_OK;
}

static bool value_from_bind(const binder *binder, const weft_bind *bind, graph_value *value) {
  weft_graph *graph = binder->graph;
  weft_error problem;
  if (value->uniform->pointer.is_pointer) /* the bind is the graph's own copy */
    return pass_bind_pointer(graph, binder->pass, binder->uses, (weft_bind *)bind, value);
  if (bind->variable.id - 1 < graph->variable_count) {
    value->source = VALUE_VARIABLE;
    value->index = bind->variable.id - 1;
    return true;
  }
  bool fresh = bind->fresh.id - 1 < graph->resources.count;
  if (!fresh && !bind->numbers) {
    if (bind->view.resource.id || !graph->problems.count)
      pass_report(graph, binder->pass, WEFT_TYPE_MISMATCH, "binds %s to \"%s\", which needs numbers",
                  bind->view.resource.id ? "a resource" : "nothing of this graph", bind->name);
    binder->pass->broken = true;
    return false;
  }
  if (graph_check_numbers(binder->pass, value->uniform, fresh ? &(double){1} : bind->numbers,
                          fresh ? 1 : bind->count, &problem)) {
    weft_graph_note(graph, &problem);
    binder->pass->broken = true;
    return false;
  }
  value->numbers = bind->numbers;
  if (fresh) {
    value->source = VALUE_FRESH;
    value->index = bind->fresh.id - 1;
    graph->resources.items[value->index].fresh_bound = true;
  }
  return true;
}

static bool value_from_built_in(graph_value *value) {
  for (size_t i = 0; i < COUNT_OF(BUILT_INS); i++)
    if (!strcmp(BUILT_INS[i].name, value->uniform->name) && uniform_numbers(value->uniform) <= 4) {
      value->source = BUILT_INS[i].source;
      return true;
    }
  return false;
}

static const weft_bind *find_uniform_bind(const binder *binder, const program_uniform *uniform) {
  const weft_bind *named = find_bind(binder, uniform->name);
  const weft_bind *aliased = uniform->alias ? find_bind(binder, uniform->alias) : NULL;
  if (!named || !aliased)
    return named ? named : aliased;
  bool is_of_draw = find_among(&binder->of_draw, named->name);
  if (is_of_draw != (find_among(&binder->of_draw, aliased->name) != NULL))
    return is_of_draw ? named : aliased;
  return strlen(named->name) > strlen(aliased->name) ? named : aliased;
}

/* A cbuffer may have the name of one of its members, which numbers, or a pointer's buffer, are then meant
 * for. */
static bool is_for_a_member(const program_slot *slot, const weft_bind *bind) {
  for (uint32_t i = 0; i < slot->uniform_count; i++)
    if ((!bind->view.resource.id || slot->uniforms[i].pointer.is_pointer) &&
        strcmp(slot->uniforms[i].name, bind->name) == 0)
      return true;
  return false;
}

static void bind_uniforms(const binder *binder, uint32_t index) {
  const program_slot *slot = &binder->pass->program->slots[index];
  for (const program_uniform *uniform = slot->uniforms; uniform < slot->uniforms + slot->uniform_count;
       uniform++) {
    graph_value value = {.uniform = uniform, .slot = index, .binder = binder->pass};
    const weft_bind *bind = find_uniform_bind(binder, uniform);
    if (bind ? value_from_bind(binder, bind, &value) : uniform->active && value_from_built_in(&value)) {
      if (uniform->active)
        binder->call->values[binder->call->value_count++] = value;
    } else if (!bind && uniform->active) {
      pass_report_unbound(binder->graph, binder->pass, uniform->name);
    }
  }
}

static void bind_call(const binder *binder) {
  const program *program = binder->pass->program;
  graph_call *call = binder->call;
  uint32_t active = 0;
  bool has_samplers = false;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    has_samplers |= slot->kind == SLOT_SEPARATE_SAMPLER;
    for (uint32_t i = 0; i < slot->uniform_count; i++)
      active += slot->uniforms[i].active;
  }
  call->bound = ARENA_NEW(&binder->graph->arena, const weft_bind *, program->slot_count);
  call->values = ARENA_NEW(&binder->graph->arena, graph_value, active);
  for (uint32_t i = 0; call->bound && call->values && i < program->slot_count; i++) {
    const program_slot *slot = &program->slots[i];
    if (slot->list.is_list)
      continue;
    weft_bind *bind = *slot->name ? find_bind(binder, slot->name) : NULL;
    if (!bind && *slot->name)
      bind = find_bind(binder, slot->block_name);
    if (bind && !is_for_a_member(slot, bind))
      call->bound[i] = pass_check_no_pointers(binder->graph, binder->pass, slot, bind) &&
                               pass_bind_slot(binder->graph, binder->pass, binder->uses, slot, bind)
                           ? bind
                           : NULL;
    else if (slot->kind == SLOT_UNIFORM_BLOCK)
      bind_uniforms(binder, i);
    else if (slot->stages && slot->kind != SLOT_SEPARATE_SAMPLER)
      pass_report_unbound(binder->graph, binder->pass, slot->name);
  }
  if (has_samplers)
    pass_settle_samplers(binder->graph, binder->pass, call);
}

static void bind_constant(const binder *binder, const program_constant *constant) {
  weft_graph *graph = binder->graph;
  graph_pass *pass = binder->pass;
  const weft_bind *bind = find_among(&binder->of_pass, constant->name);
  bool misplaced = bind && !bind->numbers;
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    misplaced |= binds_find(call->draw.binds, call->draw.bind_count, constant->name) != NULL;
  program_uniform scalar = {.name = constant->name,
                            .scalar = constant->scalar,
                            .scalar_bytes = 4,
                            .rows = 1,
                            .columns = 1,
                            .elements = 1};
  weft_error problem;
  if (misplaced) {
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "must give the constant \"%s\" one fixed number for all its draws", constant->name);
  } else if (bind && graph_check_numbers(pass, &scalar, bind->numbers, bind->count, &problem)) {
    weft_graph_note(graph, &problem);
    pass->broken = true;
  } else if (bind && constant->most && (bind->numbers[0] < 1 || bind->numbers[0] > constant->most)) {
    pass_report(
        graph, pass, WEFT_BAD_VALUE,
        "sets \"%s\" to %.10g, but it is the length of an array of uniforms that has room for 1 to %u",
        constant->name, bind->numbers[0], constant->most);
  } else if (bind && LIST_EXTEND(&graph->arena, pass->constants)) {
    graph_constant *set = &pass->constants.items[pass->constants.count - 1];
    float single = (float)bind->numbers[0];
    *set = (graph_constant){constant->id,
                            constant->scalar == SCALAR_FLOAT ? 0 : (uint32_t)(int64_t)bind->numbers[0]};
    if (constant->scalar == SCALAR_FLOAT)
      memcpy(&set->bits, &single, sizeof single);
  }
}

void pass_bind(weft_graph *graph, graph_pass *pass, use_list *uses) {
  binder binder = {.graph = graph, .pass = pass, .uses = uses};
  if (pass->has_optional)
    pass_settle_optional(graph, pass);
  binder.of_pass = index_binds(&graph->arena, pass->binds, pass->bind_count);
  for (uint32_t i = 0; i < pass->program->constant_count; i++)
    bind_constant(&binder, &pass->program->constants[i]);
  if (pass->program->has_lists)
    pass_bind_lists(graph, pass, uses);
  for (graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++) {
    check_known(graph, pass, call->draw.binds, call->draw.bind_count);
    if (call == pass->calls)
      check_known(graph, pass, pass->binds, pass->bind_count);
    binder.call = call;
    binder.of_draw = index_binds(&graph->arena, call->draw.binds, call->draw.bind_count);
    bind_call(&binder);
  }
  if (pass->program->has_lists)
    pass_fill_sampler_table(graph, pass);
}
