local weft = require "weft"
require "weft.spec"

describe("coral", function()
  local coral = weft.load "graph.lua"

  it("has no problem in any state", function()
    assert.same({}, weft.check(coral, { all = true }))
  end)

  it("takes a step of Gray and Scott's equations", function()
    local run <close> =
      weft.run(coral, { size = { 96, 64 }, params = { steps = 1, feed = 0.05, kill = 0.06 } })
    run:step(5)
    local before = run:read "dish"
    run:step()
    local after, eaters = run:read "dish", 0
    for index = 0, 48 * 32 - 1 do
      local x, y, spread = index % 48, index // 48, 0
      for tap, weight in ipairs { 0.05, 0.2, 0.05, 0.2, -1, 0.2, 0.05, 0.2, 0.05 } do
        spread = spread
          + weight * select(2, before:at((x + (tap - 1) % 3 - 1) % 48, (y + (tap - 1) // 3 - 1) % 32))
      end
      local u, v = before:at(x, y)
      assert.near(v + 0.5 * spread + u * v * v - 0.11 * v, (select(2, after:at(x, y))), 1e-6)
      eaters = eaters + v
    end
    assert.is_true(eaters > 10)
  end)
end)
