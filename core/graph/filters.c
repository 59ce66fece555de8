#include "graph/filters.h"

#include "graph/declare.h"
#include "graph/list.h"
#include "graph/sampler.h"

enum { MOST_PLACES = 255 };

_Static_assert(PROGRAM_MAX_ARRAY <= 32, "a constant has a bit for each element");

static bool has_own_size(const weft_graph *graph, const graph_pass *pass, const weft_bind *bind) {
  if (!bind)
    return false;
  weft_plane plane = graph_view_plane(graph, bind->view);
  return plane.width == pass->size[0] && plane.height == pass->size[1];
}

static bool list_has_own_size(const weft_graph *graph, const graph_pass *pass, const graph_list *list) {
  for (uint32_t i = 0; list && i < list->count; i++)
    if (!has_own_size(graph, pass, list->elements[i]))
      return false;
  return list;
}

/* The elements of an array of samplers are slots in a row. Returns the index after them. A nearest sampler is
 * exact by itself, and a fetch beside its other reads of that texel would only be one more. */
static uint32_t settle_exactness(weft_graph *graph, graph_pass *pass, uint32_t first) {
  const program *program = pass->program;
  if (program->slots[first].list.is_list) {
    if (list_has_own_size(graph, pass, pass->calls->lists[first]))
      pass_set_constant(graph, pass, program->slots[first].filter.exact_id, UINT32_MAX);
    return first + 1;
  }
  uint32_t end = first, some = 0;
  bool all = true;
  do {
    const weft_bind *bind = pass->calls->bound[end];
    bool fits = has_own_size(graph, pass, bind);
    all &= fits;
    some |= (uint32_t)(fits && bind->filter != WEFT_FILTER_NEAREST) << (end - first);
    end++;
  } while (end < program->slot_count && program->slots[end].element);
  if (some)
    pass_set_constant(graph, pass, program->slots[first].filter.exact_id, all ? UINT32_MAX : some);
  return end;
}

static void settle_samples(weft_graph *graph, graph_pass *pass) {
  for (uint32_t i = 0; i < pass->program->slot_count;)
    i = pass->program->slots[i].filter.exact_id ? settle_exactness(graph, pass, i) : i + 1;
}

/* A sampler gives a pixel's neighbours a weight that may not be quite 0, so it reaches one further; and one
 * that repeats reaches the far side of the image. What a host's own shader reads, its host has counted. */
static void settle_reach(const weft_graph *graph, graph_pass *pass) {
  bool blends = false, is_filter = pass->program->filter.understood;
  for (uint32_t i = 0; i < pass->program->slot_count; i++) {
    const program_slot *slot = &pass->program->slots[i];
    const weft_bind *bind = pass->calls->bound[i];
    bool is_separate = slot->kind == SLOT_SEPARATE_SAMPLER;
    bool samples = is_separate || (slot->kind == SLOT_SAMPLER && (!is_filter || slot->filter.by_sampler));
    if (!samples || !slot->stages)
      continue;
    blends |= is_filter;
    if (bind && bind_repeats(bind) && (is_separate || has_own_size(graph, pass, bind)))
      pass->has_reach = false;
  }
  pass->reach += blends;
}

/* Tiles are recorded anew in each frame, and a chain's shader is to suit every device. So both are only for
 * passes whose descriptors can be pushed. */
static bool binds_little(const program *program) {
  uint32_t used = 0;
  for (uint32_t i = 0; i < program->slot_count; i++)
    used += program->slots[i].stages != 0;
  return !program->has_lists && used <= PROGRAM_MAX_ARRAY;
}

static void settle_shader(weft_graph *graph, graph_pass *pass) {
  if (pass->program->filter.understood && pass->call_count == 1)
    settle_samples(graph, pass);
  if (pass_traits_of(pass)->pipeline != PIPELINE_COMPUTE)
    return;
  pass->per_pixel &= binds_little(pass->program);
  if (pass->has_reach)
    settle_reach(graph, pass);
}

const graph_use *filter_target(const graph_pass *pass) {
  FOR_EACH_USE(use, pass)
    if (use->writes)
      return use;
  return NULL;
}

/* What is added around a graph's inputs and outputs, or for an observer, must not change how the filters that
 * it samples round. If it samples nothing, it can only start a chain, which then goes where its last filter
 * does. */
static bool has_own_place(const graph_pass *pass) {
  if (pass->desc.device != WEFT_ANY_DEVICE)
    return pass->desc.device;
  for (uint32_t i = 0; i < pass->program->slot_count; i++)
    if (pass->program->slots[i].kind == SLOT_SAMPLER)
      return true;
  return false;
}

/* A pass that asks for a time or a place of its own has to stay a pass. */
static bool is_fusible(const weft_graph *graph, const graph_pass *pass) {
  const weft_pass_desc *desc = &pass->desc;
  if (!pass->program || !pass->program->filter.fusible || !pass->per_pixel || pass->size[2] > 1 ||
      pass->program->slot_count > MOST_PLACES || !draw_is_fixed(&pass->calls->draw))
    return false;
  if (desc->once || desc->always || desc->notify || desc->overlay || desc->channel || has_own_place(pass) ||
      desc->wait_count || desc->signal_count || pass->subgroup_size)
    return false;
  uint32_t written = 0;
  for (uint32_t i = 0; i < pass->program->slot_count; i++)
    written += pass->program->slots[i].writes && pass->calls->bound[i];
  const graph_use *target = filter_target(pass);
  if (written != 1 || !target || !target->covers)
    return false;
  const graph_resource *image = &graph->resources.items[target->resource];
  return mip_size(image->width, target->parts.mip) == pass->size[0] &&
         mip_size(image->height, target->parts.mip) == pass->size[1];
}

