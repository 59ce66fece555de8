-- `input.planes`: a Y'CbCr video's own samples, as images. Their pass is culled unless one is read.
local compute = require "weft.declare.compute"
local params = require "weft.base.params"
local planes = require "weft.media.video"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"

local video_planes = {}

---The images are upright, and each sample is its code over the highest code, whatever the range.
---@class weft.Planes
---@field luma weft.Image
---@field chroma? weft.Image Cb and Cr, at their own size; a grey video has none
---@field alpha? weft.Image
---@field window? number[] the picture's left, top, width and height in `chroma`'s texels, which sites them
---@field matrix number[] a mat4 from vec4(Y', Cb, Cr, 1) to R'G'B', which also undoes the range
---@field range? "limited"|"full"
---@field raw? boolean the input itself holds that R'G'B', with no further decoding

---@param info weft.core.VideoInfo
---@return number[]
local function matrix_of(info)
  local most, unit = (1 << info.depth) - 1, 1 << info.depth - 8
  local gain = info.full_range and 1 or most / (219 * unit)
  local black = info.full_range and 0 or -16 / 219
  if info[2][3] == 0 then
    return { gain, gain, gain, 0, 0, 0, 0, 0, 0, 0, 0, 0, black, black, black, 1 }
  end
  local of_red, of_blue = table.unpack(info.luma)
  local of_green = 1 - of_red - of_blue
  local swing = 2 * (info.full_range and 1 or most / (224 * unit))
  local blue, red = swing * (1 - of_blue), swing * (1 - of_red)
  local from_cb = { 0, -blue * of_blue / of_green, blue }
  local from_cr = { red, -red * of_red / of_green, 0 }
  local matrix = { gain, gain, gain, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1 }
  for row = 1, 3 do
    matrix[4 + row] = from_cb[row]
    matrix[8 + row] = from_cr[row]
    matrix[12 + row] = black - (from_cb[row] + from_cr[row]) * 128 * unit / most
  end
  return matrix
end

---@param info weft.core.VideoInfo
---@return number[]
local function window_of(info)
  local turn = info.orientation
  local lengths = { info.width, info.height }
  local texels = { planes.chroma_size(info) }
  local window = {}
  for stored = 1, 2 do
    local span = 1 << info.chroma_shift[stored]
    local start = 0.5 - (info.chroma_site[stored] + 0.5) / span
    local length = lengths[stored] / span
    local upright = turn[1] == 0 and 3 - stored or stored
    local is_reversed = turn[2 * stored - 1] + turn[2 * stored] < 0
    window[upright] = is_reversed and texels[stored] - start - length or start
    window[upright + 2] = length
  end
  return window
end

---@param build weft.Build
---@param name string
---@param info weft.core.VideoInfo
---@return { luma: weft.Image, chroma?: weft.Image, alpha?: weft.Image }
local function add_images(build, name, info)
  local function add(plane, format, across, down)
    local extent = info.orientation[1] == 0 and size.new(down, across) or size.new(across, down)
    return resources.add_image(
      build,
      { name = ("@%s plane:%s"):format(plane, name), size = extent, format = format }
    )
  end
  return {
    luma = add("luma", "r16", info.width, info.height),
    chroma = info[2][3] > 0 and add("chroma", "rg16", planes.chroma_size(info)) or nil,
    alpha = info[4][3] > 0 and add("alpha", "r16", info.width, info.height) or nil,
  }
end

---@param build weft.Build
---@param reading weft.Reading
---@param frame weft.Buffer
---@param info weft.core.VideoInfo
---@param raw boolean
---@return weft.Planes? nil for a video that is stored as RGB
function video_planes.add(build, reading, frame, info, raw)
  if info[2][3] > 0 and info.luma[1] == 0 then
    return nil
  end
  local images = add_images(build, reading.name, info)
  local present = { HAS_CHROMA = images.chroma and 1 or 0, HAS_ALPHA = images.alpha and 1 or 0 }
  compute.add(build, {
    name = "@split:" .. reading.name,
    shader = planes.SHADERS .. "split.glsl",
    defines = params.merge(planes.defines(info, ""), present),
    bind = params.merge(images, { frame = frame }),
    threads = { images.luma.size.width, images.luma.size.height },
    workgroup = planes.ROW,
    covered = images.luma,
    covers_images = true,
  }, reading.owner)
  return params.merge(images, {
    window = images.chroma and window_of(info),
    matrix = matrix_of(info),
    range = info.full_range and "full" or "limited",
    raw = raw,
  })
end

return video_planes
