local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local m = weft.math

local VERTEX = weft.glsl [[
  uniform mat4 camera;
  out vec2 uv;
  out vec3 normal;
  out vec4 tangent;
  void main() {
    uv = weft_uv;
    normal = transpose(inverse(mat3(weft_model))) * weft_normal;
    tangent = weft_tangent;
    gl_Position = camera * weft_model * vec4(weft_position, 1);
  }
]]
local FRAGMENT = "in vec2 uv; in vec3 normal; in vec4 tangent; out vec4 color; void main() { color = %s; }"
local COLOUR, FACING = "weft_material(uv).base_color", "vec4(normalize(normal), gl_FrontFacing ? 1 : -1)"

local function load(options)
  local mesh
  local warnings = weft.check(kit.graph(function(g)
    mesh = g:mesh("scene", options)
    g:output("out", g:filter("white", { shader = kit.solid }))
  end))
  return mesh, warnings
end

-- Seen along -z, so that its bounds fill the picture.
local function show(options, expression, draw, size)
  return kit.result(function(g)
    local mesh, color = g:mesh("scene", options), g:image "color"
    local low, high = mesh.bounds.min, mesh.bounds.max
    local view = m.translate { -(low[1] + high[1]) / 2, -(low[2] + high[2]) / 2, -high[3] - 1 }
    draw = draw or {}
    draw.mesh = mesh
    g:render("draw", {
      vertex = VERTEX,
      fragment = weft.glsl(FRAGMENT:format(expression)),
      color = color,
      depth = g:image("depth", { format = "d32f" }),
      draws = draw,
      bind = {
        camera = m.multiply(
          m.orthographic(high[1] - low[1], high[2] - low[2], 0, high[3] - low[3] + 2),
          view
        ),
      },
    })
    g:output("out", color)
  end, 1, { size = size or { 2, 2 } })
end

