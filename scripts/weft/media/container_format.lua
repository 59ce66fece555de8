-- The format and the space in which a KTX2 or a DDS file stores an image: by default, its own.
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local formats = require "weft.media.formats"

local container_format = {}

local spaces = color.spaces

---@class weft.ContainerOptions
---@field space? weft.Space to convert to
---@field tags? weft.Space that the values are in already
---@field bits? integer

---@class weft.ContainerFormat
---@field format string of the bytes; the file has its sRGB form if `space` has that curve
---@field space weft.Space that the file names
---@field convert? weft.Space nil if the image's own bytes go into the file; else the space to encode them in

local NO_COLOURS = { uint = true, sint = true, depth = true }
local PREFIXES = { "r", "rg", "rgba", "rgba" }

---@param space weft.Space
---@return boolean
local function has_srgb_curve(space)
  return space.encode == spaces.srgb.encode
end

---@param format string
---@return boolean
local function has_srgb_form(format)
  return formats.with_curve(formats.without_curve(format)) ~= nil
end

---The bits of a channel; 8 for a compressed format, but for the one that holds halves.
---@param format string
---@return integer
local function bits_of(format)
  local about = core.formats[format]
  if about.block > 1 then
    return about.numeric:find "float" and 16 or 8
  end
  return format == "rgb10a2" and 10 or format == "r11g11b10f" and 16 or 8 * about.bytes // about.channels
end

---@param own string
---@param space weft.Space
---@param bits integer
---@return string
local function format_with(own, space, bits)
  local numeric = core.formats[own].numeric
  local prefix = (space.encode or space.primaries) and "rgba" or PREFIXES[core.formats[own].channels]
  local suffix = ""
  if bits == 10 then
    return "rgb10a2"
  elseif numeric == "snorm" and bits < 32 and not space.encode then
    suffix = "snorm"
  elseif bits == 32 or bits == 16 and not space.encode and (numeric ~= "unorm" or space.primaries) then
    suffix = "f"
  end
  return prefix .. bits .. suffix
end

---GPUs decode sRGB only from 8 bits, so it gets those unless the image holds deeper integers.
---@param own string
---@param space weft.Space
---@return integer
local function usual_bits(own, space)
  if has_srgb_curve(space) then
    return core.formats[own].numeric == "unorm" and bits_of(own) or 8
  end
  return math.max(bits_of(own), 16)
end

---The space of a file for which none is named. Eight bits are too few for light, so it gets a curve.
---@param own string
---@param bits? integer
---@return weft.Space
local function usual_space(own, bits)
  local about = core.formats[own]
  local is_light = about.numeric:find "float" ~= nil and about.channels >= 3
  if about.numeric == "srgb" then
    return (bits or 8) == 8 and spaces.srgb or spaces.linear
  end
  return is_light and bits == 8 and spaces.srgb or spaces.linear
end

---Whether the image's own bytes are right for a file that names this space.
---@param own string
---@param space weft.Space
---@param options weft.ContainerOptions
---@return boolean
local function is_in(own, space, options)
  if core.formats[own].numeric == "srgb" then
    return space == spaces.srgb or options.tags ~= nil and has_srgb_curve(space)
  elseif options.tags then
    -- Eight bits can be marked as sRGB only by a format that says so.
    return not has_srgb_curve(space) or has_srgb_form(own) or bits_of(own) > 8
  end
  return space == spaces.linear
end

---@param file_type weft.PictureType
---@param path string
---@param own string
---@param options weft.ContainerOptions
local function check_options(file_type, path, own, options)
  local named = options.tags or options.space
  if NO_COLOURS[core.formats[own].numeric] and (options.bits or named and not named.is_raw) then
    local message = '"%s" gets %s values as they are, and they are no colours; leave out space, tags and bits'
    diagnostic.raise("bad-value", message, path, own)
  elseif options.bits == 12 then
    local message = '"%s" is a %s file, which cannot have 12 bits; give 8, 10, 16 or 32'
    diagnostic.raise("bad-value", message, path, file_type.name)
  end
end

---@param own string
---@param options weft.ContainerOptions
---@return weft.ContainerFormat
local function settle(own, options)
  local named, bits = options.tags or options.space, options.bits
  local space = named or usual_space(own, bits)
  if space.is_raw then
    space = (bits or 8) == 8 and usual_space(own) or spaces.linear
  end
  local has_bits = not bits or bits == bits_of(own) and core.formats[own].block == 1
  if has_bits and is_in(own, space, options) then
    return { format = own, space = space }
  end
  local is_encoded = options.tags and not options.tags.is_raw and core.formats[own].numeric ~= "srgb"
  return {
    format = format_with(own, space, bits or usual_bits(own, space)),
    space = space,
    convert = is_encoded and spaces.raw or space,
  }
end

---@param file_type weft.PictureType
---@param path string
---@param own string the image's format
---@param options weft.ContainerOptions
---@return weft.ContainerFormat
function container_format.choose(file_type, path, own, options)
  check_options(file_type, path, own, options)
  local chosen = settle(own, options)
  local is_said = chosen.space == spaces.linear
    or chosen.space == spaces.srgb and has_srgb_form(chosen.format)
  if options.tags and not (file_type.names_spaces or is_said) then
    local message =
      '"%s" is a %s file, which has no tag for "%s" in %s; give space = "raw" instead, or write a KTX2'
    diagnostic.raise("unsupported", message, path, file_type.name, chosen.space.native, chosen.format)
  end
  return chosen
end

return container_format
