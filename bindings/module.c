/* The entry point of weft.core, and the few things that Lua cannot do for itself. */
#include "binding.h"

#include <math.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

/* The longest ticks, in seconds, of file systems that keep fractions of a second and of those that do not. */
static const double FINE_TICK = 0.02, COARSE_TICK = 2;

enum { USUAL_FIELDS = 16 };

static int return_all(lua_State *L, int status, lua_KContext context) {
  (void)status;
  (void)context;
  return lua_gettop(L);
}

static int call_anchored(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all);
  return lua_gettop(L);
}

/* anchor(fn) is fn behind a C function. A tail call to a Lua function erases its caller from the stack, and
 * one to a C function does not, so `return g:filter(...)` still has a line to report. */
static int anchor(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  lua_pushcclosure(L, call_anchored, 1);
  return 1;
}

/* copy(table) has the same entries and metatable. It is for handles, and has room for one from the start. */
static int copy(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lua_createtable(L, 0, USUAL_FIELDS);
  for (lua_pushnil(L); lua_next(L, 1);) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
    lua_rawset(L, 2);
  }
  if (lua_getmetatable(L, 1))
    lua_setmetatable(L, 2);
  return 1;
}

/* clock() is monotonic seconds. */
static int monotonic_clock(lua_State *L) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  lua_pushnumber(L, (double)now.tv_sec + (double)now.tv_nsec * 1e-9);
  return 1;
}

/* stamp(path) changes when the file is saved, replaced, made or removed. A second result says whether it
 * is sure to: a file that is saved twice within one tick of its file system's clock may keep its stamp. */
static int stamp(lua_State *L) {
  struct stat file = {0};
  stat(luaL_checkstring(L, 1), &file);
  lua_Unsigned changed = (lua_Unsigned)file.st_ctim.tv_sec * 1000000000 + (lua_Unsigned)file.st_ctim.tv_nsec;
  lua_pushinteger(L, (lua_Integer)((changed * 31 + file.st_ino) * 31 + (lua_Unsigned)file.st_size));
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  double age =
      (double)(now.tv_sec - file.st_ctim.tv_sec) + (double)(now.tv_nsec - file.st_ctim.tv_nsec) * 1e-9;
  lua_pushboolean(L, fabs(age) > (file.st_ctim.tv_nsec ? FINE_TICK : COARSE_TICK));
  return 2;
}

/* hash(text) is 16 hexadecimal digits. */
static int hash(lua_State *L) {
  size_t bytes;
  const char *text = luaL_checklstring(L, 1, &bytes);
  XXH64_hash_t seed = (XXH64_hash_t)luaL_optinteger(L, 2, 0);
  char digits[17];
  snprintf(digits, sizeof digits, "%016llx", (unsigned long long)XXH3_64bits_withSeed(text, bytes, seed));
  lua_pushstring(L, digits);
  return 1;
}

/* call(fn, ...) is fn(...), but a yield inside it is an error: it would leave a frame half handled. */
static int call(lua_State *L) {
  luaL_checkany(L, 1);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  return lua_gettop(L);
}

static int is_terminal(lua_State *L) {
  luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  lua_pushboolean(L, stream->closef && isatty(fileno(stream->f)));
  return 1;
}

WEFT_API int luaopen_weft_core(lua_State *L) {
  static const luaL_Reg functions[] = {{"anchor", anchor},
                                       {"copy", copy},
                                       {"clock", monotonic_clock},
                                       {"stamp", stamp},
                                       {"hash", hash},
                                       {"limited", call_limited},
                                       {"call", call},
                                       {"skip_destructors", skip_destructors},
                                       {"is_terminal", is_terminal},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  open_names(L);
  open_graph(L);
  open_shader(L);
  open_snapshot(L);
  open_matcher(L);
  open_stack(L);
  open_device(L);
  open_load(L);
  open_locale(L);
  open_metadata(L);
  open_model(L);
  open_pack(L);
  open_video(L);
  open_video_writer(L);
  open_pace(L);
  open_plan(L);
  open_plane(L);
  open_picture(L);
  open_run(L);
  open_trace(L);
  return 1;
}
