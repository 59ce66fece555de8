-- g:image and g:buffer.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local fillers = require "weft.declare.fillers"
local handle = require "weft.declare.handle"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local pixels = require "weft.media.pixels"
local size = require "weft.base.size"
local typed = require "weft.declare.typed"

local resources = {}

local MOST_RESOURCES = 250000

---@class weft.ImageOptions
---@field size? weft.SizeLike default g.size
---@field format? string default the graph's, which by default is "rgba16f"
---@field mips? integer|"all"
---@field layers? integer
---@field cube? boolean
---@field slices? integer makes it 3D
---@field samples? integer
---@field data? string|weft.Pixels|function its first contents, or a function that gives each frame's
---@field clear? number|number[]
---@field keep? boolean

---@class weft.BufferOptions
---@field bytes? integer default the length of `data`
---@field struct? string GLSL members, laid out as std430
---@field count? integer of those structs, instead of `bytes`; default as many as `data` has
---@field data? string|table[]|function as for an image: bytes, or a table of members for each struct
---@field clear? integer a repeated uint32
---@field keep? boolean

---An image or a buffer as weft.core reads it: its checked options, completed.
---@class weft.ResourceDesc: weft.ImageOptions, weft.BufferOptions
---@field name string
---@field origin? weft.Origin
---@field size? weft.Size
---@field width? integer
---@field height? integer
---@field mips? any a count, once the image has been added
---@field data? any a string, or a plane
---@field clear? any
---@field geometry? weft.Geometry
---@field is_tone_mapped? boolean an effect has chosen what becomes of its light above white
---@field is_reversed? boolean of depth: which way it runs, once a pass has shown that
---@field holds_codes? boolean it is of raw video, with more bits than half floats have
---@field has_curve? boolean fx.ocio has made it; true if its values are on a curve, as far as that knows
---@field is_premultiplied? boolean an effect has multiplied the colours of a straight input on the way to it
---@field layout? weft.Layout of its struct
---@field stride? integer

---@class weft.Resources
---@field named table<string, weft.Resource> those that the script declared
---@field count integer with Weft's own
---@field have_changed? boolean a pass has given one a `clear`, so libweft must be told of them all again

---@return weft.Resources
function resources.new()
  return { named = {}, count = 0 }
end

local count = expect.integer(1, 0xffff)

resources.check_format = expect.one_of(core.names.format)

---@type weft.Check
function resources.check_mips(value, key, owner)
  if type(value) ~= "number" and value ~= "all" then
    expect.fail(value, key, owner, 'a whole number or "all"')
  end
  return value == "all" and value or count(value, key, owner)
end

---@param extent weft.Size
---@param slices? integer
---@return integer
function resources.most_mips(extent, slices)
  local longest = math.max(extent.width, extent.height, slices or 1)
  local most = 1
  while longest >> most > 0 do
    most = most + 1
  end
  return most
end

---@param desc weft.ResourceDesc
---@param extent weft.Size
---@return integer
function resources.mip_count(desc, extent)
  local most = resources.most_mips(extent, desc.slices)
  if desc.mips ~= "all" and desc.mips > most then
    local wanted = ('at most %d for a size of %s, or "all"'):format(most, extent)
    expect.fail(desc.mips, "mips", ('image "%s"'):format(desc.name), wanted)
  end
  return desc.mips == "all" and most or desc.mips
end

---@generic T: weft.Resource
---@param build weft.Build
---@param resource T
---@return T
local function listed(build, resource)
  local self = build.resources
  local name = (resource --[[@as weft.Resource]]).name
  self.count = self.count + 1
  if self.count > MOST_RESOURCES then
    diagnostic.raise(
      "limit",
      "the graph has more than %d images and buffers, which is the limit",
      MOST_RESOURCES
    )
  end
  self.named[name] = name:sub(1, 1) ~= "@" and resource or nil
  return resource
end

---The format of an input's image: the one that its file asks for, unless the graph's own holds more.
---@param build weft.Build
---@param least string
---@return string
function resources.decoded_format(build, least)
  return build.graph.format == "rgba32f" and "rgba32f" or least
end

