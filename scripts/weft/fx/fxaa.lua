local effect = require "weft.fx.effect"

---Smooths stepped edges, by finding where each step ends. It belongs after tone mapping.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local fxaa = effect.new("fxaa", {
  settings = { threshold = effect.number(0.1, 0, 1) },
  body = function(g, options, image)
    return effect.filter(g, "smooth", "fxaa.glsl", image, { bind = { threshold = options.threshold } })
  end,
})

return fxaa
