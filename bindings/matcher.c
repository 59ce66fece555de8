/* Comparing a declaration's arguments with a snapshot, and bringing that up to date on the way. */
#include "snapshot.h"

#include <math.h>

#define TOKEN lua_upvalueindex(1)
#define SUCCESSORS lua_upvalueindex(2)
#define REVISION lua_upvalueindex(3)
#define PREDECESSORS lua_upvalueindex(4)
#define METATABLE lua_upvalueindex(5)
#define LIKE_KEY lua_upvalueindex(6)
#define TOKEN_KEY lua_upvalueindex(7)

/* The stack of the function `match`. */
enum { SNAPSHOT = 1, STEP, FIRST_ARGUMENT, HELD = FIRST_ARGUMENT + SNAPSHOT_ARGUMENTS };

typedef struct reader {
  lua_State *L;
  mark *next;
  size_t changes; /* how many loose values have changed so far */
} reader;

static bool matches(reader *self, int value);

static void hold(lua_State *L, const mark *at, int value) {
  lua_pushvalue(L, value);
  lua_rawseti(L, HELD, at->held);
}

/* 1 and 1.0 make different defines, and 0.0 and -0.0 different quotients. */
static bool is_same_number(const mark *old, const mark *new) {
  if (old->kind != new->kind)
    return false;
  return old->kind == MARK_INTEGER
             ? old->integer == new->integer
             : old->number == new->number && !signbit(old->number) == !signbit(new->number);
}

static bool matches_number(reader *self, mark *at, int value) {
  mark now = {.kind = MARK_FLOAT, .is_loose = true};
  if (lua_isinteger(self->L, value)) {
    now.kind = MARK_INTEGER;
    now.integer = lua_tointeger(self->L, value);
  } else if (lua_type(self->L, value) == LUA_TNUMBER) {
    now.number = lua_tonumber(self->L, value);
  } else {
    return false;
  }
  if (is_same_number(at, &now))
    return true;
  if (!at->is_loose)
    return false;
  *at = now;
  self->changes++;
  return true;
}

static bool matches_boolean(reader *self, mark *at, int value) {
  bool now = lua_toboolean(self->L, value), has_changed = now != at->integer;
  at->integer = now;
  self->changes += has_changed;
  return lua_isboolean(self->L, value) && (at->is_loose || !has_changed);
}

/* Equal strings have one address only if they are short. */
static bool matches_held(lua_State *L, const mark *at, int value) {
  if (lua_topointer(L, value) == at->address)
    return true;
  lua_rawgeti(L, HELD, at->held);
  bool is_equal = lua_rawequal(L, -1, value);
  lua_pop(L, 1);
  return is_equal;
}

/* Makes `map[key]` be `value`, unless it is another already. */
static bool claim(lua_State *L, int map, int key, int value) {
  lua_pushvalue(L, key);
  bool is_free = lua_rawget(L, map) == LUA_TNIL, holds = lua_rawequal(L, -1, value);
  lua_pop(L, 1);
  if (is_free) {
    lua_pushvalue(L, key);
    lua_pushvalue(L, value);
    lua_rawset(L, map);
  }
  return is_free || holds;
}

/* A function that is bound in several places is one variable, so those places must stay together. */
static bool matches_function(reader *self, const mark *at, int value) {
  lua_State *L = self->L;
  lua_rawgeti(L, HELD, at->held);
  int old = lua_gettop(L);
  if (!lua_isfunction(L, value) || !claim(L, SUCCESSORS, old, value) || !claim(L, PREDECESSORS, value, old))
    return false;
  self->changes += !lua_rawequal(L, old, value);
  hold(L, at, value);
  lua_pop(L, 1);
  return true;
}

static bool has_metatable(lua_State *L, int value, const void *address) {
  if (!lua_istable(L, value))
    return false;
  if (!lua_getmetatable(L, value))
    return !address;
  bool is_same = lua_topointer(L, -1) == address;
  lua_pop(L, 1);
  return is_same;
}

static bool matches_value(reader *self, int key, int value) {
  lua_State *L = self->L;
  const mark *reviser = self->next->kind == MARK_REVISER ? self->next++ : NULL;
  size_t changes = self->changes;
  if (!matches(self, value))
    return false;
  if (!reviser || self->changes == changes)
    return true;
  lua_rawgeti(L, HELD, reviser->held);
  const int parts[] = {REVISION, STEP, key, value};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    lua_pushvalue(L, parts[i]);
  lua_pushinteger(L, reviser->integer);
  return lua_pcall(L, 5, 1, 0) == LUA_OK && lua_toboolean(L, -1);
}

