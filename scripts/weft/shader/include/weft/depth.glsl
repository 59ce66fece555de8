// Places and normals from a depth image. `unproject` is the inverse of the matrix that drew it.
#pragma once

vec3 place_at(mat4 unproject, vec2 uv, float depth) {
  vec4 place = unproject * vec4(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, depth, 1);
  return place.xyz / place.w;
}

vec3 place_of(sampler2D depth, mat4 unproject, ivec2 pixel) {
  ivec2 extent = textureSize(depth, 0);
  return place_at(unproject, (vec2(pixel) + 0.5) / vec2(extent),
                  texelFetch(depth, clamp(pixel, ivec2(0), extent - 1), 0).r);
}

// The surface's step from one pixel to the next, taken on the side where depth goes on straight.
vec3 surface_step(sampler2D depth, mat4 unproject, ivec2 pixel, ivec2 axis) {
  ivec2 last = textureSize(depth, 0) - 1;
  float z[5];
  for (int i = 0; i < 5; i++) {
    ivec2 at = pixel + (i - 2) * axis;
    z[i] = at == clamp(at, ivec2(0), last) ? texelFetch(depth, at, 0).r : 1e3 * float(i * i + 1);
  }
  int side = abs(z[0] - 2.0 * z[1] + z[2]) < abs(z[4] - 2.0 * z[3] + z[2]) ? -1 : 1;
  return float(side) * (place_of(depth, unproject, pixel + side * axis) - place_of(depth, unproject, pixel));
}

vec3 normal_of(sampler2D depth, mat4 unproject, ivec2 pixel) {
  return normalize(cross(surface_step(depth, unproject, pixel, ivec2(0, 1)),
                         surface_step(depth, unproject, pixel, ivec2(1, 0))));
}
