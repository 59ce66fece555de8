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

---The GLSL scalar type of its channels.
---@param format string
---@return "float"|"uint"|"int"
function formats.scalar(format)
  return SCALARS[core.formats[format].numeric] or "float"
end

return formats
