local effect = require "weft.fx.effect"

local X, Y = 0, 1

-- The pixels that a thread makes on the way up.
local EACH = 4

---The most points that the grid of blur_grid.glsl has along a side: it is finest at every other pixel.
---@param side integer
---@return integer
local function most_points(side)
  return side // 2 + 13
end

---All but the last pass write as much of their images as sigma needs, and so take their counts of workgroups
---from a buffer. Returns the picture blurred along x, in as many rows as the grid has.
---@param g weft.Builder
---@param image weft.Image
---@param sigma weft.fx.Number
---@return weft.Image
local function down_and_across(g, image, sigma)
  local width, height = image.size.width, image.size.height
  local grid = { most_points(width), most_points(height) }
  -- Filters clear them: on a GPU with little raster hardware, the driver's clear takes longer than the blur.
  local rows = g:filter(
    "rows",
    { shader = "zero.glsl", size = { width, math.max(height, grid[2]) }, format = effect.format(image) }
  )
  local points = g:filter("points", { shader = "zero.glsl", size = grid, format = "rgba32f" })
  local counts = g:buffer("counts", { bytes = 3 * 16 })
  g:compute("plan", {
    shader = "blur_plan.glsl",
    threads = 1,
    defines = { EACH = EACH },
    bind = { counts = counts, sigma = sigma, extent = image.size },
    covers = counts,
  })
  for index, pass in ipairs {
    { name = "down y", shader = "blur_down.glsl", axis = Y, from = image, to = rows },
    { name = "down x", shader = "blur_down.glsl", axis = X, from = rows, to = points },
    { name = "x", shader = "blur_up.glsl", axis = X, from = points, to = rows, picture = image },
  } do
    effect.store(g, pass.name, pass.to, {
      shader = pass.shader,
      indirect = counts,
      offset = 16 * (index - 1),
      defines = { AXIS = pass.axis, EACH = EACH },
      bind = { source = pass.from, picture = pass.picture, sigma = sigma, extent = image.size },
    })
  end
  return rows
end

---Blurs all four channels with a Gaussian of `sigma` pixels. Past its edges the image repeats its last pixel.
---The passes and their images are the same for every sigma.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local blur = effect.new("blur", {
  settings = { sigma = effect.number(4, 0, 1024) },
  body = function(g, options, image)
    local across = down_and_across(g, image, options.sigma)
    return effect.compute(g, "y", { size = image.size, format = effect.format(image) }, {
      shader = "blur_up.glsl",
      threads = { image.size.width, math.ceil(image.size.height / EACH) },
      defines = { AXIS = Y, EACH = EACH },
      bind = { source = across, sigma = options.sigma, extent = image.size },
    })
  end,
})

return blur
