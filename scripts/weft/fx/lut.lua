local color = require "weft.media.color"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

---@param image weft.Image
---@return boolean
local function has_equal_sides(image)
  return image.slices == image.size.width and image.slices == image.size.height and image.slices > 1
end

local check_lut = expect.that(
  "what g:input returns for a .cube file, or a 3D image with equal sides",
  function(value)
    return expect.class_of(value) == "weft.Image" and (value.lut or has_equal_sides(value))
  end
)

---@param image weft.Image
---@return weft.Lut
local function lut_of(image)
  return image.lut
    or { cube_image = image, cube = { low = { 0, 0, 0 }, high = { 1, 1, 1 }, size = image.slices } }
end

---Applies a 3D image or a .cube LUT, tetrahedrally. With `space`, it works on values so encoded, and
---they are decoded again.
---@type fun(g: weft.Builder, image: weft.Image, lut: weft.Image, options?: table): weft.Image
local lut = effect.new("lut", {
  arguments = { effect.check_image, check_lut },
  settings = {
    space = { check = color.check_space, default = color.spaces.raw },
    strength = effect.number(1, 0, 1),
  },
  body = function(g, options, image, input)
    local file = lut_of(input)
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
