-- The header's policy keys, and what a thermal state makes of them.
local expect = require "weft.expect"
local params = require "weft.params"

local policy = {}

---@alias weft.ThermalState "nominal"|"fair"|"serious"|"critical"|"low_power"

---@class weft.ThermalTable
---@field scale? number
---@field fps? number
---@field params? table<string, weft.ParamValue>

---@class weft.Pacing
---@field fps? number|"auto"
---@field frames_in_flight? integer
---@field lookahead? integer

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
policy.check_state = expect.one_of(policy.STATES)
policy.check_frames_in_flight = expect.integer(1, 16)

local level = expect.one_of { "realtime", "high", "normal", "low", "background" }

local thermal_table = expect.record {
  scale = expect.that("a number above 0, up to 1", function(value)
    return type(value) == "number" and value > 0 and value <= 1
  end),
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
    lookahead = expect.integer(0),
  },
  priorities = expect.record { submit = level, record = level, compile = level, io = level },
  thermal = expect.record {
    fair = thermal_table,
    serious = thermal_table,
    critical = thermal_table,
    low_power = thermal_table,
  },
  devices = expect.record { split = expect.one_of { "frames", "tiles", "queue" } },
}

---The scale, rate and parameters that hold in a state.
---@param graph weft.Graph
---@param state weft.ThermalState
---@return { scale: number, fps: number, params: table<string, weft.ParamValue> }
function policy.in_state(graph, state)
  local merged = { scale = 1, fps = tonumber(graph.pacing.fps) or DEFAULT_FPS, params = {} }
  for _, name in ipairs(LAYERS[state]) do
    local layer = graph.thermal[name] or {}
    merged.scale = layer.scale or merged.scale
    merged.fps = layer.fps or merged.fps
    merged.params = params.merge(merged.params, layer.params)
  end
  return merged
end

return policy
