-- The passes that bring inputs' files to the GPU. Those of one file share its reading where they can.
local core = require "weft.core"
local pass = require "weft.declare.pass"
local timing = require "weft.declare.timing"

local upload = {}

---Uploads for which each frame of a file is read once.
---@class weft.Sharers
---@field first weft.PassRecord
---@field timing? weft.Timing the first's
---@field count integer
---@field earliest integer of their offsets
---@field latest integer
---@field picture? weft.PictureFile

-- As weft_upload_desc says. The frames between the earliest and the latest are held, so they have a budget.
local MOST_SHARERS, MOST_FRAMES, MOST_BYTES = 64, 256, 2 << 30

---@param sharers weft.Sharers
---@param own? weft.Timing
---@param bytes integer of a frame
---@return boolean
local function has_room(sharers, own, bytes)
  local theirs = sharers.timing
  if not (own and theirs) then
    return sharers.count < MOST_SHARERS
  end
  local span = math.max(sharers.latest, own.offset) - math.min(sharers.earliest, own.offset)
  return sharers.count < MOST_SHARERS
    and own.frame == theirs.frame
    and own.speed == theirs.speed
    and span <= math.min(MOST_FRAMES, MOST_BYTES // bytes)
end

---@param inputs weft.Inputs
---@param record weft.PassRecord
---@param own? weft.Timing
---@param bytes integer
---@return weft.Sharers
local function share(inputs, record, own, bytes)
  local offset = record.offset or 0
  local candidates = inputs.sharers[record.file] or {}
  inputs.sharers[record.file] = candidates
  for index = #candidates, math.max(#candidates - MOST_SHARERS, 1), -1 do
    local sharers = candidates[index]
    if has_room(sharers, own, bytes) then
      record.shares = sharers.first
      sharers.count = sharers.count + 1
      sharers.earliest = math.min(sharers.earliest, offset)
      sharers.latest = math.max(sharers.latest, offset)
      return sharers
    end
  end
  table.insert(candidates, { first = record, timing = own, count = 1, earliest = offset, latest = offset })
  return candidates[#candidates]
end

---The first thing to change from frame to frame gives the run its frames.
---@param build weft.Build
---@param range weft.Sequence
function upload.note_range(build, range)
  local inputs = build.inputs
  inputs.sequence = inputs.sequence or range
end

---The first to give each fact gives the run's, but a video's rate counts before a sequence's.
---@param build weft.Build
---@param reading weft.Reading
---@param footage weft.Footage
---@return weft.Timing
local function note_footage(build, reading, footage)
  local inputs = build.inputs
  inputs.video_fps = inputs.video_fps or not footage.numbered and footage.fps or nil
  inputs.fps = inputs.video_fps or inputs.fps or footage.fps
  local own = timing.new(inputs.timings, reading, footage, inputs.video_fps)
  own.origin = build.site.origin
  table.insert(inputs.timings, own)
  upload.note_range(build, timing.range(own))
  if footage.has_sound and footage.pipe and not inputs.sound then
    inputs.piped_sound = inputs.piped_sound or { path = reading.path, origin = own.origin }
  elseif footage.has_sound and not inputs.sound then
    inputs.sound = { path = reading.path, start = own.offset / footage.fps + (footage.sound_start or 0) }
  end
  return own
end

---A picture can be read ahead of the device only if it is wanted as weft_picture_read gives it.
---@param inputs weft.Inputs
---@param sharers weft.Sharers
---@param reading weft.Reading
---@param bytes integer
local function note_picture(inputs, sharers, reading, bytes)
  if not sharers.picture then
    sharers.picture = { path = reading.path, timing = sharers.timing, bytes = bytes }
    table.insert(inputs.pictures, sharers.picture)
  end
  sharers.picture.has_choice = sharers.picture.has_choice
    or (reading.layer or reading.channels or reading.window) ~= nil
end

---@param build weft.Build
---@param reading weft.Reading which gets its `timing`
---@param to weft.Resource an image for a picture, or a buffer for a video
---@param footage? weft.Footage nil for a still
function upload.add(build, reading, to, footage)
  local own = footage and note_footage(build, reading, footage)
  local bytes = to.bytes or to.size.width * to.size.height * core.formats[to.format].bytes
  local record = {
    name = "@upload:" .. reading.name,
    to = to,
    file = reading.path,
    once = not own,
    offset = own and own.offset,
    layer = { layer = reading.layer, channels = reading.channels, window = reading.window },
  }
  local sharers = share(build.inputs, record, own, bytes)
  if not to.bytes then
    note_picture(build.inputs, sharers, reading, bytes)
  end
  pass.add(build, "upload", record)
  reading.timing = own
  if own then
    own.upload = record
  end
end

return upload
