local weft = require "weft"
require "weft.spec"

describe("pathtracer", function()
  local tracer = weft.load "graph.lua"

  local function mean(params)
    local run <close> = weft.run(tracer, { size = { 32, 18 }, params = params })
    run:step(4)
    local light, sum = run:read "light", 0
    for at = 0, 32 * 18 - 1 do
      sum = sum + light:at(at % 32, at // 32)
    end
    return sum / (32 * 18)
  end

  it("has no problem in any state", function()
    assert.same({}, weft.check(tracer, { all = true }))
  end)

  -- In a white room with white lamps, a pixel is the share of its paths that have found a lamp. The lamps are
  -- 7.3 of the room's 35.2 square units, so about that share is found at each bounce.
  it("neither makes nor loses light in a white furnace", function()
    local few, many = mean { view = "furnace", bounces = 3 }, mean { view = "furnace", bounces = 8 }
    assert.near((1 - 7.3 / 35.2) ^ 5, (1 - many) / (1 - few), 0.08)
  end)
end)
