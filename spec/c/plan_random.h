/* Seeded random graphs that are valid, and plans of them for random devices. */
#ifndef WEFT_SPEC_PLAN_RANDOM_H
#define WEFT_SPEC_PLAN_RANDOM_H

#include "plan_kit.h"

enum { MOST_RESOURCES = 144, MOST_PASSES = 40, MOST_VIEWS = 24, EVENTS = 4 };

/* Resources of one sort can stand in for each other. */
typedef enum sort { BUFFERS = 1, COLORS = 2, DEPTHS = 4, SAMPLES = 8, PICTURES = COLORS | DEPTHS } sort;

typedef struct maker {
  kit kit;
  uint64_t state;
  uint32_t size;                      /* of the first mip of most images */
  uint32_t lasting, forced, eventful; /* percentages, which differ from graph to graph */
  bool readable[MOST_RESOURCES], signalled[EVENTS];
  /* The pass at hand: */
  char name[16];
  weft_view views[MOST_VIEWS];
  bool writes[MOST_VIEWS];
  weft_bind binds[MOST_VIEWS];
  weft_wait waits[2];
  weft_event signal;
  uint32_t view_count, bind_count;
} maker;

/* Knuth's 64-bit linear congruential generator, stirred so that near seeds have nothing in common. */
static inline uint32_t below(maker *maker, uint32_t bound) {
  maker->state = maker->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  uint64_t mixed = (maker->state ^ maker->state >> 29) * UINT64_C(0x9e3779b97f4a7c15);
  return (uint32_t)((mixed >> 32) * bound >> 32);
}

static inline bool chance(maker *maker, uint32_t percent) {
  return below(maker, 100) < percent;
}

static inline sort sort_of(const graph_resource *resource) {
  if (resource_is_linear(resource))
    return BUFFERS;
  return resource->samples > 1 ? SAMPLES : resource_is_depth(resource) ? DEPTHS : COLORS;
}

/* A plain one has no more parts than it must, and starts with contents that may be read. */
static inline weft_view add_resource(maker *maker, sort sorts, bool plain, uint32_t least_layers) {
  char name[16];
  uint32_t index = maker->kit.graph->resources.count;
  snprintf(name, sizeof name, "r%u", index);
  bool keep = chance(maker, maker->lasting / 2), cleared = plain || chance(maker, 20);
  maker->readable[index] = keep || cleared;
  if (sorts & BUFFERS && (sorts == BUFFERS || chance(maker, 30)))
    return BUFFER(&maker->kit, name, .bytes = 64 << below(maker, 12), .keep = keep, .has_clear = cleared);
  bool parts = !plain && sorts != SAMPLES;
  uint32_t mips = parts && chance(maker, 30) ? 2 + below(maker, 2) : 1;
  uint32_t layers = parts && chance(maker, 20) ? 2 + below(maker, 2) : 1;
  return IMAGE(&maker->kit, name, .width = maker->size, .mips = mips, .layers = MAX(layers, least_layers),
               .keep = keep, .format = sorts == DEPTHS ? WEFT_FORMAT_D32F : WEFT_FORMAT_RGBA8,
               .samples = sorts == SAMPLES ? 4 : 1, .has_clear = cleared);
}

typedef struct wish {
  sort sorts;
  bool writes, storage;
  bool one_layer, first_mip, many_mips;
  uint32_t layers; /* just so many, if it is not 0 */
} wish;

static inline weft_view choose_parts(maker *maker, weft_view view, wish wish) {
  const graph_resource *resource = graph_viewed(maker->kit.graph, view);
  bool all_mips = wish.many_mips && chance(maker, 50), all_layers = !wish.one_layer && chance(maker, 50);
  view.mip = wish.first_mip || all_mips ? 0 : below(maker, resource->mips);
  view.mips = all_mips ? resource->mips : wish.many_mips ? 1 + below(maker, resource->mips - view.mip) : 1;
  view.layer = all_layers ? 0 : below(maker, resource->layers);
  view.layers = all_layers       ? resource->layers
                : wish.one_layer ? 1
                                 : 1 + below(maker, resource->layers - view.layer);
  if (wish.layers) {
    view.layer = below(maker, resource->layers - wish.layers + 1);
    view.layers = wish.layers;
  }
  return view;
}

