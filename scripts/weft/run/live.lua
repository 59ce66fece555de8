-- What a paced run adds: it follows the sensors and the frames' cost, and keeps every state ready.
local core = require "weft.core"
local devices = require "weft.run.devices"
local diagnostic = require "weft.diagnostic"
local params = require "weft.params"
local policy = require "weft.policy"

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
---@field governor any
---@field sensors any
---@field read_at number
---@field pinned boolean the state is the script's to set, not the sensors'
---@field graph? weft.Graph the one that the governor is for
---@field quiet_since? integer
local Live = {}
Live.__index = Live

---@param driver weft.Driver
---@return weft.Live
function live.new(driver)
  local self = setmetatable({ driver = driver, sensors = devices.sensors(), read_at = -math.huge }, Live)
  self.pinned = driver.build.settings.pinned or false
  self:prepare()
  return self
end

function Live:prepare()
  local driver, builds, natives = self.driver, {}, {}
  local _ <close> = setmetatable({}, {
    __close = function()
      for _, build in ipairs(builds) do
        build.native:close()
      end
    end,
  })
  if self.graph ~= driver.graph then
    self.governor = diagnostic.check(core.governor(driver.graph.pacing.scale or {}))
  end
  self.graph = driver.graph
  for _, state in ipairs(next(driver.graph.thermal) and policy.STATES or {}) do
    if state == "nominal" or driver.graph.thermal[state] then
      builds[#builds + 1] = driver:declare(params.merge(driver.build.settings, { thermal = state }))
      natives[#builds] = builds[#builds].native
    end
  end
  diagnostic.check(driver:open():prepare(natives))
end

---@param key string
---@param value any
function Live:want(key, value)
  if self.driver.wanted[key] ~= value then
    self.driver.wanted = params.merge(self.driver.wanted, { [key] = value })
  end
end

function Live:before_frame()
  local driver, now = self.driver, core.clock()
  if now - self.read_at >= SENSOR_SECONDS then
    local state = self.governor:state(now, (self.sensors:read()))
    self.read_at = now
    self:want("thermal", self.pinned and driver.wanted.thermal or state)
  end
  if driver.wanted ~= driver.build.settings and driver.wanted.thermal == driver.build.settings.thermal then
    self.quiet_since = driver.submitted
  elseif self.quiet_since and driver.submitted - self.quiet_since >= SETTLING_FRAMES then
    self.quiet_since = nil
    self:prepare()
  end
end

---@param shown weft.Presented
---@param build weft.Build the one that the frame ran
function Live:presented(shown, build)
  local driver, settings = self.driver, build.settings
  if driver.graph.pacing.scale then
    local budget = policy.budget(policy.in_state(driver.graph, settings.thermal), settings.refresh)
    self:want("scale", self.governor:scale(shown.time, settings.scale, shown.gpu_ms / 1000, budget))
  end
  driver:tell("on_present", shown)
end

return live
