#include "shape.glsl"
#include "weft/color.glsl"
#include "shape.glsl"

/* A comment
   of two lines. */
vec4 shade(vec2 uv) {
  return with_shape(float(weft_pixel.x + 10 * weft_pixel.y)); // And one more.
}
