-- Tells a normal map from a height map. OBJ and FBX files give either as a material's bump map.
local containers = require "weft.media.containers"
local formats = require "weft.media.formats"
local glance = require "weft.media.glance"
local sources = require "weft.base.sources"

local bump = {}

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

---Whether a picture holds tangent-space normals, and not heights. One that cannot be read does not.
---@type fun(path: string): boolean
bump.is_normal_map = sources.cached(function(path)
  local texels, info = glance(path)
  if info and formats.channels((containers.shape(info, path) or info).format) == 2 then
    return true -- x and y alone
  end
  local directions, others = 0, 0
  for _, texel in ipairs(texels) do
    if is_direction(texel.r, texel.g, texel.b) then
      directions = directions + 1
    elseif texel.a > 0 and texel.r + texel.g + texel.b > 0.05 then -- bakers leave black between islands
      others = others + 1
    end
  end
  return directions > others
end)

return bump
