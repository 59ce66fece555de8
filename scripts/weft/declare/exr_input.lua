-- What an input has to know of an OpenEXR file, beyond its first header.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local exr = require "weft.media.exr"
local size = require "weft.base.size"
local timing = require "weft.declare.timing"

local exr_input = {}

---@param reading weft.Reading
---@return weft.core.PictureLayer
function exr_input.layer(reading)
  return { layer = reading.layer, channels = reading.channels, window = reading.window }
end

---The box that holds the data windows of all a sequence's files. One that cannot be read fails in its frame.
---@param reading weft.Reading
---@param info weft.core.PictureInfo
---@return weft.core.PictureBox
local function box_of_sequence(reading, info)
  local corners = {
    table.unpack(info.metadata.data_window --[[@as number[] ]]),
  }
  for number = info.first + 1, info.last do
    local other =
      core.probe(core.sequence_path(reading.path, number) --[[@as string]], exr_input.layer(reading))
    local window = other and other.metadata.data_window or {}
    for index, value in
      ipairs(window --[[@as number[] ]])
    do
      corners[index] = (index <= 2 and math.min or math.max)(corners[index], value)
    end
  end
  local width, height = exr.size_of(corners)
  return { x = corners[1], y = corners[2], width = width, height = height }
end

-- Every number between a sequence's ends is tried.
local MOST_FILES = 1000000

---An image has one size, so with `window = "data"` a sequence gets the box of all its frames.
---@param reading weft.Reading
---@param info weft.core.PictureInfo
---@return weft.core.PictureInfo
local function widened(reading, info)
  if reading.window ~= "data" or not info.sequence then
    return info
  elseif info.last - info.first >= MOST_FILES then
    local message = '%s: window = "data" looks at every file, and takes at most %d numbers'
    diagnostic.raise("limit", message, reading.owner, MOST_FILES)
  end
  reading.window = box_of_sequence(reading, info)
  return diagnostic.check_for(reading.owner, core.probe(reading.path, exr_input.layer(reading)))
end

---@param reading weft.Reading
---@param info weft.core.PictureInfo
---@return boolean
local function names_data(reading, info)
  local channel = reading.channels and (reading.channels[1]:match "^(.*)%." or "")
  return exr.is_data(reading.layer or channel or info.layers[1])
end

---@param reading weft.Reading
---@param info weft.core.PictureInfo
---@return weft.Windows? if the input is not its file's display window
local function windows_of(reading, info)
  local data, display = info.metadata.data_window, info.metadata.display_window
  ---@cast data number[]
  ---@cast display number[]
  if (reading.window or "display") == "display" or table.concat(data, " ") == table.concat(display, " ") then
    return nil
  end
  return { size = size.new(info.width, info.height), data = data, display = display }
end

---Returns what holds for the input, and notes in the reading what an output will ask. It leaves the files of
---other types as they are.
---@param reading weft.Reading
---@param info weft.core.PictureInfo of its first file
---@return weft.core.PictureInfo
function exr_input.complete(reading, info)
  if not (info.layers[1] and info.metadata.data_window) then
    return info
  end
  info = widened(reading, info)
  reading.exr = {
    is_data = info.metadata["encoding:model"] == "data" or names_data(reading, info),
    windows = windows_of(reading, info),
  }
  info.metadata["encoding:model"] = nil
  info.primaries = not reading.exr.is_data and info.primaries or nil
  return info
end

---The layer of the file that an input has in a frame.
---@param reading weft.Reading
---@param number_of weft.NumberOf
---@return weft.core.PictureSource
function exr_input.source(reading, number_of)
  local source = exr_input.layer(reading) --[[@as weft.core.PictureSource]]
  local own = reading.timing
  local number = own and timing.nearest(own.footage, number_of(own))
  source.path = number and core.sequence_path(reading.path, number) or reading.path
  return source
end

return exr_input
