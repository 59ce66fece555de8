// 3D LUTs, both ways. Red changes fastest.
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

// How far outside a tetrahedron rounding may put a colour, as a share of its edges.
const float TETRAHEDRON_MARGIN = 2e-6;

// A cell's tetrahedra in the order that OpenColorIO tries them, each as the first two axes of its path.
const ivec2 PATHS[6] = {{0, 1}, {1, 0}, {1, 2}, {2, 1}, {2, 0}, {0, 2}};

// Whether a tetrahedron holds a colour, and if so where in its cell.
bool find_in_tetrahedron(Table cube, int cell, ivec2 path, vec3 value, out vec3 place) {
  ivec3 by = strides_of(cube.size);
  vec3 origin = entry(cube, cell).rgb;
  vec3 a = entry(cube, cell + by[path.x]).rgb - origin;
  vec3 b = entry(cube, cell + by[path.x] + by[path.y]).rgb - origin;
  vec3 c = entry(cube, cell + by.r + by.g + by.b).rgb - origin;
  vec3 to = value - origin;
  float volume = dot(a, cross(b, c));
  vec3 weights = vec3(dot(to, cross(b, c)), dot(to, cross(c, a)), dot(to, cross(a, b))) / volume;
  place = vec3(weights.z);
  place[path.y] += weights.y;
  place[path.x] += weights.y + weights.x;
  return volume != 0.0 && all(greaterThanEqual(vec4(weights, 1.0 - place[path.x]), vec4(-TETRAHEDRON_MARGIN)));
}

// The table has a border and a tree: see bindings/ocio/table.h. A colour that no cell holds gives black.
vec3 back_through_cube(Table table, vec3 value) {
  Table cube = Table(table.first, table.size + 2);
  Table tree = Table(table.first + cube.size * cube.size * cube.size, 0);
  value = within_unit(value);
  int nodes = int(entry(tree, 0).w);
  for (int node = 0; node < nodes;) {
    vec4 low = entry(tree, 2 * node), high = entry(tree, 2 * node + 1);
    bool is_inside = all(greaterThanEqual(value, low.rgb)) && all(lessThanEqual(value, high.rgb));
    node += is_inside ? 1 : int(low.w);
    int cell = int(high.w);
    for (int i = 0; is_inside && cell >= 0 && i < 6; i++) {
      vec3 place;
      if (find_in_tetrahedron(cube, cell, PATHS[i], value, place)) {
        vec3 corner = vec3(cell / strides_of(cube.size) % cube.size - 1);
        return clamp((corner + place) / float(table.size - 1), 0.0, 1.0);
      }
    }
  }
  return vec3(0);
}
