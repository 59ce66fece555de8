uniform sampler2D source;
uniform float strength;

struct Domain {
  vec3 low, high;
  int size;
};

// The entry at or below a value, and how far the value lies toward the next.
ivec3 entry_of(vec3 value, Domain domain, out vec3 beyond) {
  vec3 at =
      clamp((mix(value, domain.low, isnan(value)) - domain.low) / (domain.high - domain.low), 0.0, 1.0) *
      float(domain.size - 1);
  ivec3 entry = min(ivec3(at), domain.size - 2);
  beyond = at - vec3(entry);
  return entry;
}

#ifdef CURVES
uniform sampler2D curves;
uniform Domain curves_domain;

vec3 curve_entry(int index) {
  int row = textureSize(curves, 0).x;
  return texelFetch(curves, ivec2(index % row, index / row), 0).rgb;
}

vec3 through_curves(vec3 value) {
  vec3 t;
  ivec3 entry = entry_of(value, curves_domain, t);
  for (int i = 0; i < 3; i++) value[i] = mix(curve_entry(entry[i])[i], curve_entry(entry[i] + 1)[i], t[i]);
  return value;
}
#endif

#ifdef CUBE
uniform sampler3D cube;
uniform Domain cube_domain;

// Along the cell's edges from its first corner to its last, taking the axis with the farthest to go first.
vec3 through_cube(vec3 value) {
  vec3 t;
  ivec3 entry = entry_of(value, cube_domain, t);
  ivec3 first = t.r >= t.g && t.r >= t.b ? ivec3(1, 0, 0) : t.g >= t.b ? ivec3(0, 1, 0) : ivec3(0, 0, 1);
  ivec3 last = t.b <= t.g && t.b <= t.r ? ivec3(0, 0, 1) : t.g <= t.r ? ivec3(0, 1, 0) : ivec3(1, 0, 0);
  float most = dot(t, vec3(first)), least = dot(t, vec3(last)), middle = dot(t, vec3(1 - first - last));
  return (1.0 - most) * texelFetch(cube, entry, 0).rgb +
         (most - middle) * texelFetch(cube, entry + first, 0).rgb +
         (middle - least) * texelFetch(cube, entry + 1 - last, 0).rgb +
         least * texelFetch(cube, entry + 1, 0).rgb;
}
#endif

vec4 shade(vec2 uv) {
  vec4 before = texelFetch(source, weft_pixel, 0), c = before;
  ENCODE
#ifdef CURVES
  c.rgb = through_curves(c.rgb);
#endif
#ifdef CUBE
  c.rgb = through_cube(c.rgb);
#endif
  DECODE
  return strength == 1.0 ? c : mix(before, c, strength);
}
