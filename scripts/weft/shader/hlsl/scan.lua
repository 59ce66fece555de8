-- Finds in HLSL or Slang the few things that Weft acts on: globals, structs and functions. The text is not
-- preprocessed, so it finds those of every branch, and none that a macro makes.

local lexer = require "weft.shader.lexer"
local tokens = require "weft.shader.hlsl.tokens"
local variables = require "weft.shader.hlsl.variables"

---@class weft.hlsl.Global: weft.hlsl.Declaration
---@field number integer of its file
---@field in_block boolean it is a member of a cbuffer

---@class weft.hlsl.Function: weft.glsl.Place
---@field name string
---@field type string the last token of what it returns
---@field semantic? string of that, in capitals
---@field attributes string in lower case, with no blanks
---@field parameters weft.hlsl.Declaration[]

---@class weft.hlsl.Scanned
---@field globals weft.hlsl.Global[]
---@field structs table<string, weft.hlsl.Declaration[]> their members
---@field functions weft.hlsl.Function[]
---@field set_samplers { name: string, place: weft.glsl.Place }[] those with settings in braces

---What a pair of braces holds.
---@class weft.hlsl.Scope
---@field kind "global"|"block"|"struct"|"other"
---@field outer? weft.hlsl.Scope
---@field members? weft.hlsl.Declaration[] of a struct
---@field resumes? integer the start of the statement that goes on after it

---One way through one file.
---@class weft.hlsl.Scanner
---@field result weft.hlsl.Scanned
---@field number integer
---@field list weft.glsl.Tokens
---@field path? string
---@field lines table<integer, integer> of the tokens so far
---@field scope weft.hlsl.Scope
---@field start? integer of the statement under way
---@field branches weft.hlsl.Scope[] the scope at each #if that is open
local Scanner = {}
Scanner.__index = Scanner

local SCOPES = { namespace = "global", cbuffer = "block", tbuffer = "block", struct = "struct" }

---@param at integer
---@return weft.glsl.Place
function Scanner:place(at)
  return { file = self.path, line = self.lines[at] }
end

---@param first integer
---@param last integer
---@return weft.hlsl.Declaration?
function Scanner:declaration(first, last)
  local declaration = variables.read(self.list, first, last)
  for _, variable in ipairs(declaration and declaration.variables or {}) do
    variable.file, variable.line = self.path, self.lines[variable.at]
  end
  return declaration
end

---@param last integer
function Scanner:end_statement(last)
  local scope = self.scope
  local found = self.start and scope.kind ~= "other" and self:declaration(self.start, last) --[[@as table?]]
  self.start = nil
  if found and scope.members then
    table.insert(scope.members, found)
  elseif found and not found.modifiers.static and not found.modifiers.groupshared then
    found.number, found.in_block = self.number, scope.kind == "block"
    table.insert(self.result.globals, found)
  end
end

