-- The metadata of an output's file: what it has of the inputs that feed it, and what the script gives it.
local color = require "weft.media.color"
local input_metadata = require "weft.declare.input_metadata"
local lineage = require "weft.declare.lineage"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local timecode = require "weft.media.timecode"
local untouched = require "weft.media.untouched"

local output_metadata = {}

---@class weft.OutputMetadata
---@field sound? weft.Timing the first clip that feeds it and has any
---@field private inherited weft.Metadata as the run starts
---@field private given table<string, any> with `false` for each key to leave out
---@field private whole? weft.Reading the input that the output is, untouched but for the run's `size`
---@field private clock? weft.Reading the input whose timecode it has
local OutputMetadata = {}
OutputMetadata.__index = OutputMetadata

local HDR_KEYS = { "mastering_primaries", "mastering_luminance", "light_levels" }

local SIZE_KEYS = { "pixel_aspect", "field_order", "data_window", "display_window" }

local SHOT_KEYS = { "timecode", "reel", "fps", table.unpack(HDR_KEYS) }

---A still that is laid over footage, or over another still, does not speak for the result.
---@param inputs weft.Reading[]
---@param key string
---@return weft.Reading?
local function first_with(inputs, key)
  for index, input in ipairs(inputs) do
    if (index == 1 or input.timing) and input.at_start[key] then
      return input
    end
  end
end

---@param inputs weft.Reading[]
---@return weft.Timing?
local function first_sound(inputs)
  for _, input in ipairs(inputs) do
    if input.timing and input.timing.footage.has_sound then
      return input.timing
    end
  end
end

---@param inputs weft.Reading[]
---@param image weft.Image
---@return weft.Metadata
local function inherit(inputs, image)
  local shape = image.metadata or {}
  local values = { pixel_aspect = shape.pixel_aspect, field_order = shape.field_order }
  for _, key in ipairs(SHOT_KEYS) do
    local input = first_with(inputs, key)
    values[key] = input and input.at_start[key]
  end
  local windowed = first_with(inputs, "data_window")
  if windowed and windowed.size == image.size then
    values.data_window = windowed.at_start.data_window
    values.display_window = windowed.at_start.display_window
  end
  return values
end

---@param desc table the output
---@param is_whole boolean
---@return boolean
local function is_hdr(desc, is_whole)
  local space = desc.tags or desc.space or desc.hdr
  return space and (space.deep or space == color.spaces.raw) or not space and is_whole
end

---@param build weft.Build
---@param desc table the output, with its image as `from`
---@return weft.OutputMetadata
function output_metadata.new(build, desc)
  local image = desc.from
  local inputs = lineage.of(build, image)
  local original = untouched.original(image)
  local whole = untouched.stored(original) and original.resource.reading or nil
  local own = inherit(inputs, image)
  local self = {
    inherited = params.merge(whole and whole.at_start, own),
    given = {},
    whole = whole,
    clock = first_with(inputs, "timecode"),
    sound = first_sound(inputs),
  }
  for _, key in ipairs(is_hdr(desc, whole ~= nil) and {} or HDR_KEYS) do
    self.given[key] = false
  end
  for _, key in ipairs(original ~= image and SIZE_KEYS or {}) do
    self.given[key] = own[key] or false
  end
  self.given = params.merge(self.given, desc.given_metadata)
  if self.given.timecode then
    timecode.check_rate(self.given.timecode, policy.of_build(build).fps, build.site.origin)
  end
  return setmetatable(self, OutputMetadata)
end

---@private
---@param values weft.Metadata
---@return weft.Metadata values
function OutputMetadata:overrule(values)
  for key, value in pairs(self.given) do
    values[key] = value or nil
  end
  return values
end

---As the run starts, for what has to be known when the graph is declared.
---@return weft.Metadata
function OutputMetadata:at_start()
  return self:overrule(params.merge(self.inherited))
end

---At another rate than its own, an input's labels would skip or repeat. So they count on from the first, as
---those of weft.timecode do.
---@param source? weft.Reading
---@param fps number
---@return boolean
local function is_counted(source, fps)
  local own = source and source.timing
  return own ~= nil and not own.frame and (own.speed ~= nil or math.abs((own.footage.fps or fps) - fps) > 0.5)
end

---@param index integer of the run's frame
---@param fps number the run's
---@param number_of fun(timing: weft.Timing): integer that frame's number in an input's file
---@return weft.Metadata
function OutputMetadata:at(index, fps, number_of)
  local source = self.whole or self.clock
  local now = source and input_metadata.of_frame(source, source.timing and number_of(source.timing) or 0, fps)
  local values = self.whole and now or params.merge(self.inherited, { timecode = now and now.timecode })
  values.data_window, values.display_window = self.inherited.data_window, self.inherited.display_window
  values.fps = values.fps and (source and not source.timing and values.fps or fps)
  self:overrule(values)
  local start = self.given.timecode or values.timecode and is_counted(source, fps) and self.inherited.timecode
  values.timecode = start and timecode.add(start, index, fps) or values.timecode
  return values
end

return output_metadata
