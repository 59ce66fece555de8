local effect = require "weft.fx.effect"
local motion = require "weft.fx.motion"

---Blends each frame, drawn with jitter, into those before it. Plain matrices are given without the jitter.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local taa = effect.new("taa", {
  settings = motion.settings { feedback = effect.number(0.9, 0, 1) },
  check = motion.checker "fx.taa",
  body = function(g, options, image)
    local history = g:image("history", { size = image.size, format = effect.format(image) })
    local blend = motion.supply(g, options, {
      to = history,
      defines = { HALVES = history.format == "rgba16f" },
      bind = { before = history.previous, fresh = history.fresh, feedback = options.feedback },
    }, "fx.taa")
    return effect.filter(g, "blend", "taa.glsl", image, blend)
  end,
})

return taa
