-- fx.blur and fx.convolve against the sums that define them, with the errors that docs/fx.md states.
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

local function within(index, count)
  return math.max(0, math.min(index, count - 1))
end

-- The greatest difference from `expected(x, y, channel)`, and the greatest of those. A NaN is infinitely far
-- off.
local function compare(expected, pixels, channels, step)
  local worst, peak = 0, 0
  for index = 0, pixels.width * pixels.height - 1, step or 1 do
    local x, y = index % pixels.width, index // pixels.width
    local actual = { pixels:at(x, y) }
    for channel = 1, channels or 4 do
      local value = expected(x, y, channel)
      local off = math.abs(actual[channel] - value)
      worst, peak = math.max(worst, off == off and off or math.huge), math.max(peak, math.abs(value))
    end
  end
  return worst, peak
end

local function assert_at_most(bound, value, what)
  assert.is_true(value <= bound, ("%s: %g is over %g"):format(what or "the error", value, bound))
end

describe("fx.blur #slow", function()
  local SIGMAS = { 0.05, 0.3, 0.7, 1.5, 2.59, 2.61, 3.89, 3.91, 5.3, 11, 37, 140, 1024 }

  -- One axis of the true blur, out to seven sigmas, by pixel from 0.
  local function blurred(line, count, sigma)
    local result, reach = {}, math.ceil(7 * sigma)
    local weights, total = {}, 0
    for offset = -reach, reach do
      weights[offset] = math.exp(-offset ^ 2 / (2 * sigma ^ 2))
      total = total + weights[offset]
    end
    local padded = {}
    for at = -reach, count + reach do
      padded[at] = line(within(at, count))
    end
    for at = 0, count - 1 do
      local sum = 0
      for offset = -reach, reach do
        sum = sum + weights[offset] * padded[at + offset]
      end
      result[at] = sum / total
    end
    return result
  end

  local function point(place, height)
    return function(at)
      return at == place and (height or 1) or 0
    end
  end

  local function step(place)
    return function(at)
      return at >= place and 1 or 0
    end
  end

  local function run_of(plate, format)
    return weft.run(kit.graph(function(g, p)
      g:output("out", fx.blur(g, g:image("plate", { data = plate, format = format }), { sigma = p.sigma }))
    end, { params = { sigma = 1.0 } }))
  end

  local function at_sigma(run, sigma)
    run:set("sigma", sigma)
    run:step()
    return run:read "out"
  end

  -- Each channel is a function of x times one of y, and so is its blur.
  local function assert_true_to_peak(size, shapes, format, share)
    local run <close> = run_of(
      weft.pixels {
        size = size,
        fill = function(x, y)
          local values = {}
          for channel, shape in ipairs(shapes) do
            values[channel] = shape[1](x) * shape[2](y)
          end
          return table.unpack(values)
        end,
      },
      format
    )
    for _, sigma in ipairs(SIGMAS) do
      local pixels = at_sigma(run, sigma)
      for channel, shape in ipairs(shapes) do
        local across, down = blurred(shape[1], size[1], sigma), blurred(shape[2], size[2], sigma)
        local worst, peak = 0, 0
        for index = 0, size[1] * size[2] - 1 do
          local x, y = index % size[1], index // size[1]
          local off = math.abs(select(channel, pixels:at(x, y)) - across[x] * down[y])
          worst, peak = math.max(worst, off == off and off or math.huge), math.max(peak, across[x] * down[y])
        end
        assert_at_most(share, worst / peak, ("sigma %g, channel %d"):format(sigma, channel))
      end
    end
  end

  it("is within 0.25% of the true peak for points, at the edges too, and for steps", function()
    assert_true_to_peak({ 75, 53 }, {
      { point(37, 30000), point(26) },
      { point(20, 30000), point(31) },
      { point(74), point(0) },
      { step(33), step(18) },
    }, "rgba16f", 2.5e-3)
    assert_true_to_peak({ 301, 2 }, {
      { point(150), step(0) },
      { point(1), step(1) },
      { point(299), point(0) },
      { step(300), step(0) },
    }, "rgba32f", 2.5e-3)
  end)

  it("keeps a flat picture of halves exactly, and compiles and allocates nothing as sigma moves", function()
    local run <close> = run_of(weft.pixels { size = { 33, 9 }, fill = { 65504, 3, 2 ^ -20, 1 } }, "rgba16f")
    local first, before = at_sigma(run, 0):bytes(), run:stats()
    for _, sigma in ipairs(SIGMAS) do
      assert.is_true(first == at_sigma(run, sigma):bytes(), sigma)
    end
    kit.assert_pixel({ 65504, 3, 2 ^ -20, 1 }, run:read "out", 32, 8)
    local after = run:stats()
    assert.same({ before.pipelines, before.allocations }, { after.pipelines, after.allocations })
  end)

  it("spreads an infinity no further than six sigmas and a pixel", function()
    local plate = weft.pixels {
      size = { 161, 1 },
      fill = function(x)
        return x == 80 and math.huge or 1, 1, 1, 1
      end,
    }
    local run <close> = run_of(plate, "rgba16f")
    for _, sigma in ipairs { 0, 1, 3, 12 } do
      local pixels = at_sigma(run, sigma)
      assert.is_false(pixels:at(80, 0) < math.huge)
      for away = 6 * sigma + 1, 80 do
        assert.same({ 1, 1 }, { pixels:at(80 - away, 0), (pixels:at(80 + away, 0)) })
      end
    end
  end)
end)

