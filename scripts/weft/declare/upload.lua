-- The passes that bring inputs' files to the GPU. Those of one file share its reading where they can.
local exr_input = require "weft.declare.exr_input"
local formats = require "weft.media.formats"
local pass = require "weft.declare.pass"
local timeline = require "weft.declare.timeline"

local upload = {}

---Uploads for which each frame of a file is read once.
---@class weft.Sharers
---@field first weft.PassRecord
---@field timing? weft.Timing the first's
---@field count integer
---@field earliest integer of their offsets
---@field latest integer
---@field picture? weft.PictureFile

---A still or a sequence that an input uploads.
---@class weft.PictureFile
---@field path string
---@field timing? weft.Timing of a sequence
---@field bytes integer of one picture, decoded
---@field layer_count integer how many such are read from each file
---@field has_choice? boolean other than its default layer is read

---@class weft.Uploads
---@field sharers table<string, weft.Sharers[]> by file
---@field pictures weft.PictureFile[]

---@return weft.Uploads
function upload.new()
  return { sharers = {}, pictures = {} }
end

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

---@param self weft.Uploads
---@param record weft.PassRecord
---@param own? weft.Timing
---@param bytes integer
---@return weft.Sharers
local function share(self, record, own, bytes)
  local offset, path = record.offset or 0, record.file --[[@as string]]
  local candidates = self.sharers[path] or {}
  self.sharers[path] = candidates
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

---A picture can be read ahead of the device only if it is wanted as weft_picture_read gives it.
---@param self weft.Uploads
---@param sharers weft.Sharers
---@param reading weft.Reading
---@param bytes integer
local function note_picture(self, sharers, reading, bytes)
  if not sharers.picture then
    sharers.picture = { path = reading.path, timing = sharers.timing, bytes = bytes, layer_count = 1 }
    table.insert(self.pictures, sharers.picture)
  elseif (reading.layer or reading.channels) and not reading.shift then
    sharers.picture.layer_count = sharers.picture.layer_count + 1
  end
  sharers.picture.has_choice = sharers.picture.has_choice
    or (reading.layer or reading.channels or reading.window or reading.is_whole) ~= nil
end

---@param build weft.Build
---@param reading weft.Reading which gets its `timing`
---@param to weft.Resource an image for a picture, or a buffer for a video
---@param footage? weft.Footage nil for a still
function upload.add(build, reading, to, footage)
  local own = footage and timeline.add(build, reading, footage)
  local bytes = to.bytes or formats.bytes(to.format, to.size.width, to.size.height) * (to.slices or to.layers)
  local record = {
    name = "@upload:" .. reading.name,
    to = to,
    file = reading.path,
    reading = reading,
    once = not own,
    whole = reading.is_whole,
    offset = own and own.offset,
    layer = exr_input.layer(reading),
  }
  local sharers = share(build.uploads, record, own, bytes)
  if not to.bytes then
    note_picture(build.uploads, sharers, reading, bytes)
  end
  pass.add(build, "upload", record)
  reading.timing = own
  if own then
    own.upload = record
  end
end

return upload
