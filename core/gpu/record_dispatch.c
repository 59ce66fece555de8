/* Recording a compute pass. */
#include "gpu/descriptors.h"
#include "gpu/pass_kinds.h"

weft_status record_dispatch(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                            weft_error *error) {
  (void)patch;
  const graph_pass *pass = step->pass;
  const weft_draw *dispatch = &pass->calls->draw;
  shading shading = shading_start(recorder, step, 0);
  TRY(descriptors_bind(&shading, pass->calls, error));
  if (dispatch->indirect.resource.id) {
    vkCmdDispatchIndirect(recorder->buffer, viewed_buffer(recorder, dispatch->indirect), dispatch->offset);
    return WEFT_OK;
  }
  uint32_t shape[3];
  workgroup_shape(recorder->lanes->device, pass, shape);
  vkCmdDispatch(recorder->buffer, workgroup_count(pass->size[0], shape[0]),
                workgroup_count(pass->size[1], shape[1]), workgroup_count(pass->size[2], shape[2]));
  return WEFT_OK;
}
