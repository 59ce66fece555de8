// What g:camera binds, and what follows from it. A uv runs from (0, 0) at the top left to (1, 1).
#pragma once

struct WeftCamera {
  mat4 view, projection, view_projection; // the last two have the jitter, as have their inverses
  mat4 inverse_view, inverse_projection, inverse_view_projection;
  mat4 previous_view_projection; // the last frame's, with no jitter
  mat4 reprojection;             // that times inverse_view_projection
  vec3 eye;
  float distance; // to the target
  vec2 jitter;    // how far it moves the picture, in uv
  float near, far;
  float far_depth; // where nothing is drawn: 1, or 0 under reverse_z
};

// In the vertex stage of a mesh draw: where the vertex is in the world, and where it was a frame ago.
#define WEFT_PLACE (weft_model * vec4(weft_position, 1)).xyz
#define WEFT_PREVIOUS_PLACE (weft_previous_model * vec4(weft_previous_position, 1)).xyz

vec2 weft_clip_to_picture(vec4 clip) { return vec2(0.5, -0.5) * clip.xy / clip.w + 0.5; }

vec4 weft_picture_to_clip(vec2 uv, float depth) { return vec4(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, depth, 1); }

// In view space. What is infinitely far is put 1e12 times as far as the near plane.
vec3 camera_view_place(WeftCamera camera, vec2 uv, float depth) {
  vec4 place = camera.inverse_projection * weft_picture_to_clip(uv, depth);
  return place.xyz / max(place.w, 1e-12 * abs(camera.inverse_projection[2].w));
}

vec3 camera_place(WeftCamera camera, vec2 uv, float depth) {
  return (camera.inverse_view * vec4(camera_view_place(camera, uv, depth), 1)).xyz;
}

// Along the line of sight.
float camera_distance(WeftCamera camera, float depth) { return -camera_view_place(camera, vec2(0.5), depth).z; }

// The unit vector, in the world, along which it sees a pixel.
vec3 camera_ray(WeftCamera camera, vec2 uv) {
  vec3 ahead = (camera.inverse_projection * weft_picture_to_clip(uv, 0.5)).xyz;
  return normalize(mat3(camera.inverse_view) * (camera.projection[2].w == 0.0 ? vec3(0, 0, -1) : ahead));
}

// From where something was on the picture to `uv`. What was behind the camera has come from off the picture.
vec2 weft_motion_since(vec4 previous_clip, vec2 uv) {
  float least = 0.25 * max(abs(previous_clip.x), abs(previous_clip.y)) + 1e-30;
  return uv - weft_clip_to_picture(vec4(previous_clip.xyz, max(previous_clip.w, least)));
}

// How far a point has moved over the picture since the last frame, in uv, with no jitter.
vec2 camera_velocity(WeftCamera camera, vec3 place, vec3 previous_place) {
  vec2 uv = weft_clip_to_picture(camera.view_projection * vec4(place, 1)) - camera.jitter;
  return weft_motion_since(camera.previous_view_projection * vec4(previous_place, 1), uv);
}

// The same for what a pixel shows, if that stands still in the world.
vec2 camera_velocity(WeftCamera camera, vec2 uv, float depth) {
  return weft_motion_since(camera.reprojection * weft_picture_to_clip(uv, depth), uv - camera.jitter);
}
