-- What a glTF file becomes. The expected values follow from the specification and its extensions.
local gltf_kit = require "spec.gltf_kit"
local json = require "dkjson"
local kit = require "spec.kit"
local model_files = require "weft.media.model_files"
local read_model = require "weft.media.model"
local sources = require "weft.base.sources"
local weft = require "weft"

local CORNERS = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }
local FORWARD = { 0, 0, 1, 0, 0, 1, 0, 0, 1 }
local HALF = math.sqrt(0.5)

local folder

setup(function()
  folder = kit.folder()
end)

teardown(function()
  local _ <close> = folder
end)

local function assert_near(expected, found, tolerance)
  found = type(found) == "string" and kit.floats(found) or found
  assert.equal(#expected, #found)
  for index, value in ipairs(expected) do
    assert.near(value, found[index], tolerance or 1e-5, "number " .. index)
  end
end

local function slice(bytes, first, count)
  return bytes:sub(4 * first + 1, 4 * (first + count))
end

-- A draft with one node, and the primitive that it shows.
local function triangle(positions, normals)
  local draft = gltf_kit.draft()
  local primitive = { attributes = { POSITION = draft:accessor("VEC3", "f", positions or CORNERS) } }
  if normals ~= false then
    primitive.attributes.NORMAL = draft:accessor("VEC3", "f", normals or FORWARD)
  end
  draft:add(
    "scenes",
    { nodes = { draft:add("nodes", { mesh = draft:add("meshes", { primitives = { primitive } }) }) } }
  )
  return draft, primitive, draft.json.nodes[1]
end

local function add_root(draft, node)
  table.insert(draft.json.scenes[1].nodes, draft:add("nodes", node))
  return #draft.json.nodes - 1
end

local function add_texture(draft, more)
  local use = more or {}
  use.index = draft:add("textures", { source = draft:add("images", { uri = "a.png" }) })
  return use
end

local function read(draft)
  return read_model(folder:write("model.glb", draft:glb()))
end

local function assert_warnings(scene, ...)
  assert.equal(select("#", ...), #scene.warnings, json.encode(scene.warnings))
  for index, words in ipairs { ... } do
    assert.matches(words, scene.warnings[index].message, 1, true)
  end
end

local function assert_refused(code, words, ...)
  local problem = kit.problem(...)
  assert.equal(code, problem.code, problem.message)
  assert.matches(words, problem.message, 1, true)
end

describe("a glTF's accessors", function()
  for letter, most in pairs { b = 127, B = 255, h = 32767, H = 65535 } do
    it(
      ("of the type %d are fractions if normalised, and else whole"):format(gltf_kit.COMPONENTS[letter]),
      function()
        local draft, primitive = triangle()
        local least = letter:find "%l" and -most - 1 or 0
        local values = { least, most, 0, 1, 100, 7 }
        primitive.attributes.TEXCOORD_0 = draft:accessor("VEC2", letter, values, true)
        primitive.attributes.TEXCOORD_1 = draft:accessor("VEC2", letter, values)
        local streams = read(draft).streams
        assert_near({ least < 0 and -1 or 0, 1, 0, 1 / most, 100 / most, 7 / most }, streams.uv, 1e-7)
        assert_near(values, streams.uv1)
      end
    )
  end

  it("may be interleaved, with an offset", function()
    local draft, primitive = triangle()
    local view = draft:view(gltf_kit.pack("h", { 9, 1, 2, 3, 9, 4, 5, 6, 9, 7, 8, 0 }), 8)
    primitive.attributes.POSITION = draft:add(
      "accessors",
      { bufferView = view, byteOffset = 2, type = "VEC3", componentType = 5122, count = 3 }
    )
    assert_near({ 1, 2, 3, 4, 5, 6, 7, 8, 0 }, read(draft).streams.position)
  end)

  it("may be sparse, with or without a buffer view, whatever they are for", function()
    local draft, primitive = triangle()
    local function sparse(kind, letter, places, values, index)
      index = index
        or draft:add("accessors", { type = kind, componentType = gltf_kit.COMPONENTS[letter], count = 3 })
      draft.json.accessors[index + 1].sparse = {
        count = #places,
        indices = { bufferView = draft:view(gltf_kit.pack("B", places)), componentType = 5121 },
        values = { bufferView = draft:view(gltf_kit.pack(letter, values)) },
      }
      return index
    end
    sparse("VEC3", "f", { 1 }, { 5, 0, 0 }, primitive.attributes.POSITION)
    primitive.indices = sparse("SCALAR", "H", { 0, 1 }, { 1, 2 })
    primitive.targets = { { POSITION = sparse("VEC3", "f", { 2 }, { 0, 0, 3 }) } }
    local sampler =
      { input = sparse("SCALAR", "f", { 1, 2 }, { 1, 4 }), output = sparse("SCALAR", "f", { 1 }, { 0.5 }) }
    draft:add(
      "animations",
      { samplers = { sampler }, channels = { { sampler = 0, target = { node = 0, path = "weights" } } } }
    )
    local scene = read(draft)
    assert_near({ 0, 0, 0, 5, 0, 0, 0, 1, 0 }, scene.streams.position)
    assert.same({ 1, 2, 0 }, kit.words(scene.streams.indices))
    assert_near({ 0, 0, 3 }, slice(scene.streams.morphs, 18, 3))
    assert_near({ 0, 1, 4 }, scene.animations[1].channels[1].times)
    assert_near({ 0, 0.5, 0 }, scene.animations[1].channels[1].values)
  end)
end)

describe("a glTF's primitives", function()
  for mode, expected in pairs {
    [0] = { "points", { 0, 1, 2, 3 } },
    { "lines", { 0, 1, 2, 3 } },
    { "lines", { 0, 1, 1, 2, 2, 3, 3, 0 } },
    { "lines", { 0, 1, 1, 2, 2, 3 } },
    { "triangles", { 0, 1, 2 } },
    { "triangles", { 0, 1, 2, 1, 3, 2 } },
    { "triangles", { 1, 2, 0, 2, 3, 0 } },
  } do
    it("are plain lists in mode " .. mode, function()
      local draft, primitive = triangle(
        { 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0 },
        { 0, 0, 1, table.unpack(FORWARD) }
      )
      primitive.mode = mode
      local scene = read(draft)
      assert.same(expected, { scene.parts[1].topology, kit.words(scene.streams.indices) })
      assert.is_false(scene.materials[1].unlit)
    end)
  end

  it("are unlit if they are lines with no normals, though triangles share their material", function()
    local draft, primitive = triangle(CORNERS, false)
    primitive.material = draft:add("materials", { name = "paint" })
    table.insert(
      draft.json.meshes[1].primitives,
      { attributes = primitive.attributes, material = 0, mode = 3 }
    )
    local scene = read(draft)
    local faces, lines =
      scene.materials[scene.parts[1].material + 1], scene.materials[scene.parts[2].material + 1]
    assert.same({ false, true, "paint" }, { faces.unlit, lines.unlit, lines.name })
  end)

  it("have flat normals if they have none, also under a morph target", function()
    local draft, primitive = triangle({ 0, 0, 1, table.unpack(CORNERS) }, false)
    primitive.indices = draft:accessor("SCALAR", "B", { 1, 2, 3, 1, 0, 2 })
    primitive.targets = { { POSITION = draft:accessor("VEC3", "f", { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1 }) } }
    local streams = read(draft).streams
    assert_near({ 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1, 0 }, streams.normal)
    assert_near({ 0, -HALF, HALF - 1 }, slice(streams.morphs, 3, 3))
  end)

  it("have unit normals, even where the file's has no direction", function()
    local draft = triangle({ 0, 0, 0, 0, 1, 0, 0, 0, 1 }, { 0, 3, 4, 0, 0, 0, 0 / 0, 0, 0 })
    assert_near({ 0, 0.6, 0.8, 1, 0, 0, 1, 0, 0 }, read(draft).streams.normal)
  end)

  it("get tangents from the normal map's coordinates, with two at a mirrored seam", function()
    local draft, primitive = triangle({ -1, 0, 0, table.unpack(CORNERS) }, { 0, 0, 1, table.unpack(FORWARD) })
    primitive.indices = draft:accessor("SCALAR", "B", { 1, 2, 3, 0, 1, 3 })
    primitive.attributes.TEXCOORD_0 = draft:accessor("VEC2", "f", { 0, 0, 0, 1, 0, 2, 1, 1 })
    primitive.attributes.TEXCOORD_1 = draft:accessor("VEC2", "f", { 1, 1, 0, 1, 1, 1, 0, 0 })
    primitive.material = draft:add("materials", { normalTexture = add_texture(draft, { texCoord = 1 }) })
    local streams = read(draft).streams
    for corner, vertex in ipairs(kit.words(streams.indices)) do
      local side = corner <= 3 and 1 or -1
      assert_near({ side, 0, 0, side }, slice(streams.tangent, 4 * vertex, 4))
    end
  end)

  it("weigh each face's tangent by its angle, whether or not they have indices", function()
    local draft, primitive =
      triangle({ 0, 0, 0, 0, 1, 0, -1, 1, 0, table.unpack(CORNERS) }, gltf_kit.pack("f", FORWARD):rep(2))
    primitive.attributes.TEXCOORD_0 = draft:accessor("VEC2", "f", { 0, 0, 1, 0, 1, -1, 0, 0, 1, 0, 0, -1 })
    primitive.material = draft:add("materials", { normalTexture = add_texture(draft) })
    -- At the origin, u grows along y for 45 degrees, and along x for 90.
    assert_near({ 2 / math.sqrt(5), 1 / math.sqrt(5), 0, 1 }, slice(read(draft).streams.tangent, 0, 4), 1e-3)
  end)

  it("have colours with alpha, which are white where only another has any", function()
    local draft, primitive = triangle()
    assert.is_nil(read(draft).streams.color)
    local color = draft:accessor("VEC3", "B", { 255, 0, 51, 0, 0, 0, 0, 0, 0 }, true)
    table.insert(
      draft.json.meshes[1].primitives,
      { attributes = { POSITION = primitive.attributes.POSITION, COLOR_0 = color } }
    )
    assert_near({ 1, 1, 1, 1, 1, 0, 0.2, 1 }, slice(read(draft).streams.color, 8, 8))
  end)

  it("keep only the vertices that they use", function()
    local draft, primitive = triangle(
      { 99, 99, 99, table.unpack(CORNERS) },
      { 0, 0, 1, table.unpack(FORWARD) }
    )
    primitive.indices = draft:accessor("SCALAR", "I", { 3, 1, 2 })
    local scene = read(draft)
    assert.same({ { 0, 0, 0, 1, 1, 0 }, { 2, 0, 1 } }, { scene.bounds, kit.words(scene.streams.indices) })
  end)

  it("fit higher sets of coordinates into the two that there are", function()
    local draft, primitive = triangle()
    for set = 0, 3 do
      primitive.attributes["TEXCOORD_" .. set] = draft:accessor("VEC2", "f", ("f"):pack(set):rep(6))
    end
    primitive.material = draft:add("materials", {
      normalTexture = add_texture(draft, { texCoord = 3 }),
      occlusionTexture = add_texture(draft, { texCoord = 1 }),
      emissiveTexture = add_texture(draft, { texCoord = 2 }),
    })
    local scene = read(draft)
    local textures = scene.materials[1].textures
    assert.same({ 0, 1 }, { textures.normal.uv, textures.occlusion.uv, textures.emissive })
    assert.same({ 3, 1 }, { kit.floats(scene.streams.uv)[1], kit.floats(scene.streams.uv1)[1] })
    assert_warnings(scene, "emissive texture", "TEXCOORD_0", "TEXCOORD_2")
  end)
end)

describe("a glTF's nodes", function()
  it("come after their parents, and share vertices, with a mirrored one's triangles turned over", function()
    local draft, _, node = triangle()
    node.scale = { -1, 1, 1 }
    local parent = draft:add(
      "nodes",
      { mesh = 0, children = { 0 }, translation = { 5, 0, 0 }, rotation = { 0, 0, HALF, HALF } }
    )
    draft.json.scenes[1].nodes = { parent }
    local scene = read(draft)
    assert.same({ 0, 0 }, { scene.nodes[2].parent, scene.parts[2].first_vertex })
    assert.same({ 0, 1, 2, 2, 1, 0 }, kit.words(scene.streams.indices))
    assert_near({ 4, -1, 0, 5, 1, 0 }, scene.bounds)
  end)

  it("are the default scene's, or all of them if there are no scenes", function()
    local draft = triangle()
    draft.json.scene =
      draft:add("scenes", { nodes = { draft:add("nodes", { mesh = 0, translation = { 2, 0, 0 } }) } })
    assert.same({ 2, 0, 0, 3, 1, 0 }, read(draft).bounds)
    assert_warnings(read(draft), "2 scenes")
    draft.json.scene, draft.json.scenes = nil, nil
    assert.same({ 0, 0, 0, 3, 1, 0 }, read(draft).bounds)
  end)

  it("may be instanced, or hidden", function()
    local draft, _, node = triangle()
    local attributes = {
      TRANSLATION = draft:accessor("VEC3", "f", { 0, 0, 0, 3, 0, 0 }),
      ROTATION = draft:accessor("VEC4", "b", { 0, 0, 0, 127, 0, 0, 127, 0 }, true),
    }
    node.scale, node.extensions = { 2, 2, 2 }, { EXT_mesh_gpu_instancing = { attributes = attributes } }
    add_root(draft, {
      children = { draft:add("nodes", { mesh = 0 }) },
      extensions = { KHR_node_visibility = { visible = false } },
    })
    local scene = read(draft)
    assert.same({ 2, 3 }, { #scene.parts, scene.parts[2].instance[13] })
    assert_near({ 0, -2, 0, 6, 2, 0 }, scene.bounds)
  end)

  it("place cameras, whatever their scale, and lights", function()
    local draft = triangle()
    local turned = { 0, HALF, 0, HALF }
    draft:add("cameras", { type = "perspective", name = "lens", perspective = { yfov = 0.5, znear = 0.25 } })
    draft:add(
      "cameras",
      { type = "orthographic", orthographic = { xmag = 2, ymag = 1, znear = 0, zfar = 9 } }
    )
    local spot =
      { type = "spot", color = { 1, 0.5, 0 }, intensity = 3, range = 7, spot = { innerConeAngle = 0.25 } }
    draft.json.extensions = { KHR_lights_punctual = { lights = { spot } } }
    add_root(draft, { camera = 0, translation = { 4, 0, 0 }, rotation = turned, scale = { 2, 3, 4 } })
    add_root(
      draft,
      { camera = 1, name = "rig", rotation = turned, extensions = { KHR_lights_punctual = { light = 0 } } }
    )
    local scene = read(draft)
    local near, flat, light = scene.cameras[1], scene.cameras[2], scene.lights[1]
    assert.same({ "lens", 0.5, 0.25 }, { near.name, near.fov, near.near, near.far })
    assert_near({ 0, 1, -4 }, weft.math.transform(near.view, { 0, 1, 0 }))
    assert.same({ "rig", 4, 2, 9 }, { flat.name, flat.width, flat.height, flat.far, flat.fov })
    assert.same(
      { "spot", { 1, 0.5, 0 }, 3, 7, 2 },
      { light.kind, light.color, light.intensity, light.range, light.node }
    )
    assert_near(
      { 0.25, math.pi / 4, -1, 0, 0 },
      { light.inner_angle, light.outer_angle, table.unpack(light.direction) }
    )
  end)
end)

describe("a glTF's skins, morphs and animations", function()
  it("follow eight joints a vertex, and not the mesh's own node", function()
    local draft, primitive, node = triangle()
    local attributes = primitive.attributes
    attributes.JOINTS_0 = draft:accessor("VEC4", "B", ("\0\99\0\0"):rep(3))
    attributes.JOINTS_1 = draft:accessor("VEC4", "H", ("HHHH"):pack(0, 0, 0, 1):rep(3))
    attributes.WEIGHTS_0 = draft:accessor("VEC4", "B", ("\90\0\0\0"):rep(3), true)
    attributes.WEIGHTS_1 = draft:accessor("VEC4", "B", ("\0\0\0\30"):rep(3), true)
    local joints = {
      add_root(draft, { name = "still" }),
      add_root(draft, { translation = { 0, 0, 9 } }),
      add_root(draft, { name = "idle" }),
    }
    local binds = gltf_kit.pack("f", weft.math.identity())
      .. gltf_kit.pack("f", weft.math.translate { 0, 0, -1 }):rep(2)
    node.skin =
      draft:add("skins", { joints = joints, inverseBindMatrices = draft:accessor("MAT4", "f", binds) })
    node.translation = { 50, 0, 0 }
    local scene = read(draft)
    assert.same({ 8, weft.math.identity() }, { scene.influences, scene.parts[1].model })
    assert.same({ 0, 0, 0, 0, 0, 0, 0, 1 }, kit.words(slice(scene.streams.joints, 0, 8)))
    assert_near({ 0.75, 0, 0, 0, 0, 0, 0, 0.25 }, slice(scene.streams.weights, 0, 8))
    assert_near({ 0, 0, 2, 1, 1, 2 }, scene.bounds)
    assert_near({ 0, 0, -1, 1, 1, -1 }, slice(scene.skins[1].reach, 6, 6))
    assert.is_true(kit.floats(scene.skins[1].reach)[13] > kit.floats(scene.skins[1].reach)[16])
  end)

  it("rest at the node's weights, or else the mesh's, each with vertices of its own", function()
    local draft, primitive = triangle()
    primitive.attributes.TEXCOORD_0 = draft:accessor("VEC2", "B", ("\0"):rep(6))
    primitive.targets = {
      {
        POSITION = draft:accessor("VEC3", "f", FORWARD),
        TEXCOORD_0 = draft:accessor("VEC2", "B", "\1\2\3\4\5\6"),
      },
    }
    draft.json.meshes[1].weights = { 0.5 }
    add_root(draft, { mesh = 0, weights = { -2 } })
    local scene = read(draft)
    assert.same(
      { { 0, 0, -2, 1, 1, 0.5 }, 3, 17 },
      { scene.bounds, scene.parts[2].first_vertex, scene.morph_floats }
    )
    assert_near({ 0, 0, 1, 0, 0, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0, 0, 0 }, slice(scene.streams.morphs, 17, 17))
  end)

  it("keep their keys, and can move a node that has a matrix", function()
    local draft, _, node = triangle()
    node.matrix = { 0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1 }
    local input, channels = draft:accessor("SCALAR", "f", { 0.5, 2 }), {}
    local samplers = {
      { input = input, interpolation = "STEP", output = draft:accessor("VEC3", "f", { 1, 2, 3, 4, 5, 6 }) },
      { input = input, output = draft:accessor("VEC4", "h", { 0, 0, 0, 32767, -32767, 0, 0, 0 }, true) },
      { input = input, interpolation = "CUBICSPLINE", output = draft:accessor("VEC3", "f", ("\0"):rep(72)) },
    }
    for index, path in ipairs { "translation", "rotation", "scale", "colour" } do
      channels[index] = { sampler = (index - 1) % 3, target = { node = 0, path = path } }
    end
    channels[5] = {
      sampler = 0,
      target = { path = "pointer", extensions = { KHR_animation_pointer = { pointer = "/a" } } },
    }
    draft:add("animations", { name = "Walk", samplers = samplers, channels = channels })
    local scene = read(draft)
    local walk, moved = scene.animations[1], scene.nodes[1]
    assert.same({ "Walk", 2, 3 }, { walk.name, walk.duration, #walk.channels })
    for index, interpolation in ipairs { "step", "linear", "cubic" } do
      assert.equal(interpolation, walk.channels[index].interpolation)
    end
    assert_near({ 0, 0, 0, 1, -1, 0, 0, 0 }, walk.channels[2].values)
    assert.same({ { 5, 6, 7 }, { 2, 3, 4 } }, { moved.translation, moved.scale, moved.matrix })
    assert_near({ 0, 0, HALF, HALF }, moved.rotation)
    assert_warnings(scene, "KHR_animation_pointer", '"colour"')
  end)
end)

describe("a glTF's materials", function()
  it("have the extensions' factors and textures", function()
    local draft = triangle()
    draft:add("materials", {
      alphaMode = "MASK",
      doubleSided = true,
      emissiveFactor = { 1, 0.5, 0 },
      extensions = {
        KHR_materials_emissive_strength = { emissiveStrength = 4 },
        KHR_materials_clearcoat = {
          clearcoatFactor = 1,
          clearcoatRoughnessFactor = 0.25,
          clearcoatNormalTexture = add_texture(draft, { scale = 2 }),
        },
        KHR_materials_sheen = {
          sheenColorFactor = { 0, 1, 0 },
          sheenRoughnessFactor = 0.75,
          sheenColorTexture = add_texture(draft),
        },
        KHR_materials_specular = { specularFactor = 0.125, specularColorFactor = { 2, 1, 1 } },
        KHR_materials_transmission = { transmissionFactor = 0.5 },
        KHR_materials_ior = { ior = 1.25 },
        KHR_materials_unlit = setmetatable({}, { __jsontype = "object" }),
      },
    })
    local material = read(draft).materials[1]
    for name, value in pairs {
      emissive = { 4, 2, 0 },
      clearcoat = 1,
      clearcoat_roughness = 0.25,
      clearcoat_normal_scale = 2,
      sheen_color = { 0, 1, 0 },
      sheen_roughness = 0.75,
      specular = 0.125,
      specular_color = { 2, 1, 1 },
      transmission = 0.5,
      ior = 1.25,
    } do
      assert.same(value, material.factors[name], name)
    end
    assert.same({ "mask", true, true }, { material.alpha, material.double_sided, material.unlit })
    assert.same(
      { "a.png", "a.png" },
      { material.textures.clearcoat_normal.file, material.textures.sheen_color.file }
    )
  end)

  it("take specular and glossiness before their fallback", function()
    local draft = triangle()
    draft:add("materials", {
      pbrMetallicRoughness = { baseColorFactor = { 0, 0, 0, 1 }, baseColorTexture = add_texture(draft) },
      extensions = {
        KHR_materials_pbrSpecularGlossiness = {
          diffuseFactor = { 1, 0, 0, 1 },
          specularFactor = { 0, 0.5, 0 },
        },
      },
    })
    local material = read(draft).materials[1]
    local factors = material.factors
    assert.same({ true, {} }, { material.glossy, material.textures })
    assert.same(
      { { 1, 0, 0, 1 }, { 0, 0.5, 0 }, 1 },
      { factors.base_color, factors.specular_color, factors.glossiness }
    )
  end)

  it("have samplers, transforms and variants", function()
    local draft, primitive = triangle()
    local transform = { offset = { 5, 6 }, scale = { 2, 3 }, rotation = math.pi / 2, texCoord = 1 }
    draft:add(
      "materials",
      { emissiveTexture = add_texture(draft, { extensions = { KHR_texture_transform = transform } }) }
    )
    draft.json.textures[1].sampler =
      draft:add("samplers", { wrapS = 33071, wrapT = 33648, magFilter = 9728, minFilter = 9985 })
    draft.json.extensions =
      { KHR_materials_variants = { variants = { { name = "day" }, { name = "night" } } } }
    primitive.extensions = { KHR_materials_variants = { mappings = { { material = 0, variants = { 1 } } } } }
    local scene = read(draft)
    local texture = scene.materials[1].textures.emissive
    assert.same(
      { { "clamp", "mirror" }, "nearest", "linear", "nearest", 1 },
      { texture.wrap, texture.mag, texture.min, texture.mip, texture.uv }
    )
    assert_near({ 0, -2, 3, 0, 5, 6 }, texture.transform)
    assert.same(
      { { "day", "night" }, { night = 0 }, 1 },
      { scene.variants, scene.parts[1].variants, scene.parts[1].material }
    )
  end)

  it("take a DDS before its fallback, and the fallback before Basis", function()
    local draft = triangle()
    local uses = {}
    for index, name in ipairs { "MSFT_texture_dds", "KHR_texture_basisu" } do
      uses[index] = draft:texture "fallback"
      local source = draft:add("images", { uri = "data:image/x-any;base64,bmV3ZXI=" })
      draft.json.textures[index].extensions = { [name] = { source = source } }
    end
    draft:add("materials", { normalTexture = uses[1], emissiveTexture = uses[2], occlusionTexture = uses[2] })
    local scene = read(draft)
    local paths = scene.pictures
    assert.same({ 2, "newer", "fallback" }, { #paths, kit.read(paths[1]), kit.read(paths[2]) })
    assert_warnings(scene, "KHR_texture_basisu")
    getmetatable(scene).__gc(scene)
    assert.is_nil(io.open(paths[1]))
  end)
end)

-- Other programs' encoders made these from a strip of 300 vertices, whose formulas are below.
describe("a compressed glTF", function()
  local function assert_strip(scene)
    local streams = scene.streams
    assert.equal(298 * 3, scene.parts[1].count)
    for vertex = 0, 299 do
      local x, y, z = table.unpack(kit.floats(slice(streams.position, 3 * vertex, 3)))
      local column = math.floor(8 * x + 0.5)
      local index = 2 * column + math.floor(y + 0.5)
      assert_near({ column / 8, index % 2, math.sin(column) / 4 }, { x, y, z }, 1e-3)
      assert_near(
        { math.sin(index / 50), 0, math.cos(index / 50) },
        slice(streams.normal, 3 * vertex, 3),
        5e-3
      )
      assert_near({ index / 300, 1 - index / 300, 0.5, 1 }, slice(streams.color, 4 * vertex, 4), 3e-3)
    end
  end

  for _, name in ipairs { "EXT_meshopt_compression", "KHR_meshopt_compression" } do
    it("is read in each mode and filter of " .. name, function()
      local scene = read_model(("spec/data/gltf/%s.glb"):format(name))
      assert_strip(scene)
      assert.same({ 301, 300 }, kit.words(slice(scene.streams.indices, 298 * 3, 2)))
      assert_near({ 0, 0, 0, 1, 0, 0.6, 0, 0.8 }, scene.animations[1].channels[1].values, 1e-3)
    end)
  end

  it("is read from Draco, with its skin and its morph target", function()
    local scene = read_model "spec/data/gltf/KHR_draco_mesh_compression.glb"
    assert_strip(scene)
    assert_near({ 0, 0, -0.25, 149 / 8, 3, 1.25 }, scene.bounds, 1e-3)
  end)

  for name, words in pairs { KHR_meshopt_compression = "meshopt", KHR_draco_mesh_compression = "Draco" } do
    it("is refused if its data in " .. name .. " is cut short", function()
      local whole = kit.read(("spec/data/gltf/%s.glb"):format(name))
      local cut = whole:gsub('"byteLength":(%d%d%d%d?)', function(digits)
        return '"byteLength":' .. (" "):rep(#digits - 2) .. "64"
      end)
      assert_refused("bad-file", words, read_model, folder:write("cut.glb", cut))
    end)
  end
end)

describe("a glTF's files", function()
  for uri, name in pairs {
    ["a%20b+c.bin"] = "a b+c.bin",
    ["%C3%A9/%E2%9D%A4.bin"] = "é/❤.bin",
    ["é 100%.bin"] = "é 100%.bin",
    ["as%20spelled.bin"] = "as%20spelled.bin",
    ["sub\\b.bin"] = "sub/b.bin",
  } do
    it("may be at the URI " .. uri, function()
      local draft = triangle()
      folder:write(name, draft:binary())
      assert_near(CORNERS, read_model(folder:write("model.gltf", draft:text(uri))).streams.position)
    end)
  end

  it(
    "may have a byte order mark, CRLF, any ending, fractions for indexes and a name that is not UTF-8",
    function()
      local draft, _, node = triangle()
      node.name = "NAME"
      local text = draft:text("data:application/octet-stream," .. draft:binary():gsub(".", function(byte)
        return ("%%%02X"):format(byte:byte())
      end))
      text = "\xef\xbb\xbf" .. text:gsub(',"', ',\r\n"'):gsub('("mesh":0)', "%1.0"):gsub("NAME", "caf\xe9")
      for _, name in ipairs { "A.GLTF", "a.glb", "a.json" } do
        assert_near(CORNERS, read_model(folder:write(name, text)).streams.position)
      end
    end
  )

  it("may be a GLB with a buffer beside it, whose change is noticed", function()
    local draft = triangle()
    draft.json.buffers = { {}, { uri = "more.bin", byteLength = 36 } }
    draft.json.bufferViews[1].buffer = 1
    local more, path =
      folder:write("more.bin", gltf_kit.pack("f", CORNERS)), folder:write("two.glb", draft:glb())
    local scene = model_files.read(path)
    sources.stamps = {}
    finally(function()
      sources.stamps = nil
    end)
    assert.equal(scene, model_files.read(path))
    folder:write("more.bin", gltf_kit.pack("f", { 0, 0, 0, 7, 0, 0, 0, 1, 0, 0 }))
    assert.is_true(sources.changed())
    assert.equal(7, model_files.read(path).bounds[4])
    os.remove(more)
    assert_refused("missing-file", "more.bin", model_files.read, path)
  end)
end)

describe("what Weft leaves out of a glTF", function()
  it("is named once each, at the user's line, unless it does not alter the picture", function()
    local draft, primitive = triangle()
    primitive.attributes._HEAT = primitive.attributes.POSITION
    primitive.attributes.COLOR_1 = primitive.attributes.POSITION
    table.insert(draft.json.meshes[1].primitives, primitive)
    for _ = 1, 3 do
      draft:add(
        "materials",
        { extensions = { KHR_materials_volume = { thicknessFactor = 1 }, KHR_xmp_json_ld = { packet = 0 } } }
      )
    end
    draft.json.extensionsUsed = { "KHR_xmp_json_ld", "EXT_only_listed" }
    local file = folder:write("lossy.glb", draft:glb())
    local line
    local warnings = weft.check(kit.graph(function(g)
      line = kit.here() + 1
      g:mesh("scene", { file = file })
      g:output("out", g:filter("white", { shader = kit.solid }))
    end))
    assert_warnings({ warnings = warnings }, "EXT_only_listed", "KHR_materials_volume", "COLOR_1", "_HEAT")
    assert.same(
      { "unsupported", "warning", line },
      { warnings[1].code, warnings[1].severity, warnings[1].line }
    )
  end)
end)

describe("a glTF is refused", function()
  -- Each row has the code, the words that name the cause, and the path of a value with what it becomes.
  for _, row in ipairs {
    { "unsupported", "KHR_texture_basisu", "extensionsRequired", { "KHR_texture_basisu" } },
    { "unsupported", "glTF 1.0", "asset.version", "1.0" },
    { "unsupported", "glTF 2.1", "asset.minVersion", "2.1" },
    { "bad-file", "asset.version", "asset", "none" },
    { "bad-file", "scene 4", "scene", 4 },
    { "bad-file", "node 9", "nodes.1.children", { 9 } },
    { "bad-file", "own ancestor", "nodes.1.children", { 0 } },
    { "bad-file", "own ancestor", "nodes.2", { children = { 1 } } },
    { "bad-file", "mesh 1", "nodes.1.mesh", 1 },
    { "bad-file", "nodes[0].mesh", "nodes.1.mesh", "0" },
    { "bad-file", "nodes[0].mesh", "nodes.1.mesh", -2 },
    { "bad-file", "nodes[0].mesh", "nodes.1.mesh", 1 << 32 },
    { "bad-file", "nodes[0].scale", "nodes.1.scale", { 1, 1 } },
    { "bad-file", "camera 0", "nodes.1.camera", 0 },
    { "bad-file", "skin 1", "nodes.1.skin", 1 },
    { "bad-file", "light 0", "nodes.1.extensions", { KHR_lights_punctual = { light = 0 } } },
    { "bad-file", "node 5", "skins.1.joints", { 0, 5 } },
    { "bad-file", "joint 1", "skins.1.joints", { 0 } },
    { "bad-file", "inverse bind", "skins.1.inverseBindMatrices", 0 },
    { "bad-file", '"attributes"', "meshes.1.primitives.2", { mode = 4 } },
    { "bad-file", "mode 7", "meshes.1.primitives.1.mode", 7 },
    { "bad-file", "material 0", "meshes.1.primitives.1.material", 0 },
    { "bad-file", "accessor 99", "meshes.1.primitives.1.indices", 99 },
    { "bad-file", "as floats", "meshes.1.primitives.1.indices", 0 },
    { "bad-file", "texture 0", "materials", { { normalTexture = { index = 0 } } } },
    { "bad-file", "the index 2", "accessors.1.count", 2 },
    { "bad-file", "NORMAL is for 2", "accessors.2.count", 2 },
    { "bad-file", "NORMAL has 2 numbers", "accessors.2.type", "VEC2" },
    { "bad-file", "component type 5130", "accessors.2.componentType", 5130 },
    { "bad-file", "end of buffer view 0", "accessors.1.byteOffset", 4 },
    { "bad-file", "buffer view 99", "accessors.1.bufferView", 99 },
    { "bad-file", "strides of 8", "bufferViews.1.byteStride", 8 },
    { "bad-file", "end of buffer 0", "bufferViews.1.byteOffset", 1000 },
    { "bad-file", "buffer 1", "bufferViews.1.buffer", 1 },
    {
      "bad-file",
      "element 63 of 3",
      "accessors.1.sparse",
      {
        count = 1,
        indices = { bufferView = 1, byteOffset = 11, componentType = 5121 },
        values = { bufferView = 0 },
      },
    },
    {
      "bad-file",
      "sampler 3",
      "animations",
      { { channels = { { sampler = 3, target = { node = 0, path = "scale" } } } } },
    },
    { "limit", "2000000000", "accessors.1.count", 2000000000 },
    { "limit", "byteLength", "bufferViews.1.byteLength", 1 << 40 },
  } do
    local code, words, path, value = table.unpack(row)
    it(("as %s if its %s is %s"):format(code, path, json.encode(value)), function()
      local draft, primitive, node = triangle()
      primitive.indices = draft:accessor("SCALAR", "B", { 0, 1, 2 })
      primitive.attributes.JOINTS_0 = draft:accessor("VEC4", "B", ("\1"):rep(12))
      primitive.attributes.WEIGHTS_0 = primitive.attributes.JOINTS_0
      node.skin = draft:add("skins", { joints = { 0, 0 } })
      local owner = draft.json
      for key in path:gmatch "(%w+)%." do
        owner = owner[tonumber(key) or key]
      end
      owner[tonumber(path:match "%w+$") or path:match "%w+$"] = value
      assert_refused(code, words, read, draft)
    end)
  end

  it("if it is cut short, or has a vertex that is nowhere", function()
    local draft = triangle()
    assert_refused("bad-file", "cut short", read_model, folder:write("cut.glb", draft:glb():sub(1, -9)))
    assert_refused("bad-file", "line 3", read_model, folder:write("cut.gltf", '{\n"asset":\n'))
    folder:write("cut.bin", draft:binary():sub(2))
    assert_refused("bad-file", "cut short", read_model, folder:write("cut.gltf", draft:text "cut.bin"))
    assert_refused("bad-file", "finite", read, (triangle { 0, 0, 0, 1, 0, 0, 0, math.huge, 0 }))
  end)

  it("if it is small, but claims a great deal", function()
    local draft, primitive, node = triangle(CORNERS, false)
    local zeros = draft:add("accessors", { type = "VEC3", componentType = 5126, count = 120000000 })
    primitive.attributes.POSITION = zeros
    assert_refused("limit", "4 GiB", read, draft)
    primitive.attributes.POSITION = 0
    node.extensions = { EXT_mesh_gpu_instancing = { attributes = { SCALE = zeros } } }
    assert_refused("limit", "200,000 parts", read, draft)
  end)
end)
