/* Pixels on the host. A plane's data follows it in its userdata, where the collector can see how large it is.
 */
#include "binding.h"

#include <math.h>
#include <string.h>

static weft_plane *plane_push(lua_State *L, weft_plane shape) {
  shape.layers = shape.layers ? shape.layers : 1;
  shape.bytes = weft_format_bytes(shape.format, shape.width, shape.height) * shape.layers;
  weft_plane *plane = lua_newuserdatauv(L, sizeof *plane + shape.bytes, 0);
  *plane = shape;
  plane->data = plane + 1;
  luaL_setmetatable(L, PLANE_CLASS);
  return plane;
}

void push_contents(lua_State *L, const weft_plane *contents) {
  if (contents->width == 0) {
    lua_pushlstring(L, contents->data, contents->bytes);
    return;
  }
  weft_plane *copy = plane_push(L, *contents);
  copy->space = WEFT_SPACE_LINEAR;
  memcpy(copy->data, contents->data, copy->bytes);
}

/* plane { width, height, format, depth }, whose pixels are undefined until it is filled or read into */
static int plane_new(lua_State *L) {
  plane_push(L, (weft_plane){.width = get_integer(L, 1, "width"),
                             .height = get_integer(L, 1, "height"),
                             .layers = get_integer(L, 1, "depth"),
                             .format = get_choice(L, 1, "format", format_names)});
  return 1;
}

/* :shape() returns width, height, layers, format. */
static int plane_shape(lua_State *L) {
  const weft_plane *plane = luaL_checkudata(L, 1, PLANE_CLASS);
  lua_pushinteger(L, plane->width);
  lua_pushinteger(L, plane->height);
  lua_pushinteger(L, plane->layers);
  lua_pushstring(L, format_names[plane->format]);
  return 4;
}

static bool to_coordinate(lua_State *L, int index, uint32_t extent, uint32_t *coordinate) {
  int whole;
  lua_Integer value = lua_tointegerx(L, index, &whole);
  *coordinate = (uint32_t)value;
  return whole && value >= 0 && value < extent;
}

/* :get(x, y, layer) returns r, g, b, a, or nothing where there is no such pixel. */
static int plane_get(lua_State *L) {
  const weft_plane *plane = luaL_checkudata(L, 1, PLANE_CLASS);
  uint32_t x, y, layer;
  if (!to_coordinate(L, 2, plane->width, &x) || !to_coordinate(L, 3, plane->height, &y) ||
      !to_coordinate(L, 4, plane->layers, &layer))
    return 0;
  double rgba[4];
  weft_plane_get(plane, x, y, layer, rgba);
  weft_numeric numeric = weft_format_describe(plane->format)->numeric;
  for (int i = 0; i < 4; i++) {
    if (numeric == WEFT_NUMERIC_UINT || numeric == WEFT_NUMERIC_SINT)
      lua_pushinteger(L, (lua_Integer)rgba[i]);
    else
      lua_pushnumber(L, rgba[i]);
  }
  return 4;
}

/* :fill(fn) stores the four numbers of fn(x, y) in each pixel of the first layer. */
static int plane_fill(lua_State *L) {
  const weft_plane *plane = luaL_checkudata(L, 1, PLANE_CLASS);
  for (uint32_t y = 0; y < plane->height; y++) {
    for (uint32_t x = 0; x < plane->width; x++) {
      lua_settop(L, 2);
      lua_pushvalue(L, 2);
      lua_pushinteger(L, x);
      lua_pushinteger(L, y);
      lua_call(L, 2, 4);
      double rgba[4] = {lua_tonumber(L, 3), lua_tonumber(L, 4), lua_tonumber(L, 5), lua_tonumber(L, 6)};
      weft_plane_set(plane, x, y, 0, rgba);
    }
  }
  return 0;
}

/* :convert(from_space, format, to_space) returns a new plane. */
static int plane_convert(lua_State *L) {
  weft_plane from = *(weft_plane *)luaL_checkudata(L, 1, PLANE_CLASS), shape = from;
  from.space = luaL_checkoption(L, 2, NULL, space_names);
  shape.format = luaL_checkoption(L, 3, NULL, format_names);
  shape.space = luaL_checkoption(L, 4, NULL, space_names);
  weft_plane_convert(&from, plane_push(L, shape));
  return 1;
}

/* A plane's layers, as the rows of one. */
static weft_plane check_rows(lua_State *L, int index) {
  weft_plane rows = *(weft_plane *)luaL_checkudata(L, index, PLANE_CLASS);
  luaL_argcheck(L, weft_format_describe(rows.format)->block_height == 1, index, "it is compressed");
  rows.height *= rows.layers;
  rows.layers = 1;
  return rows;
}

/* :transform(matrix) multiplies the colours, in place. */
static int plane_transform(lua_State *L) {
  const weft_plane rows = check_rows(L, 1), *plane = &rows;
  uint32_t count;
  const double *matrix = to_list(L, 2, sizeof *matrix, read_double, &count);
  luaL_argcheck(L, count == 9, 2, "it needs nine numbers");
  for (uint32_t y = 0; y < plane->height; y++)
    for (uint32_t x = 0; x < plane->width; x++) {
      double from[4], to[4];
      weft_plane_get(plane, x, y, 0, from);
      for (int i = 0; i < 4; i++)
        to[i] = i == 3 ? from[3] : matrix[i] * from[0] + matrix[3 + i] * from[1] + matrix[6 + i] * from[2];
      weft_plane_set(plane, x, y, 0, to);
    }
  return 0;
}

