-- Streamed textures that repeat, and those that have the blocks and the mips of a DDS.
local containers = require "spec.containers"
local kit = require "spec.kit"
local weft = require "weft"

-- Each pixel looks at a point of its own, and the rows go through the levels of detail in steps of a half.
-- Half of the points lie close to an edge or a corner.
local COMPARE = weft.glsl [[
  #include "weft/streamed.glsl"
  STREAMED(land)
  uniform sampler2D plain;
  vec4 shade(vec2 unused) {
    vec2 uv = fract(vec2(0.7548777, 0.5698403) * float(weft_pixel.y * weft_size.x + weft_pixel.x)) * 4.0 - 1.5;
    float lod = 0.5 * float(weft_pixel.y);
    vec2 near = round(uv) + (uv - round(uv)) * exp2(lod + 1.0) / vec2(textureSize(plain, 0));
    uv = mix(uv, near, notEqual(ivec2(weft_pixel.x) & ivec2(1, 2), ivec2(0)));
    vec4 streamed = land(uv, lod), error = abs(streamed - textureLod(plain, uv, lod));
    return vec4(max(max(error.r, error.g), max(error.b, error.a)), streamed.r, 0, 0);
  }
]]

local FORMATS = {
  bc1 = { dxgi = 71, bytes = 8 },
  bc2 = { dxgi = 74, bytes = 16 },
  bc3srgb = { dxgi = 78, bytes = 16 },
  bc4snorm = { dxgi = 81, bytes = 8 },
  bc5 = { dxgi = 83, bytes = 16 },
  -- Its mode has one pair of ends in the first 65 bits, which are kept below 1.
  bc6h = { dxgi = 95, bytes = 16, is_hdr = true },
  bc7 = { dxgi = 98, bytes = 16 },
  rg8 = { dxgi = 49, bytes = 2, block = 1 },
}

local function random_block(format)
  local low, high = math.random(0), math.random(0)
  if format.is_hdr then
    low, high = low & 0xefbbeefbbeefbbe0 | 3, high & ~1
  end
  return string.pack("<i8i8", low, high):sub(1, format.bytes)
end

