-- An output as a picture file stores it.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local exr = require "weft.media.exr"
local handle = require "weft.declare.handle"
local pass = require "weft.declare.pass"
local picture_types = require "weft.media.picture_types"
local still_output = require "weft.declare.still_output"

local picture_output = {}

---A download that is written to a picture file, or a buffer's.
---@class weft.Save
---@field pass weft.PassRecord
---@field path string
---@field space? string
---@field numbered boolean the path takes each frame's number
---@field picture? weft.PictureOutput nil for a buffer
---@field by_frame? weft.OutputMetadata

---Gives a frame's number in an input's file.
---@alias weft.NumberOf fun(timing: weft.Timing): integer

---How to write a frame that has this metadata.
---@alias weft.Describe fun(self: any, values: weft.Metadata, number_of: weft.NumberOf): weft.core.PictureDesc

---@class weft.PictureOutput
---@field image weft.Image as the file stores it
---@field space? weft.Space that the file names, if not the output's
---@field desc weft.core.PictureDesc what is the same in every frame
---@field describe weft.Describe

---@param build weft.Build
---@param desc table the output
---@param path string
---@param label string
---@return weft.PictureOutput
local function new(build, desc, path, label)
  if exr.is_name(path) then
    return require("weft.declare.exr_output").new(build, desc, path, label)
  elseif picture_types.holds_whole(path) then
    return require("weft.declare.container_output").new(build, desc, path, label)
  end
  local still = still_output.new(build, desc, path, label)
  diagnostic.check(core.check_writer(path))
  return still
end

---Has an image written to a picture file, or a buffer to a file of its bytes.
---@param build weft.Build
---@param desc table the output, with its `from`
---@param path string
---@param label string
---@param own_download fun(build: weft.Build, desc: table): weft.PassRecord that of the output's own values
function picture_output.add(build, desc, path, label, own_download)
  local picture = handle.kind(desc.from) == "image" and new(build, desc, path, label) or nil
  local from = picture and picture.image or desc.from
  local space = picture and picture.space or desc.tags or desc.space
  local saves = build.outputs.saves
  local has_mips = picture and from.mips > 1 and picture_types.holds_whole(path)
  local download = from == desc.from and not has_mips and own_download(build, desc)
  local latest = saves[#saves]
  -- A download is saved to one file a frame.
  if not download or latest and latest.pass == download then
    download = pass.add(
      build,
      has_mips and "download_mips" or "download",
      { name = "@save:" .. label, kind = "output", from = from }
    )
  end
  table.insert(saves, {
    pass = download,
    path = path,
    space = space and space.native,
    numbered = core.sequence_path(path, 0) ~= nil,
    picture = picture,
  })
end

return picture_output
