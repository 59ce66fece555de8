-- A run's events, as the host sees them.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"

local event = {}

---@class weft.RunEvent
---@field name string
---@field driver weft.Driver for the library alone
local RunEvent = { __name = "weft.RunEvent" }
RunEvent.__index = RunEvent

local check_value = expect.integer(0, math.maxinteger)

local check_seconds = expect.that("0 or more", function(value)
  return value == nil or type(value) == "number" and value >= 0
end)

---@type fun(self: weft.RunEvent): integer
RunEvent.value = core.anchor(function(self)
  expect.receiver(self, RunEvent, "event:value")
  return self.driver:event_value(self.name)
end)

---Raises an external event to `value`.
---@type fun(self: weft.RunEvent, value: integer)
RunEvent.signal = core.anchor(function(self, value)
  expect.receiver(self, RunEvent, "event:signal")
  diagnostic.check(self.driver:open():signal(self.name, check_value(value, "the value", "event:signal")))
  self.driver.handlers:notify()
end)

---Waits until the event reaches `value`, calling handlers meanwhile. Returns false if `seconds` pass first,
---or once no frame is pending that could signal it; for a shared event, after the run's timeout.
---@type fun(self: weft.RunEvent, value: integer, seconds?: number): boolean
RunEvent.wait = core.anchor(function(self, value, seconds)
  expect.receiver(self, RunEvent, "event:wait")
  value = check_value(value, "the value", "event:wait")
  local driver = self.driver
  local deadline = core.clock() + (check_seconds(seconds, "seconds", "event:wait") or math.huge)
  driver:open()
  driver.handlers:refuse_inside "event:wait"
  if not seconds and (driver.build.events.named[self.name] or {}).shared then
    deadline = core.clock() + (driver.wanted.timeout or 30)
  end
  local more = true
  while more and driver:event_value(self.name) < value do
    more = driver.frames:take(deadline < math.huge and math.max(0, deadline - core.clock()) or nil)
  end
  driver.handlers:notify()
  return driver:event_value(self.name) >= value
end)

---Calls `fn(value)` once, when the event has reached `value`: at once if it has already.
---@type fun(self: weft.RunEvent, value: integer, fn: fun(value: integer))
RunEvent.on = core.anchor(function(self, value, fn)
  expect.receiver(self, RunEvent, "event:on")
  value = check_value(value, "the value", "event:on")
  expect.callback(fn, "the second argument", "event:on")
  self.driver:open()
  self.driver.handlers:listen { event = self.name, value = value, fn = fn }
  self.driver.handlers:notify()
end)

---@param driver weft.Driver
---@param name string
---@return weft.RunEvent
function event.new(driver, name)
  return setmetatable({ driver = driver, name = name }, RunEvent)
end

return event
