-- The metadata of an output's file: what it has of the inputs that feed it, and what the script gives it.
local color = require "weft.media.color"
local input_metadata = require "weft.declare.input_metadata"
local lineage = require "weft.declare.lineage"
local params = require "weft.base.params"
local timecode = require "weft.media.timecode"

local output_metadata = {}

---@class weft.OutputMetadata
---@field private inherited weft.Metadata as the run starts
---@field private given table<string, any> with `false` for each key to leave out
---@field private whole? weft.Reading the input that the output is, with nothing done to it
---@field private clock? weft.Reading the input whose timecode it has
local OutputMetadata = {}
OutputMetadata.__index = OutputMetadata

local HDR_KEYS = { "mastering_primaries", "mastering_luminance", "light_levels" }

---@alias weft.Fit fun(from: weft.Size, to: weft.Size): boolean

---@type weft.Fit
local function always()
  return true
end

---@type weft.Fit
local function same_size(from, to)
  return from == to
end

---Whether each key still holds for an image of another size than its input's.
---@type table<string, weft.Fit>
local INHERITED = {
  timecode = always,
  reel = always,
  fps = always,
  mastering_primaries = always,
  mastering_luminance = always,
  light_levels = always,
  pixel_aspect = always,
  field_order = function(from, to)
    return from.height == to.height
  end,
  data_window = same_size,
  display_window = same_size,
}

---@param from weft.Size
---@param to weft.Size
---@param stretch number
---@return boolean whether `to` is `from` scaled, and that much more across, to within a pixel or two
local function is_scaled(from, to, stretch)
  return math.abs(from.width * stretch * to.height / from.height - to.width) <= 2 * math.max(stretch, 1)
end

---Scaling keeps the shape of pixels and unsqueezing makes them square. Of any other change Weft cannot tell.
---@param build weft.Build
---@param input weft.Image
---@param desc table the output
---@return number?
local function pixel_aspect_after(build, input, desc)
  local from, to =
    input.resource.desc.size, --[[@as weft.Size]]
    desc.from.size
  local aspect = input.metadata.pixel_aspect --[[@as number]]
  if from ~= to and is_scaled(from, to, aspect) then
    return nil
  elseif not is_scaled(from, to, 1) and (desc.given_metadata or {}).pixel_aspect == nil then
    local message = "the pixels of %s are %g times as wide as high, and its %s has become %s; the file says "
      .. "that they still are, unless the output has metadata = { pixel_aspect = ... }"
    build:warn("unsupported", message, input, aspect, from, to)
  end
  return aspect
end

---A still that is laid over footage, or over another still, does not speak for the result.
---@param inputs weft.Image[]
---@param key string
---@return weft.Image?
local function first_with(inputs, key)
  for index, input in ipairs(inputs) do
    if (index == 1 or input.resource.reading.timing) and (input.metadata or {})[key] then
      return input
    end
  end
end

---@param desc table the output
---@param is_whole boolean
---@return boolean
local function is_hdr(desc, is_whole)
  local space = desc.tags or desc.space
  return space and (space.deep or space == color.spaces.raw) or not space and is_whole
end

---@param build weft.Build
---@param desc table the output, with its image as `from`
---@return weft.OutputMetadata
function output_metadata.new(build, desc)
  local image = desc.from
  local found = lineage.of(build, image)
  local whole = image.resource.stored and image.first_mip == 0 and image.resource.reading or nil
  local self = { inherited = params.merge(whole and image.metadata), given = {}, whole = whole }
  for key, holds in pairs(INHERITED) do
    local input = first_with(found.inputs, key)
    if input and holds(input.resource.desc.size, image.size) then
      self.inherited[key] = key ~= "pixel_aspect" and input.metadata[key]
        or pixel_aspect_after(build, input, desc)
      self.clock = key == "timecode" and input.resource.reading or self.clock
    end
  end
  for key in pairs(found.dropped) do
    self.given[key] = false
  end
  for _, key in ipairs(is_hdr(desc, whole ~= nil) and {} or HDR_KEYS) do
    self.given[key] = false
  end
  self.given = params.merge(self.given, desc.given_metadata)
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
  values.timecode = self.given.timecode and timecode.add(self.given.timecode, index, fps) or values.timecode
  return values
end

return output_metadata
