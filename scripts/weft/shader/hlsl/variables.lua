-- Reads one declaration of variables: a global, a member or a parameter. It gives up at anything that it does
-- not know, such as a macro in front.

local lexer = require "weft.shader.lexer"
local tokens = require "weft.shader.hlsl.tokens"

---@class weft.hlsl.Variable: weft.glsl.Place
---@field name string
---@field at integer of the name
---@field array string such as "[3]", or empty
---@field array_end integer the token after the name and that
---@field semantic? string in capitals
---@field equals? integer the token before its initializer
---@field stop integer the token after all of it

---@class weft.hlsl.Declaration
---@field first integer
---@field has_attribute boolean
---@field modifiers table<string, true>
---@field type string
---@field variables weft.hlsl.Variable[]

local variables = {}

local MODIFIERS = lexer.set_of [[
  uniform extern shared const static groupshared volatile precise row_major column_major snorm unorm
  globallycoherent public internal private in out inout linear centroid nointerpolation noperspective sample
]]

local KEYWORDS = lexer.set_of [[
  typedef typealias struct class enum interface import module implementing using return let var func
]]

---@param list weft.glsl.Tokens
---@param at integer
---@param last integer
---@return integer after any `<...>` that starts here
local function skip_angles(list, at, last)
  local depth = 0
  while at <= last and (depth > 0 or list[at] == "<") do
    depth = depth + (list[at] == "<" and 1 or list[at] == ">" and -1 or 0)
    at = at + 2
  end
  return at
end

---After its name come its sizes, any number of `: word` or `: register(...)`, and annotations in `<...>`.
---@param list weft.glsl.Tokens
---@param at integer
---@param last integer
---@return weft.hlsl.Variable?
local function variable_at(list, at, last)
  if at > last or not lexer.is_name(list[at]) then
    return nil
  end
  local after = lexer.skip_sizes(list, at + 2)
  local variable =
    { name = list[at], at = at, array = tokens.join(list, at + 2, after - 2), array_end = after }
  while after < last and list[after] == ":" do
    local has_arguments = list[after + 4] == "("
    variable.semantic = not has_arguments and list[after + 2]:upper() or variable.semantic
    after = has_arguments and lexer.skip_to(list, after + 6, ")") + 2 or after + 4
  end
  after = skip_angles(list, after, last)
  variable.equals = after <= last and list[after] == "=" and after or nil
  variable.stop = variable.equals and math.min(lexer.skip_to(list, after, ",;"), last + 2) or after
  return (variable.stop > last or list[variable.stop] == ",") and variable or nil
end

---@param list weft.glsl.Tokens
---@param first integer
---@param last integer the token before the one that ends it
---@return weft.hlsl.Declaration?
function variables.read(list, first, last)
  local at = lexer.skip_sizes(list, first)
  local declaration = { first = first, has_attribute = at > first, modifiers = {}, variables = {} }
  while at <= last and MODIFIERS[list[at]] do
    declaration.modifiers[list[at]] = true
    at = at + 2
  end
  if at > last or not lexer.is_name(list[at]) or KEYWORDS[list[at]] then
    return nil
  end
  local after = skip_angles(list, at + 2, last)
  declaration.type = tokens.join(list, at, after - 2)
  repeat
    local variable = variable_at(list, after, last)
    if not variable then
      return nil
    end
    table.insert(declaration.variables, variable)
    after = variable.stop + 2
  until variable.stop > last
  return declaration
end

return variables
