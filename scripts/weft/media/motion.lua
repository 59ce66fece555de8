-- Plays an animation in Lua, for the few things that a script needs of it. pose/keys.glsl does the same on
-- the GPU, and the two must agree.
local affine = require "weft.media.affine"
local rig = require "weft.media.rig"

local motion = {}

local unpack = string.unpack

---@class weft.Player
---@field private time number
---@field private worlds table<weft.Link, weft.Matrix>
---@field private times table<weft.Link, number> at which each of those holds
local Player = {}
Player.__index = Player

---The last key at or before a time, how far that is towards the next, and the seconds between the two.
---@param times string
---@param time number
---@return integer key from 0
---@return number fraction 0 outside the keys
---@return number seconds
local function locate(times, time)
  local low, high = 0, #times // 4 - 1
  local from, to = unpack("f", times), unpack("f", times, 4 * high + 1)
  if time < from or time >= to then
    return time < from and low or high, 0, 0
  end
  while high - low > 1 do
    local middle = (low + high) // 2
    local at = unpack("f", times, 4 * middle + 1)
    if at <= time then
      low, from = middle, at
    else
      high, to = middle, at
    end
  end
  return low, (time - from) / (to - from), to - from
end

---Adds a multiple of one of a channel's values to `sum`.
---@param sum number[]
---@param values string
---@param width integer
---@param index integer from 0
---@param factor number
local function add_value(sum, values, width, index, factor)
  for place = 1, factor ~= 0 and width or 0 do
    sum[place] = sum[place] + factor * unpack("f", values, 4 * (index * width + place) - 3)
  end
end

---What to multiply a rotation and the next by, for their sum to turn evenly and by the short way.
---@param values string
---@param key integer
---@param t number
---@return number
---@return number
local function slerp_factors(values, key, t)
  local x, y, z, w, next_x, next_y, next_z, next_w = unpack("ffffffff", values, 16 * key + 1)
  local length = math.sqrt(x * x + y * y + z * z + w * w)
  local next_length = math.sqrt(next_x * next_x + next_y * next_y + next_z * next_z + next_w * next_w)
  local cosine = (x * next_x + y * next_y + z * next_z + w * next_w) / (length * next_length)
  local sign = cosine < 0 and -1 or 1
  if math.abs(cosine) < 1 then
    local angle = math.acos(sign * cosine)
    return math.sin((1 - t) * angle) / length, sign * math.sin(t * angle) / next_length
  end
  return 1 - t, sign * t
end

---A channel's value at a time. A rotation is left with any length.
---@param channel weft.SceneChannel
---@param time number
---@param into number[]
---@return number[] into
local function sample(channel, time, into)
  local values, width = channel.values, rig.width_of(channel)
  local key, t, seconds = locate(channel.times, time)
  for place = 1, width do
    into[place] = 0
  end
  if channel.interpolation == "cubic" then
    local eased = t * t * (3 - 2 * t)
    add_value(into, values, width, 3 * key + 1, 1 - eased)
    add_value(into, values, width, 3 * key + 2, seconds * t * (1 - t) * (1 - t))
    add_value(into, values, width, 3 * key + 3, seconds * t * t * (t - 1))
    add_value(into, values, width, 3 * key + 4, eased)
    return into
  end
  t = channel.interpolation == "step" and 0 or t
  local own, next = 1 - t, t
  if channel.path == "rotation" and t > 0 then
    own, next = slerp_factors(values, key, t)
  end
  add_value(into, values, width, key, own)
  add_value(into, values, width, key + 1, next)
  return into
end

local SCRATCH = { translation = {}, rotation = {}, scale = {} }

---@param link weft.Link
---@param path "translation"|"rotation"|"scale"
---@param time number
---@return number[]
local function property(link, path, time)
  local channel = link.channels[path]
  return channel and sample(channel, time, SCRATCH[path]) or link.node[path]
end

---@return weft.Player
function motion.player()
  return setmetatable({ time = 0, worlds = {}, times = {} }, Player)
end

---Keys are floats, so the time is rounded to one as the GPU's is. Else 0.1 would come before the key at 0.1.
---@param time number
function Player:seek(time)
  time = math.max(-1e30, math.min(time, 1e30))
  local spread = time * (2 ^ 29 + 1)
  self.time = spread - (spread - time)
end

---@private
---@param link weft.Link
---@return weft.Matrix
function Player:world(link)
  local above, time = link.above, self.time
  if not above then
    return affine.IDENTITY
  elseif self.times[link] ~= time then
    local parent, world = self:world(above.link), self.worlds[link] or {}
    local translation, rotation = property(link, "translation", time), property(link, "rotation", time)
    affine.compose(translation, rotation, property(link, "scale", time), world)
    self.worlds[link] = affine.multiply(parent, affine.multiply(above.offset, world, world), world)
    self.times[link] = time
  end
  return self.worlds[link]
end

---@param anchor weft.Anchor
---@param into weft.Matrix
---@return weft.Matrix into its matrix in the world
function Player:place(anchor, into)
  return affine.multiply(self:world(anchor.link), anchor.offset, into)
end

---@param channel weft.SceneChannel of weights
---@param into number[]
---@return number[] into
function Player:weights(channel, into)
  return sample(channel, self.time, into)
end

---The time in an animation that plays over and over.
---
---A duration is a float, so one of a whole number of frames is a little off. That would add up from loop to
---loop, and make every step come a frame late, so the exact length is taken instead.
---@param duration number above 0
---@param frame weft.Frame
---@return number
function motion.looped(duration, frame)
  local in_frames = math.floor(duration * frame.fps + 0.5) / frame.fps
  local period = math.abs(in_frames - duration) <= duration * 2 ^ -23 and in_frames or duration
  local time = frame.time % period
  return period - time > frame.time * 2 ^ -48 and time or 0
end

return motion
