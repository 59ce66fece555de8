/* Listing and opening devices. */
#include "binding.h"

#define ROLE(id, name) name "_queue",
static const char *const queue_roles[] = {WEFT_CHANNELS(ROLE) NULL};

static void push_device_info(lua_State *L, uint32_t index, const weft_device_info *info) {
  lua_newtable(L);
  set_integer(L, "index", index);
  set_string(L, "name", info->name);
  set_string(L, "driver", info->driver);
  set_string(L, "type", info->type);
  set_string(L, "missing", info->missing);
  set_integer(L, "memory_bytes", (lua_Integer)info->memory_bytes);
  set_integer(L, "queues", info->queues);
  set_integer(L, "max_image_size", info->max_image_size);
  set_integer(L, "peer_group", info->peer_group);
  set_boolean(L, "best", info->best);
}

/* devices(with_features) */
static int devices(lua_State *L) {
  bool with_features = lua_toboolean(L, 1);
  lua_newtable(L);
  for (uint32_t index = 0, count = 1; index < count; index++) {
    weft_device_info info;
    weft_features features;
    weft_error error;
    if (weft_device_describe(index, &info, &count, &error) ||
        (with_features && weft_device_features(index, &features, &error)))
      return push_failure(L, &error);
    push_device_info(L, index, &info);
    if (with_features)
      set_features(L, &features);
    lua_rawseti(L, -2, index + 1);
  }
  return 1;
}

DESTROYER(destroy_device, weft_device_destroy)

/* device(index or nil, validate, presents, priorities) */
static int device_new(lua_State *L) {
  weft_device_desc desc = {.has_index = !lua_isnoneornil(L, 1),
                           .index = luaL_optinteger(L, 1, 0),
                           .validate = lua_toboolean(L, 2),
                           .presents = lua_toboolean(L, 3)};
  for (int c = 0; queue_roles[c]; c++)
    desc.queue_levels[c] = get_choice(L, 4, queue_roles[c], level_names);
  object *self = object_new(L, DEVICE_CLASS, sizeof *self, destroy_device);
  weft_device *device;
  weft_error error;
  if (weft_device_create(&desc, &device, &error))
    return push_failure(L, &error);
  self->pointer = device;
  return 1;
}

static int device_lost(lua_State *L) {
  lua_pushboolean(L, weft_device_lost(object_check(L, 1, DEVICE_CLASS)));
  return 1;
}

/* :queue_level(role) */
static int device_queue_level(lua_State *L) {
  weft_channel channel = luaL_checkoption(L, 2, NULL, queue_roles) + 1;
  lua_pushstring(L, level_names[weft_device_queue_level(object_check(L, 1, DEVICE_CLASS), channel)]);
  return 1;
}

void open_device(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"lost", device_lost}, {"queue_level", device_queue_level}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"devices", devices}, {"device", device_new}, {NULL, NULL}};
  object_class(L, DEVICE_CLASS, methods);
  luaL_setfuncs(L, functions, 0);
}
