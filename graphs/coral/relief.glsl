// The eater as a height, lit from the top left.
uniform sampler2D dish;

vec4 shade(vec2 uv) {
  vec3 texel = vec3(1.0 / vec2(textureSize(dish, 0)), 0);
  vec2 slope = vec2(texture(dish, uv + texel.xz).g - texture(dish, uv - texel.xz).g,
                    texture(dish, uv + texel.zy).g - texture(dish, uv - texel.zy).g);
  vec2 here = texture(dish, uv).rg;
  vec3 normal = normalize(vec3(-7.0 * slope, 1)),
       water = mix(vec3(0.002, 0.008, 0.02), vec3(0.01, 0.12, 0.16), 4.0 * here.r * (1.0 - here.r) * here.r);
  vec3 color = mix(water, mix(vec3(0.9, 0.13, 0.07), vec3(1, 0.5, 0.2), uv.x), smoothstep(0.16, 0.3, here.g));
  float gleam = pow(max(dot(normal, normalize(vec3(-0.3, -0.4, 1))), 0.0), 80.0) * here.g;
  return vec4(color * (0.15 + max(dot(normal, normalize(vec3(-0.5, -0.6, 0.6))), 0.0)) + 2.0 * gleam, 1);
}
