local derive = require "weft.base.derive"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local wmath = require "weft.media.math"

-- Each cascade reaches this many times as far as the one before.
local GROWTH = 2.2

---A light's matrix for the part of the view between two distances. It is fitted to a sphere and moves by
---whole texels, so that shadows keep still as the camera moves. Anything nearer the light is flattened onto
---its front.
---@param view weft.Matrix
---@param projection weft.Matrix
---@param light weft.Vector
---@param from number
---@param to number
---@param resolution integer
---@return weft.Matrix
local function fit(view, projection, light, from, to, resolution)
  local middle = (from + to) / 2
  local radius = 0
  local unproject = wmath.inverse(projection)
  for corner = 0, 7 do
    local depth = wmath.transform(projection, { 0, 0, corner < 4 and -from or -to })[3]
    local at = wmath.transform(unproject, { corner % 2 * 2 - 1, corner // 2 % 2 * 2 - 1, depth })
    radius = math.max(radius, math.sqrt(at[1] ^ 2 + at[2] ^ 2 + (at[3] + middle) ^ 2))
  end
  radius = 2 ^ (math.ceil(16 * math.log(radius, 2) + 0.5) / 16)
  local turn = wmath.look_at(light, { 0, 0, 0 })
  local texel = 2 * radius / resolution
  local centre = wmath.transform(wmath.multiply(turn, wmath.inverse(view)), { 0, 0, -middle })
  local shift = wmath.translate { -(centre[1] // texel) * texel, -(centre[2] // texel) * texel, -centre[3] }
  return wmath.multiply(wmath.orthographic(2 * radius, 2 * radius, -8 * radius, radius), shift, turn)
end

local check_mesh = expect.handle("a mesh from g:mesh", "weft.Mesh")

-- g:render checks the rest of each draw.
local check_draws = expect.list_of(function(draw, key, owner)
  expect.present(expect.table(draw, key, owner), owner, "mesh")
  check_mesh(draw.mesh, "the mesh of " .. key, owner)
  return draw
end)

---Whether any draw shows a part whose material cuts holes, which only a fragment shader can leave out.
---@param draws weft.Draw[]
---@return boolean
local function has_holes(draws)
  for _, draw in ipairs(draws) do
    local modes = draw.alpha or "mask"
    for _, mode in ipairs(type(modes) == "table" and modes or { modes }) do
      if mode == "mask" and draw.mesh.masked then
        return true
      end
    end
  end
  return false
end

---Returns how much of a distant light reaches each pixel past the mesh `draws`, through cascaded shadow maps.
---@type fun(g: weft.Builder, depth: weft.Image, options: table): weft.Image
local shadows = effect.new("shadows", {
  settings = {
    draws = { check = check_draws, required = true },
    view = effect.MATRIX,
    projection = effect.MATRIX,
    light = { check = expect.varying(expect.vector), required = true },
    distance = effect.number(50, 1e-9, 1e30),
    cascades = { check = expect.integer(1, 8), default = 3 },
    resolution = { check = expect.integer(16, 16384), default = 2048 },
  },
  body = function(g, options, depth)
    local count = options.cascades
    local side = options.resolution
    local lights = {}
    local maps = g:image("maps", { size = { side, side }, format = "d32f", layers = count })
    local fragment = has_holes(options.draws) and "shadow_caster.frag" or nil
    for index = 1, count do
      lights[index] = derive(function(view, projection, light, distance)
        local to = distance / GROWTH ^ (count - index)
        return fit(view, projection, light, to / (index == 1 and 1000 or GROWTH), to, side)
      end, options.view, options.projection, options.light, options.distance)
      g:render("cascade" .. index, {
        vertex = "shadow_caster.vert",
        fragment = fragment,
        depth = maps:layer(index - 1),
        draws = options.draws,
        depth_bias = { 1, 1.5 },
        bind = { light = lights[index] },
      })
    end
    return effect.filter(g, "receive", "shadow_receiver.glsl", depth, {
      format = "r8",
      defines = { CASCADES = count },
      bind = {
        maps = maps:sampled { compare = "less_equal" },
        lights = derive(function(...)
          return { ... }
        end, table.unpack(lights)),
        unproject = derive(wmath.inverse, derive(wmath.multiply, options.projection, options.view)),
      },
    })
  end,
})

return shadows
