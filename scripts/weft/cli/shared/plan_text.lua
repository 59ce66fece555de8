-- A plan as tables for people to read.

local features_text = require "weft.cli.shared.features_text"
local text = require "weft.base.text"

local WRAP = 100

---@param ms number
---@return string
local function time(ms)
  return ("%.3f"):format(ms)
end

---@param index integer from 0
---@param batch weft.PlanBatch
---@return string
local function batch_heading(index, batch)
  local waits = {}
  if batch.waits[1] then
    waits[#waits + 1] = table.concat(batch.waits, ", ")
  end
  if batch.waits_previous[1] then
    waits[#waits + 1] = table.concat(batch.waits_previous, ", ") .. " of the frame before"
  end
  local clause = waits[1] and ", waits for batch " .. table.concat(waits, " and for ") or ""
  return ("Batch %d on %s%s%s"):format(
    index,
    batch.channel,
    batch.device and " of device " .. batch.device or "",
    clause
  )
end

---@param plan weft.Plan
---@return string
local function schedule(plan)
  local members = {}
  for _, pass in ipairs(plan.passes) do
    members[pass.batch] = members[pass.batch] or {}
    table.insert(members[pass.batch], pass)
  end
  ---@type (string|string[])[]
  local rows = { { "  pass", "kind", "start ms", "cost ms", "why this channel" } }
  for index, batch in ipairs(plan.batches) do
    rows[#rows + 1] = batch_heading(index - 1, batch)
    local reason
    for _, pass in ipairs(members[index - 1] or {}) do
      local why = pass.reason == reason and '"' or pass.reason or ""
      local kind = pass.kind
        .. (pass.once and ", once" or pass.tiled and ", tiled" or "")
        .. ((pass.calls or 1) > 1 and (", %d calls"):format(pass.calls) or "")
        .. (pass.fuses and ", fusing " .. #pass.fuses + 1 or "")
      rows[#rows + 1] = { "  " .. pass.name, kind, time(pass.start_ms), time(pass.cost_ms), why }
      reason = pass.reason
    end
  end
  return text.columns("llrrl", rows)
end

---The passes that the schedule lacks for one reason.
---@param plan weft.Plan
---@param heading "Fused"|"Culled"
---@return string? section nil if there are none
local function unscheduled(plan, heading)
  ---@type (string|string[])[]
  local rows = { heading }
  for _, pass in ipairs(plan.culled) do
    if heading == (pass.fused_into and "Fused" or "Culled") then
      rows[#rows + 1] = { "  " .. pass.name, pass.file and pass.file .. ":" .. pass.line or "", pass.reason }
    end
  end
  return rows[2] and text.columns("lll", rows)
end

---A pass that runs once costs a steady frame nothing.
---@param plan weft.Plan
---@return string
local function channel_loads(plan)
  local order = {}
  local busy = {}
  local frame_ms = plan.predicted.frame_ms
  for _, pass in ipairs(plan.predicted.loads or plan.passes) do
    local name = pass.channel or pass.name
    order[#order + 1] = not busy[name] and name or nil
    busy[name] = (busy[name] or 0) + (pass.ms or pass.once and 0 or pass.cost_ms)
  end
  local limit = plan.predicted.bottleneck and ", held up by " .. plan.predicted.bottleneck or ""
  ---@type (string|string[])[]
  local rows = { ("Predicted frame: %s ms%s"):format(time(frame_ms), limit) }
  for _, channel in ipairs(order) do
    local share = frame_ms > 0 and 100 * busy[channel] / frame_ms or 0
    rows[#rows + 1] = { "  " .. channel, time(busy[channel]) .. " ms", ("%.0f%% busy"):format(share) }
  end
  return text.columns("lrr", rows)
end

---@param plan weft.Plan
---@return string
local function critical_path(plan)
  local rows = { ("Critical path: %s ms"):format(time(plan.predicted.critical_ms)), " " }
  local separator = " "
  for _, pass in ipairs(plan.passes) do
    if pass.critical then
      if separator ~= " " and #rows[#rows] + #pass.name > WRAP then
        rows[#rows + 1] = " "
      end
      rows[#rows] = rows[#rows] .. separator .. pass.name
      separator = " > "
    end
  end
  return text.columns("", rows)
end

---@param plan weft.Plan
---@return string
local function memory(plan)
  local sums = plan.memory
  ---@type (string|string[])[]
  local rows = {
    ("Memory: %s shared (%s unaliased, %s live at the peak), and %s dedicated"):format(
      text.bytes(sums.transient_bytes),
      text.bytes(sums.unaliased_bytes),
      text.bytes(sums.peak_live_bytes),
      text.bytes(sums.dedicated_bytes)
    ),
  }
  for _, resource in ipairs(plan.resources) do
    local place = resource.transient and ("heap %d at %s"):format(resource.heap, text.bytes(resource.offset))
      or "dedicated: " .. (resource.reason or "")
    rows[#rows + 1] = { "  " .. resource.name, text.bytes(resource.bytes), place }
  end
  return text.columns("lrl", rows)
end

---@param plan weft.Plan
---@return string? section nil if it needs nothing
local function needs(plan)
  local askers = {}
  for _, pass in ipairs(plan.passes) do
    for _, name in ipairs(pass.needs or {}) do
      askers[name] = askers[name] or {}
      table.insert(askers[name], pass.name)
    end
  end
  ---@type (string|string[])[]
  local rows = { "Needs" }
  for _, name in ipairs(plan.needs.features) do
    local passes = askers[name]
    rows[#rows + 1] =
      { "  " .. name, passes[1] .. (passes[2] and (" and %d more"):format(#passes - 1) or "") }
  end
  features_text.add_sizes(plan.needs, rows)
  return rows[2] and text.columns("ll", rows)
end

---@param plan weft.Plan
---@param measured boolean whether the costs come from a run
---@return string
return function(plan, measured)
  local sections = {
    ("%s: %s in %s%s\n%s\n"):format(
      text.plain(plan.name),
      text.count(#plan.passes, "pass", "passes"),
      text.count(#plan.batches, "batch", "batches"),
      plan.split and ", split by " .. plan.split or "",
      measured and "Costs are measured where the stats have the pass, and estimated elsewhere."
        or "Costs are estimates. For measured ones, pass --stats a file from `weft run --stats`."
    ),
    schedule(plan),
  }
  sections[#sections + 1] = unscheduled(plan, "Fused")
  sections[#sections + 1] = unscheduled(plan, "Culled")
  sections[#sections + 1] = needs(plan)
  sections[#sections + 1] = channel_loads(plan)
  sections[#sections + 1] = critical_path(plan)
  sections[#sections + 1] = memory(plan)
  return table.concat(sections, "\n")
end
