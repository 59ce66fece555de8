-- fx.crop, fx.pad and fx.transform.
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

local function apply(effect, options, plate, frames, format)
  local run <close> = weft.run(kit.graph(function(g)
    g:output("out", fx[effect](g, g:image("plate", { data = plate, format = format }), options))
  end))
  run:step(frames)
  return run:read "out"
end

local function assert_size(width, height, pixels)
  assert.same({ width, height }, { pixels.width, pixels.height })
end

-- Every pixel of the result is the plate's at `source(x, y)`, or the colour where there is none.
local function assert_moved(plate, source, result, color)
  kit.assert_image(function(x, y)
    x, y = source(x, y)
    if x < 0 or y < 0 or x >= plate.width or y >= plate.height then
      return table.unpack(color)
    end
    return plate:at(x, y)
  end, result)
end

local function offset(across, down)
  return function(x, y)
    return x + across, y + down
  end
end

local function refusal(effect, options)
  return kit.problem(apply, effect, options, kit.noise { 8, 6 })
end

local CLEAR = { 0, 0, 0, 0 }

describe("fx.crop", function()
  it("cuts out a rectangle, which may move from frame to frame", function()
    local plate = kit.noise { 9, 7 }
    local function position(frame)
      return { frame.index, 3 }
    end
    local result = apply("crop", { size = { 4, 3 }, position = position }, plate, 3)
    assert_size(4, 3, result)
    assert_moved(plate, offset(2, 3), result)
  end)

  it("cuts to an aspect, with even sides, where it is aligned", function()
    local plate = kit.noise { 32, 18 }
    local scope = apply("crop", { aspect = 2.39 }, plate)
    assert_size(32, 14, scope)
    assert_moved(plate, offset(0, 2), scope)
    local square = apply("crop", { aspect = 1, pixel_aspect = 1.5, align = "right" }, plate)
    assert_size(12, 18, square)
    assert_moved(plate, offset(20, 0), square)
  end)

  it("goes by an input's pixel aspect, and keeps its fields in their order", function()
    local folder <close> = kit.folder()
    local rows = {}
    for row = 1, 10 do
      rows[row] = string.char(20 * row):rep(8)
    end
    local header = "YUV4MPEG2 W8 H10 F25:1 It A2:1 Cmono XCOLORRANGE=FULL\nFRAME\n"
    local file = folder:write("a.y4m", header .. table.concat(rows))
    local function cropped(options)
      return kit.result(function(g)
        g:output("out", fx.crop(g, g:input("clip", { file = file, space = "raw" }), options))
      end)
    end
    local result = cropped { aspect = 4 }
    assert_size(8, 4, result)
    kit.assert_pixel({ 60 / 255 }, result, 0, 0, 1e-3)
    assert.matches("fields", kit.problem(cropped, { aspect = 4, position = { 0, 3 } }).message)
  end)

  it("keeps every bit, in any format", function()
    for format, bytes in pairs { rgba16 = 8, rgba16f = 8, srgba8 = 4 } do
      local texels = ("\1\2\3\4\250\119\7\200\9\60\11\129\13\14\15\16"):sub(1, 2 * bytes)
      local result = kit.result(function(g)
        local plate = g:image("plate", { size = { 2, 1 }, format = format, data = texels })
        g:output("out", fx.crop(g, plate, { size = { 1, 1 }, align = "right" }))
      end)
      assert.equal(texels:sub(bytes + 1), result:bytes(), format)
    end
  end)

  it("refuses a rectangle that is not whole pixels within the picture", function()
    for _, options in ipairs {
      {},
      { size = { 9, 2 } },
      { size = { 4, 4 }, aspect = 1 },
      { size = { 4, 4 }, position = { 5, 0 } },
      { size = { 4, 4 }, position = { 0.5, 0 } },
      { size = { 4, 4 }, position = { 0, 0 }, align = "top" },
      {
        size = { 4, 4 },
        position = function()
          return { -1, 0 }
        end,
      },
    } do
      local problem = refusal("crop", options)
      assert.equal("bad-value", problem.code)
      assert.matches("framing_spec", problem.file)
    end
  end)
end)

describe("fx.pad", function()
  it("letterboxes in black", function()
    local plate = kit.noise { 32, 12 }
    local result = apply("pad", { aspect = 16 / 9 }, plate)
    assert_size(32, 18, result)
    assert_moved(plate, offset(0, -3), result, { 0, 0, 0, 1 })
  end)

  it("takes a size, a colour and an alignment", function()
    local plate = kit.noise { 3, 2 }
    local result =
      apply("pad", { size = { 7, 5 }, align = "bottom-right", color = { 1, 0.5, 0, 0.5 } }, plate)
    assert_size(7, 5, result)
    assert_moved(plate, offset(-4, -3), result, { 0.5, 0.25, 0, 0.5 })
  end)

  it("leaves a picture that has the aspect as it is, and refuses a size that is too small", function()
    assert_size(5, 3, apply("pad", { aspect = 5 / 3 }, kit.noise { 5, 3 }))
    assert.equal("bad-value", refusal("pad", { size = { 20, 5 } }).code)
  end)
end)

