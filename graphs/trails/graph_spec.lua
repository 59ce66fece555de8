local weft = require "weft"
require "weft.spec"

describe("trails", function()
  local trails = weft.load "graph.lua"

  it("has no problem in any state", function()
    assert.same({}, weft.check(trails, { all = true }))
  end)

  it("drops the glow when the device is hot", function()
    assert.fits_memory(weft.plan(trails, { thermal = "serious" }), 16 << 20)
    assert.is_not.fits_memory(trails, 16 << 20)
  end)

  it("keeps the brighter of the plate and the faded trail", function()
    local run <close> = weft.run(
      trails,
      { size = { 64, 36 }, params = { decay = 0.5 }, captures = { sparks = true, trail = true } }
    )
    run:step(5)
    local before = run:capture "trail"
    run:step()
    local sparks, trail, faded = run:capture "sparks", run:capture "trail", 0
    for index = 0, 64 * 36 - 1 do
      local x, y = index % 64, index // 64
      local expected = math.max(sparks:at(x, y), 0.5 * before:at(x, y))
      assert.near(expected, trail:at(x, y), 0.002 * expected + 1e-4)
      faded = faded + (expected > sparks:at(x, y) and 1 or 0)
    end
    assert.is_true(faded > 20)
  end)
end)
