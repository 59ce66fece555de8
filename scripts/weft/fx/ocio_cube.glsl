// 3D LUTs. Red changes fastest.
#include "ocio_table.glsl"

ivec3 strides_of(int size) {
  return ivec3(1, size, size * size);
}

// The first entry of the cell that holds a colour, and where in the cell that lies.
int cell_of(Table cube, vec3 value, out vec3 beyond) {
  vec3 at = within_unit(value) * float(cube.size - 1);
  ivec3 corner = min(ivec3(at), cube.size - 2);
  beyond = at - vec3(corner);
  return corner.r + cube.size * (corner.g + cube.size * corner.b);
}

vec3 along_red(Table cube, int index, float beyond) {
  return mix(entry(cube, index).rgb, entry(cube, index + 1).rgb, beyond);
}

vec3 through_cube(Table cube, vec3 value) {
  vec3 t;
  int cell = cell_of(cube, value, t);
  ivec3 by = strides_of(cube.size);
  vec3 near = mix(along_red(cube, cell, t.r), along_red(cube, cell + by.g, t.r), t.g);
  vec3 far = mix(along_red(cube, cell + by.b, t.r), along_red(cube, cell + by.b + by.g, t.r), t.g);
  return mix(near, far, t.b);
}

// Along the cell's edges from its first corner to its last, taking the axis with the farthest to go first.
vec3 through_tetrahedra(Table cube, vec3 value) {
  vec3 t;
  int cell = cell_of(cube, value, t);
  ivec3 by = strides_of(cube.size);
  int first = t.r >= t.g && t.r >= t.b ? by.r : t.g >= t.b ? by.g : by.b;
  int last = t.b <= t.g && t.b <= t.r ? by.b : t.g <= t.r ? by.g : by.r;
  int opposite = cell + by.r + by.g + by.b;
  float most = max(t.r, max(t.g, t.b)), least = min(t.r, min(t.g, t.b));
  float middle = max(min(t.r, t.g), min(max(t.r, t.g), t.b));
  return (1.0 - most) * entry(cube, cell).rgb + (most - middle) * entry(cube, cell + first).rgb +
         (middle - least) * entry(cube, opposite - last).rgb + least * entry(cube, opposite).rgb;
}
