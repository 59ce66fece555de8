/* Passes. Code outside a kind's own file asks the kind's row, never which kind it is.
 *
 * A new kind takes an enumerator here and a row in each of graph/, plan/ and gpu/pass_kinds.c, besides those
 * of the checker and, for a transfer, feed/. */
#ifndef WEFT_GRAPH_PASS_H
#define WEFT_GRAPH_PASS_H

#include "graph/raster.h"
#include "graph/use.h"
#include "shader/program.h"

typedef enum pass_kind {
  PASS_COMPUTE,
  PASS_RENDER,

  /* Blits. Each but the last is declared as a copy, and gets its kind when the graph is finished. */
  PASS_COPY,
  PASS_SCALE,
  PASS_RESOLVE,
  PASS_MIPS,

  /* Transfers to and from the host's memory. */
  PASS_HOST_UPLOAD,
  PASS_HOST_DOWNLOAD,

  /* Fills, which the planner adds. */
  PASS_CLEAR,
  PASS_CARRY, /* copies a kept resource from the frame before */

  /* Transfers from files, and to videos. */
  PASS_DECODE,       /* a picture, a sequence or a video */
  PASS_ENCODE,       /* a video's frame, which stays on the device if its encoder is there */
  PASS_LOAD_RANGE,   /* bytes of a file or of a pack's entry */
  PASS_LANDING,      /* whatever load queues have loaded for its resource */
  PASS_WANTED_PAGES, /* downloads which pages of a streamed texture are wanted */
  PASS_PAGE_UPLOAD,  /* uploads those pages; always the next pass of the graph */

  /* What the splitter adds to the share of a device. */
  PASS_SEND,
  PASS_SEND_TILES, /* only those that this device has shaded */
  PASS_RECEIVE,
  PASS_TILED,        /* a compute pass that is a member of a section */
  PASS_DEAL,         /* runs the members of a section on this device's tiles */
  PASS_KEEP_HISTORY, /* only names the `.previous` of resources, so that the device keeps it */

  PASS_KIND_COUNT,
} pass_kind;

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
  VALUE_ADDRESS,
  VALUE_PREVIOUS_ADDRESS,
} value_source;

typedef struct graph_value {
  const program_uniform *uniform;
  uint32_t slot;
  value_source source;
  uint32_t index; /* of the variable, or of the resource that is fresh or pointed at */
  bool covers;    /* of an address: its bind's promise */
  const double *numbers;
  const struct graph_pass *binder; /* for messages: the pass that bound it, which fusion may have culled */
} graph_value;

static inline bool value_is_address(const graph_value *value) {
  return value->source == VALUE_ADDRESS || value->source == VALUE_PREVIOUS_ADDRESS;
}

typedef struct graph_list graph_list;

/* One draw, or a compute pass's one dispatch. */
typedef struct graph_call {
  weft_draw draw;
  const weft_bind **bound;        /* the resource for each slot of the program; NULL where there is none */
  const graph_list *const *lists; /* the same for the slots that are lists; NULL if the program has none */
  graph_value *values;            /* in slot order */
  uint32_t value_count;
  uint32_t dynamic; /* if its draw has variables: its place among the graph's calls that do */
} graph_call;

/* Whether the host knows its numbers when the graph is declared. */
static inline bool draw_is_fixed(const weft_draw *draw) {
  return !draw->indirect.resource.id && !draw->variables;
}

typedef struct graph_constant {
  uint32_t id, bits;
} graph_constant;

/* How many uploads may share one reading of a file, and how far apart their offsets may be. */
enum { MOST_SHARERS = 64, MOST_SHARED_FRAMES = 256 };

/* What a PASS_DECODE takes from its file. */
typedef struct graph_reading {
  weft_picture_layer layer;
  bool whole;
  int64_t offset;
  uint32_t first, next; /* the ids of the passes that share it, as a chain; the last has no next */
} graph_reading;

