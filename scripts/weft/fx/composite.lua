local effect = require "weft.fx.effect"

local MODES = {
  over = "a + b * (1.0 - a.a)",
  add = "vec4(a.rgb + b.rgb, a.a + b.a - a.a * b.a)",
  multiply = "a * b + a * (1.0 - b.a) + b * (1.0 - a.a)",
  screen = "a + b - a * b",
  atop = "a * b.a + b * (1.0 - a.a)",
  mask = "b * a.a",
}

---Lays `top`, stretched to fit, on `image`. Both are premultiplied.
---@type fun(g: weft.Builder, image: weft.Image, top: weft.Image, options?: table): weft.Image
local composite = effect.new("composite", {
  arguments = { effect.check_image, effect.check_image },
  settings = {
    mode = effect.choice("over", "add", "multiply", "screen", "atop", "mask"),
    opacity = effect.number(1, 0, 1),
  },
  body = function(g, options, image, top)
    local result = effect.filter(
      g,
      "blend",
      "composite.glsl",
      image,
      { defines = { RESULT = MODES[options.mode] }, bind = { top = top, opacity = options.opacity } }
    )
    return effect.keep_geometry(result, image)
  end,
})

return composite
