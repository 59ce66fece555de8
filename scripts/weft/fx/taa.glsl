// History is found by the camera's motion alone, and held within the colours now around the pixel.
#include "weft/color.glsl"
#include "weft/depth.glsl"
uniform sampler2D source, before, depth, last_camera;
uniform mat4 unproject;
uniform float feedback;
uniform bool fresh;

// Catmull-Rom, from nine bilinear taps, since a plain one would blur a little more in every frame.
vec4 history_at(vec2 uv) {
  vec2 at = uv * vec2(weft_size), base = floor(at - 0.5) + 0.5, t = at - base;
  vec2 first = -0.5 * t * (1.0 - t) * (1.0 - t), last = -0.5 * t * t * (1.0 - t), middle = 1.0 - first - last;
  vec2 places[] = vec2[](base - 1.0, base + t * (0.5 + t * (2.0 - 1.5 * t)) / middle, base + 2.0),
       weights[] = vec2[](first, middle, last);
  vec4 sum = vec4(0);
  for (int i = 0; i < 9; i++)
    sum += weights[i % 3].x * weights[i / 3].y *
           texture(before, vec2(places[i % 3].x, places[i / 3].y) / vec2(weft_size));
  return sum;
}

vec4 shade(vec2 uv) {
  vec4 now = finite(texelFetch(source, weft_pixel, 0)), low = now, high = now;
  float nearest = 1.0;
  for (int i = 0; i < 9; i++) {
    ivec2 at = clamp(weft_pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), weft_size - 1);
    vec4 neighbour = finite(texelFetch(source, at, 0));
    low = min(low, neighbour);
    high = max(high, neighbour);
    nearest = min(nearest, texelFetch(depth, at * textureSize(depth, 0) / weft_size, 0).r);
  }
  vec4 place = vec4(place_at(unproject, uv, nearest), 1), clip = vec4(0);
  for (int i = 0; i < 4; i++) clip += place[i] * texelFetch(last_camera, ivec2(i, 0), 0);
  vec2 then = vec2(0.5, -0.5) * clip.xy / clip.w + 0.5;
  if (fresh || !(clip.w > 0.0) || then != clamp(then, 0.0, 1.0)) return now;
  vec4 old = clamp(history_at(then), low, high);
  // Light above white counts for less, so that one bright sample does not flicker.
  vec2 shares = vec2(1.0 - feedback, feedback) / max(vec2(luminance(now.rgb), luminance(old.rgb)), 1.0);
  return (shares.x * now + shares.y * old) / (shares.x + shares.y);
}
