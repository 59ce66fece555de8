-- Metadata: a table of strings, numbers and lists of numbers. weft/metadata.h has the common names.
local expect = require "weft.base.expect"
local params = require "weft.base.params"
local suggest = require "weft.base.suggest"
local timecode = require "weft.media.timecode"

local metadata = {}

---@alias weft.Metadata table<string, string|number|number[]>

---@class weft.core.Attribute
---@field name string
---@field text? string
---@field numbers? number[]

---@param count integer
---@return weft.Check
local function numbers(count)
  local list = expect.list_of(expect.number)
  return function(value, key, owner)
    return #list(value, key, owner) == count and value
      or expect.fail(value, key, owner, ("a list of %d numbers"):format(count))
  end
end

local any_value = expect.that("a string, a number, a list of numbers, or false", function(value)
  return type(value) == "string"
    or type(value) == "number"
    or expect.is_list(value) and value[1] and pcall(expect.list_of(expect.number), value, "", "")
end)

---@type table<string, weft.Check>
local COMMON = {
  timecode = timecode.check,
  reel = expect.string,
  fps = expect.positive,
  pixel_aspect = expect.positive,
  field_order = expect.one_of { "top", "bottom" },
  mastering_primaries = numbers(8),
  mastering_luminance = numbers(2),
  light_levels = numbers(2),
  data_window = numbers(4),
  display_window = numbers(4),
}

---What a script gives an output, in which `false` leaves a key out.
---@type weft.Check
function metadata.check(given, key, owner)
  for name, value in pairs(expect.table(given, key, owner)) do
    expect.string(name, "each key of " .. key, owner)
    if value ~= false then
      (COMMON[name] or any_value)(value, key .. "." .. name, owner)
    end
  end
  return params.merge(given)
end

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
