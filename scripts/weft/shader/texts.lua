-- The texts that the compiler's preprocessor is given: the files as they are, but for the directives that are
-- Weft's to act on. Those become pragmas, which come out only if the preprocessor reaches them.
--
-- Files go by their numbers, in #include and in #line. So no path needs quoting, and none is in a cache's
-- key.

local directives = require "weft.shader.directives"
local home = require "weft.shader.home"

local macro_of = directives.macro_of

-- Within an #if, glslang leaves it to the compile whether the extensions allow a literal, such as a string.
local HEADER = "#version 460\n#extension GL_GOOGLE_include_directive : enable\n#if 1\n"

---One way through a shader's files.
---@class weft.glsl.Writer
---@field gathered weft.glsl.Gathered
---@field faults weft.glsl.Fault[] for `#error weft_fault_N`
---@field contested table<string, string[]> the shader's own definitions of each macro that an entry defines
local Writer = {}
Writer.__index = Writer

---@param number integer
---@return boolean
function Writer:is_entry(number)
  return number > 1 and number <= 1 + self.gathered.entry_count
end

---@param number integer
---@return boolean whether the file's macros end with the entry that has it
function Writer:is_private(number)
  return self:is_entry(number) or number >= self.gathered.first_copy
end

---@param directive weft.glsl.Directive
---@param message string
---@return string what makes the preprocessor fail with it, if it gets there
function Writer:refuse(directive, message)
  local fault = { severity = "error", code = "shader", file = directive.file, line = directive.line }
  fault.message = message
  table.insert(self.faults, fault)
  return "#error weft_fault_" .. #self.faults
end

---@param number integer of the file
---@param line integer
---@return string
local function line_directive(number, line)
  return ("#line %d %d\n"):format(line, number)
end

---Each returns what stands for the directive, or nil to leave it as it is.
---@type table<string, fun(writer: weft.glsl.Writer, directive: weft.glsl.Directive, file: integer): string?>
local REPLACEMENTS = {}

-- In a table's entry, whatever has been included already is left out.
function REPLACEMENTS.include(writer, directive, number)
  local target = writer.gathered.targets[directive]
  if type(target) == "table" then
    table.insert(writer.faults, target)
    return "#error weft_fault_" .. #writer.faults
  end
  local copy = writer:is_private(number) and writer.gathered.copies[target]
  if copy then
    return ('#if !defined weft_seen_%d && !defined weft_seen_%d\n#include "%d"\n#endif'):format(
      target,
      copy,
      copy
    )
  end
  local include = ('#include "%d"'):format(target)
  if writer.gathered.files[target].once then
    return ("#ifndef weft_seen_%d\n%s\n#endif"):format(target, include)
  elseif writer.gathered.entry_count > 0 then
    return ("#if !defined weft_seen_%d || !defined weft_in_entry\n%s\n#endif"):format(target, include)
  end
  return include
end

function REPLACEMENTS.version(writer, directive)
  if directive.rest:find "^%s*%d%d%d%f[%D]" then
    return ("#pragma weft_version(%s)"):format((directive.rest:gsub("[^%w ]", "")))
  end
  return writer:refuse(directive, "write this as #version 460, or leave it out")
end

-- glslang would take the sentence apart into tokens.
function REPLACEMENTS.error(writer, directive)
  return writer:refuse(directive, '"#error": ' .. directive.rest:gsub("\\\n", ""):match "^%s*(.-)%s*$")
end

function REPLACEMENTS.extension(_, directive)
  return ("#pragma weft_extension(%s)"):format(directive.rest)
end

function REPLACEMENTS.pragma(_, directive)
  return directive.rest:find "^%s*once%s*$" and "" or nil
end

-- Diagnostics name the lines that an editor shows.
function REPLACEMENTS.line()
  return ""
end

