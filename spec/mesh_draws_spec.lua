local kit = require "spec.kit"
local squares = require "spec.squares_kit"
local weft = require "weft"

local m = weft.math

local it_with_lists = kit.needing "shaderSampledImageArrayNonUniformIndexing"

local folder

before_each(function()
  folder = kit.folder()
end)

after_each(function()
  folder:__close()
end)

local function coloured(color, mode)
  return { pbrMetallicRoughness = { baseColorFactor = color }, alphaMode = mode }
end

local function calls(graph)
  return kit.named(weft.plan(graph).passes, "draw").calls
end

-- A square for each pixel. The material of the nth has a texture whose alpha is 255 and whose red and green,
-- as data, spell its number.
local function grid(side, count)
  local list, rest = {}, { materials = {}, textures = {}, images = {} }
  for index = 0, side * side - 1 do
    list[index + 1] = { at = { index % side, side - 1 - index // side, 0 }, material = index % count + 1 }
  end
  for index = 0, count - 1 do
    local texel = string.char(0, index % 256, index // 256, 255)
    rest.images[index + 1] = squares.picture(folder, index .. ".tga", 1, 1, texel)
    rest.textures[index + 1] = { source = index }
    rest.materials[index + 1] = { pbrMetallicRoughness = { metallicRoughnessTexture = { index = index } } }
  end
  return squares.write(folder, list, rest)
end

local NUMBER = squares.fragment "vec4(round(255.0 * m.roughness) + 256.0 * round(255.0 * m.metallic))"

local function assert_grid(side, count)
  local file = grid(side, count)
  local pixels, graph = squares.run({ side, side }, function(g)
    squares.draw(g, { mesh = g:mesh("grid", { file = file }) }, { fragment = NUMBER })
  end)
  kit.assert_image(function(x, y)
    return (y * side + x) % count
  end, pixels)
  return graph
end

describe("a model of many parts", function()
  it("is one call if they share their textures", function()
    assert.equal(1, calls(assert_grid(20, 1)))
  end)

  it("has each part's own texture on any device", function()
    assert_grid(12, 140)
  end)

  it_with_lists("is one call with 10,000 parts and 1,000 textures #modern", function()
    assert.equal(1, calls(assert_grid(100, 1000)))
  end)

  it("takes a transform, a material and instances that change, also with weft_model declared", function()
    local file = grid(8, 1)
    local pixels, graph = squares.run({ 8, 32 }, function(g)
      local draw = { mesh = g:mesh("grid", { file = file }), first_instance = 1 }
      draw.material = { base_color = { 0.25, 0.5, 1 } }
      function draw.transform(frame)
        return m.translate { frame.index, 0, 0 }
      end
      function draw.instances(frame)
        return frame.index
      end
      local vertex = weft.glsl [[
        uniform mat4 weft_model;
        out vec2 uv;
        void main() {
          vec2 place = (weft_model * vec4(weft_position, 1)).xy + vec2(0, 8 * gl_InstanceIndex);
          uv = weft_uv;
          gl_Position = vec4(2.0 * place / vec2(weft_size) - 1.0, 0.5, 1);
        }
      ]]
      squares.draw(g, draw, { vertex = vertex })
    end, 3)
    assert.equal(1, calls(graph))
    kit.assert_image(function(x, y)
      return x >= 2 and y >= 8 and y < 24 and 0.25 or 0
    end, pixels)
  end)

  it("is still one call when the script's own shader culls the parts", function()
    local file = grid(8, 1)
    local pixels, graph = squares.run({ 8, 8 }, function(g)
      local mesh = g:mesh("grid", { file = file })
      local records = g:buffer("records", { bytes = mesh.records.bytes })
      g:compute("cull", {
        threads = mesh.parts.count,
        bind = { Parts = mesh.parts, Records = records },
        shader = weft.glsl [[
          #include "weft/mesh.glsl"
          struct Record { uint vertices, instances, first, base, first_instance; };
          readonly buffer Parts { WeftPart parts[]; };
          writeonly buffer Records { Record records[]; };
          void main() {
            WeftPart part = parts[gl_GlobalInvocationID.x];
            bool is_left = (part.model * vec4(part.high, 1)).x <= 3.0;
            records[gl_GlobalInvocationID.x] = Record(part.count, uint(is_left), part.first, 0, 0);
          }
        ]],
      })
      squares.draw(g, { mesh = mesh, indirect = records })
    end)
    assert.equal(1, calls(graph))
    kit.assert_image(function(x)
      return x < 3 and 1 or 0
    end, pixels)
  end)

  it("may sample a depth image in a thousand calls, and read its matrix in the fragment stage", function()
    local file = grid(33, 1)
    local pixels = squares.run({ 33, 33 }, function(g)
      local depth = g:image("depth", { format = "d32f" })
      g:filter("half", { to = depth, shader = kit.solid, bind = { value = { 0.5, 0, 0, 0 } } })
      squares.draw(g, { mesh = g:mesh("grid", { file = file }) }, {
        bind = { depth = depth },
        fragment = weft.glsl [[
          uniform sampler2D depth;
          uniform mat4 weft_model;
          out vec4 color;
          void main() { color = vec4(weft_model[3].x + texelFetch(depth, ivec2(0), 0).r); }
        ]],
      })
    end)
    kit.assert_image(function(x)
      return x + 0.5
    end, pixels)
  end)

  it("is not declared anew when a slider moves its transform or its material", function()
    local file = grid(8, 1)
    local graph = kit.graph(function(g, p)
      local draw = { mesh = g:mesh("grid", { file = file }), transform = m.translate { p.x, 0, 0 } }
      draw.material = { base_color = p.x / 8 }
      squares.draw(g, draw)
    end, { size = { 8, 8 }, params = { x = 1 } })
    kit.let_settle(file)
    local run <close> = weft.run(graph)
    run:step()
    local declared = kit.graphs_declared(function()
      run:set("x", 4)
      run:step()
    end)
    assert.equal(0, declared)
    kit.assert_image(function(x)
      return x >= 4 and 0.5 or 0
    end, run:read "out")
  end)
end)

describe("the last frame's matrix", function()
  for _, side in ipairs { 1, 8 } do
    it(("is this frame's at first, and then the one before, with %d parts"):format(side * side), function()
      local file, asked = grid(side, 1), 0
      local run <close> = weft.run(kit.graph(function(g)
        local draw = { mesh = g:mesh("grid", { file = file }) }
        function draw.transform(frame)
          asked = asked + 1
          return m.translate { 0, 0, (frame.index + 1) ^ 2 }
        end
        squares.draw(g, draw, {
          vertex = weft.glsl [[
            out vec2 z;
            void main() {
              vec4 now = weft_model * vec4(weft_position, 1);
              z = vec2(now.z, (weft_previous_model * vec4(weft_previous_position, 1)).z);
              gl_Position = vec4(2.0 * now.xy / vec2(weft_size) - 1.0, 0.5, 1);
            }
          ]],
          fragment = weft.glsl "in vec2 z; out vec4 color; void main() { color = vec4(z, 0, 1); }",
        })
      end, { size = { side, side } }))
      for _, expected in ipairs { { 1, 1 }, { 4, 1 }, { 9, 4 } } do
        run:step()
        kit.assert_pixel(expected, run:read "out", 0, 0, 1e-5)
      end
      assert.equal(3, asked)
    end)
  end
end)

describe("blended parts", function()
  local RED, GREEN, BLUE = { 1, 0, 0, 0.5 }, { 0, 1, 0, 0.5 }, { 0, 0, 1, 0.5 }
  local MATERIALS = { coloured(RED, "BLEND"), coloured(GREEN, "BLEND"), coloured(BLUE, "BLEND") }
  local OVER = { blend = "over", fragment = squares.fragment "vec4(m.base_color.rgb, 1) * m.base_color.a" }

  -- Red is in the middle, green nearest and blue farthest.
  local function panes(materials, rest)
    rest = rest or {}
    rest.materials = materials or MATERIALS
    local list = {}
    for index, z in ipairs { 0, 1, -1 } do
      list[index] = { at = { 0, 0, z }, material = index }
    end
    return squares.write(folder, list, rest)
  end

  -- Each pane shows half as much as the one before it.
  local FROM_THE_FRONT, FROM_BEHIND = { 0.25, 0.5, 0.125 }, { 0.25, 0.125, 0.5 }

  it("are drawn back to front, by whatever the vertex shader does in each frame", function()
    local file = panes()
    for _, mode in ipairs(kit.modes) do
      local run <close> = weft.run(
        kit.graph(function(g)
          squares.draw(g, { mesh = g:mesh("panes", { file = file }) }, {
            blend = "over",
            fragment = weft.glsl [[
              uniform float gain;
              in vec2 uv;
              out vec4 color;
              void main() { color = gain * vec4(weft_material(uv).base_color.rgb, 1); }
            ]],
            vertex = weft.glsl [[
              uniform mat4 lens;
              out vec2 uv;
              void main() { uv = weft_uv; gl_Position = lens * weft_model * vec4(weft_position, 1); }
            ]],
            bind = {
              gain = 0.5,
              lens = function(frame)
                local eye = { 0.5, 0.5, frame.index == 1 and -5 or 5 }
                return m.multiply(m.perspective(0.1, 1, 1, 9), m.look_at(eye, { 0.5, 0.5, 0 }))
              end,
            },
          })
        end, { size = { 1, 1 } }),
        mode
      )
      for _, expected in ipairs { FROM_THE_FRONT, FROM_BEHIND, FROM_THE_FRONT } do
        run:step()
        kit.assert_pixel(expected, run:read "out", 0, 0)
      end
    end
  end)

  it("are sorted in an orthographic view, whichever way its depth runs", function()
    local file = panes()
    for test, expected in pairs { less = FROM_THE_FRONT, greater = FROM_BEHIND } do
      local pixels, graph = squares.run({ 1, 1 }, function(g)
        local keys = { blend = "over", fragment = OVER.fragment, depth_test = test, depth_write = false }
        keys.depth = g:image("depth", { format = "d32f", clear = test == "less" and 1 or 0 })
        squares.draw(g, { mesh = g:mesh("panes", { file = file }) }, keys)
      end)
      kit.assert_pixel(expected, pixels, 0, 0)
      assert.equal(1, calls(graph))
    end
  end)

  it("are sorted though each has its own texture", function()
    local materials, rest = {}, { images = {}, textures = {} }
    for index, texel in ipairs { "\255\0\0\255", "\0\255\0\255", "\0\0\255\255" } do
      rest.images[index] = squares.picture(folder, index .. ".tga", 1, 1, texel)
      rest.textures[index] = { source = index - 1 }
      materials[index] = coloured({ 1, 1, 1, 0.5 }, "BLEND")
      materials[index].pbrMetallicRoughness.baseColorTexture = { index = index - 1 }
    end
    local file = panes(materials, rest)
    local pixels = squares.run({ 1, 1 }, function(g)
      squares.draw(g, { mesh = g:mesh("panes", { file = file }) }, OVER)
    end)
    kit.assert_pixel(FROM_THE_FRONT, pixels, 0, 0)
  end)

  it("are sorted across draws and models, and come after what is solid", function()
    local two = squares.write(
      folder,
      { { at = { 0, 0, 1 }, material = 2 }, { at = { 0, 0, -1 }, material = 3 } },
      { materials = MATERIALS, name = "two.gltf" }
    )
    local one = squares.write(folder, { { material = 1 } }, { materials = MATERIALS, name = "one.gltf" })
    local wall = squares.write(folder, { { material = 1 } }, { materials = { coloured { 1, 1, 1, 1 } } })
    local pixels = squares.run({ 1, 1 }, function(g)
      squares.draw(g, {
        { mesh = g:mesh("two", { file = two }) },
        { mesh = g:mesh("one", { file = one }), transform = m.translate { 0, 0, 0.5 } },
        { mesh = g:mesh("wall", { file = wall }), transform = m.translate { 0, 0, -5 } },
      }, OVER)
    end)
    kit.assert_pixel({ 0.375, 0.625, 0.25, 1 }, pixels, 0, 0)
  end)

  it("are sorted anew as a slider moves the camera, with no new graph", function()
    local file = kit.let_settle(panes())
    local run <close> = weft.run(kit.graph(function(g, p)
      local camera =
        g:camera { eye = { 0.5, 0.5, p.z }, target = { 0.5, 0.5, 0 }, fov = 0.1, reverse_z = true }
      squares.draw(g, { mesh = g:mesh("panes", { file = file }), material = { roughness = 1 / p.z ^ 2 } }, {
        blend = "over",
        bind = { camera = camera, gain = math.abs(p.z) / 10 },
        specialize = { "half_alpha" },
        vertex = weft.glsl [[
          #include "weft/camera.glsl"
          uniform WeftCamera camera;
          layout(location = 0) out vec2 coordinates;
          void main() {
            coordinates = weft_uv;
            gl_Position = camera.view_projection * weft_model * vec4(weft_position, 1);
          }
        ]],
        fragment = weft.glsl [[
          uniform float gain, half_alpha = 0.5;
          layout(location = 0) in vec2 uv;
          out vec4 color;
          void main() { color = vec4(gain * weft_material(uv).base_color.rgb, half_alpha); }
        ]],
      })
    end, { size = { 1, 1 }, params = { z = 5 } }))
    run:step()
    kit.assert_pixel(FROM_THE_FRONT, run:read "out", 0, 0)
    local declared = kit.graphs_declared(function()
      run:set("z", -10)
      run:step()
    end)
    assert.equal(0, declared)
    kit.assert_pixel({ 0.5, 0.25, 1 }, run:read "out", 0, 0)
  end)

  it("are sorted with shaders of an old version, and beside a fragment shader of HLSL", function()
    local file = panes()
    local vertex = weft.glsl [[
      #version 120
      varying vec4 tint;
      void main() {
        vec4 place = weft_model * vec4(weft_position, 1);
        tint = 0.5 * vec4(equal(place.zzzz, vec4(0, 1, -1, place.z)));
        gl_Position = vec4(2.0 * place.xy - 1.0, 0.5 - place.z / 20.0 * float(2 - weft_size.x), 1);
      }
    ]]
    for _, fragment in ipairs {
      weft.glsl "#version 120\nvoid main() { gl_FragColor = vec4(0.5 * weft_material(vec2(0)).base_color.rgb, 0.5); }",
      weft.hlsl "float4 main(float4 tint : COLOR) : SV_Target { return tint; }",
    } do
      local pixels = squares.run({ 1, 1 }, function(g)
        local keys = { blend = "over", vertex = vertex, fragment = fragment }
        squares.draw(g, { mesh = g:mesh("panes", { file = file }) }, keys)
      end)
      kit.assert_pixel(FROM_THE_FRONT, pixels, 0, 0)
    end
  end)

  it_with_lists("are sorted in one call with a hundred textures #modern", function()
    local list, rest, expected = {}, { materials = {}, textures = {}, images = {} }, 0
    for index = 1, 100 do
      local rank = index * 7 % 100
      list[index] = { at = { 0, 0, rank / 20 }, material = index }
      rest.images[index] =
        squares.picture(folder, index .. ".tga", 1, 1, string.char(rank % 7 * 40, 0, 0, 255))
      rest.textures[index] = { source = index - 1 }
      rest.materials[index] = { alphaMode = "BLEND", occlusionTexture = { index = index - 1 } }
      expected = expected + ((index - 1) % 7 * 40 / 255 - expected) / 8
    end
    local file = squares.write(folder, list, rest)
    local pixels, graph = squares.run({ 1, 1 }, function(g)
      local keys = { blend = "over", fragment = squares.fragment "vec4(vec3(m.occlusion), 1) / 8.0" }
      squares.draw(g, { mesh = g:mesh("panes", { file = file }) }, keys)
    end)
    kit.assert_pixel({ expected }, pixels, 0, 0, 1e-5)
    assert.equal(1, calls(graph))
  end)

  it("may be any mesh's, by its draw's alpha mode", function()
    local file = squares.write(folder, { { material = 1 } }, { materials = { coloured { 1, 1, 1, 1 } } })
    local pixels = squares.run({ 1, 1 }, function(g)
      local mesh, draws = g:mesh("pane", { file = file }), {}
      for index, color in ipairs { RED, GREEN, BLUE } do
        draws[index] = { mesh = mesh, material = { base_color = color, alpha_mode = "blend" } }
        draws[index].transform = m.translate { 0, 0, ({ 0, 1, -1 })[index] }
      end
      squares.draw(g, draws, OVER)
    end)
    kit.assert_pixel(FROM_THE_FRONT, pixels, 0, 0)
  end)

  it("are sorted by the hundred", function()
    local list, materials, expected = {}, {}, 0
    for index = 1, 300 do
      local rank = index * 7 % 300
      list[index] = { at = { 0, 0, rank / 40 }, material = index }
      materials[index] = coloured({ rank % 11 / 10, 0, 0, 0.0625 }, "BLEND")
    end
    for rank = 0, 299 do
      expected = expected + (rank % 11 / 10 - expected) * 0.0625
    end
    local file = squares.write(folder, list, { materials = materials })
    local pixels = squares.run({ 1, 1 }, function(g)
      squares.draw(g, { mesh = g:mesh("panes", { file = file }) }, OVER)
    end)
    kit.assert_pixel({ expected }, pixels, 0, 0, 1e-5)
  end)

  it("are a warning where they cannot be sorted, unless their order does not matter", function()
    local file = panes()
    local function warnings(blend)
      return weft.check(kit.graph(function(g)
        local draw = { mesh = g:mesh("panes", { file = file }), bind = { weft_model = m.identity() } }
        squares.draw(g, draw, { blend = blend })
      end))
    end
    assert.equal("unsupported", warnings("over")[1].code)
    assert.same({}, warnings "add")
  end)
end)

it("a model's lines and points are drawn beside its triangles, with the same shaders", function()
  local file = squares.write(folder, {
    { at = { 0, 0, 0 }, material = 1 },
    { at = { 2.5, 0.5, 0 }, scale = { 2, 2, 1 }, material = 2, mode = 0 },
    { at = { 6.5, -1, 0 }, scale = { 1, 5, 1 }, material = 2, mode = 1 },
  }, { materials = { coloured { 0.5, 0, 0, 1 }, coloured { 1, 0, 0, 1 } } })
  local pixels = squares.run({ 8, 3 }, function(g)
    local mesh = g:mesh("all", { file = file })
    assert.equal(2, mesh.triangles)
    squares.draw(g, { mesh = mesh })
  end)
  kit.assert_image(function(x, y)
    local is_point = (x == 2 or x == 4) and y ~= 1
    return (is_point or x >= 6) and 1 or x == 0 and y == 2 and 0.5 or 0
  end, pixels)
end)

it("a script may deform a mesh itself, from its vertices, and draw the result", function()
  local file = grid(1, 1)
  local pixels = squares.run({ 4, 1 }, function(g)
    local mesh = g:mesh("square", { file = file })
    local moved = g:buffer("moved", { bytes = mesh.positions.bytes })
    g:compute("stretch", {
      threads = mesh.indices.bytes // 4,
      bind = { Indices = mesh.indices, Positions = mesh.positions, Uvs = mesh.uvs, Moved = moved },
      shader = weft.glsl [[
        readonly buffer Indices { uint indices[]; };
        readonly buffer Positions { float positions[]; };
        readonly buffer Uvs { vec2 uvs[]; };
        writeonly buffer Moved { float moved[]; };
        void main() {
          uint v = indices[gl_GlobalInvocationID.x];
          moved[3 * v] = positions[3 * v] + 1.0 + uvs[v].x;
          moved[3 * v + 1] = positions[3 * v + 1];
          moved[3 * v + 2] = 0.0;
        }
      ]],
    })
    squares.draw(g, { mesh = mesh }, { bind = { weft_position = moved } })
  end)
  kit.assert_image(function(x)
    return (x == 1 or x == 2) and 1 or 0
  end, pixels)
end)

it("a vertex shader of HLSL feeds weft_material, by the order of the varyings", function()
  local file = grid(2, 4)
  local pixels = squares.run({ 2, 2 }, function(g)
    squares.draw(g, { mesh = g:mesh("grid", { file = file }) }, {
      fragment = NUMBER,
      vertex = weft.hlsl [[
        float4 main(float3 at : POSITION, float2 map : TEXCOORD1, out float2 passed : TEXCOORD0) : SV_Position {
          passed = map;
          return float4(mul(weft_model, float4(at, 1)).xy - 1, 0.5, 1);
        }
      ]],
    })
  end)
  kit.assert_image(function(x, y)
    return 2 * y + x
  end, pixels)
end)

it("a newcomer's mistakes with a mesh are told with their remedy", function()
  local mistakes = {
    ["{ mesh = ... }"] = function(g, mesh)
      squares.draw(g, mesh)
    end,
    ["is a pose"] = function(g, mesh)
      squares.draw(g, { mesh = mesh:pose {} })
    end,
    ["weft/camera.glsl"] = function(g, mesh)
      squares.draw(g, { mesh = mesh }, { vertex = weft.glsl "uniform WeftCamera camera; void main() {}" })
    end,
    ["take 288"] = function(g, mesh)
      squares.draw(
        g,
        { mesh = mesh },
        { bind = { weft_position = g:buffer("few", { bytes = 12, clear = 0 }) } }
      )
    end,
    ["for depth"] = function(g)
      local colours = g:image("colours", { clear = 1 })
      g:output("out", require("weft.fx").ssao(g, colours, { camera = g:camera {} }))
    end,
  }
  for words, mistake in pairs(mistakes) do
    local problems = weft.check(kit.graph(function(g)
      mistake(g, g:mesh("cube", { shape = "cube" }))
    end))
    assert.truthy(problems[1].message:find(words, 1, true), problems[1].message)
  end
end)
