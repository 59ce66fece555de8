local effect = require "weft.fx.effect"

---Blurs all four channels with a Gaussian of `sigma` pixels. Past its edges the image repeats its last pixel.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local blur = effect.new("blur", {
  settings = { sigma = effect.number(4, 0, 256) },
  body = function(g, options, image)
    local across =
      effect.filter(g, "x", "blur.glsl", image, { bind = { axis = { 1, 0 }, sigma = options.sigma } })
    return effect.filter(g, "y", "blur.glsl", across, { bind = { axis = { 0, 1 }, sigma = options.sigma } })
  end,
})

return blur
