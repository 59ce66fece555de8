-- What a still says of itself is honoured, and said again.
local kit = require "spec.kit"
local still_kit = require "spec.still_kit"
local weft = require "weft"

local chunk, from_srgb, tool = still_kit.chunk, still_kit.from_srgb, still_kit.tool

local PROFILES = "/usr/share/color/icc/"
local CODES = { 200, 128, 40 }
local PIXEL = { string.char(table.unpack(CODES)) }

-- From linear light in those primaries to Rec. 709's, by row, as BT.2407 and SMPTE RP 177 give them.
local FROM_2020 = { { 1.6605, -0.5876, -0.0728 }, { -0.1246, 1.1329, -0.0083 }, { -0.0182, -0.1006, 1.1187 } }
local FROM_P3 = { { 1.2249, -0.2249, 0 }, { -0.0421, 1.0421, 0 }, { -0.0196, -0.0786, 1.0983 } }
local FROM_ADOBE = { { 1.3984, -0.3984, 0 }, { 0, 1, 0 }, { 0, -0.0429, 1.0429 } }

local function light(curve, rows)
  local r, g, b = curve(CODES[1] / 255), curve(CODES[2] / 255), curve(CODES[3] / 255)
  local result = { r, g, b }
  for index, row in ipairs(rows or {}) do
    result[index] = row[1] * r + row[2] * g + row[3] * b
  end
  return result
end

local function power(exponent)
  return function(v)
    return v ^ exponent
  end
end

local function gamma(exponent)
  return chunk("gAMA", string.pack(">I4", math.floor(100000 / exponent + 0.5)))
end

local function profile(bytes)
  return chunk("iCCP", "p\0\0" .. still_kit.zlib(bytes))
end

local P3_CHRM =
  chunk("cHRM", string.pack(">I4I4I4I4I4I4I4I4", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000))
local ADOBE = profile(kit.read(PROFILES .. "compatibleWithAdobeRGB1998.icc"))

-- On the GPU and on the host alike.
local function assert_light(expected, path, tolerance)
  kit.assert_pixel(expected, still_kit.read(path), 0, 0, tolerance or 3e-4)
  kit.assert_pixel(expected, weft.pixels(path), 0, 0, tolerance or 3e-4)
end

