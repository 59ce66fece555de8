-- Decoding a run's first pictures while its shaders compile and its device opens, which is before there is
-- any staging memory to decode them into.
local core = require "weft.core"

local preloads = {}

-- A smaller picture is read too soon to gain. Each has a thread, and is held twice for a moment.
local LEAST_BYTES = 1 << 20
local MOST_BYTES = 1 << 29
local MOST_PICTURES = 8

---To be closed once the pictures have been read.
---@class weft.Preloads
---@field [integer] weft.core.Preload
local Preloads = {}

function Preloads:__close()
  for _, preload in ipairs(self) do
    preload:close()
  end
end

---@param build weft.Build
---@param path_of fun(picture: weft.PictureFile): string?
---@return weft.Preloads
local function start(build, path_of)
  local self, bytes = setmetatable({}, Preloads), 0
  for _, picture in ipairs(build.uploads.pictures) do
    local path = picture.bytes >= LEAST_BYTES and not picture.has_choice and path_of(picture)
    if path and #self < MOST_PICTURES and bytes + picture.bytes <= MOST_BYTES then
      self[#self + 1] = core.preload(path)
      bytes = bytes + picture.bytes
    end
  end
  return self
end

---@param build weft.Build
---@return weft.Preloads
function preloads.of_stills(build)
  return start(build, function(picture)
    return not picture.timing and picture.path or nil
  end)
end

---The file that each sequence has for one frame.
---@param build weft.Build
---@param number? integer a `frame.number`; default the first
---@return weft.Preloads
function preloads.of_frame(build, number)
  local sequence = build.timeline.sequence
  local index = sequence and number and number - sequence.first or 0
  return start(build, function(picture)
    local own = picture.timing
    return own and not own.frame and core.sequence_path(picture.path, own.footage.first + own.offset + index)
      or nil
  end)
end

return preloads
