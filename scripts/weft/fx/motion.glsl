// How near each pixel is, and how it has moved: see motion.lua. The images may be of any size.
#include "finite.glsl"
#include "weft/camera.glsl"
#include "weft/depth.glsl"

vec4 under(sampler2D image, ivec2 pixel) {
  return texelFetch(image, ivec2((vec2(pixel) + 0.5) * (vec2(textureSize(image, 0)) / vec2(weft_size))), 0);
}

#ifdef DEPTH
uniform sampler2D depth;
uniform float far_depth;
#endif

// From 0, where nothing is drawn, to 1 at the near plane.
float closeness(ivec2 pixel) {
#ifdef DEPTH
  float z = under(depth, pixel).r;
  if (weft_is_depth(z)) return abs(z - far_depth);
#endif
  return 0.0;
}

#ifdef VELOCITY
uniform sampler2D velocity;
#endif

// A NaN or an infinity if there is none.
vec2 drawn_velocity(ivec2 pixel) {
#ifdef VELOCITY
  return under(velocity, pixel).xy;
#else
  return vec2(uintBitsToFloat(0x7f800000u));
#endif
}

#ifdef CAMERA
uniform mat4 reprojection;
uniform vec2 jitter;
#endif

// The sky has no velocity drawn, yet moves as the camera turns. No step is longer than a few pictures.
vec2 velocity_of(ivec2 pixel, float close) {
  vec2 drawn = drawn_velocity(pixel);
  bool is_known = is_finite(drawn.xyxy);
#ifdef CAMERA
  if (!is_known || close == 0.0 && drawn == vec2(0)) {
    vec2 uv = (vec2(pixel) + 0.5) / vec2(weft_size);
    return weft_motion_since(reprojection * weft_picture_to_clip(uv, abs(close - far_depth)), uv - jitter);
  }
#endif
  return is_known ? drawn / max(0.25 * max(abs(drawn.x), abs(drawn.y)), 1.0) : vec2(0);
}
