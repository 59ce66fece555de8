-- The effects that need a depth image or a sky, on scenes whose answers geometry gives.
local effects = require "spec.effect_kit"
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"
require "weft.spec"

local m = weft.math
local differing, result = effects.differing, effects.result

local PLACE =
  weft.glsl "uniform mat4 camera; void main() { gl_Position = camera * weft_model * vec4(weft_position, 1); }"
local WHITE = weft.glsl "out vec4 color; void main() { color = vec4(1); }"

local function box(mesh, centre, size)
  return { mesh = mesh, transform = m.multiply(m.translate(centre), m.scale(size)) }
end

local function draw(g, draws, camera)
  local depth, color = g:image("depth", { format = "d32f" }), g:image "color"
  g:render("draw", {
    vertex = PLACE,
    fragment = WHITE,
    color = color,
    depth = depth,
    draws = draws,
    bind = { camera = camera },
  })
  return depth, color
end

local function seen(pixels, camera, point)
  local at = m.transform(camera, point)
  return (pixels:at(math.floor((1 + at[1]) / 2 * pixels.width), math.floor((1 - at[2]) / 2 * pixels.height)))
end

describe("fx.shadows #slow", function()
  it("darkens the floor where the light's ray meets a slab, in each cascade", function()
    local view, projection = m.look_at({ 0, 3, 0 }, { 0, 0, -7 }), m.perspective(1.1, 1, 0.1, 100)
    local distances = { 4, 9, 22 }
    local pixels = kit.result(function(g)
      local cube = g:mesh("cube", { shape = "cube" })
      local floor = box(cube, { 0, -0.5, 0 }, { 200, 1, 200 })
      local depth, casters = draw(g, floor, m.multiply(projection, view)), { floor }
      for _, z in ipairs(distances) do
        table.insert(casters, box(cube, { 10, 10, -z }, { 2, 0.01, z / 3 }))
      end
      local options = {
        draws = casters,
        view = view,
        projection = projection,
        light = { 1, 1, 0 },
        distance = 30,
        resolution = 1024,
      }
      g:output("out", fx.shadows(g, depth, options))
    end, 1, { size = { 160, 160 } })
    for _, z in ipairs(distances) do
      for x, lit in pairs { [-1.5] = 1, [-0.6] = 0, [0.6] = 0, [1.5] = 1 } do
        assert.equal(lit, seen(pixels, m.multiply(projection, view), { x, 0, -z }), x .. ", " .. z)
      end
      assert.equal(1, seen(pixels, m.multiply(projection, view), { 0, 0, -z * 1.4 }))
    end
  end)
end)

describe("fx.ssao #slow", function()
  it("sees the whole sky from open floor, and about half beside a wall", function()
    local view, projection = m.look_at({ 0, 4, 4 }, { 0, 0, 0 }), m.perspective(0.9, 1, 0.1, 100)
    local camera = m.multiply(projection, view)
    local pixels = kit.result(function(g)
      local cube = g:mesh("cube", { shape = "cube" })
      local depth = draw(
        g,
        { box(cube, { 0, -0.5, 0 }, { 99, 1, 99 }), box(cube, { 0, 0, -0.5 }, { 99, 99, 1 }) },
        camera
      )
      g:output("out", fx.ssao(g, depth, { projection = projection, radius = 1.5 }))
    end, 1, { size = { 192, 192 } })
    assert.near(1, seen(pixels, camera, { 0, 0, 1.9 }), 0.03)
    assert.near(0.5, seen(pixels, camera, { 0, 0, 0.08 }), 0.1)
  end)
end)

