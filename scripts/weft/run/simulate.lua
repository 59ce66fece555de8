-- weft.simulate: the real pacer and governor on a virtual clock, with no GPU.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local locale = require "weft.base.locale"
local policy = require "weft.base.policy"

---@class weft.Simulation
---@field frames? integer default 600
---@field refresh? number default 60
---@field cost? number|fun(index: integer, state: weft.ThermalState, scale: number): number milliseconds
---@field heat? fun(seconds: number): weft.ThermalState what the sensors say

---@class weft.SimulatedFrame
---@field time number when it appeared
---@field refreshes integer for which it stayed
---@field state weft.ThermalState
---@field fps number
---@field scale number
---@field missed boolean it came after its refresh
---@field uneven boolean

local milliseconds = expect.that("a number of milliseconds, 0 or more", function(value)
  return type(value) == "number" and value >= 0 and value < math.huge
end)

local simulation_options = expect.options {
  frames = expect.integer(1, 10000000),
  refresh = expect.positive,
  cost = function(value, key, owner)
    return type(value) == "function" and value or milliseconds(value, key, owner)
  end,
  heat = expect.callback,
}

---@param graph weft.Graph
---@param given? weft.Simulation
---@return weft.SimulatedFrame[]
return function(graph, given)
  local options = simulation_options(given, "weft.simulate")
  local frames = {}
  local pacer <close> = diagnostic.check(core.pacer(options.refresh or 60))
  local governor <close> = diagnostic.check(core.governor(graph.pacing.scale or {}))
  local count = options.frames or 600
  local done = 0
  local earlier = 0
  local scale = policy.first_scale(graph)
  local time = 0
  -- One frame more tells how long the last one stayed.
  for index = 0, count do
    local sensed = options.heat and diagnostic.call(locale.call_as_host, options.heat, done) or "nominal"
    local state = governor:state(done, policy.check_state(sensed, "what heat returns", "weft.simulate"))
    local rules = policy.in_state(graph, state)
    local asked = math.min(index, count - 1)
    local cost = type(options.cost) == "function"
      and diagnostic.call(locale.call_as_host, options.cost, asked, state, rules.scale * scale)
    cost = milliseconds(cost or options.cost or 0, "the cost", "weft.simulate") / 1000
    local at = policy.present_at(
      graph,
      { index = index, number = index, time = time, delta = 1 / rules.fps, fps = rules.fps, headroom = 1 }
    )
    -- A frame starts when the GPU is free, the frame two back has appeared, and the pacer lets it.
    done = math.max(done, earlier, pacer:start(rules.rate, at or 0)) + cost
    local shown = pacer:show(at or 0, done, cost)
    if index > 0 then
      local before = frames[index]
      before.refreshes = shown.refreshes
      before.uneven = shown.uneven
      earlier = before.time
    end
    frames[index + 1] = {
      time = shown.time,
      state = state,
      fps = 1 / shown.interval,
      scale = rules.scale * scale,
      missed = shown.missed,
    }
    scale = governor:scale(done, scale, cost, policy.budget(rules, options.refresh or 60))
    time = time + shown.interval
  end
  frames[count + 1] = nil
  return frames
end
