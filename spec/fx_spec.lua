local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

local function apply(effect, options, size, fill)
  local plate = weft.pixels { size = size, fill = fill }
  return kit.result(function(g)
    g:output("out", fx[effect](g, g:image("plate", { data = plate }), options))
  end)
end

local function spot(at, value)
  return function(x, y)
    return x == at and y == at and value or 0, 0, 0, 1
  end
end

describe("fx.blur", function()
  it("spreads a point into a Gaussian", function()
    local sigma = 2.5
    local pixels = apply("blur", { sigma = sigma }, { 41, 41 }, spot(20, 1000))
    for _, at in ipairs { { 0, 0 }, { 1, 0 }, { 2, 3 }, { -5, 4 }, { 0, -7 } } do
      local expected = 1000 * math.exp(-(at[1] ^ 2 + at[2] ^ 2) / (2 * sigma ^ 2)) / (2 * math.pi * sigma ^ 2)
      -- GPUs place a bilinear tap to 1/256 of a pixel.
      kit.assert_pixel({ expected }, pixels, 20 + at[1], 20 + at[2], expected * 0.02)
    end
  end)

  it("keeps a flat image flat up to its edges, and does nothing at sigma 0", function()
    kit.assert_pixel({ 3, 2, 1, 0.5 }, apply("blur", { sigma = 9 }, { 7, 5 }, { 3, 2, 1, 0.5 }), 0, 4, 1e-4)
    kit.assert_pixel({ 8 }, apply("blur", { sigma = 0 }, { 5, 5 }, spot(2, 8)), 2, 2, 1e-5)
  end)
end)

describe("fx.bloom", function()
  it("adds `intensity` times the light above the threshold", function()
    local pixels = apply("bloom", { threshold = 1, knee = 0, intensity = 0.5 }, { 70, 50 }, { 3, 3, 3, 0.25 })
    kit.assert_pixel({ 4, 4, 4, 0.25 }, pixels, 30, 20, 0.02)
  end)

  it("leaves a dim image as it is", function()
    kit.assert_pixel({ 0.25, 0.125 }, apply("bloom", {}, { 70, 50 }, { 0.25, 0.125 }), 30, 20)
  end)

  it("spreads the excess without gaining or losing light", function()
    local options = { threshold = 0, knee = 0, intensity = 1, spread = 0.5 }
    local pixels, total = apply("bloom", options, { 128, 128 }, spot(64, 1000)), 0
    for index = 0, 128 * 128 - 1 do
      total = total + pixels:at(index % 128, index // 128)
    end
    assert.near(2000, total, 20)
    assert.is_true(pixels:at(66, 64) > pixels:at(72, 64) and pixels:at(72, 64) > 0)
  end)

  it("does not spread a NaN or an infinity", function()
    for _, value in ipairs { 0 / 0, math.huge } do
      kit.assert_pixel({ 0, 0, 0 }, apply("bloom", {}, { 64, 64 }, spot(32, value)), 33, 32)
    end
  end)
end)

describe("fx.tonemap", function()
  it("keeps black and middle grey, rises all the way, and stays within white", function()
    local pixels = apply("tonemap", {}, { 21, 1 }, function(x)
      local light = x == 0 and 0 or 0.18 * 2 ^ (x - 6)
      return light, light, light, 0.5
    end)
    kit.assert_pixel({ 0, 0, 0, 0.5 }, pixels, 0, 0, 1e-4)
    kit.assert_pixel({ 0.18, 0.18, 0.18 }, pixels, 6, 0, 1e-3)
    for x = 1, 20 do
      assert.is_true(pixels:at(x, 0) >= pixels:at(x - 1, 0) and pixels:at(x, 0) <= 1)
    end
  end)

  it("takes its exposure in stops", function()
    kit.assert_pixel({ 0.18 }, apply("tonemap", { exposure = 2 }, { 1, 1 }, 0.045), 0, 0, 1e-3)
  end)
end)
