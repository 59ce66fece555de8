/* Sources, queues and their requests, which libweft calls batches. */
#include "binding.h"

#define SOURCE_CLASS "weft.core.source"
#define LOADER_CLASS "weft.core.loader"
#define QUEUE_CLASS "weft.core.queue"
#define REQUEST_CLASS "weft.core.request"

DESTROYER(destroy_source, weft_source_destroy)
DESTROYER(destroy_loader, weft_loader_destroy)
DESTROYER(destroy_queue, weft_queue_destroy)
DESTROYER(destroy_request, weft_batch_destroy)

/* source(path or pack, entry) returns it and its length. */
static int source_new(lua_State *L) {
  weft_pack *pack = lua_isstring(L, 1) ? NULL : object_check(L, 1, PACK_CLASS);
  const char *entry = luaL_optstring(L, 2, NULL);
  object *self = object_new(L, SOURCE_CLASS, sizeof *self, destroy_source);
  weft_source *source;
  weft_error error;
  if (pack ? weft_pack_source(pack, entry, &source, &error)
           : weft_source_open(lua_tostring(L, 1), entry, &source, &error))
    return push_failure(L, &error);
  self->pointer = source;
  lua_pushinteger(L, (lua_Integer)weft_source_bytes(source));
  return 2;
}

static int loader_new(lua_State *L) {
  object *self = object_new(L, LOADER_CLASS, sizeof *self, destroy_loader);
  weft_loader *loader;
  weft_error error;
  if (weft_loader_create(WEFT_LEVEL_NORMAL, &loader, &error))
    return push_failure(L, &error);
  self->pointer = loader;
  return 1;
}

/* queue(loader or run, { priority, serial }) */
static int queue_new(lua_State *L) {
  weft_loader *loader = luaL_testudata(L, 1, RUN_CLASS) ? weft_run_loader(object_check(L, 1, RUN_CLASS))
                                                        : object_check(L, 1, LOADER_CLASS);
  weft_queue_desc desc = {get_choice(L, 2, "priority", priority_names), get_boolean(L, 2, "serial")};
  object *self = object_new(L, QUEUE_CLASS, sizeof *self, destroy_queue);
  weft_queue *queue;
  weft_error error;
  if (weft_queue_create(loader, &desc, &queue, &error))
    return push_failure(L, &error);
  self->pointer = queue;
  return 1;
}

/* A range with no pass gets `memory`, a userdata, in its table. */
static void read_range(lua_State *L, int index, void *item) {
  weft_range *range = item;
  lua_getfield(L, index, "source");
  *range =
      (weft_range){object_check(L, -1, SOURCE_CLASS),
                   get_integer(L, index, "offset"),
                   get_integer(L, index, "bytes"),
                   NULL,
                   get_string(L, index, "pass"),
                   get_integer(L, index, "at"),
                   {get_integer(L, index, "x"), get_integer(L, index, "y"), get_integer(L, index, "width"),
                    get_integer(L, index, "height"), get_integer(L, index, "layer")}};
  lua_pop(L, 1);
  if (!range->pass) {
    range->memory = lua_newuserdatauv(L, range->bytes, 0);
    lua_setfield(L, index, "memory");
  }
}

/* :submit(ranges, { wait, wait_value, signal, signal_value }) */
static int queue_submit(lua_State *L) {
  weft_queue *queue = object_check(L, 1, QUEUE_CLASS);
  weft_batch_desc desc = {.wait = {get_string(L, 3, "wait"), get_integer(L, 3, "wait_value")},
                          .signal = {get_string(L, 3, "signal"), get_integer(L, 3, "signal_value")}};
  desc.ranges = to_list(L, 2, sizeof(weft_range), read_range, &desc.range_count);
  object *self = object_new(L, REQUEST_CLASS, sizeof *self, destroy_request);
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, 1);
  weft_batch *batch;
  weft_error error;
  if (weft_queue_submit(queue, &desc, &batch, &error))
    return push_failure(L, &error);
  self->pointer = batch;
  return 1;
}

/* :wait(seconds) returns the status, and the error of a failed request. */
static int request_wait(lua_State *L) {
  static const char *const names[] = {"pending", "complete", "cancelled", "failed"};
  weft_batch *batch = object_check(L, 1, REQUEST_CLASS);
  weft_error error;
  if (luaL_checknumber(L, 2) > 0)
    weft_batch_wait(batch, lua_tonumber(L, 2));
  weft_batch_status status = weft_batch_state(batch, &error);
  lua_pushstring(L, names[status]);
  if (status == WEFT_BATCH_FAILED)
    push_error(L, &error);
  return 1 + (status == WEFT_BATCH_FAILED);
}

static int request_cancel(lua_State *L) {
  weft_batch_cancel(object_check(L, 1, REQUEST_CLASS));
  return 0;
}

/* memory_bytes(memory) is a copy of it. */
static int memory_bytes(lua_State *L) {
  luaL_checktype(L, 1, LUA_TUSERDATA);
  lua_pushlstring(L, lua_touserdata(L, 1), lua_rawlen(L, 1));
  return 1;
}

void open_load(lua_State *L) {
  static const luaL_Reg none[] = {{NULL, NULL}}, queue_methods[] = {{"submit", queue_submit}, {NULL, NULL}};
  static const luaL_Reg request_methods[] = {
      {"wait", request_wait}, {"cancel", request_cancel}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"source", source_new},
                                       {"loader", loader_new},
                                       {"queue", queue_new},
                                       {"memory_bytes", memory_bytes},
                                       {NULL, NULL}};
  object_class(L, SOURCE_CLASS, none);
  object_class(L, LOADER_CLASS, none);
  object_class(L, QUEUE_CLASS, queue_methods);
  object_class(L, REQUEST_CLASS, request_methods);
  luaL_setfuncs(L, functions, 0);
}
