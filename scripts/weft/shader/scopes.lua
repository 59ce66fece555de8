-- What each name means in a shader, and in each entry of its tables.
local signature = require "weft.shader.signature"
local statements = require "weft.shader.statements"

local scope_of = statements.scope_of

local scopes = {}

-- A number converts to a type of a higher rank by itself, and so does a vector or a matrix of them.
local RANKS = { i = 1, u = 2, [""] = 3, d = 4 }
local SCALARS = { int = "ivec1", uint = "uvec1", float = "vec1", double = "dvec1" }

---The statements of the whole text, by what they declare. Scope 0 is the shared one, and each entry has its
---own.
---@class weft.glsl.Scopes
---@field list weft.glsl.Statement[]
---@field order table<weft.glsl.Statement, integer>
---@field declaring table<integer, table<string, weft.glsl.Statement[]>> by scope and name
---@field owned table<integer, weft.glsl.Statement[]> by scope
---@field settings weft.glsl.Statement[] the shared ones that declare nothing, such as a workgroup's size
local Scopes = {}
Scopes.__index = Scopes

---@param statement weft.glsl.Statement
function Scopes:add(statement)
  local scope = scope_of(statement)
  self.declaring[scope] = self.declaring[scope] or {}
  self.owned[scope] = self.owned[scope] or {}
  table.insert(self.list, statement)
  table.insert(self.owned[scope], statement)
  self.order[statement] = #self.list
  for _, name in ipairs(statement.names) do
    self.declaring[scope][name] = self.declaring[scope][name] or {}
    table.insert(self.declaring[scope][name], statement)
  end
  if scope == 0 and not statement.names[1] then
    table.insert(self.settings, statement)
  end
end

---Several entries may declare the same buffer or input.
---@param list weft.glsl.Statement[]
---@return weft.glsl.Scopes
function scopes.of(list)
  local self = setmetatable({ list = {}, order = {}, declaring = {}, owned = {}, settings = {} }, Scopes)
  local seen = {}
  for _, statement in ipairs(list) do
    local text = statement.is_interface and statements.bare_text(statement) or statement
    if not seen[text] then
      seen[text] = true
      self:add(statement)
    end
  end
  return self
end

---The scope that a token of this statement refers to; nil if it is no global name of the shader's.
---@param statement weft.glsl.Statement
---@param at integer
---@return integer?
function Scopes:resolve(statement, at)
  local word = statement.tokens[at]
  if statement.tokens[at - 2] == "." or statement.members[at] then
    return nil
  elseif (self.declaring[statement.entry] or {})[word] then
    return statement.entry
  end
  return word ~= "main" and self.declaring[0][word] and 0 or nil
end

---Whether arguments of these types would convert to those.
---@param from string as signature.overload gives them
---@param to string
---@return boolean
local function converts(from, to)
  local ranks = {}
  local function shapes_of(form)
    return form:gsub("[%w_]+", SCALARS):gsub("%f[%w_]([iud]?)(%a%a%a%d)", function(prefix, shape)
      table.insert(ranks, RANKS[prefix])
      return shape
    end)
  end
  local from_shapes, count = shapes_of(from)
  if from_shapes ~= shapes_of(to) then
    return false
  end
  for index = 1, count do
    if ranks[index] > ranks[count + index] then
      return false
    end
  end
  return true
end

---An entry's own function also hides those whose arguments would convert to its own, lest a call that counts
---on that go to the shader's instead.
---@param own weft.glsl.Statement
---@param shared weft.glsl.Statement a function
---@return boolean
local function hides(own, shared)
  if not own.function_at then
    return true
  end
  local own_form, shared_form = signature.overload(own), signature.overload(shared)
  return own_form == shared_form or not own.is_included and converts(shared_form, own_form)
end

---Whether an entry sees a shared function beside its own of that name.
---@param shared weft.glsl.Statement
---@param entry integer
---@return boolean
function Scopes:is_overload(shared, entry)
  if not shared.function_at then
    return false
  end
  for _, own in ipairs(self.declaring[entry][shared.names[1]]) do
    if hides(own, shared) then
      return false
    end
  end
  return true
end

---The statements that a word stands for in a scope.
---@param scope integer
---@param word string
---@return weft.glsl.Statement[]
function Scopes:meanings(scope, word)
  local found = self.declaring[scope][word]
  local shared = scope > 0 and word ~= "main" and self.declaring[0][word]
  if shared then
    found = table.move(found, 1, #found, 1, {})
    for _, statement in ipairs(shared) do
      found[#found + 1] = self:is_overload(statement, scope) and statement or nil
    end
  end
  return found
end

return scopes
