-- OBJ and FBX do not say whether a map of opacity cuts holes or fades, so its picture has to.
local glance = require "weft.media.glance"
local paths = require "weft.base.paths"

local opacity = {}

---A cut-out is partly clear only along its edges.
---@param path string
---@param channel string
---@return "mask"|"blend"
local function mode_of(path, channel)
  local texels, info = glance(path)
  if channel == "mask" then
    channel = info and info.has_alpha and "a" or "r"
  end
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

---Gives an alpha mode to each material for which a reader has only said "mapped".
---@param scene weft.Scene
---@param model string its path
function opacity.settle(scene, model)
  local modes = {}
  for _, material in ipairs(scene.materials) do
    if
      material.alpha --[[@as string]]
      == "mapped"
    then
      local map = material.textures.opacity
      local path = scene.pictures[tonumber(map.file:match "^%*(%d+)$" or -1) + 1] or paths.beside(map.file, model)
      local key = map.channel .. " " .. path
      modes[key] = modes[key] or mode_of(path, map.channel)
      material.alpha = modes[key]
    end
  end
end

return opacity
