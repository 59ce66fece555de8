-- What stands behind a run's public methods: the run in libweft, the build that it has loaded, and the way
-- from one build to the next. The rest of a run's state belongs to the parts that this holds.
local compilers = require "weft.shader.compilers"
local controls = require "weft.run.controls"
local core = require "weft.core"
local devices = require "weft.run.devices"
local diagnostic = require "weft.base.diagnostic"
local frames = require "weft.run.frames"
local handlers = require "weft.run.handlers"
local live = require "weft.run.live"
local params = require "weft.base.params"
local pixels = require "weft.media.pixels"
local policy = require "weft.base.policy"
local preloads = require "weft.run.preloads"
local prepare = require "weft.plan.prepare"
local videos = require "weft.run.videos"

local check = diagnostic.check

---@class weft.Driver
---@field graph weft.Graph
---@field build weft.Build the one that the next frame runs
---@field wanted weft.Settings the build's, or those to rebuild with before the next frame
---@field native? weft.core.Run nil once closed
---@field devices weft.core.Device[]
---@field priorities table<string, string> as they were asked for when it began
---@field stateful boolean whether any build so far has carried state between frames
---@field compiles integer
---@field rebuilds integer
---@field warnings weft.Diagnostic[] that its frames have given so far
---@field frames weft.Frames
---@field handlers weft.Handlers
---@field controls weft.Controls
---@field videos weft.Videos
---@field live weft.Live nil unless it is paced
local Driver = {}
Driver.__index = Driver

---Puts in the trace, if there is one, what Lua's thread has done since `start`.
---@param settings weft.Settings
---@param category string
---@param name string
---@param start number
local function trace(settings, category, name, start)
  if settings.trace then
    settings.trace:span(category, name, start)
  end
end

---@param graph weft.Graph
---@param general? boolean
---@param earlier? weft.Build
---@return weft.Purpose
local function purpose_of(graph, general, earlier)
  return { general = general or nil, transcribed = next(graph.params) ~= nil, earlier = earlier }
end

---@param category string
---@param name string
---@param start number
function Driver:trace(category, name, start)
  trace(self.wanted, category, name, start)
end

---The run in weft.core. Any of the script's functions may close it, so it is asked for at each use.
---@return weft.core.Run
function Driver:open()
  return self.native or diagnostic.raise("bad-value", "the run is closed")
end

---@param settings weft.Settings
---@param general? boolean
---@param earlier? weft.Build an open one that it is to replace, and may be a revision of
---@return weft.Build build for the caller to compile and close
function Driver:declare(settings, general, earlier)
  local start = core.clock()
  local build = prepare.build(self.graph, settings, purpose_of(self.graph, general, earlier))
  self:trace("rebuild", "build", start)
  return build
end

---@class weft.Compiled
---@field shaders integer how many
---@field seconds number
---@field specialized boolean whether the build has variants

---Compiles a build, and raises its first problem. In a coroutine of the paced run's, it yields meanwhile.
---@param build weft.Build
function Driver:compile(build)
  local start = core.clock()
  local before = compilers.count()
  while self.live and self.live:may_wait() and not self:open():precompile(build.native) do
    coroutine.yield()
  end
  build:finish()
  prepare.check_strictly(build)
  local info = {
    shaders = compilers.count() - before,
    seconds = core.clock() - start,
    specialized = not build.variants.general and next(build.variants.states) ~= nil,
  }
  self.compiles = self.compiles + info.shaders
  if info.shaders > 0 then
    self.handlers:tell("on_compile", info)
  end
end

---@param build weft.Build a compiled one
function Driver:load(build)
  local native = self:open()
  local settings = build.settings
  local loaded, problem = native:load(build.native)
  if not loaded then
    error(diagnostic.new(problem, self.graph.origin))
  end
  local _ <close> = self.build
  self.build = build:retained()
  self.stateful = self.stateful or native:stateful()
  native:set_rate(policy.of_build(build).rate)
  if settings.trace then
    settings.trace:count("thermal state", policy.SEVERITY[settings.thermal])
    settings.trace:count("scale", build.scaling.scale)
  end
end

---Makes a new build the one that the next frames run.
---@param build weft.Build
function Driver:switch(build)
  self:compile(build)
  local start = core.clock()
  local before, state = self.build.settings.thermal, build.settings.thermal
  self:load(build)
  self.rebuilds = self.rebuilds + 1
  self:trace("rebuild", "rebuild", start)
  if state ~= before then
    self.handlers:tell("on_thermal", state, before)
  end
end

---Asks for other settings, from the next frame on.
---@param settings weft.Settings
function Driver:want(settings)
  self.wanted = settings
end

---Asks for one setting to change, unless it has that value already.
---@param key string
---@param value any
function Driver:change(key, value)
  if self.wanted[key] ~= value then
    self:want(params.merge(self.wanted, { [key] = value }))
  end
