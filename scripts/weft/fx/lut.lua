local color = require "weft.media.color"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

local check_lut = expect.that("what g:input returns for a .cube file", function(value)
  return expect.class_of(value) == "weft.Image" and value.lut
end)

---Applies a .cube LUT, tetrahedrally. With `space`, it works on values so encoded, and they are decoded
---again.
---@type fun(g: weft.Builder, image: weft.Image, lut: weft.Image, options?: table): weft.Image
local lut = effect.new("lut", {
  arguments = { effect.check_image, check_lut },
  settings = {
    space = { check = color.check_space, default = color.spaces.raw },
    strength = effect.number(1, 0, 1),
  },
  body = function(g, options, image, input)
    local file = input.lut --[[@as weft.Lut]]
    local bind = { curves = file.curves_image, cube = file.cube_image, strength = options.strength }
    for _, part in ipairs { "curves", "cube" } do
      bind[part .. "_domain"] = file[part]
        and { low = file[part].low, high = file[part].high, size = file[part].size }
    end
    local defines = {
      CURVES = file.curves ~= nil,
      CUBE = file.cube ~= nil,
      ENCODE = color.encoder(options.space),
      DECODE = color.decoder(options.space),
    }
    return effect.tone_mapped(
      effect.filter(g, "apply", "lut.glsl", image, { bind = bind, defines = defines, reach = 0 })
    )
  end,
})

return lut
