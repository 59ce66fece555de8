-- Makes separate modules of one text, in which a shader is followed by the entries of its tables. libweft
-- compiles each alone and links them by id, so what an entry keeps to itself can meet no other's.
--
-- The first module has all that is shared: the shader, every include, and the entries' uniforms and buffers.
-- An entry's module has its own statements, and declares those of the shared ones that it needs.

local lexer = require "weft.shader.lexer"
local place = require "weft.shader.place"
local statements = require "weft.shader.statements"

---@class weft.glsl.Symbol
---@field name string
---@field link_name string
---@field imported? boolean

local modules = {}

local scope_of = statements.scope_of

---What a module starts with, after its extensions.
modules.PRELUDE = "void weft_stub() {}\n"

---The body of a function that another module defines.
---@param result string its type
---@return string
function modules.stub(result)
  return result:find "%f[%w_]void%f[^%w_]" and " { weft_stub(); }"
    or (" { weft_stub(); %s weft_none; return weft_none; }"):format(result)
end

---One module on its way to its text.
---@class weft.glsl.Writing
---@field scopes weft.glsl.Scopes
---@field home integer the scope that it defines
---@field symbols weft.glsl.Symbol[] its imports
local Writing = {}
Writing.__index = Writing

---Whether the module only declares what the statement defines.
---@param statement weft.glsl.Statement
---@return boolean
function Writing:imports(statement)
  local has_definition = statement.body or statement.variables[1] and not statement.is_constant
  return self.home ~= 0
      and scope_of(statement) == 0
      and not statement.is_interface
      and has_definition
      and true
    or false
end

---The tokens of a statement that the module has, which for an import are not those of bodies and
---initialisers.
---@param statement weft.glsl.Statement
---@return integer[]
function Writing:kept_tokens(statement)
  local imported, skips, kept = self:imports(statement), {}, {}
  for _, variable in ipairs(imported and statement.variables or {}) do
    skips[variable.equals or 0] = variable.stop
  end
  local at, last = statement.first, imported and statement.body and statement.body - 2 or statement.last
  while at <= last do
    at = skips[at] or at
    kept[#kept + 1] = at
    at = at + 2
  end
  return kept
end

---The module's own statements and all that they need, in the order written.
---@return weft.glsl.Statement[]
function Writing:needed()
  local scopes, list, has = self.scopes, {}, {}
  local function add_all(statement_list)
    for _, statement in ipairs(statement_list) do
      list[#list + 1] = not has[statement] and statement or nil
      has[statement] = true
    end
  end
  add_all(scopes.owned[self.home] or {})
  add_all(scopes.settings)
  for _, statement in ipairs(list) do
    for _, at in ipairs((self.home ~= 0 or statement.entry ~= 0) and self:kept_tokens(statement) or {}) do
      local scope = scopes:resolve(statement, at)
      add_all(scope and scopes:meanings(scope, statement.tokens[at]) or {})
    end
  end
  table.sort(list, function(a, b)
    return scopes.order[a] < scopes.order[b]
  end)
  return list
end

---A name of another scope stands back for the module's own, and any `main` for the one that each module has.
---@param statement weft.glsl.Statement in which it stands
---@param name string
---@param scope integer?
---@return string
function Writing:spell(statement, name, scope)
  local is_own = scope == self.home and (scope == 0 or name ~= "main")
  local is_free = scope == 0
    and not is_own
    and (
      not (self.scopes.declaring[self.home] or {})[name]
      or name == statement.names[1] and self.scopes:is_overload(statement, self.home)
    )
  return (not scope or is_own or is_free) and name or lexer.alias(name, scope)
end

---An array that takes its size from its initialiser needs to be told once that is gone.
---@param statement weft.glsl.Statement
---@return table<integer, string> by the token of each `[` that has no size
local function implied_sizes(statement)
  local tokens, sizes, start = statement.tokens, {}, statement.first
  for _, variable in ipairs(statement.variables) do
    for at = start, variable.equals or 0, 2 do
      if tokens[at] == "[" and tokens[at + 2] == "]" then
        sizes[at] = statements.brackets_for(table.concat(tokens, "", variable.equals + 2, variable.stop - 2))
      end
    end
    start = variable.stop or variable.at
  end
  return sizes
end

---A function that is declared and never defined gets a stub, which is an error only if it is reached.
---@param statement weft.glsl.Statement
---@return boolean
function Writing:lacks_body(statement)
  if statement.is_table then
    return self.home ~= 0
  end
  local namesakes = statement.function_at and self.scopes.declaring[scope_of(statement)][statement.names[1]]
  for _, other in ipairs(namesakes or {}) do
    if other.body then
      return false
    end
  end
  return namesakes and namesakes[1] == statement or false
end

---@param statement weft.glsl.Statement
---@return string
function Writing:text_of(statement)
  local tokens, imported = statement.tokens, self:imports(statement)
  local is_stub = imported and statement.body or self:lacks_body(statement)
  local sizes = imported and implied_sizes(statement) or {}
  local pieces, result = {}, ""
  for _, at in ipairs(self:kept_tokens(statement)) do
    result = at == statement.function_at and table.concat(pieces) or result
    pieces[#pieces + 1] = at > statement.first and tokens[at - 1] or ""
    pieces[#pieces + 1] = sizes[at] and sizes[at]:sub(1, -2)
      or self:spell(statement, tokens[at], self.scopes:resolve(statement, at))
  end
  for _, name in ipairs((imported or is_stub) and statement.names or {}) do
    table.insert(
      self.symbols,
      { name = self:spell(statement, name, scope_of(statement)), link_name = name, imported = true }
    )
  end
  local text = table.concat(pieces)
  return place.directive(statement.file, statement.line)
    .. (is_stub and text:gsub(";$", "") .. modules.stub(result) or text)
end

---The code of one scope's module, and what that imports.
---@param scopes weft.glsl.Scopes
---@param home integer
---@return string
---@return weft.glsl.Symbol[]
function modules.write(scopes, home)
  local self = setmetatable({ scopes = scopes, home = home, symbols = {} }, Writing)
  local pieces = {}
  for index, statement in ipairs(self:needed()) do
    pieces[index] = self:text_of(statement)
  end
  return table.concat(pieces), self.symbols
end

return modules
