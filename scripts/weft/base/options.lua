-- The options of weft.plan and weft.run. Both take them all, so that one table serves either.
local core = require "weft.core"
local devices = require "weft.base.devices"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local params = require "weft.base.params"
local paths = require "weft.base.paths"
local policy = require "weft.base.policy"
local size = require "weft.base.size"

local options = {}

options.MOST_DEVICES = 16

---@class weft.VideoOptions
---@field decoder? "auto"|"nvdec"|"vulkan"|"vaapi"|"software" of inputs; the rest are for outputs
---@field codec? string
---@field pixel_format? string
---@field encoder? string
---@field audio? boolean|string a file whose sound the videos get, or false for none

---@class weft.Options
---@field size? weft.SizeLike the output size
---@field params? table<string, weft.ParamValue>
---@field inputs? table<string, string|weft.Pixels>
---@field outputs? table<string|true, string> files to write, by output; `true` is the first output
---@field captures? table<string, string|true> resources for run:capture, each with a file to write or `true`
---@field find_nan? boolean fails with `non-finite` at the first pass that leaves a NaN or an infinity
---@field strict? boolean fails at what would be a warning
---@field fps? number the rate, over the header's and the inputs'; videos are conformed to it by time
---@field thermal? weft.ThermalState
---@field device? integer|integer[] as weft.devices numbers them; default WEFT_DEVICE, else the best
---@field split? "frames"|"tiles"|"queue"|"passes" over the header's
---@field profile? table described devices and links, for weft.plan's prediction
---@field refresh? number paces the run, on a virtual display with this many refreshes a second
---@field on_present? fun(shown: weft.Presented) called after the header's
---@field on_thermal? fun(state: weft.ThermalState, before: weft.ThermalState)
---@field on_compile? fun(info: weft.Compiled)
---@field headroom? number the display's peak over its SDR white; default 1
---@field serial? boolean
---@field shuffle? integer a seed
---@field validate? boolean default true if WEFT_VALIDATE is 1
---@field timeout? number seconds without progress
---@field frames_in_flight? integer
---@field lookahead? integer
---@field video? weft.VideoOptions
---@field timing? boolean false turns off the timing of each pass
---@field trace? boolean records a trace, for run:save_trace
---@field stats? weft.Stats measured times, for the planner's cost model

---Options once checked. A change makes a new table of `params`, so its identity stands for its contents.
---@class weft.Settings: weft.Options, weft.core.PlanDesc
---@field size? weft.Size
---@field params table<string, weft.ParamValue>
---@field inputs table<string, string|weft.Pixels>
---@field outputs table<string|true, string>
---@field captures table<string, string|true>
---@field thermal weft.ThermalState
---@field device integer[] empty for the best
---@field device_count integer
---@field tile? integer
---@field through_host? boolean
---@field pinned? boolean the thermal state was given, so the sensors do not set it
---@field range? weft.Range|false the only frames that go to the files, if that is known
---@field scale? number paced: on top of the thermal state's
---@field decorate? fun(build: weft.Build) adds passes at the end; this and the next four are the viewer's
---@field window? weft.window.Handles
---@field window_size? weft.Size
---@field screen_space? string
---@field show? string
---@field trace? weft.core.Trace
---@field watch? weft.Watch|false
---@field workgroups? table<string, integer[]> the shapes that `weft tune` is trying, by shader
---@field unread? boolean for `weft run`, which writes outputs to files and never calls run:read
---@field fields? table<string, string> for a job of a batch: see paths.filled
---@field unfused? boolean for a check, which looks at the passes as they were written
---@field reads? table<string, true> gathers the parameters that builds read
---@field times? { name: string, gpu_ms: number }[]

---@type weft.Check
local function check_inputs(given, key, owner)
  local inputs = {}
  local function exists(path)
    return paths.readable(path) or core.probe(path)
  end
  for name, input in pairs(expect.table(given, key, owner)) do
    local is_pixels = expect.class_of(input) == "weft.Pixels"
    if not is_pixels and type(input) ~= "string" then
      expect.fail(input, "the input " .. expect.show(name), owner, "a path or pixels")
    end
    inputs[name] = is_pixels and input or paths.find(expect.path(input, "an input", owner), exists)
  end
  return inputs
end

