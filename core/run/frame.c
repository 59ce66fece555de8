/* Preparing a runner's part of a frame, on the host's thread. */
#include "run/run.h"

static void set_values(runner *run, const frame *frame) {
  edition *edition = frame->edition;
  frame_slot *slot = frame->slot;
  frame_values values = {edition->graph,
                         edition->values.variables,
                         frame->first ? edition->kept.fresh : NULL,
                         frame->index,
                         run->team->clock.next,
                         frame->desc.mouse,
                         frame->desc.headroom > 0 ? frame->desc.headroom : 1};
  if (slot->uniforms)
    values_write(&edition->values, &values, slot->loads != edition->loads, gpu_staging_data(slot->uniforms));
  slot->loads = edition->loads;
  for (uint32_t i = 0; edition->has_overlays && i < edition->plan->steps.count; i++)
    slot->skipped[i] = frame->desc.hold && !edition->plan->steps.items[i].pass->desc.overlay;
  if (!frame->desc.hold)
    once_decide(&edition->once,
                &(once_frame){&values, edition->feed, frame->serial, slot->given, slot->skipped});
}

/* Under the lock, since a worker may end at once. */
static void start_transfer(runner *run, frame *frame, uint32_t step) {
  feed_buffer *buffer = feed_buffer_of(frame->edition->feed, step, slot_number(run, frame->serial));
  const graph_pass *pass = buffer->pass;
  bool held = frame->desc.hold && !pass->desc.overlay, *skipped = &frame->slot->skipped[step];
  frame->slot->given[step] = false;
  if (!held && pass->type == PASS_DOWNLOAD && !pass->transfer && (buffer->path || !pass->desc.notify))
    *skipped = frame->desc.skip_outputs && !buffer->path;
  buffer->serial = held || *skipped ? 0 : frame->serial;
  if (buffer->serial)
    feed_begin(buffer, frame->index, run->settled);
}

static void hand_over(runner *run, const frame *prepared) {
  const edition *edition = prepared->edition;
  uv_mutex_lock(&run->team->lock);
  frame *frame = frame_at(run, prepared->serial);
  *frame = *prepared;
  run->channels[CHANNEL_RENDER].planned += frame->first;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    frame->base[c] = run->channels[c].planned;
    run->channels[c].planned = frame_end(frame, c);
  }
  for (uint32_t i = 0; i < edition->transfers.count; i++)
    start_transfer(run, frame, edition->transfers.items[i]);
  note_progress(run);
  frame->cpu_seconds = run->team->progress_at - frame->submitted_at;
  frame->host_seconds = run->submitted ? run->team->progress_at - run->team->clock.busy_since : 0;
  run->submitted++;
  settle_frames(run);
  uv_mutex_unlock(&run->team->lock);
  uv_sem_post(&run->has_work);
}

void runner_submit(runner *run, const weft_frame_desc *desc, gpu_resource *screen) {
  edition *edition = edition_retain(run->latest);
  frame_slot *slot = &edition->slots[slot_number(run, run->submitted + 1)];
  frame frame = {.edition = edition,
                 .slot = slot,
                 .commands = slot->commands[edition->kept.swaps ? edition->frames % 2 : 0],
                 .serial = run->submitted + 1,
                 .number = run->team->submitted + 1,
                 .index = run->team->index,
                 .desc = *desc,
                 .rate = run->team->clock.rate,
                 .screen = screen,
                 .first = !edition->frames,
                 .submitted_at = clock_seconds()};
  frame.desc.hold &= slot->held && !frame.first;
  frame.commands = frame.desc.hold ? slot->held : frame.commands;
  edition->frames += !frame.desc.hold;
  if (frame.first) {
    edition_release(run, run->running);
    run->running = edition_retain(edition);
  }
  for (uint32_t i = 0; i < edition->notifying.count; i++)
    slot->reported[edition->notifying.items[i]] = false;
  if (slot->timer)
    gpu_timer_reset(slot->timer);
  set_values(run, &frame);
  frame.released_at = frame.submitted_at;
  hand_over(run, &frame);
  trace_work(run->desc.trace, "frame", "prepare", frame.submitted_at, frame.index);
}
