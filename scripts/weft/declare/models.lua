-- What a build knows of its meshes, beyond their handles: it is declared when a draw first needs it, and a
-- handle's twin has no copy of it.
local resources = require "weft.declare.resources"
local size = require "weft.base.size"

local models = {}

---@class weft.Model
---@field scene weft.Scene kept alive, since its pictures may be temporary files
---@field path? string of its file
---@field materials integer[] each part's, from 0, in the variant chosen
---@field maps table<string, weft.Map>[] each material's, by role
---@field map_keys string[] equal for materials with the same textures in the same roles
---@field textures weft.Image[]

---@class weft.Models
---@field named table<string, weft.Model> by the names of their meshes
---@field constants table<string, weft.Buffer> by their bytes
---@field count integer of those
---@field white? weft.Image

---@return weft.Models
function models.new()
  return { named = {}, constants = {}, count = 0 }
end

---@param build weft.Build
---@param name string of a mesh
---@param model weft.Model
function models.add(build, name, model)
  build.models.named[name] = model
end

---A buffer of these bytes, which is shared with all that need the same.
---@param build weft.Build
---@param bytes string
---@return weft.Buffer
function models.constant(build, bytes)
  local self = build.models
  if not self.constants[bytes] then
    self.count = self.count + 1
    self.constants[bytes] = resources.buffer(build, "@mesh data:" .. self.count, "mesh", { data = bytes })
  end
  return self.constants[bytes]
end

---What stands in a sampler that a material has no texture for.
---@param build weft.Build
---@return weft.Image
function models.white(build)
  local self = build.models
  self.white = self.white
    or resources.add_image(
      build,
      { name = "@white", size = size.new(1, 1), format = "rgba8", data = "\255\255\255\255" }
    )
  return self.white
end

---A function of a scene whose result is kept for as long as that is.
---@param make fun(scene: weft.Scene): string
---@return fun(scene: weft.Scene): string
local function by_scene(make)
  local made = setmetatable({}, { __mode = "k" })
  return function(scene)
    made[scene] = made[scene] or make(scene)
    return made[scene]
  end
end

local MATRIX = "<" .. ("f"):rep(16)
local POSITION_BYTES = 12

---@param matrix weft.Matrix
---@return string
function models.pack_matrix(matrix)
  return MATRIX:pack(table.unpack(matrix))
end

---Each part's matrix twice, as a pose has this frame's and the last one's.
models.matrices_at_rest = by_scene(function(scene)
  local pieces = {}
  for index, part in ipairs(scene.parts) do
    pieces[index] = models.pack_matrix(part.model):rep(2)
  end
  return table.concat(pieces)
end)

---The colours of a model that has none.
models.plain_colours = by_scene(function(scene)
  return string.pack("<ffff", 1, 1, 1, 1):rep(#scene.streams.position // POSITION_BYTES)
end)

return models
