-- Fusion, as a build asks for it and as a plan shows it. libweft finds the chains, from the compiled shaders.
local json = require "weft.base.json"

local fuse = {}

---Lets a build that is not yet finished be fused, unless its graph or its settings say otherwise.
---@param build weft.Build
function fuse.allow(build)
  if build.graph.fuse ~= false and not (build.settings.serial or build.settings.unfused) then
    build.journal:declare "fuse"
  end
end

---By name, the pass that does the work of each that is fused away.
---@param build weft.Build
---@return table<string, string>
local function fused_passes(build)
  build:finish()
  local names, into = {}, {}
  for _, record in ipairs(build.passes.list) do
    names[record.id] = record.name
  end
  for _, record in ipairs(build.passes.list) do
    into[record.name] = names[build.native:fused_into(record.id)]
  end
  return into
end

---Says of each culled pass that was fused where its work is done, and the other way round.
---@param plan weft.Plan
---@param build weft.Build
function fuse.annotate(plan, build)
  if not plan.culled[1] then
    return
  end
  local fused, named = fused_passes(build), {}
  for _, pass in ipairs(plan.passes) do
    named[pass.name] = pass
  end
  for _, pass in ipairs(plan.culled) do
    local into = named[fused[pass.name]]
    if into then
      pass.fused_into = into.name
      pass.reason = ('it is fused into "%s"'):format(into.name)
      into.fuses = into.fuses or json.list {}
      table.insert(into.fuses, pass.name)
    end
  end
end

return fuse
