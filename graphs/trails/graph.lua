-- Moving light leaves trails, and glows. The plate is a knot of sparks, unless you give your own:
--
--     weft run graphs/trails --frames 90 --out out/trails.png
--     weft run graphs/trails --in plate=shot.####.exr --out out/trails.####.png
local fx = require "weft.fx"
local weft = require "weft"

local function sparks(g, p)
  local plate = g:image "sparks"
  g:render("sparks", {
    vertex = "sparks.vert",
    fragment = "sparks.frag",
    bind = { speed = p.speed },
    color = plate,
    blend = "add",
    draws = { { vertices = 6 * p.sparks } },
  })
  return plate
end

return weft.graph {
  name = "trails",
  params = {
    decay = { default = 0.9, min = 0, max = 1 },
    glow = true,
    exposure = { default = 0, min = -16, max = 16 },
    sparks = { default = 2400, min = 1, max = 1000000, integer = true },
    speed = { default = 0.7, min = 0, max = 10 },
  },
  pacing = { fps = 60 },
  thermal = {
    fair = { scale = 0.75 },
    serious = { scale = 0.5, params = { glow = false } },
    critical = { fps = 30 },
  },
  build = function(g, p)
    local plate = g:input("plate", { optional = true }) or sparks(g, p)
    local trail = g:image "trail"
    g:filter("fade", {
      to = trail,
      bind = { now = plate, before = trail.previous, decay = p.decay },
      shader = weft.glsl [=[
        uniform sampler2D now, before;
        uniform float decay;
        vec4 shade(vec2 uv) {
          return vec4(max(texture(now, uv), decay * texture(before, uv)).rgb, 1);
        }
      ]=],
    })
    local lit = p.glow and fx.bloom(g, trail, { threshold = 0.25, intensity = 0.9 }) or trail
    g:output("color", fx.tonemap(g, lit, { exposure = p.exposure }))
  end,
}
