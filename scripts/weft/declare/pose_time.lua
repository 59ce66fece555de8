-- The time of a pose: reading it in each frame, and changing it with no new graph.
local expect = require "weft.base.expect"
local motion = require "weft.media.motion"

local pose_time = {}

---@alias weft.PoseTime number|fun(frame: weft.Frame): number

local check_result = expect.varying(expect.number)

---By the script's function.
---@type table<function, fun(frame: weft.Frame): number>
local clocks = setmetatable({}, { __mode = "k" })

---It may add up its time, so it is called once a frame however many poses and cameras read it.
---@param fn function
---@return fun(frame: weft.Frame): number
local function clock_of(fn)
  local checked, last_frame, time = check_result(fn, "what its time function returns", "a pose"), nil, 0
  return function(frame)
    if frame ~= last_frame then
      time = checked(frame)
      last_frame = frame
    end
    return time
  end
end

---@param time? weft.PoseTime none for the frame's, looped
---@param animation weft.SceneAnimation
---@param frame weft.Frame
---@return number seconds
function pose_time.at(time, animation, frame)
  if type(time) == "function" then
    clocks[time] = clocks[time] or clock_of(time)
    return clocks[time](frame)
  end
  return time or animation.duration > 0 and motion.looped(animation.duration, frame) or 0
end

---What a revision makes of one pose's time.
---@class weft.Retiming
---@field time weft.PoseTime
---@field users integer how many of the pose's have asked for it

---Notes that one of a pose's users has another time.
---@param retimings table<weft.Pose, weft.Retiming>
---@param posed weft.Pose
---@param time weft.PoseTime
---@return boolean agrees false if an earlier user has asked for a different one
function pose_time.request(retimings, posed, time)
  local retiming = retimings[posed] or { time = time, users = 0 }
  retimings[posed] = retiming
  retiming.users = retiming.users + 1
  return retiming.time == time
end

---Adds the binds that follow from a revision's new times. Draws share a pose for as long as their times are
---equal, so if only some of them have changed, it has to become two.
---@param revision weft.Revision
---@return boolean done false if the graph has to be declared anew
function pose_time.settle(revision)
  local is_bound = {}
  for posed, retiming in pairs(revision.retimings) do
    if retiming.users ~= posed.users then
      return false
    elseif not is_bound[posed.crowd] then
      is_bound[posed.crowd] = true
      posed.crowd:rebind(revision)
    end
  end
  return true
end

---Gives the poses their new times, and the retimings the old ones.
---@param retimings table<weft.Pose, weft.Retiming>
function pose_time.exchange(retimings)
  for posed, retiming in pairs(retimings) do
    posed.time, retiming.time = retiming.time, posed.time
  end
end

return pose_time
