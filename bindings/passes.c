/* A graph's methods that declare passes. Each takes one table, and returns the pass's id. */
#include "binding.h"

/* A view is a handle of the Lua library: { resource = { id }, first_mip, mips, first_layer, ... }. */
static void read_view(lua_State *L, int index, void *item) {
  lua_getfield(L, index, "resource");
  *(weft_view *)item = (weft_view){.resource = {get_integer(L, lua_gettop(L), "id")},
                                   .mip = get_integer(L, index, "first_mip"),
                                   .mips = get_integer(L, index, "mips"),
                                   .layer = get_integer(L, index, "first_layer"),
                                   .layers = get_integer(L, index, "layers"),
                                   .previous = get_boolean(L, index, "is_previous")};
  lua_pop(L, 1);
}

static weft_view get_view(lua_State *L, int table, const char *key) {
  weft_view view = {0};
  if (lua_getfield(L, table, key) == LUA_TTABLE)
    read_view(L, lua_gettop(L), &view);
  lua_pop(L, 1);
  return view;
}

static void read_wrap(lua_State *L, int index, void *item) {
  *(weft_wrap *)item = luaL_checkoption(L, index, NULL, wrap_names);
}

/* A word, or a list of them whose last goes for the axes that it leaves out. */
static weft_wrap get_wrap(lua_State *L, int sampler) {
  uint32_t count;
  const weft_wrap *axes = get_list(L, sampler, "wrap", sizeof *axes, read_wrap, &count);
  if (!count)
    return get_choice(L, sampler, "wrap", wrap_names);
  return WEFT_WRAP_AXES(axes[0], axes[count > 1], axes[count - 1]);
}

static void read_filter(lua_State *L, int index, void *item) {
  *(weft_filter *)item = luaL_checkoption(L, index, NULL, filter_names);
}

/* A word, or a list of them as for wraps. */
static weft_filter get_filter(lua_State *L, int sampler) {
  uint32_t count;
  const weft_filter *steps = get_list(L, sampler, "filter", sizeof *steps, read_filter, &count);
  if (!count)
    return get_choice(L, sampler, "filter", filter_names);
  return WEFT_FILTER_EACH(steps[0], steps[count > 1], steps[count - 1]);
}

static void get_sampler(lua_State *L, int table, weft_bind *bind) {
  int sampler = push_if_table(L, table, "sampler");
  if (!sampler)
    return;
  bind->filter = get_filter(L, sampler) | WEFT_FILTER_ANISOTROPIC(get_integer(L, sampler, "anisotropy"));
  bind->wrap = get_wrap(L, sampler);
  bind->compare = get_choice(L, sampler, "compare", compare_names);
  lua_settop(L, sampler - 1);
}

static void read_bind(lua_State *L, int index, void *item) {
  weft_bind *bind = item;
  const char *optional_name = get_string(L, index, "optional_name");
  bind->name = optional_name ? optional_name : get_string(L, index, "name");
  bind->view = get_view(L, index, "view");
  get_sampler(L, index, bind);
  bind->covers = get_boolean(L, index, "covers");
  bind->variable.id = get_integer(L, index, "variable");
  bind->fresh.id = get_integer(L, index, "fresh");
  bind->numbers = get_list(L, index, "numbers", sizeof(double), read_double, &bind->count);
}

static const weft_bind *get_binds(lua_State *L, int table, uint32_t *count) {
  return get_list(L, table, "binds", sizeof(weft_bind), read_bind, count);
}

static void read_wait(lua_State *L, int index, void *item) {
  *(weft_wait *)item = (weft_wait){{get_integer(L, index, "id")}, get_integer(L, index, "frames_behind")};
}

static void read_signal(lua_State *L, int index, void *item) {
  *(weft_event *)item = (weft_event){get_integer(L, index, "id")};
}

static weft_pass_desc to_pass(lua_State *L, int table) {
  weft_pass_desc pass = {.name = get_string(L, table, "name"),
                         .kind = get_string(L, table, "kind"),
                         .channel = get_choice(L, table, "channel", channel_names),
                         .once = get_boolean(L, table, "once"),
                         .always = get_boolean(L, table, "always"),
                         .overlay = get_boolean(L, table, "overlay"),
                         .notify = get_boolean(L, table, "notify"),
                         .origin = get_origin(L, table),
                         .cost_ms = get_number(L, table, "cost_ms"),
                         .device = get_integer(L, table, "device")};
  pass.waits = get_list(L, table, "wait", sizeof(weft_wait), read_wait, &pass.wait_count);
  pass.signals = get_list(L, table, "signal", sizeof(weft_event), read_signal, &pass.signal_count);
  return pass;
}

static int push_pass(lua_State *L, weft_pass pass) {
  lua_pushinteger(L, pass.id);
  return 1;
}

static void get_extent(lua_State *L, int table, const char *key, uint32_t extent[3]) {
  uint32_t count;
  const double *sides = get_list(L, table, key, sizeof *sides, read_double, &count);
  for (uint32_t i = 0; count > 0 && i < 3; i++)
    extent[i] = i < count ? (uint32_t)sides[i] : 1;
}

static int graph_compute(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_compute_desc desc = {.pass = to_pass(L, 2),
                            .shader = {get_integer(L, 2, "program")},
                            .indirect = get_view(L, 2, "indirect"),
                            .offset = get_integer(L, 2, "offset"),
                            .per_pixel = get_boolean(L, 2, "per_pixel"),
                            .has_reach = get_boolean(L, 2, "reach"),
                            .reach = get_integer(L, 2, "reach")};
  desc.binds = get_binds(L, 2, &desc.bind_count);
  get_extent(L, 2, "threads", desc.threads);
  get_extent(L, 2, "groups", desc.groups);
  desc.groups_variable.id = get_integer(L, 2, "groups_variable");
  get_extent(L, 2, "workgroup", desc.workgroup);
  desc.subgroup_size = get_integer(L, 2, "subgroup_size");
  return push_pass(L, weft_graph_compute(graph, &desc));
}

