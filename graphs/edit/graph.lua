-- Three streams, each graded, composited to one: a background, and two insets that slide in over it.
--
--     weft run graphs/edit --in main=a.mov --in left=b.mp4 --in right=c.mkv --out cut.mp4

local weft = require "weft"

return weft.graph {
  params = {
    exposure = { default = { 0, 0, 0 }, min = -8, max = 8 },
    saturation = { default = { 1, 1.2, 0.4 }, min = 0, max = 2 },
    inset = { default = 0.36, min = 0.1, max = 0.45 },
    slide = { default = 0.5, min = 0, max = 10 },
  },
  thermal = { serious = { scale = 0.5 } },
  build = function(g, p)
    local clips, graded = {}, {}
    for index, name in ipairs { "main", "left", "right" } do
      clips[index] = g:input(name, { optional = true })
        or g:filter(name .. " bars", { shader = "bars.glsl", bind = { seed = index } })
      graded[name] = g:filter("grade " .. name, {
        shader = "grade.glsl",
        size = index == 1 and g.size or g.size * p.inset,
        bind = { clip = clips[index], exposure = p.exposure[index], saturation = p.saturation[index] },
      })
    end
    local bind = { back = graded.main, left = graded.left, right = graded.right, slide = p.slide }
    g:output("cut", g:filter("composite", { shader = "composite.glsl", bind = bind }))
  end,
}
