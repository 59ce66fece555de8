-- From a pass's mesh draws to the passes and calls that libweft is given.
local depths = require "weft.declare.mesh_draws.depths"
local devices = require "weft.base.devices"
local gathered = require "weft.declare.mesh_draws.gathered"
local lexer = require "weft.shader.lexer"
local mesh_pose = require "weft.declare.mesh_pose"
local meshes = require "weft.shader.meshes"
local params = require "weft.base.params"
local parts = require "weft.declare.mesh_draws.parts"
local plain = require "weft.declare.mesh_draws.plain"
local shaders = require "weft.declare.shaders"
local sorting = require "weft.declare.mesh_draws.sorting"
local supplies = require "weft.declare.mesh_draws.supplies"

local mesh_draws = {}

-- So many calls cost less than what it takes to do without them.
local FEW = 32

---Adds a render pass whose draws are plain ones.
---@alias weft.AddRender fun(desc: weft.PassRecord, contract: weft.glsl.Meshes)

---@param unit weft.glsl.Unit
---@param name string
---@return boolean whether a block declares it, where Weft cannot give it a value
local function is_in_block(unit, name)
  for _, uniform in ipairs(unit.uniforms) do
    for _, declarator in ipairs(uniform.node.declarators) do
      if declarator.name == name then
        return false
      end
    end
  end
  return meshes.declares(unit, name)
    or unit.code:find("uniform[^;{}]*{[^}]*%f[%w_]" .. name .. "%f[^%w_]") ~= nil
end

---@param self weft.MeshPass
---@return string? what keeps its parts from sharing calls
local function against_gathering(self)
  if not supplies.is_glsl(self.vertex) then
    return "its vertex shader is not GLSL"
  elseif self.vertex.code:find "%f[%w_]gl_DrawID" then
    return "its vertex shader reads gl_DrawID"
  end
  for name in pairs(meshes.COMPUTED) do
    local is_own = is_in_block(self.vertex, name)
    for _, shown in ipairs(self.list) do
      is_own = is_own or (shown.draw.bind or {})[name] ~= nil
    end
    if is_own then
      return ("it has a %s of its own"):format(name)
    elseif self.fragment and (self.fragment.spirv or self.fragment.code):find(name, 1, true) then
      return ("its fragment shader reads %s"):format(name)
    end
  end
end

---@param self weft.MeshPass
---@return string? what keeps its blended parts from being sorted
local function against_sorting(self)
  for _, declaration in ipairs(self.vertex.declarations) do
    if declaration.access and declaration.access ~= "read" then
      return ('its vertex shader may write "%s", which is not readonly'):format(declaration.name)
    end
  end
  for _, shown in ipairs(self.list) do
    if shown.blended[1] and gathered.needs_own_calls(shown.draw) then
      return ("draws[%d] has a count of records for each part"):format(shown.index)
    end
  end
  return against_gathering(self)
end

local IN_ANY_ORDER = { none = true, add = true, multiply = true, min = true, max = true }

---@param self weft.MeshPass
---@return boolean
local function needs_order(self)
  local count, blends = 0, false
  for _, shown in ipairs(self.list) do
    count = count + #shown.blended
  end
  for _, target in ipairs(self.desc.targets or {}) do
    blends = blends or not IN_ANY_ORDER[target.blend or "none"]
  end
  return blends and count > 1
end

---@param self weft.MeshPass
---@param reason string
local function warn_unsorted(self, reason)
  self.build:warn(
    "unsupported",
    "%s cannot draw all its blended parts back to front, since %s",
    self.owner,
    reason
  )
end

---@param self weft.MeshPass
---@return weft.Sorting?
local function order_within_limits(self)
  local order = sorting.new(self)
  if sorting.fits(order) then
    return order
  end
  order = sorting.new(self, true)
  local result = sorting.fits(order) and "each draw's are sorted apart" or "they keep the file's order"
  local reason = "that takes over %d calls or %d parts; %s"
  warn_unsorted(self, reason:format(sorting.MOST_CALLS, sorting.MOST_PARTS, result))
  return sorting.fits(order) and order or nil
end

