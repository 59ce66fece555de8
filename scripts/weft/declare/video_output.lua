-- A video as an output: a shader makes its planes in a buffer, which goes to the encoder as it is.
local color = require "weft.media.color"
local compute = require "weft.declare.compute"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local handle = require "weft.declare.handle"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local planes = require "weft.media.video"
local resources = require "weft.declare.resources"

local video_output = {}

-- How many chroma samples a thread of encode.glsl makes.
local SAMPLES_A_THREAD = 4

---@class weft.VideoOutput
---@field pass weft.PassRecord its download
---@field desc table for weft.core's writer

---@param build weft.Build
---@param output table the output's options, with its image as `from`
---@param path string
---@param label string
---@return weft.VideoOutput
function video_output.add(build, output, path, label)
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
    workgroup = planes.ROW,
    covered = frame,
  }, "output")
  local download = pass.add(
    build,
    "encode",
    { name = "@save:" .. label, kind = "output", from = frame, notify = true, video = desc }
  )
  return { pass = download, desc = desc }
end

return video_output
