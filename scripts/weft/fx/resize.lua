local effect = require "weft.fx.effect"
local size = require "weft.base.size"

---Resamples to `size`. In shrinking the filter widens, so that every pixel counts.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local resize = effect.new("resize", {
  settings = {
    size = { check = size.check, required = true },
    filter = effect.choice("lanczos", "bilinear"),
  },
  body = function(g, options, image)
    local function along(name, source, axis, extent)
      return effect.filter(
        g,
        name,
        "resize.glsl",
        source,
        { size = extent, defines = { AXIS = axis, LANCZOS = options.filter == "lanczos" } }
      )
    end
    return along("y", along("x", image, 0, { options.size.width, image.size.height }), 1, options.size)
  end,
})

return resize
