-- Shadertoy. Every image is held with its bottom row first, as in WebGL.
local Script = require "weft.import.script"
local read_tabs = require "weft.import.shadertoy_export"

local code, field = Script.code, Script.field

local CUBE_SIDE = 1024
local STAND_INS = { texture = "noise", volume = "volume", sound = "sound" }

-- The shader's macros may take any short name, so what follows its code uses none.
local MAIN = [[
#pragma webgl
#include "shadertoy.glsl"
%s
uniform vec3 iChannelResolution[4] = vec3[](%s);
uniform int shadertoy_face;
out vec4 shadertoy_color;
void shadertoy_shade();
void main() {
  shadertoy_color = vec4(0);
  shadertoy_shade();%s
}
%s#include "%s"
void shadertoy_shade() { %s }
]]

local IMAGE = "mainImage(shadertoy_color, shadertoy_place);"
local CUBE = "mainCubemap(shadertoy_color, shadertoy_place, shadertoy_origin, shadertoy_ray(shadertoy_face));"

---@param channel weft.import.Channel
---@return "2D"|"3D"|"Cube"
local function shape_of(channel)
  return (channel.kind == "cubemap" or channel.id == "Cube A") and "Cube"
    or channel.kind == "volume" and "3D"
    or "2D"
end

---@param script weft.import.Script
---@param tab weft.import.Tab
---@param text string its code, and the Common tab's
---@return table shader
local function add_shader(script, tab, text)
  local samplers = {}
  local sizes = {}
  local stem = tab.name:lower():gsub(" ", "_")
  for number = 0, 3 do
    local shape = tab.channels[number] and shape_of(tab.channels[number])
    local size = shape == "3D" and "vec3(textureSize(iChannel%d, 0))" or "vec3(textureSize(iChannel%d, 0), 1)"
    samplers[number + 1] = ("uniform sampler%s iChannel%d;"):format(shape or "2D", number)
    sizes[number + 1] = shape and text:find "iChannelResolution" and size:format(number) or "vec3(0)"
  end
  script:shader(stem .. ".glsl", tab.code, tab.origin)
  local common = script.shaders["common.glsl"] and '#include "common.glsl"\n' or ""
  local opaque = tab.kind == "image" and "\n  shadertoy_color.a = 1.0;" or ""
  local entry = tab.kind == "cubemap" and CUBE or IMAGE
  return script:shader(
    stem .. ".frag",
    MAIN:format(
      table.concat(samplers, "\n"),
      table.concat(sizes, ", "),
      opaque,
      common,
      stem .. ".glsl",
      entry
    )
  )
end

---Declares what the channels read. A file's input is called after the first channel that has it, in the last
---tab.
---@param script weft.import.Script
---@param tabs weft.import.Tab[]
---@return table<weft.import.Channel, string> keys in the script's `channels`
local function add_sources(script, tabs)
  local keys, names, taken, made = {}, {}, {}, {}
  local function add(key, value)
    if not made[key] then
      made[key] = true
      script:add("%s = %s", field("channels", key), value)
    end
    return key
  end
  for index = #tabs, 1, -1 do
    for number = 0, tabs[index].kind == "sound" and -1 or 3 do
      local channel = tabs[index].channels[number]
      if channel and channel.kind == "buffer" then
        keys[channel] = channel.id
      elseif channel and channel.kind == "keyboard" then
        keys[channel] = add("keyboard", code "media.keyboard(g)")
      elseif channel then
        taken[number] = names[channel.id] and taken[number] or (taken[number] or 0) + 1
        local name = names[channel.id]
          or ("iChannel%d%s"):format(number, taken[number] > 1 and "_" .. taken[number] or "")
        local key = name .. (channel.flip and "" or " unflipped") .. (channel.mips and " with mips" or "")
        names[channel.id] = name
        script.inputs[name] = true
        local options = {
          instead = STAND_INS[channel.kind],
          top_first = not channel.flip or nil,
          mips = channel.mips or nil,
        }
        options.cube = channel.kind == "cubemap" or nil
        options.space = channel.srgb and "srgb" or nil
        keys[channel] = add(key, code("media.picture(g, inputs, %s, %s)", name, options))
      end
    end
  end
  return keys
