local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local framing = require "weft.fx.framing"
local params = require "weft.base.params"

---Surrounds a picture with `color`, up to `size` or to the smallest that has an `aspect`. No value changes.
---@type fun(g: weft.Builder, image: weft.Image, options: table): weft.Image
local pad = effect.new("pad", {
  settings = params.merge(framing.SETTINGS, {
    color = { check = expect.varying(framing.check_color), default = { 0, 0, 0, 1 } },
  }),
  body = function(g, options, image)
    local size = framing.size(image, options, math.max, "fx.pad")
    if size.width < image.size.width or size.height < image.size.height then
      local message = "fx.pad cannot fit %s, which is %s, into %s; use fx.resize or fx.crop first"
      diagnostic.raise("bad-value", message, image, image.size, size)
    end
    local result = effect.filter(g, "surround", "pad.glsl", image, {
      size = size,
      format = framing.format(image),
      bind = { corner = framing.corner(image, image.size, size, options, "fx.pad"), color = options.color },
    })
    return effect.keep_geometry(result, image)
  end,
})

return pad
