/* Matching a pass's binds, by name, to what its shader declares. */
#include "graph/declare.h"

#include <stdio.h>
#include <string.h>

typedef struct binder {
  weft_graph *graph;
  graph_pass *pass;
  graph_call *call;
  use_list *uses;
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

static weft_bind *find_among(const weft_bind *binds, uint32_t count, const char *name) {
  for (uint32_t i = 0; name && i < count; i++)
    if (binds[i].name[0] == name[0] && strcmp(binds[i].name, name) == 0)
      return (weft_bind *)&binds[i]; /* the graph's own copy */
  return NULL;
}

static weft_bind *find_bind(const binder *binder, const char *name) {
  weft_bind *bind = find_among(binder->call->draw.binds, binder->call->draw.bind_count, name);
  return bind ? bind : find_among(binder->pass->binds, binder->pass->bind_count, name);
}

static bool program_declares(const program *program, const char *name, name_guess *guess) {
  for (uint32_t i = 0; i < program->constant_count; i++) {
    if (!strcmp(program->constants[i].name, name))
      return true;
    if (guess)
      guess_consider(guess, program->constants[i].name);
  }
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    if (!strcmp(slot->name, name) || (slot->block_name && !strcmp(slot->block_name, name)))
      return true;
    if (guess)
      guess_consider(guess, slot->name);
    for (uint32_t i = 0; i < slot->uniform_count; i++) {
      if (!strcmp(slot->uniforms[i].name, name))
        return true;
      if (guess)
        guess_consider(guess, slot->uniforms[i].name);
    }
  }
  return false;
}

/* The declared name that a stray bind was probably meant for, or NULL. */
static const char *meant_name(const graph_shader *shader, const weft_bind *bind) {
  name_guess guess = {.wanted = bind->name};
  for (uint32_t i = 0; i < shader->desc.declaration_count; i++)
    guess_consider(&guess, shader->desc.declarations[i].name);
  return program_declares(shader->program, bind->name, &guess) ? NULL : guess.best;
}

static void check_known(weft_graph *graph, graph_pass *pass, const weft_bind *binds, uint32_t count) {
  for (const weft_bind *bind = binds; bind < binds + count; bind++) {
    if (program_declares(pass->program, bind->name, NULL))
      continue;
    const char *meant = meant_name(&graph->shaders.items[pass->shader], bind);
    pass_report(graph, pass, WEFT_UNKNOWN_BINDING, "binds \"%s\", which its shader does not declare; %s%s%s",
                bind->name, meant ? "did you mean \"" : "declare it or remove it from bind",
                meant ? meant : "", meant ? "\"?" : "");
  }
}

static void report_unbound(const binder *binder, const char *name) {
  const weft_shader_desc *shader = &binder->graph->shaders.items[binder->pass->shader].desc;
  char place[300] = "";
  size_t stem = strcspn(name, "[.");
  for (uint32_t i = 0; i < shader->declaration_count && !*place; i++) {
    const weft_declaration *declared = &shader->declarations[i];
    if (!declared->origin.file || strlen(declared->name) != stem || strncmp(declared->name, name, stem) != 0)
      continue;
    const char *slash = strrchr(declared->origin.file, '/');
    snprintf(place, sizeof place, " (%s:%d)", slash ? slash + 1 : declared->origin.file,
             declared->origin.line);
  }
  pass_report(binder->graph, binder->pass, WEFT_UNBOUND, "needs \"%s\"%s; add it to bind", name, place);
}

