// Light as a video's planes: Y'CbCr, its luma alone, or R'G'B' in the places of the three.
#extension GL_EXT_control_flow_attributes : require
#include "put.glsl"

// lavapipe loads from a storage image in half the time that it fetches from a sampler.
#if STORAGE
readonly uniform image2D source;
#define LIGHT(at) imageLoad(source, at)
#else
uniform sampler2D source;
#define LIGHT(at) texelFetch(source, at, 0)
#endif

const bool IS_RGB = LUMA.x == 0.0;
const float MOST = float(MOST_CODE), UNIT = float(1 << (OUT_DEPTH - 8));

// A code is BLACK + STEPS * what `separate` gives.
const vec3 BLACK = IS_RGB ? vec3(0.0) : vec3(FULL ? 0.0 : 16.0, 128.0, 128.0) * UNIT;
const vec3 STEPS = IS_RGB ? vec3(MOST)
                          : (FULL ? vec3(MOST) : vec3(219.0, 224.0, 224.0) * UNIT) * vec3(1.0, 0.5 / (1.0 - LUMA.yx));

// Luma, and how far blue and red are from it.
vec3 separate(vec3 c) {
  if (IS_RGB) return c;
  float luma = dot(c, vec3(LUMA.x, 1.0 - LUMA.x - LUMA.y, LUMA.y));
  return vec3(luma, c.br - luma);
}

// The codes reach past black, white and the primaries. This gives as much of a colour's excess as they hold, all
// in one proportion, so a display that clips shows what it would have without any.
vec3 excess(vec3 c, vec3 clipped) {
  vec3 beyond = separate(mix(clamp(c, -4.0, 4.0), vec3(0.0), isnan(c)) - clipped);
  vec3 codes = BLACK + STEPS * separate(clipped);
  vec3 room = max(mix(codes, MOST - codes, greaterThan(beyond, vec3(0.0))), 0.0);
  vec3 shares = (room + 1e-3) / max(STEPS * abs(beyond), 1e-6);
  return beyond * min(min(shares.x, shares.y), min(shares.z, 1.0));
}

vec4 signal(ivec2 at) {
  vec4 c = LIGHT(clamp(at, ivec2(0), OUT_SIZE - 1));
  CONVERT
  vec4 clipped = mix(vec4(0.0), min(c, 1.0), greaterThan(c, vec4(0.0)));
  vec4 separated = vec4(separate(clipped.rgb), clipped.a);
  if (KEEPS_EXCESS && !IS_RGB) separated.xyz += excess(c.rgb, clipped.rgb);
  return separated;
}

ivec4 nearest(vec4 codes) { return ivec4(roundEven(FULL || KEEPS_EXCESS ? clamp(codes, 0.0, MOST) : codes)); }

// Stores the luma and alpha of a thread's row, and adds its colour differences to the four chroma samples, by
// a triangle around each one's site. A row past the last stands for the last of its field.
void encode_row(ivec2 start, float share, inout vec4 blue, inout vec4 red) {
  vec4 lumas = vec4(0.0), alphas = vec4(0.0);
  int y = OUT_FIELDS && start.y >= OUT_SIZE.y ? start.y - 2 : start.y;
  [[unroll]] for (int x = 1 - SPAN.x; x < 4 * SPAN.x + (SITE.x > 0.0 ? SPAN.x - 1 : 0); x++) {
    vec4 c = signal(ivec2(start.x + x, y));
    vec4 weights = max(float(SPAN.x) - abs(vec4(x - SPAN.x * ivec4(0, 1, 2, 3)) - SITE.x), 0.0);
    blue += share * weights * c.y;
    red += share * weights * c.z;
    lumas = vec4(lumas.yzw, c.x);
    alphas = vec4(alphas.yzw, c.a);
    if (x > 0 && (x & 3) == 3 && start.y < OUT_SIZE.y) {
      put(OUT_PART1, start + ivec2(x - 3, 0), nearest(BLACK.x + STEPS.x * lumas));
      if (OUT_PART4.z > 0) put(OUT_PART4, start + ivec2(x - 3, 0), nearest(MOST * alphas));
    }
  }
}

// With fields, the rows of chroma belong to each by turns. That of the top field lies a quarter of the way
// between its two rows of luma, and that of the bottom field three quarters.
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID) * ivec2(4, 1);
  vec4 blue = vec4(0.0), red = vec4(0.0);
  int field = at.y & 1;
  [[unroll]] for (int y = 0; y < SPAN.y; y++) {
    int row = OUT_FIELDS ? 2 * at.y - field + 2 * y : at.y * SPAN.y + y;
    encode_row(ivec2(at.x * SPAN.x, row), OUT_FIELDS ? (y == field ? 1.5 : 0.5) : 1.0, blue, red);
  }
  const vec3 scale = STEPS / float(SPAN.x * SPAN.x * SPAN.y);
  if (!OUT_FIELDS || at.y < CHROMA_SIZE.y)
    put_chroma(at, nearest(BLACK.y + scale.y * blue), nearest(BLACK.z + scale.z * red));
}
