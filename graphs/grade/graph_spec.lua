local weft = require "weft"
require "weft.spec"

describe("grade", function()
  local grade = weft.load "graph.lua"

  it("has no problem in any state", function()
    assert.same({}, weft.check(grade, { all = true }))
  end)

  it("keeps the midtones in both masters, and fits a highlight to each", function()
    local plate = weft.pixels {
      size = { 2, 1 },
      fill = function(x)
        local light = x == 0 and 0.045 or 40
        return light, light, light, 1
      end,
    }
    local run <close> =
      weft.run(grade, { inputs = { plate = plate }, params = { contrast = 2, exposure = 1, glow = false } })
    run:step()
    for name, peak in pairs { sdr = 1, hdr = 1000 / 203 } do
      assert.near(0.18 * (0.09 / 0.18) ^ 2, run:read(name):at(0, 0), 1e-3)
      assert.near(peak, run:read(name):at(1, 0), 0.01 * peak)
    end
  end)
end)
