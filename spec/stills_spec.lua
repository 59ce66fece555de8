-- TIFF, DPX, WebP and the other types of still that modules bring.
local kit = require "spec.kit"
local still_kit = require "spec.still_kit"
local weft = require "weft"

local from_srgb, raw, tool = still_kit.from_srgb, still_kit.raw, still_kit.tool

local NOISE = "oiiotool --pattern noise:type=uniform:min=0:max=1 37x33 %d "

local function assert_same(expected, actual, tolerance, channels)
  assert.same({ expected.width, expected.height }, { actual.width, actual.height })
  kit.assert_image(function(x, y)
    return table.unpack({ expected:at(x, y) }, 1, channels or 4)
  end, actual, tolerance)
end

local function from_cineon(code)
  local black = 10 ^ ((95 - 685) * 0.002 / 0.6)
  return (10 ^ ((code - 685) * 0.002 / 0.6) - black) / (1 - black)
end

describe("a still that OpenImageIO wrote", function()
  it("has the values that OpenImageIO reads in it, in every depth and layout", function()
    local folder <close> = kit.folder()
    local ways = {
      ["8.tif"] = "-d uint8 --compression lzw",
      ["10.tif"] = "-d uint10",
      ["half.tif"] = "-d half --attrib tiff:half 1",
      ["float.TIFF"] = "-d float",
      ["tiled.tif"] = "-d uint16 --tile 16 16",
      ["planar.tif"] = "-d uint16 --planarconfig separate",
      ["grey.tif"] = "--ch 0 -d uint16",
      ["8.dpx"] = "-d uint8",
      ["12.dpx"] = "-d uint12",
      ["float.dpx"] = "-d float",
      ["a.bmp"] = "-d uint8",
      ["a.jp2"] = "-d uint12",
      ["a.ppm"] = "-d uint16",
      ["a.sgi"] = "-d uint8",
    }
    local write, read = NOISE:format(3), "oiiotool"
    for name, options in pairs(ways) do
      write = write .. ("--dup --scanline --planarconfig contig %s -o %s --pop "):format(options, name)
      read = read
        .. (" %s --ch %s --chnames R,G,B -d float -o %s.exr"):format(
          name,
          name == "grey.tif" and "0,0,0" or "0,1,2",
          name
        )
    end
    tool(folder, write .. "&& " .. read)
    for name in pairs(ways) do
      assert_same(raw(folder:file(name .. ".exr")), raw(folder:file(name)), 1e-6)
    end
  end)

  it("is multiplied by its alpha or not, as it says", function()
    local folder <close> = kit.folder()
    local constant = "oiiotool --pattern constant:color=0.2,0.2,0.2,0.4 1x1 4 -d uint8"
    tool(folder, constant .. " -o multiplied.tif --attrib oiio:UnassociatedAlpha 1 -o straight.tif")
    local multiplied, straight = folder:file "multiplied.tif", folder:file "straight.tif"
    for _, case in ipairs {
      { multiplied, nil, from_srgb(0.5) * 0.4 },
      { multiplied, "straight", from_srgb(0.5) },
      { straight, nil, from_srgb(0.2) },
      { straight, "premultiplied", from_srgb(0.2) * 0.4 },
    } do
      kit.assert_pixel(
        { case[3], case[3], case[3], 0.4 },
        still_kit.read(case[1], { alpha = case[2] }),
        0,
        0,
        1e-5
      )
    end
    kit.assert_pixel({ from_srgb(0.5) * 0.4 }, weft.pixels(multiplied), 0, 0, 1e-5)
    still_kit.pass(multiplied, { [folder:file "b.tif"] = {}, [folder:file "b.png"] = {} })
    kit.assert_pixel({ 0.2 }, raw(folder:file "b.tif"), 0, 0, 1e-9)
    kit.assert_pixel({ from_srgb(0.5) * 0.4 }, weft.pixels(folder:file "b.tif"), 0, 0, 1e-5)
    kit.assert_pixel({ 0.5 }, raw(folder:file "b.png"), 0, 0, 1 / 255)
  end)

  it("has its pages as layers, and its channels by name", function()
    local folder <close> = kit.folder()
    local page = " --pattern constant:color=%s %s 3 "
    tool(
      folder,
      "oiiotool"
        .. page:format("1,2,3", "2x1")
        .. page:format("4,5,6", "1x3")
        .. "--siappend -d float -o a.tif"
    )
    local path = folder:file "a.tif"
    local first, image = still_kit.read(path)
    assert.same({ "1", "2" }, image.layer_names)
    kit.assert_pixel({ 1, 2, 3, 1 }, first, 1, 0)
    kit.assert_pixel({ 6, 4, 0, 1 }, still_kit.read(path, { layer = "2", channels = { "B", "R" } }), 0, 2)
    assert.equal("bad-value", kit.problem(still_kit.read, path, { layer = "3" }).code)
    assert.equal("bad-value", kit.problem(still_kit.read, path, { channels = { "Z" } }).code)
  end)

  it("has its inks turned into RGB", function()
    local folder <close> = kit.folder()
    tool(
      folder,
      "oiiotool --pattern constant:color=0.8,0.4,0.2 1x1 3 -d uint8 --attrib tiff:ColorSpace CMYK -o a.tif"
    )
    kit.assert_pixel({ 0.8, 0.4, 0.2, 1 }, raw(folder:file "a.tif"), 0, 0, 1 / 255)
  end)
end)

