/* A plan, copied into plain tables. Indices stay as libweft has them, from 0. */
#include "binding.h"

#define PLAN_CLASS "weft.core.plan"
#define PREDICTION_CLASS "weft.core.prediction"

static void read_time(lua_State *L, int index, void *item) {
  *(weft_pass_time *)item =
      (weft_pass_time){.name = get_string(L, index, "name"), .gpu_ms = get_number(L, index, "gpu_ms")};
}

void to_plan_desc(lua_State *L, int table, weft_plan_desc *desc) {
  desc->serial = get_boolean(L, table, "serial");
  desc->device_count = get_integer(L, table, "device_count");
  desc->split = get_choice(L, table, "split", split_names);
  desc->tile = get_integer(L, table, "tile");
  desc->times = get_list(L, table, "times", sizeof(weft_pass_time), read_time, &desc->time_count);
}

static void set_names(lua_State *L, const char *key, weft_names names) {
  lua_createtable(L, (int)names.count, 0);
  for (uint32_t i = 0; i < names.count; i++) {
    lua_pushstring(L, names.items[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, key);
}

static void set_indices(lua_State *L, const char *key, weft_indices indices) {
  lua_createtable(L, (int)indices.count, 0);
  for (uint32_t i = 0; i < indices.count; i++) {
    lua_pushinteger(L, indices.items[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, key);
}

static void set_origin(lua_State *L, weft_origin origin) {
  if (!origin.file || !origin.file[0])
    return;
  set_string(L, "file", origin.file);
  set_integer(L, "line", origin.line);
}

static bool push_pass(lua_State *L, weft_plan *plan, uint32_t index) {
  const weft_plan_pass *pass = weft_plan_pass_at(plan, index);
  if (!pass)
    return false;
  lua_createtable(L, 0, 20);
  set_string(L, "name", pass->name);
  set_string(L, "kind", pass->kind);
  set_origin(L, pass->origin);
  set_string(L, "reason", pass->reason);
  set_names(L, "reads", pass->reads);
  set_names(L, "writes", pass->writes);
  if (pass->needs.count)
    set_names(L, "needs", pass->needs);
  if (pass->culled) {
    set_boolean(L, "culled", true);
    return true;
  }
  set_string(L, "channel", channel_names[pass->channel]);
  set_boolean(L, "once", pass->once);
  if (pass->size[0])
    set_indices(L, "size", (weft_indices){pass->size, 3});
  set_indices(L, "after", pass->after);
  set_integer(L, "batch", pass->batch);
  set_integer(L, "group", pass->group);
  set_integer(L, "barriers", pass->barriers);
  set_number(L, "start_ms", pass->start_ms);
  set_number(L, "cost_ms", pass->cost_ms);
  set_boolean(L, "critical", pass->critical);
  if (pass->bytes)
    set_integer(L, "bytes", (lua_Integer)pass->bytes);
  if (pass->link)
    set_integer(L, "link", pass->link);
  if (pass->tiled)
    set_boolean(L, "tiled", true);
  return true;
}

static bool push_batch(lua_State *L, weft_plan *plan, uint32_t index) {
  const weft_plan_batch *batch = weft_plan_batch_at(plan, index);
  if (!batch)
    return false;
  lua_createtable(L, 0, 4);
  set_string(L, "channel", channel_names[batch->channel]);
  set_indices(L, "passes", batch->passes);
  set_indices(L, "waits", batch->waits);
  set_indices(L, "waits_previous", batch->waits_previous);
  return true;
}

static bool push_resource(lua_State *L, weft_plan *plan, uint32_t index) {
  const weft_plan_resource *resource = weft_plan_resource_at(plan, index);
  if (!resource)
    return false;
  lua_createtable(L, 0, 10);
  set_string(L, "name", resource->name);
  set_origin(L, resource->origin);
  set_integer(L, "bytes", (lua_Integer)resource->bytes);
  set_boolean(L, "transient", resource->transient);
  set_string(L, "reason", resource->reason);
  set_integer(L, "heap", resource->heap);
  set_integer(L, "offset", (lua_Integer)resource->offset);
  set_integer(L, "first", resource->first);
  set_integer(L, "last", resource->last);
  return true;
}

static void set_list(lua_State *L, const char *key, weft_plan *plan,
                     bool (*push)(lua_State *, weft_plan *, uint32_t)) {
  lua_newtable(L);
  for (uint32_t i = 0; push(L, plan, i); i++)
    lua_rawseti(L, -2, i + 1);
  lua_setfield(L, -2, key);
}

static void set_summary(lua_State *L, const weft_plan_summary *summary) {
  lua_newtable(L);
  set_integer(L, "transient_bytes", (lua_Integer)summary->transient_bytes);
  set_integer(L, "unaliased_bytes", (lua_Integer)summary->unaliased_bytes);
  set_integer(L, "peak_live_bytes", (lua_Integer)summary->peak_live_bytes);
  set_integer(L, "dedicated_bytes", (lua_Integer)summary->dedicated_bytes);
  lua_setfield(L, -2, "memory");
  lua_newtable(L);
  set_number(L, "frame_ms", summary->frame_ms);
  set_number(L, "critical_ms", summary->critical_ms);
  lua_setfield(L, -2, "predicted");
  set_boolean(L, "stateful", summary->stateful);
  set_string(L, "split", summary->split ? split_names[summary->split] : NULL);
}

DESTROYER(destroy_plan, weft_plan_destroy)

/* Takes (graph, { serial, times, validate, ... }, device). The plan lives until the running C function
 * returns. */
static weft_plan *make_plan(lua_State *L, weft_error *error) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_plan_desc desc = {.device = luaL_optinteger(L, 3, 0)};
  to_plan_desc(L, 2, &desc);
  object *owner = object_new(L, PLAN_CLASS, sizeof *owner, destroy_plan);
  lua_toclose(L, -1);
  weft_plan *plan;
  if (weft_plan_create(graph, &desc, &plan, error))
    return NULL;
  owner->pointer = plan;
  return get_boolean(L, 2, "validate") && weft_plan_check(plan, error) ? NULL : plan;
}

static void push_needs(lua_State *L, const weft_plan *plan) {
  weft_features needs;
  weft_plan_needs(plan, &needs);
  lua_newtable(L);
  set_features(L, &needs);
}

/* Returns them, and what the plan needs. */
static int list_warnings(lua_State *L) {
  weft_error error;
  weft_plan *plan = make_plan(L, &error);
  if (!plan)
    return push_failure(L, &error);
  lua_newtable(L);
  for (uint32_t i = 0; weft_plan_warning_at(plan, i); i++) {
    push_error(L, weft_plan_warning_at(plan, i));
    lua_rawseti(L, -2, i + 1);
  }
  push_needs(L, plan);
  return 2;
}

int push_plan(lua_State *L, weft_plan *plan) {
  lua_newtable(L);
  set_list(L, "passes", plan, push_pass);
  set_list(L, "batches", plan, push_batch);
  set_list(L, "resources", plan, push_resource);
  set_summary(L, weft_plan_summarize(plan));
  push_needs(L, plan);
  lua_setfield(L, -2, "needs");
  return 1;
}

static int plan_graph(lua_State *L) {
  weft_error error;
  weft_plan *plan = make_plan(L, &error);
  return plan ? push_plan(L, plan) : push_failure(L, &error);
}

static void read_rates(lua_State *L, int index, void *item) {
  weft_device_rates *rates = item;
  rates->memory_gbs = get_number(L, index, "memory_gbs");
  rates->upload_gbs = get_number(L, index, "upload_gbs");
  rates->download_gbs = get_number(L, index, "download_gbs");
  rates->duplex_gbs = get_number(L, index, "duplex_gbs");
  rates->speed = get_number(L, index, "speed");
  uint32_t count;
  const double *peers = get_list(L, index, "peer_gbs", sizeof(double), read_double, &count);
  for (uint32_t i = 0; i < count && i < WEFT_MOST_DEVICES; i++)
    rates->peer_gbs[i] = peers[i];
}

static void push_load(lua_State *L, const weft_device_load *load) {
  lua_createtable(L, 0, 3);
  set_integer(L, "device", load->device);
  set_string(L, "part", load->part);
  set_number(L, "ms", load->ms);
}

static int push_prediction(lua_State *L, weft_prediction *prediction) {
  const weft_prediction_summary *summary = weft_prediction_summarize(prediction);
  lua_createtable(L, 0, 5);
  set_number(L, "frame_ms", summary->frame_ms);
  set_number(L, "critical_ms", summary->critical_ms);
  if (summary->bottleneck) {
    push_load(L, summary->bottleneck);
    lua_setfield(L, -2, "bottleneck");
  }
  lua_newtable(L);
  for (uint32_t i = 0; i < summary->load_count; i++) {
    push_load(L, &summary->loads[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "loads");
  lua_newtable(L);
  for (uint32_t i = 0; weft_prediction_plan_at(prediction, i); i++) {
    push_plan(L, weft_prediction_plan_at(prediction, i));
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "plans");
  return 1;
}

DESTROYER(destroy_prediction, weft_prediction_destroy)

/* Takes (graph, { serial, times, validate, ... }, rates, frames_in_flight). `rates` is nil, or a list with a
 * table for each device. */
static int predict(lua_State *L) {
  lua_settop(L, 4);
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_prediction_desc desc = {.frames_in_flight = luaL_optinteger(L, 4, 0)};
  to_plan_desc(L, 2, &desc.plan);
  uint32_t count;
  desc.devices = to_list(L, 3, sizeof(weft_device_rates), read_rates, &count);
  luaL_argcheck(L, !desc.devices || count == desc.plan.device_count, 3, "rates for each device expected");

  object *owner = object_new(L, PREDICTION_CLASS, sizeof *owner, destroy_prediction);
  lua_toclose(L, -1);
  weft_prediction *prediction;
  weft_error error;
  if (weft_prediction_create(graph, &desc, &prediction, &error))
    return push_failure(L, &error);
  owner->pointer = prediction;
  for (uint32_t i = 0; get_boolean(L, 2, "validate") && weft_prediction_plan_at(prediction, i); i++)
    if (weft_plan_check(weft_prediction_plan_at(prediction, i), &error))
      return push_failure(L, &error);
  return push_prediction(L, prediction);
}

void open_plan(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"plan", plan_graph}, {"predict", predict}, {"warnings", list_warnings}, {NULL, NULL}};
  object_class(L, PLAN_CLASS, (const luaL_Reg[]){{NULL, NULL}});
  object_class(L, PREDICTION_CLASS, (const luaL_Reg[]){{NULL, NULL}});
  luaL_setfuncs(L, functions, 0);
  set_number(L, "least_rate", WEFT_LEAST_RATE);
  set_number(L, "most_rate", WEFT_MOST_RATE);
}