end

---Rebuilds if the settings have changed; a paced run goes on meanwhile. On failure they change back.
function Driver:refresh()
  local ok, problem = pcall(function()
    if self.live then
      self.live:work()
    elseif self.wanted ~= self.build.settings then
      local build <close> = self:declare(self.wanted, false, self.build)
      self:switch(build)
    end
  end)
  if not ok then
    self.graph = self.build.graph
    self.wanted = self.build.settings
    error(problem)
  end
end

---Goes on with another script's graph. On failure it keeps the one that it had.
---@param graph weft.Graph
---@param settings weft.Settings
function Driver:replace(graph, settings)
  self.graph = graph
  self.wanted = settings
  self:refresh()
end

---Notes what the run goes on in spite of, unless it is strict: then that is its failure.
---@param problem weft.core.Problem
function Driver:warn(problem)
  local warning = diagnostic.new(problem, self.graph.origin)
  warning.severity = self.wanted.strict and "error" or "warning"
  if self.wanted.strict then
    error(warning)
  end
  table.insert(self.warnings, warning)
end

---@param name string
---@return integer
function Driver:event_value(name)
  return (check(self:open():event_value(name)))
end

---Signals every external event for good, in a run that no script attends.
function Driver:signal_all()
  for _, event in pairs(self.build.events.named) do
    if event.external and not event.shared then
      self:open():signal(event.name, math.maxinteger)
    end
  end
end

---The contents of a download, as the last frame left them: pixels, or a buffer's bytes.
---@param download weft.PassRecord
---@return any
function Driver:read(download)
  return pixels.wrap(check(self:open():output(download.id)), download.from)
end

function Driver:close()
  if self.live then
    self.live:close()
  end
  if self.native then
    self.native:close()
  end
  if self.build then
    self.build:close()
  end
  self.native = nil
  self.videos:drop()
  self.handlers:drop()
end

Driver.__close = Driver.close

---@param graph weft.Graph
---@param settings weft.Settings
---@param fps number
---@return weft.core.RunDesc
local function run_desc(graph, settings, fps)
  local lookahead = settings.lookahead or graph.pacing.lookahead
  return {
    refresh = settings.refresh,
    split = settings.split,
    tile = settings.tile,
    through_host = settings.through_host,
    decoder = settings.video and settings.video.decoder,
    strict = settings.strict,
    serial = settings.serial,
    times = settings.times,
    frames_in_flight = settings.frames_in_flight or graph.pacing.frames_in_flight,
    fps = fps,
    -- To libweft, 0 means the default.
    lookahead = lookahead == 0 and -1 or lookahead,
    timeout = settings.timeout,
    shuffle = settings.shuffle,
    timing = settings.timing ~= false,
    trace = settings.trace,
  }
end

---Has the script declare a run's first build. The caller completes it, gives it to Driver.of, and closes it.
---In between, it may still change the settings that no declaration has read.
---@param graph weft.Graph
---@param settings weft.Settings
---@return weft.Build
function Driver.declare_first(graph, settings)
  local start = core.clock()
  settings.scale = settings.refresh and policy.first_scale(graph)
  local build = prepare.declare(graph, settings, purpose_of(graph, settings.refresh ~= nil))
  trace(settings, "rebuild", "build", start)
  return build:guard(prepare.check_names)
end

---The graph is checked before a device is asked for, so that its mistakes show on any machine.
---@param build weft.Build a completed one from Driver.declare_first
---@param muted? boolean calls no handlers
---@return weft.Driver
function Driver.of(build, muted)
  local graph = build.graph
  local settings = build.settings
  local fps = policy.of_build(build).fps
  local self = setmetatable({
    graph = graph,
    wanted = settings,
    priorities = graph.priorities,
    stateful = false,
    compiles = 0,
    rebuilds = 0,
    warnings = {},
    controls = controls.new(settings, fps),
  }, Driver)
  self.frames = frames.new(self)
  self.videos = videos.new(self)
  self.handlers = handlers.new(self, muted or false)
  local _ <close> = not devices.any_open() and preloads.of_stills(build)
  self:compile(build)
  self.devices = devices.open(settings, graph.priorities)
  self.native =
    check(core.run(self.devices, run_desc(graph, settings, fps), graph.priorities, settings.window))
  local ok, problem = pcall(function()
    self:load(build)
    self.live = settings.refresh and live.new(self) --[[@as weft.Live]]
  end)
  if not ok then
    self:close()
    error(problem)
  end
  return self
end

---@param graph weft.Graph
---@param settings weft.Settings
---@param muted? boolean
---@return weft.Driver
function Driver.new(graph, settings, muted)
  local build <close> = Driver.declare_first(graph, settings)
  return Driver.of(prepare.complete(build), muted)
end

return Driver
