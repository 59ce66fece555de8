-- What fx.taa and fx.motion_blur share: how each pixel has moved, from a velocity image, from depth and a
-- camera, or from both. motion.glsl is the other half.
local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local params = require "weft.base.params"
local viewpoint = require "weft.fx.viewpoint"

local motion = {}

---@type weft.Check
local function check_velocity(image, key, owner)
  local checked = effect.check_image(image, key, owner)
  if
    formats.channels(checked.format) < 2 or not checked.format:find "f$" and not checked.format:find "snorm"
  then
    local message = '%s: velocity needs two channels that can be negative, as in "rg16f", and %s is %s'
    diagnostic.raise("type-mismatch", message, owner, image, checked.format)
  end
  return checked
end

---@param own table<string, weft.fx.Setting>
---@return table<string, weft.fx.Setting>
function motion.settings(own)
  return params.merge(own, {
    velocity = { check = check_velocity },
    depth = { check = effect.check_image },
    camera = viewpoint.CAMERA,
    view = viewpoint.MATRIX,
    projection = viewpoint.MATRIX,
  })
end

---@param owner string
---@return fun(options: table)
function motion.checker(owner)
  return function(options)
    effect.need_either(options, "depth", "velocity", owner)
    if not options.velocity or options.view or options.projection then
      expect.present(options, owner, "depth")
      viewpoint.check(options, owner, "view", "projection")
    end
  end
end

---@param depth weft.Image
---@return number
local function far_depth_of(depth)
  local desc = depth.resource.desc
  return (desc.is_reversed or desc.clear and desc.clear[1] == 0) and 0 or 1
end

---Adds what motion.glsl needs to the options of a filter.
---@param g weft.Builder
---@param options table of the effect
---@param filter table with `bind`
---@param owner string
---@return table filter
function motion.supply(g, options, filter, owner)
  local bind, depth = filter.bind, options.depth
  if depth then
    viewpoint.check_depth(g, options, depth, owner)
  end
  local camera = depth and viewpoint.camera(g, options)
  bind.velocity, bind.depth = options.velocity, depth
  bind.far_depth = camera and camera.far_depth or depth and far_depth_of(depth)
  if camera then
    bind.reprojection, bind.jitter = camera.reprojection, camera.jitter
  end
  filter.defines = filter.defines or {}
  filter.defines.VELOCITY = options.velocity ~= nil
  filter.defines.DEPTH = depth ~= nil
  filter.defines.CAMERA = camera ~= nil
  return filter
end

return motion
