// One pose's positions, normals and tangents: morphed, and then skinned.
#include "spans.glsl"

readonly buffer RestPosition { float at[]; } rest_position;
readonly buffer RestNormal { float at[]; } rest_normal;
readonly buffer RestTangent { vec4 at[]; } rest_tangent;
writeonly buffer PosedPosition { float at[]; } posed_position;
writeonly buffer PosedNormal { float at[]; } posed_normal;
writeonly buffer PosedTangent { vec4 at[]; } posed_tangent;

#if REMEMBERS
readonly buffer Before { float at[]; } before;
writeonly buffer Previous { float at[]; } previous;
uniform bool is_first;
#endif

#define VECTOR(floats, first) vec3(floats.at[first], floats.at[(first) + 1u], floats.at[(first) + 2u])

struct Vertex { vec3 position, normal; vec4 tangent; };

// A joint that is scaled to nothing leaves no direction, and a NaN would spread.
vec3 unit_or(vec3 direction, vec3 fallback) {
  float largest = max(max(abs(direction.x), abs(direction.y)), abs(direction.z));
  return largest > 1e-30 ? normalize(direction / largest) : fallback;
}

#if MORPH_FLOATS
void morph(inout Vertex vertex, uint index, Span span) {
  for (uint target = 0u; target < span.targets; target++) {
    float weight = weight_of(span, target);
    if (weight == 0.0) continue;
    uint first = deltas_of(span, target, index);
    vertex.position += weight * VECTOR(morphs, first);
    vertex.normal += weight * VECTOR(morphs, first + 3u);
    vertex.tangent.xyz += weight * VECTOR(morphs, first + 6u);
  }
}
#endif

#if INFLUENCES
readonly buffer VertexJoints { uvec4 at[]; } vertex_joints;
readonly buffer VertexWeights { vec4 at[]; } vertex_weights;
readonly buffer Joints { mat4 at[]; } joints;
uniform uint first_joint;  // of this pose, among its crowd's

mat4x3 blend_of(uint index, uint first) {
  mat4x3 blend = mat4x3(0);
  for (uint set = index * (INFLUENCES / 4); set < (index + 1u) * (INFLUENCES / 4); set++) {
    uvec4 which = vertex_joints.at[set] + first;
    vec4 weights = vertex_weights.at[set];
    if (weights.x != 0.0) blend += weights.x * mat4x3(joints.at[which.x]);
    if (weights.y != 0.0) blend += weights.y * mat4x3(joints.at[which.y]);
    if (weights.z != 0.0) blend += weights.z * mat4x3(joints.at[which.z]);
    if (weights.w != 0.0) blend += weights.w * mat4x3(joints.at[which.w]);
  }
  return blend;
}

// The cofactors are the inverse transpose times the determinant, and exist even where that is 0.
void skin(inout Vertex vertex, mat4x3 blend) {
  mat3 cofactors = mat3(cross(blend[1], blend[2]), cross(blend[2], blend[0]), cross(blend[0], blend[1]));
  float hand = dot(blend[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
  vertex.position = blend * vec4(vertex.position, 1);
  vertex.normal = hand * (cofactors * vertex.normal);
  vertex.tangent = vec4(mat3(blend) * vertex.tangent.xyz, hand * vertex.tangent.w);
}
#endif

Vertex deformed(Vertex rest, uint index, Span span) {
  Vertex vertex = rest;
#if MORPH_FLOATS
  morph(vertex, index, span);
#endif
#if INFLUENCES
  if (span.first_joint != NO_SKIN) skin(vertex, blend_of(index, first_joint + span.first_joint));
#endif
  vertex.normal = unit_or(vertex.normal, rest.normal);
  vertex.tangent.xyz = unit_or(vertex.tangent.xyz, rest.tangent.xyz);
  return vertex;
}

void main() {
  uint index = own_index(), first = 3u * index;
  if (index >= count) return;
  Vertex vertex = Vertex(VECTOR(rest_position, first), VECTOR(rest_normal, first), rest_tangent.at[index]);
  Span span = span_of(index);
  if (span.vertex_count > 0u) vertex = deformed(vertex, index, span);
  for (uint axis = 0u; axis < 3u; axis++) {
    posed_position.at[first + axis] = vertex.position[axis];
    posed_normal.at[first + axis] = vertex.normal[axis];
#if REMEMBERS
    previous.at[first + axis] = is_first ? vertex.position[axis] : before.at[first + axis];
#endif
  }
  posed_tangent.at[index] = vertex.tangent;
}