static inline bool feeds_back(const maker *maker, weft_view view, wish wish) {
  for (uint32_t i = 0; i < maker->view_count; i++) {
    weft_view other = maker->views[i];
    bool both_storage = wish.storage && i < maker->bind_count && maker->binds[i].count;
    if (other.resource.id == view.resource.id && !other.previous && !view.previous && !both_storage &&
        (wish.writes || maker->writes[i]) &&
        parts_overlap((part_range){view.mip, view.mips, view.layer, view.layers},
                      (part_range){other.mip, other.mips, other.layer, other.layers}))
      return true;
  }
  return false;
}

/* Mostly a recent resource, so that lives are short enough to share memory; else a new one. */
static inline weft_view pick(maker *maker, wish wish) {
  const weft_graph *graph = maker->kit.graph;
  uint32_t count = graph->resources.count;
  bool roomy = count < MOST_RESOURCES - MOST_VIEWS, fresh = roomy && wish.writes && chance(maker, 55);
  weft_view view = {0};
  for (int tries = 0; !view.resource.id && count && !fresh && tries < 30; tries++) {
    uint32_t index = count - 1 - below(maker, tries < 6 && chance(maker, 80) ? MIN(count, 5) : count);
    bool previous = !wish.writes && chance(maker, maker->lasting);
    if (!(sort_of(&graph->resources.items[index]) & wish.sorts) ||
        graph->resources.items[index].layers < wish.layers ||
        !(wish.writes || previous || maker->readable[index]))
      continue;
    view = choose_parts(maker, (weft_view){.resource = {index + 1}, .previous = previous}, wish);
    if (feeds_back(maker, view, wish))
      view = (weft_view){0};
  }
  if (!view.resource.id)
    view = choose_parts(maker, add_resource(maker, wish.sorts, !wish.writes, wish.layers), wish);
  maker->writes[maker->view_count] = wish.writes;
  return maker->views[maker->view_count++] = view;
}

/* Binds come before a pass's other views. A bind's `count`, which a view leaves unused, marks storage. */
static inline void maybe_bind(maker *maker, uint32_t percent, const char *slot, wish wish) {
  if (!chance(maker, percent))
    return;
  weft_bind bind = {.name = slot, .view = pick(maker, wish), .count = wish.storage};
  bind.covers = wish.writes && (*slot == 's' || *slot == 'p') && chance(maker, 70);
  maker->binds[maker->bind_count++] = bind;
}

static inline void bind_slots(maker *maker, uint32_t writing) {
  maybe_bind(maker, 60, "sampled", (wish){.sorts = PICTURES, .many_mips = true});
  maybe_bind(maker, 25, "sampled2", (wish){.sorts = PICTURES, .many_mips = true});
  maybe_bind(maker, 12, "loaded", (wish){.sorts = COLORS, .storage = true});
  maybe_bind(maker, 20, "got", (wish){.sorts = BUFFERS, .storage = true});
  maybe_bind(maker, 8, "constants", (wish){.sorts = BUFFERS});
  maybe_bind(maker, writing, "stored", (wish){.sorts = COLORS, .writes = true, .storage = true});
  maybe_bind(maker, writing / 6, "stored2", (wish){.sorts = COLORS, .writes = true, .storage = true});
  maybe_bind(maker, writing / 4, "changed", (wish){.sorts = COLORS, .writes = true, .storage = true});
  maybe_bind(maker, writing / 3, "put", (wish){.sorts = BUFFERS, .writes = true, .storage = true});
  maybe_bind(maker, writing / 4, "updated", (wish){.sorts = BUFFERS, .writes = true, .storage = true});
}

/* `channels` is how many, from the first, the pass may ask for. Event 1 is external. */
static inline weft_pass_desc start_pass(maker *maker, uint32_t channels) {
  snprintf(maker->name, sizeof maker->name, "p%u", maker->kit.graph->passes.count);
  weft_pass_desc pass = {.name = maker->name, .waits = maker->waits, .signals = &maker->signal};
  pass.channel = chance(maker, maker->forced) ? (weft_channel)(1 + below(maker, channels)) : 0;
  pass.once = chance(maker, maker->lasting / 2);
  pass.always = chance(maker, 25);
  pass.notify = chance(maker, 3);
  while (pass.wait_count < 2 && chance(maker, maker->eventful)) {
    uint32_t event = below(maker, EVENTS), lag = chance(maker, 30) ? 1 + chance(maker, 20) : 0;
    maker->waits[pass.wait_count++] =
        (weft_wait){{event + 1}, !event || maker->signalled[event] || lag ? lag : 1};
  }
  maker->signal.id = 1 + below(maker, EVENTS);
  pass.signal_count = chance(maker, maker->eventful);
  maker->signalled[maker->signal.id - 1] |= pass.signal_count;
  return pass;
}

