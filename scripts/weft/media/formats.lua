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

---The GLSL scalar type of its channels.
---@param format string
---@return "float"|"uint"|"int"
function formats.scalar(format)
  return SCALARS[core.formats[format].numeric] or "float"
end

return formats
