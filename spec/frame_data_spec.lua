-- Images and buffers whose `data` is a function of the frame.
local kit = require "spec.kit"
local weft = require "weft"

local SHOW = weft.glsl [[
  readonly buffer Words { uint all[]; } words;
  vec4 shade(vec2 uv) { return vec4(words.all[weft_pixel.x]); }
]]

local function showing(options, header)
  return kit.graph(function(g, p)
    local words = g:buffer("words", options(p))
    g:output("out", g:filter("show", { shader = SHOW, size = { 2, 1 }, bind = { words = words } }))
  end, header)
end

local function shown(run)
  local pixels = run:read "out"
  return { pixels:at(0, 0), (pixels:at(1, 0)) }
end

describe("data that is a function of the frame", function()
  it("fills a buffer in each frame, with zeros past its end", function()
    local run <close> = weft.run(showing(function()
      return {
        bytes = 8,
        data = function(frame)
          return frame.index < 6 and string.pack("I4I4", frame.index, 7) or string.pack("I4", frame.index)
        end,
      }
    end))
    run:step(6)
    assert.same({ 5, 7 }, shown(run))
    run:step(3)
    assert.same({ 8, 0 }, shown(run))
  end)

  it("fills a typed buffer from tables, and follows a parameter with no new graph", function()
    local run <close> = weft.run(showing(function(p)
      return {
        struct = "uint value;",
        count = 2,
        data = function(frame)
          return { { value = frame.index }, { value = p.second } }
        end,
      }
    end, { params = { second = 3 } }))
    run:step()
    local declared = kit.graphs_declared(function()
      run:set("second", 4)
      run:step()
    end)
    assert.same({ 0, { 1, 4 } }, { declared, shown(run) })
  end)

  it("fills an image from bytes or from pixels, in every mode", function()
    for _, data in ipairs {
      function(frame)
        return string.pack("ff", frame.index, frame.index)
      end,
      function(frame)
        return weft.pixels { size = { 2, 1 }, fill = frame.index }
      end,
    } do
      local pixels = kit.result(function(g)
        local image = g:image("image", { size = { 2, 1 }, format = "r32f", data = data })
        g:output("out", g:filter("copy", { shader = kit.copy, bind = { source = image } }))
      end, 5)
      kit.assert_pixel({ 4 }, pixels, 3, 1)
    end
  end)

  it("does not fail a graph that has no use for it", function()
    kit.result(function(g)
      g:buffer("idle", {
        bytes = 4,
        data = function()
          return ""
        end,
      })
      g:output("out", g:filter("white", { shader = kit.solid }))
    end)
  end)

  it("is blamed for what does not fit", function()
    for method, cases in pairs {
      buffer = { "12345", 5, {} },
      image = { "123", weft.pixels { size = { 2, 2 } }, true },
    } do
      for _, result in ipairs(cases) do
        local line = kit.here() + 1
        local function data()
          return result
        end
        local run <close> = weft.run(kit.graph(function(g)
          local options = method == "image" and { size = { 1, 1 }, format = "rgba8" } or { bytes = 4 }
          options.data = data
          g:output("out", g[method](g, "it", options))
        end))
        local problem = kit.problem(run.step, run)
        assert.same({ "bad-value", line }, { problem.code, problem.line })
      end
    end
  end)

  it("needs a buffer's length, and leaves nothing to keep", function()
    for _, options in ipairs { { data = print }, { data = print, bytes = 8, keep = true } } do
      local graph = showing(function()
        return options
      end)
      assert.equal("bad-value", kit.problem(weft.plan, graph).code)
    end
  end)
end)
