-- Which files the shader, and each entry of its tables, may include.

---By the number of the shader or an entry, the numbers of its own file and of all that this leads to.
---@alias weft.glsl.Inclusions table<integer, true>[]

---@param gathered weft.glsl.Gathered
---@return weft.glsl.Inclusions
local function inclusions(gathered)
  local all = {}
  for root = 1, 1 + gathered.entry_count do
    local included, queue = { [root] = true }, { root }
    for _, number in ipairs(queue) do
      for _, directive in ipairs(gathered.files[number].directives) do
        local target = gathered.targets[directive]
        if type(target) == "number" and not included[target] then
          included[target] = true
          table.insert(queue, target)
        end
      end
    end
    all[root] = included
  end
  return all
end

return inclusions
