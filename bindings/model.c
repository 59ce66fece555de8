/* Builds Lua's tables from the records of a model's reader, which core/media/scene/records.h describes. A
 * large scene has some hundred thousand of them. */
#include "binding.h"

#include <string.h>

enum { STREAM = 1, ROOT, NOTICE, SCRATCH };
enum { HEAD_BYTES = 10, LEAST_SCRATCH = 4096, MOST_DEPTH = 8 };

#define MOST_VALUE_BYTES (UINT64_C(4) << 30)

typedef struct record {
  char kind, key[UINT8_MAX + 1];
  const char *value;
  uint64_t size;
} record;

/* All values pass through the same memory, so that only their strings need new pages. */
static char *scratch_for(lua_State *L, uint64_t size) {
  if (size > lua_rawlen(L, SCRATCH)) {
    lua_newuserdatauv(L, size, 0);
    lua_replace(L, SCRATCH);
  }
  return lua_touserdata(L, SCRATCH);
}

static bool read_record(lua_State *L, FILE *stream, record *record) {
  uint8_t head[HEAD_BYTES];
  if (!fread(head, sizeof head, 1, stream) || fread(record->key, 1, head[1], stream) != head[1])
    return false;
  record->kind = (char)head[0];
  record->key[head[1]] = 0;
  memcpy(&record->size, head + 2, sizeof record->size);
  if (record->size > MOST_VALUE_BYTES)
    return false;
  char *value = scratch_for(L, record->size);
  record->value = value;
  return fread(value, 1, record->size, stream) == record->size;
}

static void push_number(lua_State *L, const char *bytes, bool is_float) {
  union {
    float real;
    uint32_t whole;
  } number;
  memcpy(&number, bytes, sizeof number);
  if (is_float)
    lua_pushnumber(L, number.real);
  else
    lua_pushinteger(L, number.whole);
}

static void push_list(lua_State *L, const record *record) {
  int count = (int)(record->size / 4);
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    push_number(L, record->value + (size_t)4 * i, record->kind == 'F');
    lua_rawseti(L, -2, i + 1);
  }
}

/* False for a record that has no value to set. */
static bool push_value(lua_State *L, const record *record) {
  if (record->kind == 's')
    lua_pushlstring(L, record->value, record->size);
  else if (record->kind == 'b')
    lua_pushboolean(L, record->value[0]);
  else if (record->kind == 'i' || record->kind == 'f')
    push_number(L, record->value, record->kind == 'f');
  else if (record->kind == 'I' || record->kind == 'F')
    push_list(L, record);
  else
    return false;
  return true;
}

/* Pops a value into the table at `into`. */
static void store(lua_State *L, int into, const char *key) {
  if (key[0])
    lua_setfield(L, into, key);
  else
    lua_rawseti(L, into, (lua_Integer)lua_rawlen(L, into) + 1);
}

/* The tables that are open lie on the stack. */
static void apply_record(lua_State *L, const record *record) {
  int into = lua_gettop(L);
  if (record->kind == '{' && into < SCRATCH + MOST_DEPTH) {
    lua_newtable(L);
    lua_pushvalue(L, -1);
    store(L, into, record->key);
  } else if (record->kind == '}' && into > SCRATCH + 1) {
    lua_pop(L, 1);
  } else if (push_value(L, record)) {
    store(L, into, record->key);
  } else {
    lua_pushvalue(L, NOTICE);
    lua_pushlstring(L, &record->kind, 1);
    lua_pushstring(L, record->key);
    lua_pushlstring(L, record->value, record->size);
    lua_call(L, 3, 0);
  }
}

/* read_records(file, table, notice) fills the table, and calls notice(kind, key, value) for the other
 * records. It returns whether the last record came. */
static int read_records(lua_State *L) {
  luaL_Stream *stream = luaL_checkudata(L, STREAM, LUA_FILEHANDLE);
  luaL_argcheck(L, stream->closef, STREAM, "the file is closed");
  luaL_checktype(L, ROOT, LUA_TTABLE);
  lua_settop(L, NOTICE);
  lua_newuserdatauv(L, LEAST_SCRATCH, 0);
  lua_pushvalue(L, ROOT);
  record record = {0};
  while (read_record(L, stream->f, &record) && record.kind != '.')
    apply_record(L, &record);
  lua_pushboolean(L, record.kind == '.');
  return 1;
}

void open_model(lua_State *L) {
  lua_pushcfunction(L, read_records);
  lua_setfield(L, -2, "read_records");
}
