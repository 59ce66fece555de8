-- Numbers as the GLSL for a uniform's value, exactly as binding them would have stored them.
local place = require "weft.shader.place"

local RANGES =
  { i = { -2 ^ 31, 2 ^ 31 - 1, "%d" }, u = { 0, 2 ^ 32 - 1, "%du" }, b = { 0, 2 ^ 32 - 1, "%du" } }

---@param number number
---@param type string
---@return string? nil if the type cannot hold it
local function literal(number, type)
  local range, bytes = RANGES[type:sub(1, 1)], string.pack("f", number)
  if range then
    return number % 1 == 0 and number >= range[1] and number <= range[2] and range[3]:format(number) or nil
  end
  local single = string.unpack("f", bytes)
  return math.abs(single) < math.huge and ("%.9e"):format(single)
    or ("uintBitsToFloat(%du)"):format((string.unpack("I4", bytes)))
end

---@param type string
---@param array string such as "[3]", or empty
---@param numbers number[]
---@param declarator weft.glsl.Declarator
---@return string
return function(type, array, numbers, declarator)
  local columns, rows = type:match "^mat([234])x?([234]?)$"
  local each = columns and columns * (tonumber(rows) or columns)
    or tonumber(type:match "^[biu]?vec([234])$")
    or (type == "float" or type == "int" or type == "uint" or type == "bool") and 1
    or place.fail(
      declarator,
      "type-mismatch",
      'only numbers, booleans, vectors and matrices can be specialized, not "%s"',
      declarator.name
    )
  local count, elements =
    array == "" and 1 or tonumber(array:match "^%[%s*(%d+)%s*%]%s*$") or math.max(#numbers // each, 1), {}
  for first = 1, #numbers, each do
    local parts = {}
    for index = 1, each do
      parts[index] = #numbers == count * each and literal(numbers[first + index - 1], type)
        or place.fail(
          declarator,
          "type-mismatch",
          'the value bound to "%s" does not fit its type, %s%s',
          declarator.name,
          type,
          array
        )
    end
    elements[#elements + 1] = ("%s(%s)"):format(type, table.concat(parts, ", "))
  end
  return array == "" and elements[1] or ("%s[](%s)"):format(type, table.concat(elements, ", "))
end
