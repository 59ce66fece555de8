-- What an input's file says of each of its frames.
local core = require "weft.core"
local exr_input = require "weft.declare.exr_input"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local tags = require "weft.media.tags"
local timecode = require "weft.media.timecode"
local timing = require "weft.declare.timing"

local input_metadata = {}

---Each file of a sequence speaks for itself, and a video's timecode counts on.
---@param reading weft.Reading
---@param footage weft.Footage
---@param number integer that it has
---@return weft.Metadata
local function as_stored(reading, footage, number)
  local first = reading.metadata --[[@as weft.Metadata]]
  if number == footage.first or not next(first) then
    return first
  elseif footage.numbered then
    local path = core.sequence_path(reading.path, number) --[[@as string]]
    return (tags.split((core.probe(path, exr_input.layer(reading)) or { metadata = first }).metadata))
  end
  local label = first.timecode and timecode.add(tostring(first.timecode), number, footage.fps)
  return params.merge(first, { timecode = label })
end

---As a run at this rate sees it, in a table of its own.
---@param reading weft.Reading
---@param number integer of the file's frame
---@param fps number
---@return weft.Metadata
function input_metadata.of_frame(reading, number, fps)
  local footage = reading.timing and reading.timing.footage
  if not footage then
    return params.merge(reading.metadata)
  end
  local values = params.merge(as_stored(reading, footage, timing.nearest(footage, number)))
  if values.timecode and footage.fps then
    values.timecode = timecode.convert(tostring(values.timecode), footage.fps, fps)
  end
  return values
end

---That of the frame which the input has as the run starts.
---@param build weft.Build
---@param reading weft.Reading
---@return weft.Metadata
function input_metadata.at_start(build, reading)
  local own = reading.timing
  local number = own and own.footage.first + (own.frame and 0 or own.offset) or 0
  return input_metadata.of_frame(reading, number, policy.of_build(build).fps)
end

return input_metadata
