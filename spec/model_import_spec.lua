-- A model stands wherever a graph does. Expected values come from the formulas of glTF's specifications.
local dkjson = require "dkjson"
local fx = require "weft.fx"
local import = require "weft.import"
local kit = require "spec.kit"
local weft = require "weft"

local PI = math.pi
local CELL = 5

local function floats(...)
  return ("f"):rep(select("#", ...)):pack(...)
end

-- A square one unit across, facing +z, with tangents of both hands, a colour, and a key that moves by 6 in x.
local STREAMS = {
  {
    "VEC3",
    floats(-0.5, -0.5, 0, 0.5, -0.5, 0, -0.5, 0.5, 0, 0.5, 0.5, 0),
    { -0.5, -0.5, 0 },
    { 0.5, 0.5, 0 },
  },
  { "VEC3", floats(0, 0, 1):rep(4) },
  { "VEC2", floats(0, 1, 1, 1, 0, 0, 1, 0) },
  { "VEC4", floats(1, 0, 0, 1):rep(4) },
  { "VEC4", floats(1, 0, 0, -1):rep(4) },
  { "VEC4", floats(0.5, 1, 0.25, 0.5):rep(4) },
  { "SCALAR", floats(0, 0.5), { 0 }, { 0.5 } },
  { "VEC3", floats(0, 0, 0, 6, 0, 0) },
}
local LEFT_HANDED, COLOR, TIMES, PLACES = 4, 5, 6, 7

