-- The languages that a shader may be in, and what makes a unit of each.

local expand = require "weft.shader.expand"
local files = require "weft.shader.files"
local hlsl = require "weft.shader.hlsl"
local new_unit = require "weft.shader.unit"

---@alias weft.glsl.UnitMaker fun(source: table, context: table, options: table): weft.glsl.Unit

---@class weft.glsl.Language
---@field ending? string of its files
---@field unit_of weft.glsl.UnitMaker

local languages = {}

---@param source weft.glsl.Source
---@return weft.glsl.Unit
local function ready_unit(source)
  local unit = new_unit { file = source.path, line = 1 }
  unit.has_local_size = true
  unit.spirv = files.spirv(source)
  unit.entry = source.entry
  return unit
end

---@type table<string, weft.glsl.Language>
local LANGUAGES = {
  glsl = { unit_of = expand },
  hlsl = { ending = "hlsl", unit_of = hlsl.reader "hlsl" },
  slang = { ending = "slang", unit_of = hlsl.reader "slang" },
  spirv = { ending = "spv", unit_of = ready_unit },
}

---What the source says it is in; else what its path ends in; else GLSL.
---@param source weft.glsl.Source
---@return string
function languages.of(source)
  local ending = not source.language and source.path and source.path:lower():match "%.(%w+)$"
  for name, language in pairs(ending and LANGUAGES or {}) do
    if language.ending == ending then
      return name
    end
  end
  return source.language or "glsl"
end

---@param source weft.glsl.Source
---@param context? weft.glsl.Context
---@param options? weft.glsl.Options
---@return weft.glsl.Unit
function languages.unit_of(source, context, options)
  context = context or {}
  local unit = LANGUAGES[languages.of(source)].unit_of(source, context, options or {})
  unit.source, unit.context = source, context
  return unit
end

return languages
