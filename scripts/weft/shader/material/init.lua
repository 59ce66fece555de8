-- The fragment stage's weft_material. It is written for each pass, with only what that pass's materials use.
local materials = require "weft.shader.material.stored"

---@class weft.glsl.MaterialUse
---@field roles table<string, true> those that have a texture in some material
---@field replaced string[] the factors that some draw replaces
---@field masked? boolean
---@field glossy? boolean
---@field transformed? boolean some texture has a transform, or takes the second set of coordinates
---@field second_uv? boolean the vertex stage passes that set on
---@field vertex_alpha? boolean it passes on the alpha of the vertices' colours, which counts in a mask
---@field listed? integer how many textures there are, if they are one list and not a sampler for each role

local STRUCTS = [[
struct WeftMaterial {
  vec4 base_color;
  vec3 emissive, normal;
  float metallic, roughness, occlusion;
  float clearcoat, clearcoat_roughness;
  vec3 clearcoat_normal, sheen_color;
  float sheen_roughness, transmission, ior, specular;
  vec3 specular_color;
  bool unlit, double_sided;
};
struct weft_Factors { %s };
readonly buffer weft_Materials { weft_Factors weft_materials[]; };
]]

-- Some drivers read no buffer for the pixels that only fill up a quad, which spoils the derivatives of a
-- place that depends on the material. So its steps between pixels come from those of the coordinates.
local PLACE = [[
mat2 weft_steps;
vec2 weft_place(int role, vec2 uv, vec2 uv1) {
  vec4 u = $.map_u[role], v = $.map_v[role];
  vec3 at = vec3(u.w == 0.0 ? uv : uv1, 1);
  mat2 first = mat2(dFdx(uv), dFdy(uv)), second = mat2(dFdx(uv1), dFdy(uv1));
  weft_steps = transpose(mat2(u.xy, v.xy)) * (u.w == 0.0 ? first : second);
  return vec2(dot(u.xyz, at), dot(v.xyz, at));
}
]]

local UNPLACED = [[
mat2 weft_steps;
vec2 weft_place(int role, vec2 uv, vec2 uv1) { weft_steps = mat2(dFdx(uv), dFdy(uv)); return uv; }
]]

local LIST = "uniform sampler2D weft_maps[%d];\nuniform int weft_first_map;\n"

-- A shorter array is no list, and so takes no index that differs between threads.
local SHORTEST_LIST = 33

-- A whole primitive takes one side of the branch, so the derivatives in it are defined.
local TEXEL =
  "vec4 weft_{name}_texel(vec2 at) { return $.maps[{role}] < 0 ? vec4(1) : {texture}({map}, at{steps}); }\n"

local BUMP = [[
vec3 weft_bump(int role, vec4 texel, float scale) {
  int form = int($.map_v[role].w);
  if ((form & 4) != 0) texel.x = texel.a;
  vec3 bump = (form & 2) != 0 ? texel.xyz : 2.0 * texel.xyz - 1.0;
  if ((form & 1) != 0) bump.z = sqrt(max(1.0 - dot(bump.xy, bump.xy), 0.0));
  return $.maps[role] < 0 ? vec3(0, 0, 1) : normalize(vec3(bump.xy * scale, max(bump.z, 1e-3)));
}
]]

-- White stands a hundredth of the picture's width above black. A tangent's y runs against v.
local HEIGHT = [[
  if ($.maps[{role}] >= 0) {
    int channel = int($.map_v[{role}].w);
    vec2 reach = max(1.0 / vec2(textureSize({map}, 0)), abs(weft_steps[0]) + abs(weft_steps[1]));
    vec2 x = vec2(reach.x, 0), y = vec2(0, reach.y);
    vec2 rise = vec2(weft_height_texel(at + x)[channel] - weft_height_texel(at - x)[channel],
                     weft_height_texel(at - y)[channel] - weft_height_texel(at + y)[channel]);
    m.normal = normalize(m.normal - vec3(0.01 * $.normal_scale * rise / (2.0 * reach), 0) * m.normal.z);
  }
]]

local ONE_CHANNEL = "texel[int($.map_v[{role}].w)]"

---What each role's `texel`, sampled at `at`, does to the material `m`.
local EFFECTS = {
  base_color = "m.base_color *= texel;",
  metallic_roughness = "m.metallic *= texel.b; m.roughness *= texel.g;",
  normal = "m.normal = weft_bump({role}, texel, $.normal_scale);",
  occlusion = "m.occlusion = mix(1.0, texel.r, $.occlusion_strength);",
  emissive = "m.emissive *= texel.rgb;",
  clearcoat = "m.clearcoat *= texel.r;",
  clearcoat_roughness = "m.clearcoat_roughness *= texel.g;",
  clearcoat_normal = "m.clearcoat_normal = weft_bump({role}, texel, $.clearcoat_normal_scale);",
  sheen_color = "m.sheen_color *= texel.rgb;",
  sheen_roughness = "m.sheen_roughness *= texel.a;",
  transmission = "m.transmission *= texel.r;",
  specular = "m.specular *= texel.a;",
  specular_color = "m.specular_color *= texel.rgb;",
  specular_glossiness = "m.specular_color *= texel.rgb; glossiness *= texel.a;",
  opacity = "m.base_color.a *= " .. ONE_CHANNEL .. ";",
  metallic = "m.metallic *= " .. ONE_CHANNEL .. ";",
  roughness = "m.roughness *= " .. ONE_CHANNEL .. ";",
  glossiness = "if ($.maps[{role}] >= 0) m.roughness *= 1.0 - " .. ONE_CHANNEL .. ";",
  height = HEIGHT,
}

