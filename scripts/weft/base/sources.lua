-- Which files loading and building have read, so that a change to any of them can be noticed.
local core = require "weft.core"

local sources = {}

local MOST_CACHED = 16

---Each file's stamp from just before it was read; nil while nobody is watching.
---@type table<string, integer>?
sources.stamps = nil

---Comes before reading a file, or looking for one that may not exist yet.
---@param path string
function sources.note(path)
  if sources.stamps then
    sources.stamps[path] = sources.stamps[path] or core.stamp(path)
  end
end

---Makes a slow reader of files remember its last few results, each for as long as its file is unchanged.
---@generic T
---@param read fun(path: string): T
---@return fun(path: string): T
function sources.cached(read)
  local entries = {}
  return function(path)
    sources.note(path)
    local stamp = core.stamp(path)
    for _, entry in ipairs(entries) do
      if entry.path == path and entry.stamp == stamp then
        return entry.result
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
