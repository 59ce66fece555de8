-- weft.plan: a graph's schedule and memory as plain data, with no GPU.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local features = require "weft.base.features"
local fuse = require "weft.plan.fuse"
local json = require "weft.base.json"
local options = require "weft.base.options"
local prepare = require "weft.plan.prepare"

local plan = {}

---@class weft.PlanPass: weft.Origin
---@field name string
---@field kind string
---@field channel string
---@field device integer from 1
---@field reason? string why it is on that channel
---@field once boolean
---@field reads string[]
---@field writes string[]
---@field needs? string[] the features that it needs of a device
---@field after string[] the passes of this frame that it depends on
---@field size? integer[] its threads, or the size of its targets
---@field calls? integer how many draw calls a render pass makes
---@field batch integer from 0
---@field group integer passes of one group follow one barrier
---@field barriers integer
---@field start_ms number predicted
---@field cost_ms number predicted
---@field critical boolean
---@field fuses? string[] the filters before it whose work it does too
---@field own_reads? string[] what such a filter reads as it was written; `reads` has those of them all
---@field fused_into? string of one of those, among the culled
---@field declared? string its own name, where `name` tells it from a copy on an earlier device
---@field bytes? integer that an upload or a download moves
---@field link? integer the same in the passes of kind "send" and "receive" of one crossing
---@field tiled? boolean a later pass of kind "tiles" runs it, on this device's share

---@class weft.PlanBatch
---@field channel string
---@field device? integer on several
---@field passes string[]
---@field waits integer[] batches, from 0
---@field waits_previous integer[] batches of the frame before

---@class weft.PlanResource: weft.Origin
---@field name string
---@field bytes integer
---@field device? integer on several
---@field transient boolean
---@field reason? string why it is not transient
---@field heap integer
---@field offset integer
---@field first? string the pass that uses it first
---@field last? string

---@class weft.Plan
---@field format integer
---@field name string the graph's
---@field passes weft.PlanPass[] in execution order
---@field culled weft.PlanPass[] with only a name, kind, reason, reads, writes and place
---@field batches weft.PlanBatch[]
---@field resources weft.PlanResource[]
---@field memory table<"transient_bytes"|"unaliased_bytes"|"peak_live_bytes"|"dedicated_bytes", integer>
---@field predicted { frame_ms: number, critical_ms: number, bottleneck?: string, loads?: table[] }
---@field needs weft.Features what a device must have to run it
---@field split? string on several devices
---@field stateful boolean whether a frame depends on those before it

local list = json.list

---Puts each pass's name in the place of its index.
---@param indices any[] from 0
---@param passes weft.PlanPass[]
---@return string[] indices
local function to_names(indices, passes)
  for place = 1, #indices do
    indices[place] = passes[indices[place] + 1].name
  end
  return list(indices)
end

---@param result table from weft.core, with the culled passes among the others and passes given by index
---@return weft.Plan
local function tidy(result)
  local all = result.passes
  result.format = 1
  features.tidy(result.needs)
  result.passes = list {}
  result.culled = list {}
  for _, pass in ipairs(all) do
    local kept = pass.culled and result.culled or result.passes
    kept[#kept + 1] = pass
    pass.reads, pass.writes = list(pass.reads), list(pass.writes)
    if not pass.culled then
      pass.device = 1
      pass.after = to_names(pass.after, all)
    end
    pass.culled = nil
  end
  for _, batch in ipairs(list(result.batches)) do
    batch.passes = to_names(batch.passes, all)
    batch.waits = list(batch.waits)
    batch.waits_previous = list(batch.waits_previous)
  end
  for _, resource in ipairs(list(result.resources)) do
    resource.first = (all[resource.first + 1] or {}).name
    resource.last = (all[resource.last + 1] or {}).name
  end
  return result
end

---@param whole weft.Plan
---@param build weft.Build
local function count_calls(whole, build)
  local counts = {}
  for _, record in ipairs(build.passes.list) do
    counts[record.name] = record.draws and #record.draws
  end
  for _, pass in ipairs(whole.passes) do
    pass.calls = counts[pass.declared or pass.name]
  end
end

---The plans of all the devices, as one.
---@param build weft.Build
---@param count integer
---@param share fun(device: integer): weft.core.PlanData devices count from 0
---@return weft.Plan
function plan.gather(build, count, share)
  local shares = {}
  for device = 1, count do
    shares[device] = tidy(share(device - 1))
  end
  local whole = count > 1 and require "weft.plan.split.merge"(shares) or shares[1]
  whole.culled = count > 1 and tidy(diagnostic.check(core.plan(build.native, {}))).culled or whole.culled
  fuse.annotate(whole, build)
  count_calls(whole, build)
  return whole
end

---@param build weft.Build a finished one
---@param settings weft.Settings
---@return weft.Plan
function plan.of_build(build, settings)
  return plan.gather(build, settings.device_count, function(device)
    local result, problem = core.plan(build.native, settings, device)
    return result or error(diagnostic.new(problem, build.graph.origin))
  end)
end

---@param load weft.core.DeviceLoad
---@return string
local function name_of_load(load)
  return ("device %d's %s"):format(load.device + 1, load.part)
end

---The plan with the times of described devices, and what holds a frame up.
---@param build weft.Build a finished one
---@param settings weft.Settings
---@param rates? weft.DeviceRates[] by default those of libweft's usual device
---@return weft.Plan
local function predicted_plan(build, settings, rates)
  local in_flight = settings.frames_in_flight or build.graph.pacing.frames_in_flight
  local prediction, problem = core.predict(build.native, settings, rates, in_flight)
  if not prediction then
    error(diagnostic.new(problem, build.graph.origin))
  end
  local result = plan.gather(build, #prediction.plans, function(device)
    return prediction.plans[device + 1]
  end)
  local loads = {}
  for index, load in ipairs(prediction.loads) do
    loads[index] = { name = name_of_load(load), ms = load.ms }
  end
  result.predicted = {
    frame_ms = prediction.frame_ms,
    critical_ms = prediction.critical_ms,
    bottleneck = prediction.bottleneck and name_of_load(prediction.bottleneck) or "the chain of dependencies",
    loads = loads,
  }
  return result
end

---@param graph weft.Graph
---@param given? weft.Options
---@return weft.Plan
function plan.new(graph, given)
  local settings = options.check(graph, given, "weft.plan")
  local rates = settings.profile and require "weft.plan.split.profile"(settings)
  if rates then
    settings.device_count = #rates
  end
  local build <close> = prepare.build(graph, settings)
  prepare.check_names(build)
  build:finish()
  local predicts = rates or settings.device_count > 1
  local result = predicts and predicted_plan(build, settings, rates) or plan.of_build(build, settings)
  result.name = graph.name
  return result
end

return plan
