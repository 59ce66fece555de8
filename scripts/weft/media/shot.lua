-- A camera's view and projection in one frame, from the values that its options have then and from the mouse.
local matrices = require "weft.media.matrices"

local shot = {}

---A camera's options, with no function among them.
---@class weft.ShotSettings
---@field eye? weft.Vector
---@field target? weft.Vector
---@field up? weft.Vector
---@field view? weft.Matrix
---@field projection? weft.Matrix
---@field fov? number
---@field width? number
---@field height? number
---@field aspect? number
---@field near? number
---@field far? number
---@field frame? weft.Enclosure
---@field reverse_z? boolean

---@alias weft.Orbit { yaw: number, pitch: number, zoom: number, pan: number[] }

---@class weft.Shot
---@field view weft.Matrix
---@field inverse_view weft.Matrix
---@field projection weft.Matrix with no jitter
---@field distance number to the point that it turns about
---@field near number
---@field far number
---@field far_depth number
---@field private tangent? number of half the vertical angle, if it has perspective
---@field private height? number of what it shows, if not
local Shot = {}
Shot.__index = Shot

local ORIGIN, RIGHT, UP = { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }
local USUAL_EYE, USUAL_FOV, USUAL_NEAR = { 0, 0, 3 }, 0.8, 0.1

-- Along no axis, so that a flat model is not seen edge on.
local FRAMING_EYE = { 0.45, 0.35, 1 }

-- The room around what is framed, which also covers the jitter.
local MARGIN = 1.03

-- The near plane, as shares of the distance to the target: where it belongs, and how close it comes for a
-- model.
local NEAR_SHARE, LEAST_NEAR_SHARE = 0.02, 0.001

-- Room to work in.
local turn, axis = matrices.new(), {}

---@return weft.Shot
function shot.new()
  return setmetatable(
    { view = matrices.new(), inverse_view = matrices.new(), projection = matrices.new() },
    Shot
  )
end

---Sets how much it takes in. A picture of another shape than was asked for shows more, and is not stretched.
---@private
---@param given weft.ShotSettings
---@param aspect number of the picture
function Shot:choose_lens(given, aspect)
  self.tangent, self.height = nil, nil
  if given.width or given.height or given.fov == 0 then
    local framed = given.frame and not given.view and 2 * MARGIN * given.frame.radius or 0
    local width = given.width or (given.height or 0) * (given.aspect or 0)
    self.height = math.max(given.height or 0, framed, math.max(width, framed) / aspect)
  else
    self.tangent = math.tan((given.fov or USUAL_FOV) / 2) * math.max((given.aspect or 0) / aspect, 1)
  end
end

---@private
---@param radius number
---@param aspect number
---@return number distance from which a sphere just fits
function Shot:distance_to_fit(radius, aspect)
  local tangent = (self.tangent or 1) * math.min(aspect, 1) / MARGIN
  return radius / math.sin(math.atan(tangent))
end

---@private
---@param given weft.ShotSettings
---@param aspect number
---@return string? complaint
function Shot:aim(given, aspect)
  local framed = given.frame
  local eye, target = given.eye or framed and FRAMING_EYE or USUAL_EYE, given.target or ORIGIN
  local x, y, z = eye[1] - target[1], eye[2] - target[2], eye[3] - target[3]
  local length = matrices.length(x, y, z)
  if length == 0 then
    return "its eye is at its target, so it looks nowhere"
  end
  self.distance = length
  if framed then
    target = framed.centre
    self.distance =
      math.max(self:distance_to_fit(framed.radius, aspect), MARGIN * (given.near or 0) + framed.radius)
  end
  matrices.facing(self.view, x / length, y / length, z / length, given.up or UP)
  x, y, z = matrices.apply(self.view, target[1], target[2], target[3])
  matrices.move(self.view, -x, -y, -z - self.distance)
end

---Such a camera turns about the point ahead of it that is level with its target.
---@private
---@param given weft.ShotSettings
function Shot:take_view(given)
  local target = given.target or given.frame and given.frame.centre or ORIGIN
  local _, _, z = matrices.apply(given.view, target[1], target[2], target[3])
  matrices.copy(self.view, given.view)
  self.distance = z < 0 and -z or given.frame and given.frame.radius or 1
end