static bool matches_table(reader *self, const mark *at, int table) {
  lua_State *L = self->L;
  if (!has_metatable(L, table, at->address))
    return false;
  uint32_t left = at->entries;
  int key = lua_gettop(L) + 1;
  for (lua_pushnil(L); lua_next(L, table); lua_settop(L, key))
    if (!left-- || !matches(self, key) || !matches_value(self, key, key + 1))
      return false;
  return !left;
}

/* Its resource need not have the token if it is what a blank handle is like. */
static bool matches_fields(reader *self, const mark *at, int handle, bool is_like) {
  lua_State *L = self->L;
  int top = lua_gettop(L);
  for (uint32_t i = 0; i < at->entries; i++, lua_settop(L, top)) {
    lua_rawgeti(L, HELD, self->next++->held);
    lua_rawget(L, handle);
    if (is_like && self->next->kind == MARK_RESOURCE)
      self->next++;
    else if (!matches(self, top + 1))
      return false;
  }
  return true;
}

/* What the handle is like is on top of the stack. That never changes, so it is compared only the first time.
 */
static bool matches_blank(reader *self, const mark *at, mark *known, int handle) {
  lua_State *L = self->L;
  int like = lua_gettop(L);
  lua_pushvalue(L, TOKEN_KEY);
  lua_rawget(L, handle);
  if (!lua_rawequal(L, -1, TOKEN))
    return false;
  if (lua_topointer(L, like) == known->address) {
    self->next += known->entries;
    return true;
  }
  if (!matches_fields(self, at, like, true))
    return false;
  known->address = lua_topointer(L, like);
  hold(L, known, like);
  return true;
}

static bool matches_handle(reader *self, const mark *at, int handle) {
  lua_State *L = self->L;
  mark *known = self->next++;
  if (!has_metatable(L, handle, at->address))
    return false;
  int top = lua_gettop(L);
  lua_pushvalue(L, LIKE_KEY);
  if (lua_rawget(L, handle) == LUA_TTABLE ? !matches_blank(self, at, known, handle)
                                          : !matches_fields(self, at, handle, false))
    return false;
  lua_settop(L, top);
  hold(L, at, handle);
  return true;
}

static bool has_token(lua_State *L, int resource) {
  if (!lua_istable(L, resource))
    return false;
  lua_getfield(L, resource, "token");
  bool has = lua_rawequal(L, -1, TOKEN);
  lua_pop(L, 1);
  return has;
}

/* Only if it is false may it leave the stack untidy. */
static bool matches(reader *self, int value) {
  mark *at = self->next++;
  switch (at->kind) {
  case MARK_BOOLEAN:
    return matches_boolean(self, at, value);
  case MARK_INTEGER:
  case MARK_FLOAT:
    return matches_number(self, at, value);
  case MARK_HELD:
    return matches_held(self->L, at, value);
  case MARK_FUNCTION:
    return matches_function(self, at, value);
  case MARK_TABLE:
    return matches_table(self, at, value);
  case MARK_HANDLE:
    return matches_handle(self, at, value);
  case MARK_TOKEN:
    return lua_rawequal(self->L, value, TOKEN);
  case MARK_RESOURCE:
    return has_token(self->L, value);
  default:
    return lua_isnil(self->L, value);
  }
}

/* match(snapshot, step, ...) */
static int match(lua_State *L) {
  reader self = {.L = L, .next = lua_touserdata(L, SNAPSHOT)};
  if (!self.next || !lua_getmetatable(L, SNAPSHOT) || !lua_rawequal(L, -1, METATABLE))
    return luaL_typeerror(L, SNAPSHOT, SNAPSHOT_CLASS);
  lua_pop(L, 1);
  luaL_checkstack(L, SNAPSHOT_STACK, NULL);
  lua_settop(L, HELD - 1);
  lua_getiuservalue(L, SNAPSHOT, 1);
  bool is_alike = true;
  /* An argument's key is on the tape too, but no reviser asks for it. */
  for (int i = 0; is_alike && i < SNAPSHOT_ARGUMENTS; i++) {
    self.next++;
    is_alike = matches_value(&self, SNAPSHOT, FIRST_ARGUMENT + i);
  }
  lua_pushboolean(L, is_alike);
  return 1;
}

/* matcher(token, successors, revision) */
static int matcher(lua_State *L) {
  for (int i = 1; i <= 3; i++)
    luaL_checktype(L, i, LUA_TTABLE);
  lua_settop(L, 3);
  lua_newtable(L);
  luaL_getmetatable(L, SNAPSHOT_CLASS);
  lua_pushliteral(L, "weft_like");
  lua_pushliteral(L, "weft_token");
  lua_pushcclosure(L, match, 7);
  return 1;
}

void open_matcher(lua_State *L) {
  static const luaL_Reg functions[] = {{"matcher", matcher}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
