-- The names that a pass could bind in some text of GLSL, HLSL or Slang. The text may be several permutations
-- run together, and so need not compile: whatever is not understood is passed over.

local lexer = require "weft.shader.lexer"

local names = {}

---One declaration of a name.
---@class weft.glsl.Named
---@field type? string
---@field sizes string[] the text of each dimension

---@alias weft.glsl.NameScope table<string, weft.glsl.Named[]>

---@class weft.glsl.Names
---@field globals weft.glsl.NameScope those that bind
---@field types table<string, weft.glsl.NameScope> the members of each struct and block
---@field rules weft.glsl.NameRules
---@field is_vertex boolean
---@field macros table<string, any> that have not been replaced, so that a size with one in it says nothing
local Names = {}
Names.__index = Names

---Each function takes the set of words that a statement has had so far.
---@class weft.glsl.NameRules
---@field is_block fun(words: table<string, true>): any its braces hold members, and its name binds
---@field binds fun(words: table<string, true>, is_vertex: boolean): any so does a variable that it declares
---@field opens fun(words: table<string, true>): any and the members of its type bind by their own names

---@type table<string, weft.glsl.NameRules>
local RULES = {
  glsl = {
    is_block = function(words)
      return words.uniform or words.buffer
    end,
    binds = function(words, is_vertex)
      return words.uniform
        or words.buffer
        or words.constant_id
        or is_vertex and (words["in"] or words.attribute)
    end,
    opens = function(words)
      return words.uniform and words["{"]
    end,
  },
  hlsl = {
    is_block = function(words)
      return words.cbuffer or words.tbuffer
    end,
    binds = function(words)
      return not (words.static or words.groupshared or words.typedef or words.import or words.module)
    end,
    opens = function(words)
      return words.cbuffer
        or words.tbuffer
        or words.ConstantBuffer
        or words.ParameterBlock
        or words.push_constant
    end,
  },
}

-- Deeper than any real shader's structs, and well within Lua's stack.
local DEEPEST = 64

---A statement as far as it has been read.
---@class weft.glsl.NameStatement
---@field scope weft.glsl.NameScope that it declares in
---@field depth integer
---@field words table<string, true>
---@field type? string
---@field name? string the last word, if that may be a declared name
---@field before? string the word before that
---@field sizes string[]

---@param scope weft.glsl.NameScope
---@param name string
---@param named weft.glsl.Named
local function add(scope, name, named)
  scope[name] = scope[name] or {}
  table.insert(scope[name], named)
end

---@param members? weft.glsl.NameScope
function Names:add_members(members)
  for name, list in pairs(members or {}) do
    for _, named in ipairs(list) do
      add(self.globals, name, named)
    end
  end
end

---Ends a declarator, if the statement has come to one.
---@param statement weft.glsl.NameStatement
function Names:declare(statement)
  local is_global = statement.scope == self.globals
  statement.type = statement.type or statement.name and statement.before
  local is_declared = statement.name and statement.type
  if is_declared and (not is_global or self.rules.binds(statement.words, self.is_vertex)) then
    add(statement.scope, statement.name, { type = statement.type, sizes = statement.sizes })
    self:add_members(is_global and self.rules.opens(statement.words) and self.types[statement.type] or nil)
  end
  statement.name, statement.sizes = nil, {}
end

---@param tokens weft.glsl.Tokens
---@param at integer of an opening bracket
---@return integer of the one that closes it
local function closing(tokens, at)
  return lexer.skip_to(tokens, at + 2, ")]}")
end

---By the token that it starts at. Each takes the names, the statement, the tokens and that place. It returns
---the last token that it has read, and whether the statement is over.
---@type table<string, fun(...): integer, boolean?>
local READERS = {}

READERS[";"] = function(self, statement, _, at)
  self:declare(statement)
  return at, true
end

READERS[","] = function(self, statement, _, at)
  self:declare(statement)
  return at
end

READERS["="] = function(self, statement, tokens, at)
  self:declare(statement)
  return lexer.skip_to(tokens, at + 2, ",;") - 2
end

-- A semantic, a register or a base. A vertex input has the first.
READERS[":"] = function(self, statement, tokens, at)
  if tokens[at + 2] == ":" then
    return at + 2
  end
  local stop = lexer.skip_to(tokens, at + 2, ",;={")
  if self.is_vertex and statement.name and statement.scope ~= self.globals then
    add(self.globals, statement.name, { sizes = statement.sizes })
  end
  return stop - 2
end

