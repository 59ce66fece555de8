-- mpv user shaders, as libplacebo runs them.
local Script = require "weft.import.script"
local blocks = require "weft.import.mpv_blocks"
local data = require "weft.import.mpv_data"
local suggest = require "weft.base.suggest"

local code = Script.code

local MOST_PASSES = 1024

local STAGES = {
  "RGB",
  "LUMA",
  "CHROMA",
  "ALPHA",
  "XYZ",
  "CHROMA_SCALED",
  "ALPHA_SCALED",
  "NATIVE",
  "MAIN",
  "LINEAR",
  "SIGMOID",
  "PREKERNEL",
  "POSTKERNEL",
  "SCALED",
  "PREOUTPUT",
  "OUTPUT",
}
-- A picture passes all of these if a hook names one, or NATIVE.
local PLANES = { LUMA = true, CHROMA = true, ALPHA = true, CHROMA_SCALED = true, ALPHA_SCALED = true }

-- @ is the name that the shader uses, $ that of the sampler, and ? its offsets: see Chain:offsets.
local TEXTURE = [[
#define @_raw $
#define @_pos (hook_place + ?.zw / @_size)
#define @_size vec2(textureSize($, 0))
#define @_pt (1.0 / @_size)
#define @_off (?.xy)
#define @_mul 1.0
#define @_rot mat2(1)
#define @_map(id) ((vec2(id) + 0.5) / vec2(hook_size) + ?.zw / @_size)
#define @_tex(place) textureLod($, place, 0.0)
#define @_texOff(offset) textureLod($, hook_place + (?.zw + vec2(offset)) / @_size, 0.0)
#define @_gather(place, channel) textureGather($, place, channel)
]]

local ENTRIES = {
  -- The hook may have a `shade` of its own, and macros with any short name.
  filter = {
    "ivec2 hook_size = weft_size;\n#define shade hook_shade\n",
    "#undef shade\nvec4 shade(vec2 hook_uv) { hook_place = hook_uv; return hook(); }\n",
  },
  render = {
    "ivec2 hook_size = weft_size;\nout vec4 hook_color;\n",
    "void main() { hook_place = gl_FragCoord.xy / vec2(hook_size); hook_color = hook(); }\n",
  },
  compute = {
    "layout(local_size_x = %d, local_size_y = %d) in;\n"
      .. "writeonly uniform image2D out_image;\nuniform ivec2 hook_size;\n",
    "void main() { hook_place = (vec2(gl_GlobalInvocationID) + 0.5) / vec2(hook_size); hook(); }\n",
  },
}

---@param name string
---@return string
local function canonical(name)
  return name == "MAINPRESUB" and "MAIN" or name
end

