// The nodes that an animation moves. The first stands for the world.

// A place that is fixed to a link.
struct Anchor { mat4 offset; uint link; };

struct Link {
  Anchor above;
  vec4 translation, rotation, scale;  // at rest
  uvec4 tracks[3];                    // of those three
};

readonly buffer Links { Link at[]; } links;
uniform uint link_count;
