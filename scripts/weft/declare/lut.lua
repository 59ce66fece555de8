-- A .cube input, as images.
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local sources = require "weft.base.sources"

local read = sources.cached(function(path)
  return require "weft.media.cube"(path)
end)

-- 1D tables are longer than an image may be wide, so they go on from row to row.
local ROW = 1024

---@class weft.Lut
---@field curves? weft.CubeTable
---@field cube? weft.CubeTable
---@field curves_image? weft.Image
---@field cube_image? weft.Image

---Returns the 3D table, or with none the 1D one.
---@param build weft.Build
---@param name string
---@param path string
---@return weft.Image
return function(build, name, path)
  local file = read(path)
  local curves, cube = file.curves, file.cube
  local lut = { curves = curves, cube = cube }
  if curves then
    local extent = size.new(math.min(curves.size, ROW), math.ceil(curves.size / ROW))
    local data = curves.data .. ("\0"):rep(16 * (extent.width * extent.height - curves.size))
    lut.curves_image = resources.add_image(
      build,
      { name = cube and "@shaper:" .. name or name, size = extent, format = "rgba32f", data = data }
    )
  end
  if cube then
    lut.cube_image = resources.add_image(build, {
      name = name,
      size = size.new(cube.size, cube.size),
      slices = cube.size,
      format = "rgba32f",
      data = cube.data,
    })
  end
  local image = lut.cube_image or lut.curves_image
  image.lut = lut
  return image
end
