-- A still or a sequence as an input: an upload, and then a decoding filter if one is needed.
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local exr_input = require "weft.declare.exr_input"
local filter = require "weft.declare.filter"
local inline = require "weft.shader.inline"
local paths = require "weft.base.paths"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local sources = require "weft.base.sources"
local upload = require "weft.declare.upload"

local picture_input = {}

-- It samples nothing, so it may be fused with the filters that follow.
local DECODE = [[
readonly uniform image2D source;
vec4 shade(vec2 uv) { vec4 c = imageLoad(source, weft_pixel); %s return c; }
]]

---@param reading weft.Reading
---@return weft.core.PictureInfo
local function probe(reading)
  local path = reading.path
  sources.note(core.sequence_path(path, 0) and paths.folder(path) .. "." or path)
  local info = diagnostic.check_for(reading.owner, core.probe(path, exr_input.layer(reading)))
  if info.sequence then
    sources.note(core.sequence_path(path, info.first) or path)
  end
  return exr_input.complete(reading, info)
end

---@param info weft.core.PictureInfo
---@return number?
local function rate_of(info)
  local fps = info.metadata.fps
  return type(fps) == "number" and fps >= 1 and fps <= 1000 and fps or nil
end

---@param build weft.Build
---@param reading weft.Reading
---@return weft.Image
function picture_input.add(build, reading)
  local name, path = reading.name, reading.path
  local info = probe(reading)
  local storage = color.storage[info.format]
  local extent = size.new(info.width, info.height)
  local once = not info.sequence
  local space = color.space_of(info, path, reading.space)
  local alpha = info.has_alpha and reading.alpha ~= storage.alpha and reading.alpha or nil
  local decoder = color.decoder(space, alpha)
  local format = resources.decoded_format(build, decoder == "" and info.format or storage.decoded)
  local is_plain = decoder == "" and format == info.format
  local image =
    resources.add_image(build, { name = name, size = extent, format = format, mips = reading.mips })
  local stored = is_plain and image:mip(0)
    or resources.add_image(build, { name = "@file:" .. name, size = extent, format = info.format })
  upload.add(
    build,
    reading,
    stored,
    info.sequence and { first = info.first, last = info.last, numbered = true, fps = rate_of(info) } or nil
  )
  if not is_plain then
    local shader = inline.generated(DECODE:format(decoder))
    local bind = { source = stored }
    filter.add(
      build,
      { name = "@decode:" .. name, shader = shader, bind = bind, to = image, once = once },
      reading.owner
    )
  end
  image.resource.file_format, image.resource.constant = info.format, once
  image.resource.stored = { image = stored, space = space, alpha = alpha }
  image.metadata, image.layer_names = info.metadata, info.layers
  return image
end

return picture_input
