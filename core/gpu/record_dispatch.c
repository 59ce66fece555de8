/* Recording a compute pass. */
#include "gpu/descriptors.h"
#include "gpu/pass_kinds.h"

weft_status record_dispatch(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                            weft_error *error) {
  (void)patch;
  const graph_pass *pass = step->pass;
  shading shading = shading_start(recorder, step, 0);
  TRY(descriptors_bind(&shading, pass->calls, error));
  if (!draw_is_fixed(&pass->calls->draw)) {
    buffer_place record = records_place(recorder, pass->calls);
    vkCmdDispatchIndirect(recorder->buffer, record.buffer, record.offset);
    return WEFT_OK;
  }
  uint32_t shape[3];
  workgroup_shape(recorder->lanes->device, pass, shape);
  vkCmdDispatch(recorder->buffer, workgroup_count(pass->size[0], shape[0]),
                workgroup_count(pass->size[1], shape[1]), workgroup_count(pass->size[2], shape[2]));
  return WEFT_OK;
}
