#include "run/edition.h"

#include "feed/slots.h"
#include "run/once.h"

#include <stdlib.h>

typedef struct step_time {
  double total_ms;
  uint64_t count;
} step_time;

struct edition {
  arena arena;
  uint32_t references;
  groundwork *groundwork;
  weft_graph *graph;
  uint64_t loads;  /* how many graphs it has served */
  uint64_t frames; /* how many it has started, held ones aside */
  kept_set kept;
  gpu_commands *fills; /* until its first frame ends */
  value_layout values;
  once_tracker *once;
  event_bindings events;
  frame_slot slots[MOST_SLOTS];
  step_time *times;    /* for each step */
  traced_plan *traced; /* NULL with no trace */
};

/* ---- Making one ---- */

static bool allocate(edition *edition, const recording_desc *desc) {
  const weft_plan *plan = edition->groundwork->plan;
  edition->times = ARENA_NEW(&edition->arena, step_time, plan->steps.count);
  if (desc->trace)
    edition->traced = traced_plan_create(&edition->arena, desc->trace, plan);
  return !edition->arena.failed && values_lay_out(&edition->values, &edition->arena, desc->device, plan);
}

static weft_status inherit(edition *edition, const recording_desc *desc, const struct edition *earlier,
                           weft_error *error) {
  static const struct edition none;
  const weft_plan *plan = edition->groundwork->plan;
  if (!earlier)
    earlier = &none;
  TRY(kept_derive(&edition->kept, desc->device, plan, &earlier->kept, earlier->frames, error));
  edition->once = once_create(&edition->arena, plan, edition->groundwork->restless, earlier->once);
  if (!edition->once)
    return fail_memory(error);
  return gpu_commands_fill(desc->lanes, edition->kept.fills.items, edition->kept.fills.count, &edition->fills,
                           error);
}

static weft_status record_slots(edition *edition, const recording_desc *desc, weft_error *error) {
  slot_sources sources = {
      .groundwork = edition->groundwork, .kept = &edition->kept, .values = &edition->values};
  for (uint32_t i = 0; i < desc->slot_count; i++)
    TRY(slot_record(&edition->slots[i], i, &edition->arena, desc, &sources, error));
  return WEFT_OK;
}

weft_status edition_create(const recording_desc *desc, groundwork_store *store, const device_share *share,
                           const edition *earlier, edition **made, weft_error *error) {
  edition *edition = *made = calloc(1, sizeof *edition);
  if (!edition)
    return fail_memory(error);
  edition->references = 1;
  edition_reload(edition, share->graph);
  TRY(groundwork_take(store, share, &edition->groundwork, error));
  if (!allocate(edition, desc))
    return fail_memory(error);
  TRY(inherit(edition, desc, earlier, error));
  TRY(record_slots(edition, desc, error));
  return gpu_device_check(desc->device, error);
}

edition *edition_retain(edition *edition) {
  edition->references++;
  return edition;
}

void edition_release(edition *edition) {
  if (!edition || --edition->references)
    return;
  for (size_t i = 0; i < COUNT_OF(edition->slots); i++)
    slot_free(&edition->slots[i]);
  gpu_commands_destroy(edition->fills);
  kept_free(&edition->kept);
  groundwork_release(edition->groundwork);
  weft_graph_destroy(edition->graph);
  arena_free(&edition->arena);
  free(edition);
}

weft_status edition_bind_events(edition *edition, event_table *table, uint64_t past_frames,
                                bool moves_unsignalled, weft_error *error) {
  const weft_graph *whole = graph_whole(edition->graph);
  TRY(events_bind(table, whole, past_frames, &edition->arena, &edition->events, error));
  if (moves_unsignalled && !events_list_unsignalled(table, whole, &edition->arena, &edition->events))
    return fail_memory(error);
  return WEFT_OK;
}

const event_bindings *edition_events(const edition *edition) {
  return &edition->events;
}

groundwork *edition_groundwork(const edition *edition) {
  return edition->groundwork;
}

weft_graph *edition_graph(const edition *edition) {
  return edition->graph;
}

/* ---- What the host does between frames ---- */

void edition_reload(edition *edition, weft_graph *graph) {
  weft_graph_retain(graph);
  weft_graph_destroy(edition->graph);
  edition->graph = graph;
  edition->loads++;
  if (edition->once)
    once_wake(edition->once);
}

weft_status edition_set_variable(edition *edition, weft_variable variable, const double *numbers,
                                 uint32_t count, weft_error *error) {
  return values_set(&edition->values, edition->graph, variable, numbers, count, error);
}

weft_status edition_check_variables(const edition *edition, const weft_device *device, weft_error *error) {
  return dynamic_check_calls(&edition->values.dynamic, edition->graph, device, error);
}

void edition_note_input(edition *edition, uint32_t slot, uint32_t step) {
  edition->slots[slot].given[step] = true;
}

