local media = require "media"
local weft = require "weft"

-- It works on encoded values. `inputs` holds pictures that replace files.
local function effect(g, p, inputs)
  media.find(g, inputs, { "inputImage" })
  local size, bind = g.size, { DATE = media.date }
  bind.inputImage = media.picture(g, inputs, "inputImage", {})
  bind.amount = p.amount
  bind.filter_weft = p.filter
  bind.on = p.on
  bind.tint = p.tint
  bind.wave = media.picture(g, inputs, "wave", { instead = "wave", size = { 16, 2 } })
  local targets, image = {}, nil
  targets.sum = g:image("sum", { format = "rgba32f", size = size })
  bind.sum = bind.sum or targets.sum.previous
  targets.last = g:image("last", { format = "rgba32f", size = size })
  bind.last = bind.last or media.black(g)
  image = targets.sum
  bind.PASSINDEX = 0
  g:render("pass 0", {
    bind = bind,
    color = image,
    draws = { vertices = 6 },
    fragment = "main.frag",
    vertex = "main.vert",
  })
  bind.sum = image
  image = targets.last
  bind.PASSINDEX = 1
  g:render("pass 1", {
    bind = bind,
    color = image,
    draws = { vertices = 6 },
    fragment = "main.frag",
    vertex = "main.vert",
  })
  return media.upright(g, image)
end

return weft.graph {
  name = "echo",
  params = {
    amount = { default = 0.5, max = 1, min = 0 },
    filter = { choices = { 2, 5 }, default = 5 },
    on = { default = true },
    tint = { default = { 0.5, 0.25, 0, 1 } },
  },
  build = function(g, p)
    g:output("color", effect(g, p, {}), { space = "raw" })
  end,
}, effect
