-- What a mesh draw gives its shaders.
local suggest = require "weft.base.suggest"

local meshes = {}

---By name, since a shader may declare any of them itself.
meshes.VERTEX = {
  { "weft_position", "in vec3" },
  { "weft_normal", "in vec3" },
  { "weft_tangent", "in vec4" },
  { "weft_uv", "in vec2" },
  { "weft_color", "in vec4" },
  { "weft_model", "uniform mat4" },
}

-- What a ready module's inputs are usually called: DXC keeps their semantics, and the others their names.
local USUAL_NAMES = {
  { "weft_position", "POSITION", "POSITION0", "Pos", "inPos", "inPosition" },
  { "weft_normal", "NORMAL", "NORMAL0", "inNormal" },
  { "weft_tangent", "TANGENT", "TANGENT0", "inTangent" },
  { "weft_uv", "TEXCOORD", "TEXCOORD0", "UV", "inUV", "inTexCoord" },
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

local MATERIAL = [[
struct WeftMaterial { vec4 base_color; vec3 emissive, normal; float metallic, roughness, occlusion; };
struct WeftFactors {
  vec4 base_color;
  vec3 emissive;
  float metallic, roughness, normal_scale, occlusion_strength, alpha_cutoff;
  int alpha_mode;
};
uniform WeftFactors weft_factors;
uniform sampler2D weft_base_color_map, weft_metallic_roughness_map, weft_normal_map;
uniform sampler2D weft_occlusion_map, weft_emissive_map;
WeftMaterial weft_material(vec2 uv) {
  WeftMaterial m;
  m.base_color = weft_factors.base_color * texture(weft_base_color_map, uv);
  m.emissive = weft_factors.emissive * texture(weft_emissive_map, uv).rgb;
  vec3 bump = 2.0 * texture(weft_normal_map, uv).xyz - 1.0;
  m.normal = normalize(vec3(bump.xy * weft_factors.normal_scale, max(bump.z, 1e-3)));
  vec4 surface = texture(weft_metallic_roughness_map, uv);
  m.metallic = weft_factors.metallic * surface.b;
  m.roughness = weft_factors.roughness * surface.g;
  m.occlusion = mix(1.0, texture(weft_occlusion_map, uv).r, weft_factors.occlusion_strength);
  %s
  if (weft_factors.alpha_mode != 2) m.base_color.a = 1.0;
  return m;
}
]]

local CUT = "if (weft_factors.alpha_mode == 1 && m.base_color.a < weft_factors.alpha_cutoff) discard;"

---A `discard` would slow the depth test, so it is there only if some part is masked.
meshes.FRAGMENT = {
  geometry = "",
  material = MATERIAL:format "",
  masked = MATERIAL:format(CUT),
}

return meshes
