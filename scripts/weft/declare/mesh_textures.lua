-- A model's textures. Each is declared when a pass first needs it.
local blit = require "weft.declare.blit"
local color = require "weft.media.color"
local core = require "weft.core"
local filter = require "weft.declare.filter"
local inline = require "weft.shader.inline"
local input = require "weft.declare.input"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local paths = require "weft.base.paths"
local resources = require "weft.declare.resources"
local size = require "weft.base.size"
local sources = require "weft.base.sources"
local suggest = require "weft.base.suggest"
local tags = require "weft.media.tags"

local textures = {}

textures.ROLES = { "base_color", "metallic_roughness", "normal", "occlusion", "emissive" }

---@class weft.Models
---@field scenes weft.Scene[] kept alive, since their textures may be temporary files
---@field white? weft.Image what a material with no texture samples

---@return weft.Models
function textures.new()
  return { scenes = {} }
end

local IS_COLOUR = { base_color = true, emissive = true }

---A name may be a URI, or a path on the author's machine, whose file has since been put beside the model.
---@param name string
---@param model string
---@return string
local function locate(name, model)
  local plain = name:gsub("\\", "/")
  local decoded = plain:gsub("%%(%x%x)", function(code)
    return string.char(tonumber(code, 16))
  end)
  for _, candidate in ipairs { plain, decoded, plain:match "[^/]*$" } do
    local path = paths.beside(candidate, model)
    sources.note(path)
    if core.probe(path) then
      return path
    end
  end
  return paths.beside(decoded, model)
end

---Finds each texture's file, and warns of those that cannot be read.
---@param build weft.Build
---@param scene weft.Scene
---@param model string its path
---@param owner string
---@return table<string, table|false> what probing gave, with the `path`, by the model's names for them
function textures.find(build, scene, model, owner)
  local found = {}
  table.insert(build.models.scenes, scene)
  for _, material in ipairs(scene.materials) do
    for _, role in ipairs(suggest.keys(material.textures)) do
      local name = material.textures[role].file
      if found[name] == nil then
        local path = scene.pictures[tonumber(name:match "^%*(%d+)$" or -1) + 1] or locate(name, model)
        local info, problem = core.probe(path)
        found[name] = info and not info.sequence and params.merge(info, { path = path }) or false
        if not found[name] then
          build:warn(
            problem and problem.code or "missing-file",
            '%s goes without its texture "%s": %s',
            owner,
            name,
            problem and problem.message or "there is no such file"
          )
        end
      end
    end
  end
  return found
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

---What a material samples for a role, and whether that is a texture of its own and not plain white.
---@param build weft.Build
---@param mesh weft.Mesh
---@param material weft.Material
---@param role string
---@return weft.Image
---@return boolean
function textures.image(build, mesh, material, role)
  local texture = material.textures[role]
  local info = texture and mesh.files[texture.file]
  if not info then
    build.models.white = build.models.white
      or resources.add_image(
        build,
        { name = "@white", size = size.new(1, 1), format = "rgba8", data = "\255\255\255\255" }
      )
    return build.models.white, false
  end
  local name = ("@%s:%s:%s"):format(IS_COLOUR[role] and "colour" or "texture", mesh.name, texture.file)
  mesh.images[name] = mesh.images[name] or declare(build, name, info, IS_COLOUR[role])
  return mesh.images[name]:sampled { wrap = texture.wrap }, true
end

return textures
