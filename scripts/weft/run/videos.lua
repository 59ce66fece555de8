-- The videos that a run is writing. Frames are added as their downloads arrive, which is in order.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local metadata = require "weft.media.metadata"
local params = require "weft.base.params"
local paths = require "weft.base.paths"
local suggest = require "weft.base.suggest"

local videos = {}

---Where a frame's downloads go, by pass: to a video, or with false nowhere.
---@alias weft.Sinks table<integer, weft.core.Video|false>

---@class weft.Videos
---@field writers table<string, weft.core.Video> by path
---@field sinks table<integer, weft.Sinks> by the count of each pending frame, from 1
---@field private fps number
---@field private step integer
---@field private count? integer how many frames a new video will get, if that is known
---@field private warn fun(problem: weft.core.Problem)
---@field private metadata_of fun(video: weft.VideoOutput, index: integer): weft.Metadata
local Videos = {}
Videos.__index = Videos

---@param fps number
---@param metadata_of fun(video: weft.VideoOutput, index: integer): weft.Metadata
---@param warn fun(problem: weft.core.Problem)
---@return weft.Videos
function videos.new(fps, metadata_of, warn)
  local self = { writers = {}, sinks = {}, fps = fps, step = 1, metadata_of = metadata_of, warn = warn }
  return setmetatable(self, Videos)
end

---A video of every nth frame has a rate that much lower, so it lasts as long and its sound stays in sync.
---@param step integer
---@param count? integer
function Videos:expect(step, count)
  self.step = step
  self.count = count
end

---A file of sound starts with the run's first frame, and a clip's sound goes with the clip's frames.
---@param audio boolean|string
---@param timeline weft.Timeline
---@param index integer
---@return table fields of weft_video_desc
function Videos:sound_for(audio, timeline, index)
  if type(audio) == "string" then
    return { audio = audio, audio_start = index / self.fps, needs_audio = true }
  elseif audio and timeline.sound then
    local start = timeline.sound.start + index / (timeline.video_fps or self.fps)
    return { audio = timeline.sound.path, audio_start = math.abs(start) > 1e-9 and start or 0 }
  end
  return {}
end

---@param video weft.VideoOutput
---@param path string
---@param timeline weft.Timeline
---@param index integer of the frame, from which a new video's sound starts
---@return weft.core.Video
function Videos:writer_for(video, path, timeline, index)
  if not self.writers[path] then
    local desc = params.merge(video.desc, self:sound_for(video.desc.audio, timeline, index))
    local attributes = self.metadata_of(video, index)
    -- A timecode counts every frame, so it would be wrong for all but the first.
    if self.step > 1 then
      attributes.timecode = nil
    end
    local timing = {
      path = path,
      fps = self.fps / self.step,
      metadata = metadata.native(attributes),
      frames = self.count,
    }
    self.writers[path] = diagnostic.check(core.video_writer(params.merge(desc, timing)))
  end
  return self.writers[path]
end

---@param build weft.Build
function Videos:check_sound_is_used(build)
  local audio = build.settings.video and build.settings.video.audio
  for _, video in ipairs(build.outputs.videos) do
    audio = not video.desc.holds_sound and audio
  end
  if type(audio) == "string" then
    self.warn {
      code = "unused",
      message = ('no output can hold the sound of "%s"; write a .mov or a .mkv'):format(audio),
    }
  end
end

---@param build weft.Build
function Videos:check_piped_sound(build)
  local piped = build.timeline.piped_sound
  for _, video in ipairs(build.outputs.videos) do
    if piped and video.desc.audio == true and video.desc.holds_sound then
      local message =
        'the sound of the pipe "%s" does not reach "%s"; give it with --audio FILE, or add --no-audio'
      return self.warn {
        code = "unsupported",
        file = piped.origin.file,
        line = piped.origin.line,
        message = message:format(piped.path, video.desc.path),
      }
    end
  end
end

---Settles where a frame's downloads will go.
---@param count integer of the frame
---@param build weft.Build
---@param index integer
---@param written? boolean else they are dropped
---@param kept? table<string, true> files whose frames are dropped in any case
function Videos:begin_frame(count, build, index, written, kept)
  if count == 1 then
    self:check_sound_is_used(build)
    self:check_piped_sound(build)
  end
  local sinks = build.outputs.videos[1] and {}
  for _, video in ipairs(build.outputs.videos) do
    local path = paths.filled(video.desc.path, build.settings.fields)
    local wanted = written and not (kept and kept[path])
    sinks[video.pass.id] = wanted and self:writer_for(video, path, build.timeline, index) or false
  end
  self.sinks[count] = sinks
end

---@param count integer
function Videos:end_frame(count)
  self.sinks[count] = nil
end

---Makes the files appear. No frame may be pending.
function Videos:finish()
  for _, writer in pairs(self.writers) do
    writer:flush()
  end
  for _, path in ipairs(suggest.keys(self.writers)) do
    local writer <close> = self.writers[path]
    self.writers[path] = nil
    diagnostic.check(writer:finish())
    local warning = writer:warning()
    if warning then
      self.warn(warning)
    end
  end
end

---Leaves no file of those that are not finished.
function Videos:drop()
  for _, writer in pairs(self.writers) do
    writer:close()
  end
  for _, sinks in pairs(self.sinks) do
    for pass in pairs(sinks) do
      sinks[pass] = false
    end
  end
  self.writers = {}
end

return videos
