/* Declaring passes: each descriptor is copied into the graph, to be checked when the graph is finished. */
#include "graph/declare.h"

#include <string.h>

static void copy_events(weft_graph *graph, graph_pass *pass, const weft_pass_desc *desc) {
  pass->desc.waits = arena_copy(&graph->arena, desc->waits, desc->wait_count, sizeof *desc->waits);
  pass->desc.signals = arena_copy(&graph->arena, desc->signals, desc->signal_count, sizeof *desc->signals);
  bool known = true;
  for (uint32_t i = 0; i < desc->wait_count; i++)
    known &= desc->waits[i].event.id - 1 < graph->events.count;
  for (uint32_t i = 0; i < desc->signal_count; i++)
    known &= desc->signals[i].id - 1 < graph->events.count;
  if (!known) {
    pass_report(graph, pass, WEFT_BAD_VALUE, "names an event that is not of this graph");
    pass->desc.wait_count = pass->desc.signal_count = 0;
  }
  for (uint32_t i = 0; i < pass->desc.signal_count; i++) {
    uint32_t *signaller = LIST_ADD(&graph->arena, graph->events.items[desc->signals[i].id - 1].signallers);
    if (signaller)
      *signaller = graph->passes.count - 1;
  }
}

static graph_pass *add_pass(weft_graph *graph, const weft_pass_desc *desc, pass_type type, const char *kind) {
  if (graph->passes.count == GRAPH_MAX_PASSES) {
    graph_report(graph, WEFT_LIMIT, graph->origin, "the graph has more than %d passes, which is the limit",
                 GRAPH_MAX_PASSES);
    return NULL;
  }
  uint32_t taken;
  const char *name =
      graph_claim_name(graph, &graph->pass_names, desc->name, graph->passes.count + 1, desc->origin, &taken);
  graph_pass *pass = name ? LIST_ADD(&graph->arena, graph->passes) : NULL;
  if (!pass)
    return NULL;
  pass->type = type;
  pass->desc = *desc;
  pass->desc.name = name;
  pass->desc.kind = desc->kind ? arena_text(&graph->arena, desc->kind) : kind;
  pass->desc.origin = graph_copy_origin(graph, desc->origin);
  if (taken)
    graph_report(graph, WEFT_DUPLICATE_NAME, desc->origin,
                 "a pass called \"%s\" was declared at line %d; rename this one, or put it in a group", name,
                 graph->passes.items[taken - 1].desc.origin.line);
  if ((uint32_t)desc->channel > CHANNEL_COUNT)
    pass_report(graph, pass, WEFT_BAD_VALUE, "asks for an unknown channel");
  if (desc->wait_count || desc->signal_count)
    copy_events(graph, pass, desc);
  return pass;
}

static weft_bind *copy_binds(weft_graph *graph, const weft_bind *binds, uint32_t count) {
  weft_bind *copies = arena_copy(&graph->arena, binds, count, sizeof *binds);
  for (uint32_t i = 0; copies && i < count; i++) {
    copies[i].name = arena_text(&graph->arena, binds[i].name ? binds[i].name : "");
    if (binds[i].numbers)
      copies[i].numbers = arena_copy(&graph->arena, binds[i].numbers, binds[i].count, sizeof(double));
  }
  return copies;
}

static void copy_shading(weft_graph *graph, graph_pass *pass, weft_shader shader, const weft_bind *binds,
                         uint32_t bind_count, const weft_draw *draws, uint32_t draw_count) {
  pass->shader = shader.id - 1;
  pass->binds = copy_binds(graph, binds, bind_count);
  pass->bind_count = bind_count;
  pass->calls = ARENA_NEW(&graph->arena, graph_call, draw_count);
  pass->call_count = draw_count;
  for (uint32_t i = 0; pass->calls && i < draw_count; i++) {
    weft_draw *draw = &pass->calls[i].draw;
    *draw = draws[i];
    draw->instances = MAX(draw->instances, 1);
    draw->count = MAX(draw->count, 1);
    if (draw->bind_count)
      draw->binds = copy_binds(graph, draw->binds, draw->bind_count);
  }
}

static weft_pass handle_of(const weft_graph *graph, const graph_pass *pass) {
  return (weft_pass){pass ? graph->passes.count : 0};
}

weft_pass weft_graph_compute(weft_graph *graph, const weft_compute_desc *desc) {
  uint32_t old = desc->replaces.id - 1;
  bool replaces =
      old < graph->passes.count && graph->passes.items[old].type == PASS_COMPUTE && !graph->finished;
  graph_pass *pass =
      replaces ? &graph->passes.items[old] : add_pass(graph, &desc->pass, PASS_COMPUTE, "compute");
  if (pass && desc->replaces.id && !replaces)
    pass_report(graph, pass, WEFT_BAD_VALUE, "can replace only a compute pass of this graph");
  if (pass) {
    weft_draw dispatch = {.indirect = desc->indirect, .offset = desc->offset};
    copy_shading(graph, pass, desc->shader, desc->binds, desc->bind_count, &dispatch, 1);
    memcpy(pass->size, desc->threads, sizeof pass->size);
    memcpy(pass->workgroup, desc->workgroup, sizeof pass->workgroup);
    pass->per_pixel = desc->per_pixel;
    pass->has_reach = desc->has_reach;
    pass->reach = MIN(desc->reach, GRAPH_MAX_SIZE);
  }
  return replaces ? desc->replaces : handle_of(graph, pass);
}

