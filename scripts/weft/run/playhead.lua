-- Where a run is in each of its inputs: picking the frames that do not simply follow the run's, and warning
-- of those that a file does not have.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local timing = require "weft.declare.timing"

local playhead = {}

---@class weft.Playhead
---@field private driver weft.Driver
---@field private picked table<weft.PassRecord, number> by upload: what its `frame` function has last said
---@field private culled table<weft.PassRecord, true> the uploads that are known to be
---@field private warned table<string, true> by input
local Playhead = {}
Playhead.__index = Playhead

---@param driver weft.Driver
---@return weft.Playhead
function playhead.new(driver)
  local by_upload = { __mode = "k" }
  return setmetatable({
    driver = driver,
    picked = setmetatable({}, by_upload),
    culled = setmetatable({}, by_upload),
    warned = {},
  }, Playhead)
end

---Whether each frame needs Playhead:pick.
---@return boolean
function Playhead:is_scripted()
  for _, input in ipairs(self.driver.build.timeline.timings) do
    if input.frame or input.speed or input.footage.pipe then
      return true
    end
  end
  return false
end

---@private
---@param input weft.Timing
---@return number
function Playhead:call(input)
  local number = self.driver.handlers:call(input.frame, self.driver.frames:describe_next())
  if type(number) ~= "number" or number ~= number or math.abs(number) > 2 ^ 40 then
    local message = "%s: its `frame` must return a frame's number, not %s"
    diagnostic.raise_at(input.origin, "bad-value", message, input.reading.owner, expect.show(number))
  end
  return number
end

---@private
---@param input weft.Timing
---@param index integer
---@return integer
function Playhead:base(input, index)
  return input.frame and math.floor(self.picked[input.upload]) - input.footage.first
    or timing.conformed(input, index)
end

---Waits until a pipe has sent an input's frame, or has ended, which gives it a length. The frames before go
---on to their files meanwhile.
---@private
---@param input weft.Timing
---@param index integer
function Playhead:await(input, index)
  local driver = self.driver
  local pipe = input.footage.pipe --[[@as weft.Pipe]]
  local problem = pipe:await(self:number(input, index), driver.wanted.timeout, function()
    repeat
    until not driver.frames:take(0)
  end)
  if problem then
    error(diagnostic.new(problem, input.origin))
  end
  input.footage.last = pipe.length and pipe.length - 1 or input.footage.last
end

---Whether the pipe that gives the run its frames has one for this index. It waits to see.
---@param index integer
---@return boolean
function Playhead:reaches(index)
  local input = self.driver.build.timeline.sequence.piped --[[@as weft.Timing]]
  self:await(input, index)
  return self:number(input, index) <= input.footage.last
end

---Tells libweft which frame of each file the next frame has. A function that inputs share is called once.
---@param index integer
function Playhead:pick(index)
  local said = {}
  for _, input in ipairs(self.driver.build.timeline.timings) do
    if input.frame then
      said[input.frame] = said[input.frame] or self:call(input)
      self.picked[input.upload] = said[input.frame]
    end
    if input.frame or input.speed then
      diagnostic.check(self.driver:open():pick(input.upload.id, self:base(input, index)))
    end
    if input.footage.pipe then
      self:await(input, index)
    end
  end
end

---The number that an input's file is asked for, which it may not have. With a `frame` function, the index
---must be the last one picked.
---@param input weft.Timing
---@param index integer
---@return integer
function Playhead:number(input, index)
  return input.footage.first + self:base(input, index) + input.offset
end

---How far into a video a frame of the run is, before that is rounded to one of the video's own.
---@param input weft.Timing
---@param index integer as for Playhead:number
---@return number
function Playhead:seconds(input, index)
  local base = input.frame and self.picked[input.upload] or index * (input.speed or 1)
  return (base + input.offset) / input.footage.fps
end

---The metadata of a file that a frame is written to.
---@param file weft.Save|weft.VideoOutput
---@param index integer
---@return weft.Metadata
function Playhead:metadata(file, index)
  local function number_of(input)
    return self:number(input, index)
  end
  return file.by_frame and file.by_frame:at(index, self.driver.controls.fps, number_of) or {}
end

---How a frame is written to a picture file.
---@param save weft.Save
---@param index integer
---@return weft.core.PictureDesc?
function Playhead:describe(save, index)
  return save.picture
    and save.picture:describe(self:metadata(save, index), function(input)
      return self:number(input, index)
    end)
end

---How far `input:at` reaches does not count, since a filter over time has to reach beyond a shot at its ends.
---@private
---@param input weft.Timing
---@param index integer
---@return integer
function Playhead:unshifted(input, index)
  return self:number(input, index) - (input.reading.shift or 0)
end

---@private
---@param name string
---@return boolean
function Playhead:is_live(name)
  for device = 0, self.driver.wanted.device_count - 1 do
    for _, pass in ipairs(self.driver:open():plan(device).passes) do
      if pass.name == name and not pass.culled then
        return true
      end
    end
  end
  return false
end

---@private
---@param input weft.Timing
---@param index integer
function Playhead:warn(input, index)
  local footage, number = input.footage, self:unshifted(input, index)
  local sequence = self.driver.build.timeline.sequence --[[@as weft.Sequence]]
  local message = '%s: frame %d needs frame %d of "%s", which has only %d to %d%s'
  self.driver:warn {
    code = "past-end",
    file = input.origin.file,
    line = input.origin.line,
    message = message:format(
      input.reading.owner,
      sequence.first + index,
      number,
      input.reading.path,
      footage.first,
      footage.last,
      self.driver.wanted.strict and "" or ", so the nearest is held"
    ),
  }
end

---The first index in a stretch at which an input is beyond its ends. It moves forward, unless it is picked.
---@private
---@param input weft.Timing
---@param from integer
---@param to integer
---@return integer?
function Playhead:first_beyond(input, from, to)
  if self:unshifted(input, from) < input.footage.first then
    return from
  elseif self:unshifted(input, to) <= input.footage.last then
    return nil
  end
  while from < to do
    local middle = (from + to) // 2
    if self:unshifted(input, middle) > input.footage.last then
      to = middle
    else
      from = middle + 1
    end
  end
  return from
end

---Warns, once for each input, if these frames go beyond it.
---@param index integer
---@param count integer
function Playhead:check(index, count)
  for _, input in ipairs(self.driver.build.timeline.timings) do
    local name = input.reading.stem or input.reading.name
    local is_settled = self.warned[name] or self.culled[input.upload]
    local beyond = not is_settled and self:first_beyond(input, index, index + count - 1)
    if beyond and self:is_live(input.upload.name) then
      self:warn(input, beyond)
      self.warned[name] = true
    elseif beyond then
      self.culled[input.upload] = true
    end
  end
end

return playhead
