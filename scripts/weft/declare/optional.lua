-- The binds that a pass's compiled shader may lack with no error: those of names that another permutation
-- declares. Only the compiler knows what is live in HLSL and Slang, and it drops what is not used, so there
-- that is every name which the source declares.
local binds = require "weft.declare.binds"
local directives = require "weft.shader.directives"
local gather = require "weft.shader.gather"
local hlsl = require "weft.shader.hlsl"
local languages = require "weft.shader.languages"
local meshes = require "weft.shader.meshes"
local names = require "weft.shader.permutations.names"
local permutations = require "weft.shader.permutations"

local optional = {}

---What is known of one unit. The costly parts are made only when a name calls for them.
---@class weft.UnitNames
---@field language string
---@field gathered? weft.glsl.Gathered none for ready SPIR-V
---@field has_conditions boolean
---@field live table<string, boolean> the answers so far
---@field live_names? weft.glsl.Names
---@field permutations table<string, weft.glsl.Permutations> by stage and by the key of the files

---@param gathered? weft.glsl.Gathered
---@return boolean
local function has_conditions(gathered)
  for _, file in ipairs(gathered and gathered.files or {}) do
    for _, directive in ipairs(file.directives) do
      if directives.OPENS[directive.name] then
        return true
      end
    end
  end
  return false
end

---@type table<weft.glsl.Unit, weft.UnitNames>
local known = setmetatable({}, {
  __mode = "k",
  __index = function(all, unit)
    local gathered = (unit.hlsl or unit).gathered
    local self = { language = languages.of(unit.source), gathered = gathered, live = {}, permutations = {} }
    self.has_conditions = has_conditions(gathered)
    for _, declaration in ipairs(self.language == "glsl" and unit.declarations or {}) do
      self.live[declaration.name] = declaration.kind ~= "input" or nil
    end
    all[unit] = self
    return self
  end,
})

---@param unit weft.glsl.Unit
---@param is_vertex boolean
---@param name string
---@return boolean
local function is_surely_live(unit, is_vertex, name)
  local self = known[unit]
  if self.live[name] == nil and self.language == "glsl" then
    self.live_names = self.live_names or names.read(unit.code, "glsl", is_vertex)
    self.live[name] = self.live_names:has(name)
  end
  return self.live[name] or false
end

---@class weft.Optional
---@field units weft.glsl.Unit[]
---@field vertex? weft.glsl.Unit the one of those whose inputs bind
---@field desc weft.PassRecord
---@field compiler weft.core.Compiler
---@field answers table<string, boolean>
local Optional = {}
Optional.__index = Optional

---A unit that calls no table has been spared their entries, though a branch that it skips may call one.
---@param unit weft.glsl.Unit
---@return weft.glsl.Gathered?
function Optional:files_of(unit)
  local own, entries = known[unit], {}
  local is_spared = own.language == "glsl" and own.has_conditions and not unit.alone
  for _, owner in ipairs(is_spared and self.desc.functions or {}) do
    table.move(owner.entries, 1, #owner.entries, #entries + 1, entries)
  end
  return entries[1] and gather(unit.source, entries, unit.context) or own.gathered
end

---@param unit weft.glsl.Unit
---@param name string
---@return boolean
function Optional:may_declare(unit, name)
  local own, gathered = known[unit], self:files_of(unit)
  if not gathered then
    return false
  end
  local is_vertex = unit == self.vertex
  local key = (is_vertex and "vertex " or "") .. gathered.key
  local options = { language = own.language, is_vertex = is_vertex, defines = self.desc.defines }
  own.permutations[key] = own.permutations[key] or permutations.of(gathered, options)
  return own.permutations[key]:declare(name, self.compiler)
end

---@param name string as a bind has it
---@return boolean
function Optional:allows(name)
  if self.vertex and self.vertex.hlsl and hlsl.takes_input(self.vertex, name) then
    return true
  elseif name:find "^weft_" then
    return self.vertex ~= nil and self.vertex.spirv ~= nil and meshes.supplies(name)
  end
  for _, unit in ipairs(self.units) do
    if is_surely_live(unit, unit == self.vertex, name) then
      return false
    end
  end
  for _, unit in ipairs(self.units) do
    if self:may_declare(unit, name) then
      return true
    end
  end
  return false
end

---@param build weft.Build
---@param lists weft.Bind[][]
function Optional:mark(build, lists)
  local answers = self.answers
  for _, list in ipairs(lists) do
    for _, bind in ipairs(list) do
      local name = bind.name
      if answers[name] == nil then
        answers[name] = self:allows(name)
      end
      if answers[name] then
        binds.make_optional(build, bind)
      end
    end
  end
end

---@param build weft.Build
---@param desc weft.PassRecord
---@param units weft.glsl.Unit[]
---@param vertex? weft.glsl.Unit
---@return weft.Optional? nil for GLSL that has but one permutation, which most has
function optional.of(build, desc, units, vertex)
  for _, unit in ipairs(units) do
    local own = known[unit]
    if
      unit == vertex and unit.spirv
      or own.has_conditions
      or own.gathered and (desc.defines or own.language ~= "glsl")
    then
      return setmetatable(
        { units = units, vertex = vertex, desc = desc, compiler = build.shaders.compiler, answers = {} },
        Optional
      )
    end
  end
end

return optional
