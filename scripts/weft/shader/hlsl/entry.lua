-- The function that a stage of HLSL or Slang runs.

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

return entry
