/* Uploads that are decoded from files, and which of them share one reading. */
#ifndef WEFT_GRAPH_READING_H
#define WEFT_GRAPH_READING_H

#include "graph/graph.h"

weft_pass graph_add_decode(weft_graph *graph, const weft_upload_desc *desc);

/* These take any pass. One of another kind reads the default layer, at no offset, and shares with none. */
const graph_reading *reading_of(const graph_pass *pass);
const graph_pass *reading_first(const weft_graph *graph, const graph_pass *pass);
const graph_pass *reading_next(const weft_graph *graph, const graph_pass *pass);

weft_picture_layer reading_copy_layer(arena *arena, weft_picture_layer layer);
uint64_t reading_hash_layer(uint64_t hash, const weft_picture_layer *layer);

#endif
