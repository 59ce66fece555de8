-- What Weft binds for a mesh's draw: its streams, its matrices and its materials.
local derive = require "weft.base.derive"
local handle = require "weft.declare.handle"
local lexer = require "weft.shader.lexer"
local materials = require "weft.shader.material.stored"
local models = require "weft.declare.models"
local params = require "weft.base.params"
local parts = require "weft.declare.mesh_draws.parts"
local suggest = require "weft.base.suggest"
local trail = require "weft.media.trail"
local wmath = require "weft.media.math"

local supplies = {}

---One pass's mesh draws on their way to being calls.
---@class weft.MeshPass
---@field build weft.Build
---@field desc weft.PassRecord
---@field owner string
---@field vertex weft.glsl.Unit
---@field fragment? weft.glsl.Unit
---@field list weft.Showing[]
---@field contract weft.glsl.Meshes
---@field first_maps? table<weft.Model, integer> where each one's textures start, if they are one list

---@param unit weft.glsl.Unit
---@return boolean
function supplies.is_glsl(unit)
  return not unit.hlsl and not unit.spirv
end

---Whether the vertex shader may read a name that costs something to supply.
---@param unit weft.glsl.Unit
---@param name string
---@return boolean
local function may_read(unit, name)
  if supplies.is_glsl(unit) then
    return lexer.mentions(unit.code, name)
  end
  local word = name:match "^weft_(previous_.*)"
  return not word or (unit.spirv or unit.code):lower():find(word, 1, true) ~= nil
end

---@param unit weft.glsl.Unit
---@return boolean
function supplies.reads_previous_position(unit)
  return may_read(unit, "weft_previous_position")
end

---What a fragment shader needs for the materials that a pass shows.
---@param list weft.Showing[]
---@param vertex weft.glsl.Unit
---@return weft.glsl.MaterialUse
function supplies.material_use(list, vertex)
  local use, replaced, seen = { roles = {} }, {}, {}
  parts.for_each(list, function(shown, part)
    local maps, material = shown.model.maps[shown.model.materials[part] + 1], parts.material(shown, part)
    for role, map in pairs(not seen[maps] and maps or {}) do
      use.roles[role] = true
      use.transformed = use.transformed or map.transform ~= nil or map.uv == 1
      use.second_uv = use.second_uv or map.uv == 1 and supplies.is_glsl(vertex)
    end
    seen[maps] = true
    local is_mask = parts.alpha_mode(shown.draw, material) == "mask"
    use.masked = use.masked or is_mask
    use.vertex_alpha = use.vertex_alpha
      or is_mask and shown.model.scene.streams.color ~= nil and supplies.is_glsl(vertex)
    use.glossy = use.glossy or material.glossy
  end)
  for _, shown in ipairs(list) do
    replaced = shown.draw.material and params.merge(replaced, shown.draw.material) or replaced
  end
  use.replaced = suggest.keys(replaced)
  return use
end

---Warns of a buffer that the script binds in place of a stream, and that is too short for it.
---@param self weft.MeshPass
---@param shown weft.Showing
---@param streams table<string, weft.Buffer> the mesh's, by the shader's names
local function check_own_streams(self, shown, streams)
  local own = params.merge(self.desc.bind or {}, shown.draw.bind)
  for _, name in ipairs(suggest.keys(streams)) do
    if handle.kind(own[name]) == "buffer" and own[name].bytes < streams[name].bytes then
      local message = "%s binds %s as %s, but it has %d bytes, and the vertices of %s take %d"
      self.build:warn(
        "bad-value",
        message,
        self.owner,
        own[name],
        name,
        own[name].bytes,
        shown.draw.mesh,
        streams[name].bytes
      )
    end
  end
end

---@param self weft.MeshPass
---@param shown weft.Showing
---@param bind table
local function add_streams(self, shown, bind)
  local streams = params.merge(shown.draw.mesh.buffers, shown.pose and shown.pose.streams)
  local use = self.contract.materials
  bind.weft_position = streams.position
  bind.weft_normal = streams.normal
  bind.weft_tangent = streams.tangent
  bind.weft_uv = streams.uv
  if may_read(self.vertex, "weft_uv1") or use and use.second_uv then
    bind.weft_uv1 = streams.uv1 or streams.uv
  end
  if may_read(self.vertex, "weft_color") or use and use.vertex_alpha then
    bind.weft_color = streams.color or models.constant(self.build, models.plain_colours(shown.model.scene))
  end
  if supplies.reads_previous_position(self.vertex) then
    bind.weft_previous_position = shown.pose and shown.pose:previous_positions() or streams.position
  end
  check_own_streams(self, shown, bind)
  for name in pairs(self.desc.bind or {}) do
    bind[name] = nil
  end