---@param first integer just after the function's attributes
---@param bracket integer
function Scanner:add_function(first, bracket)
  local list, found = self.list, self:place(bracket - 2) --[[@as table]]
  found.name = list[bracket - 2]
  found.type = list[bracket - 4]
  found.attributes = tokens.join(list, self.start, first - 2):gsub(" ", ""):lower()
  found.parameters = {}
  local at = bracket
  while list[at] == "(" or list[at] == "," do
    local stop = lexer.skip_to(list, at + 2, ",)")
    found.parameters[#found.parameters + 1] = self:declaration(at + 2, stop - 2)
    at = stop
  end
  found.semantic = list[at + 2] == ":" and (list[at + 4] or ""):upper() or nil
  table.insert(self.result.functions, found)
end

---What the statement under way opens with this brace.
---@param brace integer
---@return weft.hlsl.Scope
function Scanner:scope_at(brace)
  local list, first = self.list, lexer.skip_sizes(self.list, self.start)
  for at = first, brace - 2, 2 do
    local word = list[at]
    if SCOPES[word] == "struct" then
      local structs, name = self.result.structs, list[at + 2]
      structs[name] = structs[name] or {}
      return { kind = "struct", members = structs[name] }
    elseif SCOPES[word] then
      return { kind = SCOPES[word] }
    elseif word == "=" then
      return { kind = "other", resumes = self.start }
    elseif word:find "^Sampler%a*State$" and list[at + 4] ~= "(" and at == first then
      table.insert(self.result.set_samplers, { name = list[at + 2], place = self:place(at) })
    elseif word == "(" and at > first + 2 and list[at - 4] ~= ":" and self.scope.kind == "global" then
      self:add_function(first, at)
      break
    end
  end
  return { kind = "other" }
end

---@param at integer
function Scanner:open(at)
  local scope = self.start and self.scope.kind ~= "other" and self:scope_at(at) or { kind = "other" }
  scope.outer = self.scope
  self.scope, self.start = scope, nil
end

function Scanner:close()
  self.scope, self.start = self.scope.outer or self.scope, self.scope.resumes
end

---Each branch of an #if may open the same brace, so each starts in the same scope.
---@param name string
function Scanner:follow_condition(name)
  if name:find "^if" then
    table.insert(self.branches, self.scope)
  elseif name:find "^el" then
    self.scope = self.branches[#self.branches] or self.scope
  elseif name == "endif" then
    table.remove(self.branches)
  end
end

---An effect's annotations, `< string name = "Radius"; >`, have semicolons of their own.
---@param at integer of a semicolon
---@return boolean
function Scanner:is_in_annotation(at)
  local depth = 0
  for each = self.scope.kind ~= "other" and self.start or at, at - 2, 2 do
    local word = self.list[each]
    if depth == 0 and word == "=" then
      return false
    end
    depth = depth + (word == "<" and 1 or word == ">" and -1 or 0)
  end
  return depth > 0 and at - self.start < 512
end

---@param at integer
---@param braces integer how many the token opens, or minus how many it closes
function Scanner:take(at, braces)
  for _ = 1, braces do
    self:open(at)
  end
  for _ = 1, -braces do
    self:close()
  end
  if self.list[at] == ";" and not self:is_in_annotation(at) then
    self:end_statement(at - 2)
  elseif braces == 0 then
    self.start = self.start or at
  end
end

---@param gathered weft.hlsl.Gathered
---@return table<string, integer> how many braces a token opens: a brace, or a macro with more of one kind
local function braces_of(gathered)
  local braces = { ["{"] = 1, ["}"] = -1 }
  for _, file in ipairs(gathered.files) do
    for _, directive in ipairs(file.directives) do
      local name = directive.name == "define" and directive.rest:find "[{}]" and directive.rest:match "[%w_]+"
      local count = name and select(2, directive.rest:gsub("{", "")) - select(2, directive.rest:gsub("}", ""))
      if name and count ~= 0 then
        braces[name] = count
      end
    end
  end
  return braces
end

---A file is read in the scope where it is first included, so a function's body in a file has no globals.
---@param gathered weft.hlsl.Gathered
---@return weft.hlsl.Scanned
local function scan(gathered)
  local result = { globals = {}, structs = {}, functions = {}, set_samplers = {} }
  local braces, scopes = braces_of(gathered), { { kind = "global" } }
  for number, file in ipairs(gathered.files) do
    local list, line, targets = tokens.of(file), file.line, {}
    local scanner = { result = result, number = number, list = list, path = file.path, lines = {} }
    scanner.scope, scanner.branches = scopes[number], {}
    setmetatable(scanner, Scanner)
    for mention, target in pairs(gathered.targets[number]) do
      targets[mention.first] = target
    end
    for at = 2, #list, 2 do
      line = line + select(2, (list[at - 2] or ""):gsub("\n", "")) + select(2, list[at - 1]:gsub("\n", ""))
      scanner.lines[at] = line
      if targets[at] then
        scopes[targets[at]] = scopes[targets[at]] or scanner.scope
      end
      local directive = tokens.directive(list[at])
      if directive then
        scanner:follow_condition(directive)
      else
        scanner:take(at, braces[list[at]] or 0)
      end
    end
  end
  return result
end

return scan
