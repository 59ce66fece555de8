-- A typed buffer is laid out as std430, while HLSL starts a vector wherever it fits within 16 bytes. So the
-- same members can mean other bytes on each side.
local place = require "weft.shader.place"

local packing = {}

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
---@return weft.hlsl.Declaration[] the members of the struct that a structured buffer of that name holds
local function members_of(shader, name)
  for _, global in ipairs(shader.globals) do
    local struct = shader.structs[global.type:match "StructuredBuffer ?< ?([%w_]+)"]
    for _, variable in ipairs(struct and global.variables or {}) do
      if variable.name == name then
        return struct
      end
    end
  end
  return {}
end

---@param build weft.Build
---@param shader weft.hlsl.Shader
---@param lists weft.Bind[][]
function packing.warn(build, shader, lists)
  for _, list in ipairs(shader.language == "hlsl" and lists or {}) do
    for _, bind in ipairs(list) do
      local layout = bind.view and bind.view.resource.desc.layout
      local variable = layout and layout.members and misplaced(members_of(shader, bind.root), layout.members)
      if variable then
        local message =
          'HLSL packs "%s" closer than the buffer bound to "%s" does; put it first, or pad before it'
        build:add_warning(place.warning(variable, "type-mismatch", message, variable.name, bind.root))
      end
    end
  end
end

return packing
