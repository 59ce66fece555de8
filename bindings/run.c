/* Runs. No Lua function is called from here: completions are returned, for Lua to act on. */
#include "binding.h"

#include <string.h>

DESTROYER(destroy_run, weft_run_destroy)

static weft_run *check_run(lua_State *L) {
  return object_check(L, 1, RUN_CLASS);
}

static weft_pass check_pass(lua_State *L, int index) {
  return (weft_pass){luaL_checkinteger(L, index)};
}

static void read_device(lua_State *L, int index, void *item) {
  *(weft_device **)item = object_check(L, index, DEVICE_CLASS);
}

/* run(devices, { serial, times, frames_in_flight, fps, timeout, shuffle, timing, refresh, trace },
 * priorities, window) */
static int run_new(lua_State *L) {
  uint32_t count;
  lua_settop(L, 4);
  weft_device *const *devices =
      (weft_device *const *)to_list(L, 1, sizeof(weft_device *), read_device, &count);
  luaL_argcheck(L, count, 1, "it needs a device");
  weft_run_desc desc = {
      .frames_in_flight = get_integer(L, 2, "frames_in_flight"),
      .fps = get_number(L, 2, "fps"),
      .timeout = get_number(L, 2, "timeout"),
      .shuffle = get_boolean(L, 2, "shuffle"),
      .seed = get_integer(L, 2, "shuffle"),
      .timing = get_boolean(L, 2, "timing"),
      .levels = {get_choice(L, 3, "submit", level_names), get_choice(L, 3, "record", level_names),
                 get_choice(L, 3, "io", level_names), get_choice(L, 3, "compile", level_names)},
      .refresh = get_number(L, 2, "refresh"),
      .trace = get_trace(L, 2),
      .lookahead = (int32_t)get_integer(L, 2, "lookahead"),
      .others = devices + 1,
      .other_count = count - 1,
      .through_host = get_boolean(L, 2, "through_host"),
      .strict = get_boolean(L, 2, "strict"),
      .decoder = get_choice(L, 2, "decoder", decoder_names)};
  if (lua_istable(L, 4) && lua_getfield(L, 4, "x11_display"))
    desc.window = (weft_window){lua_touserdata(L, -1), (unsigned long)get_number(L, 4, "x11_window")};
  to_plan_desc(L, 2, &desc.plan);
  object *self = object_new(L, RUN_CLASS, sizeof *self, destroy_run);
  lua_getfield(L, 2, "trace");
  lua_setiuservalue(L, -2, 1);
  weft_run *run;
  weft_error error;
  if (weft_run_create(*devices, &desc, &run, &error))
    return push_failure(L, &error);
  self->pointer = run;
  return 1;
}

static int run_load(lua_State *L) {
  weft_error error;
  return push_status(L, weft_run_load(check_run(L), object_check(L, 2, GRAPH_CLASS), &error), &error);
}

static void read_graph(lua_State *L, int index, void *item) {
  *(weft_graph **)item = object_check(L, index, GRAPH_CLASS);
}

static int run_prepare(lua_State *L) {
  uint32_t count;
  weft_graph *const *graphs = (weft_graph *const *)to_list(L, 2, sizeof(weft_graph *), read_graph, &count);
  weft_error error;
  return push_status(L, weft_run_prepare(check_run(L), graphs, count, &error), &error);
}

static int run_precompile(lua_State *L) {
  lua_pushboolean(L, weft_run_precompile(check_run(L), object_check(L, 2, GRAPH_CLASS)));
  return 1;
}

static int run_set_rate(lua_State *L) {
  weft_run_set_rate(check_run(L), to_rate(L, 2));
  return 0;
}

/* :clock() returns the next frame's time and delta. */
static int run_clock(lua_State *L) {
  weft_clock clock = weft_run_clock(check_run(L));
  lua_pushnumber(L, clock.time);
  lua_pushnumber(L, clock.delta);
  return 2;
}

/* :write(upload, bytes) fills the start of the next frame's staging memory. */
static int run_write(lua_State *L) {
  size_t count;
  const char *bytes = luaL_checklstring(L, 3, &count);
  weft_plane plane;
  weft_error error;
  weft_status status = weft_run_input(check_run(L), check_pass(L, 2), &plane, &error);
  if (status == WEFT_OK) {
    count = count < plane.bytes ? count : plane.bytes;
    memcpy(plane.data, bytes, count);
    memset((char *)plane.data + count, 0, plane.bytes - count);
  }
  return push_status(L, status, &error);
}

static int run_failed(lua_State *L) {
  lua_pushboolean(L, weft_run_failure(check_run(L)) != NULL);
  return 1;
}

/* :warning(number) returns the one of that number, from 1, if there is one. */
static int run_warning(lua_State *L) {
  const weft_error *warning = weft_run_warning(check_run(L), luaL_checkinteger(L, 2) - 1);
  if (warning)
    push_error(L, warning);
  return warning != NULL;
}

