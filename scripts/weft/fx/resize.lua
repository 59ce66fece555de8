local effect = require "weft.fx.effect"
local resample = require "weft.media.resize"
local size = require "weft.base.size"

---Resamples to `size`. In shrinking the filter widens, so that every pixel counts.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local resize = effect.new("resize", {
  settings = {
    size = { check = size.check, required = true },
    filter = effect.choice("lanczos", "bilinear"),
  },
  body = function(g, options, image)
    return resample(image, options.size, options.filter, function(axis, pass)
      return effect.filter(g, axis, pass.shader, pass.bind.source, pass)
    end)
  end,
})

return resize
