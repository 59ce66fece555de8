local derive = require "weft.base.derive"
local effect = require "weft.fx.effect"
local wmath = require "weft.media.math"

---Blurs by a thin lens focused at the distance `focus`. `radius` is the blur at infinity, in pixels.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local depth_of_field = effect.new("depth_of_field", {
  settings = {
    depth = effect.IMAGE,
    projection = effect.MATRIX,
    focus = effect.number(10, 1e-9, 1e30),
    radius = effect.number(6, 0, 64),
  },
  body = function(g, options, image)
    local bind = {
      depth = options.depth,
      unproject = derive(wmath.inverse, options.projection),
      focus = options.focus,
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
