-- The run's option `size`, in a graph that has not looked at it: one whose images all follow their inputs.
local blit = require "weft.declare.blit"
local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local resize = require "weft.media.resize"
local resources = require "weft.declare.resources"
local sized_whole = require "weft.declare.sized_whole"
local untouched = require "weft.media.untouched"

---Depths, ids and their like, between which there are no values. A picture of luminance alone is not one.
---@param image weft.Image
---@return boolean
local function is_data(image)
  local reading = untouched.picture(image) and image.resource.reading
  if not (reading and reading.exr and reading.exr.is_data) then
    return false
  end
  return reading.channels ~= nil or (reading.layer or assert(image.layer_names)[1]) ~= "rgba"
end

---@param build weft.Build
---@param image weft.Image
---@param label string
---@return weft.Image
local function by_nearest(build, image, label)
  local desc = { name = "@size:" .. label, size = build.settings.size, format = image.format }
  local sized = resources.add_image(build, desc)
  blit.add(
    build,
    { name = sized.name, from = image:mip(0):layer(0), to = sized, filter = "nearest" },
    "output"
  )
  return sized
end

---@param build weft.Build
---@param image weft.Image
---@param label string
---@return weft.Image
local function by_lanczos(build, image, label)
  local source = image:mip(0):layer(0):sampled { filter = "nearest" }
  return resize(source, build.settings.size, "lanczos", function(axis, options)
    options.name = ("@size %s:%s"):format(axis, label)
    options.format = resources.decoded_format(build, image.format:find "32f" and "rgba32f" or "rgba16f")
    return filter.add(build, options, "output")
  end)
end

---What an output's file gets. One of the first input's size is resampled, and any other is warned of.
---@param build weft.Build
---@param image weft.Image
---@param label string
---@param is_whole? boolean the file holds all the image's pictures
---@return weft.Image
return function(build, image, label, is_whole)
  local asked, scaling = build.settings.size, build.scaling
  if not asked or scaling.is_used or image.size == asked then
    return image
  elseif image.size ~= scaling.offered or image.slices or handle.scalar(image) ~= "float" then
    local message = "the size %s was asked for, but %s is %s, and nothing before it uses g.size"
    build:warn("unused", message, asked, image, image.size)
    return image
  elseif is_whole and image.cube and asked.width ~= asked.height then
    build:warn("unused", "the size %s was asked for, but %s is a cube, whose faces are square", asked, image)
    return image
  end
  if (image.metadata or {}).field_order and asked.height ~= image.size.height then
    build:warn(
      "unsupported",
      "%s has two fields, which the size %s blends; use fx.deinterlace first",
      image,
      asked
    )
  end
  local has_many = is_whole and image.mips * image.layers > 1
  local sized = has_many and sized_whole(build, image, asked, label)
    or (is_data(image) and by_nearest or by_lanczos)(build, image, label)
  sized.resource.proxy_of = image
  return sized
end
