-- `weft pack texture` of DDS or KTX2 files, whose blocks and mips go into the pack as they are.

local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local formats = require "weft.media.formats"
local tagged_space = require "weft.media.tagged_space"
local tags = require "weft.media.tags"
local text = require "weft.base.text"

local MOST_ACROSS = 1024

---@param format string
---@param ... any
local function warn(format, ...)
  io.stderr:write("warning[unsupported]: ", format:format(...), "\n")
end

---The format that has the same bytes, and reads them as `--format` says; nil if there is none.
---@param own string
---@param asked? string
---@return string?
local function as_asked(own, asked)
  local plain = formats.without_curve(own)
  if asked == "srgba8" then
    return formats.with_curve(plain)
  elseif asked == "rgba8" then
    return core.formats[plain].numeric:find "norm" and plain or nil
  end
  return (asked or own) == own and own or nil
end

---Whether a sampler gives the light or the data that the file means, with no step after it.
---@param format string
---@param info weft.core.PictureInfo
---@param path string
---@return boolean
local function needs_no_decoding(format, info, path)
  local space = tagged_space.of(info, select(2, tags.split(info.metadata)), path)
  local is_curved = core.formats[format].numeric == "srgb"
  return is_curved and space == color.spaces.srgb or not (is_curved or space.decode or space.primaries)
end

---The format in which the file's own blocks and mips are packed; nil if it is to be taken as a picture.
---@param shape weft.core.Container
---@param info weft.core.PictureInfo
---@param path string
---@param asked? string
---@return string?
local function format_of(shape, info, path, asked)
  if shape.mips == 1 and not formats.is_compressed(shape.format) then
    return nil
  elseif formats.scalar(shape.format) ~= "float" or core.formats[shape.format].numeric == "depth" then
    diagnostic.raise(
      "unsupported",
      '"%s" holds %s, which a streamed texture cannot filter',
      path,
      shape.format
    )
  elseif asked == "rgba8" or asked == "srgba8" or needs_no_decoding(shape.format, info, path) then
    return as_asked(shape.format, asked)
  elseif not asked then
    local message = '"%s" is neither sRGB nor linear in Rec. 709, so it is decoded, and its mips are made '
      .. "anew; --format rgba8 keeps its values"
    warn(message, path)
  end
  return nil
end

---@param pack string
---@param path string
local function warn_of_missing_mips(pack, path)
  local made = diagnostic.check(core.probe_texture(pack))
  if made.mips > made.own_mips then
    local message = '"%s" gives only %s, so a far view will shimmer and want many tiles; export it with '
      .. "all its mips, or give --format rgba16f to have them made"
    warn(message, path, text.count(made.own_mips, "mip"))
  end
end

---Packs the source if it is of this kind, and returns whether it has.
---@param args table
---@param info weft.core.PictureInfo
---@return boolean
return function(args, info)
  local source, files = args.graph[1], {}
  local columns, rows = table.unpack(args.grid or { 1, 1 })
  local first = info.sequence and core.sequence_path(source, info.first) or source
  local shape = core.probe_container(first)
  local pictures = shape and (shape.slices or shape.layers) or 1
  if pictures > 1 then
    warn('"%s" has %d layers, faces or slices, and a streamed texture takes only the first', first, pictures)
  end
  local format = shape and format_of(shape, info, first, args.format)
  if not format then
    return false
  elseif columns > MOST_ACROSS or rows > MOST_ACROSS then
    diagnostic.raise("limit", "a grid of DDS or KTX2 files has at most %d a side", MOST_ACROSS)
  end
  for index = 0, columns * rows - 1 do
    files[index + 1] = info.sequence and core.sequence_path(source, info.first + index) or source
  end
  local desc = {
    width = info.width * columns,
    height = info.height * rows,
    format = format,
    tile = (tonumber(args.tile) or 0) * 1024,
    codec = args.codec,
  }
  diagnostic.check(core.pack_texture(args.pack, desc, files))
  warn_of_missing_mips(args.pack, source)
  return true
end