describe("a DPX", function()
  local function ramp(folder, options)
    local fill =
      "oiiotool --pattern fill:left=0,0,0:right=1,1,1 1024x1 3 -d uint10 --eraseattrib oiio:ColorSpace %s -o a.dpx"
    tool(folder, fill:format(options))
    return folder:file "a.dpx"
  end

  it("in log is decoded by Kodak's curve, and goes straight out with every code and its metadata", function()
    local folder <close> = kit.folder()
    local attributes = "--attrib dpx:Transfer Logarithmic --sattrib dpx:TimeCode 10:20:30:12 --attrib dpx:InputDevice A001 "
      .. "--attrib PixelAspectRatio 2.0 --attrib dpx:FrameRate 25.0 --attrib dpx:Interlace 1 --attrib dpx:FieldNumber 2"
    local path = ramp(folder, attributes)
    local pixels, image = still_kit.read(path)
    for _, each in ipairs { pixels, weft.pixels(path) } do
      kit.assert_image(from_cineon, each, 2e-3)
    end
    kit.assert_image(function(x)
      return x / 1023
    end, still_kit.read(path, { space = "raw" }), 1 / 65535)
    local said = image.metadata
    assert.same(
      { "10:20:30:12", "A001", 2, 25, "bottom" },
      { said.timecode, said.reel, said.pixel_aspect, said.fps, said.field_order }
    )

    still_kit.pass(path, { [folder:file "b.dpx"] = {} })
    local info = tool(folder, "oiiotool --fail 0 a.dpx b.dpx --diff && iinfo -v b.dpx")
    for _, line in ipairs {
      "3 channel, uint10",
      "KodakLog",
      "10:20:30:12",
      'InputDevice: "A001"',
      "PixelAspectRatio: 2",
      "FieldNumber: 2",
    } do
      assert.matches(line, info, 1, true)
    end
  end)

  it("gets the nearest code to each value, as FFmpeg reads it", function()
    local folder <close> = kit.folder()
    for bits, format in pairs { [10] = "gbrp10le", [12] = "gbrp12le" } do
      local top = (1 << bits) - 1
      local function code(x)
        return x * 7 % top
      end
      local function value(x)
        local v = (code(x) + (x % 2 == 0 and 0.45 or -0.45)) / top
        return v, v, v
      end
      weft
        .pixels({ size = { 601, 1 }, fill = value })
        :save(folder:file "a.dpx", { space = "raw", bits = bits })
      local green = tool(folder, ("ffmpeg -v error -i a.dpx -f rawvideo -pix_fmt %s -"):format(format))
      for x = 0, 600 do
        assert.equal(code(x), (string.unpack("<I2", green, 2 * x + 1)))
      end
    end
  end)

  it(
    "from FFmpeg has its padded rows, no timecode, and not the linear light that it always claims",
    function()
      local folder <close> = kit.folder()
      kit.noise({ 37, 33 }):save(folder:file "a.png", { bits = 16 })
      local formats, command =
        { "rgb24", "rgb48be", "rgba64le", "gray", "gbrp10le", "gbrp12le" }, "ffmpeg -v error -i a.png"
      local inputs, outputs = "", ""
      for index, format in ipairs(formats) do
        command = command .. (" -pix_fmt %s %s.dpx"):format(format, format)
        inputs = inputs .. (" -i %s.dpx"):format(format)
        outputs = outputs .. (" -map %d %s.png"):format(index - 1, format)
      end
      tool(folder, command .. " && ffmpeg -v error" .. inputs .. outputs)
      for _, format in ipairs(formats) do
        assert_same(
          weft.pixels(folder:file(format .. ".png"), { space = "srgb" }),
          weft.pixels(folder:file(format .. ".dpx")),
          0.02
        )
      end
      assert.is_nil(select(2, still_kit.read(folder:file "rgb24.dpx")).metadata.timecode)
    end
  )

  it("sequence is read and written, with a timecode that counts on", function()
    local folder <close> = kit.folder()
    for number = 1001, 1012 do
      weft
        .pixels({ size = { 5, 3 }, fill = (number - 1000) / 1023 })
        :save(folder:file(("a.%d.dpx"):format(number)), { space = "raw" })
    end
    local options = { space = "raw", metadata = { timecode = "01:00:00:00" } }
    still_kit.pass(
      folder:file "a.####.dpx",
      { [folder:file "b.####.dpx"] = options, [folder:file "b.####.tif"] = options },
      { space = "raw" }
    )
    for number = 1001, 1012 do
      for _, ending in ipairs { "dpx", "tif" } do
        kit.assert_pixel(
          { (number - 1000) / 1023 },
          raw(folder:file(("b.%d.%s"):format(number, ending))),
          4,
          2,
          1 / 65535
        )
      end
    end
    assert.equal(0x01000011, (string.unpack(">I4", kit.read(folder:file "b.1012.dpx"), 1921)))
  end)
end)

