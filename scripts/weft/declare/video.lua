-- Videos in a graph, as ordinary passes: planes go to and from a buffer as they are, and shaders convert
-- them.

local color = require "weft.media.color"
local compute = require "weft.declare.compute"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local planes = require "weft.media.video"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"

local video = {}

-- How many texels a thread of chroma.glsl fills, and how many chroma samples one of encode.glsl makes.
local PAIRS_A_THREAD, SAMPLES_A_THREAD = 4, 4

-- Their threads share nothing with the rows above and below.
local ROW = { 128, 1, 1 }

---@class weft.VideoOutput
---@field pass weft.PassRecord its download
---@field desc table for weft.core's writer

---A frame's subsampled chroma as decode.glsl reads it.
---@param build weft.Build
---@param frame weft.Buffer
---@param info weft.core.VideoInfo
---@param name string the input's
---@param owner string
---@return weft.Image
local function gather_chroma(build, frame, info, name, owner)
  local across, down = planes.chroma_size(info)
  local threads = (across - 1) // PAIRS_A_THREAD + 1
  local gathered = resources.add_image(
    build,
    { name = "@chroma:" .. name, size = size.new(threads * PAIRS_A_THREAD, down), format = "rgba16ui" }
  )
  compute.add(build, {
    name = gathered.name,
    shader = planes.SHADERS .. "chroma.glsl",
    defines = params.merge(planes.defines(info, ""), { RUN = PAIRS_A_THREAD }),
    bind = { frame = frame, pairs = gathered },
    threads = { threads, down },
    workgroup = ROW,
    covered = gathered,
  }, owner)
  return gathered
end

-- Every device's shaders reach this much of a buffer.
local SURE_BYTES = 1 << 27

---A frame's bytes with the margins that let a software decoder work in staging memory (see weft/video.h).
---@param info weft.core.VideoInfo
---@return integer
local function room_for(info)
  local width = (info.width + 127) // 128 * 128
  local height = (info.height + 63) // 64 * 64 + 2
  local bytes = (info.bytes * width // info.width * height // info.height + 1024) // 4 * 4
  return info.bytes <= SURE_BYTES and math.min(bytes, SURE_BYTES) or bytes
end

---@param build weft.Build
---@param desc table the input's options and name
---@param path string
---@param owner string
---@return weft.Image
---@return weft.core.VideoInfo
function video.input(build, desc, path, owner)
  local name = desc.name
  local probed = planes.probe(path)
  local info = diagnostic.check_for(owner, probed.info, probed.problem)
  local turned = info.orientation[1] == 0
  local image = resources.add_image(build, {
    name = name,
    size = size.new(turned and info.height or info.width, turned and info.width or info.height),
    format = info.depth > 10 and "rgba32f" or "rgba16f",
    mips = desc.mips,
  })
  local frame = resources.buffer(build, "@file:" .. name, owner, { bytes = room_for(info) })
  pass.add(build, "upload", { name = "@upload:" .. name, to = frame, file = path })
  local convert =
    color.decoder(desc.space or planes.tagged_space(info), desc.alpha ~= "straight" and desc.alpha or nil)
  local bind = { frame = frame }
  if planes.is_subsampled(info) then
    bind.pairs = gather_chroma(build, frame, info, name, owner)
  end
  return filter.add(build, {
    name = "@decode:" .. name,
    shader = planes.SHADERS .. "decode.glsl",
    defines = planes.defines(info, convert),
    bind = bind,
    to = image,
  }, owner),
    info
end

---@param build weft.Build
---@param output table the output's options, with its image as `from`
---@param path string
---@param label string
---@return weft.VideoOutput
function video.output(build, output, path, label)
  local image = output.from
  local space = output.space or color.spaces.rec709
  local given = build.settings.video or {}
  local desc = params.merge({
    path = path,
    width = image.size.width,
    height = image.size.height,
    space = space.native,
    bits = output.bits,
    codec = output.codec,
    pixel_format = output.pixel_format,
    options = output.encoder,
  }, given)
  desc.options = given.encoder or desc.options
  desc.audio = given.audio ~= false
  local info = diagnostic.check(core.describe_video(desc))
  if image.slices or handle.scalar(image) ~= "float" then
    diagnostic.raise(
      "type-mismatch",
      '%s cannot be written to the video "%s"; make a colour image of it',
      image,
      path
    )
  end
  local straight = info[4][3] > 0 and output.alpha == "premultiplied" and "straight" or nil
  local defines = planes.defines(info, color.encoder(space, straight))
  defines.STORAGE = core.formats[image.format].qualifier and 1 or 0
  local across, down = planes.chroma_size(info)
  local frame = resources.buffer(build, "@planes:" .. label, "output", { bytes = info.bytes })
  compute.add(build, {
    name = "@encode:" .. label,
    shader = planes.SHADERS .. "encode.glsl",
    defines = defines,
    bind = { source = image:mip(0):layer(0), frame = frame },
    threads = { (across - 1) // SAMPLES_A_THREAD + 1, down },
    workgroup = ROW,
    covered = frame,
  }, "output")
  local download = pass.add(
    build,
    "encode",
    { name = "@save:" .. label, kind = "output", from = frame, notify = true, video = desc }
  )
  return { pass = download, desc = desc }
end

return video
