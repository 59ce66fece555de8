-- Gray and Scott's reaction and diffusion, which grows like coral. In `weft view`, the mouse sows more.
--
--     weft run graphs/coral --frames 300 --out out/coral.png
local fx = require "weft.fx"
local weft = require "weft"

return weft.graph {
  params = {
    feed = { default = 0.0545, min = 0, max = 0.1 },
    kill = { default = 0.062, min = 0.03, max = 0.075 },
    steps = { default = 16, min = 1, max = 64, integer = true },
  },
  thermal = { fair = { params = { steps = 8 } }, serious = { scale = 0.5 }, critical = { fps = 30 } },
  build = function(g, p)
    -- How much there is of the food, and of what eats it. The grid keeps its size when the device is hot.
    local dish = g:image("dish", { size = g.output_size / 2, format = "rg32f" })
    local latest = g:filter("sow", {
      shader = "sow.glsl",
      size = dish.size,
      format = dish.format,
      bind = { before = dish.previous, fresh = dish.fresh },
    })
    for step = 1, p.steps do
      latest = g:filter("react/" .. step, {
        shader = "react.glsl",
        to = step == p.steps and dish or nil,
        size = dish.size,
        format = dish.format,
        bind = {
          before = latest:sampled { filter = "nearest", wrap = "repeat" },
          feed = p.feed,
          kill = p.kill,
        },
      })
    end
    g:output("color", fx.tonemap(g, g:filter("relief", { shader = "relief.glsl", bind = { dish = dish } })))
    g:output("dish", dish)
  end,
}
