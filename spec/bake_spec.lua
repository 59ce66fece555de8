-- Baking to KTX2 and DDS. The files are taken apart here as their specifications lay them out.
local containers = require "spec.containers"
local kit = require "spec.kit"
local still_kit = require "spec.still_kit"
local weft = require "weft"

local KTX2_FIELDS =
  { "vulkan", "type_bytes", "width", "height", "depth", "layers", "faces", "mips", "scheme" }

local function open_ktx2(path)
  local bytes, file = kit.read(path), { levels = {}, offsets = {}, pairs = {}, keys = {} }
  assert.equal("\xabKTX 20\xbb\r\n\x1a\n", bytes:sub(1, 12))
  for index, name in ipairs(KTX2_FIELDS) do
    file[name] = string.unpack("<I4", bytes, 9 + 4 * index)
  end
  local descriptor, descriptor_bytes, at, pairs_bytes = string.unpack("<I4I4I4I4", bytes, 49)
  file.descriptor = bytes:sub(descriptor + 1, descriptor + descriptor_bytes)
  file.model, file.primaries, file.transfer, file.flags = file.descriptor:byte(13, 16)
  local last = at + pairs_bytes
  while at < last do
    local key, value = string.unpack("zz", string.unpack("<s4", bytes, at + 1), 1)
    file.pairs[key], file.keys[#file.keys + 1] = value, key
    at = at + 4 + (#key + #value + 5) // 4 * 4
  end
  for level = 1, file.mips do
    local offset, length = string.unpack("<I8I8", bytes, 57 + 24 * level)
    file.offsets[level], file.levels[level] = offset, bytes:sub(offset + 1, offset + length)
  end
  assert.equal(#bytes, file.offsets[1] + #file.levels[1])
  return file
end

local function open_dds(path)
  local bytes, file = kit.read(path), {}
  assert.equal("DDS \124\0\0\0", bytes:sub(1, 8))
  file.height, file.width, file.pitch, file.depth, file.mips = string.unpack("<I4I4I4I4I4", bytes, 13)
  file.fourcc, file.caps2 = bytes:sub(85, 88), string.unpack("<I4", bytes, 113)
  if file.fourcc == "DX10" then
    file.dxgi, file.dimension, file.misc, file.count, file.alpha = string.unpack("<I4I4I4I4I4", bytes, 129)
  end
  file.data = bytes:sub(file.dxgi and 149 or 129)
  return file
end

local function assert_fields(expected, actual)
  for key, value in pairs(expected) do
    assert.equal(value, actual[key], key)
  end
end

local function noise(count)
  local bytes = {}
  for index = 1, count do
    bytes[index] = string.char(math.random(0, 255))
  end
  return table.concat(bytes)
end

local function side(shape, key, mip)
  return math.max((key == "slices" and (shape.slices or 1) or shape.size[key]) >> mip, 1)
end

-- Random bytes for each layer of each mip, in blocks of `block` texels a side.
local function contents_of(shape, bytes, block)
  local mips = {}
  for mip = 0, (shape.mips or 1) - 1 do
    local blocks = -(-side(shape, 1, mip) // (block or 1)) * -(-side(shape, 2, mip) // (block or 1))
    mips[mip + 1] = {}
    for layer = 1, shape.layers or 1 do
      mips[mip + 1][layer] = noise(blocks * side(shape, "slices", mip) * bytes)
    end
  end
  return mips
end

local function filled(g, name, shape, contents)
  local image = g:image(name, shape)
  for mip, layers in ipairs(contents) do
    local data =
      g:buffer(name .. mip, { data = table.concat(layers) .. ("\0"):rep(-#table.concat(layers) % 4) })
    g:blit(name .. " fill" .. mip, { from = data, to = image:mip(mip - 1) })
  end
  return image
end

local function by_layers(contents)
  local parts = {}
  for layer = 1, #contents[1] do
    for _, layers in ipairs(contents) do
      parts[#parts + 1] = layers[layer]
    end
  end
  return table.concat(parts)
end

describe("baking", function()
  local folder
  setup(function()
    folder = kit.folder()
    math.randomseed(5)
  end)
  teardown(function()
    folder:__close()
  end)

  -- The options that send each of these outputs to the file of its own name.
  local function to_files(names, options)
    options = options or {}
    options.outputs = {}
    for _, name in ipairs(names) do
      options.outputs[name] = folder:file(name)
    end
    return options
  end

  local function bake(names, build, options)
    local run <close> = weft.run(kit.graph(build), to_files(names, options))
    run:render { count = 1 }
  end

  local function problems(name, build)
    return weft.check(kit.graph(build), to_files { name })
  end

  for name, case in pairs {
    ["a mip chain whose levels need padding"] = {
      shape = { size = { 13, 7 }, format = "r8", mips = 4 },
      bytes = 1,
      ktx2 = { vulkan = 9, type_bytes = 1, depth = 0, layers = 0, faces = 1 },
      dds = { dxgi = 61, dimension = 3, count = 1, caps2 = 0, pitch = 13 },
    },
    ["linear values of 8 bits"] = {
      shape = { size = { 3, 2 }, format = "rgba8", mips = 2 },
      bytes = 4,
      ktx2 = { vulkan = 37, transfer = 1 },
      dds = { fourcc = "\0\0\0\0", pitch = 12 },
    },
    ["a cube"] = {
      shape = { size = { 6, 6 }, format = "rgba16f", cube = true, layers = 6, mips = 3 },
      bytes = 8,
      ktx2 = { vulkan = 97, type_bytes = 2, layers = 0, faces = 6, transfer = 1 },
      dds = { fourcc = "\113\0\0\0", caps2 = 0xfe00 },
    },
    ["an array of cubes"] = {
      shape = { size = { 2, 2 }, format = "rgba32f", cube = true, layers = 12, mips = 2 },
      bytes = 16,
      ktx2 = { vulkan = 109, type_bytes = 4, layers = 2, faces = 6 },
      dds = { dxgi = 2, misc = 4, count = 2, caps2 = 0xfe00 },
    },
    ["an array"] = {
      shape = { size = { 5, 3 }, format = "srgba8", layers = 6, mips = 2 },
      bytes = 4,
      ktx2 = { vulkan = 43, layers = 6, faces = 1, transfer = 2, primaries = 1 },
      dds = { dxgi = 29, misc = 0, count = 6, caps2 = 0 },
    },
    ["a volume"] = {
      shape = { size = { 3, 5 }, format = "r16ui", slices = 9, mips = 4 },
      bytes = 2,
      ktx2 = { vulkan = 74, type_bytes = 2, depth = 9, layers = 0, transfer = 0, primaries = 0 },
      dds = { dxgi = 57, dimension = 4, depth = 9, count = 1, caps2 = 0x200000 },
    },
    ["depths"] = {
      shape = { size = { 3, 3 }, format = "d16", mips = 2 },
      bytes = 2,
      ktx2 = { vulkan = 124, transfer = 0 },
      dds = { dxgi = 55 },
    },
    ["blocks, down to mips smaller than one"] = {
      shape = { size = { 10, 6 }, format = "bc7srgb", layers = 2, mips = 4 },
      bytes = 16,
      block = 4,
      ktx2 = { vulkan = 146, type_bytes = 1, layers = 2, model = 134, transfer = 2 },
      dds = { dxgi = 99, count = 2, pitch = 96 },
    },
  } do
    it("writes every byte of " .. name .. ", and the same again from what it wrote", function()
      local shape, contents = case.shape, contents_of(case.shape, case.bytes, case.block)
      bake({ "a.ktx2", "a.DDS" }, function(g)
        local image = filled(g, "image", shape, contents)
        g:output("a.ktx2", image)
        g:output("a.DDS", image)
      end)
      local ktx2, dds = open_ktx2(folder:file "a.ktx2"), open_dds(folder:file "a.DDS")
      for _, file in ipairs { ktx2, dds } do
        assert_fields({ width = shape.size[1], height = shape.size[2], mips = shape.mips }, file)
      end
      assert_fields(case.ktx2, ktx2)
      assert_fields(case.dds, dds)
      for level, layers in ipairs(contents) do
        assert.is_true(table.concat(layers) == ktx2.levels[level], level)
        assert.equal(0, ktx2.offsets[level] % math.max(case.bytes, 4))
        assert.is_true(ktx2.offsets[level] > (ktx2.offsets[level + 1] or 0))
      end
      assert.is_true(by_layers(contents) == dds.data)

      bake({ "b.ktx2", "b.dds" }, function(g)
        g:output("b.ktx2", g:input("dds", { file = folder:file "a.DDS" }))
        g:output("b.dds", g:input("ktx2", { file = folder:file "a.ktx2" }))
      end)
      assert.is_true(by_layers(contents) == open_dds(folder:file "b.dds").data)
      assert.same(ktx2.levels, open_ktx2(folder:file "b.ktx2").levels)
      -- Depths are read as a channel of red, and the two types assume different things of the alpha of floats.
      if shape.format ~= "d16" and not shape.format:find "f$" then
        assert.is_true(kit.read(folder:file "a.ktx2") == kit.read(folder:file "b.ktx2"))
        assert.is_true(kit.read(folder:file "a.DDS") == kit.read(folder:file "b.dds"))
      end
    end)
  end

  it("writes only the part that a view picks, and each frame of a sequence", function()
    local shape = { size = { 4, 4 }, format = "rgba8", cube = true, layers = 6, mips = 3 }
    local contents = contents_of(shape, 4)
    local run <close> = weft.run(
      kit.graph(function(g)
        local image = filled(g, "image", shape, contents)
        g:output("face#.ktx2", image:layer(4))
        g:output("mip.ktx2", image:mip(1))
      end),
      to_files { "face#.ktx2", "mip.ktx2" }
    )
    run:render { count = 2 }
    local face, mip = open_ktx2(folder:file "face1.ktx2"), open_ktx2(folder:file "mip.ktx2")
    assert.same(
      { 1, 0, contents[1][5], contents[2][5], contents[3][5] },
      { face.faces, face.layers, table.unpack(face.levels) }
    )
    assert.same({ 6, 2, table.concat(contents[2]) }, { mip.faces, mip.width, table.unpack(mip.levels) })
    run:read("mip.ktx2"):save(folder:file "pixels.ktx2")
    assert.is_true(kit.read(folder:file "pixels.ktx2") == kit.read(folder:file "mip.ktx2"))
  end)

  it("takes captures, whole or resolved", function()
    local captures = { chain = folder:file "chain.ktx2", rough = folder:file "rough.dds" }
    local graph = kit.graph(function(g)
      g:image("rough", { samples = 4, format = "rgba8", clear = 1 })
      g:output("out", g:image("chain", { mips = "all", clear = 1 }))
    end)
    local run <close> = weft.run(graph, { captures = captures })
    run:render { count = 1 }
    assert.equal(4, open_ktx2(captures.chain).mips)
    assert.equal(("\255"):rep(128), open_dds(captures.rough).data)
  end)

  it("passes on the blocks of an input that passes have had to decode", function()
    local shape = { size = { 8, 8 }, format = "bc7", layers = 2, mips = 2 }
    local contents = contents_of(shape, 16, 4)
    bake({ "p3.ktx2" }, function(g)
      g:output("p3.ktx2", filled(g, "image", shape, contents), { tags = "p3" })
    end)
    bake({ "again.ktx2", "layer.ktx2" }, function(g)
      local input = g:input("wide", { file = folder:file "p3.ktx2" })
      assert.equal("rgba16f", input.format)
      g:output("again.ktx2", input)
      g:output("layer.ktx2", input:layer(1))
    end)
    assert.is_true(kit.read(folder:file "p3.ktx2") == kit.read(folder:file "again.ktx2"))
    local layer = open_ktx2(folder:file "layer.ktx2")
    assert.same(
      { 146, 10, contents[1][2], contents[2][2] },
      { layer.vulkan, layer.primaries, table.unpack(layer.levels) }
    )
  end)

  it("makes a DDS in which OpenImageIO finds each mip", function()
    bake({ "chain.dds" }, function(g)
      local shape = { size = { 2, 2 }, format = "rgba8", mips = 2 }
      g:output("chain.dds", filled(g, "image", shape, { { ("abcd"):rep(4) }, { "\10\20\30\40" } }))
    end)
    local status, output = folder:shell "oiiotool chain.dds --selectmip 1 --printstats"
    assert.equal(0, status)
    assert.matches(("Max: %f %f %f %f"):format(10 / 255, 20 / 255, 30 / 255, 40 / 255), output)
  end)

  it("packs each level with Zstandard, and sorts the keys", function()
    local shape = { size = { 16, 16 }, format = "r8", mips = 2 }
    local contents = { { ("weft"):rep(64) }, { noise(64) } }
    bake({ "z.ktx2" }, function(g)
      local metadata = { reel = "A001", Author = "Zoë", fps = 24 }
      g:output("z.ktx2", filled(g, "image", shape, contents), { compression = "zstd", metadata = metadata })
    end)
    local file = open_ktx2(folder:file "z.ktx2")
    assert.same({ 2, "Author", "KTXwriter", "fps", "reel" }, { file.scheme, table.unpack(file.keys) })
    assert.equal("Zoë", file.pairs.Author)
    assert.matches("^Weft %d", file.pairs.KTXwriter)
    assert.is_true(#file.levels[1] < 64)
    assert.equal("\x28\xb5\x2f\xfd", file.levels[2]:sub(1, 4))
    bake({ "plain.dds" }, function(g)
      g:output("plain.dds", g:input("z", { file = folder:file "z.ktx2" }))
    end)
    assert.equal(by_layers(contents), open_dds(folder:file "plain.dds").data)
  end)

  it("encodes every picture in the output's space, and says which that is", function()
    local light = string.pack("<ffff", 0.18, 0.18, 0.18, 0.5)
    local names = { "srgb.ktx2", "pq.ktx2", "tagged.ktx2", "srgb.dds", "multiplied.ktx2", "multiplied.dds" }
    bake(names, function(g)
      local black = ("\0"):rep(16)
      local array = filled(
        g,
        "array",
        { size = { 2, 1 }, format = "rgba32f", layers = 2, mips = 2 },
        { { black:rep(4) }, { black, light } }
      )
      local volume = filled(
        g,
        "volume",
        { size = { 1, 1 }, format = "rgba32f", slices = 2 },
        { { black, light } }
      )
      g:output("srgb.ktx2", array, { space = "srgb" })
      g:output("pq.ktx2", volume, { space = "pq", bits = 16 })
      g:output(
        "tagged.ktx2",
        g:image("codes", { size = { 1, 1 }, format = "rgba8", data = "abcd" }),
        { tags = "srgb" }
      )
      g:output("srgb.dds", array, { bits = 8 })
      g:output("multiplied.ktx2", volume, { alpha = "premultiplied" })
      g:output("multiplied.dds", volume, { alpha = "premultiplied" })
    end)
    local code = math.floor((1.055 * 0.18 ^ (1 / 2.4) - 0.055) * 255 + 0.5)
    local srgb, pq = open_ktx2(folder:file "srgb.ktx2"), open_ktx2(folder:file "pq.ktx2")
    assert.same(
      { 43, 2, 0, 0, code },
      { srgb.vulkan, srgb.transfer, srgb.flags, srgb.levels[2]:byte(1), srgb.levels[2]:byte(5) }
    )
    assert.near(127.5, srgb.levels[2]:byte(8), 0.5)
    assert_fields({ vulkan = 91, transfer = 10, primaries = 4 }, pq)
    assert.near(kit.to_pq(0.18), string.unpack("<I2", pq.levels[1], 9) / 65535, 1e-3)
    local tagged, dds = open_ktx2(folder:file "tagged.ktx2"), open_dds(folder:file "srgb.dds")
    assert.same({ 43, "abcd" }, { tagged.vulkan, tagged.levels[1] })
    assert.same({ 29, code }, { dds.dxgi, dds.data:byte(-4) })
    local multiplied = open_ktx2(folder:file "multiplied.ktx2")
    assert.same({ 1, light }, { multiplied.flags, multiplied.levels[1]:sub(17) })
    assert.equal(2, open_dds(folder:file "multiplied.dds").alpha)
  end)

  it("keeps a picture's own 8 bits, and gives it mips that are averaged as light", function()
    local ramp = {}
    for code = 0, 255 do
      ramp[code + 1] = string.char(code, code % 2 * 255, 0, 255)
    end
    bake({ "ramp.png" }, function(g)
      g:output(
        "ramp.png",
        g:image("ramp", { size = { 256, 1 }, format = "rgba8", data = table.concat(ramp) }),
        { space = "raw" }
      )
    end)
    bake({ "ramp.ktx2", "ramp.dds" }, function(g)
      local input = g:input("ramp", { file = folder:file "ramp.png", mips = "all" })
      g:output("ramp.ktx2", input)
      g:output("ramp.dds", input)
    end)
    assert.equal(0, (folder:shell "oiiotool ramp.png ramp.dds --diff"))
    bake({ "again.dds" }, function(g)
      g:output("again.dds", g:input("legacy", { file = folder:file "ramp.dds" }))
    end)
    assert.is_true(kit.read(folder:file "ramp.dds") == kit.read(folder:file "again.dds"))
    local file = open_ktx2(folder:file "ramp.ktx2")
    assert.same({ 43, 9, 188 }, { file.vulkan, file.mips, file.levels[2]:byte(2) })
    assert.is_true(file.levels[1] == table.concat(ramp))
  end)

  local function copy(file, name, options)
    file.width, file.height = file.width or 4, file.width or 4
    local path = folder:write("original.dds", containers.dds(file))
    bake({ name }, function(g)
      g:output(name, g:input("original", { file = path }), options)
    end)
    return folder:file(name)
  end

  it("flags the alpha of a copy wherever it would be read differently", function()
    local floats = string.pack("<ffff", 0.25, 0.25, 0.25, 0.5)
    assert.equal(1, open_dds(copy({ width = 1, dxgi = 2, alpha = 1, data = floats }, "copy.dds")).alpha)
    assert.equal(1, open_dds(copy({ width = 1, dxgi = 28, data = "abcd" }, "copy.dds", { bits = 32 })).alpha)
    assert.equal(1, open_ktx2(copy({ width = 1, fourcc = 116, data = floats }, "copy.ktx2")).flags)
    assert.is_nil(open_dds(copy({ width = 1, fourcc = 116, data = floats }, "copy.dds")).dxgi)
  end)

  kit.needing "textureCompressionBC"("keeps the flags of a normal map, and the light of a DXT4", function()
    local block = string.pack("I8", 204) .. containers.bc1(12, 0, 0)
    local normals = { fourcc = "DXT5", flags = 0x80000000, bits = string.unpack("<I4", "A2D5"), data = block }
    assert.equal("\4\0\0\128DXT5A2D5", kit.read(copy(normals, "copy.dds")):sub(81, 92))
    local file = open_ktx2(copy({ fourcc = "DXT4", data = block }, "copy.ktx2"))
    local light = 0.8 * still_kit.from_srgb(12 / 31 / 0.8)
    assert.equal(1, file.flags)
    assert.near(255 * (1.055 * light ^ (1 / 2.4) - 0.055), file.levels[1]:byte(), 1.5)
  end)

  it("resamples each face of each mip to the size that is asked for", function()
    bake({ "big.ktx2" }, function(g)
      local faces = function(count)
        return { ("\0"):rep(5 * count), ("\200"):rep(count) }
      end
      local shape = { size = { 8, 8 }, format = "r8", cube = true, mips = 2 }
      g:output("big.ktx2", filled(g, "cube", shape, { faces(64), { ("\50"):rep(96) } }))
    end)
    local graph = weft.graph {
      build = function(g)
        g:output("small.ktx2", g:input("cube", { file = folder:file "big.ktx2" }))
      end,
    }
    local run <close> = weft.run(graph, to_files({ "small.ktx2" }, { size = { 4, 4 } }))
    run:render { count = 1 }
    local file = open_ktx2(folder:file "small.ktx2")
    assert.same(
      { 6, ("\0"):rep(80) .. ("\200"):rep(16), ("\50"):rep(24) },
      { file.faces, table.unpack(file.levels) }
    )
  end)

  it("gives the same light from an environment that was baked", function()
    local look = weft.glsl [[
      uniform samplerCube sky;
      vec4 shade(vec2 uv) { return textureLod(sky, vec3(cos(6.28 * uv.x), 4.0 * uv.y - 2.0, sin(6.28 * uv.x)), 5.0 * uv.x); }
    ]]
    local function render(options, sky_of)
      local run <close> = weft.run(
        kit.graph(function(g)
          local sky = sky_of(g)
          g:output("out", g:filter("look", { shader = look, bind = { sky = sky } }))
          g:output("sky.ktx2", sky, { compression = "zstd" })
        end),
        options
      )
      run:render { count = 1 }
      return run:read "out"
    end
    local first = render(to_files { "sky.ktx2" }, function(g)
      return require("weft.fx").environment(g, g:image("sky", { data = kit.noise { 8, 4 } }), { size = 32 }).specular
    end)
    local again = render({}, function(g)
      return g:input("sky", { file = folder:file "sky.ktx2" })
    end)
    assert.is_true(first:at(3, 1) > 0.1)
    assert.is_true(first:bytes() == again:bytes())
  end)

  it(
    "gives the same grade from a LUT that was baked, and warns of a domain that the file cannot hold",
    function()
      local table_text = "LUT_3D_SIZE 2\n0 0 .1\n.2 0 0\n0 .9 0\n1 1 0\n0 .3 1\n1 0 1\n0 1 .5\n.7 .8 .9\n"
      folder:write("look.cube", table_text)
      bake({ "look.dds" }, function(g)
        g:output("look.dds", g:input("lut", { file = folder:file "look.cube" }))
      end)
      local results = {}
      for index, name in ipairs { "look.cube", "look.dds" } do
        local run <close> = weft.run(kit.graph(function(g)
          local lut = g:input("lut", { file = folder:file(name) })
          g:output("out", require("weft.fx").lut(g, g:image("noise", { data = kit.noise { 8, 4 } }), lut))
        end))
        run:step()
        results[index] = run:read("out"):bytes()
      end
      assert.is_true(results[1] == results[2])
      local found = problems("wide.ktx2", function(g)
        g:output(
          "wide.ktx2",
          g:input("lut", { file = folder:write("wide.cube", "DOMAIN_MAX 4 4 4\n" .. table_text) })
        )
      end)
      assert.matches("domain", found[1].message)
    end
  );

  (kit.samples and it or pending)("describes a format as Khronos's own tools do", function()
    local sample = kit.samples .. "/ktx2/arraytex_7_mipmap_reference_u.ktx2"
    bake({ "copy.ktx2" }, function(g)
      g:output("copy.ktx2", g:input("sample", { file = sample }))
    end)
    local theirs, ours = open_ktx2(sample), open_ktx2(folder:file "copy.ktx2")
    assert.equal(theirs.descriptor, ours.descriptor)
    assert.same(theirs.levels, ours.levels)
  end)

  it("refuses what the file cannot be or say, at the output's line", function()
    for _, case in ipairs {
      { "a.dds", "rgba8", { compression = "zstd" }, "bad-value" },
      { "a.ktx2", "rgba8", { quality = 50 }, "bad-value" },
      { "a.ktx2", "rgba8", { bits = 12 }, "bad-value" },
      { "a.ktx2", "r32ui", { space = "srgb" }, "bad-value" },
      { "a.dds", "rgba16", { tags = "pq" }, "unsupported" },
    } do
      local line = kit.here() + 2
      local found = problems(case[1], function(g)
        g:output(case[1], g:image("image", { format = case[2], clear = 0 }), case[3])
      end)
      assert_fields({ code = case[4], severity = "error", line = line }, found[1])
    end
  end)

  describe("to a file of one picture", function()
    local function warnings(name, shape, pick)
      return problems(name, function(g)
        shape.size, shape.clear = { 16, 16 }, 1
        local image = g:image("image", shape)
        g:output(name, pick and pick(image) or image)
      end)
    end

    it("warns once of all that is left out", function()
      for _, case in ipairs {
        { "a.png", { cube = true, mips = "all" }, "4 mips and 5 faces" },
        { "a.exr", { layers = 3 }, "2 layers" },
        { "a.####.jpg", { slices = 2 }, "1 slice" },
        { "a.y4m", { mips = 2 }, "1 mip" },
      } do
        local found = warnings(case[1], case[2])
        assert.same({ 1, "warning", "unsupported" }, { #found, found[1].severity, found[1].code })
        assert.matches(case[3] .. ".*KTX2", found[1].message)
      end
    end)

    it("does not warn of one part, or of the mips that an input was given", function()
      assert.same(
        {},
        warnings("a.png", { cube = true, mips = 2 }, function(image)
          return image:mip(1):layer(2)
        end)
      )
      kit.noise({ 8, 8 }):save(folder:file "plain.png")
      assert.same(
        {},
        problems("a.png", function(g)
          g:output("a.png", g:input("plain", { file = folder:file "plain.png", mips = "all" }))
        end)
      )
    end)

    it("warns of a file's own mips, even if the input asks for them", function()
      bake({ "own.ktx2" }, function(g)
        g:output("own.ktx2", g:image("image", { mips = "all", clear = 1 }))
      end)
      local found = problems("a.png", function(g)
        g:output("a.png", g:input("own", { file = folder:file "own.ktx2", mips = "all" }))
      end)
      assert.matches("3 mips", found[1].message)
    end)
  end)
end)
