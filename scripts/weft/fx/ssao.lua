local derive = require "weft.base.derive"
local effect = require "weft.fx.effect"
local wmath = require "weft.media.math"

---Returns the cosine-weighted share of the sky that each pixel sees past what lies within `radius` of it.
---@type fun(g: weft.Builder, depth: weft.Image, options: table): weft.Image
local ssao = effect.new("ssao", {
  settings = {
    projection = effect.MATRIX,
    radius = effect.number(0.5, 1e-9, 1e30),
    channel = effect.choice("compute", "render"),
  },
  body = function(g, options, depth)
    local bind = { unproject = derive(wmath.inverse, options.projection), radius = options.radius }
    local noisy = effect.filter(
      g,
      "horizons",
      "ssao.glsl",
      depth,
      { bind = bind, format = "rg16f", channel = options.channel }
    )
    return effect.filter(
      g,
      "smooth",
      "ssao_smooth.glsl",
      noisy,
      { format = "r16f", channel = options.channel }
    )
  end,
})

return ssao
