local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local function through(options, output_options)
  return weft.graph {
    build = function(g)
      g:output("out", g:input("plate", options), output_options)
    end,
  }
end

local function read_on_gpu(path, options)
  local run <close> = weft.run(through(options), { inputs = { plate = path } })
  run:step()
  return run:read "out"
end

local function decode_srgb(value)
  return value <= 0.04045 and value / 12.92 or ((value + 0.055) / 1.055) ^ 2.4
end

local function grey(value, size)
  return weft.pixels { size = size or { 4, 2 }, fill = { value, value, value, 1 } }
end

describe("the sample images", function()
  if not kit.samples then
    return pending "need the folder that WEFT_SAMPLES names"
  end

  local function as_rgba(channels, values)
    local by_name = {}
    for index, channel in ipairs(channels) do
      by_name[channel] = values[index]
    end
    local lone = #channels == 1 and values[1] or by_name.Y
    return { lone or by_name.R, lone or by_name.G, lone or by_name.B, by_name.A or 1 }
  end

  local function check_pixel(name, expected, pixels, x, y, values, decode)
    local actual = { pixels:at(x, y) }
    for channel, stored in ipairs(as_rgba(expected.channels, values)) do
      local value = channel < 4 and decode(stored) or stored
      -- Six digits were recorded, and an 8-bit file is decoded into halves.
      local digits = decode == decode_srgb and expected.type == "uint8" and 1e-3 or 2e-5
      local tolerance = name:find "jpg$" and 3 / 255 or digits * math.abs(value) + 1e-7
      assert.near(value, actual[channel], tolerance, ("channel %d at (%d, %d)"):format(channel, x, y))
    end
  end

  for name, expected in pairs(json.decode(kit.read(kit.samples .. "/expected.json")).images) do
    it("read as another program does: " .. name, function()
      local left, top, width, height = table.unpack(expected.display)
      for _, space in ipairs { "raw", expected.type:find "uint" and "srgb" or nil } do
        local pixels = read_on_gpu(kit.samples .. "/" .. name, { space = space })
        assert.same({ width, height }, { pixels.width, pixels.height })
        for place, values in pairs(expected.pixels) do
          local x, y = place:match "(%d+),(%d+)"
          if x - left >= 0 and y - top >= 0 then
            check_pixel(
              name,
              expected,
              pixels,
              x - left,
              y - top,
              values,
              space == "srgb" and decode_srgb or tonumber
            )
          end
        end
      end
    end)
  end

  it("read as luminance and chroma much as they do as RGB", function()
    local plain = weft.pixels(kit.samples .. "/exr/Rec709.exr")
    local subsampled, error_sum, count = read_on_gpu(kit.samples .. "/exr/Rec709_YC.exr"), 0, 0
    for y = 0, plain.height - 1, 7 do
      for x = 0, plain.width - 1, 7 do
        error_sum, count = error_sum + math.abs(plain:at(x, y) - subsampled:at(x, y)), count + 1
      end
    end
    assert.near(0, error_sum / count, 0.02)
  end)

  it("keep every bit when passed to a file of their own type", function()
    local folder <close> = kit.folder()
    for _, name in ipairs {
      "exr/AllHalfValues.exr",
      "exr/WideFloatRange.exr",
      "png/basn6a16.png",
      "png/basn6a08.png",
    } do
      local from, to = kit.samples .. "/" .. name, folder:file(name)
      local run <close> = weft.run(through(), { inputs = { plate = from }, outputs = { out = to } })
      run:render()
      assert.is_true(
        weft.pixels(from, { space = "raw" }):bytes() == weft.pixels(to, { space = "raw" }):bytes(),
        name
      )
    end
  end)
end)

describe("an output file", function()
  it("is encoded as its type expects", function()
    local folder <close> = kit.folder()
    local cases = {
      { "a.png", 0.5, 118 / 255 },
      { "b.PNG", 0.5, 0.461356, bits = 16 },
      { "c.jpg", 1.5, 118 / 255 },
      { "d.exr", 0.05, 0.18 },
      { "e.hdr", 0.5, 0.18 },
    }
    for _, case in ipairs(cases) do
      local path = folder:file("new/" .. case[1])
      local options = { inputs = { plate = grey(0.18) }, outputs = { out = path } }
      local run <close> = weft.run(through(nil, { bits = case.bits }), options)
      run:render()
      kit.assert_pixel(
        { case[3] },
        weft.pixels(path, { space = "raw" }),
        1,
        1,
        case.bits and 3e-5 or case[2] / 255
      )
    end
  end)

  it("that cannot be written fails with `io`", function()
    local folder <close> = kit.folder()
    local options =
      { inputs = { plate = grey(1) }, outputs = { out = folder:write("file", "") .. "/under.png" } }
    local run <close> = weft.run(through(), options)
    assert.equal("io", kit.problem(run.render, run).code)
  end)
end)

