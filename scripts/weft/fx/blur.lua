local effect = require "weft.fx.effect"

---@class weft.fx.BlurOptions
---@field sigma? weft.fx.Number
---@field name? string

---Blurs all four channels with a Gaussian of `sigma` pixels. Past its edges the image repeats its last pixel.
---@type fun(g: weft.Builder, image: weft.Image, options?: weft.fx.BlurOptions): weft.Image
local blur = effect(
  "blur",
  { sigma = { default = 4, min = 0, max = 256 } },
  function(g, image, options, format)
    local function along(name, source, axis)
      local bind = { source = source, axis = axis, sigma = options.sigma }
      return (g:filter(name, { shader = "blur.glsl", bind = bind, size = image.size, format = format }))
    end
    return along("y", along("x", image, { 1, 0 }), { 0, 1 })
  end
)

return blur
