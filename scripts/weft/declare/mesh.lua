-- g:mesh: a model's streams, parts, materials and textures, as resources.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local input = require "weft.declare.input"
local materials = require "weft.shader.material.stored"
local model_files = require "weft.media.model_files"
local models = require "weft.declare.models"
local params = require "weft.base.params"
local resources = require "weft.declare.resources"
local shapes = require "weft.media.shapes"
local suggest = require "weft.base.suggest"
local textures = require "weft.declare.mesh_textures"

local mesh = {}

---@class weft.MeshOptions
---@field file? string glTF, GLB, OBJ or FBX
---@field shape? "cube"|"sphere"|"plane" what it is with no file
---@field optional? boolean with neither, `g:mesh` returns nil
---@field variant? string one of the file's sets of materials

---@class weft.Mesh
---@field name string
---@field triangles integer
---@field bounds { min: weft.Vector, max: weft.Vector }
---@field cameras weft.Camera[]
---@field lights weft.SceneLight[]
---@field animations { name: string, duration: number }[]
---@field variants string[]
---@field masked boolean whether any of its materials has the alpha mode "mask"
---@field blended boolean whether any has "blend"
---@field transmits boolean whether any has transmission
---@field positions weft.Buffer three floats for each vertex, and the next too
---@field normals weft.Buffer
---@field tangents weft.Buffer four
---@field uvs weft.Buffer two, and the next too
---@field uvs1? weft.Buffer
---@field colors? weft.Buffer four
---@field influences integer how many of each of the next two a vertex has
---@field joints? weft.Buffer
---@field weights? weft.Buffer
---@field indices weft.Buffer
---@field parts weft.Buffer of WeftPart
---@field materials weft.Buffer of WeftFactors
---@field textures weft.Image[] each with its sampler; one of plain white if there are none
---@field records weft.Buffer for each part, the record of an indirect draw that shows it once
---@field pose fun(self: weft.Mesh, options?: weft.PoseOptions): weft.MeshPose
---@field token table for the library alone, as are the fields below
---@field scene weft.Scene
---@field buffers table<string, weft.Buffer> by the scene's names for its streams
local Mesh = { __name = "weft.Mesh", __index = {} }

---The builder adds those that declare passes.
mesh.methods = Mesh.__index
mesh.class = Mesh

---@return string
function Mesh:__tostring()
  return ('mesh "%s"'):format(self.name)
end

mesh.check = expect.handle("a mesh from g:mesh", Mesh.__name)

---@type table<string, weft.Scene>
local built_in = setmetatable({}, {
  __index = function(made, shape)
    made[shape] = shapes[shape]()
    return made[shape]
  end,
})

local mesh_options = expect.options {
  file = expect.path,
  shape = expect.one_of(suggest.keys(shapes)),
  optional = expect.boolean,
  variant = expect.string,
}

---The field of a mesh that has each stream.
local FIELDS = {
  position = "positions",
  normal = "normals",
  tangent = "tangents",
  uv = "uvs",
  uv1 = "uvs1",
  color = "colors",
  joints = "joints",
  weights = "weights",
  indices = "indices",
}

-- An indexed record: indices, instances, first index, base vertex and first instance.
mesh.RECORD = "<I4I4I4i4I4"
local RECORD_STRUCT = "uint vertices, instances, first; int base_vertex; uint first_instance;"

local PART = "<fffI4fffI4I4I4I4I4i4xxxxxxxxxxxx"
local PART_STRUCT = "mat4 model; vec3 low; uint material; vec3 high; "
  .. "uint corners, first, count, first_vertex, vertex_count; int first_joint;"
local CORNERS = { triangles = 3, lines = 2, points = 1 }

---@param scene weft.Scene
---@return string
local function pack_records(scene)
  local records = {}
  for index, part in ipairs(scene.parts) do
    records[index] = mesh.RECORD:pack(part.count, 1, part.first, 0, 0)
  end
  return table.concat(records)
end

---@param model weft.Model
---@return string
local function pack_parts(model)
  local first_joints, pieces = { [0] = 0 }, {}
  for index, skin in ipairs(model.scene.skins) do
    first_joints[index] = first_joints[index - 1] + #skin.joints
  end
  for index, part in ipairs(model.scene.parts) do
    local box = part.bounds
    pieces[index] = models.pack_matrix(part.model)
      .. PART:pack(
        box[1],
        box[2],
        box[3],
        model.materials[index],
        box[4],
        box[5],
        box[6],
        CORNERS[part.topology],
        part.first,
        part.count,
        part.first_vertex,
        part.vertex_count,
        part.skin and first_joints[part.skin] or -1
      )
  end
  return table.concat(pieces)
end

---@param model weft.Model
---@return string
local function pack_materials(model)
  local pieces = {}
  for index, material in ipairs(model.scene.materials) do
    pieces[index] = materials.pack(material, model.maps[index])
  end
  return table.concat(pieces)