-- A layout, a function's parameters or a macro's arguments. In HLSL, some parameters bind.
READERS["("] = function(self, statement, tokens, at)
  local last, is_uniform = closing(tokens, at), false
  for each = at + 2, last - 2, 2 do
    local word, after = tokens[each], tokens[each + 2]
    statement.words.constant_id = statement.words.constant_id or word == "constant_id" or nil
    is_uniform = word == "uniform" or is_uniform and word ~= ","
    local is_input = self.is_vertex and after == ":"
    if lexer.is_name(word) and (is_input or is_uniform and after and (",):=["):find(after, 1, true)) then
      add(self.globals, word, { type = tokens[each - 2], sizes = {} })
    end
  end
  statement.name = nil
  return last
end

-- A size, or an attribute.
READERS["["] = function(_, statement, tokens, at)
  local last, parts = closing(tokens, at), {}
  for each = at + 2, last - 2, 2 do
    parts[#parts + 1] = tokens[each]
    statement.words.push_constant = statement.words.push_constant or tokens[each] == "push_constant" or nil
  end
  table.insert(statement.sizes, table.concat(parts, " "))
  return last
end

READERS["{"] = function(self, statement, tokens, at)
  local words, name = statement.words, statement.name
  local is_block = self.rules.is_block(words)
  if words.namespace then
    return at, true
  elseif words.SamplerState or words.SamplerComparisonState then
    self:declare(statement)
    return closing(tokens, at), true
  elseif not (name and (is_block or words.struct)) or statement.depth == DEEPEST then
    return closing(tokens, at), true
  end
  self.types[name] = self.types[name] or {}
  local last = self:read_scope(tokens, at + 2, self.types[name], statement.depth + 1)
  statement.type, statement.name, words["{"] = name, nil, not words.struct or nil
  if not words.struct then
    add(self.globals, name, { type = name, sizes = { "" } })
    self:add_members(self.rules.opens(words) and self.types[name] or nil)
  end
  -- A closing semicolon is optional in HLSL, so what follows may be the next statement.
  return last, lexer.is_name(tokens[last + 2]) and not (",;[=:"):find(tokens[last + 4] or ";", 1, true)
end

---@param tokens weft.glsl.Tokens
---@param at integer
---@param scope weft.glsl.NameScope
---@param depth integer
---@return integer last the brace that ends it
function Names:read_scope(tokens, at, scope, depth)
  local statement
  while tokens[at] and not (depth > 0 and tokens[at] == "}") do
    local token, is_over = tokens[at], nil
    statement = statement or { scope = scope, depth = depth, words = {}, sizes = {} }
    if READERS[token] then
      at, is_over = READERS[token](self, statement, tokens, at)
    elseif lexer.is_name(token) then
      statement.words[token] = true
      statement.before, statement.name, statement.sizes = statement.name, token, {}
    end
    statement = not is_over and statement or nil
    at = at + 2
  end
  return at
end

---@param size? string
---@param index integer
---@return boolean
function Names:holds(size, index)
  for word in (size or ""):gmatch "[%a_][%w_]*" do
    if self.macros[word] then
      return false
    end
  end
  local count = size and tonumber(size:match "^[( ]*(%d+)[uU]?[) ]*$")
  return size ~= nil and (not count or index < count)
end

---@param scope? weft.glsl.NameScope
---@param path string
---@return boolean
function Names:has_in(scope, path)
  local name, subscripts, rest = path:match "^([%w_]+)([%d%[%]]*)%.?(.*)$"
  for _, named in ipairs(scope and scope[name] or {}) do
    local fits, dimension = true, 0
    for index in subscripts:gmatch "%d+" do
      dimension = dimension + 1
      fits = fits and self:holds(named.sizes[dimension], tonumber(index) --[[@as integer]])
    end
    if fits and (rest == "" or self:has_in(self.types[named.type], rest)) then
      return true
    end
  end
  return false
end

---@param path string as a bind has it, such as "lights[1].color"
---@return boolean
function Names:has(path)
  return self:has_in(self.globals, path)
end

---@param text string with no comments
---@param language string
---@param is_vertex boolean
---@param macros? table<string, any>
---@return weft.glsl.Names
function names.read(text, language, is_vertex, macros)
  local self = setmetatable({
    globals = {},
    types = {},
    rules = language == "glsl" and RULES.glsl or RULES.hlsl,
    is_vertex = is_vertex,
    macros = macros or {},
  }, Names)
  self:read_scope(lexer.split(text), 2, self.globals, 0)
  return self
end

return names
