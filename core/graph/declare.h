/* Shared by the files that build and check a graph. */
#ifndef WEFT_GRAPH_DECLARE_H
#define WEFT_GRAPH_DECLARE_H

#include "graph/graph.h"

/* Notes a problem, unless the same one has been noted. */
void graph_report(weft_graph *graph, weft_status code, weft_origin origin, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Notes a problem as `pass "name" ...` at the pass's line, and marks the pass broken. */
void pass_report(weft_graph *graph, graph_pass *pass, weft_status code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

weft_origin graph_copy_origin(weft_graph *graph, weft_origin origin);

/* Copies the name of the next thing of a namespace, whose id will be `id`. NULL if the graph is finished
 * or the name is missing, with the problem noted. *taken is the id that has the name already, or 0. */
const char *graph_claim_name(weft_graph *graph, name_map *names, const char *name, uint32_t id,
                             weft_origin origin, uint32_t *taken);

/* ---- For the files of the resource kinds ---- */

extern const resource_traits IMAGE_TRAITS, BUFFER_TRAITS;

/* Copies it into the graph, with its name, origin and data. */
weft_resource graph_add_resource(weft_graph *graph, graph_resource resource);

/* Notes `why` as the end of a sentence about the resource, and returns the zero handle. */
weft_resource graph_refuse_resource(weft_graph *graph, resource_kind kind, const char *name,
                                    weft_origin origin, const weft_error *why);

/* ---- For the files of the pass kinds ---- */

extern const pass_operations COMPUTE_OPERATIONS, RENDER_OPERATIONS;
extern const pass_operations BLIT_OPERATIONS, MIPS_OPERATIONS;
extern const pass_operations HOST_UPLOAD_OPERATIONS, HOST_DOWNLOAD_OPERATIONS, DECODE_OPERATIONS,
    ENCODE_OPERATIONS;
extern const pass_operations LOAD_RANGE_OPERATIONS, LANDING_OPERATIONS;
extern const pass_operations WANTED_PAGES_OPERATIONS, PAGE_UPLOAD_OPERATIONS;

/* NULL if it is refused, with the problem noted. The pointer lasts until the next pass is added. */
graph_pass *graph_add_pass(weft_graph *graph, const weft_pass_desc *desc, pass_kind kind);

/* The handle of the pass just added. Takes NULL. */
weft_pass graph_pass_handle(const weft_graph *graph, const graph_pass *pass);

/* Copies what every pass with a shader has. A compute pass gives its dispatch as one draw. */
void pass_copy_calls(weft_graph *graph, graph_pass *pass, weft_shader shader, const weft_bind *binds,
                     uint32_t bind_count, const weft_draw *draws, uint32_t draw_count);

/* Notes that the pass runs only on a device with this feature. Any other refuses it at the pass's line. */
static inline void pass_need(graph_pass *pass, feature needed) {
  features_add(&pass->needs, needed);
}

/* Checks a view against its resource and fills in its counts. On failure the pass is broken. */
bool pass_resolve_view(weft_graph *graph, graph_pass *pass, weft_view *view);

/* Adds a use of a resolved view, which gives the use its resource and its parts. */
void pass_add_use(weft_graph *graph, graph_pass *pass, use_list *uses, weft_view view, graph_use use);

/* The start of a resource's chain in the list that is being gathered, from 1; 0 if it has no use there. */
uint32_t uses_latest(const weft_graph *graph, const use_list *uses, uint32_t resource);

/* Adds the read of `bytes` of a call's arguments. `key` is the field that names their buffer. */
void pass_use_indirect(weft_graph *graph, graph_pass *pass, use_list *uses, const char *key, weft_view *view,
                       uint64_t offset, uint64_t bytes);

/* These take descriptors and draws of this library's own length. */
weft_resource graph_add_buffer(weft_graph *graph, const weft_buffer_desc *desc);
weft_pass graph_add_compute(weft_graph *graph, const weft_compute_desc *desc);
weft_pass graph_add_render(weft_graph *graph, const weft_render_desc *desc);
weft_pass graph_add_upload(weft_graph *graph, const weft_upload_desc *desc);

/* The fixed-function state of a render pass that has its count of colours. */
void raster_copy_state(weft_graph *graph, graph_pass *pass, const weft_render_desc *desc);
void raster_check_state(weft_graph *graph, graph_pass *pass);
uint64_t raster_hash_state(uint64_t hash, const graph_raster *raster);

/* These two take NULL for a viewport or a scissor. */
void pass_check_viewport(weft_graph *graph, graph_pass *pass, const weft_viewport *viewport);
uint64_t raster_hash_region(uint64_t hash, const weft_viewport *viewport, const weft_scissor *scissor);

/* Checks one draw of a render pass, fills in its defaults, and adds its uses. */
void pass_check_draw(weft_graph *graph, graph_pass *pass, use_list *uses, graph_call *call);

/* For a call that has variables: checks them, and gives the call its place among such calls. */
void pass_check_variables(weft_graph *graph, graph_pass *pass, graph_call *call);

/* The first that has the name, which may be NULL; else NULL. */
const weft_bind *binds_find(const weft_bind *binds, uint32_t count, const char *name);

/* Matches the binds of a pass that has its program to what that declares, and adds their uses. */
void pass_bind(weft_graph *graph, graph_pass *pass, use_list *uses);

/* Checks that a bind suits a slot of the pass's program, and adds its use. On failure the pass is broken. */
bool pass_bind_slot(weft_graph *graph, graph_pass *pass, use_list *uses, const program_slot *slot,
                    weft_bind *bind);

/* Whether a bind's sampler settings are valid. If not, the pass is broken. It notes what they need. */
bool pass_check_sampler(weft_graph *graph, graph_pass *pass, const weft_bind *bind);

/* Gives each separate sampler of a call, whose slots have been bound, its graph_sampler. */
void pass_settle_samplers(weft_graph *graph, graph_pass *pass, graph_call *call);

/* Notes that the shader needs something by this name, and where it declares that. */
void pass_report_unbound(weft_graph *graph, graph_pass *pass, const char *name);

void pass_set_constant(weft_graph *graph, graph_pass *pass, uint32_t id, uint32_t bits);

/* Makes `value`, whose uniform is a pointer, the address of the bound buffer, and adds the use of that. */
bool pass_bind_pointer(weft_graph *graph, graph_pass *pass, use_list *uses, weft_bind *bind,
                       graph_value *value);

/* Whether a uniform block may take all its members from a buffer. If not, the pass is broken. */
bool pass_check_no_pointers(weft_graph *graph, graph_pass *pass, const program_slot *block,
                            const weft_bind *bind);

/* Sets the size of a pass to that of a view. */
void pass_take_size(const weft_graph *graph, graph_pass *pass, weft_view view);

/* Whether the pass may copy a resource as plain bytes, into it or out of it. If not, the pass is broken. */
bool pass_check_bytes(weft_graph *graph, graph_pass *pass, const graph_resource *resource, bool writes);

/* Checks a transfer, and adds the use of its view. False if it gets no use. */
bool pass_check_upload(weft_graph *graph, graph_pass *pass, use_list *uses, bool covers);
bool pass_check_download(weft_graph *graph, graph_pass *pass, use_list *uses);
/* The same for all the mips of its view, where that takes only the first. */
bool pass_check_download_mips(weft_graph *graph, graph_pass *pass, use_list *uses);
void pass_check_upload_mips(weft_graph *graph, graph_pass *pass, use_list *uses);

/* For an upload that fills its resource little by little: keeps the resource, and refuses `once`. */
void pass_accumulate(weft_graph *graph, graph_pass *pass);

/* These two take a view that names no resource, and then do nothing. */
void graph_keep(weft_graph *graph, weft_view view);
void graph_mark_view(const weft_graph *graph, weft_view view, bool *written);

uint64_t graph_hash_view(uint64_t hash, const weft_graph *graph, weft_view view);

uint64_t graph_hash_bind(uint64_t hash, const weft_graph *graph, const weft_bind *bind);

/* Operations that several kinds of blit and transfer share. */
void pass_check_whole_upload(weft_graph *graph, graph_pass *pass, use_list *uses);
void pass_mark_to(const weft_graph *graph, const graph_pass *pass, bool *written);
uint64_t pass_hash_views(uint64_t hash, const weft_graph *graph, const graph_pass *pass);

/* ---- Checks ---- */

/* Whether a number is one that the type holds exactly; a float holds any. */
static inline bool scalar_holds(scalar_type scalar, double number) {
  double lowest = scalar == SCALAR_INT ? INT32_MIN : 0,
         highest = scalar == SCALAR_INT ? INT32_MAX : UINT32_MAX;
  return scalar == SCALAR_FLOAT ||
         (number >= lowest && number <= highest && number == (double)(int64_t)number);
}

/* The checks that span passes. */
void graph_check_flow(weft_graph *graph);

/* Keeps the candidate nearest to `wanted`, if it is near enough to be a slip of the hand. */
typedef struct name_guess {
  const char *wanted, *best;
  size_t distance;
} name_guess;
void guess_consider(name_guess *guess, const char *candidate);

#endif
