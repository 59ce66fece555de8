#include "town.glsl"

in vec3 place;
flat in vec3 normal, paint;
flat in float height;
out vec4 color;

// Storeys of 3 metres, with a window and its shutters every 2, under a cornice.
vec3 wall() {
  vec2 from_window = abs(vec2(mod(place.x * normal.z + place.z * normal.x, 2.0) - 1.0, mod(place.y, 3.0) - 1.7));
  if (place.y > height - 0.55) return place.y > height - 0.35 ? vec3(0.85, 0.8, 0.72) : 0.5 * paint;
  if (all(lessThan(from_window, vec2(0.34, 0.7)))) return from_window.x < 0.03 ? vec3(0.7) : vec3(0.03, 0.05, 0.08);
  if (all(lessThan(from_window, vec2(0.64, 0.7)))) return 0.3 * paint.bgr;
  return all(lessThan(from_window, vec2(0.45, 0.82))) ? vec3(0.85, 0.8, 0.72) : paint;
}

void main() {
  vec3 albedo = normal.y < 0.5 ? wall() : height > 0.0 ? vec3(0.5, 0.22, 0.13) : vec3(0.55, 0.48, 0.4);
  color = lit(albedo, place, normal, 1.0 / gl_FragCoord.w);
}
