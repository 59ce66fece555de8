local kit = require "spec.kit"
local m = require("weft").math

local function assert_near(expected, actual)
  for index, value in ipairs(expected) do
    assert.near(value, actual[index], 1e-9, "number " .. index)
  end
end

describe("weft.math", function()
  it("applies the last matrix first, and turns counter-clockwise", function()
    local moved = m.multiply(m.translate { 1, 2, 3 }, m.rotate({ 0, 0, 5 }, math.pi / 2), m.scale { 2, 1, 1 })
    assert_near({ 1, 4, 3 }, m.transform(moved, { 1, 0, 0 }))
  end)

  it("inverts any matrix that has an inverse", function()
    math.randomseed(7)
    for _ = 1, 20 do
      local matrix = {}
      for index = 1, 16 do
        matrix[index] = math.random() - 0.5
      end
      assert_near(m.identity(), m.multiply(matrix, m.inverse(matrix)))
    end
    assert.equal("bad-value", kit.problem(m.inverse, m.scale { 1, 0, 1 }).code)
  end)

  it("takes the corners of a view to those of clip space", function()
    local lens, flat = m.perspective(math.pi / 2, 2, 1, 10), m.orthographic(4, 2, 1, 10)
    assert_near({ 1, 1, 0 }, m.transform(lens, { 2, 1, -1 }))
    assert_near({ -1, -1, 1 }, m.transform(lens, { -20, -10, -10 }))
    assert_near({ 1, -1, 1 }, m.transform(flat, { 2, -1, -10 }))
  end)

  it("looks down -z with y up, even straight down", function()
    assert_near({ 1, 2, -5 }, m.transform(m.look_at({ 5, 0, 0 }, { 0, 0, 0 }), { 0, 2, -1 }))
    assert_near({ 0, 0, -5 }, m.transform(m.look_at({ 0, 5, 0 }, { 0, 0, 0 }), { 0, 0, 0 }))
  end)

  it("orbits from where look_at stands", function()
    local frame = { orbit = { yaw = 0, pitch = 0, zoom = 1, pan = { 0, 0 } } }
    assert_near(m.look_at({ 3, 4, 5 }, { 1, 1, 0 }), m.orbit(frame, { 3, 4, 5 }, { 1, 1, 0 }))
    frame.orbit.yaw, frame.orbit.zoom = math.pi / 2, 2
    assert_near(m.look_at({ -2, 0, 0 }, { 0, 0, 0 }), m.orbit(frame, { 0, 0, 4 }, { 0, 0, 0 }))
  end)
end)
