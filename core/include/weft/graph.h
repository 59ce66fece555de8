/* Declaring a graph. Nothing here touches a GPU.
 *
 * A frame comes out as if its passes had run one after another, in the order declared. Declaring never
 * fails on the spot: a mistake is noted in the graph and weft_graph_finish reports it, so that one run
 * shows every independent problem. A refused declaration returns a zero handle, and a pass that is given
 * such a handle adds no second complaint. */
#ifndef WEFT_GRAPH_H
#define WEFT_GRAPH_H

#include "format.h"
#include "load.h"
#include "picture.h"
#include "shader.h"
#include "trace.h"
#include "video.h"

#include <stdbool.h>

typedef struct weft_graph weft_graph;

/* Handles count from 1 in order of declaration, within one graph. Zero is "none". */
typedef struct weft_resource {
  uint32_t id;
} weft_resource;
typedef struct weft_shader {
  uint32_t id;
} weft_shader;
typedef struct weft_event {
  uint32_t id;
} weft_event;
typedef struct weft_variable {
  uint32_t id;
} weft_variable;
typedef struct weft_pass {
  uint32_t id;
} weft_pass;

/* ---- The graph ---- */

typedef struct weft_graph_desc {
  weft_compiler *compiler; /* needed if the graph has shaders */
  weft_origin origin;
  weft_trace *trace; /* for its compiles */
} weft_graph_desc;

WEFT_API weft_status weft_graph_create(const weft_graph_desc *desc, weft_graph **graph, weft_error *error);

/* Plans and runs keep what they need of a graph, so it may be destroyed before them. */
WEFT_API void weft_graph_destroy(weft_graph *graph);

/* Returns the graph, which now takes one more weft_graph_destroy. */
WEFT_API weft_graph *weft_graph_retain(weft_graph *graph);

/* Ends the declaration: compiles the shaders side by side, matches binds to them and checks the whole.
 * Returns the first problem. Calling it again returns the same; planning or loading a graph calls it. */
WEFT_API weft_status weft_graph_finish(weft_graph *graph, weft_error *error);

/* Notes a problem that the host has found, so that the zero handles which it leaves draw no complaint. */
WEFT_API void weft_graph_note(weft_graph *graph, const weft_error *problem);

/* The problems found so far, from index 0; NULL past the last. The graph owns them. */
WEFT_API const weft_error *weft_graph_problem(const weft_graph *graph, uint32_t index);

/* ---- Resources ---- */

/* Each frame a resource starts as its clear value and may share memory with others. With `keep` (implied
 * by `data`, or by a writer that runs `once`) it starts as the last frame left it. */
typedef struct weft_image_desc {
  const char *name;
  uint32_t width, height;
  weft_format format;
  uint32_t mips, layers, samples; /* default 1; a cube has six layers, or a multiple of six */
  uint32_t slices;                /* makes it 3D */
  bool cube;
  bool keep;
  bool has_clear; /* without it the clear value is 0, or 1 for depth, and reading it is a mistake */
  double clear[4];
  const void *data; /* first contents: mip 0 of every layer as a weft_plane, or every mip in turn */
  size_t data_bytes;
  weft_origin origin;
} weft_image_desc;

typedef struct weft_buffer_desc {
  const char *name;
  uint64_t bytes; /* a multiple of 4; default data_bytes */
  bool keep;
  bool has_clear;
  uint32_t clear;
  const void *data; /* first contents; what lies past them starts as `clear` */
  size_t data_bytes;
  weft_origin origin;
  uint32_t stride; /* of its structs, if it is an array of them; a plan warns of a shader that has another */
} weft_buffer_desc;

WEFT_API weft_resource weft_graph_image(weft_graph *graph, const weft_image_desc *desc);
WEFT_API weft_resource weft_graph_buffer(weft_graph *graph, const weft_buffer_desc *desc);

typedef enum weft_filter {
  WEFT_FILTER_LINEAR,
  WEFT_FILTER_NEAREST,
  WEFT_FILTER_BITS = 0xffff, /* not a filter: it makes room for the macro's values */
} weft_filter;

/* In a bind: linear, with up to this many samples along a slanted footprint, from 1 to 16. */
#define WEFT_FILTER_ANISOTROPIC(samples) ((weft_filter)((samples) << 8))