/* Where in its file a PASS_LOAD_RANGE reads. */
typedef struct graph_range {
  const char *entry;       /* of a pack; else NULL */
  uint64_t offset, stride; /* the stride is from one frame to the next */
  weft_priority priority;
} graph_range;

/* What the two passes of a streamed texture share. */
typedef struct graph_paging {
  weft_view table; /* a uint32 for each page: its place in the atlas, or 0 */
} graph_paging;

/* A transfer between devices. Each of its sends and receives has a copy. */
typedef struct graph_crossing {
  uint32_t number;             /* from 1 */
  uint32_t senders, receivers; /* bits 1 << device */
} graph_crossing;

typedef struct section_member {
  uint32_t pass;
  uint32_t halo; /* pixels around its tiles that later members read */
} section_member;

/* Passes that devices share tile by tile. They stay in the graph for their pipelines and values, but record
 * nothing. A deal follows them, has all their uses, and runs them. */
typedef struct graph_section {
  uint32_t number, width, height, tile;
  bool queued;
  LIST(section_member) members;
} graph_section;

typedef struct graph_pass {
  weft_pass_desc desc;
  pass_kind kind;
  uint8_t fits;           /* bits 1 << channel: those that can run it */
  bool broken;            /* a problem has been noted for it */
  bool awaited;           /* an upload whose bytes come only after earlier passes of its frame have ended */
  bool has_optional;      /* some of its binds, or of its draws', are optional */
  uint32_t size[3];       /* its threads, or the size of its targets */
  uint32_t subgroup_size; /* that it asks for, or 0 */
  uint32_t shader;
  weft_pass fused_into;
  const program *program;
  weft_bind *binds;
  uint32_t bind_count, call_count, use_count;
  graph_call *calls;
  graph_use *uses;
  LIST(graph_constant) constants;
  feature_set needs;            /* besides those of its program */
  const graph_section *section; /* PASS_TILED, PASS_DEAL, PASS_SEND_TILES */
  union {
    struct { /* PASS_COMPUTE, PASS_TILED */
      uint32_t workgroup[3], reach;
      bool per_pixel, has_reach;
      bool by_groups; /* it was given workgroups, which `size` counts until the graph is finished */
    };
    graph_raster *raster; /* PASS_RENDER */
    struct {              /* blits, fills and transfers; an upload has no `from`, and a download no `to` */
      weft_view from, to;
      const char *file; /* if its row says `reads_file` */
      union {
        weft_filter filter;           /* blits */
        graph_reading *reading;       /* PASS_DECODE */
        const graph_range *range;     /* PASS_LOAD_RANGE */
        const weft_video_desc *video; /* PASS_ENCODE; only what decides its encoder and its planes */
        graph_paging paging;          /* PASS_WANTED_PAGES, PASS_PAGE_UPLOAD */
        graph_crossing crossing;      /* if its row says `crosses` */
      };
    };
  };
} graph_pass;

/* The value that a pass gives a specialization constant; 0 if it gives none. */
uint32_t pass_constant(const graph_pass *pass, uint32_t id);

#define FOR_EACH_USE(use, pass)                                                                              \
  for (const graph_use *use = (pass)->uses; use < (pass)->uses + (pass)->use_count; use++)

/* A transfer moves bytes between a device and what lies outside it. */
typedef enum transfer_direction { DIRECTION_NONE, DIRECTION_UP, DIRECTION_DOWN } transfer_direction;

