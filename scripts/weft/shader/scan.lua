-- Cuts one file of GLSL into plain text and the few things that the dialect acts on. It knows nothing of
-- macros or conditions, so a file is scanned once however it is included.

local lpeg = require "lpeg"
local place = require "weft.shader.place"

local C, Cc, Cg, Cp, Cs, Ct = lpeg.C, lpeg.Cc, lpeg.Cg, lpeg.Cp, lpeg.Cs, lpeg.Ct
local P, R, S, V = lpeg.P, lpeg.R, lpeg.S, lpeg.V

---@class weft.glsl.Declarator: weft.glsl.Place
---@field name string
---@field at integer its position in the file
---@field array string such as "[3]", or empty
---@field value? string its initialiser

---@class weft.glsl.Node: weft.glsl.Place
---@field tag "text"|"directive"|"variables"|"block"|"local_size"|"function"
---@field text string
---@field from integer
---@field to integer
---@field last_line integer
---@field name string of a directive or a function
---@field rest string of a directive
---@field before string the qualifiers before `storage`
---@field storage string
---@field after string
---@field type string
---@field type_array string
---@field declarators weft.glsl.Declarator[]

local MAX_NODES = 200000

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

---@param comment string
---@return string
local function keep_lines(comment)
  return " " .. comment:gsub("[^\n]+", "")
end

local rest_of_line = (P "\\\n" + (1 - P "\n")) ^ 0
local comment = "//" * rest_of_line + "/*" * (1 - P "*/") ^ 0 * "*/"
local quoted = '"' * (1 - S '"\n') ^ 0 * '"'
local without_comments = Cs(((1 - S '/"') ^ 1 + comment / keep_lines + quoted + (1 - P "/*")) ^ 0) * Cp()

-- glslang aborts on a macro's name that touches a line continuation, so they are parted, outside directives.
local parted = word * (#(P "\\\n" ^ 1 * -alphanumeric) * Cc " ") ^ -1
local with_names_parted = Cs(("#" * rest_of_line + R "09" * (alphanumeric + ".") ^ 0 + parted + 1) ^ 0)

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

-- A block's body may hold directives, so its node ends at the brace; the instance name is found later.
local block = Cg(Ct(Ct(named)), "declarators") * "{"
local instance = "}" * gap * C(word)

---@param tag string
---@param pattern any
---@return any pattern
local function node(tag, pattern)
  return Ct(Cg(Cp(), "from") * pattern * Cg(Cp(), "to") * Cg(Cc(tag), "tag"))
end

local directive = blank ^ 0
  * node("directive", "#" * blank ^ 0 * Cg(alphanumeric ^ 0, "name") * Cg(rest_of_line, "rest"))
local statement = node("variables", qualifiers * variables)
  + node("block", qualifiers * block)
  + node("local_size", #("layout" * gap * "(" * (1 - S ";()" - "local_size_") ^ 0 * "local_size_") * layout)
  + node("function", Cg(word, "type") * gap * Cg(keyword "shade", "name") * gap * "(")
local next_node = P { "\n" * directive + #letter * statement + (alphanumeric ^ 1 + 1) * V(1) }
local first_node = directive + next_node

---A function from positions in `text`, which must not decrease, to lines.
---@param text string
---@param line integer
---@return fun(position: integer): integer
local function line_counter(text, line)
  local newline = text:find("\n", 1, true)
  return function(position)
    while newline and newline < position do
      line, newline = line + 1, text:find("\n", newline + 1, true)
    end
    return line
  end
end

---@param text string
---@param at weft.glsl.Place
---@return string
local function clean(text, at)
  if text:find("\0", 1, true) then
    place.fail(at, "bad-file", "this is not GLSL text; save the shader as UTF-8")
  end
  text = text:sub(text:find "^\239\187\191" and 4 or 1)
  if text:find("\r", 1, true) then
    text = text:gsub("\r\n?", "\n")
  end
  local cleaned, stop = without_comments:match(text)
  if stop <= #text then
    local line = line_counter(text, at.line)(stop)
    place.fail({ file = at.file, line = line }, "shader", "this comment never ends; close it with */")
  end
  return cleaned:find("\\\n", 1, true) and with_names_parted:match(cleaned) or cleaned
end

---A function from positions in `text`, which must not decrease, to the name after the next closing brace.
---@param text string
---@return fun(position: integer): string?
local function instance_finder(text)
  local brace, name = 0, nil
  return function(position)
    if brace < position then
      brace = text:find("}", position, true) or #text + 1
      name = instance:match(text, brace)
    end
    return name
  end
end

---@param text string
---@param at weft.glsl.Place
---@return weft.glsl.Node[]
local function find_nodes(text, at)
  local found = {}
  repeat
    local last = found[#found]
    local parsed, each = pcall(lpeg.match, last and next_node or first_node, text, last and last.to)
    if not parsed then
      place.fail(at, "shader", "a declaration in this shader nests too deeply; simplify it")
    elseif each and #found == MAX_NODES then
      place.fail(at, "limit", "this shader has over %d directives and declarations", MAX_NODES)
    end
    found[#found + 1] = each
  until not each
  return found
end

---@param text string
---@param at weft.glsl.Place where the text starts
---@return weft.glsl.Node[]
local function scan(text, at)
  text = clean(text, at)
  local list, position, line_at, instance_at = {}, 1, line_counter(text, at.line), instance_finder(text)
  for _, each in ipairs(find_nodes(text, at)) do
    list[#list + 1] = { tag = "text", text = text:sub(position, each.from - 1) }
    list[#list + 1] = each
    each.text, each.file, each.line = text:sub(each.from, each.to - 1), at.file, line_at(each.from)
    for _, declared in ipairs(each.declarators or {}) do
      declared.file, declared.line = at.file, line_at(declared.at)
    end
    each.last_line = line_at(each.to)
    local second = each.tag == "block" and instance_at(each.to)
    if second then
      local first = each.declarators[1]
      each.declarators[2] = { name = second, at = first.at, array = "", file = at.file, line = first.line }
    end
    position = each.to
  end
  list[#list + 1] = { tag = "text", text = text:sub(position) }
  return list
end

return scan
