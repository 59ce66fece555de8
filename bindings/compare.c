/* Searching and comparing planes, which is too slow in Lua. */
#include "binding.h"

#include <math.h>

/* :find_nonfinite() returns the x, y and layer of the first pixel with a NaN or an infinity, or nothing. */
int plane_find_nonfinite(lua_State *L) {
  const weft_plane *plane = luaL_checkudata(L, 1, PLANE_CLASS);
  for (uint32_t layer = 0; layer < plane->layers; layer++)
    for (uint32_t y = 0; y < plane->height; y++)
      for (uint32_t x = 0; x < plane->width; x++) {
        double rgba[4];
        weft_plane_get(plane, x, y, layer, rgba);
        if (isfinite(rgba[0] + rgba[1] + rgba[2] + rgba[3]))
          continue;
        lua_pushinteger(L, x);
        lua_pushinteger(L, y);
        lua_pushinteger(L, layer);
        return 3;
      }
  return 0;
}

/* The largest of any channel: absolute up to 1, and relative beyond. */
static double difference_at(const weft_plane *actual, const weft_plane *expected, uint32_t x, uint32_t y) {
  double a[4], b[4], largest = 0;
  weft_plane_get(actual, x, y, 0, a);
  weft_plane_get(expected, x, y, 0, b);
  for (int i = 0; i < 4; i++) {
    double difference = a[i] == b[i] ? 0 : fabs(a[i] - b[i]) / fmax(fabs(b[i]), 1);
    largest = isnan(difference) ? INFINITY : fmax(largest, difference);
  }
  return largest;
}

/* :compare(expected, tolerance, map) takes planes of one size, and returns how many pixels differ by more
 * than the tolerance, then the worst difference and its x and y. In `map` those pixels are red. */
int plane_compare(lua_State *L) {
  const weft_plane *actual = luaL_checkudata(L, 1, PLANE_CLASS),
                   *expected = luaL_checkudata(L, 2, PLANE_CLASS);
  const weft_plane *map = luaL_checkudata(L, 4, PLANE_CLASS);
  double tolerance = luaL_checknumber(L, 3), worst = 0;
  lua_Integer outliers = 0, worst_x = 0, worst_y = 0;
  for (uint32_t y = 0; y < actual->height; y++)
    for (uint32_t x = 0; x < actual->width; x++) {
      double difference = difference_at(actual, expected, x, y),
             grey = 0.25 * difference / fmax(tolerance, 1e-30);
      bool outlier = difference > tolerance;
      weft_plane_set(map, x, y, 0,
                     outlier ? (double[]){0.5 + difference, 0, 0, 1} : (double[]){grey, grey, grey, 1});
      outliers += outlier;
      if (difference > worst) {
        worst = difference;
        worst_x = x;
        worst_y = y;
      }
    }
  lua_pushinteger(L, outliers);
  lua_pushnumber(L, worst);
  lua_pushinteger(L, worst_x);
  lua_pushinteger(L, worst_y);
  return 4;
}
