// Places and normals from a depth image. `unproject` is the inverse of the matrix that drew it, whose depth may be
// reversed, and whose far plane may be infinitely far.
#pragma once

// The depth where nothing is drawn: 1, or 0 if it is reversed. This takes the inverse of the projection alone.
float weft_far_depth(mat4 unproject) { return (unproject[2].w != 0.0 ? unproject[2].w : unproject[2].z) > 0.0 ? 0.0 : 1.0; }

bool weft_is_depth(float depth) { return !isnan(depth) && depth >= 0.0 && depth <= 1.0; }

// Whether something was drawn there. A NaN or an infinity counts as nothing.
bool weft_is_surface(float depth, float far_depth) { return weft_is_depth(depth) && depth != far_depth; }

// What is infinitely far is put 1e12 times as far as the near plane.
vec3 place_at(mat4 unproject, vec2 uv, float depth) {
  vec4 place = unproject * vec4(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, depth, 1);
  return place.xyz / max(place.w, 1e-12 * abs(unproject[2].w));
}

vec3 place_of(sampler2D depth, mat4 unproject, ivec2 pixel) {
  ivec2 extent = textureSize(depth, 0);
  return place_at(unproject, (vec2(pixel) + 0.5) / vec2(extent),
                  texelFetch(depth, clamp(pixel, ivec2(0), extent - 1), 0).r);
}

// The surface's step from one pixel to the next, taken on the side where depth goes on straight.
vec3 surface_step(sampler2D depth, mat4 unproject, ivec2 pixel, ivec2 axis) {
  const float UNKNOWN[] = float[](-1e3, 1e6, 1e3, 1e6, -1e3); // so crooked that the other side is taken
  ivec2 extent = textureSize(depth, 0);
  float z[5];
  for (int i = 0; i < 5; i++) {
    ivec2 wanted = pixel + (i - 2) * axis, at = clamp(wanted, ivec2(0), extent - 1);
    z[i] = texelFetch(depth, at, 0).r;
    if (at != wanted || !weft_is_depth(z[i])) z[i] = UNKNOWN[i];
  }
  bool is_back = abs(z[0] - 2.0 * z[1] + z[2]) < abs(z[4] - 2.0 * z[3] + z[2]);
  float side = is_back ? -1.0 : 1.0, next = is_back ? z[1] : z[3];
  vec2 uv = (vec2(pixel) + 0.5) / vec2(extent), beside = uv + side * vec2(axis) / vec2(extent);
  return side * (place_at(unproject, beside, next > 1.0 ? z[2] : next) - place_at(unproject, uv, z[2]));
}

// The steps are made alike in length first, or the product could leave the range of a float.
vec3 normal_of(sampler2D depth, mat4 unproject, ivec2 pixel) {
  return normalize(cross(normalize(surface_step(depth, unproject, pixel, ivec2(0, 1))),
                         normalize(surface_step(depth, unproject, pixel, ivec2(1, 0)))));
}
