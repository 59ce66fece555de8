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
---@field private metadata_of fun(video: weft.VideoOutput, index: integer): weft.Metadata
local Videos = {}
Videos.__index = Videos

---@param fps number
---@param metadata_of fun(video: weft.VideoOutput, index: integer): weft.Metadata
---@return weft.Videos
function videos.new(fps, metadata_of)
  return setmetatable({ writers = {}, sinks = {}, fps = fps, step = 1, metadata_of = metadata_of }, Videos)
end

---A video of every nth frame has a rate that much lower, so it lasts as long and its sound stays in sync.
---@param step integer
function Videos:set_step(step)
  self.step = step
end

---@param video weft.VideoOutput
---@param path string
---@param inputs weft.Inputs
---@param index integer of the frame, from which a new video's sound starts
---@return weft.core.Video
function Videos:writer_for(video, path, inputs, index)
  if not self.writers[path] then
    local desc = video.desc
    local attributes = self.metadata_of(video, index)
    -- A timecode counts every frame, so it would be wrong for all but the first.
    attributes.timecode = self.step == 1 and attributes.timecode or nil
    local timing = {
      path = path,
      fps = self.fps / self.step,
      metadata = metadata.native(attributes),
      audio = desc.audio and inputs.sound and inputs.sound.path or false,
      audio_start = index / (inputs.video_fps or self.fps) + (inputs.sound and inputs.sound.start or 0),
    }
    self.writers[path] = diagnostic.check(core.video_writer(params.merge(desc, timing)))
  end
  return self.writers[path]
end

---Settles where a frame's downloads will go.
---@param count integer of the frame
---@param build weft.Build
---@param index integer
---@param written? boolean else they are dropped
---@param kept? table<string, true> files whose frames are dropped in any case
function Videos:begin_frame(count, build, index, written, kept)
  local sinks = build.outputs.videos[1] and {}
  for _, video in ipairs(build.outputs.videos) do
    local path = paths.filled(video.desc.path, build.settings.fields)
    local wanted = written and not (kept and kept[path])
    sinks[video.pass.id] = wanted and self:writer_for(video, path, build.inputs, index) or false
  end
  self.sinks[count] = sinks
end

---@param count integer
function Videos:end_frame(count)
  self.sinks[count] = nil
end

---Makes the files appear. No frame may be pending.
function Videos:finish()
  for _, path in ipairs(suggest.keys(self.writers)) do
    local writer <close> = self.writers[path]
    self.writers[path] = nil
    diagnostic.check(writer:finish())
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