---@type weft.Check
local function check_outputs(given, key, owner)
  local outputs = {}
  local taken = {}
  for name, path in pairs(expect.table(given, key, owner)) do
    if taken[expect.path(path, "an output", owner)] then
      diagnostic.raise("bad-value", 'two outputs would be written to "%s"; give each its own file', path)
    end
    outputs[name] = path
    taken[path] = true
  end
  return outputs
end

---@type weft.Check
local function check_captures(given, key, owner)
  for name, path in pairs(expect.table(given, key, owner)) do
    expect.string(name, "each key of captures", owner)
    if path ~= true then
      expect.path(path, "a capture that is not `true`", owner)
    end
  end
  return params.merge(given)
end

---@type weft.Check
local function check_audio(given, key, owner)
  if type(given) == "boolean" then
    return given
  elseif type(given) ~= "string" then
    expect.fail(given, key, owner, "a path, true or false")
  end
  return paths.find(expect.path(given, key, owner), paths.readable)
end

local device_list = expect.list_of(expect.integer(0))

---@type weft.Check
local function check_device(given, key, owner)
  local indices = device_list(given, key, owner)
  if #indices < 1 or #indices > options.MOST_DEVICES then
    expect.fail(given, key, owner, ("a number, or a list of 1 to %d"):format(options.MOST_DEVICES))
  end
  return indices
end

local any_integer = expect.that("a whole number", function(value)
  return type(value) == "number" and math.tointeger(value)
end)

---@type weft.Check
local function check_stats(stats, key, owner)
  if type(stats) ~= "table" or not expect.is_list(stats.passes) then
    expect.fail(stats, key, owner, "a table from run:stats(), with its list of passes")
  end
  local times = {}
  for _, pass in ipairs(stats.passes) do
    local name =
      expect.string(expect.table(pass, "a pass of stats", owner).name, "a pass's name in stats", owner)
    if pass.gpu_ms ~= nil and expect.number(pass.gpu_ms, "gpu_ms in stats", owner) >= 0 then
      times[#times + 1] = { name = name, gpu_ms = pass.gpu_ms }
    end
  end
  return times
end

options.check_headroom = expect.that("a number from 1 to 1000", function(value)
  return type(value) == "number" and value >= 1 and value <= 1000
end)

local check_options = expect.options {
  size = size.check,
  params = expect.table,
  inputs = check_inputs,
  outputs = check_outputs,
  captures = check_captures,
  find_nan = expect.boolean,
  strict = expect.boolean,
  fps = expect.positive,
  thermal = policy.check_state,
  device = check_device,
  split = policy.check_split,
  profile = expect.table,
  refresh = expect.positive,
  headroom = options.check_headroom,
  on_present = expect.callback,
  on_thermal = expect.callback,
  on_compile = expect.callback,
  serial = expect.boolean,
  shuffle = function(seed, key, owner)
    return seed and any_integer(seed, key, owner)
  end,
  validate = expect.boolean,
  timeout = expect.positive,
  frames_in_flight = policy.check_frames_in_flight,
  lookahead = policy.check_lookahead,
  video = expect.record {
    codec = expect.string,
    pixel_format = expect.string,
    encoder = expect.string,
    decoder = expect.one_of(core.names.decoder),
    audio = check_audio,
  },
  timing = expect.boolean,
  trace = expect.boolean,
  stats = check_stats,
}

---@param graph weft.Graph
---@param given? weft.Options
---@param owner string
---@return weft.Settings
function options.check(graph, given, owner)
  local settings = check_options(given, owner)
  settings.times, settings.stats = settings.stats, nil
  settings.params = params.check(graph.params, settings.params or {}, settings.inputs)
  settings.inputs = settings.inputs or {}
  settings.outputs = settings.outputs or {}
  settings.captures = settings.captures or {}
  settings.trace = settings.trace and diagnostic.check(core.trace()) or nil
  settings.device = settings.device or devices.default()
  settings.device_count = math.max(#settings.device, 1)
  settings.split = settings.split or graph.devices.split
  settings.tile = graph.devices.tile
  settings.through_host = os.getenv "WEFT_THROUGH_HOST" == "1"
  settings.pinned = settings.thermal ~= nil
  settings.thermal = settings.thermal or "nominal"
  return settings
end

return options
