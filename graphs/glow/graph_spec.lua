local weft = require "weft"
require "weft.spec"

describe("glow", function()
  local lamp = weft.pixels {
    size = { 64, 48 },
    fill = function(x, y)
      local light = x == 32 and y == 24 and 500 or 0.18
      return light, light, light
    end,
  }

  local function render(params)
    local run <close> = weft.run("graph.lua", { inputs = { plate = lamp }, params = params })
    run:step()
    return run:read "color"
  end

  it("is valid", function()
    assert.valid_graph("graph.lua", { inputs = { plate = lamp } })
  end)

  it("puts a halo around a lamp, and keeps middle grey without one", function()
    assert.near(0.18, render({ intensity = 0 }):at(35, 24), 0.002)
    assert.is_true(render():at(35, 24) > 0.3)
  end)
end)
