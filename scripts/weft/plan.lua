-- weft.plan: a graph's schedule and memory as plain data, with no GPU.
local core = require "weft.core"
local declare = require "weft.declare"
local diagnostic = require "weft.diagnostic"
local loader = require "weft.loader"
local options = require "weft.options"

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
---@field after string[] the passes of this frame that it depends on
---@field size? integer[] its threads, or the size of its targets
---@field batch integer from 0
---@field group integer passes of one group follow one barrier
---@field barriers integer
---@field start_ms number predicted
---@field cost_ms number predicted
---@field critical boolean

---@class weft.PlanBatch
---@field channel string
---@field passes string[]
---@field waits integer[] batches, from 0
---@field waits_previous integer[] batches of the frame before

---@class weft.PlanResource: weft.Origin
---@field name string
---@field bytes integer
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
---@field predicted { frame_ms: number, critical_ms: number }
---@field stateful boolean whether a frame depends on those before it

local LIST = { __jsontype = "array" }

---Marks a table as a list, which JSON cannot otherwise tell when it is empty.
---@generic T: table
---@param items T
---@return T
function plan.list(items)
  return setmetatable(items, LIST)
end

local list = plan.list

---@param indices integer[] from 0
---@param passes weft.PlanPass[]
---@return string[]
local function names_of(indices, passes)
  local names = list {}
  for place, index in ipairs(indices) do
    names[place] = passes[index + 1].name
  end
  return names
end

---@param result table from weft.core, with the culled passes among the others and passes given by index
---@return weft.Plan
function plan.tidy(result)
  local all = result.passes
  result.format, result.passes, result.culled = 1, list {}, list {}
  for _, pass in ipairs(all) do
    table.insert(pass.culled and result.culled or result.passes, pass)
    pass.reads, pass.writes = list(pass.reads), list(pass.writes)
    if not pass.culled then
      pass.device, pass.after = 1, names_of(pass.after, all)
    end
    pass.culled = nil
  end
  for _, batch in ipairs(list(result.batches)) do
    batch.passes = names_of(batch.passes, all)
    batch.waits, batch.waits_previous = list(batch.waits), list(batch.waits_previous)
  end
  for _, resource in ipairs(list(result.resources)) do
    resource.first, resource.last = (all[resource.first + 1] or {}).name, (all[resource.last + 1] or {}).name
  end
  return result
end

---@param graph weft.Graph|string
---@param given? weft.Options
---@return weft.Plan
function plan.new(graph, given)
  graph = loader.graph_of(graph, "weft.plan")
  local settings = options.check(graph, given, "weft.plan")
  local build <close> = declare.build(graph, settings)
  options.check_names(settings, build)
  build:finish()
  local result, problem = core.plan(build.native, settings)
  if not result then
    error(diagnostic.new(problem, graph.origin))
  end
  result.name = graph.name
  return plan.tidy(result)
end

return plan