describe("an input", function()
  it("may be a TGA, stored from the bottom up", function()
    local folder <close> = kit.folder()
    local header = string.pack("<BBBI2I2BI2I2I2I2BB", 0, 0, 2, 0, 0, 0, 0, 0, 1, 2, 24, 0)
    local pixels = read_on_gpu(folder:write("two.tga", header .. "\255\0\0" .. "\0\0\255"))
    kit.assert_pixel({ 1, 0, 0, 1 }, pixels, 0, 0, 1e-3)
    kit.assert_pixel({ 0, 0, 1, 1 }, pixels, 0, 1, 1e-3)
  end)

  it("that is cut short is `bad-file` at its line, whatever its type", function()
    local folder <close> = kit.folder()
    local noise = weft.pixels {
      size = { 64, 64 },
      fill = function(x, y)
        return (x * 7 + y * y * 13) % 31 / 31
      end,
    }
    local line = kit.here() + 2
    local graph = kit.graph(function(g)
      g:output("out", g:input "plate")
    end)
    for _, type in ipairs { "png", "jpg", "exr", "hdr" } do
      noise:save(folder:file("whole." .. type))
      local whole = kit.read(folder:file("whole." .. type))
      for _, length in ipairs { 0, 10, #whole * 3 // 4 } do
        local path = folder:write("cut." .. type, whole:sub(1, length))
        local problem = kit.problem(weft.run, graph, { inputs = { plate = path } })
        assert.same({ "bad-file", line }, { problem.code, problem.line }, type .. length)
      end
    end
  end)

  it("is read again by a rebuild if its file has changed", function()
    local folder <close> = kit.folder()
    grey(1):save(folder:file "still.exr")
    local run <close> = weft.run(kit.graph(function(g, p)
      local plate = g:input("plate", { file = folder:file "still.exr" })
      g:output(
        "out",
        g:filter("add", { shader = kit.add, size = plate.size, bind = { source = plate, amount = p.amount } })
      )
    end, { params = { amount = 1 } }))
    run:step()
    grey(5):save(folder:file "still.exr")
    run:set("amount", 2)
    run:step()
    assert.equal(7, (run:read("out"):at(0, 0)))
  end)
end)

describe("a sequence", function()
  local function shoot(folder, numbers)
    for _, number in ipairs(numbers) do
      grey(number):save(folder:file(("in.%04d.exr"):format(number)))
    end
    return { inputs = { plate = folder:file "in.####.exr" }, outputs = { out = folder:file "out/%04d.exr" } }
  end

  it("goes from each file to the one with its number, and holds its last", function()
    local folder <close> = kit.folder()
    local run <close> = weft.run(through(), shoot(folder, { 101, 102, 103, 104, 105, 106, 107 }))
    assert.equal(7, run:render())
    run:render { count = 4 }
    assert.equal(11, #folder:list "out")
    for number = 101, 111 do
      assert.equal(
        math.min(number, 107),
        (weft.pixels(folder:file(("out/%04d.exr"):format(number))):at(0, 0))
      )
    end
  end)

  it("with a hole is `missing-file`, after the frames before it are written", function()
    local folder <close> = kit.folder()
    local run <close> = weft.run(through(), shoot(folder, { 1, 2, 3, 5, 6 }))
    local problem = kit.problem(run.render, run)
    assert.equal("missing-file", problem.code)
    assert.matches("in.0004.exr", problem.message, 1, true)
    run:close()
    assert.same({ "0001.exr", "0002.exr", "0003.exr" }, folder:list "out")
  end)

  it("whose size changes is `bad-file`", function()
    local folder <close> = kit.folder()
    local options = shoot(folder, { 1 })
    grey(1, { 9, 9 }):save(folder:file "in.0002.exr")
    local run <close> = weft.run(through(), options)
    assert.equal("bad-file", kit.problem(run.render, run).code)
  end)
end)
