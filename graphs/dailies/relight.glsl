// The beauty is the sum of its passes, so a pass is turned up by adding more of it.
uniform sampler2D beauty, diffuse, specular;
uniform vec2 gains;

vec4 shade(vec2 uv) {
  vec3 more = (gains.x - 1.0) * texture(diffuse, uv).rgb + (gains.y - 1.0) * texture(specular, uv).rgb;
  return texture(beauty, uv) + vec4(more, 0.0);
}
