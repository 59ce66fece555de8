local hooks = require "hooks"
local media = require "media"
local weft = require "weft"

-- It works on encoded values. `inputs` holds pictures that replace files.
local function effect(g, p, inputs)
  local chain = hooks.start(g, media.source(g, inputs, "main", {}))
  chain.textures.GAINS = g:image("texture GAINS", {
    data = media.read "GAINS.bin",
    format = "r8",
    keep = true,
    size = { 2, 1 },
  }):sampled { filter = "nearest", wrap = "clamp" }
  chain.textures.state = g:buffer("buffer state", { bytes = 32, keep = true })
  chain:enter "LUMA"
  if chain:has { "HOOKED" } then
    chain:pass("01 hook", { bind = { hook_HOOKED = "HOOKED" }, shader = "01.main.glsl" })
  end
  chain:enter "CHROMA"
  chain:enter "CHROMA_SCALED"
  chain:enter "NATIVE"
  chain:enter "MAIN"
  if chain:has { "state" } then
    chain:pass("02 hook", {
    bind = { state = "state" },
    compute = { 1, 1, 1, 1 },
    height = 1,
    save = "counted",
    shader = "02.main.glsl",
    width = 1,
  })
  end
  if chain:has { "HOOKED" } and (p.strength > 0 and 1 or 0) ~= 0 then
    chain:pass("03 hook", {
    bind = { hook_HOOKED = "HOOKED" },
    defines = { taps = p.taps },
    save = "shifted",
    shader = "03.main.glsl",
  })
  end
  chain:enter "LINEAR"
  if chain:has { "HOOKED" } then
    chain:pass("04 hook", {
    bind = { hook_HOOKED = "HOOKED" },
    shader = "04.main.glsl",
    values = { strength = p.strength },
  })
  end
  chain:enter "OUTPUT"
  if chain:has { "GAINS", "HOOKED", "counted", "shifted" } then
    chain:pass("05 hook", {
    bind = {
      GAINS = "GAINS",
      hook_HOOKED = "HOOKED",
      hook_counted = "counted",
      hook_shifted = "shifted",
    },
    raster = true,
    shader = "05.main.glsl",
  })
  end
  return chain:finish()
end

return weft.graph {
  name = "grade",
  params = {
    strength = { default = 0.5 },
    taps = { default = 2, integer = true },
  },
  build = function(g, p)
    g:output("color", effect(g, p, {}), { space = "raw" })
  end,
}, effect
