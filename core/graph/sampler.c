/* Sampler settings, and the separate samplers of a call. */
#include "graph/sampler.h"

#include "graph/declare.h"
#include "graph/list.h"

#define FORMAT_FITS(id, ...)                                                                                 \
  _Static_assert(WEFT_FORMAT_##id < 64, "a graph_sampler has a bit for each format");
WEFT_FORMATS(FORMAT_FITS)

bool pass_check_sampler(weft_graph *graph, graph_pass *pass, const weft_bind *bind) {
  bool known = bind_filter(bind) >> SAMPLER_STEPS == 0 && (unsigned)bind->compare <= WEFT_COMPARE_NEVER &&
               bind_anisotropy(bind) <= SAMPLER_MOST_ANISOTROPY;
  for (int axis = 0; axis < SAMPLER_AXES; axis++)
    known &= (unsigned)bind_wrap(bind, axis) <= WEFT_WRAP_BORDER;
  if (bind_anisotropy(bind) > 1)
    pass_need(pass, FEATURE_ANISOTROPY);
  if (!known)
    pass_report(graph, pass, WEFT_BAD_VALUE, "binds \"%s\" with an unknown sampler setting", bind->name);
  else if (bind_filter(bind) != WEFT_FILTER_LINEAR && bind_anisotropy(bind) > 1)
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "binds \"%s\" with anisotropy and a nearest filter; anisotropy needs a linear one",
                bind->name);
  else
    return true;
  return false;
}

static bool samples(const program_slot *sampler, const program_slot *texture) {
  for (uint32_t i = 0; texture->kind == SLOT_TEXTURE && i < sampler->texture_count; i++)
    if (sampler->textures[i] == texture->binding)
      return true;
  return false;
}

/* A separate sampler on its way through the images that it samples. */
typedef struct meeting {
  weft_graph *graph;
  graph_pass *pass;
  const program_slot *slot;
  graph_sampler *sampler;
  bool is_bound;
  const weft_bind *first; /* of the images */
  const weft_bind *of_integers, *of_floats;
} meeting;

/* An image's own settings hold wherever it is bound. So a sampler that is not bound takes them, and any other
 * must agree with them. */
static void meet(meeting *self, const weft_bind *image) {
  weft_bind *settings = &self->sampler->bind;
  weft_format format = graph_viewed(self->graph, image->view)->format;
  self->sampler->formats |= (uint64_t)1 << format;
  *(format_scalar(format) == SCALAR_FLOAT ? &self->of_floats : &self->of_integers) = image;
  if (!self->is_bound && !self->first) {
    settings->filter = image->filter;
    settings->wrap = image->wrap;
    settings->compare = image->compare;
    self->first = image;
  }
  if (bind_sampler_key(image) == bind_sampler_key(settings))
    return;
  if (!self->is_bound)
    pass_report(self->graph, self->pass, WEFT_TYPE_MISMATCH,
                "gives \"%s\" and \"%s\" different sampler settings, but samples both with \"%s\"; bind "
                "that, and the images without settings",
                self->first->name, image->name, self->slot->name);
  else if (bind_sampler_key(image))
    pass_report(self->graph, self->pass, WEFT_TYPE_MISMATCH,
                "gives \"%s\" other sampler settings than \"%s\", which samples it; keep those of one",
                image->name, self->slot->name);
}

static void check_settled(const meeting *self) {
  const weft_bind *settings = &self->sampler->bind;
  if (self->of_floats && self->of_integers && bind_filter(settings) != WEFT_FILTER_NEAREST)
    pass_report(self->graph, self->pass, WEFT_TYPE_MISMATCH,
                "samples \"%s\" and the integers of \"%s\" with \"%s\", which is linear; make it nearest, or "
                "declare a sampler for each",
                self->of_floats->name, self->of_integers->name, self->slot->name);
  else if (self->is_bound && settings->compare && self->slot->stages && !self->slot->shadow)
    pass_report(self->graph, self->pass, WEFT_TYPE_MISMATCH,
                "gives \"%s\" a `compare`, but the shader compares nothing with it", self->slot->name);
}

static void meet_all(meeting *self, const graph_call *call) {
  const program *program = self->pass->program;
  for (uint32_t i = 0; i < program->slot_count && !self->pass->broken; i++) {
    if (!samples(self->slot, &program->slots[i]))
      continue;
    const graph_list *list = call_list(call, i);
    for (uint32_t kind = 0; list && kind < list->kinds.count && !self->pass->broken; kind++)
      meet(self, list->kinds.items[kind]);
    if (call->bound[i])
      meet(self, call->bound[i]);
  }
  check_settled(self);
}

/* Its elements are samplers already, which gain the formats of each call that shares the list. */
static void settle_list(weft_graph *graph, graph_pass *pass, const graph_call *call, uint32_t index) {
  const graph_list *list = call_list(call, index);
  for (uint32_t i = 0; list && i < list->count && !pass->broken; i++) {
    meeting self = {.graph = graph, .pass = pass, .slot = &pass->program->slots[index], .is_bound = true};
    self.sampler = (graph_sampler *)list->elements[i];
    meet_all(&self, call);
  }
}

static void settle(weft_graph *graph, graph_pass *pass, graph_call *call, uint32_t index) {
  const program *program = pass->program;
  const weft_bind *given = call->bound[index];
  meeting self = {.graph = graph, .pass = pass, .slot = &program->slots[index], .is_bound = given};
  self.sampler = ARENA_NEW(&graph->arena, graph_sampler, 1);
  if (!self.sampler)
    return;
  self.sampler->bind = given ? *given : (weft_bind){.name = self.slot->name};
  call->bound[index] = &self.sampler->bind;
  meet_all(&self, call);
}

void pass_settle_samplers(weft_graph *graph, graph_pass *pass, graph_call *call) {
  for (uint32_t i = 0; call->bound && i < pass->program->slot_count; i++) {
    const program_slot *slot = &pass->program->slots[i];
    if (slot->kind == SLOT_SEPARATE_SAMPLER && slot->list.is_list)
      settle_list(graph, pass, call, i);
    else if (slot->kind == SLOT_SEPARATE_SAMPLER)
      settle(graph, pass, call, i);
  }
}
