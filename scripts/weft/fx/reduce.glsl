// A workgroup combines a tile of the source into one pixel.
#include "store.glsl"
#include "tile.glsl"
uniform float weight; // of each texel in a sum

// A place past the edge reads the edge again, which only a sum must leave out.
#if defined MIN || defined MAX
#ifdef MIN
#define combine min
#else
#define combine max
#endif
vec4 share(vec4 texel, bool inside) { return texel; }
#else
vec4 combine(vec4 a, vec4 b) { return a + b; }
vec4 share(vec4 texel, bool inside) { return inside ? weight * texel : vec4(0); }
#endif

shared vec4 partial[THREADS];

vec4 combine_partials(uint start, uint count, uint stride) {
  vec4 result = partial[start];
  [[unroll]] for (uint i = 1u; i < count; i++) result = combine(result, partial[start + i * stride]);
  return result;
}

void main() {
  vec4 result = share(texelFetch(source, min(first, last), 0), false);
  for (int y = first.y; y <= last.y; y += GROUP.y) {
    [[unroll]] for (int x = 0; x < TILE.x; x += GROUP.x) {
      vec4 texel = texelFetch(source, ivec2(min(first.x + x, last.x), y), 0);
      result = combine(result, share(texel, first.x + x <= last.x));
    }
  }
  uint me = gl_LocalInvocationIndex;
  partial[me] = result;
  barrier();
  if (me < 8u) partial[me] = combine_partials(me, THREADS / 8u, 8u);
  barrier();
  if (me == 0u) store(ivec2(gl_WorkGroupID), combine_partials(0u, 8u, 1u));
}
