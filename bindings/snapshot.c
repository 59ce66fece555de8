/* Snapshots of the arguments of a declaration, and comparing the next build's arguments with them. This is
 * all that most declarations cost while a slider moves, which is why it is not in Lua.
 *
 * A snapshot is a deep copy, since a script may change a table after it has passed it. `classes` says, by the
 * __name of a metatable, how objects are treated instead:
 *
 *   "value"      copied like a plain table, and never loose
 *   "identity"   it never changes, so it is held, and equals only itself
 *   { fields }   a handle of one build: it is held, and equals a handle of the next that has these fields */
#include "binding.h"

#include <math.h>
#include <string.h>

/* More than any declaration accepts, and what stops a table that holds itself. */
enum { DEEPEST = 20, SLOTS_PER_LEVEL = 10 };

/* The upvalues of a matcher. */
#define CLASSES lua_upvalueindex(1)
#define TOKEN lua_upvalueindex(2)
#define SUCCESSORS lua_upvalueindex(3)
#define PREDECESSORS lua_upvalueindex(4)
#define CHANGES lua_upvalueindex(5)

typedef enum treatment {
  PLAIN,
  VALUE,
  IDENTITY,
  HANDLE,
  FOREIGN, /* it has a metatable of the script's, but its entries are all that can be read from it */
  OPAQUE,
} treatment;

static bool has_metamethod(lua_State *L, int table, const char *name) {
  bool has = luaL_getmetafield(L, table, name) != LUA_TNIL;
  lua_pop(L, has);
  return has;
}

static treatment treatment_of_foreign(lua_State *L, int table) {
  static const char *const magic[] = {"__len", "__pairs", "__gc", "__mode", "__metatable"};
  for (size_t i = 0; i < sizeof magic / sizeof *magic; i++)
    if (has_metamethod(L, table, magic[i]))
      return OPAQUE;
  return FOREIGN;
}

/* For a handle, it leaves the list of its fields on the stack. */
static treatment treatment_of(lua_State *L, int classes, int table) {
  if (!lua_getmetatable(L, table))
    return PLAIN;
  lua_pop(L, 1);
  if (luaL_getmetafield(L, table, "__name") == LUA_TNIL)
    return treatment_of_foreign(L, table);
  int type = lua_rawget(L, classes);
  if (type == LUA_TTABLE)
    return HANDLE;
  treatment found = type != LUA_TSTRING ? OPAQUE : strcmp(lua_tostring(L, -1), "value") ? IDENTITY : VALUE;
  lua_pop(L, 1);
  return found;
}

static int count_entries(lua_State *L, int table) {
  int count = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
    count++;
  return count;
}

/* Pushes a table with the same entries and metatable. */
static void push_shallow_copy(lua_State *L, int table, int count) {
  int listed = (int)lua_rawlen(L, table);
  listed = listed < count ? listed : count;
  lua_createtable(L, listed, count - listed);
  for (lua_pushnil(L); lua_next(L, table);) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
    lua_rawset(L, -4);
  }
  if (lua_getmetatable(L, table))
    lua_setmetatable(L, -2);
}

/* ---- Taking one ---- */

/* Replaces the table on top of the stack with its snapshot. If there can be none, the stack is left untidy.
 */
static bool take(lua_State *L, int classes, int depth) {
  int table = lua_gettop(L);
  treatment treatment = treatment_of(L, classes, table);
  lua_settop(L, table);
  if (treatment == IDENTITY || treatment == HANDLE)
    return true;
  if (treatment == OPAQUE || depth == DEEPEST)
    return false;
  push_shallow_copy(L, table, count_entries(L, table));
  lua_replace(L, table);
  for (lua_pushnil(L); lua_next(L, table);) {
    if (!lua_istable(L, -1)) {
      lua_pop(L, 1);
      continue;
    }
    if (!take(L, classes, depth + 1))
      return false;
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
    lua_rawset(L, table);
  }
  return true;
}

/* snapshot(classes, table) returns nothing if the table holds what cannot be compared. */
static int snapshot(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 2);
  luaL_checkstack(L, DEEPEST * SLOTS_PER_LEVEL, NULL);
  return take(L, 1, 0);
}

