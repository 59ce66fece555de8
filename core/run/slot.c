#include "run/slot.h"

#include "base/clock.h"
#include "base/trace.h"

static weft_status allocate(frame_slot *slot, arena *arena, const recording_desc *desc,
                            const slot_sources *sources, weft_error *error) {
  const weft_plan *plan = sources->groundwork->plan;
  slot->given = ARENA_NEW(arena, bool, plan->steps.count);
  slot->skipped = ARENA_NEW(arena, bool, plan->steps.count);
  slot->reported = ARENA_NEW(arena, bool, plan->steps.count);
  slot->patches = ARENA_NEW(arena, gpu_patch, plan->steps.count);
  if (arena->failed)
    return fail_memory(error);
  if (sources->values->bytes)
    TRY(gpu_staging_create(desc->device, STAGING_UNIFORMS, sources->values->bytes, &slot->uniforms, error));
  if (desc->timing || desc->trace || sources->groundwork->tables.notifying.count)
    TRY(gpu_timer_create(desc->device, plan->steps.count + plan->batches.count, &slot->timer, error));
  return WEFT_OK;
}

static gpu_resource **list_staging(arena *arena, const plan_tables *tables, uint32_t number) {
  gpu_resource **list = ARENA_NEW(arena, gpu_resource *, tables->plan->steps.count);
  if (list)
    FOR_EACH_HOST_STEP(each, &tables->transfers)
      list[each->index] = transfer_staging(each->transfer, number);
  return list;
}

static gpu_resource **list_resources(arena *arena, const slot_sources *sources, uint64_t parity,
                                     bool previous) {
  const weft_plan *plan = sources->groundwork->plan;
  gpu_resource **list = ARENA_NEW(arena, gpu_resource *, plan->graph->resources.count);
  for (uint32_t i = 0; list && i < plan->graph->resources.count; i++)
    list[i] = storage_persists(plan->resources[i].storage)
                  ? kept_copy(sources->kept, plan->graph->resources.items[i].name, parity, previous)
                  : gpu_heaps_resource(sources->groundwork->heaps, i);
  return list;
}

static weft_status record(const recording_desc *desc, const gpu_frame *frame, gpu_commands **commands,
                          weft_error *error) {
  double start = clock_seconds();
  weft_status status = gpu_commands_record(desc->lanes, frame, desc->recorders, commands, error);
  trace_work(desc->trace, "rebuild", "record", start, -1);
  return status;
}

static weft_status record_held(const recording_desc *desc, gpu_frame frame, gpu_commands **commands,
                               weft_error *error) {
  frame.held = true;
  return record(desc, &frame, commands, error);
}

/* The two copies of a history resource change roles with each frame, so the commands are recorded both ways.
 */
weft_status slot_record(frame_slot *slot, uint32_t number, arena *arena, const recording_desc *desc,
                        const slot_sources *sources, weft_error *error) {
  const groundwork *groundwork = sources->groundwork;
  slot->number = number;
  TRY(allocate(slot, arena, desc, sources, error));
  gpu_frame frame = {.plan = groundwork->plan,
                     .pipelines = groundwork->pipelines,
                     .staging = list_staging(arena, &groundwork->tables, number),
                     .uniform_offsets = sources->values->step_offsets,
                     .uniforms = slot->uniforms,
                     .dynamic_offset = sources->values->dynamic.offset,
                     .timer = slot->timer,
                     .time_all = desc->timing,
                     .trace = desc->trace};
  for (uint64_t parity = 0; parity <= sources->kept->swaps; parity++) {
    frame.current = list_resources(arena, sources, parity, false);
    frame.previous = list_resources(arena, sources, parity, true);
    slot->resources[parity] = (frame_resources){frame.current, frame.previous};
    if (arena->failed)
      return fail_memory(error);
    TRY(record(desc, &frame, &slot->commands[parity], error));
    if (groundwork->tables.has_overlays && !parity)
      TRY(record_held(desc, frame, &slot->held, error));
  }
  return WEFT_OK;
}

void slot_free(frame_slot *slot) {
  gpu_commands_destroy(slot->commands[0]);
  gpu_commands_destroy(slot->commands[1]);
  gpu_commands_destroy(slot->held);
  gpu_timer_destroy(slot->timer);
  gpu_resource_release(slot->uniforms);
}
