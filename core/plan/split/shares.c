/* Building the shares: their passes, the crossings between them, and their events. */
#include "plan/split/splitter.h"

#include <stdlib.h>
#include <string.h>

bool shares_create(splitter *splitter, weft_graph *whole) {
  FOR_EACH_DEVICE(device, splitter->all) {
    weft_graph *share = splitter->shares[device] = calloc(1, sizeof *share);
    if (!share)
      return false;
    *share = (weft_graph){.share = {weft_graph_retain(whole), *splitter->desc},
                          .references = 1,
                          .origin = whole->origin,
                          .finished = true,
                          .variable_count = whole->variable_count,
                          .resource_names = whole->resource_names,
                          .event_names = whole->event_names};
    share->share.desc.times = NULL;
    share->share.desc.time_count = 0;
    share->resources = whole->resources;
    if (!(share->share.places = ARENA_NEW(&share->arena, uint32_t, whole->passes.count)))
      return false;
    memset(share->share.places, 0xff, whole->passes.count * sizeof(uint32_t));
  }
  return true;
}

graph_pass *shares_add(splitter *splitter, uint32_t device, const graph_pass *pass, uint32_t origin) {
  weft_graph *share = splitter->shares[device];
  graph_pass *added = pass->desc.name ? LIST_ADD(&share->arena, share->passes) : NULL;
  if (!added || !names_add(&share->pass_names, &share->arena, pass->desc.name, share->passes.count)) {
    splitter->failed = true;
    return NULL;
  }
  *added = *pass;
  if (origin != PLAN_NONE)
    share->share.places[origin] = share->passes.count - 1;
  return added;
}

bool can_send(const graph_resource *resource) {
  return resource_allows(resource, USE_COPY) && resource->samples == 1 && !resource_has_stencil(resource);
}

uint32_t holders_of(const splitter *splitter, const graph_use *use) {
  uint32_t devices = splitter->all;
  for (uint32_t i = 0; !use->previous && i < use->parts.mips; i++)
    devices &= splitter->resources[use->resource].mips[use->parts.mip + i].devices;
  return devices;
}

/* Adds one end of a crossing to a device's share. Only a PASS_SEND_TILES has a section. */
static void add_end(splitter *splitter, uint32_t device, pass_kind kind, weft_view view,
                    graph_crossing crossing, const graph_section *section) {
  arena *arena = &splitter->shares[device]->arena;
  const graph_resource *resource = graph_viewed(splitter->whole, view);
  const char *label = PASS_TRAITS[kind].label;
  bool sends = PASS_TRAITS[kind].direction == DIRECTION_DOWN;
  graph_use use = {.resource = view.resource.id - 1,
                   .parts = {view.mip, view.mips, view.layer, view.layers},
                   .kind = USE_COPY,
                   .reads = sends,
                   .writes = !sends,
                   .covers = !sends};
  graph_pass pass = {
      .desc = {.name = arena_printf(arena, "%s (%s %u)", resource->name, label, crossing.number),
               .kind = label,
               .origin = resource->origin},
      .kind = kind,
      .fits = resource_needs_graphics(resource) ? 1 << CHANNEL_RENDER : ALL_CHANNELS,
      .awaited = !sends,
      .use_count = 1,
      .uses = arena_copy(arena, &use, 1, sizeof use),
      .section = section,
      .crossing = crossing};
  *(sends ? &pass.from : &pass.to) = view;
  splitter->failed |= arena->failed;
  shares_add(splitter, device, &pass, PLAN_NONE);
}

