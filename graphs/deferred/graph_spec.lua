local weft = require "weft"
require "weft.spec"

describe("deferred", function()
  local deferred = weft.load "graph.lua"

  it("has no problem in any state", function()
    assert.same({}, weft.check(deferred, { all = true }))
  end)

  it("finds occlusion while the shadows are drawn, in about half the memory at 4K", function()
    local plan = weft.plan(deferred, { size = { 3840, 2160 } })
    assert.on_channel(plan, "ssao/horizons", "compute")
    assert.can_overlap(plan, "ssao/horizons", "shadows/cascade3")
    assert.is_true(plan.memory.transient_bytes <= plan.memory.unaliased_bytes * 0.55)
  end)

  it("gives the pixels of a serial run, with blue sky above and a gold ball in the middle", function()
    local frames = {}
    for index, serial in ipairs { false, true } do
      local run <close> =
        weft.run(deferred, { size = { 160, 90 }, params = { shadow_size = 512 }, serial = serial })
      run:step(3)
      frames[index] = run:read "color"
    end
    assert.is_true(frames[1]:bytes() == frames[2]:bytes())
    assert.all_finite(frames[1])
    local sky, ball = { frames[1]:at(5, 1) }, { frames[1]:at(86, 42) }
    assert.is_true(sky[3] > sky[1] and ball[1] > 2 * ball[3])
  end)
end)
