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

local WORDS_ACROSS = 4096

---@class weft.VideoOutput
---@field pass weft.PassRecord its download
---@field desc table for weft.core's writer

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
  local frame = resources.buffer(build, "@file:" .. name, owner, { bytes = info.bytes })
  pass.add(build, "upload", { name = "@upload:" .. name, to = frame, file = path })
  local convert =
    color.decoder(desc.space or planes.tagged_space(info), desc.alpha ~= "straight" and desc.alpha or nil)
  return filter.add(build, {
    name = "@decode:" .. name,
    shader = planes.SHADERS .. "decode.glsl",
    defines = planes.defines(info, convert),
    bind = { frame = frame },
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
  local samples = filter.add(build, {
    name = "@encode:" .. label,
    shader = planes.SHADERS .. "encode.glsl",
    defines = defines,
    bind = { source = image:mip(0):layer(0) },
    size = image.size,
    format = "rgba16",
  }, "output")
  local frame = resources.buffer(build, "@planes:" .. label, "output", { bytes = info.bytes })
  compute.add(build, {
    name = frame.name,
    shader = planes.SHADERS .. "planes.glsl",
    defines = defines,
    bind = { source = samples, frame = frame },
    threads = { WORDS_ACROSS, (info.bytes // 4 + WORDS_ACROSS - 1) // WORDS_ACROSS },
    covered = frame,
  }, "output")
  local download =
    pass.add(build, "download", { name = "@save:" .. label, kind = "output", from = frame, notify = true })
  return { pass = download, desc = desc }
end

return video
