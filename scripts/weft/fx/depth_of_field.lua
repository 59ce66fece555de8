local effect = require "weft.fx.effect"
local viewpoint = require "weft.fx.viewpoint"

local USUAL_FOCUS = 10

---Blurs by a thin lens focused at the distance `focus`. `radius` is the blur at infinity, in pixels.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local depth_of_field = effect.new("depth_of_field", {
  settings = {
    depth = effect.IMAGE,
    camera = viewpoint.CAMERA,
    projection = viewpoint.MATRIX,
    focus = effect.number(nil, 1e-9, 1e30),
    radius = effect.number(6, 0, 64),
  },
  check = function(options)
    viewpoint.check(options, "fx.depth_of_field", "projection")
  end,
  body = function(g, options, image)
    viewpoint.check_depth(g, options, options.depth, "fx.depth_of_field")
    local bind = {
      depth = options.depth,
      unproject = viewpoint.unproject(options),
      focus = options.focus or options.camera and options.camera.distance or USUAL_FOCUS,
      radius = options.radius,
    }
    local sized = effect.filter(g, "circles", "lens_circles.glsl", image, { bind = bind })
    return effect.filter(
      g,
      "gather",
      "lens_gather.glsl",
      image,
      { bind = { sized = sized, radius = options.radius } }
    )
  end,
})

return depth_of_field
