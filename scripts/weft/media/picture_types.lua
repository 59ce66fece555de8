-- The types of picture file, by the endings of their names, and what each can hold.
local diagnostic = require "weft.base.diagnostic"
local params = require "weft.base.params"
local suggest = require "weft.base.suggest"

local picture_types = {}

---@class weft.PictureType
---@field name string
---@field depths integer[] the bits that a value may have; the first is the usual number
---@field takes_nearest? boolean `bits` that it lacks give the nearest depth, and no error
---@field floats? boolean it holds nothing else
---@field halves? boolean its 16 bits may be half floats
---@field alpha? "always"|"usually"|"on request" whether it has any; "usually" is unless its source has none
---@field either_alpha? boolean it says whether that is premultiplied
---@field compressions? table<string, boolean> whether each takes a `quality`
---@field lossy? boolean it takes a `quality` with no `compression`
---@field tags? "png"|"profile"|"heif"|"dpx"|"radiance" how it says what its values mean
---@field animates? boolean such a name is a video's, unless only one frame is rendered
---@field is_container? boolean it holds any format, with all its mips, layers, faces and slices
---@field names_spaces? boolean such a one has a tag for every space

local JPEG = { name = "JPEG", depths = { 8 }, takes_nearest = true, lossy = true, tags = "profile" }
local TIFF = {
  name = "TIFF",
  depths = { 16, 8, 10, 12, 32 },
  halves = true,
  alpha = "usually",
  either_alpha = true,
  compressions = { none = false, zip = false, lzw = false, packbits = false },
  tags = "profile",
}
local JPEG_2000 = { name = "JPEG 2000", depths = { 8, 10, 12, 16 }, alpha = "usually" }
local NETPBM = { name = "PPM", depths = { 8 } }
local CONTAINER_DEPTHS = { 8, 10, 16, 32 }
local LOSSY_OR_NOT = { lossless = false, lossy = true }
local HEIF = {
  name = "HEIF",
  depths = { 8, 10, 12 },
  alpha = "usually",
  compressions = LOSSY_OR_NOT,
  lossy = true,
  tags = "heif",
}

---@type table<string, weft.PictureType>
local WRITTEN = {
  png = {
    name = "PNG",
    depths = { 8, 16 },
    takes_nearest = true,
    alpha = "always",
    compressions = { none = false, zip = false, smallest = false },
    tags = "png",
  },
  jpg = JPEG,
  jpeg = JPEG,
  exr = { name = "OpenEXR", depths = { 16, 32 }, takes_nearest = true, floats = true, alpha = "always" },
  hdr = { name = "Radiance HDR", depths = { 32 }, takes_nearest = true, floats = true, tags = "radiance" },
  tif = TIFF,
  tiff = TIFF,
  dpx = { name = "DPX", depths = { 10, 8, 12, 16, 32 }, alpha = "on request", tags = "dpx" },
  bmp = { name = "BMP", depths = { 8 }, alpha = "on request" },
  tga = { name = "TGA", depths = { 8 }, alpha = "usually", compressions = { none = false, rle = false } },
  jp2 = JPEG_2000,
  j2k = JPEG_2000,
  ppm = NETPBM,
  pnm = NETPBM,
  sgi = { name = "SGI", depths = { 8, 16 }, alpha = "usually" },
  rla = { name = "RLA", depths = { 8, 16 }, alpha = "usually" },
  webp = {
    name = "WebP",
    depths = { 8 },
    alpha = "usually",
    compressions = LOSSY_OR_NOT,
    lossy = true,
    tags = "profile",
    animates = true,
  },
  ktx2 = {
    name = "KTX2",
    depths = CONTAINER_DEPTHS,
    compressions = { none = false, zlib = false, zstd = false },
    is_container = true,
    names_spaces = true,
  },
  dds = { name = "DDS", depths = CONTAINER_DEPTHS, compressions = { none = false }, is_container = true },
  heic = HEIF,
  heif = HEIF,
  avif = params.merge(HEIF, { name = "AVIF", depths = { 8, 12 }, animates = true }),
}

local ONLY_READ = {}
local CAMERAS = "3fr arw cr2 cr3 crw dng iiq nef nrw orf pef raf rw2 srw"
for ending in ("cin ktx psd psb tx j2c pgm pbm pfm dcm " .. CAMERAS):gmatch "%S+" do
  ONLY_READ[ending] = true
end

---@param path string
---@return string
local function ending_of(path)
  return (path:match "%.([^./]*)$" or ""):lower()
end

