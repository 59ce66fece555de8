-- What a render that skips existing files still has to do. Files appear whole or not at all, so one that is
-- there is done.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local paths = require "weft.base.paths"

local existing = {}

---@class weft.Lacking
---@field indices table<integer, true> of the frames that some missing file needs
---@field count integer of those
---@field kept table<string, true> the files that are there, and are not to be written
---@field files table<string, integer> how many each output lacks, by its path as it was given

---An empty file is what other programs leave when they fail, or to reserve a frame.
---@param path string
---@return boolean
function existing.is_there(path)
  local found = path ~= "-" and require("lfs").attributes(path)
  return found and found.mode == "file" and found.size > 0 or false
end

---@param build weft.Build
---@param span weft.Span
---@return weft.Lacking
function existing.lacking(build, span)
  if span.piped then
    diagnostic.raise(
      "bad-value",
      "a pipe's length is not known ahead, so to skip existing files, say which frames"
    )
  end
  local lacking = { indices = {}, count = 0, kept = {}, files = {} }

  ---Notes a file that needs the frames from `first` to `last`.
  local function look_for(pattern, file, first, last)
    local path = paths.filled(file, build.settings.fields)
    lacking.kept[path] = existing.is_there(path) or nil
    lacking.files[pattern] = (lacking.files[pattern] or 0) + (lacking.kept[path] and 0 or 1)
    for index = first, lacking.kept[path] and -1 or last, span.step do
      lacking.count = lacking.count + (lacking.indices[index] and 0 or 1)
      lacking.indices[index] = true
    end
  end

  for _, video in ipairs(build.outputs.videos) do
    look_for(video.desc.path, video.desc.path, span.first, span.last)
  end
  for _, save in ipairs(build.outputs.saves) do
    for index = save.numbered and span.first or span.last, span.last, span.step do
      look_for(save.path, core.sequence_path(save.path, index + span.lowest) or save.path, index, index)
    end
  end
  return lacking
end

return existing
