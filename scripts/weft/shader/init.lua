-- The shader dialect: turns the GLSL that users write into the GLSL that the core compiles.
-- Mistakes are raised as diagnostics: `{ severity, code, message, file, line }`.

local assemble = require "weft.shader.stage"
local hlsl = require "weft.shader.hlsl"
local languages = require "weft.shader.languages"
local meshes = require "weft.shader.meshes"
local uniforms = require "weft.shader.uniforms"
local wrappers = require "weft.shader.wrappers"

---A file, with the line that named it; or text, with the line of `file` on which it starts.
---@class weft.glsl.Source
---@field path? string
---@field origin? weft.glsl.Place
---@field text? string
---@field file? string
---@field line? integer
---@field language? string default by the ending of its path, or else "glsl"
---@field entry? string the function to run
---@field includes? table<string, weft.glsl.Source> texts that stand for files of these names

---@class weft.glsl.Context
---@field includes? table keeps what has been read; a new table reads the files afresh
---@field search? string[] further folders for `#include`

---@class weft.glsl.Reference
---@field source? weft.glsl.Source
---@field context? weft.glsl.Context

---@class weft.glsl.Declaration: weft.glsl.Place
---@field name string
---@field kind "sampler"|"image"|"block"|"value"|"input"
---@field default boolean
---@field is_list? boolean it is an array of resources with no size
---@field access? "read"|"write"|"both" of a storage image or a buffer

---@class weft.glsl.Target
---@field qualifier? string
---@field scalar? "float"|"uint"|"int"
---@field depth? boolean
---@field shape? "2d"|"3d"

---@class weft.glsl.Request: weft.glsl.Options
---@field kind "compute"|"filter"|"raster_filter"|"render"
---@field compute? weft.glsl.Reference
---@field filter? weft.glsl.Reference
---@field vertex? weft.glsl.Reference
---@field task? weft.glsl.Reference
---@field mesh? weft.glsl.Reference
---@field fragment? weft.glsl.Reference
---@field images? table<string, string> the format qualifier of each bound storage image
---@field formats? weft.BoundFormat[]
---@field bound? table<string, boolean> names that every draw binds
---@field partly_bound? table<string, boolean> names that only some draws bind
---@field buffers? table<string, boolean> the whole names that any draw binds to a buffer
---@field has_semantics? boolean both ends of its varyings are HLSL or Slang
---@field target? weft.glsl.Target
---@field baked? table<string, number[]> uniforms that get these values for good
---@field topology? string
---@field meshes? weft.glsl.Meshes

---@class weft.glsl.Program
---@field modules weft.core.Module[] all of it, as libweft takes it
---@field compute? string the GLSL of this stage's first module, as are the next two
---@field vertex? string
---@field fragment? string
---@field declarations weft.glsl.Declaration[]
---@field defaults table<string, number[]> for the names that only some draws bind
---@field warnings weft.core.Problem[]
---@field is_opaque boolean it may declare more than those
---@field free_shape? boolean Weft picks its workgroup
---@field code string the user's part of its first stage, preprocessed
---@field key? string stands for that in a tuning file
---@field files string[] the paths of all that the preprocessor reached

local glsl = {}

local KEYS = { "compute", "filter", "vertex", "task", "mesh", "fragment" }

glsl.expand = languages.unit_of

---The stage that the shader under one key of a request is compiled for.
---@param kind string of the request
---@param key string
---@return weft.core.Stage
function glsl.stage_of(kind, key)
  if key == "filter" then
    return kind == "raster_filter" and "fragment" or "compute"
  end
  return key --[[@as weft.core.Stage]]
end

---@param to any[]
---@param from any[]
local function append(to, from)
  table.move(from, 1, #from, #to + 1, to)
end

---@param wrapper weft.glsl.Wrapper
---@param text_of fun(unit: weft.glsl.Unit): string
---@param request weft.glsl.Request
---@param program weft.glsl.Program
---@return weft.core.Module[]
local function modules_of(wrapper, text_of, request, program)
  local unit = wrapper.unit
  if not unit then
    return { { stage = wrapper.stage, glsl = "#version 460\n" .. wrapper.before } }
  elseif unit.hlsl then
    return { hlsl.stage_module(unit, wrapper.stage, request, program) }
  elseif unit.spirv then
    local symbols = request.meshes and wrapper.stage == "vertex" and meshes.symbols(request) or nil
    return { { stage = wrapper.stage, spirv = unit.spirv, entry = unit.entry, symbols = symbols } }
  end
  local modules = assemble(wrapper, text_of(unit)) --[[@as weft.core.Module[] ]]
  for _, module in ipairs(modules) do
    module.stage = wrapper.stage
  end
  modules[1].filter = wrapper.is_filter
  modules[#modules + 1] = unit.callee and hlsl.filter_module(unit.callee, modules[1], request, program)
  return modules
end

---GLSL has the formats of its images in its text by now, and is the same shader whatever it only samples.
---@param modules weft.core.Module[]
---@param formats weft.BoundFormat[]
local function give_formats(modules, formats)
  for _, module in ipairs(modules) do
    for _, bound in ipairs(formats) do
      if bound.is_texels or not module.glsl then
        module.formats = module.formats or {}
        table.insert(module.formats, bound)
      end
    end
  end
end

---Makes the stages of one pass.
---@param request weft.glsl.Request
---@return weft.glsl.Program
function glsl.program(request)
  local units, ordered = {}, {}
  for _, key in ipairs(KEYS) do
    local given = request[key]
    local options = { defines = request.defines, functions = request.functions, compiler = request.compiler }
    options.stage = glsl.stage_of(request.kind, key)
    units[key] = given and languages.unit_of(given.source, given.context, options)
    ordered[#ordered + 1] = units[key]
  end

  request.has_semantics = ((units.vertex or {}).hlsl and (units.fragment or {}).hlsl) ~= nil
  local text_of, defaults, warnings = uniforms.rewriter(request, ordered)
  hlsl.warn_of_samplers(ordered, request, warnings)
  ---@type table<string, any>
  local program = {
    modules = {},
    declarations = {},
    defaults = defaults,
    warnings = warnings,
    files = {},
    code = (ordered[1].entry or "") .. ordered[1].code,
  }
  if units.filter and units.filter.hlsl then
    local stage = glsl.stage_of(request.kind, "filter") --[[@as "compute"|"fragment"]]
    units.filter = hlsl.caller_of(units.filter, request, stage)
  end
  local stages = wrappers[request.kind](units, request)
  for _, stage in ipairs(KEYS) do
    if stages[stage] then
      local modules = modules_of(stages[stage], text_of, request, program)
      program[stage] = modules[1].glsl
      give_formats(modules, request.formats or {})
      append(program.modules, modules)
      append(program.declarations, stages[stage].declarations or {})
    end
  end
  for _, unit in ipairs(ordered) do
    program.free_shape = not unit.has_local_size and program.compute ~= nil
    program.is_opaque = program.is_opaque or unit.spirv ~= nil or unit.hlsl ~= nil
    append(program.declarations, unit.declarations)
    append(program.files, unit.files)
  end
  return program
end

return glsl
