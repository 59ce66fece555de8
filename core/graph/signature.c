/* Hashes that tell what a rebuild has changed. */
#include "base/hash.h"
#include "graph/declare.h"
#include "graph/draw.h"
#include "graph/list.h"

uint64_t graph_hash_view(uint64_t hash, const weft_graph *graph, weft_view view) {
  if (view.resource.id)
    hash = hash_text(hash, graph_viewed(graph, view)->name);
  return HASH(hash, view.mip, view.mips, view.layer, view.layers, view.previous);
}

uint64_t graph_hash_bind(uint64_t hash, const weft_graph *graph, const weft_bind *bind) {
  return graph_hash_view(HASH(hash, bind->filter, bind->wrap, bind->compare, bind->covers), graph,
                         bind->view);
}

uint64_t pass_hash_views(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  return graph_hash_view(graph_hash_view(hash, graph, pass->from), graph, pass->to);
}

uint64_t graph_hash_description(const graph_resource *resource) {
  uint64_t hash = HASH(resource_traits_of(resource)->hash_shape(resource), resource->kind);
  hash = hash_bytes(hash, resource->clear, sizeof resource->clear);
  /* A constant must not take over, or resample, what another build has kept under its name. */
  if (resource->is_constant)
    hash = HASH(hash, resource->width, resource->height, resource->slices);
  return resource->data ? hash_bytes(hash, resource->data, resource->data_bytes) : hash;
}

uint64_t graph_hash_pipeline(const weft_graph *graph, const graph_pass *pass) {
  const pass_operations *operations = pass_traits_of(pass)->operations;
  uint64_t hash =
      hash_bytes(pass->program->hash, pass->constants.items, pass->constants.count * sizeof(graph_constant));
  return operations->hash_pipeline ? operations->hash_pipeline(hash, graph, pass) : hash;
}

static uint64_t hash_draw(uint64_t hash, const weft_graph *graph, const weft_draw *draw) {
  hash = HASH(hash, draw->vertices, draw->instances, draw->first, (uint32_t)draw->base_vertex,
              draw->first_instance, draw->groups[0], draw->groups[1], draw->groups[2]);
  hash = raster_hash_region(graph_hash_view(hash, graph, draw->indices), draw->viewport, draw->scissor);
  if (!draw->indirect.resource.id)
    return hash;
  hash =
      HASH(hash, draw->offset, draw->count, draw->stride, draw->count_offset, draw_index_bytes(graph, draw));
  return graph_hash_view(graph_hash_view(hash, graph, draw->indirect), graph, draw->count_buffer);
}

static uint64_t hash_addresses(uint64_t hash, const weft_graph *graph, const graph_call *call) {
  for (const graph_value *value = call->values; value < call->values + call->value_count; value++)
    if (value_is_address(value))
      hash = hash_text(HASH(hash, value->source, value->covers), graph->resources.items[value->index].name);
  return hash;
}

static uint64_t hash_call(uint64_t hash, const weft_graph *graph, const graph_pass *pass,
                          const graph_call *call) {
  hash = hash_draw(hash, graph, &call->draw);
  if (features_have(&pass->program->needs.features, FEATURE_BUFFER_ADDRESS))
    hash = hash_addresses(hash, graph, call);
  for (uint32_t i = 0; i < pass->program->slot_count; i++) {
    if (call->bound[i])
      hash = graph_hash_bind(HASH(hash, i), graph, call->bound[i]);
    else if (call_list(call, i))
      hash = HASH(hash, i, call->lists[i]->hash);
  }
  return hash;
}

uint64_t graph_hash_pass(const weft_graph *graph, const graph_pass *pass) {
  const pass_operations *operations = pass_traits_of(pass)->operations;
  uint64_t hash = pass_has_shader(pass) ? graph_hash_pipeline(graph, pass) : HASH(0, pass->kind);
  for (uint32_t i = 0; i < pass->call_count; i++)
    hash = hash_call(hash, graph, pass, &pass->calls[i]);
  return operations->hash_work ? operations->hash_work(hash, graph, pass) : hash;
}

static uint64_t hash_scheduling(uint64_t hash, const graph_pass *pass) {
  const weft_pass_desc *desc = &pass->desc;
  const pass_operations *operations = pass_traits_of(pass)->operations;
  hash = hash_text(hash_text(hash, desc->name), desc->kind);
  hash = HASH(hash, desc->channel, desc->once, desc->always, desc->notify, desc->overlay, desc->device,
              desc->wait_count, desc->signal_count, pass->size[0], pass->size[1], pass->size[2]);
  if (operations->hash_hints)
    hash = operations->hash_hints(hash, pass);
  for (uint32_t i = 0; i < desc->wait_count; i++)
    hash = HASH(hash, desc->waits[i].event.id, desc->waits[i].lag);
  for (uint32_t i = 0; i < desc->signal_count; i++)
    hash = HASH(hash, desc->signals[i].id);
  for (const graph_call *call = pass->calls; call && call < pass->calls + pass->call_count; call++) {
    for (uint32_t i = 0; i < call->value_count; i++)
      hash = HASH(hash, call->values[i].source, call->values[i].index);
    if (call->draw.variables)
      hash = hash_bytes(HASH(hash, call - pass->calls), call->draw.variables, sizeof *call->draw.variables);
  }
  return hash;
}

static uint64_t hash_structure(const weft_graph *graph) {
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

uint64_t graph_hash_structure(weft_graph *graph) {
  if (!graph->structure)
    graph->structure = hash_structure(graph);
  return graph->structure;
}
