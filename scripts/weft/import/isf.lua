-- ISF. Every image is held with its bottom row first, as in OpenGL, so the shader's own code needs no change.
local Script = require "weft.import.script"
local paths = require "weft.base.paths"
local read_header = require "weft.import.isf_header"
local read_size = require "weft.import.isf_size"
local sources = require "weft.base.sources"

local code, field = Script.code, Script.field

local SAMPLER = [[
uniform sampler2D @;
#define _@_imgSize IMG_SIZE(@)
#define _@_imgRect vec4(0, 0, IMG_SIZE(@))
#define _@_flip false
]]

local FRAGMENT = [[
#pragma webgl
#include "isf.glsl"
#include "inputs.glsl"
in vec2 isf_FragNormCoord;
#define isf_FragColor gl_FragColor
#define main isf_main
#include "shader.fs"
#undef main
void main() { gl_FragColor = vec4(0); isf_main(); }
]]

local VERTEX = [[
#pragma webgl
#include "isf.glsl"
#include "inputs.glsl"
out vec2 isf_FragNormCoord;
void isf_vertShaderInit() {
  isf_FragNormCoord = vec2(0x32 >> gl_VertexIndex & 1, 0x2c >> gl_VertexIndex & 1);
  gl_Position = vec4(2.0 * isf_FragNormCoord - 1.0, 0, 1);
}
#define main isf_main
#include "shader.vs"
#undef main
void main() { isf_vertShaderInit(); isf_main(); gl_Position.y = -gl_Position.y; gl_Position.z = 0.0; }
]]

---@param path string
---@return string text
---@return weft.Origin?
local function vertex_shader(path)
  for _, ending in ipairs { ".vs", ".VS", ".vert" } do
    local beside = path:gsub("%.[^./]*$", "") .. ending
    sources.note(beside)
    if paths.readable(beside) then
      return paths.read_text(beside, 16), { file = beside, line = 1 }
    end
  end
  return "void main() { isf_vertShaderInit(); }\n"
end

---@param name string
---@return table
local function slot(name)
  return field("bind", name)
end

---@param script weft.import.Script
---@param item weft.import.IsfItem
local function add_input(script, item)
  local name, file = item.name, nil
  script.origin = item.origin
  if item.param then
    script.params[name] = item.param
    return script:add("%s = %s", slot(name), field("p", name))
  end
  script.inputs[name] = true
  if item.path and paths.readable(paths.beside(item.path, item.origin.file)) then
    file = script:picture(name .. (item.path:match "%.%w+$" or ""), item.path)
  end
  local options = { file = file, missing = not file and item.path or nil }
  if item.type ~= "image" then
    options.instead = item.type == "audio" and "wave" or "spectrum"
    options.size = { math.floor(math.max(1, math.min(item.samples or 512, 16384))), 2 }
  end
  script:add("%s = media.picture(g, inputs, %s, %s)", slot(name), name, options)
end

---@param script weft.import.Script
---@param pass table
---@param name string
---@return table
local function image_for(script, pass, name)
  script.origin = pass.origin
  local width = read_size(script, pass.width or "$WIDTH")
  local height = read_size(script, pass.height or "$HEIGHT")
  local size = (pass.width or pass.height) and code("media.size(%s, %s)", width, height) or code "size"
  return code(
    "g:image(%s, %s)",
    name,
    { size = size, format = (pass.float or not pass.target) and "rgba32f" or "rgba8" }
  )
end

---The last pass into a target writes the image that persists, and any earlier one an image of its own.
---@param script weft.import.Script
---@param passes table[]
---@param stages table
local function add_passes(script, passes, stages)
  local last, persistent = {}, {}
  for _, pass in ipairs(passes) do
    last[pass.target or ""] = pass
    persistent[pass.target or ""] = persistent[pass.target or ""] or pass.persistent
  end
  script:add "local targets, image = {}, nil"
  for _, pass in ipairs(passes) do
    local name = pass.target
    if name and last[name] == pass then
      script:add("%s = %s", field("targets", name), image_for(script, pass, name))
      script:add(
        "%s = %s or %s",
        slot(name),
        slot(name),
        persistent[name] and code("%s.previous", field("targets", name)) or code "media.black(g)"
      )
    end
  end
  for index, pass in ipairs(passes) do
    local name = ("pass %d"):format(index - 1)
    if pass.target or index == #passes then
      script:add(
        "image = %s",
        last[pass.target] == pass and field("targets", pass.target) or image_for(script, pass, name)
      )
      script:add("bind.PASSINDEX = %s", index - 1)
      script:add("g:render(%s, %s)", name, {
        vertex = stages[1],
        fragment = stages[2],
        color = code "image",
        bind = code "bind",
        draws = { vertices = 6 },
      })
    end
    if pass.target and index < #passes then
      script:add("%s = image", slot(pass.target))
    end
  end
end

---@param script weft.import.Script
---@param file weft.import.File
return function(script, file)
  local items, passes = read_header(script, file.text)
  local vertex, vertex_origin = vertex_shader(file.path)
  local declarations, declared = {}, {}
  local function declare(name, type)
    if name and not declared[name] then
      declared[name] = true
      local form = type == "sampler2D" and SAMPLER or ("uniform %s @;\n"):format(type)
      declarations[#declarations + 1] = form:gsub("@", name)
    end
  end
  local pictures = {}
  for _, item in ipairs(items) do
    pictures[#pictures + 1] = item.type == "image" and not item.path and item.name or nil
  end
  script:add("media.find(g, inputs, %s)", pictures)
  script:add(
    "local size, bind = g.size, %s",
    { DATE = (file.text .. vertex):find "DATE" and code "media.date" or nil }
  )
  for _, item in ipairs(items) do
    declare(item.name, item.glsl)
    add_input(script, item)
  end
  for _, pass in ipairs(passes) do
    declare(pass.target, "sampler2D")
  end
  script:shader "isf.glsl"
  script:shader("inputs.glsl", table.concat(declarations))
  script:shader("shader.fs", file.text, { file = file.path, line = 1 })
  script:shader("shader.vs", vertex, vertex_origin)
  add_passes(script, passes, { script:shader("main.vert", VERTEX), script:shader("main.frag", FRAGMENT) })
  script:add "return media.upright(g, image)"
end
