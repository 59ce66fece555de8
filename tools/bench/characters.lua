-- 100 skinned characters at 1080p, each at its own time, beside the same at rest.
--
--     lua5.4 tools/bench/characters.lua [MODEL [PICTURE]]
--
-- It plays the model's first animation. With no MODEL, or "-", it makes a character of its own. With a
-- PICTURE it saves one frame there, and times nothing. At rest, all 100 share one pose.
local fx = require "weft.fx"
local race = require "tools.bench.race"
local weft = require "weft"
local write_character = require "tools.bench.character"

local m = weft.math
local SIDE, SPACING, LIGHT = 10, 1.1, { 0.5, 0.8, 0.4 }

local VERTEX = weft.glsl [[
  #include "weft/camera.glsl"
  uniform WeftCamera camera;
  out vec3 normal;
  out vec2 uv;
  #if VELOCITY
  out vec3 place, previous_place;
  #endif
  void main() {
    normal = mat3(weft_model) * weft_normal;
    uv = weft_uv;
    gl_Position = camera.view_projection * vec4(WEFT_PLACE, 1);
  #if VELOCITY
    place = WEFT_PLACE;
    previous_place = WEFT_PREVIOUS_PLACE;
  #endif
  }
]]

local FRAGMENT = weft.glsl [[
  #include "weft/camera.glsl"
  uniform vec3 light;
  in vec3 normal;
  in vec2 uv;
  out vec4 color;
  #if VELOCITY
  uniform WeftCamera camera;
  in vec3 place, previous_place;
  out vec2 velocity;
  #endif
  void main() {
    color = weft_material(uv).base_color * (0.1 + 0.8 * max(dot(normalize(normal), normalize(light)), 0.0));
  #if VELOCITY
    velocity = camera_velocity(camera, place, previous_place);
  #endif
  }
]]

-- Everything that is drawn reaches this pass, and only one pixel of it is downloaded.
local COMBINE = weft.glsl [[
  uniform sampler2D color, shadows, velocity;
  vec4 shade(vec2 uv) {
    vec3 lit = texture(color, uv).rgb * (0.3 + 0.7 * texture(shadows, uv).r);
    return vec4(lit + vec3(abs(texture(velocity, uv).xy), 0), 1);
  }
]]
local CORNER = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, uv); }"

-- Each is one unit along its longest side, and stands on the floor.
local function crowd_of(mesh, is_animated)
  local least, greatest, draws = mesh.bounds.min, mesh.bounds.max, {}
  local duration = assert(mesh.animations[1], "the model has no animation").duration
  local size = math.max(greatest[1] - least[1], greatest[2] - least[2], greatest[3] - least[3])
  local centred = m.translate { -(least[1] + greatest[1]) / 2, -least[2], -(least[3] + greatest[3]) / 2 }
  for index = 0, SIDE * SIDE - 1 do
    local place = { SPACING * (index % SIDE - (SIDE - 1) / 2), 0, SPACING * (index // SIDE - (SIDE - 1) / 2) }
    local function time(frame)
      return (frame.time + duration * index * 0.618) % duration
    end
    draws[index + 1] = {
      mesh = mesh,
      transform = m.multiply(m.translate(place), m.scale(1 / size), centred),
      animation = is_animated and 1 or nil,
      time = is_animated and time or nil,
    }
  end
  return draws
end

local path, picture, triangles = arg[1] ~= "-" and arg[1] or nil, arg[2], nil

local graph = weft.graph {
  size = { 1920, 1080 },
  params = { animated = true, shadows = true, velocity = true },
  build = function(g, p)
    local mesh = g:mesh("character", { file = path })
    local draws = crowd_of(mesh, p.animated)
    local camera = g:camera { eye = { 0, 6, 11 }, target = { 0, 0, 1 }, fov = 0.7, near = 0.5, far = 40 }
    local color, depth = g:image "color", g:image("depth", { format = "d32f" })
    local velocity =
      g:image("velocity", { format = "rg16f", clear = 0, size = not p.velocity and { 1, 1 } or nil })
    table.insert(
      draws,
      { mesh = g:mesh("floor", { shape = "plane" }), transform = m.scale(SIDE * SPACING + 2) }
    )
    g:render("draw", {
      vertex = VERTEX,
      fragment = FRAGMENT,
      defines = { VELOCITY = p.velocity and 1 or 0 },
      color = { color, p.velocity and velocity or nil },
      depth = depth,
      draws = draws,
      bind = { camera = camera, light = LIGHT },
    })
    local shadows = p.shadows
        and fx.shadows(g, depth, { draws = draws, camera = camera, light = LIGHT, distance = 25 })
      or g:image("unshadowed", { size = { 1, 1 }, clear = 1 })
    local bind = { color = color, shadows = shadows, velocity = velocity }
    local combined = g:filter("combine", { shader = COMBINE, bind = bind })
    g:output(
      "color",
      picture and combined
        or g:filter("corner", { shader = CORNER, bind = { s = combined }, size = { 1, 1 } })
    )
    triangles = mesh.triangles
  end,
}

local function report(label, shadows, velocity)
  local animated, at_rest = race(graph, {
    { params = { animated = true, shadows = shadows, velocity = velocity } },
    { params = { animated = false, shadows = shadows, velocity = velocity } },
  })
  print(("%-28s %8.3f ms animated, %8.3f ms at rest"):format(label, animated, at_rest))
end

local temporary = not path and os.tmpname()
if temporary then
  path = temporary .. ".glb"
  write_character(path)
end

if picture then
  local run <close> = weft.run(graph)
  run:step(2)
  run:read("color"):save(picture)
else
  report("No shadows", false, false)
  report("Three cascades", true, false)
  report("Three cascades and velocity", true, true)
  print(("%d characters of %d triangles, at 1920x1080"):format(SIDE * SIDE, triangles))
end

if temporary then
  os.remove(temporary)
  os.remove(path)
end