local function add_streams(root)
  local bytes = ""
  for index, stream in ipairs(STREAMS) do
    local width = tonumber(stream[1]:match "%d") or 1
    root.bufferViews[index] = { buffer = 0, byteOffset = #bytes, byteLength = #stream[2] }
    root.accessors[index] = {
      bufferView = index - 1,
      componentType = 5126,
      type = stream[1],
      count = #stream[2] // 4 // width,
      min = stream[3],
      max = stream[4],
    }
    bytes = bytes .. stream[2]
  end
  root.buffers = { { uri = "square.bin", byteLength = #bytes } }
  return bytes
end

-- A square has `material`, and perhaps `x`, `y`, `z`, `scale`, `rotation`, `mode` and more `attributes`. By
-- default the nth is at x = n. The model's camera sees each of the first `count` places head on, as a cell.
local function write_model(folder, name, squares, more)
  local root = { asset = { version = "2.0" }, accessors = {}, bufferViews = {}, materials = {}, meshes = {} }
  local count = more.count or #squares
  root.nodes, root.scenes = {}, { { nodes = {} } }
  for index, square in ipairs(squares) do
    local attributes = { POSITION = 0, NORMAL = 1, TEXCOORD_0 = 2, TANGENT = 3 }
    for key, accessor in pairs(square.attributes or {}) do
      attributes[key] = accessor or nil
    end
    root.materials[index] = square.material
    local primitive = {
      attributes = attributes,
      mode = square.mode or 5,
      material = index - 1,
      extensions = square.extensions,
    }
    root.meshes[index] = { primitives = { primitive } }
    local at = { square.x or index, square.y or 0, square.z or 0 }
    root.nodes[index] =
      { mesh = index - 1, translation = at, scale = square.scale, rotation = square.rotation }
  end
  root.cameras =
    { { type = "orthographic", orthographic = { xmag = count / 2, ymag = 0.5, znear = 1, zfar = 9 } } }
  table.insert(root.nodes, { camera = 0, translation = { (count + 1) / 2, 0, 5 } })
  root.extensions = more.extensions
  for index, light in ipairs(more.lights or {}) do
    root.extensions = root.extensions or { KHR_lights_punctual = { lights = {} } }
    root.extensions.KHR_lights_punctual.lights[index] = light[1]
    local own = { KHR_lights_punctual = { light = index - 1 } }
    table.insert(root.nodes, { extensions = own, translation = light.at, rotation = light.rotation })
  end
  for index in ipairs(root.nodes) do
    root.scenes[1].nodes[index] = index - 1
  end
  if more.moved then
    root.animations = {
      {
        name = "Slide",
        samplers = { { input = TIMES, output = PLACES } },
        channels = { { sampler = 0, target = { node = more.moved, path = "translation" } } },
      },
    }
  end
  if more.picture then
    root.images, root.textures = { { uri = more.picture } }, { { source = 0 } }
  end
  folder:write((name:match "^.*/" or "") .. "square.bin", add_streams(root))
  return folder:write(name, dkjson.encode(root))
end

local function material(color, metallic, roughness, extensions, more)
  local made = more or {}
  color = type(color) == "number" and { color, color, color, 1 } or color
  made.pbrMetallicRoughness =
    { baseColorFactor = color, metallicFactor = metallic, roughnessFactor = roughness }
  for name, extension in pairs(extensions or {}) do
    made.extensions = made.extensions or {}
    made.extensions["KHR_materials_" .. name] = setmetatable(extension, { __jsontype = "object" })
  end
  return made
end

local function matte(more)
  return material(1, 0, 1, { specular = { specularFactor = 0 } }, more)
end

local function unlit(color, more)
  return material(color, 0, 1, { unlit = {} }, more)
end

local function about_y(angle)
  return { 0, math.sin(angle / 2), 0, math.cos(angle / 2) }
end

-- A TGA of one row, from the blue, green and red of each pixel.
local function row_file(...)
  local bytes = string.char(...)
  return ("<BBBI2I2BI2I2I2I2BB"):pack(0, 0, 2, 0, 0, 0, 0, 0, #bytes // 3, 1, 24, 0) .. bytes
end

local WHITE_SKY = weft.pixels { size = { 8, 4 }, fill = { 1, 1, 1, 1 } }

-- Renders squares through the model's camera, and checks the middle of each that has an `expected` colour.
local function check_cells(squares, more, params, tolerance)
  local folder <close> = kit.folder()
  folder:write("map.tga", more.map or row_file(218, 191, 191))
  more.picture = "map.tga"
  local path = write_model(folder, "cells.gltf", squares, more)
  params.camera = 1
  local size = { CELL * (more.count or #squares), CELL }
  local run <close> = weft.run(path, { size = size, params = params, inputs = { sky = WHITE_SKY } })
  run:step(more.frames)
  local picture = run:read "color"
  assert.same({}, run:warnings())
  for index, square in ipairs(squares) do
    local expected = square.expected
    expected = type(expected) == "number" and { expected, expected, expected } or expected
    local x = CELL * (square.x or index) - (CELL + 1) // 2
    kit.assert_pixel(expected or {}, picture, x, CELL // 2, tolerance)
  end
end

local function schlick(head_on, cosine)
  return head_on + (1 - head_on) * (1 - cosine) ^ 5
end

-- Appendix B's specular lobe, times the light's cosine.
local function gloss(roughness, eye, light, halfway)
  local a2 = roughness ^ 4
  local function masking(own, other)
    return other * math.sqrt(a2 + (1 - a2) * own ^ 2)
  end
  return a2
    / (PI * (halfway ^ 2 * (a2 - 1) + 1) ^ 2)
    * light
    * 0.5
    / (masking(eye, light) + masking(light, eye))
end

local function charlie(roughness, eye, light, halfway)
  local alpha = roughness ^ 2
  local function fit(x)
    local function between(rough, smooth)
      return rough + (smooth - rough) * (1 - alpha) ^ 2
    end
    return between(21.5473, 25.3245) / (1 + between(3.82987, 3.32435) * x ^ between(0.19823, 0.16801))
      + between(-1.97760, -1.27393) * x
      + between(-4.32054, -4.85967)
  end
  local function lambda(cosine)
    return math.exp(cosine < 0.5 and fit(cosine) or 2 * fit(0.5) - fit(1 - cosine))
  end
  local density = (2 + 1 / alpha) * (1 - halfway ^ 2) ^ (0.5 / alpha) / (2 * PI)
  return density / ((1 + lambda(eye) + lambda(light)) * 4 * eye)
end

describe("a model's materials", function()
  it("neither gain nor lose light under an even sky, and reflect what their IOR says", function()
    local slant = about_y(1.1)
    local glass = { transmissionFactor = 1 }
    local velvet = { sheenColorFactor = { 1, 1, 1 }, sheenRoughnessFactor = 0.5 }
    local coat = { clearcoatFactor = 1, clearcoatRoughnessFactor = 0.3 }
    local tint = { specularFactor = 0.5, specularColorFactor = { 1, 0.5, 30 } }
    check_cells({
      { material = material(1, 1, 0), expected = 1 },
      { material = material(1, 1, 1), expected = 1 },
      { material = material(1, 0.5, 0.5), rotation = slant, expected = 1 },
      {
        material = material(1, 0, 0.7, { sheen = velvet, clearcoat = coat }),
        rotation = slant,
        expected = 1,
      },
      { material = material(1, 0, 0.4, { transmission = glass }), expected = 1 },
      { material = material({ 0.9, 0.6, 0.2, 1 }, 1, 0), expected = { 0.9, 0.6, 0.2 } },
      { material = material(0, 0, 0), expected = 0.04 },
      { material = material(0, 0, 0, { ior = { ior = 2.42 } }), expected = (1.42 / 3.42) ^ 2 },
      { material = material(0, 0, 0, { specular = tint }), expected = { 0.02, 0.01, 0.5 } },
      { material = material(0, 0, 0, { clearcoat = coat }), expected = 0.04 + 0.96 * 0.04 },
      { material = material(0, 0, 0), rotation = slant, expected = schlick(0.04, math.cos(1.1)) },
      { material = matte { occlusionTexture = { index = 0 } }, expected = 191 / 255 },
    }, {}, { tone = false }, 0.006)
  end)

  it("follow Appendix B and the extensions under a light, however they are mirrored", function()
    local angle = 1
    local lit, half = math.cos(angle), math.cos(angle / 2)
    local shine, fresnel = gloss(0.6, 1, lit, half), schlick(0.04, half)
    local plastic = fresnel * shine + (1 - fresnel) * 0.5 * lit / PI
    local coat = { clearcoatFactor = 0.5, clearcoatRoughnessFactor = 0.7 }
    local velvet = { sheenColorFactor = { 1, 0, 0 }, sheenRoughnessFactor = 0.8 }
    local dull = { specularFactor = 0 }
    -- The map leans the normal half way to +x and to +y, and the light comes from +x and from +y.
    local function leaning(x, y)
      return math.max(math.sin(angle) * (x + y) / 2 / math.sqrt(2) + lit * math.sqrt(0.5), 0) / PI
    end
    local function bumpy()
      return matte { normalTexture = { index = 0 }, doubleSided = true }
    end
    local axis = math.sin(angle / 2) / math.sqrt(2)
    local sun = { { type = "directional", intensity = 1 }, rotation = { -axis, axis, 0, half } }
    check_cells({
      { material = matte(), expected = lit / PI },
      { material = material(0.5, 0, 0.6), expected = plastic },
      { material = material(0.5, 1, 0.6), expected = schlick(0.5, half) * shine },
      {
        material = material(0.5, 0, 0.6, { clearcoat = coat }, { emissiveFactor = { 0.5, 0.5, 0.5 } }),
        expected = 0.98 * (plastic + 0.5) + 0.02 * gloss(0.7, 1, lit, half),
      },
      {
        material = material(0, 0, 1, { sheen = velvet, specular = dull }),
        expected = { charlie(0.8, 1, lit, half), 0 },
      },
      {
        material = matte(),
        attributes = { COLOR_0 = COLOR },
        expected = { lit / PI / 2, lit / PI, lit / PI / 4 },
      },
      { material = bumpy(), expected = leaning(1, 1) },
      { material = bumpy(), attributes = { TANGENT = LEFT_HANDED }, expected = leaning(1, -1) },
      { material = bumpy(), scale = { -1, 1, 1 }, expected = leaning(-1, 1) },
      { material = bumpy(), scale = { 1, -1, 1 }, expected = leaning(1, -1) },
      { material = bumpy(), rotation = about_y(PI), expected = leaning(1, -1) },
      { material = bumpy(), scale = { 1, 1, 0 }, expected = leaning(1, 1) },
    }, { lights = { sun } }, { tone = false, environment = 0 }, 0.002)
  end)

  it("show what is behind them, or their exact colour", function()
    local glass = { transmission = { transmissionFactor = 1 } }
    local masked = { alphaMode = "MASK", alphaCutoff = 0.6 }
    local function blend()
      return { alphaMode = "BLEND" }
    end
    -- The middle of a square is on the edge between its triangles, where a coarser mip must not be read.
    local magnified = unlit(1)
    local transform = { KHR_texture_transform = { offset = { 0.75, 0.5 }, scale = { 0.001, 0.001 } } }
    magnified.pbrMetallicRoughness.baseColorTexture = { index = 0, extensions = transform }
    check_cells({
      { material = unlit { 1, 0.02, 0, 0.5 }, expected = { 1, 0.02, 0, 1 } },
      { material = unlit(1), rotation = about_y(PI), expected = { 0, 0, 0, 0 } },
      { material = unlit(1, { doubleSided = true }), rotation = about_y(PI), expected = { 1, 1, 1, 1 } },
      { material = unlit(1, masked), attributes = { COLOR_0 = COLOR }, expected = { 0, 0, 0, 0 } },
      {
        material = unlit(1, blend()),
        attributes = { COLOR_0 = COLOR },
        expected = { 0.25, 0.5, 0.125, 0.5 },
      },
      { material = unlit({ 1, 0, 0, 0.5 }, blend()), expected = { 0.5, 0.25, 0, 0.75 } },
      -- The tone curve takes away the 4% that glass reflects, and that a dielectric adds to its colour.
      { material = material({ 0.5, 1, 1, 1 }, 0, 0, glass), expected = { 0.24, 0.48, 0.48, 1 } },
      { material = material(1, 0, 0, glass), expected = { 0.24, 0.24, 0.24, 0.52 } },
      { material = material({ 0.7, 0.4, 0.1, 1 }, 0, 0), expected = { 0.672, 0.384, 0.096, 1 } },
      { material = magnified, expected = 1 },
      { material = unlit({ 0, 1, 0, 0.5 }, blend()), x = 6, z = -1 },
      { material = unlit(0.5), x = 7, z = -1 },
      { material = unlit({ 0.5, 0.5, 0.5, 0.5 }, blend()), x = 8, z = -1 },
    }, { count = 10, map = row_file(0, 0, 0, 255, 255, 255) }, { background = "none" }, 0.004)
  end)
end)

describe("a model's files", function()
  local function glowing(more)
    more.emissiveFactor, more.emissiveTexture = { 1, 1, 1 }, { index = 0 }
    return { { material = material(0, 0, 1, { specular = { specularFactor = 0 } }, more) } }
  end

  local function middle_of(path)
    local params = { camera = 1, tone = false }
    local run <close> =
      weft.run(path, { size = { CELL, CELL }, params = params, inputs = { sky = WHITE_SKY } })
    run:step()
    return { run:read("color"):at(2, 2) }, run:warnings()
  end

  it("are found in another letter case, and in a folder of textures", function()
    for _, moved in ipairs { "in/MAP.tga", "in/Textures/map.TGA", "textures/map.tga" } do
      local folder <close> = kit.folder()
      local path = write_model(folder, "in/a.gltf", glowing {}, { picture = "C:\\art\\map.tga" })
      assert(os.rename(folder:file "in/square.bin", folder:file "in/Square.BIN"))
      folder:write(moved, row_file(0, 255, 0))
      assert.same({ { 0, 1, 0, 1 }, {} }, { middle_of(path) })
    end
  end)

  it("take the glow or the transmission with them if they are missing", function()
    local folder <close> = kit.folder()
    local glass = { transmissionFactor = 1, transmissionTexture = { index = 0 } }
    local squares = glowing { extensions = { KHR_materials_transmission = glass } }
    squares[1].material.pbrMetallicRoughness.baseColorFactor = { 0.5, 0.5, 0.5, 1 }
    squares[2] = { material = unlit(0), x = 1, z = -1 }
    local color, warnings =
      middle_of(write_model(folder, "a.gltf", squares, { picture = "gone.png", count = 1 }))
    assert.near(0.5, color[1], 0.006)
    assert.equal("missing-file", warnings[1].code)
  end)
end)

describe("a model's lights", function()
  it("fall off with the square of the distance, their range and their cone", function()
    local function point(x, z, range)
      return { { type = "point", intensity = 2, color = { 1, 0.5, 0 }, range = range }, at = { x, 0, z } }
    end
    local function spot(x, angle)
      local light = { type = "spot", intensity = 1, spot = { innerConeAngle = 0.1, outerConeAngle = 0.5 } }
      light.color = { 0, 0, 1 }
      return { light, at = { x, 0, 0.5 }, rotation = about_y(angle) }
    end
    local lights = { point(1, 1), point(2, 2, 3), spot(3, 0), spot(4, 0.3) }
    local squares = {}
    local within = (math.cos(0.3) - math.cos(0.5)) / (math.cos(0.1) - math.cos(0.5))
    for x, blue in ipairs { 0, 0, 1, within ^ 2 } do
      local near, far = math.sqrt((x - 1) ^ 2 + 1), math.sqrt((x - 2) ^ 2 + 4)
      local red = 2 * (1 / near ^ 3 + (1 - (far / 3) ^ 4) * 2 / far ^ 3) / PI
      squares[x] = { material = matte(), expected = { red, red / 2, blue / 0.25 / PI } }
    end
    check_cells(squares, { lights = lights }, { tone = false, environment = 0 }, 0.003)
  end)

  it("move with the animation, and are dimmed if they would glare", function()
    -- In a quarter of a second the lamp goes from x = 0 to 3, and the square is half turned toward that.
    local lamp = { { type = "point", intensity = 5000 }, at = { 5, 0, 0 } }
    local square = { material = matte(), rotation = about_y(PI / 4), expected = 3 * 4 * math.sqrt(0.5) / PI }
    check_cells(
      { square },
      { lights = { lamp }, moved = 2, frames = 16 },
      { tone = false, environment = 0 },
      0.01
    )
  end)
end)

describe("a model as a graph", function()
  local function sliding(folder)
    return write_model(folder, "It's a Böx.GLTF", { { material = unlit { 1, 0, 0, 1 } } }, { moved = 0 })
  end

  it("fills a sequence with one loop of its animation, of which no moment is cropped", function()
    local folder <close> = kit.folder()
    local path = sliding(folder)
    local options = { size = { 48, 16 }, fps = 8, outputs = { color = folder:file "out/#.png" } }
    local run <close> = weft.run(path, options)
    run:render()
    assert.same({ "0.png", "1.png", "2.png", "3.png" }, folder:list "out")
    local last = 0
    for frame = 0, 3 do
      local picture, left = weft.pixels(folder:file(("out/%d.png"):format(frame))), nil
      for index = 0, 48 * 16 - 1 do
        local x, y = index // 16, index % 16
        local red, green = picture:at(x, y)
        assert.is_true(red == green or x % 47 > 0 and y % 15 > 0)
        left = left or red == 1 and x
      end
      assert.is_true(left > last)
      last = left
    end
  end)

  it("lasts for one turn on a turntable, though a still takes one frame", function()
    local folder <close> = kit.folder()
    local options
    weft.plan(kit.graph(function(g)
      local picture
      picture, options = import(g, sliding(folder), { params = { turn = -120 } })
      g:output("color", picture)
    end))
    assert.equal(3, options.duration)
    local graph = kit.graph(function(g)
      g:output("color", g:filter("white", { shader = kit.solid }), options)
    end)
    for name, expected in pairs { ["still.png"] = 1, ["turn.y4m"] = 6 } do
      local run <close> = weft.run(graph, { fps = 2, outputs = { color = folder:file(name) } })
      local count
      run:render {
        progress = function(done)
          count = done
        end,
      }
      assert.equal(expected, count)
    end
  end)

  it("has a key light that casts shadows, from above and in front", function()
    local folder <close> = kit.folder()
    local squares = { { material = matte() }, { material = matte() }, { material = matte() } }
    -- A roof over the first square, which the camera sees edge on.
    local level = { -math.sqrt(0.5), 0, 0, math.sqrt(0.5) }
    squares[4] = { material = matte(), x = 0.5, y = 0.5, z = 0.5, rotation = level, scale = { 2, 2, 2 } }
    local path = write_model(folder, "roof.gltf", squares, { count = 3 })
    local run <close> = weft.run(path, { size = { 3 * CELL, CELL }, params = { camera = 1 } })
    run:step()
    local picture = run:read "color"
    local shaded, open = picture:at(2, 2), picture:at(12, 2)
    assert.is_true(shaded > 0.3 and shaded < open - 0.1 and open < 1)
    assert.near(open, picture:at(13, 3), 0.002)
  end)

  it("casts no false shadow on a floor that is added to its graph", function()
    local folder <close> = kit.folder()
    write_model(folder, "a.gltf", { { material = matte { alphaMode = "BLEND" } } }, {})
    assert.equal(0, (folder:shell "weft import a.gltf -o made"))
    local floor = kit.read("docs/import.md"):match "```text\n(local low.-)```"
    local script = kit.read(folder:file "made/graph.lua"):gsub("local function paint", floor .. "%0")
    folder:write("made/graph.lua", (script:gsub("draws = draws%(alpha, transmits%)", "draws = floor")))
    local run <close> = weft.run(folder:file "made", { size = { 64, 8 }, params = { pitch = 90, yaw = 63 } })
    run:step()
    local picture = run:read "color"
    -- A blended part casts none at all, and this row of the floor runs away from the key light.
    for x = 20, 52 do
      assert.near(picture:at(19, 4), picture:at(x, 4), 0.02)
    end
    assert.is_true(picture:at(19, 4) > 0.3)
  end)

  it("looks the same far from the origin, and warns only where floats are too coarse", function()
    local folder <close> = kit.folder()
    local function at(x, more)
      local square = { material = matte(), x = x, y = x, z = -x, scale = { 0.1, 0.1, 0.1 } }
      return write_model(folder, x .. ".gltf", { square, more }, {})
    end
    local function render(path)
      local run <close> = weft.run(path, { size = { 16, 16 } })
      run:step()
      assert.same({}, run:warnings())
      return run:read "color"
    end
    local near = render(at(0))
    kit.assert_image(function(x, y)
      return near:at(x, y)
    end, render(at(5000000)), 0.002)
    local apart = at(4000000, { material = matte(), x = 4000001, y = 4000000, z = -4000000 })
    assert.matches("steps of 0.5,", weft.check(apart)[1].message, 1, true)
    local warning = weft.check(kit.graph(function(g)
      g:camera { frame = g:mesh("far", { file = at(5000000) }) }
      g:output("out", g:image("out", { clear = 0 }))
    end))[1]
    assert.same({ "warning", "limit" }, { warning.severity, warning.code })
  end)

  it("takes the choices of the model that replaces it, and blames that one", function()
    local folder <close> = kit.folder()
    local stl = folder:write(
      "flat.STL",
      "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n"
    )
    local function first_problem(model, animation)
      return weft.check(stl, { inputs = { model = model }, params = { animation = animation } })[1]
    end
    assert.is_nil(first_problem(sliding(folder), "Slide"))
    assert.is_nil(first_problem(sliding(folder), "1"))
    assert.equal(sliding(folder), first_problem(sliding(folder), "Run").file)
    local obj = folder:write("b.obj", "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert.equal(obj, first_problem(obj).file)
    assert.not_matches("b.obj", first_problem(obj).message, 1, true)
    local library = folder:write("b.mtl", "newmtl a\nKd 1 0 0\n")
    assert.equal(library, first_problem(library).file)
    assert.matches("give the OBJ", first_problem(library).message)
    assert.matches("--each", kit.problem(weft.load, { stl, obj }).message, 1, true)
  end)

  it("is written out with all its files, and then gives the same pixels alone", function()
    local folder <close> = kit.folder()
    local textured = material(1, 0, 0.5)
    textured.pbrMetallicRoughness.baseColorTexture = { index = 0 }
    local name = 'say "$name" %s\n]]'
    local mappings = { KHR_materials_variants = { mappings = { { material = 1, variants = { 0 } } } } }
    folder:write("maps/red one.tga", row_file(0, 0, 255))
    local path = write_model(
      folder,
      "models/a.gltf",
      { { material = unlit(0), extensions = mappings, x = 0 }, { material = textured, mode = 1, x = 0 } },
      {
        picture = "../maps/red%20one.tga",
        extensions = { KHR_materials_variants = { variants = { { name = name } } } },
      }
    )
    local function render(graph)
      local run <close> = weft.run(graph, { size = { 16, 16 }, params = { variant = name }, find_nan = true })
      run:step()
      assert.same({}, run:warnings())
      return run:read "color"
    end
    local direct = render(path)
    local red, green = direct:at(8, 8)
    assert.is_true(red > 0.5 and green < 0.1)
    local status, _, errors = folder:shell "weft import models/a.gltf -o made && rm -r models maps"
    assert.equal(0, status, errors)
    assert.is_true(direct:bytes() == render(folder:file "made"):bytes())
  end)

  it("checks clean as an OBJ, twice in one graph, and names what is wrong with a file", function()
    local folder <close> = kit.folder()
    local obj = folder:write("flat.OBJ", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert.same({}, weft.check(obj))
    local both = kit.graph(function(g)
      local other = import(g, sliding(folder), { params = { background = "none" } })
      g:output("color", fx.composite(g, import(g, obj), other))
    end)
    assert.same({}, weft.check(both))
    local problem = weft.check(folder:write("junk.glb", "glTF\2\0\0\0, but no more"))[1]
    assert.equal("bad-file", problem.code)
    assert.equal("bad-value", kit.problem(weft.plan, obj, { params = { animation = "Walk" } }).code)
  end)
end)

describe('the tone curve "neutral"', function()
  it("is that of the Khronos PBR Neutral specification", function()
    local colors = { { 0.5, 0.3, 0.2 }, { 0.06, 0.02, 0.5 }, { 4, 1, 0.5 } }
    local result = kit.result(function(g)
      local pixels = weft.pixels {
        size = { 3, 1 },
        fill = function(x)
          return table.unpack(colors[x + 1])
        end,
      }
      local image = g:image("light", { size = { 3, 1 }, format = "rgba32f", data = pixels })
      g:output("out", fx.tonemap(g, image, { curve = "neutral" }))
    end)
    kit.assert_image(function(index)
      local c = colors[index + 1]
      local x = math.min(table.unpack(c))
      local f = x <= 0.08 and x - x ^ 2 / 0.16 or 0.04
      local p = math.max(table.unpack(c)) - f
      local new = p <= 0.76 and p or 1 - 0.24 ^ 2 / (p + 1 - 2 * 0.76)
      local g = 1 / (0.15 * (p - new) + 1)
      local function channel(value)
        return (value - f) * new / p * g + new * (1 - g)
      end
      return channel(c[1]), channel(c[2]), channel(c[3])
    end, result, 1e-3)
  end)
end)
