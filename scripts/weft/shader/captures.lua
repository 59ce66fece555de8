-- The includes that a table's entries cannot share because a macro of theirs would replace a name that a
-- later entry declares: a local, a parameter, a member, or anything in that entry's own includes.
local directives = require "weft.shader.directives"
local lexer = require "weft.shader.lexer"

local FOLLOWS_NAME = lexer.set_of "= ; , ) [ ("

---How a file declares a name.
---@class weft.glsl.Naming
---@field is_global? boolean
---@field is_function? boolean

---@param tokens weft.glsl.Tokens
---@param at integer
---@return boolean
local function is_declared(tokens, at)
  local is_initialised = tokens[at + 2] == "=" and tokens[at + 4] ~= "="
  return lexer.follows_type(tokens, at) and FOLLOWS_NAME[tokens[at + 2]]
    or tokens[at - 2] == "struct"
    or tokens[at - 2] == "," and is_initialised
end

---@param file weft.glsl.File
---@return table<string, weft.glsl.Naming>
local function namings_of(file)
  local tokens, namings, depth = lexer.split(directives.code_of(file)), {}, 0
  for at = 2, #tokens - 1, 2 do
    local word = tokens[at]
    depth = depth + (lexer.DEPTHS[word] or 0)
    if is_declared(tokens, at) then
      local naming = namings[word] or {}
      naming.is_global = naming.is_global or depth == 0
      naming.is_function = naming.is_function or tokens[at + 2] == "("
      namings[word] = naming
    end
  end
  return namings
end

---A macro with parameters replaces only a name that a bracket follows.
---@param definitions weft.glsl.Directive[]
---@param naming weft.glsl.Naming
---@return boolean
local function replaces(definitions, naming)
  for _, directive in ipairs(definitions) do
    if directive.name == "define" and (naming.is_function or not directive.rest:find "^%s*[%w_]+%(") then
      return true
    end
  end
  return false
end

---Whether an entry has the one file and not the other, which an earlier entry has.
---@param inclusions weft.glsl.Inclusions
---@param number integer
---@param earlier integer
---@return boolean
local function comes_after(inclusions, number, earlier)
  local has_come = false
  for root = 2, #inclusions do
    if has_come and inclusions[root][number] and not inclusions[root][earlier] then
      return true
    end
    has_come = has_come or inclusions[root][earlier] ~= nil
  end
  return false
end

---@class weft.glsl.Threat
---@field name string of a macro
---@field definer integer an include of some earlier entry's

---The macros of other entries' includes that a file mentions.
---@param macros weft.glsl.Macros
---@param inclusions weft.glsl.Inclusions
---@param number integer
---@return weft.glsl.Threat[]
local function threats_to(macros, inclusions, number)
  local threats = {}
  for name in pairs(macros:mentioned_in(number)) do
    local by_file = macros.definitions[name]
    for definer in pairs(by_file[number] and {} or by_file) do
      if
        definer > #inclusions
        and not inclusions[1][definer]
        and comes_after(inclusions, number, definer)
      then
        table.insert(threats, { name = name, definer = definer })
      end
    end
  end
  return threats
end

---A global of an entry's own file needs no copy, since shield.lua gives it an alias.
---@param gathered weft.glsl.Gathered
---@param macros weft.glsl.Macros
---@param inclusions weft.glsl.Inclusions
---@return table<integer, true> by the files' numbers
local function captures(gathered, macros, inclusions)
  local found = {}
  for number = 2, #gathered.files do
    local threats = inclusions[1][number] and {} or threats_to(macros, inclusions, number)
    local namings = threats[1] and namings_of(gathered.files[number]) or {}
    for _, threat in ipairs(threats) do
      local naming = namings[threat.name]
      local is_exposed = naming and not (naming.is_global and number <= #inclusions)
      if is_exposed and replaces(macros.definitions[threat.name][threat.definer], naming) then
        found[threat.definer] = true
      end
    end
  end
  return found
end

return captures
