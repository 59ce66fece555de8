// History is found by the motion of the nearest surface around the pixel, so that an edge goes with what is in
// front, and is held within the colours that are now around it.
#include "motion.glsl"
#include "weft/color.glsl"
uniform sampler2D source, before;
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

ivec2 neighbour(int i) { return clamp(weft_pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), weft_size - 1); }

// With no depth, what is fastest counts as nearest.
float rank(ivec2 pixel) {
#ifdef DEPTH
  return closeness(pixel);
#else
  return length(velocity_of(pixel, 0.0));
#endif
}

vec2 leading_velocity() {
  ivec2 leader = weft_pixel;
  float highest = -1.0;
  for (int i = 0; i < 9; i++) {
    ivec2 at = neighbour((i + 4) % 9); // the pixel's own comes first, and so wins a tie
    float own = rank(at);
    if (own <= highest) continue;
#ifdef VELOCITY
    if (!is_finite(drawn_velocity(at).xyxy)) continue;
#endif
    highest = own;
    leader = at;
  }
  return velocity_of(leader, closeness(leader));
}

vec4 blend(vec4 now, vec4 old) {
  vec2 shares = vec2(1.0 - feedback, feedback);
#ifdef HALVES
  // Light above white counts for less, so that one bright sample does not flicker. That loses some of it.
  shares /= max(vec2(luminance(now.rgb), luminance(old.rgb)), 1.0);
#endif
  return (shares.x * now + shares.y * old) / (shares.x + shares.y);
}

vec4 shade(vec2 uv) {
  vec4 low = vec4(3e38), high = -low, sum = vec4(0);
  float count = 0.0;
  for (int i = 0; i < 9; i++) {
    vec4 color = texelFetch(source, neighbour(i), 0);
    if (!is_finite(color)) continue;
    low = min(low, color);
    high = max(high, color);
    sum += color / 9.0;
    count++;
  }
  if (count == 0.0) return vec4(0);
  vec4 now = texelFetch(source, weft_pixel, 0);
  if (!is_finite(now)) now = sum * (9.0 / count);
  vec2 then = uv - leading_velocity();
  if (fresh || then != clamp(then, 0.0, 1.0)) return now;
  vec4 old = history_at(then);
  return is_finite(old) ? blend(now, clamp(old, low, high)) : now;
}
