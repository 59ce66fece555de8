/* Choosing how to split, and which devices run each pass. */
#include "plan/split/splitter.h"

static bool is_pinned(const graph_pass *pass) {
  return pass->desc.device && pass->desc.device != WEFT_ANY_DEVICE;
}

/* Why frames cannot go to devices in turn; NULL if this pass allows it. */
static const char *objection(const weft_plan *plan, const graph_pass *pass) {
  if (plan_state_of(plan, pass))
    return "carries state from one frame to the next";
  if (is_pinned(pass))
    return "has a `device` of its own";
  for (const weft_wait *wait = pass->desc.waits; wait && wait < pass->desc.waits + pass->desc.wait_count;
       wait++)
    if (wait->lag == 1 && !wait_is_gate(plan->graph, *wait))
      return "waits for the frame before";
  return NULL;
}

static weft_status choose(const weft_plan *plan, weft_plan_desc *desc, weft_error *error) {
  const graph_pass *objector = NULL;
  bool pinned = false;
  for (uint32_t i = plan->graph->passes.count; i-- > 0;) {
    const graph_pass *pass = &plan->graph->passes.items[i];
    if (plan->step_of[i] == PLAN_NONE)
      continue;
    if (pass->desc.once && pass_policy_of(pass)->devices == ON_HOST_DEVICE)
      return fail(
          error, WEFT_UNSUPPORTED, pass->desc.origin,
          "pass \"%s\" uploads from the host once, which reaches only one device; give its resource `data`",
          pass->desc.name);
    objector = objection(plan, pass) ? pass : objector;
    pinned |= is_pinned(pass);
  }
  if (!desc->split)
    desc->split = pinned ? WEFT_SPLIT_PASSES : objector ? WEFT_SPLIT_TILES : WEFT_SPLIT_FRAMES;
  if (desc->split != WEFT_SPLIT_FRAMES || !objector)
    return WEFT_OK;
  const char *state = plan_state_of(plan, objector), *quote = state && *state ? "\"" : "";
  return fail(
      error, WEFT_UNSUPPORTED, objector->desc.origin,
      "pass \"%s\" %s%s%s%s%s, so devices cannot take frames in turn; split by \"tiles\" or \"queue\"",
      objector->desc.name, objection(plan, objector), *quote ? " in " : "", quote, *quote ? state : "",
      quote);
}

/* Devices hold whole mips, so a write that covers only some layers needs the others. */
static bool needs_contents(const splitter *splitter, const graph_pass *pass, const graph_use *use) {
  return !use->covers || pass->desc.once ||
         use->parts.layers < splitter->whole->resources.items[use->resource].layers;
}

/* The devices that have all that a pass needs. */
static uint32_t holders_of_inputs(const splitter *splitter, const graph_pass *pass) {
  uint32_t holders = splitter->all;
  FOR_EACH_USE(use, pass)
    if (needs_contents(splitter, pass, use))
      holders &= splitter->resources[use->resource].local ? 1 : holders_of(splitter, use);
  return holders;
}

static uint32_t pinned_device(const splitter *splitter, const graph_pass *pass) {
  return 1u << (pass->desc.device - 1) % splitter->desc->device_count;
}

/* What is baked or read from a file goes to all the devices, and each culls it unless it needs it. */
static uint32_t devices_for(const splitter *splitter, const graph_pass *pass, bool bakes) {
  device_choice choice = pass_policy_of(pass)->devices;
  if (pass->desc.overlay || choice == ON_HOST_DEVICE)
    return 1;
  if (bakes)
    return splitter->all;
  if (is_pinned(pass))
    return pinned_device(splitter, pass);
  uint32_t holders = holders_of_inputs(splitter, pass);
  bool follows_inputs = pass->desc.device == WEFT_ANY_DEVICE || choice != ON_FIRST_DEVICE;
  bool cheap = is_tiny_filter(pass) && splitter->desc->split != WEFT_SPLIT_PASSES;
  if (holders == splitter->all && choice != ON_INPUT_HOLDER && (follows_inputs || cheap))
    return splitter->all;
  return follows_inputs ? lowest_device(holders) : 1;
}

/* Of the devices that run a pass, the one that has its effects: its signals and its handler. */
static uint32_t primary_device(const splitter *splitter, const graph_pass *pass, uint32_t devices) {
  return devices == splitter->all && is_pinned(pass) ? pinned_device(splitter, pass) : lowest_device(devices);
}

