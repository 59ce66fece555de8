local weft = require "weft"
require "weft.spec"

describe("edit", function()
  local graph = weft.load "graph.lua"

  it("is valid in every state", function()
    assert.same({}, weft.check(graph))
  end)

  it("grades each stream, and puts the insets over the background", function()
    local inputs = {}
    for name, fill in pairs { main = { 0.1, 0.2, 0.3 }, left = { 1, 0, 0 }, right = { 0, 1, 0 } } do
      inputs[name] = weft.pixels { size = { 160, 90 }, fill = fill }
    end
    local params = { slide = 0, exposure = { 1, -1, 0 }, saturation = { 1, 1, 0 } }
    local run <close> = weft.run(graph, { inputs = inputs, params = params })
    run:step()
    local cut = run:read "cut"
    assert.near(0.2, cut:at(80, 10), 0.001)
    assert.near(0.5, cut:at(30, 70), 0.001)
    assert.near(0.7152, cut:at(130, 70), 0.001)
  end)
end)
