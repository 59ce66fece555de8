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
    local size, set = g.size, stage(g, p)
    local function jittered(frame)
      return weft.math.jitter(set.projection, frame.index, size)
    end
    local function bound(more)
      more.view, more.projection, more.sun = set.view, jittered, set.sun
      return more
    end

    local sky = g:input("sky", { optional = true })
      or g:filter(
        "daylight",
        { shader = "daylight.glsl", size = { 512, 256 }, bind = { sun = set.sun }, once = true }
      )
    local baked = fx.environment(g, sky)

    local depth, albedo, normal =
      g:image("depth", { format = "d32f" }), g:image("albedo", { format = "srgba8" }), g:image "normal"
    local emission = g:image "emission"
    g:render("gbuffer", {
      vertex = "mesh.vert",
      fragment = "gbuffer.frag",
      color = { albedo, normal, emission },
      depth = depth,
      draws = set.draws { "opaque", "mask" },
      bind = { view = set.view, projection = jittered },
    })
    local open = p.occlusion and fx.ssao(g, depth, { projection = jittered, radius = 0.9 })
      or g:image("open", { size = { 1, 1 }, clear = 1 })
    local lit = fx.shadows(g, depth, {
      draws = set.draws { "opaque", "mask" },
      view = set.view,
      projection = jittered,
      light = set.sun,
      distance = 40,
      resolution = p.shadow_size,
    })

    local color = g:filter("light", {
      shader = "light.glsl",
      bind = bound {
        depth = depth,
        albedo = albedo,
        normal = normal,
        emission = emission,
        open = open,
        lit = lit,
        sky = sky,
        specular = baked.specular,
        diffuse = baked.diffuse,
        response = baked.response,
      },
    })
    g:render("glass", {
      vertex = "mesh.vert",
      fragment = "glass.frag",
      color = color,
      depth = depth,
      depth_write = false,
      blend = "over",
      draws = set.draws "blend",
      bind = bound { specular = baked.specular, diffuse = baked.diffuse, response = baked.response },
    })

    color = fx.taa(g, color, { depth = depth, view = set.view, projection = set.projection })
    if p.blur > 0 then
      color = fx.depth_of_field(g, color, {
        depth = depth,
        projection = set.projection,
        focus = set.focus,
        radius = math.min(p.blur * size.height / 140, 64),
      })
    end
    color = fx.exposure(g, color, { key = 0.2 })
    color = p.bloom and fx.bloom(g, color, { threshold = 1.2, intensity = 0.35 }) or color
    g:output("color", fx.tonemap(g, color, { curve = p.curve }))
  end,
}
