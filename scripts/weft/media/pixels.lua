-- Pixels on the host. They never change, and outlive the run that they came from.
local color = require "weft.media.color"
local container_format = require "weft.media.container_format"
local containers = require "weft.media.containers"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local paths = require "weft.base.paths"
local picture_types = require "weft.media.picture_types"
local size = require "weft.base.size"
local tagged_space = require "weft.media.tagged_space"
local tags = require "weft.media.tags"

local pixels = {}

---@class weft.Pixels
---@field width integer
---@field height integer
---@field layers integer layers, faces or slices
---@field format string
---@field plane weft.core.Plane for the library alone
---@field layers_are? "faces"|"slices" if they are those of a cube or a 3D image
---@field file_format? string the format of the file that they were read from
local Pixels = { __name = "weft.Pixels" }
Pixels.__index = Pixels

local MOST_PIXELS = 1 << 28

---@param value any
---@return boolean
function pixels.is(value)
  return getmetatable(value) == Pixels
end

---The plane of some pixels, for an image of this format.
---@param self weft.Pixels
---@param format string
---@param owner string
---@return weft.core.Plane
function pixels.plane_as(self, format, owner)
  if format == self.format then
    return self.plane
  elseif formats.is_compressed(format) then
    local message = "%s is %s, and Weft does not compress %s; give it the bytes of blocks, or another format"
    diagnostic.raise("bad-value", message, owner, format, self)
  end
  return self.plane:convert("linear", format, "linear")
end

---What a script sees of contents from weft.core: pixels for a plane, and a buffer's string as it is.
---@param contents? weft.core.Contents
---@param from? { cube?: boolean, slices?: integer } the image that they are of
---@return any
function pixels.wrap(contents, from)
  if type(contents) ~= "userdata" then
    return contents
  end
  local self = setmetatable({ plane = contents }, Pixels)
  self.width, self.height, self.layers, self.format = (contents --[[@as weft.core.Plane]]):shape()
  self.layers_are = from and (from.cube and "faces" or from.slices and "slices") or nil
  return self
end

---@return string
function Pixels:__tostring()
  return ("%dx%d %s pixels"):format(self.width, self.height, self.format)
end

---One pixel, from 0 at the top left, as a shader would read it.
---@type fun(self: weft.Pixels, x: integer, y: integer, layer?: integer): number, number, number, number
Pixels.at = core.anchor(function(self, x, y, layer)
  expect.receiver(self, Pixels, "pixels:at")
  local r, g, b, a = self.plane:get(x, y, layer or 0)
  if not r then
    local asked = expect.show(x) .. ", " .. expect.show(y) .. (layer and ", " .. expect.show(layer) or "")
    local last = ("%d, %d"):format(self.width - 1, self.height - 1)
      .. (layer and ", " .. self.layers - 1 or "")
    diagnostic.raise("bad-value", "there is no pixel (%s); give whole numbers from 0 up to (%s)", asked, last)
  end
  return r, g, b, a
end)

---The stored values, row by row from the top left and layer by layer, as `data` takes them.
---@type fun(self: weft.Pixels): string
Pixels.bytes = core.anchor(function(self)
  expect.receiver(self, Pixels, "pixels:bytes")
  return self.plane:bytes()
end)

---@class weft.SaveOptions
---@field space? string
---@field bits? integer
---@field compression? string
---@field quality? integer

local save_options = expect.options {
  space = color.check_space,
  bits = color.check_bits,
  compression = expect.string,
  quality = expect.integer(1, 100),
}

---@param self weft.Pixels
---@param file_type weft.PictureType
---@param path string
---@param desc table
local function save_whole(self, file_type, path, desc)
  local chosen = container_format.choose(file_type, path, self.format, desc)
  local plane = chosen.convert and self.plane:convert("linear", chosen.format, chosen.space.native)
    or self.plane
  desc.metadata = tags.join({}, { layers = self.layers_are })
  diagnostic.check(plane:write(path, desc))
end