-- An entry's macros are its own. Its definition replaces any of the shader's, and Writer:restore brings that
-- back. To know which was in force, each of the shader's is numbered in another macro.
function REPLACEMENTS.define(writer, directive, number)
  local name = macro_of(directive)
  local definitions = writer.contested[name]
  if not definitions then
    return nil
  elseif writer:is_private(number) then
    return ("#undef %s\n%s"):format(name, directive.text)
  end
  table.insert(definitions, directive.text)
  return ("%s\n#undef weft_kept_%s\n#define weft_kept_%s %d"):format(directive.text, name, name, #definitions)
end
REPLACEMENTS.undef = REPLACEMENTS.define

---A replacement may take more or fewer lines, and a #line in a branch that is skipped does not count. So from
---the first such on, each branch starts the count afresh.
---@param number integer
---@return string
function Writer:file(number)
  local file = self.gathered.files[number]
  local pieces, shifted =
    { ("#define weft_seen_%d\n"):format(number), line_directive(number, file.line) }, false
  pieces[#pieces + 1] = file.prelude and file.prelude .. "\n" .. line_directive(number, file.line)
  for _, directive in ipairs(file.directives) do
    local replace = REPLACEMENTS[directive.name]
    local text = replace and replace(self, directive, number)
    local moves = text and (text:find "\n" or directive.last_line > directive.line)
    shifted = shifted or moves ~= nil and moves ~= false
    pieces[#pieces + 1] = directive.before
    pieces[#pieces + 1] = text or directive.text
    if moves or shifted and directives.ENDS_BRANCH[directive.name] then
      pieces[#pieces + 1] = "\n" .. line_directive(number, directive.last_line)
    end
  end
  pieces[#pieces + 1] = file.ending
  return table.concat(pieces) .. "\n"
end

---Brings back the shader's own macros, after a private file.
---@param number integer
---@return string
function Writer:restore(number)
  local pieces, seen = { ("#undef weft_seen_%d\n"):format(number) }, {}
  for _, directive in ipairs(self.gathered.files[number].directives) do
    local name = macro_of(directive)
    if name and not seen[name] then
      seen[name] = true
      pieces[#pieces + 1] = ("#undef %s\n"):format(name)
      for index, definition in ipairs(self.contested[name]) do
        pieces[#pieces + 1] = ("#if weft_kept_%s == %d\n%s\n#endif\n"):format(name, index, definition)
      end
    end
  end
  return table.concat(pieces)
end

---@param number integer
---@return string
function Writer:entry(number)
  local pieces = { self:file(number), self:restore(number) }
  for copy = self.gathered.first_copy, #self.gathered.files do
    pieces[#pieces + 1] = ("#ifdef weft_seen_%d\n%s#endif\n"):format(copy, self:restore(copy))
  end
  return table.concat(pieces)
end

---@param defines string
---@return string
function Writer:defines(defines)
  return (
    defines:gsub("#define ([%w_]+)[^\n]*", function(name)
      local directive =
        { name = "define", rest = name, text = defines:match("#define " .. name .. " [^\n]*") }
      return REPLACEMENTS.define(self, directive --[[@as weft.glsl.Directive]], 1)
    end)
  )
end

---@param gathered weft.glsl.Gathered
---@param its_home weft.glsl.Home
---@param defines string the pass's, as directives
---@param tables weft.glsl.Table[] whose signatures follow the entries, to have their macros replaced
---@return string[] texts the whole shader, and then each file at its number
---@return weft.glsl.Fault[] faults
return function(gathered, its_home, defines, tables)
  local self = setmetatable({ gathered = gathered, faults = {}, contested = {} }, Writer)
  local last_entry = 1 + gathered.entry_count
  for number, file in ipairs(gathered.files) do
    for _, directive in ipairs(self:is_private(number) and file.directives or {}) do
      self.contested[macro_of(directive) or false] = {}
    end
  end
  local whole = {}
  whole[#whole + 1] = line_directive(1, gathered.files[1].line) .. self:defines(defines)
  local texts = { "" }
  for number = 1, #gathered.files do
    texts[number + 1] = self:is_entry(number) and "" or self:file(number)
  end
  whole[#whole + 1] = texts[2] .. "#define weft_in_entry\n"
  for number = 2, last_entry do
    whole[#whole + 1] = self:entry(number)
  end
  for number, owner in ipairs(tables) do
    local prototype = owner.text:gsub("[%w_]+(%s*%()", ("weft_signature_%d%%1"):format(number), 1)
    whole[#whole + 1] = line_directive(1, gathered.files[1].line) .. prototype:gsub("[;%s]*$", ";\n", 1)
  end
  texts[1] = table.concat(whole)
  for index, text in ipairs(texts) do
    texts[index] = home.adapt(its_home, text)
  end
  texts[1] = HEADER .. home.macros(its_home) .. texts[1] .. "#endif\n"
  return texts, self.faults
end
