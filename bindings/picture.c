/* Picture files. */
#include "binding.h"

#include <limits.h>
#include <string.h>

#define PRELOAD_CLASS "weft.core.preload"

static void get_channels(lua_State *L, int table, const char *channels[4]) {
  int list = push_if_table(L, table, "channels");
  for (int c = 0; list && c < 4; c++) {
    channels[c] = lua_rawgeti(L, list, c + 1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
    lua_pop(L, 1);
  }
  if (list)
    lua_pop(L, 1);
}

static weft_picture_box to_box(lua_State *L, int table) {
  return (weft_picture_box){.x = get_integer(L, table, "x"),
                            .y = get_integer(L, table, "y"),
                            .width = get_integer(L, table, "width"),
                            .height = get_integer(L, table, "height")};
}

weft_picture_layer to_picture_layer(lua_State *L, int table) {
  weft_picture_layer layer = {0};
  if (!lua_istable(L, table))
    return layer;
  layer.name = get_string(L, table, "layer");
  get_channels(L, table, layer.channels);
  int window = lua_getfield(L, table, "window");
  layer.data_window = window == LUA_TSTRING && !strcmp(lua_tostring(L, -1), "data");
  if (window == LUA_TTABLE)
    layer.box = to_box(L, lua_gettop(L));
  lua_pop(L, 1);
  return layer;
}

/* { path, layer, channels, window } */
static weft_picture_source get_source(lua_State *L, int table, const char *key) {
  int source = push_if_table(L, table, key);
  if (!source)
    return (weft_picture_source){0};
  weft_picture_source read = {.path = get_string(L, source, "path"), .layer = to_picture_layer(L, source)};
  lua_pop(L, 1);
  return read;
}

static void read_written_layer(lua_State *L, int index, void *item) {
  weft_written_layer *layer = item;
  layer->name = get_string(L, index, "name");
  get_channels(L, index, layer->channels);
  layer->bits = get_integer(L, index, "bits");
  layer->integers = get_boolean(L, index, "integers");
  layer->original = get_source(L, index, "original");
  layer->is_resampled = get_boolean(L, index, "is_resampled");
}

weft_picture_desc to_picture_desc(lua_State *L, int table) {
  weft_picture_desc desc = {0};
  if (!lua_istable(L, table))
    return desc;
  desc.compression = get_string(L, table, "compression");
  desc.quality = get_integer(L, table, "quality");
  desc.bits = get_integer(L, table, "bits");
  desc.no_alpha = get_boolean(L, table, "no_alpha");
  desc.metadata = get_metadata(L, table, "metadata");
  desc.layers = get_list(L, table, "layers", sizeof *desc.layers, read_written_layer, &desc.layer_count);
  desc.source = get_source(L, table, "source");
  return desc;
}

int plane_read(lua_State *L) {
  const weft_plane *plane = luaL_checkudata(L, 1, PLANE_CLASS);
  weft_picture_layer layer = to_picture_layer(L, 3);
  weft_error error;
  if (weft_format_describe(plane->format)->block_width > 1) { /* it takes a DDS's or a KTX2's own blocks */
    weft_container blocks = {.data = plane->data,
                             .width = plane->width,
                             .height = plane->height,
                             .layers = plane->layers,
                             .mips = 1,
                             .format = plane->format};
    return push_status(L, weft_container_read(luaL_checkstring(L, 2), &blocks, &error), &error);
  }
  return push_status(L, weft_picture_read_layers(luaL_checkstring(L, 2), &layer, plane, 1, &error), &error);
}

int plane_write(lua_State *L) {
  const weft_plane *plane = luaL_checkudata(L, 1, PLANE_CLASS);
  const char *path = luaL_checkstring(L, 2);
  weft_picture_desc desc = to_picture_desc(L, 3);
  weft_error error;
  return push_status(L, weft_picture_write_as(path, plane, &desc, &error), &error);
}

/* write(path, bytes): the file appears whole or not at all. */
static int write_bytes(lua_State *L) {
  weft_plane plane = {0};
  plane.data = (void *)luaL_checklstring(L, 2, &plane.bytes);
  weft_error error;
  return push_status(L, weft_picture_write(luaL_checkstring(L, 1), &plane, &error), &error);
}

static int check_writer(lua_State *L) {
  weft_error error;
  return push_status(L, weft_picture_check_writer(luaL_checkstring(L, 1), &error), &error);
}

static void push_info(lua_State *L, weft_picture_info info) {
  lua_newtable(L);
  set_integer(L, "width", info.width);
  set_integer(L, "height", info.height);
  set_string(L, "format", format_names[info.format]);
  set_boolean(L, "has_alpha", info.has_alpha);
  set_boolean(L, "sequence", info.sequence);
  set_integer(L, "first", info.first);
  set_integer(L, "last", info.last);
  if (info.primaries[7] != 0) {
    push_numbers(L, info.primaries, 8);
    lua_setfield(L, -2, "primaries");
  }
}

static void push_names(lua_State *L, const weft_metadata *layers) {
  lua_createtable(L, (int)layers->count, 0);
  for (uint32_t i = 0; i < layers->count; i++) {
    lua_pushstring(L, layers->attributes[i].name);
    lua_rawseti(L, -2, i + 1);
  }
}

/* probe(path, { layer, channels, window }) */
static int probe(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  weft_picture_layer layer = to_picture_layer(L, 2);
  weft_metadata **metadata = push_metadata_holder(L), **layers = push_metadata_holder(L);
  weft_picture_info info;
  weft_error error;
  if (weft_picture_probe_layer(path, &layer, &info, metadata, layers, &error))
    return push_failure(L, &error);
  push_info(L, info);
  push_metadata(L, *metadata);
  lua_setfield(L, -2, "metadata");
  push_names(L, *layers);
  lua_setfield(L, -2, "layers");
  return 1;
}

/* probe_container(path) */
static int probe_container(lua_State *L) {
  weft_container shape;
  weft_error error;
  if (weft_container_probe(luaL_checkstring(L, 1), &shape, &error))
    return push_failure(L, &error);
  lua_newtable(L);
  set_string(L, "format", format_names[shape.format]);
  set_integer(L, "mips", shape.mips);
  set_integer(L, "layers", shape.layers);
  set_boolean(L, "cube", shape.cube);
  if (shape.slices)
    set_integer(L, "slices", shape.slices);
  return 1;
}

DESTROYER(destroy_preload, weft_preload_destroy)

/* preload(path) */
static int preload_new(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  object *self = object_new(L, PRELOAD_CLASS, sizeof *self, destroy_preload);
  self->pointer = weft_preload_create(path);
  return 1;
}

/* sequence_path(pattern, number) returns that frame's path, or nothing if the pattern takes no number. */
static int sequence_path(lua_State *L) {
  char path[PATH_MAX];
  if (!weft_sequence_path(luaL_checkstring(L, 1), luaL_checkinteger(L, 2), path, sizeof path))
    return 0;
  lua_pushstring(L, path);
  return 1;
}

void open_picture(lua_State *L) {
  static const luaL_Reg functions[] = {{"probe", probe},
                                       {"probe_container", probe_container},
                                       {"preload", preload_new},
                                       {"write", write_bytes},
                                       {"check_writer", check_writer},
                                       {"sequence_path", sequence_path},
                                       {NULL, NULL}};
  object_class(L, PRELOAD_CLASS, (const luaL_Reg[]){{NULL, NULL}});
  luaL_setfuncs(L, functions, 0);
}
