-- What a model's graph makes of its parameters: the pose, the camera, the lights and the background.
local weft = require "weft"

local stage = {}

local FOV, MARGIN = 0.5, 1.06

-- The unit vector toward the key light, and its lux.
local KEY, KEY_LUX = { -1 / 3, 2 / 3, 2 / 3 }, 1.1

-- A file's lights are dimmed to the second of these if they cast more lux than the first on the model.
local GLARING_LUX, METERED_LUX = 30, 3

-- A model over this many of its radii from the origin is drawn at the origin, where floats are finest.
local FAR_RADII = 100

local BACKGROUNDS = {
  grey = { 0.12, 0.12, 0.12, 1 },
  black = { 0, 0, 0, 1 },
  white = { 1, 1, 1, 1 },
  none = { 0, 0, 0, 0 },
}

-- As WeftLight of "weft/material.glsl".
local LIGHT = "vec3 position; float range; vec3 direction; bool directional; vec3 intensity; vec2 cone;"
local NO_CONE = { -2, -3 }

---@alias weft.import.Bounds { min: weft.Vector, max: weft.Vector }

---@class weft.import.Stage
---@field animation? integer
---@field duration? number seconds: of one turn, or else of the animation
---@field transform? weft.Matrix which brings a far model to the origin
---@field bounds weft.import.Bounds of all of the animation, after that
---@field camera weft.LiveCamera
---@field has_key boolean whether the key light is on
---@field key weft.Vector toward the key light
---@field key_view weft.Matrix of its shadow map
---@field lights weft.Buffer the key light, and then the file's
---@field background? number[] nil for the sky

---@param g weft.Builder
---@param list { name: string }[]
---@param choice string|integer a name, or a number from 1
---@param noun string
---@return integer? number none if the model has been replaced by one that lacks it, which is a warning
local function find(g, list, choice, noun)
  for index, item in ipairs(list) do
    if choice == item.name then
      return index
    end
  end
  local number = math.tointeger(tonumber(choice))
  if list[number] then
    return number
  end
  g:warn("bad-value", ('this model has no %s "%s"'):format(noun, choice))
  return nil
end

---@param g weft.Builder
---@param choice string|integer
---@param model weft.Mesh
---@return integer?
local function animation_of(g, choice, model)
  if choice == "auto" then
    return model.animations[1] and 1
  end
  return choice ~= "none" and find(g, model.animations, choice, "animation") or nil
end

---@param a weft.Vector
---@param b weft.Vector
---@return number
local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
end

---@param bounds weft.import.Bounds
---@return { centre: weft.Vector, radius: number }
local function sphere_around(bounds)
  local low, high = bounds.min, bounds.max
  local radius = distance(low, high) / 2
  return {
    centre = { (low[1] + high[1]) / 2, (low[2] + high[2]) / 2, (low[3] + high[3]) / 2 },
    radius = radius > 0 and radius or 1,
  }
end

---@param point weft.Vector
---@param origin weft.Vector
---@return weft.Vector
local function less(point, origin)
  return { point[1] - origin[1], point[2] - origin[2], point[3] - origin[3] }
end

---Copies of cameras or lights, with one field changed, whether or not that is a function of the frame.
---@param list table[]
---@param field string
---@param change fun(value: number[]): number[]
---@return table[]
local function changed(list, field, change)
  local copies = {}
  for index, item in ipairs(list) do
    local copy, value = {}, item[field]
    for key, kept in pairs(item) do
      copy[key] = kept
    end
    copy[field] = type(value) ~= "function" and change(value)
      or function(frame)
        return change(value(frame))
      end
    copies[index] = copy
  end
  return copies
end

---@alias weft.import.Placed { bounds: weft.import.Bounds, cameras: table[], lights: table[] }

---@param pose weft.MeshPose
---@return weft.import.Placed
---@return weft.Matrix? transform for its draws
local function near_origin(pose)
  local m, sphere = weft.math, sphere_around(pose.bounds)
  if distance(sphere.centre, { 0, 0, 0 }) < FAR_RADII * sphere.radius then
    return pose --[[@as weft.import.Placed]]
  end
  -- Rounded to floats, it leaves the GPU an exact subtraction.
  local x, y, z = string.unpack("fff", string.pack("fff", table.unpack(sphere.centre)))
  local origin = { x, y, z }
  local placed = {
    bounds = { min = less(pose.bounds.min, origin), max = less(pose.bounds.max, origin) },
    cameras = changed(pose.cameras, "view", function(view)
      return m.multiply(view, m.translate(origin))
    end),
    lights = changed(pose.lights, "position", function(position)
      return less(position, origin)
    end),
  }
  return placed, m.translate { -x, -y, -z }
end

---@param centre weft.Vector
---@param direction weft.Vector
---@return weft.Matrix view from the centre itself, with its back to the direction
local function centred_view(centre, direction)
  local turned = weft.math.look_at({ 0, 0, 0 }, { -direction[1], -direction[2], -direction[3] })
  return weft.math.multiply(turned, weft.math.translate { -centre[1], -centre[2], -centre[3] })
end

---@param yaw number degrees, as is the next
---@param pitch number
---@return weft.Vector
local function toward_eye(yaw, pitch)
  yaw, pitch = math.rad(yaw), math.rad(pitch)
  return { math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch) }