describe("fx.convolve #slow", function()
  -- By channel, and then by place from 0.
  local function planes_of(pixels)
    local planes = { {}, {}, {}, {} }
    for index = 0, pixels.width * pixels.height - 1 do
      for channel, value in ipairs { pixels:at(index % pixels.width, index // pixels.width) } do
        planes[channel][index] = value
      end
    end
    return planes
  end

  -- `weights` are planes of `width` by `height`.
  local function convolved(plate, weights, width, height)
    local planes = planes_of(plate)
    return function(x, y, channel)
      local sum, plane, kernel = 0, planes[channel], weights[channel]
      for down = 0, height - 1 do
        local row = within(y - down + height // 2, plate.height) * plate.width
        for right = 0, width - 1 do
          sum = sum + kernel[down * width + right] * plane[row + within(x - right + width // 2, plate.width)]
        end
      end
      return sum
    end
  end

  -- Random weights from `least` up, whose sizes sum to about 1: as rows, and as planes.
  local function random_kernel(width, height, least)
    local rows, plane = {}, {}
    for y = 1, height do
      rows[y] = {}
      for x = 1, width do
        rows[y][x] = (least + (1 - least) * math.random()) * 2 / (width * height)
        plane[(y - 1) * width + x - 1] = rows[y][x]
      end
    end
    return rows, { plane, plane, plane, plane }
  end

  local function apply(plate, options)
    return kit.result(function(g)
      g:output("out", fx.convolve(g, g:image("plate", { data = plate }), options))
    end)
  end

  it("is the direct sum to a millionth, for any shape of kernel and picture", function()
    local cases = { { 19, 13, 7, 15 }, { 140, 9, 31, 9 }, { 5, 131, 13, 129 }, { 14700, 1, 129, 129 } }
    for index = 1, kit.thorough and 4 or 3 do
      local width, height, across, down = table.unpack(cases[index])
      local plate = kit.noise({ width, height }, index)
      local rows, weights = random_kernel(across, down, -1)
      local pixels = apply(plate, { kernel = rows })
      assert_at_most(
        1e-6,
        (compare(convolved(plate, weights, across, down), pixels, 4, index < 4 and 3 or 97))
      )
    end
  end)

  if kit.thorough then
    it("shifts a picture exactly, whatever the radix", function()
      local rows = {}
      for y = 1, 77 do
        rows[y] = { 0, 0, y == 39 and 1 or 0 }
      end
      for first = 2, 11 do
        for second = math.max(first - 2, 2), first do
          local plate = kit.noise { first * second - 2, 2 }
          local worst = compare(function(x, y, channel)
            return (select(channel, plate:at(within(x - 1, plate.width), y)))
          end, apply(plate, { kernel = rows }))
          assert_at_most(1e-6, worst, plate.width)
        end
      end
    end)
  end

  it("takes a file of any sides, colour by colour with their mean for alpha, and normalizes it", function()
    local plate = kit.noise { 21, 14 }
    for _, sides in ipairs { { 4, 3 }, { 20, 16 } } do
      local lens = kit.noise(sides, 2)
      local folder <close> = kit.folder()
      lens:save(folder:file "lens.exr", { bits = 32 })
      local weights = planes_of(lens)
      for index = 0, #weights[4] do
        weights[4][index] = (weights[1][index] + weights[2][index] + weights[3][index]) / 3
      end
      local sum = convolved(plate, weights, sides[1], sides[2])
      local total = convolved(weft.pixels { size = { 1, 1 }, fill = 1 }, weights, sides[1], sides[2])
      local pixels = kit.result(function(g)
        local options = { kernel = g:input("lens", { file = folder:file "lens.exr" }), normalize = true }
        g:output("out", fx.convolve(g, g:image("plate", { data = plate }), options))
      end)
      assert_at_most(1e-6, (compare(function(x, y, channel)
        return sum(x, y, channel) / total(0, 0, channel)
      end, pixels)))
    end
  end)

  it("keeps black near black beside a highlight, and a NaN or an infinity where it was", function()
    local function night(odd_ones)
      return weft.pixels {
        size = { 140, 9 },
        fill = function(x, y)
          local value = y == 4 and (x == 20 and 60000 or odd_ones[x]) or 0
          return value, value, value, 1
        end,
      }
    end
    math.randomseed(1)
    local rows, weights = random_kernel(31, 9, 0)
    local expected = convolved(night {}, weights, 31, 9)
    local pixels = apply(night { [70] = 0 / 0, [100] = math.huge }, { kernel = rows })
    assert.is_true(pixels:at(70, 4) ~= pixels:at(70, 4) and pixels:at(100, 4) == math.huge)
    local peak = 60000 * 2 / (31 * 9)
    for index = 0, 140 * 9 - 1 do
      local x, y = index % 140, index // 140
      if y ~= 4 or x ~= 70 and x ~= 100 then
        assert_at_most(1e-6 * peak, math.abs(pixels:at(x, y) - expected(x, y, 1)))
        assert.is_true(pixels:at(x, y) >= 0)
      end
    end
  end)

  it("follows a kernel that a pass changes, and transforms it only then", function()
    local plate = kit.noise { 21, 14 }
    local shader = weft.glsl [[
      uniform int shift;
      vec4 shade(vec2 uv) { return vec4(weft_pixel == weft_size / 2 + ivec2(shift, 1)); }
    ]]
    local function shift(frame)
      return frame.index // 2
    end
    local graph = kit.graph(function(g)
      local lens =
        g:filter("lens", { shader = shader, size = { 20, 16 }, format = "r16f", bind = { shift = shift } })
      g:output("out", fx.convolve(g, g:image("plate", { data = plate }), { kernel = lens }))
    end)
    local run <close> = weft.run(graph)
    for index = 0, 4 do
      run:step()
      assert_at_most(1e-6, (compare(function(x, y, channel)
        return (select(channel, plate:at(within(x - index // 2, 21), within(y - 1, 14))))
      end, run:read "out")))
    end
    local plan = weft.plan(graph)
    assert.is_true(kit.named(plan.passes, "convolve/kernel y1").once)
    assert.is_false(plan.stateful)
    assert.same({}, weft.check(graph))
  end)

  it("refuses a kernel that is neither rows nor a flat image", function()
    for _, kernel in ipairs { "lens.exr", {}, { { 1 }, { 1, 1, 1 }, { 1 } } } do
      assert.equal("bad-value", kit.problem(apply, kit.noise { 2, 2 }, { kernel = kernel }).code)
    end
  end)
end)
