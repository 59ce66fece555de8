-- The header's policy keys, and what a thermal state makes of them.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local params = require "weft.base.params"

local policy = {}

---@alias weft.ThermalState "nominal"|"fair"|"serious"|"critical"|"low_power"

---@class weft.ThermalTable
---@field scale? number
---@field fps? number
---@field params? table<string, weft.ParamValue>

---@class weft.ScaleBounds
---@field min number
---@field max? number

---@class weft.Pacing
---@field fps? number|"auto"
---@field frames_in_flight? integer
---@field lookahead? integer
---@field scale? weft.ScaleBounds paced: bounds for a scale that follows the frames' cost
---@field present_at? fun(frame: weft.Frame): number? paced: when to show a frame, in seconds

local DEFAULT_FPS = 60

---The tables that apply in each state, later ones winning.
local LAYERS = {
  nominal = {},
  fair = { "fair" },
  serious = { "fair", "serious" },
  critical = { "fair", "serious", "critical" },
  low_power = { "low_power" },
}

policy.STATES = { "nominal", "fair", "serious", "critical", "low_power" }
policy.SEVERITY = { nominal = 0, low_power = 1, fair = 2, serious = 3, critical = 4 }
policy.check_state = expect.one_of(policy.STATES)
policy.check_frames_in_flight = expect.integer(1, 16)
policy.check_lookahead = expect.integer(0, 256)
policy.SPLITS = { "frames", "tiles", "queue", "passes" }
policy.check_split = expect.one_of(policy.SPLITS)

local level = expect.one_of { "realtime", "high", "normal", "low", "background" }

local check_scale = expect.that("a number above 0, up to 1", function(value)
  return type(value) == "number" and value > 0 and value <= 1
end)

local scale_bounds = expect.record { min = check_scale, max = check_scale }

---@type weft.Check
local function check_bounds(given, key, owner)
  local bounds = scale_bounds(given, key, owner)
  expect.present(bounds, key .. " of " .. owner, "min")
  if bounds.min > (bounds.max or 1) then
    expect.fail(bounds.min, "the scale's min", owner, "no more than its max")
  end
  return bounds
end

local thermal_table = expect.record {
  scale = check_scale,
  fps = expect.positive,
  params = expect.table,
}

---@type table<string, weft.Check>
policy.keys = {
  pacing = expect.record {
    fps = expect.that('a number above 0, or "auto"', function(value)
      return value == "auto" or type(value) == "number" and value > 0 and value < math.huge
    end),
    frames_in_flight = policy.check_frames_in_flight,
    lookahead = policy.check_lookahead,
    scale = check_bounds,
    present_at = expect.callback,
  },
  priorities = expect.record {
    submit = level,
    record = level,
    compile = level,
    io = level,
    render_queue = level,
    compute_queue = level,
    blit_queue = level,
    download_queue = level,
  },
  on_present = expect.callback,
  on_thermal = expect.callback,
  on_compile = expect.callback,
  thermal = expect.record {
    fair = thermal_table,
    serious = thermal_table,
    critical = thermal_table,
    low_power = thermal_table,
  },
  devices = expect.record {
    split = policy.check_split,
    tile = expect.that("a multiple of 16, up to 4096", function(side)
      return type(side) == "number" and side % 16 == 0 and side > 0 and side <= 4096
    end),
  },
}

---@class weft.Rate
---@field fps? number
---@field automatic boolean

---@class weft.Rules
---@field scale number
---@field fps number
---@field rate weft.Rate for the pacer
---@field params table<string, weft.ParamValue>

---The scale, rate and parameters that hold in a state.
---@param graph weft.Graph
---@param state weft.ThermalState
---@param input_fps? number the inputs' rate
---@param given_fps? number the run's option
---@return weft.Rules
function policy.in_state(graph, state, input_fps, given_fps)
  local fps = given_fps or graph.pacing.fps
  local merged = { scale = 1, fps = tonumber(fps) or input_fps or DEFAULT_FPS, params = {} }
  merged.rate = { automatic = fps == "auto", fps = fps ~= "auto" and merged.fps or nil }
  for _, name in ipairs(LAYERS[state]) do
    local layer = graph.thermal[name] or {}
    merged.scale = layer.scale or merged.scale
    merged.fps = layer.fps or merged.fps
    merged.rate.fps = layer.fps or merged.rate.fps
    merged.params = params.merge(merged.params, layer.params)
  end
  return merged
end

---The same for a build, whose inputs may give the rate.
---@param build weft.Build
---@return weft.Rules
function policy.of_build(build)
  return policy.in_state(build.graph, build.settings.thermal, build.timeline.fps, build.settings.fps)
end

---The seconds that a frame may take, at the rate that is aimed for.
---@param rules weft.Rules
---@param refresh number
---@return number
function policy.budget(rules, refresh)
  return 1 / math.min(rules.rate.fps or refresh, refresh)
end

---What a paced run's scale starts as, before any thermal state's.
---@param graph weft.Graph
---@return number
function policy.first_scale(graph)
  return graph.pacing.scale and graph.pacing.scale.max or 1
end

---@param graph weft.Graph
---@param frame weft.Frame
---@return number?
function policy.present_at(graph, frame)
  local at = graph.pacing.present_at and diagnostic.call(graph.pacing.present_at, frame)
  if at ~= nil and (type(at) ~= "number" or math.abs(at) == math.huge or at ~= at) then
    diagnostic.raise_at(
      graph.origin,
      "bad-value",
      "present_at must return seconds or nil, not %s",
      expect.show(at)
    )
  end
  return at
end

return policy
