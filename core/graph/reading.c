#include "graph/reading.h"

#include "base/hash.h"
#include "graph/declare.h"

#include <stdlib.h>
#include <string.h>

#define MOST_OFFSET (INT64_C(1) << 40)

const graph_reading *reading_of(const graph_pass *pass) {
  static const graph_reading plain;
  return pass->kind == PASS_DECODE && pass->reading ? pass->reading : &plain;
}

/* A device's share has copies of some passes, but the ids are those of the whole graph. */
static const graph_pass *pass_with(const weft_graph *graph, uint32_t id) {
  return id ? &(graph->share.whole ? graph->share.whole : graph)->passes.items[id - 1] : NULL;
}

const graph_pass *reading_first(const weft_graph *graph, const graph_pass *pass) {
  uint32_t id = reading_of(pass)->first;
  return id ? pass_with(graph, id) : pass;
}

const graph_pass *reading_next(const weft_graph *graph, const graph_pass *pass) {
  return pass_with(graph, reading_of(pass)->next);
}

weft_picture_layer reading_copy_layer(arena *arena, weft_picture_layer layer) {
  layer.name = arena_text(arena, layer.name);
  for (size_t i = 0; i < COUNT_OF(layer.channels); i++)
    layer.channels[i] = arena_text(arena, layer.channels[i]);
  return layer;
}

/* Puts the graph's latest pass at the end of those that share with `other`. Returns why it cannot, or NULL.
 */
static const char *join(weft_graph *graph, graph_pass *pass, weft_pass other) {
  const graph_pass *last = other.id < graph->passes.count ? pass_with(graph, other.id) : NULL;
  if (!last || last->kind != PASS_DECODE || !last->reading || strcmp(last->file, pass->file) != 0 ||
      last->reading->whole != pass->reading->whole)
    return "is not an earlier upload of the same file";
  uint32_t count = 0;
  for (const graph_pass *each = reading_first(graph, last); each; each = reading_next(graph, each)) {
    if (++count == MOST_SHARERS || llabs(each->reading->offset - pass->reading->offset) > MOST_SHARED_FRAMES)
      return "is shared by too many, or is too many frames away";
    last = each;
  }
  pass->reading->first = last->reading->first;
  last->reading->next = graph->passes.count;
  return NULL;
}

weft_pass graph_add_decode(weft_graph *graph, const weft_upload_desc *desc) {
  graph_pass *pass = graph_add_pass(graph, &desc->pass, PASS_DECODE);
  if (!pass)
    return graph_pass_handle(graph, pass);
  graph_reading reading = {.layer = reading_copy_layer(&graph->arena, desc->layer),
                           .whole = desc->whole,
                           .offset = MIN(MAX(desc->offset, -MOST_OFFSET), MOST_OFFSET),
                           .first = graph->passes.count};
  pass->to = desc->to;
  pass->file = arena_text(&graph->arena, desc->file);
  pass->reading = arena_copy(&graph->arena, &reading, 1, sizeof reading);
  const char *refusal = desc->shares.id && !graph->arena.failed ? join(graph, pass, desc->shares) : NULL;
  if (refusal)
    pass_report(graph, pass, WEFT_BAD_VALUE, "`shares` a pass that %s", refusal);
  return graph_pass_handle(graph, pass);
}

uint64_t reading_hash_layer(uint64_t hash, const weft_picture_layer *layer) {
  for (size_t i = 0; i < COUNT_OF(layer->channels); i++)
    hash = hash_text(hash, layer->channels[i]);
  hash = hash_bytes(hash, &layer->box, sizeof layer->box);
  return HASH(hash_text(hash, layer->name), layer->data_window);
}

static uint64_t hash_decode(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  const graph_reading *reading = reading_of(pass);
  hash =
      HASH(reading_hash_layer(hash_text(hash, pass->file), &reading->layer), reading->offset, reading->whole);
  return pass_hash_views(hash, graph, pass);
}

/* Sharing changes no pixel, so it does not make a `once` pass run again. */
static uint64_t hash_sharing(uint64_t hash, const graph_pass *pass) {
  return HASH(hash, reading_of(pass)->first);
}

static void check_decode(weft_graph *graph, graph_pass *pass, use_list *uses) {
  if (reading_of(pass)->whole)
    pass_check_upload_mips(graph, pass, uses);
  else
    pass_check_whole_upload(graph, pass, uses);
}

const pass_operations DECODE_OPERATIONS = {
    .check = check_decode,
    .mark_targets = pass_mark_to,
    .hash_work = hash_decode,
    .hash_hints = hash_sharing,
};
