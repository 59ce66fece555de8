-- Loading a GLB, beside tinygltf's parse alone. Each figure is the median of several fresh processes.
--
--     lua5.4 tools/bench/models.lua [geometry|whole]
--
-- geometry: to a weft.Scene in Lua, from the start of the reader's process; neither side decodes pictures.
-- whole:    to the first drawn frame, less that of a model of two triangles; tinygltf decodes its pictures.
local clock = require("weft.core").clock
local gltf_kit = require "spec.gltf_kit"
local process = require "tools.bench.process"
local weft = require "weft"

local ROUNDS = tonumber(os.getenv "ROUNDS") or 9

local NOISE = weft.glsl [[
  uniform float seed;
  vec4 shade(vec2 uv) {
    vec3 grain = fract(sin(dot(vec2(weft_pixel), vec2(12.9898, 78.233)) + seed + vec3(0, 1, 2)) * 43758.5453);
    return vec4(0.45 + 0.3 * sin(40 * uv.xyx + seed) + 0.1 * grain, 1);
  }
]]

local function noisy_png(side, seed)
  local run <close> = weft.run(weft.graph {
    size = { side, side },
    build = function(g)
      g:output("out", g:filter("noise", { shader = NOISE, bind = { seed = seed } }))
    end,
  })
  local stem = os.tmpname()
  run:step()
  run:read("out"):save(stem .. ".png")
  local file <close> = assert(io.open(stem .. ".png", "rb"))
  os.remove(stem .. ".png")
  os.remove(stem)
  return file:read "a"
end

-- A rough sheet of `side` by `side` squares.
local function add_sheet(draft, side, has_tangents)
  local positions, normals, tangents, uvs, indices = {}, {}, {}, {}, {}
  for at = 0, (side + 1) * (side + 1) - 1 do
    local column, row = at % (side + 1), at // (side + 1)
    local u, v = (column + math.random() / 2) / (side + 1), (row + math.random() / 2) / (side + 1)
    local lean, below = math.random() - 0.5, at + side + 1
    positions[at + 1] = ("fff"):pack(2 * u - 1, 1 - 2 * v, math.random() / side)
    normals[at + 1] = ("fff"):pack(math.sin(lean), 0, math.cos(lean))
    tangents[at + 1] = ("ffff"):pack(math.cos(lean), 0, -math.sin(lean), 1)
    uvs[at + 1] = ("ff"):pack(u, v)
    if column < side and row < side then
      indices[#indices + 1] = ("IIIIII"):pack(at, below, below + 1, at, below + 1, at + 1)
    end
  end
  return {
    attributes = {
      POSITION = draft:accessor("VEC3", "f", table.concat(positions)),
      NORMAL = draft:accessor("VEC3", "f", table.concat(normals)),
      TANGENT = has_tangents and draft:accessor("VEC4", "f", table.concat(tangents)) or nil,
      TEXCOORD_0 = draft:accessor("VEC2", "f", table.concat(uvs)),
    },
    indices = draft:accessor("SCALAR", "I", table.concat(indices)),
  }
end

local pictures = {}

local function add_material(draft, side, roles)
  local maps = {}
  pictures[side] = pictures[side] or {}
  for index = 1, roles do
    pictures[side][index] = pictures[side][index] or noisy_png(side, index)
    maps[index] = draft:texture(pictures[side][index])
  end
  draft:add("materials", {
    pbrMetallicRoughness = { baseColorTexture = maps[1], metallicRoughnessTexture = maps[2] },
    normalTexture = maps[3],
  })
end

local function write_model(shape)
  local draft, nodes = gltf_kit.draft(), {}
  for _ = 1, shape.materials do
    add_material(draft, shape.picture_side, shape.roles)
  end
  for index = 1, shape.parts do
    local primitive = add_sheet(draft, shape.side, shape.has_tangents)
    primitive.material = index % shape.materials
    nodes[index] = draft:add("nodes", {
      mesh = draft:add("meshes", { primitives = { primitive } }),
      translation = { 0, 0, index / shape.parts / 2 },
    })
  end
  draft:add("scenes", { nodes = nodes })
  local path = os.tmpname()
  local file <close> = assert(io.open(path, "wb"))
  file:write(draft:glb())
  return path, file:seek "end"
end

local VERTEX = weft.glsl [[
  out vec2 uv;
  out vec3 shade;
  void main() {
    uv = weft_uv;
    shade = weft_normal + weft_tangent.xyz;
    gl_Position = weft_model * vec4(weft_position, 1);
  }
]]
local FRAGMENT = weft.glsl [[
  in vec2 uv;
  in vec3 shade;
  out vec4 color;
  void main() {
    WeftMaterial material = weft_material(uv);
    color = material.base_color * material.roughness * dot(material.normal, shade);
  }
]]

local function first_frame(path)
  local start = clock()
  local run <close> = weft.run(weft.graph {
    size = { 64, 64 },
    build = function(g)
      local color, draws = g:image "color", { mesh = g:mesh("scene", { file = path }) }
      g:render("draw", { vertex = VERTEX, fragment = FRAGMENT, color = color, draws = draws })
      g:output("color", color)
    end,
  })
  run:step()
  run:read "color"
  return 1000 * (clock() - start)
end

local timings = {}

function timings.geometry(path)
  local read = require "weft.media.model"
  local start = clock()
  read(path)
  return 1000 * (clock() - start)
end

function timings.whole(path, trivial)
  first_frame(trivial)
  local overhead = first_frame(trivial)
  return first_frame(path) - overhead
end

if arg[2] then
  return print(timings[arg[1]](arg[2], arg[3]))
end

local function compare(way, path, trivial)
  local own, peer = {}, {}
  for round = 1, ROUNDS do
    own[round] = tonumber(process.output("lua5.4 %s %s %s %s", arg[0], way, path, trivial))
    peer[round] = tonumber(process.output("weft-bench-parsing %s %s", way, path))
  end
  local weft_ms, peer_ms = process.median(own), process.median(peer)
  print(
    ("  %-8s  Weft %7.1f ms, tinygltf %7.1f ms: %.2f times"):format(way, weft_ms, peer_ms, weft_ms / peer_ms)
  )
end

local SHAPES = {
  { name = "1M triangles with tangents, 3 pictures of 2048", parts = 1, side = 708, has_tangents = true },
  { name = "the same with no tangents", parts = 1, side = 708 },
  { name = "the same in 100 parts", parts = 100, side = 71 },
  { name = "1M triangles with no tangents, 3 pictures of 256", parts = 1, side = 708, picture_side = 256 },
  {
    name = "10,000 parts, 1,000 pictures of 64",
    parts = 10000,
    side = 2,
    materials = 1000,
    roles = 1,
    picture_side = 64,
  },
}

local trivial = write_model { parts = 1, side = 1, materials = 1, roles = 3, picture_side = 4 }
for _, shape in ipairs(SHAPES) do
  local path, bytes =
    write_model(setmetatable(shape, { __index = { materials = 1, roles = 3, picture_side = 2048 } }))
  print(("%s (%.0f MiB)"):format(shape.name, bytes / 2 ^ 20))
  for _, way in ipairs(arg[1] and { arg[1] } or { "geometry", "whole" }) do
    compare(way, path, trivial)
  end
  os.remove(path)
end
os.remove(trivial)
