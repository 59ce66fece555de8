-- A still or a sequence as an input: an upload, and then a decoding filter if one is needed.
local color = require "weft.media.color"
local container_input = require "weft.declare.container_input"
local containers = require "weft.media.containers"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local exr_input = require "weft.declare.exr_input"
local filter = require "weft.declare.filter"
local inline = require "weft.shader.inline"
local paths = require "weft.base.paths"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local sources = require "weft.base.sources"
local tagged_space = require "weft.media.tagged_space"
local tags = require "weft.media.tags"
local upload = require "weft.declare.upload"

local picture_input = {}

-- It samples nothing, so it may be fused with the filters that follow.
local DECODE = [[
readonly uniform image2D source;
vec4 shade(vec2 uv) { vec4 c = imageLoad(source, weft_pixel); %s return c; }
]]
local PROFILE_VALUES = "readonly buffer Profile { float values[]; } profile;\n"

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

---@param attributes weft.Metadata
---@return number?
local function rate_of(attributes)
  local fps = attributes.fps
  return type(fps) == "number" and fps >= 1 and fps <= 1000 and fps or nil
end

---One shader decodes all of a sequence, so its ends must agree.
---@param build weft.Build
---@param reading weft.Reading
---@param info weft.core.PictureInfo
---@param own weft.Tags of its first file
local function compare_last(build, reading, info, own)
  local path = core.sequence_path(reading.path, info.last) --[[@as string]]
  local last = core.probe(path, { layer = reading.layer, channels = reading.channels })
  local _, others = tags.split(last and last.metadata or {})
  local first_space = tagged_space.of(info, own, path)
  if last and tags.key(others) ~= tags.key(own) and tagged_space.of(info, others, path) ~= first_space then
    local message =
      '%s: "%s" has other colour tags than the first file, by which all are read; give its space'
    build:warn("unsupported", message, reading.owner, path)
  end
end

---@param build weft.Build
---@param reading weft.Reading
---@param info weft.core.PictureInfo
---@param own weft.Tags
---@return weft.Stored but for its image
local function encoding_of(build, reading, info, own)
  local space, complaint = tagged_space.of(info, own, reading.path, reading.space)
  if complaint then
    build:warn("unsupported", "%s: %s", reading.owner, complaint)
  elseif info.last > info.first and not reading.space then
    compare_last(build, reading, info, own)
  end
  local file_alpha = info.has_alpha and (own.alpha or color.storage[info.format].alpha) or nil
  return {
    space = space,
    alpha = file_alpha and reading.alpha ~= file_alpha and reading.alpha or nil,
    file_alpha = file_alpha,
    tags = own,
    is_tagged = not reading.space and tags.key(own) ~= "",
  }
end

---@param build weft.Build
---@param reading weft.Reading
---@param stored weft.Stored
---@param desc { statements: string, to: weft.Image, once: boolean }
local function add_decoder(build, reading, stored, desc)
  local values, name = stored.space.values, "@profile:" .. reading.name
  local bind = { source = stored.image }
  if values then
    bind.profile = resources.buffer(build, name, reading.owner, { data = values })
  end
  filter.add(build, {
    name = "@decode:" .. reading.name,
    shader = inline.generated((values and PROFILE_VALUES or "") .. DECODE:format(desc.statements)),
    bind = bind,
    to = desc.to,
    once = desc.once,
  }, reading.owner)
end

---@param build weft.Build
---@param reading weft.Reading
---@param file { info: weft.core.PictureInfo, stored: weft.Stored, footage?: weft.Footage }
---@return weft.Image
local function add_picture(build, reading, file)
  local name, info, stored = reading.name, file.info, file.stored
  local extent = size.new(info.width, info.height)
  local decoder = color.decoder(stored.space, stored.alpha, tagged_space.divides(stored.space, stored.tags))
  local format =
    resources.decoded_format(build, decoder == "" and info.format or color.storage[info.format].decoded)
  local is_plain = decoder == "" and format == info.format
  local image =
    resources.add_image(build, { name = name, size = extent, format = format, mips = reading.mips })
  stored.image = is_plain and image:mip(0)
    or resources.add_image(build, { name = "@file:" .. name, size = extent, format = info.format })
  upload.add(build, reading, stored.image, file.footage)
  if not is_plain then
    add_decoder(build, reading, stored, { statements = decoder, to = image, once = not file.footage })
  end
  return image
end

---@param build weft.Build
---@param reading weft.Reading
---@return weft.Image
function picture_input.add(build, reading)
  local info = probe(reading)
  local attributes, own = tags.split(info.metadata)
  local file = {
    info = info,
    shape = containers.shape(info, reading.path),
    stored = encoding_of(build, reading, info, own),
    footage = info.sequence
        and { first = info.first, last = info.last, numbered = true, fps = rate_of(attributes) }
      or nil,
  }
  local image = (file.shape and container_input.add or add_picture)(build, reading, file)
  image.resource.file_format, image.resource.constant = info.format, not info.sequence
  image.resource.stored = file.stored
  image.metadata, image.layer_names = attributes, info.layers
  return image
end

return picture_input
