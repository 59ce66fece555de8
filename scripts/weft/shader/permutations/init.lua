-- What a shader declares under any `defines`. Its conditions may be set in more ways than could be tried, so
-- all their branches are read at once: first as they stand, and if a name is not found so, with the
-- compiler's preprocessor replacing the macros, by each of their definitions in turn.

local branches_of = require "weft.shader.permutations.branches"
local names = require "weft.shader.permutations.names"

local permutations = {}

local MOST_DEFINITIONS = 4

---@class weft.glsl.PermutationOptions
---@field language string
---@field is_vertex boolean
---@field defines? table<string, any>

---@class weft.glsl.Permutations
---@field branches weft.glsl.Branches
---@field options weft.glsl.PermutationOptions
---@field readings weft.glsl.Names[] those made so far
---@field reading_count integer
local Permutations = {}
Permutations.__index = Permutations

---Reading 1 replaces no macro. The others come in pairs, for each definition of a macro: one replaces only
---those with parameters, since `#define gain 1.0` may stand in for a uniform that another branch declares.
---@param number integer
---@return string directives
---@return table<string, true> unreplaced
function Permutations:definitions_for(number)
  local lines, unreplaced = {}, {}
  for name, list in pairs(self.branches.definitions) do
    local line = list[math.min(number // 2, #list)]
    local is_replaced = line and (number % 2 == 1 or line:find "^#%s*define%s+[%w_]+%(")
    lines[#lines + 1] = is_replaced and not name:find "^GL_" and line or nil
    unreplaced[name] = not is_replaced or nil
  end
  return table.concat(lines, "\n"), unreplaced
end

---Branches that were not written to go together may not get through the preprocessor, and then tell nothing.
---@param number integer
---@param compiler weft.core.Compiler
---@return weft.glsl.Names
function Permutations:read(number, compiler)
  local options, text = self.options, self.branches.text
  local definitions, unreplaced = self:definitions_for(number)
  if definitions ~= "" then
    local whole = ("#version 460\n#if 1\n%s\n%s\n#endif\n"):format(definitions, text)
    text = compiler:preprocess { texts = { whole }, stage = "compute" } or ""
  elseif number > 1 then
    text = ""
  end
  return names.read(text, options.language, options.is_vertex, unreplaced)
end

---@param path string as a bind has it
---@param compiler weft.core.Compiler
---@return boolean
function Permutations:declare(path, compiler)
  for number = 1, self.reading_count do
    self.readings[number] = self.readings[number] or self:read(number, compiler)
    if self.readings[number]:has(path) then
      return true
    end
  end
  return false
end

---A macro of the pass's `defines` may have any value, so it is left as it is.
---@param gathered weft.glsl.Gathered
---@param options weft.glsl.PermutationOptions
---@return weft.glsl.Permutations
function permutations.of(gathered, options)
  local branches, most = branches_of(gathered), 0
  for name, list in pairs(branches.definitions) do
    branches.definitions[name] = not (options.defines or {})[name] and list or nil
    most = math.max(most, #list)
  end
  local count = 1 + 2 * math.min(most, MOST_DEFINITIONS)
  return setmetatable(
    { branches = branches, options = options, readings = {}, reading_count = count },
    Permutations
  )
end

return permutations