---@param self weft.MeshPass
---@return boolean
local function gains_by_gathering(self)
  for _, shown in ipairs(self.list) do
    local count = #shown.solid + #shown.blended
    if count > FEW or count > 0 and shown.pose and shown.pose.moves then
      return true
    end
  end
  return false
end

---Whether binding each material's textures would take many more calls than one list of them all.
---@param self weft.MeshPass
---@param is_sorted boolean
---@return boolean
local function gains_by_listing(self, is_sorted)
  local more = 0
  for _, shown in ipairs(self.list) do
    for _, some in ipairs(gathered.needs_own_calls(shown.draw) and {} or { shown.solid, shown.blended }) do
      gathered.for_each_run(self, shown, some, function(first)
        more = more + (first > 1 and 1 or 0)
      end)
    end
  end
  return more > FEW or more > 0 and is_sorted and sorting.new(self).calls > FEW
end

---@param self weft.MeshPass
---@param add weft.AddRender
---@return weft.DrawRecord[]
local function make_calls(self, add)
  local is_sorted = needs_order(self)
  local obstacle = is_sorted and against_sorting(self)
  if obstacle then
    warn_unsorted(self, obstacle)
    is_sorted = false
  end
  if not is_sorted and (not gains_by_gathering(self) or against_gathering(self)) then
    return plain.calls(self)
  end
  self.contract.gathered = true
  local can_list = gains_by_listing(self, is_sorted)
    and devices.all_have(self.build.settings, "shaderSampledImageArrayNonUniformIndexing")
  if can_list then
    supplies.list_textures(self)
  end
  local order = is_sorted and order_within_limits(self) or nil
  if not order then
    return gathered.calls(self)
  end
  local probe, contract = depths.pass(self, order)
  add(probe, contract)
  return gathered.calls(self, order, probe.color[1])
end

---@param self weft.MeshPass
local function check_second_uv(self)
  local is_needed = false
  parts.for_each(self.list, function(shown, part)
    for _, map in pairs(shown.model.maps[shown.model.materials[part] + 1]) do
      is_needed = is_needed or map.uv == 1
    end
  end)
  if is_needed and not self.fragment.code:find "weft_material%s*%([^()]*," then
    local message = "%s: a texture takes the second set of coordinates, which only a vertex shader of GLSL "
      .. "passes on by itself; call weft_material(uv, uv1)"
    self.build:warn("unsupported", message, self.owner)
  end
end

---@param build weft.Build
---@param desc weft.PassRecord
---@param list weft.Showing[]
---@param owner string
---@param add weft.AddRender
local function add_pass(build, desc, list, owner, add)
  local vertex = shaders.unit(build, desc, desc.vertex, "vertex")
  local fragment = desc.fragment and shaders.unit(build, desc, desc.fragment, "fragment")
  local self = { build = build, desc = desc, owner = owner, vertex = vertex, list = list, contract = {} }
  self.fragment = fragment
  if fragment and lexer.mentions(fragment.code, "weft_material") then
    self.contract.materials = supplies.material_use(list, vertex)
    if not supplies.is_glsl(vertex) then
      check_second_uv(self)
    end
  end
  desc.draws = make_calls(self, add)
  add(desc, self.contract)
end

---A pipeline has one topology, so a model's lines and points get passes of their own, just before the
---script's.
---@param build weft.Build
---@param desc weft.PassRecord checked and completed, with a vertex shader
---@param owner string
---@param add weft.AddRender
function mesh_draws.add(build, desc, owner, add)
  local is_recalled = supplies.reads_previous_position(shaders.unit(build, desc, desc.vertex, "vertex"))
  local poses = mesh_pose.of_draws(build, desc.draws, owner, is_recalled)
  local lists, own = parts.by_topology(build, desc, poses, owner), desc.topology or "triangles"
  for _, topology in ipairs { "lines", "points" } do
    if lists[topology] and topology ~= own then
      local name = ("@%s:%s"):format(topology, desc.name)
      local other = params.merge(desc, { name = name, topology = topology, serves = desc.name })
      other.signal, other.on_complete = nil, nil
      add_pass(build, other, lists[topology], owner, add)
    end
  end
  add_pass(build, desc, lists[own], owner, add)
end

return mesh_draws
