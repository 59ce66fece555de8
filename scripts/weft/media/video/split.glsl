// A frame's planes as upright images, with each sample as its code over the highest code.
#include "frame.glsl"

writeonly uniform image2D luma;
#if HAS_CHROMA
writeonly uniform image2D chroma;
#endif
#if HAS_ALPHA
writeonly uniform image2D alpha;
#endif

ivec4 parts[4] = frame.parts;

float value(int part, ivec2 pixel, ivec2 size) {
  ivec2 at = ivec2(TURN[0]) * pixel.x + ivec2(TURN[1]) * pixel.y +
             ivec2(lessThan(TURN[0] + TURN[1], vec2(0))) * (size - 1);
  return float(stored(parts[part], at)) / float((1 << DEPTH) - 1);
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID);
  imageStore(luma, pixel, vec4(value(0, pixel, STORED_SIZE)));
#if HAS_CHROMA
  if (all(lessThan(pixel, imageSize(chroma))))
    imageStore(chroma, pixel, vec4(value(1, pixel, CHROMA_SIZE), value(2, pixel, CHROMA_SIZE), 0, 1));
#endif
#if HAS_ALPHA
  imageStore(alpha, pixel, vec4(value(3, pixel, STORED_SIZE)));
#endif
}
