local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local framing = require "weft.fx.framing"

---Cuts out a rectangle of `size`, or the largest that has an `aspect`. No value changes.
---@type fun(g: weft.Builder, image: weft.Image, options: table): weft.Image
local crop = effect.new("crop", {
  settings = framing.SETTINGS,
  body = function(g, options, image)
    local size = framing.size(image, options, math.min, "fx.crop")
    if size.width > image.size.width or size.height > image.size.height then
      local message = "fx.crop cannot cut %s out of %s, which is %s; fx.pad makes a picture larger"
      diagnostic.raise("bad-value", message, size, image, image.size)
    end
    local result = effect.filter(g, "cut", "crop.glsl", image, {
      size = size,
      format = framing.format(image),
      bind = { corner = framing.corner(image, size, image.size, options, "fx.crop") },
    })
    return effect.keep_geometry(result, image)
  end,
})

return crop