/* What is wrong with giving this image to this slot, as the end of a sentence; NULL if nothing. */
static const char *image_misfit(const program_slot *slot, const graph_resource *image, weft_view view) {
  static const char *const wanted[] = {"which the shader must declare with no `i` or `u` prefix",
                                       "which the shader must declare with the `i` prefix, as in isampler2D",
                                       "which the shader must declare with the `u` prefix, as in usampler2D"};
  if (slot->scalar != format_scalar(image->format))
    return wanted[format_scalar(image->format)];
  if ((slot->shape == SHAPE_3D) != image->volume)
    return image->volume ? "which is 3D, unlike the declaration" : "which is not 3D; give it `slices`";
  if (slot->shape == SHAPE_CUBE && (!image->cube || (slot->arrayed ? view.layers % 6 : view.layers != 6)))
    return "which is not a whole cube";
  if (slot->shape == SHAPE_2D && !slot->arrayed && view.layers > 1)
    return "which has several layers; pick one with :layer(n), or declare an array or cube type";
  if (slot->multisampled != (image->samples > 1))
    return slot->multisampled ? "which is not multisampled" : "which is multisampled; resolve it with a blit";
  if (slot->shadow && !resource_is_depth(image))
    return "which holds no depth for a shadow sampler to compare";
  if (slot->kind == SLOT_IMAGE && !weft_format_describe(image->format)->qualifier)
    return "which cannot be a storage image; use a sampler to read it, and a filter or render pass to write "
           "it";
  if (slot->kind == SLOT_IMAGE && slot->has_format && slot->format != image->format)
    return "which is not the format that the shader's layout qualifier names";
  return NULL;
}

static bool check_resource(const binder *binder, const program_slot *slot, weft_bind *bind) {
  weft_graph *graph = binder->graph;
  bool wants_image = slot->kind == SLOT_SAMPLER || slot->kind == SLOT_IMAGE;
  const char *wanted = wants_image ? "an image" : "a buffer";
  if (bind->numbers || bind->variable.id || bind->fresh.id) {
    pass_report(graph, binder->pass, WEFT_TYPE_MISMATCH, "binds a value to \"%s\", which needs %s",
                bind->name, wanted);
    return false;
  }
  if (!pass_resolve_view(graph, binder->pass, &bind->view))
    return false;
  const graph_resource *resource = graph_viewed(graph, bind->view);
  const char *misfit = wants_image && !resource->is_buffer ? image_misfit(slot, resource, bind->view) : NULL;
  if (resource->is_buffer == wants_image)
    pass_report(graph, binder->pass, WEFT_TYPE_MISMATCH, "binds the %s \"%s\" to \"%s\", which needs %s",
                resource->is_buffer ? "buffer" : "image", resource->name, bind->name, wanted);
  else if (misfit)
    pass_report(graph, binder->pass, WEFT_TYPE_MISMATCH, "binds to \"%s\" the %s image \"%s\", %s",
                bind->name, weft_format_describe(resource->format)->name, resource->name, misfit);
  else if (!wants_image && resource->bytes < slot->bytes)
    pass_report(graph, binder->pass, WEFT_TYPE_MISMATCH,
                "binds \"%s\", of %llu bytes, to \"%s\", which needs at least %u", resource->name,
                (unsigned long long)resource->bytes, bind->name, slot->bytes);
  else if ((unsigned)bind->filter > WEFT_FILTER_NEAREST || (unsigned)bind->wrap > WEFT_WRAP_BORDER ||
           (unsigned)bind->compare > WEFT_COMPARE_NEVER)
    pass_report(graph, binder->pass, WEFT_BAD_VALUE, "binds \"%s\" with an unknown sampler setting",
                bind->name);
  else
    return true;
  return false;
}

static void bind_resource(const binder *binder, uint32_t index, weft_bind *bind) {
  static const use_kind kinds[] = {[SLOT_SAMPLER] = USE_SAMPLED,
                                   [SLOT_IMAGE] = USE_STORAGE,
                                   [SLOT_STORAGE_BLOCK] = USE_STORAGE,
                                   [SLOT_UNIFORM_BLOCK] = USE_UNIFORM,
                                   [SLOT_ATTRIBUTE] = USE_ATTRIBUTE};
  const program_slot *slot = &binder->pass->program->slots[index];
  if (!check_resource(binder, slot, bind))
    return;
  if (slot->kind != SLOT_SAMPLER)
    bind->view.mips = 1;
  binder->call->bound[index] = bind;
  /* What is declared and bound counts as used even if no statement touches it. */
  uint32_t fallback = 1u << (binder->pass->type == PASS_COMPUTE ? STAGE_COMPUTE : STAGE_FRAGMENT);
  bool storage = kinds[slot->kind] == USE_STORAGE, writes = storage && slot->writes;
  pass_add_use(binder->graph, binder->pass, binder->uses, bind->view,
               (graph_use){.kind = (uint8_t)kinds[slot->kind],
                           .stages = (uint8_t)(slot->stages ? slot->stages : fallback),
                           .reads = !writes || slot->reads,
                           .writes = writes,
                           .covers = writes && bind->covers});
}

