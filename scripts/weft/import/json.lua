-- JSON as shader files have it: of any type where another belongs, and with keys in any case.
local check_size = require("weft.base.json").check_size
local dkjson = require "dkjson"
local suggest = require "weft.base.suggest"

local json = {}

---@param text string
---@param position integer
---@return integer
local function line_at(text, position)
  return select(2, text:sub(1, position - 1):gsub("\n", "")) + 1
end

---@param script weft.import.Script
---@param text string
---@param from integer
---@return table
function json.decode(script, text, from)
  check_size(text, script.origin.file)
  local parsed, value, stop, problem = pcall(dkjson.decode, text, from)
  if not parsed or problem or type(value) ~= "table" then
    script.origin = { file = script.origin.file, line = line_at(text, parsed and stop or from) }
    script:fail(
      "bad-file",
      "this is not valid JSON: %s",
      parsed and (problem or "it is no object") or "it nests too deeply"
    )
  end
  return value --[[@as table]]
end

---An object with its keys in lower case, or an empty one.
---@param value any
---@return table<string, any>
function json.object(value)
  local object = {}
  for _, key in ipairs(type(value) == "table" and value[1] == nil and suggest.keys(value) or {}) do
    object[tostring(key):lower()] = value[key]
  end
  return object
end

---@param value any
---@return table[]
function json.objects(value)
  local objects = {}
  for index, item in ipairs(type(value) == "table" and value or {}) do
    objects[index] = json.object(item)
  end
  return objects
end

---@param value any
---@return number? finite
function json.number(value)
  local number = value == true and 1
    or value == false and 0
    or type(value) ~= "table" and value and tonumber(value)
  return number and math.abs(number + 0.0) < 3e38 and number or nil
end

---@param value any
---@return boolean
function json.flag(value)
  local word = tostring(value):lower()
  return word == "true" or word == "yes" or (json.number(value) or 0) > 0
end

return json
