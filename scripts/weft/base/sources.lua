-- Which files loading and building have read, so that a change to any of them can be noticed.
local core = require "weft.core"

local sources = {}

local MOST_CACHED = 16

---Each file's stamp from just before it was read; nil while nobody is watching.
---@type table<string, integer>?
sources.stamps = nil

---Stamps by path; false for a file so new that it may be saved again and keep its stamp.
---@alias weft.Stamps table<string, integer|false>

---Whether `sources.track` is under way, and what it has found.
local tracking = false
---@type weft.Stamps?
local tracked

---Comes before reading a file, or looking for one that may not exist yet.
---@param path string
function sources.note(path)
  if sources.stamps then
    sources.stamps[path] = sources.stamps[path] or core.stamp(path)
  end
  if tracking then
    tracked = tracked or {}
    local stamp, is_settled = core.stamp(path)
    tracked[path] = is_settled and (tracked[path] == nil or tracked[path] == stamp) and stamp
  end
end

local TRACKER = setmetatable({}, {
  __close = function()
    tracking = false
    tracked = nil
  end,
})

---Calls a function of the library's, which must not call this again.
---@param fn function
---@param ... any
---@return weft.Stamps? files that it has noted; nil if there are none
---@return any result
function sources.track(fn, ...)
  local _ <close> = TRACKER
  tracking = true
  local result = fn(...)
  return tracked, result
end

---@param stamps weft.Stamps
---@return boolean whether any of the files may be other than it was
function sources.differ(stamps)
  for path, stamp in pairs(stamps) do
    if core.stamp(path) ~= stamp then
      return true
    end
  end
  return false
end

---Makes a slow reader of files remember its last few results, each for as long as its file is unchanged.
---@generic T
---@param read fun(path: string): T
---@param stamps_of? fun(result: T): weft.Stamps the other files that must not change
---@return fun(path: string): T
function sources.cached(read, stamps_of)
  local entries = {}
  return function(path)
    sources.note(path)
    local stamp = core.stamp(path)
    for _, entry in ipairs(entries) do
      if entry.path == path and entry.stamp == stamp then
        local others = stamps_of and stamps_of(entry.result) or {}
        for other in pairs(others) do
          sources.note(other)
        end
        if not sources.differ(others) then
          return entry.result
        end
      end
    end
    table.insert(entries, 1, { path = path, stamp = stamp, result = read(path) })
    entries[MOST_CACHED + 1] = nil
    return entries[1].result
  end
end

---Whether any has changed since it was noted, or last found changed.
---@return boolean
function sources.changed()
  local changed = false
  for path, stamp in pairs(sources.stamps or {}) do
    sources.stamps[path] = core.stamp(path)
    changed = changed or sources.stamps[path] ~= stamp
  end
  return changed
end

return sources
