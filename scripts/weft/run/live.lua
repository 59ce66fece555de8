-- What a paced run adds: it follows the sensors and the frames' cost, compiles in the background, and keeps
-- every state ready.
local core = require "weft.core"
local devices = require "weft.run.devices"
local diagnostic = require "weft.base.diagnostic"
local params = require "weft.base.params"
local policy = require "weft.base.policy"

local live = {}

local SENSOR_SECONDS = 0.25

-- After a change of parameters the other states are made ready again, once this many frames have had none.
local SETTLING_FRAMES = 15

---@class weft.Presented
---@field frame integer the index
---@field time number when it appeared, in seconds since the run began
---@field interval number that frames are now meant to have
---@field refreshes integer for which the frame before stayed
---@field missed boolean
---@field uneven boolean
---@field gpu_ms number

---@class weft.Live
---@field driver weft.Driver
---@field governor weft.core.Governor
---@field sensors weft.core.Sensors
---@field read_at number
---@field pinned boolean the state is the script's to set, not the sensors'
---@field general weft.Build the one that the driver's build is, or is a specialized copy or a revision of
---@field ready table<weft.ThermalState, weft.Build> open ones, as they were last made ready
---@field graph? weft.Graph the one that the governor is for
---@field unprepared? boolean the other states are those of older settings
---@field task? thread what is under way between frames
---@field task_settings? weft.Settings those that it is for
local Live = {}
Live.__index = Live

---@param driver weft.Driver
---@return weft.Live
function live.new(driver)
  local self = setmetatable({ driver = driver, sensors = devices.sensors(), read_at = -math.huge }, Live)
  self.pinned = driver.build.settings.pinned or false
  self.general = driver.build
  self.ready = {}
  -- A compiler takes a tenth of a second to start, and with a full cache the first edit would pay for that.
  driver.build.shaders.compiler:warm_up()
  self:prepare()
  self.task = coroutine.create(self.specialize)
  self.task_settings = driver.build.settings
  return self
end

---@return boolean
function Live:may_wait()
  return self.task == coroutine.running()
end

function Live:drop()
  if self.task and coroutine.status(self.task) == "suspended" then
    coroutine.close(self.task)
  end
  self.task = nil
end

function Live:close()
  self:drop()
  for _, build in pairs(self.ready) do
    build:close()
  end
end

---Swaps in the variants once they are ready. That runs a whole frame, so it waits while the viewer is paused.
function Live:specialize()
  local driver = self.driver
  if driver.build.variants.general and next(driver.build.variants.states) then
    local build <close> = driver.build:specialized()
    driver:compile(build)
    while driver.frames.holding do
      coroutine.yield()
    end
    driver:load(build)
  end
end

---Variants stay only if those for the new values are at hand.
function Live:switch()
  local driver = self.driver
  local general <close> = driver:declare(driver.wanted, true, driver.build)
  if general.revision then
    driver:switch(general)
    return
  end
  local had_variants = not driver.build.variants.general
  local variant <close> = had_variants and general:specialized() or nil
  -- Even a handler's failure can come after the switch, so the driver is asked what it has taken.
  local _ <close> = setmetatable({}, {
    __close = function()
      self.general = driver.build.token == general.token and general or self.general
    end,
  })
  driver:switch(variant and driver:open():precompile(variant.native) and variant or general)
end

---The task for a change of settings. Each yield lets a frame go by: the general build comes first, then its
---variants, and then the other states, once the parameters have stopped changing.
function Live:rebuild()
  local driver = self.driver
  local before = self.driver.build
  self:switch()
  local since = driver.frames.submitted
  self.unprepared = self.unprepared
    or before.graph ~= driver.graph
    or before.settings.thermal == driver.build.settings.thermal
  coroutine.yield()
  self:specialize()
  while self.unprepared and driver.frames.submitted - since < SETTLING_FRAMES do
    coroutine.yield()
  end
  if self.unprepared then
    self:prepare()
  end
end

---Makes the state the script's to set, or leaves it to the sensors again.
---@param pinned boolean
function Live:pin(pinned)
  self.pinned = pinned
end

---Takes the task a step on. A change of the settings starts another.
function Live:work()
  local driver = self.driver
  if driver.wanted ~= self.task_settings then
    self:drop()
    local changed = driver.wanted ~= driver.build.settings
    self.task = changed and coroutine.create(self.rebuild) or nil
    self.task_settings = driver.wanted
  end
  local task = self.task
  if task and coroutine.status(task) == "suspended" then
    local ok, problem = coroutine.resume(task, self)
    if not ok then
      coroutine.close(task)
      error(problem)
    end
  end
end

---Other bound values leave a state's graph as it was, and then this costs as little as they did.
---@param state weft.ThermalState
---@return weft.Build general for the caller to close
function Live:build_for(state)
  local settings, earlier = self.driver.build.settings, self.ready[state]
  if state ~= settings.thermal then
    return self.driver:declare(params.merge(settings, { thermal = state }), true, earlier)
  end
  return earlier and earlier.token == self.general.token and earlier:retained() or self.general:copy()
end

---@param state weft.ThermalState
---@return weft.core.Graph
function Live:compile_state(state)
  local build <close> = self:build_for(state)
  self.driver:compile(build)
  local _ <close> = self.ready[state]
  self.ready[state] = build:retained()
  return self.ready[state].native
end

---Has the run make every thermal state ready, so that a change of state compiles nothing.
function Live:prepare()
  local driver = self.driver
  local natives = {}
  if self.graph ~= driver.graph then
    self.governor = diagnostic.check(core.governor(driver.graph.pacing.scale or {}))
  end
  self.graph = driver.graph
  local has_others = next(driver.graph.thermal) or next(driver.build.variants.states)
  for _, state in ipairs(has_others and policy.STATES or {}) do
    if state == "nominal" or driver.graph.thermal[state] then
      table.insert(natives, self:compile_state(state))
    end
  end
  diagnostic.check(driver:open():prepare(natives))
  self.unprepared = false
end

function Live:before_frame()
  local driver = self.driver
  local now = core.clock()
  if now - self.read_at >= SENSOR_SECONDS then
    local state = self.governor:state(now, (self.sensors:read()))
    self.read_at = now
    driver:change("thermal", self.pinned and driver.wanted.thermal or state)
  end
end

---@param shown weft.Presented
---@param build weft.Build the one that the frame ran
function Live:presented(shown, build)
  local driver = self.driver
  local settings = build.settings
  if driver.graph.pacing.scale then
    local budget = policy.budget(policy.of_build(build), settings.refresh)
    driver:change("scale", self.governor:scale(shown.time, settings.scale, shown.gpu_ms / 1000, budget))
  end
  driver.handlers:tell("on_present", shown)
end

return live
