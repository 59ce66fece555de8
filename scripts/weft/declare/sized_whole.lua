-- All the pictures of an image at another size, for a file that holds them all.
local filter = require "weft.declare.filter"
local formats = require "weft.media.formats"
local handle = require "weft.declare.handle"
local blit = require "weft.declare.blit"
local resize = require "weft.media.resize"
local resources = require "weft.declare.resources"

---@param build weft.Build
---@param from weft.Image
---@param to weft.Image
---@param name string
local function by_lanczos(build, from, to, name)
  resize(from:sampled { filter = "nearest" }, to.size, "lanczos", function(axis, options)
    options.name = ("@size %s %s"):format(axis, name)
    options.format = "rgba32f"
    options.to = axis == "y" and to or nil
    return filter.add(build, options, "output")
  end)
end

---Each mip comes from the same one of the image, since a mip may be more than a smaller copy of the first.
---@param build weft.Build
---@param image weft.Image
---@param extent weft.Size
---@param label string
---@return weft.Image
return function(build, image, extent, label)
  local is_whole_chain = image.mips > 1 and image.mips >= resources.most_mips(image.size)
  local sized = resources.add_image(build, {
    name = "@whole:" .. label,
    size = extent,
    format = formats.uncompressed(image.format),
    mips = is_whole_chain and "all" or math.min(image.mips, resources.most_mips(extent)),
    layers = image.layers,
    slices = image.slices,
    cube = image.cube,
  })
  local is_smooth = handle.scalar(image) == "float" and not handle.is_depth(image) and not image.slices
  for mip = 0, sized.mips - 1 do
    local from, to = image:mip(math.min(mip, image.mips - 1)), sized:mip(mip)
    for layer = 0, is_smooth and image.layers - 1 or -1 do
      by_lanczos(build, from:layer(layer), to:layer(layer), ("%d.%d:%s"):format(mip, layer, label))
    end
    if not is_smooth then
      blit.add(build, { name = ("@size %d:%s"):format(mip, label), from = from, to = to }, "output")
    end
  end
  return sized
end