static bool can_be_shown(const edition *edition, uint32_t index) {
  if (index >= edition->graph->resources.count)
    return false;
  const graph_resource *image = &edition->graph->resources.items[index];
  return edition->groundwork->plan->resources[index].storage == STORAGE_KEPT && resource_has_texels(image) &&
         weft_format_describe(image->format)->channels == 4 && format_scalar(image->format) == SCALAR_FLOAT &&
         image->samples <= 1;
}

weft_status edition_find_screen(const edition *edition, weft_resource image, gpu_resource **screen,
                                weft_error *error) {
  if (!can_be_shown(edition, image.id - 1))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a frame's screen must be a kept colour image that its graph writes");
  *screen = kept_copy(&edition->kept, edition->graph->resources.items[image.id - 1].name, 0, false);
  return WEFT_OK;
}

/* ---- Frames ---- */

static void write_values(const edition *edition, frame_slot *slot, const frame_values *values) {
  if (slot->uniforms)
    values_write(&edition->values, values, slot->loads != edition->loads, gpu_staging_data(slot->uniforms));
  slot->loads = edition->loads;
}

/* A held frame runs the overlays alone, and `once` passes take no notice of it. */
static void decide_skips(edition *edition, const frame *frame, const frame_values *values) {
  const weft_plan *plan = edition->groundwork->plan;
  frame_slot *slot = frame->slot;
  for (uint32_t i = 0; frame->tables->has_overlays && i < plan->steps.count; i++)
    slot->skipped[i] = frame->desc.hold && !plan->steps.items[i].pass->desc.overlay;
  if (!frame->desc.hold)
    once_decide(edition->once, &(once_frame){.values = values,
                                             .feed = frame->tables->feed,
                                             .serial = frame->serial,
                                             .given = slot->given,
                                             .skipped = slot->skipped});
  FOR_EACH_HOST_STEP(each, &frame->tables->transfers) {
    slot->given[each->index] = false;
    if (!frame->desc.hold || each->step->pass->desc.overlay)
      transfer_decide(each->transfer, slot->number, frame->desc.skip_outputs, &slot->skipped[each->index]);
  }
}

static void choose_commands(edition *edition, frame *frame) {
  const frame_slot *slot = frame->slot;
  frame->first = !edition->frames;
  frame->fills = frame->first ? edition->fills : NULL;
  frame->desc.hold &= slot->held && !frame->first;
  if (frame->desc.hold) {
    frame->commands = slot->held;
    return;
  }
  frame->commands = slot->commands[edition->kept.swaps ? edition->frames % 2 : 0];
  edition->frames++;
}

static void forget_last_frame(frame_slot *slot, const plan_tables *tables) {
  FOR_EACH_HOST_STEP(each, &tables->notifying)
    slot->reported[each->index] = false;
  if (slot->timer)
    gpu_timer_reset(slot->timer);
}

void edition_start_frame(edition *edition, frame *frame, uint32_t slot, weft_clock clock) {
  frame->edition = edition_retain(edition);
  frame->tables =
      once_is_at_rest(edition->once) ? &edition->groundwork->tables_at_rest : &edition->groundwork->tables;
  frame->events = &edition->events;
  frame->slot = &edition->slots[slot];
  choose_commands(edition, frame);
  forget_last_frame(frame->slot, frame->tables);
  frame_values values = {.graph = edition->graph,
                         .variables = edition->values.variables,
                         .dynamic = &edition->values.dynamic,
                         .resources = &frame->slot->resources[frame->commands == frame->slot->commands[1]],
                         .fresh = frame->first ? edition->kept.fresh : NULL,
                         .index = frame->index,
                         .clock = clock,
                         .mouse = frame->desc.mouse,
                         .headroom = frame->desc.headroom > 0 ? frame->desc.headroom : 1};
  write_values(edition, frame->slot, &values);
  decide_skips(edition, frame, &values);
}

static void count_times(edition *edition, gpu_timer *timer) {
  uint32_t count = edition->groundwork->plan->steps.count;
  gpu_timer_fetch(timer, 0, count);
  for (uint32_t i = 0; i < count; i++) {
    double ms = gpu_timer_ms(timer, i);
    if (ms >= 0) {
      edition->times[i].total_ms += ms;
      edition->times[i].count++;
    }
  }
}

void edition_end_frame(edition *edition, const frame *frame, tracer *tracer) {
  if (frame->slot->timer)
    count_times(edition, frame->slot->timer);
  if (tracer)
    tracer_note_batches(tracer, edition->traced, frame);
  if (frame->first) {
    gpu_commands_destroy(edition->fills);
    edition->fills = NULL;
  }
}

double edition_step_ms(const edition *edition, uint32_t step) {
  step_time time = edition->times[step];
  return time.count ? time.total_ms / (double)time.count : -1;
}
