-- Resampling an image, one axis after the other.
local paths = require "weft.base.paths"
local size = require "weft.base.size"

local SHADER = paths.module_folder() .. "resize.glsl"

---@param image weft.Image
---@param extent weft.Size
---@param filter "lanczos"|"bilinear"
---@param add fun(axis: "x"|"y", options: table): weft.Image declares a filter with these options
---@return weft.Image
return function(image, extent, filter, add)
  local function along(name, source, axis, target)
    local defines = { AXIS = axis, LANCZOS = filter == "lanczos" }
    return add(name, { shader = SHADER, bind = { source = source }, size = target, defines = defines })
  end
  return along("y", along("x", image, 0, size.new(extent.width, image.size.height)), 1, extent)
end
