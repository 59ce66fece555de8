// The pixel is the mean along its own smear, but for what passes in front of it. That is laid over it, each tap
// by the share of the time that it spends here. A walk takes every pixel on its way, so no light is stepped over.
#include "smear_pair.glsl"
uniform sampler2D source, smears, ways;

struct Layer {
  vec4 light;
  float cover;
};

// In steps of a whole pixel along x or y.
float span_of(vec2 smear) { return max(abs(smear.x), abs(smear.y)); }

// The share of its time that something with a smear of this span spends so many steps from its middle.
float share(float span, int steps) {
  span = max(span, 1.0);
  return clamp(0.5 * span + 0.5 - abs(float(steps)), 0.0, 1.0) / span;
}

// What moves alike is one layer. Where depth does not tell, the faster is in front.
bool passes_before(vec4 tap, vec4 own) {
  return distance(tap.xy, own.xy) > 0.5 && (tap.z == own.z ? length(tap.xy) > length(own.xy) : tap.z > own.z);
}

// A step lands between two pixels. This gives one of them, and its share.
ivec2 beside(vec2 stride, int steps, int which, out float part) {
  vec2 offset = float(steps) * stride, below = floor(offset), past = offset - below;
  part = which == 0 ? 1.0 - past.x - past.y : past.x + past.y;
  return weft_pixel + ivec2(below) + which * ivec2(greaterThan(past, vec2(0)));
}

// One step along a smear. A quotient might not come to exactly 1.
vec2 stride_of(vec2 smear) {
  return abs(smear.x) >= abs(smear.y) ? vec2(1, smear.y / smear.x) : vec2(smear.x / smear.y, 1);
}

// Its w is 0 if the pixel has nothing to give.
vec4 smear_at(ivec2 pixel) {
  return pixel == clamp(pixel, ivec2(0), weft_size - 1) ? texelFetch(smears, pixel, 0) : vec4(0);
}

void add(inout Layer layer, ivec2 pixel, float weight) {
  layer.light += weight * texelFetch(source, pixel, 0);
  layer.cover += weight;
}

vec4 own_mean(vec4 own) {
  float span = span_of(own.xy), part;
  if (span <= 1.0) return texelFetch(source, weft_pixel, 0);
  Layer layer = Layer(vec4(0), 0.0);
  vec2 stride = stride_of(own.xy);
  int reach = int(ceil(0.5 * span - 0.5));
  for (int i = -2 * reach; i <= 2 * reach + 1; i++) {
    ivec2 at = beside(stride, i >> 1, i & 1, part);
    if (part == 0.0) continue;
    vec4 tap = smear_at(at);
    if (tap.w > 0.0 && !passes_before(tap, own)) add(layer, at, part * share(span, i >> 1));
  }
  return layer.light / layer.cover;
}

// Adds what comes along `way`, and not more nearly along `rival`.
void add_passers(inout Layer layer, vec4 own, vec2 way, vec2 rival) {
  float span = span_of(way), part;
  if (span <= 1.0) return;
  vec2 stride = stride_of(way);
  int reach = int(ceil(0.5 * span - 0.5));
  for (int i = -2 * reach; i <= 2 * reach + 1; i++) {
    ivec2 at = beside(stride, i >> 1, i & 1, part);
    if (part == 0.0) continue;
    vec4 tap = smear_at(at);
    if (tap.w == 0.0 || !passes_before(tap, own)) continue;
    if (rival == vec2(0) || across(tap.xy, way) < across(tap.xy, rival))
      add(layer, at, part * share(abs(dot(tap.xy, stride)) / dot(stride, stride), i >> 1));
  }
}

vec4 shade(vec2 uv) {
  vec4 own = texelFetch(smears, weft_pixel, 0), pair = texelFetch(ways, weft_pixel / TILE, 0);
  if (own.w == 0.0) return texelFetch(source, weft_pixel, 0);
  vec2 second = across(pair.zw, pair.xy) > 1.0 ? pair.zw : vec2(0);
  Layer front = Layer(vec4(0), 0.0);
  add_passers(front, own, pair.xy, second);
  add_passers(front, own, second, pair.xy);
  return front.light / max(front.cover, 1.0) + max(1.0 - front.cover, 0.0) * own_mean(own);
}
