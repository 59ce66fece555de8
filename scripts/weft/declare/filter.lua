-- g:filter: one shader call for each pixel, as compute unless the target or blending needs raster.
local binds = require "weft.declare.binds"
local blends = require "weft.declare.blends"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local handle = require "weft.declare.handle"
local pass = require "weft.declare.pass"
local resources = require "weft.declare.resources"
local shaders = require "weft.declare.shaders"
local size = require "weft.base.size"

local filter = {}

---@class weft.FilterOptions: weft.ShaderPass
---@field shader weft.Shader defines `vec4 shade(vec2 uv)`
---@field to? weft.Image default a new image with the filter's name
---@field size? weft.SizeLike of the new image
---@field format? string of the new image
---@field blend? weft.Blend
---@field blend_constant? number|number[]

---@param target weft.Image
---@param blend? weft.Blend
---@return boolean
function filter.needs_raster(target, blend)
  return blend ~= nil and blend ~= "none" or target.samples > 1 or not core.formats[target.format].qualifier
end

---@param build weft.Build
---@param desc weft.ImagePassRecord
---@param owner string
local function add_raster(build, desc, owner)
  local target = desc.to
  if target.slices then
    diagnostic.raise("unsupported", "%s cannot blend into a 3D image, or write one of this format", owner)
  elseif handle.is_depth(target) then
    desc.depth, desc.depth_test = target, "always"
  else
    desc.color = { target }
  end
  desc.covers, desc.draws = (desc.blend or "none") == "none", { { vertices = 3 } }
  blends.complete(desc, owner)
  pass.add(build, "render", desc)
end

---@param build weft.Build
---@param desc weft.ImagePassRecord
local function add_compute(build, desc)
  local target = desc.to
  table.insert(desc.binds, { name = "weft_target", view = target, id = target.resource.id, covers = true })
  desc.threads, desc.per_pixel = { target.size.width, target.size.height, target.slices }, true
  pass.add(build, "compute", desc)
end

---Unless the script names a format, the codes of a deep raw video stay in one that tells them all apart.
---@param build weft.Build
---@param desc weft.ImagePassRecord
---@return weft.Image
local function add_target(build, desc)
  local holds_codes = false
  for _, bind in ipairs(desc.binds) do
    holds_codes = holds_codes or bind.view ~= nil and bind.view.resource.desc.holds_codes == true
  end
  local format = desc.format or build.graph.format or holds_codes and "rgba32f" or nil
  local image = resources.add_image(build, { name = desc.name, size = desc.size, format = format })
  image.resource.desc.holds_codes = holds_codes and format == "rgba32f"
  return image
end

---Adds a filter from checked options.
---@param build weft.Build
---@param desc weft.PassRecord with no `to`, it gets a new image
---@param owner string
---@return weft.Image
function filter.add(build, desc, owner)
  ---@cast desc weft.ImagePassRecord
  desc.kind = desc.kind or "filter"
  desc.binds = binds.list(build, desc.bind, owner)
  desc.to = desc.to or add_target(build, desc)
  resources.will_write(build, desc.to, desc.once)
  local raster = filter.needs_raster(desc.to, desc.blend)
  shaders.attach(build, desc, {
    kind = raster and "raster_filter" or "filter",
    sources = { filter = desc.shader },
    lists = { desc.binds },
    target = desc.to,
  })
  if raster then
    add_raster(build, desc, owner)
  else
    add_compute(build, desc)
  end
  return desc.to
end

local filter_options = expect.options(pass.keys, shaders.keys, {
  shader = shaders.check,
  to = handle.check_image,
  size = size.check,
  format = resources.check_format,
  blend = blends.check,
  blend_constant = blends.keys.blend_constant,
})

---@param desc weft.ImagePassRecord
---@param owner string
local function check_target(desc, owner)
  local target = desc.to
  if target.is_previous then
    diagnostic.raise("bad-value", "%s cannot write %s, which is read-only", owner, target)
  elseif target.layers > 1 then
    diagnostic.raise("bad-value", "%s writes one layer, and %s has several; use :layer(n)", owner, target)
  end
  for _, key in ipairs { "size", "format" } do
    if desc[key] and desc[key] ~= target[key] then
      local message = "%s: %s is for a new image, but it writes %s, which is %s; leave %s out"
      diagnostic.raise("bad-value", message, owner, key, target, target[key], key)
    end
  end
end

---@param build weft.Build
---@param name string
---@param owner string
---@param options weft.FilterOptions
---@return weft.Image
function filter.declare(build, name, owner, options)
  local desc = filter_options(options, owner)
  expect.present(desc, owner, "shader")
  if desc.to then
    check_target(desc, owner)
  end
  if desc.blend_constant then
    expect.present(desc, owner, "blend")
  end
  desc.name = name
  return filter.add(build, desc, owner)
end

return filter