static inline void add_compute(maker *maker) {
  bind_slots(maker, 70);
  weft_compute_desc desc = {.pass = start_pass(maker, 2),
                            .shader = maker->kit.compute,
                            .binds = maker->binds,
                            .bind_count = maker->bind_count};
  if (chance(maker, 10))
    desc.indirect = pick(maker, (wish){.sorts = BUFFERS});
  else
    desc.threads[0] = maker->size * maker->size;
  weft_graph_compute(maker->kit.graph, &desc);
}

static inline kit_front bind_front(maker *maker) {
  kit_front front = chance(maker, 45) ? FRONT_PLAIN : 1 + below(maker, FRONT_COUNT - 1);
  uint32_t displaced = 100 * (front == FRONT_DISPLACED), meshed = 100 * (front == FRONT_MESHED);
  maybe_bind(maker, displaced + meshed, "heights", (wish){.sorts = PICTURES, .many_mips = true});
  maybe_bind(maker, displaced, "corner", (wish){.sorts = BUFFERS});
  maybe_bind(maker, meshed, "lods", (wish){.sorts = BUFFERS});
  maybe_bind(maker, meshed, "bounds", (wish){.sorts = BUFFERS, .storage = true});
  maybe_bind(maker, meshed, "culled", (wish){.sorts = BUFFERS, .writes = true, .storage = true});
  maybe_bind(maker, meshed, "made", (wish){.sorts = BUFFERS, .writes = true, .storage = true});
  return front;
}

static inline weft_draw random_draw(maker *maker, kit_front front) {
  weft_draw draw = front == FRONT_MESHED ? (weft_draw){.groups = {1}} : (weft_draw){.vertices = 3};
  if (front != FRONT_MESHED && chance(maker, 15))
    draw.indices = pick(maker, (wish){.sorts = BUFFERS});
  if (chance(maker, 25))
    draw.indirect = pick(maker, (wish){.sorts = BUFFERS});
  if (draw.indirect.resource.id && chance(maker, 50))
    draw.count_buffer = pick(maker, (wish){.sorts = BUFFERS});
  return draw;
}

static inline void add_render(maker *maker) {
  static const weft_scissor corner = {.width = 8, .height = 8};
  bind_slots(maker, 10);
  kit_front front = bind_front(maker);
  bool multisampled = chance(maker, 10);
  weft_view colors[2];
  weft_target_state states[2];
  weft_render_desc desc = {
      .pass = start_pass(maker, 1), .binds = maker->binds, .colors = colors, .targets = states};
  desc.color_count = multisampled ? 1 : (2 + below(maker, 8)) / 3 % 3;
  desc.shader = maker->kit.render[front][desc.color_count];
  desc.bind_count = maker->bind_count;
  desc.covers = chance(maker, 50);
  desc.scissor = chance(maker, 10) ? &corner : NULL;
  desc.depth_read_only = chance(maker, 35);
  wish target = {
      .sorts = multisampled ? SAMPLES : COLORS, .writes = true, .one_layer = true, .first_mip = true};
  target.layers = front == FRONT_LAYERED && !multisampled ? 2 + chance(maker, 30) : 0;
  for (uint32_t i = 0; i < desc.color_count; i++) {
    colors[i] = pick(maker, target);
    states[i] = (weft_target_state){.blend = chance(maker, 25) ? WEFT_BLEND_ADD : WEFT_BLEND_NONE};
    states[i].unwritten = chance(maker, 10);
  }
  target.sorts = DEPTHS;
  target.writes = !desc.depth_read_only;
  if (!multisampled && (!desc.color_count || chance(maker, 35)))
    desc.depth = pick(maker, target);
  weft_draw draw = random_draw(maker, front);
  desc.draws = &draw;
  desc.draw_count = 1;
  weft_graph_render(maker->kit.graph, &desc);
}

static inline void add_blit(maker *maker) {
  static const sort pairs[][2] = {{COLORS, COLORS},   {COLORS, COLORS},  {DEPTHS, DEPTHS},
                                  {BUFFERS, BUFFERS}, {SAMPLES, COLORS}, {SAMPLES, SAMPLES}};
  const sort *pair = pairs[below(maker, COUNT_OF(pairs))];
  weft_blit_desc desc = {.pass = start_pass(maker, CHANNEL_COUNT)};
  desc.from = pick(maker, (wish){.sorts = pair[0], .one_layer = true});
  desc.to = pick(
      maker, (wish){.sorts = pair[1], .writes = true, .one_layer = true, .first_mip = pair[0] == SAMPLES});
  const weft_graph *graph = maker->kit.graph;
  uint64_t bytes = graph_viewed(graph, desc.from)->bytes;
  if (pair[0] == BUFFERS && bytes > graph_viewed(graph, desc.to)->bytes)
    maker->views[1] = desc.to = BUFFER(&maker->kit, maker->name, .bytes = bytes);
  weft_graph_blit(maker->kit.graph, &desc);
}