static int run_screen_space(lua_State *L) {
  lua_pushstring(L, space_names[weft_run_screen_space(check_run(L))]);
  return 1;
}

static int run_plan(lua_State *L) {
  weft_plan *plan = weft_run_plan(check_run(L), luaL_optinteger(L, 2, 0));
  return plan ? push_plan(L, plan) : 0;
}

static int run_stateful(lua_State *L) {
  bool stateful = false;
  for (uint32_t i = 0; weft_run_plan(check_run(L), i); i++)
    stateful |= weft_plan_summarize(weft_run_plan(check_run(L), i))->stateful;
  lua_pushboolean(L, stateful);
  return 1;
}

/* Whether the next frame has to wait for a completion. A failed run does not: its next call says why. */
static bool is_full(const weft_run *run) {
  return !weft_run_ready(run) && weft_run_pending(run) > 0;
}

static int run_full(lua_State *L) {
  lua_pushboolean(L, is_full(check_run(L)));
  return 1;
}

static int run_pending(lua_State *L) {
  lua_pushinteger(L, weft_run_pending(check_run(L)));
  return 1;
}

static int run_seek(lua_State *L) {
  weft_run_seek(check_run(L), luaL_checkinteger(L, 2));
  return 0;
}

/* :set(variable, numbers) */
static int run_set(lua_State *L) {
  weft_run *run = check_run(L);
  weft_variable variable = {luaL_checkinteger(L, 2)};
  uint32_t count;
  const double *numbers = to_list(L, 3, sizeof *numbers, read_double, &count);
  weft_error error;
  return push_status(L, weft_run_set(run, variable, numbers, count, &error), &error);
}

/* :save(download, path, space, desc) */
/* :pick(upload, index) */
static int run_pick(lua_State *L) {
  weft_error error;
  return push_status(L, weft_run_pick(check_run(L), check_pass(L, 2), luaL_checkinteger(L, 3), &error),
                     &error);
}

static int run_save(lua_State *L) {
  lua_settop(L, 5);
  weft_picture_desc desc = to_picture_desc(L, 5);
  weft_space space = luaL_checkoption(L, 4, "linear", space_names);
  weft_error error;
  return push_status(
      L, weft_run_save_as(check_run(L), check_pass(L, 2), luaL_checkstring(L, 3), space, &desc, &error),
      &error);
}

/* :submit({ outputs, hold, at, screen, mouse }, headroom) */
static int run_submit(lua_State *L) {
  weft_frame_desc desc = {.skip_outputs = !get_boolean(L, 2, "outputs"),
                          .hold = get_boolean(L, 2, "hold"),
                          .present_at = get_number(L, 2, "at"),
                          .screen = {get_integer(L, 2, "screen")},
                          .headroom = (float)luaL_optnumber(L, 3, 1)};
  uint32_t count;
  const double *mouse = get_list(L, 2, "mouse", sizeof *mouse, read_double, &count);
  for (uint32_t i = 0; i < count && i < 4; i++)
    desc.mouse[i] = (float)mouse[i];
  weft_error error;
  return push_status(L, weft_run_submit(check_run(L), &desc, &error), &error);
}

/* :spin(count, headroom) submits frames without their outputs, dropping completions, and returns how many. It
 * stops early if a hook appears, which is how the interpreter takes Ctrl-C. */
static int run_spin(lua_State *L) {
  weft_run *run = check_run(L);
  lua_Integer count = luaL_checkinteger(L, 2), done = 0;
  weft_frame_desc desc = {.skip_outputs = true, .headroom = (float)luaL_optnumber(L, 3, 1)};
  lua_Hook hook = lua_gethook(L);
  weft_completion completion;
  weft_error error;
  while (done < count && lua_gethook(L) == hook) {
    bool full = is_full(run);
    if (full ? weft_run_next(run, -1, &completion, &error) : weft_run_submit(run, &desc, &error))
      return push_failure(L, &error);
    done += !full;
  }
  lua_pushinteger(L, done);
  return 1;
}

/* :next(seconds, videos) returns the kind, and for a pass its id, frame, GPU time and a copy of any contents;
 * for a paced frame, how it was shown. With a table `videos`, the contents of a pass that has an entry go to
 * that video, or with `false` nowhere, and the kind is "video". */
