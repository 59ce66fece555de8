-- A deferred renderer: a G-buffer, three shadow cascades, SSAO, image-based light, TAA, a lens and a film.
--
--     weft view graphs/deferred
--     weft run graphs/deferred --frames 16 --in scene=model.glb --in sky=panorama.exr --out out/model.png
local fx = require "weft.fx"
local stage = require "stage"
local weft = require "weft"

return weft.graph {
  params = {
    sun_height = { default = 24, min = 2, max = 89 },
    sun_heading = { default = 98, min = -180, max = 180 },
    turn = { default = 0, min = -2, max = 2 },
    blur = { default = 1, min = 0, max = 3 },
    shutter = { default = 0, min = 0, max = 1 },
    shadow_size = { default = 2048, choices = { 512, 1024, 2048, 4096 } },
    curve = { default = "aces", choices = { "aces", "agx", "reinhard", "bt2390" } },
    occlusion = true,
    bloom = true,
  },
  thermal = {
    fair = { scale = 0.75, params = { blur = 0 } },
    serious = { scale = 0.5, params = { shadow_size = 1024, occlusion = false } },
    critical = { fps = 30, params = { shadow_size = 512, bloom = false } },
  },
  build = function(g, p)
    local camera, sun, draws = stage(g, p)
    local sky = g:input("sky", { optional = true })
      or g:filter(
        "daylight",
        { shader = "daylight.glsl", size = { 512, 256 }, bind = { sun = sun }, once = true }
      )
    local baked = fx.environment(g, sky)

    local depth, albedo = g:image("depth", { format = "d32f" }), g:image("albedo", { format = "srgba8" })
    local normal, emission = g:image "normal", g:image "emission"
    local velocity = g:image("velocity", { format = "rg16f" })
    local solid = draws { "opaque", "mask" }
    g:render("gbuffer", {
      vertex = "mesh.vert",
      fragment = "gbuffer.frag",
      color = { albedo, normal, emission, velocity },
      depth = depth,
      draws = solid,
      bind = { camera = camera },
    })
    local open = p.occlusion and fx.ssao(g, depth, { camera = camera, radius = 0.9 })
      or g:image("open", { size = { 1, 1 }, clear = 1 })
    local shadows = { camera = camera, draws = solid, light = sun, distance = 40, resolution = p.shadow_size }
    local lit = fx.shadows(g, depth, shadows)

    local function lighting(bind)
      bind.camera, bind.sun = camera, sun
      bind.specular, bind.diffuse, bind.response = baked.specular, baked.diffuse, baked.response
      return bind
    end
    local seen = { depth = depth, albedo = albedo, normal = normal, emission = emission }
    seen.open, seen.lit, seen.sky = open, lit, sky
    local color = g:filter("light", { shader = "light.glsl", bind = lighting(seen) })
    g:render("glass", {
      vertex = "mesh.vert",
      fragment = "glass.frag",
      color = color,
      depth = depth,
      depth_write = false,
      blend = "over",
      draws = draws "blend",
      bind = lighting {},
    })

    local motion = { camera = camera, depth = depth, velocity = velocity }
    color = fx.taa(g, color, motion)
    if p.blur > 0 then
      local radius = math.min(p.blur * g.size.height / 140, 64)
      color = fx.depth_of_field(g, color, { camera = camera, depth = depth, radius = radius })
    end
    motion.shutter = p.shutter
    color = p.shutter > 0 and fx.motion_blur(g, color, motion) or color
    color = fx.exposure(g, color, { key = 0.2 })
    color = p.bloom and fx.bloom(g, color, { threshold = 1.2, intensity = 0.35 }) or color
    g:output("color", fx.tonemap(g, color, { curve = p.curve }))
  end,
}
