-- The images that an output writes to an OpenEXR file, packed into one for its download.
local alpha = require "weft.declare.alpha"
local asked_size = require "weft.declare.asked_size"
local blit = require "weft.declare.blit"
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local encoding = require "weft.declare.encoding"
local expect = require "weft.base.expect"
local exr = require "weft.media.exr"
local formats = require "weft.media.formats"
local handle = require "weft.declare.handle"
local resources = require "weft.declare.resources"
local suggest = require "weft.base.suggest"
local untouched = require "weft.media.untouched"

local exr_layers = {}

---@class weft.ExrLayer
---@field name? string nil for the beauty
---@field image weft.Image
---@field statements string the GLSL that makes the file's values of it
---@field is_wide boolean the values need floats
---@field written weft.core.WrittenLayer
---@field original? weft.Reading the OpenEXR input that it is, with no value changed but by its size

---How a file holds colours.
---@class weft.ExrColours
---@field space weft.Space
---@field bits? integer

-- Every device has arrays of 256 images. A channel's name has at most 255 bytes, with its suffix.
local MOST_LAYERS, LONGEST_NAME = 255, 240

local check_name = expect.that(("a name of 1 to %d bytes"):format(LONGEST_NAME), function(name)
  return type(name) == "string" and #name >= 1 and #name <= LONGEST_NAME and not name:find "\0"
end)