weft_status graph_check_numbers(const graph_pass *pass, const program_uniform *uniform, const double *numbers,
                                uint32_t count, weft_error *error) {
  if (count != uniform_numbers(uniform))
    return fail(error, WEFT_TYPE_MISMATCH, pass->desc.origin,
                "pass \"%s\" binds %u number%s to \"%s\", which needs %u", pass->desc.name, count,
                count == 1 ? "" : "s", uniform->name, uniform_numbers(uniform));
  for (uint32_t i = 0; i < count; i++)
    if (!scalar_holds(uniform->scalar, numbers[i]))
      return fail(error, WEFT_TYPE_MISMATCH, pass->desc.origin,
                  "pass \"%s\" binds %.10g to \"%s\", which holds only whole numbers that fit in a%s %s",
                  pass->desc.name, numbers[i], uniform->name, uniform->scalar == SCALAR_INT ? "n" : "",
                  SCALAR_NAMES[uniform->scalar]);
  return WEFT_OK;
}

static bool value_from_bind(const binder *binder, const weft_bind *bind, graph_value *value) {
  weft_graph *graph = binder->graph;
  weft_error problem;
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

static void bind_uniforms(const binder *binder, uint32_t index) {
  const program_slot *slot = &binder->pass->program->slots[index];
  for (const program_uniform *uniform = slot->uniforms; uniform < slot->uniforms + slot->uniform_count;
       uniform++) {
    graph_value value = {.uniform = uniform, .slot = index};
    const weft_bind *bind = find_bind(binder, uniform->name);
    if (bind ? value_from_bind(binder, bind, &value) : uniform->active && value_from_built_in(&value)) {
      if (uniform->active)
        binder->call->values[binder->call->value_count++] = value;
    } else if (!bind && uniform->active) {
      report_unbound(binder, uniform->name);
    }
  }
}

static void bind_call(const binder *binder) {
  const program *program = binder->pass->program;
  graph_call *call = binder->call;
  uint32_t active = 0;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++)
    for (uint32_t i = 0; i < slot->uniform_count; i++)
      active += slot->uniforms[i].active;
  call->bound = ARENA_NEW(&binder->graph->arena, const weft_bind *, program->slot_count);
  call->values = ARENA_NEW(&binder->graph->arena, graph_value, active);
  for (uint32_t i = 0; call->bound && call->values && i < program->slot_count; i++) {
    const program_slot *slot = &program->slots[i];
    weft_bind *bind = *slot->name ? find_bind(binder, slot->name) : NULL;
    if (!bind && *slot->name)
      bind = find_bind(binder, slot->block_name);
    if (bind)
      bind_resource(binder, i, bind);
    else if (slot->kind == SLOT_UNIFORM_BLOCK)
      bind_uniforms(binder, i);
    else if (slot->stages)
      report_unbound(binder, slot->name);
  }
}

static void bind_constant(weft_graph *graph, graph_pass *pass, const program_constant *constant) {
  const weft_bind *bind = find_among(pass->binds, pass->bind_count, constant->name);
  bool misplaced = bind && !bind->numbers;
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    misplaced |= find_among(call->draw.binds, call->draw.bind_count, constant->name) != NULL;
  program_uniform scalar = {
      .name = constant->name, .scalar = constant->scalar, .rows = 1, .columns = 1, .elements = 1};
  weft_error problem;
  if (misplaced) {
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "must give the constant \"%s\" one fixed number for all its draws", constant->name);
  } else if (bind && graph_check_numbers(pass, &scalar, bind->numbers, bind->count, &problem)) {
    weft_graph_note(graph, &problem);
    pass->broken = true;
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
  for (uint32_t i = 0; i < pass->program->constant_count; i++)
    bind_constant(graph, pass, &pass->program->constants[i]);
  for (graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++) {
    check_known(graph, pass, call->draw.binds, call->draw.bind_count);
    if (call == pass->calls)
      check_known(graph, pass, pass->binds, pass->bind_count);
    bind_call(&(binder){graph, pass, call, uses});
  }
}
