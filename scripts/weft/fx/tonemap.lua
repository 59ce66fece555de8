local color = require "weft.media.color"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

---Brings light into 0 to `headroom`, by default the display's. The result is still linear, and keeps its
---alpha.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local tonemap = effect.new("tonemap", {
  settings = {
    curve = effect.choice("aces", "agx", "reinhard", "bt2390", "neutral"),
    exposure = effect.number(0, -64, 64),
    headroom = effect.number(nil, 1, 1000),
    peak = { check = expect.positive },
  },
  body = function(g, options, image)
    if options.peak and options.peak <= 1 and options.exposure == 0 then
      return image
    end
    local pq = color.spaces.pq
    local peak = options.peak or options.curve == "bt2390" and 1000 / 203 or 1e30
    return effect.tone_mapped(effect.filter(g, "curve", "tonemap.glsl", image, {
      reach = 0,
      defines = { CURVE = options.curve, TO_PQ = pq.encode, FROM_PQ = pq.decode },
      bind = { exposure = options.exposure, headroom = options.headroom, peak = peak },
    }))
  end,
})

return tonemap
