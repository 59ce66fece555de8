-- What an FBX file says is what Weft shows.
local fbx_kit = require "spec.fbx_kit"
local kit = require "spec.kit"
local read_model = require "weft.media.model"
local weft = require "weft"

local array = fbx_kit.array

local TRIANGLE = { 0, 0, 0, 1, 0, 0, 0, 2, 0 }

local assert_near = kit.nearness(1e-4)

local floats = kit.floats

local function with_triangle(draft, values, parent)
  local node = draft:node("shown", values, parent)
  return node, draft:geometry(node, TRIANGLE)
end

-- The value of an animation's channel, as glTF interpolates it; a rotation is not made unit.
local function value_at(scene, animation, node, path, time)
  for _, channel in ipairs(kit.named(scene.animations, animation).channels) do
    if scene.nodes[channel.node + 1].name == node and channel.path == path then
      local times, values, key, value = floats(channel.times), floats(channel.values), 1, {}
      while key + 1 < #times and times[key + 1] < time do
        key = key + 1
      end
      local width, share = #values // #times, (time - times[key]) / (times[key + 1] - times[key])
      for index = 1, width do
        value[index] = values[(key - 1) * width + index] * (1 - share) + values[key * width + index] * share
      end
      return value
    end
  end
end

local function assert_warns(scene, ...)
  local said = {}
  for index, warning in ipairs(scene.warnings) do
    said[index] = warning.message
  end
  assert.equal(select("#", ...), #said, table.concat(said, "\n"))
  for _, word in ipairs { ... } do
    assert.matches(word, table.concat(said, "\n"), 1, true)
  end
end

local function layer(name, mapping, ...)
  local reference = name == "LayerElementMaterial" and "IndexToDirect" or "Direct"
  return {
    name,
    { 0 },
    { "MappingInformationType", { mapping } },
    { "ReferenceInformationType", { reference } },
    ...,
  }
end

-- The records that make some layers count.
local function layers(...)
  local records, counts = { ... }, {}
  for _, record in ipairs { ... } do
    record[2][1] = counts[record[1]] or 0
    counts[record[1]] = record[2][1] + 1
    table.insert(records, {
      "Layer",
      { record[2][1] },
      { "LayerElement", {}, { "Type", { record[1] } }, { "TypedIndex", record[2] } },
    })
  end
  return table.unpack(records)
end

for _, form in ipairs { "text", "binary" } do
  describe("an FBX file as " .. form, function()
    local folder

    before_each(function()
      folder = kit.folder()
    end)

    after_each(function()
      folder:__close()
    end)

    local function read(draft)
      return read_model(folder:write("model.fbx", draft[form](draft)))
    end

    local function bounds(values, settings)
      local draft = fbx_kit.draft(settings)
      with_triangle(draft, values)
      return read(draft).bounds
    end

    it("stands upright, in metres", function()
      local z_up = { UpAxis = 2, FrontAxis = 1, FrontAxisSign = -1, UnitScaleFactor = 2.54 }
      assert_near({ 0, 0, 0, 1, 2, 0 }, bounds())
      assert_near(
        { 0, 0.127, -0.0508, 0.0254, 0.127, 0 },
        bounds({ ["Lcl Translation"] = { 0, 0, 5 } }, z_up)
      )
      assert_near({ 0, -1, 0, 2, 0, 0 }, bounds(nil, { UpAxis = 0, UpAxisSign = -1, CoordAxis = 1 }))
    end)

    it("keeps its fronts if it is left-handed", function()
      local draft = fbx_kit.draft { CoordAxisSign = -1 }
      with_triangle(draft)
      local scene = read(draft)
      assert_near({ -1, 0, 0, 0, 2, 0 }, scene.bounds)
      local points, corners = floats(scene.streams.position), {}
      for index, vertex in ipairs(kit.words(scene.streams.indices)) do
        corners[index] =
          weft.math.transform(scene.parts[1].model, { table.unpack(points, 3 * vertex + 1, 3 * vertex + 3) })
      end
      local a, b, c = table.unpack(corners)
      assert.near(2, (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1]), 1e-5)
    end)

    it("turns and scales about its pivots, in its order, between its other rotations", function()
      assert_near(
        { -1, -1, 0, 1, 0, 0 },
        bounds { ["Lcl Rotation"] = { 0, 0, 90 }, RotationPivot = { 1, 0, 0 } }
      )
      assert_near(
        { -2, 0, 5, 1, 2, 5 },
        bounds { ["Lcl Scaling"] = { 3, 1, 1 }, ScalingPivot = { 1, 0, 0 }, ScalingOffset = { 0, 0, 5 } }
      )
      assert_near({ 0, 0, 0, 0, 1, 2 }, bounds { ["Lcl Rotation"] = { 90, 0, 90 } })
      assert_near({ -2, 0, 0, 0, 0, 1 }, bounds { ["Lcl Rotation"] = { 90, 0, 90 }, RotationOrder = 5 })
      assert_near({ 0, 0, -2, 0, 1, 0 }, bounds { PreRotation = { 0, 0, 90 }, PostRotation = { 90, 0, 0 } })
      assert_near({ 0, 0, 0, 1, 2, 0 }, bounds { PreRotation = { 0, 0, 90 }, RotationActive = 0 })
    end)

    it("keeps a geometric transform from a node's children", function()
      local draft = fbx_kit.draft()
      with_triangle(draft, nil, (with_triangle(draft, { GeometricTranslation = { 0, 0, 7 } })))
      local parts = read(draft).parts
      assert.same({ 7, 0 }, { parts[1].model[15], parts[2].model[15] })
    end)

    it("passes a parent's scale on in each of the three ways", function()
      for manner, expected in pairs { [0] = { 1, 0, 0, 3, 3, 0 }, { -3, 0, 0, 3, 1, 0 }, { 1, 0, 0, 3, 1, 0 } } do
        local draft = fbx_kit.draft()
        local values =
          { InheritType = manner, ["Lcl Translation"] = { 1, 0, 0 }, ["Lcl Rotation"] = { 0, 0, 90 } }
        with_triangle(draft, values, draft:node("parent", { ["Lcl Scaling"] = { 3, 1, 1 } }))
        assert_near(expected, read(draft).bounds)
      end
    end)

    it("leaves out what is hidden", function()
      local draft = fbx_kit.draft()
      with_triangle(draft)
      with_triangle(draft, { ["Lcl Translation"] = { 9, 0, 0 } }, draft:node("hidden", { Visibility = 0 }))
      assert_near({ 0, 0, 0, 1, 2, 0 }, read(draft).bounds)
    end)

    it("has its takes by name, each from its own start", function()
      local draft = fbx_kit.draft { TimeMode = 11 }
      local node = with_triangle(draft)
      draft:animate(draft:take("Walk", 1, 3), node, "Lcl Translation", { X = { 0, 0, 4, 8 } })
      draft:animate(draft:take("Spin", 0, 1), node, "Lcl Rotation", { Z = { 0, 0, 1, 720 } })
      draft:take("Take 001", 0, 5)
      local scene = read(draft)
      assert.same(
        { 2, 2, 1 },
        { #scene.animations, scene.animations[1].duration, scene.animations[2].duration }
      )
      assert_near({ 3, 0, 0 }, value_at(scene, "Walk", "shown", "translation", 0.5))
      assert_near(
        { 0, 0, math.sqrt(0.5), math.sqrt(0.5) },
        value_at(scene, "Spin", "shown", "rotation", 1 / 8)
      )
      assert_warns(scene)
    end)

    it("follows its curves between and beyond their keys", function()
      local draft = fbx_kit.draft()
      local node, take = with_triangle(draft), draft:take("Move", 0, 3)
      draft:animate(take, node, "Lcl Translation", {
        X = { 0, 0, 2, 8, manner = "cubic", slopes = { 0, 12 } }, -- the cube of the time
        Y = { 0, 1, 0.7, 5, 3, 9, manner = "step" },
        Z = { 0, 0, 1, 2, after = "M" },
      })
      local scene = read(draft)
      for _, time in ipairs { 0.31, 0.699, 0.7, 1.25, 1.9 } do
        local expected = { time ^ 3, time < 0.7 and 1 or 5, 2 - 2 * math.abs(1 - time) }
        assert_near(expected, value_at(scene, "Move", "shown", "translation", time), 3e-3)
      end
    end)

    it("adds up its layers", function()
      local draft = fbx_kit.draft()
      local node, base, stack = with_triangle(draft), draft:take("Both", 0, 1)
      draft:animate(base, node, "Lcl Translation", { X = { 0, 0, 1, 4 } })
      draft:animate(draft:layer(stack, { Weight = 50 }), node, "Lcl Translation", { X = { 0, 10, 1, 10 } })
      draft:animate(draft:layer(stack, { Mute = 1 }), node, "Lcl Translation", { X = { 0, 99, 1, 99 } })
      assert_near({ 7, 0, 0 }, value_at(read(draft), "Both", "shown", "translation", 0.5))
    end)

    it("is skinned by any number of joints, from where they were bound", function()
      local draft = fbx_kit.draft()
      local _, geometry = with_triangle(draft, { ["Lcl Translation"] = { 0, 0, -1 } })
      local skin = draft:link(draft:add("Deformer", "", "Skin"), geometry)
      for index = 1, 6 do
        local bind = array("Transform", "d", weft.math.translate { -1, 0, 0 })
        local cluster = draft:add(
          "Deformer",
          "",
          "Cluster",
          nil,
          array("Indexes", "i", { 1 }),
          array("Weights", "d", { 0.5 }),
          bind
        )
        draft:link(draft:node("alike", { ["Lcl Translation"] = { index, 0, 0 } }), draft:link(cluster, skin))
      end
      local scene = read(draft)
      assert.equal(8, scene.influences)
      assert_near({ 0, 0, -1, 3.5, 2, 0 }, scene.bounds) -- the other two corners stay with their node
    end)

    it("has blend shapes with steps, default weights and curves", function()
      local draft = fbx_kit.draft()
      local shapes = draft:link(draft:add("Deformer", "", "BlendShape"), (select(2, with_triangle(draft))))
      local channel = draft:add(
        "Deformer",
        "",
        "BlendShapeChannel",
        { DeformPercent = 75 },
        array("FullWeights", "d", { 50, 100 })
      )
      for _, depth in ipairs { 1, 5 } do
        local shape = draft:add(
          "Geometry",
          "",
          "Shape",
          nil,
          array("Indexes", "i", { 2 }),
          array("Vertices", "d", { 0, 0, depth })
        )
        draft:link(shape, channel)
      end
      draft:animate(
        draft:take("Smile", 0, 1),
        draft:link(channel, shapes),
        "DeformPercent",
        { DeformPercent = { 0, 0, 1, 100 } }
      )
      local scene = read(draft)
      assert_near({ 0, 0, 0, 1, 2, 3 }, scene.bounds)
      assert_near({ 0.5, 0 }, value_at(scene, "Smile", "shown", "weights", 0.25))
      assert_near({ 0.2, 0.8 }, value_at(scene, "Smile", "shown", "weights", 0.9))
    end)

    it("turns the tangents of a blend shape, though another node shows it with no normal map", function()
      local draft = fbx_kit.draft()
      local bumpy, plain = draft:node "bumpy", draft:node "plain"
      local uvs = layer("LayerElementUV", "ByPolygonVertex", array("UV", "d", { 0, 0, 1, 0, 0, 1 }))
      local geometry = draft:geometry(bumpy, TRIANGLE, nil, layers(uvs))
      draft:link(geometry, plain)
      local shapes = draft:link(draft:add("Deformer", "", "BlendShape"), geometry)
      local moved, offset = array("Indexes", "i", { 1 }), array("Vertices", "d", { 0, 1, 0 })
      local channel = draft:link(draft:add("Deformer", "", "BlendShapeChannel"), shapes)
      draft:link(draft:add("Geometry", "", "Shape", nil, moved, offset), channel)
      local map = draft:add("Texture", "", "", nil, { "FileName", { "normals.png" } })
      draft:link(map, draft:link(draft:add("Material", "bumpy", ""), bumpy), "NormalMap")
      draft:link(draft:add("Material", "plain", ""), plain)
      local scene = read(draft)
      local deltas, first = floats(scene.streams.morphs), scene.parts[1].first_morph
      -- The edge along u turns from x to halfway between x and y.
      assert_near({ math.sqrt(0.5) - 1, math.sqrt(0.5), 0 }, { table.unpack(deltas, first + 7, first + 9) })
    end)

    it("has its cameras and lights where its axes put them", function()
      local draft = fbx_kit.draft { UpAxis = 2, FrontAxis = 1, FrontAxisSign = -1, UnitScaleFactor = 1 }
      with_triangle(draft)
      local lens =
        { ApertureMode = 1, FieldOfView = 90, AspectWidth = 200, AspectHeight = 100, NearPlane = 10 }
      local spot = { LightType = 2, Intensity = 250, OuterAngle = 60, Color = { 1, 0.5, 0 } }
      draft:link(
        draft:add("NodeAttribute", "", "Camera", lens),
        draft:node("eye", { ["Lcl Translation"] = { 0, 0, 300 } })
      )
      draft:link(
        draft:add("NodeAttribute", "", "Light", spot),
        draft:node("lamp", { ["Lcl Translation"] = { 0, 100, 0 }, ["Lcl Rotation"] = { 90, 0, 0 } })
      )
      local scene = read(draft)
      local camera, light = scene.cameras[1], scene.lights[1]
      assert_near({ 2 * math.atan(0.5), 2, 0.1 }, { camera.fov, camera.aspect, camera.near })
      assert_near({ 0, 0, -5 }, weft.math.transform(camera.view, { 5, 3, 0 }))
      assert.same(
        { "lamp", "spot", { 1, 0.5, 0 }, 2.5 },
        { light.name, light.kind, light.color, light.intensity }
      )
      assert_near({ 0, 0, -1 }, light.position)
      assert_near({ 0, -1, 0 }, light.direction)
      assert.near(math.pi / 6, light.outer_angle, 1e-6)
    end)

    it("gives each polygon of each instance its own material", function()
      local draft = fbx_kit.draft()
      local first, second = draft:node "first", draft:node "second"
      local places = layer("LayerElementMaterial", "ByPolygon", array("Materials", "i", { 1, 0 }))
      draft:link(draft:geometry(first, TRIANGLE, { 0, 1, -3, 2, 1, -1 }, layers(places)), second)
      for index, node in ipairs { first, first, second, second } do
        draft:link(draft:add("Material", tostring(index), ""), node)
      end
      local scene, names = read(draft), {}
      for index, part in ipairs(scene.parts) do
        names[index] = scene.materials[part.material + 1].name
      end
      assert.same({ "2", "1", "4", "3" }, names)
    end)

    it("has colours and two sets of coordinates, by which its textures are placed", function()
      local draft = fbx_kit.draft()
      local node, picture = draft:node "shown", "\x89PNG"
      draft:geometry(
        node,
        TRIANGLE,
        nil,
        layers(
          layer("LayerElementUV", "ByPolygonVertex", array("UV", "d", { 0, 0, 1, 0, 0, 1 })),
          layer(
            "LayerElementUV",
            "ByPolygonVertex",
            { "Name", { "baked" } },
            array("UV", "d", { 0.5, 0.25, 0, 0, 0, 0 })
          ),
          layer(
            "LayerElementColor",
            "ByVertice",
            array("Colors", "d", { 1, 0, 0, 0.5, 0, 1, 0, 1, 0, 0, 1, 1 })
          )
        )
      )
      local material = draft:link(draft:add("Material", "", "", { DiffuseFactor = 0.5 }), node)
      local placing =
        { UVSet = "baked", Scaling = { 2, 3, 1 }, Translation = { 0.25, 0.5, 0 }, WrapModeV = 1 }
      local inner = draft:link(
        draft:add("Texture", "", "", placing, { "FileName", { "gone.png" } }),
        material,
        "DiffuseColor"
      )
      draft:link(
        draft:add("Video", "", "Clip", nil, { "Content", { form == "text" and "iVBORw==" or picture } }),
        inner
      )
      folder:write("bumps.png", picture)
      draft:link(
        draft:add("Texture", "", "", nil, { "RelativeFilename", { "C:\\art\\Bumps.PNG" } }),
        material,
        "Bump"
      )
      local scene = read(draft)
      local textures = scene.materials[1].textures
      assert_near({ 1, 0, 0, 0.5 }, floats(scene.streams.color))
      assert_near({ 0.5, 0.75 }, floats(scene.streams.uv1))
      assert_near({ 2, 0, 0, 3, 0.25, -2.5 }, textures.base_color.transform)
      assert_near({ 0.5, 0.5, 0.5, 1 }, scene.materials[1].factors.base_color)
      assert.same(
        { "*0", 1, { "repeat", "clamp" } },
        { textures.base_color.file, textures.base_color.uv, textures.base_color.wrap }
      )
      assert.same(
        { picture, "bumps.png", 0 },
        { kit.read(scene.pictures[1]), textures.height.file, textures.height.uv }
      )
    end)

    it("has the materials of Maya, Max and Blender", function()
      local function prefixed(prefix, values)
        local named = {}
        for name, value in pairs(values) do
          named[prefix .. name] = value
        end
        return named
      end
      -- Each is expected to have this opacity, metalness and roughness.
      for _, case in ipairs {
        {
          { 0.75, 0, 0.5 },
          { TransparentColor = { 0.25, 0.25, 0.25 }, TransparencyFactor = 1, ShininessExponent = 30 },
        },
        {
          { 0.6, 0.3, 0.2 },
          { TransparencyFactor = 0.4, ReflectionFactor = 0.3, Shininess = 64 },
          "Blender",
        },
        {
          { 0.5, 0.1, 0.2 },
          prefixed("Maya|", { opacity = { 0.5, 0.5, 0.5 }, metalness = 0.1, specularRoughness = 0.2 }),
        },
        { { 1, 0.3, 0.4 }, prefixed("Maya|", { use_color_map = 0, metallic = 0.3, roughness = 0.4 }) },
        {
          { 1, 0.5, 0.9 },
          prefixed(
            "3dsMax|Parameters|",
            { trans_ior = 1.5, metalness = 0.5, roughness = 0.1, roughness_inv = 1 }
          ),
        },
        {
          { 1, 0.6, 0.1 },
          prefixed("3dsMax|main|", { useGlossiness = 2, metalness = 0.6, roughness = 0.1 }),
        },
      } do
        local draft = fbx_kit.draft(nil, case[3])
        draft:link(draft:add("Material", "", "", case[2]), (with_triangle(draft)))
        local material = read(draft).materials[1]
        assert_near(
          case[1],
          { material.factors.base_color[4], material.factors.metallic, material.factors.roughness }
        )
        assert.equal(case[1][1] < 1 and "blend" or "opaque", material.alpha)
      end
    end)

    it("names what is left out", function()
      local draft = fbx_kit.draft()
      local node = with_triangle(draft)
      local material = draft:link(draft:add("Material", "", ""), node)
      draft:link(
        draft:add("Texture", "", "", nil, { "FileName", { "a.png" } }),
        material,
        "DisplacementColor"
      )
      draft:animate(draft:take("Blush", 0, 1), material, "DiffuseColor", { X = { 0, 0, 1, 1 } })
      draft:link(draft:add("Geometry", "", "NurbsSurface"), draft:node "vase")
      draft:add("Constraint", "", "Aim")
      assert_warns(read(draft), "DisplacementColor", "DiffuseColor", "NurbsSurface", "constraints")
    end)

    it("is refused if it is cut short, too old, or senseless", function()
      local function code(bytes)
        return kit.problem(read_model, folder:write("model.fbx", bytes)).code
      end
      local draft = fbx_kit.draft()
      local node = with_triangle(draft)
      local whole = draft[form](draft)
      for _, share in ipairs { 0, 0.2, 0.5, 0.9 } do
        assert.equal("bad-file", code(whole:sub(1, math.floor(#whole * share))))
      end
      draft:link(node, draft:node("own ancestor", nil, node))
      assert.equal("limit", code(draft[form](draft)))
      draft.header[3][2][1] = 6100
      assert.equal("unsupported", code(draft[form](draft)))
      draft = fbx_kit.draft { UpAxis = 0 }
      with_triangle(draft)
      assert.equal("bad-file", code(draft[form](draft)))
    end)
  end)
end
