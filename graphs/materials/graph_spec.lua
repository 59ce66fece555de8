local weft = require "weft"
require "weft.spec"

describe("materials", function()
  local materials = weft.load "graph.lua"

  it("has no problem in any state", function()
    assert.same({}, weft.check(materials, { all = true }))
  end)

  it("looks the same in general and specialized, and differs with each switch", function()
    local seen = {}
    for _, switch in ipairs { "clearcoat", "sheen", "anisotropy", "iridescence", "subsurface", "flakes" } do
      local pictures = {}
      for index, specialize in ipairs { true, false } do
        local run <close> =
          weft.run(materials, { size = { 40, 24 }, params = { [switch] = true, specialize = specialize } })
        run:step()
        pictures[index] = run:read "color"
      end
      for at = 0, 40 * 24 - 1 do
        assert.near(pictures[1]:at(at % 40, at // 40), pictures[2]:at(at % 40, at // 40), 0.01)
      end
      assert.is_nil(seen[pictures[1]:bytes()], switch)
      seen[pictures[1]:bytes()] = true
    end
  end)
end)
