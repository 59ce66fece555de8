local weft = require "weft"

local function code_of(fn, ...)
  local ok, problem = pcall(fn, ...)
  assert.is_false(ok, "expected a diagnostic")
  return problem.code
end

local function srgb(linear)
  return linear <= 0.0031308 and 12.92 * linear or 1.055 * linear ^ (1 / 2.4) - 0.055
end

describe("pixels", function()
  local stem
  local ramp = weft.pixels {
    size = { 4, 2 },
    fill = function(x, y)
      return x / 4, y / 2, 1 / 3, 0.5
    end,
  }

  before_each(function()
    stem = os.tmpname()
  end)

  after_each(function()
    for _, ending in ipairs { "", ".png", ".PNG", ".exr", ".out.png", ".out.exr" } do
      os.remove(stem .. ending)
    end
  end)

  it("are made from a colour or a function, from the top left", function()
    assert.same({ 1, 0.5, 0, 1 }, { weft.pixels { size = { 1, 1 }, fill = { 1, 0.5, 0 } }:at(0, 0) })
    assert.same({ 4, 2, "rgba32f" }, { ramp.width, ramp.height, ramp.format })
    assert.same({ 0.75, 0.5 }, { table.unpack({ ramp:at(3, 1) }, 1, 2) })
  end)

  it("refuse a place outside them", function()
    for _, place in ipairs { { 4, 0 }, { 0, -1 }, { 0.5, 0 }, { 0, 0, 1 }, {} } do
      assert.equal("bad-value", code_of(ramp.at, ramp, table.unpack(place)))
    end
  end)

  it("refuse bad input with its code", function()
    assert.equal("missing-file", code_of(weft.pixels, stem .. ".png"))
    assert.equal("bad-file", code_of(weft.pixels, stem))
    assert.equal("unsupported", code_of(ramp.save, ramp, stem .. ".gif"))
    assert.equal("limit", code_of(weft.pixels, { size = { 100000, 100000 } }))
    assert.equal("bad-value", code_of(weft.pixels, { size = { 1, 1 }, fill = function() end }))
    assert.equal("script", code_of(weft.pixels, { size = { 1, 1 }, fill = error }))
  end)

  it("are saved as sRGB in a PNG, with linear alpha", function()
    ramp:save(stem .. ".PNG", { bits = 16 })
    local r, _, _, a = weft.pixels(stem .. ".PNG", { space = "raw" }):at(1, 0)
    assert.near(srgb(0.25), r, 1e-5)
    assert.near(0.5, a, 1e-5)
    assert.near(0.25, weft.pixels(stem .. ".PNG"):at(1, 0), 1e-4)
  end)

  it("keep their floats in an EXR", function()
    ramp:save(stem .. ".exr")
    assert.same({ ramp:at(3, 1) }, { weft.pixels(stem .. ".exr"):at(3, 1) })
  end)

  describe("through a graph", function()
    local function convert(from, to, input_options, output_options)
      local graph = weft.graph {
        build = function(g)
          g:output("color", g:input("plate", input_options), output_options)
        end,
      }
      local run <close> = weft.run(graph, { inputs = { plate = from }, outputs = { color = to } })
      run:render()
      return run:read "color", weft.pixels(to, { space = "raw" })
    end

    it("are linear inside it, and pass through to the same type exactly", function()
      ramp:save(stem .. ".png", { bits = 16 })
      local held, written = convert(stem .. ".png", stem .. ".out.png")
      assert.near(0.75, held:at(3, 1), 1e-4)
      assert.equal("rgba16", written.format)
      assert.same({ weft.pixels(stem .. ".png", { space = "raw" }):at(3, 1) }, { written:at(3, 1) })
    end)

    it("follow each file's alpha convention once the graph names its own", function()
      ramp:save(stem .. ".exr")
      local holds = { alpha = "premultiplied" }
      local _, written = convert(stem .. ".exr", stem .. ".out.png", holds, holds)
      assert.near(srgb(0.25 / 0.5), written:at(1, 0), 0.6 / 255)
      local held = convert(stem .. ".out.png", stem .. ".out.exr", holds, holds)
      assert.near(0.25, held:at(1, 0), 0.005)
    end)
  end)
end)
