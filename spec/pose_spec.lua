-- Poses in draws and passes: their times, what they share, their plans, and mistakes in them.
local fx = require "weft.fx"
local gltf = require "spec.animation_kit"
local kit = require "spec.kit"
local weft = require "weft"

local m = weft.math
local animation, each, triangle, skinned = gltf.animation, gltf.each, gltf.triangle, gltf.skinned
local assert_near = kit.nearness(2e-5)
local Z = { 0, 0, 1 }

local folder

setup(function()
  folder = kit.folder()
end)

teardown(function()
  folder:__close()
end)

-- Each draw paints its own pixel of a row with what `expression` is at its first vertex.
local function paint(g, name, draws, expression)
  local image = g:image(name, { size = { #draws, 1 }, format = "rgba32f" })
  for index, draw in ipairs(draws) do
    draw.viewport = { index - 1, 0, 1, 1 }
  end
  g:render(name, {
    color = image,
    draws = draws,
    defines = { VALUE = expression },
    vertex = weft.glsl [[
      #define NOW (weft_model * vec4(weft_position, 1)).x
      #define LAST (weft_previous_model * vec4(weft_previous_position, 1)).x
      flat out vec4 value;
      void main() {
        value = VALUE;
        gl_Position = vec4(4.0 * vec2(gl_VertexID % 3 == 1, gl_VertexID % 3 == 2) - 1.0, 0, 1);
      }
    ]],
    fragment = weft.glsl "flat in vec4 value; out vec4 color; void main() { color = value; }",
  })
  g:output(name, image)
end

local MOTION = "vec4(NOW - 1.0, LAST - 1.0, 0, 0)"

-- Three ways to move a triangle along x: in "Walk" by as much as the time, for 0.7 s, and in "Run" ten times that.
local function walker(kind)
  local function track(speed)
    if kind == "morphed" then
      return { 0, "weights", { 0, 0.7 }, { 0, 0.7 * speed } }
    end
    return { kind == "rigid" and 0 or 1, "translation", { 0, 0.7 }, { { 0, 0, 0 }, { 0.7 * speed, 0, 0 } } }
  end
  local meshes = {
    rigid = triangle(),
    skinned = skinned { 1 },
    morphed = triangle(nil, { { POSITION = each { 1, 0, 0 } } }),
  }
  return gltf.write(folder, {
    meshes = { meshes[kind] },
    nodes = { { mesh = 0, skin = kind == "skinned" and 0 or nil }, { name = "joint" } },
    skins = kind == "skinned" and { { joints = { 1 } } } or nil,
    animations = { animation("Walk", { track(1) }), animation("Run", { track(10) }) },
  })
end

local function step(run, x)
  run:step()
  return { run:read("out"):at(x or 0, 0) }
end

local function own_passes(plan)
  local passes = {}
  for _, pass in ipairs(plan.passes) do
    passes[#passes + 1] = pass.name:find "^@" and pass.kind == "compute" and pass or nil
  end
  return passes
end

for _, kind in ipairs { "rigid", "skinned", "morphed" } do
  describe("a draw of a " .. kind .. " mesh", function()
    local path

    setup(function()
      path = walker(kind)
    end)

    local function graph_of(choose, params)
      return kit.graph(function(g, p)
        local draw = choose(p)
        draw.mesh = g:mesh("model", { file = path })
        paint(g, "out", { draw }, MOTION)
      end, { params = params })
    end

    it("loops by the frame's time, and knows where it was, which at first is where it is", function()
      local graph = graph_of(function()
        return { animation = "Walk" }
      end)
      for _, serial in ipairs { false, true } do
        local run <close> = weft.run(graph, { fps = 4, serial = serial })
        run.driver.frames:seek(1)
        for _, expected in ipairs { { 0.25, 0.25 }, { 0.5, 0.25 }, { 0.05, 0.5 }, { 0.3, 0.05 } } do
          assert_near(expected, step(run))
        end
      end
    end)

    it("follows a slider with no new graph, and then comes to rest", function()
      for _, is_function in ipairs { false, true } do
        local run <close> = weft.run(graph_of(function(p)
          local function time()
            return p.time
          end
          return { animation = 2, time = is_function and time or p.time }
        end, { time = 0.1 }))
        assert_near({ 1, 1 }, step(run))
        run:step(4)
        local declared = kit.graphs_declared(function()
          run:set("time", 0.3)
          assert_near({ 3, 1 }, step(run))
          run:set("time", 0.7)
          assert_near({ 7, 3 }, step(run))
          run:set("time", 50)
          assert_near({ 7, 7 }, step(run))
          run:set("time", 0.2)
          assert_near({ 2, 7 }, step(run))
          assert_near({ 2, 2 }, step(run))
          assert_near({ 2, 2 }, step(run))
        end)
        assert.equal(0, declared)
      end
    end)

    it("knows where it was across a rebuild", function()
      local graph = graph_of(function(p)
        return { animation = p.animation, time = p.fixed and 0.5 or nil }
      end, { animation = "Walk", fixed = false })
      local run <close> = weft.run(graph, { fps = 10 })
      run:step(2)
      run:set("animation", "Run")
      assert_near({ 2, 0.1 }, step(run))
      run:set("fixed", true)
      assert_near({ 5, 2 }, step(run))
      run:set("fixed", false)
      assert_near({ 4, 5 }, step(run))
    end)

    it("is posed for a shader of HLSL", function()
      local source = weft.hlsl [[
        float4x4 weft_model;
        struct Out { float4 at : SV_Position; nointerpolation float x : VALUE; };
        Out vertex(float3 position : POSITION, uint id : SV_VertexID) {
          Out result;
          result.at = float4(4.0 * float2(id == 1, id == 2) - 1.0, 0, 1);
          result.x = mul(weft_model, float4(position, 1)).x - 1;
          return result;
        }
        float4 fragment(Out given) : SV_Target { return given.x; }
      ]]
      local run <close> = weft.run(kit.graph(function(g, p)
        local image = g:image("out", { format = "rgba32f" })
        g:render("draw", {
          color = image,
          draws = { mesh = g:mesh("model", { file = path }), animation = "Run", time = p.time },
          vertex = { source, entry = "vertex" },
          fragment = { source, entry = "fragment" },
        })
        g:output("out", image)
      end, { params = { time = 0.25 } }))
      assert_near({ 2.5 }, step(run))
      run:set("time", 0.5)
      assert_near({ 5 }, step(run))
    end)

    it("carries no state unless its shader asks where it was", function()
      local function plan_of(expression)
        return weft.plan(kit.graph(function(g)
          paint(g, "out", { { mesh = g:mesh("model", { file = path }), animation = 1 } }, expression)
        end))
      end
      assert.is_false(plan_of("vec4(NOW)").stateful)
      assert.is_true(plan_of(MOTION).stateful)
    end)
  end)
end

describe("a pose", function()
  local path

  setup(function()
    path = walker "skinned"
  end)

  it("is as exact after 200 days as in the first loop", function()
    local graph = kit.graph(function(g)
      paint(g, "out", { { mesh = g:mesh("model", { file = path }), animation = "Walk" } }, MOTION)
    end)
    local run <close> = weft.run(graph, { fps = 60 })
    run.driver.frames:seek(42 * 25000000 - 1)
    assert_near({ 41 / 60 }, step(run), 1e-6)
    assert_near({ 0 }, step(run), 1e-6)
    assert_near({ 1 / 60 }, step(run), 1e-6)
  end)

  it("morphs texture coordinates and colours, which stay within 0 and 1", function()
    local target = { TEXCOORD_0 = each { 1, 0 }, TEXCOORD_1 = each { 0, 2 }, COLOR_0 = each { 0.5, 4, 0, 0 } }
    local attributes = { TEXCOORD_1 = each { 0, 1 }, COLOR_0 = each { 0.25, 0.25, 0, 1 } }
    local file = gltf.write(folder, {
      meshes = { triangle(attributes, { target }) },
      nodes = { { mesh = 0, weights = { 0.5 } } },
    })
    local pixels = kit.result(function(g)
      paint(
        g,
        "out",
        { { mesh = g:mesh("model", { file = file }) } },
        "vec4(weft_uv.x, weft_uv1.y, weft_color.rg)"
      )
    end)
    kit.assert_pixel({ 0.75, 2, 0.5, 1 }, pixels, 0, 0, 1e-6)
  end)

  it("reaches the last of 70,000 vertices", function()
    local places, deltas = {}, {}
    for vertex = 1, 70000 do
      places[vertex], deltas[vertex] = { vertex, 0, 0 }, { 0, vertex, 0 }
    end
    local points = {
      mode = 0,
      attributes = { POSITION = gltf.data(places) },
      targets = { { POSITION = gltf.data(deltas) } },
    }
    local file = gltf.write(
      folder,
      { meshes = { { primitives = { points } } }, nodes = { { mesh = 0, weights = { 2 } } } }
    )
    local run <close> = weft.run(kit.graph(function(g)
      g:output("out", g:mesh("model", { file = file }):pose().previous_positions)
    end))
    run:step(2)
    assert_near({ { 70000, 140000, 0 } }, gltf.rows(run:read("out"):sub(-12), 3))
  end)

  it("takes no memory in a steady frame, however many there are", function()
    local function growth(count)
      local run <close> = weft.run(kit.graph(function(g)
        local mesh, draws = g:mesh("model", { file = path }), {}
        for index = 1, count do
          local function time(frame)
            return (frame.time + index / 10) % 0.7
          end
          draws[index] = { mesh = mesh, animation = 1, time = time }
        end
        paint(g, "out", draws, MOTION)
      end))
      run:step(3)
      local allocations = run:stats().allocations
      collectgarbage "stop"
      local before = collectgarbage "count"
      run:step(20)
      local grown = collectgarbage "count" - before
      collectgarbage "restart"
      assert.equal(allocations, run:stats().allocations)
      return grown
    end
    -- Both bind one list of 32 times.
    assert.near(growth(17), growth(32), 2)
  end)

  it("is each draw's own in a crowd, which shares its passes and its pipelines", function()
    local calls = 0
    local graph = kit.graph(function(g, p)
      local mesh, draws = g:mesh("model", { file = path }), {}
      for index = 1, p.count do
        local function time()
          calls = calls + 1
          return index / 500
        end
        draws[index] = { mesh = mesh, animation = "Walk", time = time }
      end
      paint(g, "out", draws, MOTION)
      paint(g, "again", draws, "vec4(NOW)")
      g:output("joints", mesh:pose({ animation = 1, time = draws[50].time }).joints)
    end, { params = { count = 300 } })
    local run <close> = weft.run(graph)
    run:step()
    assert.equal(300, calls)
    kit.assert_image(function(x)
      return (x + 1) / 500
    end, run:read "out", 1e-6)
    assert_near({ m.translate { 0.1, 0, 0 } }, gltf.rows(run:read "joints", 16))
    assert.is_true(run:stats().pipelines < 10)
    local plan = weft.plan(graph, { params = { count = 100 } })
    assert.equal(100 + 3, #own_passes(plan))
    local groups = {}
    for _, pass in ipairs(own_passes(plan)) do
      groups[pass.group] = true
    end
    assert.is_true(#require("weft.base.suggest").keys(groups) <= 3)
  end)

  it("is shared for as long as the times are equal", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      local mesh, draws = g:mesh("model", { file = path }), {}
      for index, time in ipairs { p.a, p.b, p.a, 0.6 } do
        draws[index] = { mesh = mesh, animation = "Walk", time = time }
      end
      paint(g, "out", draws, MOTION)
    end, { params = { a = 0.1, b = 0.1 } }))
    local function assert_times(a, b)
      run:set("a", a)
      run:set("b", b)
      run:step()
      kit.assert_image(function(x)
        return ({ a, b, a, 0.6 })[x + 1]
      end, run:read "out", 1e-6)
    end
    assert_times(0.1, 0.1)
    assert.equal(
      0,
      kit.graphs_declared(function()
        assert_times(0.2, 0.2)
      end)
    )
    assert_times(0.2, 0.3)
    assert.equal(
      0,
      kit.graphs_declared(function()
        assert_times(0.4, 0.3)
        assert_times(0.4, 0.4)
        assert_times(0.4, 0.5)
      end)
    )
  end)

  it("runs once at rest or at a fixed time, and not at all for a plain mesh", function()
    local function passes_of(draw, options)
      return own_passes(weft.plan(kit.graph(function(g)
        draw.mesh = g:mesh("model", options or { file = path })
        paint(g, "out", { draw }, MOTION)
      end)))
    end
    for _, draw in ipairs { {}, { animation = 1, time = 0.5 } } do
      local passes = passes_of(draw)
      assert.is_table(passes[1])
      for _, pass in ipairs(passes) do
        assert.is_true(pass.once, pass.name)
      end
    end
    assert.same({}, passes_of({}, { shape = "cube" }))
  end)

  it("is worked out once for all the shadows that see it", function()
    local graph = kit.graph(function(g, p)
      local draw = { mesh = g:mesh("model", { file = path }), animation = "Run", time = p.time }
      local floor = g:image("floor", { size = { 16, 16 }, format = "d32f", clear = 0.75 })
      g:output(
        "out",
        fx.shadows(g, floor, {
          draws = draw,
          view = m.translate { 0, 0, -5 },
          projection = m.orthographic(16, 16, 0, 8),
          light = Z,
          distance = 8,
          resolution = 256,
        })
      )
    end, { params = { time = 0.025 } })
    assert.equal(3, #own_passes(weft.plan(graph)))
    local run <close> = weft.run(graph)
    for _, x in ipairs { 0, 4 } do
      run:set("time", (x + 0.25) / 10)
      run:step()
      assert.is_true(run:read("out"):at(8 + x, 7) < 0.9)
      assert.equal(1, (run:read("out"):at(12 - x, 7)))
    end
  end)

  it("has the bounds of the whole animation, between its keys too, which a camera frames", function()
    local file = gltf.write(folder, {
      meshes = { triangle { POSITION = each { 10, 0, 0 } } },
      nodes = { { mesh = 0 } },
      animations = {
        animation("swing", { { 0, "rotation", { 0, 1 }, { gltf.about_z(0), gltf.about_z(2.9) } } }),
      },
    })
    weft.plan(kit.graph(function(g)
      local mesh = g:mesh("model", { file = file })
      local pose = mesh:pose { animation = "swing" }
      assert_near({ { 10 * math.cos(2.9), 0, 0 }, { 10, 10, 0 } }, { pose.bounds.min, pose.bounds.max }, 2e-3)
      local frame = { index = 0, time = 0, orbit = { yaw = 0, pitch = 0, zoom = 1, pan = { 0, 0 } } }
      local by_draw = g:camera { frame = { mesh = mesh, animation = 1 } }
      assert.same(g:camera({ frame = pose }).eye(frame), by_draw.eye(frame))
      g:output("models", pose.models)
    end))
  end)

  it("moves cameras and lights, with each frame", function()
    local file = gltf.write(folder, {
      extensionsUsed = { "KHR_lights_punctual" },
      extensions = { KHR_lights_punctual = { lights = { { type = "point" } } } },
      meshes = { triangle() },
      cameras = { { type = "perspective", perspective = { yfov = 1, znear = 0.1 } } },
      nodes = {
        { mesh = 0, camera = 0 },
        { children = { 2 } },
        { translation = { 0, 0, 2 }, extensions = { KHR_lights_punctual = { light = 0 } } },
      },
      animations = { animation("pan", { { 1, "rotation", { 0, 1 }, { { 0, 0, 0, 1 }, { 0, 1, 0, 0 } } } }) },
    })
    local shader = weft.glsl "uniform vec3 at, to; vec4 shade(vec2 uv) { return vec4(at.xz, to.xz); }"
    local graph = kit.graph(function(g)
      local pose = g:mesh("model", { file = file }):pose { animation = "pan" }
      assert.is_table(pose.cameras[1].view)
      local bind = { at = pose.lights[1].position, to = pose.lights[1].direction }
      g:output("out", g:filter("show", { shader = shader, bind = bind, format = "rgba32f" }))
    end)
    local run <close> = weft.run(graph, { fps = 4 })
    assert_near({ 0, 2, 0, -1 }, step(run))
    assert_near({ math.sqrt(2), math.sqrt(2), -math.sqrt(0.5), -math.sqrt(0.5) }, step(run))
  end)
end)

describe("a mistake in a pose", function()
  local path

  setup(function()
    path = walker "rigid"
  end)

  local function graph_of(draw, options)
    return kit.graph(function(g)
      draw.mesh = g:mesh("model", options or { file = path })
      paint(g, "out", { draw }, MOTION)
    end)
  end

  it("lists the animations that there are", function()
    for _, wanted in ipairs { "walk", "Fly", 0, 3, 1.5 } do
      local problem = kit.problem(weft.plan, graph_of { animation = wanted })
      assert.equal("bad-value", problem.code)
      assert.matches('1 "Walk", 2 "Run"', problem.message, 1, true)
    end
    assert.matches("none", kit.problem(weft.plan, graph_of({ animation = 1 }, { shape = "cube" })).message)
  end)

  it("is reported once, at its line, and the check goes on", function()
    local line
    local problems = weft.check(kit.graph(function(g)
      local mesh = g:mesh("model", { file = path })
      line = kit.here() + 1
      local pose = mesh:pose { animation = "Fly" }
      g:output("positions", pose.positions)
      mesh:pose { animation = 1, time = "soon" }
    end))
    assert.same({ line, line + 2 }, { problems[1].line, problems[2].line, problems[3] })
  end)

  it("is a time that is no finite number", function()
    assert.equal("bad-value", kit.problem(weft.plan, graph_of { animation = 1, time = 0 / 0 }).code)
    local line = kit.here() + 1
    local function time()
      return 0 / 0
    end
    local run <close> = weft.run(graph_of { animation = 1, time = time })
    local problem = kit.problem(run.step, run)
    assert.same({ "bad-value", line }, { problem.code, problem.line })
  end)

  it("is a warning if a time has no animation, or a part turns into its mirror image", function()
    assert.equal("bad-value", weft.check(graph_of { time = 1 })[1].code)
    local file = gltf.write(folder, {
      meshes = { triangle() },
      nodes = { { mesh = 0, name = "door" } },
      animations = { animation("flip", { { 0, "scale", { 0, 1 }, { { 1, 1, 1 }, { -1, 1, 1 } } } }) },
    })
    local warning = weft.check(graph_of({ animation = 1 }, { file = file }))[1]
    assert.same({ "warning", "unsupported" }, { warning.severity, warning.code })
    assert.matches("door", warning.message)
  end)
end)
