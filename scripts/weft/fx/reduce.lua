local effect = require "weft.fx.effect"

local STRIDE = 8

---Returns one pixel: the average, sum, least or greatest of each channel.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local reduce = effect.new("reduce", {
  settings = { mode = effect.choice("average", "sum", "min", "max") },
  body = function(g, options, image)
    repeat
      local size = { math.ceil(image.size.width / STRIDE), math.ceil(image.size.height / STRIDE) }
      image = effect.filter(
        g,
        table.concat(size, "x"),
        "gather.glsl",
        image,
        { size = size, format = "rgba32f", defines = { [options.mode:upper()] = true } }
      )
    until size[1] * size[2] == 1
    return image
  end,
})

return reduce
