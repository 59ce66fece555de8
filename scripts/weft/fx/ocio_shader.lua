-- A transform of OpenColorIO as a filter's shader, and one image that holds all its tables.
local inline = require "weft.shader.inline"
local paths = require "weft.base.paths"

-- The generated text is said to lie here, so that it finds its includes.
local FILE = paths.module_folder() .. "ocio (generated)"

-- As in ocio_table.glsl.
local ROW = 4096
local TEXEL_BYTES = 16

local TEXT = [[
#include "ocio.glsl"
%s
%s
vec4 transformed(vec4 c) {
%s
  return c;
}
]]

---@class weft.fx.OcioShader
---@field source weft.Source
---@field tables? weft.ImageOptions

---@type table<weft.ocio.Program, weft.fx.OcioShader>
local made = setmetatable({}, { __mode = "k" })

---@param span weft.ocio.Span
---@return string
local function table_at(span)
  return ("Table(%d, %d)"):format(span.first, span.size)
end

---The library's text, with tables in place of its samplers.
---@param step weft.ocio.Step
---@return string
local function definition(step)
  local text = (step.glsl or ""):gsub("uniform sampler1D ([%w_]+);", function(name)
    return ("const Table %s = %s;"):format(name, table_at(step.samplers[name]))
  end)
  return (text:gsub("%f[%w_]texture%(", "nearest_entry("))
end

---Moves the long lists of hues in ACES 2 to the tables. With them as arrays, lavapipe 22 does not finish
---a frame.
---@param text string
---@param texels string
---@return string text
---@return string texels
local function without_hue_arrays(text, texels)
  text = text:gsub("const float ([%w_]+_hues_array)%[(%d+)%] = float%b[](%b());", function(name, size, list)
    local span = { first = #texels // TEXEL_BYTES, size = tonumber(size) }
    texels = texels
      .. list:gsub("[(, ]*([^(), ]+)%)?", function(hue)
        return ("ffff"):pack(assert(tonumber(hue)), 0, 0, 0)
      end)
    return ("const Table %s = %s;"):format(name, table_at(span))
  end)
  return text:gsub("([%w_]+_hues_array)%[(.-)%]", "entry(%1, %2).r"), texels
end

---@param step weft.ocio.Step
---@return string
local function statement(step)
  if not step.table then
    return ("  c = %s(c);"):format(step.name)
  end
  local call = ("%s(%s, c.rgb)"):format(step.name, table_at(step.table))
  return ("  c.rgb = %s;"):format(step.keeps_hue and ("with_hue_of(c.rgb, %s)"):format(call) or call)
end

---@param program weft.ocio.Program
---@return string
local function text_of(program)
  local definitions, statements = {}, {}
  for index, step in ipairs(program.steps) do
    definitions[index] = definition(step)
    statements[index] = statement(step)
  end
  local includes = program.texels ~= "" and '#include "ocio_curves.glsl"\n#include "ocio_cube_inverse.glsl"'
    or ""
  return TEXT:format(includes, table.concat(definitions), table.concat(statements, "\n"))
end

---@param texels string
---@return weft.ImageOptions
local function image_of(texels)
  local count = #texels // TEXEL_BYTES
  local width, height = math.min(count, ROW), (count + ROW - 1) // ROW
  local padding = ("\0"):rep(TEXEL_BYTES * (width * height - count))
  return { size = { width, height }, format = "rgba32f", data = texels .. padding }
end

---A program always gives the same objects, so a build that is repeated is seen to declare nothing new.
---@param program weft.ocio.Program
---@return weft.fx.OcioShader
return function(program)
  if not made[program] then
    local text, texels = without_hue_arrays(text_of(program), program.texels)
    made[program] = {
      source = inline.placed { text = text, file = FILE, line = 1 },
      tables = texels ~= "" and image_of(texels) or nil,
    }
  end
  return made[program]
end
