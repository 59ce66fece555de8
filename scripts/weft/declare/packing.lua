-- A typed buffer is laid out as std430, while HLSL starts a vector wherever it fits within 16 bytes. So the
-- same members can mean other bytes on each side.
local place = require "weft.shader.place"

local packing = {}

local TRIPLES = { float3 = true, int3 = true, uint3 = true }

---@param member weft.Member
---@param before weft.Member
---@return boolean whether HLSL would put it in the padding after the one before
local function fits_earlier(member, before)
  local layout, ending = member.layout, before.offset + before.layout.bytes
  local is_vector = layout.element and layout.alignment > layout.element.alignment
  return is_vector and ending < member.offset and ending % 16 + layout.bytes <= 16 or false
end

---@param declarations weft.hlsl.Declaration[] a struct's members in HLSL
---@param members weft.Member[] those of the typed buffer
---@return weft.hlsl.Variable? the first that follows the same member on both sides, at another offset
local function misplaced(declarations, members)
  local packed_after, last = {}, nil
  for index = 2, #members do
    local member, before = members[index], members[index - 1]
    packed_after[member.name] = fits_earlier(member, before) and before.name or nil
  end
  for _, declaration in ipairs(declarations) do
    for _, variable in ipairs(declaration.variables) do
      if last and packed_after[variable.name] == last then
        return variable
      end
      last = variable.name
    end
  end
end

---@param shader weft.hlsl.Shader
---@param name string
---@return string? type of the elements of the structured buffer of that name
---@return weft.hlsl.Variable?
local function element_of(shader, name)
  for _, global in ipairs(shader.globals) do
    local element = global.type:match "StructuredBuffer ?< ?([%w_]+)"
    for _, variable in ipairs(element and global.variables or {}) do
      if variable.name == name then
        return element, variable
      end
    end
  end
end

---Direct3D's own compilers leave no gap after a vector of three, and those for Vulkan do.
---@param shader weft.hlsl.Shader
---@param element string
---@return boolean whether it is or has such a vector, so that its stride is a multiple of 16
local function has_triple(shader, element)
  for _, member in ipairs(shader.structs[element] or { { type = element } }) do
    if TRIPLES[member.type] then
      return true
    end
  end
  return false
end

---@param shader weft.hlsl.Shader
---@param name string
---@param desc weft.ResourceDesc of the buffer that is bound to it
---@return weft.core.Problem?
local function objection(shader, name, desc)
  local element, buffer = element_of(shader, name)
  if not element then
    return nil
  end
  -- The planner compares the strides of two structs.
  local length = not (desc.stride and shader.structs[element]) and (desc.stride or desc.bytes)
  if length and length % 16 ~= 0 and has_triple(shader, element) then
    local message = 'in Vulkan each %s of "%s" is padded to a multiple of 16 bytes, and its buffer '
      .. "is not; pad its data, or declare floats in place of a vector of three"
    return place.warning(buffer --[[@as weft.glsl.Place]], "type-mismatch", message, element, name)
  end
  local members = shader.language == "hlsl" and desc.layout and desc.layout.members
  local variable = members and misplaced(shader.structs[element] or {}, members)
  local message = 'HLSL packs "%s" closer than the buffer bound to "%s" does; put it first, or pad before it'
  return variable and place.warning(variable, "type-mismatch", message, variable.name, name) or nil
end

---@param build weft.Build
---@param shader weft.hlsl.Shader
---@param lists weft.Bind[][]
function packing.warn(build, shader, lists)
  for _, list in ipairs(lists) do
    for _, bind in ipairs(list) do
      local is_buffer = bind.view and not bind.view.format
      local warning = is_buffer and objection(shader, bind.root, bind.view.resource.desc)
      if warning then
        build:add_warning(warning)
      end
    end
  end
end

return packing
