/* The two passes of a streamed texture: a download of which pages are wanted, and then their upload. */
#include "base/hash.h"
#include "graph/declare.h"

static bool add_wanted_pages(weft_graph *graph, const weft_tiles_desc *desc) {
  weft_pass_desc download = {
      .name = arena_printf(&graph->arena, "%s (wanted)", desc->pass.name ? desc->pass.name : ""),
      .origin = desc->pass.origin};
  graph_pass *pass = graph_add_pass(graph, &download, PASS_WANTED_PAGES);
  if (!pass)
    return false;
  pass->from = desc->wanted;
  pass->paging.table = desc->pages;
  return true;
}

weft_pass weft_graph_tiles(weft_graph *graph, const weft_tiles_desc *desc) {
  if (!add_wanted_pages(graph, desc))
    return (weft_pass){0};
  graph_keep(graph, desc->pages);
  graph_pass *pass = graph_add_pass(graph, &desc->pass, PASS_PAGE_UPLOAD);
  if (!pass)
    return (weft_pass){0};
  pass->to = desc->atlas;
  pass->file = arena_text(&graph->arena, desc->file ? desc->file : "");
  pass->paging.table = desc->pages;
  pass->awaited = !desc->wanted.previous;
  pass_accumulate(graph, pass);
  return graph_pass_handle(graph, pass);
}

/* If the upload waits for this download, the download counts as reading the table. That puts it after the
 * last frame's upload and before this frame's. */
static void check_wanted_pages(weft_graph *graph, graph_pass *pass, use_list *uses) {
  weft_view *table = &pass->paging.table;
  if (pass_check_download(graph, pass, uses) && pass_resolve_view(graph, pass, table) && !pass->from.previous)
    pass_add_use(graph, pass, uses, *table, (graph_use){.kind = USE_COPY, .reads = true});
}

static void check_page_upload(weft_graph *graph, graph_pass *pass, use_list *uses) {
  weft_view *table = &pass->paging.table;
  if (pass_check_upload(graph, pass, uses, false) && pass_resolve_view(graph, pass, table))
    pass_add_use(graph, pass, uses, *table, (graph_use){.kind = USE_COPY, .writes = true});
}

static uint64_t hash_paging(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  hash = hash_text(HASH(hash, pass->awaited), pass->file);
  return graph_hash_view(pass_hash_views(hash, graph, pass), graph, pass->paging.table);
}

const pass_operations WANTED_PAGES_OPERATIONS = {
    .check = check_wanted_pages,
    .hash_work = hash_paging,
};

const pass_operations PAGE_UPLOAD_OPERATIONS = {
    .check = check_page_upload,
    .mark_targets = pass_mark_to,
    .hash_work = hash_paging,
};
