-- Calling the script's functions during a run: handlers, bound functions, and those that wait for an event
-- or a load.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local locale = require "weft.base.locale"
local queue = require "weft.run.queue"

local handlers = {}

---@class weft.Listener
---@field event string
---@field value integer
---@field fn fun(value: integer)

---@class weft.Handlers: weft.RequestOwner
---@field calling boolean whether one of the script's functions is running
---@field muted boolean no handler is to be called, as in a run that no script attends
---@field private listeners weft.Listener[] in order of value
---@field private driver weft.Driver
local Handlers = {}
Handlers.__index = Handlers

---@param driver weft.Driver
---@param muted boolean
---@return weft.Handlers
function handlers.new(driver, muted)
  local self = { driver = driver, calling = false, muted = muted, listeners = {}, requests = {} }
  return setmetatable(self, Handlers)
end

function Handlers:mute()
  self.muted = true
end

---Forgets all that is waiting, as the run closes.
function Handlers:drop()
  self.listeners = {}
  self.requests = {}
end

---Calls one of the script's functions. It may not yield, since that would leave a frame half handled.
---@param fn function
---@param ... any
---@return any
function Handlers:call(fn, ...)
  local start = core.clock()
  local outer = self.calling
  self.calling = true
  local ok, result = pcall(locale.call_as_host, diagnostic.call, core.call, fn, ...)
  self.calling = outer
  self.driver:trace("script", "script", start)
  if not ok then
    error(result)
  end
  return result
end

---Calls the header's handler of this name, and then the options'.
---@param name "on_present"|"on_thermal"|"on_compile"
---@param ... any
function Handlers:tell(name, ...)
  for _, owner in ipairs(self.muted and {} or { self.driver.graph, self.driver.wanted }) do
    if owner[name] then
      self:call(owner[name], ...)
    end
  end
end

---Refuses to run frames from inside the handling of one.
---@param method string
function Handlers:refuse_inside(method)
  if self.calling then
    local message = "%s cannot be called from a handler or a bound function of its own run"
    diagnostic.raise("script", message, method)
  end
end

---@param listener weft.Listener
function Handlers:listen(listener)
  local place = #self.listeners + 1
  while place > 1 and self.listeners[place - 1].value > listener.value do
    place = place - 1
  end
  table.insert(self.listeners, place, listener)
end

---@return boolean whether anything waits for an event or a load
function Handlers:waiting()
  return (self.listeners[1] or self.requests[1]) ~= nil
end

---Calls those whose loads or events have come. Each may add others, so the search starts again after it.
function Handlers:notify()
  if self.requests[1] then
    queue.drain(self)
  end
  local index = 1
  while self.listeners[index] do
    local listener = self.listeners[index]
    if self.driver:event_value(listener.event) >= listener.value then
      table.remove(self.listeners, index)
      index = 1
      self:call(listener.fn, listener.value)
    else
      index = index + 1
    end
  end
end

return handlers