/* In a bind: a filter each for magnifying, for minifying, and between mips. */
#define WEFT_FILTER_EACH(mag, min, mip) ((weft_filter)((mag) | ((mag) ^ (min)) << 1 | ((mag) ^ (mip)) << 2))

typedef enum weft_wrap {
  WEFT_WRAP_CLAMP,
  WEFT_WRAP_REPEAT,
  WEFT_WRAP_MIRROR,
  WEFT_WRAP_BORDER,        /* transparent black */
  WEFT_WRAP_BITS = 0xffff, /* not a wrap: it makes room for the macro's values */
} weft_wrap;

/* A wrap for each axis. */
#define WEFT_WRAP_AXES(u, v, w) ((weft_wrap)(1 << 12 | (w) << 8 | (v) << 4 | (u)))

typedef enum weft_compare {
  WEFT_COMPARE_LESS_EQUAL,
  WEFT_COMPARE_LESS,
  WEFT_COMPARE_GREATER_EQUAL,
  WEFT_COMPARE_GREATER,
  WEFT_COMPARE_EQUAL,
  WEFT_COMPARE_NOT_EQUAL,
  WEFT_COMPARE_ALWAYS,
  WEFT_COMPARE_NEVER,
} weft_compare;

/* A resource, or some of its mips and layers. A count of 0 means all the rest. Only a sampler sees
 * several mips; every other use takes the view's first. */
typedef struct weft_view {
  weft_resource resource;
  uint16_t mip, mips, layer, layers;
  bool previous; /* what it held at the end of the last frame; read-only */
} weft_view;

/* ---- Shaders ---- */

/* Where a name is declared in the user's shader source. */
typedef struct weft_declaration {
  const char *name;
  weft_origin origin;
} weft_declaration;

/* GLSL for Vulkan, beginning with #version: either `compute`, or `vertex` with an optional `fragment`.
 * Loose uniforms are allowed, and Weft assigns every binding and location. It fills uniforms called
 * weft_frame (int), weft_time, weft_delta, weft_headroom (float) and weft_mouse (vec4), and this block:
 *
 *     layout(push_constant) uniform WeftPass { ivec2 weft_size; uvec3 weft_threads; };
 *
 * A compute shader that declares local_size_x_id, _y_id and _z_id lets Weft pick its workgroup shape. */
typedef struct weft_shader_desc {
  const char *compute, *vertex, *fragment;
  const weft_declaration *declarations; /* optional, in source order: for messages and default `threads` */
  uint32_t declaration_count;
  weft_origin origin;         /* where errors point when the source has no #line "file" of its own */
  const weft_module *modules; /* instead of those texts: SPIR-V, filters, mesh shaders, or several a stage */
  uint32_t module_count;
} weft_shader_desc;

WEFT_API weft_shader weft_graph_shader(weft_graph *graph, const weft_shader_desc *desc);

/* A value that the host changes between frames, with weft_run_set. It starts as zero. */
WEFT_API weft_variable weft_graph_variable(weft_graph *graph);

/* Gives one name of a shader exactly one of: view, numbers, variable, fresh. Elements of sampler arrays
 * and members of structs are named as in GLSL: "maps[1]", "lights[0].color". A pass may also give a
 * specialization constant a number. A separate sampler takes none of them, only its settings. */
typedef struct weft_bind {
  const char *name;
  weft_view view;
  weft_filter filter; /* the sampler belongs to the read */
  weft_wrap wrap;
  weft_compare compare;  /* for shadow samplers */
  bool covers;           /* a promise that the shader writes all of the view and reads none of it */
  const double *numbers; /* a matrix is column-major, and a boolean 0 or 1 */
  uint32_t count;
  weft_variable variable;
  weft_resource fresh; /* true on the first frame after this resource was created or reset */
} weft_bind;

/* The name for a bind that does nothing, and is no mistake, if the compiled shader lacks it. */
#define WEFT_OPTIONAL(name) name "?"

/* ---- Events ---- */

/* A counter shared by the channels and the host, found by name across rebuilds. In a run's n-th frame
 * (from 1) a signal sets it to n, and a wait holds its pass until it reaches n - lag. */
typedef struct weft_event_desc {
  const char *name;
  bool external; /* the host may signal it */
  weft_origin origin;
  const char
      *shared; /* makes it external, and one with the events of this name in the user's other processes */
} weft_event_desc;

