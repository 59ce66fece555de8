-- g:input, as ordinary passes: an upload, then a decoding filter and mips where they are needed.
local blit = require "weft.declare.blit"
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local lut = require "weft.declare.lut"
local params = require "weft.base.params"
local paths = require "weft.base.paths"
local picture_input = require "weft.declare.picture_input"
local resources = require "weft.declare.resources"

local input = {}

---@class weft.InputOptions
---@field file? string a still, a sequence with #### or %04d, a video, or a .cube LUT
---@field space? string the file's encoding
---@field alpha? "premultiplied"|"straight" what the graph holds; by default what the file does
---@field mips? integer|"all"
---@field optional? boolean with no file, `g:input` returns nil

---A file's own values on the GPU, which an output that would undo their decoding writes instead.
---@class weft.Stored
---@field image? weft.Image of a picture
---@field frame? weft.Buffer of a video, as is the next
---@field info? weft.core.VideoInfo
---@field space weft.Space
---@field alpha? string the convention that decoding changed to

---The file numbers of a sequence, or the frames of a video from 0.
---@class weft.Sequence
---@field first integer
---@field last integer

---A still or a sequence that an input uploads.
---@class weft.PictureFile
---@field path string
---@field first? integer a sequence's lowest number
---@field bytes integer of one picture, decoded

---@class weft.Inputs
---@field pictures weft.PictureFile[]
---@field named table<string, boolean> whether each input, mesh or texture has a file
---@field sequence? weft.Sequence of the first input that changes from frame to frame
---@field fps? number of the first video
---@field sound? string the first video that has any

---@return weft.Inputs
function input.new()
  return { named = {}, pictures = {} }
end

---Notes an input that changes from frame to frame. The first to give each fact gives the run's.
---@param build weft.Build
---@param sequence weft.Sequence
---@param fps? number
---@param sound? string
function input.note_footage(build, sequence, fps, sound)
  local self = build.inputs
  self.sequence = self.sequence or sequence
  self.fps = self.fps or fps
  self.sound = self.sound or sound
end

---One reading of a file into an image: an input's checked options, and where it is read from.
---@class weft.Reading
---@field name string
---@field owner string
---@field path string
---@field space? weft.Space
---@field alpha? string
---@field mips? integer|"all"
---@field layer? string
---@field channels? string[]

---@param build weft.Build
---@param desc table
---@param path string
---@param owner string
---@return weft.Image
function input.from_file(build, desc, path, owner)
  local reading = params.merge(desc, { path = path, owner = owner })
  if not color.names_picture(path) and not core.probe(path) then
    return require("weft.declare.video_input").add(build, reading)
  end
  return picture_input.add(build, reading)
end

---Pixels hold the graph's values already, so they are not decoded.
---@param build weft.Build
---@param desc table
---@param contents weft.Pixels
---@param owner string
---@return weft.Image
local function from_pixels(build, desc, contents, owner)
  resources.fill_with(desc, contents, owner)
  local image = resources.add_image(build, desc)
  image.resource.file_format, image.resource.constant = contents.file_format, true
  return image
end

local input_options = expect.options {
  file = expect.path,
  space = color.check_space,
  alpha = color.check_alpha,
  mips = resources.check_mips,
  optional = expect.boolean,
  layer = expect.string,
  channels = expect.list_of(expect.string),
}

---What an input or a mesh is read from: what the run gives it, else its own file. An optional one may have
---none.
---@param build weft.Build
---@param name string
---@param owner string
---@param desc { file?: string, optional?: boolean }
---@return (string|weft.Pixels)?
function input.source(build, name, owner, desc)
  local from = build.settings.inputs[name] or desc.file and paths.beside(desc.file, build.site.origin.file)
  if not from and not desc.optional then
    diagnostic.raise("missing-file", "%s has no file; give it one here, or with --in %s=FILE", owner, name)
  elseif from and build.inputs.named[name] then
    diagnostic.raise("duplicate-name", "%s is declared twice; declare it once and share it", owner)
  end
  build.inputs.named[name] = build.inputs.named[name] or from ~= nil
  return from
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options? weft.InputOptions
---@return weft.Image?
function input.declare(build, name, owner, options)
  local desc = input_options(options, owner)
  local from = input.source(build, name, owner, desc)
  desc.name, desc.optional = name, nil
  if not from then
    return nil
  elseif type(from) == "string" and from:lower():find "%.cube$" then
    return lut(build, name, from)
  end
  local image = (type(from) == "string" and input.from_file or from_pixels)(build, desc, from, owner)
  if image.mips > 1 then
    blit.add(
      build,
      { name = "@mips:" .. name, to = image, mips = true, once = image.resource.constant },
      owner
    )
  end
  build.scaling:offer(image.size)
  return image
end

return input
