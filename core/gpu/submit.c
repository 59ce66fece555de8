/* Submitting a batch: its recorded buffers, and those of its patched steps, which are recorded on the spot.
 */
#include "gpu/pass_kinds.h"

static VkSemaphoreSubmitInfo point_on(const gpu_lanes *lanes, int channel, uint64_t value) {
  return (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                 .semaphore = lanes->timelines[channel],
                                 .value = value,
                                 .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

weft_status submitter_record(const submitter *submitter, const segment *late, int stamps, weft_error *error) {
  const gpu_submission *submission = submitter->submission;
  recorder recorder = {
      .lanes = submitter->lanes, .frame = &submission->commands->frame, .channel = submission->channel};
  TRY(recorder_reopen(&recorder, late, error));
  TRY(record_step(&recorder, late->step, &submission->patches[late->step], stamps, error));
  return recorder_close(&recorder, error);
}

weft_status record_late_once(submitter *submitter, const segment *late, weft_error *error) {
  return submitter_record(submitter, late, STAMP_START | STAMP_END, error);
}

void submitter_add(submitter *submitter, VkCommandBuffer buffer) {
  VkCommandBufferSubmitInfo *gathered = submitter->submission->commands->submitted;
  gathered[submitter->info.commandBufferInfoCount++] = (VkCommandBufferSubmitInfo){
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = buffer};
}

weft_status submitter_flush(submitter *submitter, VkFence fence, weft_error *error) {
  gpu_queue *queue = submitter->lanes->queues[submitter->submission->channel];
  uv_mutex_lock(&queue->lock);
  VkResult result = vkQueueSubmit2(queue->handle, 1, &submitter->info, fence);
  uv_mutex_unlock(&queue->lock);
  submitter->info.waitSemaphoreInfoCount = 0;
  submitter->info.commandBufferInfoCount = 0;
  return gpu_result(submitter->lanes->device, result, "submitting a frame", error);
}

static weft_status gather_segment(submitter *submitter, const segment *segment, weft_error *error) {
  const gpu_submission *submission = submitter->submission;
  if (segment->step != PLAN_NONE && submission->skipped[segment->step])
    return WEFT_OK;
  if (segment->late) {
    const graph_pass *pass = submission->commands->frame.plan->steps.items[segment->step].pass;
    TRY(PASS_RECORDINGS[pass->kind].record_late(submitter, segment, error));
  }
  submitter_add(submitter, segment->buffer);
  return WEFT_OK;
}

/* If a step flushes early, the waits go with the first piece of the batch and the signal with the last. */
weft_status gpu_lanes_submit(const gpu_lanes *lanes, const gpu_submission *submission, weft_error *error) {
  const gpu_commands *commands = submission->commands;
  VkSemaphoreSubmitInfo waits[CHANNEL_COUNT];
  VkSemaphoreSubmitInfo signal = point_on(lanes, submission->channel, submission->signal);
  submitter submitter = {.lanes = lanes,
                         .submission = submission,
                         .info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                  .pWaitSemaphoreInfos = waits,
                                  .pCommandBufferInfos = commands->submitted,
                                  .pSignalSemaphoreInfos = &signal}};
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (submission->waits[c])
      waits[submitter.info.waitSemaphoreInfoCount++] = point_on(lanes, c, submission->waits[c]);
  const recorded_batch *batch = &commands->batches[submission->batch];
  for (uint32_t i = batch->first; i < batch->end; i++)
    TRY(gather_segment(&submitter, &batch->job->segments.items[i], error));
  submitter.info.signalSemaphoreInfoCount = 1;
  return submitter_flush(&submitter, VK_NULL_HANDLE, error);
}