describe("fx.taa #slow", function()
  it("settles on how much of each pixel an edge covers, and follows the camera", function()
    local projection, size = m.orthographic(16, 16, 0, 10), { 16, 16 }
    for _, speed in ipairs { 0, 1 } do
      local function view(frame)
        return m.translate { 0, speed * (frame.index - 63), 0 }
      end
      local pixels = kit.result(function(g)
        local wall = box(g:mesh("cube", { shape = "cube" }), { -49.75, 0, -5 }, { 100, 999, 1 })
        local depth, color = draw(g, wall, function(frame)
          return m.multiply(m.jitter(projection, frame.index, size), view(frame))
        end)
        g:output("out", fx.taa(g, color, { depth = depth, view = view, projection = projection }))
      end, 64, { size = size })
      kit.assert_pixel({ 1 }, pixels, 7, 1, 0.01)
      kit.assert_pixel({ 0.25 }, pixels, 8, 1, 0.1)
      kit.assert_pixel({ 0 }, pixels, 9, 1, 0.01)
    end
  end)

  it("finds a moving camera's history where it was", function()
    local projection = m.orthographic(16, 2, 0, 10)
    local pixels = kit.result(function(g)
      -- Stripes of 0, 1 and 2 that stand still in the world. In the second frame they are 1, 2 and 3.
      local shader =
        weft.glsl "vec4 shade(vec2 uv) { return vec4((weft_pixel.x + weft_frame) % 3 + weft_frame); }"
      local function view(frame)
        return m.translate { -frame.index, 0, 0 }
      end
      local options = {
        depth = g:image("depth", { format = "d32f", clear = 0.5 }),
        view = view,
        projection = projection,
        feedback = 1,
      }
      g:output("out", fx.taa(g, g:filter("stripes", { shader = shader }), options))
    end, 2, { size = { 16, 2 } })
    for x = 1, 14 do
      kit.assert_pixel({ math.max((x + 1) % 3, 1) }, pixels, x, 0, 0.02)
    end
  end)
end)

describe("fx.depth_of_field #slow", function()
  local function edge_at(distance)
    local projection = m.perspective(1, 1, 0.5, 100)
    return kit.result(function(g)
      local depth =
        g:image("depth", { format = "d32f", clear = m.transform(projection, { 0, 0, -distance })[3] })
      local edge =
        g:filter("edge", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(step(0.5, uv.x)); }" })
      g:output(
        "out",
        fx.depth_of_field(g, edge, { depth = depth, projection = projection, focus = 5, radius = 12 })
      )
    end, 1, { size = { 40, 32 } })
  end

  it("leaves the plane of focus sharp", function()
    kit.assert_image(function(x)
      return x >= 20 and 1 or 0
    end, edge_at(5), 1e-3)
  end)

  it("spreads an edge as a disc of the thin lens's radius does", function()
    local pixels, radius = edge_at(20), 12 * (1 - 5 / 20)
    for x = 0, 39 do
      local t = math.max(-1, math.min((x - 19.5) / radius, 1))
      kit.assert_pixel({ 0.5 + (math.asin(t) + t * math.sqrt(1 - t * t)) / math.pi }, pixels, x, 16, 0.08)
    end
  end)
end)

describe("fx.environment #slow", function()
  local SKY = weft.glsl [[
    vec4 shade(vec2 uv) {
      float around = 6.2831853 * (uv.x - 0.5), down = 3.1415927 * uv.y;
      return vec4(1.0 + vec3(sin(down) * sin(around), cos(down), -sin(down) * cos(around)), 1);
    }
  ]]

  local function probe(name, expression)
    return kit.result(function(g)
      local baked =
        fx.environment(g, g:filter("sky", { shader = SKY, size = { 256, 128 }, once = true }), { size = 32 })
      local shader = ("uniform sampler%s baked; vec4 shade(vec2 uv) { return %s; }"):format(
        name == "response" and "2D" or "Cube",
        expression
      )
      g:output("out", g:filter("probe", { shader = weft.glsl(shader), bind = { baked = baked[name] } }))
    end, 2, { size = { 1, 1 } })
  end

  it("mirrors a sky of 1 + d when smooth, and gathers 1 + 2/3 d of it when matte", function()
    for _, d in ipairs { { 0.6, 0.8, 0 }, { -0.8, 0, 0.6 }, { 0, -0.6, -0.8 } } do
      local lookup = ("textureLod(baked, vec3(%g, %g, %g), 0.0)"):format(table.unpack(d))
      for name, share in pairs { specular = 1, diffuse = 2 / 3 } do
        kit.assert_pixel(
          { 1 + share * d[1], 1 + share * d[2], 1 + share * d[3] },
          probe(name, lookup),
          0,
          0,
          0.03
        )
      end
    end
  end)

  it("gives a mirror Schlick's reflectance", function()
    local fresnel = (1 - 8.5 / 32) ^ 5
    kit.assert_pixel(
      { 1 - fresnel, fresnel },
      probe("response", "texelFetch(baked, ivec2(8, 0), 0)"),
      0,
      0,
      0.01
    )
  end)
end)

