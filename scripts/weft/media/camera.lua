-- A camera: a struct whose members are functions of the frame. The first that is called in a frame works out
-- them all. To binds and to revisions it is a table like any other, which is why a slider can move it.
local matrices = require "weft.media.matrices"
local params = require "weft.base.params"
local shot = require "weft.media.shot"

local camera = {}

---@alias weft.CameraMatrix fun(frame: weft.Frame): weft.Matrix
---@alias weft.CameraNumber fun(frame: weft.Frame): number

---The members of WeftCamera. The lists that they return are written over in the next frame.
---@class weft.LiveCamera
---@field view weft.CameraMatrix
---@field projection weft.CameraMatrix
---@field view_projection weft.CameraMatrix
---@field inverse_view weft.CameraMatrix
---@field inverse_projection weft.CameraMatrix
---@field inverse_view_projection weft.CameraMatrix
---@field previous_view_projection weft.CameraMatrix
---@field reprojection weft.CameraMatrix
---@field eye fun(frame: weft.Frame): weft.Vector
---@field jitter fun(frame: weft.Frame): number[]
---@field near weft.CameraNumber
---@field far weft.CameraNumber
---@field distance weft.CameraNumber
---@field far_depth weft.CameraNumber
local Camera = {}

---@return string
function Camera.__tostring()
  return "a camera"
end

-- stylua: ignore
local MATRICES = {
  "projection", "view_projection", "inverse_projection", "inverse_view_projection",
  "previous_view_projection", "reprojection",
}
local OF_SHOT = { "view", "inverse_view", "near", "far", "distance", "far_depth" }

---What a camera is made of.
---@class weft.Rig
---@field options weft.CameraOptions checked, and with a weft.Enclosure as `frame`
---@field key string tells it from the other cameras of a run, and is the same in the next build
---@field picture fun(): number, integer, integer the aspect, and the width and height in pixels
---@field refuse fun(complaint: string)
---@field settings? weft.ShotSettings this and the rest are for this module alone
---@field shot? weft.Shot
---@field values? table<string, any> of the members
---@field frame? weft.Frame that those are for

---Where a camera was in the last frame that had it. The run keeps these, so they outlive a build.
---@class weft.CameraTrace
---@field index? integer
---@field view_projection weft.Matrix with no jitter

---@type table<function, { rig: weft.Rig, name: string }>
local members = setmetatable({}, { __mode = "k" })

---@param rig weft.Rig
---@param frame weft.Frame
---@param into weft.Matrix takes the view and projection, with no jitter
local function compose(rig, frame, into)
  local settings = rig.settings --[[@as table]]
  for key, option in pairs(rig.options) do
    if type(option) == "function" then
      settings[key] = option(frame)
    end
  end
  if settings.frame and settings.frame.moves then
    settings.frame:update(frame)
  end
  local complaint =
    rig.shot:compose(settings, (rig.picture()), settings.orbit ~= false and frame.orbit or nil)
  if complaint then
    rig.refuse(complaint)
  end
  matrices.multiply(into, rig.shot.projection, rig.shot.view)
end

---@param frame weft.Frame
---@return weft.Frame
local function frame_before(frame)
  local delta = frame.delta > 0 and frame.delta or 1 / frame.fps
  local own = { index = frame.index - 1, number = frame.number - 1, time = frame.time - delta }
  own.date = frame.date and frame.date - delta
  return setmetatable(params.merge(frame, own), getmetatable(frame))
end

---Composes the shot, and finds where the camera was before. After a jump, that is where it would have been,
---so that a frame which is rendered alone has the motion that it has among the others.
---@param rig weft.Rig
---@param frame weft.Frame
local function advance(rig, frame)
  local traces = frame.cameras or {}
  local trace = traces[rig.key] or { view_projection = matrices.new() }
  local follows = trace.index == frame.index - 1 or trace.index == frame.index
  local previous = rig.values.previous_view_projection
  if follows then
    matrices.copy(previous, trace.view_projection)
  elseif frame.index > 0 then
    compose(rig, frame_before(frame), previous)
  end
  compose(rig, frame, trace.view_projection)
  if not follows and frame.index <= 0 then
    matrices.copy(previous, trace.view_projection)
  end
  trace.index = frame.index
  traces[rig.key] = trace
