#include "binding.h"

#include <string.h>

lua_Integer get_integer(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  lua_Integer value = lua_tointeger(L, -1);
  lua_pop(L, 1);
  return value;
}

double get_number(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  double value = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return value;
}

bool get_boolean(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  bool value = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

const char *get_string(lua_State *L, int table, const char *key) {
  const char *value = lua_getfield(L, table, key) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
  lua_pop(L, 1);
  return value;
}

int push_if_table(lua_State *L, int table, const char *key) {
  if (lua_getfield(L, table, key) == LUA_TTABLE)
    return lua_gettop(L);
  lua_pop(L, 1);
  return 0;
}

int get_choice(lua_State *L, int table, const char *key, const char *const *names) {
  lua_getfield(L, table, key);
  int value = luaL_checkoption(L, lua_gettop(L), names[0], names);
  lua_pop(L, 1);
  return value;
}

weft_origin get_origin(lua_State *L, int table) {
  weft_origin origin = {0};
  if (lua_getfield(L, table, "origin") == LUA_TTABLE) {
    origin.file = get_string(L, lua_gettop(L), "file");
    origin.line = (int)get_integer(L, lua_gettop(L), "line");
  }
  lua_pop(L, 1);
  return origin;
}

void *scratch(lua_State *L, size_t bytes) {
  luaL_checkstack(L, LUA_MINSTACK, "too many values in one declaration");
  return memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
}

void *to_list(lua_State *L, int index, size_t item_bytes, item_reader *read, uint32_t *count) {
  *count = lua_istable(L, index) ? (uint32_t)lua_rawlen(L, index) : 0;
  if (*count == 0)
    return NULL;
  char *items = scratch(L, *count * item_bytes);
  for (uint32_t i = 0; i < *count; i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    int element = lua_gettop(L);
    read(L, element, items + i * item_bytes);
    lua_remove(L, element);
  }
  return items;
}

void *get_list(lua_State *L, int table, const char *key, size_t item_bytes, item_reader *read,
               uint32_t *count) {
  lua_getfield(L, table, key);
  int list = lua_gettop(L);
  void *items = to_list(L, list, item_bytes, read, count);
  lua_remove(L, list);
  return items;
}

void read_double(lua_State *L, int index, void *item) {
  *(double *)item = lua_tonumber(L, index);
}

void set_integer(lua_State *L, const char *key, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

void set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

void set_boolean(lua_State *L, const char *key, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, key);
}

void set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

void push_numbers(lua_State *L, const double *numbers, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushnumber(L, numbers[i]);
    lua_rawseti(L, -2, i + 1);
  }
}
