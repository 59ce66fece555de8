/* What was declared. Once finished without a problem a graph is immutable but for its bound numbers, every
 * view in it has real counts, and every pass lists its uses. Indices count from 0: a handle's id, less one.
 */
#ifndef WEFT_GRAPH_GRAPH_H
#define WEFT_GRAPH_GRAPH_H

#include "base/arena.h"
#include "base/error.h"
#include "base/names.h"
#include "base/number.h"
#include "graph/fusion.h"
#include "graph/pass.h"
#include "graph/resource.h"
#include "graph/shader.h"
#include "weft/plan.h"

#include <stdatomic.h>

enum {
  GRAPH_MAX_PASSES = 200000,
  GRAPH_MAX_SIZE = 32768,
  GRAPH_MAX_LAYERS = 2048,
  GRAPH_MAX_PROBLEMS = 200,
};

/* Channels count from 0 inside the core. */
#define CHANNEL_ENUMERATOR(id, name) CHANNEL_##id,
enum { WEFT_CHANNELS(CHANNEL_ENUMERATOR) CHANNEL_COUNT };

/* A set of channels has the bit 1 << channel for each. */
enum {
  ALL_CHANNELS = (1 << CHANNEL_COUNT) - 1,
  SHADER_CHANNELS = 1 << CHANNEL_RENDER | 1 << CHANNEL_COMPUTE,
};

const char *channel_name(int channel);

typedef struct graph_event {
  weft_event_desc desc;
  LIST(uint32_t) signallers; /* passes, in written order */
} graph_event;

/* What makes a graph one device's share of another, whose resources, variables and programs it has. */
typedef struct graph_share {
  weft_graph *whole;
  weft_plan_desc desc;
  uint32_t *origins; /* for each pass: its index in the whole, or UINT32_MAX if it was added */
  uint32_t *places;  /* and back */
} graph_share;

struct weft_graph {
  graph_share share;
  arena arena;
  atomic_uint references;
  weft_compiler *compiler;
  weft_trace *trace;
  weft_origin origin;
  bool finished;
  LIST(graph_resource) resources;
  LIST(graph_pass) passes;
  LIST(graph_shader) shaders;
  graph_fusion fusion;
  LIST(graph_event) events;
  LIST(weft_error *) problems;
  uint32_t variable_count;
  uint32_t dynamic_count; /* of calls whose numbers are variables */
  name_map resource_names, pass_names, event_names;
  uint64_t structure;    /* what graph_hash_structure has found; 0 until it is asked */
  const char *last_file; /* the latest copy of an origin's file, which the next origin mostly shares */
};

static inline weft_graph *graph_whole(weft_graph *graph) {
  return graph->share.whole ? graph->share.whole : graph;
}

static inline const graph_resource *graph_viewed(const weft_graph *graph, weft_view view) {
  return &graph->resources.items[view.resource.id - 1];
}

static inline uint32_t uniform_numbers(const program_uniform *uniform) {
  return uniform->rows * uniform->columns * uniform->elements;
}

/* The shape of a view's first mip in host memory, with no data. */
weft_plane graph_view_plane(const weft_graph *graph, weft_view view);

/* The bytes that a view's first `mips` take in staging memory, which is where the next one starts. Each
 * starts at a multiple of 4, as copies of depths and on transfer queues must. */
uint64_t graph_view_bytes(const weft_graph *graph, weft_view view, uint32_t mips);

/* Whether `numbers` suit a uniform of `pass`: else `type-mismatch`, at the pass's line. */
weft_status graph_check_numbers(const graph_pass *pass, const program_uniform *uniform, const double *numbers,
                                uint32_t count, weft_error *error);

/* Hashes, none of which sees an origin or a bound number. A description leaves out the size; a pass's
 * hash leaves out its size and names resources by name, so that it compares between graphs. Graphs of
 * equal structure have the same plan and the same commands. */
uint64_t graph_hash_description(const graph_resource *resource);
uint64_t graph_hash_pass(const weft_graph *graph, const graph_pass *pass);
uint64_t graph_hash_pipeline(const weft_graph *graph, const graph_pass *pass);
uint64_t graph_hash_structure(weft_graph *graph); /* of a finished graph, on the host's thread */
uint64_t graph_hash_video(uint64_t hash, const weft_video_desc *video);

#endif
