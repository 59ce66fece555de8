local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

local function apply(effect, options, size, fill)
  local plate = fill and weft.pixels { size = size, fill = fill } or size
  return kit.result(function(g)
    g:output("out", fx[effect](g, g:image("plate", { data = plate }), options))
  end)
end

local function spot(at, value)
  return function(x, y)
    return x == at and y == at and value or 0, 0, 0, 1
  end
end

describe("fx.blur #slow", function()
  it("spreads a point into a Gaussian", function()
    local sigma = 2.5
    local pixels = apply("blur", { sigma = sigma }, { 41, 41 }, spot(20, 1000))
    for _, at in ipairs { { 0, 0 }, { 1, 0 }, { 2, 3 }, { -5, 4 }, { 0, -7 } } do
      local expected = 1000 * math.exp(-(at[1] ^ 2 + at[2] ^ 2) / (2 * sigma ^ 2)) / (2 * math.pi * sigma ^ 2)
      kit.assert_pixel({ expected }, pixels, 20 + at[1], 20 + at[2], expected * 1e-3)
    end
  end)

  it("keeps a flat image flat up to its edges, and does nothing at sigma 0", function()
    kit.assert_pixel({ 3, 2, 1, 0.5 }, apply("blur", { sigma = 9 }, { 7, 5 }, { 3, 2, 1, 0.5 }), 0, 4, 1e-4)
    kit.assert_pixel({ 8 }, apply("blur", { sigma = 0 }, { 5, 5 }, spot(2, 8)), 2, 2, 1e-5)
  end)
end)

