/* Recording one draw. A direct one whose numbers vary is drawn indirectly, from what the host writes. */
#include "gpu/record.h"

/* The indirect commands for one kind of record. */
typedef struct indirect_commands {
  PFN_vkCmdDrawIndirect plain;
  PFN_vkCmdDrawIndirectCount counted;
} indirect_commands;

static indirect_commands commands_for(const weft_device *device, const graph_pass *pass,
                                      const weft_draw *draw) {
  if (pass_counts_groups(pass))
    return (indirect_commands){device->draw_groups_indirect, device->draw_groups_counted};
  if (draw->indices.resource.id)
    return (indirect_commands){vkCmdDrawIndexedIndirect, vkCmdDrawIndexedIndirectCount};
  return (indirect_commands){vkCmdDrawIndirect, vkCmdDrawIndirectCount};
}

static buffer_place count_place(const recorder *recorder, const graph_call *call) {
  const weft_draw *draw = &call->draw;
  return draw->count_buffer.resource.id
             ? (buffer_place){viewed_buffer(recorder, draw->count_buffer), draw->count_offset}
             : dynamic_place(recorder, call);
}

static void record_indirect(const recorder *recorder, const graph_call *call, indirect_commands commands) {
  const weft_draw *draw = &call->draw;
  buffer_place records = records_place(recorder, call);
  if (!draw->indirect.resource.id) {
    commands.plain(recorder->buffer, records.buffer, records.offset, 1, GPU_DYNAMIC_BYTES);
  } else if (draw_is_counted(draw)) {
    buffer_place count = count_place(recorder, call);
    commands.counted(recorder->buffer, records.buffer, records.offset, count.buffer, count.offset,
                     draw->count, draw->stride);
  } else {
    commands.plain(recorder->buffer, records.buffer, records.offset, draw->count, draw->stride);
  }
}

void record_draw(const recorder *recorder, const graph_pass *pass, const graph_call *call) {
  const weft_device *device = recorder->lanes->device;
  const weft_draw *draw = &call->draw;
  if (!draw_is_fixed(draw))
    record_indirect(recorder, call, commands_for(device, pass, draw));
  else if (pass_counts_groups(pass))
    device->draw_groups(recorder->buffer, draw->groups[0], draw->groups[1], draw->groups[2]);
  else if (draw->indices.resource.id)
    vkCmdDrawIndexed(recorder->buffer, draw->vertices, draw->instances, draw->first, draw->base_vertex,
                     draw->first_instance);
  else
    vkCmdDraw(recorder->buffer, draw->vertices, draw->instances, draw->first, draw->first_instance);
}
