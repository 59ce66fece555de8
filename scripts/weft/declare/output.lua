-- g:output and g:readback, as downloads; and for an output that goes to a file, its encoding.
local asked_size = require "weft.declare.asked_size"
local blit = require "weft.declare.blit"
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local exr = require "weft.media.exr"
local formats = require "weft.media.formats"
local handle = require "weft.declare.handle"
local hdr = require "weft.declare.hdr"
local left_out = require "weft.declare.left_out"
local metadata = require "weft.media.metadata"
local output_metadata = require "weft.declare.output_metadata"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local picture_output = require "weft.declare.picture_output"
local picture_types = require "weft.media.picture_types"
local policy = require "weft.base.policy"
local resources = require "weft.declare.resources"
local sized_whole = require "weft.declare.sized_whole"
local suggest = require "weft.base.suggest"
local timeline = require "weft.declare.timeline"

local output = {}

---How an output is written to a file. What run:read returns is not affected.
---@class weft.OutputOptions
---@field space? string the file's encoding
---@field alpha? "premultiplied"|"straight" what the graph holds; by default what the file does
---@field bits? 8|10|12|16|32
---@field codec? string a video's, such as "h264", "hevc", "prores", "vp9" or "ffv1"
---@field pixel_format? string a video's, such as "yuv422p10le"
---@field encoder? string options for a video's encoder, such as "crf=12:preset=slow"
---@field layers? table<string, weft.Image> more images for the same OpenEXR file
---@field compression? string
---@field quality? integer from 1 to 100
---@field metadata? table<string, string|number|number[]|false> over what it has of its inputs
---@field range? "limited"|"full" a video's
---@field tags? string the space that the values are in already
---@field duration? number the seconds that a video or a sequence of it lasts, if no input gives the frames

---@class weft.Output
---@field pass weft.PassRecord its download; nil if the run is `unread` and its file needs other values
---@field size? weft.Size if it is an image

---@class weft.Outputs
---@field named table<string, weft.Output>
---@field captures table<string, weft.PassRecord> their downloads, by resource
---@field saves weft.Save[]
---@field videos weft.VideoOutput[]
---@field animates? boolean whether names that suit both have got videos or stills; nil if there are none
---@field first_image? weft.Image the first output that is one
---@field encoded? boolean that output is raw, so the graph is taken to hold sRGB's values and not light

---@return weft.Outputs
function output.new()
  return { named = {}, captures = {}, saves = {}, videos = {} }
end

---@param build weft.Build
---@return table<string, weft.Size> sizes of the outputs that are images
function output.sizes(build)
  local sizes = {}
  for name, declared in pairs(build.outputs.named) do
    sizes[name] = declared.size
  end
  return sizes
end

---The image with one sample a pixel and the given size: itself, or a blit of it.
---@param build weft.Build
---@param image weft.Image
---@param extent weft.Size
---@param name string
---@param owner string
---@return weft.Image
local function plain_image(build, image, extent, name, owner)
  if image.samples == 1 and image.size == extent then
    return image
  elseif image.samples > 1 and image.size ~= extent then
    image = plain_image(build, image, image.size, "@resolve:" .. name, owner)
  end
  local plain = resources.add_image(build, {
    name = name,
    size = extent,
    format = formats.uncompressed(image.format),
    layers = image.layers,
    slices = image.slices,
    cube = image.cube,
  })
  blit.add(build, { name = name, from = image, to = plain }, owner)
  return plain
end

---The download of an output's own values, which is added when it is first asked for.
---@param build weft.Build
---@param desc table the output, with its `name` and `from`
---@return weft.PassRecord
local function own_download(build, desc)
  desc.pass = desc.pass
    or pass.add(build, "download", { name = "@output:" .. desc.name, kind = "output", from = desc.from })
  return desc.pass
end

---A video takes every frame, so a lone # or % in its name is only a character.
---@param path string
---@return boolean
local function names_video(path)
  return core.video_target(path) ~= "file"
    or not color.names_picture(
      path:find "##" and path or path:find "%%0%d+d" and path or (path:gsub("[#%%]", "_"))
    )
