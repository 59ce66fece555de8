-- A model's textures. The plan drops those that no pass samples.
local blit = require "weft.declare.blit"
local bump = require "weft.media.bump"
local color = require "weft.media.color"
local container_input = require "weft.declare.container_input"
local containers = require "weft.media.containers"
local core = require "weft.core"
local filter = require "weft.declare.filter"
local inline = require "weft.shader.inline"
local input = require "weft.declare.input"
local materials = require "weft.shader.material.stored"
local model_files = require "weft.media.model_files"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local tags = require "weft.media.tags"

local textures = {}

---@alias weft.MeshAbout { path?: string, name: string, owner: string, variant?: string }

---A mesh's textures while they are being declared.
---@class weft.TextureSet
---@field build weft.Build
---@field scene weft.Scene
---@field path? string the model's
---@field name string the mesh's
---@field owner string
---@field files table<string, table|false> what probing gave, with the `path`, by the model's names for them
---@field images table<string, weft.Image> by their names
---@field indices table<string, integer> into the list, from 0, by image and sampler
---@field list weft.Image[]

---@param path string
---@return table? info with its `path`, and the `shape` of a DDS or a KTX2
---@return { code: string, message: string }? problem
local function probe(path)
  local info, problem = core.probe(path)
  if not info or info.sequence then
    return nil, problem
  end
  local shape = containers.shape(info, path)
  if shape and not container_input.suits_material(shape) then
    return nil, { code = "unsupported", message = "it is a cube, an array or a volume, or holds integers" }
  end
  return params.merge(info, { path = path, shape = shape })
end

---Finds a texture's file, and warns once if it cannot be read.
---@param set weft.TextureSet
---@param name string
---@return table|false
local function find(set, name)
  if set.files[name] == nil then
    local path = set.scene.pictures[tonumber(name:match "^%*(%d+)$" or -1) + 1]
      or model_files.locate(name, set.path)
    local info, problem = probe(path)
    set.files[name] = info or false
    if not set.files[name] then
      set.build:warn(
        problem and problem.code or "missing-file",
        '%s goes without its texture "%s": %s',
        set.owner,
        name,
        problem and problem.message or "there is no such file"
      )
    end
  end
  return set.files[name]
end

-- By EXIF orientation, where a stored pixel `p` lies in the upright picture, whose last pixel is `last`.
local UPRIGHT_AT = {
  [2] = "ivec2(last.x - p.x, p.y)",
  [3] = "last - p",
  [4] = "ivec2(p.x, last.y - p.y)",
  [5] = "p.yx",
  [6] = "ivec2(last.x - p.y, p.x)",
  [7] = "last - p.yx",
  [8] = "ivec2(p.y, last.y - p.x)",
}
local TURN_BACK = [[
uniform sampler2D source;
vec4 shade(vec2 uv) {
  ivec2 p = weft_pixel, last = textureSize(source, 0) - 1;
  return texelFetch(source, %s, 0);
}
]]

---A model's coordinates refer to the pixels as they are stored, whatever a photograph's EXIF says.
---@param build weft.Build
---@param reading weft.Reading
---@param orientation integer
---@return weft.Image
local function turned_back(build, reading, orientation)
  local upright =
    input.from_file(build, params.merge(reading, { name = "@upright:" .. reading.name, mips = 1 }))
  local extent = orientation < 5 and upright.size or size.new(upright.size.height, upright.size.width)
  return filter.add(build, {
    name = "@turn:" .. reading.name,
    shader = inline.generated(TURN_BACK:format(UPRIGHT_AT[orientation])),
    bind = { source = upright:sampled { filter = "nearest" } },
    to = resources.add_image(
      build,
      { name = reading.name, size = extent, format = upright.format, mips = "all" }
    ),
    once = true,
  }, "mesh")
end

