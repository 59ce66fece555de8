-- Tells a normal map from a height map. OBJ and FBX files give either as a material's bump map.
local containers = require "weft.media.containers"
local core = require "weft.core"
local formats = require "weft.media.formats"
local sources = require "weft.base.sources"

local bump = {}

local SAMPLES_ACROSS = 32

---Whether a texel is a direction of about unit length that leaves the surface. A grey never is, though one
---shade of it has that length.
---@param r number
---@param g number
---@param b number
---@return boolean
local function is_direction(r, g, b)
  local x, y, z = 2 * r - 1, 2 * g - 1, 2 * b - 1
  local length = math.sqrt(x * x + y * y + z * z)
  -- Tools that make normal maps from photographs often leave blue at 1.
  return z > 0 and b - math.min(r, g) > 0.1 and length > 0.7 and (length < 1.2 or b > 0.98)
end

---Black and clear texels do not count: bakers leave them between a model's islands.
---@param plane weft.core.Plane
---@return boolean
local function holds_directions(plane)
  local width, height = plane:shape()
  local directions, others = 0, 0
  for index = 0, SAMPLES_ACROSS * SAMPLES_ACROSS - 1 do
    local x = (index % SAMPLES_ACROSS * 2 + 1) * width // (2 * SAMPLES_ACROSS)
    local y = (index // SAMPLES_ACROSS * 2 + 1) * height // (2 * SAMPLES_ACROSS)
    local r, g, b, a = plane:get(x, y, 0)
    if r and is_direction(r, g, b) then
      directions = directions + 1
    elseif r and a > 0 and r + g + b > 0.05 then
      others = others + 1
    end
  end
  return directions > others
end

---Whether a picture holds tangent-space normals, and not heights. One that cannot be read does not.
---@type fun(path: string): boolean
bump.is_normal_map = sources.cached(function(path)
  local info = core.probe(path)
  if not info or info.sequence then
    return false
  elseif formats.channels((containers.shape(info, path) or info).format) == 2 then
    return true -- x and y alone
  end
  local made, plane = pcall(core.plane, { width = info.width, height = info.height, format = info.format })
  return made and plane and plane:read(path) and holds_directions(plane) or false
end)

return bump
