-- weft.check: every problem that can be found with no GPU, in every thermal state.
local collector = require "weft.base.collector"
local core = require "weft.core"
local deadline = require "weft.base.deadline"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local features = require "weft.base.features"
local findings = require "weft.plan.check.findings"
local options = require "weft.base.options"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local prepare = require "weft.plan.prepare"
local suggest = require "weft.base.suggest"
local unused_params = require "weft.plan.check.unused_params"

local check = {}

local SCRIPT_SECONDS = 10

---@class weft.CheckOptions: weft.Options
---@field all? boolean also tries each boolean and choice parameter in turn
---@field needs? weft.Features for `weft check`: it gathers what the builds need

---What sets one build apart from the first.
---@class weft.Trigger
---@field state? weft.ThermalState
---@field params? table<string, weft.ParamValue>

---@param graph weft.Graph
---@param settings weft.Settings
---@param given weft.CheckOptions
---@return weft.Trigger[]
local function triggers_of(graph, settings, given)
  local triggers = {}
  -- False stands for the state that the options give.
  ---@type (string|false)[]
  local states = { false }
  for _, state in ipairs(given.thermal and {} or policy.STATES) do
    states[#states + 1] = graph.thermal[state] and state or nil
  end
  local function add(changed)
    for _, state in ipairs(states) do
      triggers[#triggers + 1] = { state = state or nil, params = changed }
    end
  end
  add(nil)
  for _, name in ipairs(given.all and suggest.keys(graph.params) or {}) do
    local param, usual = graph.params[name], settings.params[name]
    for _, value in ipairs(param.choices or type(param.default) == "boolean" and { false, true } or {}) do
      if value ~= (usual == nil and param.default or usual or false) then
        add { [name] = value }
      end
    end
  end
  return triggers
end

---The passes that Weft adds are not the user's to mend, but an input that nothing needs is.
---@param warning weft.core.Problem
---@return table?
local function for_user(warning)
  local input = warning.message:match '^pass "@upload:(.-)" '
  if input then
    warning.code = "unused"
    warning.message = ('no output needs the input "%s"; remove it'):format(input)
  end
  return not warning.message:find '^[^"]*"@' and warning or nil
end

---@param graph weft.Graph
---@param settings weft.Settings
---@param first boolean
---@param needs weft.Features to which it adds the build's
---@return weft.Diagnostic[]
local function problems_of(graph, settings, first, needs)
  local missed = deadline.missed
  local problems, built = collector.collect(prepare.build, graph, settings)
  local build <close> = built
  if not build or deadline.missed > missed then
    return problems
  elseif first and not problems[1] then
    problems = collector.collect(prepare.check_names, build)
  end
  local found = build:problems()
  table.move(found, 1, #found, #problems + 1, problems)
  if problems[1] then
    return problems
  end
  table.move(build.warnings, 1, #build.warnings, 1, problems)
  local warnings, outcome = core.warnings(build.native, params.merge(settings, { device_count = 1 }))
  if not warnings then
    ---@cast outcome weft.core.Problem
    return { diagnostic.new(outcome, graph.origin) }
  end
  features.add(needs, outcome --[[@as weft.Features]])
  local failure = settings.device_count > 1 and select(2, core.plan(build.native, settings))
  for _, warning in ipairs(warnings) do
    warning.severity = "warning"
    problems[#problems + 1] = for_user(warning) and diagnostic.new(warning, graph.origin) or nil
  end
  return not failure and problems or { diagnostic.new(failure, graph.origin) }
end

---@param graph weft.Graph
---@param given weft.CheckOptions
---@param found weft.Findings
local function check_graph(graph, given, found)
  local shared = params.merge(given)
  shared.all = nil
  shared.needs = nil
  local needs = given.needs or features.none()
  local problems, base = collector.collect(options.check, graph, shared, "weft.check")
  base = base and params.merge(base, { unfused = true })
  found:add(problems)
  local missed = deadline.missed
  local reads = {}
  for index, trigger in ipairs(base and triggers_of(graph, base, given) or {}) do
    local settings = params.merge(base, { thermal = trigger.state, validate = true, reads = reads })
    settings.params = params.merge(base.params, trigger.params)
    found:add(deadline.missed == missed and problems_of(graph, settings, index == 1, needs) or {}, trigger)
  end
  found:add(found.errors == 0 and unused_params(graph, reads) or {})
end

---@param given? weft.CheckOptions
---@return weft.CheckOptions options with a check's own defaults
function check.options(given)
  return params.merge({ timeout = SCRIPT_SECONDS }, expect.table(given or {}, "the options", "weft.check"))
end

---@param graph weft.Graph
---@param given weft.CheckOptions
---@return weft.Diagnostic[]
function check.graph(graph, given)
  local found = findings.new()
  check_graph(graph, given, found)
  return found:sorted()
end

---Checks a script too: its mistakes are collected as it runs, and then those of the graph that it returns.
---@param script fun(): weft.Graph
---@param given weft.CheckOptions
---@return weft.Diagnostic[]
function check.script(script, given)
  local found = findings.new()
  local problems, graph = collector.collect(script)
  found:add(problems)
  if graph then
    check_graph(graph, given, found)
  end
  return found:sorted()
end

return check
