#include "hook.glsl"
ivec2 hook_size = weft_size;
uniform sampler2D hook_HOOKED;
#define HOOKED_raw hook_HOOKED
#define HOOKED_pos hook_place
#define HOOKED_size vec2(textureSize(hook_HOOKED, 0))
#define HOOKED_pt (1.0 / HOOKED_size)
#define HOOKED_off vec2(0)
#define HOOKED_mul 1.0
#define HOOKED_rot mat2(1)
#define HOOKED_map(id) ((vec2(id) + 0.5) / vec2(hook_size))
#define HOOKED_tex(place) textureLod(hook_HOOKED, place, 0.0)
#define HOOKED_texOff(offset) textureLod(hook_HOOKED, hook_place + vec2(offset) / HOOKED_size, 0.0)
#define HOOKED_gather(place, channel) textureGather(hook_HOOKED, place, channel)
#define MAIN_raw hook_HOOKED
#define MAIN_pos hook_place
#define MAIN_size vec2(textureSize(hook_HOOKED, 0))
#define MAIN_pt (1.0 / MAIN_size)
#define MAIN_off vec2(0)
#define MAIN_mul 1.0
#define MAIN_rot mat2(1)
#define MAIN_map(id) ((vec2(id) + 0.5) / vec2(hook_size))
#define MAIN_tex(place) textureLod(hook_HOOKED, place, 0.0)
#define MAIN_texOff(offset) textureLod(hook_HOOKED, hook_place + vec2(offset) / MAIN_size, 0.0)
#define MAIN_gather(place, channel) textureGather(hook_HOOKED, place, channel)
#include "03.glsl"
vec4 shade(vec2 uv) { hook_place = uv; return hook(); }
