-- Which files loading and building have read, so that a change to any of them can be noticed.
local core = require "weft.core"

local sources = {}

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
