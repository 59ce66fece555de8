-- The filter that turns an image into the values that a picture file stores.
local core = require "weft.core"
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

---A store of NaN to a normalized format differs between devices.
---@param format string
---@return string statements that keep NaN out of such a one
function encoding.no_nan(format)
  return core.formats[format].numeric:find "norm" and "c = mix(c, vec4(0.0), isnan(c));" or ""
end

---@param build weft.Build
---@param image weft.Image
---@param desc weft.Encoding
---@return weft.Image
function encoding.add(build, image, desc)
  local prefix = handle.scalar(image):match "^[ui]" or ""
  local shape = image.slices and "3D" or "2D"
  local slice = desc.to and desc.to.slices and "weft_slice" or "0"
  local at = image.slices and ("ivec3(weft_pixel, %s)"):format(slice) or "weft_pixel"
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
