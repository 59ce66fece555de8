/* Looking up Lua's call stack. Every declaration does, and debug.getinfo would make a table for each frame.
 */
#include "binding.h"

#include <string.h>

enum { DEEPEST = 200 };

/* The stack of the function `callers`. */
enum { OWNERS = 1, LEVEL };

typedef enum owner { OWNER_C, OWNER_LIBRARY, OWNER_COMMAND, OWNER_USER } owner;

static owner owner_of(lua_State *L, const lua_Debug *frame) {
  if (frame->what[0] == 'C')
    return OWNER_C;
  lua_pushstring(L, frame->source);
  lua_gettable(L, OWNERS);
  const char *name = luaL_checkstring(L, -1);
  owner found = !strcmp(name, "user") ? OWNER_USER : !strcmp(name, "command") ? OWNER_COMMAND : OWNER_LIBRARY;
  lua_pop(L, 1);
  return found;
}

static int push_place(lua_State *L, lua_Debug *frame) {
  lua_getinfo(L, "l", frame);
  lua_pushstring(L, frame->source);
  lua_pushinteger(L, frame->currentline);
  return 2;
}

/* callers(owners, level) returns the source and the line of the first Lua function from that level of the
 * stack on, and then those of the first that is the user's, unless a command comes before it. `owners` gives
 * "user", "command" or "library" for each source. */
static int callers(lua_State *L) {
  luaL_checktype(L, OWNERS, LUA_TTABLE);
  int results = 0;
  lua_Debug frame;
  for (int level = (int)luaL_checkinteger(L, LEVEL); level < DEEPEST && lua_getstack(L, level, &frame);
       level++) {
    lua_getinfo(L, "S", &frame);
    owner owner = owner_of(L, &frame);
    if (owner != OWNER_C && !results)
      results = push_place(L, &frame);
    if (owner == OWNER_USER)
      return results + push_place(L, &frame);
    if (owner == OWNER_COMMAND)
      break;
  }
  return results;
}

void open_stack(lua_State *L) {
  static const luaL_Reg functions[] = {{"callers", callers}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