end

---The view from as near as shows the whole box. A camera's own `frame` leaves room to see it from any side.
---@param bounds weft.import.Bounds
---@param direction weft.Vector
---@param aspect number
---@return weft.Matrix
local function closest_view(bounds, direction, aspect)
  local m, sphere = weft.math, sphere_around(bounds)
  local view = centred_view(sphere.centre, direction)
  local tangent, away = math.tan(FOV / 2) / MARGIN, MARGIN * sphere.radius
  for corner = 0, 7 do
    local at = {}
    for axis = 1, 3 do
      at[axis] = (corner >> axis - 1 & 1 == 0 and bounds.min or bounds.max)[axis]
    end
    local x, y, z = table.unpack(m.transform(view, at))
    away = math.max(away, z + math.max(math.abs(x) / aspect, math.abs(y)) / tangent)
  end
  return m.multiply(m.translate { 0, 0, -away }, view)
end

---@param g weft.Builder
---@param p table<string, any>
---@param pose weft.import.Placed
---@return weft.LiveCamera
local function camera_of(g, p, pose)
  local yaw, pitch, turn = p.yaw, p.pitch, p.turn
  local own = p.camera ~= "auto" and pose.cameras[find(g, pose.cameras, p.camera, "camera")]
  local options = { frame = pose, reverse_z = true, fov = not own and FOV or nil }
  if own then
    for key, value in pairs(own) do
      options[key] = value
    end
  elseif turn == 0 then
    options.view =
      closest_view(pose.bounds, toward_eye(yaw, pitch), g.output_size.width / g.output_size.height)
  else
    function options.eye(frame)
      return toward_eye(yaw + turn * frame.time, pitch)
    end
  end
  return g:camera(options)
end

---Exporters give real units, in which a lamp is hundreds of times as bright as white.
---@param lights weft.SceneLight[] at rest
---@param sphere { centre: weft.Vector, radius: number }
---@return number gain
local function meter(lights, sphere)
  local lux = 0
  for _, light in ipairs(lights) do
    local away = light.kind == "directional" and 1
      or math.max(distance(light.position, sphere.centre), sphere.radius)
    lux = lux + light.intensity * math.max(table.unpack(light.color)) / away ^ 2
  end
  return lux > GLARING_LUX and METERED_LUX / lux or 1
end

---@param light table one of a pose's
---@param gain number
---@param frame? weft.Frame needed if it moves
---@return table
local function light_record(light, gain, frame)
  local color, strength = light.color, gain * light.intensity
  return {
    position = type(light.position) == "function" and light.position(frame) or light.position,
    direction = type(light.direction) == "function" and light.direction(frame) or light.direction,
    range = light.range or 0,
    directional = light.kind == "directional",
    intensity = { strength * color[1], strength * color[2], strength * color[3] },
    cone = light.kind == "spot" and { math.cos(light.inner_angle), math.cos(light.outer_angle) } or NO_CONE,
  }
end

---@param g weft.Builder
---@param lights table[] a pose's
---@param gain number
---@param key_lux number
---@return weft.Buffer
local function light_buffer(g, lights, gain, key_lux)
  local key = {
    kind = "directional",
    color = { 1, 1, 1 },
    intensity = key_lux,
    position = KEY,
    direction = { -KEY[1], -KEY[2], -KEY[3] },
  }
  local function records(frame)
    local list = { light_record(key, 1) }
    for index, light in ipairs(lights) do
      list[index + 1] = light_record(light, gain, frame)
    end
    return list
  end
  local moves = false
  for _, light in ipairs(lights) do
    moves = moves or type(light.position) == "function"
  end
  return g:buffer("lights", { struct = LIGHT, count = #lights + 1, data = moves and records or records() })
end

---@param g weft.Builder
---@param p table<string, any>
---@param model weft.Mesh
---@param has_sky boolean one was given, in place of the studio
---@return weft.import.Stage
function stage.new(g, p, model, has_sky)
  local animation = animation_of(g, p.animation, model)
  local own = model:pose { animation = animation }
  local pose, transform = near_origin(own)
  local sphere = sphere_around(pose.bounds)
  local reach = MARGIN * sphere.radius
  local key_lens = weft.math.orthographic(2 * reach, 2 * reach, -reach, reach)
  local lights = p.lights ~= "none" and pose.lights or {}
  local has_key = not (has_sky or lights[1])
  local gain = p.lights == "auto" and meter(model.lights, sphere_around(own.bounds)) or 1
  local seconds = p.turn ~= 0 and 360 / math.abs(p.turn) or animation and model.animations[animation].duration
  return {
    animation = animation,
    duration = seconds and seconds > 0 and seconds or nil,
    transform = transform,
    bounds = pose.bounds,
    camera = camera_of(g, p, pose),
    has_key = has_key,
    key = KEY,
    key_view = weft.math.multiply(key_lens, centred_view(sphere.centre, KEY)),
    lights = light_buffer(g, lights, gain, has_key and KEY_LUX or 0),
    background = BACKGROUNDS[p.background == "auto" and not has_sky and "grey" or p.background],
  }
end

return stage