---As glTF asks, a texture's own colour tags do not count.
---@param build weft.Build
---@param name string
---@param info table
---@param is_colour? boolean
---@return weft.Image
local function declare(build, name, info, is_colour)
  if info.shape then
    return container_input.for_material(build, name, info, is_colour)
  end
  local desc = { name = name, mips = "all" }
  local image
  local turned = select(2, tags.split(info.metadata)).turned
  if info.format == "rgba8" and not turned then
    desc.size = size.new(info.width, info.height)
    desc.format = is_colour and "srgba8" or "rgba8"
    image = resources.add_image(build, desc)
    pass.add(build, "upload", { name = "@load:" .. name, to = image:mip(0), file = info.path, once = true })
  else
    desc.space = not is_colour and color.spaces.raw or color.storage[info.format].space
    desc.path, desc.owner = info.path, "mesh"
    image = turned and turned_back(build, desc, turned) or input.from_file(build, desc)
  end
  if image.mips > 1 then
    blit.add(build, { name = "@mips:" .. name, to = image, mips = true, once = true }, "mesh")
  end
  return image
end

---@param set weft.TextureSet
---@param texture weft.MaterialTexture one whose file has been found
---@param is_colour? boolean
---@return integer index of its image with its sampler, from 0
local function index_of(set, texture, is_colour)
  local name = ("@%s:%s:%s"):format(is_colour and "colour" or "texture", set.name, texture.file)
  local key = table.concat({ name, texture.mag, texture.min, texture.mip, table.unpack(texture.wrap) }, " ")
  if not set.indices[key] then
    set.images[name] = set.images[name] or declare(set.build, name, set.files[texture.file], is_colour)
    local has_mips = texture.mip ~= "none"
    local image = has_mips and set.images[name] or set.images[name]:mip(0)
    set.indices[key] = #set.list
    set.list[#set.list + 1] = image:sampled {
      wrap = texture.wrap,
      filter = { texture.mag, texture.min, has_mips and texture.mip or texture.min },
    }
  end
  return set.indices[key]
end

local CHANNELS = { r = 0, g = 1, b = 2, a = 3 }

-- What a normal map has in place of a channel, as "weft/mesh.glsl" tells.
local LACKS_Z, SIGNED, X_IN_ALPHA = 1, 2, 4

---@param role string
---@param texture weft.MaterialTexture
---@param info table of its file
---@return integer
local function channel_of(role, texture, info)
  if role == "normal" or role == "clearcoat_normal" then
    local format = core.formats[(info.shape or info).format]
    local layout = info.shape and bump.has_x_in_alpha(info.path) and X_IN_ALPHA | LACKS_Z or 0
    return layout | (format.channels == 2 and LACKS_Z or 0) | (format.numeric == "snorm" and SIGNED or 0)
  elseif texture.channel == "mask" then
    return info.has_alpha and CHANNELS.a or CHANNELS.r
  end
  return CHANNELS[texture.channel] or 0
end

---@param set weft.TextureSet
---@param material weft.Material
---@return table<string, weft.Map>
local function maps_of(set, material)
  local maps = {}
  for _, role in ipairs(materials.ROLES) do
    local texture = material.textures[role]
    local info = texture and find(set, texture.file)
    if info then
      local meant = role == "height" and not maps.normal and bump.is_normal_map(info.path) and "normal"
        or role
      maps[meant] = {
        index = index_of(set, texture, materials.IS_COLOUR[meant]),
        uv = texture.uv,
        transform = texture.transform,
        channel = channel_of(meant, texture, info),
      }
    end
  end
  return maps
end

---Declares the textures of all a model's materials.
---@param build weft.Build
---@param scene weft.Scene
---@param about weft.MeshAbout
---@return weft.Image[] list each with its sampler
---@return table<string, weft.Map>[] maps of each material, by role
function textures.add(build, scene, about)
  local set =
    params.merge(about, { build = build, scene = scene, files = {}, images = {}, indices = {}, list = {} })
  local maps = {}
  for index, material in ipairs(scene.materials) do
    maps[index] = maps_of(set, material)
  end
  return set.list, maps
end

return textures