weft_pass weft_graph_render(weft_graph *graph, const weft_render_desc *desc) {
  graph_pass *pass = add_pass(graph, &desc->pass, PASS_RENDER, "render");
  graph_raster *raster = pass ? ARENA_NEW(&graph->arena, graph_raster, 1) : NULL;
  if (!raster)
    return (weft_pass){0};
  copy_shading(graph, pass, desc->shader, desc->binds, desc->bind_count, desc->draws, desc->draw_count);
  *raster = (graph_raster){.color_count = MIN(desc->color_count, PROGRAM_MAX_OUTPUTS),
                           .depth = desc->depth,
                           .topology = desc->topology,
                           .cull = desc->cull,
                           .blend = desc->blend,
                           .depth_test = desc->depth_test,
                           .depth_read_only = desc->depth_read_only,
                           .covers = desc->covers,
                           .stencil = desc->stencil,
                           .depth_bias = desc->depth_bias,
                           .depth_bias_slope = desc->depth_bias_slope};
  for (uint32_t i = 0; i < raster->color_count; i++)
    raster->colors[i] = desc->colors[i];
  pass->raster = raster;
  if (desc->color_count > PROGRAM_MAX_OUTPUTS)
    pass_report(graph, pass, WEFT_LIMIT, "has %u colour targets; the limit is %d", desc->color_count,
                PROGRAM_MAX_OUTPUTS);
  return handle_of(graph, pass);
}

weft_pass weft_graph_blit(weft_graph *graph, const weft_blit_desc *desc) {
  graph_pass *pass = add_pass(graph, &desc->pass, desc->mips ? PASS_MIPS : PASS_COPY, "blit");
  if (pass) {
    pass->from = desc->mips ? desc->to : desc->from;
    pass->to = desc->to;
    pass->filter = desc->filter;
  }
  return handle_of(graph, pass);
}

weft_pass weft_graph_upload(weft_graph *graph, const weft_upload_desc *desc) {
  graph_pass *pass = add_pass(graph, &desc->pass, PASS_UPLOAD, "upload");
  if (pass) {
    pass->to = desc->to;
    pass->file = arena_text(&graph->arena, desc->file);
  }
  return handle_of(graph, pass);
}

static void keep(weft_graph *graph, weft_view view) {
  if (view.resource.id - 1 < graph->resources.count)
    graph->resources.items[view.resource.id - 1].keep = true;
}

static graph_pass *add_load(weft_graph *graph, const weft_load_desc *desc, transfer_kind kind, bool awaited) {
  graph_pass *pass = add_pass(graph, &desc->pass, PASS_UPLOAD, "load");
  if (!pass)
    return NULL;
  graph_transfer transfer = {kind,           arena_text(&graph->arena, desc->entry),
                             desc->offset,   desc->stride,
                             desc->priority, .awaited = awaited};
  pass->to = desc->to;
  pass->file = arena_text(&graph->arena, desc->file);
  pass->transfer = arena_copy(&graph->arena, &transfer, 1, sizeof transfer);
  if ((uint32_t)desc->priority > WEFT_PRIORITY_LOW)
    pass_report(graph, pass, WEFT_BAD_VALUE, "asks for an unknown priority");
  if (kind != TRANSFER_RANGE && desc->pass.once)
    pass_report(graph, pass, WEFT_BAD_VALUE, "takes whatever has been loaded, in every frame; remove `once`");
  if (kind != TRANSFER_RANGE)
    keep(graph, desc->to);
  return pass;
}

weft_pass weft_graph_load(weft_graph *graph, const weft_load_desc *desc) {
  return handle_of(graph, add_load(graph, desc, desc->file ? TRANSFER_RANGE : TRANSFER_LANDING, false));
}

weft_pass weft_graph_tiles(weft_graph *graph, const weft_tiles_desc *desc) {
  static const graph_transfer request = {.kind = TRANSFER_TILES};
  const char *name = arena_printf(&graph->arena, "%s (wanted)", desc->pass.name ? desc->pass.name : "");
  graph_pass *pass = add_pass(graph, &(weft_pass_desc){.name = name, .origin = desc->pass.origin},
                              PASS_DOWNLOAD, "download");
  if (!pass)
    return (weft_pass){0};
  pass->from = desc->wanted;
  pass->to = desc->pages;
  pass->transfer = &request;
  weft_load_desc load = {desc->pass, desc->atlas, .file = desc->file ? desc->file : ""};
  if ((pass = add_load(graph, &load, TRANSFER_TILES, !desc->wanted.previous)))
    pass->from = desc->pages;
  keep(graph, desc->pages);
  return handle_of(graph, pass);
}

weft_pass weft_graph_download(weft_graph *graph, const weft_download_desc *desc) {
  graph_pass *pass = add_pass(graph, &desc->pass, PASS_DOWNLOAD, "download");
  if (pass)
    pass->from = desc->from;
  return handle_of(graph, pass);
}
