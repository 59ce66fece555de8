/* Packs and streamed textures: reading what they hold, and writing them. */
#include "binding.h"

#define WRITER_CLASS "weft.core.pack_writer"
#define TEXTURE_CLASS "weft.core.texture_writer"

DESTROYER(destroy_pack, weft_pack_destroy)
DESTROYER(destroy_writer, weft_pack_writer_destroy)
DESTROYER(destroy_texture, weft_texture_writer_destroy)

static int pack_new(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  object *self = object_new(L, PACK_CLASS, sizeof *self, destroy_pack);
  weft_pack *pack;
  weft_error error;
  if (weft_pack_open(path, &pack, &error))
    return push_failure(L, &error);
  self->pointer = pack;
  return 1;
}

static int pack_entries(lua_State *L) {
  const weft_pack *pack = object_check(L, 1, PACK_CLASS);
  const weft_pack_entry *entry;
  lua_newtable(L);
  for (uint32_t i = 0; (entry = weft_pack_entry_at(pack, i)); i++) {
    lua_newtable(L);
    set_string(L, "name", entry->name);
    set_integer(L, "bytes", (lua_Integer)entry->bytes);
    set_integer(L, "stored_bytes", (lua_Integer)entry->stored_bytes);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

/* :extract(entry, path or nil) */
static int pack_extract(lua_State *L) {
  weft_error error;
  return push_status(L,
                     weft_pack_extract(object_check(L, 1, PACK_CLASS), luaL_checkstring(L, 2),
                                       luaL_optstring(L, 3, NULL), &error),
                     &error);
}

/* pack_writer(path, { codec, chunk }) */
static int writer_new(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  weft_pack_desc desc = {get_string(L, 2, "codec"), get_integer(L, 2, "chunk")};
  object *self = object_new(L, WRITER_CLASS, sizeof *self, destroy_writer);
  weft_pack_writer *writer;
  weft_error error;
  if (weft_pack_writer_create(path, &desc, &writer, &error))
    return push_failure(L, &error);
  self->pointer = writer;
  return 1;
}

/* :add(name, bytes, more) */
static int writer_add(lua_State *L) {
  size_t bytes;
  const char *data = luaL_checklstring(L, 3, &bytes);
  weft_error error;
  return push_status(L,
                     weft_pack_writer_add(object_check(L, 1, WRITER_CLASS), luaL_checkstring(L, 2), data,
                                          bytes, lua_toboolean(L, 4), &error),
                     &error);
}

static int writer_finish(lua_State *L) {
  weft_error error;
  return push_status(L, weft_pack_writer_finish(object_check(L, 1, WRITER_CLASS), &error), &error);
}

/* { width, height, format, tile, codec } */
static weft_texture_desc to_texture_desc(lua_State *L, int table) {
  return (weft_texture_desc){.width = get_integer(L, table, "width"),
                             .height = get_integer(L, table, "height"),
                             .format = get_choice(L, table, "format", format_names),
                             .tile_bytes = get_integer(L, table, "tile"),
                             .codec = get_string(L, table, "codec")};
}

static void read_path(lua_State *L, int index, void *item) {
  luaL_checktype(L, index, LUA_TSTRING);
  *(const char **)item = lua_tostring(L, index);
}

/* pack_texture(path, desc, files) */
static int pack_texture(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  weft_texture_desc desc = to_texture_desc(L, 2);
  uint32_t count;
  const char *const *files = (const char *const *)to_list(L, 3, sizeof *files, read_path, &count);
  weft_error error;
  return push_status(L, weft_texture_pack(path, &desc, files, count, &error), &error);
}

/* texture_writer(path, desc) */
static int texture_new(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  weft_texture_desc desc = to_texture_desc(L, 2);
  object *self = object_new(L, TEXTURE_CLASS, sizeof *self, destroy_texture);
  weft_texture_writer *writer;
  weft_error error;
  if (weft_texture_writer_create(path, &desc, &writer, &error))
    return push_failure(L, &error);
  self->pointer = writer;
  return 1;
}

/* :add(plane, format) takes the plane's bytes as being of that format. */
static int texture_add(lua_State *L) {
  weft_plane block = *(weft_plane *)luaL_checkudata(L, 2, PLANE_CLASS);
  weft_format format = luaL_checkoption(L, 3, NULL, format_names);
  luaL_argcheck(L, weft_format_describe(format)->bytes == weft_format_describe(block.format)->bytes, 3,
                "its texels differ in size");
  block.format = format;
  weft_error error;
  return push_status(L, weft_texture_writer_add(object_check(L, 1, TEXTURE_CLASS), &block, &error), &error);
}

static int probe_texture(lua_State *L) {
  weft_texture_info info;
  uint32_t own_mips;
  weft_error error;
  if (weft_texture_probe_mips(luaL_checkstring(L, 1), &info, &own_mips, &error))
    return push_failure(L, &error);
  lua_newtable(L);
  set_integer(L, "width", info.width);
  set_integer(L, "height", info.height);
  set_string(L, "format", format_names[info.format]);
  set_integer(L, "tile_bytes", info.tile_bytes);
  set_integer(L, "tile_width", info.tile_width);
  set_integer(L, "tile_height", info.tile_height);
  set_integer(L, "mips", info.mips);
  set_integer(L, "tiles", info.tiles);
  if (own_mips)
    set_integer(L, "own_mips", own_mips);
  return 1;
}

void open_pack(lua_State *L) {
  static const luaL_Reg pack_methods[] = {{"entries", pack_entries}, {"extract", pack_extract}, {NULL, NULL}};
  static const luaL_Reg writer_methods[] = {{"add", writer_add}, {"finish", writer_finish}, {NULL, NULL}};
  static const luaL_Reg texture_methods[] = {{"add", texture_add}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"pack", pack_new},
                                       {"pack_writer", writer_new},
                                       {"texture_writer", texture_new},
                                       {"pack_texture", pack_texture},
                                       {"probe_texture", probe_texture},
                                       {NULL, NULL}};
  object_class(L, PACK_CLASS, pack_methods);
  object_class(L, WRITER_CLASS, writer_methods);
  object_class(L, TEXTURE_CLASS, texture_methods);
  luaL_setfuncs(L, functions, 0);
}
