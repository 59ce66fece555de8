-- From a pass's shader keys to a shader of libweft. Each source is expanded once, and each distinct use of it
-- is turned into a program once.
local binds = require "weft.declare.binds"
local bound_formats = require "weft.declare.bound_formats"
local camera_binds = require "weft.declare.camera_binds"
local core = require "weft.core"
local expect = require "weft.base.expect"
local glsl = require "weft.shader"
local handle = require "weft.declare.handle"
local legacy = require "weft.shader.legacy"
local meshes = require "weft.shader.meshes"
local optional = require "weft.declare.optional"
local packing = require "weft.declare.packing"
local paths = require "weft.base.paths"
local references = require "weft.declare.references"
local resources = require "weft.declare.resources"
local search = require "weft.base.search"
local suggest = require "weft.base.suggest"
local variants = require "weft.declare.variants"
local workgroups = require "weft.declare.workgroups"

local shaders = {}

---@class weft.ShaderPass: weft.Pass
---@field bind? table<string, weft.Value>
---@field defines? table<string, string|number|boolean>
---@field constants? table<string, number|boolean> specialization constants
---@field specialize? string[] uniforms to bake into a variant
---@field functions? table<string, { signature: string, depth?: integer, [integer]: weft.Shader }>
---@field reach? integer how many pixels away it reads

---Files are read again for each build.
---@class weft.ShaderCache
---@field compiler weft.core.Compiler
---@field context? weft.glsl.Context
---@field units table<weft.Shader, table<string, weft.glsl.Unit>> by source, and by stage and defines
---@field held table<weft.glsl.Unit|weft.glsl.Program, true> so that the next build finds them known
---@field ids table<weft.glsl.Program, integer>

---@param compiler weft.core.Compiler
---@return weft.ShaderCache
function shaders.new(compiler)
  return { compiler = compiler, units = {}, held = {}, ids = {} }
end

---By a pass's first unit and by its use, for as long as any build holds them.
---@type table<weft.glsl.Unit, table<string, weft.glsl.Program>>
local programs = setmetatable({}, { __mode = "k" })

local KEYS = { "compute", "filter", "vertex", "task", "mesh", "fragment" }

-- Where `#include "weft/NAME.glsl"` is found.
local LIBRARY = paths.module_folder():gsub("declare/$", "shader/include")

shaders.check = references.check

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
  functions = variants.check_functions,
}

---@param build weft.Build
---@return weft.glsl.Context
local function context_of(build)
  local self = build.shaders
  if not self.context then
    local folder = paths.folder(build.graph.origin.file)
    local folders = { folder == "" and "." or folder:sub(1, -2), LIBRARY, table.unpack(search.folders()) }
    self.context = { includes = {}, search = folders }
  end
  return self.context
end

