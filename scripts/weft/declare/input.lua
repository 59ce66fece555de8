-- g:input, as ordinary passes: an upload, then a decoding filter and mips where they are needed.
local blit = require "weft.declare.blit"
local collector = require "weft.base.collector"
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local geometry = require "weft.declare.geometry"
local handle = require "weft.declare.handle"
local input_metadata = require "weft.declare.input_metadata"
local lut = require "weft.declare.lut"
local params = require "weft.base.params"
local paths = require "weft.base.paths"
local picture_input = require "weft.declare.picture_input"
local pipe = require "weft.media.video.pipe"
local resources = require "weft.declare.resources"

local input = {}

---@class weft.InputOptions
---@field file? string|weft.Image a still, a sequence with #### or %04d, a video or a .cube LUT; or an input
---@field space? string the file's encoding
---@field alpha? "premultiplied"|"straight" what the graph holds; by default what the file does
---@field mips? integer|"all"
---@field optional? boolean with no file, `g:input` returns nil
---@field layer? string an OpenEXR layer or part, or a page
---@field channels? string[] up to four, by name
---@field window? "display"|"data"
---@field offset? integer frames to add
---@field frame? fun(frame: weft.Frame): number gives the number of the file's frame

---A file's own values on the GPU, which an output that would undo their decoding writes instead.
---@class weft.Stored
---@field image? weft.Image of a picture
---@field whole? weft.Image of a DDS or a KTX2: all that was taken from it, as it is stored
---@field format? string that a picture of the same values has, if not the image's
---@field frame? weft.Buffer of a video, as is the next
---@field info? weft.core.VideoInfo
---@field space weft.Space
---@field alpha? string the convention that decoding changed to
---@field file_alpha? string the convention of a picture that has alpha
---@field tags? weft.Tags a picture's
---@field is_tagged? boolean `space` is what those say

---@class weft.Inputs
---@field named table<string, boolean> whether each input, mesh or texture has a file
---@field files string[] that those and g:load read
---@field has_geometry? boolean one has pixels that are not square, fields or overscan
---@field shifted table<string, weft.Image> what `input:at` has made, by name

---@return weft.Inputs
function input.new()
  return { named = {}, files = {}, shifted = {} }
end

---@param build weft.Build
---@param path string that it reads, and so must not write
function input.note_file(build, path)
  table.insert(build.inputs.files, path)
end

---One reading of a file into an image: an input's checked options, and where it is read from.
---@class weft.Reading
---@field name string
---@field owner string
---@field path string
---@field pixels? weft.Pixels instead of a path
---@field space? weft.Space
---@field alpha? string
---@field mips? integer|"all"
---@field layer? string
---@field channels? string[]
---@field window? string|weft.core.PictureBox
---@field exr? { is_data: boolean, windows?: weft.Windows } once it is read, if its file is OpenEXR
---@field is_whole? boolean once it is read: its file is a DDS or a KTX2, and its mips are filled
---@field offset? integer
---@field frame? fun(frame: weft.Frame): number
---@field shift? integer of `input:at`
---@field stem? string the name of the input that it shifts
---@field metadata? weft.Metadata of the file's own first frame, once it is read; as are the next four
---@field at_start? weft.Metadata of the frame that it has as the run starts
---@field size? weft.Size
---@field stored? weft.Stored
---@field rank? integer of the inputs that feed an output, the lowest speaks first
---@field timing? weft.Timing once it is uploaded, if its file changes from frame to frame

---@param reading weft.Reading
---@param noun string
local function refuse_layers(reading, noun)
  for _, key in ipairs { "layer", "channels", "window" } do
    if reading[key] then
      diagnostic.raise(
        "unsupported",
        "%s is %s, which has no %s to choose; leave that out",
        reading.owner,
        noun,
        key
      )
    end
  end
end

---In the name of a file that exists, a # or a % is only a character.
---@param path string
---@return boolean
local function is_picture(path)
  -- Opening a pipe may block, and what is read from it is lost.
  if path == pipe.STANDARD_INPUT or core.is_piped(path) then
    return core.probe(path) ~= nil or path:find "%.[^./]*$" ~= nil and color.names_picture(path)
  end
  return color.names_picture(paths.readable(path) and path:gsub("[#%%]", "_") or path)
    or core.probe(path) ~= nil
end

---@param build weft.Build
---@param reading weft.Reading
---@return weft.Image
function input.from_file(build, reading)
  if is_picture(reading.path) then
    return picture_input.add(build, reading)
  end
  refuse_layers(reading, "a video")
  return require("weft.declare.video_input").add(build, reading)
end

---Pixels hold the graph's values already, so they are not decoded.
---@param build weft.Build
---@param reading weft.Reading
---@return weft.Image
local function from_pixels(build, reading)
  refuse_layers(reading, "pixels")
  local desc = { name = reading.name, mips = reading.mips }
  resources.fill_with(desc, reading.pixels, reading.owner)
  local image = resources.add_image(build, desc)
  image.resource.file_format, image.resource.constant = reading.pixels.file_format, true
  return image
end

-- More than there can be resources.
local RANKS_A_KIND = 1 << 20

