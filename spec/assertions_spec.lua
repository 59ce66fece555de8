local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"
require "weft.spec"

-- The assertion holds, and its negation fails with these words; or the other way round.
local function holds(words, name, ...)
  assert[name](...)
  assert.matches(words, select(2, pcall(assert.is_not[name], ...)))
end

local function fails(words, name, ...)
  assert.is_not[name](...)
  assert.matches(words, select(2, pcall(assert[name], ...)))
end

local function graph(last)
  return kit.graph(function(g)
    local function add(name, source, channel)
      return g:filter(name, { shader = kit.add, bind = { source = source }, channel = channel })
    end
    local first = g:filter("first", { shader = kit.solid })
    add("spare", first)
    g:output("out", add(last or "last", add("third", add("second", first))))
    g:output("side", add("aside", g:filter("apart", { shader = kit.solid, channel = "compute" }), "compute"))
  end, { fuse = false })
end

describe("the assertions on graphs and plans", function()
  local plan = weft.plan(graph())

  it("tell a valid graph from one that fails", function()
    local broken = kit.graph(function(g)
      g:output("out", g:filter("f", { shader = kit.copy }))
    end)
    holds("it is valid", "valid_graph", graph())
    fails('needs "source"', "valid_graph", broken)
    holds('Expected no "unbound"', "fails_with", broken, "unbound")
    fails('Expected "feedback".*unbound', "fails_with", broken, "feedback")
  end)

  it("tell order from overlap", function()
    holds('"first" not to run before', "runs_before", plan, "first", "@output:out")
    fails('"third" %(on render%) runs after', "runs_before", plan, "third", "first")
    fails('runs beside "aside" %(on compute%)', "runs_before", plan, "first", "aside")
    holds("not to overlap", "can_overlap", plan, "second", "apart")
    fails("runs before", "can_overlap", graph(), "apart", "aside")
  end)

  it("know channels, culling and memory", function()
    holds("its `channel` key", "on_channel", plan, "aside", "compute")
    fails("it is on render", "on_channel", plan, "first", "compute")
    holds("no output needs", "culled", plan, "spare")
    fails("it runs", "culled", plan, "first")
    holds("not to share", "share_memory", plan, "first", "third")
    fails('"second" has bytes %d+ to', "share_memory", plan, "first", "second")
    -- Three shared images of 8x4 at 8 bytes a pixel, and the two outputs.
    holds("it takes 1280 ", "fits_memory", plan, 5 * 256)
    fails("the largest resource", "fits_memory", plan, 5 * 256 - 1)
  end)

  it("refuse a misspelt name even when negated", function()
    assert.matches('did you mean "spare"', select(2, pcall(assert.is_not.culled, plan, "sapre")))
    assert.matches('did you mean "unbound"', select(2, pcall(assert.is_not.fails_with, graph(), "unbuond")))
  end)
end)

describe("the assertions on stored files", function()
  local golden = require "weft.spec.golden"

  local function updating(name, ...)
    golden.update = true
    local ok, problem = pcall(assert[name], ...)
    golden.update = false
    return ok, problem
  end

  local function picture(odd_value)
    return weft.pixels {
      size = { 10, 10 },
      fill = function(x, y)
        return x == 3 and y == 4 and odd_value or 0.18
      end,
    }
  end

  it("compare a plan with its snapshot, however its lines end", function()
    local folder <close> = kit.folder()
    local path = folder:file "plan.txt"
    assert.matches("%-%-update", select(2, pcall(assert.matches_snapshot, graph(), path)))
    assert.is_true((updating("matches_snapshot", graph(), path)))
    folder:write("plan.txt", "\239\187\191" .. kit.read(path):gsub("\n", "\r\n"))
    holds("but it does", "matches_snapshot", graph(), path)
    fails("stored:   filter last.*actual:   filter final", "matches_snapshot", graph "final", path)
  end)

  it("compare pixels within a tolerance, and leave the evidence", function()
    local folder <close> = kit.folder()
    local path = folder:file "golden.png"
    for _, assertion in ipairs { assert.looks_like, assert.is_not.looks_like } do
      assert.matches("%-%-update", select(2, pcall(assertion, picture(), path)))
    end
    assert.same({}, folder:list())
    assert.is_true((updating("looks_like", picture(), path)))
    fails("1 of 100 pixels.*%(3, 4%)", "looks_like", picture(0.25), path)
    assert.same({ "golden.actual.png", "golden.diff.png", "golden.png" }, folder:list())
    local map = weft.pixels(folder:file "golden.diff.png")
    assert.is_true(map:at(3, 4) > 0.2 and map:at(0, 0) == 0)
    holds("but they do", "looks_like", picture(0.25), path, { outliers = 1 })
    holds("but they do", "looks_like", picture(0.25), path, { outliers = 0.01 })
    holds("but they do", "looks_like", picture(0.25), path, { tolerance = 0.08 })
    assert.same({ "golden.png" }, folder:list())
    fails("they are 2x2 and it is 10x10", "looks_like", weft.pixels { size = { 2, 2 } }, path)
  end)

  it("never pass or store a NaN", function()
    local folder <close> = kit.folder()
    picture():save(folder:file "golden.exr")
    fails(
      "pixel %(3, 4%) is %(%-?nan",
      "looks_like",
      picture(0 / 0),
      folder:file "golden.exr",
      { outliers = 50 }
    )
    assert.is_false((updating("looks_like", picture(0 / 0), folder:file "golden.exr")))
    holds("but they do", "looks_like", picture(), folder:file "golden.exr", { tolerance = 0 })
    holds("every pixel is finite", "all_finite", picture())
    fails("pixel %(3, 4%) is %(inf", "all_finite", picture(math.huge))
  end)
end)

describe("a new project", function()
  it("renders, checks clean and passes its spec, and is never overwritten", function()
    local folder <close> = kit.folder()
    assert.equal(0, (folder:shell "weft new 'my graph'"))
    for _, command in ipairs {
      "weft run 'my graph' --size 32x32 --out picture.png",
      "weft check 'my graph' --all --strict",
      "weft test 'my graph'",
      "cd 'my graph' && weft test && busted",
    } do
      local status, output, errors = folder:shell(command)
      assert.equal(0, status, output .. errors)
    end
    local library = json.decode(kit.read(folder:file "my graph/.luarc.json"))["workspace.library"][1]
    assert.matches("weft.graph", kit.read(library .. "/weft/init.lua"))
    assert.equal(1, (folder:shell "weft new 'my graph'"))
  end)

  it("is tested with Busted's own flags, and gets golden files only with --update", function()
    local folder <close> = kit.folder()
    local spec = [[
      local pixels = require("weft").pixels { size = { 2, 2 }, fill = 0.5 }
      it("looks right", function() assert.looks_like(pixels, "golden/grey.png") end)
      it("is finite", function() assert.all_finite(pixels) end)
    ]]
    folder:write("spec/grey_spec.lua", spec)
    assert.equal(1, (folder:shell "weft test"))
    local status, output = folder:shell "weft test --filter finite --output=junit"
    assert.same({ 0, "1" }, { status, output:match "tests=['\"](%d+)" })
    assert.equal(0, (folder:shell "weft test --update"))
    assert.same({ 0, { "grey.png" } }, { folder:shell "weft test spec", folder:list "spec/golden" })
  end)
end)