describe("the scene effects", function()
  local SIZE = { 64, 48 }
  local REVERSE = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 1, 1 }
  local CHECKS = weft.glsl [[
    out vec4 color;
    void main() { color = vec4(int(gl_FragCoord.x) / 4 % 2); }
  ]]
  local GATHER = weft.glsl [[
    uniform sampler2D results[5];
    vec4 shade(vec2 uv) {
      vec4 four;
      for (int i = 0; i < 4; i++) four[i] = texelFetch(results[i], weft_pixel, 0).r;
      return vec4(four.xyz, four.w + texelFetch(results[4], weft_pixel, 0).r);
    }
  ]]

  -- A box on a floor, under the sky, from a camera that slides. `how` has the camera's lens, and may ask for
  -- plain matrices, for a scene of another size or place, or for a spoilt depth image.
  local function all_effects(how)
    local unit, shift = how.unit or 1, how.shift or 0
    local function at(x, y, z)
      return { unit * x + shift, unit * y, unit * z }
    end
    local function view(frame)
      return m.multiply(
        m.translate { unit * 0.4 * (frame.index - 1), 0, 0 },
        m.look_at(at(2, 1.5, 3), at(0, 0.4, 0))
      )
    end
    return result(SIZE, function(g)
      local cube = g:mesh("cube", { shape = "cube" })
      local draws =
        { box(cube, at(0, -0.5, 0), { 5 * unit, unit, 5 * unit }), box(cube, at(0, 0.5, 0), unit) }
      local near, far = (how.near or 0.3) * unit, how.far and how.far * unit
      local camera =
        g:camera { view = view, near = near, far = far, height = how.height, reverse_z = how.reverse_z }
      local depth, color = g:image("depth", { format = "d32f" }), g:image("color", { clear = 0.5 })
      local bind = { camera = camera.view_projection }
      g:render(
        "draw",
        { vertex = PLACE, fragment = CHECKS, color = color, depth = depth, draws = draws, bind = bind }
      )
      local lens = how.height and m.orthographic(how.height * 4 / 3, how.height, near, far)
        or m.perspective(0.8, 4 / 3, near, far)
      lens = how.reverse_z and m.multiply(REVERSE, lens) or lens
      local function with(options, takes_view)
        options.camera = not how.plain and camera or nil
        options.projection = how.plain and lens
        options.view = how.plain and takes_view and view
        return options
      end
      if how.spoil then
        local spoil = weft.glsl [[
          uniform sampler2D depth;
          uniform float bad;
          vec4 shade(vec2 uv) { return weft_pixel == ivec2(22, 35) ? vec4(bad) : texelFetch(depth, weft_pixel, 0); }
        ]]
        depth =
          g:filter("spoilt", { shader = spoil, format = "r32f", bind = { depth = depth, bad = how.spoil } })
      end
      local results = {
        fx.ssao(g, depth, with { radius = 0.5 * unit }),
        fx.shadows(
          g,
          depth,
          with({ draws = draws, light = { -1, 1, 0.3 }, distance = 15 * unit, resolution = 128 }, true)
        ),
        fx.depth_of_field(g, color, with { depth = depth, focus = 3 * unit }),
        fx.taa(g, color, with({ depth = depth }, true)),
        fx.motion_blur(g, color, with({ depth = depth }, true)),
      }
      g:output("out", g:filter("out", { shader = GATHER, bind = { results = results } }))
    end, 2)
  end

  local forward
  lazy_setup(function()
    forward = all_effects { far = 1e4 }
  end)

  it("are the same with reverse and infinite depth, by a camera or by matrices", function()
    for index, how in ipairs {
      { far = 1e4, plain = true },
      { far = 1e4, reverse_z = true },
      { far = 1e4, reverse_z = true, plain = true },
      {},
      { plain = true },
      { reverse_z = true },
      { reverse_z = true, plain = true },
    } do
      assert.is_true(differing(forward, all_effects(how), 0.05) <= 6, "way " .. index)
    end
  end)

  it("are the same in a tiny scene, a huge one, and one far from the origin", function()
    for index, how in ipairs { { unit = 1e-6 }, { unit = 1e8, reverse_z = true }, { shift = 100 } } do
      assert.is_true(differing(forward, all_effects(how), 0.1) <= 60, "scene " .. index)
    end
  end)

  it("are right without perspective, whichever way depth runs and wherever it starts", function()
    local pixels = all_effects { height = 4, far = 20 }
    local camera = m.multiply(m.orthographic(16 / 3, 4, 0.3, 20), m.look_at({ 2, 1.5, 3 }, { 0, 0.4, 0 }))
    local function effects_at(point)
      local at = m.transform(camera, point)
      return { pixels:at(math.floor((1 + at[1]) * 32), math.floor((1 - at[2]) * 24)) }
    end
    assert.same({ 1, 0 }, { effects_at({ -1.2, 0, 1.2 })[2], effects_at({ 1.1, 0, -0.1 })[2] })
    assert.near(1, effects_at({ 1.3, 0, 1.3 })[1], 0.03)
    assert.is_true(effects_at({ 0, 0, 0.56 })[1] < 0.85)
    for index, how in ipairs { { reverse_z = true }, { reverse_z = true, plain = true }, { near = -20 } } do
      how.height, how.far = 4, 20
      assert.is_true(differing(pixels, all_effects(how), 0.1) <= 6, "way " .. index)
    end
  end)

  it("make no NaN of a depth that is not finite, and change little around it", function()
    for _, bad in ipairs { 0 / 0, math.huge, -math.huge } do
      local pixels = all_effects { far = 1e4, spoil = bad }
      assert.all_finite(pixels)
      assert.is_true(differing(forward, pixels, 0.15) <= 3)
    end
  end)

  it("refuse to guess what drew their depth", function()
    for _, call in ipairs {
      function(g, depth)
        fx.ssao(g, depth, {})
      end,
      function(g, depth)
        fx.ssao(g, depth, { camera = g:camera(), projection = m.identity() })
      end,
      function(g, depth)
        fx.ssao(g, depth, { camera = m.identity() })
      end,
      function(g, depth)
        fx.taa(g, depth, { camera = g:camera() })
      end,
      function(g, depth)
        fx.motion_blur(g, depth, { depth = depth, projection = m.identity() })
      end,
      function(g)
        local depth = draw(
          g,
          { mesh = g:mesh("cube", { shape = "cube" }) },
          g:camera({ reverse_z = true }).view_projection
        )
        fx.ssao(g, depth, { camera = g:camera() })
      end,
    } do
      local graph = kit.graph(function(g)
        call(g, g:image("flat", { format = "r32f", clear = 0.5 }))
      end)
      assert.equal("bad-value", kit.problem(weft.plan, graph).code)
    end
  end)
