/* Uploads and downloads of whole pictures and buffers that the host has. */
#include "graph/declare.h"
#include "graph/reading.h"

weft_pass graph_add_upload(weft_graph *graph, const weft_upload_desc *desc) {
  if (desc->file)
    return graph_add_decode(graph, desc);
  graph_pass *pass = graph_add_pass(graph, &desc->pass, PASS_HOST_UPLOAD);
  if (pass)
    pass->to = desc->to;
  return graph_pass_handle(graph, pass);
}

const pass_operations HOST_UPLOAD_OPERATIONS = {
    .check = pass_check_whole_upload,
    .mark_targets = pass_mark_to,
    .hash_work = pass_hash_views,
};

weft_pass weft_graph_download_mips(weft_graph *graph, const weft_download_desc *desc) {
  graph_pass *pass = graph_add_pass(graph, &desc->pass, PASS_HOST_DOWNLOAD);
  if (pass)
    pass->from = desc->from;
  return graph_pass_handle(graph, pass);
}

weft_pass weft_graph_download(weft_graph *graph, const weft_download_desc *desc) {
  weft_download_desc first = *desc;
  first.from.mips = 1;
  return weft_graph_download_mips(graph, &first);
}

static void check_download(weft_graph *graph, graph_pass *pass, use_list *uses) {
  if (pass_check_download_mips(graph, pass, uses) && pass->desc.once && !pass->desc.notify)
    pass_report(graph, pass, WEFT_BAD_VALUE, "is an output, which every frame has; remove `once`");
}

const pass_operations HOST_DOWNLOAD_OPERATIONS = {
    .check = check_download,
    .hash_work = pass_hash_views,
};
