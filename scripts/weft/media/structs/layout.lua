-- GLSL's types, laid out by the rules of std430.
local scalars = require "weft.media.structs.scalars"

local layout = {}

---A scalar, a list or a struct. A vector is a list of scalars, and a matrix one of columns.
---@class weft.Layout
---@field bytes integer
---@field alignment integer
---@field scalar_count integer
---@field scalar? weft.ScalarType of all that it holds, unless that is a struct
---@field element? weft.Layout of a list, as are the next three
---@field count? integer
---@field stride? integer
---@field is_matrix? boolean
---@field members? weft.Member[] of a struct

---@class weft.Member
---@field name string
---@field layout weft.Layout
---@field offset? integer

---@param bytes integer
---@param alignment integer
---@return integer
local function round_up(bytes, alignment)
  return (bytes + alignment - 1) // alignment * alignment
end

---@param element weft.Layout
---@param count integer
---@return weft.Layout
function layout.array(element, count)
  local stride = round_up(element.bytes, element.alignment)
  return {
    bytes = stride * count,
    alignment = element.alignment,
    scalar_count = element.scalar_count * count,
    scalar = element.scalar,
    element = element,
    count = count,
    stride = stride,
  }
end

---@param members weft.Member[] which gain their offsets
---@return weft.Layout
function layout.struct(members)
  local bytes, alignment, scalar_count = 0, 1, 0
  for _, member in ipairs(members) do
    member.offset = round_up(bytes, member.layout.alignment)
    bytes = member.offset + member.layout.bytes
    alignment = math.max(alignment, member.layout.alignment)
    scalar_count = scalar_count + member.layout.scalar_count
  end
  return {
    bytes = round_up(bytes, alignment),
    alignment = alignment,
    scalar_count = scalar_count,
    members = members,
  }
end

---@type table<string, weft.Layout>
layout.BUILT_IN = {}

---@param prefix string
---@param column weft.Layout
local function add_matrices(prefix, column)
  for columns = 2, 4 do
    local matrix = layout.array(column, columns)
    matrix.is_matrix = true
    layout.BUILT_IN[("%smat%dx%d"):format(prefix, columns, column.count)] = matrix
    if columns == column.count then
      layout.BUILT_IN[("%smat%d"):format(prefix, columns)] = matrix
    end
  end
end

for _, row in ipairs(scalars.ALL) do
  local scalar, name, prefix = table.unpack(row)
  local single = { bytes = scalar.bytes, alignment = scalar.bytes, scalar_count = 1, scalar = scalar }
  layout.BUILT_IN[name] = single
  for count = 2, 4 do
    local vector = layout.array(single, count)
    vector.alignment = scalar.bytes * (count == 2 and 2 or 4)
    layout.BUILT_IN[("%svec%d"):format(prefix, count)] = vector
    if row.has_matrices then
      add_matrices(prefix, vector)
    end
  end
end

return layout
