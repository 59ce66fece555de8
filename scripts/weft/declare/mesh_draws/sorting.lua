-- Which blended parts are sorted together.
--
-- Commands are recorded once, so only records can change places. Parts that share a call are simply reordered
-- within it. Where several groups of parts cannot share one, each place in the order has a call for each
-- group, and all but one of those draw nothing.
local supplies = require "weft.declare.mesh_draws.supplies"

local sorting = {}

sorting.MOST_CALLS = 16384

-- Each part is compared with every other, in a loop that any device must finish.
sorting.MOST_PARTS = 32768

---Some of a draw's blended parts that can share a call.
---@class weft.SortGroup
---@field shown weft.Showing
---@field part integer any of them
---@field first? integer the first of its places among that draw's records, once those are laid out

---Blended parts that are sorted among themselves. They are numbered through the whole pass, as are their
---depths.
---@class weft.SortSet
---@field first integer the number of its first part, from 0
---@field count integer
---@field groups weft.SortGroup[]

---How one draw's blended parts are sorted.
---@class weft.Sorted
---@field set weft.SortSet
---@field first integer the number of its first blended part
---@field groups weft.SortGroup[] each of those parts'

---@class weft.Sorting
---@field sets weft.SortSet[]
---@field of table<weft.Showing, weft.Sorted>
---@field count integer of parts
---@field calls integer

---@param self weft.MeshPass
---@param shown weft.Showing
---@param set weft.SortSet
---@return weft.Sorted
local function join(self, shown, set)
  local sorted, by_key = { set = set, first = set.first + set.count, groups = {} }, {}
  for index, part in ipairs(shown.blended) do
    local key = supplies.textures_key(self, shown, part)
    if not by_key[key] then
      by_key[key] = { shown = shown, part = part }
      table.insert(set.groups, by_key[key])
    end
    sorted.groups[index] = by_key[key]
  end
  set.count = set.count + #shown.blended
  return sorted
end

---@param self weft.MeshPass
---@param by_draw? boolean each draw's parts are a set of their own
---@return weft.Sorting
function sorting.new(self, by_draw)
  local made = { sets = {}, of = {}, count = 0, calls = 0 }
  for _, shown in ipairs(self.list) do
    if shown.blended[1] then
      if by_draw or not made.sets[1] then
        table.insert(made.sets, { first = made.count, count = 0, groups = {} })
      end
      made.of[shown] = join(self, shown, made.sets[#made.sets])
      made.count = made.count + #shown.blended
    end
  end
  for _, set in ipairs(made.sets) do
    made.calls = made.calls + (set.groups[2] and set.count * #set.groups or 1)
  end
  return made
end

---@param made weft.Sorting
---@return boolean
function sorting.fits(made)
  return made.calls <= sorting.MOST_CALLS and made.count <= sorting.MOST_PARTS
end

return sorting
