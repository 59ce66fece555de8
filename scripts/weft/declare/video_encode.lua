-- The pass that makes a video's planes in a buffer: from an image, or from the planes of an input.
local compute = require "weft.declare.compute"
local core = require "weft.core"
local params = require "weft.base.params"
local planes = require "weft.media.video"
local resources = require "weft.declare.resources"

local video_encode = {}

-- How many chroma samples a thread of put.glsl makes.
local SAMPLES_A_THREAD = 4

---@param build weft.Build
---@param info weft.core.VideoInfo of the video that is written
---@param label string
---@param work { shader: string, defines: table, bind: table, rows?: integer }
---@return weft.Buffer
local function add(build, info, label, work)
  local defines = params.merge(work.defines, {
    OUT_DEPTH = info.depth,
    OUT_SIZE = ("ivec2(%d, %d)"):format(info.width, info.height),
    OUT_SHIFT = ("ivec2(%d, %d)"):format(table.unpack(info.chroma_shift)),
  })
  for index, part in ipairs(info) do
    defines["OUT_PART" .. index] = ("uvec4(%du, %du, %du, %du)"):format(table.unpack(part))
  end
  local across, down = planes.chroma_size(info)
  local buffer = resources.buffer(build, "@planes:" .. label, "output", { bytes = info.bytes })
  compute.add(build, {
    name = "@encode:" .. label,
    shader = planes.SHADERS .. work.shader,
    defines = defines,
    bind = params.merge(work.bind, { planes = buffer }),
    threads = { (across - 1) // SAMPLES_A_THREAD + 1, work.rows or down },
    workgroup = planes.ROW,
    covered = buffer,
  }, "output")
  return buffer
end

---@class weft.VideoLight
---@field image weft.Image
---@field convert string GLSL statements that turn its `vec4 c` into the video's R'G'B'A
---@field keeps_excess? boolean values outside 0 to 1 are kept as far as the codes reach
---@field has_fields? boolean

---@param build weft.Build
---@param info weft.core.VideoInfo
---@param label string
---@param light weft.VideoLight
---@return weft.Buffer
function video_encode.encoded(build, info, label, light)
  local by_field = light.has_fields and info.chroma_shift[2] == 1 or false
  local stored = light.image.resource.stored
  local buffer = add(build, info, label, {
    shader = "encode.glsl",
    defines = params.merge(planes.defines(info, light.convert), {
      STORAGE = core.formats[light.image.format].qualifier and 1 or 0,
      KEEPS_EXCESS = tostring(light.keeps_excess or false),
      OUT_FIELDS = tostring(by_field),
    }),
    bind = { source = light.image:mip(0):layer(0) },
    rows = by_field and (info.height + 3) // 4 * 2 or nil,
  })
  -- A storage image is taken to be written. This one is not, so the next file may still get its own values.
  light.image.resource.stored = stored
  return buffer
end

---@param build weft.Build
---@param info weft.core.VideoInfo
---@param label string
---@param stored weft.Stored of a video
---@return weft.Buffer
function video_encode.copied(build, info, label, stored)
  local defines = planes.defines(stored.info, "")
  return add(build, info, label, { shader = "copy.glsl", defines = defines, bind = { frame = stored.frame } })
end

return video_encode
