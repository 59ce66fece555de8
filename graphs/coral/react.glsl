uniform sampler2D before;
uniform float feed, kill;

vec4 shade(vec2 uv) {
  vec2 here = texture(before, uv).rg, spread = vec2(0);
  for (int i = 0; i < 9; i++)
    spread += (i == 4       ? -1.0
               : i % 2 == 1 ? 0.2
                            : 0.05) *
              texture(before, uv + vec2(i % 3 - 1, i / 3 - 1) / vec2(weft_size)).rg;
  float eaten = here.x * here.y * here.y;
  return vec4(here + vec2(1, 0.5) * spread +
                  vec2(feed * (1.0 - here.x) - eaten, eaten - (feed + kill) * here.y),
              0, 0);
}
