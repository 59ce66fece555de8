-- The shader dialect: turns the GLSL that users write into the GLSL that the core compiles.
-- Mistakes are raised as diagnostics: `{ severity, code, message, file, line }`.

local defines = require "weft.shader.defines"
local expand = require "weft.shader.expand"
local uniforms = require "weft.shader.uniforms"
local wrappers = require "weft.shader.wrappers"

---A file, with the line that named it; or text, with the line of `file` on which it starts.
---@class weft.glsl.Source
---@field path? string
---@field origin? weft.glsl.Place
---@field text? string
---@field file? string
---@field line? integer
---@field includes? table<string, weft.glsl.Source> texts that stand for files of these names

---@class weft.glsl.Context
---@field includes? table keeps what has been read and parsed; a new table reads the files afresh
---@field search? string[] further folders for `#include`

---@class weft.glsl.Declaration: weft.glsl.Place
---@field name string
---@field kind "sampler"|"image"|"block"|"value"|"input"
---@field default boolean

---@class weft.glsl.Target
---@field qualifier? string
---@field scalar? "float"|"uint"|"int"
---@field depth? boolean
---@field shape? "2d"|"3d"

---@class weft.glsl.Request
---@field kind "compute"|"filter"|"raster_filter"|"render"
---@field compute? weft.glsl.Unit
---@field filter? weft.glsl.Unit
---@field vertex? weft.glsl.Unit
---@field fragment? weft.glsl.Unit
---@field images? table<string, string> the format qualifier of each bound storage image
---@field bound? table<string, boolean> names that every draw binds
---@field partly_bound? table<string, boolean> names that only some draws bind
---@field target? weft.glsl.Target
---@field defines? table<string, string|number|boolean> `true` is 1, and `false` leaves the name undefined
---@field baked? table<string, number[]> uniforms that get these values for good
---@field functions? weft.glsl.Table[]
---@field context? weft.glsl.Context to read their entries in
---@field topology? string
---@field meshes? "geometry"|"material"|"masked" how much the stages get of what mesh draws supply

---@class weft.glsl.Program
---@field compute? string
---@field vertex? string
---@field fragment? string
---@field declarations weft.glsl.Declaration[]
---@field defaults table<string, number[]> for the names that only some draws bind
---@field free_shape? boolean Weft picks its workgroup
---@field key? string stands for its code, wherever its files lie
---@field files string[] every path read, which `defines` may change

local glsl = {}

local STAGES = { "compute", "filter", "vertex", "fragment" }

---Reads a shader and what it includes.
---@param source weft.glsl.Source
---@param context? weft.glsl.Context
---@return weft.glsl.Unit
function glsl.expand(source, context)
  return expand(source, context or {})
end

---@param unit weft.glsl.Unit
---@param macros table<string, string>
---@param request weft.glsl.Request
---@return weft.glsl.Unit
local function under(unit, macros, request)
  local stale, called = unit.incomplete, nil
  for _, owner in ipairs(request.functions or {}) do
    called = called
      or table.concat(unit.pieces):find("%f[%w_]" .. owner.name .. "%f[^%w_]") and request.functions
  end
  if called then
    return expand(unit.source, request.context or unit.context, macros, called)
  end
  for name in pairs(macros) do
    stale = stale or unit.tested[name]
  end
  return stale and expand(unit.source, unit.context, macros) or unit
end

---A unit as it is with these `defines`.
---@param unit weft.glsl.Unit
---@param given? table
---@return weft.glsl.Unit
function glsl.under(unit, given)
  return under(unit, (defines(given or {}, unit.origin)), { kind = "filter" })
end

---@param to any[]
---@param from any[]
local function append(to, from)
  table.move(from, 1, #from, #to + 1, to)
end

---Makes the stages of one pass from its units.
---@param request weft.glsl.Request
---@return weft.glsl.Program
function glsl.program(request)
  local units, ordered = {}, {}
  local first = request.compute or request.filter or request.fragment or request.vertex
  local macros, macro_text = defines(request.defines or {}, first and first.origin or {})
  for _, stage in ipairs(STAGES) do
    units[stage] = request[stage] and under(request[stage], macros, request)
    ordered[#ordered + 1] = units[stage]
  end

  local rewrite, defaults = uniforms.rewriter(request, ordered)
  local program = { declarations = {}, defaults = defaults, files = {} }
  for stage, wrapper in pairs(wrappers[request.kind](units, request)) do
    program[stage] = wrappers.assemble(wrapper, macro_text, rewrite)
    append(program.declarations, wrapper.declarations or {})
  end
  for _, unit in ipairs(ordered) do
    program.free_shape = not unit.has_local_size and program.compute ~= nil
    append(program.declarations, unit.declarations)
    append(program.files, unit.files)
  end
  return program
end

return glsl
