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

---One pass whose count of workgroups `counts` has, in its place from 0.
---@param shader string
---@param axis integer
---@param counts weft.Buffer
---@param place integer
---@param bind table
---@return table options
local function planned(shader, axis, counts, place, bind)
  return {
    shader = shader,
    indirect = counts,
    offset = 16 * place,
    defines = { AXIS = axis, EACH = EACH },
    bind = bind,
  }
end

---Blurs all four channels with a Gaussian of `sigma` pixels. Past its edges the image repeats its last pixel.
---The passes and their images are the same for every sigma, and use as much of those as it needs.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local blur = effect.new("blur", {
  settings = { sigma = effect.number(4, 0, 1024) },
  body = function(g, options, image)
    local width, height, format = image.size.width, image.size.height, effect.format(image)
    local grid = { most_points(width), most_points(height) }
    local counts = g:buffer("counts", { bytes = 3 * 16 })
    local function bind(own)
      own.sigma, own.extent = options.sigma, image.size
      return own
    end
    g:compute("plan", {
      shader = "blur_plan.glsl",
      threads = 1,
      defines = { EACH = EACH },
      bind = bind { counts = counts },
      covers = counts,
    })
    local down_y = planned("blur_down.glsl", Y, counts, 0, bind { source = image })
    local rows = effect.compute(g, "down y", { size = { width, grid[2] }, format = format }, down_y)
    local down_x = planned("blur_down.glsl", X, counts, 1, bind { source = rows })
    local points = effect.compute(g, "down x", { size = grid, format = "rgba32f" }, down_x)
    local up_x = planned("blur_up.glsl", X, counts, 2, bind { source = points, picture = image })
    local across =
      effect.compute(g, "x", { size = { width, math.max(height, grid[2]) }, format = format }, up_x)
    return effect.compute(g, "y", { size = image.size, format = format }, {
      shader = "blur_up.glsl",
      threads = { width, math.ceil(height / EACH) },
      defines = { AXIS = Y, EACH = EACH },
      bind = bind { source = across },
      covers = true,
    })
  end,
})

return blur
