-- What a mesh draw gives its shaders.
local lexer = require "weft.shader.lexer"
local material = require "weft.shader.material"
local suggest = require "weft.base.suggest"

local meshes = {}

---By name, since a shader may declare any of them itself.
meshes.VERTEX = {
  { "weft_position", "in vec3" },
  { "weft_normal", "in vec3" },
  { "weft_tangent", "in vec4" },
  { "weft_uv", "in vec2" },
  { "weft_uv1", "in vec2" },
  { "weft_color", "in vec4" },
  { "weft_previous_position", "in vec3" },
  { "weft_model", "uniform mat4" },
  { "weft_previous_model", "uniform mat4" },
}

-- What a ready module's inputs are usually called: DXC keeps their semantics, and the others their names.
local USUAL_NAMES = {
  { "weft_position", "POSITION", "POSITION0", "Pos", "inPos", "inPosition" },
  { "weft_normal", "NORMAL", "NORMAL0", "inNormal" },
  { "weft_tangent", "TANGENT", "TANGENT0", "inTangent" },
  { "weft_uv", "TEXCOORD", "TEXCOORD0", "UV", "inUV", "inTexCoord" },
  { "weft_uv1", "TEXCOORD1", "UV1", "inUV1", "inTexCoord1" },
  { "weft_color", "COLOR", "COLOR0", "inColor" },
}

---Gives a ready vertex shader's inputs what the mesh supplies, but for those that the pass binds to a buffer.
---The last symbol with an input's very name counts, or else the first that has it in any letter case.
---@param request weft.glsl.Request
---@return weft.glsl.Symbol[]
function meshes.symbols(request)
  local symbols, usual = {}, {}
  local function add(name, link_name)
    symbols[#symbols + 1] = { name = name, link_name = link_name, imported = true }
  end
  for _, names in ipairs(USUAL_NAMES) do
    for index = 2, #names do
      usual[names[index]:lower()] = true
      add(names[index], names[1])
    end
  end
  for _, name in ipairs(suggest.keys(request.buffers or {})) do
    if usual[name:lower()] then
      add(name, name)
      add(name:match "^(%u+)0$" or name:gsub("^%u+$", "%00"), name)
    end
  end
  return symbols
end

---@param name string
---@return boolean
function meshes.supplies(name)
  for _, given in ipairs(meshes.VERTEX) do
    if given[1] == name then
      return true
    end
  end
  return false
end

---What one pass's mesh draws give its shaders.
---@class weft.glsl.Meshes
---@field gathered? boolean a call may draw many parts, so each finds its own matrix and material
---@field probe? boolean it draws a point for each vertex, to find how deep each part lies
---@field materials? weft.glsl.MaterialUse if the fragment stage reads them

---The struct of a gathered pass's records: an indirect draw's five numbers, and what it draws.
meshes.RECORD =
  "uint vertices, instances, first; int base_vertex; uint first_instance, part, material, place;"

---The uniforms that a gathered pass works out for itself, even if its shader declares them.
meshes.COMPUTED = { weft_model = true, weft_previous_model = true }

-- weft_call has the call's first record, and how many to go on by for each of its draws.
local GATHERED = [[
struct weft_Record { %s };
readonly buffer weft_Records { weft_Record weft_records[]; };
readonly buffer weft_Models { mat4 weft_models[]; };
uniform ivec2 weft_call;
uniform mat4 weft_transform, weft_previous_transform;
weft_Record weft_record = weft_records[weft_call.x + weft_call.y * gl_DrawID];
mat4 weft_model = weft_transform * weft_models[2u * weft_record.part];
mat4 weft_previous_model = weft_previous_transform * weft_models[2u * weft_record.part + 1u];
]]

-- Blending by "max" then keeps the greatest and the least w and z of each part. To the script's shader,
-- weft_size stays that of its own target.
local PROBE = [[
flat out vec4 weft_depths;
void weft_probe() {
  weft_depths = vec4(gl_Position.w, -gl_Position.w, gl_Position.z, -gl_Position.z);
  vec2 pixel = vec2(weft_record.place %% uint(weft_size.x), weft_record.place / uint(weft_size.x)) + 0.5;
  gl_Position = vec4(vec2(2, -2) * pixel / vec2(weft_size) + vec2(-1, 1), 0.5, 1);
  gl_PointSize = 1.0;
  %s
}
uniform ivec2 weft_target_size;
#define weft_size weft_target_size
]]

---@param unit weft.glsl.Unit
---@param name string
---@return boolean
function meshes.declares(unit, name)
  for _, declaration in ipairs(unit.declarations) do
    if declaration.name == name then
      return true
    end
  end
  return false
end

---@param contract weft.glsl.Meshes
---@param unit weft.glsl.Unit a vertex shader of GLSL
---@return string before its text
---@return string first statements to run ahead of its main
---@return string last and after that
function meshes.vertex(contract, unit)
  local before, first = {}, {}
  for _, given in ipairs(meshes.VERTEX) do
    local is_there = contract.gathered and meshes.COMPUTED[given[1]] or meshes.declares(unit, given[1])
    before[#before + 1] = not is_there and ("%s %s;\n"):format(given[2], given[1]) or nil
  end
  before[#before + 1] = contract.gathered and GATHERED:format(meshes.RECORD) or nil
  if contract.materials and contract.gathered then
    before[#before + 1] = "flat out uint weft_material_index;\n"
    first[#first + 1] = "weft_material_index = weft_record.material; "
  end
  if contract.materials and contract.materials.second_uv then
    before[#before + 1] = "out vec2 weft_second_uv;\n"
    first[#first + 1] = "weft_second_uv = weft_uv1; "
  end
  if contract.materials and contract.materials.vertex_alpha then
    before[#before + 1] = "out float weft_vertex_alpha;\n"
    -- A shader that declares the colour itself may give it three channels.
    first[#first + 1] =
      "weft_vertex_alpha = weft_color.length() == 4 ? weft_color[weft_color.length() - 1] : 1.0; "
  end
  if contract.probe then
    before[#before + 1] = PROBE:format(lexer.mentions(unit.code, "gl_Layer") and "gl_Layer = 0;" or "")
  end
  return table.concat(before), table.concat(first), contract.probe and " weft_probe();" or ""
end

---By contract, which nothing changes once a pass has it.
---@type table<weft.glsl.Meshes, string>
local fragments = setmetatable({}, { __mode = "k" })

---@param contract weft.glsl.Meshes
---@return string what goes before the fragment shader's text
function meshes.fragment(contract)
  fragments[contract] = fragments[contract]
    or contract.materials and material(contract.materials, contract.gathered)
    or ""
  return fragments[contract]
end

---@param contract weft.glsl.Meshes
---@return string key equal for those that make the same shaders
function meshes.key(contract)
  return (contract.probe and "probe" or contract.gathered and "gathered" or "plain")
    .. meshes.fragment(contract)
end

return meshes
