-- From a pass's shader keys to a shader of libweft. Each source is expanded once, and each distinct use of it
-- is turned into a program once.
local binds = require "weft.declare.binds"
local caller = require "weft.base.caller"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local glsl = require "weft.shader"
local handle = require "weft.declare.handle"
local inline = require "weft.shader.inline"
local paths = require "weft.base.paths"
local resources = require "weft.declare.resources"
local suggest = require "weft.base.suggest"
local variants = require "weft.declare.variants"
local workgroups = require "weft.declare.workgroups"

local shaders = {}

---@class weft.ShaderPass: weft.Pass
---@field bind? table<string, weft.Value>
---@field defines? table<string, string|number|boolean>
---@field constants? table<string, number|boolean> specialization constants
---@field specialize? string[] uniforms to bake into a variant
---@field functions? table<string, { signature: string, depth?: integer, [integer]: string|weft.Source }>
---@field reach? integer how many pixels away it reads

---@class weft.Expanded
---@field unit table from weft.glsl
---@field serial integer
---@field programs table<string, table> by use

---Files are read again for each build.
---@class weft.ShaderCache
---@field includes table
---@field units table<string, weft.Expanded> by path
---@field ids table<table, integer> by program

---@return weft.ShaderCache
function shaders.new()
  return { includes = {}, units = {}, ids = {} }
end

---Inline shaders that include nothing depend on no file, so they last from one build to the next.
---@type table<weft.Source, weft.Expanded>
local lasting = setmetatable({}, { __mode = "k" })
local expansions = 0

-- Where `#include "weft/NAME.glsl"` is found.
local LIBRARY = paths.module_folder():gsub("declare/$", "shader/include")

---A shader is inline, or a path from the file that holds the call.
---@type weft.Check
function shaders.check(value, key, owner)
  if inline.is(value) then
    return value
  elseif type(value) ~= "string" then
    expect.fail(value, key, owner, "a path or weft.glsl [[ ... ]]")
  elseif value:find "[\n;]" and value:find "[{(]" then
    diagnostic.raise("bad-value", "%s: a plain string is a path; write %s = weft.glsl [[ ... ]]", owner, key)
  end
  return paths.beside(expect.path(value, key, owner), caller.direct().file)
end

---@type weft.Check
local function check_defines(defines, key, owner)
  for name, value in pairs(expect.table(defines, key, owner)) do
    if type(name) ~= "string" or not name:find "^[%a_][%w_]*$" then
      expect.fail(name, "each key of defines", owner, "a GLSL name")
    elseif type(value) == "number" then
      expect.number(value, "defines." .. name, owner)
    elseif type(value) ~= "boolean" and (type(value) ~= "string" or value:find "[\0\r\n]") then
      expect.fail(value, "defines." .. name, owner, "a number, a boolean or one line of GLSL")
    end
  end
  return defines
end

---@type table<string, weft.Check>
shaders.keys = {
  bind = binds.check,
  defines = check_defines,
  reach = expect.integer(0),
  constants = variants.check_constants,
  specialize = variants.check_specialize,
  functions = variants.check_functions(shaders.check),
}

---@param build weft.Build
---@return weft.glsl.Context
local function context_of(build)
  local folder = paths.folder(build.graph.origin.file)
  local search = { folder == "" and "." or folder:sub(1, -2), LIBRARY }
  return { includes = build.shaders.includes, search = search }
end

---@param build weft.Build
---@param source any an inline shader or a path
---@return weft.Expanded
local function expand(build, source)
  local unit = glsl.expand(
    inline.is(source) and source or { path = source, origin = build.site.origin },
    context_of(build)
  )
  expansions = expansions + 1
  return { unit = unit, serial = expansions, programs = {} }
end

---@param build weft.Build
---@param source? weft.Source|string
---@return weft.Expanded?
function shaders.expanded(build, source)
  if not source then
    return nil
  end
  local expanded = build.shaders.units[source] or lasting[source] or expand(build, source)
  if
    not build.shaders.units[source]
    and type(source) == "table"
    and (source.includes or not source.text:find "include")
  then
    lasting[source] = expanded
  end
  build.shaders.units[source] = expanded
  return expanded
end

---@class weft.ShaderUse
---@field kind "compute"|"filter"|"raster_filter"|"render"
---@field main weft.Expanded the compute shader, the filter, or the first stage
---@field second? weft.Expanded the fragment stage, after a vertex stage
---@field stages table<string, weft.Expanded?> the same, by the names that weft.glsl has for them
---@field lists weft.Bind[][] the pass's binds, then each draw's
---@field target? weft.Image of a filter
---@field meshes? string