end)

describe("a caster with shaders of its own", function()
  -- Two level squares at a height of 1 or more, whose middles the fragment shader cuts out.
  local SQUARES = weft.glsl [[
    #include "weft/camera.glsl"
    uniform WeftCamera camera;
    uniform float height;
    out vec2 corner;
    void main() {
      corner = 2.0 * vec2(gl_VertexIndex % 2, gl_VertexIndex / 2) - 1.0;
      gl_Position = camera.view_projection * vec4(corner.x + 4 * gl_InstanceIndex - 2 - height, height, corner.y, 1);
    }
  ]]
  local FRAMES = weft.glsl [[
    in vec2 corner;
    out vec4 color;
    void main() {
      if (length(corner) < 0.5) discard;
      color = vec4(1);
    }
  ]]

  local function scene(casters_of)
    return function(g)
      local camera =
        g:camera { eye = { 0, 0.5, 0 }, up = { 0, 0, -1 }, height = 4, far = 5, reverse_z = true }
      local cube = g:mesh("cube", { shape = "cube" })
      local depth, color = draw(g, box(cube, { 0, -0.5, 0 }, { 20, 1, 20 }), camera.view_projection)
      local casters = casters_of(g, camera, cube, { color = color, depth = depth })
      local options = {
        camera = camera,
        draws = casters,
        light = { -1, 1, 0 },
        distance = 2,
        cascades = 1,
        resolution = 768,
      }
      g:output("out", fx.shadows(g, depth, options))
    end
  end

  -- Whether the floor is lit at each whole x from -3 to 3, and at z = 0.75 or 0.
  local function rows(pixels)
    local found = {}
    for _, y in ipairs { 22, 16 } do
      local row = ""
      for x = -3, 3 do
        row = row .. ("%.0f"):format((pixels:at(math.floor(32 + 8 * x * 0.9), y)))
      end
      found[#found + 1] = row
    end
    return found
  end

  it("casts through the options of its g:render, with the holes that it cuts, from any height", function()
    for _, height in ipairs { 1, 500 } do
      local build = scene(function(g, camera, _, pass)
        pass.vertex, pass.fragment, pass.topology, pass.blend = SQUARES, FRAMES, "triangle_strip", "over"
        pass.bind = { camera = camera, height = height }
        pass.draws = { indirect = g:buffer("records", { data = ("I4"):rep(4):pack(4, 2, 0, 0) }) }
        g:render("squares", pass)
        return pass
      end)
      assert.same({ "0011100", "0111110" }, rows(result({ 64, 32 }, build)))
      assert.same({}, weft.check(kit.graph(build)))
    end
  end)

  it("casts beside mesh draws, which may keep the binds and the scissor of their own pass", function()
    local build = scene(function(_, camera, cube)
      local plain = box(cube, { -3, 1, 0 }, { 1, 0.01, 2 })
      plain.bind, plain.scissor = { tint = 1 }, { 0, 0, 1, 1 }
      local draws = box(cube, { 1, 1, 0 }, { 1, 0.01, 1 })
      return { plain, { vertex = PLACE, draws = draws, bind = { camera = camera.view_projection } } }
    end)
    assert.same({ "1011111", "1011101" }, rows(result({ 64, 32 }, build)))
  end)

  kit.needing "meshShader"("casts from a mesh shader #modern", function()
    local shader = weft.glsl [[
      #extension GL_EXT_mesh_shader : require
      layout(local_size_x = 1) in;
      layout(triangles, max_vertices = 3, max_primitives = 1) out;
      uniform mat4 camera;
      void main() {
        SetMeshOutputsEXT(3, 1);
        for (int i = 0; i < 3; i++)
          gl_MeshVerticesEXT[i].gl_Position = camera * vec4(i == 0 ? -9.0 : -1.5, 1, i == 0 ? 0 : 18 * i - 27, 1);
        gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
      }
    ]]
    local build = scene(function(_, camera)
      return { mesh_shader = shader, draws = { groups = 1 }, bind = { camera = camera.view_projection } }
    end)
    assert.same({ "0001111", "0001111" }, rows(result({ 64, 32 }, build)))
  end)

  it("casts the pose of an animated mesh, as a plain draw does", function()
    -- A triangle at a height of 1, which slides from x = -3 to 1 in a second.
    local folder <close> = kit.folder()
    folder:write("slide.bin", ("f"):rep(17):pack(-0.6, 0, -2, 0.6, 0, -2, 0, 0, 9, 0, 1, -3, 1, 0, 1, 1, 0))
    local file = folder:write(
      "slide.gltf",
      [[{
      "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
      "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
      "animations": [{ "samplers": [{ "input": 1, "output": 2 }],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }] }],
      "buffers": [{ "uri": "slide.bin", "byteLength": 68 }], "bufferViews": [{ "buffer": 0, "byteLength": 68 }],
      "accessors": [
        { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [-0.6, 0, -2], "max": [0.6, 0, 9] },
        { "bufferView": 0, "byteOffset": 36, "componentType": 5126, "type": "SCALAR", "count": 2, "min": [0], "max": [1] },
        { "bufferView": 0, "byteOffset": 44, "componentType": 5126, "type": "VEC3", "count": 2 }]
    }]]
    )
    local build = scene(function(g, camera)
      local mesh = g:mesh("slide", { file = file })
      local draws = { mesh = mesh, animation = 1, time = 0.75, instances = 1 }
      return {
        { mesh = mesh, animation = 1, time = 0.25 },
        { vertex = PLACE, draws = draws, bind = { camera = camera.view_projection } },
      }
    end)
    assert.same({ "1101011", "1101011" }, rows(result({ 64, 32 }, build)))
  end)

  it("is not left in the wrong place in silence", function()
    for severity, casters_of in pairs {
      ["error of a matrix"] = function(_, _, cube)
        return { vertex = PLACE, draws = { mesh = cube }, bind = { camera = m.identity() } }
      end,
      ["error of no shader"] = function()
        return { vertices = 3 }
      end,
      warning = function(_, _, cube)
        return { mesh = cube, instances = 9 }
      end,
    } do
      local problem = weft.check(kit.graph(scene(casters_of)))[1]
      assert.same({ severity:match "%a+", "bad-value" }, { problem.severity, problem.code })
    end
  end)
end)