static double call_curve(lua_State *L, double value, int channel) {
  lua_pushvalue(L, 2);
  lua_pushnumber(L, value);
  lua_pushinteger(L, channel + 1);
  lua_call(L, 2, 1);
  double result = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return result;
}

/* :map(fn) returns a plane of rgba32f, with fn(value, channel) for red, green and blue. In a plane of
 * integers it is called once for each code. */
static int plane_map(lua_State *L) {
  const weft_plane *from = luaL_checkudata(L, 1, PLANE_CLASS);
  size_t codes = from->format == WEFT_FORMAT_RGBA8    ? 1 << 8
                 : from->format == WEFT_FORMAT_RGBA16 ? 1 << 16
                                                      : 0;
  double(*results)[3] = lua_newuserdatauv(L, codes * sizeof *results, 0);
  for (size_t i = 0; i < 3 * codes; i++)
    results[i % codes][i / codes] =
        call_curve(L, (double)(i % codes) / (double)(codes - 1), (int)(i / codes));
  const weft_plane *to = plane_push(L, (weft_plane){.width = from->width,
                                                    .height = from->height,
                                                    .layers = from->layers,
                                                    .format = WEFT_FORMAT_RGBA32F});
  for (uint32_t row = 0; row < from->height * from->layers; row++)
    for (uint32_t x = 0, y = row % from->height, layer = row / from->height; x < from->width; x++) {
      double rgba[4];
      weft_plane_get(from, x, y, layer, rgba);
      for (int c = 0; c < 3; c++)
        rgba[c] = codes ? results[lround(rgba[c] * (double)(codes - 1))][c] : call_curve(L, rgba[c], c);
      weft_plane_set(to, x, y, layer, rgba);
    }
  return 1;
}

/* :apply_profile(profile) changes the colours of the first layer, in place. */
static int plane_apply_profile(lua_State *L) {
  const weft_plane *plane = luaL_checkudata(L, 1, PLANE_CLASS);
  size_t bytes;
  const char *profile = luaL_checklstring(L, 2, &bytes);
  weft_error error;
  return push_status(L, weft_plane_apply_profile(plane, profile, bytes, &error), &error);
}

static void scale_by_alpha(const weft_plane *plane, double power) {
  for (uint32_t y = 0; y < plane->height; y++)
    for (uint32_t x = 0; x < plane->width; x++) {
      double rgba[4];
      weft_plane_get(plane, x, y, 0, rgba);
      for (int c = 0; c < 3 && rgba[3] != 0; c++)
        rgba[c] *= pow(rgba[3], power);
      weft_plane_set(plane, x, y, 0, rgba);
    }
}

/* :scale_by_alpha(power) multiplies the colours by a power of any alpha but 0, in place.
 */
static int plane_scale_by_alpha(lua_State *L) {
  weft_plane rows = check_rows(L, 1);
  scale_by_alpha(&rows, luaL_checknumber(L, 2));
  return 0;
}

static const double *to_primaries(lua_State *L, int index) {
  uint32_t count = 8;
  const double *primaries = lua_istable(L, index)
                                ? to_list(L, index, sizeof(double), read_double, &count)
                                : weft_space_primaries(luaL_checkoption(L, index, NULL, space_names));
  luaL_argcheck(L, count == 8, index, "it needs eight numbers");
  return primaries;
}

/* gamut(from, to) takes spaces or lists of primaries, and returns the matrix between them, if there is one.
 */
static int gamut(lua_State *L) {
  double matrix[9];
  bool found = weft_primaries_matrix(to_primaries(L, 1), to_primaries(L, 2), matrix);
  push_numbers(L, matrix, 9);
  return found;
}

/* :bytes() returns the stored values as a string. */
static int plane_bytes(lua_State *L) {
  const weft_plane *plane = luaL_checkudata(L, 1, PLANE_CLASS);
  lua_pushlstring(L, plane->data, plane->bytes);
  return 1;
}

void open_plane(lua_State *L) {
  static const luaL_Reg methods[] = {{"shape", plane_shape},
                                     {"get", plane_get},
                                     {"fill", plane_fill},
                                     {"convert", plane_convert},
                                     {"transform", plane_transform},
                                     {"map", plane_map},
                                     {"apply_profile", plane_apply_profile},
                                     {"scale_by_alpha", plane_scale_by_alpha},
                                     {"read", plane_read},
                                     {"write", plane_write},
                                     {"bytes", plane_bytes},
                                     {"compare", plane_compare},
                                     {"find_nonfinite", plane_find_nonfinite},
                                     {NULL, NULL}};
  static const luaL_Reg functions[] = {{"plane", plane_new}, {"gamut", gamut}, {NULL, NULL}};
  luaL_newmetatable(L, PLANE_CLASS);
  luaL_newlib(L, methods);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
  luaL_setfuncs(L, functions, 0);
}
