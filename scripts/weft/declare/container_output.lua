-- An output as a KTX2 or a DDS file stores it: with all its mips, layers, faces and slices.
local alpha = require "weft.declare.alpha"
local color = require "weft.media.color"
local container_format = require "weft.media.container_format"
local core = require "weft.core"
local encoding = require "weft.declare.encoding"
local params = require "weft.base.params"
local picture_types = require "weft.media.picture_types"
local resources = require "weft.declare.resources"
local second_curve = require "weft.declare.second_curve"
local tagged_space = require "weft.media.tagged_space"
local tags = require "weft.media.tags"
local untouched = require "weft.media.untouched"

local container_output = {}

---@param desc table the output
---@return weft.Stored? stored of the input that goes straight out, at its own size or another
local function input_of(desc)
  return untouched.stored(untouched.original(desc.from))
end

---The blocks or texels of a DDS or a KTX2 input that passes have had to decode, if they can go out instead.
---@param desc table the output
---@param file_type weft.PictureType
---@return weft.Image?
---@return weft.Space? space that they are in
local function file_values(desc, file_type)
  local image, stored = desc.from, untouched.stored(desc.from)
  local whole = stored and stored.whole
  if not (stored and whole) or whole.resource == image.resource then
    return nil
  elseif whole.mips < image.mips or stored.alpha or tagged_space.divides(stored.space, stored.tags) then
    return nil
  end
  local has_name = color.spaces[stored.space.native] == stored.space
  if not has_name or not file_type.names_spaces and stored.space ~= color.spaces.srgb then
    return nil
  end
  local values = image.layers < whole.layers and whole:layer(image.first_layer) or whole
  return image.mips < whole.mips and values:mip(0) or values, stored.space
end

---With nothing asked for, an input that goes straight out stays as its file has it.
---@param desc table the output
---@param file_type weft.PictureType
---@return weft.Image
---@return weft.ContainerOptions
local function source_of(desc, file_type)
  local original = untouched.original(desc.from)
  local stored = untouched.stored(original)
  if not stored or desc.space or desc.tags or desc.bits then
    return desc.from, desc
  end
  local values, space = file_values(desc, file_type)
  if values then
    return values, { tags = space }
  end
  local was_decoded = original.resource.file_format == "rgba8" and desc.from.format:find "^rgba%d+f$"
  local is_srgb = stored.space == color.spaces.srgb
    or stored.space == color.spaces.p3 and file_type.names_spaces
  return desc.from, { space = was_decoded and is_srgb and stored.space or nil }
end

---The convention to name.
---@param build weft.Build
---@param desc table the output
---@param usual? string the one that the file has with no word
---@return string?
local function alpha_of(build, desc, usual)
  local stored = input_of(desc)
  if core.formats[desc.from.format].channels < 4 then
    return nil
  elseif stored and stored.whole then
    local own = stored.file_alpha ~= usual and stored.file_alpha or nil
    return desc.alpha or stored.alpha or stored.tags.alpha or own
  end
  return alpha.held(desc, desc.from) or alpha.likely(build, desc)
end

---Pictures and legacy DDS files are taken for sRGB with no word, by every tool. One that goes straight out
---can do without the header that says so, which many tools cannot read.
---@param desc table the output
---@return boolean
local function is_srgb_assumed(desc)
  local stored = input_of(desc)
  if not stored or desc.space or desc.tags then
    return false
  end
  return not stored.whole or stored.tags.srgb_assumed ~= nil
end

---@param build weft.Build
---@param desc table the output
---@param file_type weft.PictureType
---@param chosen weft.ContainerFormat
---@return weft.Tags
local function tags_of(build, desc, file_type, chosen)
  local stored = input_of(desc)
  local is_float_dds = not file_type.names_spaces and core.formats[chosen.format].numeric:find "float"
  return {
    alpha = alpha_of(build, desc, is_float_dds and "premultiplied" or "straight"),
    srgb_assumed = is_srgb_assumed(desc) and 1 or nil,
    normals = stored and stored.tags and chosen.space == color.spaces.linear and stored.tags.normals or nil,
  }
end

---@param build weft.Build
---@param image weft.Image
---@param chosen weft.ContainerFormat
---@param label string
---@return weft.Image
local function converted(build, image, chosen, label)
  local to = resources.add_image(build, {
    name = "@encoded:" .. label,
    size = image.size,
    format = chosen.format,
    mips = image.mips,
    layers = image.layers,
    slices = image.slices,
    cube = image.cube,
  })
  local statements = color.encoder(assert(chosen.convert)) .. encoding.no_nan(chosen.format)
  for mip = 0, image.mips - 1 do
    for layer = 0, image.layers - 1 do
      encoding.add(build, image:mip(mip):layer(layer), {
        name = ("@encode %d.%d:%s"):format(mip, layer, label),
        statements = statements,
        to = to:mip(mip):layer(layer),
      })
    end
  end
  return to
end

---@param cube weft.CubeTable
---@return boolean
local function is_zero_to_one(cube)
  for axis = 1, 3 do
    if cube.low[axis] ~= 0 or cube.high[axis] ~= 1 then
      return false
    end
  end
  return true
end

---@param build weft.Build
---@param image weft.Image
---@param path string
local function warn_of_losses(build, image, path)
  local lut = image.lut
  if lut and (lut.curves or not is_zero_to_one(lut.cube)) then
    local message = '"%s" gets the table of %s, but not its %s; for a LUT that works alone, run a 3D '
      .. "image of colours through the same steps"
    local lost = not lut.cube and "length and domain" or lut.curves and "1D shaper" or "domain"
    build:warn("unsupported", message, path, image, lost)
  elseif image.format == "d32fs8" then
    build:warn("unsupported", '"%s" gets the depth of %s as d32f, but not its stencil', path, image)
  end
end

---A KTX2's values are texts.
---@param value string|number|number[]
---@return string
local function as_text(value)
  return type(value) == "table" and table.concat(value, " ") or tostring(value)
end

---@param own weft.Tags
---@return weft.Describe
local function describer(own)
  return function(self, values)
    local texts = {}
    for name, value in pairs(values) do
      texts[name] = as_text(value)
    end
    texts.data_window, texts.display_window = nil, nil
    return params.merge(self.desc, { metadata = tags.join(texts, own) })
  end
end

---@param build weft.Build
---@param desc table the output
---@param path string
---@param label string
---@return weft.PictureOutput
function container_output.new(build, desc, path, label)
  local file_type = picture_types.to_write(path)
  picture_types.check(file_type, path, desc)
  local image, options = source_of(desc, file_type)
  local chosen = container_format.choose(file_type, path, image.format, options)
  warn_of_losses(build, image, path)
  if chosen.convert and chosen.convert.encode then
    second_curve(build, desc, path)
  end
  return {
    image = chosen.convert and converted(build, image, chosen, label) or image,
    space = chosen.space,
    desc = { compression = desc.compression },
    describe = describer(tags_of(build, desc, file_type, chosen)),
  }
end

return container_output
