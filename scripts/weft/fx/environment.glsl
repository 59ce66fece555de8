// The sky as a GGX lobe seen head-on gathers it. It walks the tree, and takes a cell whole where the lobe changes
// little across it. The cell's light counts as coming from its heading, so a sun stays in its place.
#include "environment_cube.glsl"
uniform sampler2D light, heading;
uniform float roughness;
writeonly uniform imageCube target;

// The widest that a cell may be, over its distance from the lobe's axis.
const float WIDEST = 0.35;

float lobe(float cosine, float width) {
  float spread = width * width / mix(1.0, width * width, 0.5 + 0.5 * min(cosine, 1.0));
  return max(cosine, 0.0) * spread * spread;
}

vec4 weighed(ivec2 cell, int level, vec3 normal, float width) {
  vec3 way = texelFetch(heading, cell, level).xyz;
  way = normalize(way / max(abs(way.x), max(abs(way.y), abs(way.z))));
  return lobe(dot(way, normal), width) * texelFetch(light, cell, level);
}

vec3 gathered(vec3 normal, float width) {
  int top = textureQueryLevels(light) - 1, leaves = textureSize(light, 0).x, roots = leaves >> top, level = top;
  ivec2 cell = ivec2(0);
  vec4 sum = vec4(0);
  while (level < top || cell.y < 6 * roots) {
    int side = leaves >> level, face = cell.y / side;
    float across = 2.0 / float(side);
    vec3 middle = through(face, (vec2(cell.x, cell.y - face * side) + 0.5) / float(side)).xyz;
    bool is_seen = dot(middle, normal) > -across;
    if (is_seen && level > 0 && across > WIDEST * max(distance(middle, normal), min(2.0 * width, 0.4))) {
      cell *= 2;
      level--;
      continue;
    }
    if (is_seen) sum += weighed(cell, level, normal, width);
    // Up past each cell that is the last of its four, and on to the next.
    int climb = min(findLSB(~(cell.x & cell.y)), top - level);
    cell >>= climb;
    level += climb;
    int last = level == top ? roots - 1 : 1;
    cell += (cell.x & last) == last ? ivec2(-last, 1) : ivec2(1, 0);
  }
  return sum.rgb / sum.a;
}

// A lobe narrower than a texel could fall between two, and a face of very few is too coarse to take at points.
void main() {
  ivec3 texel = ivec3(gl_GlobalInvocationID);
  int count = max(4 / weft_size.x, 1), side = count * weft_size.x;
  float width = max(roughness * roughness, 1.0 / float(side));
  vec4 sum = vec4(0);
  for (int i = 0; i < count * count; i++) {
    vec4 way = through(texel.z, (vec2(count * texel.xy + ivec2(i % count, i / count)) + 0.5) / float(side));
    sum += way.w * vec4(gathered(way.xyz, width), 1);
  }
  imageStore(target, texel, sum / sum.a);
}
