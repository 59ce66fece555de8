/* Uniforms that are pointers. Each is bound to a buffer, which the pass then uses as it would a storage
 * block. */
#include "graph/declare.h"

bool pass_bind_pointer(weft_graph *graph, graph_pass *pass, use_list *uses, weft_bind *bind,
                       graph_value *value) {
  const program_pointer *pointer = &value->uniform->pointer;
  program_slot block = {.kind = SLOT_STORAGE_BLOCK,
                        .stages = pointer->stages,
                        .reads = pointer->reads,
                        .writes = pointer->writes,
                        .bytes = pointer->bytes};
  if (!pass_bind_slot(graph, pass, uses, &block, bind))
    return false;
  value->source = bind->view.previous ? VALUE_PREVIOUS_ADDRESS : VALUE_ADDRESS;
  value->covers = bind->covers;
  value->index = bind->view.resource.id - 1;
  return true;
}

bool pass_check_no_pointers(weft_graph *graph, graph_pass *pass, const program_slot *block,
                            const weft_bind *bind) {
  for (const program_uniform *member = block->uniforms; member < block->uniforms + block->uniform_count;
       member++)
    if (member->pointer.stages) {
      pass_report(
          graph, pass, WEFT_UNSUPPORTED,
          "binds a buffer to \"%s\", so Weft cannot tell where its pointer \"%s\" leads; bind each member "
          "by its own name",
          bind->name, member->name);
      return false;
    }
  return true;
}