---Writes them in the type that the extension names. Only a KTX2 or a DDS holds more than the first layer.
---@type fun(self: weft.Pixels, path: string, options?: weft.SaveOptions)
Pixels.save = core.anchor(function(self, path, options)
  expect.receiver(self, Pixels, "pixels:save")
  expect.path(path, "its argument", "pixels:save")
  local desc = save_options(options, "pixels:save")
  local file_type = picture_types.to_write(path)
  picture_types.check(file_type, path, desc)
  if file_type.is_container then
    return save_whole(self, file_type, path, desc)
  elseif self.layers > 1 then
    local message = 'warning[unsupported]: "%s" holds only the first of %d %s; '
      .. "write a KTX2 file (.ktx2), which holds them all\n"
    io.stderr:write(message:format(path, self.layers, self.layers_are or "layers"))
  end
  local source = { format = self.file_format or self.format, is_read = self.file_format ~= nil }
  local format, bits = picture_types.format(file_type, path, source, desc)
  local usual = color.storage[format].space
  local space = desc.space or usual
  local said = space ~= usual and not space.is_raw and tags.for_type(file_type, tags.of_space(space), false)
  desc.bits, desc.no_alpha, desc.metadata = bits, file_type.alpha == "on request", tags.join({}, said or {})
  diagnostic.check(self.plane:convert("linear", format, space.native):write(path, desc))
end)

---@param width integer
---@param height integer
---@param format string
---@param depth? integer
---@return weft.core.Plane
local function allocate(width, height, format, depth)
  if width * height * (depth or 1) > MOST_PIXELS then
    local asked = table.concat({ width, height, depth }, "x")
    diagnostic.raise("limit", "weft.pixels holds at most %d pixels, not %s", MOST_PIXELS, asked)
  end
  return diagnostic.call(core.plane, { width = width, height = height, format = format, depth = depth })
end

local read_options = expect.options { space = color.check_space }

---@param path string
---@param options? table
---@return weft.Pixels
local function read(path, options)
  path = paths.find(expect.path(path, "its argument", "weft.pixels"), paths.readable)
  options = read_options(options, "weft.pixels")
  local info = diagnostic.check(core.probe(path))
  if info.sequence then
    diagnostic.raise("bad-value", 'weft.pixels reads one picture, and "%s" is a sequence', path)
  end
  local shape = containers.shape(info, path)
  local plane = allocate(info.width, info.height, info.format, shape and (shape.slices or shape.layers))
  diagnostic.check(plane:read(path))
  local _, own = tags.split(info.metadata)
  local space, complaint = tagged_space.of(info, own, path, options.space)
  if complaint then
    io.stderr:write("warning[unsupported]: ", complaint, "\n")
  end
  local self = pixels.wrap(tagged_space.on_host(plane, space, own), shape)
  self.file_format = info.format
  return self
end

---@param fill function
---@return fun(x: integer, y: integer): number, number, number, number
local function checked_painter(fill)
  return function(x, y)
    local r, g, b, a = fill(x, y)
    g = g or 0
    b = b or 0
    a = a or 1
    if type(r) ~= "number" or type(g) ~= "number" or type(b) ~= "number" or type(a) ~= "number" then
      diagnostic.raise(
        "bad-value",
        "weft.pixels: fill must return numbers r, g, b, a; at (%d, %d) it did not",
        x,
        y
      )
    end
    return r, g, b, a
  end
end

---@type weft.Check
local function check_fill(fill, key, owner)
  if type(fill) == "function" then
    return checked_painter(fill)
  end
  local r, g, b, a = table.unpack(expect.color(fill, key, owner))
  return function()
    return r, g, b, a
  end
end

local make_options = expect.options { size = size.check, fill = check_fill }

---@param options table
---@return weft.Pixels
local function make(options)
  options = make_options(options, "weft.pixels")
  expect.present(options, "weft.pixels", "size")
  local plane = allocate(options.size.width, options.size.height, "rgba32f")
  diagnostic.call(plane.fill, plane, options.fill or check_fill(0, "fill", "weft.pixels"))
  return pixels.wrap(plane)
end

---@param from string|table
---@param options? table
---@return weft.Pixels
function pixels.new(from, options)
  return type(from) == "table" and make(from) or read(from --[[@as string]], options)
end

return pixels