---Checks an output's `layers`, whatever file it goes to.
---@param build weft.Build
---@param output string its name
---@param layers table
---@param beauty weft.Resource
---@param owner string
function exr_layers.check(build, output, layers, beauty, owner)
  local names = suggest.keys(layers)
  if #names > MOST_LAYERS then
    diagnostic.raise("limit", "%s has %d layers, past the limit of %d", owner, #names, MOST_LAYERS)
  end
  for _, name in ipairs(names) do
    check_name(name, "each key of layers", owner)
    handle.check_image(beauty, "with layers, the second argument", owner)
    local image = handle.check_image(layers[name], "layers." .. name, owner)
    handle.own(build, image)
    local scaling = build.scaling
    if scaling:full_size(output, image.size) ~= scaling:full_size(output, beauty.size) then
      local message = "%s: layers.%s is %s, but %s is %s; give them one size"
      diagnostic.raise("bad-value", message, owner, name, image.size, beauty, beauty.size)
    end
  end
end

---@param a weft.Space
---@param b weft.Space
---@return boolean
local function is_same_space(a, b)
  local matrix = core.gamut(a.primaries or "linear", b.primaries or "linear")
  return matrix ~= nil and color.is_identity(matrix, 1e-4) and a.decode == b.decode
end

---The OpenEXR input that an image is, perhaps at the size that the run asks for.
---@param image weft.Image
---@return weft.Reading?
function exr_layers.source(image)
  local original = untouched.original(image)
  local reading = untouched.picture(original) and original.resource.reading
  return reading and reading.exr and reading or nil
end

---@param image weft.Image
---@param name? string
---@return boolean
local function holds_data(image, name)
  if not name then
    return false
  elseif exr.is_data(name) or formats.channels(image.format) < 3 or handle.scalar(image) ~= "float" then
    return true
  end
  local reading = exr_layers.source(image)
  return reading ~= nil and assert(reading.exr).is_data
end

---@param image weft.Image
---@param name? string
---@return string[]
local function channels_of(image, name)
  local count = name and formats.channels(image.format) or 4
  if count == 1 then
    local is_depth = handle.is_depth(image) or name and (name:lower():find "depth" or name:lower() == "z")
    return { is_depth and "Z" or "Y" }
  end
  return count == 2 and { "U", "V" } or { "R", "G", "B", count == 4 and "A" or nil }
end

---Depths and other data keep their floats in a file of halves.
---@param image weft.Image
---@param colours weft.ExrColours
---@param is_data boolean
---@return integer
local function bits_of(image, colours, is_data)
  local format = image.resource.file_format or image.format
  local own = (format:find "32" or is_data and format:find "16i?$") and 32 or 16
  local asked = colours.bits and (colours.bits > 16 and 32 or 16)
  return is_data and math.max(own, asked or 16) or asked or own
end

---Whether encoding an input would only undo its decoding.
---@param stored weft.Stored
---@param space weft.Space
---@param is_straight boolean the graph's colours are, so they would be multiplied
---@return boolean
local function has_values(stored, space, is_straight)
  return stored.image.format:find "^rgba%d+f$" ~= nil
    and is_same_space(stored.space, space)
    and (not stored.file_alpha or stored.alpha == (is_straight and "straight" or nil))
end

---@param image weft.Image
---@param name? string
---@param colours weft.ExrColours
---@param output table
---@return weft.ExrLayer
local function plan(image, name, colours, output)
  local original, is_data = untouched.original(image), holds_data(image, name)
  local space, stored = is_data and color.spaces.raw or colours.space, untouched.picture(original)
  local is_straight = not is_data and alpha.held(output, image) == "straight"
  local bits = bits_of(original, colours, is_data)
  local integers = name ~= nil and handle.scalar(image) == "uint"
  local layer = {
    name = name,
    image = image,
    statements = color.encoder(space, is_straight and "premultiplied" or nil),
    is_wide = bits == 32 or integers,
    written = { name = name, channels = channels_of(original, name), bits = bits, integers = integers },
  }
  if stored and has_values(stored, space, is_straight) then
    layer.original, layer.written.is_resampled = exr_layers.source(image), image ~= original
    if image == original then
      layer.image, layer.statements = stored.image, ""
    end
  end
  if layer.original and (not colours.bits or is_data and colours.bits <= 16) then
    layer.written.bits = nil
  end
  return layer
end

---A layer follows its output to another size. Data is not blended.
---@param build weft.Build
---@param image weft.Image
---@param name string
---@param beauty weft.Image
---@param label string
---@return weft.Image
local function fitted(build, image, name, beauty, label)
  local is_data = holds_data(image, name)
  label = ("%s/%s"):format(label, name)
  if image.size ~= beauty.size and image.samples == 1 and not is_data then
    image = asked_size(build, image, label)
  end
  if image.size == beauty.size and image.samples == 1 then
    return image
  end
  local fit = resources.add_image(
    build,
    { name = "@fit:" .. label, size = beauty.size, format = formats.uncompressed(image.format) }
  )
  local desc = { name = fit.name, from = image:layer(0), to = fit, filter = is_data and "nearest" or nil }
  blit.add(build, desc, "output")
  fit.resource.proxy_of = image
  return fit
end

---@param build weft.Build
---@param desc table the output
---@param colours weft.ExrColours
---@param label string
---@return weft.ExrLayer[] the beauty, and then the others by name
function exr_layers.plan(build, desc, colours, label)
  local layers = { plan(desc.from, nil, colours, desc) }
  for _, name in ipairs(suggest.keys(desc.layers or {})) do
    table.insert(layers, plan(fitted(build, desc.layers[name], name, desc.from, label), name, colours, desc))
  end
  return layers
end

---@param build weft.Build
---@param layer weft.ExrLayer
---@param to weft.Image
---@param name string
local function copy(build, layer, to, name)
  if layer.statements == "" and layer.image.format == to.format and not layer.image.slices then
    blit.add(build, { name = name, from = layer.image:mip(0):layer(0), to = to }, "output")
  else
    local cast = layer.written.integers and "uintBitsToFloat" or nil
    encoding.add(build, layer.image, { name = name, to = to, statements = layer.statements, cast = cast })
  end
end

---The image to download, which has an array layer for each. It may be the beauty itself.
---@param build weft.Build
---@param layers weft.ExrLayer[]
---@param label string
---@return weft.Image
function exr_layers.pack(build, layers, label)
  local beauty, format = layers[1], "rgba16f"
  for _, layer in ipairs(layers) do
    format = layer.is_wide and "rgba32f" or format
  end
  if #layers == 1 and beauty.statements == "" and (beauty.image.format == format or beauty.original) then
    return beauty.image
  end
  local name = "@encode:" .. label
  local packed =
    resources.add_image(build, { name = name, size = beauty.image.size, format = format, layers = #layers })
  for index, layer in ipairs(layers) do
    copy(build, layer, packed:layer(index - 1), layer.name and ("%s/%s"):format(name, layer.name) or name)
  end
  return packed
end

return exr_layers