---@param script weft.import.Script
---@param list? weft.import.Directive[]
---@return string[]
local function names_of(script, list)
  local names, seen = {}, {}
  for _, given in ipairs(list or {}) do
    local name = blocks.name(script, given)
    names[#names + 1] = not seen[name] and name or nil
    seen[name] = true
  end
  return names
end

---The declarations of what a pass binds. The hooked texture goes by its stage's name too, and the other way
---round.
---@param pass table
---@param stages string[]
---@param names weft.import.Names
---@param placed boolean whether the pass can tell where its textures lie
---@return string[]
local function bind_textures(pass, stages, names, placed)
  local texts, bound, offsets = {}, {}, {}
  local function macros(name, sampler)
    local words = { ["@"] = name, ["$"] = sampler, ["?"] = offsets[sampler] or "vec4(0)" }
    texts[#texts + 1] = not bound[name] and TEXTURE:gsub("[@$?]", words) or nil
    bound[name] = true
  end
  for _, name in ipairs(pass.textures) do
    local sampler = names.glsl[name] and name or "hook_" .. name
    texts[#texts + 1] = names.glsl[name] or ("uniform sampler2D %s;\n"):format(sampler)
    pass.bind[sampler] = canonical(name)
    if placed and not names.glsl[name] then
      offsets[sampler] = "hook_offsets_" .. name
      texts[#texts + 1] = ("uniform vec4 %s;\n"):format(offsets[sampler])
      pass.offsets = pass.offsets or {}
      pass.offsets[offsets[sampler]] = canonical(name)
    end
    macros(name, sampler)
  end
  local hooked = bound.HOOKED and "hook_HOOKED" or not stages[2] and bound[stages[1]] and "hook_" .. stages[1]
  for _, name in ipairs(hooked and { "HOOKED", table.unpack(stages) } or {}) do
    macros(name, hooked)
  end
  pass.textures = nil
  return texts
end

---@param pass table
---@param words table<string, true> those of its code
---@param names weft.import.Names
---@param texts string[] gains the declarations
local function bind_params(pass, words, names, texts)
  local constants, params = {}, {}
  for word in pairs(words) do
    constants[word] = names.constants[word]
    params[word] = names.params[word]
  end
  for _, name in ipairs(suggest.keys(constants)) do
    texts[#texts + 1] = ("#define %s %d\n"):format(name, constants[name])
  end
  for _, name in ipairs(suggest.keys(params)) do
    local param = params[name]
    local value = Script.field("p", name)
    if param.glsl and not param.constant then
      pass.values = pass.values or {}
      pass.values[name] = value
      texts[#texts + 1] = ("uniform %s %s;\n"):format(param.glsl, name)
    else
      pass.defines = pass.defines or {}
      pass.defines[param.glsl and "hook_" .. name or name] = value
      texts[#texts + 1] = param.glsl
        and ("const %s %s = %s(hook_%s);\n"):format(param.glsl, name, param.glsl, name)
    end
  end
end

---@param script weft.import.Script
---@param block weft.import.Block
---@param pass table gains its shader and what that binds
---@param names weft.import.Names
---@param stem string
local function add_shader(script, block, pass, names, stem)
  local words = {}
  for word in block.body:gmatch "%f[%w_][%a_][%w_]*" do
    words[word] = true
  end
  pass.raster = not pass.compute
      and (words.gl_FragCoord or words.dFdx or words.dFdy or words.fwidth or words.discard)
    or nil
  local entry = ENTRIES[pass.compute and "compute" or pass.raster and "render" or "filter"]
  local placed = pass.offset == "align" or block.body:find "_off%f[^%w_]" ~= nil
  local texts = bind_textures(pass, names_of(script, block.all.HOOK), names, placed)
  bind_params(pass, words, names, texts)
  local head = entry[1]:format(table.unpack(pass.compute or {}, 3, 4))
  script:shader(stem .. ".glsl", block.body, block.body_origin)
  pass.shader = script:shader(
    stem .. ".main.glsl",
    ('#include "hook.glsl"\n%s%s#include "%s.glsl"\n%s'):format(head, table.concat(texts), stem, entry[2])
  )
end

---@param script weft.import.Script
---@param block weft.import.Block
---@param names weft.import.Names
---@param number integer
---@return table pass the options of chain:pass
---@return table<string, true> needs the textures without which it is skipped
---@return table<string, true> asks those that its condition measures
local function read_pass(script, block, names, number)
  local last = block.last
  local needs, asks = {}, {}
  local pass = {
    textures = names_of(script, block.all.BIND),
    bind = {},
    save = last.SAVE and canonical(blocks.name(script, last.SAVE)),
  }
  for key, keyword in pairs { width = "WIDTH", height = "HEIGHT", when = "WHEN" } do
    local measured = key == "when" and asks or needs
    pass[key] = last[keyword] and blocks.expression(script, last[keyword], names.constants, measured)
  end
  for _, name in ipairs(pass.textures) do
    needs[name] = true
  end
  pass.offset = last.OFFSET
    and (last.OFFSET.words[1] == "ALIGN" and "align" or blocks.numbers(script, last.OFFSET, 2, 2))
  pass.alpha = last.COMPONENTS and blocks.numbers(script, last.COMPONENTS, 1, 1)[1] == 4 or nil
  local shape = last.COMPUTE and blocks.numbers(script, last.COMPUTE, 2, 4, true)
  pass.compute = shape and { shape[1], shape[2], shape[3] or shape[1], shape[4] or shape[2] }
  script.origin = block.origin
  if not block.body:find "hook" then
    script:fail("shader", "this block has no function hook()")
  end
  add_shader(script, block, pass, names, ("%02d"):format(number))
  return pass, needs, asks
end

---Where a block runs. One that hooks both RGB and a plane runs on the plane alone.
---@param script weft.import.Script
---@param block weft.import.Block
---@return table<string, true>
local function stages_of(script, block)
  local stages = {}
  script.origin = block.origin
  for _, given in ipairs(block.all.HOOK or script:fail("bad-file", "this block has no //!HOOK")) do
    local stage = canonical(blocks.name(script, given))
    stages[stage] = true
    if not (" " .. table.concat(STAGES, " ") .. " "):find(" " .. stage .. " ", 1, true) then
      script:fail("unsupported", "there is no stage %s; a hook takes %s", stage, table.concat(STAGES, ", "))
    end
  end
  stages.RGB = stages.RGB and not (stages.LUMA or stages.CHROMA) or nil
  return stages
end

---@param script weft.import.Script
---@param files weft.import.File[]
---@param names weft.import.Names gains what the other blocks declare
---@return weft.import.Block[]
local function read_blocks(script, files, names)
  local hooked = {}
  for _, file in ipairs(files) do
    for _, block in ipairs(blocks.read(script, file)) do
      if data[block.kind] then
        data[block.kind](script, block, names)
      else
        hooked[#hooked + 1] = block
      end
      if #hooked > MOST_PASSES then
        script.origin = block.origin
        script:fail("limit", "with this block there are over %d hooks", MOST_PASSES)
      end
    end
  end
  return hooked
end

---@class weft.import.Hook
---@field name string
---@field origin weft.Origin
---@field stages table<string, true>
---@field options table for chain:pass
---@field when? any
---@field asks string[] the textures that its condition measures
---@field needs string[] and those that the rest of it needs

---@param script weft.import.Script
---@param block weft.import.Block
---@param names weft.import.Names
---@param number integer
---@param used table<string, true> gains the stages and textures that it names
---@return weft.import.Hook
local function read_hook(script, block, names, number, used)
  local stages = stages_of(script, block)
  local pass, needs, asks = read_pass(script, block, names, number)
  local title = block.last.DESC and block.last.DESC.text:gsub("[%c/]", " "):match "^.*%S" or "hook"
  local when = pass.when
  pass.when = nil
  for _, set in ipairs { stages, needs, asks } do
    for name in pairs(set) do
      used[name] = true
    end
  end
  return {
    name = ("%02d %s"):format(number, title),
    origin = block.origin,
    stages = stages,
    options = pass,
    when = when,
    asks = suggest.keys(asks),
    needs = suggest.keys(needs),
  }
end

---Its own condition comes first, since a hook which that leaves out may well lack its textures too.
---@param script weft.import.Script
---@param hook weft.import.Hook
local function add_hook(script, hook)
  local name = hook.name
  local condition = code("chain:has(%s, %s)", name, hook.needs)
  if hook.when then
    condition = code(
      "chain:has(%s, %s)\n    and chain:when(%s, %s)\n    and %s",
      name,
      hook.asks,
      name,
      hook.when,
      condition
    )
  end
  script.origin = hook.origin
  script:add("if %s then\n    chain:pass(%s, %s)\n  end", condition, name, hook.options)
end

---@param script weft.import.Script
---@param ... weft.import.File
return function(script, ...)
  local names = { glsl = {}, params = {}, constants = {} }
  local list, used = {}, {}
  script.modules.hooks, script.inputs.main = true, true
  script:shader "hook.glsl"
  script:add 'local chain = hooks.start(g, media.source(g, inputs, "main", {}))'
  for number, block in ipairs(read_blocks(script, { ... }, names)) do
    list[number] = read_hook(script, block, names, number, used)
  end
  local splits = used.LUMA or used.CHROMA or used.CHROMA_SCALED or false
  script.modules.planes = splits or used.NATIVE or used.ALPHA or used.ALPHA_SCALED
  if script.modules.planes then
    script.origin = list[1].origin
    script:add("chain:use_planes(planes, %s)", splits)
  end
  for _, stage in ipairs(STAGES) do
    if PLANES[stage] and script.modules.planes or used[stage] or stage == "NATIVE" or stage == "MAIN" then
      script:add("chain:enter %s", stage)
    end
    for _, hook in ipairs(list) do
      if hook.stages[stage] then
        add_hook(script, hook)
      end
    end
  end
  for _, hook in ipairs(list) do
    script.origin = hook.origin
    script:add("if chain.misses[%s] then\n    g:warn(chain:why(%s))\n  end", hook.name, hook.name)
  end
  script:add "return chain:finish()"
end
