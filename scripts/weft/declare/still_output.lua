-- An output as a still of any type but OpenEXR stores it: its values, and the tags that say what they mean.
local alpha = require "weft.declare.alpha"
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local encoding = require "weft.declare.encoding"
local hdr = require "weft.declare.hdr"
local params = require "weft.base.params"
local picture_types = require "weft.media.picture_types"
local second_curve = require "weft.declare.second_curve"
local tags = require "weft.media.tags"
local untouched = require "weft.media.untouched"

local still_output = {}

---An output, and the file that it goes to.
---@class weft.StillFile
---@field desc table the output
---@field path string
---@field type weft.PictureType
---@field format string of the pixels that it is written from
---@field stored? weft.Stored if the output is an input's picture, untouched
---@field alpha? string the convention that the graph holds, if that is sure

---@param file weft.StillFile
---@return boolean whether the input's own values have the alpha that the file is to have
local function keeps_alpha(file)
  local stored, held = assert(file.stored), file.alpha
  if not stored.file_alpha or not held then
    return not stored.alpha
  end
  return held == (stored.alpha or stored.file_alpha)
    and (file.type.either_alpha or stored.file_alpha == color.storage[file.format].alpha)
end

---The tags for the space that the output names, or else has by default.
---@param file weft.StillFile
---@return weft.Tags
local function named_tags(file)
  local desc, usual = file.desc, color.storage[file.format].space
  local space = desc.tags or desc.space or desc.hdr or usual
  if space.is_raw or space == usual and not desc.tags then
    return {}
  end
  local said = tags.for_type(file.type, tags.of_space(space), space == usual)
  if not said and desc.tags then
    local message =
      '"%s" is a %s file, which has no tag for "%s"; give space = "raw" instead, or write a PNG or a TIFF'
    diagnostic.raise("unsupported", message, file.path, file.type.name, space.native)
  end
  return said or {}
end

---The tags with which the file can take the input's own values; nil if those must change.
---@param file weft.StillFile
---@return weft.Tags?
local function passed_tags(file)
  local desc, stored, usual = file.desc, file.stored, color.storage[file.format].space
  if not stored or (stored.format or stored.image.format) ~= file.format or not keeps_alpha(file) then
    return nil
  elseif stored.is_tagged and not desc.space and not desc.tags then
    local has_name = color.spaces[stored.space.native] == stored.space
    return tags.for_type(file.type, stored.tags, stored.space == usual)
      or has_name and tags.for_type(file.type, tags.of_space(stored.space), false)
      or nil
  end
  local space = desc.tags and color.spaces.raw or desc.space or desc.hdr or usual
  if stored.space.native ~= space.native or stored.space.primaries ~= space.primaries then
    return nil
  end
  -- Raw values that nothing has changed still mean what their file said.
  local still_hold = stored.space.is_raw and space.is_raw and not desc.tags and tags.key(stored.tags) ~= ""
  return still_hold and tags.for_type(file.type, stored.tags, false) or named_tags(file)
end

---@param build weft.Build
---@param file weft.StillFile
---@param label string
---@return weft.Image
local function encoded(build, file, label)
  local desc, storage, held = file.desc, color.storage[file.format], file.alpha
  local space = desc.tags and color.spaces.raw or desc.space or desc.hdr or storage.space
  local statements =
    color.encoder(space, file.type.alpha and held and held ~= storage.alpha and storage.alpha or nil)
  if statements == "" and desc.from.format == file.format then
    return desc.from
  end
  return encoding.add(build, desc.from, {
    name = "@encode:" .. label,
    statements = statements .. encoding.no_nan(file.format),
    format = file.format,
  })
end

---The input's own values. A texture may hold them in blocks, or in fewer channels.
---@param build weft.Build
---@param file weft.StillFile
---@param label string
---@return weft.Image
local function own_values(build, file, label)
  local image = assert(file.stored).image --[[@as weft.Image]]
  return image.format == file.format and image
    or encoding.add(build, image, { name = "@encode:" .. label, statements = "", format = file.format })
end

---@param file weft.StillFile
---@return boolean
local function has_alpha(file)
  local rule = file.type.alpha
  if not rule or rule == "always" or file.desc.alpha then
    return rule ~= nil
  elseif file.stored then
    return file.stored.file_alpha ~= nil
  end
  return rule == "usually"
end

---The tag for colours that passes have left with the alpha of their inputs. A file that cannot say so gets a
---warning: one that says "premultiplied" has been multiplied after its curve, and the graph's light before.
---@param build weft.Build
---@param file weft.StillFile
---@return string?
local function likely_alpha(build, file)
  local desc, storage = file.desc, color.storage[file.format]
  local likely = file.type.either_alpha and alpha.likely(build, desc)
  if likely == "straight" or likely and not (desc.tags or desc.space or desc.hdr or storage.space).decode then
    return likely
  end
  alpha.warn_of_other(build, desc, file.path, storage.alpha)
  return nil
end

---@param own weft.Tags
---@return weft.Describe
local function describer(own)
  return function(self, values)
    local kept = params.merge(values)
    kept.data_window, kept.display_window = nil, nil
    return params.merge(self.desc, { metadata = tags.join(kept, own) })
  end
end

---@param build weft.Build
---@param desc table the output
---@param path string
---@param label string
---@return weft.PictureOutput
function still_output.new(build, desc, path, label)
  local image, file_type = desc.from, picture_types.to_write(path)
  picture_types.check(file_type, path, desc)
  local stored, file_format = untouched.picture(image), image.resource.file_format
  local source = {
    format = file_format or image.format,
    is_read = file_format ~= nil,
    bits = stored and (stored.tags.bits or stored.image.format == "rgba8" and 8 or nil),
  }
  local format, bits = picture_types.format(
    file_type,
    path,
    source,
    { space = desc.tags or desc.space or desc.hdr, bits = desc.bits }
  )
  local file = { desc = desc, path = path, type = file_type, format = format, stored = stored }
  file.alpha = file_type.alpha and alpha.held(desc, image) or desc.alpha
  local passed = passed_tags(file)
  local own = passed and params.merge(passed, { alpha = assert(stored).file_alpha }) or named_tags(file)
  if not passed and has_alpha(file) then
    own = params.merge(own, { alpha = likely_alpha(build, file) })
  end
  if not (passed or desc.hdr) and core.formats[format].numeric == "unorm" then
    hdr.warn_of_clipping(build, desc, path)
    second_curve(build, desc, path)
  end
  return {
    image = passed and own_values(build, file, label) or encoded(build, file, label),
    desc = {
      compression = desc.compression,
      quality = desc.quality,
      bits = bits,
      no_alpha = not has_alpha(file),
    },
    describe = describer(own),
  }
end

return still_output
