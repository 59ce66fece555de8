/* What was declared. Once finished without a problem a graph is immutable, every view in it has real
 * counts, and every pass lists its uses. Indices count from 0: a handle's id, less one. */
#ifndef WEFT_GRAPH_GRAPH_H
#define WEFT_GRAPH_GRAPH_H

#include "base/arena.h"
#include "base/error.h"
#include "base/names.h"
#include "base/number.h"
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

const char *channel_name(int channel);

/* A buffer counts as one mip and one layer. */
typedef struct graph_resource {
  const char *name;
  weft_origin origin;
  uint64_t bytes; /* a buffer's, or an image's texels with no padding */
  uint32_t width, height, slices;
  uint16_t mips, layers, samples;
  weft_format format;
  bool is_buffer, volume, cube;
  bool has_clear;
  bool keep;  /* as declared, or implied by data */
  bool baked; /* a pass that runs once writes it, which keeps it too */
  bool fresh_bound;
  double clear[4]; /* a buffer's is clear[0] */
  const void *data;
  size_t data_bytes;
} graph_resource;

typedef struct part_range {
  uint16_t mip, mips, layer, layers;
} part_range;

typedef enum use_kind {
  USE_SAMPLED,
  USE_STORAGE,
  USE_UNIFORM,
  USE_ATTRIBUTE, /* or indices */
  USE_INDIRECT,
  USE_COLOR,
  USE_DEPTH,
  USE_COPY,
  USE_SCALE,
  USE_RESOLVE,
  USE_CLEAR,
} use_kind;

typedef struct graph_use {
  uint32_t resource;
  part_range parts;
  uint8_t kind;   /* a use_kind */
  uint8_t stages; /* of a shader's use: bits 1 << program_stage */
  bool reads : 1, writes : 1;
  bool covers : 1; /* it replaces all of the parts, and needs nothing that they held */
  bool previous : 1;
} graph_use;

/* Where a uniform's numbers come from. */
typedef enum value_source {
  VALUE_NUMBERS,
  VALUE_VARIABLE,
  VALUE_FRESH,
  VALUE_FRAME,
  VALUE_TIME,
  VALUE_DELTA,
  VALUE_MOUSE,
  VALUE_HEADROOM,
} value_source;

typedef struct graph_value {
  const program_uniform *uniform;
  uint32_t slot;
  value_source source;
  uint32_t index; /* of the variable, or of the resource that is fresh */
  const double *numbers;
} graph_value;

/* One draw, or a compute pass's one dispatch. */
typedef struct graph_call {
  weft_draw draw;
  const weft_bind **bound; /* the resource for each slot of the program; NULL where there is none */
  graph_value *values;     /* in slot order */
  uint32_t value_count;
} graph_call;

/* Clears and carries are not declared: the planner adds them. */
typedef enum pass_type {
  PASS_COMPUTE,
  PASS_RENDER,
  PASS_COPY,
  PASS_SCALE,
  PASS_RESOLVE,
  PASS_MIPS,
  PASS_UPLOAD,
  PASS_DOWNLOAD,
  PASS_CLEAR,
  PASS_CARRY,
} pass_type;

typedef struct graph_raster {
  weft_view colors[PROGRAM_MAX_OUTPUTS];
  uint32_t color_count;
  weft_view depth;
  weft_topology topology;
  weft_cull cull;
  weft_blend blend;
  weft_compare depth_test;
  bool depth_read_only, covers;
  float depth_bias, depth_bias_slope;
  weft_stencil stencil;
} graph_raster;

static inline bool raster_writes_depth_target(const graph_raster *raster) {
  const weft_stencil *stencil = &raster->stencil;
  return !raster->depth_read_only ||
         (stencil->enabled && (stencil->pass || stencil->fail || stencil->depth_fail));
}

typedef struct graph_constant {
  uint32_t id, bits;
} graph_constant;

/* What an upload or a download does besides copying all of a view to or from the host. */
typedef enum transfer_kind {
  TRANSFER_PLAIN,
  TRANSFER_RANGE,   /* of a file */
  TRANSFER_LANDING, /* of what batches have loaded */
  TRANSFER_TILES,   /* the download of those wanted, and the next pass: their upload, with the pages as `from`
                     */
  TRANSFER_LINK,    /* between devices */
} transfer_kind;

typedef struct graph_transfer {
  transfer_kind kind;
  const char *entry;
  uint64_t offset, stride;
  weft_priority priority;
  bool awaited;                /* the upload cannot start before earlier passes of its frame have ended */
  uint32_t link;               /* from 1 */
  uint32_t senders, receivers; /* bits 1 << device */
} graph_transfer;

typedef struct section_member {
  uint32_t pass;
  uint32_t halo; /* pixels around its tiles that later members read */
} section_member;

/* Passes that devices share tile by tile. They stay in the graph for their pipelines and values, but record
 * nothing: a compute pass with no program, the deal, follows them, has all their uses, and runs them. */