---@private
---@param up weft.Vector
---@param orbit weft.Orbit
function Shot:follow(up, orbit)
  local view = matrices.move(self.view, 0, 0, self.distance)
  for row = 1, 3 do
    axis[row] = view[row] * up[1] + view[row + 4] * up[2] + view[row + 8] * up[3]
  end
  matrices.multiply(view, matrices.rotation(turn, axis, orbit.yaw), view)
  matrices.multiply(view, matrices.rotation(turn, RIGHT, orbit.pitch), view)
  if self.height then
    self.height = self.height / orbit.zoom
  else
    self.distance = self.distance / orbit.zoom
  end
  local reach = self.height or self.distance
  matrices.move(view, orbit.pan[1] * reach, orbit.pan[2] * reach, -self.distance)
end

---@private
---@param given weft.ShotSettings
function Shot:choose_range(given)
  local near, far = math.min(USUAL_NEAR, NEAR_SHARE * self.distance), math.huge
  if given.frame then
    local centre, radius = given.frame.centre, given.frame.radius
    local _, _, z = matrices.apply(self.view, centre[1], centre[2], centre[3])
    if self.height then
      -- Depth is even here, so there is precision to spare for the model's surroundings.
      near, far = -z - 16 * radius, -z + 16 * radius
    else
      near =
        math.min(NEAR_SHARE * self.distance, math.max((-z - radius) / 2, LEAST_NEAR_SHARE * self.distance))
    end
  end
  self.near, self.far = given.near or near, given.far or far
end

---@private
---@param aspect number
---@param is_reversed? boolean
---@return string? complaint
function Shot:project(aspect, is_reversed)
  local near, far, height = self.near, self.far, self.height
  if far <= near then
    return ("far must be beyond near, but they are %g and %g"):format(far, near)
  elseif height == 0 then
    return "with a fov of 0 it is orthographic, and needs width, height or frame"
  elseif height and far == math.huge then
    return "it is orthographic, so it needs a finite far, or frame"
  elseif height then
    local zero, one = is_reversed and far or near, is_reversed and near or far
    matrices.orthographic(self.projection, height * aspect, height, zero, one)
  elseif near <= 0 then
    return ("near must be above 0 unless it is orthographic, not %g"):format(near)
  else
    matrices.perspective(self.projection, 1 / self.tangent, aspect, near, far, is_reversed)
  end
  self.far_depth = is_reversed and 0 or 1
end

---@param inverse weft.Matrix of a projection
---@param depth number
---@return number distance ahead
local function distance_at(inverse, depth)
  local w = inverse[12] * depth + inverse[16]
  return w > 0 and -(inverse[11] * depth + inverse[15]) / w or math.huge
end

---@private
---@param projection weft.Matrix
---@param is_reversed? boolean what the script says of it
---@return string? complaint
function Shot:take_projection(projection, is_reversed)
  local inverse = matrices.invert(turn, projection)
  if not inverse then
    return "its projection flattens space"
  end
  local zero, one = distance_at(inverse, 0), distance_at(inverse, 1)
  matrices.copy(self.projection, projection)
  self.near, self.far = math.min(zero, one), math.max(zero, one)
  -- Perspective tells by w, which holds even if the matrix has a view in it.
  local runs_back = inverse[12] > 0 or inverse[12] == 0 and zero > one
  self.far_depth = runs_back and 0 or 1
  if is_reversed == not runs_back then
    return ("reverse_z is %s, but its projection gives what is far a depth of %d"):format(
      is_reversed,
      self.far_depth
    )
  end
end

---@param orbit? weft.Orbit
---@return boolean?
local function has_moved(orbit)
  return orbit
    and (orbit.yaw ~= 0 or orbit.pitch ~= 0 or orbit.zoom ~= 1 or orbit.pan[1] ~= 0 or orbit.pan[2] ~= 0)
end

---@param given weft.ShotSettings
---@param aspect number of the picture
---@param orbit? weft.Orbit
---@return string? complaint if the settings make no camera
function Shot:compose(given, aspect, orbit)
  self:choose_lens(given, aspect)
  local complaint = (given.view and self.take_view or self.aim)(self, given, aspect)
  if complaint then
    return complaint
  elseif has_moved(orbit) then
    self:follow(given.up or UP, orbit --[[@as weft.Orbit]])
  end
  if not matrices.invert(self.inverse_view, self.view) then
    return "its view flattens space"
  elseif given.projection then
    return self:take_projection(given.projection, given.reverse_z)
  end
  self:choose_range(given)
  return self:project(aspect, given.reverse_z)
end

return shot
