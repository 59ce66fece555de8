// Where joints or parts are in the world, for some members of a crowd. Each thread walks up the hierarchy
// from its own, so none waits for another.
#include "links.glsl"

layout(local_size_x = 64) in;
readonly buffer Nodes { mat4 at[]; } nodes;
readonly buffer Anchors { Anchor at[]; } anchors;
writeonly buffer Worlds { mat4 at[]; } worlds;
uniform uint count, first_member;
uniform bool is_twice;  // each matrix is written as a pair

void main() {
  uint index = gl_GlobalInvocationID.x, member = gl_GlobalInvocationID.y;
  if (index >= count) return;
  mat4 world = anchors.at[index].offset;
  for (uint link = anchors.at[index].link; link != 0u; link = links.at[link].above.link)
    world = nodes.at[(first_member + member) * link_count + link] * world;
  uint place = (member * count + index) * (is_twice ? 2u : 1u);
  worlds.at[place] = world;
  if (is_twice) worlds.at[place + 1u] = world;
}
