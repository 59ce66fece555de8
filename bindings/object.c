#include "binding.h"

#include <string.h>

static int object_close(lua_State *L) {
  object *self = luaL_checkudata(L, 1, lua_tostring(L, lua_upvalueindex(1)));
  void *pointer = self->pointer;
  self->pointer = NULL;
  if (pointer)
    self->destroy(pointer);
  return 0;
}

void object_class(lua_State *L, const char *name, const luaL_Reg *methods) {
  static const luaL_Reg closers[] = {
      {"close", object_close}, {"__close", object_close}, {"__gc", object_close}, {NULL, NULL}};
  luaL_newmetatable(L, name);
  luaL_setfuncs(L, methods, 0);
  lua_pushstring(L, name);
  luaL_setfuncs(L, closers, 1);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}

void *object_new(lua_State *L, const char *name, size_t bytes, void (*destroy)(void *)) {
  object *self = memset(lua_newuserdatauv(L, bytes, 1), 0, bytes);
  self->destroy = destroy;
  luaL_setmetatable(L, name);
  return self;
}

void *object_check(lua_State *L, int index, const char *name) {
  object *self = luaL_checkudata(L, index, name);
  luaL_argcheck(L, self->pointer, index, "it is closed");
  return self->pointer;
}

void push_error(lua_State *L, const weft_error *error) {
  lua_createtable(L, 0, 5);
  set_string(L, "code", weft_status_name(error->code));
  set_string(L, "message", error->message);
  if (error->file[0])
    set_string(L, "file", error->file);
  if (error->line)
    set_integer(L, "line", error->line);
}

int push_failure(lua_State *L, const weft_error *error) {
  lua_pushnil(L);
  push_error(L, error);
  return 2;
}

int push_status(lua_State *L, weft_status status, const weft_error *error) {
  if (status)
    return push_failure(L, error);
  lua_pushboolean(L, true);
  return 1;
}
