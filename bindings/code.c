/* What the driver's compiler has made of a pass. */
#include "binding.h"

/* Whole numbers become integers, so that they print as such. */
static void set_figure(lua_State *L, const char *key, double value) {
  lua_Integer whole;
  if (lua_numbertointeger(value, &whole) && (double)whole == value)
    set_integer(L, key, whole);
  else
    set_number(L, key, value);
}

static void set_if_told(lua_State *L, const char *key, double value) {
  if (value >= 0)
    set_figure(L, key, value);
}

static void push_executable(lua_State *L, const weft_executable *executable) {
  lua_createtable(L, 0, 3);
  set_string(L, "name", executable->name);
  set_integer(L, "subgroup_size", executable->subgroup_size);
  lua_createtable(L, 0, (int)executable->figure_count);
  for (uint32_t i = 0; i < executable->figure_count; i++)
    set_figure(L, executable->figures[i].name, executable->figures[i].value);
  lua_setfield(L, -2, "figures");
}

static void push_code(lua_State *L, const weft_pass_code *code) {
  lua_newtable(L);
  set_if_told(L, "registers", code->registers);
  set_if_told(L, "spills", code->spills);
  set_if_told(L, "scratch_bytes", code->scratch_bytes);
  set_if_told(L, "occupancy", code->occupancy);
  if (code->occupancy_estimated)
    set_boolean(L, "occupancy_estimated", true);
  lua_createtable(L, (int)code->executable_count, 0);
  for (uint32_t i = 0; i < code->executable_count; i++) {
    push_executable(L, &code->executables[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "executables");
}

int push_pass_codes(lua_State *L, weft_run *run) {
  lua_newtable(L);
  for (uint32_t i = 0; weft_run_pass_time(run, i); i++) {
    const weft_pass_code *code;
    weft_error error;
    if (weft_run_pass_code(run, i, &code, &error))
      return push_failure(L, &error);
    if (code) {
      push_code(L, code);
      lua_rawseti(L, -2, i + 1);
    }
  }
  return 1;
}
