-- How a scene effect is told what drew its depth image: by a `camera`, or by plain matrices.
local camera = require "weft.media.camera"
local derive = require "weft.base.derive"
local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local formats = require "weft.media.formats"
local wmath = require "weft.media.math"

local viewpoint = {}

---@type weft.fx.Setting
viewpoint.CAMERA = { check = expect.that("a camera from g:camera", camera.is) }

---@type weft.fx.Setting
viewpoint.MATRIX = { check = expect.varying(expect.matrix) }

---Raises unless the options have a camera, or else all of these matrices.
---@param options table
---@param owner string
---@param ... "view"|"projection"
function viewpoint.check(options, owner, ...)
  for _, key in ipairs { ... } do
    effect.refuse_both(options, "camera", key, owner)
    effect.need_either(options, "camera", key, owner)
  end
end

---Warns of a picture in the place of depth. Raises if one camera has drawn a depth image, and another that
---runs the other way is to read it.
---@param g weft.Builder
---@param options table
---@param depth weft.Image
---@param owner string
function viewpoint.check_depth(g, options, depth, owner)
  local channels = formats.channels(depth.format)
  if channels > 2 and formats.bytes(depth.format, 1, 1) < 4 * channels then
    local message = "%s takes %s for depth, but that is %s; give it the depth image of the pass that drew"
    g:warn("type-mismatch", message:format(owner, depth, depth.format))
  end
  if depth.resource.desc.is_reversed and camera.reverses(options.camera) == false then
    local message = "%s: %s was drawn with reverse_z, which this camera lacks; give it the one that drew"
    diagnostic.raise("bad-value", message, owner, depth)
  end
end

---@param options table
---@return weft.fx.Matrix inverse of the projection
function viewpoint.unproject(options)
  return options.camera and options.camera.inverse_projection or derive(wmath.inverse, options.projection)
end

---For an effect that needs the last frame's matrices, which a camera keeps.
---@param g weft.Builder
---@param options table
---@return weft.LiveCamera? nil if the options have neither one nor matrices
function viewpoint.camera(g, options)
  return options.camera
    or options.view and g:camera { view = options.view, projection = options.projection, orbit = false }
end

return viewpoint
