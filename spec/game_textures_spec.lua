-- DDS and KTX2 files as inputs.
local containers = require "spec.containers"
local kit = require "spec.kit"
local still_kit = require "spec.still_kit"
local weft = require "weft"

local dds, ktx2, bc1 = containers.dds, containers.ktx2, containers.bc1
local with_bc = kit.needing "textureCompressionBC"

local VULKAN =
  { r8 = 9, rgb8 = 23, rgba8 = 37, srgba8 = 43, rgba16f = 97, bc1opaque = 131, bc1 = 133, bc1srgb = 134 }
local DXGI = { rgba16f = 10, rgba8 = 28, srgba8 = 29, r8 = 61, bc1typeless = 70, bc1 = 71, bc1srgb = 72 }
local RED, GREEN, BLUE, GREY = bc1(31, 0, 0), bc1(0, 63, 0), bc1(0, 0, 31), bc1(16, 32, 16)

local to_light = still_kit.from_srgb

local folder
local count = 0

lazy_setup(function()
  folder = kit.folder()
end)

lazy_teardown(function()
  local _ <close> = folder
end)

local function saved(bytes)
  count = count + 1
  return folder:write(("%d.%s"):format(count, bytes:find "^DDS" and "dds" or "ktx2"), bytes)
end

-- The input that a file gives, and the pixels of each of its mips, from 0.
local function loaded(bytes, options, mode)
  local path, image = saved(bytes), nil
  local run <close> = weft.run(
    kit.graph(function(g)
      image = g:input("texture", options)
      for mip = 0, image.mips - 1 do
        g:output("mip" .. mip, image:mip(mip))
      end
    end),
    require("weft.base.params").merge(mode, { inputs = { texture = path } })
  )
  run:step()
  local mips = {}
  for mip = 0, image.mips - 1 do
    mips[mip] = run:read("mip" .. mip)
  end
  return image, mips
end

local function assert_texel(expected, pixels, tolerance, layer)
  local actual = { pixels:at(0, 0, layer) }
  for channel, value in ipairs(expected) do
    assert.near(value, actual[channel], tolerance or 1e-6, "channel " .. channel)
  end
end

local function stored(bytes)
  return weft.pixels(saved(bytes), { space = "raw" })
end

local function refusal(bytes, options)
  local path = saved(bytes)
  local line = kit.here() + 3
  local problems = weft.check(
    kit.graph(function(g)
      g:output("out", g:input("texture", options))
    end),
    { inputs = { texture = path } }
  )
  assert.equal(line, problems[1].line)
  return problems[1]
end

