-- What a video that is written keeps of the files that it comes from: their space, tags, range and samples.
local color = require "weft.media.color"
local core = require "weft.core"
local params = require "weft.base.params"
local untouched = require "weft.media.untouched"

local heritage = {}

local RAW = color.spaces.raw

-- Numbers of ITU-T H.273.
local UNSPECIFIED, BT709, BT601, BT2020, PQ = 2, 1, 6, 9, 16

local PICTURE_DEPTHS = { rgba8 = 8, rgba16 = 16 }

---What a video is to be, as far as that does not come from its options.
---@class weft.Heritage
---@field space? weft.Space that its values are in; nil for the default
---@field tags? integer[] as in weft_video_desc, as are the next two
---@field full_range? boolean
---@field like? table
---@field retagged? boolean the source's matrix is only a guess, so its codes stay and get the new one's name

---@param build weft.Build
---@param wanted fun(stored: weft.Stored): boolean
---@return weft.Stored? stored of the first such video input to be declared
function heritage.find_video(build, wanted)
  local first
  for _, resource in pairs(build.resources.named) do
    local stored = resource.resource.decoded_from
    if stored and wanted(stored) then
      first = first and first.frame.resource.id < stored.frame.resource.id and first or stored
    end
  end
  return first
end

---@param build weft.Build
---@return boolean
local function reads_alpha(build)
  for _, picture in ipairs(build.uploads.pictures) do
    local info = core.probe(picture.path)
    if info and info.has_alpha then
      return true
    end
  end
  return heritage.find_video(build, function(stored)
    return stored.info[4][3] > 0
  end) ~= nil
end

---What is known of an output's alpha. A pass may make some where no file has any.
---@param build weft.Build
---@param output table
---@return "unknown"|"opaque"|"transparent"
function heritage.alpha(build, output)
  local stored = untouched.stored(output.from)
  if stored and stored.frame then
    return stored.info[4][3] > 0 and "transparent" or "opaque"
  elseif core.formats[output.from.format].channels < 4 then
    return "opaque"
  elseif reads_alpha(build) or output.alpha and not stored then
    return "transparent"
  end
  return stored and "opaque" or "unknown"
end

---@param space weft.Space
---@return boolean
local function is_named(space)
  return space == RAW or color.spaces[space.native] == space
end

---Whether the same light has the same values in both.
---@param a weft.Space
---@param b weft.Space
---@return boolean
function heritage.is_same_space(a, b)
  if a.decode ~= b.decode or (a == RAW) ~= (b == RAW) then
    return false
  end
  return color.is_identity(core.gamut(a.primaries or "linear", b.primaries or "linear") or {}, 1e-3)
end

---The space that a video was read in, with the way back to it.
---@param stored weft.Stored
---@return weft.Space
local function space_to_write(stored)
  local info = stored.info --[[@as weft.core.VideoInfo]]
  if is_named(stored.space) then
    return stored.space
  end
  local power = info.gamma > 0 and ("v = sign(v) * pow(abs(v), vec3(%.9g));"):format(1 / info.gamma)
  return params.merge(stored.space, { encode = power or color.spaces[info.transfer].encode })
end

---@param info weft.core.VideoInfo
---@return table
local function samples_of(info)
  local order = info.orientation[1] == 0 and { 2, 1 } or { 1, 2 }
  return {
    depth = info.depth,
    chroma_shift = { info.chroma_shift[order[1]], info.chroma_shift[order[2]] },
    chroma_site = { info.chroma_site[order[1]], info.chroma_site[order[2]] },
    luma = info.luma,
    is_grey = info[2][3] == 0,
  }
end

---A curve that is named as a tag comes with no made-up mastering display.
---@param space? weft.Space
---@return integer
local function transfer_tag(space)
  return space == color.spaces.pq and PQ or 0
end

---Raw values are still in the space of the raw video that they come from, unless `tags` says which.
---@param build weft.Build
---@param output table
---@param is_lossless boolean
---@return weft.Heritage
local function of_raw(build, output, is_lossless)
  local own = untouched.stored(output.from)
  local function is_raw(stored)
    return stored.space == RAW
  end
  local source = own and own.frame and own or not own and heritage.find_video(build, is_raw)
  local transfer = transfer_tag(output.tags)
  if not (source and is_raw(source)) then
    return { space = output.tags, tags = { 0, transfer, 0 } }
  end
  local info = source.info --[[@as weft.core.VideoInfo]]
  local matrix = info.tags[3]
  local kept = {
    space = output.tags or color.spaces[info.transfer],
    tags = info.tags,
    full_range = info.full_range and info.luma[1] > 0,
    like = is_lossless and params.merge(samples_of(info), { is_grey = source == own and info[2][3] == 0 })
      or nil,
  }
  if output.tags then
    kept.tags = { 0, transfer, matrix == (output.tags.deep and BT2020 or BT709) and matrix or 0 }
    kept.retagged = matrix == UNSPECIFIED
  end
  return kept
end

