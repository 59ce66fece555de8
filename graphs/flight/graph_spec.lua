local weft = require "weft"
require "weft.spec"

describe("flight", function()
  local graph = weft.load "graph.lua"
  local land = graph.origin.file:gsub("graph%.lua$", "land.lua")

  it("sees in the packed land what it would work out", function()
    local path, means = os.tmpname(), {}
    finally(function()
      os.remove(path)
    end)
    assert(
      os.execute(
        ("weft pack texture %q %q --grid 2x2 --set grid=2 --size 512x512 >/dev/null 2>&1"):format(path, land)
      )
    )
    for index, inputs in ipairs { {}, { land = path } } do
      local options = { size = { 96, 54 }, inputs = inputs, params = { megabytes = 4, height = 0.05 } }
      assert.same({}, weft.check(graph, options))
      local run <close> = weft.run(graph, options)
      run:step(2)
      local color = run:read "color"
      means[index] = 0
      for x = 0, 95 do
        means[index] = means[index] + color:at(x, 50) / 96
      end
    end
    assert.is_true(means[1] > 0.05)
    assert.near(means[1], means[2], 0.02)
  end)
end)
