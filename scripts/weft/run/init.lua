-- weft.run: a graph on a GPU.
local Driver = require "weft.run.driver"
local capture = require "weft.run.capture"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local event = require "weft.run.event"
local expect = require "weft.base.expect"
local json = require "weft.base.json"
local locale = require "weft.base.locale"
local options = require "weft.base.options"
local params = require "weft.base.params"
local policy = require "weft.base.policy"
local priorities = require "weft.run.priorities"
local queue = require "weft.run.queue"
local range = require "weft.run.range"
local suggest = require "weft.base.suggest"

local run = {}

---How the frames of a video that the run reads or writes have travelled.
---@class weft.VideoStream
---@field pass string
---@field file string
---@field coder "nvdec"|"nvenc"|"vulkan"|"vaapi"|"software"|"none"
---@field path "gpu"|"staging"|"copy"
---@field reason? string why hardware that was there has been passed over
---@field device integer

---What the driver's compiler has made of a pass. A figure is missing if the driver does not tell it.
---@class weft.PassCode
---@field registers? integer the most that one of its executables has
---@field spills? integer
---@field scratch_bytes? integer
---@field occupancy? number the subgroups that can run at once on one SIMD or multiprocessor
---@field occupancy_estimated? boolean it is the most that the registers allow
---@field executables { name: string, subgroup_size: integer, figures: table<string, number> }[] as told

---@class weft.PassStats
---@field name string
---@field channel string
---@field gpu_ms? number
---@field variant? "general"|"specialized"
---@field code? weft.PassCode

---@class weft.Stats
---@field device string
---@field frames integer
---@field frame_ms { median: number, p99: number }
---@field cpu_ms { median: number, p99: number }
---@field compiles integer shaders compiled, not counting those found in a cache
---@field pipelines integer
---@field pipeline_compiles integer those that were not in the disk cache
---@field general_frames integer frames that ran before their variants were ready
---@field allocations integer
---@field rebuilds integer
---@field missed integer paced frames that came after their refresh
---@field uneven integer
---@field state weft.ThermalState
---@field videos weft.VideoStream[]
---@field priorities { role: string, asked: string, granted: string }[]
---@field passes weft.PassStats[]

---@class weft.Run
---@field driver weft.Driver for the library alone
local Run = { __name = "weft.Run" }
Run.__index = Run

---@param name string
---@param drains boolean whether it may run frames and call handlers
---@param body fun(driver: weft.Driver, ...): any
---@return function
local function method(name, drains, body)
  local call = "run:" .. name
  return core.anchor(locale.neutral(function(self, ...)
    expect.receiver(self, Run, call)
    self.driver:open()
    if drains then
      self.driver.handlers:refuse_inside(call)
    end
    return body(self.driver, ...)
  end))
end

---@param known table<string, any>
---@param name any
---@param noun string
---@return any
local function find(known, name, noun)
  if not known[name] then
    local remedy = suggest.remedy(name, suggest.keys(known))
    diagnostic.raise("bad-value", "the graph has no %s %s; %s", noun, expect.show(name), remedy)
  end
  return known[name]
end

local WHOLE_FRAME = { outputs = true, numbered = true }
local UNREAD_FRAME = { numbered = true }
local check_count = expect.integer(0, math.maxinteger)

---Runs frames, one by default, and returns when they and their handlers are done.
---@type fun(self: weft.Run, count?: integer)
Run.step = method("step", true, function(driver, count)
  count = count == nil and 1 or check_count(count, "the count", "run:step")
  if count > 0 then
    driver.frames:advance(count - 1, UNREAD_FRAME)
    driver.frames:submit(WHOLE_FRAME)
  end
  driver.frames:finish()
end)

local submit_options = expect.options { at = expect.positive }

---Starts a frame. It waits only if as many are in flight as may be. `at` is when a paced run shows it.
---@type fun(self: weft.Run, options?: { at?: number })
Run.submit = method("submit", true, function(driver, given)
  if given and not driver.live then
    diagnostic.raise(
      "bad-value",
      "only a paced run shows a frame at a time; give weft.run the option `refresh`"
    )
  end
  driver.frames:submit(
    given and params.merge(WHOLE_FRAME, submit_options(given, "run:submit")) or WHOLE_FRAME
  )
end)

---Waits for the frames in flight and their handlers.
---@type fun(self: weft.Run)
Run.finish = method("finish", true, function(driver)
  driver.frames:finish()
end)

---Renders a range of frames to the files in `options.outputs`, and returns how many it held.
---@type fun(self: weft.Run, range?: weft.Range): integer
Run.render = method("render", true, range.render)

---A copy of an output as the last frame left it: pixels, or a buffer's bytes.
---@type fun(self: weft.Run, name: string): any
Run.read = method("read", true, function(driver, name)
  driver.frames:finish()
  local output = find((driver.frames.shown or driver.build).outputs.named, name, "output")
  if not driver.frames.shown then
    diagnostic.raise("bad-value", 'no frame has run, so output "%s" is empty; call run:step() first', name)
  end
  return driver:read(output.pass)
end)

---Any resource as the last frame left it. Unless the option `captures` lists it, the frames that lead up to
---it are run again on the side, which calls bound functions again but no handler.
---@type fun(self: weft.Run, name: string): any
Run.capture = method("capture", true, capture.read)

