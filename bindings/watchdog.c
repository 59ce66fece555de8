/* A time limit on Lua code that costs it nothing until it runs out: a thread sleeps, and then sets a hook. */
#include "binding.h"

#include <pthread.h>
#include <time.h>

typedef struct watchdog {
  lua_State *L;
  struct timespec deadline;
  pthread_mutex_t lock;
  pthread_cond_t ended;
  bool over;
} watchdog;

static const char ALARM_KEY;

static void call_alarm(lua_State *L, lua_Debug *where) {
  (void)where;
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &ALARM_KEY) == LUA_TFUNCTION)
    lua_call(L, 0, 0);
  else
    lua_pop(L, 1);
}

static void *watch(void *argument) {
  watchdog *dog = argument;
  pthread_mutex_lock(&dog->lock);
  while (!dog->over && pthread_cond_clockwait(&dog->ended, &dog->lock, CLOCK_MONOTONIC, &dog->deadline) == 0)
    continue;
  if (!dog->over)
    lua_sethook(dog->L, call_alarm, LUA_MASKCOUNT, 1);
  pthread_mutex_unlock(&dog->lock);
  return NULL;
}

/* limited(seconds, alarm, fn, ...) is fn(...), with alarm() called before each instruction once the time is
 * up. Calls do not nest. */
int call_limited(lua_State *L) {
  double seconds = luaL_checknumber(L, 1);
  watchdog dog = {L, {0}, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};
  clock_gettime(CLOCK_MONOTONIC, &dog.deadline);
  long long nanoseconds = dog.deadline.tv_nsec + (long long)((seconds < 1e9 ? seconds : 1e9) * 1e9);
  dog.deadline.tv_sec += nanoseconds / 1000000000;
  dog.deadline.tv_nsec = nanoseconds % 1000000000;
  lua_pushvalue(L, 2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &ALARM_KEY);
  lua_Hook hook = lua_gethook(L);
  int mask = lua_gethookmask(L), count = lua_gethookcount(L);
  pthread_t thread;
  if (pthread_create(&thread, NULL, watch, &dog) != 0)
    return luaL_error(L, "the system has no thread to spare");
  int status = lua_pcall(L, lua_gettop(L) - 3, LUA_MULTRET, 0);
  pthread_mutex_lock(&dog.lock);
  dog.over = true;
  pthread_cond_signal(&dog.ended);
  pthread_mutex_unlock(&dog.lock);
  pthread_join(thread, NULL);
  if (lua_gethook(L) == call_alarm)
    lua_sethook(L, hook, mask, count);
  return status == LUA_OK ? lua_gettop(L) - 2 : lua_error(L);
}