end

---@param self weft.MeshPass
---@param shown weft.Showing
---@param bind table
local function add_materials(self, shown, bind)
  local given = shown.draw.material or {}
  bind.weft_Materials = shown.draw.mesh.materials
  bind.weft_first_map = self.first_maps and self.first_maps[shown.model]
  for _, name in ipairs(self.contract.materials.replaced) do
    bind.weft_factors = bind.weft_factors or {}
    bind.weft_replaces = bind.weft_replaces or {}
    bind.weft_factors[name] = materials.ALPHA_MODES[given[name]] or given[name] or materials.DEFAULTS[name]
    bind.weft_replaces[name] = given[name] ~= nil
  end
end

---What all the calls for one of the script's draws bind.
---@param self weft.MeshPass
---@param shown weft.Showing
---@return table<string, weft.Value>
function supplies.of_draw(self, shown)
  local bind = {}
  add_streams(self, shown, bind)
  if self.contract.materials then
    add_materials(self, shown, bind)
  end
  return bind
end

---Each part's matrix in this frame and the last. Only a shader that reads the last has the graph keep it.
---@param self weft.MeshPass
---@param shown weft.Showing
---@return weft.Buffer
function supplies.models(self, shown)
  local pose = shown.pose
  if not (pose and pose.moves) then
    return models.constant(self.build, models.matrices_at_rest(shown.model.scene))
  end
  return may_read(self.vertex, "weft_previous_model") and pose:models() or pose:current_models()
end

---What tells apart the parts that cannot share a call.
---@param self weft.MeshPass
---@param shown weft.Showing
---@param part integer
---@return string
function supplies.textures_key(self, shown, part)
  local is_by_role = self.contract.materials and not self.first_maps
  return is_by_role and shown.model.map_keys[shown.model.materials[part] + 1] or ""
end

---Adds a part's textures, unless the pass has them all in a list.
---@param self weft.MeshPass
---@param shown weft.Showing
---@param part integer
---@param bind table
function supplies.add_textures(self, shown, part, bind)
  local use, model = self.contract.materials, shown.model
  local maps = model.maps[model.materials[part] + 1]
  for role in pairs(use and not use.listed and use.roles or {}) do
    bind["weft_" .. role .. "_map"] = maps[role] and model.textures[maps[role].index + 1]
      or models.white(self.build)
  end
end

---Gives a pass one list of all its meshes' textures.
---@param self weft.MeshPass
function supplies.list_textures(self)
  local list = {}
  self.first_maps = {}
  for _, shown in ipairs(self.list) do
    local own = shown.model.textures
    if not self.first_maps[shown.model] then
      self.first_maps[shown.model] = #list
      table.move(own, 1, #own, #list + 1, list)
    end
  end
  self.contract.materials.listed = #list
  self.desc.bind = params.merge(self.desc.bind or {}, { weft_maps = list })
end

---Where a call's matrices come from. It is kept, for the call to take another `transform`.
---@class weft.Placing
---@field names string[] of the uniforms: this frame's, and perhaps the last one's
---@field own? weft.Matrix|function the part's, unless the shader multiplies by that
---@field trail weft.Trail

local IDENTITY = wmath.identity()

---@param self weft.MeshPass
---@param own? weft.Matrix|function
---@return weft.Placing
function supplies.placing(self, own)
  local noun = own and "model" or "transform"
  local has_previous = not own or may_read(self.vertex, "weft_previous_model")
  return {
    names = { "weft_" .. noun, has_previous and "weft_previous_" .. noun or nil },
    own = own,
    trail = trail.new(),
  }
end

---@param placing weft.Placing
---@param transform? weft.Matrix|function
---@return table<string, weft.Matrix|function> by name
function supplies.matrices(placing, transform)
  local now, before = table.unpack(placing.names)
  local matrix = transform and placing.own and derive(wmath.multiply, transform, placing.own)
    or transform
    or placing.own
    or IDENTITY
  if not before then
    return { [now] = matrix }
  end
  local current, previous = trail.follow(placing.trail, matrix)
  return { [now] = current, [before] = previous }
end

return supplies
