-- A video's planes as they lie in a buffer, and what the shaders beside this file need to convert them.
local color = require "weft.media.color"
local core = require "weft.core"
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"

local planes = {}

---Where chroma.glsl, decode.glsl and encode.glsl are.
planes.SHADERS = paths.module_folder()

---The workgroup of those that are compute shaders. Their threads share nothing with the rows above and below.
planes.ROW = { 128, 1, 1 }

-- Probing reads every packet of most files.
planes.probe = sources.cached(function(path)
  local input <close>, problem = core.open_video(path)
  return { info = input and input:facts(), problem = problem }
end)

---@param info weft.core.VideoInfo
---@return integer across
---@return integer down
function planes.chroma_size(info)
  return (info.width - 1 >> info.chroma_shift[1]) + 1, (info.height - 1 >> info.chroma_shift[2]) + 1
end

---@param info weft.core.VideoInfo
---@return boolean
function planes.is_subsampled(info)
  return info.chroma_shift[1] + info.chroma_shift[2] > 0
end

---@param info weft.core.VideoInfo|weft.core.VideoFacts
---@param convert string GLSL statements that change `vec4 c`
---@return table<string, string|number>
function planes.defines(info, convert)
  local turn = info.orientation
  local defines = {
    CONVERT = convert .. ";",
    DEPTH = info.depth,
    STORED_SIZE = ("ivec2(%d, %d)"):format(info.width, info.height),
    CHROMA_SIZE = ("ivec2(%d, %d)"):format(planes.chroma_size(info)),
    SHIFT = ("ivec2(%d, %d)"):format(table.unpack(info.chroma_shift)),
    SITE = ("vec2(%g, %g)"):format(table.unpack(info.chroma_site)),
    LUMA = ("vec2(%g, %g)"):format(table.unpack(info.luma)),
    TURN = ("mat2(%d, %d, %d, %d)"):format(turn[1], turn[3], turn[2], turn[4]),
    FULL = tostring(info.full_range),
    COLOUR = tostring(info[2][3] > 0),
    SUBSAMPLED = planes.is_subsampled(info) and 1 or 0,
    FIELDS = tostring(info.has_fields == true and info.chroma_shift[2] == 1),
    ALPHA = tostring(info[4][3] > 0),
  }
  for index, part in ipairs(info) do
    defines["PART" .. index] = ("uvec4(%du, %du, %du, %du)"):format(table.unpack(part))
  end
  return defines
end

---@param info weft.core.VideoInfo
---@return weft.Space
function planes.tagged_space(info)
  local power = ("v = sign(v) * pow(abs(v), vec3(%g));"):format(info.gamma)
  local decode = info.gamma > 0 and power or color.spaces[info.transfer].decode
  return { native = info.transfer, decode = decode, primaries = color.own_primaries(info.primaries) }
end

return planes
