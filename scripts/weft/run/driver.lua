-- What a run does, behind its public methods: rebuilds, submits frames and delivers their completions.
local binds = require "weft.declare.binds"
local capture = require "weft.run.capture"
local compilers = require "weft.declare.compilers"
local core = require "weft.core"
local devices = require "weft.run.devices"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local live = require "weft.run.live"
local params = require "weft.base.params"
local pixels = require "weft.media.pixels"
local policy = require "weft.base.policy"
local prepare = require "weft.plan.prepare"
local queue = require "weft.run.queue"
local videos = require "weft.run.videos"

local check = diagnostic.check

---@class weft.Driver
---@field graph weft.Graph
---@field native any the run in weft.core; nil once closed
---@field devices any[]
---@field priorities table<string, string> as they were asked for when it began
---@field live weft.Live nil unless it is paced
---@field build weft.Build the one that the next frame runs
---@field wanted weft.Settings the build's, or those to rebuild with before the next frame
---@field shown? weft.Build the one that the last frame ran
---@field flight table<integer, weft.Build> by the count of each pending frame, from 1
---@field sinks table<integer, table> likewise: where its videos' frames go
---@field videos table<string, any> writers, by path
---@field batches weft.Batch[] those of its queues that have yet to be seen to end
---@field fps number
---@field submitted integer
---@field index integer of the next frame
---@field listeners { event: string, value: integer, fn: function }[] in order of value
---@field calling? boolean whether one of the script's functions is running
---@field on_frame? function called when a frame has finished
---@field past weft.Stretch[] what a replay has to run
---@field stateful? boolean whether any build so far has carried state between frames
---@field muted? boolean calls no handlers
---@field headroom number
---@field orbit table this and the next two are the viewer's to set
---@field mouse number[]
---@field keys table<integer, true>
---@field reads_keys? boolean whether a bound function has asked for them
---@field epoch number `frame.date` at time 0
---@field compiles integer
---@field rebuilds integer
---@field general_frames integer those that ran while their variants were not ready
---@field holding? boolean the last frame ran only its overlays
local Driver = {}
Driver.__index = Driver

---Puts in the trace, if there is one, what Lua's thread has done since `start`.
---@param category string
---@param name string
---@param start number
function Driver:trace(category, name, start)
  if self.wanted.trace then
    self.wanted.trace:span(category, name, start)
  end
end

---@class weft.Compiled
---@field shaders integer how many
---@field seconds number
---@field specialized boolean whether the build has variants

---Compiles a build, and raises its first problem. In a coroutine of the paced run's, it yields meanwhile.
---@param build weft.Build
function Driver:compile(build)
  local start, before = core.clock(), compilers.count()
  while self.live and self.live:may_wait() and not self:open():precompile(build.native) do
    coroutine.yield()
  end
  build:finish()
  local info = {
    shaders = compilers.count() - before,
    seconds = core.clock() - start,
    specialized = not build.variants.general and next(build.variants.states) ~= nil,
  }
  self.compiles = self.compiles + info.shaders
  if info.shaders > 0 then
    self:tell("on_compile", info)
  end
end

---@param settings weft.Settings
---@param general? boolean
---@return weft.Build build for the caller to compile and close
function Driver:declare(settings, general)
  local start, build = core.clock(), prepare.build(self.graph, settings, general)
  if not self.build then
    prepare.check_names(build)
  end
  self:trace("rebuild", "build", start)
  return build
end

---@param build weft.Build
function Driver:load(build)
  local loaded, problem = self:open():load(build.native)
  if not loaded then
    error(diagnostic.new(problem, self.graph.origin))
  end
  self.build = build
  self:open():set_rate(policy.in_state(self.graph, build.settings.thermal, build.inputs.fps).rate)
  if build.settings.trace then
    build.settings.trace:count("thermal state", policy.SEVERITY[build.settings.thermal])
    build.settings.trace:count("scale", build.scaling.scale)
  end
  self.stateful = self.stateful or self:open():stateful()
end

---An offline run starts at midnight, so that it can be repeated.
---@param settings weft.Settings
---@return number
local function epoch(settings)
  local today = os.date "*t" --[[@as osdate]]
  today.hour, today.min, today.sec = 0, 0, 0
  return settings.refresh and os.time() or tonumber(os.getenv "SOURCE_DATE_EPOCH" or "") or os.time(today)
end

