-- g:camera.
local kit = require "spec.kit"
local spirv = require "spec.spirv_kit"
local weft = require "weft"

local m = weft.math

local PLACE = weft.glsl [[
  #include "weft/camera.glsl"
  uniform WeftCamera camera;
  void main() { gl_Position = camera.view_projection * vec4(WEFT_PLACE, 1); }
]]
local PAINT = weft.glsl "uniform float paint = 1.0; out vec4 color; void main() { color = vec4(paint); }"

local function frame_at(index, orbit)
  return { index = index, number = index, time = index / 10, delta = 0.1, fps = 10, orbit = orbit }
end

local function camera_of(options, size)
  local camera
  weft.plan(kit.graph(function(g)
    camera = g:camera(options)
    g:output("out", g:image("out", { clear = 0 }))
  end, { size = size or { 200, 100 } }))
  return camera
end

local function assert_near(expected, actual, tolerance)
  assert.equal(#expected, #actual)
  for index, value in ipairs(expected) do
    assert.near(value, actual[index], tolerance or 1e-9, "number " .. index)
  end
end

-- Runs a graph that binds the camera, and returns a copy of one member for each frame.
local function watched(name, options_of, params)
  local seen = {}
  local graph = kit.graph(
    function(g, p)
      local camera = g:camera(options_of(p))
      local function note(frame)
        seen[#seen + 1] = { table.unpack(camera[name](frame)) }
        return 0
      end
      local shader = weft.glsl "uniform float note; vec4 shade(vec2 uv) { return vec4(note); }"
      g:output("out", g:filter("out", { shader = shader, bind = { note = note }, format = p.format }))
    end,
    { params = params or { format = "rgba16f" }, thermal = { serious = { scale = 0.3 } }, size = { 35, 10 } }
  )
  return weft.run(graph), seen
end

describe("g:camera", function()
  it(
    "puts its target in the middle, the edge of its angle at the top, and near and far at 0 and 1",
    function()
      local camera =
        camera_of { eye = { 5, 1, 2 }, target = { 1, 1, 2 }, fov = math.pi / 2, near = 1, far = 9 }
      local matrix = camera.view_projection(frame_at(0))
      assert_near({ 0, 0, 27 / 32 }, m.transform(matrix, { 1, 1, 2 }))
      assert_near({ 1, 1, 0 }, m.transform(matrix, { 4, 2, 0 }))
      assert_near({ -1, -1, 1 }, m.transform(matrix, { -4, -8, 20 }))
      assert_near({ 5, 1, 2 }, camera.eye(frame_at(0)))
      assert_near(m.identity(), m.multiply(matrix, camera.inverse_view_projection(frame_at(0))))
    end
  )

  it("gives the depths of infinite, reversed and orthographic lenses", function()
    for _, case in ipairs {
      { 0.75, {} },
      { 0.75, { far = math.huge } },
      { 0.25, { reverse_z = true } },
      { 5 / 32, { far = 9, reverse_z = true } },
      { 3 / 8, { far = 9, height = 2 } },
      { 5 / 8, { far = 9, width = 2, reverse_z = true } },
    } do
      case[2].near = 1
      assert.near(case[1], m.transform(camera_of(case[2]).projection(frame_at(0)), { 0, 0, -4 })[3], 1e-12)
    end
    assert.near(0.75, m.transform(m.perspective(1, 1, 1), { 0, 0, -4 })[3], 1e-12)
  end)

  it("follows the mouse as weft.math.orbit does, unless it is told not to", function()
    local frame = frame_at(0, { yaw = 0.7, pitch = -0.4, zoom = 1.5, pan = { 0.1, -0.2 } })
    local eye, target = { 3, 2, 5 }, { 1, 0, -1 }
    local view = m.look_at(eye, target)
    assert_near(m.orbit(frame, eye, target), camera_of({ eye = eye, target = target }).view(frame))
    assert_near(m.orbit(frame, eye, target), camera_of({ view = view, target = target }).view(frame))
    assert_near(view, camera_of({ eye = eye, target = target, orbit = false }).view(frame))
    assert.near(1.5, camera_of({ height = 2, far = 9 }).projection(frame)[6], 1e-12)
  end)

  it("takes a model's camera whole, and shows all of its frame with no stretching", function()
    local function view(frame)
      return m.translate { frame.index, 0, -3 }
    end
    local own = { name = "Shot", node = 0, view = view, fov = math.pi / 2, aspect = 4, near = 0.1 }
    local camera = camera_of(own)
    assert_near({ -2, 0, 3 }, camera.eye(frame_at(2)))
    assert_near({ 1, 0.5, 0.9 }, m.transform(camera.projection(frame_at(0)), { 4, 1, -1 }))
    camera = camera_of { view = m.identity(), width = 2, height = 2, near = 0, far = 1 }
    assert_near({ 0.5, 1, 1 }, m.transform(camera.projection(frame_at(0)), { 1, 1, -1 }))
  end)

  it("keeps the picture's shape under a thermal scale, and jitters within a scaled pixel", function()
    local run <close>, seen = watched("projection", function()
      return { jitter = true }
    end)
    run:thermal "serious"
    run:step(2)

    assert.near(3.5, seen[2][6] / seen[2][1], 1e-12)
    -- Halton's second point is (1/4, 2/3).
    assert.near(2 * (2 / 3 - 0.5) / 3, -seen[2][10], 1e-12)
  end)

  it("leaves the size to an input that is declared after it", function()
    local camera
    local graph = weft.graph {
      build = function(g)
        camera = g:camera { fov = math.pi / 2 }
        g:output("out", g:input "plate")
      end,
    }
    weft.plan(graph, { inputs = { plate = kit.noise { 12, 4 } } })
    assert.near(1 / 3, camera.projection(frame_at(0))[1], 1e-12)
  end)

  it(
    "has the last frame's matrix, across a slider and a rebuild, and declares nothing for a slider",
    function()
      local function at(x)
        return m.multiply(m.perspective(1, 3.5, 1), m.translate { -x, 0, -3 })
      end
      local run <close>, seen = watched("previous_view_projection", function(p)
        return { eye = { p.x, 0, 3 }, target = { p.x, 0, 0 }, fov = 1, near = 1, jitter = true }
      end, { x = 1, format = "rgba16f" })
      run:step()
      local declared = kit.graphs_declared(function()
        run:set("x", 2)
        run:step()
      end)
      assert.equal(0, declared)
      run:set("x", 3)
      run:set("format", "rgba32f")
      run:step(2)
      for index, x in ipairs { 1, 1, 2, 3 } do
        assert_near(at(x), seen[index])
      end
    end
  )

  it("knows where it would have been, in a frame that is rendered alone", function()
    local camera = camera_of {
      projection = m.identity(),
      view = function(frame)
        return m.translate { frame.time, frame.index, 0 }
      end,
    }
    assert_near(m.translate { 0.6, 6, 0 }, camera.previous_view_projection(frame_at(7)))
  end)

  it("allocates nothing to work out a frame", function()
    local box = { bounds = { min = { 0, 0, 0 }, max = { 1, 1, 1 } } }
    local camera = camera_of {
      frame = box,
      jitter = true,
      fov = function()
        return 1
      end,
    }
    local frames, cameras = {}, {}
    for index = 0, 100 do
      frames[index] = frame_at(index, { yaw = 1, pitch = 0, zoom = 2, pan = { 0, 0 } })
      frames[index].cameras = cameras
    end
    collectgarbage "stop"
    camera.view(frames[0])
    local before = collectgarbage "count"
    for index = 1, 100 do
      camera.view(frames[index])
    end
    local grown = collectgarbage "count" - before
    collectgarbage "restart"
    assert.equal(0, grown)
  end)

  it("refuses what makes no camera, at its line", function()
    for _, options in ipairs {
      { eye = { 0, 0, 0 } },
      { eye = { 0, 0 / 0, 1 } },
      { up = { 0, 0, 0 } },
      { fov = 45 },
      { fov = 0 },
      { near = 0 },
      { near = 2, far = 1 },
      { height = 2 },
      { height = 2, far = 9, fov = 1 },
      { view = m.scale(0) },
      { view = m.identity(), eye = { 0, 0, 1 } },
      { projection = m.perspective(1, 1, 1), reverse_z = true },
      { frame = {} },
      { frame = { vertices = 3 } },
      {
        far = function()
          return 0.001
        end,
      },
    } do
      local line = kit.here() + 2
      local graph = kit.graph(function(g)
        local bind = { value = g:camera(options).near }
        local shader = weft.glsl "uniform float value; vec4 shade(vec2 uv) { return vec4(value); }"
        g:output("out", g:filter("out", { shader = shader, bind = bind }))
      end)
      local problem = kit.problem(function()
        local run <close> = weft.run(graph)
        run:step()
      end)
      assert.same({ "bad-value", line }, { problem.code, problem.line })
    end
  end)
end)

describe("a camera's frame", function()
  local BOXES = {
    { min = { -1, 0, -1 }, max = { 1, 2, 1 } },
    { min = { 0, 0, 0 }, max = { 1e-7, 3e-7, 2e-7 } },
    { min = { -4e8, 0, 0 }, max = { 4e8, 1e8, 1e8 } },
    { min = { -1, 0, -1 }, max = { 1, 0, 1 } },
    { min = { 0, 0, -500 }, max = { 0.1, 0.1, 500 } },
    { min = { 9000, -7000, 5000 }, max = { 9001, -6999, 5001 } },
  }

  -- The farthest that a corner lies from the middle of the picture, and whether all are between near and far.
  local function reach(matrix, box)
    local most, is_within = 0, true
    for corner = 0, 7 do
      local at = {}
      for axis = 1, 3 do
        at[axis] = (corner >> axis - 1 & 1 == 0 and box.min or box.max)[axis]
      end
      at = m.transform(matrix, at)
      most = math.max(most, math.abs(at[1]), math.abs(at[2]))
      is_within = is_within and at[3] > 0 and at[3] < 1
    end
    return most, is_within
  end

  it("holds all of any box, at any aspect and from any side", function()
    for _, size in ipairs { { 400, 20 }, { 64, 64 }, { 20, 400 } } do
      for index, box in ipairs(BOXES) do
        for _, fov in ipairs { 0, 0.8, 2 } do
          local camera, largest = camera_of({ frame = { bounds = box }, fov = fov }, size), 0
          for step = 0, 11 do
            local orbit = { yaw = step, pitch = 0.6 * step, zoom = 1, pan = { 0, 0 } }
            local most, is_within = reach(camera.view_projection(frame_at(0, orbit)), box)
            assert.is_true(most < 1 and is_within, ("box %d, fov %g"):format(index, fov))
            largest = math.max(largest, most)
          end
          assert.is_true(largest > 0.5, ("box %d is small at a fov of %g"):format(index, fov))
        end
      end
    end
  end)

  it("keeps the model between near and far as the mouse zooms", function()
    for _, box in ipairs(BOXES) do
      local camera = camera_of { frame = { bounds = box }, reverse_z = true }
      for _, zoom in ipairs { 0.001, 0.1, 2.6 } do
        local frame = frame_at(0, { yaw = 0, pitch = 0, zoom = zoom, pan = { 0, 0 } })
        assert.is_true((select(2, reach(camera.view_projection(frame), box))))
      end
    end
  end)

  it("counts each draw of a list where its transform puts it", function()
    local camera
    weft.plan(kit.graph(function(g)
      local cube = g:mesh("cube", { shape = "cube" })
      local function slide(frame)
        return m.translate { 10 * frame.index, 0, 0 }
      end
      camera = g:camera { frame = { cube, { mesh = cube, transform = slide } }, eye = { 0, 0, 1 } }
      g:output("out", g:image("out", { clear = 0 }))
    end))
    assert.near(10, camera.eye(frame_at(2))[1], 1e-9)
    local both = { min = { -0.5, -0.5, -0.5 }, max = { 20.5, 0.5, 0.5 } }
    assert.is_true(reach(camera.view_projection(frame_at(2)), both) < 1)
  end)
end)

describe("a bound camera", function()
  local function probe(shader, count)
    local run <close> = weft.run(kit.graph(function(g)
      local function eye(frame)
        return { frame.index, 0, 4 }
      end
      local function target(frame)
        return { frame.index, 0, 0 }
      end
      local camera = g:camera { eye = eye, target = target, fov = math.pi / 2, near = 1, jitter = true }
      g:output("out", g:filter("out", { shader = shader, bind = { camera = camera }, format = "rgba32f" }))
    end))
    run:step(count)
    return run:read "out"
  end

  local function value_of(expression, count)
    local text =
      '#include "weft/camera.glsl"\nuniform WeftCamera camera; vec4 shade(vec2 uv) { return vec4(%s); }'
    return probe(weft.glsl(text:format(expression)), count)
  end

  it("fills a struct that has only some of its members, in GLSL and in HLSL", function()
    for _, shader in ipairs {
      weft.glsl [[
        struct Own { float near; vec3 eye; };
        uniform Own camera;
        vec4 shade(vec2 uv) { return vec4(camera.eye, camera.near); }
      ]],
      weft.glsl [[
        uniform Own { mat4 inverse_view; float near; } camera;
        vec4 shade(vec2 uv) { return vec4(camera.inverse_view[3].xyz, camera.near); }
      ]],
      weft.hlsl [[
        struct Own { float4x4 inverse_view; };
        Own camera;
        float4 shade(float2 uv) { return mul(camera.inverse_view, float4(0, 0, 0, 1)); }
      ]],
      weft.hlsl [[
        struct Own { float3 eye; float near; };
        ConstantBuffer<Own> camera;
        float4 shade(float2 uv) { return float4(camera.eye, camera.near); }
      ]],
    } do
      kit.assert_pixel({ 1, 0, 4, 1 }, probe(shader, 2), 0, 0, 1e-6)
    end
  end)

  it("is refused by a shader that lacks its name, or wants a matrix", function()
    assert.equal("unknown-binding", kit.problem(probe, kit.solid).code)
    local shader = weft.glsl "uniform mat4 camera; vec4 shade(vec2 uv) { return camera[0]; }"
    assert.equal("type-mismatch", kit.problem(probe, shader).code)
  end)

  it("fills a ready module's block", function()
    local folder <close> = kit.folder()
    local module = spirv.glsl(
      folder,
      "comp",
      [[
      layout(local_size_x = 1) in;
      layout(binding = 0) uniform Camera { vec3 eye; float far_depth; } camera;
      layout(binding = 1, rgba32f) writeonly uniform image2D target;
      void main() { imageStore(target, ivec2(0), vec4(camera.eye, camera.far_depth)); }
    ]]
    )
    local run <close> = weft.run(kit.graph(function(g)
      local target = g:image("out", { size = { 1, 1 }, format = "rgba32f" })
      local bind = { camera = g:camera { eye = { 1, 2, 3 } }, target = target }
      g:compute("probe", { shader = module, groups = 1, bind = bind })
      g:output("out", target)
    end))
    run:step()
    kit.assert_pixel({ 1, 2, 3, 1 }, run:read "out", 0, 0, 1e-6)
  end)

  it("gives a moving mesh its velocity", function()
    local head = '#include "weft/camera.glsl"\nuniform WeftCamera camera;'
    local run <close> = weft.run(kit.graph(function(g)
      local velocity = g:image("out", { format = "rg16f" })
      local function slide(frame)
        return m.multiply(m.translate { frame.index, 0, 0 }, m.scale { 9, 9, 1 })
      end
      g:render("draw", {
        color = velocity,
        draws = { mesh = g:mesh("cube", { shape = "cube" }), transform = slide },
        bind = { camera = g:camera { height = 2, far = 9, jitter = true } },
        vertex = weft.glsl(head .. [[
          out vec3 now, then;
          void main() { now = WEFT_PLACE; then = WEFT_PREVIOUS_PLACE; gl_Position = camera.view_projection * vec4(now, 1); }
        ]]),
        fragment = weft.glsl(head .. [[
          in vec3 now, then;
          out vec2 velocity;
          void main() { velocity = camera_velocity(camera, now, then); }
        ]]),
      })
      g:output("out", velocity)
    end))
    run:step(2)
    kit.assert_pixel({ 1 / 4, 0 }, run:read "out", 4, 2, 1e-3)
  end)

  it("gives velocity in uv, with y down and no jitter", function()
    -- At the origin the picture is 16 units by 8, and the camera has moved one to the right.
    local pixels =
      value_of("camera_velocity(camera, vec3(0, 2, 0), vec3(0)), camera_velocity(camera, uv, 0.75)", 3)
    kit.assert_image(function()
      return -1 / 16, -2 / 8, -1 / 16, 0
    end, pixels, 1e-6)
  end)

  it("finds places, distances and rays, even at an infinite far plane", function()
    local corner = "camera.jitter + vec2(1, 0)"
    kit.assert_pixel(
      { 8, 4, 0, 4 },
      value_of(("camera_place(camera, %s, 0.75), camera_distance(camera, 0.75)"):format(corner)),
      0,
      0,
      1e-5
    )
    kit.assert_pixel(
      { 2 / 6 ^ 0.5, 1 / 6 ^ 0.5, -1 / 6 ^ 0.5, 1 },
      value_of(("camera_ray(camera, %s), camera_distance(camera, 1.0) / 1e12"):format(corner)),
      0,
      0,
      1e-5
    )
  end)
end)

describe("reverse_z", function()
  -- Each pass draws a nearer wall of 1 and then a farther one of 2.
  local function walls(passes, image)
    return kit.graph(function(g, p)
      local cube, color = g:mesh("cube", { shape = "cube" }), g:image "out"
      local depth = g:image("depth", image or { format = "d32f" })
      for index, pass in ipairs(passes) do
        local camera =
          g:camera { eye = { 0, 0, 0 }, target = { 0, 0, -1 }, reverse_z = p.reversed and not pass.forward }
        local function wall(paint)
          local transform = m.multiply(
            m.translate { 0, 0, -(pass.away or 1e6) * (1 + paint / 1000) },
            m.scale((pass.away or 1e6) / 2)
          )
          return { mesh = cube, transform = transform, bind = { paint = pass.paint or paint } }
        end
        g:render("walls" .. index, {
          vertex = pass.plain
              and weft.glsl "uniform mat4 camera; void main() { gl_Position = camera * weft_model * vec4(weft_position, 1); }"
            or PLACE,
          fragment = PAINT,
          color = color,
          depth = depth,
          depth_test = pass.depth_test,
          depth_bias = pass.depth_bias,
          cull = "back",
          draws = { wall(pass.near or 1), wall(2) },
          bind = { camera = pass.plain and pass.plain(camera) or camera },
        })
      end
      g:output("out", color)
    end, { params = { reversed = true } })
  end

  local function member(camera)
    return camera.view_projection
  end

  local function derived(camera)
    return function(frame)
      return camera.view_projection(frame)
    end
  end

  it("tells far walls apart with no clear and no depth_test, also when a parameter turns it on", function()
    for _, passes in ipairs { { {} }, { { plain = member } }, { { near = 1.5 }, { plain = derived } } } do
      local run <close> = weft.run(walls(passes), { params = { reversed = false }, strict = true })
      run:step()
      run:set("reversed", true)
      run:step()
      kit.assert_pixel({ 1 }, run:read "out", 3, 2)
    end
  end)

  it("keeps the meaning of depth_bias", function()
    for _, reversed in ipairs { false, true } do
      for bias, paint in pairs { [-100] = 3, [100] = 1 } do
        local graph = walls { { away = 1 }, { away = 1, depth_bias = bias, paint = 3 } }
        local run <close> = weft.run(graph, { params = { reversed = reversed } })
        run:step()
        kit.assert_pixel({ paint }, run:read "out", 3, 2)
      end
    end
  end)

  it("warns of a test, a clear or another camera that goes against it", function()
    for _, graph in ipairs {
      walls { { depth_test = "less" } },
      walls({ {} }, { format = "d32f", clear = 1 }),
      walls({ { forward = true } }, { format = "d32f", clear = 0 }),
      walls { {}, { forward = true } },
      walls { { forward = true }, {} },
    } do
      local problems = weft.check(graph)
      assert.same({ 1, "warning", "bad-value" }, { #problems, problems[1].severity, problems[1].code })
    end
    assert.same({}, weft.check(walls({ { depth_test = "greater" } }, { format = "d32f", clear = 0 })))
  end)
end)
