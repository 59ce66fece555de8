-- A few texels from all over a picture, to tell what kind of map it is.
local core = require "weft.core"

local ACROSS = 32

---@alias weft.Texel { r: number, g: number, b: number, a: number }

---@param path string
---@return weft.Texel[] texels as they are stored; none if it cannot be read
---@return weft.core.PictureInfo? info
return function(path)
  local info = core.probe(path)
  if not info or info.sequence then
    return {}
  end
  local made, plane = pcall(core.plane, { width = info.width, height = info.height, format = info.format })
  local texels = {}
  for index = 0, made and plane and plane:read(path) and ACROSS * ACROSS - 1 or -1 do
    local x = (index % ACROSS * 2 + 1) * info.width // (2 * ACROSS)
    local y = (index // ACROSS * 2 + 1) * info.height // (2 * ACROSS)
    local r, g, b, a = plane:get(x, y, 0)
    texels[#texels + 1] = r and { r = r, g = g, b = b, a = a }
  end
  return texels, info
end
