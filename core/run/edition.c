/* Making a graph ready to run: its kept resources, uniforms and commands. */
#include "run/run.h"

#include <stdlib.h>

static void add_index(edition *edition, index_list *list, uint32_t index) {
  uint32_t *added = LIST_ADD(&edition->arena, *list);
  if (added)
    *added = index;
}

static bool index_plan(edition *edition) {
  const weft_plan *plan = edition->plan;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    edition->batches_of[c] = ARENA_NEW(&edition->arena, uint32_t, plan->batch_counts[c]);
  edition->watched = ARENA_NEW(&edition->arena, index_list, plan->batches.count);
  edition->clocks = ARENA_NEW(&edition->arena, pass_clock, plan->steps.count);
  if (edition->arena.failed)
    return false;
  for (uint32_t i = 0; i < plan->batches.count; i++)
    edition->batches_of[plan->batches.items[i].channel][plan->batches.items[i].ordinal] = i;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    const plan_step *step = &plan->steps.items[i];
    bool transfer = pass_is_fed(step->pass);
    if (transfer)
      add_index(edition, &edition->transfers, i);
    if (transfer || step->gated || step->pass->desc.notify || step->pass->desc.signal_count)
      add_index(edition, &edition->watched[plan->groups.items[step->group].batch], i);
  }
  const weft_graph *whole = graph_whole(plan->graph);
  for (uint32_t i = 0; i < whole->passes.count; i++)
    edition->has_overlays |= whole->passes.items[i].desc.overlay;
  for (uint32_t i = 0; i < plan->graph->passes.count; i++)
    if (plan->graph->passes.items[i].desc.notify)
      add_index(edition, &edition->notifying, plan->step_of[i]);
  return !edition->arena.failed;
}

static gpu_resource **list_resources(edition *edition, uint64_t parity, bool previous) {
  const weft_plan *plan = edition->plan;
  gpu_resource **list = ARENA_NEW(&edition->arena, gpu_resource *, plan->graph->resources.count);
  for (uint32_t i = 0; list && i < plan->graph->resources.count; i++)
    list[i] = storage_persists(plan->resources[i].storage)
                  ? kept_copy(&edition->kept, plan->graph->resources.items[i].name, parity, previous)
                  : gpu_heaps_resource(edition->groundwork->heaps, i);
  return list;
}

static weft_status record(runner *run, const gpu_frame *frame, gpu_commands **commands, weft_error *error) {
  double start = clock_seconds();
  weft_status status = gpu_commands_record(run->lanes, frame, run->recorders, commands, error);
  trace_work(run->desc.trace, "rebuild", "record", start, -1);
  return status;
}

static weft_status prepare_slot(runner *run, edition *edition, uint32_t number, weft_error *error) {
  frame_slot *slot = &edition->slots[number];
  uint32_t step_count = edition->plan->steps.count;
  gpu_resource **staging = ARENA_NEW(&edition->arena, gpu_resource *, step_count);
  slot->given = ARENA_NEW(&edition->arena, bool, step_count);
  slot->skipped = ARENA_NEW(&edition->arena, bool, step_count);
  slot->patches = ARENA_NEW(&edition->arena, const gpu_patch *, step_count);
  slot->reported = ARENA_NEW(&edition->arena, bool, step_count);
  if (edition->arena.failed)
    return fail_memory(error);
  for (uint32_t i = 0; i < edition->transfers.count; i++)
    staging[edition->transfers.items[i]] =
        feed_buffer_of(edition->feed, edition->transfers.items[i], number)->staging;
  if (edition->values.bytes)
    TRY(gpu_staging_create(run->device, STAGING_UNIFORMS, edition->values.bytes, &slot->uniforms, error));
  if (run->desc.timing || run->desc.trace || edition->notifying.count)
    TRY(gpu_timer_create(run->device, step_count + edition->plan->batches.count, &slot->timer, error));
  for (uint64_t parity = 0; parity <= edition->kept.swaps; parity++) {
    gpu_frame frame = {edition->plan,
                       list_resources(edition, parity, false),
                       list_resources(edition, parity, true),
                       edition->groundwork->pipelines,
                       staging,
                       edition->values.step_offsets,
                       slot->uniforms,
                       slot->timer,
                       run->desc.timing,
                       false,
                       run->desc.trace};
    if (edition->arena.failed)
      return fail_memory(error);
    TRY(record(run, &frame, &slot->commands[parity], error));
    frame.held = true;
    if (edition->has_overlays && !parity)
      TRY(record(run, &frame, &slot->held, error));
  }
  return WEFT_OK;
}

/* The plan takes up where the last one to run leaves off. */
static weft_status inherit(runner *run, edition *edition, weft_error *error) {
  const struct edition *earlier = run->running;
  TRY(kept_derive(&edition->kept, run->device, edition->plan, earlier ? &earlier->kept : &(kept_set){0},
                  earlier ? earlier->frames : 0, error));
  if (!once_start(&edition->once, &edition->arena, edition->plan, earlier ? &earlier->once : NULL))
    return fail_memory(error);
  TRY(events_find(run, edition, error));
  return gpu_commands_fill(run->lanes, edition->kept.fills.items, edition->kept.fills.count, &edition->fills,
                           error);
}

static weft_status prepare(runner *run, edition *edition, weft_error *error) {
  edition->plan = edition->groundwork->plan;
  edition->feed = edition->groundwork->feed;
  if (!index_plan(edition) || !traced_prepare(run, edition) ||
      !values_lay_out(&edition->values, &edition->arena, run->device, edition->plan))
    return fail_memory(error);
  TRY(inherit(run, edition, error));
  for (uint32_t i = 0; i < run->desc.frames_in_flight; i++)
    TRY(prepare_slot(run, edition, i, error));
  return gpu_device_check(run->device, error);
}

weft_status edition_create(runner *run, weft_graph *graph, uint64_t key, edition **made, weft_error *error) {
  if (!(*made = calloc(1, sizeof **made)))
    return fail_memory(error);
  **made = (edition){.references = 1, .graph = graph_retain(graph), .loads = 1};
  TRY(groundwork_take(run, graph, key, &(*made)->groundwork, error));
  uint64_t allocations = gpu_allocations();
  weft_status status = prepare(run, *made, error);
  run->team->stats.summary.allocations += gpu_allocations() - allocations;
  return status;
}

edition *edition_retain(edition *edition) {
  edition->references++;
  return edition;
}

void edition_release(runner *run, edition *edition) {
  if (!edition || --edition->references)
    return;
  for (frame_slot *slot = edition->slots; slot < edition->slots + MOST_FRAMES_IN_FLIGHT; slot++) {
    gpu_commands_destroy(slot->commands[0]);
    gpu_commands_destroy(slot->commands[1]);
    gpu_commands_destroy(slot->held);
    gpu_timer_destroy(slot->timer);
    gpu_resource_release(slot->uniforms);
  }
  gpu_commands_destroy(edition->fills);
  kept_free(&edition->kept);
  groundwork_release(run, edition->groundwork);
  weft_graph_destroy(edition->graph);
  arena_free(&edition->arena);
  free(edition);
}