static weft_status place(splitter *splitter, uint32_t index, bool bakes, weft_error *error) {
  const graph_pass *pass = &splitter->whole->passes.items[index];
  if (splitter->desc->split != WEFT_SPLIT_PASSES && !bakes && section_take(splitter, pass))
    return WEFT_OK;
  section_close(splitter, pass);
  uint32_t devices = devices_for(splitter, pass, bakes);
  uint32_t primary = primary_device(splitter, pass, devices);
  FOR_EACH_USE(use, pass) {
    if (!needs_contents(splitter, pass, use) || splitter->failed)
      continue;
    bring(splitter, use, devices);
    if (devices & ~holders_of(splitter, use))
      return fail(
          error, WEFT_UNSUPPORTED, pass->desc.origin,
          "pass \"%s\" needs \"%s\" from another device, and a multisampled or stencil image cannot be sent; "
          "put the passes that use it on one device",
          pass->desc.name, splitter->whole->resources.items[use->resource].name);
  }
  FOR_EACH_DEVICE(device, devices) {
    graph_pass *added = shares_add(splitter, device, pass, index);
    if (added && !(primary >> device & 1)) {
      added->desc.always = added->desc.notify = false;
      added->desc.signal_count = 0;
    }
  }
  FOR_EACH_USE(use, pass)
    for (uint32_t i = 0; use->writes && i < use->parts.mips; i++)
      splitter->resources[use->resource].mips[use->parts.mip + i] = (holding){.devices = devices};
  return WEFT_OK;
}

/* Ends the frame with a resource that outlives it on every device that may start the next with it. */
static weft_status send_round(splitter *splitter, uint32_t index, weft_error *error) {
  const graph_resource *declared = &splitter->whole->resources.items[index];
  const split_resource *resource = &splitter->resources[index];
  graph_use all = {index, .parts = resource_parts(declared)};
  if (!storage_persists(splitter->plan->resources[index].storage))
    return WEFT_OK;
  bring(splitter, &all, resource->local ? resource->users : splitter->all);
  if (resource->users & ~holders_of(splitter, &all))
    return fail(error, WEFT_UNSUPPORTED, declared->origin,
                "\"%s\" is kept for several devices, and a multisampled or stencil image cannot be sent; put "
                "the passes "
                "that use it on one device",
                declared->name);
  return WEFT_OK;
}

static bool start(splitter *splitter) {
  const weft_graph *whole = splitter->whole;
  splitter->resources = ARENA_NEW(&splitter->arena, split_resource, whole->resources.count);
  for (uint32_t i = 0; splitter->resources && i < whole->resources.count; i++) {
    holding *mips = ARENA_NEW(&splitter->arena, holding, whole->resources.items[i].mips);
    splitter->resources[i] = (split_resource){mips, .local = !can_send(&whole->resources.items[i])};
    for (uint32_t mip = 0; mips && mip < whole->resources.items[i].mips; mip++)
      mips[mip].devices = splitter->all;
  }
  for (const graph_pass *pass = whole->passes.items;
       splitter->resources && pass < whole->passes.items + whole->passes.count; pass++)
    FOR_EACH_USE(use, pass)
      splitter->resources[use->resource].local |=
          use->writes && (pass->desc.overlay || pass_policy_of(pass)->writes_locally);
  return !splitter->arena.failed;
}

static weft_status divide(splitter *splitter, weft_graph *whole, weft_error *error) {
  const bool *bakes = plan_find_bakers(splitter->plan, &splitter->arena);
  if (!start(splitter) || !shares_create(splitter, whole))
    return fail_memory(error);
  for (uint32_t i = 0; i < whole->passes.count && !splitter->failed; i++)
    TRY(splitter->plan->step_of[i] == PLAN_NONE ? WEFT_OK : place(splitter, i, bakes[i], error));
  section_close(splitter, NULL);
  for (uint32_t i = 0; i < whole->resources.count && !splitter->failed; i++)
    TRY(send_round(splitter, i, error));
  shares_finish(splitter);
  return splitter->failed ? fail_memory(error) : WEFT_OK;
}

weft_status split_graph(weft_graph *graph, weft_plan_desc *desc, weft_graph **shares, weft_error *error) {
  uint32_t count = desc->device_count = MAX(desc->device_count, 1);
  desc->tile = desc->tile ? desc->tile : 32;
  desc->split = count > 1 ? desc->split : WEFT_SPLIT_AUTO;
  if (count > WEFT_MOST_DEVICES)
    return fail(error, WEFT_LIMIT, NOWHERE, "%u devices are too many; the limit is %d", count,
                WEFT_MOST_DEVICES);
  if (desc->tile % 16 || desc->tile > GRAPH_MAX_SIZE || (uint32_t)desc->split > WEFT_SPLIT_PASSES)
    return fail(error, WEFT_BAD_VALUE, graph->origin,
                "a split needs a known kind, and tiles that are a multiple of 16 pixels");
  weft_plan *plan = NULL;
  TRY(count > 1 ? plan_create(graph, &(weft_plan_desc){.serial = true}, &(plan_profile){0}, &plan, error)
                : weft_graph_finish(graph, error));
  weft_status status = plan ? choose(plan, desc, error) : WEFT_OK;
  for (uint32_t i = 0; i < count; i++)
    shares[i] = desc->split <= WEFT_SPLIT_FRAMES ? weft_graph_retain(graph) : NULL;
  splitter splitter = {
      .whole = graph, .plan = plan, .desc = desc, .shares = shares, .all = (1u << count) - 1};
  if (!status && desc->split > WEFT_SPLIT_FRAMES)
    status = divide(&splitter, graph, error);
  if (status)
    split_release(shares, count);
  arena_free(&splitter.arena);
  weft_plan_destroy(plan);
  return status;
}

void split_release(weft_graph **shares, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    weft_graph_destroy(shares[i]);
}
