/* Recording a batch: each group's barrier, then its steps. */
#include "gpu/pass_kinds.h"

static const plan_use *planned_use(const plan_step *step, weft_view view, use_kind kind, bool writes) {
  const graph_use *use = step->pass->uses;
  while (use->resource != view.resource.id - 1 || use->kind != kind || use->writes != writes)
    use++;
  return &step->uses[use - step->pass->uses];
}

region step_region(const recorder *recorder, const plan_step *step, weft_view view, use_kind kind,
                   bool writes) {
  region planned = general_region(recorder, view);
  planned.layout =
      native_layout(planned_use(step, view, kind, writes)->layout, planned.resource->shape.format);
  return planned;
}

weft_status record_step(recorder *recorder, uint32_t index, const gpu_patch *patch, int stamps,
                        weft_error *error) {
  const gpu_frame *frame = recorder->frame;
  const plan_step *step = &frame->plan->steps.items[index];
  const graph_pass *pass = step->pass;
  step_recorder *record = PASS_RECORDINGS[pass->kind].record;
  const gpu_queue *queue = recorder->lanes->queues[recorder->channel];
  bool timed = frame->time_all || pass->desc.notify;
  recorder_label(recorder, pass->desc.name);
  if (timed && stamps & STAMP_START)
    timer_stamp(frame->timer, recorder->buffer, queue, index, false);
  if (record)
    TRY(record(recorder, step, patch, error));
  if (timed && stamps & STAMP_END)
    timer_stamp(frame->timer, recorder->buffer, queue, index, true);
  return WEFT_OK;
}

static weft_status add_step(recorder *recorder, uint32_t index, weft_error *error) {
  const plan_step *step = &recorder->frame->plan->steps.items[index];
  if ((recorder->frame->held && !step->pass->desc.overlay) || PASS_RECORDINGS[step->pass->kind].delegated)
    return WEFT_OK;
  if (pass_is_patched(step->pass))
    return recorder_defer(recorder, index, error);
  TRY(recorder_open(recorder, step_is_optional(step) ? index : PLAN_NONE, error));
  return record_step(recorder, index, NULL, STAMP_START | STAMP_END, error);
}

static weft_status record_group(recorder *recorder, const plan_group *group, weft_error *error) {
  if (group->barrier_count) {
    TRY(recorder_open(recorder, PLAN_NONE, error));
    record_barriers(recorder, &recorder->frame->plan->barriers.items[group->first_barrier],
                    group->barrier_count);
  }
  for (uint32_t i = 0; i < group->step_count; i++)
    TRY(add_step(recorder, group->first_step + i, error));
  return WEFT_OK;
}

static weft_status time_batch(recorder *recorder, uint32_t batch, bool end, weft_error *error) {
  const gpu_frame *frame = recorder->frame;
  if (!frame->trace)
    return WEFT_OK;
  TRY(recorder_open(recorder, PLAN_NONE, error));
  timer_stamp(frame->timer, recorder->buffer, recorder->lanes->queues[recorder->channel],
              frame->plan->steps.count + batch, end);
  return WEFT_OK;
}

weft_status record_batch(recorder *recorder, uint32_t batch, weft_error *error) {
  const weft_plan *plan = recorder->frame->plan;
  recorder->channel = plan->batches.items[batch].channel;
  TRY(time_batch(recorder, batch, false, error));
  for (uint32_t group = plan->batches.items[batch].first_group; group != PLAN_NONE;
       group = plan->groups.items[group].next)
    TRY(record_group(recorder, &plan->groups.items[group], error));
  TRY(time_batch(recorder, batch, true, error));
  return recorder_end_batch(recorder, batch, error);
}
