-- OBJ and FBX say neither which channel of a map is the opacity, nor whether it cuts holes or fades. So its
-- picture has to.
local glance = require "weft.media.glance"
local paths = require "weft.base.paths"

local opacity = {}

---A grey map is often saved with an alpha that is all 1. The colours of a colour map are never the opacity.
---@param texels weft.Texel[]
---@param is_colour_map boolean
---@return "a"|"r"
local function channel_of(texels, is_colour_map)
  for _, texel in ipairs(texels) do
    if texel.a < 1 or is_colour_map and (texel.r ~= texel.g or texel.g ~= texel.b) then
      return "a"
    end
  end
  return "r"
end

---A cut-out is partly clear only along its edges.
---@param texels weft.Texel[]
---@param channel string
---@return "mask"|"blend"
local function mode_of(texels, channel)
  local solid, partial = 0, 0
  for _, texel in ipairs(texels) do
    if texel[channel] > 0.95 then
      solid = solid + 1
    elseif texel[channel] > 0.05 then
      partial = partial + 1
    end
  end
  return 2 * partial > solid and "blend" or "mask"
end

---@param material weft.Material
---@param texels weft.Texel[] of its map
local function settle(material, texels)
  local map, colour = material.textures.opacity, material.textures.base_color
  if map.channel == "mask" and texels[1] then
    map.channel = channel_of(texels, colour ~= nil and colour.file == map.file)
  end
  local said = material.alpha --[[@as string]]
  if said == "mapped" then
    material.alpha = mode_of(texels, map.channel)
  end
end

---Settles the channels that a reader has left as "mask", and the alpha modes that it has left as "mapped".
---@param scene weft.Scene
---@param model string its path
function opacity.settle(scene, model)
  local glances = {}
  for _, material in ipairs(scene.materials) do
    local file = material.textures.opacity and material.textures.opacity.file
    if file then
      local held = scene.pictures[tonumber(file:match "^%*(%d+)$" or -1) + 1]
      glances[file] = glances[file] or glance(held or paths.beside(file, model))
      settle(material, glances[file])
    end
  end
end

return opacity
