-- Assertions on a plan. Each also takes a graph or its path, which it plans with the default options.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local golden = require "weft.spec.golden"
local paths = require "weft.base.paths"
local suggest = require "weft.base.suggest"
local weft = require "weft"

---@type table<string, weft.Assertion>
local assertions = {}

---@param value any
---@return weft.Plan
local function plan_of(value)
  return type(value) == "table" and value.batches and value or weft.plan(value)
end

---A name that is not there is a mistake in the spec, even under a negation.
---@param noun string
---@param name string
---@param ... table[]
---@return table
local function find(noun, name, ...)
  local names = {}
  for _, list in ipairs { ... } do
    for _, item in ipairs(list) do
      if item.name == name then
        return item
      end
      names[#names + 1] = item.name
    end
  end
  error(diagnostic.new {
    code = "bad-value",
    message = ("the plan has no %s %s; %s"):format(noun, expect.show(name), suggest.remedy(name, names)),
  })
end

---@param plan weft.Plan
---@param name string
---@return weft.PlanPass
local function doer(plan, name)
  local pass = find("pass", name, plan.passes, plan.culled)
  return pass.fused_into and find("pass", pass.fused_into, plan.passes) or pass
end

---@param plan weft.Plan
---@param name string
---@return weft.PlanPass
local function running(plan, name)
  local pass = doer(plan, name)
  if not pass.channel then
    diagnostic.raise("bad-value", 'pass "%s" is culled: %s', name, pass.reason)
  end
  return pass
end

---Whether the schedule holds `later` back until `earlier` is done.
---@param plan weft.Plan
---@param earlier weft.PlanPass
---@param later weft.PlanPass
---@return boolean
local function precedes(plan, earlier, later)
  if earlier.channel == later.channel and earlier.device == later.device then
    return earlier.group < later.group
  end
  local follows = {}
  local channels = {}
  for index = earlier.batch, later.batch do
    local batch = plan.batches[index + 1]
    local lane = batch.channel .. (batch.device or "")
    follows[index] = index == earlier.batch or channels[lane]
    for _, awaited in ipairs(batch.waits) do
      follows[index] = follows[index] or follows[awaited]
    end
    channels[lane] = follows[index]
  end
  return follows[later.batch] or false
end

---@param plan weft.Plan
---@param first string
---@param second string
---@return "before"|"after"|"beside" order
---@return string words
local function order_of(plan, first, second)
  local a, b = running(plan, first), running(plan, second)
  local order = precedes(plan, a, b) and "before" or precedes(plan, b, a) and "after" or "beside"
  for _, name in ipairs(a == b and first ~= second and a.fuses or {}) do
    order = order == "beside" and (name == first and "before" or name == second and "after") or order
  end
  return order, ('"%s" (on %s) runs %s "%s" (on %s)'):format(first, a.channel, order, second, b.channel)
end

---@param negated boolean
---@param claim string
---@param fact string
---@return string
local function expected(negated, claim, fact)
  return ("Expected %s, but %s"):format(claim:gsub("\0", negated and "not to" or "to"), fact)
end

function assertions.runs_before(negated, plan, first, second)
  local order, fact = order_of(plan_of(plan), first, second)
  return order == "before", expected(negated, ('"%s" \0 run before "%s"'):format(first, second), fact)
end

function assertions.can_overlap(negated, plan, first, second)
  local order, fact = order_of(plan_of(plan), first, second)
  return order == "beside", expected(negated, ('"%s" \0 overlap "%s"'):format(first, second), fact)
end

local check_channel = expect.one_of(require("weft.core").names.channel)

function assertions.on_channel(negated, plan, name, channel)
  local pass = running(plan_of(plan), name)
  local claim = ('"%s" \0 be on %s'):format(name, check_channel(channel, "the channel", "assert.on_channel"))
  return pass.channel == channel,
    expected(negated, claim, ("it is on %s: %s"):format(pass.channel, pass.reason))
end

function assertions.culled(negated, plan, name)
  local pass = doer(plan_of(plan), name)
  local fact = pass.channel and "it runs, on " .. pass.channel or "it is: " .. pass.reason
  return not pass.channel, expected(negated, ('"%s" \0 be culled'):format(name), fact)
end

---@param resource weft.PlanResource
---@return string
local function whereabouts(resource)
  if not resource.transient then
    return ('"%s" has memory of its own, as %s'):format(resource.name, resource.reason)
  end
  local words = '"%s" has bytes %d to %d of heap %d from "%s" to "%s"'
  local last = resource.offset + resource.bytes
  return words:format(resource.name, resource.offset, last, resource.heap, resource.first, resource.last)
end

---@param plan weft.Plan
---@param name string
---@return boolean whether it is an image between fused filters
local function is_never_stored(plan, name)
  for _, pass in ipairs(plan.culled) do
    if pass.fused_into and pass.writes[1] == name then
      return true
    end
  end
  return false
end

-- An image that is never stored neither costs memory nor can be overwritten, which is all that a spec can be
-- after. So it satisfies this assertion and its negation alike.
function assertions.share_memory(negated, plan, first, second)
  plan = plan_of(plan)
  local stored = {}
  for _, name in ipairs { first, second } do
    stored[#stored + 1] = not is_never_stored(plan, name) and find("resource", name, plan.resources) or nil
  end
  if #stored < 2 then
    return not negated, ""
  end
  local a, b = stored[1], stored[2]
  local claim = ('"%s" and "%s" \0 share memory'):format(first, second)
  return a.heap == b.heap and a.offset < b.offset + b.bytes and b.offset < a.offset + a.bytes,
    expected(negated, claim, whereabouts(a) .. ", and " .. whereabouts(b))
end

function assertions.fits_memory(negated, plan, bytes)
  plan = plan_of(plan)
  local total = plan.memory.transient_bytes + plan.memory.dedicated_bytes
  local largest = { name = "", bytes = 0 }
  for _, resource in ipairs(plan.resources) do
    largest = resource.bytes > largest.bytes and resource or largest
  end
  local claim = ("the plan \0 fit in %.0f bytes"):format(
    expect.number(bytes, "the budget", "assert.fits_memory")
  )
  local fact = ('it takes %d (%.1f MiB); the largest resource is "%s", at %d'):format(
    total,
    total / (1 << 20),
    largest.name,
    largest.bytes
  )
  return total <= bytes, expected(negated, claim, fact)
end

---What a snapshot holds: no times and no line numbers, so that only a change of schedule or memory shows.
---@param plan weft.Plan
---@return string[]
local function snapshot_of(plan)
  local lines = { "weft plan snapshot 1" }
  local batch
  local function add(format, ...)
    lines[#lines + 1] = format:format(...):gsub("%c", "?")
  end
  for _, pass in ipairs(plan.passes) do
    if pass.batch ~= batch then
      batch = pass.batch
      local waits = plan.batches[batch + 1].waits
      local before = plan.batches[batch + 1].waits_previous
      add(
        "batch %d on %s, waits [%s], waits_previous [%s]",
        batch,
        pass.channel,
        table.concat(waits, " "),
        table.concat(before, " ")
      )
    end
    add(
      "  %s %s: [%s] -> [%s]",
      pass.kind,
      pass.name,
      table.concat(pass.reads, ", "),
      table.concat(pass.writes, ", ")
    )
  end
  for _, pass in ipairs(plan.culled) do
    add(pass.fused_into and "fused %s" or "culled %s", pass.name)
  end
  for _, resource in ipairs(plan.resources) do
    local place = resource.transient and ("heap %d at %d"):format(resource.heap, resource.offset)
      or "dedicated"
    add("resource %s: %d bytes, %s", resource.name, resource.bytes, place)
  end
  return lines
end

---The snapshots of release 0.1 call a fused filter culled.
---@param actual string
---@param stored? string
---@return boolean
local function is_same_line(actual, stored)
  local trimmed = (stored or ""):match "^.*%S"
  return trimmed == actual or trimmed == actual:gsub("^fused ", "culled ")
end

function assertions.matches_snapshot(negated, plan, given)
  local lines = snapshot_of(plan_of(plan))
  local file = golden.new(given, negated, "snapshot")
  local stored = paths.lines(file.path)
  local line = 1
  while lines[line] and is_same_line(lines[line], stored[line]) do
    line = line + 1
  end
  local same = not lines[line] and not table.concat(stored, "", line):find "%S"
  local function write(path)
    diagnostic.check(require("weft.core").write(path, table.concat(lines, "\n") .. "\n"))
  end
  if file:settle(same, write) then
    return true, ('Expected the plan not to match "%s", but it does'):format(file.path)
  end
  local message = 'Expected the plan to match "%s", but line %d differs:\n  stored: %s\n  actual: %s\n%s'
  return false,
    message:format(file.path, line, stored[line] or "(nothing)", lines[line] or "(nothing)", file:advice())
end

return assertions
