-- A few texels from all over a picture, to tell what kind of map it is.
local containers = require "weft.media.containers"
local core = require "weft.core"
local formats = require "weft.media.formats"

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
  -- Only the blocks that are looked at need decoding.
  local shape = containers.shape(info, path)
  local has_blocks = shape and shape.layers == 1 and not shape.slices and formats.is_compressed(shape.format)
  local format = shape and has_blocks and formats.without_curve(shape.format) or info.format
  local made, plane = pcall(core.plane, { width = info.width, height = info.height, format = format })
  local texels = {}
  for index = 0, made and plane and plane:read(path) and ACROSS * ACROSS - 1 or -1 do
    local x = (index % ACROSS * 2 + 1) * info.width // (2 * ACROSS)
    local y = (index // ACROSS * 2 + 1) * info.height // (2 * ACROSS)
    local r, g, b, a = plane:get(x, y, 0)
    texels[#texels + 1] = r and { r = r, g = g, b = b, a = a }
  end
  return texels, info
end
