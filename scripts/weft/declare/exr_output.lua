-- An output as an OpenEXR file stores it: its colours, its windows and its compression.
local alpha = require "weft.declare.alpha"
local color = require "weft.media.color"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local exr = require "weft.media.exr"
local exr_input = require "weft.declare.exr_input"
local exr_layers = require "weft.declare.exr_layers"
local metadata = require "weft.media.metadata"
local params = require "weft.base.params"
local untouched = require "weft.media.untouched"

local exr_output = {}

---@class weft.ExrOutput: weft.PictureOutput
---@field private layers weft.ExrLayer[]
---@field private source? weft.Reading the OpenEXR input that the beauty is, perhaps in other colours
---@field private fixed table<string, number[]|false> over each frame's metadata
local ExrOutput = {}
ExrOutput.__index = ExrOutput

local check_compression = expect.one_of(exr.compressions)

---@param build weft.Build
---@param desc table the output
---@param owner string
---@return string
local function compression_of(build, desc, owner)
  local compression = check_compression((desc.compression or "zip"):lower(), "an EXR's compression", owner)
  if desc.quality and not compression:find "^dwa" then
    build:warn("unused", '%s: quality is for compression = "dwaa" or "dwab", not "%s"', owner, compression)
  end
  return compression
end

---An input that goes straight out keeps its own primaries, unless the output has a space.
---@param desc table the output
---@param source? weft.Reading
---@return weft.ExrColours
local function colours_of(desc, source)
  local own = source and not (source.space or desc.tags) and untouched.picture(untouched.original(desc.from))
  return {
    space = desc.space or own and own.space or color.spaces.linear,
    bits = desc.bits,
  }
end

---@param build weft.Build
---@param key string
---@param window number[]
---@return weft.Image? the input in whose metadata it is
local function owner_of(build, key, window)
  for _, image in pairs(build.resources.named) do
    if
      image.resource.reading and rawequal((image --[[@as weft.Image]]).metadata[key], window)
    then
      return image --[[@as weft.Image]]
    end
  end
end

---An input's windows hold for an image of its size. Its data window does only if that is what it has read,
---since a filter may put something anywhere.
---@param build weft.Build
---@param desc table the output
---@param key string
---@return number[]|false window
---@return boolean is_given by the script
local function window_of(build, desc, key)
  local window = desc.metadata[key]
  local input = window and owner_of(build, key, window)
  if not input then
    return window or false, (desc.given_metadata or {})[key] ~= nil
  end
  local is_read = key == "display_window" or (input.resource.reading.window or "display") ~= "display"
  return is_read and input.size == desc.from.size and window, false
end

---@param image weft.Image
---@param window number[]
---@return boolean
local function has_size_of(image, window)
  local width, height = exr.size_of(window)
  return image.size.width == width and image.size.height == height
end

---@param image weft.Image
---@param data number[]|false
---@param display number[]|false
---@param owner string
local function check_windows(image, data, display, owner)
  for key, window in pairs { data_window = data, display_window = display } do
    local is_box = window and window[1] <= window[3] and window[2] <= window[4]
    for _, corner in ipairs(window or {}) do
      if not is_box or corner % 1 ~= 0 or math.abs(corner) >= 1 << 30 then
        expect.fail(window, "metadata." .. key, owner, "whole numbers: the least x and y, and then the most")
      end
    end
  end
  if not data or has_size_of(image, data) then
    return
  end
  display = display or { 0, 0, image.size.width - 1, image.size.height - 1 }
  local is_inside = data[1] >= display[1]
    and data[2] >= display[2]
    and data[3] <= display[3]
    and data[4] <= display[4]
  if not (is_inside and has_size_of(image, display)) then
    local message = "%s is %s; it must be the size of its data_window, or else that of its display_window "
      .. "with the data window inside"
    diagnostic.raise("bad-value", message, owner, image.size)
  end
end

---@param build weft.Build
---@param desc table the output
---@param source weft.Reading
---@param owner string
local function warn_of_dropped_layers(build, desc, source, owner)
  local names = rawget(untouched.original(desc.from), "layer_names") or {}
  if names[2] and desc.name and not (desc.layers or source.layer or source.channels) then
    local message = '%s gets only the layer "%s" of "%s", and not %s; list those in its `layers`, or give %s '
      .. 'layer = "%s"'
    local others = table.concat(names, ", ", 2, math.min(#names, 9)) .. (names[10] and " and more" or "")
    build:warn("unused", message, owner, names[1], source.path, others, source.owner, names[1])
  end
end

---@param build weft.Build
---@param desc table the output
---@param path string
---@param label string
---@return weft.ExrOutput
function exr_output.new(build, desc, path, label)
  local owner = ('output "%s"'):format(label)
  local source = exr_layers.source(desc.from)
  local colours = colours_of(desc, source)
  local layers = exr_layers.plan(build, desc, colours, label)
  local data, is_data_given = window_of(build, desc, "data_window")
  local display, is_display_given = window_of(build, desc, "display_window")
  check_windows(desc.from, data, display, owner)
  if source then
    warn_of_dropped_layers(build, desc, source, owner)
  end
  alpha.warn_of_other(build, desc, path, "premultiplied")
  local image = exr_layers.pack(build, layers, label)
  layers[1].original = not (is_data_given or is_display_given) and layers[1].original or nil
  local fixed = { data_window = data, display_window = display }
  if type(colours.space.primaries) == "table" and not layers[1].original then
    fixed.chromaticities = desc.metadata.chromaticities or colours.space.primaries
  elseif (desc.tags or desc.space or source and source.space or color.spaces.raw) ~= color.spaces.raw then
    -- An attribute with no value takes away the original's, so that the plane's space alone is told.
    fixed.chromaticities = desc.metadata.chromaticities or {}
  end
  return setmetatable({
    image = image,
    desc = { compression = compression_of(build, desc, owner), quality = desc.quality },
    layers = layers,
    source = source,
    fixed = fixed,
  }, ExrOutput)
end

---@param values weft.Metadata
---@param number_of weft.NumberOf
---@return weft.core.PictureDesc
function ExrOutput:describe(values, number_of)
  local desc = params.merge(self.desc, { layers = {} })
  for index, layer in ipairs(self.layers) do
    local original = layer.original and exr_input.source(layer.original, number_of)
    desc.layers[index] = params.merge(layer.written, { original = original })
  end
  values = params.merge(values)
  for key, value in pairs(self.fixed) do
    values[key] = value or nil
  end
  desc.metadata = metadata.native(values)
  desc.source = self.source and exr_input.source(self.source, number_of)
  return desc
end

return exr_output
