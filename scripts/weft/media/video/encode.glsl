// Light as a video's planes: Y'CbCr of limited range, with chroma sited on the left.
//
// A thread makes four chroma samples in a row and the luma under them, which are whole words of every plane.
// Planes and their rows start on a word. The header and the ends of rows are not written, nor read by anyone.
#extension GL_EXT_control_flow_attributes : require

// lavapipe loads from a storage image in half the time that it fetches from a sampler.
#if STORAGE
readonly uniform image2D source;
#define LIGHT(at) imageLoad(source, at)
#else
uniform sampler2D source;
#define LIGHT(at) texelFetch(source, at, 0)
#endif

writeonly buffer Frame { uint words[]; } frame;

const ivec2 SPAN = ivec2(1) << SHIFT;
const int SAMPLE_BYTES = DEPTH > 8 ? 2 : 1;
const float UNIT = float(1 << (DEPTH - 8));

vec4 signal(ivec2 at) {
  vec4 c = LIGHT(clamp(at, ivec2(0), STORED_SIZE - 1));
  CONVERT
  return mix(vec4(0.0), min(c, 1.0), greaterThan(c, vec4(0.0)));
}

// Stores four samples that lie side by side in a plane, from `at.x` samples into its row.
void put(uvec4 part, ivec2 at, vec4 samples) {
  ivec4 codes = ivec4(roundEven(samples)) << part.w;
  int across = int(part.y) >> 2, word = at.x * SAMPLE_BYTES >> 2;
  int index = (int(part.x) >> 2) + at.y * across + word;
  if (word >= across) return;
#if DEPTH > 8
  frame.words[index] = codes.x | codes.y << 16;
  if (word + 1 < across) frame.words[index + 1] = codes.z | codes.w << 16;
#else
  frame.words[index] = codes.x | codes.y << 8 | codes.z << 16 | codes.w << 24;
#endif
}

void put_chroma(ivec2 at, vec4 blue, vec4 red) {
  if (PART2.z == SAMPLE_BYTES) {
    put(PART2, at, blue);
    put(PART3, at, red);
    return;
  }
  vec4 first = PART2.x < PART3.x ? blue : red, second = PART2.x < PART3.x ? red : blue;
  put(PART2, ivec2(2 * at.x, at.y), vec4(first.xy, second.xy).xzyw);
  put(PART2, ivec2(2 * at.x + 4, at.y), vec4(first.zw, second.zw).xzyw);
}

// Stores the luma and alpha of a thread's row, and adds its colour differences to the four chroma samples.
void encode_row(ivec2 start, inout vec4 blue, inout vec4 red) {
  vec4 lumas = vec4(0.0), alphas = vec4(0.0);
  [[unroll]] for (int x = 1 - SPAN.x; x < 4 * SPAN.x; x++) {
    vec4 c = signal(start + ivec2(x, 0));
    float luma = dot(c.rgb, vec3(LUMA.x, 1.0 - LUMA.x - LUMA.y, LUMA.y));
    vec4 weights = vec4(max(SPAN.x - abs(x - SPAN.x * ivec4(0, 1, 2, 3)), 0));
    blue += weights * (c.b - luma);
    red += weights * (c.r - luma);
    lumas = vec4(lumas.yzw, luma);
    alphas = vec4(alphas.yzw, c.a);
    if (x > 0 && (x & 3) == 3 && start.y < STORED_SIZE.y) {
      put(PART1, start + ivec2(x - 3, 0), 16.0 * UNIT + 219.0 * UNIT * lumas);
      if (ALPHA) put(PART4, start + ivec2(x - 3, 0), float((1 << DEPTH) - 1) * alphas);
    }
  }
}

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID) * ivec2(4, 1);
  vec4 blue = vec4(0.0), red = vec4(0.0);
  [[unroll]] for (int y = 0; y < SPAN.y; y++) encode_row(at * SPAN + ivec2(0, y), blue, red);
  const vec2 scale = 112.0 * UNIT / (1.0 - LUMA) / float(SPAN.x * SPAN.x * SPAN.y);
  put_chroma(at, 128.0 * UNIT + scale.y * blue, 128.0 * UNIT + scale.x * red);
}
