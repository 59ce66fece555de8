/* Taking a snapshot, and making arguments of one again. `classes` says how objects are treated, by the __name
 * of their metatables:
 *
 *   "value"      like a plain table in which nothing may change
 *   "identity"   it never changes, and equals only itself
 *   { fields }   a handle of one build, which equals any handle of the next that has the same in these fields
 */
#include "snapshot.h"

#include <string.h>

/* The stack of the function `snapshot`. */
enum { CLASSES = 1, OUTLINE, FIRST_ARGUMENT, HELD = FIRST_ARGUMENT + SNAPSHOT_ARGUMENTS, TAPE };

typedef struct taker {
  lua_State *L;
  mark *marks;
  size_t count, capacity;
  int held_count;
} taker;

/* Where a value lies. */
typedef struct position {
  int outline; /* the stack index of its outline, or 0 */
  bool is_loose;
  lua_Integer index;
  int depth;
} position;

static bool take(taker *self, int value, position at);

static size_t add(taker *self, mark added) {
  if (self->count == self->capacity) {
    self->capacity = self->capacity ? 2 * self->capacity : 32;
    mark *marks = lua_newuserdatauv(self->L, self->capacity * sizeof *marks, 1);
    if (self->count)
      memcpy(marks, self->marks, self->count * sizeof *marks);
    self->marks = marks;
    lua_replace(self->L, TAPE);
  }
  self->marks[self->count] = added;
  return self->count++;
}

static mark holding(taker *self, mark_kind kind, int value) {
  lua_pushvalue(self->L, value);
  lua_rawseti(self->L, HELD, ++self->held_count);
  return (mark){.kind = kind, .held = self->held_count, .address = lua_topointer(self->L, value)};
}

static position strictly_inside(position at) {
  return (position){.depth = at.depth + 1};
}

/* Pushes what the outline has for a key, or failing that for any key. */
static int push_outline_of(lua_State *L, int outline, int key) {
  lua_pushvalue(L, key);
  int type = lua_rawget(L, outline);
  if (type != LUA_TNIL)
    return type;
  lua_pop(L, 1);
  lua_pushboolean(L, true);
  return lua_rawget(L, outline);
}

/* The value is just above its key, on top of the stack. */
static bool take_entry(taker *self, int key, position at) {
  lua_State *L = self->L;
  position inner = {.is_loose = at.is_loose, .index = at.index, .depth = at.depth + 1};
  if (lua_istable(L, key) || !take(self, key, strictly_inside(at)))
    return false;
  int outlined = at.outline ? push_outline_of(L, at.outline, key) : LUA_TNIL;
  if (at.outline && at.depth && lua_isinteger(L, key))
    inner.index = lua_tointeger(L, key);
  if (outlined == LUA_TTABLE)
    inner.outline = lua_gettop(L);
  if (outlined == LUA_TFUNCTION) {
    mark reviser = holding(self, MARK_REVISER, lua_gettop(L));
    reviser.integer = inner.index;
    add(self, reviser);
    inner.is_loose = true;
  }
  return take(self, key + 1, inner);
}

static bool take_entries(taker *self, int table, int metatable, position at) {
  size_t head = add(self, metatable ? holding(self, MARK_TABLE, metatable) : (mark){.kind = MARK_TABLE});
  int key = lua_gettop(self->L) + 1;
  for (lua_pushnil(self->L); lua_next(self->L, table); lua_settop(self->L, key)) {
    self->marks[head].entries++;
    if (!take_entry(self, key, at))
      return false;
  }
  return true;
}

static bool take_field(taker *self, int name, position at) {
  const char *text = lua_tostring(self->L, name);
  add(self, holding(self, MARK_HELD, name));
  if (strcmp(text, "token") != 0 && strcmp(text, "resource") != 0)
    return take(self, name + 1, strictly_inside(at));
  add(self, (mark){.kind = strcmp(text, "token") ? MARK_RESOURCE : MARK_TOKEN});
  return true;
}

/* The list of its fields is on top of the stack. */
static bool take_handle(taker *self, int handle, int metatable, position at) {
  lua_State *L = self->L;
  int fields = lua_gettop(L);
  mark head = holding(self, MARK_HANDLE, handle);
  head.address = lua_topointer(L, metatable);
  head.entries = (uint32_t)lua_rawlen(L, fields);
  add(self, head);
  size_t like = add(self, (mark){.kind = MARK_LIKE, .held = holding(self, MARK_LIKE, handle).held});
  for (uint32_t i = 1; i <= head.entries; i++, lua_settop(L, fields)) {
    lua_rawgeti(L, fields, i);
    lua_pushvalue(L, -1);
    lua_rawget(L, handle);
    if (!take_field(self, fields + 1, at))
      return false;
  }
  self->marks[like].entries = (uint32_t)(self->count - like - 1);
  return true;
}

/* Whether the entries of a table with a metatable of the script's are all that a bind can read from it. */
static bool is_transparent(lua_State *L, int table) {
  static const char *const magic[] = {"__len", "__pairs", "__gc", "__mode", "__metatable"};
  for (size_t i = 0; i < sizeof magic / sizeof *magic; i++)
    if (luaL_getmetafield(L, table, magic[i]) != LUA_TNIL)
      return false;
  return true;
}

