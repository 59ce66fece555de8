-- Handles to images and buffers. A handle is a view: a resource, a part of it, and how it is sampled.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local geometry = require "weft.declare.geometry"
local params = require "weft.base.params"
local sampler = require "weft.declare.sampler"
local size = require "weft.base.size"
local typed = require "weft.declare.typed"

local handle = {}

---What all the handles to one resource share.
---@class weft.Declared
---@field id integer in libweft; 0 if it was refused
---@field token table of its build
---@field desc weft.ResourceDesc
---@field constant? boolean filled once, with a still: a pass that writes it gets a copy
---@field file_format? string the format of the file that it was read from
---@field reading? weft.Reading of an input
---@field stored? weft.Stored that file's own values, until a pass writes the image
---@field proxy_of? weft.Image what it is at the run's option `size`
---@field decoded_from? weft.Stored a video input's, whatever has written the image since

---@class weft.Buffer
---@field name string
---@field bytes integer
---@field count? integer of its structs, if it has a `struct`
---@field stride? integer the bytes of each
---@field unpack fun(self: weft.Buffer, bytes: string): table[] the structs in those bytes
---@field previous weft.Buffer what it held at the end of the last frame
---@field fresh weft.Fresh binds as true on the first frame after it was created or reset
---@field texels fun(self: weft.Buffer, format: string): weft.Buffer as a texel buffer is to read it
---@field resource weft.Declared for the library alone
---@field texel_format? string
---@field is_previous? boolean

---@class weft.Image
---@field name string
---@field size weft.Size
---@field format string
---@field mips integer
---@field layers integer
---@field samples integer
---@field slices? integer
---@field cube boolean
---@field lut? weft.Lut if it is an input from a .cube file
---@field metadata? weft.Metadata an input's first frame's; of what comes of one, its geometry
---@field layer_names? string[] of an input: its file's
---@field planes? weft.Planes of a video input: its own samples
---@field previous weft.Image what it held at the end of the last frame
---@field fresh weft.Fresh binds as true on the first frame after it was created or reset
---@field mip fun(self: weft.Image, n: integer): weft.Image one mip, from 0
---@field layer fun(self: weft.Image, n: integer): weft.Image one layer or cube face, from 0
---@field at fun(self: weft.Image, n: integer): weft.Image the same input n frames later
---@field sampled fun(self: weft.Image, sampler: weft.Sampler): weft.Image
---@field resource weft.Declared for the library alone, as are the fields below
---@field first_mip integer
---@field first_layer integer
---@field is_previous? boolean
---@field sampler? weft.Sampler

---@alias weft.Resource weft.Image|weft.Buffer

---@class weft.Fresh
---@field of weft.Resource

local Image = { __name = "weft.Image" }
local Buffer = { __name = "weft.Buffer" }
local Fresh = { __name = "weft.Fresh" }
local image_methods = {}
handle.image_methods = image_methods

---@param view any
---@param call string
function handle.check_receiver(view, call)
  expect.receiver(view, Image, call)
end

---@generic T: table
---@param view T
---@param changes table
---@return T
local function derive(view, changes)
  local derived = core.copy(view)
  for key, value in next, changes do
    derived[key] = value
  end
  return derived
end

---@param view weft.Resource
---@param key any
---@return any
local function shared_field(view, key)
  if key == "previous" then
    if view.is_previous then
      diagnostic.raise("bad-value", "%s goes back one frame only; copy it to keep an older one", view)
    end
    local previous = derive(view, { is_previous = true })
    previous.planes = nil -- they are this frame's
    return previous
  elseif key == "fresh" then
    return setmetatable({ of = view }, Fresh)
  end
end

local buffer_methods = {}

function Buffer.__index(view, key)
  return buffer_methods[key] or shared_field(view, key)
end

local check_format = expect.one_of(core.names.format)

buffer_methods.texels = core.anchor(function(view, format)
  expect.receiver(view, Buffer, "buffer:texels")
  return derive(view, { texel_format = check_format(format, "the format", "buffer:texels") })
end)

buffer_methods.unpack = core.anchor(function(view, bytes)
  expect.receiver(view, Buffer, "buffer:unpack")
  return typed.unpack(view.resource.desc, bytes, tostring(view))
end)

---Gives a blank image its fields.
---@param view table
---@return boolean was_blank
local function fill_in(view)
  local like = rawget(view, "weft_like")
  if not like then
    return false
  end
  view.resource = { id = like.resource.id, token = view.weft_token, desc = like.resource.desc }
  view.weft_like, view.weft_token = nil, nil
  for key, value in next, like do
    if rawget(view, key) == nil then
      view[key] = value
    end
  end
  return true
end

