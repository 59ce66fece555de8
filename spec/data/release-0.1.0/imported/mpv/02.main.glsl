#include "hook.glsl"
layout(local_size_x = 1, local_size_y = 1) in;
writeonly uniform image2D out_image;
uniform ivec2 hook_size;
coherent buffer state { float frames; };
#define state_raw state
#define state_pos hook_place
#define state_size vec2(textureSize(state, 0))
#define state_pt (1.0 / state_size)
#define state_off vec2(0)
#define state_mul 1.0
#define state_rot mat2(1)
#define state_map(id) ((vec2(id) + 0.5) / vec2(hook_size))
#define state_tex(place) textureLod(state, place, 0.0)
#define state_texOff(offset) textureLod(state, hook_place + vec2(offset) / state_size, 0.0)
#define state_gather(place, channel) textureGather(state, place, channel)
#include "02.glsl"
void main() { hook_place = (vec2(gl_GlobalInvocationID) + 0.5) / vec2(hook_size); hook(); }
