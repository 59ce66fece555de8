-- The sphere around some boxes, for a camera to frame. A sphere, so that it fits from every side.
local matrices = require "weft.media.matrices"

local enclosure = {}

---@class weft.Box
---@field min weft.Vector
---@field max weft.Vector
---@field transform? weft.Matrix|fun(frame: weft.Frame): weft.Matrix

---@class weft.Enclosure
---@field centre weft.Vector
---@field radius number
---@field moves boolean whether any of its boxes does
---@field private boxes weft.Box[]
---@field private corners number[] x, y and z of each
local Enclosure = {}
Enclosure.__index = Enclosure

-- Of a single point, which has no size to go by.
local SPARE_RADIUS = 1

---@param corners number[]
---@param count integer of those so far
---@param box weft.Box
---@param transform? weft.Matrix
local function add_corners(corners, count, box, transform)
  for corner = 0, 7 do
    local x = (corner & 1 == 0 and box.min or box.max)[1]
    local y = (corner & 2 == 0 and box.min or box.max)[2]
    local z = (corner & 4 == 0 and box.min or box.max)[3]
    if transform then
      x, y, z = matrices.apply(transform, x, y, z)
    end
    local at = 3 * (count + corner)
    corners[at + 1], corners[at + 2], corners[at + 3] = x, y, z
  end
end

---@param corners number[]
---@param axis integer
---@return number
local function middle(corners, axis)
  local least, most = math.huge, -math.huge
  for at = axis, #corners, 3 do
    least, most = math.min(least, corners[at]), math.max(most, corners[at])
  end
  return (least + most) / 2
end

---@param frame? weft.Frame
function Enclosure:update(frame)
  local corners, centre = self.corners, self.centre
  for index, box in ipairs(self.boxes) do
    local transform = box.transform
    if type(transform) == "function" then
      transform = transform(frame --[[@as weft.Frame]])
    end
    add_corners(corners, 8 * (index - 1), box, transform)
  end
  for axis = 1, 3 do
    centre[axis] = middle(corners, axis)
  end
  local radius = 0
  for at = 1, #corners, 3 do
    local x, y, z = corners[at] - centre[1], corners[at + 1] - centre[2], corners[at + 2] - centre[3]
    radius = math.max(radius, matrices.length(x, y, z))
  end
  self.radius = radius > 0 and radius or SPARE_RADIUS
end

---@param boxes weft.Box[] at least one
---@return weft.Enclosure which needs an update for each frame, if it moves
function enclosure.new(boxes)
  local self = setmetatable({ boxes = boxes, corners = {}, centre = {}, moves = false }, Enclosure)
  for _, box in ipairs(boxes) do
    self.moves = self.moves or type(box.transform) == "function"
  end
  if not self.moves then
    self:update()
  end
  return self
end

return enclosure