/* One device that holds the whole mip sends it. If none does, they all send their tiles. */
static void add_crossing(splitter *splitter, weft_view view, const holding *held, uint32_t receivers) {
  graph_crossing crossing = {.number = ++splitter->crossings,
                             .senders = held->devices ? lowest_device(held->devices) : splitter->all,
                             .receivers = receivers};
  FOR_EACH_DEVICE(device, crossing.senders) {
    if (held->devices)
      add_end(splitter, device, PASS_SEND, view, crossing, NULL);
    else
      add_end(splitter, device, PASS_SEND_TILES, view, crossing,
              splitter->sections.items[held->section - 1][device]);
  }
  FOR_EACH_DEVICE(device, receivers)
    add_end(splitter, device, PASS_RECEIVE, view, crossing, NULL);
}

void bring(splitter *splitter, const graph_use *use, uint32_t devices) {
  const graph_resource *resource = &splitter->whole->resources.items[use->resource];
  splitter->resources[use->resource].users |= devices;
  for (uint16_t mip = use->parts.mip; !use->previous && mip < use->parts.mip + use->parts.mips; mip++) {
    holding *held = &splitter->resources[use->resource].mips[mip];
    if (!(devices & ~held->devices) || !can_send(resource))
      continue;
    weft_view view = {.resource = {use->resource + 1}, .mip = mip, .mips = 1, .layers = resource->layers};
    add_crossing(splitter, view, held, devices & ~held->devices);
    held->devices |= devices;
  }
}

/* A device that reads no `.previous` of something would else drop its history. The pass does no work,
 * and also gives an idle device the one pass that every plan needs. */
static void keep_history(splitter *splitter, uint32_t device) {
  arena *arena = &splitter->shares[device]->arena;
  use_list uses = {0};
  for (uint32_t i = 0; i < splitter->whole->resources.count; i++) {
    const graph_resource *resource = &splitter->whole->resources.items[i];
    graph_use *use = splitter->plan->resources[i].storage == STORAGE_HISTORY && !splitter->resources[i].local
                         ? LIST_ADD(arena, uses)
                         : NULL;
    if (use)
      *use = (graph_use){i, resource_parts(resource), .kind = USE_COPY, .reads = true, .previous = true};
  }
  graph_pass pass = {.desc = {.name = "(history)",
                              .kind = PASS_TRAITS[PASS_KEEP_HISTORY].label,
                              .always = true,
                              .origin = splitter->whole->origin},
                     .kind = PASS_KEEP_HISTORY,
                     .fits = 1 << CHANNEL_RENDER,
                     .use_count = uses.count,
                     .uses = uses.items};
  shares_add(splitter, device, &pass, PLAN_NONE);
}

/* A wait for another device's signal is one for the host, which all the devices share. */
static void connect_events(const splitter *splitter, weft_graph *share) {
  const weft_graph *whole = splitter->whole;
  share->events.count = whole->events.count;
  if (!(share->events.items = ARENA_NEW(&share->arena, graph_event, whole->events.count)))
    return;
  for (uint32_t i = 0; i < share->passes.count; i++)
    for (uint32_t j = 0; j < share->passes.items[i].desc.signal_count; j++) {
      uint32_t *added = LIST_ADD(
          &share->arena, share->events.items[share->passes.items[i].desc.signals[j].id - 1].signallers);
      if (added)
        *added = i;
    }
  for (uint32_t i = 0; i < whole->events.count; i++) {
    graph_event *event = &share->events.items[i];
    event->desc = whole->events.items[i].desc;
    event->desc.external |= event->signallers.count < whole->events.items[i].signallers.count;
  }
}

void shares_finish(splitter *splitter) {
  FOR_EACH_DEVICE(device, splitter->all) {
    weft_graph *share = splitter->shares[device];
    keep_history(splitter, device);
    connect_events(splitter, share);
    uint32_t *origins = share->share.origins = ARENA_NEW(&share->arena, uint32_t, share->passes.count);
    splitter->failed |= share->arena.failed;
    if (splitter->failed)
      return;
    memset(origins, 0xff, share->passes.count * sizeof *origins);
    for (uint32_t i = 0; i < splitter->whole->passes.count; i++)
      if (share->share.places[i] != PLAN_NONE)
        origins[share->share.places[i]] = i;
  }
}
