local effect = require "weft.fx.effect"

local TILE_WIDTH = 64

---Returns one pixel: the average, sum, least or greatest of each channel.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local reduce = effect.new("reduce", {
  settings = { mode = effect.choice("average", "sum", "min", "max") },
  body = function(g, options, image)
    local weight = options.mode == "average" and 1 / (image.size.width * image.size.height) or 1
    repeat
      local threads, size = effect.tiles(image, TILE_WIDTH)
      image = effect.compute(g, table.concat(size, "x"), { size = size, format = "rgba32f" }, {
        shader = "reduce.glsl",
        threads = threads,
        defines = { [options.mode:upper()] = true, TILE_WIDTH = TILE_WIDTH },
        bind = { source = image, weight = weight },
      })
      weight = 1
    until size[1] * size[2] == 1
    return image
  end,
})

return reduce
