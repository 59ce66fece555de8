-- An output as a picture file stores it.
local color = require "weft.media.color"
local core = require "weft.core"
local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local inline = require "weft.shader.inline"
local pass = require "weft.declare.pass"

local picture_output = {}

---A download that is written to a picture file, or a buffer's.
---@class weft.Save
---@field pass weft.PassRecord
---@field path string
---@field space? string
---@field numbered boolean the path takes each frame's number
---@field metadata weft.Metadata
---@field desc weft.core.PictureDesc but for its metadata

local ENCODE = [[
uniform %ssampler%s source;
vec4 shade(vec2 uv) { vec4 c = vec4(texelFetch(source, %s, 0)); %s return c; }
]]

-- A store of NaN to a normalized format differs between devices.
local NO_NAN = "c = mix(c, vec4(0.0), isnan(c));"

---The file's own values, if `image` is an untouched input and encoding it would give them back.
---@param image weft.Image
---@param format string
---@param space weft.Space
---@param alpha? string
---@return weft.Image?
local function passed_through(image, format, space, alpha)
  local stored = image.resource.stored
  if
    stored
    and stored.image
    and image.first_mip == 0
    and not image.is_previous
    and stored.image.format == format
  then
    return stored.space.native == space.native
        and stored.space.primaries == space.primaries
        and stored.alpha == alpha
        and stored.image
      or nil
  end
end

---@param image weft.Image
---@param statements string
---@return weft.Source
local function encode_shader(image, statements)
  local prefix = handle.scalar(image):match "^[ui]" or ""
  local shape = image.slices and "3D" or "2D"
  local at = image.slices and "ivec3(weft_pixel, 0)" or "weft_pixel"
  return inline.generated(ENCODE:format(prefix, shape, at, statements))
end

---The image as the file at `path` stores it.
---@param build weft.Build
---@param image weft.Image
---@param desc table the output's options
---@param path string
---@param label string
---@return weft.Image
local function encoded(build, image, desc, path, label)
  local format, has_alpha =
    color.file_format(path, image.resource.file_format or image.format, desc.space, desc.bits)
  local storage = color.storage[format]
  local space = desc.space or storage.space
  local alpha = desc.alpha ~= storage.alpha and desc.alpha or nil
  local encoder = color.encoder(space, has_alpha and alpha and storage.alpha or nil)
  local as_is = passed_through(image, format, space, alpha)
    or encoder == "" and image.format == format and image
  return as_is
    or filter.add(build, {
      name = "@encode:" .. label,
      shader = encode_shader(image, encoder .. (core.formats[format].numeric == "unorm" and NO_NAN or "")),
      bind = { source = image:mip(0):layer(0):sampled { filter = "nearest" } },
      size = image.size,
      format = format,
    }, "output")
end

---Has an image written to a picture file, or a buffer to a file of its bytes.
---@param build weft.Build
---@param desc table the output, with its `from`
---@param path string
---@param label string
---@param own_download fun(build: weft.Build, desc: table): weft.PassRecord gives that of the output's own values
function picture_output.add(build, desc, path, label, own_download)
  local from = handle.kind(desc.from) == "image" and encoded(build, desc.from, desc, path, label) or desc.from
  local saves = build.outputs.saves
  local download = from == desc.from and own_download(build, desc)
  local latest = saves[#saves]
  -- A download is saved to one file a frame.
  if not download or latest and latest.pass == download then
    download = pass.add(build, "download", { name = "@save:" .. label, kind = "output", from = from })
  end
  table.insert(saves, {
    pass = download,
    path = path,
    space = desc.space and desc.space.native,
    numbered = core.sequence_path(path, 0) ~= nil,
    metadata = desc.metadata or {},
    desc = { compression = desc.compression, quality = desc.quality, bits = desc.bits },
  })
end

return picture_output
