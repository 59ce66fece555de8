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
local tags = require "weft.media.tags"
local untouched = require "weft.media.untouched"

local container_output = {}

---An 8-bit picture that goes straight out stays one, though the graph holds it as light.
---@param desc table the output
---@return weft.ContainerOptions
local function options_of(desc)
  local original = untouched.original(desc.from)
  local stored = untouched.picture(original)
  local is_eight_bits = stored and stored.image.format == "rgba8" and original.format ~= "rgba8"
  if desc.space or desc.tags or desc.bits or not is_eight_bits then
    return desc
  end
  local space = assert(stored).space
  local is_srgb = space == color.spaces.srgb or space == color.spaces.p3
  return { space = is_srgb and space or nil }
end

---@param build weft.Build
---@param image weft.Image
---@param chosen weft.ContainerFormat
---@param label string
---@return weft.Image
local function converted(build, image, chosen, label)
  local shape = { size = image.size, mips = image.mips, layers = image.layers, slices = image.slices }
  local name = "@encoded:" .. label
  local to = resources.add_image(
    build,
    params.merge(shape, { name = name, format = chosen.format, cube = image.cube })
  )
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

---@param domain? weft.CubeTable
---@return boolean
local function is_zero_to_one(domain)
  local low, high = assert(domain).low, assert(domain).high
  return math.min(table.unpack(low)) == 0
    and math.max(table.unpack(low)) == 0
    and math.min(table.unpack(high)) == 1
    and math.max(table.unpack(high)) == 1
end

---@param build weft.Build
---@param image weft.Image
---@param path string
local function warn_of_losses(build, image, path)
  local lut = image.lut
  if lut and (lut.curves or not is_zero_to_one(lut.cube)) then
    local message = '"%s" gets the table of %s, but not its %s; for a LUT that works alone, run a 3D image of '
      .. "colours through the same steps"
    build:warn("unsupported", message, path, image, lut.curves and lut.cube and "1D shaper" or "domain")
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
  local image, file_type = desc.from, picture_types.to_write(path)
  picture_types.check(file_type, path, desc)
  local chosen = container_format.choose(file_type, path, image.format, options_of(desc))
  warn_of_losses(build, image, path)
  if chosen.convert and chosen.convert.encode then
    second_curve(build, desc, path)
  end
  local has_alpha = core.formats[image.format].channels == 4
  return {
    image = chosen.convert and converted(build, image, chosen, label) or image,
    space = chosen.space,
    desc = { compression = desc.compression },
    describe = describer {
      alpha = has_alpha and (alpha.held(desc, image) or alpha.likely(build, desc)) or nil,
    },
  }
end

return container_output
