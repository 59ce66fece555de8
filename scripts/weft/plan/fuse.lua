-- Fusion, as a build asks for it and as a plan shows it. libweft finds the chains, from the compiled shaders.
local json = require "weft.base.json"

local fuse = {}

---A chain is passes in a row, so the upload of a `data` function would part the filters on either side of it.
---@param build weft.Build
local function clear_the_way(build)
  local uploads = {}
  for index, filler in ipairs(build.fillers) do
    uploads[index] = filler.upload
  end
  if uploads[1] then
    build:move_to_front(uploads)
  end
end

---Lets a build that is not yet finished be fused, unless its graph or its settings say otherwise.
---@param build weft.Build
function fuse.allow(build)
  if build.graph.fuse ~= false and not (build.settings.serial or build.settings.unfused) then
    clear_the_way(build)
    build.journal:declare "fuse"
  end
end

---By name, the record of the pass that does the work of each that is fused away.
---@param build weft.Build
---@return table<string, weft.PassRecord>
local function fused_passes(build)
  build:finish()
  local records, by_id, into = build.passes.list, {}, {}
  -- A pass is fused into a later one.
  for index = #records, 1, -1 do
    local record = records[index]
    by_id[record.id] = record
    into[record.name] = by_id[build.native:fused_into(record.id)]
  end
  return into
end

---What the last filter of a chain reads as it was written. The plan gives it the reads of the whole chain.
---@param record weft.PassRecord
---@param last weft.PlanPass
---@param members weft.PlanPass[] the others
---@return string[]
local function own_reads(record, last, members)
  local bound, reads = {}, json.list {}
  for _, bind in ipairs(record.binds) do
    if bind.view and bind.name ~= "weft_target" then
      bound[bind.view.name .. (bind.view.is_previous and ".previous" or "")] = true
    end
  end
  for _, member in ipairs(members) do
    reads[#reads + 1] = bound[member.writes[1]] and member.writes[1] or nil
  end
  for _, name in ipairs(last.reads) do
    reads[#reads + 1] = bound[name] and name or nil
  end
  return reads
end

---@param last weft.PlanPass
---@param members weft.PlanPass[]
local function join(last, members)
  last.fuses = json.list {}
  local reason = ('it is fused into "%s"'):format(last.name)
  for index, member in ipairs(members) do
    member.fused_into = last.name
    member.reason = reason
    last.fuses[index] = member.name
  end
end

---Says of each culled pass that was fused where its work is done, and the other way round. A chain whose
---last filter is culled does no work, so its members stay merely culled.
---@param plan weft.Plan
---@param build weft.Build
function fuse.annotate(plan, build)
  if not plan.culled[1] then
    return
  end
  local fused, chains, records = fused_passes(build), {}, {}
  for _, pass in ipairs(plan.culled) do
    local last = fused[pass.name]
    if last then
      local members = chains[last.name] or {}
      members[#members + 1] = pass
      chains[last.name], records[last.name] = members, last
    end
  end
  for _, list in ipairs { plan.passes, plan.culled } do
    for _, pass in ipairs(list) do
      local members = chains[pass.name]
      if members then
        pass.own_reads = own_reads(records[pass.name], pass, members)
      end
      if members and list == plan.passes then
        join(pass, members)
      end
    end
  end
end

return fuse