describe("the sample models", function()
  if not kit.samples then
    return pending "need the folder that WEFT_SAMPLES names"
  end

  for name, expected in pairs(json.decode(kit.read(kit.samples .. "/expected.json")).gltf) do
    it(
      "have another program's triangles and bounds, and face the way that their normals do: " .. name,
      function()
        local options = { file = kit.samples .. "/" .. name }
        local mesh, warnings = load(options)
        assert.same({ expected.triangles, {} }, { mesh.triangles, warnings })
        for axis = 1, 3 do
          assert.near(expected.min[axis], mesh.bounds.min[axis], 1e-4)
          assert.near(expected.max[axis], mesh.bounds.max[axis], 1e-4)
        end
        local pixels, agreement, covered = show(options, FACING, nil, { 32, 32 }), 0, 0
        for index = 0, 1023 do
          local _, _, z, front = pixels:at(index % 32, index // 32)
          agreement, covered = agreement + (z * front > 0 and 1 or 0), covered + math.abs(front)
        end
        assert.is_true(covered > 50 and agreement > 0.97 * covered, agreement .. " of " .. covered)
      end
    )
  end

  it("have their cameras", function()
    local file = kit.samples .. "/gltf/Cameras.gltf"
    local lens, flat = table.unpack(load({ file = file }).cameras)
    assert.near(0.7, lens.fov, 1e-6)
    assert.same({ 1, 100, 2, 2 }, { lens.aspect, lens.far, flat.width, flat.height })
    assert.same({ 0, 0, -3 }, m.transform(lens.view, { 0.5, 0.5, 0 }))
  end)
end)

describe("g:mesh", function()
  local folder

  -- Red, green, blue and a faint white, from the top left.
  before_each(function()
    folder = kit.folder()
    weft
      .pixels({
        size = { 2, 2 },
        fill = function(x, y)
          return table.unpack(
            ({ { 1, 0, 0, 1 }, { 0, 1, 0, 1 }, { 0, 0, 1, 1 }, { 1, 1, 1, 0.2 } })[2 * y + x + 1]
          )
        end,
      })
      :save(folder:file "four colours.png")
  end)

  after_each(function()
    folder:__close()
  end)

  local function square(material, node)
    folder:write(
      "square.bin",
      string.pack(("f"):rep(20), -1, 1, 0, 0, 0, -1, -1, 0, 0, 1, 1, 1, 0, 1, 0, 1, -1, 0, 1, 1)
    )
    material = material or {}
    material.pbrMetallicRoughness =
      { baseColorTexture = { index = 0 }, metallicFactor = 0.5, roughnessFactor = 0.25 }
    node = node or {}
    node.mesh = 0
    local file = folder:write(
      "square.gltf",
      json.encode {
        asset = { version = "2.0" },
        scene = 0,
        scenes = { { nodes = { 0 } } },
        nodes = { node },
        meshes = {
          { primitives = { { mode = 5, material = 0, attributes = { POSITION = 0, TEXCOORD_0 = 1 } } } },
        },
        materials = { material },
        textures = { { source = 0 } },
        images = { { uri = "four%20colours.png" } },
        buffers = { { uri = "square.bin", byteLength = 80 } },
        bufferViews = { { buffer = 0, byteLength = 80, byteStride = 20 } },
        accessors = {
          { bufferView = 0, componentType = 5126, count = 4, type = "VEC3" },
          { bufferView = 0, componentType = 5126, count = 4, type = "VEC2", byteOffset = 12 },
        },
      }
    )
    return { file = file }
  end

  local function assert_colours(pixels)
    kit.assert_pixel({ 1, 0, 0, 1 }, pixels, 0, 0, 0.01)
    kit.assert_pixel({ 0, 1, 0, 1 }, pixels, 1, 0, 0.01)
    kit.assert_pixel({ 0, 0, 1, 1 }, pixels, 0, 1, 0.01)
  end

  it("shows a glTF texture the right way up, with glTF's channels and tangents", function()
    assert_colours(show(square(), COLOUR))
    kit.assert_pixel({ 1, 0, 0, 1 }, show(square(), "tangent"), 0, 0, 1e-3)
    local glowing =
      square { emissiveFactor = { 0.5, 0, 0 }, occlusionTexture = { index = 0, strength = 0.25 } }
    local fields =
      "vec4(weft_material(uv).metallic, weft_material(uv).roughness, weft_material(uv).emissive.r, weft_material(uv).occlusion)"
    kit.assert_pixel({ 0.5, 0.25, 0.5, 0.75 }, show(glowing, fields), 1, 0, 0.01)
    kit.assert_pixel(
      { 0, 0.5, 0, 1 },
      show(square(), COLOUR, { material = { base_color = { 1, 0.5, 1 } } }),
      1,
      0,
      0.01
    )
  end)

  it("keeps the front of a mirrored node in front", function()
    local mirrored = square(nil, { scale = { -2, 1, 1 }, translation = { 5, 0, 0 } })
    assert.same({ min = { 3, -1, 0 }, max = { 7, 1, 0 } }, load(mirrored).bounds)
    kit.assert_pixel({ 0, 1, 0 }, show(mirrored, COLOUR), 0, 0, 0.01)
    kit.assert_pixel({ 0, 0, 1, 1 }, show(mirrored, FACING), 0, 0, 1e-3)
  end)

  it("treats alpha as its mode says, and draws only the modes asked for", function()
    for mode, expected in pairs { OPAQUE = { 1, 1, 1, 1 }, MASK = { 0, 0, 0, 0 }, BLEND = { 1, 1, 1, 0.2 } } do
      kit.assert_pixel(
        expected,
        show(square { alphaMode = mode }, COLOUR, { alpha = mode:lower() }),
        1,
        1,
        0.01
      )
      kit.assert_pixel(
        { mode == "BLEND" and 0 or 1 },
        show(square { alphaMode = mode }, COLOUR, { alpha = { "opaque", "mask" } }),
        0,
        0,
        0.01
      )
    end
  end)

  it("reads OBJ however it was saved", function()
    local obj =
      "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n"
    folder:write("a.mtl", "newmtl a\r\nKd 1 1 1\r\nmap_Kd C:\\work\\four colours.png\r\n")
    assert_colours(show({ file = folder:write("a.obj", obj) }, COLOUR))
    assert_colours(
      show({ file = folder:write("b é's.OBJ", "\239\187\191" .. obj:gsub("\n", "\r\n")) }, COLOUR)
    )
  end)

  it("reads FBX", function()
    local mesh = load {
      file = folder:write(
        "a.fbx",
        [[
; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *12 { a: 0,0,0,2,0,0,2,3,0,0,3,0 }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
  }
  Model: 2, "Model::square", "Mesh" { Version: 232 }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
}
]]
      ),
    }
    assert.same({ 2, { 2, 3, 0 } }, { mesh.triangles, mesh.bounds.max })
  end)

  it("has shapes of one unit that face outward", function()
    assert.same({ 12, 2 }, { load({ shape = "cube" }).triangles, load({ shape = "plane" }).triangles })
    kit.assert_pixel({ 0, 0, 1, 1 }, show({ shape = "cube" }, FACING), 0, 0)
    kit.assert_pixel({ -0.5, 0.5, math.sqrt(0.5), 1 }, show({ shape = "sphere" }, FACING), 0, 0, 0.01)
  end)

  it("warns of a missing texture, and draws without it", function()
    os.remove(folder:file "four colours.png")
    local warning = select(2, load(square()))[1]
    assert.same({ "warning", "missing-file" }, { warning.severity, warning.code })
    kit.assert_pixel({ 1, 1, 1, 1 }, show(square(), COLOUR), 0, 0)
  end)

  it("refuses a model that is missing, broken or lies about its size", function()
    local text = kit.read(square().file)
    local function code(name, contents)
      return select(2, load { file = contents and folder:write(name, contents) or name })[1].code
    end
    assert.equal("missing-file", code "none.glb")
    assert.equal("bad-file", code("empty.obj", ""))
    assert.equal("bad-file", code("cut.gltf", text:sub(1, 200)))
    assert.equal("bad-file", code("noise.glb", "glTF\2\0\0\0" .. ("\255"):rep(99)))
    assert.is_true(
      ({ ["bad-file"] = true, limit = true })[code("huge.gltf", text:gsub('"count":4', '"count":2000000000'))]
    )
  end)
end)
