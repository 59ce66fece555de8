/* What a device has, or a graph needs. */
#include "binding.h"

static void push_sizes(lua_State *L, uint32_t sum) {
  lua_newtable(L);
  for (lua_Integer size = 1, count = 0; size <= sum; size *= 2)
    if (sum & size) {
      lua_pushinteger(L, size);
      lua_rawseti(L, -2, ++count);
    }
}

static void push_shape(lua_State *L, const weft_matrix_shape *shape) {
  lua_createtable(L, 0, 9);
  set_integer(L, "m", shape->m);
  set_integer(L, "n", shape->n);
  set_integer(L, "k", shape->k);
  set_string(L, "a", shape->a);
  set_string(L, "b", shape->b);
  set_string(L, "c", shape->c);
  set_string(L, "result", shape->result);
  set_boolean(L, "nv", shape->nv);
  set_boolean(L, "saturates", shape->saturates);
}

void set_features(lua_State *L, const weft_features *features) {
  lua_createtable(L, (int)features->name_count, 0);
  for (uint32_t i = 0; i < features->name_count; i++) {
    lua_pushstring(L, features->names[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "features");
  lua_createtable(L, (int)features->matrix_shape_count, 0);
  for (uint32_t i = 0; i < features->matrix_shape_count; i++) {
    push_shape(L, &features->matrix_shapes[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "matrix_shapes");
  push_sizes(L, features->subgroup_sizes);
  lua_setfield(L, -2, "subgroup_sizes");
  set_integer(L, "shared_bytes", features->shared_bytes);
  set_integer(L, "workgroup_threads", features->workgroup_threads);
}