WEFT_API weft_event weft_graph_event(weft_graph *graph, const weft_event_desc *desc);

typedef struct weft_wait {
  weft_event event;
  uint32_t lag;
} weft_wait;

/* ---- Passes ---- */

#define WEFT_CHANNELS(X) X(RENDER, "render") X(COMPUTE, "compute") X(BLIT, "blit") X(DOWNLOAD, "download")

typedef enum weft_channel {
  WEFT_CHANNEL_AUTO,
#define WEFT_X(id, name) WEFT_CHANNEL_##id,
  WEFT_CHANNELS(WEFT_X)
#undef WEFT_X
} weft_channel;

/* For a pass that runs where its inputs are; if they are everywhere, on each device that needs its results.
 */
#define WEFT_ANY_DEVICE UINT32_MAX

/* What every pass takes. */
typedef struct weft_pass_desc {
  const char *name;
  const char *kind; /* what plans call it; default "compute", "render", "blit", "upload" or "download" */
  weft_channel channel;
  bool once;   /* runs on its first frame, and again only when its shader, values or inputs change */
  bool always; /* never culled */
  bool notify; /* weft_run_next reports each time that it has run; never culled */
  const weft_wait *waits;
  uint32_t wait_count;
  const weft_event *signals;
  uint32_t signal_count;
  weft_origin origin;
  bool overlay;   /* runs even in a held frame, so it may read only what is kept or other overlays write */
  double cost_ms; /* what it is known to take, for the planner; 0 leaves that to an estimate */
  uint32_t
      device; /* among a run's, from 1 and wrapping round; default the first, or wherever tiles are dealt */
} weft_pass_desc;

typedef struct weft_compute_desc {
  weft_pass_desc pass;
  weft_shader shader;
  const weft_bind *binds;
  uint32_t bind_count;
  uint32_t threads[3];   /* default: the size of the first image that the shader declares and writes */
  weft_view indirect;    /* instead of `threads`: a buffer with three uint32 workgroup counts */
  uint64_t offset;       /* of those counts */
  uint32_t workgroup[3]; /* the shape to pick, if the shader leaves that to Weft and the device allows it */
  bool per_pixel;        /* a promise that each thread writes its own pixel of one image, and nothing else */
  bool has_reach;        /* and that of images of that size it reads nothing over `reach` pixels away */
  uint32_t reach;
  weft_pass replaces; /* an earlier compute pass, which keeps its place and its `pass` but takes the rest */
  uint32_t groups[3]; /* instead of `threads`: workgroups, of the size that the shader declares */
  weft_variable groups_variable; /* instead again: up to three numbers, which each frame may set anew */
  uint32_t subgroup_size; /* a power of two, which its subgroups must have; default the driver's choice */
} weft_compute_desc;

typedef enum weft_topology {
  WEFT_TOPOLOGY_TRIANGLES,
  WEFT_TOPOLOGY_LINES,
  WEFT_TOPOLOGY_POINTS,
  WEFT_TOPOLOGY_TRIANGLE_STRIP, /* in either strip, the index UINT32_MAX starts another */
  WEFT_TOPOLOGY_LINE_STRIP,
} weft_topology;
typedef enum weft_cull { WEFT_CULL_NONE, WEFT_CULL_BACK, WEFT_CULL_FRONT } weft_cull;

typedef enum weft_blend {
  WEFT_BLEND_NONE,
  WEFT_BLEND_OVER, /* premultiplied: source + (1 - source alpha) * target */
  WEFT_BLEND_ADD,
  WEFT_BLEND_MULTIPLY,
  WEFT_BLEND_MIN,
  WEFT_BLEND_MAX,
  WEFT_BLEND_EQUATIONS, /* those of a weft_target_state */
} weft_blend;

