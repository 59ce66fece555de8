// STREAMED(land) declares what `bind = { land = g:texture(...) }` gives, and two ways to sample it, both
// trilinear and clamped: land(uv, dx, dy), with how far uv moves from one pixel to the next, and land(uv, lod).
// Tiles have no borders, so a lookup fetches its four texels one by one. One that is missing is beyond any half.
#pragma once

struct Streamed {
  ivec2 size, tile;
  int mips, columns;
  bool record, tint;
};

ivec2 streamed_size(Streamed about, int mip) { return ((about.size - 1) >> mip) + 1; }

ivec2 streamed_grid(Streamed about, int mip) { return (streamed_size(about, mip) - 1) / about.tile + 1; }

uint streamed_tile(Streamed about, uint first, int mip, ivec2 texel) {
  ivec2 at = texel / about.tile;
  return first + uint(at.y * streamed_grid(about, mip).x + at.x);
}

ivec2 streamed_texel(Streamed about, uint place, ivec2 texel) {
  return ivec2(int(place - 1u) % about.columns, int(place - 1u) / about.columns) * about.tile + texel % about.tile;
}

#define STREAMED(name)                                                                                       \
  uniform Streamed name##_about;                                                                             \
  uniform uint name##_firsts[18];                                                                            \
  uniform sampler2D name##_atlas;                                                                            \
  readonly buffer name##_Pages { uint places[]; } name##_pages;                                              \
  buffer name##_Wanted { uint bits[]; } name##_wanted;                                                       \
  vec4 name##_fetch(int mip, ivec2 texel) {                                                                  \
    texel = clamp(texel, ivec2(0), streamed_size(name##_about, mip) - 1);                                    \
    uint tile = streamed_tile(name##_about, name##_firsts[mip], mip, texel);                                 \
    uint place = name##_pages.places[tile], bit = 1u << (tile & 31u);                                        \
    if (name##_about.record && (name##_wanted.bits[tile >> 5] & bit) == 0u)                                  \
      atomicOr(name##_wanted.bits[tile >> 5], bit);                                                          \
    if (place == 0u) return vec4(uintBitsToFloat(0x7f7fffffu));                                              \
    return texelFetch(name##_atlas, streamed_texel(name##_about, place, texel), 0);                          \
  }                                                                                                          \
  vec4 name##_mip(vec2 uv, int wanted) {                                                                     \
    for (int mip = wanted; mip < name##_about.mips; mip++) {                                                 \
      vec2 place = clamp(uv, 0.0, 1.0) * vec2(name##_about.size) / float(1 << mip) - 0.5, part = fract(place); \
      ivec2 at = ivec2(floor(place));                                                                        \
      vec4 a = name##_fetch(mip, at), b = name##_fetch(mip, at + ivec2(1, 0));                               \
      vec4 c = name##_fetch(mip, at + ivec2(0, 1)), d = name##_fetch(mip, at + 1);                           \
      if (max(max(a.a, b.a), max(c.a, d.a)) > 1e38) continue;                                                \
      vec4 found = mix(mix(a, b, part.x), mix(c, d, part.x), part.y);                                        \
      return name##_about.tint && mip > wanted ? mix(found, vec4(1, 0, 1, 1), 0.5) : found;                  \
    }                                                                                                        \
    return vec4(0.0);                                                                                        \
  }                                                                                                          \
  vec4 name(vec2 uv, float lod) {                                                                            \
    lod = lod > 0.0 ? min(lod, float(name##_about.mips - 1)) : 0.0;                                          \
    vec4 fine = name##_mip(uv, int(lod));                                                                    \
    return fract(lod) > 0.0 ? mix(fine, name##_mip(uv, int(lod) + 1), fract(lod)) : fine;                    \
  }                                                                                                          \
  vec4 name(vec2 uv, vec2 dx, vec2 dy) {                                                                     \
    vec2 size = vec2(name##_about.size);                                                                     \
    return name(uv, log2(max(length(dx * size), length(dy * size))));                                        \
  }
