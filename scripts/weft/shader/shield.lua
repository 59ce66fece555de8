-- What an entry declares is its own, even under the name of a built-in function or of another file's macro.
-- Preprocessing would not leave such a name alone, so it gets an alias in the entry's text beforehand.
local directives = require "weft.shader.directives"
local home = require "weft.shader.home"
local lexer = require "weft.shader.lexer"
local overloads = require "weft.shader.overloads"
local params = require "weft.base.params"
local statements = require "weft.shader.statements"

-- There, a shader's function replaces the most built-in ones.
local EARLIEST = home.new("110", false)

---@class weft.glsl.Declared
---@field functions table<string, table<string, true>> the types of the parameters in each definition
---@field values table<string, true>

---A statement that begins with a call is a macro's, and declares nothing that can be told yet.
---@param file weft.glsl.File
---@return weft.glsl.Declared
local function declared_in(file)
  local declared = { functions = {}, values = {} }
  for _, statement in ipairs(statements.split(directives.code_of(file))) do
    local at, name = statement.function_at, statement.names[1]
    if at and at > statement.first and statement.body then
      declared.functions[name] = declared.functions[name] or {}
      declared.functions[name][overloads.signature_at(statement.tokens, at + 2)] = true
    elseif not at and not statement.is_interface then
      for _, each in ipairs(statement.names) do
        declared.values[each] = true
      end
    end
  end
  return declared
end

---An entry that defines or tests a macro knows of it, and means it.
---@param file weft.glsl.File
---@param name string
---@return boolean
local function knows_macro(file, name)
  for _, directive in ipairs(file.directives) do
    if directives.macro_of(directive) == name or lexer.mentions(directives.condition_of(directive), name) then
      return true
    end
  end
  return false
end

---@class weft.glsl.Shielding
---@field gathered weft.glsl.Gathered
---@field macros weft.glsl.Macros
---@field inclusions weft.glsl.Inclusions
---@field defines string the pass's, as directives
---@field tables table<string, true> their names
---@field to_copy table<integer, true>

---@param self weft.glsl.Shielding
---@param entry integer
---@param name string
---@return boolean
local function is_wanted_by_include(self, entry, name)
  for number in pairs(self.inclusions[entry]) do
    if number ~= entry and self.macros:mentioned_in(number)[name] then
      return true
    end
  end
  return false
end

---Whether a macro of this name will be defined within the entry. An alias would hide the name from the
---entry's includes too, so if they want it, the other entries keep their macros to themselves instead.
---@param self weft.glsl.Shielding
---@param entry integer
---@param name string
---@return boolean
local function meets_macro(self, entry, name)
  if self.defines:find("#define " .. name .. " ", 1, true) then
    return true
  end
  local strangers = {}
  for number in pairs(self.macros.definitions[name] or {}) do
    if self.inclusions[1][number] or self.inclusions[entry][number] then
      return true
    end
    strangers[number] = number > #self.inclusions or nil
  end
  if next(strangers) and is_wanted_by_include(self, entry, name) then
    self.to_copy = params.merge(self.to_copy, strangers)
    return false
  end
  return next(strangers) ~= nil
end

---@class weft.glsl.Aliases
---@field names table<string, string>
---@field only_called table<string, true> those that stay as they are unless a bracket follows
---@field prelude string

---@param self weft.glsl.Shielding
---@param entry integer the number of its file
---@return weft.glsl.Aliases
local function aliases_for(self, entry)
  local file = self.gathered.files[entry]
  local declared = declared_in(file)
  local aliases, preludes = { names = {}, only_called = {} }, {}
  for name in pairs(params.merge(declared.functions, declared.values)) do
    local own, alias = declared.functions[name], lexer.alias(name, entry - 1)
    local prelude = own and overloads.prelude(name, own, EARLIEST, alias)
    if
      not self.tables[name]
      and (prelude or meets_macro(self, entry, name))
      and not knows_macro(file, name)
    then
      aliases.names[name] = alias
      aliases.only_called[name] = not declared.values[name] or nil
      preludes[#preludes + 1] = prelude
    end
  end
  table.sort(preludes)
  aliases.prelude = table.concat(preludes)
  return aliases
end

---@param text string
---@param aliases weft.glsl.Aliases
---@return string
local function rename(text, aliases)
  local tokens = lexer.split(text)
  for at = 2, #tokens - 1, 2 do
    local word = tokens[at]
    if tokens[at - 2] ~= "." and (tokens[at + 2] == "(" or not aliases.only_called[word]) then
      tokens[at] = aliases.names[word] or word
    end
  end
  return table.concat(tokens)
end

---@param gathered weft.glsl.Gathered
---@param file weft.glsl.File
---@param aliases weft.glsl.Aliases
---@return weft.glsl.File
local function renamed(gathered, file, aliases)
  local copy = params.merge(file, { original = file, directives = {}, prelude = aliases.prelude })
  copy.ending = rename(file.ending, aliases)
  for index, directive in ipairs(file.directives) do
    local changed = params.merge(directive, { before = rename(directive.before, aliases) })
    if directive.name == "define" then
      changed.text = "#define" .. rename(directive.rest, aliases)
    end
    gathered.targets[changed] = gathered.targets[directive]
    copy.directives[index] = changed
  end
  return copy
end

---@param gathered weft.glsl.Gathered in which entries are replaced
---@param macros weft.glsl.Macros
---@param inclusions weft.glsl.Inclusions
---@param defines string the pass's, as directives
---@param tables table<string, true> their names
---@return table<integer, true> the includes that have to be copied instead
local function shield(gathered, macros, inclusions, defines, tables)
  local self = {
    gathered = gathered,
    macros = macros,
    inclusions = inclusions,
    defines = defines,
    tables = tables,
    to_copy = {},
  }
  for entry = 2, 1 + gathered.entry_count do
    local aliases = aliases_for(self, entry)
    if next(aliases.names) then
      gathered.files[entry] = renamed(gathered, gathered.files[entry], aliases)
    end
  end
  return self.to_copy
end

return shield
