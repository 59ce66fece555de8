local effect = require "weft.fx.effect"

local SETTINGS = {
  threshold = { default = 1, min = 0, max = 65504 },
  knee = { default = 0.5, min = 0, max = 1 },
  intensity = { default = 0.5, min = 0, max = 100 },
  spread = { default = 0.7, min = 0, max = 1 },
}

-- The pyramid stops at this size, so the glow reaches over about the same share of any picture.
local COARSEST = 16

---@class weft.fx.BloomOptions
---@field threshold? weft.fx.Number the light above it glows
---@field knee? weft.fx.Number how far either side of the threshold the glow eases in, as a share of it
---@field intensity? weft.fx.Number how much of that light is added back
---@field spread? weft.fx.Number the share that each level passes on to the next wider one
---@field name? string

---The glow of `level` and of every coarser level, at the size of `level`.
---@param g weft.Builder
---@param level weft.Image
---@param depth integer
---@param spread weft.fx.Number
---@return weft.Image
local function glow_of(g, level, depth, spread)
  if math.max(level.size.width, level.size.height) <= COARSEST then
    return level
  end
  local half = g:filter(
    "down" .. depth,
    { shader = "bloom_down.glsl", bind = { source = level }, size = level.size // 2 }
  )
  local bind = { fine = level, coarse = glow_of(g, half, depth + 1, spread), spread = spread }
  return g:filter("up" .. depth, { shader = "bloom_up.glsl", bind = bind, size = level.size })
end

---Adds a glow around bright light. Alpha is kept, and a pixel with a NaN or an infinity casts no glow.
---@type fun(g: weft.Builder, image: weft.Image, options?: weft.fx.BloomOptions): weft.Image
local bloom = effect("bloom", SETTINGS, function(g, image, options, format)
  local bright = g:filter("bright", {
    shader = "bloom_bright.glsl",
    bind = { source = image, threshold = options.threshold, knee = options.knee },
    size = image.size // 2,
  })
  return g:filter("add", {
    shader = "bloom_add.glsl",
    bind = { source = image, glow = glow_of(g, bright, 1, options.spread), intensity = options.intensity },
    size = image.size,
    format = format,
  })
end)

return bloom