static const weft_draw_variables *get_draw_variables(lua_State *L, int table) {
  int at = push_if_table(L, table, "variables");
  if (!at)
    return NULL;
  weft_draw_variables *variables = scratch(L, sizeof *variables);
  *variables = (weft_draw_variables){.vertices = {get_integer(L, at, "vertices")},
                                     .instances = {get_integer(L, at, "instances")},
                                     .first = {get_integer(L, at, "first")},
                                     .base_vertex = {get_integer(L, at, "base_vertex")},
                                     .first_instance = {get_integer(L, at, "first_instance")},
                                     .groups = {get_integer(L, at, "groups")},
                                     .count = {get_integer(L, at, "count")}};
  lua_remove(L, at);
  return variables;
}

static void read_indirect_draw(lua_State *L, int index, weft_draw *draw) {
  draw->offset = get_integer(L, index, "offset");
  draw->stride = get_integer(L, index, "stride");
  draw->count = get_integer(L, index, "max_count");
  draw->count_buffer = get_view(L, index, "count");
  draw->count_offset = get_integer(L, index, "count_offset");
}

static void read_direct_draw(lua_State *L, int index, weft_draw *draw) {
  draw->vertices = get_integer(L, index, "vertices");
  draw->instances = get_integer(L, index, "instances");
  draw->first = get_integer(L, index, "first");
  draw->base_vertex = (int32_t)get_integer(L, index, "base_vertex");
  draw->first_instance = get_integer(L, index, "first_instance");
  get_extent(L, index, "groups", draw->groups);
}

static void read_draw(lua_State *L, int index, void *item) {
  weft_draw *draw = item;
  draw->indirect = get_view(L, index, "indirect");
  if (draw->indirect.resource.id)
    read_indirect_draw(L, index, draw);
  else
    read_direct_draw(L, index, draw);
  draw->indices = get_view(L, index, "indices");
  draw->viewport = get_viewport(L, index);
  draw->scissor = get_scissor(L, index);
  draw->variables = get_draw_variables(L, index);
  draw->binds = get_binds(L, index, &draw->bind_count);
}

static int graph_render(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_render_desc desc = {.pass = to_pass(L, 2),
                           .shader = {get_integer(L, 2, "program")},
                           .depth = get_view(L, 2, "depth"),
                           .covers = get_boolean(L, 2, "covers")};
  desc.binds = get_binds(L, 2, &desc.bind_count);
  desc.colors = get_list(L, 2, "color", sizeof(weft_view), read_view, &desc.color_count);
  desc.draws = get_list(L, 2, "draws", sizeof(weft_draw), read_draw, &desc.draw_count);
  get_raster_state(L, 2, &desc);
  return push_pass(L, weft_graph_render(graph, &desc));
}

static int graph_blit(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_blit_desc desc = {.pass = to_pass(L, 2),
                         .from = get_view(L, 2, "from"),
                         .to = get_view(L, 2, "to"),
                         .filter = get_choice(L, 2, "filter", filter_names),
                         .mips = get_boolean(L, 2, "mips")};
  return push_pass(L, weft_graph_blit(graph, &desc));
}

static int graph_upload(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_upload_desc desc = {.pass = to_pass(L, 2),
                           .to = get_view(L, 2, "to"),
                           .file = get_string(L, 2, "file"),
                           .offset = get_integer(L, 2, "offset"),
                           .whole = get_boolean(L, 2, "whole")};
  lua_getfield(L, 2, "layer");
  desc.layer = to_picture_layer(L, lua_gettop(L));
  int shared = push_if_table(L, 2, "shares");
  desc.shares.id = shared ? get_integer(L, shared, "id") : 0;
  return push_pass(L, weft_graph_upload(graph, &desc));
}

static int graph_load(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_load_desc desc = {to_pass(L, 2),
                         get_view(L, 2, "to"),
                         get_string(L, 2, "file"),
                         get_string(L, 2, "entry"),
                         get_integer(L, 2, "offset"),
                         get_integer(L, 2, "stride"),
                         get_choice(L, 2, "priority", priority_names)};
  return push_pass(L, weft_graph_load(graph, &desc));
}

static int graph_tiles(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_tiles_desc desc = {to_pass(L, 2), get_string(L, 2, "file"), get_view(L, 2, "atlas"),
                          get_view(L, 2, "pages"), get_view(L, 2, "wanted")};
  return push_pass(L, weft_graph_tiles(graph, &desc));
}

static int graph_download(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_download_desc desc = {.pass = to_pass(L, 2), .from = get_view(L, 2, "from")};
  return push_pass(L, weft_graph_download(graph, &desc));
}

static int graph_download_mips(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_download_desc desc = {.pass = to_pass(L, 2), .from = get_view(L, 2, "from")};
  return push_pass(L, weft_graph_download_mips(graph, &desc));
}

static int graph_encode(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_encode_desc desc = {.pass = to_pass(L, 2), .from = get_view(L, 2, "from")};
  lua_getfield(L, 2, "video");
  desc.video = to_video_desc(L, lua_gettop(L));
  return push_pass(L, weft_graph_encode(graph, &desc));
}

const luaL_Reg pass_methods[] = {{"compute", graph_compute},   {"render", graph_render},
                                 {"blit", graph_blit},         {"upload", graph_upload},
                                 {"load", graph_load},         {"tiles", graph_tiles},
                                 {"download", graph_download}, {"download_mips", graph_download_mips},
                                 {"encode", graph_encode},     {NULL, NULL}};
