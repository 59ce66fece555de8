/* A time limit on Lua code that costs it nothing until it runs out: a timer's signal sets a hook. Lua allows
 * that from a handler on its own thread, but not from another thread. */
#include "binding.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#define ALARM_SIGNAL (SIGRTMIN + 7)

static const char ALARM_KEY;

static void call_alarm(lua_State *L, lua_Debug *where) {
  (void)where;
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &ALARM_KEY) == LUA_TFUNCTION)
    lua_call(L, 0, 0);
  else
    lua_pop(L, 1);
}

static void ring(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)context;
  if (info->si_code == SI_TIMER)
    lua_sethook(info->si_value.sival_ptr, call_alarm, LUA_MASKCOUNT, 1);
}

/* limited(seconds, alarm, fn, ...) is fn(...), with alarm() called before each instruction once the time is
 * up. Calls do not nest. */
int call_limited(lua_State *L) {
  double seconds = luaL_checknumber(L, 1);
  long long nanoseconds = 1 + (long long)((seconds < 1e9 ? seconds : 1e9) * 1e9);
  lua_pushvalue(L, 2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &ALARM_KEY);
  lua_Hook hook = lua_gethook(L);
  int mask = lua_gethookmask(L), count = lua_gethookcount(L);
  struct sigevent event = {.sigev_value.sival_ptr = L,
                           .sigev_signo = ALARM_SIGNAL,
                           .sigev_notify = SIGEV_THREAD_ID,
                           ._sigev_un._tid = gettid()};
  timer_t timer;
  if (sigaction(ALARM_SIGNAL, &(struct sigaction){.sa_sigaction = ring, .sa_flags = SA_SIGINFO | SA_RESTART},
                NULL) != 0 ||
      timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
    return luaL_error(L, "the system has no timer to spare");
  timer_settime(timer, 0,
                &(struct itimerspec){.it_value = {nanoseconds / 1000000000, nanoseconds % 1000000000}}, NULL);
  int status = lua_pcall(L, lua_gettop(L) - 3, LUA_MULTRET, 0);
  timer_delete(timer);
  if (lua_gethook(L) == call_alarm)
    lua_sethook(L, hook, mask, count);
  return status == LUA_OK ? lua_gettop(L) - 2 : lua_error(L);
}
