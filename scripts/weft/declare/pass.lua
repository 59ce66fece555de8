-- What every pass takes, and the step that hands a pass to libweft.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local events = require "weft.declare.events"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local watch = require "weft.declare.watch"

local pass = {}

---@class weft.PassInfo
---@field pass string
---@field frame integer the index
---@field gpu_ms number

---@class weft.Pass
---@field channel? "render"|"compute"|"blit"|"download"
---@field device? integer
---@field once? boolean runs on its first frame, and again only when its shader, values or inputs change
---@field always? boolean never culled
---@field wait? weft.Event|weft.Event[]
---@field signal? weft.Event|weft.Event[]
---@field on_complete? fun(info: weft.PassInfo)

---@class weft.Handlers
---@field name string the pass's
---@field on_contents? fun(contents: weft.Pixels|string, info: weft.PassInfo)
---@field on_complete? fun(info: weft.PassInfo)

-- As WEFT_ANY_DEVICE: what Weft adds around inputs and outputs goes wherever those are needed or made.
local ANY_DEVICE = 0xffffffff

---@type table<string, weft.Check>
pass.keys = {
  channel = expect.one_of(core.names.channel),
  device = expect.integer(1, 1024),
  once = expect.boolean,
  always = expect.boolean,
  wait = events.check_waits,
  signal = events.check_signals,
  on_complete = expect.callback,
}

---@param build weft.Build
---@param list? weft.Event[]
local function own_events(build, list)
  if list then
    for _, event in ipairs(list) do
      handle.check_token(build, event.token, event)
    end
  end
end

---@param build weft.Build
---@param method "compute"|"render"|"blit"|"upload"|"download"|"load"|"tiles"
---@param desc table checked options and a name, as weft.core reads them
---@return integer id
function pass.add(build, method, desc)
  own_events(build, desc.wait)
  own_events(build, desc.signal)
  local handled = (desc.on_complete or desc.on_contents) ~= nil
  desc.origin, desc.notify = build.origin, desc.notify or handled
  desc.overlay, desc.device = build.overlay, desc.device or desc.name:find "^@" and ANY_DEVICE
  local id = build.native[method](build.native, desc)
  -- libweft has noted why, but a script's loop would go on filling memory.
  if id == 0 then
    diagnostic.raise("limit", "the graph has no room for more than its %d passes", #build.passes)
  elseif handled then
    build.handlers[id] = { name = desc.name, on_contents = desc.on_contents, on_complete = desc.on_complete }
  end
  if desc.replaces then
    return id
  end
  table.insert(build.passes, desc)
  if build.watcher then
    watch.follow(build, desc)
  end
  return id
end

return pass
