local effect = require "weft.fx.effect"
local formats = require "weft.media.formats"

---Returns a copy with every mip, each the average, least or greatest of all that it covers.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local pyramid = effect.new("pyramid", {
  settings = { mode = effect.choice("average", "min", "max") },
  body = function(g, options, image)
    local format = formats.channels(image.format) == 1 and "r32f" or effect.format(image)
    local levels = g:image("levels", { size = image.size, format = format, mips = "all" })
    for mip = 0, levels.mips - 1 do
      local source = mip == 0 and image or levels:mip(mip - 1)
      effect.filter(
        g,
        "mip" .. mip,
        "gather.glsl",
        source,
        { to = levels:mip(mip), defines = { [options.mode:upper()] = true } }
      )
    end
    return levels
  end,
})

return pyramid
