-- The signature of a function table, and of its entries' functions.
local lexer = require "weft.shader.lexer"

local signature = {}

---@class weft.glsl.Signature
---@field result string
---@field parameters string[] their types, with `out` or `inout` and any array size

local IGNORED = lexer.set_of "in const highp mediump lowp precise void"
local DIRECTIONS = lexer.set_of "out inout"

---@param tokens weft.glsl.Tokens
---@param first integer
---@param last integer
---@return string? type nil for `void`
local function read_type(tokens, first, last)
  local words, has_type, depth = {}, false, 0
  for at = first, last, 2 do
    local word = tokens[at]
    local is_noun = depth == 0 and lexer.is_name(word) and not IGNORED[word] and not DIRECTIONS[word]
    -- The second noun is the parameter's name.
    if not IGNORED[word] and not (is_noun and has_type) then
      words[#words + 1] = word
    end
    has_type = has_type or is_noun
    depth = depth + (word == "[" and 1 or word == "]" and -1 or 0)
  end
  return words[1] and table.concat(words, " ")
end

---What `type_of` makes of each parameter between two brackets, given its first and its last token.
---@param tokens weft.glsl.Tokens
---@param open integer
---@param close integer
---@param type_of fun(tokens: weft.glsl.Tokens, first: integer, last: integer): string?
---@return string[]
function signature.types_between(tokens, open, close, type_of)
  local types, first = {}, open + 2
  while first < close do
    local stop = math.min(lexer.skip_to(tokens, first, ",)"), close)
    types[#types + 1] = type_of(tokens, first, stop - 2)
    first = stop + 2
  end
  return types
end

---@param tokens weft.glsl.Tokens
---@param first integer of the declaration
---@param at integer of the function's name
---@return weft.glsl.Signature
function signature.read(tokens, first, at)
  local close = lexer.skip_to(tokens, at + 4, ")")
  return {
    result = read_type(tokens, first, at - 2) or "void",
    parameters = signature.types_between(tokens, at + 2, close, read_type),
  }
end

---Two functions of one name are overloads if this differs, and otherwise the same function.
---@param statement weft.glsl.Statement of a function
---@return string
function signature.overload(statement)
  local read = signature.read(statement.tokens, statement.first, statement.function_at --[[@as integer]])
  return (("(" .. signature.list(read, "@")):gsub("%f[%w_]i?n?out ", ""))
end

---@param text string such as "vec3 material(Hit hit)"
---@param name string
---@return weft.glsl.Signature? nil unless it declares just that function
function signature.parse(text, name)
  local tokens = lexer.split((text:gsub("[;%s]*$", "", 1)))
  local open = lexer.skip_to(tokens, 2, "(")
  local whole = open > 4 and tokens[open - 2] == name and lexer.skip_to(tokens, open + 2, ")") == #tokens - 1
  return whole and not text:find "[{}#\n]" and signature.read(tokens, 2, open - 2) or nil
end

---The list of its parameters, with no brackets.
---@param self weft.glsl.Signature
---@param form string of each parameter, in which @ is its type and # its number
---@return string
function signature.list(self, form)
  local parameters = {}
  for index, type in ipairs(self.parameters) do
    parameters[index] = form:gsub("[@#]", { ["@"] = type, ["#"] = index })
  end
  return table.concat(parameters, ", ")
end

---@param type string of a parameter
---@return boolean
local function has_precision(type)
  local noun = type:gsub("^i?n?out ", ""):match "^[%w_]+"
  if lexer.is_basic_type(noun) then
    return not noun:find "^b"
  end
  return noun:find "^[iu]?sampler[123CB]" ~= nil or noun:find "^[iu]?image[123CB]" ~= nil
end

---The parameters of a function that Weft writes. Each states its precision, since a prototype and its
---definition must agree on that, and a `precision` statement of the shader's may stand between them.
---@param self weft.glsl.Signature
---@return string
function signature.parameters(self)
  local parameters = {}
  for index, type in ipairs(self.parameters) do
    parameters[index] = ("%s%s weft_argument%d"):format(has_precision(type) and "highp " or "", type, index)
  end
  return table.concat(parameters, ", ")
end

---What such a function passes on.
---@param self weft.glsl.Signature
---@return string
function signature.arguments(self)
  return signature.list(self, "weft_argument#")
end

---@param self weft.glsl.Signature
---@param name string
---@return string
function signature.show(self, name)
  return ("%s %s(%s)"):format(self.result, name, signature.list(self, "@"))
end

return signature
