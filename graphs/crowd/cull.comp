// Flags each person who may be seen. It must never drop one who is, so every doubt counts for the person.
#include "people.glsl"

layout(local_size_x = GROUP) in;

readonly buffer People { Person all[]; } people;
writeonly buffer Seen { uint flags[]; } seen;

#ifdef FRUSTUM
uniform mat4 camera;

// A corner of the box around all that the person can reach, in clip space.
vec4 corner_of(Person person, int corner) {
  vec3 reach = person.height * vec3(RADIUS, 0.5 + 0.5 * HOP, RADIUS);
  vec3 side = 2.0 * vec3(corner & 1, corner >> 1 & 1, corner >> 2) - 1.0;
  return camera * vec4(person.feet + vec3(0, reach.y, 0) + side * (reach + 0.01), 1);
}

// A box is outside if all its corners are beyond the same plane.
bool is_outside(Person person) {
  vec3 low = vec3(-1), high = vec3(-1);
  for (int corner = 0; corner < 8; corner++) {
    vec4 clip = corner_of(person, corner);
    low = max(low, vec3(clip.xy + clip.w, clip.z));
    high = max(high, clip.w - clip.xyz);
  }
  return any(lessThan(min(low, high), vec3(0)));
}
#endif

#ifdef OCCLUSION
// Each texel has the farthest depth of all that lies in its share of the picture, whatever the size of its mip.
uniform sampler2D pyramid;

float farthest_within(vec2 from, vec2 to) {
  // Half a pixel more is room for the rasterizer's rounding.
  vec2 size = vec2(textureSize(pyramid, 0)), pixels = (to - from) * size + 1.0;
  int mip = clamp(int(log2(max(pixels.x, pixels.y))) - 1, 0, textureQueryLevels(pyramid) - 1);
  vec2 texels = vec2(max(textureSize(pyramid, 0) >> mip, 1));
  ivec2 first = ivec2(clamp((from - 0.5 / size) * texels, vec2(0), texels - 1.0));
  ivec2 last = ivec2(clamp((to + 0.5 / size) * texels, vec2(0), texels - 1.0));
  float farthest = 0.0;
  for (int y = first.y; y <= last.y; y++)
    for (int x = first.x; x <= last.x; x++) farthest = max(farthest, texelFetch(pyramid, ivec2(x, y), mip).r);
  return farthest;
}

// A box is hidden if its nearest corner is behind all that was drawn where it would be.
bool is_hidden(Person person) {
  vec3 low = vec3(1e9), high = vec3(-1e9);
  for (int corner = 0; corner < 8; corner++) {
    vec4 clip = corner_of(person, corner);
    // One that reaches past the near plane has no outline to test.
    if (clip.z <= 0.0) return false;
    vec3 place = vec3(0.5, -0.5, 1) * clip.xyz / clip.w + vec3(0.5, 0.5, 0);
    low = min(low, place);
    high = max(high, place);
  }
  return low.z - 1e-6 > farthest_within(low.xy, high.xy);
}
#endif

void main() {
  uint id = gl_GlobalInvocationID.x;
  if (id >= people.all.length()) return;
  bool is_seen = true;
#ifdef FRUSTUM
  is_seen = !is_outside(people.all[id]);
#endif
#ifdef OCCLUSION
  is_seen = is_seen && !is_hidden(people.all[id]);
#endif
  seen.flags[id] = uint(is_seen);
}
