-- The videos that a run is writing. Frames are added as their downloads arrive, which is in order.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local metadata = require "weft.media.metadata"
local params = require "weft.base.params"
local suggest = require "weft.base.suggest"

local videos = {}

---Where a frame's downloads go, by pass: to a video, or with false nowhere.
---@alias weft.Sinks table<integer, weft.core.Video|false>

---@class weft.Videos
---@field writers table<string, weft.core.Video> by path
---@field sinks table<integer, weft.Sinks> by the count of each pending frame, from 1
---@field private fps number
local Videos = {}
Videos.__index = Videos

---@param fps number
---@return weft.Videos
function videos.new(fps)
  return setmetatable({ writers = {}, sinks = {}, fps = fps }, Videos)
end

---@param desc table
---@param inputs weft.Inputs
---@param index integer of the frame, from which a new video's sound starts
---@return weft.core.Video
function Videos:writer_for(desc, inputs, index)
  if not self.writers[desc.path] then
    local timing = {
      fps = self.fps,
      metadata = metadata.native(desc.metadata or {}),
      audio = desc.audio and inputs.sound or false,
      audio_start = index / (inputs.fps or self.fps),
    }
    self.writers[desc.path] = diagnostic.check(core.video_writer(params.merge(desc, timing)))
  end
  return self.writers[desc.path]
end

---Settles where a frame's downloads will go.
---@param count integer of the frame
---@param build weft.Build
---@param index integer
---@param written? boolean else they are dropped
function Videos:begin_frame(count, build, index, written)
  local sinks = build.outputs.videos[1] and {}
  for _, video in ipairs(build.outputs.videos) do
    sinks[video.pass.id] = written and self:writer_for(video.desc, build.inputs, index) or false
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
