local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"

local LEVELS = 6 -- of roughness, from 0 to 1

---Bakes a latitude-longitude picture of the sky, once, for environment_light of "weft/lighting.glsl".
---@type fun(g: weft.Builder, sky: weft.Image, options?: table): table<string, weft.Image>
local environment = effect.new("environment", {
  settings = { size = { check = expect.integer(32, 2048), default = 128 } },
  body = function(g, options, sky)
    local levels = g:image("sky", { size = sky.size, mips = "all" })
    effect.filter(g, "copy", "environment_copy.glsl", sky, { to = levels:mip(0), once = true })
    g:blit("mips", { mips = levels, once = true })
    local function bake(name, target, roughness)
      g:compute(name, {
        shader = "environment.glsl",
        once = true,
        threads = { target.size.width, target.size.height, 6 },
        bind = { sky = levels:sampled { wrap = "repeat" }, target = target, roughness = roughness },
      })
      return target
    end
    local specular =
      g:image("specular", { size = { options.size, options.size }, cube = true, mips = LEVELS })
    for mip = 0, LEVELS - 1 do
      bake("specular" .. mip, specular:mip(mip), mip / (LEVELS - 1))
    end
    return {
      specular = specular,
      -- At full roughness, the lobe is the cosine.
      diffuse = bake("diffuse", g:image("diffuse", { size = { 16, 16 }, cube = true }), 1),
      response = g:filter(
        "response",
        { shader = "environment_response.glsl", size = { 32, 32 }, format = "rgba16f", once = true }
      ),
    }
  end,
})

return environment