---To Lua 2 is 2.0, and 0.0 is -0.0, but a build can tell each from the other.
---@param a weft.ParamValue
---@param b weft.ParamValue
---@return boolean
local function is_same(a, b)
  return a == b and (type(a) ~= "number" or math.type(a) == math.type(b) and 1 / a == 1 / b)
end

---Changes a parameter from the next frame on.
---@type fun(self: weft.Run, name: string, value: weft.ParamValue)
Run.set = method("set", false, function(driver, name, value)
  expect.string(name, "the parameter's name", "run:set")
  if value == nil then
    diagnostic.raise("bad-value", 'run:set needs a value for "%s"', name)
  end
  local changed = params.check(driver.graph.params, { [name] = value }, driver.wanted.inputs)
  local wanted = driver.wanted
  local old = wanted.params[name]
  if not is_same(changed[name], old == nil and driver.graph.params[name].default or old or false) then
    driver:change("params", params.merge(wanted.params, changed))
  end
end)

---Changes the thermal state from the next frame on. With none, a paced run follows its sensors again.
---@type fun(self: weft.Run, state?: weft.ThermalState)
Run.thermal = method("thermal", false, function(driver, state)
  if driver.live then
    driver.live:pin(state ~= nil)
    state = state or driver.wanted.thermal
  end
  driver:change("thermal", policy.check_state(state, "the state", "run:thermal"))
end)

---Changes `weft_headroom` from the next frame on, with no rebuild.
---@type fun(self: weft.Run, headroom: number)
Run.headroom = method("headroom", false, function(driver, headroom)
  driver.controls.headroom = options.check_headroom(headroom, "its argument", "run:headroom")
end)

---@type fun(self: weft.Run, name: string): weft.RunEvent
Run.event = method("event", false, function(driver, name)
  if not driver.build.events.named[name] and not driver.handlers.calling then
    driver:refresh()
  end
  return event.new(driver, find(driver.build.events.named, name, "event").name)
end)

local stats_options = expect.options { code = expect.boolean }

---With `code`, each pass also has what the driver's compiler made of it, which compiles it once more.
---@type fun(self: weft.Run, options?: { code?: boolean }): weft.Stats
Run.stats = method("stats", false, function(driver, given)
  local codes = stats_options(given, "run:stats").code and diagnostic.check(driver:open():codes()) or {}
  local stats = driver:open():stats()
  stats.compiles = driver.compiles
  stats.rebuilds = driver.rebuilds
  stats.state = driver.build.settings.thermal
  stats.passes = json.list(stats.passes)
  stats.videos = json.list(stats.videos)
  stats.priorities = priorities.list(driver)
  stats.levels = nil
  stats.general_frames = driver.frames.general_count
  for index, pass in ipairs(stats.passes) do
    pass.code = codes[index]
    pass.variant = (driver.frames.shown or driver.build).variants.states[pass.name]
  end
  return stats
end)

local trace_options = expect.options { last = expect.positive }

---Writes what has finished so far, or its `last` seconds. Returns false if the ring has lost the start of
---that.
---@type fun(self: weft.Run, path: string, options?: { last?: number }): boolean
Run.save_trace = method("save_trace", false, function(driver, path, given)
  expect.path(path, "its argument", "run:save_trace")
  if not driver.wanted.trace then
    diagnostic.raise("bad-value", "the run has recorded nothing; give weft.run the option `trace = true`")
  end
  local last = trace_options(given, "run:save_trace").last
  return require("weft.run.trace").save(driver.wanted.trace, driver:open():stats().device, path, last)
end)

---What the run could not get, and goes on without.
---@type fun(self: weft.Run): weft.Diagnostic[]
Run.warnings = method("warnings", false, function(driver)
  local warnings = priorities.warnings(driver)
  for _, more in ipairs { driver.build.warnings, driver.warnings } do
    table.move(more, 1, #more, #warnings + 1, warnings)
  end
  return warnings
end)

---A queue whose requests can load for the graph's passes, and wait for and signal its events.
---@type fun(self: weft.Run, options?: weft.QueueOptions): weft.Queue
Run.queue = method("queue", false, queue.of_run)

---Drops the frames that have not started, waits for the rest, and calls no more handlers. But unless the run
---is left by an error, a video that run:step has begun gets all its frames.
---@param problem? any
function Run:close(problem)
  expect.receiver(self, Run, "run:close")
  local driver <close> = self.driver
  if next(driver.videos.writers) and not (problem or driver.handlers.calling or driver.native:failed()) then
    driver.handlers:mute()
    driver.frames:finish()
    driver.videos:finish()
  end
end

Run.__close = Run.close

---@param build weft.Build a completed one from Driver.declare_first
---@return weft.Run
function run.of(build)
  return setmetatable({ driver = Driver.of(build) }, Run)
end

---@param graph weft.Graph
---@param settings weft.Settings
---@return weft.Run
function run.start(graph, settings)
  return setmetatable({ driver = Driver.new(graph, settings) }, Run)
end

---@param graph weft.Graph
---@param given? weft.Options
---@return weft.Run
function run.new(graph, given)
  return run.start(graph, options.check(graph, given, "weft.run"))
end

return run
