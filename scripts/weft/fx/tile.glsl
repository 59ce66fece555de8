// A workgroup reads a tile of the source. With so many texels for each thread, what the threads then have to
// combine costs little. effect.tiles has the same sizes.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 16, local_size_y = 8) in;
uniform sampler2D source;

const ivec2 TILE = ivec2(TILE_WIDTH, 64), GROUP = ivec2(gl_WorkGroupSize);
const uint THREADS = GROUP.x * GROUP.y;

// This thread's texels are a workgroup apart, from `first` up to `last` at most.
ivec2 first = ivec2(gl_WorkGroupID) * TILE + ivec2(gl_LocalInvocationID);
ivec2 last = min(ivec2(gl_WorkGroupID + 1u) * TILE, textureSize(source, 0)) - 1;
