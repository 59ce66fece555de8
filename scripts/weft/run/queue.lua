-- Load queues: ranges of files, read on Weft's threads into host bytes or for a run's passes.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local paths = require "weft.base.paths"

local queue = {}

---@class weft.QueueOptions
---@field priority? "high"|"normal"|"low"
---@field serial? boolean each batch starts when the one before has ended

---@class weft.LoadRange
---@field file string
---@field entry? string of that pack
---@field offset? integer
---@field bytes? integer default a region's, else the rest
---@field pass? string a `g:load` with no file; without it the bytes come to the host
---@field at? integer where in that pass's buffer
---@field region? { x?: integer, y?: integer, width?: integer, height?: integer, layer?: integer }

---@class weft.BatchOptions
---@field wait? { [1]: weft.RunEvent, [2]: integer } it starts when the event has that value
---@field signal? { [1]: weft.RunEvent, [2]: integer } it raises the event as it ends, however it ends
---@field on_complete? fun(batch: weft.Batch) called however it ends

---Whose requests are looked at together: a run's handlers, or this Lua state for the queues of no run.
---@class weft.RequestOwner
---@field requests weft.Batch[] those that have yet to be seen to end
---@field call fun(self: any, fn: function, ...)

---@class weft.Queue
---@field native weft.core.Queue for the library alone, as is the next
---@field owner weft.RequestOwner
local Queue = { __name = "weft.Queue" }
Queue.__index = Queue

---A request: what one call of queue:load was given. The public name for it is a batch.
---@class weft.Batch
---@field native weft.core.Request for the library alone, as are the rest
---@field owner weft.RequestOwner
---@field ranges table[]
---@field on_complete? function
local Batch = { __name = "weft.Batch" }
Batch.__index = Batch

local MOST_HOST_BYTES = 1 << 34
-- How soon a wait notices Ctrl-C, and the other requests and frames that it may depend on.
local POLL_SECONDS = 0.005

---@type weft.core.Loader?
local loader
local no_run = {
  requests = {},
  call = function(_, ...)
    diagnostic.call(...)
  end,
}

---What is open, for as long as some request uses it.
---@type table<string, table>
local opened = setmetatable({}, { __mode = "v" })

---@param path string
---@param entry? string
---@return { native: weft.core.Source, bytes: integer }
local function source_of(path, entry)
  local file = core.stamp(path) .. path
  local key = file .. "\0" .. (entry or "")
  local source = opened[key] or {}
  if not source.native then
    source.pack = entry and (opened[file] or diagnostic.check(core.pack(path)))
    source.native, source.bytes = diagnostic.check(core.source(source.pack or path, entry))
    opened[key] = source
    opened[file] = source.pack
  end
  return source
end

---Calls the handlers of the requests that have ended, in the order submitted.
---@param owner weft.RequestOwner
function queue.drain(owner)
  local index = 1
  while owner.requests[index] do
    local request = owner.requests[index]
    if request.native:wait(0) == "pending" then
      index = index + 1
    elseif table.remove(owner.requests, index).on_complete then
      owner:call(request.on_complete, request)
      index = 1
    end
  end
end

local count = expect.integer(0)
local place = expect.integer(0, math.maxinteger)
local range_keys = expect.record {
  file = expect.path,
  entry = expect.path,
  offset = place,
  bytes = expect.integer(1, math.maxinteger),
  pass = expect.string,
  at = place,
  region = expect.record {
    x = count,
    y = count,
    width = expect.integer(1),
    height = expect.integer(1),
    layer = count,
  },
}

local check_ranges = expect.list_of(function(given, key, owner)
  local range = range_keys(given, key, owner)
  expect.present(range, owner, "file")
  if not range.pass and (range.at or range.region) then
    diagnostic.raise("bad-value", "%s: at and region are places on the GPU, so %s needs a pass", owner, key)
  end
  range.opened = source_of(paths.find(range.file, paths.readable), range.entry)
  range.source = range.opened.native
  for name, value in pairs(range.region or {}) do
    range[name] = value
  end
  local rest = range.opened.bytes - (range.offset or 0)
  if (range.bytes or 0) > rest then
    diagnostic.raise(
      "bad-file",
      '"%s" has only %d bytes, too few for %s',
      range.entry or range.file,
      range.opened.bytes,
      key
    )
  elseif not range.pass then
    range.bytes = expect.integer(0, MOST_HOST_BYTES)(range.bytes or rest, "bytes", owner)
  end
  return range
end)