end

---Declares each buffer that a pass writes or reads. Until its pass has run, it is read as the last frame left
---it.
---@param script weft.import.Script
---@param tabs weft.import.Tab[]
local function add_buffers(script, tabs)
  local names, mips = {}, {}
  local function note(name, wanted)
    names[#names + 1] = mips[name] == nil and name or nil
    mips[name] = mips[name] or wanted or false
  end
  for _, tab in ipairs(tabs) do
    if tab.kind == "buffer" or tab.kind == "cubemap" then
      note(tab.name)
    end
    for number = 0, 3 do
      if tab.channels[number] and tab.channels[number].kind == "buffer" then
        note(tab.channels[number].id, tab.channels[number].mips)
      end
    end
  end
  for index, name in ipairs(names) do
    local options = name == "Cube A" and { size = { CUBE_SIDE, CUBE_SIDE }, cube = true }
      or { format = "rgba32f" }
    options.mips = mips[name] and "all" or nil
    options.clear = 0
    script:add(
      "%s = g:image(%s, %s)",
      field("targets", name),
      name:find "^%a[%w ]*$" and name or "buffer " .. index,
      options
    )
    script:add("%s = %s.previous", field("channels", name), field("targets", name))
  end
end

---@param script weft.import.Script
---@param tab weft.import.Tab
---@param keys table<weft.import.Channel, string>
local function add_pass(script, tab, keys)
  local text = (script.shaders["common.glsl"] or { text = "" }).text .. tab.code
  local bind =
    { iMouse = text:find "iMouse" and code "mouse" or nil, iDate = text:find "iDate" and code "date" or nil }
  for number = 0, 3 do
    local channel = tab.channels[number]
    bind["iChannel" .. number] = channel
        and code(
          channel.mips and "%s:sampled %s" or "%s:mip(0):sampled %s",
          field("channels", keys[channel]),
          channel.sampler
        )
      or code "media.black(g)"
  end
  local target = field("targets", tab.name)
  local cube = tab.kind == "cubemap"
  local pass = { fragment = add_shader(script, tab, text), bind = bind, color = code("%s:mip(0)", target) }
  for face = 0, cube and 5 or 0 do
    pass.color = cube and code("%s:mip(0):layer(%s)", target, face) or pass.color
    bind.shadertoy_face = cube and face or nil
    script:add("g:render(%s, %s)", tab.name .. (cube and "/" .. face or ""), pass)
  end
  if tab.kind ~= "image" then
    script:add("%s = media.finished(g, %s, %s)", field("channels", tab.name), tab.name, target)
  end
end

---@param script weft.import.Script
---@param file weft.import.File
return function(script, file)
  local tabs = read_tabs(script, file)
  local uses = file.text
  script:add 'local channels, targets = {}, { Image = g:image("Image", { format = "rgba32f" }) }'
  if uses:find "iMouse" then
    script.params.mouse = { default = { 0, 0, 0, 0 } }
    script:add "local mouse = media.mouse(g, p.mouse)"
  end
  if uses:find "iDate" then
    script:add "local function date(frame)\n    return media.date(frame, 0)\n  end"
  end
  script:shader "shadertoy.glsl"
  local keys = add_sources(script, tabs)
  add_buffers(script, tabs)
  for _, tab in ipairs(tabs) do
    if tab.kind == "common" then
      script:shader("common.glsl", tab.code, tab.origin)
    elseif tab.kind == "sound" then
      script:add 'g:warn("unsupported", "the Sound pass is skipped")'
    else
      add_pass(script, tab, keys)
    end
  end
  script:add "return media.upright(g, targets.Image)"
end
