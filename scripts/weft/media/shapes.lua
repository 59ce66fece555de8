-- The meshes that need no file. Each is one unit across, centred on the origin.
local wmath = require "weft.media.math"

local shapes = {}

local SPHERE_ROWS = 32

---Gives a point, its normal, and the direction in which u grows. From the front, v runs down.
---@alias weft.Surface fun(u: number, v: number): number[], number[], number[]

---@param streams table<string, string>
---@param vertex_count integer
---@param bounds number[]
---@return weft.Scene
local function scene_of(streams, vertex_count, bounds)
  local part = {
    first = 0,
    count = #streams.indices // 4,
    first_vertex = 0,
    vertex_count = vertex_count,
    topology = "triangles",
    material = 0,
    node = 0,
    model = wmath.identity(),
    bounds = bounds,
  }
  local material = {
    name = "",
    alpha = "opaque",
    double_sided = false,
    unlit = false,
    factors = { metallic = 0, roughness = 0.5 },
    textures = {},
  }
  return {
    streams = streams,
    influences = 0,
    morph_floats = 9,
    parts = { part },
    nodes = { { name = "", translation = { 0, 0, 0 }, rotation = { 0, 0, 0, 1 }, scale = { 1, 1, 1 } } },
    skins = {},
    animations = {},
    materials = { material },
    cameras = {},
    lights = {},
    bounds = bounds,
    variants = {},
    pictures = {},
    warnings = {},
  }
end

---@param surfaces weft.Surface[]
---@param columns integer
---@param rows integer
---@param height number
---@return weft.Scene
local function tessellate(surfaces, columns, rows, height)
  local streams = { position = {}, normal = {}, tangent = {}, uv = {}, indices = {} }
  local count = 0
  for _, surface in ipairs(surfaces) do
    for at = 0, (columns + 1) * (rows + 1) - 1 do
      local u = at % (columns + 1) / columns
      local v = at // (columns + 1) / rows
      local position, normal, tangent = surface(u, v)
      tangent[4] = 1
      for name, values in pairs {
        position = position,
        normal = normal,
        tangent = tangent,
        uv = { u, v },
      } do
        table.insert(streams[name], string.pack(("f"):rep(#values), table.unpack(values)))
      end
      local below = count + columns + 1
      streams.indices[#streams.indices + 1] = u < 1
          and v < 1
          and string.pack("I4I4I4I4I4I4", count, below, below + 1, count, below + 1, count + 1)
        or nil
      count = count + 1
    end
  end
  local joined = {}
  for name, pieces in pairs(streams) do
    joined[name] = table.concat(pieces)
  end
  return scene_of(joined, count, { -0.5, -height / 2, -0.5, 0.5, height / 2, 0.5 })
end

---@param normal number[]
---@param right number[]
---@param down number[]
---@param out number how far it lies from the origin
---@return weft.Surface
local function square(normal, right, down, out)
  return function(u, v)
    local point = {}
    for axis = 1, 3 do
      point[axis] = out * normal[axis] + (u - 0.5) * right[axis] + (v - 0.5) * down[axis]
    end
    return point, normal, { table.unpack(right) }
  end
end

---It faces up.
---@return weft.Scene
function shapes.plane()
  return tessellate({ square({ 0, 1, 0 }, { 1, 0, 0 }, { 0, 0, 1 }, 0) }, 1, 1, 0)
end

---@return weft.Scene
function shapes.cube()
  local faces = {}
  for side = -1, 1, 2 do
    table.insert(faces, square({ side, 0, 0 }, { 0, 0, -side }, { 0, -1, 0 }, 0.5))
    table.insert(faces, square({ 0, side, 0 }, { 1, 0, 0 }, { 0, 0, side }, 0.5))
    table.insert(faces, square({ 0, 0, side }, { side, 0, 0 }, { 0, -1, 0 }, 0.5))
  end
  return tessellate(faces, 1, 1, 1)
end

---@return weft.Scene
function shapes.sphere()
  local function surface(u, v)
    local around = 2 * math.pi * u
    local ring = math.sin(math.pi * v)
    local x = ring * math.sin(around)
    local y = math.cos(math.pi * v)
    local z = ring * math.cos(around)
    return { x / 2, y / 2, z / 2 }, { x, y, z }, { math.cos(around), 0, -math.sin(around) }
  end
  return tessellate({ surface }, 2 * SPHERE_ROWS, SPHERE_ROWS, 1)
end

return shapes
