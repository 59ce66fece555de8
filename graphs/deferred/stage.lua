-- What is drawn, and from where: a colonnade of the built-in shapes, or the input "scene" on the same floor.
local m = require("weft").math

local STONE = { base_color = { 0.62, 0.56, 0.48 }, roughness = 0.8 }
local FLOOR = { base_color = { 0.3, 0.28, 0.26 }, roughness = 0.55 }
local EYE, TARGET, MODEL_SIZE = { 4.6, 2.3, 7.6 }, { -0.3, 1.15, 0 }, 4.4

-- Place, width and material.
local BALLS = {
  { { 0, 1.5, 0 }, 2, { base_color = { 1, 0.72, 0.3 }, metallic = 1, roughness = 0.22 } },
  { { -2.3, 0.6, 1.9 }, 1.2, { base_color = { 0.7, 0.04, 0.03 }, roughness = 0.15 } },
  { { 2.5, 0.5, 0.9 }, 1, { base_color = { 0.9, 0.92, 0.95 }, metallic = 1, roughness = 0.08 } },
  { { 0.3, 0.35, 2.9 }, 0.7, { base_color = { 0.02, 0.25, 0.45 }, roughness = 0.35 } },
  { { 1.75, 0.14, 2.5 }, 0.28, { base_color = { 0, 0, 0 }, emissive = { 30, 11, 3 } } },
  { { 3.3, 0.3, 1.7 }, 0.6, { base_color = { 0.85, 0.85, 0.8 }, roughness = 0.9 } },
}

local function build_colonnade(g, add)
  local cube, sphere = g:mesh("cube", { shape = "cube" }), g:mesh("sphere", { shape = "sphere" })
  add(cube, { 0, 0.125, 0 }, { 2.8, 0.25, 2.8 }, STONE)
  add(cube, { 0, 0.375, 0 }, { 2, 0.25, 2 }, STONE)
  for _, ball in ipairs(BALLS) do
    add(sphere, table.unpack(ball))
  end
  for x = -14, 7, 3 do
    add(cube, { x, 0.15, -4.5 }, { 1.1, 0.3, 1.1 }, STONE)
    add(cube, { x, 2, -4.5 }, { 0.7, 3.4, 0.7 }, STONE)
    add(cube, { x, 3.8, -4.5 }, { 1.05, 0.2, 1.05 }, STONE)
  end
  add(cube, { -3.5, 4.2, -4.5 }, { 23, 0.6, 0.9 }, STONE)
end

-- Scaled to the stage, and stood on its floor.
local function place_model(scene, add)
  local low, high = scene.bounds.min, scene.bounds.max
  local scale = MODEL_SIZE / math.max(high[1] - low[1], 1.25 * (high[2] - low[2]), high[3] - low[3], 1e-20)
  local foot = { -scale * (low[1] + high[1]) / 2, 0.01 - scale * low[2], -scale * (low[3] + high[3]) / 2 }
  add(scene, foot, scale)
end

-- Returns the camera, the way to the sun, and a function that gives the draws of some alpha modes.
return function(g, p)
  local things, scene = {}, g:mesh("scene", { optional = true })
  local function add(mesh, place, size, material)
    table.insert(things, { mesh, m.multiply(m.translate(place), m.scale(size)), material })
  end
  add(g:mesh("floor", { shape = "plane" }), { 0, 0, 0 }, 600, FLOOR)
  if scene then
    place_model(scene, add)
  else
    build_colonnade(g, add)
  end
  local function draws(alpha)
    local list = {}
    for index, thing in ipairs(things) do
      local mesh, transform, material = table.unpack(thing)
      list[index] = { mesh = mesh, transform = transform, material = material, alpha = alpha }
      list[index].animation = mesh.animations[1] and 1
    end
    return list
  end

  local height, heading, turn = math.rad(p.sun_height), math.rad(p.sun_heading), p.turn
  local function eye(frame)
    return m.transform(m.rotate({ 0, 1, 0 }, turn * frame.time), EYE)
  end
  local camera = g:camera { eye = eye, target = TARGET, fov = 0.6, jitter = true, reverse_z = true }
  local sun = { math.cos(height) * math.sin(heading), math.sin(height), math.cos(height) * math.cos(heading) }
  return camera, sun, draws
end