/* X(id, name), with Vulkan's names. SRC is the fragment, DST the target, and SRC1 an output with index 1. */
/* clang-format off */
#define WEFT_FACTORS(X) \
  X(ZERO, "zero") \
  X(ONE, "one") \
  X(SRC_COLOR, "src_color") \
  X(ONE_MINUS_SRC_COLOR, "one_minus_src_color") \
  X(DST_COLOR, "dst_color") \
  X(ONE_MINUS_DST_COLOR, "one_minus_dst_color") \
  X(SRC_ALPHA, "src_alpha") \
  X(ONE_MINUS_SRC_ALPHA, "one_minus_src_alpha") \
  X(DST_ALPHA, "dst_alpha") \
  X(ONE_MINUS_DST_ALPHA, "one_minus_dst_alpha") \
  X(CONSTANT_COLOR, "constant_color") \
  X(ONE_MINUS_CONSTANT_COLOR, "one_minus_constant_color") \
  X(CONSTANT_ALPHA, "constant_alpha") \
  X(ONE_MINUS_CONSTANT_ALPHA, "one_minus_constant_alpha") \
  X(SRC_ALPHA_SATURATE, "src_alpha_saturate") \
  X(SRC1_COLOR, "src1_color") \
  X(ONE_MINUS_SRC1_COLOR, "one_minus_src1_color") \
  X(SRC1_ALPHA, "src1_alpha") \
  X(ONE_MINUS_SRC1_ALPHA, "one_minus_src1_alpha")
/* clang-format on */

typedef enum weft_factor {
#define WEFT_X(id, name) WEFT_FACTOR_##id,
  WEFT_FACTORS(WEFT_X)
#undef WEFT_X
} weft_factor;

typedef enum weft_blend_op {
  WEFT_BLEND_OP_ADD,
  WEFT_BLEND_OP_SUBTRACT, /* the target from the fragment */
  WEFT_BLEND_OP_REVERSE_SUBTRACT,
  WEFT_BLEND_OP_MIN, /* these two take no factors */
  WEFT_BLEND_OP_MAX,
} weft_blend_op;

/* The target becomes (src * fragment) op (dst * target). */
typedef struct weft_equation {
  weft_factor src, dst;
  weft_blend_op op;
} weft_equation;

typedef struct weft_target_state {
  weft_blend blend;
  weft_equation color, alpha;
  uint8_t unwritten; /* bits: channels that stay as they are, from 1 for red to 8 for alpha */
} weft_target_state;

/* In pixels from the top left. It may reach past the targets, and a negative height turns the picture over.
 */
typedef struct weft_viewport {
  float x, y, width, height;
  bool has_depth;
  float depth[2]; /* what clip z of 0 and 1 become; default 0 and 1 */
} weft_viewport;

typedef struct weft_scissor {
  int32_t x, y;
  uint32_t width, height;
} weft_scissor;

/* Each that is not zero takes the place of the draw's number of that name, so that a frame can have another
 * with no new graph. One that is set to 0 instances or records draws nothing; `groups` takes up to three
 * numbers. weft_run_set refuses what is no such number, and weft_run_submit a draw that is out of bounds. */
typedef struct weft_draw_variables {
  weft_variable vertices, instances, first, base_vertex, first_instance, groups, count;
} weft_draw_variables;

/* The records of an indirect draw are Vulkan's, of 32-bit integers:
 *
 *     plain            vertices, instances, first, first_instance
 *     with `indices`   vertices, instances, first, base_vertex, first_instance
 *     of mesh shaders  groups[3] */
typedef struct weft_draw {
  uint32_t vertices;
  uint32_t instances; /* default 1 */
  weft_view indirect; /* instead: a buffer of records */
  uint64_t offset;
  uint32_t count; /* of records; default 1. If the count varies, the most; default all that there are. */
  const weft_bind *binds; /* these go before the pass's own */
  uint32_t bind_count;
  weft_view indices;   /* uint32, or uint16 if its `stride` is 2; `vertices` and `first` count those */
  uint32_t first;      /* vertex */
  int32_t base_vertex; /* is added to each index */
  uint32_t first_instance;
  uint32_t groups[3]; /* instead of `vertices`: workgroups of the task shader, or else of the mesh shader */
  uint32_t stride;    /* from one record to the next; default a record's size */
  weft_view count_buffer; /* has the count of records, as a uint32 */
  uint64_t count_offset;
  const weft_draw_variables *variables;
  const weft_viewport *viewport; /* default the pass's, as is the next */
  const weft_scissor *scissor;
} weft_draw;

