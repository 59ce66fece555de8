-- A video as an output: a shader makes its planes in a buffer, which goes to the encoder as it is.
local alpha = require "weft.declare.alpha"
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local handle = require "weft.declare.handle"
local hdr = require "weft.declare.hdr"
local heritage = require "weft.declare.video_heritage"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local second_curve = require "weft.declare.second_curve"
local untouched = require "weft.media.untouched"
local video_encode = require "weft.declare.video_encode"

local video_output = {}

local RAW = color.spaces.raw

---@class weft.VideoOutput
---@field pass weft.PassRecord its download
---@field by_frame? weft.OutputMetadata
---@field desc table for weft.core's writer

---@param output table
---@param path string
local function check_output(output, path)
  local image = output.from
  if image.slices or handle.scalar(image) ~= "float" then
    local message = '%s cannot be written to the video "%s"; make a colour image of it'
    diagnostic.raise("type-mismatch", message, image, path)
  elseif path:find "%.[^/]*$" and color.names_picture(path) and core.video_target(path) ~= "file" then
    diagnostic.raise(
      "unsupported",
      '"%s" is a pipe, which takes a video and no still; end its name in .y4m',
      path
    )
  elseif output.layers then
    diagnostic.raise("unsupported", 'the video "%s" holds one image; write layers to an .exr', path)
  elseif output.compression then
    diagnostic.raise("unsupported", 'the video "%s" takes no compression; give it a codec', path)
  elseif output.tags == RAW or output.tags and output.space and output.space ~= RAW then
    local message = 'the tags of "%s" must name the space that its values are in, and then its space is "raw"'
    diagnostic.raise("bad-value", message, path)
  end
end

---The video as far as the output's options and the run's settle it.
---@param build weft.Build
---@param output table
---@param path string
---@return table
local function asked_desc(build, output, path)
  local given = build.settings.video or {}
  return {
    path = path,
    width = output.from.size.width,
    height = output.from.size.height,
    space = (output.tags or output.space or color.spaces.rec709).native,
    bits = output.bits,
    codec = given.codec or output.codec,
    pixel_format = given.pixel_format or output.pixel_format,
    options = given.encoder or output.encoder,
    quality = output.quality,
    alpha = heritage.alpha(build, output),
    audio = given.audio == nil or given.audio,
    strict = build.settings.strict,
    timeout = build.settings.timeout,
  }
end

---Completes the video by what it keeps of its source. RGB is sRGB by default, as untagged RGB is taken to be.
---@param desc table
---@param kept weft.Heritage
---@param range? string
---@return weft.core.VideoInfo
---@return weft.Space
local function settle(desc, kept, range)
  local space = kept.space or color.spaces.rec709
  desc.space, desc.tags, desc.like = space.native, kept.tags, kept.like
  desc.full_range = range == "full" or not range and kept.full_range
  local info = diagnostic.check(core.describe_video(desc))
  if not kept.space and info.luma[1] == 0 then
    return settle(desc, params.merge(kept, { space = color.spaces.srgb }), range)
  elseif range == "limited" and info.full_range then
    diagnostic.raise(
      "unsupported",
      '"%s" cannot have a limited range, since RGB and JPEG have none',
      desc.path
    )
  end
  return info, space
end

---Whether decoding an input and encoding the video would undo each other.
---@param stored weft.Stored
---@param space weft.Space
---@param to_alpha? string the convention that encoding changes to
---@return boolean
local function is_round_trip(stored, space, to_alpha)
  local is_opaque = stored.info and stored.info[4][3] == 0
  return heritage.is_same_space(stored.space, space)
    and (is_opaque or (stored.alpha ~= nil) == (to_alpha ~= nil))
end

---Light above white is clipped. But values that are codes already, or footage in the video's own space, may
---have super-whites and colours outside its gamut, which the codes have room for.
---@param build weft.Build
---@param space weft.Space
---@return boolean
local function keeps_excess(build, space)
  return space == RAW
    or heritage.find_video(build, function(stored)
        return heritage.is_same_space(stored.space, space)
      end)
      ~= nil
end

---@param build weft.Build
---@param output table
---@param path string
---@param info weft.core.VideoInfo
local function warn(build, output, path, info)
  if not color.spaces[info.transfer].deep then
    hdr.warn_of_clipping(build, output, path)
  end
  if info[4][3] > 0 then
    alpha.warn_of_other(build, output, path, "straight")
  end
  second_curve(build, output, path)
end

---@param build weft.Build
---@param output table
---@param desc table which it completes
---@param label string
---@return weft.Buffer planes
---@return weft.core.VideoInfo
local function add_planes(build, output, desc, label)
  local kept = heritage.of(build, output, desc, diagnostic.check(core.describe_video(desc)).is_lossless)
  local info, tagged = settle(desc, kept, output.range)
  warn(build, output, desc.path, info)
  local space = (output.tags or output.space == RAW) and RAW or tagged
  local to_alpha = info[4][3] > 0 and alpha.held(output, output.from) == "premultiplied" and "straight" or nil
  local stored = untouched.stored(output.from)
  stored = stored and is_round_trip(stored, space, to_alpha) and stored or nil
  if stored and stored.frame and heritage.holds_codes(stored.info, info, kept.retagged) then
    return video_encode.copied(build, info, label, stored), info
  end
  if kept.like and kept.like.chroma_site then
    -- Chroma that is made anew lies half way down its rows.
    kept.like.chroma_site = { kept.like.chroma_site[1], ((1 << info.chroma_shift[2]) - 1) / 2 }
    info = settle(desc, kept, output.range)
  end
  local own = stored and stored.image and stored.image.size == output.from.size and stored.image
  local buffer = video_encode.encoded(build, info, label, {
    image = own or output.from,
    convert = own and "" or color.encoder(space, to_alpha),
    keeps_excess = keeps_excess(build, space),
    has_fields = output.metadata and output.metadata.field_order ~= nil,
  })
  return buffer, info
end

---@param build weft.Build
---@param output table the output's options, with its image as `from`
---@param path string
---@param label string
---@return weft.VideoOutput
function video_output.add(build, output, path, label)
  check_output(output, path)
  local desc = asked_desc(build, output, path)
  local buffer, info = add_planes(build, output, desc, label)
  desc.holds_sound = info.has_audio
  local download = pass.add(
    build,
    "encode",
    { name = "@save:" .. label, kind = "output", from = buffer, notify = true, video = desc }
  )
  return { pass = download, desc = desc }
end

return video_output
