/* A graph, with its resources and events. Handles are plain integers. */
#include "binding.h"

DESTROYER(destroy_graph, weft_graph_destroy)

/* graph(compiler, { origin }, { trace }) */
static int graph_new(lua_State *L) {
  weft_graph_desc desc = {
      .compiler = object_check(L, 1, COMPILER_CLASS), .origin = get_origin(L, 2), .trace = get_trace(L, 3)};
  object *self = object_new(L, GRAPH_CLASS, sizeof *self, destroy_graph);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  weft_graph *graph;
  weft_error error;
  if (weft_graph_create(&desc, &graph, &error))
    return push_failure(L, &error);
  self->pointer = graph;
  return 1;
}

/* :retain() returns another object for the same graph, which is closed by itself. */
static int graph_retain(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  object *other = object_new(L, GRAPH_CLASS, sizeof *other, destroy_graph);
  lua_getiuservalue(L, 1, 1);
  lua_setiuservalue(L, -2, 1);
  other->pointer = weft_graph_retain(graph);
  return 1;
}

static void read_change(lua_State *L, int index, void *item) {
  weft_rebind *change = item;
  change->pass.id = get_integer(L, index, "pass");
  change->draw = get_integer(L, index, "draw");
  change->name = get_string(L, index, "name");
  change->count = lua_getfield(L, index, "numbers") == LUA_TTABLE ? (uint32_t)lua_rawlen(L, -1) : 0;
  lua_pop(L, 1);
}

/* Most changes are of one number, so they all share one piece of scratch memory. */
static void read_numbers(lua_State *L, int list, weft_rebind *changes, uint32_t count) {
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++)
    total += changes[i].count;
  double *next = scratch(L, total * sizeof *next);
  for (uint32_t i = 0; i < count; i++, lua_pop(L, 2)) {
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    lua_getfield(L, -1, "numbers");
    changes[i].numbers = next;
    for (uint32_t at = 1; at <= changes[i].count; at++, lua_pop(L, 1)) {
      lua_rawgeti(L, -1, at);
      *next++ = lua_tonumber(L, -1);
    }
  }
}

/* :rebind({ { pass, draw, name, numbers }, ... }) */
static int graph_rebind(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  uint32_t count;
  weft_rebind *changes = to_list(L, 2, sizeof *changes, read_change, &count);
  read_numbers(L, 2, changes, count);
  weft_error error;
  return push_status(L, weft_graph_rebind(graph, changes, count, &error), &error);
}

/* :finish() returns the list of problems, which is empty for a valid graph. */
static int graph_finish(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_error first;
  weft_status status = weft_graph_finish(graph, &first);
  lua_newtable(L);
  const weft_error *problem = status ? &first : NULL;
  for (uint32_t count = 1; problem; problem = weft_graph_problem(graph, count++)) {
    push_error(L, problem);
    lua_rawseti(L, -2, count);
  }
  return 1;
}

/* :refuse() notes a mistake that the Lua library has reported itself, as a problem with no message. */
static int graph_refuse(lua_State *L) {
  weft_graph_note(object_check(L, 1, GRAPH_CLASS), &(weft_error){.code = WEFT_SCRIPT});
  return 0;
}

/* The `data` field: a string or a plane. */
static const void *get_data(lua_State *L, int table, size_t *bytes) {
  lua_getfield(L, table, "data");
  const weft_plane *plane = luaL_testudata(L, -1, PLANE_CLASS);
  const void *data = plane ? plane->data : luaL_optlstring(L, lua_gettop(L), NULL, bytes);
  if (plane)
    *bytes = plane->bytes;
  lua_pop(L, 1);
  return data;
}

static int graph_image(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_image_desc desc = {.name = get_string(L, 2, "name"),
                          .width = get_integer(L, 2, "width"),
                          .height = get_integer(L, 2, "height"),
                          .format = get_choice(L, 2, "format", format_names),
                          .mips = get_integer(L, 2, "mips"),
                          .layers = get_integer(L, 2, "layers"),
                          .samples = get_integer(L, 2, "samples"),
                          .slices = get_integer(L, 2, "slices"),
                          .cube = get_boolean(L, 2, "cube"),
                          .keep = get_boolean(L, 2, "keep"),
                          .origin = get_origin(L, 2)};
  desc.data = get_data(L, 2, &desc.data_bytes);
  uint32_t count;
  const double *clear = get_list(L, 2, "clear", sizeof *clear, read_double, &count);
  desc.has_clear = count > 0;
  for (uint32_t i = 0; i < count && i < 4; i++)
    desc.clear[i] = clear[i];
  lua_pushinteger(L, weft_graph_image(graph, &desc).id);
  return 1;
}

static int graph_buffer(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_buffer_desc desc = {.name = get_string(L, 2, "name"),
                           .bytes = get_integer(L, 2, "bytes"),
                           .stride = get_integer(L, 2, "stride"),
                           .keep = get_boolean(L, 2, "keep"),
                           .has_clear = get_boolean(L, 2, "clear"),
                           .clear = get_integer(L, 2, "clear"),
                           .origin = get_origin(L, 2)};
  desc.data = get_data(L, 2, &desc.data_bytes);
  lua_pushinteger(L, weft_graph_buffer(graph, &desc).id);
  return 1;
}

static int graph_variable(lua_State *L) {
  lua_pushinteger(L, weft_graph_variable(object_check(L, 1, GRAPH_CLASS)).id);
  return 1;
}

static int graph_event(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_event_desc desc = {.name = get_string(L, 2, "name"),
                          .external = get_boolean(L, 2, "external"),
                          .shared = get_string(L, 2, "shared"),
                          .origin = get_origin(L, 2)};
  lua_pushinteger(L, weft_graph_event(graph, &desc).id);
  return 1;
}

void open_graph(lua_State *L) {
  static const luaL_Reg graph_methods[] = {
      {"finish", graph_finish},     {"retain", graph_retain}, {"rebind", graph_rebind},
      {"refuse", graph_refuse},     {"image", graph_image},   {"buffer", graph_buffer},
      {"variable", graph_variable}, {"event", graph_event},   {NULL, NULL}};
  static const luaL_Reg functions[] = {{"graph", graph_new}, {NULL, NULL}};
  object_class(L, GRAPH_CLASS, graph_methods);
  object_class(L, GRAPH_CLASS, pass_methods);
  luaL_setfuncs(L, functions, 0);
}