-- A profile whose one table has two points a side, and gives a grey in XYZ: as light as red is, or as there is
-- no cyan.
local function profile_of_tables(model)
  local inputs, cube = model == "CMYK" and 4 or 3, {}
  for corner = 0, (1 << inputs) - 1 do
    local grey = corner >> inputs - 1 ~ (model == "CMYK" and 1 or 0)
    cube[corner + 1] = string.pack(">I2I2I2", grey * 31595, grey * 32768, grey * 27030)
  end
  local line, one = string.pack(">I2I2", 0, 65535), 65536
  local head = string.pack(">c8BBBx" .. ("i4"):rep(9), "mft2", inputs, 3, 2, one, 0, 0, 0, one, 0, 0, 0, one)
  local tag = head .. string.pack(">I2I2", 2, 2) .. line:rep(inputs) .. table.concat(cube) .. line:rep(3)
  local start = string.pack(">I4xxxxI4c24c32", 144 + #tag, 0x02100000, "scnr" .. model .. "XYZ ", "acsp")
  return string.pack(
    ">c128I4c4I4I4",
    start .. string.pack(">I4I4I4", 63190, one, 54061),
    1,
    "A2B0",
    144,
    #tag
  ) .. tag
end

describe("a CMYK file's profile", function()
  it("turns its inks into RGB", function()
    local folder <close> = kit.folder()
    folder:write("a.icc", profile_of_tables "CMYK")
    local inks = "oiiotool --pattern constant:color=0.6,0.2,0.4,0 1x1 4 --chnames C,M,Y,K -d uint8"
    tool(folder, inks .. " --attrib tiff:ColorSpace CMYK --iccread a.icc -o a.tif")
    assert_light({ 0.4, 0.4, 0.4, 1 }, folder:file "a.tif", 0.01)
  end)
end)

describe("a PNG's colour tags", function()
  for _, case in ipairs {
    { "gAMA", gamma(1.8), light(power(1.8)) },
    { "the usual gAMA, as sRGB", gamma(2.2), light(from_srgb) },
    { "cHRM with gAMA", gamma(2.6) .. P3_CHRM, light(power(2.6), FROM_P3) },
    { "sRGB before gAMA and cHRM", chunk("sRGB", "\0") .. gamma(1) .. P3_CHRM, light(from_srgb) },
    { "iCCP before sRGB", ADOBE .. chunk("sRGB", "\0"), light(power(563 / 256), FROM_ADOBE) },
    { "cICP before iCCP", chunk("cICP", "\9\1\0\1") .. ADOBE, light(power(2.4), FROM_2020) },
    { "PQ in other primaries", chunk("cICP", "\12\16\0\1"), light(kit.from_pq, FROM_P3), 2e-3 },
    {
      "video's levels",
      chunk("cICP", "\1\8\0\0"),
      light(function(v)
        return (v * 255 - 16) / 219
      end),
    },
    {
      "a profile for grey",
      profile(kit.read(PROFILES .. "Gray-CIE_L.icc")),
      light(function(v)
        return ((100 * v + 16) / 116) ^ 3
      end),
    },
    { "a profile of tables", profile(profile_of_tables "RGB "), { 200 / 255, 200 / 255, 200 / 255 }, 1e-3 },
  } do
    it("are honoured: " .. case[1], function()
      local folder <close> = kit.folder()
      assert_light(case[3], folder:write("a.png", still_kit.png(PIXEL, case[2])), case[4])
    end)
  end

  it("give what Little CMS does for curves that are lists of points", function()
    local folder <close> = kit.folder()
    local command = "echo 200 128 40 | transicc -n -t1 -i %sLStar-RGB.icc -o '*XYZ' 2>/dev/null"
    local x, y, z = tool(folder, command:format(PROFILES)):match "([%d.]+) ([%d.]+) ([%d.]+)%s*$"
    local expected = {}
    -- From XYZ under D50 to sRGB's light, by Bradford.
    for index, row in ipairs {
      { 3.1339, -1.6169, -0.4906 },
      { -0.9788, 1.9161, 0.0335 },
      { 0.0719, -0.229, 1.4052 },
    } do
      expected[index] = (row[1] * x + row[2] * y + row[3] * z) / 100
    end
    local bytes = still_kit.png(PIXEL, profile(kit.read(PROFILES .. "LStar-RGB.icc")))
    assert_light(expected, folder:write("a.png", bytes), 1e-3)
  end)

  it("give way to `space`", function()
    local folder <close> = kit.folder()
    local path = folder:write("a.png", still_kit.png(PIXEL, ADOBE))
    kit.assert_pixel(light(from_srgb), still_kit.read(path, { space = "srgb" }), 0, 0, 1e-4)
  end)

  it("are a warning where they cannot be honoured, and the next one counts", function()
    local folder <close> = kit.folder()
    for _, odd in ipairs { chunk("cICP", "\1\9\0\1"), profile "not a profile" } do
      local pixels, _, warnings = still_kit.read(folder:write("a.png", still_kit.png(PIXEL, odd .. gamma(1))))
      kit.assert_pixel(light(power(1)), pixels, 0, 0, 1e-6)
      assert.equal("unsupported", warnings[1].code)
    end
  end)

  it("are a warning if a sequence's last file has others than its first", function()
    local folder <close> = kit.folder()
    folder:write("a.1.png", still_kit.png(PIXEL))
    folder:write("a.2.png", still_kit.png(PIXEL, gamma(2.2)))
    assert.same({}, select(3, still_kit.read(folder:file "a.#.png")))
    folder:write("a.3.png", still_kit.png(PIXEL, ADOBE))
    assert.equal("unsupported", select(3, still_kit.read(folder:file "a.#.png"))[1].code)
  end)

  it("load no library if they say sRGB, and change no value", function()
    local folder <close> = kit.folder()
    folder:write("a.png", still_kit.png(PIXEL, profile(kit.read(PROFILES .. "sRGB.icc"))))
    folder:write("b.png", still_kit.png(PIXEL))
    folder:write(
      "a.lua",
      [[
      local weft = require "weft"
      assert(weft.pixels("a.png"):bytes() == weft.pixels("b.png"):bytes())
      io.write(io.open("/proc/self/maps"):read "a")
    ]]
    )
    local maps = tool(folder, "lua5.4 a.lua")
    assert.matches("libpng", maps)
    assert.is_nil(maps:match "lcms" or maps:match "OpenImageIO" or maps:match "heif")
  end)
end)

describe("orientation", function()
  -- The stored pixels are 1 2 3 over 4 5 6. These are the upright rows, from the figure in EXIF's standard.
  local UPRIGHT =
    { "123 456", "321 654", "654 321", "456 123", "14 25 36", "41 52 63", "63 52 41", "36 25 14" }
  local ROWS = { "\40\40\40\80\80\80\120\120\120", "\160\160\160\200\200\200\240\240\240" }

  local function picture_of(pixels, unit)
    local rows = {}
    for y = 0, pixels.height - 1 do
      rows[y + 1] = ""
      for x = 0, pixels.width - 1 do
        rows[y + 1] = rows[y + 1] .. math.floor(pixels:at(x, y) / (unit or 40 / 255) + 0.5)
      end
    end
    return table.concat(rows, " ")
  end

  it("is honoured in a PNG, a JPEG, a TIFF and a WebP, also with a `space`", function()
    local folder <close> = kit.folder()
    still_kit.raw(folder:write("a.png", still_kit.png(ROWS))):save(folder:file "a.jpg", { space = "raw" })
    local jpeg, commands =
      kit.read(folder:file "a.jpg"), { "cwebp -quiet -lossless a.png -o a.webp", "oiiotool a.png" }
    for turn = 1, 8 do
      local exif = still_kit.exif(turn)
      folder:write(turn .. ".exif", exif)
      folder:write(turn .. ".png", still_kit.png(ROWS, chunk("eXIf", exif)))
      folder:write(turn .. ".late.png", still_kit.png(ROWS, nil, chunk("eXIf", exif), 1))
      folder:write(
        turn .. ".jpg",
        "\xff\xd8\xff\xe1" .. string.pack(">I2", #exif + 8) .. "Exif\0\0" .. exif .. jpeg:sub(3)
      )
      commands[2] = commands[2] .. (" --orientation %d --compression zip -o %d.tif"):format(turn, turn)
      commands[2] = commands[2] .. (" --compression jpeg:100 -o %d.ycbcr.tif"):format(turn)
      table.insert(commands, ("webpmux -set exif %d.exif a.webp -o %d.webp"):format(turn, turn))
    end
    tool(folder, table.concat(commands, " && "))
    for turn, expected in ipairs(UPRIGHT) do
      for _, ending in ipairs { ".png", ".late.png", ".jpg", ".tif", ".ycbcr.tif", ".webp" } do
        assert.equal(expected, picture_of(still_kit.raw(folder:file(turn .. ending))), turn .. ending)
      end
    end
    local pixels, image = still_kit.read(folder:file "6.jpg", { space = "raw" })
    assert.equal(UPRIGHT[6], picture_of(pixels))
    assert.same({}, image.metadata)
  end)

  it("is honoured in the origin of a TGA, a DPX and a Radiance file", function()
    local folder <close> = kit.folder()
    for descriptor, turn in pairs { [0x20] = 1, [0x30] = 2, [0x10] = 3, [0] = 4 } do
      local header = string.pack("<xxBc9I2I2BB", 2, "", 3, 2, 24, descriptor)
      assert.equal(
        UPRIGHT[turn],
        picture_of(still_kit.raw(folder:write("a.tga", header .. table.concat(ROWS))))
      )
    end
    still_kit.raw(folder:write("a.png", still_kit.png(ROWS))):save(folder:file "a.dpx", { space = "raw" })
    local dpx = kit.read(folder:file "a.dpx")
    for code, turn in pairs { [0] = 1, 2, 4, 3, 5, 6, 8, 7 } do
      local path = folder:write("b.dpx", dpx:sub(1, 768) .. string.pack(">I2", code) .. dpx:sub(771))
      assert.equal(UPRIGHT[turn], picture_of(still_kit.raw(path)))
    end
    local rgbe = table.concat(ROWS):gsub("...", "%0\128")
    for line, turn in pairs {
      ["-Y 2 +X 3"] = 1,
      ["-Y 2 -X 3"] = 2,
      ["+Y 2 +X 3"] = 4,
      ["-X 2 -Y 3"] = 6,
      ["+X 2 +Y 3"] = 8,
    } do
      local path = folder:write("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n" .. line .. "\n" .. rgbe)
      assert.equal(UPRIGHT[turn], picture_of(still_kit.raw(path), 40 / 256), line)
    end
  end)

  it("and colour tags leave a model's texture as it is stored", function()
    local folder <close> = kit.folder()
    folder:write("a.mtl", "newmtl m\nKd 1 1 1\nmap_Kd a.png\n")
    folder:write("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    local shaders = {
      vertex = weft.glsl "void main() { gl_Position = vec4(weft_position.xy * 4.0 - 1.0, 0.5, 1.0); }",
      fragment = weft.glsl [[
        out vec4 color;
        void main() { color = weft_material(gl_FragCoord.xy / vec2(3.0, 2.0)).base_color; }
      ]],
    }
    for _, turn in ipairs { 1, 3, 6, 7 } do
      folder:write("a.png", still_kit.png(ROWS, gamma(1) .. chunk("eXIf", still_kit.exif(turn))))
      local run <close> = weft.run(kit.graph(function(g)
        local target, mesh = g:image "target", g:mesh("model", { file = folder:file "a.obj" })
        g:render(
          "draw",
          { color = target, vertex = shaders.vertex, fragment = shaders.fragment, draws = { mesh = mesh } }
        )
        g:output("out", target)
      end, { size = { 3, 2 } }))
      run:step()
      kit.assert_image(function(x, y)
        return from_srgb((1 + x + 3 * y) * 40 / 255)
      end, run:read "out", 4e-3)
    end
  end)
end)

describe("a Radiance file's header", function()
  local HEADER = "#?RADIANCE\nEXPOSURE=2\nFORMAT=32-bit_rle_rgbe\nEXPOSURE= 2.0\nPIXASPECT=0.5\n"
    .. "PRIMARIES= 0.68 0.32 0.265 0.69 0.15 0.06 0.3127 0.329\n\n-Y 1 +X 1\n"

  it("gives its exposure, primaries and pixel aspect, which a straight pass keeps", function()
    local folder <close> = kit.folder()
    local path = folder:write("a.hdr", HEADER .. PIXEL[1] .. "\128")
    still_kit.pass(path, { [folder:file "b.hdr"] = {} })
    assert.equal(PIXEL[1] .. "\128", kit.read(folder:file "b.hdr"):sub(-4))
    for _, each in ipairs { path, folder:file "b.hdr" } do
      assert_light(
        light(function(v)
          return v * 255 / 256 / 4
        end, FROM_P3),
        each
      )
    end
    assert.equal(2, select(2, still_kit.read(folder:file "b.hdr")).metadata.pixel_aspect)
  end)
end)

describe("an output's colour tags", function()
  it("keep a straight pass's values and profile, in each type that can", function()
    local folder <close> = kit.folder()
    local path = folder:write("a.png", still_kit.png(PIXEL, ADOBE))
    local outputs = {}
    for _, name in ipairs { "b.png", "b.tif", "b.webp", "b.jpg", "b.bmp" } do
      outputs[folder:file(name)] = {}
    end
    still_kit.pass(path, outputs)
    tool(folder, "oiiotool b.png --iccwrite png.icc b.tif --iccwrite tif.icc b.jpg --iccwrite jpg.icc")
    tool(folder, "webpmux -get icc b.webp -o webp.icc")
    for _, ending in ipairs { "png", "tif", "webp", "jpg" } do
      assert.equal(
        kit.read(PROFILES .. "compatibleWithAdobeRGB1998.icc"),
        kit.read(folder:file(ending .. ".icc"))
      )
      kit.assert_pixel(
        light(power(1)),
        still_kit.raw(folder:file("b." .. ending)),
        0,
        0,
        ending == "jpg" and 0.01 or 1e-9
      )
    end
    -- A BMP gets no profile, so it gets sRGB's values.
    kit.assert_pixel(
      { table.unpack(light(power(563 / 256), FROM_ADOBE), 1, 2) },
      weft.pixels(folder:file "b.bmp"),
      0,
      0,
      5e-3
    )
  end)

  it("say with `tags` what values are, and say nothing of raw ones", function()
    local folder <close> = kit.folder()
    local path = folder:write("a.png", still_kit.png(PIXEL))
    still_kit.pass(path, {
      [folder:file "pq.png"] = { tags = "pq" },
      [folder:file "pq.tif"] = { tags = "pq" },
      [folder:file "p3.tif"] = { tags = "p3" },
      [folder:file "raw.png"] = { space = "raw" },
    }, { space = "raw" })
    assert.equal("\9\16\0\1", still_kit.chunks(folder:file "pq.png").cICP)
    assert_light(light(kit.from_pq, FROM_2020), folder:file "pq.png", 2e-3)
    assert_light(light(kit.from_pq, FROM_2020), folder:file "pq.tif", 2e-3)
    local raw = still_kit.chunks(folder:file "raw.png")
    assert.is_nil(raw.cICP or raw.gAMA or raw.sRGB or raw.iCCP)

    local command =
      "oiiotool p3.tif --iccwrite p3.icc && echo 200 128 100 | transicc -n -t1 -i p3.icc -o '*sRGB' 2>/dev/null"
    local red = tool(folder, command):match "([%d.]+) [%d.]+ [%d.]+%s*$"
    assert.near(light(from_srgb, FROM_P3)[1], from_srgb(red / 255), 1e-3)
    assert.equal(
      "unsupported",
      kit.problem(still_kit.pass, path, { [folder:file "a.bmp"] = { tags = "pq" } }).code
    )
  end)

  it("let a file in any space be read back with none given", function()
    local folder <close> = kit.folder()
    local pixels = weft.pixels { size = { 1, 1 }, fill = { 0.6, 0.3, 0.1 } }
    for _, space in ipairs { "linear", "acescg", "rec709", "p3", "pq", "hlg" } do
      for _, name in ipairs { "a.png", "a.tif" } do
        pixels:save(folder:file(name), { space = space, bits = 16 })
        kit.assert_pixel({ 0.6, 0.3, 0.1 }, weft.pixels(folder:file(name)), 0, 0, 1e-3)
      end
    end
  end)
end)

describe("a PNG's metadata", function()
  it("is read, and written by a straight pass", function()
    local folder <close> = kit.folder()
    local given = {
      cICP = "\9\16\0\1",
      mDCV = string.pack(
        ">I2I2I2I2I2I2I2I2I4I4",
        34000,
        16000,
        13250,
        34500,
        7500,
        3000,
        15635,
        16450,
        10000000,
        50
      ),
      cLLI = string.pack(">I4I4", 8000000, 2000000),
      pHYs = string.pack(">I4I4x", 3, 4),
      tEXt = "timecode\00001:02:03:04",
    }
    local chunks = {}
    for kind, data in pairs(given) do
      table.insert(chunks, chunk(kind, data))
    end
    local late = chunk("zTXt", "Author\0\0" .. still_kit.zlib "Ren\xe9")
    local path = folder:write("a.png", still_kit.png(PIXEL, table.concat(chunks), late))
    assert.same({
      Author = "René",
      timecode = "01:02:03:04",
      pixel_aspect = 4 / 3,
      light_levels = { 800, 200 },
      mastering_luminance = { 0.005, 1000 },
      mastering_primaries = { 0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329 },
    }, select(2, still_kit.read(path)).metadata)
    still_kit.pass(path, { [folder:file "b.png"] = {} })
    local written = still_kit.chunks(folder:file "b.png")
    for kind, data in pairs(given) do
      assert.equal(data, written[kind], kind)
    end
    assert.equal("Author\0\0\0\0\0René", written.iTXt)
  end)
end)
