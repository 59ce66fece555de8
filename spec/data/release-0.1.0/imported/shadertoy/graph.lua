local media = require "media"
local weft = require "weft"

-- It works on encoded values. `inputs` holds pictures that replace files.
local function effect(g, p, inputs)
  local channels, targets = {}, { Image = g:image("Image", { format = "rgba32f" }) }
  local mouse = media.mouse(g, p.mouse)
  local function date(frame)
    return media.date(frame, 0)
  end
  channels["iChannel1 with mips"] = media.picture(g, inputs, "iChannel1", { instead = "noise", mips = true })
  channels.keyboard = media.keyboard(g)
  targets["Buffer A"] = g:image("Buffer A", { clear = 0, format = "rgba32f" })
  channels["Buffer A"] = targets["Buffer A"].previous
  targets["Cube A"] = g:image("Cube A", { clear = 0, cube = true, size = { 1024, 1024 } })
  channels["Cube A"] = targets["Cube A"].previous
  g:render("Buffer A", {
    bind = {
      iChannel0 = channels["Buffer A"]:mip(0):sampled { filter = "nearest", wrap = "clamp" },
      iChannel1 = media.black(g),
      iChannel2 = media.black(g),
      iChannel3 = media.black(g),
    },
    color = targets["Buffer A"]:mip(0),
    fragment = "buffer_a.frag",
  })
  channels["Buffer A"] = media.finished(g, "Buffer A", targets["Buffer A"])
  g:render("Cube A/0", {
    bind = {
      iChannel0 = media.black(g),
      iChannel1 = media.black(g),
      iChannel2 = media.black(g),
      iChannel3 = media.black(g),
      shadertoy_face = 0,
    },
    color = targets["Cube A"]:mip(0):layer(0),
    fragment = "cube_a.frag",
  })
  g:render("Cube A/1", {
    bind = {
      iChannel0 = media.black(g),
      iChannel1 = media.black(g),
      iChannel2 = media.black(g),
      iChannel3 = media.black(g),
      shadertoy_face = 1,
    },
    color = targets["Cube A"]:mip(0):layer(1),
    fragment = "cube_a.frag",
  })
  g:render("Cube A/2", {
    bind = {
      iChannel0 = media.black(g),
      iChannel1 = media.black(g),
      iChannel2 = media.black(g),
      iChannel3 = media.black(g),
      shadertoy_face = 2,
    },
    color = targets["Cube A"]:mip(0):layer(2),
    fragment = "cube_a.frag",
  })
  g:render("Cube A/3", {
    bind = {
      iChannel0 = media.black(g),
      iChannel1 = media.black(g),
      iChannel2 = media.black(g),
      iChannel3 = media.black(g),
      shadertoy_face = 3,
    },
    color = targets["Cube A"]:mip(0):layer(3),
    fragment = "cube_a.frag",
  })
  g:render("Cube A/4", {
    bind = {
      iChannel0 = media.black(g),
      iChannel1 = media.black(g),
      iChannel2 = media.black(g),
      iChannel3 = media.black(g),
      shadertoy_face = 4,
    },
    color = targets["Cube A"]:mip(0):layer(4),
    fragment = "cube_a.frag",
  })
  g:render("Cube A/5", {
    bind = {
      iChannel0 = media.black(g),
      iChannel1 = media.black(g),
      iChannel2 = media.black(g),
      iChannel3 = media.black(g),
      shadertoy_face = 5,
    },
    color = targets["Cube A"]:mip(0):layer(5),
    fragment = "cube_a.frag",
  })
  channels["Cube A"] = media.finished(g, "Cube A", targets["Cube A"])
  g:render("Image", {
    bind = {
      iChannel0 = channels["Buffer A"]:mip(0):sampled { filter = "nearest", wrap = "clamp" },
      iChannel1 = channels["iChannel1 with mips"]:sampled { filter = "linear", wrap = "repeat" },
      iChannel2 = channels["Cube A"]:mip(0):sampled { filter = "nearest", wrap = "clamp" },
      iChannel3 = channels.keyboard:mip(0):sampled { filter = "nearest", wrap = "clamp" },
      iDate = date,
      iMouse = mouse,
    },
    color = targets.Image:mip(0),
    fragment = "image.frag",
  })
  return media.upright(g, targets.Image)
end

return weft.graph {
  name = "toy",
  params = { mouse = { default = { 0, 0, 0, 0 } } },
  build = function(g, p)
    g:output("color", effect(g, p, {}), { space = "raw" })
  end,
}, effect
