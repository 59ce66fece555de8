-- A video as an input: its planes come to a buffer as they are, and shaders convert them.
local color = require "weft.media.color"
local compute = require "weft.declare.compute"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local filter = require "weft.declare.filter"
local params = require "weft.base.params"
local pipe = require "weft.media.video.pipe"
local planes = require "weft.media.video"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local upload = require "weft.declare.upload"
local video_planes = require "weft.declare.video_planes"

local video_input = {}

-- How many texels a thread of chroma.glsl fills.
local PAIRS_A_THREAD = 4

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
    workgroup = planes.ROW,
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

---@param reading weft.Reading
---@return weft.core.VideoFacts
---@return weft.Footage
local function probe_file(reading)
  local probed = planes.probe(reading.path)
  local info = diagnostic.check_for(reading.owner, probed.info, probed.problem)
  local footage = { first = 0, last = info.frames - 1, fps = info.fps }
  footage.has_sound, footage.sound_start = info.has_audio, info.lead_in
  return info, footage
end

---Its length counts as unknown even if it has ended already, since that is chance.
---@param build weft.Build
---@param reading weft.Reading
---@return weft.core.VideoFacts
---@return weft.Footage
local function probe_pipe(build, reading)
  local opened = diagnostic.check_for(reading.owner, pipe.open(reading.path))
  local problem = opened:await(0, build.settings.timeout)
  diagnostic.check_for(reading.owner, not problem or nil, problem)
  local info = opened:facts()
  return info, { first = 0, last = pipe.ENDLESS, fps = info.fps, has_sound = info.has_audio, pipe = opened }
end

---@param reading weft.Reading
---@param info weft.core.VideoFacts
---@return weft.Space
local function space_of(reading, info)
  if info.odd_curve and not reading.space then
    local message = '%s: "%s" has the curve %s, which Weft cannot undo; give its space, such as "raw"'
    diagnostic.raise("unsupported", message, reading.owner, reading.path, info.odd_curve)
  end
  return reading.space or planes.tagged_space(info)
end

---@param build weft.Build
---@param reading weft.Reading
---@return weft.Image
function video_input.add(build, reading)
  local name, owner = reading.name, reading.owner
  local info, footage
  if core.is_piped(reading.path) then
    info, footage = probe_pipe(build, reading)
  else
    info, footage = probe_file(reading)
  end
  local turned = info.orientation[1] == 0
  local space = space_of(reading, info)
  -- Half floats have too few steps for the highest codes of 10 bits. Light may be rounded, but codes may not.
  local holds_codes = space.is_raw and info.depth > 8
  local image = resources.add_image(build, {
    name = name,
    size = size.new(turned and info.height or info.width, turned and info.width or info.height),
    format = resources.decoded_format(build, (holds_codes or info.depth > 10) and "rgba32f" or "rgba16f"),
    mips = reading.mips,
  })
  image.resource.desc.holds_codes = holds_codes
  local frame = resources.buffer(build, "@file:" .. name, owner, { bytes = room_for(info) })
  upload.add(build, reading, frame, footage)
  local alpha = reading.alpha ~= "straight" and reading.alpha or nil
  local convert = color.decoder(space, alpha)
  -- A pass between the decoding and its reader would keep them from fusing.
  image.planes = video_planes.add(build, reading, frame, info, convert == "")
  local bind = { frame = frame }
  if planes.is_subsampled(info) then
    bind.pairs = gather_chroma(build, frame, info, name, owner)
  end
  filter.add(build, {
    name = "@decode:" .. name,
    shader = planes.SHADERS .. "decode.glsl",
    defines = planes.defines(info, convert),
    bind = bind,
    to = image,
  }, owner)
  image.resource.stored = { frame = frame, info = info, space = space, alpha = alpha }
  image.resource.decoded_from = image.resource.stored
  image.metadata = params.merge(info.metadata)
  return image
end

return video_input
