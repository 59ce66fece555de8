vec4 shade(vec2 uv) { return vec4(mix(vec3(0.20, 0.42, 0.90), vec3(0.80, 0.82, 0.86), min(4.0 * uv.y, 1.0)), 1); }
