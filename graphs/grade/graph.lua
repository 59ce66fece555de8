-- A colour grade, mastered twice: for HDR, and for an ordinary display.
--
--     weft run graphs/grade --in plate=shot.exr --in lut=look.cube --out sdr=sdr.png --out hdr=hdr.png
local fx = require "weft.fx"
local weft = require "weft"

return weft.graph {
  params = {
    exposure = { default = 0, min = -8, max = 8 },
    contrast = { default = 1.1, min = 0.5, max = 2 },
    saturation = { default = 1, min = 0, max = 2 },
    balance = { default = { 1, 1, 1 }, min = 0, max = 2 },
    lut_space = { default = "pq", choices = { "pq", "srgb", "rec709", "linear" } },
    peak_nits = { default = 1000, min = 203, max = 10000 },
    glow = true,
  },
  thermal = { fair = { params = { glow = false } }, serious = { scale = 0.5 }, critical = { fps = 30 } },
  build = function(g, p)
    local plate = g:input("plate", { optional = true })
      or g:filter("chart", { shader = "chart.glsl", once = true })
    local bind = {
      plate = plate,
      exposure = p.exposure,
      contrast = p.contrast,
      saturation = p.saturation,
      balance = p.balance,
    }
    local graded = g:filter("primaries", { shader = "primaries.glsl", bind = bind, reach = 0 })
    graded = p.glow and fx.bloom(g, graded, { threshold = 2, intensity = 0.2 }) or graded
    local lut = g:input("lut", { optional = true })
    graded = lut and fx.lut(g, graded, lut, { space = p.lut_space }) or graded

    local master = { curve = "bt2390", peak = 10000 / 203, name = "sdr" }
    g:output("sdr", fx.tonemap(g, graded, master))
    master.name, master.headroom = "hdr", p.peak_nits / 203
    g:output("hdr", fx.tonemap(g, graded, master), { space = "pq" })
  end,
}