describe("fx.transform", function()
  local plate = kit.noise { 7, 4 }

  it("is exact for whole moves, flips and quarter turns", function()
    for options, source in pairs {
      [{ translate = { 2, -1 } }] = offset(-2, 1),
      [{ matrix = weft.math.translate { 2, -1, 0 } }] = offset(-2, 1),
      [{ flip = "horizontal" }] = function(x, y)
        return 6 - x, y
      end,
      [{ rotate = -180 }] = function(x, y)
        return 6 - x, 3 - y
      end,
      [{ rotate = 90, size = { 4, 7 } }] = function(x, y)
        return y, 3 - x
      end,
      [{ rotate = 270, center = { 2, 2 } }] = function(x, y)
        return 3 - y, x
      end,
    } do
      assert_moved(plate, source, apply("transform", options, plate), CLEAR)
    end
  end)

  it("lets no infinity into its neighbours in a whole move", function()
    local hot = weft.pixels {
      size = { 5, 1 },
      fill = function(x)
        return x == 1 and math.huge or x
      end,
    }
    local result = apply("transform", { translate = { 1, 0 } }, hot)
    assert.same({ math.huge, 2 }, { result:at(2, 0), (result:at(3, 0)) })
  end)

  it("fills what lies beyond the edges as it is told", function()
    assert_moved(
      plate,
      offset(-9, 0),
      apply("transform", { translate = { 9, 0 }, edges = 1 }, plate),
      { 1, 1, 1, 1 }
    )
    for edges, columns in pairs {
      clamp = { 0, 0, 0, 0, 1, 2, 3 },
      ["repeat"] = { 4, 5, 6, 0, 1, 2, 3 },
      mirror = { 2, 1, 0, 0, 1, 2, 3 },
    } do
      assert_moved(plate, function(x, y)
        return columns[x + 1], y
      end, apply("transform", { translate = { 3, 0 }, edges = edges }, plate))
    end
  end)

  it("follows functions of the frame, from a scale of nothing", function()
    local options = {
      filter = "nearest",
      center = { 0, 0 },
      scale = function(frame)
        return frame.index
      end,
    }
    assert_moved(plate, offset(-9, 0), apply("transform", options, plate, 1), CLEAR)
    assert_moved(plate, function(x, y)
      return x // 2, y // 2
    end, apply("transform", options, plate, 3))
  end)

  it("does not alias in shrinking, however far", function()
    local stripes = weft.pixels {
      size = { 255, 255 },
      fill = function(x)
        return x % 3 == 0 and 3 or 0
      end,
    }
    for _, scale in ipairs { 1 / 6, 1 / 51 } do
      local options = { scale = scale, rotate = 10, size = { 4, 4 }, edges = "repeat" }
      kit.assert_image(function()
        return 1, 0, 0, 1
      end, apply("transform", options, stripes), 0.01)
    end
  end)

  it("resamples as oiiotool does", function()
    local folder <close> = kit.folder()
    local noise = kit.noise { 24, 20 }
    noise:save(folder:file "plate.exr")
    local cases = {
      ["--rotate:filter=lanczos3 25"] = { rotate = 25 },
      ["--warp:filter=lanczos3 0.5,0,0,0,1.5,0,3.25,-2.5,1"] = {
        matrix = { 0.5, 0, 0, 0, 1.5, 0, 3.25, -2.5, 1 },
      },
      ["--warp:filter=triangle 2,0,0.01,0.25,2,0.005,-3,-2,1"] = {
        matrix = { 2, 0, 0.01, 0.25, 2, 0.005, -3, -2, 1 },
        filter = "bilinear",
      },
    }
    for arguments, options in pairs(cases) do
      local status, _, errors = folder:shell(("oiiotool plate.exr %s -o expected.exr"):format(arguments))
      assert.equal(0, status, errors)
      local expected = weft.pixels(folder:file "expected.exr")
      kit.assert_image(function(x, y)
        return expected:at(x, y)
      end, apply("transform", options, noise), 2e-3)
    end
  end)

  it("refuses a matrix beside the other moves, or of another length", function()
    assert.equal(
      "bad-value",
      refusal("transform", { matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, rotate = 1 }).code
    )
    assert.equal("bad-value", refusal("transform", { matrix = { 1, 0, 0, 1 } }).code)
    assert.equal("bad-value", refusal("transform", { rotate = 0 / 0 }).code)
  end)
end)