-- Rows of blocks, for each mip.
local function random_mips(format, width, height, count)
  local mips, block = {}, format.block or 4
  for mip = 1, count do
    mips[mip] = {}
    for y = 1, -(-math.max(height >> mip - 1, 1) // block) do
      local row = {}
      for x = 1, -(-math.max(width >> mip - 1, 1) // block) do
        row[x] = random_block(format)
      end
      mips[mip][y] = table.concat(row)
    end
  end
  return mips
end

describe("a streamed texture's tiles", function()
  local folder
  setup(function()
    folder = kit.folder()
    math.randomseed(7)
  end)
  teardown(function()
    folder:__close()
  end)

  local function write_dds(name, format, width, height, mips)
    local parts = {}
    for index, rows in ipairs(mips) do
      parts[index] = table.concat(rows)
    end
    local data = table.concat(parts)
    folder:write(
      name,
      containers.dds { dxgi = format.dxgi, width = width, height = height, mips = #mips, data = data }
    )
  end

  local function pack(arguments)
    local status, _, errors = folder:shell("weft pack texture land.pack --tile 16 " .. arguments)
    assert.equal(0, status, errors)
    return errors
  end

  local function header()
    folder:shell "weft pack extract land.pack texture"
    return kit.read(folder:file "texture")
  end

  local function comparing(plain, wrap, input)
    return kit.graph(function(g)
      local image = g:input("plain", { file = folder:file(plain), mips = input and input.mips })
      local bind = {
        land = g:texture("land", { file = folder:file "land.pack", wrap = wrap }),
        plain = image:sampled { wrap = wrap },
      }
      g:output("out", g:filter("compare", { shader = COMPARE, format = "rgba32f", bind = bind }))
    end, { size = { 32, 22 } })
  end

  -- A sampler may round its weights to 8 bits, and its result too.
  local function assert_as_plain(plain, wrap, input)
    local run <close> = weft.run(comparing(plain, wrap, input))
    run:step()
    local found, reds = run:read "out", {}
    kit.assert_image(function(x, y)
      reds[select(2, found:at(x, y))] = true
      return 0
    end, found, 0.025)
    assert.is_not_nil(next(reds, (next(reds))))
  end

  for name, format in pairs(FORMATS) do
    it(("keep the mips and the bytes of %s, and repeat as a plain texture does"):format(name), function()
      -- The second mip has a column of tiles fewer than half the first's, and the last is smaller than a block.
      write_dds("land.dds", format, 513, 139, random_mips(format, 513, 139, 10))
      assert.equal("", pack "land.dds")
      assert_as_plain("land.dds", "repeat")
      assert.equal(name, (select(5, string.unpack("<I4I4I4I4z", header()))))
    end)
  end

  it("wrap each axis in its own way, and as a view of the texture says", function()
    write_dds("land.dds", FORMATS.bc7, 150, 270, random_mips(FORMATS.bc7, 150, 270, 9))
    pack "land.dds"
    assert_as_plain("land.dds", { "mirror", "repeat" })
    assert_as_plain("land.dds", { "repeat", "clamp" })
    local run <close> = weft.run(kit.graph(function(g)
      local land = g:texture("land", { file = folder:file "land.pack" })
      local shader = weft.glsl [[
        #include "weft/streamed.glsl"
        STREAMED(a) STREAMED(b)
        vec4 shade(vec2 uv) { return vec4(distance(a(uv, 0.0), b(uv + 2.0, 0.0)), distance(a(uv + 2.0, 0.0), a(vec2(1), 0.0)), 0, 0); }
      ]]
      g:output(
        "out",
        g:filter("both", { shader = shader, bind = { a = land, b = land:sampled { wrap = "repeat" } } })
      )
    end))
    run:step()
    kit.assert_image(function()
      return 0, 0
    end, run:read "out", 1e-3)
  end)

  it("stop at the last mip of a file that has too few, and still have a stand-in", function()
    local white = { dxgi = 71 }
    write_dds("land.dds", FORMATS.bc1, 1030, 300, random_mips(FORMATS.bc1, 1030, 300, 2))
    assert.matches("warning.*only 2 mips", pack "land.dds")
    assert_as_plain("land.dds", "repeat")

    -- The left half is white, and the right half black.
    local row = ("\255\255\255\255\0\0\0\0"):rep(128) .. ("\0"):rep(8 * 128)
    write_dds("halves.dds", white, 1024, 256, { { row:rep(64) } })
    pack "halves.dds"
    local shader =
      weft.glsl '#include "weft/streamed.glsl"\nSTREAMED(land) vec4 shade(vec2 uv) { return land(uv, 0.0); }'
    local graph = kit.graph(function(g)
      local land = g:texture("land", { file = folder:file "land.pack", tint = true })
      assert.equal(1, land.mips)
      g:output("out", g:filter("look", { shader = shader, bind = { land = land } }))
    end)
    local run <close> = weft.run(graph, { refresh = 240 })
    run:step()
    kit.assert_image(function(x)
      return x < 4 and 1 or 0.5, x < 4 and 0.5 or 0
    end, run:read "out", 1e-3)
  end)

  it("come from a grid of files, as far as their mips meet at whole blocks", function()
    local format, whole = FORMATS.bc5, { {}, {}, {} }
    for index = 0, 5 do
      local mips = random_mips(format, 80, 48, 7)
      write_dds(("piece%d.dds"):format(index), format, 80, 48, mips)
      for mip, rows in ipairs(whole) do
        for y, row in ipairs(mips[mip]) do
          local at = index // 3 * #mips[mip] + y
          rows[at] = (rows[at] or "") .. row
        end
      end
    end
    write_dds("whole.dds", format, 240, 96, whole)
    pack "'piece#.dds' --grid 3x2"
    assert_as_plain("whole.dds", "repeat")
    write_dds("odd.dds", format, 6, 4, random_mips(format, 6, 4, 1))
    assert.matches("whole blocks", select(3, folder:shell "weft pack texture odd.pack odd.dds --grid 2x1"))
  end)

  it("repeat as a plain texture does where Weft has made the mips", function()
    kit.noise({ 128, 64 }):save(folder:file "noise.exr")
    pack "noise.exr"
    assert_as_plain("noise.exr", "repeat", { mips = "all" })
  end)

  it("of release 0.1.0 repeat with no seam at any level, though the size is odd there", function()
    local shader = weft.glsl [[
      #include "weft/streamed.glsl"
      STREAMED(land)
      vec4 shade(vec2 uv) {
        float lod = float(weft_pixel.y);
        vec4 across = land(vec2(-1e-5, uv.x), lod) - land(vec2(1e-5, uv.x), lod);
        vec4 down = land(vec2(uv.x, 3.0 - 1e-5), lod) - land(vec2(uv.x, 1e-5), lod);
        return vec4(length(across) + length(down), land(vec2(0.0, 0.5), lod).r, land(vec2(-1.5, 0.5), lod).r, 0);
      }
    ]]
    local run <close> = weft.run(kit.graph(function(g)
      local land = g:texture("land", {
        file = require("lfs").currentdir() .. "/spec/data/release-0.1.0/packs/texture.pack",
        wrap = "repeat",
      })
      g:output("out", g:filter("look", { shader = shader, format = "rgba32f", bind = { land = land } }))
    end, { size = { 4, 8 } }))
    run:step()
    local found = run:read "out"
    kit.assert_image(function()
      return 0
    end, found, 0.005)
    -- Red goes from 0 to 198 of 255 across the picture, so it is 99 in the middle and where the ends meet.
    for lod = 0, 3 do
      kit.assert_pixel({ 0, 99 / 255, 99 / 255 }, found, 0, lod, lod < 3 and 0.005 or 0.15)
    end
  end)
end)
