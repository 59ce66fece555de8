-- The picture in texture.pack.
local weft = require "weft"

return weft.graph {
  size = { 100, 70 },
  build = function(g)
    local shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(2 * weft_pixel, 51, 255) / 255.0; }"
    g:output("color", g:filter("paint", { shader = shader, format = "rgba8" }))
  end,
}