---Which names the pass or all of its draws bind, which only some draws do, and the formats of storage images.
---@param use weft.ShaderUse
---@return table request
local function survey(use)
  local request = { kind = use.kind, bound = {}, partly_bound = {}, images = {} }
  local draws, counts = #use.lists - 1, {}
  for index, list in ipairs(use.lists) do
    local last
    for _, bind in ipairs(list) do
      local root = bind.root
      counts[root] = (counts[root] or 0) + (root == last and 0 or 1)
      last = root
      request.bound[root] = request.bound[root] or index == 1 or counts[root] == draws or nil
      request.partly_bound[root] = not request.bound[root] or nil
      if handle.kind(bind.view) == "image" then
        request.images[root] = core.formats[bind.view.format].qualifier
      end
    end
  end
  return request
end

---@param build weft.Build
---@param use weft.ShaderUse
---@param desc weft.PassRecord
---@param baked? table<string, number[]>
---@return weft.glsl.Program
local function make_program(build, use, desc, baked)
  local request, target = survey(use), use.target
  for stage, expanded in pairs(use.stages) do
    request[stage] = expanded.unit
  end
  request.defines, request.topology, request.meshes = desc.defines, desc.topology, use.meshes
  request.baked, request.functions, request.context = baked, desc.functions, context_of(build)
  request.target = target
    and {
      qualifier = core.formats[target.format].qualifier,
      scalar = handle.scalar(target),
      depth = handle.is_depth(target),
      shape = target.slices and "3d" or "2d",
    }
  return glsl.program(request)
end

---Everything that `make_program` depends on, besides the main source.
---@param use weft.ShaderUse
---@param desc weft.PassRecord
---@return string
local function describe(use, desc)
  local target = use.target
  local words = { use.kind, use.second and use.second.serial or "", use.stages.vertex and "v" or "" }
  words[4] = target and target.format .. (target.slices and "3" or "") or desc.topology or ""
  words[5] = use.meshes
  for _, list in ipairs(use.lists) do
    for _, bind in ipairs(list) do
      words[#words + 1] = bind.root
      words[#words + 1] = bind.view and rawget(bind.view, "format")
    end
    words[#words + 1] = ";"
  end
  for _, name in ipairs(desc.defines and suggest.keys(desc.defines) or {}) do
    words[#words + 1] = ("%s=%q"):format(name, desc.defines[name])
  end
  return table.concat(words, " ")
end

---Only the compiler can tell what ready SPIR-V writes, so that is taken to be anything.
---@param build weft.Build
---@param use weft.ShaderUse
---@param program weft.glsl.Program
---@param once? boolean
local function ready_storage(build, use, program, once)
  local storage = {}
  for _, declaration in ipairs(program.declarations) do
    storage[declaration.name] = declaration.kind == "image" or nil
  end
  for _, list in ipairs(use.lists) do
    for _, bind in ipairs(list) do
      if storage[bind.root] or use.main.unit.spirv then
        resources.will_write(build, bind.view, once)
      end
    end
  end
end

---A pass that runs once gains nothing from a variant, and would run again as it came.
---@param build weft.Build
---@param desc weft.PassRecord
---@param use weft.ShaderUse
---@param general weft.glsl.Program
---@param owner string
---@return weft.glsl.Program
local function variant_of(build, desc, use, general, owner)
  local baked = variants.baked(desc, use.lists, general, owner)
  if desc.once or not next(baked) then
    return general
  end
  return variants.offer(build, desc, make_program(build, use, desc, baked), baked) or general
end

---Sets `desc.program`. The entries of function tables are files, so those programs are made afresh.
---@param build weft.Build
---@param desc weft.PassRecord the pass
---@param use weft.ShaderUse
---@return table<string, number[]>? defaults for draws that leave out a name which other draws bind
function shaders.attach(build, desc, use)
  local owner, ids = ('pass "%s"'):format(desc.name), build.shaders.ids
  local key, programs = describe(use, desc), desc.functions and {} or use.main.programs
  local general = programs[key] or make_program(build, use, desc)
  local program = desc.specialize and variant_of(build, desc, use, general, owner) or general
  programs[key] = general
  ids[program] = ids[program] or build.journal:declare("shader", program, { origin = build.site.origin })
  desc.program = ids[program]
  ready_storage(build, use, general, desc.once)
  variants.add_constants(build, desc, owner)
  workgroups.apply(build, desc, general)
  return program.defaults
end

return shaders
