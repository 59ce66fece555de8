-- The inputs that change from frame to frame, and what they give the run: its frames, its rate and its sound.
-- The first to have each of those gives it.
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local timing = require "weft.declare.timing"

local timeline = {}

---The file numbers of a sequence, or the frames of a video from 0.
---@class weft.Sequence
---@field first integer
---@field last integer
---@field piped? weft.Timing of an input that is a pipe, in which case `last` is only a bound

---@class weft.Timeline
---@field timings weft.Timing[]
---@field sequence? weft.Sequence the run's frames
---@field video_fps? number what videos are conformed to: the option `fps`, else the first one's rate
---@field fps? number that, else the rate that the first sequence says
---@field sound? weft.Timing a video that has some

---@param settings weft.Settings
---@return weft.Timeline
function timeline.new(settings)
  return { timings = {}, video_fps = settings.fps, fps = settings.fps }
end

---@param self weft.Timeline
---@param successors table<function, function>
---@return weft.Timeline that of a build which has each `frame` function's successor in its place
function timeline.with_successors(self, successors)
  local timings = {}
  for index, old in ipairs(self.timings) do
    timings[index] = old.frame and params.merge(old, { frame = successors[old.frame] }) or old
  end
  return params.merge(self, { timings = timings })
end

---@param build weft.Build
---@param range weft.Sequence
function timeline.offer_range(build, range)
  build.timeline.sequence = build.timeline.sequence or range
end

---@param build weft.Build
---@param reading weft.Reading
---@param footage weft.Footage
---@return weft.Timing
function timeline.add(build, reading, footage)
  local self = build.timeline
  self.video_fps = self.video_fps or not footage.numbered and footage.fps or nil
  self.fps = self.video_fps or self.fps or footage.fps
  local own = timing.new(self.timings, reading, footage, self.video_fps)
  own.origin = build.site.origin
  table.insert(self.timings, own)
  timeline.offer_range(build, timing.range(own, policy.of_build(build).fps))
  if footage.has_sound and not self.sound then
    self.sound = own
  end
  return own
end

return timeline
