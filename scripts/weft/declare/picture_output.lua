-- An output as a picture file stores it.
local color = require "weft.media.color"
local core = require "weft.core"
local encoding = require "weft.declare.encoding"
local exr = require "weft.media.exr"
local handle = require "weft.declare.handle"
local metadata = require "weft.media.metadata"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"

local picture_output = {}

---A download that is written to a picture file, or a buffer's.
---@class weft.Save
---@field pass weft.PassRecord
---@field path string
---@field space? string
---@field numbered boolean the path takes each frame's number
---@field picture? weft.PictureOutput nil for a buffer
---@field by_frame? weft.OutputMetadata

---How to write a frame that has this metadata. `number_of` gives the frame's number in an input's file.
---@alias weft.Describe fun(self: weft.PictureOutput, values: weft.Metadata, number_of: fun(timing: weft.Timing): integer): weft.core.PictureDesc

---@class weft.PictureOutput
---@field image weft.Image as the file stores it
---@field desc weft.core.PictureDesc what is the same in every frame
---@field describe weft.Describe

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
    or encoding.add(build, image, {
      name = "@encode:" .. label,
      statements = encoder .. (core.formats[format].numeric == "unorm" and NO_NAN or ""),
      format = format,
    })
end

---@type weft.Describe
local function describe_plainly(self, values)
  local kept = params.merge(values)
  kept.data_window, kept.display_window = nil, nil
  return params.merge(self.desc, { metadata = metadata.native(kept) })
end

---@param build weft.Build
---@param desc table the output
---@param path string
---@param label string
---@return weft.PictureOutput
local function new(build, desc, path, label)
  if exr.is_name(path) then
    return require("weft.declare.exr_output").new(build, desc, label)
  end
  return {
    image = encoded(build, desc.from, desc, path, label),
    desc = { compression = desc.compression, quality = desc.quality, bits = desc.bits },
    describe = describe_plainly,
  }
end

---Has an image written to a picture file, or a buffer to a file of its bytes.
---@param build weft.Build
---@param desc table the output, with its `from`
---@param path string
---@param label string
---@param own_download fun(build: weft.Build, desc: table): weft.PassRecord gives that of the output's own values
function picture_output.add(build, desc, path, label, own_download)
  local picture = handle.kind(desc.from) == "image" and new(build, desc, path, label) or nil
  local from = picture and picture.image or desc.from
  local space = desc.tags or desc.space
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
    space = space and space.native,
    numbered = core.sequence_path(path, 0) ~= nil,
    picture = picture,
  })
end

return picture_output
