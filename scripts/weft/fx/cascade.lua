-- Where a light looks from, to shadow one stretch of a view.
local matrices = require "weft.media.matrices"

local cascade = {}

-- Each cascade reaches this many times as far as the one before.
local GROWTH = 2.2

local UP = { 0, 1, 0 }

---@class weft.fx.Cascade
---@field view weft.Matrix the light's
---@field projection weft.Matrix
---@field from_world weft.Matrix their product
---@field from_view weft.Matrix the same, from the space of the viewer

---Takes the inverse of the view, the projection, the way to the light, and how far shadows reach.
---@alias weft.fx.Fitter fun(a: weft.Matrix, b: weft.Matrix, c: weft.Vector, d: number): weft.fx.Cascade

---The first reaches back to the eye. Without perspective there may be more to see behind that, which is the
---last's.
---@param unproject weft.Matrix
---@param distance number
---@param index integer
---@param count integer
---@return number from
---@return number to
local function stretch(unproject, distance, index, count)
  local to = distance / GROWTH ^ (count - index)
  if index == count and unproject[12] == 0 then
    local near = -math.max(unproject[15], unproject[11] + unproject[15]) / unproject[16]
    return math.max(-distance, math.min(near, index == 1 and 0 or to / GROWTH)), to
  end
  return to / (index == 1 and 1000 or GROWTH), to
end

---Of the sphere around a stretch. It comes in steps, so that rounding and jitter do not change it.
---@param projection weft.Matrix
---@param unproject weft.Matrix
---@param from number
---@param to number
---@return number
local function radius_of(projection, unproject, from, to)
  local radius = 0
  for corner = 0, 7 do
    local _, _, depth = matrices.apply(projection, 0, 0, corner < 4 and -from or -to)
    local x, y, z = matrices.apply(unproject, corner % 2 * 2 - 1, corner // 2 % 2 * 2 - 1, depth)
    radius = math.max(radius, matrices.length(x, y, z + (from + to) / 2))
  end
  return 2 ^ (math.ceil(16 * math.log(radius, 2) + 0.5) / 16)
end

---A cascade is fitted to a sphere and moves by whole texels, so that shadows keep still as the camera moves.
---@param index integer
---@param count integer
---@param resolution integer
---@return weft.fx.Fitter
function cascade.fitter(index, count, resolution)
  local unproject = matrices.new()
  local self = {
    view = matrices.new(),
    projection = matrices.new(),
    from_world = matrices.new(),
    from_view = matrices.new(),
  }
  return function(inverse_view, projection, light, distance)
    matrices.invert(unproject, projection)
    local from, to = stretch(unproject, distance, index, count)
    local radius = radius_of(projection, unproject, from, to)
    local texel = 2 * radius / resolution
    local length = matrices.length(light[1], light[2], light[3])
    matrices.facing(self.view, light[1] / length, light[2] / length, light[3] / length, UP)
    local x, y, z = matrices.apply(self.view, matrices.apply(inverse_view, 0, 0, -(from + to) / 2))
    matrices.move(self.view, -(x // texel) * texel, -(y // texel) * texel, -z - 8 * radius)
    matrices.orthographic(self.projection, 2 * radius, 2 * radius, 0, 9 * radius)
    matrices.multiply(self.from_world, self.projection, self.view)
    matrices.multiply(self.from_view, self.from_world, inverse_view)
    return self
  end
end

return cascade