/* ROUNDING_NONE for a format whose stores round.comp cannot match. */
static program_rounding rounding_kind(const weft_format_info *format) {
  uint32_t bits = 8 * format->bytes / format->channels;
  if (format->numeric == WEFT_NUMERIC_FLOAT)
    return bits == 16 ? ROUNDING_FLOAT16 : ROUNDING_FLOAT32;
  if (format->numeric == WEFT_NUMERIC_UINT || format->numeric == WEFT_NUMERIC_SINT)
    return bits == 32 ? ROUNDING_INTEGER32 : ROUNDING_NONE;
  /* Its channels differ in width. */
  if (format->numeric != WEFT_NUMERIC_UNORM || format == weft_format_describe(WEFT_FORMAT_RGB10A2))
    return ROUNDING_NONE;
  return bits == 8 ? ROUNDING_UNORM8 : ROUNDING_UNORM16;
}

static uint32_t rounding_of(const graph_resource *image) {
  const weft_format_info *format = weft_format_describe(image->format);
  program_rounding kind = image->mips * image->layers == 1 ? rounding_kind(format) : ROUNDING_NONE;
  return kind == ROUNDING_NONE ? 0 : kind | format->channels << 4;
}

/* The filter whose result the slot could be handed, from 1; or 0. */
static uint32_t giver_of(const weft_graph *graph, const handovers *handed, const graph_pass *pass,
                         uint32_t slot) {
  const weft_bind *bind = pass->calls->bound[slot];
  if (!pass->program->slots[slot].filter.rounding_id || !has_own_size(graph, pass, bind))
    return 0;
  image_history history = handed->resources[bind->view.resource.id - 1];
  if (history.is_lasting || !history.writer || !handed->givers[history.writer - 1])
    return 0;
  return rounding_of(graph_viewed(graph, bind->view)) ? history.writer : 0;
}

/* Has the giver round what it stores, and the taker round what it fetches. */
static void hand_over(weft_graph *graph, graph_pass *giver, graph_pass *taker, uint32_t slot) {
  uint32_t rounding = rounding_of(graph_viewed(graph, taker->calls->bound[slot]->view));
  pass_set_constant(graph, taker, taker->program->slots[slot].filter.rounding_id,
                    rounding | PROGRAM_SALT(0, slot + 1));
  if (!pass_constant(giver, giver->program->filter.rounding_id))
    pass_set_constant(graph, giver, giver->program->filter.rounding_id, rounding | PROGRAM_SALT(0, 0));
}

static void follow_filter(weft_graph *graph, handovers *handed, uint32_t index) {
  graph_pass *pass = &graph->passes.items[index];
  bool continues = false;
  for (uint32_t i = 0; handed->latest && i < pass->program->slot_count; i++)
    continues |= giver_of(graph, handed, pass, i) == handed->latest;
  handed->latest = index + 1;
  if (!continues)
    handed->earliest = index + 1;
  for (uint32_t i = 0; i < pass->program->slot_count; i++) {
    const weft_bind *bind = pass->calls->bound[i];
    uint32_t giver = giver_of(graph, handed, pass, i);
    if (giver >= handed->earliest) {
      handed->givers[index][i] = giver;
      hand_over(graph, &graph->passes.items[giver - 1], pass, i);
    } else if (bind && !pass->program->slots[i].writes) {
      handed->resources[bind->view.resource.id - 1].is_seen = true;
    }
  }
}

static void follow_pass(weft_graph *graph, handovers *handed, uint32_t index) {
  const graph_pass *pass = &graph->passes.items[index];
  uint32_t *givers =
      is_fusible(graph, pass) ? ARENA_NEW(&graph->arena, uint32_t, pass->program->slot_count) : NULL;
  handed->givers[index] = givers;
  if (givers)
    follow_filter(graph, handed, index);
  FOR_EACH_USE(use, pass) {
    image_history *history = &handed->resources[use->resource];
    history->last_user = index;
    history->is_seen |= !givers;
    if (use->writes)
      history->writer = index + 1;
  }
}

/* Leaves each `writer` zero, for follow_pass. */
static void find_lasting(const weft_graph *graph, image_history *resources) {
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    const graph_pass *pass = &graph->passes.items[i];
    FOR_EACH_USE(use, pass) {
      resources[use->resource].is_lasting |=
          use->previous || (use->writes && resources[use->resource].writer);
      resources[use->resource].writer |= use->writes;
    }
  }
  for (uint32_t i = 0; i < graph->resources.count; i++) {
    const graph_resource *resource = &graph->resources.items[i];
    resources[i].is_lasting |= resource->keep || resource->baked || resource->fresh_bound;
    resources[i].writer = 0;
  }
}

const handovers *graph_settle_filters(weft_graph *graph) {
  handovers *handed = ARENA_NEW(&graph->arena, handovers, 1);
  if (!handed)
    return NULL;
  handed->resources = ARENA_NEW(&graph->arena, image_history, graph->resources.count);
  handed->givers = ARENA_NEW(&graph->arena, uint32_t *, graph->passes.count);
  if (!handed->resources || !handed->givers)
    return NULL;
  find_lasting(graph, handed->resources);
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    if (graph->passes.items[i].program)
      settle_shader(graph, &graph->passes.items[i]);
    follow_pass(graph, handed, i);
  }
  return graph->arena.failed ? NULL : handed;
}
