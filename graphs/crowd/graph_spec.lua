local weft = require "weft"
require "weft.spec"

describe("crowd", function()
  local crowd = weft.load "graph.lua"

  -- Each frame's picture, and how many people were drawn in all.
  local function film(size, frames, params)
    local run <close> = weft.run(crowd, { size = size, params = params })
    local pictures, drawn = {}, 0
    for frame = 1, frames do
      run:step()
      pictures[frame] = run:read("color"):bytes()
      drawn = drawn + string.unpack("I4", run:read "draw", 5)
    end
    return table.concat(pictures), drawn
  end

  it("has no problem with any kind of culling", function()
    assert.same({}, weft.check(crowd, { all = true }))
  end)

  it("shows a hundred thousand people the same to the bit, though it draws a tenth at most", function()
    local whole, all = film({ 160, 90 }, 1, { cull = "none" })
    local framed, in_view = film({ 160, 90 }, 1, { cull = "frustum" })
    local culled, unhidden = film({ 160, 90 }, 1, {})
    assert.equal(100000, all)
    assert.is_true(in_view < all / 2 and unhidden < in_view / 2 and unhidden < all / 10)
    assert.is_true(framed == whole and culled == whole)
  end)

  -- The camera leaps by a radian a frame, so the depth of the frame before would be of no use.
  for _, size in ipairs { { 251, 141 }, { 101, 135 } } do
    it(
      ("changes no pixel as the camera goes round, unless it is careless, at %dx%d"):format(size[1], size[2]),
      function()
        local whole = film(size, 6, { count = 8000, speed = 1200, cull = "none" })
        assert.is_true(film(size, 6, { count = 8000, speed = 1200 }) == whole)
        assert.is_false(film(size, 6, { count = 8000, speed = 1200, careless = true }) == whole)
      end
    )
  end
end)
