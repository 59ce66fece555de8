-- Changing a parameter: what it costs, and that the result is that of a fresh run.
local core = require "weft.core"
local kit = require "spec.kit"
local stages = require "spec.slider.stages"
local suggest = require "weft.base.suggest"
local weft = require "weft"

local PARAMS = { "a", "b", "c" }
local RAMP = weft.glsl "vec4 shade(vec2 uv) { return vec4(uv, uv.x * uv.y, 1); }"

-- A graph of these stages in a row, each { stage, parameter }, and what they share.
local function graph_of(recipe, folder)
  local scene = { folder = folder, picture = folder:file "still.png", log = {}, kept = {}, builds = 0 }
  scene.memo = setmetatable({}, { __mode = "k" })
  local header = { params = { a = 0.1, b = 0.5, c = 0.9 }, thermal = { serious = { scale = 0.5 } } }
  return kit.graph(function(g, p)
    scene.builds = scene.builds + 1
    local image = g:filter("ramp", { shader = RAMP })
    for index, stage in ipairs(recipe) do
      function scene.unique()
        return "stage" .. index
      end
      image = g:group("stage", function()
        return stage[1](g, image, p[stage[2]], scene)
      end)
    end
    g:output("out", image)
  end, header),
    scene
end

-- All that a frame shows of itself.
local function frame_of(run, scene, index)
  scene.log = {}
  run.driver.frames:seek(index)
  run:step()
  table.sort(scene.log)
  local warnings = {}
  for _, warning in ipairs(run:warnings()) do
    warnings[#warnings + 1] = warning.code == "unused" and warning.message or nil
  end
  return { pixels = core.hash(run:read("out"):bytes()), log = scene.log, warnings = warnings }
end

local function fresh_frame(recipe, folder, options, values, index)
  local graph, scene = graph_of(recipe, folder)
  local own = { params = values, thermal = options.thermal }
  local run <close> = weft.run(graph, own)
  return frame_of(run, scene, index)
end

describe("after run:set", function()
  local folder

  setup(function()
    folder = kit.folder()
    kit.noise({ 8, 4 }):save(folder:file "still.png")
    kit.let_settle(folder:file "still.png")
  end)

  teardown(function()
    folder:__close()
  end)

  local every = {}
  for _, kind in ipairs { stages.values, stages.shapes } do
    for _, name in ipairs(suggest.keys(kind)) do
      every[#every + 1] = kind[name]
    end
  end

  -- The first stage goes by the seed, so that each has its turn behind others that are only compared.
  local function random_recipe(seed)
    local recipe = {}
    for index = 1, 4 do
      local stage = index == 3 and every[seed % #every + 1] or every[math.random(#every)]
      recipe[index] = { stage, PARAMS[math.random(#PARAMS)] }
    end
    return recipe
  end

  local MODES = {
    {},
    { thermal = "serious" },
    { find_nan = true },
    { device = { 0, 0 }, split = "tiles" },
    { serial = true },
  }

  for seed = 1, kit.thorough and 1000 or #every do
    it("a random graph's frames are those of a fresh run, with seed " .. seed, function()
      math.randomseed(seed)
      local recipe = random_recipe(seed)
      local options = MODES[math.random(#MODES)]
      local graph, scene = graph_of(recipe, folder)
      local run <close> = weft.run(graph, options)
      local values = {}
      for move = 1, 6 do
        local name = recipe[move % 2 == 0 and 3 or math.random(#recipe)][2]
        values[name] = math.random()
        run:set(name, values[name])
        local frame = frame_of(run, scene, move)
        assert.equal(move + 1, scene.builds)
        if move % 2 == 0 or kit.thorough then
          assert.same(fresh_frame(recipe, folder, options, values, move), frame, "after move " .. move)
        end
      end
    end)
  end

  local function all_values()
    local recipe = {}
    for index, name in ipairs(suggest.keys(stages.values)) do
      recipe[index] = { stages.values[name], PARAMS[index % #PARAMS + 1] }
    end
    return recipe
  end

  for name, options in pairs {
    offline = {},
    paced = { refresh = 500, thermal = "nominal" },
    scaled = { thermal = "serious" },
  } do
    it("no graph is declared for other bound values, " .. name, function()
      local graph, scene = graph_of(all_values(), folder)
      local run <close> = weft.run(graph, options)
      local values = { a = 0.7, b = 0.2, c = 0.4 }
      local frame
      local declared = kit.graphs_declared(function()
        for _, param in ipairs(PARAMS) do
          run:set(param, values[param])
          frame = frame_of(run, scene, 1)
        end
      end)
      assert.same({ 0, 3 }, { declared, run:stats().rebuilds })
      assert.same(fresh_frame(all_values(), folder, options, values, 1), frame)
    end)
  end

  it("a paced run makes its other states ready again with no graph declared", function()
    local graph, scene = graph_of(all_values(), folder)
    local run <close> = weft.run(graph, { refresh = 500, thermal = "nominal" })
    local declared = kit.graphs_declared(function()
      run:set("a", 0.7)
      run:step(20)
    end)
    assert.same({ 0, 4 }, { declared, scene.builds })
  end)

  it("every handle still works when only the last declarations differ", function()
    local recipe = all_values()
    recipe[#recipe + 1] = { stages.shapes.length, "a" }
    local graph, scene = graph_of(recipe, folder)
    local run <close> = weft.run(graph)
    for _, move in ipairs { { 0.2, 0 }, { 0.5, 1 }, { 0.6, 0 }, { 0.9, 1 }, { 0.1, 1 }, { 0.2, 0 } } do
      local frame
      run:set("a", move[1])
      local declared = kit.graphs_declared(function()
        frame = frame_of(run, scene, 1)
      end)
      assert.equal(move[2], declared)
      assert.same(fresh_frame(recipe, folder, {}, { a = move[1] }, 1), frame)
    end
  end)

  local function started(build, options)
    local run = weft.run(kit.graph(build, { params = { x = 1 } }), options)
    run:step()
    return run
  end

  local function red_after(run, x)
    run:set("x", x)
    run:step()
    return (run:read("out"):at(0, 0))
  end

  it("2.0 is not 2", function()
    local shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(1 / N); }"
    local run <close> = started(function(g, p)
      g:output("out", g:filter("f", { shader = shader, defines = { N = p.x } }))
    end)
    assert.same({ 0, 0.5, 0 }, { red_after(run, 2), red_after(run, 2.0), red_after(run, 2) })
  end)

  it("a build that is not pure has its say, though it ignores the parameter", function()
    local calls = 0
    local run <close> = started(function(g)
      calls = calls + 1
      g:output("out", g:filter("f", { shader = kit.solid, bind = { value = { calls, 0, 0, 0 } } }))
    end)
    assert.same({ 2, 3 }, { red_after(run, 5), red_after(run, 6) })
  end)

  it("a shader's include and a picture that were saved meanwhile are read again", function()
    local shader = folder:write(
      "main.glsl",
      '#include "k.glsl"\nuniform sampler2D s;\n'
        .. "vec4 shade(vec2 uv) { return vec4(K * textureSize(s, 0).x); }"
    )
    local function save(k, width)
      weft.pixels({ size = { width, 1 }, fill = 1 }):save(folder:file "saved.png")
      kit.let_settle(folder:write("k.glsl", "#define K " .. k))
    end
    save(1, 1)
    local run <close> = started(function(g)
      local picture = g:input("s", { file = folder:file "saved.png" })
      g:output("out", g:filter("f", { shader = shader, bind = { s = picture } }))
    end)
    kit.let_settle(folder:write("k.glsl", "#define K 2"))
    assert.equal(2, red_after(run, 2))
    save(2, 5)
    assert.equal(10, red_after(run, 3))
  end)

  it("asking for the size before the first input still settles it", function()
    local graph = weft.graph {
      params = { x = 1 },
      build = function(g, p)
        local _ = p.x > 1 and g.output_size
        g:input("still", { file = folder:file "still.png" })
        g:output("out", g:image("out", { clear = 1 }))
      end,
    }
    local run <close> = weft.run(graph)
    for _, case in ipairs { { 2, 1280 }, { 1, 8 } } do
      red_after(run, case[1])
      assert.equal(case[2], run:read("out").width)
    end
  end)

  it("frames in flight call the handlers that they began with", function()
    local seen = {}
    local run <close> = started(function(g, p)
      g:readback(
        "read",
        g:filter("f", { shader = kit.solid, bind = { value = { p.x, 0, 0, 0 } } }),
        function(pixels)
          seen[#seen + 1] = { p.x, (pixels:at(0, 0)) }
        end
      )
    end, { frames_in_flight = 3 })
    for x = 2, 4 do
      run:set("x", x)
      run:submit()
    end
    run:finish()
    assert.same({ { 1, 1 }, { 2, 2 }, { 3, 3 }, { 4, 4 } }, seen)
  end)

  it("a variant that comes later has the latest of the other numbers", function()
    local shader =
      weft.glsl "uniform float fixed_part, x; vec4 shade(vec2 uv) { return vec4(fixed_part + x); }"
    local run <close> = started(function(g, p)
      g:output(
        "out",
        g:filter("f", {
          shader = shader,
          bind = { fixed_part = p.x > 1 and 20 or 10, x = p.x },
          specialize = "fixed_part",
        })
      )
    end, { refresh = 500, thermal = "nominal" })
    for x = 2, 30000 do
      assert.equal(20 + math.min(x, 4), red_after(run, math.min(x, 4)))
      if x > 4 and kit.named(run:stats().passes, "f").variant == "specialized" then
        return
      end
    end
    error "the variant never came"
  end)

  describe("a mistake has its line, and leaves the old value:", function()
    local WHOLE = weft.glsl "uniform int n; uniform float x; vec4 shade(vec2 uv) { return vec4(x + n); }"

    local function assert_refused(code, build)
      local line
      local run <close> = started(function(g, p)
        local image = g:filter("first", { shader = WHOLE, bind = { n = 0, x = p.x } })
        build(g, p, function(at)
          line = at
        end)
        g:output("out", image)
      end)
      run:set("x", 1.5)
      local problem = kit.problem(run.step, run)
      assert.same({ code, line }, { problem.code, problem.line })
      run:step()
      assert.equal(1, (run:read("out"):at(0, 0)))
    end

    it("a fraction for an int", function()
      assert_refused("type-mismatch", function(g, p, at)
        at(kit.here() + 1)
        g:output("other", g:filter("whole", { shader = WHOLE, bind = { n = p.x, x = 0 } }))
      end)
    end)

    it("the same, from another line than before", function()
      assert_refused("type-mismatch", function(g, p, at)
        local options = { shader = WHOLE, bind = { n = p.x, x = 0 } }
        if p.x == 1 then
          g:filter("whole", options)
        else
          at(kit.here() + 1)
          g:filter("whole", options)
        end
      end)
    end)

    it("an error of the script's", function()
      assert_refused("script", function(_, p, at)
        at(kit.here() + 1)
        assert(p.x == 1 or error "no")
      end)
    end)

    it("a material that is not finite", function()
      local vertex = weft.glsl "void main() { gl_Position = vec4(weft_position, 1); }"
      assert_refused("bad-value", function(g, p, at)
        local draw = { mesh = g:mesh("cube", { shape = "cube" }), material = { roughness = 1 / (1.5 - p.x) } }
        at(kit.here() + 1)
        g:render("r", { vertex = vertex, depth = g:image("depth", { format = "d32f" }), draws = draw })
      end)
    end)

    it("a handle of the build before", function()
      local kept
      assert_refused("bad-value", function(g, _, at)
        local image = g:image("image", { clear = 1 })
        kept = kept or image
        at(kit.here() + 1)
        g:output("kept", kept)
      end)
    end)
  end)
end)
