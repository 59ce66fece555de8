// The filter lies along the source's axes, and widens along each by how much that one shrinks.
#include "../media/kernels.glsl"

uniform sampler2D source;
uniform mat3 back;   // from the result's pixels to the source's
uniform vec4 beyond; // the colour outside the picture

#ifdef LEVELS
uniform sampler2D levels;
ivec2 size_of(int level) { return textureSize(levels, level); }
vec4 texel(ivec2 at, int level) {
  return level == 0 ? texelFetch(source, at, 0) : texelFetch(levels, at, level);
}
#else
const int LEVELS = 1;
ivec2 size_of(int level) { return textureSize(source, 0); }
vec4 texel(ivec2 at, int level) { return texelFetch(source, at, 0); }
#endif

// GLSL leaves the remainder of a negative number undefined.
ivec2 wrapped(ivec2 at, ivec2 period) {
  return mix(abs(at) % period, period - 1 - abs(at + 1) % period, lessThan(at, ivec2(0)));
}

vec4 fetch(ivec2 at, int level, ivec2 size) {
#if defined(CLAMP)
  return texel(clamp(at, ivec2(0), size - 1), level);
#elif defined(REPEAT)
  return texel(wrapped(at, size), level);
#elif defined(MIRROR)
  at = wrapped(at, 2 * size);
  return texel(min(at, 2 * size - 1 - at), level);
#else
  return all(lessThan(uvec2(at), uvec2(size))) ? texel(at, level) : beyond;
#endif
}

// `centre` counts from the middle of the first pixel.
vec4 filtered(vec2 centre, vec2 stretch, int level) {
  ivec2 size = size_of(level), first = ivec2(ceil(centre - RADIUS * stretch)),
        last = ivec2(floor(centre + RADIUS * stretch));
  // Along an axis that lands on a pixel and does not shrink, that pixel is all: its neighbours' weights
  // would only be nearly zero, and would let a NaN through.
  bvec2 is_exact = lessThan(max(stretch - 1.0, abs(centre - round(centre))), vec2(1e-5));
  first = mix(first, ivec2(round(centre)), is_exact);
  last = mix(last, first, is_exact);
  if (all(is_exact)) return fetch(first, level, size);
#ifdef TRANSPARENT
  if (any(lessThan(last, ivec2(0))) || any(greaterThanEqual(first, size))) return beyond;
#endif
  vec4 sum = vec4(0);
  float total = 0.0;
  for (int x = first.x; x <= last.x; x++) {
    float across = weight(abs(float(x) - centre.x) / stretch.x);
    for (int y = first.y; y <= last.y; y++) {
      float share = across * weight(abs(float(y) - centre.y) / stretch.y);
      sum += share * fetch(ivec2(x, y), level, size);
      total += share;
    }
  }
  return sum / total;
}

vec4 shade(vec2 uv) {
  vec3 mapped = back * vec3(vec2(weft_pixel) + 0.5, 1);
  vec2 place = mapped.z == 1.0 ? mapped.xy : mapped.xy / mapped.z;
  // Behind the viewer, or so far off that floats no longer tell pixels apart.
  if (!(mapped.z > 0.0 && max(abs(place.x), abs(place.y)) < 16777216.0)) return beyond;
#ifdef NEAREST
  return fetch(ivec2(floor(place)), 0, size_of(0));
#else
  vec2 along_x = (back[0].xy - place * back[0].z) / mapped.z;
  vec2 along_y = (back[1].xy - place * back[1].z) / mapped.z;
  vec2 shrinking = sqrt(along_x * along_x + along_y * along_y);
  vec2 stretch = max(shrinking, 1.0), scale = vec2(1);
  int level = 0;
  while (level < LEVELS - 1 && stretch.x * stretch.y > float(MOST_SHRINKING)) {
    scale = vec2(size_of(++level)) / vec2(size_of(0));
    stretch = max(shrinking * scale, 1.0);
  }
  // Only a picture that has shrunk to a speck is still too large here.
  stretch = min(stretch, float(MOST_SHRINKING));
  stretch /= sqrt(max(stretch.x * stretch.y / float(MOST_SHRINKING), 1.0));
  return filtered(place * scale - 0.5, max(stretch, 1.0), level);
#endif
}
