/* The checks that all kinds of transfer share. */
#include "graph/declare.h"

bool pass_check_bytes(weft_graph *graph, graph_pass *pass, const graph_resource *resource, bool writes) {
  if (resource->samples > 1)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "copies the bytes of the multisampled \"%s\"; resolve it with a blit", resource->name);
  else if (writes && resource_has_stencil(resource))
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "copies bytes into \"%s\", which would leave its stencil undefined; draw into it",
                resource->name);
  else
    return true;
  return false;
}

static bool check_view(weft_graph *graph, graph_pass *pass, weft_view *view, bool writes) {
  if (!pass_resolve_view(graph, pass, view))
    return false;
  const graph_resource *resource = graph_viewed(graph, *view);
  if (!pass_check_bytes(graph, pass, resource, writes))
    return false;
  if (!resource_needs_graphics(resource))
    pass->fits = ALL_CHANNELS;
  return true;
}

bool pass_check_upload(weft_graph *graph, graph_pass *pass, use_list *uses, bool covers) {
  pass->to.mips = 1;
  if (!check_view(graph, pass, &pass->to, true))
    return false;
  pass_add_use(graph, pass, uses, pass->to, (graph_use){.kind = USE_COPY, .writes = true, .covers = covers});
  return true;
}

/* The mips follow each other with no gap, and a transfer queue copies only from multiples of four bytes. */
void pass_check_upload_mips(weft_graph *graph, graph_pass *pass, use_list *uses) {
  if (!check_view(graph, pass, &pass->to, true))
    return;
  if (pass->to.mips > 1 && weft_format_describe(graph_viewed(graph, pass->to)->format)->bytes % 4)
    pass->fits &= SHADER_CHANNELS;
  pass_add_use(graph, pass, uses, pass->to, (graph_use){.kind = USE_COPY, .writes = true, .covers = true});
}

bool pass_check_download_mips(weft_graph *graph, graph_pass *pass, use_list *uses) {
  if (!check_view(graph, pass, &pass->from, false))
    return false;
  pass_add_use(graph, pass, uses, pass->from, (graph_use){.kind = USE_COPY, .reads = true});
  return true;
}

bool pass_check_download(weft_graph *graph, graph_pass *pass, use_list *uses) {
  pass->from.mips = 1;
  return pass_check_download_mips(graph, pass, uses);
}

void pass_check_whole_upload(weft_graph *graph, graph_pass *pass, use_list *uses) {
  pass_check_upload(graph, pass, uses, true);
}

void pass_accumulate(weft_graph *graph, graph_pass *pass) {
  if (pass->desc.once)
    pass_report(graph, pass, WEFT_BAD_VALUE, "takes whatever has been loaded, in every frame; remove `once`");
  graph_keep(graph, pass->to);
}