-- The metal that reflects and scatters as much light, by perceived brightness, is the root of a quadratic.
-- What its reflection then lacks in colour goes into the specular colour.
local FROM_GLOSSY = [[
void weft_from_glossy(inout WeftMaterial m, float glossiness) {
  const float F0 = 0.04;
  const vec3 EYE = vec3(0.299, 0.587, 0.114);
  vec3 reflected = m.specular_color;
  vec3 scattered = m.base_color.rgb * (1.0 - max(reflected.r, max(reflected.g, reflected.b))) / (1.0 - F0);
  float shine = sqrt(dot(EYE, reflected * reflected));
  float b = sqrt(dot(EYE, scattered * scattered)) + shine - 2.0 * F0;
  float root = (sqrt(max(b * b - 4.0 * F0 * (F0 - shine), 0.0)) - b) / (2.0 * F0);
  float metallic = shine <= F0 ? 0.0 : clamp(root, 0.0, 1.0), rest = 1.0 - metallic;
  vec3 as_metal = (reflected - F0 * rest) / max(metallic, 1e-6);
  m.base_color.rgb = clamp(mix(scattered / max(rest, 1e-6), as_metal, metallic * metallic), 0.0, 1.0);
  m.specular_color = rest < 1e-3 ? vec3(1) : max(reflected - metallic * m.base_color.rgb, 0.0) / (F0 * rest);
  m.metallic = metallic;
  m.roughness = 1.0 - glossiness;
}
]]

local START = [[
WeftMaterial weft_material(vec2 uv, vec2 uv1) {
  WeftMaterial m = WeftMaterial($.base_color, $.emissive, vec3(0, 0, 1), $.metallic, $.roughness, 1.0,
    $.clearcoat, $.clearcoat_roughness, vec3(0, 0, 1), $.sheen_color, $.sheen_roughness, $.transmission,
    $.ior, $.specular, $.specular_color, $.unlit != 0u, $.double_sided != 0u);
  float glossiness = $.glossiness;
  uint alpha_mode = $.alpha_mode;
  vec2 at;
  vec4 texel;
]]

local REPLACE = "if (weft_replaces.%s) %s = weft_factors.%s;\n"
local SAMPLE = "at = weft_place({role}, uv, uv1); texel = weft_{name}_texel(at);\n"

-- A `discard` would slow the depth test, so it is there only if some part is masked.
local CUT = "if (alpha_mode == 1u && m.base_color.a * %s < $.alpha_cutoff) discard;\n"

local FINISH = [[
  if (alpha_mode != 2u) m.base_color.a = 1.0;
  return m;
}
WeftMaterial weft_material(vec2 uv) { return weft_material(uv, %s); }
]]

---@param use weft.glsl.MaterialUse
---@param text fun(role: string): string with {name}, {role}, {map}, {texture} and {steps} in it
---@return string
local function for_each_role(use, text)
  local pieces = {}
  for place, name in ipairs(materials.ROLES) do
    local map = use.listed and ("weft_maps[weft_first_map + $.maps[%d]]"):format(place - 1)
      or ("weft_%s_map"):format(name)
    local words = { name = name, role = place - 1, map = map }
    words.texture = use.transformed and "textureGrad" or "texture"
    words.steps = use.transformed and ", weft_steps[0], weft_steps[1]" or ""
    pieces[place] = use.roles[name] and text(name):gsub("{(%a+)}", words) or ""
  end
  return table.concat(pieces)
end

---@param use weft.glsl.MaterialUse
---@return string
local function samplers(use)
  local list = use.listed and LIST:format(math.max(use.listed, SHORTEST_LIST))
  return (list or "")
    .. for_each_role(use, function()
      return (list and "" or "uniform sampler2D {map};\n") .. TEXEL
    end)
end

---@param names string[]
---@return string declarations
---@return string statements
---@return string late those again, but for the colours that a glossy material is converted from
local function replacements(names)
  local values, flags, statements, late = {}, {}, {}, {}
  for index, name in ipairs(names) do
    values[index] = ("%s %s;"):format(materials.TYPES[name], name)
    flags[index] = ("bool %s;"):format(name)
    statements[index] = REPLACE:format(name, name == "alpha_mode" and name or "m." .. name, name)
    late[index] = (name == "metallic" or name == "roughness") and statements[index] or ""
  end
  local declarations =
    "uniform struct weft_Given { %s } weft_factors;\nuniform struct weft_Flags { %s } weft_replaces;\n"
  return names[1] and declarations:format(table.concat(values), table.concat(flags)) or "",
    table.concat(statements),
    table.concat(late)
end

---@param use weft.glsl.MaterialUse
---@param is_gathered? boolean the vertex stage tells which material it is
---@return string
return function(use, is_gathered)
  local given, replace, replace_late = replacements(use.replaced)
  local text = table.concat {
    STRUCTS:format(materials.STRUCT),
    is_gathered and "flat in" or "uniform",
    " uint weft_material_index;\n",
    use.second_uv and "in vec2 weft_second_uv;\n" or "",
    use.vertex_alpha and "in float weft_vertex_alpha;\n" or "",
    given,
    use.transformed and PLACE or UNPLACED,
    samplers(use),
    BUMP,
    use.glossy and FROM_GLOSSY or "",
    START,
    replace,
    for_each_role(use, function(role)
      return SAMPLE .. EFFECTS[role] .. "\n"
    end),
    use.glossy and "if ($.glossy != 0u) { weft_from_glossy(m, glossiness); " .. replace_late .. "}\n" or "",
    use.masked and CUT:format(use.vertex_alpha and "weft_vertex_alpha" or "1.0") or "",
    FINISH:format(use.second_uv and "weft_second_uv" or "uv"),
  }
  return (text:gsub("%$", "weft_materials[weft_material_index]"))
end
