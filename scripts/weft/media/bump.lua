-- Tells a normal map from a height map. OBJ and FBX files give either as a material's bump map.
local containers = require "weft.media.containers"
local core = require "weft.core"
local formats = require "weft.media.formats"
local glance = require "weft.media.glance"
local sources = require "weft.base.sources"
local tags = require "weft.media.tags"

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

---@param texels weft.Texel[]
---@return boolean
local function are_directions(texels)
  local directions, others = 0, 0
  for _, texel in ipairs(texels) do
    if is_direction(texel.r, texel.g, texel.b) then
      directions = directions + 1
    elseif texel.a > 0 and texel.r + texel.g + texel.b > 0.05 then -- bakers leave black between islands
      others = others + 1
    end
  end
  return directions > others
end

local HAS_FINE_ALPHA = { bc3 = true, bc7 = true }

---Whether a picture is a normal map with its x in alpha and its y in green, as DXT5nm is. Tools flag those
---and plain ones alike, so the texels tell: the unused red is 0 or 1 all over, which no surface's x is.
---@type fun(path: string): boolean
bump.has_x_in_alpha = sources.cached(function(path)
  local shape = core.probe_container(path)
  if not (shape and HAS_FINE_ALPHA[formats.without_curve(shape.format)]) then
    return false
  end
  local texels, info = glance(path)
  local said = info and select(2, tags.split(info.metadata)).normals
  local red, alpha = 0, 0
  for _, texel in ipairs(texels) do
    red, alpha = red + texel.r / #texels, alpha + texel.a / #texels
  end
  local lacks_x = math.abs(red - 0.5) > 0.48 or said ~= nil and not are_directions(texels)
  return said == "swizzled" or lacks_x and math.abs(alpha - 0.5) < 0.45
end)

---Whether a picture holds tangent-space normals, and not heights. One that cannot be read does not.
---@type fun(path: string): boolean
bump.is_normal_map = sources.cached(function(path)
  local texels, info = glance(path)
  if info and formats.channels((containers.shape(info, path) or info).format) == 2 then
    return true -- x and y alone
  end
  return are_directions(texels) or bump.has_x_in_alpha(path)
end)

return bump
