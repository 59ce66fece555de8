-- Reading a trace, and writing it as Trace Event JSON.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local dkjson = require "dkjson"

local trace = {}

---@class weft.Track
---@field kind "thread"|"compiler"|"channel"|"display"|"counter"
---@field id integer
---@field name string

---@class weft.Mark as in trace.h
---@field kind "span"|"flow"|"value"
---@field track weft.Track
---@field from weft.Track
---@field category string
---@field name string
---@field start number
---@field stop number
---@field frame integer
---@field value number

---The marks in the order noted. Each is the same table, filled again.
---@param native weft.core.Trace
---@return fun(): weft.Mark?
function trace.marks(native)
  local number, last = native:range()
  local tracks = {}
  local mark = {}
  return function()
    while number <= last do
      number = number + 1
      if native:read(number - 1, tracks, mark) then
        return mark
      end
    end
  end
end

---The viewer's groups of tracks, which the format calls processes.
local GROUPS = { display = 1, channel = 2, thread = 3, compiler = 4, counter = 5 }

-- Linux has no thread with a number this high.
local UNUSED_IDS = 5000000

---@class weft.TraceWriter
---@field lines string[]
---@field origin number the time that is written as 0
---@field device string
---@field quoted table<string, string>
---@field places table<weft.Track, string>
local Writer = {}
Writer.__index = Writer

---@param text string
---@return string
function Writer:quote(text)
  self.quoted[text] = self.quoted[text] or dkjson.quotestring(text)
  return self.quoted[text]
end

---@param format string
---@param ... any
function Writer:add(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

---The fields that put an event on a track, which is named as it is first used.
---@param track weft.Track
---@return string
function Writer:place(track)
  if not self.places[track] then
    local titles = { "Display", "GPU: " .. self.device, "CPU", "Shader compilers", "Counters" }
    local group = GROUPS[track.kind]
    local named = '{"ph":"M","name":"%s_name",%s,"args":{"name":%s}}'
    local pid = UNUSED_IDS + 100 * group
    local real = track.kind == "thread" or track.kind == "compiler"
    local place = ('"pid":%d,"tid":%d'):format(pid, real and track.id or pid + 1 + track.id)
    self.places[track] = place
    self:add(named, "process", place, self:quote(titles[group]))
    if track.kind ~= "counter" then
      self:add(named, "thread", place, self:quote(track.name))
    end
  end
  return self.places[track]
end

---Whole nanoseconds, so that rounding leaves spans nested.
---@param seconds number
---@return integer
function Writer:time(seconds)
  return math.floor((seconds - self.origin) * 1e9 + 0.5)
end

---@param mark weft.Mark
function Writer:span(mark)
  local start = self:time(math.max(mark.start, self.origin))
  local frame = mark.frame
  local more = frame >= 0 and (',"args":{"frame":%d}'):format(frame) or ""
  local name = mark.category == "batch" and ("batch %d"):format(mark.value) or mark.name
  more = mark.name == "late frame" and mark.track.kind == "display" and more .. ',"cname":"terrible"' or more
  self:add(
    '{"ph":"X","cat":"%s","name":%s,%s,"ts":%.3f,"dur":%.3f%s}',
    mark.category,
    self:quote(name),
    self:place(mark.track),
    start / 1e3,
    (self:time(mark.stop) - start) / 1e3,
    more
  )
end

---Each end lies just inside the span that it belongs to.
---@param mark weft.Mark
function Writer:flow(mark)
  local id = #self.lines
  local name = self:quote(mark.name)
  local start = self:time(mark.start) - 1
  local format = '{"ph":"%s,"cat":"flow","name":%s,"id":%d,%s,"ts":%.3f,"args":{"waited_ms":%.6f}}'
  if start >= 0 then
    self:add(format, 's"', name, id, self:place(mark.from), start / 1e3, mark.value)
    self:add(
      format,
      'f","bp":"e"',
      name,
      id,
      self:place(mark.track),
      math.max(self:time(mark.stop) + 1, start + 1) / 1e3,
      mark.value
    )
  end
end

---@param mark weft.Mark
function Writer:value(mark)
  local track = mark.track
  local name = track.kind == "thread" and ("%s %d preempted (ms)"):format(track.name, track.id) or track.name
  local at = self:time(math.max(mark.start, self.origin))
  self:add(
    '{"ph":"C","name":%s,%s,"ts":%.3f,"args":{"value":%.6g}}',
    self:quote(name),
    self:place(track),
    at / 1e3,
    mark.value
  )
end

---@param native weft.core.Trace
---@param device string
---@param path string
---@param seconds? number keeps only this much of the end
---@return boolean whole false if the ring has lost some of what was asked for
function trace.save(native, device, path, seconds)
  local earliest = math.huge
  local latest = -math.huge
  local oldest
  for mark in trace.marks(native) do
    earliest = math.min(earliest, mark.start)
    latest = math.max(latest, mark.stop)
    oldest = oldest or mark.stop
  end
  local origin = math.max(earliest, latest - (seconds or math.huge))
  local writer =
    setmetatable({ lines = {}, origin = origin, device = device, quoted = {}, places = {} }, Writer)
  for mark in trace.marks(native) do
    if mark.stop >= origin then
      writer[mark.kind](writer, mark)
    end
  end
  diagnostic.check(
    core.write(
      path,
      '{"displayTimeUnit":"ms","traceEvents":[\n' .. table.concat(writer.lines, ",\n") .. "\n]}\n"
    )
  )
  return native:range() == 0 or oldest <= origin and seconds ~= nil
end

return trace
