-- The function that a stage of HLSL or Slang runs, and the names by which its vertex inputs bind.

local place = require "weft.shader.place"

local entry = {}

---What marks a function as a stage's.
local ATTRIBUTES = {
  compute = { 'shader("compute")', "numthreads" },
  vertex = { 'shader("vertex")' },
  fragment = { 'shader("fragment")', 'shader("pixel")' },
  task = { 'shader("amplification")', 'shader("task")' },
  mesh = { 'shader("mesh")' },
}

---What a mesh draw supplies for each semantic.
local MESH_INPUTS = {
  POSITION = "weft_position",
  NORMAL = "weft_normal",
  TANGENT = "weft_tangent",
  TEXCOORD = "weft_uv",
  COLOR = "weft_color",
}

---@param unit weft.glsl.Unit
---@param name string
---@return weft.hlsl.Function?
function entry.named(unit, name)
  for _, each in ipairs(unit.hlsl.functions) do
    if each.name == name then
      return each
    end
  end
end

---@param candidate weft.hlsl.Function
---@param stage string
---@return boolean
local function is_marked(candidate, stage)
  local named_stage = candidate.attributes:match 'shader%("%a+"%)'
  for _, attribute in ipairs(ATTRIBUTES[stage]) do
    if (named_stage or candidate.attributes):find(attribute, 1, true) then
      return true
    end
  end
  return false
end

---The one that the pass names; else the only one that is marked as this stage's; else main.
---@param unit weft.glsl.Unit
---@param stage string
---@return string
function entry.choose(unit, stage)
  local names, seen = {}, {}
  for _, each in ipairs(unit.entry and {} or unit.hlsl.functions) do
    if is_marked(each, stage) and not seen[each.name] then
      seen[each.name] = true
      names[#names + 1] = each.name
    end
  end
  if #names > 1 and not entry.named(unit, "main") then
    local message = 'this file has several %s shaders (%s); choose one, as in { "file", entry = "%s" }'
    place.fail(unit.origin, "shader", message, stage, table.concat(names, ", "), names[1])
  end
  return unit.entry or #names == 1 and names[1] or "main"
end

---@param scanned weft.hlsl.Scanned
---@param declarations weft.hlsl.Declaration[]
---@param inputs weft.hlsl.Variable[] gains those, with each struct's members in its place
---@param open table<string, true> the structs on the way here
local function add_inputs(scanned, declarations, inputs, open)
  for _, declaration in ipairs(declarations) do
    local members, modifiers = scanned.structs[declaration.type], declaration.modifiers
    if members and not open[members] and not modifiers.out and not modifiers.uniform then
      open[members] = true
      add_inputs(scanned, members, inputs, open)
    elseif not members and not modifiers.out and not modifiers.uniform then
      table.move(declaration.variables, 1, #declaration.variables, #inputs + 1, inputs)
    end
  end
end

---dxc names an input after its semantic, and the others after its member. It binds by the member's name with
---all of them; or in a mesh draw, unless that is bound, to what its semantic means.
---@param unit weft.glsl.Unit
---@param name string of the vertex shader's function
---@param request weft.glsl.Request
---@return weft.glsl.Symbol[]
function entry.input_names(unit, name, request)
  local inputs, symbols = {}, {}
  for _, each in ipairs(unit.hlsl.functions) do
    add_inputs(unit.hlsl, each.name == name and each.parameters or {}, inputs, {})
  end
  for _, input in ipairs(inputs) do
    local is_bound = request.bound[input.name] or request.partly_bound[input.name]
    local supplied = request.meshes and not is_bound and MESH_INPUTS[(input.semantic or ""):match "^(%u+)0?$"]
    symbols[#symbols + 1] = { name = input.name, link_name = supplied or input.name }
    symbols[#symbols + 1] = input.semantic and { name = input.semantic, link_name = supplied or input.name }
  end
  return symbols
end

return entry
