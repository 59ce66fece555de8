local derive = require "weft.base.derive"
local effect = require "weft.fx.effect"
local wmath = require "weft.media.math"

---Blends each frame, drawn with weft.math.jitter, into those before it. The matrices given have no jitter.
---@type fun(g: weft.Builder, image: weft.Image, options?: table): weft.Image
local taa = effect.new("taa", {
  settings = {
    depth = effect.IMAGE,
    view = effect.MATRIX,
    projection = effect.MATRIX,
    feedback = effect.number(0.9, 0, 1),
  },
  body = function(g, options, image)
    local camera = derive(wmath.multiply, options.projection, options.view)
    -- The last frame's camera is history like any other, and so outlives rebuilds.
    local cameras = g:filter(
      "camera",
      { shader = "taa_camera.glsl", size = { 4, 1 }, format = "rgba32f", bind = { camera = camera } }
    )
    local history = g:image("history", { size = image.size, format = effect.format(image) })
    local bind = {
      before = history.previous,
      fresh = history.fresh,
      last_camera = cameras.previous,
      depth = options.depth,
      unproject = derive(wmath.inverse, camera),
      feedback = options.feedback,
    }
    return effect.filter(g, "blend", "taa.glsl", image, { to = history, bind = bind })
  end,
})

return taa
