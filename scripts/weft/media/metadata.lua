-- Metadata: a table of strings, numbers and lists of numbers. weft/metadata.h has the common names.
local suggest = require "weft.base.suggest"

local metadata = {}

---@alias weft.Metadata table<string, string|number|number[]>

---@class weft.core.Attribute
---@field name string
---@field text? string
---@field numbers? number[]

---As weft.core takes it.
---@param values weft.Metadata
---@return weft.core.Attribute[]
function metadata.native(values)
  local list = {}
  for index, name in ipairs(suggest.keys(values)) do
    local value = values[name]
    list[index] = type(value) == "string" and { name = name, text = value }
      or { name = name, numbers = type(value) == "table" and value or { value } }
  end
  return list
end

return metadata
