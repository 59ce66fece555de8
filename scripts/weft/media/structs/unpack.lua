-- From the bytes of structs to Lua's tables.
local format_of = require "weft.media.structs.format"

---Makes a value of the scalars from `flat[at]` on.
---@alias weft.Assembler fun(flat: number[], at: integer): any

---@param scalar weft.ScalarType
---@return weft.Assembler
local function scalar_assembler(scalar)
  local decode = scalar.decode
  return decode and function(flat, at)
    return decode(flat[at])
  end or rawget
end

---@param assemble weft.Assembler of each element
---@param length integer
---@param step integer the scalars in each
---@return weft.Assembler
local function list_assembler(assemble, length, step)
  return function(flat, at)
    local list = {}
    for index = 1, length do
      list[index] = assemble(flat, at + (index - 1) * step)
    end
    return list
  end
end

---A matrix is one flat list, as those of weft.math are.
---@param layout weft.Layout
---@return weft.Assembler
local function assembler_of(layout)
  if layout.is_matrix then
    return list_assembler(scalar_assembler(layout.scalar), layout.scalar_count, 1)
  elseif layout.element then
    return list_assembler(assembler_of(layout.element), layout.count, layout.element.scalar_count)
  end
  local members = layout.members
  if not members then
    return scalar_assembler(layout.scalar)
  end
  local assemblers = {}
  for index, member in ipairs(members) do
    assemblers[index] = assembler_of(member.layout)
  end
  return function(flat, at)
    local value = {}
    for index = 1, #members do
      value[members[index].name] = assemblers[index](flat, at)
      at = at + members[index].layout.scalar_count
    end
    return value
  end
end

---@param layout weft.Layout of a struct
---@param bytes string
---@param count integer of the elements to take
---@return table[]
return function(layout, bytes, count)
  local assemble, format, elements = assembler_of(layout), format_of(layout), {}
  for index = 1, count do
    elements[index] = assemble({ format:unpack(bytes, 1 + (index - 1) * layout.bytes) }, 1)
  end
  return elements
end
