// Farmland, woods and lakes from above. `blur` is a pixel's width, in uv.
float chance(vec2 cell) {
  uvec2 bits = uvec2(ivec2(cell)) * uvec2(0x9e3779b9u, 0x85ebca6bu);
  uint mixed = (bits.x ^ bits.y ^ bits.y >> 15) * 0xc2b2ae35u;
  return float((mixed ^ mixed >> 13) * 0x27d4eb2fu >> 8) / 16777216.0;
}

float noise(vec2 at) {
  vec2 cell = floor(at), part = smoothstep(0.0, 1.0, at - cell);
  return mix(mix(chance(cell), chance(cell + vec2(1, 0)), part.x), mix(chance(cell + vec2(0, 1)), chance(cell + 1.0), part.x), part.y);
}

vec3 terrain(vec2 uv, float blur) {
  float broad = noise(uv * 37.0), fine = noise(uv * 310.0), level = 0.62 * broad + 0.28 * noise(uv * 105.0) + 0.1 * fine;
  if (level < 0.3) return mix(vec3(0.005, 0.03, 0.08), vec3(0.03, 0.16, 0.2), round(smoothstep(0.18, 0.3, level) * 8.0) / 8.0);
  if (level < 0.31) return vec3(0.5, 0.43, 0.26);
  float sharp = 1.0 - smoothstep(0.0001, 0.0004, blur);
  if (level > 0.64) return vec3(0.015, 0.06, 0.015) * (1.0 + sharp * (round(noise(uv * 5200.0) * 3.0) - 1.5) * 0.4);
  vec2 plot = mat2(0.94, 0.34, -0.34, 0.94) * uv * vec2(420.0, 640.0) + 3.0 * broad;
  plot.x += chance(vec2(floor(plot.y), 7.0));
  float crop = chance(floor(plot));
  vec2 edge = min(fract(plot), 1.0 - fract(plot));
  vec3 field = mix(vec3(0.06, 0.17, 0.03), vec3(0.45, 0.35, 0.09), crop * crop);
  field *= 1.0 + sharp * 0.2 * (step(0.5, fract((fract(crop * 9.0) > 0.5 ? plot.x : plot.y) * 9.0)) - 0.5);
  return mix(field, vec3(0.02, 0.06, 0.015), min(edge.x, edge.y) < 0.04 ? 0.3 + 0.7 * sharp : 0.0);
}