/* Only a bound value may have a metatable of the script's, since options can be inherited through __index. */
static bool take_object(taker *self, int object, int metatable, position at) {
  lua_State *L = self->L;
  if (luaL_getmetafield(L, object, "__name") == LUA_TNIL)
    return at.is_loose && is_transparent(L, object) && take_entries(self, object, metatable, at);
  int treatment = lua_rawget(L, CLASSES);
  if (treatment != LUA_TSTRING)
    return treatment == LUA_TTABLE && take_handle(self, object, metatable, at);
  if (strcmp(lua_tostring(L, -1), "value") == 0)
    return take_entries(self, object, metatable, strictly_inside(at));
  add(self, holding(self, MARK_HELD, object));
  return true;
}

static bool take_table(taker *self, int table, position at) {
  int top = lua_gettop(self->L);
  bool taken =
      at.depth < SNAPSHOT_DEEPEST && (lua_getmetatable(self->L, table) ? take_object(self, table, top + 1, at)
                                                                       : take_entries(self, table, 0, at));
  lua_settop(self->L, top);
  return taken;
}

/* A function anywhere but under a reviser might be called as it is declared, and give anything. */
static bool take(taker *self, int value, position at) {
  lua_State *L = self->L;
  int type = lua_type(L, value);
  mark taken = {.kind = MARK_NIL};
  if (type == LUA_TTABLE)
    return take_table(self, value, at);
  if (type == LUA_TBOOLEAN)
    taken = (mark){.kind = MARK_BOOLEAN, .integer = lua_toboolean(L, value)};
  else if (lua_isinteger(L, value))
    taken = (mark){.kind = MARK_INTEGER, .integer = lua_tointeger(L, value)};
  else if (type == LUA_TNUMBER)
    taken = (mark){.kind = MARK_FLOAT, .number = lua_tonumber(L, value)};
  else if (type == LUA_TSTRING || (type == LUA_TFUNCTION && at.is_loose))
    taken = holding(self, type == LUA_TSTRING ? MARK_HELD : MARK_FUNCTION, value);
  else if (type != LUA_TNIL)
    return false;
  taken.is_loose = at.is_loose;
  add(self, taken);
  return true;
}

/* snapshot(classes, outline, ...) returns nothing if the arguments hold what cannot be compared. */
static int snapshot(lua_State *L) {
  luaL_checktype(L, CLASSES, LUA_TTABLE);
  luaL_checktype(L, OUTLINE, LUA_TTABLE);
  luaL_checkstack(L, SNAPSHOT_STACK, NULL);
  lua_settop(L, HELD - 1);
  lua_createtable(L, 16, 0);
  taker self = {.L = L};
  for (int i = 0; i < SNAPSHOT_ARGUMENTS; i++) {
    lua_settop(L, TAPE);
    lua_pushinteger(L, i + 1);
    lua_pushvalue(L, FIRST_ARGUMENT + i);
    if (!take_entry(&self, TAPE + 1, (position){.outline = OUTLINE}))
      return 0;
  }
  lua_settop(L, TAPE);
  lua_pushvalue(L, HELD);
  lua_setiuservalue(L, TAPE, 1);
  luaL_setmetatable(L, SNAPSHOT_CLASS);
  return 1;
}

/* ---- Arguments again ---- */

static const mark *push_value(lua_State *L, int held, const mark *at);

static const mark *push_table(lua_State *L, int held, const mark *head) {
  const mark *at = head + 1;
  lua_newtable(L);
  for (uint32_t i = 0; i < head->entries; i++) {
    at = push_value(L, held, push_value(L, held, at));
    lua_rawset(L, -3);
  }
  if (head->held) {
    lua_rawgeti(L, held, head->held);
    lua_setmetatable(L, -2);
  }
  return at;
}

/* Returns the mark after the value. */
static const mark *push_value(lua_State *L, int held, const mark *at) {
  at += at->kind == MARK_REVISER;
  const mark *next = at + 1;
  switch (at->kind) {
  case MARK_TABLE:
    return push_table(L, held, at);
  case MARK_BOOLEAN:
    lua_pushboolean(L, (int)at->integer);
    return next;
  case MARK_INTEGER:
    lua_pushinteger(L, at->integer);
    return next;
  case MARK_FLOAT:
    lua_pushnumber(L, at->number);
    return next;
  default:
    lua_rawgeti(L, held, at->held);
    return at->kind == MARK_HANDLE ? next + 1 + next->entries : next;
  }
}

/* :arguments() */
static int arguments(lua_State *L) {
  const mark *at = luaL_checkudata(L, 1, SNAPSHOT_CLASS);
  luaL_checkstack(L, SNAPSHOT_STACK, NULL);
  lua_getiuservalue(L, 1, 1);
  int held = lua_gettop(L);
  for (int i = 0; i < SNAPSHOT_ARGUMENTS; i++)
    at = push_value(L, held, at + 1);
  return SNAPSHOT_ARGUMENTS;
}

void open_snapshot(lua_State *L) {
  static const luaL_Reg methods[] = {{"arguments", arguments}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"snapshot", snapshot}, {NULL, NULL}};
  luaL_newmetatable(L, SNAPSHOT_CLASS);
  luaL_newlib(L, methods);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
  luaL_setfuncs(L, functions, 0);
}