describe("an output", function()
  it("in a lossless type has every value of a straight pass, as other programs read it", function()
    local folder <close> = kit.folder()
    kit.noise({ 37, 33 }):save(folder:file "8.png")
    kit.noise({ 37, 33 }):save(folder:file "16.png", { bits = 16 })
    local written = {
      ["8.png"] = {
        ["none.png"] = { compression = "none" },
        ["smallest.png"] = { compression = "smallest" },
        ["lzw.tif"] = { compression = "lzw" },
        ["rle.tga"] = { compression = "rle" },
        ["a.bmp"] = {},
        ["a.ppm"] = {},
        ["a.webp"] = {},
      },
      ["16.png"] = {
        ["16.TIF"] = {},
        ["16.dpx"] = {},
        ["a.jp2"] = {},
        ["a.sgi"] = {},
        ["a.rla"] = {},
      },
    }
    local read = "dwebp -quiet a.webp -o a.webp.png && oiiotool --no-autopremult"
    for source, files in pairs(written) do
      local outputs = {}
      for name, options in pairs(files) do
        outputs[folder:file(name)] = options
        read = read .. (" %s -d float -o %s.exr"):format(name == "a.webp" and "a.webp.png" or name, name)
      end
      still_kit.pass(folder:file(source), outputs)
    end
    tool(folder, read)
    for source, files in pairs(written) do
      for name in pairs(files) do
        local channels = name == "a.ppm" and 3 or 4
        assert_same(raw(folder:file(source)), raw(folder:file(name .. ".exr")), 1e-6, channels)
        assert.is_true(
          channels == 3 or weft.pixels(folder:file(source)):bytes() == weft.pixels(folder:file(name)):bytes(),
          name
        )
      end
    end
    assert.matches('compression: "lzw"', tool(folder, "iinfo -v lzw.tif"))
    assert.is_true(#kit.read(folder:file "none.png") > 37 * 33 * 4)
  end)

  it("keeps halves and floats past 1 in a TIFF", function()
    local folder <close> = kit.folder()
    for bits, name in pairs { [16] = "half", [32] = "float" } do
      weft
        .pixels({ size = { 2, 2 }, fill = { 1000, -0.25, 0.5, 0.75 } })
        :save(folder:file "a.exr", { bits = bits })
      still_kit.pass(folder:file "a.exr", { [folder:file "a.tif"] = {} })
      assert.matches("4 channel, " .. name, tool(folder, "iinfo a.tif"))
      kit.assert_pixel({ 1000, -0.25, 0.5, 0.75 }, weft.pixels(folder:file "a.tif"), 1, 1)
    end
  end)

  it("in a lossy type is smaller at a lower quality", function()
    local folder <close> = kit.folder()
    for _, ending in ipairs { ".jpg", ".webp", ".heic" } do
      kit.noise({ 64, 64 }):save(folder:file("low" .. ending), { quality = 10 })
      kit.noise({ 64, 64 }):save(folder:file("high" .. ending), { quality = 90 })
      assert.is_true(
        #kit.read(folder:file("low" .. ending)) * 1.3 < #kit.read(folder:file("high" .. ending)),
        ending
      )
    end
  end)

  it("in HEIF or AVIF keeps twelve bits, and its tags", function()
    local folder <close> = kit.folder()
    weft.pixels({ size = { 64, 64 }, fill = { 4, 2, 1 } }):save(folder:file "a.png", { space = "pq" })
    local lossless = { compression = "lossless", bits = 12, space = "pq" }
    still_kit.pass(
      folder:file "a.png",
      { [folder:file "a.heic"] = lossless, [folder:file "a.avif"] = lossless }
    )
    for _, name in ipairs { "a.heic", "a.avif" } do
      kit.assert_pixel({ 4, 2, 1, 1 }, weft.pixels(folder:file(name)), 9, 9, 0.05)
    end
    local said = tool(folder, "ffprobe -v error -show_entries stream=pix_fmt,color_transfer -of csv a.avif")
    assert.matches("12le,smpte2084", said)
  end)

  it("has its pixel aspect and its texts in a TIFF and a JPEG", function()
    local folder <close> = kit.folder()
    local options = { metadata = { pixel_aspect = 2, Artist = "Ada" } }
    still_kit.pass(
      folder:write("a.png", still_kit.png { "abc" }),
      { [folder:file "a.tif"] = options, [folder:file "a.jpg"] = options }
    )
    for _, name in ipairs { "a.tif", "a.jpg" } do
      assert.matches(
        "2:1",
        tool(folder, "ffprobe -v error -show_entries stream=sample_aspect_ratio -of csv " .. name)
      )
      assert.matches('Artist: "Ada"', tool(folder, "iinfo -v " .. name))
      local said = select(2, still_kit.read(folder:file(name))).metadata
      assert.same({ 2, "Ada" }, { said.pixel_aspect, said.Artist })
    end
  end)

  it("is refused what its type does not have, when it is declared", function()
    local folder <close> = kit.folder()
    local path = folder:write("a.png", still_kit.png { "abc" })
    for name, options in pairs {
      ["b.png"] = { quality = 50 },
      ["b.jpg"] = { compression = "zip" },
      ["b.tif"] = { compression = "dwaa" },
      ["b.bmp"] = { bits = 16 },
      ["b.webp"] = { compression = "lossless", quality = 50 },
    } do
      local problem = kit.problem(still_kit.pass, path, { [folder:file(name)] = options })
      assert.equal("bad-value", problem.code, name)
      assert.matches("still_kit", problem.file)
    end
    assert.equal("unsupported", kit.problem(still_kit.pass, path, { [folder:file "b.cin"] = {} }).code)
    assert.same({ "a.png" }, folder:list())
  end)

  it("named .avif or .webp is still a video if several frames go to it", function()
    local folder <close> = kit.folder()
    kit.noise({ 16, 16 }):save(folder:file "a.png")
    still_kit.pass(folder:file "a.png", { [folder:file "a.avif"] = {} }, nil, { count = 3 })
    assert.matches(
      "3",
      tool(folder, "ffprobe -v error -count_packets -show_entries stream=nb_read_packets -of csv a.avif")
    )
    local graph = kit.graph(function(g)
      g:output(
        "color",
        g:filter("f", {
          shader = kit.solid,
          size = { 16, 16 },
          bind = {
            value = function(frame)
              return { frame.index / 2, 0, 0, 1 }
            end,
          },
        })
      )
    end)
    local run <close> = weft.run(graph, { outputs = { color = folder:file "b.webp" } })
    run:render()
    assert.equal(16, still_kit.raw(folder:file "b.webp").width)
    run:step()
    run:step()
    run:close()
    assert.equal(2, select(2, kit.read(folder:file "b.webp"):gsub("ANMF", "")))
  end)
end)

describe("a bad still", function()
  it("that is cut short is `bad-file`", function()
    local folder <close> = kit.folder()
    for _, ending in ipairs { "tif", "dpx", "bmp", "jp2", "ppm", "sgi", "webp", "heic" } do
      local path = folder:file("a." .. ending)
      kit.noise({ 64, 64 }):save(path)
      local whole = kit.read(path)
      for _, length in ipairs { 24, #whole // 2, #whole * 9 // 10 } do
        folder:write("a." .. ending, whole:sub(1, length))
        assert.equal("bad-file", kit.problem(weft.pixels, path).code, ending .. length)
      end
    end
  end)

  it("that claims a huge picture is `limit`", function()
    local folder <close> = kit.folder()
    kit.noise({ 40, 40 }):save(folder:file "a.dpx")
    kit.noise({ 40, 40 }):save(folder:file "a.j2k")
    local huge = string.pack(">I4I4", 30000, 30000)
    for name, at in pairs { ["a.dpx"] = 772, ["a.j2k"] = 8 } do
      local bytes = kit.read(folder:file(name))
      assert.equal(
        "limit",
        kit.problem(still_kit.read, folder:write(name, bytes:sub(1, at) .. huge .. bytes:sub(at + 9))).code
      )
    end
    assert.equal("limit", kit.problem(still_kit.read, folder:write("a.ppm", "P6 30000 30000 255 abc")).code)
  end)
end)
