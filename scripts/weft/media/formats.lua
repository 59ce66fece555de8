-- What an image format holds, by its name.
local core = require "weft.core"

local formats = {}

local SCALARS = { uint = "uint", sint = "int" }

---@param format any
---@return boolean
function formats.exists(format)
  return core.formats[format] ~= nil
end

---@param format string
---@return integer
function formats.channels(format)
  return core.formats[format].channels
end

---Whether it stores blocks of pixels, which only a sampler can read.
---@param format string
---@return boolean
function formats.is_compressed(format)
  return core.formats[format].block > 1
end

---The bytes of one layer of this size, in whole blocks.
---@param format string
---@param width integer
---@param height integer
---@return integer
function formats.bytes(format, width, height)
  local block = core.formats[format].block
  return -(-width // block) * -(-height // block) * core.formats[format].bytes
end

---A format that passes can write, and that holds about the same values.
---@param format string
---@return string
function formats.uncompressed(format)
  return formats.is_compressed(format) and "rgba16f" or format
end

---The format of the same bytes that a sampler decodes as sRGB, if there is one.
---@param format string one that it does not
---@return string?
function formats.with_curve(format)
  return format == "rgba8" and "srgba8" or formats.exists(format .. "srgb") and format .. "srgb" or nil
end

---@param format string
---@return string format of the same bytes, which a sampler gives as they are
function formats.without_curve(format)
  return format == "srgba8" and "rgba8" or (format:gsub("srgb$", ""))
end

---The GLSL scalar type of its channels.
---@param format string
---@return "float"|"uint"|"int"
function formats.scalar(format)
  return SCALARS[core.formats[format].numeric] or "float"
end

return formats
