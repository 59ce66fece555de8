/* Hashes that tell what a rebuild has changed. */
#include "base/hash.h"
#include "graph/graph.h"

static uint64_t hash_view(uint64_t hash, const weft_graph *graph, weft_view view) {
  if (view.resource.id)
    hash = hash_text(hash, graph_viewed(graph, view)->name);
  return HASH(hash, view.mip, view.mips, view.layer, view.layers, view.previous);
}

uint64_t graph_hash_description(const graph_resource *resource) {
  uint64_t hash = resource->is_buffer ? HASH(1, resource->bytes)
                                      : HASH(2, resource->format, resource->layers, resource->samples,
                                             resource->volume, resource->cube);
  hash = hash_bytes(hash, resource->clear, sizeof resource->clear);
  return resource->data ? hash_bytes(hash, resource->data, resource->data_bytes) : hash;
}

uint64_t graph_hash_pipeline(const weft_graph *graph, const graph_pass *pass) {
  uint64_t hash =
      hash_bytes(pass->program->hash, pass->constants.items, pass->constants.count * sizeof(graph_constant)) +
      (pass->type == PASS_COMPUTE && pass->per_pixel);
  if (pass->type != PASS_RENDER)
    return hash;
  const graph_raster *raster = pass->raster;
  for (uint32_t i = 0; i <= raster->color_count; i++) {
    weft_view view = i < raster->color_count ? raster->colors[i] : raster->depth;
    if (view.resource.id)
      hash = HASH(hash, i, graph_viewed(graph, view)->format, graph_viewed(graph, view)->samples);
  }
  hash = hash_bytes(hash, (const float[]){raster->depth_bias, raster->depth_bias_slope}, 2 * sizeof(float));
  const weft_stencil *stencil = &raster->stencil;
  hash = HASH(hash, stencil->enabled, stencil->reference, stencil->test, stencil->pass, stencil->fail,
              stencil->depth_fail);
  return HASH(hash, raster->topology, raster->cull, raster->blend, raster->depth_test,
              raster->depth_read_only);
}

static uint64_t hash_call(uint64_t hash, const weft_graph *graph, const graph_pass *pass,
                          const graph_call *call) {
  hash = HASH(hash, call->draw.vertices, call->draw.instances, call->draw.offset, call->draw.count,
              call->draw.first);
  hash = hash_view(hash_view(hash, graph, call->draw.indirect), graph, call->draw.indices);
  for (uint32_t i = 0; i < pass->program->slot_count; i++) {
    const weft_bind *bind = call->bound[i];
    if (bind)
      hash =
          hash_view(HASH(hash, i, bind->filter, bind->wrap, bind->compare, bind->covers), graph, bind->view);
  }
  return hash;
}

uint64_t graph_hash_pass(const weft_graph *graph, const graph_pass *pass) {
  if (!pass->program) {
    uint64_t hash = hash_text(HASH(0, pass->type, pass->filter), pass->file);
    const graph_transfer *how = pass->transfer;
    if (how)
      hash =
          hash_text(HASH(hash, how->kind, how->offset, how->stride, how->priority, how->awaited), how->entry);
    return hash_view(hash_view(hash, graph, pass->from), graph, pass->to);
  }
  uint64_t hash = graph_hash_pipeline(graph, pass);
  for (uint32_t i = 0; i < pass->call_count; i++)
    hash = hash_call(hash, graph, pass, &pass->calls[i]);
  if (pass->type == PASS_RENDER) {
    for (uint32_t i = 0; i < pass->raster->color_count; i++)
      hash = hash_view(hash, graph, pass->raster->colors[i]);
    hash = hash_view(HASH(hash, pass->raster->covers), graph, pass->raster->depth);
  }
  return hash;
}

static uint64_t hash_scheduling(uint64_t hash, const graph_pass *pass) {
  const weft_pass_desc *desc = &pass->desc;
  hash = hash_text(hash_text(hash, desc->name), desc->kind);
  hash = HASH(hash, desc->channel, desc->once, desc->always, desc->notify, desc->overlay, desc->device,
              desc->wait_count, desc->signal_count, pass->size[0], pass->size[1], pass->size[2]);
  if (pass->type == PASS_COMPUTE)
    hash = hash_bytes(HASH(hash, pass->per_pixel, pass->has_reach, pass->reach), pass->workgroup,
                      sizeof pass->workgroup);
  for (uint32_t i = 0; i < desc->wait_count; i++)
    hash = HASH(hash, desc->waits[i].event.id, desc->waits[i].lag);
  for (uint32_t i = 0; i < desc->signal_count; i++)
    hash = HASH(hash, desc->signals[i].id);
  for (const graph_call *call = pass->calls; call && call < pass->calls + pass->call_count; call++)
    for (uint32_t i = 0; i < call->value_count; i++)
      hash = HASH(hash, call->values[i].source, call->values[i].index);
  return hash;
}

uint64_t graph_hash_structure(const weft_graph *graph) {
  uint64_t hash = HASH(0, graph->variable_count);
  for (uint32_t i = 0; i < graph->resources.count; i++) {
    const graph_resource *resource = &graph->resources.items[i];
    hash = HASH(hash_text(hash, resource->name), graph_hash_description(resource), resource->width,
                resource->height, resource->slices, resource->mips, resource->keep, resource->fresh_bound);
  }
  for (uint32_t i = 0; i < graph->events.count; i++)
    hash =
        HASH(hash_text(hash_text(hash, graph->events.items[i].desc.name), graph->events.items[i].desc.shared),
             graph->events.items[i].desc.external);
  for (uint32_t i = 0; i < graph->passes.count; i++)
    hash =
        hash_scheduling(HASH(hash, graph_hash_pass(graph, &graph->passes.items[i])), &graph->passes.items[i]);
  return hash;
}
