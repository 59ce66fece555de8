-- Finds in preprocessed GLSL the few things that the dialect acts on.

local lpeg = require "lpeg"
local place = require "weft.shader.place"

local C, Cc, Cg, Cp, Ct = lpeg.C, lpeg.Cc, lpeg.Cg, lpeg.Cp, lpeg.Ct
local P, R, S, V = lpeg.P, lpeg.R, lpeg.S, lpeg.V

---@class weft.glsl.Declarator: weft.glsl.Place
---@field name string
---@field at integer its position in the text
---@field array string such as "[3]", or empty
---@field value? string its initialiser

---`to` is the position after it. Its places are filled in by weft.shader.expand.
---@class weft.glsl.Node: weft.glsl.Place
---@field ending weft.glsl.Place
---@field tag "variables"|"block"|"local_size"|"function"
---@field from integer
---@field to integer
---@field before string the qualifiers before `storage`
---@field storage string
---@field after string
---@field type string
---@field type_array string
---@field declarators weft.glsl.Declarator[]

local letter = R("az", "AZ") + "_"
local alphanumeric = letter + R "09"
local word = letter * alphanumeric ^ 0
local blank = S " \t\f\v"
local gap = (blank + "\n") ^ 0

---@param words string separated by spaces
---@return any pattern
local function keyword(words)
  local choice = P(false)
  for each in words:gmatch "%S+" do
    choice = choice + P(each) * -alphanumeric
  end
  return choice
end

local group = P { S "([{" * ((1 - S "()[]{};#") + V(1)) ^ 0 * S ")]}" }
local layout = keyword "layout" * gap * group
local storage = keyword "uniform buffer in attribute varying"
local modifier = layout
  + keyword "readonly writeonly coherent volatile restrict highp mediump lowp"
  + keyword "flat smooth noperspective centroid sample invariant precise"
-- A statement that fails is tried again from its next word, so no part may run on through later ones.
local modifiers = (modifier * gap) ^ -16
local qualifiers = Cg(modifiers, "before") * Cg(storage, "storage") * gap * Cg(modifiers, "after")

local array = C((#P "[" * group * gap) ^ 0)
local named = Cg(Cp(), "at") * Cg(word, "name") * gap
local initialiser = "="
  * Cg((group + -(storage * gap * letter) * word + (1 - letter - S ",;#()[]{}")) ^ 1, "value")
local declarator = Ct(named * Cg(array, "array") * initialiser ^ -1)
local declarators = Cg(Ct(declarator * ("," * gap * declarator) ^ 0), "declarators")
local variables = Cg(word, "type") * gap * Cg(array, "type_array") * declarators * ";"

-- A block's node ends at the brace, and the instance name is found later.
local block = Cg(Ct(Ct(named)), "declarators") * "{"
local instance = "}" * gap * C(word) * gap * array

---@param tag string
---@param pattern any
---@return any pattern
local function node(tag, pattern)
  return Ct(Cg(Cp(), "from") * pattern * Cg(Cp(), "to") * Cg(Cc(tag), "tag"))
end

local statement = node("variables", qualifiers * variables)
  + node("block", qualifiers * block)
  + node("local_size", #("layout" * gap * "(" * (1 - S ";()" - "local_size_") ^ 0 * "local_size_") * layout)
  + node("function", Cg(word, "type") * gap * keyword "shade" * gap * "(")
local next_node = P { #letter * statement + (alphanumeric ^ 1 + 1) * V(1) }

---A function from positions in `text`, which must not decrease, to the name after the next closing brace,
---and its brackets.
---@param text string
---@return fun(position: integer): string?, string?
local function instance_finder(text)
  local brace, name, brackets = 0, nil, nil
  return function(position)
    if brace < position then
      brace = text:find("}", position, true) or #text + 1
      name, brackets = instance:match(text, brace)
    end
    return name, brackets
  end
end

---@param text string with no directives
---@param at weft.glsl.Place where it starts
---@return weft.glsl.Node[]
local function scan(text, at)
  local found, instance_at = {}, instance_finder(text)
  repeat
    local last = found[#found]
    local parsed, each = pcall(lpeg.match, next_node, text, last and last.to)
    if not parsed then
      place.fail(at, "shader", "a declaration in this shader nests too deeply; simplify it")
    end
    if each and each.tag == "block" then
      local second, brackets = instance_at(each.to)
      each.declarators[2] = second and { name = second, at = each.declarators[1].at, array = brackets }
    end
    found[#found + 1] = each
  until not each
  return found
end

return scan
