-- A picture or a sequence through bloom and tone mapping.
--
--     weft run graphs/glow --in plate=photo.exr --out out/glow.png
local fx = require "weft.fx"
local weft = require "weft"

return weft.graph {
  name = "glow",
  params = {
    threshold = { default = 0.8, min = 0, max = 1000 },
    intensity = { default = 0.6, min = 0, max = 100 },
    spread = { default = 0.7, min = 0, max = 1 },
    exposure = { default = 0, min = -16, max = 16 },
  },
  build = function(g, p)
    local plate = g:input "plate"
    if plate.size ~= g.size then
      plate = g:blit("fit", { from = plate, to = g:image "fitted" })
    end
    local lit = fx.bloom(g, plate, { threshold = p.threshold, intensity = p.intensity, spread = p.spread })
    g:output("color", fx.tonemap(g, lit, { exposure = p.exposure }))
  end,
}