typedef enum weft_stencil_op {
  WEFT_STENCIL_KEEP,
  WEFT_STENCIL_REPLACE,
  WEFT_STENCIL_ZERO,
  WEFT_STENCIL_INCREMENT,
  WEFT_STENCIL_DECREMENT,
  WEFT_STENCIL_INVERT,
  WEFT_STENCIL_INCREMENT_CLAMP, /* these two stop at the ends, where the others wrap */
  WEFT_STENCIL_DECREMENT_CLAMP,
} weft_stencil_op;

/* For a depth target of the format d32fs8, whose `clear` is a depth and then a stencil value. */
typedef struct weft_stencil {
  bool enabled;
  uint8_t reference;
  weft_compare test; /* of the reference against what is stored */
  weft_stencil_op pass, fail, depth_fail;
  uint8_t unread, unwritten; /* bits that the test leaves out, and bits that stay as they are */
} weft_stencil;

/* Clip y points up, z runs from 0 to 1, counter-clockwise is front, and pixel (0, 0) is the top left.
 * A vertex input binds by name to a buffer of tightly packed values. Targets may have several layers, if the
 * shader picks one with gl_Layer, or reads gl_ViewIndex and so runs for each. */
typedef struct weft_render_desc {
  weft_pass_desc pass;
  weft_shader shader;
  const weft_bind *binds;
  uint32_t bind_count;
  const weft_view *colors; /* matched to the fragment outputs by location */
  uint32_t color_count;
  weft_view depth;
  const weft_draw *draws;
  uint32_t draw_count;
  weft_topology topology;
  weft_cull cull;
  weft_blend blend;
  weft_compare depth_test;
  bool depth_read_only;
  float depth_bias, depth_bias_slope;
  bool covers; /* a promise that the draws replace every pixel of the colour targets */
  weft_stencil stencil;
  weft_stencil back_stencil;        /* if enabled, for back faces; `stencil` must be too */
  const weft_target_state *targets; /* instead of `blend`: one for each of `colors` */
  float blend_constant[4];
  const weft_viewport *viewport; /* default all of the targets, as is the next */
  const weft_scissor *scissor;
  bool clockwise; /* is front */
  bool wireframe;
  bool depth_clamp; /* to the viewport's depths, in place of clipping */
  bool alpha_to_coverage;
  float line_width; /* default 1 */
} weft_render_desc;

/* Copies, converts, scales or resolves an image, or copies bytes between buffers and images. With `mips`
 * it fills every later mip of `to` from its first, and takes no `from`. */
typedef struct weft_blit_desc {
  weft_pass_desc pass;
  weft_view from, to;
  weft_filter filter;
  bool mips;
} weft_blit_desc;

/* Fills `to` from the host. With `file`, worker threads decode it ahead of the frames: a picture or a
 * sequence, whose probed size and format `to` must have (srgba8 serves for rgba8), or into a buffer a video.
 * Beyond its ends the nearest frame holds. Without, the host writes each frame's contents through
 * weft_run_input.
 */
typedef struct weft_upload_desc {
  weft_pass_desc pass;
  weft_view to;
  const char *file;
  weft_picture_layer layer;
  int64_t
      offset; /* is added to the frame's index, or to what weft_run_pick gives, to find the file's frame */
  /* An earlier upload of the same file. Each frame is then read once for all the layers and offsets of those
   * that share it. They may be 64, and 256 frames apart. */
  weft_pass shares;
  /* The file is a DDS or a KTX2, which fills every mip and layer of `to`, as weft_container_read does. */
  bool whole;
} weft_upload_desc;

/* Fills `to` with bytes of a file, or of its `entry` if it is a pack; with `stride`, from that much
 * further on for each frame, until the last that fits. With no `file` it keeps `to`, and copies into it what
 * batches have loaded for it: see weft_range. */
typedef struct weft_load_desc {
  weft_pass_desc pass;
  weft_view to;
  const char *file, *entry;
  uint64_t offset, stride;
  weft_priority priority;
} weft_load_desc;

/* Streams the texture in `file`. `wanted` has a bit for each of its tiles, which are loaded into the places
 * of `atlas`, numbered row by row from 1; `pages` has a uint32 for each tile, its place or 0. The pass keeps
 * both. It waits for the tiles, unless `wanted` is a view of the previous frame. */
typedef struct weft_tiles_desc {
  weft_pass_desc pass;
  const char *file;
  weft_view atlas, pages, wanted;
} weft_tiles_desc;

