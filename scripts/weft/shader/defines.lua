-- A pass's `defines`, as macros.

local place = require "weft.shader.place"

---@param value any
---@return string? text nil if no macro can hold the value
local function spell(value)
  if value == true then
    return "1"
  elseif math.type(value) == "float" then
    local digits = math.abs(value) < math.huge and ("%.9g"):format(value) or nil
    return digits and (digits:find "[.e]" and digits or digits .. ".0")
  elseif math.type(value) or type(value) == "string" and not value:find "[\0\r\n\\]" then
    return tostring(value)
  end
end

---@param values table<any, any>
---@param at weft.glsl.Place
---@return string directives in a fixed order, so that equal tables give equal sources
local function defines(values, at)
  local lines = {}
  for name, value in pairs(values) do
    if type(name) ~= "string" or not name:find "^[%a_][%w_]*$" then
      place.fail(at, "bad-value", 'the define "%s" needs a GLSL name, as in defines = { TAPS = 5 }', name)
    end
    if value ~= false then
      local body = spell(value)
        or place.fail(
          at,
          "bad-value",
          'the define "%s" must be a number, a boolean or one line of text',
          name
        )
      lines[#lines + 1] = ("#define %s %s\n"):format(name, body)
    end
  end
  table.sort(lines)
  return table.concat(lines)
end

return defines
