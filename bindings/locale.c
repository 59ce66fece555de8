/* The locale of the calling thread. Lua's own os.setlocale changes that of the whole process, which is not
 * safe while other threads run. */
#include "binding.h"

#include <locale.h>

/* use_locale(locale) makes it the thread's, and returns the one that it replaces. With none, it is "C". */
static int use_locale(lua_State *L) {
  locale_t wanted = lua_touserdata(L, lua_isnoneornil(L, 1) ? lua_upvalueindex(1) : 1);
  lua_pushlightuserdata(L, uselocale(wanted));
  return 1;
}

void open_locale(lua_State *L) {
  /* It is never freed, since a thread may still be using it as its Lua state closes. */
  locale_t neutral = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!neutral)
    luaL_error(L, "there is no memory for the C locale");
  lua_pushlightuserdata(L, neutral);
  lua_pushcclosure(L, use_locale, 1);
  lua_setfield(L, -2, "use_locale");
}
