/* Buffers of structs that a shader steps through at another stride. */
#include "plan/strides.h"
#include "graph/list.h"

static const weft_bind *first_unlike(const weft_graph *graph, const graph_call *call, uint32_t index,
                                     uint32_t stride) {
  const graph_list *list = call_list(call, index);
  for (uint32_t i = 0; i < (list ? list->count : 1); i++) {
    const weft_bind *bind = list ? list->elements[i] : call->bound[index];
    uint32_t own = bind ? graph_viewed(graph, bind->view)->stride : 0;
    if (own && own != stride)
      return bind;
  }
  return NULL;
}

bool find_stride_mismatch(const weft_graph *graph, const graph_pass *pass, weft_error *warning) {
  for (uint32_t i = 0; pass->program && i < pass->program->slot_count; i++) {
    const program_slot *slot = &pass->program->slots[i];
    for (uint32_t call = 0; slot->stride && call < pass->call_count; call++) {
      const weft_bind *bind = first_unlike(graph, &pass->calls[call], i, slot->stride);
      if (!bind)
        continue;
      const graph_resource *buffer = graph_viewed(graph, bind->view);
      error_set(warning, WEFT_TYPE_MISMATCH, pass->desc.origin,
                "pass \"%s\" binds \"%s\", whose struct takes %u bytes, to \"%s\", which steps by %u; %s",
                pass->desc.name, buffer->name, buffer->stride, bind->name, slot->stride,
                slot->kind == SLOT_ATTRIBUTE
                    ? "a vertex input is tightly packed, so read it from a buffer block"
                    : "give both the same members");
      return true;
    }
  }
  return false;
}
