-- The videos that a run is writing. Frames are added as their downloads arrive, which is in order.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local metadata = require "weft.media.metadata"
local params = require "weft.base.params"
local paths = require "weft.base.paths"
local sound = require "weft.run.sound"
local suggest = require "weft.base.suggest"

local videos = {}

---Where a frame's downloads go, by pass: to a video, or with false nowhere.
---@alias weft.Sinks table<integer, weft.core.Video|false>

---@class weft.Videos
---@field writers table<string, weft.core.Video> by path
---@field sinks table<integer, weft.Sinks> by the count of each pending frame, from 1
---@field private driver weft.Driver
---@field private sounds table<weft.core.Video, weft.Sound>
---@field private step integer
---@field private count? integer how many frames a new video will get, if that is known
local Videos = {}
Videos.__index = Videos

---@param driver weft.Driver
---@return weft.Videos
function videos.new(driver)
  local sounds = setmetatable({}, { __mode = "k" })
  return setmetatable({ writers = {}, sinks = {}, driver = driver, sounds = sounds, step = 1 }, Videos)
end

---A video of every nth frame has a rate that much lower, so it lasts as long and its sound stays in sync.
---@param step integer
---@param count? integer
function Videos:expect(step, count)
  self.step = step
  self.count = count
end

---@private
---@param video weft.VideoOutput
---@param path string
---@param index integer of its first frame
---@return weft.core.Video
function Videos:open(video, path, index)
  local driver = self.driver
  local fields, heard = sound.choose(driver, video, index)
  local attributes = driver.frames.playhead:metadata(video, index)
  -- A timecode counts every frame, so it would be wrong for all but the first.
  if self.step > 1 then
    attributes.timecode = nil
  end
  local desc = params.merge(video.desc, fields)
  desc.path = path
  desc.fps = driver.controls.fps / self.step
  desc.metadata = metadata.native(attributes)
  desc.frames = self.count
  local writer = diagnostic.check(core.video_writer(desc))
  self.sounds[writer] = heard
  return writer
end

---@private
---@param video weft.VideoOutput
---@param path string
---@param index integer of the frame
---@return weft.core.Video
function Videos:writer_for(video, path, index)
  local writer = self.writers[path] or self:open(video, path, index)
  self.writers[path] = writer
  if self.sounds[writer] then
    sound.check(self.driver, self.sounds[writer], index)
  end
  return writer
end

---Settles where a frame's downloads will go.
---@param count integer of the frame
---@param build weft.Build
---@param index integer
---@param written? boolean else they are dropped
---@param kept? table<string, true> files whose frames are dropped in any case
function Videos:begin_frame(count, build, index, written, kept)
  if count == 1 then
    sound.check_unheard(self.driver)
  end
  local sinks = build.outputs.videos[1] and {}
  for _, video in ipairs(build.outputs.videos) do
    local path = paths.filled(video.desc.path, build.settings.fields)
    local wanted = written and not (kept and kept[path])
    sinks[video.pass.id] = wanted and self:writer_for(video, path, index) or false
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
    for _, warning in ipairs(writer:warnings()) do
      self.driver:warn(warning)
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
