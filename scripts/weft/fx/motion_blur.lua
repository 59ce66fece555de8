local effect = require "weft.fx.effect"
local motion = require "weft.fx.motion"

-- The side of a tile, in pixels.
local TILE = 16

---Smears each pixel along the way that it goes while the shutter is open, which is `shutter` of a frame.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local motion_blur = effect.new("motion_blur", {
  settings = motion.settings { shutter = effect.number(0.5, 0, 100), radius = effect.number(64, 0, 256) },
  check = motion.checker "fx.motion_blur",
  body = function(g, options, image)
    local measure = { format = "rgba32f", bind = { shutter = options.shutter, radius = options.radius } }
    motion.supply(g, options, measure, "fx.motion_blur")
    local smears = effect.filter(g, "smears", "smear_measure.glsl", image, measure)
    local size = { math.ceil(image.size.width / TILE), math.ceil(image.size.height / TILE) }
    local tiles =
      effect.filter(g, "tiles", "smear_tiles.glsl", smears, { size = size, defines = { TILE = TILE } })
    local ways = effect.filter(
      g,
      "ways",
      "smear_ways.glsl",
      tiles,
      { defines = { TILE = TILE }, bind = { radius = options.radius } }
    )
    return effect.filter(
      g,
      "gather",
      "smear_gather.glsl",
      image,
      { defines = { TILE = TILE }, bind = { smears = smears, ways = ways } }
    )
  end,
})

return motion_blur