function Image.__index(view, key)
  if fill_in(view) then
    return view[key]
  elseif key == "metadata" then
    return geometry.metadata(view.resource.desc)
  end
  return image_methods[key] or shared_field(view, key)
end

function Image.__pairs(view)
  fill_in(view)
  return next, view
end

function Image.__tostring(view)
  return ('image "%s"%s'):format(view.name, view.is_previous and ".previous" or "")
end

function Buffer.__tostring(view)
  return ('buffer "%s"%s'):format(view.name, view.is_previous and ".previous" or "")
end

function Fresh.__tostring(fresh)
  return tostring(fresh.of) .. ".fresh"
end

---@param view weft.Image
---@param part string
---@param index any
---@param count integer
---@return integer
local function check_part(view, part, index, count)
  if view.resource.id == 0 then
    return 0
  elseif type(index) ~= "number" or index % 1 ~= 0 or index < 0 or index >= count then
    expect.fail(index, "the " .. part, tostring(view), ("a whole number from 0 to %d"):format(count - 1))
  end
  return math.floor(index)
end

image_methods.mip = core.anchor(function(view, index)
  expect.receiver(view, Image, "image:mip")
  index = check_part(view, "mip", index, view.mips)
  return derive(view, {
    first_mip = view.first_mip + index,
    mips = 1,
    size = index == 0 and view.size or size.new(view.size.width >> index, view.size.height >> index),
    slices = view.slices and math.max(1, view.slices >> index),
  })
end)

image_methods.layer = core.anchor(function(view, index)
  expect.receiver(view, Image, "image:layer")
  index = check_part(view, "layer", index, view.layers)
  return derive(view, { first_layer = view.first_layer + index, layers = 1, cube = false })
end)

image_methods.sampled = core.anchor(function(view, given)
  expect.receiver(view, Image, "image:sampled")
  return derive(
    view,
    { sampler = params.merge(view.sampler or {}, sampler.settings(given, "image:sampled")) }
  )
end)

---@param resource weft.Declared
---@return weft.Image
function handle.image(resource)
  local desc = resource.desc
  return setmetatable({
    resource = resource,
    name = desc.name,
    size = desc.size,
    format = desc.format,
    mips = desc.mips,
    layers = desc.layers,
    samples = desc.samples,
    slices = desc.slices,
    cube = desc.cube or false,
    first_mip = 0,
    first_layer = 0,
    is_previous = false,
  }, Image)
end

---A handle like another, in the build that has this token. Most are only ever bound, so it is blank until one
---of its fields is read. A matcher of weft.core knows what it stands for.
---@param like weft.Image which nothing changes
---@param token table
---@return weft.Image
function handle.blank_image(like, token)
  return setmetatable({ weft_like = like, weft_token = token }, Image)
end

---@param resource weft.Declared
---@return weft.Buffer
function handle.buffer(resource)
  local desc = resource.desc
  local view =
    { resource = resource, name = desc.name, bytes = desc.bytes, count = desc.count, stride = desc.stride }
  return setmetatable(view, Buffer)
end

local KINDS = { [Image] = "image", [Buffer] = "buffer", [Fresh] = "fresh" }

---@param value any
---@return ("image"|"buffer"|"fresh")?
function handle.kind(value)
  return KINDS[getmetatable(value)]
end

---@param value any
---@return weft.Image? copy with a resource of its own, if the value is just what `handle.image` would make
function handle.whole_image_like(value)
  if getmetatable(value) ~= Image then
    return nil
  end
  local whole =
    handle.image { id = value.resource.id, token = value.resource.token, desc = value.resource.desc }
  for key, field in next, value do
    if key ~= "resource" and not rawequal(rawget(whole, key), field) then
      return nil
    end
  end
  return whole
end

handle.check_image = expect.handle("an image", Image.__name)
handle.check_buffer = expect.handle("a buffer", Buffer.__name)
handle.check_resource = expect.handle("an image or a buffer", Image.__name, Buffer.__name)

---Refuses what another build declared: its id would mean something else here.
---@param build weft.Build
---@param token table
---@param what any
function handle.check_token(build, token, what)
  if token ~= build.token then
    local message = "%s belongs to another graph or an earlier build; declare it each time that build runs"
    diagnostic.raise("bad-value", message, what)
  end
end

---@param build weft.Build
---@param view? weft.Resource
function handle.own(build, view)
  if view then
    handle.check_token(build, view.resource.token, view)
  end
end

---The GLSL scalar type of an image's channels.
---@param image weft.Image
---@return "float"|"uint"|"int"
function handle.scalar(image)
  return formats.scalar(image.format)
end

---@param image weft.Image
---@return boolean
function handle.is_depth(image)
  return core.formats[image.format].numeric == "depth"
end

return handle
