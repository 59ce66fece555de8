// The inverse of a 3D LUT: a search for the tetrahedron whose values hold a colour. Where a LUT clips or folds,
// many do, and this takes the one that OpenColorIO takes.
#include "ocio_cube.glsl"

// What rounding may do to a sum of products, as a share of their sizes; and the slack that OpenColorIO allows.
const float ROUNDING = 3e-7, SLACK = 1e-9;

// Edges at an angle with a smaller sine than this are parallel.
const float LEAST_SINE = 1e-6;

// A path from a cell's first corner to its last passes the end of an edge, and then of a face's diagonal.
struct Tetrahedron {
  vec3 first, edge, face, last;
};

const vec3 NOWHERE = vec3(-1);

bool are_parallel(vec3 a, vec3 b) {
  return length(cross(a, b)) <= LEAST_SINE * length(a) * length(b);
}

bool are_in_line(vec3 p, vec3 q, vec3 r) {
  return are_parallel(q - p, r - q);
}

// The volume that three edges span, and how far off that may be.
vec2 volume_of(vec3 a, vec3 b, vec3 c) {
  vec3 sizes = abs(b.yzx * c.zxy) + abs(b.zxy * c.yzx);
  return vec2(dot(a, cross(b, c)), ROUNDING * dot(abs(a), sizes));
}

// Whether a corner's weight, which is a volume over the whole, may be 0 or more.
bool is_inside(vec2 volume, float whole) {
  return volume.x * sign(whole) + volume.y >= -SLACK * abs(whole);
}

vec3 shorter(vec3 a, vec3 b) {
  return dot(a, a) < dot(b, b) ? a : b;
}

// The volume between a triangle and a colour. The border's cells are long and thin, so it is taken from the
// nearest corner, where rounding does least.
vec2 volume_over(vec3 p, vec3 q, vec3 r, vec3 value) {
  return volume_of(shorter(value - p, shorter(value - q, value - r)), q - p, r - q);
}

vec2 area_over(vec3 p, vec3 q, vec3 value, vec3 normal) {
  return volume_of(normal, q - p, shorter(value - p, value - q));
}

// How far a colour lies along the steps from `p` to `q` and from there to `r`, or NOWHERE.
vec2 in_triangle(vec3 p, vec3 q, vec3 r, vec3 value) {
  vec3 normal = normalize(cross(q - p, r - q));
  float whole = length(cross(q - p, r - q));
  vec2 away = volume_over(p, q, r, value), of_p = area_over(q, r, value, normal);
  vec2 of_q = area_over(r, p, value, normal), of_r = area_over(p, q, value, normal);
  bool is_held = abs(away.x) <= away.y + SLACK * whole && is_inside(of_p, whole) && is_inside(of_q, whole) &&
                 is_inside(of_r, whole);
  return is_held ? vec2(whole - of_p.x, of_r.x) / whole : NOWHERE.xy;
}

float on_edge(vec3 p, vec3 q, vec3 value) {
  vec3 along = q - p, to = shorter(value - p, value - q);
  float weight = p == q ? 0.0 : dot(value - p, along) / dot(along, along);
  bool is_on_line = p == q ? length(to) <= SLACK : are_parallel(along, to);
  return is_on_line && weight >= -ROUNDING && weight <= 1.0 + ROUNDING ? weight : NOWHERE.x;
}

// A flat tetrahedron stands for one of its triangles on the cell's diagonal. That is the one with the same kind
// of corner as before, unless that corner is new and spans no triangle.
vec3 in_flat_tetrahedron(Tetrahedron t, vec3 value, bool edge_is_new, inout bool uses_edge) {
  vec3 corner = uses_edge ? t.edge : t.face, other = uses_edge ? t.face : t.edge;
  if (edge_is_new == uses_edge && are_in_line(t.first, corner, t.last) && !are_in_line(t.first, other, t.last)) {
    uses_edge = !uses_edge;
    corner = other;
  }
  if (are_in_line(t.first, corner, t.last)) return vec3(on_edge(t.first, t.last, value));
  vec2 steps = in_triangle(t.first, corner, t.last, value);
  return uses_edge ? steps.xyy : steps.xxy;
}

// How far along each of the path's three steps a colour lies, or NOWHERE.
vec3 in_tetrahedron(Tetrahedron t, vec3 value, bool edge_is_new, inout bool uses_edge) {
  vec3 a = t.edge - t.first, b = t.face - t.edge, c = t.last - t.face;
  float whole = dot(a, cross(b, c));
  if (abs(whole) <= LEAST_SINE * length(a) * length(b) * length(c))
    return in_flat_tetrahedron(t, value, edge_is_new, uses_edge);
  vec2 of_first = volume_over(t.last, t.face, t.edge, value), of_edge = volume_over(t.first, t.face, t.last, value);
  vec2 of_face = volume_over(t.last, t.edge, t.first, value), of_last = volume_over(t.first, t.edge, t.face, value);
  bool is_held = is_inside(of_first, whole) && is_inside(of_edge, whole) && is_inside(of_face, whole) &&
                 is_inside(of_last, whole);
  return is_held ? vec3(whole - of_first.x, of_face.x + of_last.x, of_last.x) / whole : NOWHERE;
}

// The axes of each path, in the order of trial. Each shares a corner with the one before.
const ivec3 PATHS[6] = {{0, 1, 2}, {1, 0, 2}, {1, 2, 0}, {2, 1, 0}, {2, 0, 1}, {0, 2, 1}};

// Whether a cell holds a colour, and if so where.
bool find_in_cell(Table cube, int cell, vec3 value, out vec3 place) {
  ivec3 by = strides_of(cube.size);
  vec3 first = entry(cube, cell).rgb, last = entry(cube, cell + by.r + by.g + by.b).rgb;
  bool uses_edge = false;
  for (int i = 0; i < 6; i++) {
    ivec3 axes = PATHS[i];
    int edge = cell + by[axes.x];
    Tetrahedron t = Tetrahedron(first, entry(cube, edge).rgb, entry(cube, edge + by[axes.y]).rgb, last);
    vec3 steps = in_tetrahedron(t, value, i % 2 == 1, uses_edge);
    if (steps.z > NOWHERE.z) {
      place = mat3(1)[axes.x] * steps.x + mat3(1)[axes.y] * steps.y + mat3(1)[axes.z] * steps.z;
      return true;
    }
  }
  return false;
}

// The first entry of the next cell whose box holds a colour, or -1.
int next_cell(Table tree, vec3 value, inout int node) {
  while (node < tree.size) {
    vec4 low = entry(tree, 2 * node), high = entry(tree, 2 * node + 1);
    bool is_within = all(greaterThanEqual(value, low.rgb)) && all(lessThanEqual(value, high.rgb));
    node += is_within ? 1 : int(low.w);
    if (is_within && high.w >= 0.0) return int(high.w);
  }
  return -1;
}

// The table has a border and a tree: see bindings/ocio/table.h. A colour that no cell holds gives black.
vec3 back_through_cube(Table table, vec3 value) {
  Table cube = Table(table.first, table.size + 2);
  int cube_texels = cube.size * cube.size * cube.size;
  Table tree = Table(table.first + cube_texels, int(entry(table, cube_texels).w));
  value = within_unit(value);
  int node = 0, cell;
  vec3 place;
  do {
    cell = next_cell(tree, value, node);
  } while (cell >= 0 && !find_in_cell(cube, cell, value, place));
  if (cell < 0) return vec3(0);
  vec3 corner = vec3(cell / strides_of(cube.size) % cube.size - 1);
  return clamp((corner + place) / float(table.size - 1), 0.0, 1.0);
}
