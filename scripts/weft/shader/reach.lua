-- Which files the shader, and each entry of its tables, may include.

---By the number of the shader or an entry, the numbers of its own file and of all that this leads to.
---@alias weft.glsl.Reach table<integer, true>[]

---@param gathered weft.glsl.Gathered
---@return weft.glsl.Reach
local function reach(gathered)
  local all = {}
  for root = 1, 1 + gathered.entry_count do
    local reached, queue = { [root] = true }, { root }
    for _, number in ipairs(queue) do
      for _, directive in ipairs(gathered.files[number].directives) do
        local target = gathered.targets[directive]
        if type(target) == "number" and not reached[target] then
          reached[target] = true
          table.insert(queue, target)
        end
      end
    end
    all[root] = reached
  end
  return all
end

return reach
