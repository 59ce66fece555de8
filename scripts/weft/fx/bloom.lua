local effect = require "weft.fx.effect"

-- The pyramid stops at this size, so the glow reaches over about the same share of any picture.
local COARSEST = 16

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
    { shader = "bloom_down.glsl", bind = { source = level }, size = level.size // 2, format = level.format }
  )
  local bind = { fine = level, coarse = glow_of(g, half, depth + 1, spread), spread = spread }
  return g:filter(
    "up" .. depth,
    { shader = "bloom_up.glsl", bind = bind, size = level.size, format = level.format }
  )
end

---Adds a glow around bright light. Alpha is kept, and a pixel with a NaN or an infinity casts no glow.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local bloom = effect.new("bloom", {
  settings = {
    threshold = effect.number(1, 0, 1e15),
    knee = effect.number(0.5, 0, 1),
    intensity = effect.number(0.5, 0, 100),
    spread = effect.number(0.7, 0, 1),
  },
  body = function(g, options, image)
    local most = effect.brightest(image)
    local bind = { threshold = options.threshold, knee = options.knee, most = most }
    local bright =
      effect.filter(g, "bright", "bloom_bright.glsl", image, { bind = bind, size = image.size // 2 })
    bind = { glow = glow_of(g, bright, 1, options.spread), intensity = options.intensity, most = most }
    return effect.filter(g, "add", "bloom_add.glsl", image, { bind = bind })
  end,
})

return bloom
