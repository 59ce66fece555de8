-- Things that lie so far from the origin, for their size, that 32-bit floats place them badly.
local affine = require "weft.media.affine"
local matrices = require "weft.media.matrices"

local distant = {}

-- There a float's step is a thousandth of the radius, which is about a pixel.
local MOST_RADII = 1e4

local ORIGIN = { 0, 0, 0 }

---@param away number from the origin
---@param radius number
---@return string? words for how coarse floats are there, if that shows
function distant.complaint(away, radius)
  local words =
    "lies %.3g from the origin, where 32-bit floats have steps of %.2g, and its radius is only %.3g"
  return radius > 0
      and away > MOST_RADII * radius
      and words:format(away, 2 ^ (math.log(away, 2) // 1 - 23), radius)
    or nil
end

---@param box number[] the least x, y and z, and then the greatest
---@param from weft.Vector
---@return number away of its middle from that
---@return number radius
local function measure(box, from)
  local x, y, z = (box[1] + box[4]) / 2, (box[2] + box[5]) / 2, (box[3] + box[6]) / 2
  return matrices.length(x - from[1], y - from[2], z - from[3]),
    matrices.length(box[4] - box[1], box[5] - box[2], box[6] - box[3]) / 2
end

---@param parts weft.ScenePart[]
---@return number[]
local function bounds_of(parts)
  local bounds = affine.no_bounds()
  for _, part in ipairs(parts) do
    affine.enclose(bounds, part.model, part.bounds)
  end
  return bounds
end

---@param parts weft.ScenePart[]
---@return boolean
local function share_origin(parts)
  local first = parts[1].model
  for _, part in ipairs(parts) do
    if part.model[13] ~= first[13] or part.model[14] ~= first[14] or part.model[15] ~= first[15] then
      return false
    end
  end
  return true
end

---A reader's bounds are floats, so a far scene's are found again. Rounding has not changed its shape if one
---place, which all its parts share, is all that is far.
---@param scene weft.Scene
function distant.settle(scene)
  local away, radius = measure(scene.bounds, ORIGIN)
  if scene.parts[1] and away > MOST_RADII * radius then
    scene.bounds = bounds_of(scene.parts)
    local from = share_origin(scene.parts) and { table.unpack(scene.parts[1].model, 13, 15) } or ORIGIN
    local complaint = distant.complaint(measure(scene.bounds, from))
    if complaint then
      local message = ("it %s, so its shape may be coarse; export it nearer to the origin"):format(complaint)
      table.insert(scene.warnings, { code = "limit", message = message })
    end
  end
end

return distant
