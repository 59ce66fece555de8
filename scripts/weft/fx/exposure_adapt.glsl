uniform sampler2D source, before;
uniform bool fresh;
uniform float key, seconds, low, high;

vec4 shade(vec2 uv) {
  vec2 mean = texelFetch(source, ivec2(0), 0).rg;
  float last = texelFetch(before, ivec2(0), 0).r,
        wanted = mean.y > 0.0 ? clamp(log2(key) - mean.x / mean.y, low, high) : last;
  return vec4(fresh || seconds == 0.0 ? wanted : mix(wanted, last, exp(-weft_delta / seconds)));
}
