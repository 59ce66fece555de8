-- g:mesh, and the draws that a mesh stands for.
local derive = require "weft.base.derive"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local input = require "weft.declare.input"
local params = require "weft.base.params"
local resources = require "weft.declare.resources"
local shapes = require "weft.media.shapes"
local sources = require "weft.base.sources"
local suggest = require "weft.base.suggest"
local textures = require "weft.declare.mesh_textures"
local wmath = require "weft.media.math"

local mesh = {}

---@class weft.MeshOptions
---@field file? string glTF, GLB, OBJ or FBX
---@field shape? "cube"|"sphere"|"plane" what it is with no file
---@field optional? boolean with neither, `g:mesh` returns nil

---@class weft.Mesh
---@field name string
---@field triangles integer
---@field bounds { min: weft.Vector, max: weft.Vector }
---@field cameras weft.Camera[]
---@field masked boolean whether any of its materials has the alpha mode "mask"
---@field records weft.Buffer for each part, the record of an indirect draw that shows it once
---@field token table for the library alone, as are the fields below
---@field scene weft.Scene
---@field buffers table<string, weft.Buffer>
---@field files table<string, table|false>
---@field images table<string, weft.Image>
local Mesh = { __name = "weft.Mesh" }

---@return string
function Mesh:__tostring()
  return ('mesh "%s"'):format(self.name)
end

local read = sources.cached((require "weft.media.model"))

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
}

-- An indexed record: indices, instances, first index, base vertex and first instance.
local RECORD = "<I4I4I4i4I4"
local RECORD_STRUCT = "uint vertices, instances, first; int base_vertex; uint first_instance;"

---@param scene weft.Scene
---@return string
local function records_of(scene)
  local records = {}
  for index, part in ipairs(scene.parts) do
    records[index] = RECORD:pack(part.count, 1, part.first, 0, 0)
  end
  return table.concat(records)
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
  local scene = path and read(path) or built_in[desc.shape]
  local self = {
    name = name,
    triangles = 0,
    masked = false,
    cameras = {},
    token = build.token,
    scene = scene,
    buffers = {},
    images = {},
  }
  self.bounds = { min = { table.unpack(scene.bounds, 1, 3) }, max = { table.unpack(scene.bounds, 4, 6) } }
  self.files = textures.find(build, scene, path, owner)
  for index, camera in ipairs(scene.cameras) do
    self.cameras[index] = params.merge(camera, { view = params.merge(camera.view) })
  end
  for _, part in ipairs(scene.parts) do
    self.triangles = self.triangles + part.count // 3
  end
  for _, material in ipairs(scene.materials) do
    self.masked = self.masked or material.alpha == "mask"
  end
  for _, stream in ipairs(suggest.keys(scene.streams)) do
    self.buffers[stream] =
      resources.buffer(build, ("@%s:%s"):format(stream, name), owner, { data = scene.streams[stream] })
  end
  self.records =
    resources.buffer(build, "@records:" .. name, owner, { struct = RECORD_STRUCT, data = records_of(scene) })
  return setmetatable(self, Mesh)
end

local number = expect.varying(expect.number)

---The keys of a draw that only a mesh's takes.
---@type table<string, weft.Check>
mesh.draw_keys = {
  mesh = expect.that("a mesh from g:mesh", function(value)
    return getmetatable(value) == Mesh
  end),
  alpha = expect.list_of(expect.one_of { "opaque", "mask", "blend" }),
  transform = expect.varying(expect.matrix),
  material = expect.record {
    base_color = expect.varying(expect.color),
    emissive = expect.varying(expect.vector),
    metallic = number,
    roughness = number,
  },
}

local ALPHA_MODES = { opaque = 0, mask = 1, blend = 2 }

---@param build weft.Build
---@param draw weft.DrawRecord
---@param material weft.Material
---@param bind table
local function bind_material(build, draw, material, bind)
  bind.weft_factors = params.merge(material.factors, draw.material)
  bind.weft_factors.alpha_mode = ALPHA_MODES[material.alpha]
  for _, role in ipairs(textures.ROLES) do
    local image, own = textures.image(build, draw.mesh, material, role)
    bind["weft_" .. role .. "_map"] = image
    bind.weft_factors.normal_scale = role == "normal" and not own and 0 or bind.weft_factors.normal_scale
  end
end

---@param draw weft.DrawRecord
---@param alpha string a material's mode
---@return boolean
local function wants(draw, alpha)
  for _, mode in ipairs(draw.alpha or {}) do
    if mode == alpha then
      return true
    end
  end
  return not draw.alpha
end

---Whether any of some checked draws shows a part whose material cuts holes.
---@param draws weft.DrawRecord[]
---@return boolean
function mesh.any_masked(draws)
  for _, draw in ipairs(draws) do
    if draw.mesh and draw.mesh.masked and wants(draw, "mask") then
      return true
    end
  end
  return false
