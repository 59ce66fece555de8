-- The languages that a shader may be in, and what makes a unit of each.

local expand = require "weft.shader.expand"
local files = require "weft.shader.files"
local hlsl = require "weft.shader.hlsl"
local lexer = require "weft.shader.lexer"
local new_unit = require "weft.shader.unit"
local place = require "weft.shader.place"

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

-- Files with these endings are mostly HLSL, but some are GLSL.
local DOUBTFUL_ENDINGS = lexer.set_of "hlsli fx fxh compute cginc usf ush"
local SIGNS_OF_HLSL = { "%[%s*numthreads%s*%(", ":%s*SV_%a", "%f[%w_]float4%s+[%w_]+%s*%(" }

---@param source weft.glsl.Source
---@return string?
local function ending_of(source)
  return source.path and source.path:lower():match "%.(%w+)$"
end

---@type weft.glsl.UnitMaker
local function glsl_unit(source, context, options)
  local unit = expand(source, context, options)
  local is_doubtful = not source.language and DOUBTFUL_ENDINGS[ending_of(source)]
  for _, sign in ipairs(is_doubtful and SIGNS_OF_HLSL or {}) do
    if unit.code:find(sign) then
      local message = 'this looks like HLSL, but is read as GLSL; name it as { "%s", language = "hlsl" }'
      place.fail(source.origin or unit.origin, "shader", message, source.path:match "[^/]*$")
    end
  end
  return unit
end

---@type table<string, weft.glsl.Language>
local LANGUAGES = {
  glsl = { unit_of = glsl_unit },
  hlsl = { ending = "hlsl", unit_of = hlsl.reader "hlsl" },
  slang = { ending = "slang", unit_of = hlsl.reader "slang" },
  spirv = { ending = "spv", unit_of = ready_unit },
}

---What the source says it is in; else what its path ends in; else GLSL.
---@param source weft.glsl.Source
---@return string
function languages.of(source)
  local ending = not source.language and ending_of(source)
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
