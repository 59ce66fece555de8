-- What `weft inspect` shows, as plain data.
local Driver = require "weft.run.driver"
local core = require "weft.core"
local describe = require "weft.inspect.describe"
local diagnostic = require "weft.base.diagnostic"
local findings = require "weft.inspect.findings"
local measure = require "weft.inspect.measure"
local options = require "weft.base.options"
local params = require "weft.base.params"
local plan = require "weft.plan"
local policy = require "weft.base.policy"
local prepare = require "weft.plan.prepare"
local thumbnails = require "weft.inspect.thumbnails"

local inspect = {}

---One thermal state.
---@class weft.Inspected
---@field name string
---@field scale number
---@field fps number
---@field passes weft.InspectedPass[] in execution order, and then the culled ones
---@field edges { from: string, to: string, kind: "data"|"order"|"event"|"previous", label: string }[]
---@field resources weft.PlanResource[]
---@field memory table<string, integer>
---@field frame_ms number
---@field measured? weft.Measured nil if the times are the cost model's
---@field atlas? string the thumbnails, as a data URL
---@field atlas_side? integer
---@field findings { text: string, pass?: string, warning?: boolean }[]

---@param graph weft.Graph
---@param settings weft.Settings
---@param is_first boolean whether this is the state that was asked for
---@return weft.Inspected
local function predicted(graph, settings, is_first)
  local build <close> = prepare.build(graph, settings)
  if is_first then
    prepare.check_names(build)
  end
  build:finish()
  return describe(build, plan.of_build(build, settings))
end

---The plans that a run's devices have made for themselves.
---@param driver weft.Driver
---@return weft.Plan
local function plan_of(driver)
  local build <close> = driver.build:copy()
  return plan.gather(build, driver.wanted.device_count, function(device)
    return driver:open():plan(device)
  end)
end

---Thumbnails change the plan, so they come from a second run.
---@param graph weft.Graph
---@param settings weft.Settings
---@param frames integer
---@return weft.Inspected
local function observed(graph, settings, frames)
  local timed = params.merge(
    settings,
    { trace = diagnostic.check(core.trace()), frames_in_flight = not settings.refresh and 1 or nil }
  )
  local driver <close> = Driver.new(graph, timed, true)
  driver:signal_all()
  for _ = 1, frames do
    driver.frames:submit { outputs = true }
  end
  driver.frames:finish()
  local state = describe(driver.build, plan_of(driver))
  measure.apply(state, timed.trace, driver:open():stats())
  driver:close()
  thumbnails.apply(state, graph, settings, frames)
  return state
end

---@param graph weft.Graph
---@param given weft.Options
---@param frames? integer to run in each state; with none, no GPU is used
---@return table
function inspect.gather(graph, given, frames)
  local settings = options.check(graph, given, "weft inspect")
  local report = { format = 1, name = graph.name, first_state = settings.thermal, states = {} }
  for _, name in ipairs(policy.STATES) do
    if name == "nominal" or name == settings.thermal or graph.thermal[name] then
      local own = params.merge(settings, { thermal = name, pinned = true })
      local state = frames and observed(graph, own, frames) or predicted(graph, own, name == settings.thermal)
      local rules = policy.in_state(graph, name)
      state.name = name
      state.scale = rules.scale
      state.fps = rules.fps
      measure.mark_critical(state)
      state.findings = findings(state, report.states[1])
      table.insert(report.states, state)
    end
  end
  return report
end

return inspect
