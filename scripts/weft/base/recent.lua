-- A cache that forgets what has not been asked for lately.
local recent = {}

---@class weft.Recent
---@field private room number
---@field private weight number of the young
---@field private young table
---@field private old table
local Recent = {}
Recent.__index = Recent

---@param room number it keeps at least the latest values that weigh this much together, and about twice that
---@return weft.Recent
function recent.new(room)
  return setmetatable({ room = room, weight = 0, young = {}, old = {} }, Recent)
end

---@param key any
---@param make fun(): any, number gives the value and its weight, if the cache has none
---@return any value
function Recent:get(key, make)
  local entry = self.young[key]
  if not entry then
    entry = self.old[key] or { make() }
    if self.weight >= self.room then
      self.old = self.young
      self.young = {}
      self.weight = 0
    end
    self.young[key] = entry
    self.weight = self.weight + entry[2]
  end
  return entry[1]
end

return recent
