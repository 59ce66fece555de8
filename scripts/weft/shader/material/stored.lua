-- A material as shaders get it: the struct of `m.materials`, which "weft/mesh.glsl" declares for users.
local materials = {}

---What a texture may be for, in the order of a material's `maps`.
materials.ROLES = {
  "base_color",
  "metallic_roughness",
  "normal",
  "occlusion",
  "emissive",
  "clearcoat",
  "clearcoat_roughness",
  "clearcoat_normal",
  "sheen_color",
  "sheen_roughness",
  "transmission",
  "specular",
  "specular_color",
  "specular_glossiness",
  "opacity",
  "metallic",
  "roughness",
  "glossiness",
  "height",
}

---The roles whose texels are sRGB colours. The others' are plain numbers.
materials.IS_COLOUR = {
  base_color = true,
  emissive = true,
  sheen_color = true,
  specular_color = true,
  specular_glossiness = true,
}

---Each factor's name and glTF's default, in the struct's order. A float follows each vec3, to fill it up.
local FACTORS = {
  { "base_color", { 1, 1, 1, 1 } },
  { "emissive", { 0, 0, 0 } },
  { "metallic", { 1 } },
  { "sheen_color", { 0, 0, 0 } },
  { "sheen_roughness", { 0 } },
  { "specular_color", { 1, 1, 1 } },
  { "specular", { 1 } },
  { "roughness", { 1 } },
  { "glossiness", { 1 } },
  { "normal_scale", { 1 } },
  { "occlusion_strength", { 1 } },
  { "clearcoat", { 0 } },
  { "clearcoat_roughness", { 0 } },
  { "clearcoat_normal_scale", { 1 } },
  { "transmission", { 0 } },
  { "ior", { 1.5 } },
  { "alpha_cutoff", { 0.5 } },
}

local TYPES = { "float", "vec2", "vec3", "vec4" }

---The GLSL type of each member that a draw may replace.
---@type table<string, string>
materials.TYPES = { alpha_mode = "uint" }

---@type table<string, number[]>
materials.DEFAULTS = { alpha_mode = { 0 } }

local members = {}
for index, factor in ipairs(FACTORS) do
  local name, default = factor[1], factor[2]
  materials.TYPES[name] = TYPES[#default]
  materials.DEFAULTS[name] = default
  members[index] = ("%s %s; "):format(TYPES[#default], name)
end

local MAPS = "int maps[%d]; vec4 map_u[%d], map_v[%d];"

materials.STRUCT = table.concat(members)
  .. "uint alpha_mode, double_sided, unlit, glossy; "
  .. MAPS:format(#materials.ROLES, #materials.ROLES, #materials.ROLES)

---@type table<any, integer>
materials.ALPHA_MODES = { opaque = 0, mask = 1, blend = 2 }

local UNTRANSFORMED = { 1, 0, 0, 1, 0, 0 }

---How a material uses one texture.
---@class weft.Map
---@field index integer into the mesh's textures, from 0
---@field uv integer which set of coordinates
---@field transform? number[]
---@field channel integer from 0 for red; of a normal map, 1 if the picture has no z, plus 2 if it is signed

---@param map? weft.Map
---@param row integer 1 for u, 2 for v
---@return string
local function pack_row(map, row)
  local t = map and map.transform or UNTRANSFORMED
  local last = map and (row == 1 and map.uv or map.channel) or 0
  return string.pack("<ffff", t[row], t[row + 2], t[row + 4], last)
end

local UNUSED_ROWS = { pack_row(nil, 1), pack_row(nil, 2) }

-- Their maps mostly say where an effect is absent, so with no map it is better absent everywhere.
local UNMAPPED = { emissive = { 0, 0, 0 }, transmission = 0 }

---@param material weft.Material
---@param maps table<string, weft.Map> by role, of the textures that could be read
---@param name string
---@return number|number[]|nil
local function factor_of(material, maps, name)
  return material.textures[name] and not maps[name] and UNMAPPED[name] or material.factors[name]
end

---@param material weft.Material
---@param maps table<string, weft.Map>
---@return boolean
function materials.transmits(material, maps)
  return (factor_of(material, maps, "transmission") or 0) > 0
end

---@param material weft.Material
---@param maps table<string, weft.Map> by role
---@return string bytes one struct
function materials.pack(material, maps)
  local numbers = {}
  for _, factor in ipairs(FACTORS) do
    local value = factor_of(material, maps, factor[1]) or factor[2]
    value = type(value) == "table" and value or { value }
    table.move(value, 1, #factor[2], #numbers + 1, numbers)
  end
  local indices, rows = {}, {}
  for place, role in ipairs(materials.ROLES) do
    local map = maps[role]
    indices[place] = map and map.index or -1
    rows[place] = map and pack_row(map, 1) or UNUSED_ROWS[1]
    rows[#materials.ROLES + place] = map and pack_row(map, 2) or UNUSED_ROWS[2]
  end
  local start = string.pack("<" .. ("f"):rep(#numbers), table.unpack(numbers))
    .. string.pack(
      "<I4I4I4I4",
      materials.ALPHA_MODES[material.alpha],
      material.double_sided and 1 or 0,
      material.unlit and 1 or 0,
      material.glossy and 1 or 0
    )
    .. string.pack("<" .. ("i4"):rep(#indices), table.unpack(indices))
  return start .. ("\0"):rep(-#start % 16) .. table.concat(rows)
end

return materials