end

---Where a plain draw has come from.
---@class weft.DrawnPart
---@field index integer of the script's draw
---@field draw weft.DrawRecord that draw
---@field model weft.Matrix the part's own

---@param transform? weft.Matrix|function
---@param model weft.Matrix
---@return weft.Matrix|function
local function placed(transform, model)
  return transform and derive(wmath.multiply, transform, model) or model
end

---@param plain weft.DrawRecord one from `mesh.expand`
---@param transform weft.Matrix|function
---@return (weft.Matrix|function)? model that it would bind with that; nil if the script binds its own
function mesh.model_with(plain, transform)
  return not (plain.part.draw.bind or {}).weft_model and placed(transform, plain.part.model) or nil
end

---@param plain weft.DrawRecord one from `mesh.expand`
---@return boolean whether the factors that it binds are those of its draw's `material`
function mesh.binds_material(plain)
  return plain.bind.weft_factors ~= nil and not (plain.part.draw.bind or {}).weft_factors
end

---The places, among the draws of a record, of those that stand for one of the script's.
---@param draws weft.DrawRecord[]|{ places?: table<integer, integer[]> }
---@param index integer
---@return integer[]
function mesh.places_of(draws, index)
  if not draws[1].part then
    return { index }
  elseif not draws.places then
    draws.places = {}
    for place, plain in ipairs(draws) do
      draws.places[plain.part.index] = draws.places[plain.part.index] or {}
      table.insert(draws.places[plain.part.index], place)
    end
  end
  return draws.places[index] or {}
end

---Each part has as many records as any other, after those of the part before, and a count of its own.
---@param draw weft.DrawRecord an indirect one
---@param place integer of the part
---@param owner string
---@return weft.DrawRecord
local function indirect_part(draw, place, owner)
  local parts, stride, offset = #draw.mesh.scene.parts, draw.stride or RECORD:packsize(), draw.offset or 0
  local held = math.max(draw.indirect.bytes - offset - RECORD:packsize() + stride, 0) // stride
  local each = draw.max_count or math.max(held // parts, 1)
  if each * parts > held then
    local message = "%s needs %d records of %d bytes, %d for each part of %s, but %s has room for %d"
    diagnostic.raise("bad-value", message, owner, each * parts, stride, each, draw.mesh, draw.indirect, held)
  elseif type(draw.count) == "table" and draw.count.bytes < (draw.count_offset or 0) + 4 * parts then
    local message = "%s needs a uint32 in %s for each of the %d parts of %s"
    diagnostic.raise("bad-value", message, owner, draw.count, parts, draw.mesh)
  end
  return {
    indirect = draw.indirect,
    offset = offset + (place - 1) * each * stride,
    stride = stride,
    count = draw.count,
    count_offset = (draw.count_offset or 0) + (place - 1) * 4,
    max_count = each,
  }
end

---@param draw weft.DrawRecord
---@param place integer of the part
---@return weft.DrawRecord
local function direct_part(draw, place)
  local part = draw.mesh.scene.parts[place]
  return {
    vertices = draw.instances ~= 0 and part.count or 0,
    instances = draw.instances,
    first = part.first,
    first_instance = draw.first_instance,
  }
end

---Turns mesh draws into a plain one for each part. The parts that `alpha` leaves out draw nothing, and one of
---them stays only if no other does, to bind the shader's names.
---@param build weft.Build
---@param draws weft.DrawRecord[]
---@param materials boolean whether the shader reads them
---@param owner string
---@return weft.DrawRecord[]
function mesh.expand(build, draws, materials, owner)
  local plain = {}
  for index, draw in ipairs(draws) do
    local shown = draw.mesh
      or diagnostic.raise(
        "bad-value",
        "%s: draws[%d] needs a mesh, as the others have; give it a pass of its own",
        owner,
        index
      )
    handle.check_token(build, shown.token, shown)
    for place, part in ipairs(shown.scene.parts) do
      local material = shown.scene.materials[part.material + 1]
      local wanted = wants(draw, material.alpha)
      if wanted or not plain[1] and index == #draws and place == #shown.scene.parts then
        local bind = { weft_model = placed(draw.transform, part.model) }
        for stream, buffer in pairs(shown.buffers) do
          bind["weft_" .. stream] = stream ~= "indices" and buffer or nil
        end
        if materials then
          bind_material(build, draw, material, bind)
        end
        local added = wanted and (draw.indirect and indirect_part or direct_part)(draw, place, owner)
          or { vertices = 0 }
        added.indices = shown.buffers.indices
        added.viewport, added.scissor = draw.viewport, draw.scissor
        added.bind = params.merge(bind, draw.bind)
        added.part = { index = index, draw = draw, model = part.model }
        plain[#plain + 1] = added
      end
    end
  end
  return plain
end

return mesh