---The graph is checked before a device is asked for, so that its mistakes show on any machine.
---@param graph weft.Graph
---@param settings weft.Settings
---@param muted? boolean
---@return weft.Driver
function Driver.new(graph, settings, muted)
  local self = setmetatable({
    graph = graph,
    flight = {},
    sinks = {},
    videos = {},
    batches = {},
    listeners = {},
    past = {},
    muted = muted,
    wanted = settings,
  }, Driver)
  self.submitted, self.index, self.compiles, self.rebuilds, self.general_frames = 0, 0, 0, 0, 0
  self.headroom, self.orbit = settings.headroom or 1, { yaw = 0, pitch = 0, zoom = 1, pan = { 0, 0 } }
  self.mouse, self.keys, self.epoch = { 0, 0, 0, 0 }, {}, epoch(settings)
  settings.on_device, settings.scale = true, settings.refresh and policy.first_scale(graph)
  local build <close> = self:declare(settings, settings.refresh ~= nil)
  self:compile(build)
  self.devices, self.priorities = devices.open(settings, graph.priorities), graph.priorities
  self.fps = policy.in_state(graph, settings.thermal, build.inputs.fps).fps
  local lookahead = settings.lookahead or graph.pacing.lookahead
  self.native = check(core.run(self.devices, {
    refresh = settings.refresh,
    split = settings.split,
    tile = settings.tile,
    through_host = settings.through_host,
    serial = settings.serial,
    times = settings.times,
    frames_in_flight = settings.frames_in_flight or graph.pacing.frames_in_flight,
    fps = self.fps,
    lookahead = lookahead == 0 and -1 or lookahead,
    timeout = settings.timeout,
    shuffle = settings.shuffle,
    timing = settings.timing ~= false,
    trace = settings.trace,
  }, graph.priorities, settings.window))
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

function Driver:close()
  if self.live then
    self.live:drop()
  end
  if self.native then
    self.native:close()
  end
  videos.drop(self)
  self.native, self.flight, self.listeners, self.batches = nil, {}, {}, {}
end

Driver.__close = Driver.close

---The run in weft.core. Any of the script's functions may close it, so it is asked for at each use.
---@return any
function Driver:open()
  return self.native or diagnostic.raise("bad-value", "the run is closed")
end

---Makes a new build the one that the next frames run.
---@param build weft.Build
function Driver:switch(build)
  self:compile(build)
  local start, before, state = core.clock(), self.build.settings.thermal, build.settings.thermal
  self:load(build)
  self.rebuilds = self.rebuilds + 1
  self:trace("rebuild", "rebuild", start)
  if state ~= before then
    self:tell("on_thermal", state, before)
  end
end

---Rebuilds if the settings have changed; a paced run goes on meanwhile. On failure they change back.
function Driver:refresh()
  local settings = self.wanted
  local ok, problem = pcall(function()
    if self.live then
      self.live:work()
    elseif settings ~= self.build.settings then
      local build <close> = self:declare(settings)
      self:switch(build)
    end
  end)
  if not ok then
    self.graph, self.wanted = self.build.graph, self.build.settings
    error(problem)
  end
end

---Goes on with another script's graph. On failure it keeps the one that it had.
---@param graph weft.Graph
---@param settings weft.Settings
function Driver:replace(graph, settings)
  self.graph, self.wanted = graph, settings
  self:refresh()
end

---Calls the header's handler of this name, and then the options'.
---@param name string
---@param ... any
function Driver:tell(name, ...)
  for _, owner in ipairs(self.muted and {} or { self.graph, self.wanted }) do
    if owner[name] then
      self:call(owner[name], ...)
    end
  end
end

---Calls one of the script's functions.
---@param fn function
---@param ... any
---@return any
function Driver:call(fn, ...)
  local start, outer = core.clock(), self.calling
  self.calling = true
  local ok, result = pcall(diagnostic.call, core.call, fn, ...)
  self.calling = outer
  self:trace("script", "script", start)
  if not ok then
    error(result)
  end
  return result
end

---Refuses to run frames from inside the handling of one.
---@param method string
function Driver:enter(method)
  self:open()
  if self.calling then
    diagnostic.raise(
      "script",
      "%s cannot be called from a handler or a bound function of its own run",
      method
    )
  end
end

---@param name string
---@return integer
function Driver:event_value(name)
  return (check(self:open():event_value(name)))
end

---Signals every external event for good, in a run that no script attends.
function Driver:open_gates()
  for _, event in pairs(self.build.events.named) do
    if event.external and not event.shared then
      self:open():signal(event.name, math.maxinteger)
    end
  end
end

---Calls the listeners whose events have come. Each may add others, so the search starts again after it.
function Driver:notify()
  if self.batches[1] then
    queue.drain(self)
  end
  local index = 1
  while self.listeners[index] do
    local listener = self.listeners[index]
    index = index + 1
    if self:event_value(listener.event) >= listener.value then
      table.remove(self.listeners, index - 1)
      index = 1
      self:call(listener.fn, listener.value)
    end
  end
end

---How many frames have finished.
---@return integer
function Driver:finished()
  return self.submitted - self:open():pending()
end

---@param pass integer
---@param frame integer
---@param gpu_ms number
---@param contents any
function Driver:deliver(pass, frame, gpu_ms, contents)
  local handlers = self.flight[self:finished() + 1].passes.handled[pass]
  local info = { pass = handlers.name, frame = frame, gpu_ms = gpu_ms }
  if handlers.on_contents then
    self:call(handlers.on_contents, pixels.wrap(contents), info)
  end
  if handlers.on_complete then
    self:call(handlers.on_complete, info)
  end
