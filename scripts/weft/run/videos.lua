-- The videos that a run is writing. Frames are added as their downloads arrive, which is in order.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local params = require "weft.base.params"
local suggest = require "weft.base.suggest"

local videos = {}

---@param driver weft.Driver
---@param desc table
---@return any writer
local function writer_for(driver, desc)
  if not driver.videos[desc.path] then
    local build = driver.build
    local start = driver.index / (build.inputs.fps or driver.fps)
    desc = params.merge(
      desc,
      { fps = driver.fps, audio = desc.audio and build.inputs.sound or false, audio_start = start }
    )
    driver.videos[desc.path] = diagnostic.check(core.video_writer(desc))
  end
  return driver.videos[desc.path]
end

---Where the next frame's downloads go, for weft.core's `next`.
---@param driver weft.Driver
---@param written? boolean else they are dropped
---@return table<integer, any>?
function videos.sinks(driver, written)
  local sinks = driver.build.outputs.videos[1] and {}
  for _, video in ipairs(driver.build.outputs.videos) do
    sinks[video.pass.id] = written and not driver.muted and writer_for(driver, video.desc) or false
  end
  return sinks
end

---Makes the files appear. No frame may be pending.
---@param driver weft.Driver
function videos.finish(driver)
  for _, path in ipairs(suggest.keys(driver.videos)) do
    local writer <close> = driver.videos[path]
    driver.videos[path] = nil
    diagnostic.check(writer:finish())
  end
end

---Leaves no file of those that are not finished.
---@param driver weft.Driver
function videos.drop(driver)
  for _, writer in pairs(driver.videos) do
    writer:close()
  end
  for _, sinks in pairs(driver.sinks) do
    for pass in pairs(sinks) do
      sinks[pass] = false
    end
  end
  driver.videos = {}
end

return videos
