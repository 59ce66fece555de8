-- A flight over a 32K texture, 5.3 GiB with its mips, within 64 MB. Make the texture first:
--
--     weft pack texture land.pack graphs/flight/land.lua --grid 16x16
--     weft view graphs/flight --in land=land.pack --set tint=on

local weft = require "weft"

return weft.graph {
  params = {
    height = { default = 0.012, min = 0.001, max = 0.5 },
    speed = { default = 1, min = 0, max = 20 },
    megabytes = { default = 64, min = 4, max = 1024, integer = true },
    tint = false,
  },
  thermal = { serious = { scale = 0.5 } },
  build = function(g, p)
    local land = g:texture("land", { optional = true, budget = p.megabytes * 1000000, tint = p.tint })
    g:output(
      "color",
      g:filter("fly", {
        shader = "fly.glsl",
        defines = { PACKED = land and 1 or 0 },
        bind = { land = land, height = p.height, speed = p.speed },
      })
    )
  end,
}
