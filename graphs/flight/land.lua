-- The flight's texture, one square of a grid in each frame.

local weft = require "weft"

return weft.graph {
  size = { 2048, 2048 },
  params = { grid = { default = 16, min = 1, max = 64, integer = true } },
  build = function(g, p)
    g:output(
      "square",
      g:filter("square", {
        format = "srgba8",
        bind = { grid = p.grid },
        shader = weft.glsl [[
        #include "terrain.glsl"
        uniform int grid;
        vec4 shade(vec2 uv) {
          vec2 at = (vec2(weft_frame % grid, weft_frame / grid) + uv) / float(grid);
          return vec4(terrain(at, 1.0 / float(grid * weft_size.x)), 1.0);
        }
      ]],
      })
    )
  end,
}
