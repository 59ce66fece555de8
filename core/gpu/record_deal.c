/* Recording a deal: the members of a section, each on this device's tiles. */
#include "gpu/descriptors.h"
#include "gpu/pass_kinds.h"

static void record_tile(VkCommandBuffer buffer, const graph_pass *pass, const uint32_t shape[3],
                        weft_region tile, uint32_t halo) {
  uint32_t left = (tile.x - MIN(tile.x, halo)) / shape[0];
  uint32_t top = (tile.y - MIN(tile.y, halo)) / shape[1];
  uint32_t right = workgroup_count(MIN(tile.x + tile.width + halo, pass->size[0]), shape[0]);
  uint32_t bottom = workgroup_count(MIN(tile.y + tile.height + halo, pass->size[1]), shape[1]);
  vkCmdDispatchBase(buffer, left, top, 0, right - left, bottom - top, 1);
}

static void record_shader_barrier(VkCommandBuffer buffer) {
  record_memory_barrier(buffer, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, VK_ACCESS_2_SHADER_WRITE_BIT,
                        VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                        VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT);
}

/* Each member follows a barrier. Where halos overlap, tiles write the same values, and need none. The
 * validation layer cannot know that, nor which pixels a dispatch writes, so for its sake they are kept apart.
 */
static weft_status record_member(recorder *recorder, section_member member, const gpu_tiles *tiles,
                                 weft_error *error) {
  const weft_device *device = recorder->lanes->device;
  const weft_plan *plan = recorder->frame->plan;
  const plan_step *step = &plan->steps.items[plan->step_of[member.pass]];
  uint32_t shape[3];
  workgroup_shape(device, step->pass, shape);
  shading shading = shading_start(recorder, step, 0);
  TRY(descriptors_bind(&shading, step->pass->calls, error));
  for (uint32_t i = 0; i < tiles->count; i++) {
    if (!i || gpu_device_validates(device))
      record_shader_barrier(recorder->buffer);
    record_tile(recorder->buffer, step->pass, shape, tiles->regions[i], member.halo);
  }
  return WEFT_OK;
}

weft_status record_deal(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                        weft_error *error) {
  const graph_section *section = step->pass->section;
  for (uint32_t i = 0; i < section->members.count; i++)
    TRY(record_member(recorder, section->members.items[i], patch->tiles, error));
  return WEFT_OK;
}

static weft_status await_round(const submitter *submitter, const graph_pass *deal, weft_error *error) {
  const gpu_lanes *lanes = submitter->lanes;
  weft_device *device = lanes->device;
  double timeout = submitter->submission->timeout;
  VkResult result =
      vkWaitForFences(device->handle, 1, &lanes->pulled, true, (uint64_t)(MIN(timeout, 1e9) * 1e9));
  if (result != VK_TIMEOUT)
    return gpu_result(device, result ? result : vkResetFences(device->handle, 1, &lanes->pulled),
                      "waiting for tiles", error);
  gpu_device_abandon(device);
  return fail(
      error, WEFT_TIMEOUT, deal->desc.origin,
      "pass \"%s\" has not finished on the GPU after %g s; look for an endless loop, or raise the timeout",
      deal->desc.name, timeout);
}

/* With a queue of tiles, the device shades them in rounds, and pulls more as each round ends. The first round
 * has no tiles, so that a device takes none before it is free, and the last has only the end's time. */
weft_status record_late_deal(submitter *submitter, const segment *late, weft_error *error) {
  const gpu_submission *submission = submitter->submission;
  const graph_pass *deal = submission->commands->frame.plan->steps.items[late->step].pass;
  if (!deal->section->queued)
    return record_late_once(submitter, late, error);
  gpu_tiles *tiles = submission->patches[late->step].tiles;
  int stamps = STAMP_START;
  do {
    TRY(submitter_record(submitter, late, stamps, error));
    submitter_add(submitter, late->buffer);
    TRY(submitter_flush(submitter, submitter->lanes->pulled, error));
    TRY(await_round(submitter, deal, error));
    stamps = 0;
  } while (tiles->pull(tiles));
  return submitter_record(submitter, late, STAMP_END, error);
}