/* Brings `from` to the host, and keeps alive whatever feeds it. See weft_run_output. */
typedef struct weft_download_desc {
  weft_pass_desc pass;
  weft_view from;
} weft_download_desc;

/* A download of a buffer that holds a frame of `video`, as weft_video_describe lays it out. The frame stays
 * on the GPU if the video's encoder is there. The pass always notifies; see weft_run_encode. */
typedef struct weft_encode_desc {
  weft_pass_desc pass;
  weft_view from;
  weft_video_desc video;
} weft_encode_desc;

WEFT_API weft_pass weft_graph_compute(weft_graph *graph, const weft_compute_desc *desc);
WEFT_API weft_pass weft_graph_render(weft_graph *graph, const weft_render_desc *desc);
WEFT_API weft_pass weft_graph_blit(weft_graph *graph, const weft_blit_desc *desc);
WEFT_API weft_pass weft_graph_upload(weft_graph *graph, const weft_upload_desc *desc);
WEFT_API weft_pass weft_graph_load(weft_graph *graph, const weft_load_desc *desc);
WEFT_API weft_pass weft_graph_tiles(weft_graph *graph, const weft_tiles_desc *desc);
WEFT_API weft_pass weft_graph_download(weft_graph *graph, const weft_download_desc *desc);
/* A download takes the first mip of its view. This takes them all, to be saved as a KTX2 or a DDS. */
WEFT_API weft_pass weft_graph_download_mips(weft_graph *graph, const weft_download_desc *desc);
WEFT_API weft_pass weft_graph_encode(weft_graph *graph, const weft_encode_desc *desc);

/* Each macro tells the library how long the host's structs are. The function of its name, which a host that
 * was built with release 0.1 calls, reads only the fields that they had then. */
WEFT_API weft_resource weft_graph_buffer_sized(weft_graph *graph, const weft_buffer_desc *desc,
                                               size_t desc_bytes);
#define weft_graph_buffer(...) weft_graph_buffer_sized(__VA_ARGS__, sizeof(weft_buffer_desc))
WEFT_API weft_pass weft_graph_compute_sized(weft_graph *graph, const weft_compute_desc *desc,
                                            size_t desc_bytes);
#define weft_graph_compute(...) weft_graph_compute_sized(__VA_ARGS__, sizeof(weft_compute_desc))
WEFT_API weft_pass weft_graph_render_sized(weft_graph *graph, const weft_render_desc *desc, size_t desc_bytes,
                                           size_t draw_bytes);
#define weft_graph_render(...)                                                                               \
  weft_graph_render_sized(__VA_ARGS__, sizeof(weft_render_desc), sizeof(weft_draw))
WEFT_API weft_pass weft_graph_upload_sized(weft_graph *graph, const weft_upload_desc *desc,
                                           size_t desc_bytes);
#define weft_graph_upload(...) weft_graph_upload_sized(__VA_ARGS__, sizeof(weft_upload_desc))

/* Lets weft_graph_finish make one dispatch of each chain of `per_pixel` passes whose shaders are filters,
 * where that changes no bit. The last of a chain then does all the work, and plans cull the others. */
WEFT_API void weft_graph_fuse(weft_graph *graph);

/* In a finished graph, the later pass that does this one's work; else zero. */
WEFT_API weft_pass weft_graph_fused_into(const weft_graph *graph, weft_pass pass);

/* Whether any pass of a finished graph takes the variable's value. If none does, it need not be set. */
WEFT_API bool weft_graph_reads_variable(const weft_graph *graph, weft_variable variable);

/* ---- Other numbers for the same graph ---- */

typedef struct weft_rebind {
  weft_pass pass;
  uint32_t draw;    /* from 1; 0 for a bind of the pass itself */
  const char *name; /* of a bind that has as many numbers, for a uniform */
  const double *numbers;
  uint32_t count;
} weft_rebind;

/* Finishes the graph, and gives some of its binds other numbers: all of them, or on failure none. Call it on
 * the thread of the runs that have loaded the graph, and have each load it again before its next frame. That
 * plans, compiles and allocates nothing. */
WEFT_API weft_status weft_graph_rebind(weft_graph *graph, const weft_rebind *changes, uint32_t count,
                                       weft_error *error);

#endif
