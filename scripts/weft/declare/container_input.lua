-- A DDS or a KTX2 file as an input. It goes to the GPU whole, and keeps its format wherever a sampler can do
-- all the decoding.
local blit = require "weft.declare.blit"
local color = require "weft.media.color"
local compute = require "weft.declare.compute"
local diagnostic = require "weft.base.diagnostic"
local formats = require "weft.media.formats"
local inline = require "weft.shader.inline"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local tagged_space = require "weft.media.tagged_space"
local upload = require "weft.declare.upload"

local container_input = {}

---What probing has found of an input's file.
---@class weft.ContainerFile
---@field info weft.core.PictureInfo
---@field shape weft.core.Container
---@field stored weft.Stored but for its image
---@field footage? weft.Footage of a sequence

local DECODE = [[
uniform sampler%s source;
writeonly uniform image%s target;
void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID);
  vec4 c = texelFetch(source, at, 0);
  %s
  imageStore(target, at, c);
}
]]

---@param build weft.Build
---@param file weft.ContainerFile
---@param desc { name: string, format: string, mips: integer|"all" }
---@return weft.Image
local function add_image(build, file, desc)
  local extent = size.new(file.info.width, file.info.height)
  return resources.add_image(build, params.merge(params.merge(file.shape, desc), { size = extent }))
end

---@param image weft.Image
---@param first integer
---@param count integer
---@return weft.Image
local function some_mips(image, first, count)
  local view = image:mip(first)
  view.mips = count
  return view
end

---Makes the mips that come after the file's own, from the last of those.
---@param build weft.Build
---@param image weft.Image
---@param own integer
---@param once boolean
local function complete_mips(build, image, own, once)
  if image.mips > own then
    local rest = some_mips(image, own - 1, image.mips - own + 1)
    blit.add(build, { name = "@mips:" .. image.name, to = rest, mips = true, once = once }, "input")
  end
end

---@param build weft.Build
---@param from weft.Image
---@param to weft.Image
---@param desc { statements: string, once: boolean }
local function add_decoders(build, from, to, desc)
  local kind = from.slices and "3D" or "2DArray"
  for mip = 0, from.mips - 1 do
    local target = to:mip(mip)
    compute.add(build, {
      name = ("@decode%s:%s"):format(mip > 0 and " " .. mip or "", to.name),
      shader = inline.generated(DECODE:format(kind, kind, desc.statements)),
      bind = { source = from:mip(mip):sampled { filter = "nearest" }, target = target },
      threads = { target.size.width, target.size.height, target.slices or target.layers },
      covered = target,
      once = desc.once,
    }, "input")
  end
end

---@param reading weft.Reading
---@param format string
local function check_integers(reading, format)
  local space = reading.space or color.spaces.raw
  if space.decode or space.primaries or reading.alpha then
    local message = "%s holds integers (%s), which are no colours; leave out space and alpha"
    diagnostic.raise("bad-value", message, reading.owner, format)
  end
end

---@param reading weft.Reading
---@param file weft.ContainerFile
---@return string format to upload it in
---@return string statements of GLSL, for what a sampler of that leaves undone
local function decoding_of(reading, file)
  local stored, plain = file.stored, formats.without_curve(file.shape.format)
  if formats.scalar(plain) ~= "float" then
    check_integers(reading, plain)
    return plain, ""
  end
  local divides = tagged_space.divides(stored.space, stored.tags)
  local curved = formats.with_curve(plain)
  if stored.space == color.spaces.srgb and curved and not (stored.alpha or divides) then
    return curved, ""
  end
  return plain, color.decoder(stored.space, stored.alpha, divides)
end

---Tells outputs of the file's own values, if they can take those as they are.
---@param file weft.ContainerFile
---@param uploaded weft.Image
local function note_values(file, uploaded)
  local stored = file.stored
  stored.whole = uploaded
  local is_decoded = formats.without_curve(uploaded.format) ~= uploaded.format
  if not is_decoded and not (stored.tags.alpha_in_light and stored.space.decode) then
    stored.image, stored.format = uploaded:mip(0), file.info.format
  end
  -- Straight alpha is no more than the lack of a flag, so raw values are not converted for it.
  stored.tags.alpha = stored.tags.alpha ~= "straight" and stored.tags.alpha or nil
end

---@param build weft.Build
---@param reading weft.Reading
---@param file weft.ContainerFile
---@return weft.Image
function container_input.add(build, reading, file)
  local shape, once = file.shape, not file.footage
  local format, statements = decoding_of(reading, file)
  local asked = reading.mips or file.stored.tags.wants_mips and "all" or shape.mips
  local extent = size.new(file.info.width, file.info.height)
  local mips = resources.mip_count({ name = reading.name, mips = asked, slices = shape.slices }, extent)
  local own_mips = math.min(mips, shape.mips)
  local is_plain = statements == "" and not (formats.is_compressed(format) and mips > own_mips)
  local decoded = resources.decoded_format(build, color.storage[file.info.format].decoded)
  local image =
    add_image(build, file, { name = reading.name, format = is_plain and format or decoded, mips = mips })
  local uploaded = is_plain and some_mips(image, 0, own_mips)
    or add_image(build, file, { name = "@file:" .. reading.name, format = format, mips = own_mips })
  reading.is_whole = true
  upload.add(build, reading, uploaded, file.footage)
  if not is_plain then
    add_decoders(build, uploaded, image, { statements = statements, once = once })
  end
  complete_mips(build, image, own_mips, once)
  note_values(file, uploaded)
  return image
end

---Whether a file is what a material's texture can be as it is: one flat layer, and not of integers.
---@param shape weft.core.Container
---@return boolean
function container_input.suits_material(shape)
  return shape.layers == 1 and not shape.slices and formats.scalar(shape.format) == "float"
end

---Such a file as a model's texture, with its own mips. Its role says whether it is sRGB, and not its tags.
---@param build weft.Build
---@param name string
---@param file { path: string, width: integer, height: integer, shape: weft.core.Container }
---@param is_colour? boolean
---@return weft.Image
function container_input.for_material(build, name, file, is_colour)
  local plain, own_mips = formats.without_curve(file.shape.format), file.shape.mips
  local image = resources.add_image(build, {
    name = name,
    size = size.new(file.width, file.height),
    format = is_colour and formats.with_curve(plain) or plain,
    mips = formats.is_compressed(plain) and own_mips or "all",
  })
  local to = some_mips(image, 0, own_mips)
  pass.add(build, "upload", { name = "@load:" .. name, to = to, file = file.path, whole = true, once = true })
  complete_mips(build, image, own_mips, true)
  return image
end

return container_input
