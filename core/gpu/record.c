/* Recording a batch: each group's barrier, then its steps. */
#include "gpu/record.h"

enum { TRANSITIONS_AT_ONCE = 64 };

const plan_use *planned_use(const plan_step *step, weft_view view, use_kind kind, bool writes) {
  const graph_use *use = step->pass->uses;
  while (use->resource != view.resource.id - 1 || use->kind != kind || use->writes != writes)
    use++;
  return &step->uses[use - step->pass->uses];
}

region region_of(const recorder *recorder, weft_view view, const plan_use *planned) {
  return (region){
      (view.previous ? recorder->frame->previous : recorder->frame->current)[view.resource.id - 1],
      {view.mip, view.mips, view.layer, view.layers},
      planned ? native_layout(planned->layout) : VK_IMAGE_LAYOUT_GENERAL};
}

void record_memory_barrier(VkCommandBuffer buffer, VkPipelineStageFlags2 from_stages,
                           VkAccessFlags2 from_access, VkPipelineStageFlags2 to_stages,
                           VkAccessFlags2 to_access) {
  VkMemoryBarrier2 barrier = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL, from_stages, from_access, to_stages, to_access};
  vkCmdPipelineBarrier2(buffer, &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                    .memoryBarrierCount = 1,
                                                    .pMemoryBarriers = &barrier});
}

VkImageMemoryBarrier2 image_transition(const gpu_resource *image, const plan_barrier *barrier) {
  return (VkImageMemoryBarrier2){.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                 .srcStageMask = native_stages(barrier->from.stages),
                                 .srcAccessMask = native_access(barrier->from.access),
                                 .dstStageMask = native_stages(barrier->to.stages),
                                 .dstAccessMask = native_access(barrier->to.access),
                                 .oldLayout = native_layout(barrier->from_layout),
                                 .newLayout = native_layout(barrier->to_layout),
                                 .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                 .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                 .image = image->image,
                                 .subresourceRange = native_range(&image->shape, barrier->parts)};
}

/* Drivers flush whole caches, so all that changes no layout is said as one memory barrier. */
static VkMemoryBarrier2 merge_barriers(const plan_barrier *barriers, uint32_t count) {
  sync_scope from = {0}, to = {0};
  for (const plan_barrier *barrier = barriers; barrier < barriers + count; barrier++) {
    if (barrier->from_layout != barrier->to_layout && !barrier->aliasing)
      continue;
    from = (sync_scope){from.stages | barrier->from.stages, from.access | barrier->from.access};
    to = (sync_scope){to.stages | barrier->to.stages, to.access | barrier->to.access};
  }
  return (VkMemoryBarrier2){VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL,
                            native_stages(from.stages),         native_access(from.access),
                            native_stages(to.stages),           native_access(to.access)};
}

static void record_barriers(const recorder *recorder, const plan_barrier *barriers, uint32_t count) {
  VkMemoryBarrier2 merged = merge_barriers(barriers, count);
  VkImageMemoryBarrier2 transitions[TRANSITIONS_AT_ONCE];
  VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                           .memoryBarrierCount = merged.srcStageMask != 0,
                           .pMemoryBarriers = &merged,
                           .pImageMemoryBarriers = transitions};
  for (const plan_barrier *barrier = barriers; barrier < barriers + count; barrier++) {
    if (barrier->from_layout == barrier->to_layout)
      continue;
    if (info.imageMemoryBarrierCount == TRANSITIONS_AT_ONCE) {
      vkCmdPipelineBarrier2(recorder->buffer, &info);
      info.memoryBarrierCount = info.imageMemoryBarrierCount = 0;
    }
    /* Only kept resources have a previous copy, and they never change layout. */
    transitions[info.imageMemoryBarrierCount++] =
        image_transition(recorder->frame->current[barrier->resource], barrier);
  }
  vkCmdPipelineBarrier2(recorder->buffer, &info);
}

weft_status record_step(recorder *recorder, uint32_t index, const gpu_patch *patches, int stamps,
                        weft_error *error) {
  const gpu_frame *frame = recorder->frame;
  const graph_pass *pass = frame->plan->steps.items[index].pass;
  const gpu_queue *queue = recorder->lanes->queues[recorder->channel];
  bool timed = frame->time_all || pass->desc.notify;
  recorder_label(recorder, pass->desc.name);
  if (timed && stamps & STAMP_START)
    timer_stamp(frame->timer, recorder->buffer, queue, index, false);
  if (pass_is_with_host(pass))
    record_host_copy(recorder, index, patches);
  else if (pass->section)
    TRY(record_deal(recorder, pass->section, patches, error));
  else if (pass->program)
    TRY(record_shading(recorder, index, error));
  else if (pass->type != PASS_COMPUTE)
    record_transfer(recorder, index);
  if (timed && stamps & STAMP_END)
    timer_stamp(frame->timer, recorder->buffer, queue, index, true);
  return WEFT_OK;
}

static weft_status add_step(recorder *recorder, uint32_t index, weft_error *error) {
  const plan_step *step = &recorder->frame->plan->steps.items[index];
  if ((recorder->frame->held && !step->pass->desc.overlay) || (step->pass->section && step->pass->program))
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