---Adds an image from checked options.
---@param build weft.Build
---@param given weft.ResourceDesc
---@return weft.Image
function resources.add_image(build, given)
  local extent = given.size or build.scaling:default_size()
  local desc = {
    name = given.name,
    origin = build.site.origin,
    size = extent,
    width = extent.width,
    height = extent.height,
    slices = given.slices,
    format = given.format or build.graph.format or "rgba16f",
    mips = given.mips and resources.mip_count(given, extent) or 1,
    layers = given.layers or given.cube and 6 or 1,
    cube = given.cube,
    samples = given.samples or 1,
    data = given.data,
    clear = given.clear,
    keep = given.keep,
  }
  local id = build.journal:declare("image", desc)
  return listed(build, handle.image { id = id, token = build.token, desc = desc })
end

local image_options = expect.options {
  size = size.check,
  format = resources.check_format,
  mips = resources.check_mips,
  layers = count,
  cube = expect.boolean,
  slices = count,
  samples = expect.one_of { 1, 2, 4, 8, 16, 32, 64 },
  data = expect.that("a string of bytes, pixels, or a function of the frame", function(value)
    return type(value) == "string" or type(value) == "function" or pixels.is(value)
  end),
  clear = expect.color,
  keep = expect.boolean,
}

---Makes pixels the first contents of an image, which has their size and by default their format.
---@param desc weft.ResourceDesc
---@param contents weft.Pixels
---@param owner string
function resources.fill_with(desc, contents, owner)
  local own_size = size.check(contents, "data", owner)
  if desc.size and desc.size ~= own_size then
    diagnostic.raise("bad-value", "%s is %s, but its data is %s", owner, desc.size, contents)
  end
  desc.size = own_size
  desc.format = desc.format or contents.format
  desc.layers = desc.layers or not desc.slices and contents.layers or nil
  desc.data = pixels.plane_as(contents, desc.format, owner)
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options? weft.ImageOptions
---@return weft.Image
function resources.image(build, name, owner, options)
  local desc = image_options(options, owner)
  desc.name = name
  if desc.format == "d32fs8" and options and type(options.clear) == "number" then
    desc.clear = { options.clear, 0 }
  end
  if pixels.is(desc.data) then
    resources.fill_with(desc, desc.data, owner)
  end
  local fill = fillers.take(desc, owner)
  return fillers.add(build, resources.add_image(build, desc), fill, owner)
end

local buffer_options = expect.options {
  bytes = expect.integer(1, 1 << 48),
  struct = expect.string,
  count = expect.integer(1),
  data = expect.that("a string of bytes, a list of tables, or a function of the frame", function(value)
    local kind = type(value)
    return kind == "string" or kind == "function" or kind == "table" and not expect.class_of(value)
  end),
  clear = expect.integer(0),
  keep = expect.boolean,
}

---@param build weft.Build
---@param name string
---@param owner string
---@param options weft.BufferOptions
---@return weft.Buffer
function resources.buffer(build, name, owner, options)
  local desc = buffer_options(options, owner)
  desc.name = name
  desc.origin = build.site.origin
  local fill = fillers.take(desc, owner)
  typed.complete(desc, owner)
  desc.bytes = desc.bytes or desc.data and #desc.data
  expect.present(desc, owner, "bytes")
  local id = build.journal:declare("buffer", desc)
  local buffer = listed(build, handle.buffer { id = id, token = build.token, desc = desc })
  return fillers.add(build, buffer, fill, owner)
end

---Readies a resource for a pass that may write it. A still is uploaded once, yet each frame must start
---from the file's pixels, so from its first write onward the handles to it name a copy made every frame.
---@param build weft.Build
---@param view? weft.Resource
---@param once? boolean whether that pass runs once
function resources.will_write(build, view, once)
  handle.own(build, view)
  if not view or view.is_previous then
    return
  end
  local resource = view.resource
  resource.stored = nil
  if resource.constant then
    local desc = params.merge(resource.desc, { name = "@copy:" .. view.name })
    desc.data = nil
    local still = handle.image(resource)
    local copy = resources.add_image(build, desc)
    for mip = 0, still.mips - 1 do
      local name = ("@copy%d:%s"):format(mip, view.name)
      pass.append(build, {
        method = "blit",
        name = name,
        from = still:mip(mip),
        to = copy:mip(mip),
        once = once,
        origin = build.site.origin,
      })
    end
    build.journal:redirect(resource, copy.resource.id)
    resource.constant = false
  end
end

---Has a depth image start at 0, unless the script has said what it starts as.
---@param build weft.Build
---@param desc weft.ResourceDesc
function resources.reverse_depth(build, desc)
  desc.is_reversed = true
  if not desc.clear and not desc.data then
    desc.clear = { 0, 0, 0, 0 }
    build.resources.have_changed = true
  end
end

return resources
