local effect = require "weft.fx.effect"
local reduce = require "weft.fx.reduce"

---Scales the light so that its geometric mean is `key`. Of the stops still to go, 1/e remain after `seconds`.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local exposure = effect.new("exposure", {
  settings = {
    key = effect.number(0.18, 1e-6, 1e6),
    seconds = effect.number(0.5, 0, 1e6),
    min = effect.number(-12, -64, 64),
    max = effect.number(12, -64, 64),
  },
  body = function(g, options, image)
    local size = { math.ceil(image.size.width / 4), math.ceil(image.size.height / 4) }
    local mean =
      reduce(g, effect.filter(g, "meter", "exposure_meter.glsl", image, { size = size, format = "rg32f" }))
    local stops = g:image("stops", { size = { 1, 1 }, format = "r32f" })
    local bind = {
      before = stops.previous,
      fresh = stops.fresh,
      key = options.key,
      seconds = options.seconds,
      low = options.min,
      high = options.max,
    }
    effect.filter(g, "adapt", "exposure_adapt.glsl", mean, { to = stops, bind = bind })
    return effect.filter(
      g,
      "apply",
      "exposure_apply.glsl",
      image,
      { bind = { stops = stops, most = effect.brightest(image) } }
    )
  end,
})

return exposure
