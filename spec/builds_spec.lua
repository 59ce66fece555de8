-- When a graph's build function is called: once for each graph that is declared.
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

-- The graph, and a list that gains the default size at each call of its build function.
local function counted(build, header)
  local calls = {}
  local graph = kit.graph(function(g, p)
    calls[#calls + 1] = "called"
    build(g, p)
    calls[#calls] = tostring(g.size)
  end, header)
  return graph, calls
end

local function two_filters(g)
  local first = g:filter("first", { shader = kit.solid })
  g:output("out", g:filter("second", { shader = kit.add, bind = { source = first }, reach = 0 }))
end

local function halving()
  return { size = { 101, 61 }, thermal = { serious = { scale = 0.5 } } }
end

describe("build is called once", function()
  for name, options in pairs {
    ["by default"] = {},
    ["under serial"] = { serial = true },
    ["with find_nan"] = { find_nan = true },
    ["with a capture"] = { captures = { first = true } },
    ["in a scaled state"] = { thermal = "serious" },
    ["on two devices"] = { device = { 0, 0 }, split = "tiles" },
  } do
    it("by a plan and by a run, " .. name, function()
      local graph, calls = counted(two_filters, halving())
      weft.plan(graph, options)
      assert.equal(1, #calls)
      local run <close> = weft.run(graph, options)
      run:step(2)
      assert.equal(2, #calls)
      kit.assert_pixel({ 2, 2, 2, 2 }, run:read "out", 100, 60)
    end)
  end

  it("by a check that finds several mistakes", function()
    local graph, calls = counted(function(g)
      g:image("a", { formt = "r8" })
      g:buffer("b", { bytes = -1 })
      two_filters(g)
    end)
    local problems = weft.check(graph)
    assert.same({ 1, "unknown-key", "bad-value" }, { #calls, problems[1].code, problems[2].code })
  end)

  it("by a check, which still lets the script catch a mistake of its own", function()
    local caught = {}
    local graph, calls = counted(function(g)
      caught[1] = not pcall(g.input, g, "plate")
      caught[2] = not coroutine.resume(coroutine.create(function()
        g:image("a", { formt = "r8" })
      end))
      two_filters(g)
    end)
    assert.same({}, weft.check(graph))
    assert.same({ 1, { true, true } }, { #calls, caught })
  end)

  it("for each state by a paced run, whose variants come from the same call", function()
    local graph, calls = counted(function(g, p)
      g:output("out", g:filter("f", { shader = kit.solid, bind = { value = p.value }, specialize = "value" }))
    end, { params = { value = { 1, 2, 3, 4 } }, thermal = { serious = { scale = 0.5 } } })
    local run <close> = weft.run(graph, { refresh = 500, thermal = "nominal" })
    local function settle()
      for _ = 1, 30000 do
        run:step()
        if kit.named(run:stats().passes, "f").variant == "specialized" then
          return run:step(20)
        end
      end
      error "the variant never came"
    end
    settle()
    assert.same({ "8x4", "4x2" }, calls)
    kit.assert_pixel({ 1, 2, 3, 4 }, run:read "out", 7, 3)
    run:set("value", { 5, 6, 7, 8 })
    repeat
      settle()
    until run:stats().rebuilds > 0
    settle()
    assert.same({ "8x4", "4x2", "8x4", "4x2" }, calls)
    kit.assert_pixel({ 5, 6, 7, 8 }, run:read "out", 7, 3)
  end)

  it("by the commands, for each state that they show", function()
    local folder <close> = kit.folder()
    folder:write(
      "graph.lua",
      [[local weft = require "weft"
        return weft.graph { size = { 4, 4 }, build = function(g)
          io.stdout:write "built "
          g:output("out", g:image("image", { clear = 1 }))
        end }]]
    )
    for _, command in ipairs {
      "run . --frames 2 -o '#.png'",
      "run . --find-nan",
      "inspect . --no-run",
      "check .",
    } do
      local status, output = folder:shell("weft " .. command)
      assert.same({ 0, 1 }, { status, (select(2, output:gsub("built", ""))) }, command)
    end
  end)
end)

describe("an output keeps its size at scale 1", function()
  local function size_when_hot(make)
    local graph, calls = counted(function(g)
      g:output("out", make(g))
    end, halving())
    local run <close> = weft.run(graph, { thermal = "serious" })
    run:step()
    local pixels = run:read "out"
    return { pixels.width, pixels.height }, calls
  end

  local function solid(g, size)
    return g:filter("solid", { shader = kit.solid, size = size })
  end

  for name, case in pairs {
    ["a part of g.size"] = {
      { 101 // 3 * 2, 61 // 3 * 2 },
      function(g)
        return solid(g, 2 * (g.size // 3))
      end,
    },
    ["an effect's"] = {
      { 101, 61 },
      function(g)
        return fx.bloom(g, solid(g))
      end,
    },
    ["fixed, even at the scaled size"] = {
      { 50, 30 },
      function(g)
        return fx.blur(
          g,
          g:filter("copy", { shader = kit.copy, bind = { source = solid(g) }, size = { 50, 30 } })
        )
      end,
    },
  } do
    it("with one call, if it is " .. name, function()
      assert.same({ case[1], { "50x30" } }, { size_when_hot(case[2]) })
    end)
  end

  it("by way of the nominal graph, if the script has worked it out in numbers", function()
    local size, calls = size_when_hot(function(g)
      return solid(g, { g.size.width - 1, 7 })
    end)
    assert.same({ { 100, 7 }, "101x61", "50x30" }, { size, calls[#calls - 1], calls[#calls] })
    size = size_when_hot(function(g)
      return solid(g, g.size * (20 / g.size.width))
    end)
    assert.same({ 20, 61 * 20 // 101 }, size)
  end)
end)

describe("find_nan", function()
  local SPOIL = weft.glsl "uniform float bad; vec4 shade(vec2 uv) { return vec4(bad); }"

  it("sees a filter that would else be fused away", function()
    local graph = kit.graph(function(g)
      local spoiled = g:filter("guilty", { shader = SPOIL, bind = { bad = math.huge }, format = "rgba32f" })
      g:output("out", g:filter("next", { shader = kit.add, bind = { source = spoiled }, reach = 0 }))
    end)
    assert.same({ "guilty" }, kit.named(weft.plan(graph).passes, "next").fuses)
    local run <close> = weft.run(graph, { find_nan = true })
    assert.matches('pass "guilty"', kit.problem(run.step, run).message)
  end)

  it("changes nothing of a graph that reads a still, writes over it, and has handlers", function()
    local told = {}
    local graph = kit.graph(function(g)
      local plate = g:input "plate"
      local before = g:filter("before", { shader = kit.add, bind = { source = plate } })
      g:filter("over", { shader = kit.solid, to = plate, blend = "add", bind = { value = { 4, 0, 0, 0 } } })
      g:readback("after", plate, function(pixels, info)
        told[#told + 1] = { info.pass, (pixels:at(0, 0)) }
      end)
      g:output("out", before)
    end)
    local plate = weft.pixels { size = { 8, 4 }, fill = 2 }
    local run <close> = weft.run(graph, { find_nan = true, inputs = { plate = plate } })
    run:step(2)
    assert.same({ { "after", 2 + 4 }, { "after", 2 + 4 } }, told)
    assert.equal(2 + 1, (run:read("out"):at(0, 0)))
  end)
end)
