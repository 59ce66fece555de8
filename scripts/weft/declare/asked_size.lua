-- The run's option `size`, in a graph that has not looked at it: one whose images all follow their inputs.
local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local resize = require "weft.media.resize"
local resources = require "weft.declare.resources"

---What an output's file gets. One of the first input's size is resampled, and any other is warned of.
---@param build weft.Build
---@param image weft.Image
---@param label string
---@return weft.Image
return function(build, image, label)
  local asked, scaling = build.settings.size, build.scaling
  if not asked or scaling.is_used or image.size == asked then
    return image
  elseif image.size ~= scaling.offered or image.slices or handle.scalar(image) ~= "float" then
    local message = "the size %s was asked for, but %s is %s, and nothing before it uses g.size"
    build:warn("unused", message, asked, image, image.size)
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
  local source = image:mip(0):layer(0):sampled { filter = "nearest" }
  return resize(source, asked, "lanczos", function(axis, options)
    options.name = ("@size %s:%s"):format(axis, label)
    options.format = resources.decoded_format(build, image.format:find "32f" and "rgba32f" or "rgba16f")
    return filter.add(build, options, "output")
  end)
end
