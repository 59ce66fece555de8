local weft = require "weft"
require "weft.spec"

describe("particles", function()
  local particles = weft.load "graph.lua"

  it("simulates on the compute channel while the last frame's stars are drawn", function()
    assert.valid_graph(particles)
    assert.on_channel(particles, "simulate", "compute")
    assert.can_overlap(particles, "simulate", "draw")
  end)

  it("conserves the angular momentum of the two cores", function()
    local run <close> = weft.run(particles, { size = { 32, 18 }, params = { count = 100 } })
    run:step(100)
    local x, y, _, _, along_x, along_y = string.unpack("ffffff", run:read "stars")
    assert.near(1.7 * 0.27 + 0.2 * 0.25, x * along_y - y * along_x, 1e-4)
    assert.is_true(math.abs(x - 1.7) > 0.5)
    assert.all_finite(run:read "color")
  end)
end)
