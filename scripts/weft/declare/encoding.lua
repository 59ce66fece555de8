-- The filter that turns an image into the values that a picture file stores.
local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local inline = require "weft.shader.inline"

local encoding = {}

local ENCODE = [[
uniform %ssampler%s source;
vec4 shade(vec2 uv) { vec4 c = %s(texelFetch(source, %s, 0)); %s return c; }
]]

---@class weft.Encoding
---@field name string
---@field statements string GLSL that changes `vec4 c`
---@field cast? string the function that makes a vec4 of a texel
---@field to? weft.Image
---@field format? string of a new image

---@param build weft.Build
---@param image weft.Image
---@param desc weft.Encoding
---@return weft.Image
function encoding.add(build, image, desc)
  local prefix = handle.scalar(image):match "^[ui]" or ""
  local shape = image.slices and "3D" or "2D"
  local at = image.slices and "ivec3(weft_pixel, 0)" or "weft_pixel"
  return filter.add(build, {
    name = desc.name,
    shader = inline.generated(ENCODE:format(prefix, shape, desc.cast or "vec4", at, desc.statements)),
    bind = { source = image:mip(0):layer(0):sampled { filter = "nearest" } },
    to = desc.to,
    size = image.size,
    format = desc.format,
  }, "output")
end

return encoding