end

---@param scene weft.Scene
---@param variant? string
---@param owner string
---@return integer[] materials of the parts
local function choose_variant(scene, variant, owner)
  local is_known = variant == nil
  for _, name in ipairs(scene.variants) do
    is_known = is_known or name == variant
  end
  if not is_known then
    local remedy = scene.variants[1] and suggest.remedy(variant, scene.variants) or "its model has none"
    diagnostic.raise("bad-value", '%s has no variant "%s"; %s', owner, variant, remedy)
  end
  local chosen = {}
  for index, part in ipairs(scene.parts) do
    chosen[index] = part.variants and part.variants[variant] or part.material
  end
  return chosen
end

---@param maps table<string, weft.Map>
---@return string
local function key_of(maps)
  local words = {}
  for _, role in ipairs(suggest.keys(maps)) do
    words[#words + 1] = role .. maps[role].index
  end
  return table.concat(words)
end

---@param build weft.Build
---@param scene weft.Scene
---@param about weft.MeshAbout
---@return weft.Model
local function add_model(build, scene, about)
  local model = { scene = scene, path = about.path, map_keys = {} }
  model.materials = choose_variant(scene, about.variant, about.owner)
  -- With no line to point at, a warning is at the model's own file.
  local subject = build.site.origin.line and ('%s: the model "%s": '):format(about.owner, about.path) or ""
  for _, warning in ipairs(scene.warnings) do
    build:warn(warning.code, "%s%s", subject, warning.message)
  end
  model.textures, model.maps = textures.add(build, scene, about)
  for index, maps in ipairs(model.maps) do
    model.map_keys[index] = key_of(maps)
  end
  models.add(build, about.name, model)
  return model
end

---The scene is kept for later builds, so a script gets copies.
---@generic T
---@param value T
---@return T
local function copied(value)
  if type(value) ~= "table" then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = copied(item)
  end
  return copy
end

---What a script may read of a model.
---@param model weft.Model
---@return table
local function facts_of(model)
  local scene = model.scene
  local facts = {
    bounds = { min = { table.unpack(scene.bounds, 1, 3) }, max = { table.unpack(scene.bounds, 4, 6) } },
    cameras = copied(scene.cameras),
    lights = copied(scene.lights),
    variants = copied(scene.variants),
    influences = scene.streams.joints and scene.influences or 0,
    animations = {},
    triangles = 0,
    masked = false,
    blended = false,
    transmits = false,
  }
  for index, animation in ipairs(scene.animations) do
    facts.animations[index] = { name = animation.name, duration = animation.duration }
  end
  for _, part in ipairs(scene.parts) do
    facts.triangles = facts.triangles + (part.topology == "triangles" and part.count // 3 or 0)
  end
  for index, material in ipairs(scene.materials) do
    facts.masked = facts.masked or material.alpha == "mask"
    facts.blended = facts.blended or material.alpha == "blend"
    facts.transmits = facts.transmits or materials.transmits(material, model.maps[index])
  end
  return facts
end

---@param build weft.Build
---@param self weft.Mesh
---@param model weft.Model
---@param owner string
local function add_resources(build, self, model, owner)
  local function add(role, options)
    return resources.buffer(build, ("@%s:%s"):format(role, self.name), owner, options)
  end
  for _, stream in ipairs(suggest.keys(model.scene.streams)) do
    self.buffers[stream] = add(stream, { data = model.scene.streams[stream] })
  end
  for stream, field in pairs(FIELDS) do
    self[field] = self.buffers[stream]
  end
  self.records = add("records", { struct = RECORD_STRUCT, data = pack_records(model.scene) })
  self.parts = add("parts", { struct = PART_STRUCT, data = pack_parts(model) })
  self.materials = add("materials", { struct = materials.STRUCT, data = pack_materials(model) })
  self.textures = model.textures[1] and params.merge(model.textures) or { models.white(build) }
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options? weft.MeshOptions
---@return weft.Mesh?
function mesh.declare(build, name, owner, options)
  local desc = mesh_options(options, owner)
  local path =
    input.source(build, name, owner, { file = desc.file, optional = desc.optional or desc.shape ~= nil })
  if not path and not desc.shape then
    return nil
  elseif path and type(path) ~= "string" then
    expect.fail(path, "its input", owner, "the path of a model")
  end
  ---@cast path string
  local scene = path and model_files.read(path) or built_in[desc.shape]
  local model = add_model(build, scene, { path = path, name = name, owner = owner, variant = desc.variant })
  local self =
    params.merge(facts_of(model), { name = name, token = build.token, scene = scene, buffers = {} })
  add_resources(build, self, model, owner)
  return setmetatable(self, Mesh)
end

return mesh
