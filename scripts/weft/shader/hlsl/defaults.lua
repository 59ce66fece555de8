-- Rewrites loose globals to suit what a pass binds. Every compiler of HLSL drops a uniform's initializer, so
-- a global that keeps its default becomes static.

local expression = require "weft.shader.expression"
local lexer = require "weft.shader.lexer"
local place = require "weft.shader.place"
local tokens = require "weft.shader.hlsl.tokens"

local defaults = {}

local VECTOR_PREFIXES = { float = "", half = "", int = "i", uint = "u", bool = "b" }

---@param text string
---@return string the same with GLSL's names for scalars and vectors
local function as_glsl(text)
  return (
    text:gsub("%f[%w_](%l+)([234]?)%f[^%w_]", function(scalar, count)
      local prefix = VECTOR_PREFIXES[scalar]
      return prefix and (count ~= "" and prefix .. "vec" .. count or scalar:gsub("half", "float"))
    end)
  )
end

---@param list weft.glsl.Tokens
---@param global weft.hlsl.Global
---@param variable weft.hlsl.Variable
---@param other? number[] its default in another branch, which may be the live one
---@return number[]
local function evaluate(list, global, variable, other)
  local value = tokens.join(list, variable.equals + 2, variable.stop - 2)
  local typed = variable.array == "" and ("%s(%s)"):format(global.type, value) or value
  local numbers = not global.type:find "%dx%d" and expression.evaluate(as_glsl(typed))
  if not numbers or other and table.concat(other, " ") ~= table.concat(numbers, " ") then
    local message =
      'only some draws bind "%s", so it needs one default made of numbers; bind it on the pass too'
    place.fail(variable, "unsupported", message, variable.name)
  end
  return numbers --[[@as number[] ]]
end

---@param global weft.hlsl.Global
---@param variable weft.hlsl.Variable
---@param numbers number[]
---@return string
local function baked_value(global, variable, numbers)
  local scalar, count = global.type:match "^(%l+)([234]?)$"
  if global.in_block or global.has_attribute or not VECTOR_PREFIXES[scalar] then
    local message = 'cannot specialize "%s"; in HLSL that takes a plain scalar or vector, outside any cbuffer'
    place.fail(variable, "unsupported", message, variable.name)
  elseif variable.array == "" and #numbers ~= (tonumber(count) or 1) then
    place.fail(
      variable,
      "type-mismatch",
      '"%s" is a %s, and is bound to %d numbers',
      variable.name,
      global.type,
      #numbers
    )
  end
  local words = {}
  for index, number in ipairs(numbers) do
    local is_float = VECTOR_PREFIXES[scalar] == ""
    if not is_float and not math.tointeger(number) then
      place.fail(variable, "type-mismatch", '"%s" holds only whole numbers, not %g', variable.name, number)
    end
    words[index] = is_float and ("%.9e"):format(number) or ("%d"):format(number)
  end
  return (#words == 1 and variable.array == "" and "%s" or "{ %s }"):format(table.concat(words, ", "))
end

---A uniform cannot take its length from an initializer that it has lost.
---@param list weft.glsl.Tokens
---@param variable weft.hlsl.Variable
---@return string
local function sized_array(list, variable)
  local at, count = variable.equals and variable.equals + 2, 0
  while at and (list[at] == "{" or list[at] == ",") and list[at + 2] ~= "}" do
    at = lexer.skip_to(list, at + 2, ",}")
    count = count + 1
  end
  return count > 0 and variable.array:gsub("^%[ ?%]", ("[%d]"):format(count)) or variable.array
end

---Makes a declaration of its own of one variable.
---@param list weft.glsl.Tokens
---@param global weft.hlsl.Global
---@param variable weft.hlsl.Variable
---@param request weft.glsl.Request
---@param found table<string, number[]>
local function declare(list, global, variable, request, found)
  local name, modifiers = variable.name, global.modifiers
  local baked, partly_bound = (request.baked or {})[name], request.partly_bound[name]
  local is_static = baked or variable.equals and not request.bound[name] and not partly_bound
  if variable.equals and partly_bound then
    found[name] = evaluate(list, global, variable, found[name])
  end
  local value = baked and " = " .. baked_value(global, variable, baked) or ""
  local words = { modifiers.public and "public " or "", is_static and "static " or "uniform " }
  words[#words + 1] = is_static and modifiers.const and "const " or nil
  for _, order in ipairs { "row_major", "column_major" } do
    words[#words + 1] = modifiers[order] and not is_static and order .. " " or nil
  end
  local keeps_value = is_static and not baked
  local array = keeps_value and variable.array or sized_array(list, variable)
  tokens.erase(list, variable.at, (keeps_value and variable.equals or variable.stop) - 2)
  list[variable.at] = ("%s%s %s%s%s"):format(table.concat(words), global.type, name, array, value)
  list[variable.stop] = ";"
end

---@param global weft.hlsl.Global
---@param request weft.glsl.Request
---@return boolean
function defaults.concern(global, request)
  for _, variable in ipairs(global.variables) do
    local has_default = variable.equals and not global.in_block and not global.has_attribute
    if has_default or (request.baked or {})[variable.name] then
      return true
    end
  end
  return false
end

---@param list weft.glsl.Tokens a copy of those of the global's file
---@param global weft.hlsl.Global
---@param request weft.glsl.Request
---@param found table<string, number[]> gains the defaults of the names that only some draws bind
function defaults.rewrite(list, global, request, found)
  tokens.erase(list, global.first, global.variables[1].at - 2)
  for _, variable in ipairs(global.variables) do
    declare(list, global, variable, request, found)
  end
end

return defaults
