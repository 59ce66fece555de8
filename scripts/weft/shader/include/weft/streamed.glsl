// STREAMED(land) declares what `bind = { land = g:texture(...) }` gives, and two ways to sample it, both
// trilinear: land(uv, dx, dy), with how far uv moves from one pixel to the next, and land(uv, lod).
// Tiles have no borders, so a lookup finds each of its four texels in whichever tile has it.
#pragma once

struct Streamed {
  ivec2 size, tile_bits; // a tile's sides are these powers of two
  bvec2 repeats, mirrors;
  int mips, stored_mips, columns; // the mips beyond `mips` only stand in for missing tiles
  bool rounds_down, record, tint;
};

// The texels on either side of a point, and how far it lies from the low ones toward the high ones.
struct StreamedTaps {
  ivec2 low, high;
  vec2 part;
};

ivec2 streamed_size(Streamed about, int mip) {
  return about.rounds_down ? max(about.size >> mip, 1) : ((about.size - 1) >> mip) + 1;
}

// Brings uv within 0 to 1. A mirror shows at its edges what a clamp does.
vec2 streamed_wrap(Streamed about, vec2 uv) {
  vec2 mirrored = 2.0 * abs(0.5 * uv - round(0.5 * uv));
  return clamp(mix(mix(uv, fract(uv), about.repeats), mirrored, about.mirrors), 0.0, 1.0);
}

// Where a mip's size is rounded up, the picture ends within its last texel. To repeat with no seam, that
// texel counts as lying in the middle of the part that the picture covers, and the first one follows it.
StreamedTaps streamed_taps(Streamed about, int mip, vec2 uv) {
  ivec2 last = streamed_size(about, mip) - 1;
  vec2 extent = about.rounds_down ? vec2(last + 1) : vec2(about.size) / float(1 << mip);
  vec2 at = uv * extent - 0.5;
  ivec2 below = ivec2(floor(at));
  StreamedTaps taps = StreamedTaps(clamp(below, ivec2(0), last), clamp(below + 1, ivec2(0), last), fract(at));
  if (!any(about.repeats)) return taps;
  vec2 middle = 0.5 * (vec2(last) + extent - 1.0);
  at = mix(at, at + extent, lessThan(at, vec2(0.0)));
  bvec2 crosses = greaterThanEqual(at, middle);
  vec2 low = mix(floor(at), vec2(last), crosses), high = mix(low + 1.0, vec2(0.0), crosses);
  vec2 from = min(low, middle), to = mix(min(high, middle), extent, crosses);
  taps.low = clamp(mix(taps.low, ivec2(low), about.repeats), ivec2(0), last);
  taps.high = clamp(mix(taps.high, ivec2(high), about.repeats), ivec2(0), last);
  taps.part = mix(taps.part, clamp((at - from) / (to - from), 0.0, 1.0), about.repeats);
  return taps;
}

// The numbers of the four texels' tiles, row by row.
uvec4 streamed_tiles(Streamed about, uint first, int mip, StreamedTaps taps) {
  int across = ((streamed_size(about, mip).x - 1) >> about.tile_bits.x) + 1;
  ivec2 low = taps.low >> about.tile_bits, high = taps.high >> about.tile_bits;
  return first + uvec4(ivec4(low.yy, high.yy) * across + ivec2(low.x, high.x).xyxy);
}

ivec2 streamed_texel(Streamed about, uint place, int x, int y) {
  int row = int(place - 1u) / about.columns;
  ivec2 corner = ivec2(int(place - 1u) - row * about.columns, row) << about.tile_bits;
  return corner + (ivec2(x, y) & ((ivec2(1) << about.tile_bits) - 1));
}

#define STREAMED(name)                                                                                       \
  uniform Streamed name##_about;                                                                             \
  uniform uint name##_firsts[18];                                                                            \
  uniform sampler2D name##_atlas;                                                                            \
  readonly buffer name##_Pages { uint places[]; } name##_pages;                                              \
  buffer name##_Wanted { uint bits[]; } name##_wanted;                                                       \
  uint name##_place(uint tile) {                                                                             \
    uint bit = 1u << (tile & 31u);                                                                           \
    if (name##_about.record && (name##_wanted.bits[tile >> 5] & bit) == 0u)                                  \
      atomicOr(name##_wanted.bits[tile >> 5], bit);                                                          \
    return name##_pages.places[tile];                                                                        \
  }                                                                                                          \
  vec4 name##_fetch(uint place, int x, int y) {                                                              \
    return texelFetch(name##_atlas, streamed_texel(name##_about, place, x, y), 0);                           \
  }                                                                                                          \
  vec4 name##_mip(vec2 uv, int wanted) {                                                                     \
    for (int mip = wanted; mip < name##_about.stored_mips; mip++) {                                          \
      StreamedTaps taps = streamed_taps(name##_about, mip, uv);                                              \
      uvec4 tiles = streamed_tiles(name##_about, name##_firsts[mip], mip, taps);                             \
      uvec4 places = uvec4(name##_place(tiles.x), name##_place(tiles.y), name##_place(tiles.z),              \
                           name##_place(tiles.w));                                                           \
      if (any(equal(places, uvec4(0u)))) continue;                                                           \
      vec4 a = name##_fetch(places.x, taps.low.x, taps.low.y);                                               \
      vec4 b = name##_fetch(places.y, taps.high.x, taps.low.y);                                              \
      vec4 c = name##_fetch(places.z, taps.low.x, taps.high.y);                                              \
      vec4 d = name##_fetch(places.w, taps.high.x, taps.high.y);                                             \
      vec4 found = mix(mix(a, b, taps.part.x), mix(c, d, taps.part.x), taps.part.y);                         \
      return name##_about.tint && mip > wanted ? mix(found, vec4(1, 0, 1, 1), 0.5) : found;                  \
    }                                                                                                        \
    return vec4(0.0);                                                                                        \
  }                                                                                                          \
  vec4 name(vec2 uv, float lod) {                                                                            \
    uv = streamed_wrap(name##_about, uv);                                                                    \
    lod = lod > 0.0 ? min(lod, float(name##_about.mips - 1)) : 0.0;                                          \
    vec4 fine = name##_mip(uv, int(lod));                                                                    \
    return fract(lod) > 0.0 ? mix(fine, name##_mip(uv, int(lod) + 1), fract(lod)) : fine;                    \
  }                                                                                                          \
  vec4 name(vec2 uv, vec2 dx, vec2 dy) {                                                                     \
    vec2 size = vec2(name##_about.size);                                                                     \
    return name(uv, log2(max(length(dx * size), length(dy * size))));                                        \
  }
