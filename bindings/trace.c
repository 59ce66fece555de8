/* Traces. */
#include "binding.h"

#define TRACE_CLASS "weft.core.trace"

DESTROYER(destroy_trace, weft_trace_destroy)

/* trace(capacity) */
static int trace_new(lua_State *L) {
  lua_Integer capacity = luaL_optinteger(L, 1, 0);
  object *self = object_new(L, TRACE_CLASS, sizeof *self, destroy_trace);
  weft_trace *trace;
  weft_error error;
  if (weft_trace_create(capacity, &trace, &error))
    return push_failure(L, &error);
  self->pointer = trace;
  return 1;
}

weft_trace *get_trace(lua_State *L, int table) {
  if (!lua_istable(L, table))
    return NULL;
  weft_trace *trace = lua_getfield(L, table, "trace") ? object_check(L, lua_gettop(L), TRACE_CLASS) : NULL;
  lua_pop(L, 1);
  return trace;
}

/* :span(category, name, start) */
static int trace_span(lua_State *L) {
  weft_trace_span(object_check(L, 1, TRACE_CLASS), luaL_checkstring(L, 2), luaL_checkstring(L, 3),
                  luaL_checknumber(L, 4));
  return 0;
}

static int trace_count(lua_State *L) {
  weft_trace_count(object_check(L, 1, TRACE_CLASS), luaL_checkstring(L, 2), luaL_checknumber(L, 3));
  return 0;
}

/* :range() returns the numbers of the first and last marks. */
static int trace_range(lua_State *L) {
  uint64_t first, end;
  weft_trace_range(object_check(L, 1, TRACE_CLASS), &first, &end);
  lua_pushinteger(L, (lua_Integer)first);
  lua_pushinteger(L, (lua_Integer)end - 1);
  return 2;
}

/* A track is always the same table, which the table at `known` holds. */
static void set_track(lua_State *L, const char *key, const weft_track *track, int known) {
  static const char *const kinds[] = {"thread", "compiler", "channel", "display", "counter"};
  if (lua_rawgetp(L, known, track) == LUA_TNIL && track) {
    lua_pop(L, 1);
    lua_newtable(L);
    set_string(L, "kind", kinds[track->kind]);
    set_integer(L, "id", track->id);
    set_string(L, "name", track->name);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, known, track);
  }
  lua_setfield(L, -2, key);
}

/* :read(number, tracks, into) fills and returns `into`, or returns nothing if that mark is gone. */
static int trace_read(lua_State *L) {
  static const char *const kinds[] = {"span", "flow", "value"};
  weft_mark mark;
  luaL_checktype(L, 3, LUA_TTABLE);
  luaL_checktype(L, 4, LUA_TTABLE);
  if (!weft_trace_read(object_check(L, 1, TRACE_CLASS), luaL_checkinteger(L, 2), &mark))
    return 0;
  lua_settop(L, 4);
  set_string(L, "kind", kinds[mark.kind]);
  set_track(L, "track", mark.track, 3);
  set_track(L, "from", mark.from, 3);
  set_string(L, "category", mark.category);
  set_string(L, "name", mark.name);
  set_number(L, "start", mark.start);
  set_number(L, "stop", mark.end);
  set_integer(L, "frame", mark.frame);
  set_number(L, "value", mark.value);
  return 1;
}

void open_trace(lua_State *L) {
  static const luaL_Reg methods[] = {{"span", trace_span},
                                     {"count", trace_count},
                                     {"range", trace_range},
                                     {"read", trace_read},
                                     {NULL, NULL}};
  object_class(L, TRACE_CLASS, methods);
  luaL_setfuncs(L, (const luaL_Reg[]){{"trace", trace_new}, {NULL, NULL}}, 0);
}
