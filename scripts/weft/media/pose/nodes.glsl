// For each member of a crowd, each link's matrix in the space of the link above it.
#include "keys.glsl"
#include "links.glsl"

layout(local_size_x = 64) in;
writeonly buffer Nodes { mat4 at[]; } nodes;

vec3 vector_at(Track track, float time, vec3 rest) {
  if (track.count == 0u) return rest;
  Place place = locate(track, time);
  return vec3(number_at(track, place, 3u, 0u), number_at(track, place, 3u, 1u),
              number_at(track, place, 3u, 2u));
}

vec4 unit(vec4 q) { return dot(q, q) > 0.0 ? normalize(q) : vec4(0, 0, 0, 1); }

vec4 quaternion_at(Track track, Place place) {
  return unit(vec4(number_at(track, place, 4u, 0u), number_at(track, place, 4u, 1u),
                   number_at(track, place, 4u, 2u), number_at(track, place, 4u, 3u)));
}

// Nothing is divided by a sine, of which a device may know few digits. Below 2 degrees, a chord is as good.
vec4 slerp(vec4 from, vec4 to, float t) {
  float cosine = dot(from, to);
  to = cosine < 0.0 ? -to : to;
  vec4 across = to - abs(cosine) * from;
  float sine = length(across);
  if (sine < 0.02) return mix(from, to, t);
  // An arctangent may be 1e-5 out, which a long chain of joints would show. One step of Newton's mends that.
  float whole = atan(sine, abs(cosine));
  float angle = t * (whole + sine * cos(whole) - abs(cosine) * sin(whole));
  return cos(angle) * from + sin(angle) / sine * across;
}

vec4 rotation_at(Track track, float time, vec4 rest) {
  if (track.count == 0u) return unit(rest);
  Place place = locate(track, time);
  if (track.interpolation == CUBIC || place.fraction == 0.0) return quaternion_at(track, place);
  vec4 from = quaternion_at(track, Place(place.key, 0.0, 0.0));
  return slerp(from, quaternion_at(track, Place(place.key + 1u, 0.0, 0.0)), place.fraction);
}

mat3 turn_by(vec4 q) {
  vec3 k = 2.0 / dot(q, q) * q.xyz;
  return mat3(1.0 - k.y * q.y - k.z * q.z, k.x * q.y + k.z * q.w, k.x * q.z - k.y * q.w,
              k.x * q.y - k.z * q.w, 1.0 - k.x * q.x - k.z * q.z, k.y * q.z + k.x * q.w,
              k.x * q.z + k.y * q.w, k.y * q.z - k.x * q.w, 1.0 - k.x * q.x - k.y * q.y);
}

Track track_of(uvec4 words) { return Track(words.x, words.y, words.z, words.w); }

void main() {
  uint index = gl_GlobalInvocationID.x, member = gl_GlobalInvocationID.y;
  if (index >= link_count) return;
  Link link = links.at[index];
  float time = times[member];
  vec3 translation = vector_at(track_of(link.tracks[0]), time, link.translation.xyz);
  mat3 turn = turn_by(rotation_at(track_of(link.tracks[1]), time, link.rotation));
  vec3 scale = vector_at(track_of(link.tracks[2]), time, link.scale.xyz);
  mat4 own = mat4(scale.x * turn[0], 0, scale.y * turn[1], 0, scale.z * turn[2], 0, translation, 1);
  nodes.at[member * link_count + index] = link.above.offset * own;
}
