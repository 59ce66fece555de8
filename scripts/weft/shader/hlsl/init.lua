-- HLSL and Slang: from a shader's files to the module that the core hands to their compiler.

local defaults = require "weft.shader.hlsl.defaults"
local defines_of = require "weft.shader.defines"
local entry = require "weft.shader.hlsl.entry"
local filter = require "weft.shader.hlsl.filter"
local gather = require "weft.shader.hlsl.gather"
local lexer = require "weft.shader.lexer"
local meshes = require "weft.shader.meshes"
local new_unit = require "weft.shader.unit"
local place = require "weft.shader.place"
local scan = require "weft.shader.hlsl.scan"
local semantics = require "weft.shader.hlsl.semantics"
local tokens = require "weft.shader.hlsl.tokens"

---@class weft.hlsl.Shader: weft.hlsl.Scanned
---@field language "hlsl"|"slang"
---@field gathered weft.hlsl.Gathered
---@field defines string[] each as NAME=VALUE

local hlsl = {}

hlsl.caller_of = filter.caller

local UNIFORMS = {
  { "weft_mouse", "float4" },
  { "weft_frame", "int" },
  { "weft_time", "float" },
  { "weft_delta", "float" },
  { "weft_headroom", "float" },
  { "weft_model", "float4x4" },
  { "weft_previous_model", "float4x4" },
}

-- The compiler's process makes push constants of it. As those here, it would clash with the shader's own.
local PASS_BLOCK = "cbuffer WeftPass { int2 weft_size; uint3 weft_threads; }; "

---By all that they depend on, for as long as any build holds them.
---@type table<string, weft.glsl.Unit>
local known = setmetatable({}, { __mode = "v" })

---@param type string
---@return string
local function kind_of(type)
  return type:find "Buffer" and "block"
    or type:find "^RW" and "image"
    or (type:find "^Texture" or type:find "^Sampler") and "sampler"
    or "value"
end

---@param unit weft.glsl.Unit
---@param global weft.hlsl.Global
local function declare(unit, global)
  for _, variable in ipairs(global.variables) do
    table.insert(unit.declarations, {
      name = variable.name,
      file = variable.file,
      line = variable.line,
      kind = kind_of(global.type),
      default = variable.equals ~= nil and not global.in_block,
      access = global.type:find "^RW" and "both" or nil,
    })
  end
end

