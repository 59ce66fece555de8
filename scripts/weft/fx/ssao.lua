local effect = require "weft.fx.effect"
local viewpoint = require "weft.fx.viewpoint"

---Returns the cosine-weighted share of the sky that each pixel sees past what lies within `radius` of it.
---@type fun(g: weft.Builder, depth: weft.Image, options: table): weft.Image
local ssao = effect.new("ssao", {
  settings = {
    camera = viewpoint.CAMERA,
    projection = viewpoint.MATRIX,
    radius = effect.number(0.5, 1e-9, 1e30),
    channel = effect.choice("compute", "render"),
  },
  check = function(options)
    viewpoint.check(options, "fx.ssao", "projection")
  end,
  body = function(g, options, depth)
    viewpoint.check_depth(g, options, depth, "fx.ssao")
    local bind = { unproject = viewpoint.unproject(options), radius = options.radius }
    local noisy = effect.filter(
      g,
      "horizons",
      "ssao.glsl",
      depth,
      { bind = bind, format = "rg16f", channel = options.channel }
    )
    return effect.filter(
      g,
      "smooth",
      "ssao_smooth.glsl",
      noisy,
      { format = "r16f", channel = options.channel }
    )
  end,
})

return ssao
