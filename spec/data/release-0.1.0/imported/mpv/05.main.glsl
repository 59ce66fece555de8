#include "hook.glsl"
ivec2 hook_size = weft_size;
out vec4 hook_color;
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
uniform sampler2D hook_shifted;
#define shifted_raw hook_shifted
#define shifted_pos hook_place
#define shifted_size vec2(textureSize(hook_shifted, 0))
#define shifted_pt (1.0 / shifted_size)
#define shifted_off vec2(0)
#define shifted_mul 1.0
#define shifted_rot mat2(1)
#define shifted_map(id) ((vec2(id) + 0.5) / vec2(hook_size))
#define shifted_tex(place) textureLod(hook_shifted, place, 0.0)
#define shifted_texOff(offset) textureLod(hook_shifted, hook_place + vec2(offset) / shifted_size, 0.0)
#define shifted_gather(place, channel) textureGather(hook_shifted, place, channel)
uniform sampler2D hook_counted;
#define counted_raw hook_counted
#define counted_pos hook_place
#define counted_size vec2(textureSize(hook_counted, 0))
#define counted_pt (1.0 / counted_size)
#define counted_off vec2(0)
#define counted_mul 1.0
#define counted_rot mat2(1)
#define counted_map(id) ((vec2(id) + 0.5) / vec2(hook_size))
#define counted_tex(place) textureLod(hook_counted, place, 0.0)
#define counted_texOff(offset) textureLod(hook_counted, hook_place + vec2(offset) / counted_size, 0.0)
#define counted_gather(place, channel) textureGather(hook_counted, place, channel)
uniform sampler2D GAINS;
#define GAINS_raw GAINS
#define GAINS_pos hook_place
#define GAINS_size vec2(textureSize(GAINS, 0))
#define GAINS_pt (1.0 / GAINS_size)
#define GAINS_off vec2(0)
#define GAINS_mul 1.0
#define GAINS_rot mat2(1)
#define GAINS_map(id) ((vec2(id) + 0.5) / vec2(hook_size))
#define GAINS_tex(place) textureLod(GAINS, place, 0.0)
#define GAINS_texOff(offset) textureLod(GAINS, hook_place + vec2(offset) / GAINS_size, 0.0)
#define GAINS_gather(place, channel) textureGather(GAINS, place, channel)
#define OUTPUT_raw hook_HOOKED
#define OUTPUT_pos hook_place
#define OUTPUT_size vec2(textureSize(hook_HOOKED, 0))
#define OUTPUT_pt (1.0 / OUTPUT_size)
#define OUTPUT_off vec2(0)
#define OUTPUT_mul 1.0
#define OUTPUT_rot mat2(1)
#define OUTPUT_map(id) ((vec2(id) + 0.5) / vec2(hook_size))
#define OUTPUT_tex(place) textureLod(hook_HOOKED, place, 0.0)
#define OUTPUT_texOff(offset) textureLod(hook_HOOKED, hook_place + vec2(offset) / OUTPUT_size, 0.0)
#define OUTPUT_gather(place, channel) textureGather(hook_HOOKED, place, channel)
#include "05.glsl"
void main() { hook_place = gl_FragCoord.xy / vec2(hook_size); hook_color = hook(); }
