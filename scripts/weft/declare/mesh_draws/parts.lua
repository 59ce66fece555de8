-- The keys of a mesh's draw, and which parts they show.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local materials = require "weft.shader.material.stored"
local mesh = require "weft.declare.mesh"
local mesh_pose = require "weft.declare.mesh_pose"
local params = require "weft.base.params"

local parts = {}

local number = expect.varying(expect.number)
local vector = expect.varying(expect.vector)
local check_mode = expect.one_of { "opaque", "mask", "blend" }

---@type weft.Check
local function check_mesh(value, key, owner)
  if expect.class_of(value) == "weft.MeshPose" then
    local message = "%s: %s is a pose; give the draw the mesh, with the same animation and time"
    diagnostic.raise("bad-value", message, owner, key)
  end
  return mesh.check(value, key, owner)
end

---The keys of a draw that only a mesh's takes.
---@type table<string, weft.Check>
parts.draw_keys = params.merge(mesh_pose.draw_keys, {
  mesh = check_mesh,
  alpha = expect.list_of(check_mode),
  transmits = expect.boolean,
  transform = expect.varying(expect.matrix),
  material = expect.record {
    alpha_mode = check_mode,
    base_color = expect.varying(expect.color),
    emissive = vector,
    metallic = number,
    roughness = number,
    clearcoat = number,
    clearcoat_roughness = number,
    sheen_color = vector,
    sheen_roughness = number,
    transmission = number,
    ior = number,
    specular = number,
    specular_color = vector,
  },
})

---The parts that one of a script's draws shows in one pass. Each is named by its place in its scene, from 1.
---@class weft.Showing
---@field index integer of the script's draw
---@field draw weft.DrawRecord that draw
---@field model weft.Model
---@field pose? weft.Pose
---@field solid integer[] in the file's order, as is the next
---@field blended integer[]

---@param shown weft.Showing
---@param part integer
---@return weft.Material
function parts.material(shown, part)
  return shown.model.scene.materials[shown.model.materials[part] + 1]
end

---@param draw weft.DrawRecord
---@param material weft.Material
---@return "opaque"|"mask"|"blend"
function parts.alpha_mode(draw, material)
  return draw.material and draw.material.alpha_mode or material.alpha
end

---@param draw weft.DrawRecord
---@param material weft.Material
---@param maps table<string, weft.Map> its own
---@return boolean
local function is_wanted(draw, material, maps)
  local given = draw.material and draw.material.transmission
  local transmits = given and given ~= 0 or not given and materials.transmits(material, maps)
  local has_mode = not draw.alpha
  for _, mode in ipairs(draw.alpha or {}) do
    has_mode = has_mode or mode == parts.alpha_mode(draw, material)
  end
  return has_mode and (draw.transmits == nil or draw.transmits == transmits)
end

---@param build weft.Build
---@param draws weft.DrawRecord[]
---@param index integer
---@param owner string
---@return weft.Showing with no parts yet
local function nothing_of(build, draws, index, owner)
  local draw = draws[index]
  if not draw.mesh then
    local message = "%s: draws[%d] needs a mesh, as the others have; give it a pass of its own"
    diagnostic.raise("bad-value", message, owner, index)
  end
  handle.check_token(build, draw.mesh.token, draw.mesh)
  return {
    index = index,
    draw = draw,
    model = build.models.named[draw.mesh.name],
    solid = {},
    blended = {},
  }
end

---@param list weft.Showing[]
---@param blank weft.Showing
---@return weft.Showing that draw's in the list, which is its last
local function showing_in(list, blank)
  if not list[1] or list[#list].index ~= blank.index then
    list[#list + 1] = params.merge(blank, { solid = {}, blended = {} })
  end
  return list[#list]
end

---What a pass's draws show, by the topology that it is drawn with. Triangles take the pass's own, and that
---list always has the last draw, so that the shader's names are bound even if nothing is drawn.
---@param build weft.Build
---@param desc weft.PassRecord
---@param poses table<integer, weft.Pose> by draw
---@param owner string
---@return table<string, weft.Showing[]>
function parts.by_topology(build, desc, poses, owner)
  local own = desc.topology or "triangles"
  local lists = { [own] = {} }
  local blank
  for index, draw in ipairs(desc.draws) do
    blank = nothing_of(build, desc.draws, index, owner)
    blank.pose = poses[index]
    for place, part in ipairs(blank.model.scene.parts) do
      local material = parts.material(blank, place)
      if is_wanted(draw, material, blank.model.maps[blank.model.materials[place] + 1]) then
        local topology = part.topology == "triangles" and own or part.topology
        lists[topology] = lists[topology] or {}
        local shown = showing_in(lists[topology], blank)
        table.insert(parts.alpha_mode(draw, material) == "blend" and shown.blended or shown.solid, place)
      end
    end
  end
  lists[own][1] = lists[own][1] or blank
  return lists
end

---Calls `visit` with each showing and each of its parts.
---@param list weft.Showing[]
---@param visit fun(shown: weft.Showing, part: integer)
function parts.for_each(list, visit)
  for _, shown in ipairs(list) do
    for _, some in ipairs { shown.solid, shown.blended } do
      for _, part in ipairs(some) do
        visit(shown, part)
      end
    end
  end
end

return parts