---@param build weft.Build
---@param image weft.Image
---@param reading weft.Reading
local function note_geometry(build, image, reading)
  local kind = not reading.timing and 2 or reading.shift and 1 or 0
  reading.rank = kind * RANKS_A_KIND + image.resource.id
  local own =
    params.merge(geometry.of(image), { rank = reading.rank, windows = reading.exr and reading.exr.windows })
  local planes = rawget(image, "planes") or {}
  for _, view in pairs { image, planes.luma, planes.chroma, planes.alpha } do
    view.resource.desc.geometry = own
  end
  build.inputs.has_geometry = build.inputs.has_geometry
    or (own.pixel_aspect or own.field_order or own.windows) ~= nil
end

---@param build weft.Build
---@param reading weft.Reading
---@return weft.Image
local function read(build, reading)
  local image = (reading.pixels and from_pixels or input.from_file)(build, reading)
  if image.mips > 1 and not reading.is_whole then
    local mips = { name = "@mips:" .. reading.name, to = image, mips = true, once = image.resource.constant }
    blit.add(build, mips, reading.owner)
  end
  image.layer_names = image.layer_names or {}
  image.resource.reading = reading
  reading.metadata = image.metadata or {}
  image.metadata = input_metadata.at_start(build, reading)
  reading.at_start = params.merge(image.metadata)
  reading.size = image.size
  reading.stored = image.resource.stored
  note_geometry(build, image, reading)
  return image
end

---@type weft.Check
local function check_file(value, key, owner)
  return handle.kind(value) == "image" and value or expect.path(value, key, owner)
end

local channel_names = expect.list_of(expect.string)

---@type weft.Check
local function check_channels(value, key, owner)
  local names = channel_names(value, key, owner)
  if #names < 1 or #names > 4 then
    expect.fail(value, key, owner, "a list of one to four names")
  end
  return names
end

local check_frames = expect.integer(-0x7fffffff, 0x7fffffff)

local input_options = expect.options {
  file = check_file,
  space = color.check_space,
  alpha = color.check_alpha,
  mips = resources.check_mips,
  optional = expect.boolean,
  layer = expect.string,
  channels = check_channels,
  window = expect.one_of { "display", "data" },
  offset = check_frames,
  frame = expect.callback,
}

---@param build weft.Build
---@param image weft.Image
---@param owner string
---@return weft.Reading
local function reading_of(build, image, owner)
  handle.own(build, image)
  if image.resource.id == 0 then
    collector.abandon()
  elseif not image.resource.reading or image.is_previous then
    diagnostic.raise(
      "bad-value",
      "%s needs what g:input returns for a picture or a video, not %s",
      owner,
      image
    )
  end
  return image.resource.reading
end

---What an input or a mesh is read from: what the run gives it, else its own file. An optional one may have
---none.
---@param build weft.Build
---@param name string
---@param owner string
---@param desc { file?: string, optional?: boolean }
---@param other? weft.Reading that it takes its file from
---@return (string|weft.Pixels)?
function input.source(build, name, owner, desc, other)
  local from = build.settings.inputs[name]
    or other and (other.pixels or other.path)
    or desc.file == "-" and desc.file
    or desc.file and paths.beside(desc.file, build.site.origin.file)
  if not from and not desc.optional then
    diagnostic.raise("missing-file", "%s has no file; give it one here, or with --in %s=FILE", owner, name)
  elseif from and build.inputs.named[name] then
    diagnostic.raise("duplicate-name", "%s is declared twice; declare it once and share it", owner)
  end
  build.inputs.named[name] = build.inputs.named[name] or from ~= nil
  from = from == "-" and pipe.STANDARD_INPUT or from
  if type(from) == "string" then
    input.note_file(build, from)
  end
  return from
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options? weft.InputOptions
---@return weft.Image?
function input.declare(build, name, owner, options)
  local desc = input_options(options, owner)
  local other = handle.kind(desc.file) and reading_of(build, desc.file, owner .. ": file")
  local from = input.source(build, name, owner, desc, other)
  if not from then
    return nil
  elseif type(from) == "string" and from:lower():find "%.cube$" then
    return lut(build, name, from)
  end
  local times = other and { offset = other.offset, frame = other.frame, shift = other.shift }
  local reading = params.merge(times or {}, desc)
  reading.name, reading.owner = name, owner
  reading[type(from) == "string" and "path" or "pixels"] = from
  local image = read(build, reading)
  build.scaling:offer(image.size)
  return image
end

---input:at. A still is the same in every frame.
---@param build weft.Build
---@param _ string
---@param owner string
---@param image weft.Image
---@param frames integer
---@return weft.Image
function input.at(build, _, owner, image, frames)
  local reading = reading_of(build, image, owner)
  local shift = check_frames(frames, "its argument", owner) + (reading.shift or 0)
  local name = ("%s@%+d"):format(reading.stem or reading.name, shift)
  local shifted = build.inputs.shifted
  if frames == 0 or not reading.timing then
    return image
  elseif not shifted[name] then
    local own = { name = name, stem = reading.stem or reading.name, shift = shift }
    shifted[name] = read(build, params.merge(reading, own))
  end
  return image.sampler and shifted[name]:sampled(image.sampler) or shifted[name]
end

return input