describe("fx.bloom #slow", function()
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

describe("fx.tonemap #slow", function()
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

  local function stops(x)
    local light = 0.18 * 2 ^ (x - 6)
    return light, light, light, 1
  end

  it("follows Reinhard's formula, into any headroom", function()
    for _, top in ipairs { 1, 4 } do
      kit.assert_image(function(x)
        return stops(x) / (1 + stops(x) / top)
      end, apply("tonemap", { curve = "reinhard", headroom = top }, { 16, 1 }, stops), 1e-4)
    end
  end)

  it("follows the Hermite knee of BT.2390", function()
    local peak, top = kit.to_pq(10000 / 203), kit.to_pq(2)
    local knee = 1.5 * top / peak - 0.5
    kit.assert_image(function(x)
      local value = kit.to_pq(stops(x)) / peak
      local t = (value - knee) / (1 - knee)
      local bent = (2 * t ^ 3 - 3 * t ^ 2 + 1) * knee
        + (t ^ 3 - 2 * t ^ 2 + t) * (1 - knee)
        + (3 * t ^ 2 - 2 * t ^ 3) * top / peak
      return kit.from_pq(peak * (t > 0 and bent or value))
    end, apply("tonemap", { curve = "bt2390", peak = 10000 / 203, headroom = 2 }, { 15, 1 }, stops), 2e-3)
  end)

  it("puts grey at half of AgX's signal, and its ends 10 stops below and 6.5 above", function()
    local pixels = apply("tonemap", { curve = "agx" }, { 3, 1 }, function(x)
      return stops(({ -4, 6, 12.5 })[x + 1])
    end)
    kit.assert_image(function(x)
      return (x / 2) ^ 2.2
    end, pixels, 2e-3)
  end)

  it("keeps the shadows and lifts the highlights as headroom grows, with no rebuild", function()
    for _, curve in ipairs { "aces", "agx" } do
      local run <close> = weft.run(kit.graph(function(g)
        local plate = g:image("plate", { data = weft.pixels { size = { 21, 1 }, fill = stops } })
        g:output("out", fx.tonemap(g, plate, { curve = curve }))
      end))
      run:step()
      local sdr = run:read "out"
      run:headroom(4)
      run:step()
      kit.assert_pixel({ (sdr:at(3, 0)) }, run:read "out", 3, 0, 1e-6)
      kit.assert_pixel({ 4 }, run:read "out", 20, 0, 0.05)
      assert.equal(0, run:stats().rebuilds)
    end
  end)

  it("adds no pass for content that is within white, and leaves alone what is within the headroom", function()
    local plan = weft.plan(kit.graph(function(g)
      g:output("out", fx.tonemap(g, g:filter("white", { shader = kit.solid }), { peak = 1 }))
    end))
    assert.is_nil(kit.named(plan.passes, "tonemap/curve"))
    kit.assert_pixel({ 2.5 }, apply("tonemap", { peak = 3, headroom = 3 }, { 1, 1 }, 2.5), 0, 0)
  end)
end)

local function clamped(pixels, x, y)
  return pixels:at(math.max(0, math.min(x, pixels.width - 1)), math.max(0, math.min(y, pixels.height - 1)))
end

describe("fx.convolve #slow", function()
  it("sums the kernel turned about its centre, with the edges repeated", function()
    local plate, kernel = kit.noise { 9, 6 }, { { 1, 2, 3, 4, 5 }, { 0, -1, 0, 0, 0 }, { 0.5, 0, 0, 0, 7 } }
    kit.assert_image(function(x, y)
      local sum = 0
      for tap = 0, 14 do
        sum = sum + kernel[tap // 5 + 1][tap % 5 + 1] * clamped(plate, x + 2 - tap % 5, y + 1 - tap // 5)
      end
      return sum
    end, apply("convolve", { kernel = kernel }, plate), 1e-4)
    assert.equal("bad-value", kit.problem(apply, "convolve", { kernel = { { 1, 1 } } }, plate).code)
  end)
end)

describe("fx.resize #slow", function()
  if kit.shell "command -v oiiotool" ~= 0 then
    return pending "needs oiiotool"
  end

  it("agrees with OpenImageIO away from the edges, up and down", function()
    local folder <close> = kit.folder()
    local plate = kit.noise { 60, 48 }
    plate:save(folder:file "plate.exr")
    for filter, theirs in pairs { lanczos = "lanczos3", bilinear = "triangle" } do
      for _, size in ipairs { { 25, 20 }, { 150, 120 } } do
        local command = "oiiotool plate.exr --resize:filter=%s %dx%d -d float -o resized.exr"
        assert.equal(0, (folder:shell(command:format(theirs, size[1], size[2]))))
        local expected = weft.pixels(folder:file "resized.exr")
        local pixels = apply("resize", { size = size, filter = filter }, plate)
        for step = 8, size[2] - 9 do
          kit.assert_pixel({ expected:at(step, step) }, pixels, step, step, 2e-3)
        end
      end
    end
  end)
end)

describe("fx.reduce and fx.pyramid #slow", function()
  local plate = kit.noise { 75, 21 }
  local whole = { sum = 0, min = 1, max = 0 }
  for index = 0, 75 * 21 - 1 do
    local red = plate:at(index % 75, index // 75)
    whole.sum, whole.min, whole.max = whole.sum + red, math.min(whole.min, red), math.max(whole.max, red)
  end
  whole.average = whole.sum / (75 * 21)

  local function level(mode, source, mip)
    return kit.result(function(g)
      g:output("out", fx.pyramid(g, g:image("plate", { data = source }), { mode = mode }):mip(mip))
    end)
  end

  it("count every pixel of an odd size once", function()
    for mode, value in pairs(whole) do
      kit.assert_pixel({ value }, apply("reduce", { mode = mode }, plate), 0, 0, 1e-5 * value)
      if mode ~= "sum" then
        kit.assert_pixel({ value }, level(mode, plate, 6), 0, 0, 1e-5 * value)
      end
    end
  end)

  it("reduce a picture of several tiles, and one that takes three passes, to a millionth", function()
    for _, size in ipairs { { 259, 131 }, { 3, 4200 } } do
      local source = kit.noise(size)
      local expected = { sum = 0, min = 1, max = 0 }
      for index = 0, size[1] * size[2] - 1 do
        local alpha = select(4, source:at(index % size[1], index // size[1]))
        expected.sum = expected.sum + alpha
        expected.min, expected.max = math.min(expected.min, alpha), math.max(expected.max, alpha)
      end
      expected.average = expected.sum / (size[1] * size[2])
      local run <close> = weft.run(kit.graph(function(g)
        local image = g:image("plate", { data = source })
        for mode in pairs(expected) do
          g:output(mode, fx.reduce(g, image, { mode = mode }))
        end
      end))
      run:step()
      for mode, value in pairs(expected) do
        assert.near(value, select(4, run:read(mode):at(0, 0)), 1e-6 * value, mode)
      end
    end
  end)

  it("hold the greatest of each block in a middle mip", function()
    local even = kit.noise { 16, 8 }
    kit.assert_image(function(x, y)
      local most = 0
      for at = 0, 15 do
        most = math.max(most, (even:at(4 * x + at % 4, 4 * y + at // 4)))
      end
      return most
    end, level("max", even, 2))
  end)
end)

describe("an effect's function of the frame", function()
  it("is blamed for a value out of range", function()
    local line = debug.getinfo(1, "l").currentline + 1
    local function sigma()
      return -1
    end
    local problem = kit.problem(apply, "blur", { sigma = sigma }, kit.noise { 4, 4 })
    assert.same({ "bad-value", line }, { problem.code, problem.line })
  end)
end)

describe("fx.histogram #slow", function()
  it("counts luminance, with the end bins taking what lies beyond", function()
    local plate = kit.noise { 37, 19 }
    for scale, range in pairs { linear = { 0.25, 0.75 }, log2 = { -3, 0 } } do
      local expected = { 0, 0, 0, 0, 0 }
      for index = 0, 37 * 19 - 1 do
        local r, g, b = plate:at(index % 37, index // 37)
        local value = 0.2126 * r + 0.7152 * g + 0.0722 * b
        value = ((scale == "log2" and math.log(value, 2) or value) - range[1]) / (range[2] - range[1])
        local bin = math.max(1, math.min(math.floor(5 * value) + 1, 5))
        expected[bin] = expected[bin] + 1
      end
      assert.same(
        expected,
        kit.words(apply("histogram", { bins = 5, min = range[1], max = range[2], scale = scale }, plate))
      )
    end
  end)

  it("counts every pixel but a NaN once, over several tiles, in flat stretches and in 4,096 bins", function()
    local function bin_at(x, y)
      return x < 150 and 4095 or (7 * x + 131 * y) % 4096
    end
    local expected = {}
    for bin = 1, 4096 do
      expected[bin] = 0
    end
    local counts = apply("histogram", { bins = 4096, max = 4096 }, { 259, 131 }, function(x, y)
      if x == y then
        return 0 / 0, 0, 0, 1
      end
      local bin = bin_at(x, y)
      expected[bin + 1] = expected[bin + 1] + 1
      return bin + 0.5, bin + 0.5, bin + 0.5, 1
    end)
    assert.same(expected, kit.words(counts))
  end)
end)

describe("fx.prefix_sum #slow", function()
  it("gives running totals within a block, over many, and over blocks of several chunks", function()
    for _, case in ipairs { { 1 }, { 1000, true }, { 2050 }, { 4096 * 1024 + 4099, true } } do
      local count, exclusive = table.unpack(case)
      local sums = kit.result(function(g)
        local numbers =
          g:buffer("numbers", { data = string.pack("I4I4I4", 5, 0, 2):rep(count // 3 + 1):sub(1, 4 * count) })
        g:output("out", fx.prefix_sum(g, numbers, { exclusive = exclusive }))
      end)
      for index = count - 1, 0, -(count // 500 + 1) do
        local taken = exclusive and index or index + 1
        assert.equal(taken // 3 * 7 + (taken % 3 > 0 and 5 or 0), (string.unpack("I4", sums, 4 * index + 1)))
      end
    end
  end)

  it("sums signed numbers exactly, and floats to a millionth of their sizes' sum", function()
    math.randomseed(1)
    for kind, code in pairs { int = "i4", float = "f" } do
      local words = {}
      for index = 1, 10001 do
        words[index] = string.pack(code, kind == "int" and math.random(-999, 999) or math.random() - 0.25)
      end
      local sums = kit.result(function(g)
        g:output(
          "out",
          fx.prefix_sum(g, g:buffer("numbers", { data = table.concat(words) }), { type = kind })
        )
      end)
      local sum, sizes = 0, 0
      for index, word in ipairs(words) do
        local number = string.unpack(code, word)
        sum, sizes = sum + number, sizes + math.abs(number)
        assert.near(sum, string.unpack(code, sums, 4 * index - 3), kind == "int" and 0 or 1e-6 * sizes)
      end
    end
  end)
end)

describe("fx.composite #slow", function()
  it("follows the W3C's compositing formulas", function()
    local back, front = kit.noise({ 4, 3 }, 1), kit.noise({ 4, 3 }, 2)
    local function blended(mix)
      return function(s, b, sa, ba)
        return s * (1 - ba) + b * (1 - sa) + sa * ba * mix(s / sa, b / ba)
      end
    end
    for mode, formula in pairs {
      over = blended(function(s)
        return s
      end),
      multiply = blended(function(s, b)
        return s * b
      end),
      screen = blended(function(s, b)
        return 1 - (1 - s) * (1 - b)
      end),
      add = function(s, b)
        return s + b
      end,
      atop = function(s, b, sa, ba)
        return s * ba + b * (1 - sa)
      end,
      mask = function(_, b, sa)
        return b * sa
      end,
    } do
      local pixels = kit.result(function(g)
        local options = { mode = mode, opacity = 0.75 }
        g:output(
          "out",
          fx.composite(g, g:image("back", { data = back }), g:image("front", { data = front }), options)
        )
      end)
      kit.assert_image(function(x, y)
        local s, b = { front:at(x, y) }, { back:at(x, y) }
        return 0.25 * b[1] + 0.75 * formula(s[1], b[1], s[4], b[4])
      end, pixels, 1e-5)
    end
  end)
end)

describe("fx.exposure #slow", function()
  it("brings the geometric mean to the key, whatever is black", function()
    local pixels = apply("exposure", { key = 0.5 }, { 9, 5 }, function(x)
      local light = ({ 2, 32, 0 })[x % 3 + 1]
      return light, light, light, 1
    end)
    kit.assert_pixel({ 2 * 0.5 / 8 }, pixels, 0, 0, 1e-4)
  end)

  it("has 1/e of the stops still to go after `seconds`", function()
    local pixels = kit.result(function(g)
      local shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_frame == 0 ? 1 : 16); }"
      g:output("out", fx.exposure(g, g:filter("lamp", { shader = shader }), { key = 1, seconds = 0.25 }))
    end, 16)
    kit.assert_pixel({ 2 ^ (4 / math.exp(1)) }, pixels, 0, 0, 0.01)
  end)
end)

describe("fx.fxaa #slow", function()
  it("brings a stepped edge near to its true coverage, and leaves the rest", function()
    local function coverage(x, y)
      return math.max(0, math.min(y + 1 - (4 + (x + 0.5) / 8), 1))
    end
    local function stepped(x, y)
      local value = coverage(x, y) >= 0.5 and 1 or 0
      return value, value, value, 1
    end
    local pixels, before, after = apply("fxaa", {}, { 64, 16 }, stepped), 0, 0
    for index = 0, 48 * 16 - 1 do
      local x, y = 8 + index % 48, index // 48
      before, after =
        before + math.abs(stepped(x, y) - coverage(x, y)), after + math.abs(pixels:at(x, y) - coverage(x, y))
    end
    assert.is_true(after < before / 10, after / before)
    kit.assert_pixel({ 1 }, pixels, 3, 14)
  end)
end)