local check_point = expect.that("{ event, value }, with an event from run:event", function(point)
  return type(point) == "table"
    and (getmetatable(point[1]) or {}).__name == "weft.RunEvent"
    and math.type(point[2]) == "integer"
    and point[2] >= 0
end)
local load_options =
  expect.options { wait = check_point, signal = check_point, on_complete = expect.callback }

---Starts a batch of one range or a list of them, without waiting.
---@type fun(self: weft.Queue, ranges: weft.LoadRange|weft.LoadRange[], keys?: weft.BatchOptions): weft.Batch
Queue.load = core.anchor(function(self, ranges, given)
  expect.receiver(self, Queue, "queue:load")
  local options = load_options(given, "queue:load")
  local events = {}
  for _, key in ipairs { "wait", "signal" } do
    local event, value = table.unpack(options[key] or {})
    if event and event.driver.handlers ~= self.owner then
      diagnostic.raise(
        "bad-value",
        'the event "%s" belongs to another run; use run:queue() of that run',
        event.name
      )
    end
    events[key] = event and event.name
    events[key .. "_value"] = value
  end
  ranges = check_ranges(expect.table(ranges, "the first argument", "queue:load"), "the ranges", "queue:load")
  local native = diagnostic.check(self.native:submit(ranges, events))
  local request = setmetatable(
    { native = native, owner = self.owner, ranges = ranges, on_complete = options.on_complete },
    Batch
  )
  table.insert(self.owner.requests, request)
  return request
end)

---"pending", "complete", "cancelled", or "failed" and the diagnostic. It calls the handlers that are due.
---@type fun(self: weft.Batch): string, weft.Diagnostic?
Batch.status = core.anchor(function(self)
  expect.receiver(self, Batch, "batch:status")
  local status, problem = self.native:wait(0)
  queue.drain(self.owner)
  return status, problem and diagnostic.new(problem)
end)

---Waits at most `seconds`, by default 30, and returns as batch:status does.
---@type fun(self: weft.Batch, seconds?: number): string, weft.Diagnostic?
Batch.wait = core.anchor(function(self, seconds)
  expect.receiver(self, Batch, "batch:wait")
  local deadline = core.clock() + expect.number(seconds or 30, "its argument", "batch:wait")
  while
    self.native:wait(math.min(deadline - core.clock(), POLL_SECONDS)) == "pending"
    and core.clock() < deadline
  do
    queue.drain(self.owner)
  end
  return self:status()
end)

---It ends as soon as the reads under way have, and nothing of it reaches the GPU.
---@type fun(self: weft.Batch)
Batch.cancel = core.anchor(function(self)
  expect.receiver(self, Batch, "batch:cancel")
  self.native:cancel()
end)

---What a range with no pass, by default the first, has loaded. It waits for the batch.
---@type fun(self: weft.Batch, index?: integer): string
Batch.bytes = core.anchor(function(self, index)
  expect.receiver(self, Batch, "batch:bytes")
  local memory = (self.ranges[index or 1] or {}).memory
  if not memory then
    diagnostic.raise("bad-value", "the batch has no range %s that comes to the host", expect.show(index or 1))
  end
  local status, problem = self:wait()
  if status ~= "complete" then
    error(problem or diagnostic.new {
      code = status == "pending" and "timeout" or "bad-value",
      message = "the batch is " .. status,
    })
  end
  return core.memory_bytes(memory)
end)

local queue_options =
  expect.options { priority = expect.one_of(core.names.priority), serial = expect.boolean }

---@param driver weft.Driver
---@param given? weft.QueueOptions
---@return weft.Queue
function queue.of_run(driver, given)
  local native = diagnostic.check(core.queue(driver:open(), queue_options(given, "run:queue")))
  return setmetatable({ native = native, owner = driver.handlers }, Queue)
end

---@param given? weft.QueueOptions
---@return weft.Queue
function queue.new(given)
  loader = loader or diagnostic.check(core.loader())
  local native = diagnostic.check(core.queue(loader, queue_options(given, "weft.queue")))
  return setmetatable({ native = native, owner = no_run }, Queue)
end

return queue
