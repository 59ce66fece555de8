local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

-- Each tile ends with an atomic sum for each bin, so they are wide.
local TILE_WIDTH = 128

---Counts pixels by luminance into `bins` uint32s, from `min` to `max`. The end bins take what lies beyond.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Buffer
local histogram = effect.new("histogram", {
  settings = {
    bins = { check = expect.integer(1, 4096), default = 256 },
    min = effect.number(0, -1e30, 1e30),
    max = effect.number(1, -1e30, 1e30),
    scale = effect.choice("linear", "log2"),
  },
  body = function(g, options, image)
    local counts = g:buffer("counts", { bytes = 4 * options.bins })
    g:compute("count", {
      shader = "histogram.glsl",
      threads = effect.tiles(image, TILE_WIDTH),
      defines = { BINS = options.bins, LOG2 = options.scale == "log2", TILE_WIDTH = TILE_WIDTH },
      bind = { source = image, counts = counts, low = options.min, high = options.max },
    })
    return counts
  end,
})

return histogram
