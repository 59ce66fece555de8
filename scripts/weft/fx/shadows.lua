local camera = require "weft.media.camera"
local cascade = require "weft.fx.cascade"
local casters = require "weft.fx.casters"
local derive = require "weft.base.derive"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local viewpoint = require "weft.fx.viewpoint"
local wmath = require "weft.media.math"

local USUAL_DISTANCE = 50

---@type weft.Check
local function check_light(light, key, owner)
  expect.vector(light, key, owner)
  expect.positive(math.abs(light[1]) + math.abs(light[2]) + math.abs(light[3]), "the length of light", owner)
  return light
end

---@param fitted weft.fx.Cascade|function
---@param name string
---@return weft.fx.Matrix
local function matrix_of(fitted, name)
  if type(fitted) == "table" then
    return fitted[name]
  end
  return function(frame)
    return fitted(frame)[name]
  end
end

---@param g weft.Builder
---@param options table
---@param name string
---@param map weft.Image
---@param fitted weft.fx.Cascade|function
local function cast(g, options, name, map, fitted)
  local given = options.draws
  if given.draws[1] then
    casters.draw_meshes(g, name, given.draws, map, matrix_of(fitted, "from_world"))
  end
  local light = given.passes[1]
    and g:camera {
      view = matrix_of(fitted, "view"),
      projection = matrix_of(fitted, "projection"),
      reverse_z = false,
      orbit = false,
    }
  for index, pass in ipairs(given.passes) do
    casters.draw_pass(g, ("%s.%d"):format(name, index), pass, map, light, options.camera)
  end
end

---@param ... weft.fx.Cascade
---@return weft.Matrix[]
local function from_view(...)
  local lights = { ... }
  for index, fitted in ipairs(lights) do
    lights[index] = fitted.from_view
  end
  return lights
end

---Returns how much of a distant light reaches each pixel past the `draws`, through cascaded shadow maps.
---@type fun(g: weft.Builder, depth: weft.Image, options: table): weft.Image
local shadows = effect.new("shadows", {
  settings = {
    draws = { check = casters.check, required = true },
    camera = viewpoint.CAMERA,
    view = viewpoint.MATRIX,
    projection = viewpoint.MATRIX,
    light = { check = expect.varying(check_light), required = true },
    distance = effect.number(nil, 1e-9, 1e30),
    cascades = { check = expect.integer(1, 8), default = 3 },
    resolution = { check = expect.integer(16, 16384), default = 2048 },
  },
  check = function(options)
    viewpoint.check(options, "fx.shadows", "view", "projection")
  end,
  body = function(g, options, depth)
    viewpoint.check_depth(g, options, depth, "fx.shadows")
    if not (options.draws.draws[1] or options.draws.passes[1]) then
      return g:image("lit", { size = depth.size, format = "r8", clear = 1 })
    end
    casters.warn_of_instances(g, options.draws.draws)
    local viewer, count, side = options.camera, options.cascades, options.resolution
    local inverse_view = viewer and viewer.inverse_view or derive(wmath.inverse, options.view)
    local projection = viewer and viewer.projection or options.projection
    local distance = options.distance or viewer and camera.reach(viewer) or USUAL_DISTANCE
    local maps = g:image("maps", { size = { side, side }, format = "d32f", layers = count })
    local cascades = {}
    for index = 1, count do
      cascades[index] =
        derive(cascade.fitter(index, count, side), inverse_view, projection, options.light, distance)
      cast(g, options, "cascade" .. index, maps:layer(index - 1), cascades[index])
    end
    return effect.filter(g, "receive", "shadow_receiver.glsl", depth, {
      format = "r8",
      defines = { CASCADES = count },
      bind = {
        maps = maps:sampled { compare = "less_equal" },
        lights = derive(from_view, table.unpack(cascades)),
        unproject = viewpoint.unproject(options),
      },
    })
  end,
})

return shadows