/* ---- Comparing with one ---- */

/* In order of distance, so that a table is as far as its farthest entry. */
typedef enum likeness {
  SAME,    /* the old snapshot will do */
  RENEWED, /* it has the new build's handles in place of the old one's */
  CHANGED, /* so have loose numbers, booleans or functions */
  UNLIKE,
} likeness;

/* Where a value lies. */
typedef struct position {
  int outline;       /* the stack index of the outline of this table, or 0 */
  bool loose;        /* it is, or is inside, a value that the outline gives a reviser */
  lua_Integer index; /* the last whole-number key on the way to that value */
  int depth;
} position;

static likeness compare(lua_State *L, int old, position at);

static position strictly_inside(position at) {
  return (position){.depth = at.depth + 1};
}

/* 1 and 1.0 make different defines, and 0.0 and -0.0 different quotients. */
static bool is_same_number(lua_State *L, int old, int new) {
  if (lua_isinteger(L, old) || lua_isinteger(L, new))
    return lua_isinteger(L, old) == lua_isinteger(L, new) && lua_rawequal(L, old, new);
  double before = lua_tonumber(L, old), now = lua_tonumber(L, new);
  return before == now && !signbit(before) == !signbit(now);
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
static likeness compare_functions(lua_State *L, int old, int new, position at) {
  if (!at.loose || !claim(L, SUCCESSORS, old, new) || !claim(L, PREDECESSORS, new, old))
    return UNLIKE;
  return lua_rawequal(L, old, new) ? SAME : CHANGED;
}

/* The twins of one resource share its descriptor. */
static bool is_same_resource(lua_State *L, int old, int new) {
  if (!lua_istable(L, old) || !lua_istable(L, new))
    return false;
  lua_getfield(L, new, "token");
  lua_getfield(L, old, "desc");
  lua_getfield(L, new, "desc");
  return lua_rawequal(L, -3, TOKEN) && lua_rawequal(L, -2, -1);
}

/* The field's name is on top of the stack, and the stack is left untidy. */
static bool has_same_field(lua_State *L, int old, int new, position at) {
  const char *name = lua_tostring(L, -1);
  lua_pushvalue(L, -1);
  lua_rawget(L, old);
  int before = lua_gettop(L);
  lua_pushvalue(L, -2);
  if (lua_rawget(L, new) != LUA_TTABLE)
    return lua_rawequal(L, before, -1);
  if (!strcmp(name, "resource"))
    return is_same_resource(L, before, before + 1);
  if (!strcmp(name, "token"))
    return lua_rawequal(L, -1, TOKEN);
  return compare(L, before, strictly_inside(at)) != UNLIKE;
}

static likeness compare_handles(lua_State *L, int old, int new, position at) {
  int fields = lua_gettop(L);
  for (lua_Integer i = 1; lua_rawgeti(L, fields, i) != LUA_TNIL; i++) {
    if (!has_same_field(L, old, new, at))
      return UNLIKE;
    lua_settop(L, fields);
  }
  return RENEWED;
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

static void note_change(lua_State *L, int reviser, int key, int value, lua_Integer index) {
  lua_Integer count = (lua_Integer)lua_rawlen(L, CHANGES);
  const int parts[] = {reviser, key, value};
  for (int i = 0; i < 3; i++) {
    lua_pushvalue(L, parts[i]);
    lua_rawseti(L, CHANGES, ++count);
  }
  lua_pushinteger(L, index);
  lua_rawseti(L, CHANGES, ++count);
}

/* The key and the new value are on top of the stack. Unless it is UNLIKE, the value's snapshot is on top
 * afterwards, above whatever else this has pushed. */
static likeness compare_entry(lua_State *L, int old, position at) {
  int value = lua_gettop(L), key = value - 1, outline = value + 2;
  position inner = {.loose = at.loose, .index = at.index, .depth = at.depth + 1};
  lua_pushvalue(L, key);
  lua_rawget(L, old);
  int type = at.outline ? push_outline_of(L, at.outline, key) : LUA_TNIL;
  inner.outline = type == LUA_TTABLE ? outline : 0;
  inner.loose |= type == LUA_TFUNCTION;
  if (at.outline && at.depth && lua_isinteger(L, key))
    inner.index = lua_tointeger(L, key);
  lua_pushvalue(L, value);
  likeness found = compare(L, value + 1, inner);
  if (found == CHANGED && type == LUA_TFUNCTION)
    note_change(L, outline, key, lua_gettop(L), inner.index);
  return found;
}

/* The new snapshot shares with the old one all that is the same. */
static likeness compare_entries(lua_State *L, int old, int new, position at) {
  int count = count_entries(L, old), left = count, copy = new + 1, key = new + 2;
  likeness farthest = SAME;
  lua_pushvalue(L, old);
  for (lua_pushnil(L); lua_next(L, new); lua_settop(L, key), left--) {
    likeness found = compare_entry(L, old, at);
    if (found == UNLIKE)
      return UNLIKE;
    if (found == SAME)
      continue;
    if (farthest == SAME) {
      push_shallow_copy(L, old, count);
      lua_replace(L, copy);
    }
    farthest = found > farthest ? found : farthest;
    lua_pushvalue(L, key);
    lua_insert(L, -2);
    lua_rawset(L, copy);
  }
  lua_replace(L, new);
  return left ? UNLIKE : farthest;
}

static bool has_same_metatable(lua_State *L, int old, int new) {
  int count = lua_getmetatable(L, old) + lua_getmetatable(L, new);
  bool same = count == 0 || (count == 2 && lua_rawequal(L, -1, -2));
  lua_pop(L, count);
  return same;
}

static likeness compare_tables(lua_State *L, int old, int new, position at) {
  if (at.depth == DEEPEST || !has_same_metatable(L, old, new))
    return UNLIKE;
  switch (treatment_of(L, CLASSES, new)) {
  case PLAIN:
    return compare_entries(L, old, new, at);
  case VALUE:
    return compare_entries(L, old, new, strictly_inside(at));
  case IDENTITY:
    return lua_rawequal(L, old, new) ? SAME : UNLIKE;
  case HANDLE:
    return compare_handles(L, old, new, at);
  case FOREIGN:
    /* Options may be inherited through __index, but the entries of a bound value may not. */
    return at.loose ? compare_entries(L, old, new, at) : UNLIKE;
  default:
    return UNLIKE;
  }
}

/* Compares the value on top of the stack with the snapshot at `old`, and replaces it with its own snapshot.
 */
static likeness compare(lua_State *L, int old, position at) {
  int new = lua_gettop(L), type = lua_type(L, new);
  if (type != lua_type(L, old))
    return UNLIKE;
  if (type == LUA_TTABLE) {
    likeness found = compare_tables(L, old, new, at);
    lua_settop(L, new);
    return found;
  }
  if (type == LUA_TFUNCTION)
    return compare_functions(L, old, new, at);
  if (type == LUA_TNUMBER ? is_same_number(L, old, new) : lua_rawequal(L, old, new))
    return SAME;
  return at.loose && (type == LUA_TNUMBER || type == LUA_TBOOLEAN) ? CHANGED : UNLIKE;
}

/* match(snapshot, table, outline) */
static int match(lua_State *L) {
  luaL_checktype(L, 3, LUA_TTABLE);
  lua_settop(L, 3);
  luaL_checkstack(L, DEEPEST * SLOTS_PER_LEVEL, NULL);
  lua_pushvalue(L, 2);
  return compare(L, 1, (position){.outline = 3}) != UNLIKE;
}

/* matcher(classes, token, successors, changes) */
static int matcher(lua_State *L) {
  for (int i = 1; i <= 4; i++)
    luaL_checktype(L, i, LUA_TTABLE);
  lua_settop(L, 4);
  lua_newtable(L);
  lua_insert(L, 4);
  lua_pushcclosure(L, match, 5);
  return 1;
}

void open_snapshot(lua_State *L) {
  static const luaL_Reg functions[] = {{"snapshot", snapshot}, {"matcher", matcher}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
