-- g:event, and the `wait` and `signal` keys of a pass.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local params = require "weft.base.params"

local events = {}

---@class weft.Event
---@field name string
---@field external boolean
---@field shared? string its name among the user's processes
---@field id integer for the library alone, as are the fields below
---@field token table
---@field frames_behind integer
local Event = { __name = "weft.Event" }
Event.__index = Event

---@return string
function Event:__tostring()
  return ('event "%s"'):format(self.name)
end

local check_lag = expect.integer(0, 0xffff)

---The event to wait for as it was `frames` earlier.
---@type fun(self: weft.Event, frames: integer): weft.Event
Event.lag = core.anchor(function(self, frames)
  expect.receiver(self, Event, "event:lag")
  local behind = self.frames_behind + check_lag(frames, "the lag", tostring(self))
  return setmetatable(params.merge(self, { frames_behind = behind }), Event)
end)

---@class weft.Events
---@field named table<string, weft.Event>

---@return weft.Events
function events.new()
  return { named = {} }
end

local event_options = expect.options { external = expect.boolean, shared = expect.path }

---@param build weft.Build
---@param name string
---@param owner string
---@param options? { external?: boolean, shared?: string }
---@return weft.Event
function events.declare(build, name, owner, options)
  local desc = event_options(options, owner)
  local external = desc.external or desc.shared ~= nil
  local id = build.journal:declare(
    "event",
    { name = name, external = external, shared = desc.shared, origin = build.site.origin }
  )
  local event = {
    name = name,
    external = external,
    shared = desc.shared,
    id = id,
    token = build.token,
    frames_behind = 0,
  }
  build.events.named[name] = setmetatable(event, Event)
  return event
end

---@param value any
---@return boolean
function events.is(value)
  return getmetatable(value) == Event
end

local check_event = expect.that("an event from g:event", events.is)

events.check_waits = expect.list_of(check_event)

events.check_signals = expect.list_of(function(event, key, owner)
  if check_event(event, key, owner).frames_behind > 0 then
    diagnostic.raise("bad-value", "%s: only a wait can lag; signal %s itself", owner, event)
  end
  return event
end)

return events