---@param source weft.glsl.Source
---@param shader weft.hlsl.Shader
---@param defines string as directives
---@return weft.glsl.Unit
local function make_unit(source, shader, defines)
  local root, texts = shader.gathered.files[1], { defines }
  local unit = new_unit { file = root.path, line = root.line }
  for number, file in ipairs(shader.gathered.files) do
    texts[number + 1] = table.concat(tokens.of(file))
    unit.files[#unit.files + 1] = (file ~= root or not source.text) and file.path or nil
  end
  unit.hlsl, unit.entry, unit.code = shader, source.entry, table.concat(texts, "\n")
  unit.has_local_size = unit.code:lower():find "numthreads" ~= nil or unit.code:find "local_size_x" ~= nil
  for _, global in ipairs(shader.globals) do
    declare(unit, global)
  end
  return unit
end

---@param language "hlsl"|"slang"
---@return weft.glsl.UnitMaker
function hlsl.reader(language)
  return function(source, context, options)
    local gathered = gather(source, context, language == "slang")
    local root = gathered.files[1]
    local defines = defines_of(options.defines or {}, { file = root.path, line = root.line })
    local key = table.concat({ language, source.entry or "", gathered.key, defines }, "\n")
    local unit = known[key]
    if not unit then
      local shader = scan(gathered) --[[@as weft.hlsl.Shader]]
      shader.language, shader.gathered, shader.defines = language, gathered, {}
      for name, value in defines:gmatch "#define (%S+) ([^\n]*)" do
        table.insert(shader.defines, name .. "=" .. value)
      end
      unit = make_unit(source, shader, defines)
      known[key] = unit
    end
    for _, owner in ipairs(options.functions or {}) do
      if lexer.mentions(unit.code, owner.name) then
        local message = 'only GLSL can call the function table "%s"; include its entries, and use a switch'
        place.fail(owner.origin, "unsupported", message, owner.name)
      end
    end
    return unit
  end
end

---Those that the shader names, and does not declare itself.
---@param unit weft.glsl.Unit
---@param is_filter boolean
---@return string text of one line
local function built_ins(unit, is_filter)
  local declared, texts = {}, {}
  for _, declaration in ipairs(unit.declarations) do
    declared[declaration.name] = true
  end
  for _, uniform in ipairs(UNIFORMS) do
    local is_wanted = not declared[uniform[1]] and lexer.mentions(unit.code, uniform[1])
    texts[#texts + 1] = is_wanted and ("uniform %s %s; "):format(uniform[2], uniform[1]) or nil
  end
  local wants_size = lexer.mentions(unit.code, "weft_size") or lexer.mentions(unit.code, "weft_threads")
  return table.concat(texts) .. (is_filter and filter.BUILT_INS or wants_size and PASS_BLOCK or "")
end

---Files go by their numbers. So the compiler meets no path, and finds just the files that Weft has found.
---@param shader weft.hlsl.Shader
---@param number integer
---@return string
local function file_name(shader, number)
  return ("weft-%d.%s"):format(number, shader.language)
end

---Each file's tokens, as the compiler is to see them.
---@param shader weft.hlsl.Shader
---@param request weft.glsl.Request
---@param program weft.glsl.Program
---@return weft.glsl.Tokens[]
local function edited_tokens(shader, request, program)
  local lists = {}
  for number, file in ipairs(shader.gathered.files) do
    local original = tokens.of(file)
    local list = table.move(original, 1, #original, 1, {})
    for mention, target in pairs(shader.gathered.targets[number]) do
      tokens.erase(list, mention.first, mention.last)
      list[mention.first] = (mention.is_import and '"%s"' or '#include "%s"'):format(
        file_name(shader, target)
      )
    end
    lists[number] = list
  end
  for _, global in ipairs(shader.globals) do
    if defaults.concern(global, request) then
      defaults.rewrite(lists[global.number], global, request, program.defaults)
    end
  end
  return lists
end

---Puts Weft's declarations on a line of their own, or after Slang's `module name;`, which must come first.
---@param list weft.glsl.Tokens
---@param text string
local function put_first(list, text)
  local at = 2
  while list[at] and tokens.directive(list[at]) do
    at = at + 2
  end
  local ending = list[at] == "module" and lexer.skip_to(list, at, ";")
  if ending and list[ending] then
    list[ending], text = "; " .. text, ""
  end
  list[1] = text .. "\n" .. list[1]
end

---@param unit weft.glsl.Unit
---@param lists weft.glsl.Tokens[]
---@param is_filter boolean
---@return weft.core.Module
local function module_of(unit, lists, is_filter)
  local shader = unit.hlsl --[[@as weft.hlsl.Shader]]
  local files = {}
  put_first(lists[1], built_ins(unit, is_filter))
  for number, file in ipairs(shader.gathered.files) do
    local origin = { file = file.path, line = file.line - (number == 1 and 1 or 0) }
    files[number] = { name = file_name(shader, number), text = table.concat(lists[number]), origin = origin }
  end
  return { language = shader.language, files = files, defines = shader.defines }
end

---@param unit weft.glsl.Unit
---@param stage string
---@param request weft.glsl.Request
local function check_stage(unit, stage, request)
  if stage == "compute" and not unit.has_local_size then
    place.fail(unit.origin, "shader", "this compute shader needs [numthreads(x, y, z)] before its function")
  elseif stage == "fragment" and request.meshes and request.meshes.materials then
    place.fail(unit.origin, "unsupported", "only GLSL has weft_material; write the fragment shader in that")
  end
end

---Whether a vertex shader takes this name as an input, or from a mesh draw. It loses any that is unused.
---@param unit weft.glsl.Unit
---@param name string
---@return boolean
function hlsl.takes_input(unit, name)
  return meshes.supplies(name) or semantics.is_input(unit, entry.choose(unit, "vertex"), name)
end

---Warns once of each sampler whose settings count for nothing, though several stages may have its file.
---@param units weft.glsl.Unit[]
---@param request weft.glsl.Request
---@param warnings weft.core.Problem[]
function hlsl.warn_of_samplers(units, request, warnings)
  local message, warned = 'these settings of "%s" are ignored; bind it to a weft.sampler that has them', {}
  for _, unit in ipairs(units) do
    for _, sampler in ipairs(unit.hlsl and unit.hlsl.set_samplers or {}) do
      if not request.bound[sampler.name] and not warned[sampler.name] then
        warned[sampler.name] = true
        table.insert(warnings, place.warning(sampler.place, "shader", message, sampler.name))
      end
    end
  end
end

---A whole stage.
---@param unit weft.glsl.Unit
---@param stage string
---@param request weft.glsl.Request
---@param program weft.glsl.Program gains defaults
---@return weft.core.Module
function hlsl.stage_module(unit, stage, request, program)
  check_stage(unit, stage, request)
  local module = module_of(unit, edited_tokens(unit.hlsl, request, program), false)
  module.stage, module.entry = stage, entry.choose(unit, stage)
  module.symbols = semantics.symbols(unit, stage, module.entry, request)
  return module
end

---The module that follows a filter's GLSL. Weft's own text is a file apart, so its errors have a place.
---@param unit weft.glsl.Unit
---@param caller weft.core.Module gains its symbols
---@param request weft.glsl.Request
---@param program weft.glsl.Program
---@return weft.core.Module
function hlsl.filter_module(unit, caller, request, program)
  local lists, name = edited_tokens(unit.hlsl, request, program), file_name(unit.hlsl, 0)
  local text, at = filter.callee(unit, request)
  lists[1][#lists[1]] = ('\n#include "%s"\n'):format(name)
  local module = module_of(unit, lists, true)
  table.insert(
    module.files,
    { name = name, text = text .. "\n", origin = { file = at.file, line = at.line } }
  )
  module.stage, module.entry = caller.stage, filter.ENTRY
  caller.symbols, module.symbols = filter.symbols(true), filter.symbols(false)
  return module
end

return hlsl
