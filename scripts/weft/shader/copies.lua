-- A table's entries share what they include, which is compiled once. An include that would not mean the same
-- to them all is copied instead: each entry has it to itself, as if it were part of the entry's own text.
local captures = require "weft.shader.captures"
local configured = require "weft.shader.configured"
local dependent = require "weft.shader.dependent"
local directives = require "weft.shader.directives"
local inclusions = require "weft.shader.inclusions"
local macros = require "weft.shader.macros"
local params = require "weft.base.params"
local preprocess = require "weft.shader.preprocess"
local rivals = require "weft.shader.rivals"
local shield = require "weft.shader.shield"

local copies = {}

---@class weft.glsl.Copying
---@field gathered weft.glsl.Gathered
---@field macros weft.glsl.Macros
---@field private_macros table<string, true> those of the copies

---@param self weft.glsl.Copying
---@param number integer
local function copy(self, number)
  local gathered = self.gathered
  if not gathered.copies[number] then
    table.insert(gathered.files, gathered.files[number])
    gathered.copies[number] = #gathered.files
    for _, directive in ipairs(gathered.files[number].directives) do
      self.private_macros[directives.macro_of(directive) or ""] = true
    end
  end
end

---@param self weft.glsl.Copying
---@param number integer
---@return boolean whether it includes a copy, or mentions a macro of one
local function needs_a_copy(self, number)
  local gathered = self.gathered
  for _, directive in ipairs(gathered.files[number].directives) do
    if gathered.copies[gathered.targets[directive]] then
      return true
    end
  end
  for name in pairs(self.macros:mentioned_in(number)) do
    if self.private_macros[name] then
      return true
    end
  end
  return false
end

---Copies these includes, and all that need them.
---@param self weft.glsl.Copying
---@param numbers table<integer, true>
---@return boolean whether that added any
local function copy_all(self, numbers)
  local gathered = self.gathered
  local at_first = #gathered.files
  repeat
    local before = #gathered.files
    for number = gathered.first_copy - 1, 2 + gathered.entry_count, -1 do
      if numbers[number] or next(numbers) and not gathered.copies[number] and needs_a_copy(self, number) then
        copy(self, number)
      end
    end
  until #gathered.files == before
  return #gathered.files > at_first
end

---Preprocesses a shader with its tables' entries.
---@param gathered weft.glsl.Gathered gains the copies
---@param options weft.glsl.Options with `functions`
---@param defines string as directives
---@return weft.glsl.Preprocessed
function copies.preprocess(gathered, options, defines)
  local self = { gathered = gathered, macros = macros.of(gathered), private_macros = {} }
  local included, tables = inclusions(gathered), {}
  for _, owner in ipairs(options.functions or {}) do
    tables[owner.name] = true
  end
  local for_macros = params.merge(configured(gathered, self.macros), rivals(gathered, self.macros, included))
  for_macros = params.merge(for_macros, captures(gathered, self.macros, included))
  copy_all(self, params.merge(for_macros, shield(gathered, self.macros, included, defines, tables)))
  local result = preprocess(gathered, options, defines)
  while next(result.shared_by_entries) and copy_all(self, dependent(gathered, result, included, tables)) do
    result = preprocess(gathered, options, defines)
  end
  return result
end

return copies
