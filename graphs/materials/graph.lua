-- One material with every feature, on balls of rising roughness. Its switches are baked into a variant; in
-- `weft view` the general shader draws while that compiles.
--
--     weft run graphs/materials --set iridescence=true --out out/materials.png
local fx = require "weft.fx"
local weft = require "weft"

local SWITCHES =
  { "clearcoat", "sheen", "anisotropy", "iridescence", "subsurface", "flakes", "marble", "octaves", "lights" }
local SLIDERS = { "tint", "metallic", "bump" }

return weft.graph {
  params = {
    tint = { default = { 0.75, 0.12, 0.05 }, min = 0, max = 1 },
    metallic = { default = 0.1, min = 0, max = 1 },
    bump = { default = 0, min = 0, max = 1 },
    octaves = { default = 4, min = 1, max = 8, integer = true },
    lights = { default = 4, min = 1, max = 16, integer = true },
    clearcoat = true,
    marble = true,
    sheen = false,
    anisotropy = false,
    iridescence = false,
    subsurface = false,
    flakes = false,
    specialize = true,
  },
  thermal = { fair = { params = { octaves = 2 } }, serious = { scale = 0.5 }, critical = { fps = 30 } },
  build = function(g, p)
    local bind = {}
    for _, names in ipairs { SWITCHES, SLIDERS } do
      for _, name in ipairs(names) do
        bind[name] = p[name]
      end
    end
    local balls = g:filter("balls", {
      shader = "balls.glsl",
      bind = bind,
      reach = 0,
      specialize = p.specialize and { "bump", table.unpack(SWITCHES) } or nil,
    })
    g:output("color", fx.tonemap(g, balls))
  end,
}