/* The operations, which only graph/ calls. Any may be NULL. */
typedef struct pass_operations {
  /* Checks a declared pass as its graph is finished, widens `fits` beyond the render channel if it can, and
   * adds its uses. */
  void (*check)(weft_graph *graph, graph_pass *pass, use_list *uses);
  /* Reports that the pass asks for a channel that it does not fit. With none, the planner moves the pass. */
  void (*refuse_channel)(weft_graph *graph, graph_pass *pass, int channel);
  /* Marks the resources that it writes other than through binds. The pass may be broken. */
  void (*mark_targets)(const weft_graph *graph, const graph_pass *pass, bool *written);
  /* Each adds to a hash: what shapes its pipeline, what else decides its results, and what only says how
   * it may be run. */
  uint64_t (*hash_pipeline)(uint64_t hash, const weft_graph *graph, const graph_pass *pass);
  uint64_t (*hash_work)(uint64_t hash, const weft_graph *graph, const graph_pass *pass);
  uint64_t (*hash_hints)(uint64_t hash, const graph_pass *pass);
} pass_operations;

typedef struct pass_traits {
  const char *label; /* what plans call it, unless its descriptor has a `kind` */
  const pass_operations *operations;
  pipeline_kind pipeline;
  program_stage spare_stage; /* in which it counts as using what is bound but that no statement touches */
  transfer_direction direction;
  bool patched;   /* what it copies or shades is settled only as each frame is submitted */
  bool skippable; /* a frame that asks for no outputs leaves it out */
  bool reads_file;
  bool sparse;  /* it moves only what has been loaded or is wanted, which mostly is little */
  bool crosses; /* it is one end of a transfer between devices */
  bool idle;    /* it does no work of its own */
} pass_traits;

extern const pass_traits PASS_TRAITS[PASS_KIND_COUNT];

static inline const pass_traits *pass_traits_of(const graph_pass *pass) {
  return &PASS_TRAITS[pass->kind];
}

static inline bool pass_has_shader(const graph_pass *pass) {
  return pass_traits_of(pass)->pipeline != PIPELINE_NONE;
}

static inline bool pass_is_transfer(const graph_pass *pass) {
  return pass_traits_of(pass)->direction != DIRECTION_NONE;
}

static inline bool pass_uploads(const graph_pass *pass) {
  return pass_traits_of(pass)->direction == DIRECTION_UP;
}

static inline bool pass_downloads(const graph_pass *pass) {
  return pass_traits_of(pass)->direction == DIRECTION_DOWN;
}

static inline bool pass_is_patched(const graph_pass *pass) {
  return pass_traits_of(pass)->patched;
}

/* Whether Weft picks the workgroup of a compute pass. It cannot where the pass counts workgroups. */
static inline bool pass_has_free_shape(const graph_pass *pass) {
  return pass->program->free_shape && !pass->by_groups && draw_is_fixed(&pass->calls->draw);
}

/* Gives each side of a workgroup that is a constant the value that the pass binds to that, if any. */
void pass_specialize_sides(const graph_pass *pass, const uint32_t ids[3], uint32_t shape[3]);

/* The workgroup of a task or a mesh stage; zero if the pass has none. */
static inline void pass_meshing_shape(const graph_pass *pass, const program_meshing *stage,
                                      uint32_t shape[3]) {
  for (int side = 0; side < 3; side++)
    shape[side] = stage->local_size[side];
  if (shape[0])
    pass_specialize_sides(pass, stage->shape_ids, shape);
}

/* Specializes the workgroup of a compute pass. */
static inline void pass_specialize_shape(const graph_pass *pass, uint32_t shape[3]) {
  pass_specialize_sides(pass, pass->program->shape_ids, shape);
}

/* Of a render pass whose shader runs for each layer of its targets; else 0. */
static inline uint32_t pass_view_count(const graph_pass *pass) {
  return pass->program->raster.reads_view ? pass->size[2] : 0;
}

/* The end of a transfer that lies on the device. */
static inline weft_view pass_transfer_view(const graph_pass *pass) {
  return pass_uploads(pass) ? pass->to : pass->from;
}

/* Whether something besides its writes is the point of a pass, so that it is never culled. */
static inline bool pass_has_effect(const graph_pass *pass) {
  return pass_downloads(pass) || pass->desc.always || pass->desc.notify || pass->desc.signal_count;
}

#endif