typedef struct graph_section {
  uint32_t number, width, height, tile;
  bool queued;
  LIST(section_member) members;
} graph_section;

typedef struct graph_pass {
  weft_pass_desc desc;
  pass_type type;
  uint8_t fits;     /* bits 1 << channel: those that can run it */
  bool broken;      /* a problem has been noted for it */
  uint32_t size[3]; /* its threads, or the size of its targets */
  uint32_t shader;
  const program *program;
  weft_bind *binds;
  uint32_t bind_count, call_count, use_count;
  graph_call *calls;
  graph_use *uses;
  LIST(graph_constant) constants;
  const graph_section *section; /* that it is a member of, deals, or sends the tiles of */
  union {
    struct { /* PASS_COMPUTE */
      uint32_t workgroup[3], reach;
      bool per_pixel, has_reach;
    };
    graph_raster *raster; /* PASS_RENDER */
    struct {              /* the types with no shader */
      weft_view from, to;
      weft_filter filter;
      const char *file;
      const graph_transfer *transfer; /* NULL if it is plain */
    };
  };
} graph_pass;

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
  LIST(graph_event) events;
  LIST(weft_error *) problems;
  uint32_t variable_count;
  name_map resource_names, pass_names, event_names;
  const char *last_file; /* the latest copy of an origin's file, which the next origin mostly shares */
};

#define FOR_EACH_USE(use, pass)                                                                              \
  for (const graph_use *use = (pass)->uses; use < (pass)->uses + (pass)->use_count; use++)

/* weft_graph_destroy drops the reference. */
weft_graph *graph_retain(weft_graph *graph);

static inline weft_graph *graph_whole(weft_graph *graph) {
  return graph->share.whole ? graph->share.whole : graph;
}

static inline const graph_resource *graph_viewed(const weft_graph *graph, weft_view view) {
  return &graph->resources.items[view.resource.id - 1];
}

static inline bool resource_is_depth(const graph_resource *resource) {
  return !resource->is_buffer && weft_format_describe(resource->format)->numeric == WEFT_NUMERIC_DEPTH;
}

static inline bool resource_has_stencil(const graph_resource *resource) {
  return !resource->is_buffer && resource->format == WEFT_FORMAT_D32FS8;
}

static inline uint32_t mip_size(uint32_t size, uint32_t mip) {
  return MAX(size >> mip, 1);
}

static inline uint32_t uniform_numbers(const program_uniform *uniform) {
  return uniform->rows * uniform->columns * uniform->elements;
}

static inline bool parts_overlap(part_range a, part_range b) {
  return a.mip < b.mip + b.mips && b.mip < a.mip + a.mips && a.layer < b.layer + b.layers &&
         b.layer < a.layer + a.layers;
}

/* Whether something besides its writes is the point of a pass, so that it is never culled. */
static inline bool pass_has_effect(const graph_pass *pass) {
  return pass->type == PASS_DOWNLOAD || pass->desc.always || pass->desc.notify || pass->desc.signal_count;
}

static inline bool pass_is_with_host(const graph_pass *pass) {
  return pass->type == PASS_UPLOAD || pass->type == PASS_DOWNLOAD;
}

static inline transfer_kind pass_transfer(const graph_pass *pass) {
  return pass_is_with_host(pass) && pass->transfer ? pass->transfer->kind : TRANSFER_PLAIN;
}

static inline bool pass_is_awaited(const graph_pass *pass) {
  return pass->type == PASS_UPLOAD && pass->transfer && pass->transfer->awaited;
}

/* Whether what it copies or shades is settled only as each frame is submitted. */
static inline bool pass_is_patched(const graph_pass *pass) {
  if (pass->section)
    return !pass->program;
  return pass->type == PASS_UPLOAD && pass_transfer(pass) != TRANSFER_LINK && (pass->file || pass->transfer);
}

/* What a shader sees in a format's channels. */
scalar_type format_scalar(weft_format format);

/* The shape of a view's first mip in host memory, with no data. */
weft_plane graph_view_plane(const weft_graph *graph, weft_view view);

/* Whether `numbers` suit a uniform of `pass`: else `type-mismatch`, at the pass's line. */
weft_status graph_check_numbers(const graph_pass *pass, const program_uniform *uniform, const double *numbers,
                                uint32_t count, weft_error *error);

/* Hashes, none of which sees an origin or a bound number. A description leaves out the size; a pass's
 * hash leaves out its size and names resources by name, so that it compares between graphs. Graphs of
 * equal structure have the same plan and the same commands. */
uint64_t graph_hash_description(const graph_resource *resource);
uint64_t graph_hash_pass(const weft_graph *graph, const graph_pass *pass);
uint64_t graph_hash_pipeline(const weft_graph *graph, const graph_pass *pass);
uint64_t graph_hash_structure(const weft_graph *graph);

#endif