end

---@param rig weft.Rig
---@param frame weft.Frame
local function jitter(rig, frame)
  local values = rig.values --[[@as table]]
  matrices.copy(values.projection, rig.shot.projection)
  if rig.options.jitter then
    local _, width, height = rig.picture()
    local right, up = matrices.jitter(frame.index)
    matrices.move(values.projection, 2 * right / width, 2 * up / height, 0)
    values.jitter[1], values.jitter[2] = right / width, -up / height
  end
end

---@param rig weft.Rig
---@param frame weft.Frame
local function update(rig, frame)
  local values = rig.values --[[@as table]]
  advance(rig, frame)
  jitter(rig, frame)
  for _, name in ipairs(OF_SHOT) do
    values[name] = rig.shot[name]
  end
  matrices.invert(values.inverse_projection, values.projection)
  matrices.multiply(values.view_projection, values.projection, values.view)
  matrices.multiply(values.inverse_view_projection, values.inverse_view, values.inverse_projection)
  matrices.multiply(values.reprojection, values.previous_view_projection, values.inverse_view_projection)
  table.move(values.inverse_view, 13, 15, 1, values.eye)
  rig.frame = frame
end

---@param rig weft.Rig
---@param name string
---@return function
local function member(rig, name)
  local function value(frame)
    if frame ~= rig.frame then
      update(rig, frame)
    end
    return rig.values[name]
  end
  members[value] = { rig = rig, name = name }
  return value
end

---@param rig weft.Rig
---@return weft.LiveCamera
function camera.new(rig)
  rig.settings = params.merge(rig.options)
  rig.shot = shot.new()
  rig.values = { eye = {}, jitter = { 0, 0 } }
  local self = { eye = member(rig, "eye"), jitter = member(rig, "jitter") }
  for _, name in ipairs(MATRICES) do
    rig.values[name] = matrices.new()
    self[name] = member(rig, name)
  end
  for _, name in ipairs(OF_SHOT) do
    self[name] = member(rig, name)
  end
  return setmetatable(self, Camera)
end

---@param value any
---@return boolean
function camera.is(value)
  return getmetatable(value) == Camera
end

---@param value any
---@return boolean
function camera.is_member(value)
  return members[value] ~= nil
end

---@param value any
---@return boolean? is_reversed nil unless it is a camera that can tell, or a member that projects
function camera.reverses(value)
  local found = members[camera.is(value) and value.projection or value]
  if found and (found.name == "projection" or found.name == "view_projection") then
    return found.rig.options.reverse_z
  end
end

---What stands to another camera as a bound value does to its own. Of single members, only matrices are
---exchanged.
---@param value any
---@param other weft.LiveCamera
---@param only? weft.LiveCamera whose values count; default any camera's
---@return (weft.LiveCamera|function)?
function camera.counterpart(value, other, only)
  if camera.is(value) then
    return (not only or only.view == value.view) and other or nil
  end
  local name = members[value] and members[value].name
  local is_matrix = name and (name:find "view" or name:find "projection")
  return is_matrix and (not only or only[name] == value) and other[name] or nil
end

---@param self weft.LiveCamera
---@return weft.CameraNumber? distance to well behind what it frames; nil if it frames nothing
function camera.reach(self)
  local framed = members[self.view].rig.settings.frame
  return framed
    and function(frame)
      local view, centre = self.view(frame), framed.centre
      local _, _, z = matrices.apply(view, centre[1], centre[2], centre[3])
      return math.max(-z, 0) + 4 * framed.radius
    end
end

return camera
