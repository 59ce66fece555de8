-- Two galaxies collide. The compute channel moves the stars on while the render channel draws where they
-- were a frame ago: both only read `stars.previous`, so neither waits for the other.
--
--     weft run graphs/particles --frames 120 --out out/particles.png
local fx = require "weft.fx"
local weft = require "weft"

local BODY_BYTES = 32

return weft.graph {
  name = "particles",
  params = {
    count = { default = 300000, min = 1, max = 4000000, integer = true },
    speed = { default = 3, min = 0, max = 10 },
    exposure = { default = 0, min = -16, max = 16 },
  },
  build = function(g, p)
    local stars = g:buffer("stars", { bytes = BODY_BYTES * (1 + p.count) })
    g:compute("simulate", {
      shader = "simulate.comp",
      channel = "compute",
      threads = p.count,
      bind = { before = stars.previous, after = stars, fresh = stars.fresh, speed = p.speed },
    })

    local sky = g:image "sky"
    g:render("draw", {
      vertex = "stars.vert",
      fragment = "stars.frag",
      -- The galaxies are as bright at any size and count.
      bind = {
        before = stars.previous,
        fresh = stars.fresh,
        brightness = 0.04 * g.size.height ^ 2 / p.count,
      },
      color = sky,
      topology = "points",
      blend = "add",
      draws = { { vertices = p.count } },
    })

    local scene = g:filter("haze", {
      bind = { points = sky, soft = fx.blur(g, sky, { sigma = g.size.height / 400 }) },
      shader = weft.glsl [=[
        uniform sampler2D points, soft;
        vec4 shade(vec2 uv) { return vec4(mix(texture(points, uv), texture(soft, uv), 0.6).rgb, 1); }
      ]=],
    })
    local lit = fx.bloom(g, scene, { threshold = 0.1, intensity = 0.6 })
    g:output("color", fx.tonemap(g, lit, { exposure = p.exposure }))
    g:output("stars", stars)
  end,
}