end

---@param build weft.Build
---@return boolean
local function renders_one_frame(build)
  local range, sequence = build.settings.range, build.timeline.sequence
  if not range then
    return false
  elseif range.count or range.last then
    return range.count == 1 or range.last ~= nil and range.first == range.last
  end
  return not sequence or sequence.first == sequence.last
end

---A name such as "out.webp" is a video's unless only one frame goes to it, or the output's options tell.
---@param build weft.Build
---@param desc table the output
---@param path string
---@return boolean
local function is_video(build, desc, path)
  if not names_video(path) then
    return false
  elseif not picture_types.animates(path) or core.video_target(path) ~= "file" then
    return true
  elseif desc.codec or desc.pixel_format or desc.encoder or desc.range then
    return true
  elseif desc.compression then
    return false
  end
  build.outputs.animates = not renders_one_frame(build)
  return build.outputs.animates
end

---@param build weft.Build
---@param desc table the output, with its `from`, and its `name` or `pass`
---@param path string
---@param label string
---@param straight? weft.Space from hdr.straight; it is the output's `hdr`, unless a still cannot hold it
local function add_save(build, desc, path, label, straight)
  local self, is_image = build.outputs, handle.kind(desc.from) == "image"
  if next(desc.layers or {}) and not exr.is_name(path) then
    local message = 'output "%s" has layers, which "%s" cannot hold; write an .exr, or leave them out'
    diagnostic.raise("unsupported", message, label, path)
  end
  local to_video = is_image and is_video(build, desc, path)
  desc.hdr = (to_video or picture_types.holds_hdr(path, desc.bits)) and straight or nil
  local by_frame = is_image and output_metadata.new(build, desc) or nil
  desc.metadata = by_frame and by_frame:at_start()
  if to_video then
    table.insert(self.videos, require("weft.declare.video_output").add(build, desc, path, label))
    self.videos[#self.videos].by_frame = by_frame
  else
    picture_output.add(build, desc, path, label, own_download)
    self.saves[#self.saves].by_frame = by_frame
  end
end

---A still has no use for a duration: it would cost all the frames, and show the last.
---@param build weft.Build
---@param seconds number
---@param path string
local function offer_duration(build, seconds, path)
  if names_video(path) or core.sequence_path(path, 0) then
    -- A duration that was stored as a float may be a little over its whole number of frames.
    local count = math.ceil(seconds * policy.of_build(build).fps - 0.01)
    timeline.offer_range(build, { first = 0, last = math.max(count, 1) - 1 })
  end
end

---@param build weft.Build
---@param desc table the output, with the image that the script gave it as `given`
---@param path string
local function warn_of_parts(build, desc, path)
  if picture_types.holds_whole(path) then
    return
  end
  left_out(build, desc.given, path)
  for _, key in ipairs(suggest.keys(desc.layers or {})) do
    left_out(build, desc.layers[key], path)
  end
end

---The image that goes to a file. Of one that was scaled, `from` has only the first mip.
---@param build weft.Build
---@param desc table the output
---@param path string
---@param label string
---@return weft.Image
local function image_for(build, desc, path, label)
  local is_whole = picture_types.holds_whole(path)
  if is_whole and desc.given.mips > desc.from.mips then
    return sized_whole(build, desc.given, desc.from.size, label)
  end
  return asked_size(build, desc.from, label, is_whole)
end

---@param build weft.Build
---@param desc table the output
---@param path? string
---@param label string
local function add_file(build, desc, path, label)
  if not path then
    return
  elseif desc.duration then
    offer_duration(build, desc.duration, path)
  end
  local is_image = handle.kind(desc.from) == "image"
  local straight = is_image and hdr.straight(desc) or nil
  if is_image then
    warn_of_parts(build, desc, path)
  end
  local sized = is_image and image_for(build, desc, path, label) or desc.from
  if sized ~= desc.from then
    desc = params.merge(desc, { from = sized, name = "@sized:" .. label })
    desc.pass = nil
  end
  add_save(build, desc, path, label, straight)
end

---With no file to go to, an output still needs what feeds its layers.
---@param build weft.Build
---@param desc table the output
---@param owner string
local function keep_layers_alive(build, desc, owner)
  for _, key in ipairs(suggest.keys(desc.layers or {})) do
    local image, name = desc.layers[key], ("@layer %s:%s"):format(key, desc.name)
    own_download(build, { name = name, from = plain_image(build, image, image.size, name, owner) })
  end
end

local output_options = expect.options {
  space = color.check_space,
  alpha = color.check_alpha,
  bits = color.check_bits,
  codec = expect.string,
  pixel_format = expect.string,
  encoder = expect.string,
  layers = expect.table,
  compression = expect.string,
  quality = expect.integer(1, 100),
  metadata = metadata.check,
  range = expect.one_of { "limited", "full" },
  tags = color.check_space,
  duration = expect.positive,
}

---@param build weft.Build
---@param name string
---@param owner string
---@param from weft.Resource
---@param options? weft.OutputOptions
function output.declare(build, name, owner, from, options)
  handle.own(build, handle.check_resource(from, "the second argument", owner))
  local self = build.outputs
  local desc = output_options(options, owner)
  local first = next(self.named) == nil
  if desc.layers then
    require("weft.declare.exr_layers").check(build, name, desc.layers, from, owner)
  end
  if self.named[name] then
    diagnostic.raise("duplicate-name", "%s is declared twice; give one of them another name", owner)
  elseif handle.kind(from) == "image" then
    ---@cast from weft.Image
    desc.given = from
    from = plain_image(build, from, build.scaling:full_size(name, from.size), "@resize:" .. name, owner)
    if not self.first_image then
      self.first_image = from
      self.encoded = desc.space == color.spaces.raw
    end
  end
  desc.name, desc.from = name, from
  desc.given_metadata = desc.metadata
  local named, unnamed = build.settings.outputs[name], first and build.settings.outputs[true] or nil
  if not (build.settings.unread and (named or unnamed)) then
    own_download(build, desc)
  end
  if not (named or unnamed) then
    keep_layers_alive(build, desc, owner)
  end
  add_file(build, desc, named, name)
  add_file(build, desc, unnamed, named and "@" .. name or name)
  self.named[name] = { pass = desc.pass, size = rawget(from, "size") }
end

---Makes a resource readable as the frame leaves it, and writes it to `path` if there is one.
---@param build weft.Build
---@param name string
---@param path string|true
function output.capture(build, name, path)
  local from = build.resources.named[name]
  local label = "@capture:" .. name
  build.site:move_to(from.resource.desc.origin)
  if handle.kind(from) == "image" then
    ---@cast from weft.Image
    if path ~= true then
      warn_of_parts(build, { given = from }, path)
    end
    from = plain_image(build, from, from.size, "@resolve:" .. label, "capture")
  end
  local download = pass.add(build, "download", { name = label, kind = "output", from = from })
  build.outputs.captures[name] = download
  if path ~= true then
    add_save(build, { from = from, pass = download }, path, label)
  end
end

local readback_options = expect.options(pass.keys)

---@param build weft.Build
---@param name string
---@param owner string
---@param from weft.Resource
---@param fn fun(contents: weft.Pixels|string, info: weft.PassInfo)
---@param options? weft.Pass
function output.readback(build, name, owner, from, fn, options)
  handle.own(build, handle.check_resource(from, "the second argument", owner))
  expect.callback(fn, "the third argument", owner)
  local desc = readback_options(options, owner)
  if handle.kind(from) == "image" then
    ---@cast from weft.Image
    from = plain_image(build, from, from.size, "@resolve:" .. name, owner)
  end
  desc.name, desc.kind, desc.from, desc.on_contents = name, "readback", from, fn
  pass.add(build, "download", desc)
end

return output
