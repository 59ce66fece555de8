/* weft.core, the Lua module under the Lua library. It is private to that library, which checks what users
 * give it. A failure of libweft returns nil and { code, message, file, line }; only misuse raises.
 * Everything here belongs to the thread that runs the Lua state. */
#ifndef WEFT_BINDING_H
#define WEFT_BINDING_H

#include "weft/weft.h"

#include <lauxlib.h>
#include <lua.h>

#define COMPILER_CLASS "weft.core.compiler"
#define DEVICE_CLASS "weft.core.device"
#define GRAPH_CLASS "weft.core.graph"
#define PACK_CLASS "weft.core.pack"
#define RUN_CLASS "weft.core.run"
#define VIDEO_CLASS "weft.core.video"
#define PLANE_CLASS "weft.core.plane"

/* ---- object.c: userdata that own one libweft object ---- */

typedef struct object {
  void *pointer; /* NULL until acquired, and once closed */
  void (*destroy)(void *pointer);
} object;

/* Registers a class whose __gc, __close and :close() are one idempotent function. */
void object_class(lua_State *L, const char *name, const luaL_Reg *methods);

/* Pushes a closed object of `bytes` zeroed bytes, which begin with an `object`, for the caller to fill. */
void *object_new(lua_State *L, const char *name, size_t bytes, void (*destroy)(void *));

/* The pointer of the open object at `index`; raises for anything else. */
void *object_check(lua_State *L, int index, const char *name);

/* Defines `name`, which destroys an object's pointer with `destroy`. */
#define DESTROYER(name, destroy)                                                                             \
  static void name(void *pointer) {                                                                          \
    destroy(pointer);                                                                                        \
  }

/* Pushes nil and the error's table, and returns 2. */
int push_failure(lua_State *L, const weft_error *error);

/* Pushes true, or fails as above, and returns the number of results. */
int push_status(lua_State *L, weft_status status, const weft_error *error);
void push_error(lua_State *L, const weft_error *error);

/* ---- fields.c: tables to descriptors and back ----
 * `table` is an absolute index. A missing field reads as zero. Strings belong to the table. */

lua_Integer get_integer(lua_State *L, int table, const char *key);
double get_number(lua_State *L, int table, const char *key);
bool get_boolean(lua_State *L, int table, const char *key);
const char *get_string(lua_State *L, int table, const char *key);
int get_choice(lua_State *L, int table, const char *key, const char *const *names);

/* The index of the table in a field, which stays on the stack; or 0, with nothing left there. */
int push_if_table(lua_State *L, int table, const char *key);
weft_origin get_origin(lua_State *L, int table);

/* Zeroed memory that lives until the running C function returns: it is left on the stack. */
void *scratch(lua_State *L, size_t bytes);

/* Reads the element at `index` into `item`. It may leave scratch memory on the stack. */
typedef void item_reader(lua_State *L, int index, void *item);

/* Reads the list at `index`, or in a field, into scratch memory. Nil is an empty list. */
void *to_list(lua_State *L, int index, size_t item_bytes, item_reader *read, uint32_t *count);
void *get_list(lua_State *L, int table, const char *key, size_t item_bytes, item_reader *read,
               uint32_t *count);
item_reader read_double;

/* These set a field of the table on top of the stack. A NULL string is nil. */
void set_integer(lua_State *L, const char *key, lua_Integer value);
void set_number(lua_State *L, const char *key, double value);
void set_boolean(lua_State *L, const char *key, bool value);
void set_string(lua_State *L, const char *key, const char *value);

void push_numbers(lua_State *L, const double *numbers, int count);

/* ---- names.c: the names of enumerators, in order and ending with NULL ---- */

extern const char *const format_names[];
extern const char *const channel_names[];
extern const char *const filter_names[];
extern const char *const wrap_names[];
extern const char *const compare_names[];
extern const char *const topology_names[];
extern const char *const cull_names[];
extern const char *const blend_names[];
extern const char *const factor_names[];
extern const char *const blend_op_names[];
extern const char *const space_names[];
extern const char *const level_names[];
extern const char *const stencil_names[];
extern const char *const split_names[];
extern const char *const decoder_names[];
extern const char *const priority_names[];

/* ---- Shared between the classes ---- */

/* Pushes a copy: a plane userdata, or a string for a buffer's bytes. */
void push_contents(lua_State *L, const weft_plane *contents);

/* Reads { serial, times, device_count, split, tile } into `desc`, using scratch memory. */
void to_plan_desc(lua_State *L, int table, weft_plan_desc *desc);

/* Sets `features`, `shared_bytes` and the like in the table on top of the stack. */
void set_features(lua_State *L, const weft_features *features);

int push_plan(lua_State *L, weft_plan *plan);

/* The `trace` field, or NULL. A trace lasts until it is collected, so whatever uses it keeps it reachable. */
weft_trace *get_trace(lua_State *L, int table);

weft_rate to_rate(lua_State *L, int table);
void push_showing(lua_State *L, weft_showing showing);
int call_limited(lua_State *L);
int skip_destructors(lua_State *L);
int plane_find_nonfinite(lua_State *L);
int plane_compare(lua_State *L);

weft_video_desc to_video_desc(lua_State *L, int index);

/* Pushes a table by the places of the passes, from 1, or fails. Returns the number of results. */
int push_pass_codes(lua_State *L, weft_run *run);

/* Pushes it as a table, with the components as a list, and returns 1. */
int push_video_info(lua_State *L, const weft_video_info *info);

/* Sets `videos` in the table on top of the stack. */
void set_video_streams(lua_State *L, weft_run *run);

/* metadata.c. The first pushes what will own a weft_metadata that libweft makes, and returns where to put it.
 * The last reads a list of { name, text, numbers } into scratch memory. */
weft_metadata **push_metadata_holder(lua_State *L);
void push_metadata(lua_State *L, const weft_metadata *metadata);
weft_metadata get_metadata(lua_State *L, int table, const char *key);

/* picture.c. The first reads { layer, channels, window }, and the second uses scratch memory. Nil is zero. */
weft_picture_layer to_picture_layer(lua_State *L, int table);
weft_picture_desc to_picture_desc(lua_State *L, int table);
int plane_read(lua_State *L);
int plane_write(lua_State *L);

/* raster.c: a render pass's fixed-function state, and a draw's share of it. They use scratch memory. */
void get_raster_state(lua_State *L, int table, weft_render_desc *desc);
const weft_viewport *get_viewport(lua_State *L, int table);
const weft_scissor *get_scissor(lua_State *L, int table);

/* The graph's methods that declare passes. */
extern const luaL_Reg pass_methods[];

/* Each adds its functions to the module table on top of the stack. */
void open_names(lua_State *L);
void open_graph(lua_State *L);
void open_shader(lua_State *L);
void open_snapshot(lua_State *L);
void open_matcher(lua_State *L);
void open_stack(lua_State *L);
void open_device(lua_State *L);
void open_load(lua_State *L);
void open_locale(lua_State *L);
void open_metadata(lua_State *L);
void open_model(lua_State *L);
void open_pack(lua_State *L);
void open_video(lua_State *L);
void open_video_writer(lua_State *L);
void open_pace(lua_State *L);
void open_picture(lua_State *L);
void open_plan(lua_State *L);
void open_plane(lua_State *L);
void open_run(lua_State *L);
void open_trace(lua_State *L);

#endif