---@param stage string
---@param defines? table
---@return string
local function variant_key(stage, defines)
  local words = { stage }
  for _, name in ipairs(defines and suggest.keys(defines) or {}) do
    words[#words + 1] = ("%s=%q"):format(name, (defines or {})[name])
  end
  return table.concat(words, " ")
end

---One of a pass's shaders, preprocessed with its `defines` and its tables.
---@param build weft.Build
---@param desc weft.PassRecord
---@param source weft.Shader
---@param stage weft.core.Stage
---@return weft.glsl.Unit
function shaders.unit(build, desc, source, stage)
  local self, key = build.shaders, desc.defines and variant_key(stage, desc.defines) or stage
  self.units[source] = self.units[source] or {}
  local known = desc.functions and {} or self.units[source]
  if not known[key] then
    local options =
      { stage = stage, defines = desc.defines, functions = desc.functions, compiler = self.compiler }
    known[key] = glsl.expand(references.source(source, build.site.origin), context_of(build), options)
    self.held[known[key]] = true
  end
  return known[key]
end

---The same, for one key of a pass's options that have yet to be checked.
---@param build weft.Build
---@param options table
---@param key "shader"|"vertex"|"task_shader"|"mesh_shader"|"fragment"
---@param owner string
---@return weft.glsl.Unit
function shaders.unchecked_unit(build, options, key, owner)
  local desc = { name = owner }
  for _, name in ipairs { "defines", "functions" } do
    desc[name] = options[name] and shaders.keys[name](options[name], name, owner)
  end
  return shaders.unit(
    build,
    desc,
    shaders.check(options[key], key, owner),
    glsl.stage_of("filter", key == "shader" and "filter" or key:match "^%l+")
  )
end

---@class weft.ShaderUse
---@field kind "compute"|"filter"|"raster_filter"|"render"
---@field sources table<string, weft.Shader> by the keys of weft.glsl.Request
---@field lists weft.Bind[][] the pass's binds, then each draw's
---@field target? weft.Image of a filter
---@field meshes? weft.glsl.Meshes

---@param bind weft.Bind
---@return boolean
local function is_buffer(bind)
  return bind.view ~= nil and bind.view.format == nil
end

---Which names the pass or all of its draws bind, which only some draws do, and the formats of storage images.
---@param use weft.ShaderUse
---@return table request
local function survey(use)
  local request = { kind = use.kind, bound = {}, partly_bound = {}, images = {}, buffers = {} }
  local draws, counts = #use.lists - 1, {}
  for index, list in ipairs(use.lists) do
    local last
    for _, bind in ipairs(list) do
      local root = bind.root
      counts[root] = (counts[root] or 0) + (root == last and 0 or 1)
      last = root
      request.bound[root] = request.bound[root] or index == 1 or counts[root] == draws or nil
      request.partly_bound[root] = not request.bound[root] or nil
      request.buffers[bind.name] = request.buffers[bind.name] or is_buffer(bind) or nil
      local format = bind.view and (bind.view.format or bind.view.texel_format)
      if format then
        request.images[root] = core.formats[format].qualifier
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
  for key, source in pairs(use.sources) do
    request[key] = { source = references.source(source, build.site.origin), context = context_of(build) }
  end
  request.defines = desc.defines
  request.functions = desc.functions
  request.compiler = build.shaders.compiler
  request.topology = desc.topology
  request.meshes = use.meshes
  request.baked = baked
  request.formats = bound_formats.list(use.lists)
  request.target = target
    and {
      qualifier = core.formats[target.format].qualifier,
      scalar = handle.scalar(target),
      depth = handle.is_depth(target),
      shape = target.slices and "3d" or "2d",
    }
  return glsl.program(request)
end

---Everything that `make_program` depends on, besides the first unit.
---@param use weft.ShaderUse
---@param units weft.glsl.Unit[]
---@param desc weft.PassRecord
---@return string
local function describe(use, units, desc)
  local target = use.target
  local others = (units[2] and units[2].serial or "") .. "," .. (units[3] and units[3].serial or "")
  local form = target and target.format .. (target.slices and "3" or "") or desc.topology or ""
  local words = {
    use.kind .. others .. (use.sources.vertex and "v " or " ") .. form,
    use.meshes and meshes.key(use.meshes) or "",
  }
  local count = 2
  for place = 1, #use.lists do
    local list = use.lists[place]
    for index = 1, #list do
      local bind = list[index]
      local buffer = is_buffer(bind) and bind.name
      words[count + 1] = buffer or bind.root
      words[count + 2] = bound_formats.of(bind.view) or buffer and "buffer" or ""
      count = count + 2
    end
    count = count + 1
    words[count] = ";"
  end
  return table.concat(words, " ")
end

---Whether each name that a program declares is of a storage image.
---@type table<weft.glsl.Program, table<string, boolean>>
local storage_names = setmetatable({}, {
  __mode = "k",
  __index = function(known, program)
    local names = {}
    for _, declaration in ipairs(program.declarations) do
      names[declaration.name] = names[declaration.name] or declaration.kind == "image"
    end
    known[program] = names
    return names
  end,
})

---Only the compiler can tell what ready SPIR-V declares, or a macro of HLSL, so that is taken to be written.
---@param build weft.Build
---@param use weft.ShaderUse
---@param program weft.glsl.Program
---@param once? boolean
local function ready_storage(build, use, program, once)
  local storage = storage_names[program]
  for _, list in ipairs(use.lists) do
    for _, bind in ipairs(list) do
      if storage[bind.root] or storage[bind.root] == nil and program.is_opaque then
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
---@param lacking? weft.Optional
---@return weft.glsl.Program
local function variant_of(build, desc, use, general, owner, lacking)
  local baked = variants.baked(desc, use.lists, general, owner, lacking)
  if desc.once or not next(baked) then
    return general
  end
  return variants.offer(build, desc, make_program(build, use, desc, baked), baked) or general
end

---Gives each bind that has an old shader's uniform under its former name the name that the shader declares.
---@param unit weft.glsl.Unit
---@param lists weft.Bind[][]
local function rename_former(unit, lists)
  local declared = {}
  for _, declaration in ipairs(unit.declarations) do
    declared[declaration.name] = true
  end
  for _, list in ipairs(lists) do
    for _, bind in ipairs(list) do
      local name = not declared[bind.root] and legacy.formerly_bound(bind.root)
      if name and declared[name] then
        bind.name = name .. bind.name:sub(#bind.root + 1)
        bind.root = name
      end
      bind.name = bind.name:gsub("%.([%w_]+)", function(member)
        return "." .. (legacy.formerly_bound(member) or member)
      end)
    end
  end
end

---@param build weft.Build
---@param desc weft.PassRecord
---@param use weft.ShaderUse
---@return weft.glsl.Program
---@return weft.Optional? lacking which names it may lack
local function general_program(build, desc, use)
  local units = {}
  for index = 1, #KEYS do
    local source = use.sources[KEYS[index]]
    local unit = source and shaders.unit(build, desc, source, glsl.stage_of(use.kind, KEYS[index]))
    units[#units + 1] = unit
    if unit and unit.home.old then
      rename_former(unit, use.lists)
    elseif unit and unit.hlsl then
      packing.warn(build, unit.hlsl, use.lists)
    end
  end
  programs[units[1]] = programs[units[1]] or setmetatable({}, { __mode = "v" })
  local known, key = programs[units[1]], describe(use, units, desc)
  local program = known[key] or make_program(build, use, desc)
  known[key] = program
  build.shaders.held[program] = true
  local lacking = optional.of(build, desc, units, use.sources.vertex and units[1])
  if not lacking and not (use.meshes and use.meshes.probe) then
    camera_binds.check(desc, units)
  end
  return program, lacking
end

---Sets `desc.program`.
---@param build weft.Build
---@param desc weft.PassRecord the pass
---@param use weft.ShaderUse
---@return table<string, number[]>? defaults for draws that leave out a name which other draws bind
function shaders.attach(build, desc, use)
  local ids = build.shaders.ids
  local owner = (desc.specialize or desc.constants) and ('pass "%s"'):format(desc.name) or ""
  local general, lacking = general_program(build, desc, use)
  local program = desc.specialize and variant_of(build, desc, use, general, owner, lacking) or general
  if not ids[program] then
    ids[program] = build.journal:declare("shader", program, { origin = build.site.origin })
    for _, warning in ipairs(program.warnings) do
      build:add_warning(warning)
    end
  end
  desc.program = ids[program]
  ready_storage(build, use, general, desc.once)
  if desc.constants then
    variants.add_constants(build, desc, owner)
  end
  if lacking then
    -- A variant has a list of its own, which the constants have gone into.
    lacking:mark(build, { desc.binds })
    lacking:mark(build, use.lists)
  end
  workgroups.apply(build, desc, general)
  return program.defaults
end

return shaders