---Whether a name ends as only a still's does. One with no ending counts too.
---@param path string
---@return boolean
function picture_types.is_name(path)
  local ending = ending_of(path)
  return not path:find "%.[^./]*$"
    or ONLY_READ[ending]
    or WRITTEN[ending] ~= nil and not WRITTEN[ending].animates
end

---Whether a name may be a still's or a video's.
---@param path string
---@return boolean
function picture_types.animates(path)
  return (WRITTEN[ending_of(path)] or {}).animates == true
end

---Whether such a file holds an image whole, and not only its first picture.
---@param path string
---@return boolean
function picture_types.holds_whole(path)
  return (WRITTEN[ending_of(path)] or {}).is_container == true
end

---Whether such a file has both a tag for PQ and HLG, and the depth for them. Floats need neither.
---@param path string
---@param bits? integer that are asked for
---@return boolean
function picture_types.holds_hdr(path, bits)
  local own = WRITTEN[ending_of(path)]
  local has_tag = own and (own.tags == "png" or own.tags == "profile" or own.tags == "heif")
  return has_tag and math.max(table.unpack(own.depths)) > 8 and bits ~= 8 and bits ~= 32 or false
end

---@param path string
---@return weft.PictureType
function picture_types.to_write(path)
  return WRITTEN[ending_of(path)]
    or diagnostic.raise(
      "unsupported",
      'cannot write an image to "%s"; end the name in one of .%s',
      path,
      table.concat(suggest.keys(WRITTEN), ", .")
    )
end

---Refuses a `compression` or a `quality` that the type does not have.
---@param file_type weft.PictureType
---@param path string
---@param options { compression?: string, quality?: integer }
function picture_types.check(file_type, path, options)
  local compression, known = options.compression, file_type.compressions or {}
  if compression and known[compression] == nil then
    local choices = table.concat(suggest.keys(known), '", "')
    local remedy = next(known) and ('give one of "%s"'):format(choices) or "leave it out"
    local message = '"%s" is a %s file, which has no compression "%s"; %s'
    diagnostic.raise("bad-value", message, path, file_type.name, compression, remedy)
  elseif options.quality and not (file_type.lossy and known[compression] ~= false) then
    local message = '"%s" is a lossless %s file, which has no quality; leave that out'
    diagnostic.raise("bad-value", message, path, file_type.name)
  end
end

---What is known of the values that a file is to hold.
---@class weft.Provenance
---@field format string that they have, or had in their own file
---@field is_read? boolean they come from a file
---@field bits? integer that they had there, if it says so

---The least depth that has so many bits, else the greatest.
---@param depths integer[]
---@param bits integer
---@return integer
local function depth_for(depths, bits)
  local best = math.max(table.unpack(depths))
  for _, depth in ipairs(depths) do
    best = depth >= bits and math.min(best, depth) or best
  end
  return best
end

---@param file_type weft.PictureType
---@param source weft.Provenance
---@param space? weft.Space
---@return integer
local function usual_bits(file_type, source, space)
  local depths = file_type.depths
  if (file_type.floats or file_type.halves) and source.format:find "32" then
    return 32
  elseif file_type.floats then
    return depths[1]
  elseif source.bits then
    return depth_for(depths, source.bits)
  elseif source.format:find "16$" then
    return depth_for(depths, 16)
  elseif space and space.deep then
    return depth_for(depths, math.max(depths[1], 10))
  end
  return source.format:find "8$" and file_type.halves and 8 or depths[1]
end

---Light gets half floats, and so do the values of a file that had them.
---@param source weft.Provenance
---@param space? weft.Space
---@return boolean
local function wants_halves(source, space)
  if space and not space.is_raw then
    return not space.decode and not (source.is_read and source.format == "rgba16")
  end
  return source.is_read == true and source.format == "rgba16f"
end

---@param file_type weft.PictureType
---@param path string
---@param source weft.Provenance
---@param options { space?: weft.Space, bits?: integer }
---@return string format of the pixels that the file is written from
---@return integer bits of a value in the file
function picture_types.format(file_type, path, source, options)
  local bits = depth_for(file_type.depths, options.bits or usual_bits(file_type, source, options.space))
  if options.bits and bits ~= options.bits and not file_type.takes_nearest then
    local depths = params.merge(file_type.depths)
    table.sort(depths)
    local message = '"%s" is a %s file, which cannot have %d bits; give %s'
    diagnostic.raise("bad-value", message, path, file_type.name, options.bits, table.concat(depths, " or "))
  end
  if bits == 16 and (file_type.floats or file_type.halves and wants_halves(source, options.space)) then
    return "rgba16f", bits
  end
  return bits == 32 and "rgba32f" or bits > 8 and "rgba16" or "rgba8", bits
end

return picture_types