static int run_next(lua_State *L) {
  static const char *const kinds[] = {"none", "pass", "event", "frame"};
  weft_completion completion = {0};
  weft_error error;
  if (weft_run_next(check_run(L), luaL_optnumber(L, 2, -1), &completion, &error))
    return push_failure(L, &error);
  if (completion.kind == WEFT_COMPLETION_PASS && lua_istable(L, 3) && lua_rawgeti(L, 3, completion.pass.id)) {
    if (lua_toboolean(L, -1) && weft_run_encode(check_run(L), object_check(L, -1, VIDEO_CLASS), &error))
      return push_failure(L, &error);
    lua_pushliteral(L, "video");
    return 1;
  }
  lua_pushstring(L, kinds[completion.kind]);
  if (completion.showing.interval > 0) {
    push_showing(L, completion.showing);
    set_integer(L, "frame", completion.frame);
    set_number(L, "gpu_ms", completion.gpu_ms);
    return 2;
  }
  if (completion.kind != WEFT_COMPLETION_PASS)
    return 1;
  lua_pushinteger(L, completion.pass.id);
  lua_pushinteger(L, completion.frame);
  lua_pushnumber(L, completion.gpu_ms);
  if (!completion.contents.data)
    return 4;
  push_contents(L, &completion.contents);
  return 5;
}

static int run_output(lua_State *L) {
  weft_plane plane;
  weft_error error;
  if (weft_run_output(check_run(L), check_pass(L, 2), &plane, &error))
    return push_failure(L, &error);
  push_contents(L, &plane);
  return 1;
}

static int run_signal(lua_State *L) {
  weft_error error;
  weft_status status = weft_run_signal(check_run(L), luaL_checkstring(L, 2), luaL_checkinteger(L, 3), &error);
  return push_status(L, status, &error);
}

static int run_event_value(lua_State *L) {
  uint64_t value;
  weft_error error;
  if (weft_run_event_value(check_run(L), luaL_checkstring(L, 2), &value, &error))
    return push_failure(L, &error);
  lua_pushinteger(L, (lua_Integer)value);
  return 1;
}

static void set_spread(lua_State *L, const char *key, weft_spread spread) {
  lua_newtable(L);
  set_number(L, "median", spread.median);
  set_number(L, "p99", spread.p99);
  lua_setfield(L, -2, key);
}

static void set_pass_times(lua_State *L, weft_run *run) {
  lua_newtable(L);
  const weft_pass_time *time;
  for (uint32_t i = 0; (time = weft_run_pass_time(run, i)); i++) {
    lua_newtable(L);
    set_string(L, "name", time->name);
    set_string(L, "channel", channel_names[time->channel]);
    set_integer(L, "device", time->device + 1);
    if (time->gpu_ms >= 0)
      set_number(L, "gpu_ms", time->gpu_ms);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "passes");
}

static int run_stats(lua_State *L) {
  weft_run *run = check_run(L);
  const weft_stats *stats = weft_run_stats(run);
  lua_newtable(L);
  set_string(L, "device", stats->device);
  set_integer(L, "frames", (lua_Integer)stats->frames);
  set_spread(L, "frame_ms", stats->frame_ms);
  set_spread(L, "cpu_ms", stats->cpu_ms);
  set_integer(L, "pipelines", (lua_Integer)stats->pipelines);
  set_integer(L, "pipeline_compiles", (lua_Integer)stats->pipeline_compiles);
  set_integer(L, "allocations", (lua_Integer)stats->allocations);
  set_integer(L, "missed", (lua_Integer)stats->missed);
  set_integer(L, "uneven", (lua_Integer)stats->uneven);
  lua_newtable(L);
  set_string(L, "submit", level_names[stats->levels.submit]);
  set_string(L, "record", level_names[stats->levels.record]);
  set_string(L, "io", level_names[stats->levels.io]);
  lua_setfield(L, -2, "levels");
  set_pass_times(L, run);
  set_video_streams(L, run);
  return 1;
}

static int run_codes(lua_State *L) {
  return push_pass_codes(L, check_run(L));
}

void open_run(lua_State *L) {
  static const luaL_Reg run_methods[] = {{"load", run_load},
                                         {"plan", run_plan},
                                         {"screen_space", run_screen_space},
                                         {"prepare", run_prepare},
                                         {"precompile", run_precompile},
                                         {"set_rate", run_set_rate},
                                         {"clock", run_clock},
                                         {"write", run_write},
                                         {"failed", run_failed},
                                         {"warning", run_warning},
                                         {"stateful", run_stateful},
                                         {"full", run_full},
                                         {"pending", run_pending},
                                         {"seek", run_seek},
                                         {"set", run_set},
                                         {"pick", run_pick},
                                         {"save", run_save},
                                         {"submit", run_submit},
                                         {"spin", run_spin},
                                         {"next", run_next},
                                         {"output", run_output},
                                         {"event_value", run_event_value},
                                         {"signal", run_signal},
                                         {"stats", run_stats},
                                         {"codes", run_codes},
                                         {NULL, NULL}};
  static const luaL_Reg functions[] = {{"run", run_new}, {NULL, NULL}};
  object_class(L, RUN_CLASS, run_methods);
  luaL_setfuncs(L, functions, 0);
}