---A tag that a video lacks becomes what Weft took it for.
---@param stored weft.Stored
---@param keeps_space_tags boolean
---@param keeps_matrix boolean
---@return integer[]
local function tags_of(stored, keeps_space_tags, keeps_matrix)
  local info = stored.info --[[@as weft.core.VideoInfo]]
  local tags = {}
  for index, tag in ipairs(info.tags) do
    tags[index] = keeps_space_tags and tag ~= UNSPECIFIED and tag or 0
  end
  local matrix = info.tags[3] ~= UNSPECIFIED and info.tags[3] or info.luma[1] > 0.29 and BT601 or BT709
  tags[3] = keeps_matrix and matrix or 0
  return tags
end

---Whether a video's codec is lossless, and has the same kind of colour as these samples: RGB, or Y'CbCr.
---@param desc table
---@param like table
---@return boolean
local function can_keep(desc, like)
  local info = core.describe_video(params.merge(desc, { like = like }))
  return info ~= nil and info.is_lossless and (info.luma[1] == 0) == (like.luma[1] == 0)
end

---Whether a video would have the depth for an HDR space. RGB is left out, since it seldom has tags.
---@param desc table
---@param space weft.Space
---@return boolean
local function holds_hdr(desc, space)
  local info = core.describe_video(params.merge(desc, { space = space.native }))
  return info ~= nil and info.depth >= 10 and info.luma[1] > 0
end

---An untouched video stays as it is in a lossless codec. In another it stays HDR, which Rec. 709 would clip.
---@param stored weft.Stored
---@param asked? weft.Space
---@param desc table
---@param is_hdr boolean
---@return weft.Heritage
local function of_video(stored, asked, desc, is_hdr)
  local info = stored.info --[[@as weft.core.VideoInfo]]
  local is_lossless = can_keep(desc, samples_of(info))
  local own = stored.space
  if own == RAW or own.native == "acescg" or asked and not heritage.is_same_space(own, asked) then
    return { space = asked }
  elseif not (is_lossless or is_hdr) then
    return { space = asked }
  end
  return {
    space = asked or space_to_write(stored),
    tags = tags_of(stored, not (asked or is_named(own)), is_lossless),
    full_range = is_lossless and info.full_range and info.luma[1] > 0,
    like = is_lossless and samples_of(info) or nil,
  }
end

---An untouched picture of whole numbers stays RGB in a codec that is lossless by nature, and has RGB.
---@param stored weft.Stored
---@param output table
---@param desc table
---@return weft.Heritage?
local function of_picture(stored, output, desc)
  local like = { depth = PICTURE_DEPTHS[stored.image.format], luma = { 0, 0 } }
  local asked = output.tags and RAW or output.space
  local is_kept = asked and heritage.is_same_space(stored.space, asked)
    or not asked and stored.space ~= RAW and stored.space.native ~= "acescg" and is_named(stored.space)
  if not (like.depth and is_kept) or desc.bits or desc.pixel_format or output.range then
    return nil
  end
  local space = stored.space ~= RAW and stored.space or output.tags
  return can_keep(params.merge(desc, { options = false }), like)
      and { space = space, tags = { 0, transfer_tag(output.tags or output.hdr), 0 }, like = like }
    or nil
end

---@param build weft.Build
---@param output table the output's options, with its image as `from`
---@param desc table the video, as far as those options settle it
---@param is_lossless boolean
---@return weft.Heritage
function heritage.of(build, output, desc, is_lossless)
  local stored = untouched.stored(output.from)
  local kept = stored and stored.image and of_picture(stored, output, desc)
  if kept then
    return kept
  elseif output.tags or output.space == RAW then
    return of_raw(build, output, is_lossless)
  end
  local is_hdr = output.hdr ~= nil and holds_hdr(desc, output.hdr)
  if stored and stored.frame then
    return of_video(stored, output.space, desc, is_hdr)
  end
  return is_hdr and { space = output.hdr, tags = { 0, transfer_tag(output.hdr), 0 } }
    or { space = output.space }
end

---@param a number[]
---@param b number[]
---@return boolean
local function is_same_pair(a, b)
  return math.abs(a[1] - b[1]) < 1e-4 and math.abs(a[2] - b[2]) < 1e-4
end

---Whether a video that is written as `to` can take the codes of one that is read as `from`.
---@param from weft.core.VideoInfo
---@param to weft.core.VideoInfo
---@param retagged? boolean
---@return boolean
function heritage.holds_codes(from, to, retagged)
  local samples = samples_of(from)
  local has_chroma = is_same_pair(samples.chroma_shift, to.chroma_shift)
    and (to.is_lossless or is_same_pair(samples.chroma_site, to.chroma_site))
    and (is_same_pair(from.luma, to.luma) or retagged == true and to.luma[1] > 0 and from.luma[1] > 0)
    and to[2][3] > 0
  return from.full_range == to.full_range
    and (from.depth == to.depth or from.depth < to.depth and not to.full_range)
    and (has_chroma or samples.is_grey and to.luma[1] > 0)
end

return heritage