static inline void add_mips(maker *maker) {
  weft_blit_desc desc = {.pass = start_pass(maker, CHANNEL_COUNT), .mips = true};
  desc.to = pick(maker, (wish){.sorts = COLORS, .many_mips = true});
  if (!desc.to.previous)
    weft_graph_blit(maker->kit.graph, &desc);
  else
    weft_graph_upload(maker->kit.graph,
                      &(weft_upload_desc){.pass = desc.pass, .to.resource = desc.to.resource});
}

static inline void add_upload(maker *maker) {
  weft_upload_desc desc = {.pass = start_pass(maker, CHANNEL_COUNT)};
  desc.to = pick(maker, (wish){.sorts = chance(maker, 10) ? DEPTHS : BUFFERS | COLORS, .writes = true});
  weft_graph_upload(maker->kit.graph, &desc);
}

static inline void add_download(maker *maker) {
  weft_download_desc desc = {.pass = start_pass(maker, CHANNEL_COUNT)};
  desc.pass.once = false;
  desc.from = pick(maker, (wish){.sorts = BUFFERS | PICTURES});
  weft_graph_download(maker->kit.graph, &desc);
}

static inline void add_passes(maker *maker) {
  static void (*const kinds[])(struct maker *) = {add_compute, add_compute, add_compute, add_compute,
                                                  add_render,  add_render,  add_render,  add_blit,
                                                  add_blit,    add_mips,    add_upload,  add_download};
  for (uint32_t left = 1 + below(maker, MOST_PASSES); left-- > 0;) {
    bool last = !left || maker->kit.graph->resources.count >= MOST_RESOURCES - 2 * MOST_VIEWS;
    maker->view_count = maker->bind_count = 0;
    (last ? add_download : kinds[below(maker, COUNT_OF(kinds))])(maker);
    for (uint32_t i = 0; i < maker->view_count; i++)
      maker->readable[maker->views[i].resource.id - 1] |= maker->writes[i];
    left = last ? 0 : left;
  }
}

/* A driver that pads and aligns as it likes, and may keep buffers apart from images. */
static inline weft_status measure_oddly(void *context, uint32_t index, plan_resource *resource,
                                        weft_error *error) {
  (void)error;
  maker *maker = context;
  resource->alignment = UINT64_C(16) << below(maker, 9);
  resource->bytes += UINT64_C(4) * below(maker, 300);
  resource->memory_class = maker->size > 64 && resource_is_linear(&maker->kit.graph->resources.items[index]);
  return WEFT_OK;
}

/* A heap limit, if there is one, is little more than the largest resource. */
static inline weft_plan *random_plan(uint64_t seed, uint64_t *max_heap_bytes) {
  maker maker = {.kit = kit_start(), .state = seed};
  maker.size = chance(&maker, 50) ? 64 : 1024;
  maker.lasting = 10 * below(&maker, 3);
  maker.forced = 30 * below(&maker, 3);
  maker.eventful = 12 * below(&maker, 3);
  for (int i = 0; i < EVENTS; i++)
    weft_graph_event(maker.kit.graph, &(weft_event_desc){.name = &"wxyz"[i], .external = i == 0});
  add_passes(&maker);
  uint64_t largest = 0;
  for (uint32_t i = 0; i < maker.kit.graph->resources.count; i++)
    largest = MAX(largest, maker.kit.graph->resources.items[i].bytes);
  plan_profile profile = {.measure = chance(&maker, 50) ? measure_oddly : NULL, .context = &maker};
  *max_heap_bytes = profile.max_heap_bytes = chance(&maker, 30) ? largest + 2048 + below(&maker, largest) : 0;
  return kit_plan_for(&maker.kit, (weft_plan_desc){.serial = chance(&maker, 8)}, profile);
}

static inline uint32_t rounds(uint32_t usual) {
  const char *thorough = getenv("WEFT_THOROUGH");
  return thorough && !strcmp(thorough, "1") ? usual * 100 : usual;
}

#endif