describe("a DDS or a KTX2 input", function()
  -- Each picture of a texture of r8 is filled with a number of its own. The size leaves no mip aligned.
  local SIDES = { 5, 2, 1 }

  local function picture(mip, layer)
    return string.char(10 * layer + mip):rep(SIDES[mip + 1] ^ 2 // 1 | 0)
  end

  local function joined(first, last, part)
    local parts = {}
    for index = first, last do
      table.insert(parts, part(index))
    end
    return parts
  end

  local function by_mip(layers_in)
    return joined(0, 2, function(mip)
      return table.concat(joined(0, layers_in(mip) - 1, function(layer)
        return picture(mip, layer)
      end))
    end)
  end

  local function by_layer(layers)
    return table.concat(joined(0, layers - 1, function(layer)
      return picture(0, layer) .. picture(1, layer) .. picture(2, layer)
    end))
  end

  for name, shape in pairs {
    ["an array"] = { layers = 3, count = 3 },
    ["a cube"] = { cube = true, count = 6 },
    ["an array of cubes"] = { cube = true, layers = 2, count = 12 },
    ["a volume"] = { slices = 5, count = 5 },
  } do
    it("has every picture of " .. name .. " in its place", function()
      local levels = by_mip(function(mip)
        return shape.slices and SIDES[mip + 1] or shape.count
      end)
      shape.width, shape.height, shape.mips, shape.levels = 5, 5, 3, levels
      shape.dxgi, shape.vulkan, shape.scheme = DXGI.r8, VULKAN.r8, shape.cube and 2 or 3
      shape.data = shape.slices and table.concat(levels) or by_layer(shape.count)
      for _, bytes in ipairs { dds(shape), ktx2(shape) } do
        local image, mips = loaded(bytes)
        assert.same(
          { "r8", 3, shape.cube or false, shape.count },
          { image.format, image.mips, image.cube, image.slices or image.layers }
        )
        assert.same(levels, { mips[0]:bytes(), mips[1]:bytes(), mips[2]:bytes() })
        assert_texel({ 10 * (shape.count - 1) / 255 }, weft.pixels(saved(bytes)), nil, shape.count - 1)
      end
    end)
  end

  with_bc("stays compressed, in any size, in every mode and on two devices", function()
    local bytes = dds { fourcc = "DXT1", width = 9, height = 2, mips = 3, data = RED:rep(3) .. GREEN .. BLUE }
    local own = kit.device().index
    for _, mode in ipairs { {}, { serial = true }, { find_nan = true }, { device = { own, own } } } do
      local image, mips = loaded(bytes, nil, mode)
      assert.same({ "bc1srgb", 3 }, { image.format, image.mips })
      assert.same({ RED:rep(3), GREEN, BLUE }, { mips[0]:bytes(), mips[1]:bytes(), mips[2]:bytes() })
    end
    local path = saved(dds { fourcc = "DXT1", width = 64, height = 64, data = RED:rep(256) })
    local plan = weft.plan(kit.graph(function(g)
      g:output("out", g:input("wall", { file = path }))
    end))
    assert.equal(64 * 64 // 2, kit.named(plan.resources, "wall").bytes)
  end)

  with_bc("keeps the mips that it has, and makes those that `mips` adds from the last of them", function()
    local bytes = dds { dxgi = DXGI.bc1, width = 4, height = 4, mips = 2, data = RED .. GREEN }
    local image = loaded(bytes, { mips = 1 })
    assert.same({ "bc1", 1 }, { image.format, image.mips })
    local _, mips = loaded(bytes, { mips = "all" })
    assert_texel({ 1, 0, 0, 1 }, mips[0])
    assert_texel({ 0, 1, 0, 1 }, mips[2])
  end)

  it("gets all its mips if it asks for them, and may be one row", function()
    local image, mips =
      loaded(ktx2 { vulkan = VULKAN.r8, width = 2, height = 0, level_count = 0, levels = { "\10\30" } })
    assert.same({ 1, 2, "\20" }, { image.size.height, image.mips, mips[1]:bytes() })
    assert.equal(1, stored(dds { dxgi = DXGI.r8, dimension = 2, width = 2, height = 0, data = "ab" }).height)
  end)

  with_bc("may be a sequence, whose files must all be alike", function()
    for number, data in ipairs { RED .. GREEN, GREEN .. BLUE, BLUE } do
      folder:write(
        ("clip%d.dds"):format(number),
        dds { fourcc = "DXT1", width = 2, height = 2, mips = #data // 8, data = data }
      )
    end
    local run <close> = weft.run(kit.graph(function(g)
      g:output("out", g:input("clip", { file = folder:file "clip#.dds" }):mip(1))
    end))
    for _, expected in ipairs { GREEN, BLUE } do
      run:step()
      assert.equal(expected, run:read("out"):bytes())
    end
    assert.equal(
      "bad-file",
      kit.problem(function()
        run:step()
        run:read "out"
      end).code
    )
  end)

  with_bc("is read again by the next build once it has changed, to any shape", function()
    local path = folder:write("live.dds", dds { fourcc = "DXT1", width = 4, height = 4, data = RED })
    local run <close> = weft.run(kit.graph(function(g, p)
      g:output("out", g:input("live", { file = path }))
      g:output("other", g:image("other", { size = { p.side, 1 }, clear = 0 }))
    end, { params = { side = 1 } }))
    run:step()
    folder:write("live.dds", dds { fourcc = "DXT1", width = 8, height = 4, data = BLUE .. GREEN })
    run:set("side", 2)
    run:step()
    assert.equal(BLUE .. GREEN, run:read("out"):bytes())
  end)

  it("has a NaN in any of its mips found", function()
    local levels = { ("\0"):rep(16), string.pack("I2I2I2I2", 0, 0x7e00, 0, 0) }
    local bytes = ktx2 { vulkan = VULKAN.rgba16f, width = 2, height = 1, levels = levels }
    assert.matches("mip 1", kit.problem(loaded, bytes, nil, { find_nan = true }).message)
  end)

  with_bc("goes straight to a PNG with its values, whether they are colours or not", function()
    local ramp = string.pack("BBxxxxxx", 51, 0) .. string.pack("BBxxxxxx", 204, 0)
    for _, case in ipairs {
      { { fourcc = "ATI2", data = ramp }, 0, { 51 / 255, 204 / 255, 0, 1 } },
      { { fourcc = "DXT1", data = GREY }, 0, { 16 / 31, 32 / 63, 16 / 31, 1 } },
      { { dxgi = DXGI.bc1, layers = 2, data = RED .. GREY }, 1, { 16 / 31, 32 / 63, 16 / 31, 1 } },
    } do
      case[1].width, case[1].height = 3, 3
      local path, out = saved(dds(case[1])), folder:file "straight.png"
      local run <close> = weft.run(
        kit.graph(function(g)
          g:output("out", g:input("texture", { file = path }):layer(case[2]))
        end),
        { outputs = { out = out } }
      )
      run:render()
      assert_texel(case[3], weft.pixels(out, { space = "raw" }), 1.5 / 255)
    end
  end)

  with_bc("goes through an effect that keeps its image's format", function()
    local path = saved(dds { fourcc = "DXT1", width = 8, height = 4, data = RED .. BLUE })
    local pixels = kit.result(function(g)
      g:output(
        "out",
        require("weft.fx").crop(g, g:input("wall", { file = path }), { size = { 2, 2 }, position = { 5, 1 } })
      )
    end)
    assert_texel({ 0, 0, 1, 1 }, pixels)
  end)
end)

describe("a model's DDS textures", function()
  local VERTEX = weft.glsl "out vec2 uv; void main() { uv = weft_uv; gl_Position = vec4(weft_position, 1); }"

  -- The graph that draws one member of the material, for one line of an MTL file.
  local function drawing(key, bytes, expression)
    local name = saved(bytes):match "[^/]*$"
    folder:write(name .. ".mtl", ("newmtl wall\nKd 1 1 1\n%s %s\n"):format(key, name))
    local triangle = "v -1 -1 0.5\nv 3 -1 0.5\nv -1 3 0.5\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
    local path = folder:write(name .. ".obj", ("mtllib %s.mtl\nusemtl wall\n%s"):format(name, triangle))
    local fragment = "in vec2 uv; out vec4 color; void main() { color = vec4(weft_material(uv).%s, 1); }"
    return function(g)
      local target = g:image "drawn"
      g:render("draw", {
        vertex = VERTEX,
        fragment = weft.glsl(fragment:format(expression)),
        color = target,
        draws = { mesh = g:mesh("wall", { file = path }) },
      })
      g:output("out", target)
    end
  end

  with_bc("are colours by their role, and have their own mips", function()
    local bytes =
      dds { dxgi = DXGI.bc1, width = 64, height = 64, mips = 2, data = RED:rep(256) .. GREY:rep(64) }
    assert_texel({ to_light(16 / 31) }, kit.result(drawing("map_Kd", bytes, "base_color.rgb")), 3e-3)
  end)

  with_bc("give normals from two channels, signed or not", function()
    for fourcc, codes in pairs { ATI2 = { 204, 128 }, BC5S = { 76, 0 } } do
      local bytes =
        dds { fourcc = fourcc, width = 4, height = 4, data = string.pack("I8I8", codes[1], codes[2]) }
      assert_texel({ 0.6, 0, 0.8 }, kit.result(drawing("map_Bump", bytes, "normal")), 0.01)
    end
  end)

  with_bc("give normals whose x is in alpha, flagged or not, and only those", function()
    local function normal(file, alpha, colour)
      file.width, file.height, file.data = 4, 4, string.pack("I8", alpha) .. colour
      file.fourcc = "DXT5"
      return kit.result(drawing("map_Bump", dds(file), "normal"))
    end
    local y = 2 * 47 / 63 - 1
    local expected = { 0.6, y, math.sqrt(1 - 0.36 - y * y) }
    assert_texel(expected, normal({}, 204, bc1(31, 47, 0)), 0.01)
    assert_texel(expected, normal({ flags = 0x80000000 }, 204, bc1(23, 47, 23 - 8)), 0.01)
    assert_texel(expected, normal({ bits = string.unpack("<I4", "A2D5") }, 204, bc1(16, 47, 31)), 0.01)
    assert_texel({ 0.6, 0, 0.8 }, normal({ flags = 0x80000000 }, 60, bc1(25, 32, 28)), 0.03)
  end)

  it("are left out with a warning if they are not flat", function()
    local bytes = dds { dxgi = DXGI.r8, width = 1, height = 1, cube = true, data = "abcdef" }
    local warning = weft.check(kit.graph(drawing("map_Kd", bytes, "base_color.rgb")))[1]
    assert.same({ "warning", "unsupported" }, { warning.severity, warning.code })
  end)
end)

describe("a cube as a sky #slow", function()
  with_bc("lights fx.environment from each face's own side", function()
    local faces = { RED, GREEN, BLUE, bc1(31, 63, 0), bc1(0, 63, 31), bc1(31, 0, 31) }
    local path =
      saved(dds { dxgi = DXGI.bc1, width = 4, height = 4, cube = true, data = table.concat(faces) })
    local run <close> = weft.run(kit.graph(function(g)
      local baked = require("weft.fx").environment(g, g:input("sky", { file = path }), { size = 32 })
      g:output("out", baked.specular:mip(0))
    end))
    run:step()
    for layer, block in ipairs(faces) do
      local colour, seen = string.unpack("<I2", block), { run:read("out"):at(16, 16, layer - 1) }
      for channel, bit in ipairs { 15, 10, 4 } do
        assert.near(colour >> bit & 1, seen[channel], 0.05)
      end
    end
  end)
end)

describe("the texels of a DDS", function()
  local RGB, ALPHA, LUMINANCE, BUMP = 0x40, 0x1, 0x20000, 0x80000

  for name, case in pairs {
    ["24 bits"] = { RGB, 24, { 0xff0000, 0xff00, 0xff, 0 }, 0x336699, { 0.2, 0.4, 0.6, 1 } },
    ["32 bits, one byte unused"] = {
      RGB,
      32,
      { 0xff, 0xff00, 0xff0000, 0xff000000 },
      0x336699,
      { 0.6, 0.4, 0.2, 1 },
    },
    ["5, 6 and 5 bits"] = { RGB, 16, { 0xf800, 0x7e0, 0x1f, 0 }, 0xfaa0, { 1, 1 / 3, 0, 1 } },
    ["4 bits each"] = { RGB | ALPHA, 16, { 0xf00, 0xf0, 0xf, 0xf000 }, 0x369c, { 0.4, 0.6, 0.8, 0.2 } },
    ["10 bits, as D3DX names them"] = {
      RGB | ALPHA,
      32,
      { 0x3ff00000, 0xffc00, 0x3ff, 0xc0000000 },
      0x40000155,
      { 1 / 3, 0, 0, 1 / 3 },
    },
    ["luminance and alpha"] = {
      LUMINANCE | ALPHA,
      16,
      { 0xff, 0, 0, 0xff00 },
      0x3366,
      { 0.4, 0.4, 0.4, 0.2 },
    },
    ["16 bits of luminance"] = {
      LUMINANCE,
      16,
      { 0xffff, 0, 0, 0 },
      1,
      { 1 / 65535, 1 / 65535, 1 / 65535, 1 },
    },
    ["alpha alone"] = { 0x2, 8, { 0, 0, 0, 0xff }, 0x33, { 0, 0, 0, 0.2 } },
    ["signed bumps"] = { BUMP, 16, { 0xff, 0xff00, 0, 0 }, 0x40c0, { -64 / 127, 64 / 127, 0, 1 } },
  } do
    it("may be masks of " .. name, function()
      local flags, bits, masks, texel, expected = table.unpack(case)
      local data = string.pack("<I" .. bits // 8, texel)
      assert_texel(
        expected,
        stored(dds { flags = flags, bits = bits, masks = masks, width = 1, height = 1, data = data })
      )
    end)
  end

  it("may have the number of a D3DFORMAT", function()
    assert_texel(
      { 2.5, -1, 0, 1 },
      stored(dds { fourcc = 115, width = 1, height = 1, data = string.pack("ff", 2.5, -1) })
    )
  end)

  it("may lie in rows that are padded to four bytes", function()
    local masks = { 0xff, 0xff00, 0xff0000, 0 }
    local pixels =
      stored(dds { flags = RGB, bits = 24, masks = masks, width = 1, height = 2, data = "abc-def-" })
    assert.equal("abc\255def\255", pixels:bytes())
  end)
end)

describe("the texels of a KTX2", function()
  local function texel(vulkan, bytes, values)
    return ktx2 { vulkan = vulkan, width = 1, height = 1, levels = { bytes }, values = values }
  end

  it("are widened where no image has their format", function()
    for _, case in ipairs {
      { VULKAN.rgb8, "\51\102\153", "rgba8", { 0.2, 0.4, 0.6, 1 } },
      { 2, string.pack("I2", 0x369c), "rgba8", { 0.2, 0.4, 0.6, 0.8 } },
      { 58, string.pack("I4", 341 << 20), "rgb10a2", { 1 / 3, 0, 0, 0 } },
      { 21, string.pack("bb", -128, 127), "rg32i", { -128, 127, 0, 1 } },
      { 106, string.pack("fff", 0.5, -2, 8), "rgba32f", { 0.5, -2, 8, 1 } },
      { 123, string.pack("I4", 31 << 27 | 511 << 9 | 1), "rgba16f", { 128, 65408, 0, 1 } },
    } do
      local image, mips = loaded(texel(case[1], case[2]))
      assert.equal(case[3], image.format)
      assert_texel(case[4], mips[0])
    end
  end)

  it("are swizzled as it says", function()
    assert.equal(
      "\0\51\255\51",
      select(2, loaded(texel(VULKAN.r8, "\51", { KTXswizzle = "gr1r" })))[0]:bytes()
    )
    assert_texel({ 0, 0, 1, 0 }, stored(texel(VULKAN.bc1, RED, { KTXswizzle = "bgr0" })))
  end)

  with_bc("stay in blocks if their swizzle and orientation change nothing", function()
    local values = { KTXswizzle = "rgb1", KTXorientation = "rd" }
    assert.equal("bc1opaque", loaded(texel(VULKAN.bc1opaque, RED, values)).format)
  end)

  it("are set upright along each axis", function()
    for orientation, expected in pairs {
      rdi = "abcdefgh",
      ldi = "badcfehg",
      rui = "cdabghef",
      rdo = "efghabcd",
    } do
      local file = { vulkan = VULKAN.r8, width = 2, height = 2, slices = 2, levels = { "abcdefgh" } }
      file.values = { KTXorientation = orientation }
      assert.equal(expected, (stored(ktx2(file)):bytes():gsub("(.)...", "%1")))
    end
    local blocks = { vulkan = VULKAN.bc1, width = 1, height = 5, levels = { RED .. BLUE } }
    blocks.values = { KTXorientation = "ru" }
    assert.equal("\0\0\255\255" .. ("\255\0\0\255"):rep(4), select(2, loaded(ktx2(blocks)))[0]:bytes())
  end)

  it("come with its own keys as metadata", function()
    local image = loaded(texel(VULKAN.r8, "a", { Artist = "Ada", KTXorientation = "rd" }))
    assert.same({ Artist = "Ada" }, image.metadata)
  end)
end)

describe("the colours of a texture", function()
  local CODES = "\102\51\0\153"
  local LIGHT = { to_light(0.4), to_light(0.2), 0, 0.6 }

  local function with(changes)
    changes.width, changes.height, changes.levels = 1, 1, changes.levels or { CODES }
    changes.vulkan = changes.vulkan or VULKAN.rgba8
    return ktx2(changes)
  end

  -- The input and weft.pixels must agree.
  local function assert_read(expected, format, bytes, options)
    local image, mips = loaded(bytes, options)
    assert.equal(format, image.format)
    assert_texel(expected, mips[0], 3e-3)
    if not (options and options.alpha) then
      assert_texel(expected, weft.pixels(saved(bytes), options), 3e-3)
    end
  end

  with_bc("are sRGB in a DDS that says so or could not, and a sampler decodes them", function()
    for _, case in ipairs {
      { { fourcc = "DXT1" }, "bc1srgb" },
      { { dxgi = DXGI.bc1typeless }, "bc1srgb" },
      { { dxgi = DXGI.bc1srgb }, "bc1srgb" },
      { { dxgi = DXGI.bc1 }, "bc1" },
      { { fourcc = "DXT1", flags = 0x80000000 }, "bc1" },
      { { fourcc = "DXT1" }, "bc1", { space = "raw" } },
      { { dxgi = DXGI.bc1 }, "bc1srgb", { space = "srgb" } },
    } do
      local file, format, options = table.unpack(case)
      file.width, file.height, file.data = 1, 1, GREY
      assert_read({ format == "bc1" and 16 / 31 or to_light(16 / 31) }, format, dds(file), options)
    end
  end)

  with_bc("are never a normal map's two channels", function()
    local data = string.pack("BBxxxxxx", 51, 0):rep(2)
    assert_read({ 0.2, 0.2, 0, 1 }, "bc5", dds { fourcc = "ATI2", width = 1, height = 1, data = data })
  end)

  it("follow the transfer function and the primaries of a KTX2", function()
    assert_read({ 0.4, 0.2, 0, 0.6 }, "rgba8", with {})
    assert_read(LIGHT, "srgba8", with { transfer = 2 })
    assert_read({ 0.4 ^ 2.4, 0.2 ^ 2.4, 0, 0.6 }, "rgba16f", with { transfer = 7 })
    -- The red of Display P3, and that of Adobe RGB at 0.4.
    assert_read(
      { 1.2249, -0.0421, -0.0196 },
      "rgba16f",
      with { transfer = 2, primaries = 10, levels = { "\255\0\0\255" } }
    )
    local adobe = with { transfer = 18, primaries = 11, levels = { "\102\0\0\255" } }
    assert_read({ 1.3984 * 0.4 ^ (563 / 256), 0, 0 }, "rgba16f", adobe)
  end)

  it("are left as they are, with a warning, on a curve that Weft does not know", function()
    local warning = refusal(with { transfer = 6 })
    assert.same({ "warning", "unsupported" }, { warning.severity, warning.code })
    assert.matches("S-Log2", warning.message, 1, true)
  end)

  it("are decoded in every mip and layer", function()
    local file = { vulkan = VULKAN.srgba8, width = 2, height = 1, layers = 2, transfer = 2 }
    file.levels = { ("\0"):rep(16), "\0\0\0\0" .. CODES }
    local _, mips = loaded(ktx2(file), { alpha = "premultiplied" })
    assert_texel({ 0.6 * LIGHT[1], 0.6 * LIGHT[2], 0, 0.6 }, mips[1], 1e-3, 1)
  end)

  it("that are flagged as premultiplied were multiplied as light", function()
    local bytes = with { vulkan = VULKAN.srgba8, transfer = 2, flags = 1 }
    assert_read(LIGHT, "srgba8", bytes)
    local straight = { LIGHT[1] / 0.6, LIGHT[2] / 0.6, 0, 0.6 }
    assert_read(straight, "rgba16f", bytes, { alpha = "straight" })
    local flagged = dds { dxgi = DXGI.srgba8, alpha = 2, width = 1, height = 1, data = CODES }
    assert_read(straight, "rgba16f", flagged, { alpha = "straight" })
  end)

  with_bc("of DXT2 were multiplied on their curve", function()
    local bytes = dds { fourcc = "DXT2", width = 1, height = 1, data = ("\x99"):rep(8) .. GREY }
    assert_read({ 0.6 * to_light(132 / 255 / 0.6) }, "rgba16f", bytes)
  end)

  it("cannot be asked of integers", function()
    assert.equal("bad-value", refusal(with { vulkan = 41 }, { space = "srgb" }).code)
  end)
end)

describe("a texture that cannot be read", function()
  local function flat(changes)
    changes.width, changes.height = changes.width or 4, changes.height or 4
    changes.data, changes.levels = changes.data or RED, changes.levels or { RED }
    return (changes.vulkan and ktx2 or dds)(changes)
  end

  for name, bytes in pairs {
    BasisLZ = flat { vulkan = 0, scheme = 1, model = 163 },
    UASTC = flat { vulkan = 0, model = 166 },
    ETC2 = flat { vulkan = 147 },
    ASTC = flat { vulkan = 157 },
    PVRTC = flat { fourcc = "PTC4" },
    YUV = flat { dxgi = 103 },
    palette = flat { flags = 0x20, bits = 8 },
    ["KTX 1"] = "\xabKTX 11\xbb\r\n\x1a\n" .. ("\0"):rep(52),
    ["lacks some faces"] = flat { fourcc = "DXT1", caps = 0x600 },
    ["array of volumes"] = flat { vulkan = VULKAN.bc1, slices = 2, layers = 2 },
  } do
    it("is unsupported, by the name " .. name, function()
      local problem = refusal(bytes)
      assert.equal("unsupported", problem.code)
      assert.matches(name, problem.message, 1, true)
    end)
  end

  it("is past a limit if its header claims too much", function()
    for _, bytes in ipairs {
      flat { fourcc = "DXT1", width = 32769 },
      flat { dxgi = DXGI.bc1, layers = 0xffffffff, cube = true },
      flat { vulkan = VULKAN.bc1, slices = 2049 },
    } do
      assert.equal("limit", refusal(bytes).code)
    end
  end)

  it("is a bad file if it does not hold what its header claims", function()
    local swollen = flat { vulkan = VULKAN.r8, scheme = 2, width = 32768, height = 32768 }
    for index, bytes in ipairs {
      flat { fourcc = "DXT1", width = 32768, height = 32768 },
      flat { fourcc = "DXT1", mips = 2 },
      flat { fourcc = "DXT1", mips = 4, data = RED:rep(4) },
      flat { fourcc = "DXT1", cube = true, width = 2, data = RED:rep(6) },
      flat { flags = 0x40, bits = 8, masks = { 0x5, 0, 0, 0 }, data = RED:rep(2) },
      flat { vulkan = VULKAN.bc1, width = 8 },
      flat { vulkan = VULKAN.bc1, values = { KTXswizzle = "rgbx" } },
      flat({ vulkan = VULKAN.bc1 }):sub(1, -2),
      swollen:sub(1, 96) .. string.pack("<I8", 1 << 30) .. swollen:sub(105),
    } do
      assert.equal("bad-file", refusal(bytes).code, index)
    end
    local damaged = flat({ vulkan = VULKAN.bc1, scheme = 3 }):sub(1, -2) .. "?"
    assert.equal("bad-file", kit.problem(stored, damaged).code)
  end)

  it("has no layers to choose by name", function()
    assert.matches(":layer(n)", refusal(flat { fourcc = "DXT1" }, { layer = "2" }).message, 1, true)
  end)
end)

describe("the public samples", function()
  local it = kit.samples and with_bc or pending

  it("are read as oiiotool reads them", function()
    for _, name in ipairs { "8.8.8.8 BGRA", "DX9 BC1_UNORM", "DX9 BC5_UNORM", "DX10 BC6H_UF16" } do
      local path, reference = ("%s/dds/%s.dds"):format(kit.samples, name), folder:file "reference.exr"
      local command = "oiiotool --no-autopremult %s --selectmip 2 --ch R,G,B=0 -d float -o %s"
      assert.equal(0, (kit.shell(command:format(kit.quote(path), kit.quote(reference)))))
      local expected = weft.pixels(reference, { space = "raw" })
      kit.assert_image(function(x, y)
        local red, green = expected:at(x, y)
        return red, green
      end, select(2, loaded(kit.read(path), { space = "raw" }))[2], 1.5 / 255)
    end
  end)

  it("have the shapes that their names say", function()
    local array = loaded(kit.read(kit.samples .. "/ktx2/arraytex_7_mipmap_reference_u.ktx2"))
    assert.same({ 7, 5 }, { array.layers, array.mips })
    assert.equal(7, loaded(kit.read(kit.samples .. "/ktx2/3dtex_7_reference_u.ktx2")).slices)
    assert.matches("Basis", refusal(kit.read(kit.samples .. "/ktx2/cyan_rgb_reference_basis.ktx2")).message)
  end)
end)
