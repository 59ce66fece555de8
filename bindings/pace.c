/* The pacer, the governor and the sensors. */
#include "binding.h"

#define PACER_CLASS "weft.core.pacer"
#define GOVERNOR_CLASS "weft.core.governor"
#define SENSORS_CLASS "weft.core.sensors"

static const char *const thermal_names[] = {"nominal", "low_power", "fair", "serious", "critical", NULL};

weft_rate to_rate(lua_State *L, int table) {
  return (weft_rate){get_number(L, table, "fps"), get_boolean(L, table, "automatic")};
}

void push_showing(lua_State *L, weft_showing showing) {
  lua_createtable(L, 0, 7);
  set_number(L, "time", showing.time);
  set_number(L, "interval", showing.interval);
  set_integer(L, "refreshes", showing.refreshes);
  set_boolean(L, "missed", showing.missed);
  set_boolean(L, "uneven", showing.uneven);
}

DESTROYER(destroy_pacer, weft_pacer_destroy)

static int pacer_new(lua_State *L) {
  double refresh = luaL_checknumber(L, 1);
  object *self = object_new(L, PACER_CLASS, sizeof *self, destroy_pacer);
  weft_error error;
  return weft_pacer_create(refresh, (weft_pacer **)&self->pointer, &error) ? push_failure(L, &error) : 1;
}

/* :start(rate, at) */
static int pacer_start(lua_State *L) {
  weft_pacer *pacer = object_check(L, 1, PACER_CLASS);
  weft_pacer_set_rate(pacer, to_rate(L, 2));
  lua_pushnumber(L, weft_pacer_start(pacer, luaL_checknumber(L, 3)));
  return 1;
}

/* :show(at, done, cost) finishes a frame, and shows it when it is due. */
static int pacer_show(lua_State *L) {
  weft_pacer *pacer = object_check(L, 1, PACER_CLASS);
  double due =
      weft_pacer_finish(pacer, luaL_checknumber(L, 2), luaL_checknumber(L, 3), luaL_checknumber(L, 4));
  push_showing(L, weft_pacer_show(pacer, due));
  return 1;
}

DESTROYER(destroy_governor, weft_governor_destroy)

/* governor { min, max } */
static int governor_new(lua_State *L) {
  weft_governor_desc desc = {.min_scale = get_number(L, 1, "min"), .max_scale = get_number(L, 1, "max")};
  object *self = object_new(L, GOVERNOR_CLASS, sizeof *self, destroy_governor);
  weft_error error;
  return weft_governor_create(&desc, (weft_governor **)&self->pointer, &error) ? push_failure(L, &error) : 1;
}

/* :state(now, sensed) */
static int governor_state(lua_State *L) {
  weft_governor *governor = object_check(L, 1, GOVERNOR_CLASS);
  weft_thermal sensed = luaL_checkoption(L, 3, NULL, thermal_names);
  lua_pushstring(L, thermal_names[weft_governor_state(governor, luaL_checknumber(L, 2), sensed)]);
  return 1;
}

/* :scale(now, scale, cost, budget) */
static int governor_scale(lua_State *L) {
  lua_pushnumber(L,
                 weft_governor_scale(object_check(L, 1, GOVERNOR_CLASS), luaL_checknumber(L, 2),
                                     luaL_checknumber(L, 3), luaL_checknumber(L, 4), luaL_checknumber(L, 5)));
  return 1;
}

DESTROYER(destroy_sensors, weft_sensors_destroy)

/* sensors(sysfs or nil) */
static int sensors_new(lua_State *L) {
  const char *sysfs = luaL_optstring(L, 1, NULL);
  object *self = object_new(L, SENSORS_CLASS, sizeof *self, destroy_sensors);
  weft_error error;
  return weft_sensors_create(sysfs, (weft_sensors **)&self->pointer, &error) ? push_failure(L, &error) : 1;
}

/* :read() returns the worst state, and the list of sensors. */
static int sensors_read(lua_State *L) {
  weft_sensors *sensors = object_check(L, 1, SENSORS_CLASS);
  weft_thermal worst = WEFT_THERMAL_NOMINAL;
  const weft_sensor *sensor;
  lua_newtable(L);
  for (uint32_t i = 0; (sensor = weft_sensors_read(sensors, i)); i++) {
    worst = sensor->state > worst ? sensor->state : worst;
    lua_newtable(L);
    set_string(L, "name", sensor->name);
    set_string(L, "state", thermal_names[sensor->state]);
    if (sensor->has_temperature) {
      set_number(L, "serious_at", sensor->serious_at);
      set_number(L, "critical_at", sensor->critical_at);
    }
    if (sensor->has_temperature && sensor->celsius > 0)
      set_number(L, "celsius", sensor->celsius);
    lua_rawseti(L, -2, i + 1);
  }
  lua_pushstring(L, thermal_names[worst]);
  lua_insert(L, -2);
  return 2;
}

void open_pace(lua_State *L) {
  static const luaL_Reg pacer_methods[] = {{"start", pacer_start}, {"show", pacer_show}, {NULL, NULL}};
  static const luaL_Reg governor_methods[] = {
      {"state", governor_state}, {"scale", governor_scale}, {NULL, NULL}};
  static const luaL_Reg sensors_methods[] = {{"read", sensors_read}, {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"pacer", pacer_new}, {"governor", governor_new}, {"sensors", sensors_new}, {NULL, NULL}};
  object_class(L, PACER_CLASS, pacer_methods);
  object_class(L, GOVERNOR_CLASS, governor_methods);
  object_class(L, SENSORS_CLASS, sensors_methods);
  luaL_setfuncs(L, functions, 0);
}
