vec4 shade(vec2 uv) { return vec4(0); }
