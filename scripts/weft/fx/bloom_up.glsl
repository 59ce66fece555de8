// Mixes a level with the glow of the coarser ones. A mix and not a sum, so the pyramid adds no light.
uniform sampler2D fine, coarse;
uniform float spread;

vec4 shade(vec2 uv) {
  vec2 d = 0.5 / vec2(textureSize(coarse, 0));
  vec4 wide = texture(coarse, uv - d) + texture(coarse, uv + d) + texture(coarse, uv + vec2(d.x, -d.y)) +
              texture(coarse, uv + vec2(-d.x, d.y));
  return mix(texelFetch(fine, weft_pixel, 0), 0.25 * wide, spread);
}
