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
local paths = require "weft.base.paths"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local sources = require "weft.base.sources"

local video = {}

local HERE = paths.module_folder():gsub("declare/$", "media/video/")
local WORDS_ACROSS = 4096

---@class weft.VideoOutput
---@field pass weft.PassRecord its download
---@field desc table for weft.core's writer

-- Probing reads every packet of most files.
local probe = sources.cached(function(path)
  return { core.probe_video(path) }
end)

---@param info table
---@param convert string
---@return table<string, string|number>
local function defines_for(info, convert)
  local turn = info.orientation
  local defines = {
    CONVERT = convert .. ";",
    DEPTH = info.depth,
    STORED_SIZE = ("ivec2(%d, %d)"):format(info.width, info.height),
    SHIFT = ("ivec2(%d, %d)"):format(table.unpack(info.chroma_shift)),
    SITE = ("vec2(%g, %g)"):format(table.unpack(info.chroma_site)),
    LUMA = ("vec2(%g, %g)"):format(table.unpack(info.luma)),
    TURN = ("mat2(%d, %d, %d, %d)"):format(turn[1], turn[3], turn[2], turn[4]),
    FULL = tostring(info.full_range),
    COLOUR = tostring(info[2][3] > 0),
    ALPHA = tostring(info[4][3] > 0),
  }
  for index, part in ipairs(info) do
    defines["PART" .. index] = ("uvec4(%du, %du, %du, %du)"):format(table.unpack(part))
  end
  return defines
end

---@param info table
---@return weft.Space
local function tagged_space(info)
  local power = ("v = sign(v) * pow(abs(v), vec3(%g));"):format(info.gamma)
  local decode = info.gamma > 0 and power or color.spaces[info.transfer].decode
  return { native = info.transfer, decode = decode, primaries = color.own_primaries(info.primaries) }
end

---@param build weft.Build
---@param desc table the input's options and name
---@param path string
---@param owner string
---@return weft.Image
---@return weft.core.VideoInfo
function video.input(build, desc, path, owner)
  local name, info, problem = desc.name, table.unpack(probe(path), 1, 2)
  if not info then
    diagnostic.raise(problem.code, "%s: %s", owner, problem.message)
  end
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
    color.decoder(desc.space or tagged_space(info), desc.alpha ~= "straight" and desc.alpha or nil)
  return filter.add(build, {
    name = "@decode:" .. name,
    shader = HERE .. "decode.glsl",
    defines = defines_for(info, convert),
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
  local image, space, given = output.from, output.space or color.spaces.rec709, build.settings.video or {}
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
  desc.options, desc.audio = given.encoder or desc.options, given.audio ~= false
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
  local defines = defines_for(info, color.encoder(space, straight))
  local samples = filter.add(build, {
    name = "@encode:" .. label,
    shader = HERE .. "encode.glsl",
    defines = defines,
    bind = { source = image:mip(0):layer(0) },
    size = image.size,
    format = "rgba16",
  }, "output")
  local frame = resources.buffer(build, "@planes:" .. label, "output", { bytes = info.bytes })
  compute.add(build, {
    name = frame.name,
    shader = HERE .. "planes.glsl",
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
