-- The pass that brings an input's file to the GPU.
local core = require "weft.core"
local pass = require "weft.declare.pass"

local upload = {}

---What a file that changes from frame to frame says of its frames.
---@class weft.Footage
---@field first integer its lowest file number, or 0
---@field last integer
---@field numbered? boolean it is a sequence, and so has numbers of its own
---@field fps? number
---@field has_sound? boolean

---@param build weft.Build
---@param reading weft.Reading
---@param to weft.Resource an image for a picture, or a buffer for a video
---@param footage? weft.Footage nil for a still
function upload.add(build, reading, to, footage)
  local inputs = build.inputs
  if footage then
    inputs.sequence = inputs.sequence or footage
    inputs.fps = inputs.fps or footage.fps
    inputs.sound = inputs.sound or footage.has_sound and reading.path or nil
  end
  if to.size then
    table.insert(inputs.pictures, {
      path = reading.path,
      first = footage and footage.first,
      bytes = to.size.width * to.size.height * core.formats[to.format].bytes,
    })
  end
  pass.add(
    build,
    "upload",
    { name = "@upload:" .. reading.name, to = to, file = reading.path, once = not footage }
  )
end

return upload
