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
  "CHROMA_SCALED",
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
local PLANES = { LUMA = true, CHROMA = true, CHROMA_SCALED = true }
local NEVER = { ALPHA = true, ALPHA_SCALED = true, XYZ = true }

-- @ is the name that the shader uses, and $ that of the sampler.
local TEXTURE = [[
#define @_raw $
#define @_pos hook_place
#define @_size vec2(textureSize($, 0))
#define @_pt (1.0 / @_size)
#define @_off vec2(0)
#define @_mul 1.0
#define @_rot mat2(1)
#define @_map(id) ((vec2(id) + 0.5) / vec2(hook_size))
#define @_tex(place) textureLod($, place, 0.0)
#define @_texOff(offset) textureLod($, hook_place + vec2(offset) / @_size, 0.0)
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
---@return string[]
local function bind_textures(pass, stages, names)
  local texts, bound = {}, {}
  local function macros(name, sampler)
    texts[#texts + 1] = not bound[name] and TEXTURE:gsub("[@$]", { ["@"] = name, ["$"] = sampler }) or nil
    bound[name] = true
  end
  for _, name in ipairs(pass.textures) do
    local sampler = names.glsl[name] and name or "hook_" .. name
    texts[#texts + 1] = names.glsl[name] or ("uniform sampler2D %s;\n"):format(sampler)
    pass.bind[sampler] = canonical(name)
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
  local texts = bind_textures(pass, names_of(script, block.all.HOOK), names)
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
local function read_pass(script, block, names, number)
  local last = block.last
  local needs = {}
  local pass = {
    textures = names_of(script, block.all.BIND),
    bind = {},
    save = last.SAVE and canonical(blocks.name(script, last.SAVE)),
  }
  for key, keyword in pairs { width = "WIDTH", height = "HEIGHT", when = "WHEN" } do
    pass[key] = last[keyword] and blocks.expression(script, last[keyword], names.constants, needs)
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
  return pass, needs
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
    if NEVER[stage] then
      script:add('g:warn("unsupported", %s)', ("hooks on %s never run"):format(stage))
    elseif not (" " .. table.concat(STAGES, " ") .. " "):find(" " .. stage .. " ", 1, true) then
      script:fail("unsupported", "there is no stage %s; a hook takes %s", stage, table.concat(STAGES, ", "))
    end
  end
  stages.RGB = stages.RGB and not (stages.LUMA or stages.CHROMA) or nil
  return stages
end

---@param script weft.import.Script
---@param passes table[]
---@param names weft.import.Names
local function warn_of_unknown(script, passes, names)
  local known = { HOOKED = true, MAINPRESUB = true, NATIVE_CROPPED = true }
  for _, stage in ipairs(STAGES) do
    known[stage] = true
  end
  for _, pass in ipairs(passes) do
    known[pass.options.save or "HOOKED"] = true
  end
  for _, pass in ipairs(passes) do
    for _, name in ipairs(pass.needs) do
      if not known[name] and not names.glsl[name] then
        script.origin = pass.origin
        script:add('g:warn("unbound", %s)', ("this hook never runs, since nothing saves %s"):format(name))
      end
    end
  end
end

---@param script weft.import.Script
---@param ... weft.import.File
return function(script, ...)
  local names = { glsl = {}, params = {}, constants = {} }
  local hooked = {}
  local passes = {}
  local used = {}
  script.modules.hooks, script.inputs.main = true, true
  script:shader "hook.glsl"
  script:add 'local chain = hooks.start(g, media.source(g, inputs, "main", {}))'
  for _, file in ipairs { ... } do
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
  for number, block in ipairs(hooked) do
    local stages = stages_of(script, block)
    local pass, needs = read_pass(script, block, names, number)
    local title = block.last.DESC and block.last.DESC.text:gsub("[%c/]", " "):match "^.*%S" or "hook"
    passes[number] = {
      stages = stages,
      options = pass,
      when = pass.when,
      origin = block.origin,
      name = ("%02d %s"):format(number, title),
    }
    pass.when = nil
    passes[number].needs = suggest.keys(needs)
    for _, set in ipairs { stages, needs } do
      for name in pairs(set) do
        used[name] = true
        used.planes = used.planes or PLANES[name]
      end
    end
  end
  warn_of_unknown(script, passes, names)
  for _, stage in ipairs(STAGES) do
    if PLANES[stage] and used.planes or used[stage] or stage == "NATIVE" or stage == "MAIN" then
      script:add("chain:enter %s", stage)
    end
    for _, pass in ipairs(passes) do
      script.origin = pass.origin
      if pass.stages[stage] then
        local condition =
          code(pass.when and "chain:has %s and %s ~= 0" or "chain:has %s", pass.needs, pass.when)
        script:add("if %s then\n    chain:pass(%s, %s)\n  end", condition, pass.name, pass.options)
      end
    end
  end
  script:add "return chain:finish()"
end
