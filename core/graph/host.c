/* Uploads and downloads of whole pictures and buffers: those that the host has, and those decoded from files.
 */
#include "base/hash.h"
#include "graph/declare.h"

weft_pass weft_graph_upload(weft_graph *graph, const weft_upload_desc *desc) {
  graph_pass *pass = graph_add_pass(graph, &desc->pass, desc->file ? PASS_DECODE : PASS_HOST_UPLOAD);
  if (pass) {
    pass->to = desc->to;
    pass->file = arena_text(&graph->arena, desc->file);
  }
  return graph_pass_handle(graph, pass);
}

const pass_operations HOST_UPLOAD_OPERATIONS = {
    .check = pass_check_whole_upload,
    .mark_targets = pass_mark_to,
    .hash_work = pass_hash_views,
};

static uint64_t hash_decode(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  return pass_hash_views(hash_text(hash, pass->file), graph, pass);
}

const pass_operations DECODE_OPERATIONS = {
    .check = pass_check_whole_upload,
    .mark_targets = pass_mark_to,
    .hash_work = hash_decode,
};

weft_pass weft_graph_download(weft_graph *graph, const weft_download_desc *desc) {
  graph_pass *pass = graph_add_pass(graph, &desc->pass, PASS_HOST_DOWNLOAD);
  if (pass)
    pass->from = desc->from;
  return graph_pass_handle(graph, pass);
}

static void check_download(weft_graph *graph, graph_pass *pass, use_list *uses) {
  if (pass_check_download(graph, pass, uses) && pass->desc.once && !pass->desc.notify)
    pass_report(graph, pass, WEFT_BAD_VALUE, "is an output, which every frame has; remove `once`");
}

const pass_operations HOST_DOWNLOAD_OPERATIONS = {
    .check = check_download,
    .hash_work = pass_hash_views,
};
