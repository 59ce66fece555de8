/* Metadata as a table: by name, a string, a number, or a list of several numbers. */
#include "binding.h"

#include <math.h>
#include <string.h>

#define METADATA_CLASS "weft.core.metadata"

DESTROYER(destroy_metadata, weft_metadata_destroy)

weft_metadata **push_metadata_holder(lua_State *L) {
  object *holder = object_new(L, METADATA_CLASS, sizeof *holder, destroy_metadata);
  return (weft_metadata **)&holder->pointer;
}

static void push_value(lua_State *L, double number) {
  if (number == floor(number) && fabs(number) < 0x1p53)
    lua_pushinteger(L, (lua_Integer)number);
  else
    lua_pushnumber(L, number);
}

static void push_attribute(lua_State *L, const weft_attribute *attribute) {
  if (attribute->text_bytes) {
    lua_pushlstring(L, attribute->text, attribute->text_bytes);
  } else if (attribute->text) {
    lua_pushstring(L, attribute->text);
  } else if (attribute->number_count == 1) {
    push_value(L, attribute->numbers[0]);
  } else {
    lua_newtable(L);
    for (uint32_t i = 0; i < attribute->number_count; i++) {
      push_value(L, attribute->numbers[i]);
      lua_rawseti(L, -2, i + 1);
    }
  }
}

void push_metadata(lua_State *L, const weft_metadata *metadata) {
  lua_newtable(L);
  for (uint32_t i = 0; metadata && i < metadata->count; i++) {
    push_attribute(L, &metadata->attributes[i]);
    lua_setfield(L, -2, metadata->attributes[i].name);
  }
}

static void read_attribute(lua_State *L, int index, void *item) {
  weft_attribute *attribute = item;
  luaL_checkstack(L, 4, "there is too much metadata");
  attribute->name = get_string(L, index, "name");
  attribute->text = get_string(L, index, "text");
  lua_getfield(L, index, "text");
  size_t bytes = attribute->text ? lua_rawlen(L, -1) : 0;
  attribute->text_bytes = bytes && bytes != strlen(attribute->text) ? (uint32_t)bytes : 0;
  lua_pop(L, 1);
  attribute->numbers = get_list(L, index, "numbers", sizeof(double), read_double, &attribute->number_count);
}

weft_metadata get_metadata(lua_State *L, int table, const char *key) {
  weft_metadata metadata = {0};
  metadata.attributes = get_list(L, table, key, sizeof(weft_attribute), read_attribute, &metadata.count);
  return metadata;
}

void open_metadata(lua_State *L) {
  object_class(L, METADATA_CLASS, (const luaL_Reg[]){{NULL, NULL}});
}
