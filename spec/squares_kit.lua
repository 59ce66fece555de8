-- What the specs of mesh draws share: glTF files made of squares, and a pass that draws them flat.
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local squares = {}

-- A square from 0 to 1 as a strip, with v running down; its second coordinates are the first with u mirrored.
local VERTICES = string.pack(
  ("f"):rep(28),
  table.unpack { 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 1 }
)

-- Each of `list` is a node with a `material`, from 1, and perhaps a `mode`. `rest` has the file's other lists.
function squares.write(folder, list, rest)
  local file = {
    asset = { version = "2.0" },
    scenes = { { nodes = {} } },
    nodes = {},
    meshes = {},
    buffers = { { uri = "square.bin", byteLength = #VERTICES } },
    bufferViews = { { buffer = 0, byteLength = #VERTICES, byteStride = 28 } },
    accessors = {
      {
        bufferView = 0,
        componentType = 5126,
        count = 4,
        type = "VEC3",
        min = { 0, 0, 0 },
        max = { 1, 1, 0 },
      },
      { bufferView = 0, componentType = 5126, count = 4, type = "VEC2", byteOffset = 12 },
      { bufferView = 0, componentType = 5126, count = 4, type = "VEC2", byteOffset = 20 },
    },
  }
  local meshes = {}
  for index, square in ipairs(list) do
    local key = ("%s %s %s"):format(square.material, square.mode, square.extensions)
    if not meshes[key] then
      local primitive =
        { mode = square.mode or 5, material = square.material - 1, extensions = square.extensions }
      primitive.attributes = { POSITION = 0, TEXCOORD_0 = 1, TEXCOORD_1 = 2 }
      meshes[key] = #file.meshes
      table.insert(file.meshes, { primitives = { primitive } })
    end
    file.nodes[index] = { mesh = meshes[key], translation = square.at, scale = square.scale }
    file.scenes[1].nodes[index] = index - 1
  end
  for key, value in pairs(rest) do
    file[key] = value
  end
  folder:write("square.bin", VERTICES)
  return folder:write(rest.name or "squares.gltf", json.encode(file))
end

-- An 8-bit picture with these bytes, which no colour space touches.
function squares.picture(folder, name, width, height, bytes)
  local header = string.pack("<BBBI2I2BI2I2I2I2BB", 0, 0, 2, 0, 0, 0, 0, 0, width, height, 32, 0x28)
  folder:write(name, header .. bytes:gsub("(.)(.)(.)(.)", "%3%2%1%4"))
  return { uri = name }
end

-- One unit of the world is one pixel, from the bottom left. The eye is at z = 10.
squares.VERTEX = weft.glsl [[
  out vec2 uv;
  void main() {
    vec3 place = (weft_model * vec4(weft_position, 1)).xyz;
    uv = weft_uv;
    gl_Position = vec4(2.0 * place.xy / vec2(weft_size) - 1.0, 0.5 - place.z / 20.0, 1);
  }
]]

function squares.fragment(expression)
  local text = "in vec2 uv; out vec4 color; void main() { WeftMaterial m = weft_material(uv); color = %s; }"
  return weft.glsl(text:format(expression))
end

-- Declares the pass "draw", with `keys` in place of its own, and the output "out".
function squares.draw(g, draws, keys)
  local pass = { vertex = squares.VERTEX, fragment = squares.fragment "m.base_color", draws = draws }
  pass.color = g:image("color", { format = "rgba32f" })
  for key, value in pairs(keys or {}) do
    pass[key] = value
  end
  g:render("draw", pass)
  g:output("out", pass.color)
end

-- The output "out" after some frames, and the graph.
function squares.run(size, build, frames)
  local graph = kit.graph(build, { size = size })
  local run <close> = weft.run(graph)
  run:step(frames)
  return run:read "out", graph
end

return squares
