-- A progressive path tracer. Materials and lights are function tables, and so is the bounce, which calls
-- itself.
--
--     weft run graphs/pathtracer --frames 64 --out out/pathtracer.png
local fx = require "weft.fx"
local weft = require "weft"

return weft.graph {
  params = {
    samples = { default = 4, min = 1, max = 64, integer = true },
    bounces = { default = 5, choices = { 1, 2, 3, 5, 8 } },
    view = { default = "light", choices = { "light", "divergence", "furnace" } },
  },
  thermal = { fair = { params = { samples = 2 } }, serious = { scale = 0.5 }, critical = { fps = 30 } },
  build = function(g, p)
    local traced = g:filter("trace", {
      shader = "camera.glsl",
      format = "rgba32f",
      reach = 0,
      bind = { samples = p.samples },
      defines = { [p.view:upper()] = true },
      functions = {
        material = {
          signature = "Scatter material(Hit hit, vec3 ray)",
          "matte.glsl",
          "metal.glsl",
          "glass.glsl",
        },
        light = { signature = "Beam light(vec3 place)", "panel.glsl", "bulb.glsl" },
        bounce = {
          signature = "vec3 bounce(vec3 from, vec3 ray, bool sees_lights)",
          depth = p.bounces,
          "bounce.glsl",
        },
      },
    })
    -- Each setting has a sum of its own, so a change starts afresh.
    local setting = ("%s, %d deep"):format(p.view, p.bounces)
    local sum = g:image("mean of " .. setting, { format = "rgba32f" })
    local count = g:image("frames of " .. setting, { size = { 1, 1 }, format = "r32f" })
    local add_one = weft.glsl "uniform sampler2D n; vec4 shade(vec2 uv) { return texture(n, uv) + 1.0; }"
    g:filter("count", { shader = add_one, to = count, bind = { n = count.previous } })
    g:filter("gather", {
      shader = "gather.glsl",
      to = sum,
      reach = 0,
      bind = { before = sum.previous, traced = traced, count = count },
    })
    g:output("color", fx.tonemap(g, sum))
    g:output("light", sum)
  end,
}
