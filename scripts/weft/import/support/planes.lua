-- The planes that mpv hooks work on, and the way from those to RGB.
local weft = require "weft"

local planes = {}

local PART = weft.glsl [[
  uniform sampler2D source;
  const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);
  vec4 shade(vec2 uv) {
    vec3 c = texelFetch(source, weft_pixel, 0).rgb;
    float y = dot(LUMA, c);
    return CHROMA ? vec4(0.5 + (c.br - y) / (2.0 * (1.0 - LUMA.br)), 0, 1) : vec4(y, 0, 0, 1);
  }
]]

-- What undoes that, column by column.
-- stylua: ignore
local BT709 = {
  1, 1, 1, 0,
  0, -0.187324, 1.8556, 0,
  1.5748, -0.468124, 0, 0,
  -0.7874, 0.327724, -0.9278, 1,
}

-- A hook may have resized a plane once more after it was scaled.
local MERGE = weft.glsl [[
  uniform sampler2D luma, chroma, alpha;
  vec4 at(sampler2D plane, vec2 uv) {
    return textureSize(plane, 0) == weft_size ? texelFetch(plane, weft_pixel, 0) : texture(plane, uv);
  }
  vec4 shade(vec2 uv) {
    return vec4(at(luma, uv).r, CHROMA ? at(chroma, uv).rg : vec2(0.5), ALPHA ? at(alpha, uv).r : 1.0);
  }
]]

local TO_RGB = weft.glsl [[
  uniform sampler2D source;
  uniform mat4 matrix;
  vec4 shade(vec2 uv) {
    vec4 c = texelFetch(source, weft_pixel, 0);
    return vec4((matrix * vec4(c.rgb, 1)).rgb, c.a);
  }
]]

---A video's own planes, if it has any and the picture holds their values.
---@param g weft.Builder
---@param picture weft.Image
---@return weft.Planes?
function planes.own(g, picture)
  if picture.planes and not picture.planes.raw then
    g:warn("unsupported", 'the hooks cannot have this video\'s own planes; give its input `space = "raw"`')
    return nil
  end
  return picture.planes
end

---For a picture with none of its own: BT.709's, in full range and all of one size.
---@param g weft.Builder
---@param image weft.Image
---@return weft.Planes
function planes.made_of(g, image)
  local function part(name)
    local defines = { CHROMA = tostring(name == "chroma") }
    return g:filter(name, { shader = PART, size = image.size, defines = defines, bind = { source = image } })
  end
  return g:group("planes", function()
    return { luma = part "luma", chroma = part "chroma", matrix = BT709 }
  end)
end

---@param g weft.Builder
---@param luma weft.Image
---@param chroma? weft.Image
---@param alpha? weft.Image
---@return weft.Image native Y'CbCr and alpha
function planes.merge(g, luma, chroma, alpha)
  return g:filter("merged", {
    shader = MERGE,
    size = luma.size,
    format = "rgba32f",
    defines = { CHROMA = tostring(chroma ~= nil), ALPHA = tostring(alpha ~= nil) },
    bind = { luma = luma, chroma = chroma or luma, alpha = alpha or luma },
  })
end

---@param g weft.Builder
---@param native weft.Image
---@param matrix number[]
---@return weft.Image
function planes.to_rgb(g, native, matrix)
  return g:filter("rgb", { shader = TO_RGB, size = native.size, bind = { source = native, matrix = matrix } })
end

return planes
