-- The format in which string.pack writes a type's scalars, with the padding between them.

---@param layout weft.Layout
---@return string
local function codes_of(layout)
  if layout.element then
    return (codes_of(layout.element) .. ("x"):rep(layout.stride - layout.element.bytes)):rep(layout.count)
  elseif not layout.members then
    return layout.scalar.code
  end
  local codes, bytes = {}, 0
  for index, member in ipairs(layout.members) do
    codes[index] = ("x"):rep(member.offset - bytes) .. codes_of(member.layout)
    bytes = member.offset + member.layout.bytes
  end
  return table.concat(codes) .. ("x"):rep(layout.bytes - bytes)
end

---@param layout weft.Layout
---@return string
return function(layout)
  return "<" .. codes_of(layout)
end