end

---Takes one completion and acts on it.
---@param seconds? number
---@return boolean whether there was one
function Driver:take(seconds)
  local kind, pass, frame, gpu_ms, contents =
    check(self:open():next(seconds, self.sinks[self:finished() + 1]))
  if kind == "pass" and not self.muted then
    self:deliver(pass, frame, gpu_ms, contents)
  elseif kind == "frame" then
    local build = self.flight[self:finished()]
    self.flight[self:finished()], self.sinks[self:finished()] = nil, nil
    if self.live then
      self.live:presented(pass, build)
    end
    if self.on_frame then
      self.on_frame()
    end
  end
  self:notify()
  return kind ~= "none"
end

function Driver:finish()
  repeat
    self:take()
  until self:open():pending() == 0
end

---The next frame's `frame.number`.
---@return integer
function Driver:number()
  return self.index + (self.build.inputs.sequence and self.build.inputs.sequence.first or 0)
end

---@param index integer
function Driver:seek(index)
  self:open():seek(index)
  self.index = index
end

---@return weft.Frame next
function Driver:frame()
  local time, delta = self:open():clock()
  local frame =
    { index = self.index, number = self:number(), time = time, delta = delta, date = self.epoch + time }
  frame.headroom, frame.orbit, frame.mouse = self.headroom, self.orbit, self.mouse
  return setmetatable(frame, {
    __index = function(_, key)
      self.reads_keys = self.reads_keys or key == "keys"
      return key == "keys" and self.keys or nil
    end,
  })
end

function Driver:set_variables()
  local frame = self:frame()
  for _, variable in ipairs(self.build.variables.list) do
    local value = self:call(variable.fn, frame)
    local numbers = binds.flatten(value, {})
    if not numbers then
      local message = "%s is bound to a function, which must return a number, a boolean or a list, not %s"
      diagnostic.raise_at(variable.origin, "bad-value", message, variable.label, expect.show(value))
    end
    local ok, problem = self:open():set(variable.id, numbers)
    if not ok then
      error(diagnostic.new(problem, variable.origin))
    end
  end
end

---@param frames integer just submitted
function Driver:count(frames)
  self.submitted, self.index, self.shown = self.submitted + frames, self.index + frames, self.build
  capture.note(self, frames)
end

---@class weft.Wants
---@field outputs? boolean downloads the outputs, for run:read
---@field numbered? boolean writes the files whose names take a number
---@field single? boolean writes the other files
---@field at? number when to show it
---@field hold? boolean runs only the overlays; this and the next two are the viewer's
---@field screen? integer
---@field mouse? number[]

---Waits for room for a frame and rebuilds for it. A handler that runs meanwhile may change the settings.
function Driver:make_ready()
  repeat
    while self:open():full() do
      self:take()
    end
    if self.live then
      self.live:before_frame()
    end
    self:refresh()
  until not self:open():full()
end

---@param wants weft.Wants
function Driver:submit(wants)
  self:make_ready()
  self:start(wants)
end

---Submits a frame to a run that is ready.
---@param wants weft.Wants
function Driver:start(wants)
  if self.build.variables.list[1] and not wants.hold then
    self:set_variables()
  end
  if self.live and self.graph.pacing.present_at and not wants.at and not wants.hold then
    wants = params.merge(wants, { at = self:call(policy.present_at, self.graph, self:frame()) })
  end
  for _, save in ipairs(self.build.outputs.saves) do
    if wants[save.numbered and "numbered" or "single"] then
      check(
        self:open():save(save.pass.id, core.sequence_path(save.path, self:number()) or save.path, save.space)
      )
    end
  end
  self.sinks[self.submitted + 1] = videos.sinks(self, wants.numbered)
  check(self:open():submit(wants, self.headroom))
  self:count(1)
  self.holding, self.general_frames =
    wants.hold,
    self.general_frames + (self.build.variants.general and next(self.build.variants.states) and 1 or 0)
  self.index = self.index - (wants.hold and 1 or 0)
  self.flight[self.submitted] = (self.live or next(self.build.passes.handled)) and self.build
end

---Whether neither the next frames nor the pending ones need Lua.
---@param wants weft.Wants
---@return boolean
function Driver:steady(wants)
  local build = self.build
  for _, save in ipairs(build.outputs.saves) do
    if save.numbered and wants.numbered then
      return false
    end
  end
  local scripted = build.variables.list[1]
    or next(build.passes.handled)
    or next(self.flight)
    or self.listeners[1]
    or self.batches[1]
    or build.outputs.videos[1]
    or next(self.sinks)
  return self.wanted == build.settings and not (scripted or self.on_frame or self.live)
end

---Submits frames whose outputs nobody will read.
---@param count integer
---@param wants weft.Wants
function Driver:advance(count, wants)
  while count > 0 do
    local done = 1
    if self:steady(wants) then
      done = check(self:open():spin(count, self.headroom))
      self:count(done)
    else
      self:submit(wants)
    end
    count = count - done
  end
end

return Driver
