-- The compressed and the signed formats, on the GPU and on the host.
local containers = require "spec.containers"
local kit = require "spec.kit"
local lfs = require "lfs"
local weft = require "weft"

local dds, bc1 = containers.dds, containers.bc1
local with_bc = kit.needing "textureCompressionBC"

local RED, GREEN, BLUE = bc1(31, 0, 0), bc1(0, 63, 0), bc1(0, 0, 31)

local folder

lazy_setup(function()
  folder = kit.folder()
end)

lazy_teardown(function()
  local _ <close> = folder
end)

local FETCH = weft.glsl [[
  uniform sampler2DArray source;
  buffer Texels { vec4 values[]; } texels;
  uniform ivec2 extent;
  void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    texels.values[(at.z * extent.y + at.y) * extent.x + at.x] = texelFetch(source, at, 0);
  }
]]

-- What a shader sees in each texel of one mip, as an output of floats.
local function output_sampled(g, name, view)
  local width, height = view.size.width, view.size.height
  local texels = g:buffer(name, { bytes = 16 * width * height * view.layers, clear = 0 })
  g:compute(name, {
    shader = FETCH,
    threads = { width, height, view.layers },
    bind = { source = view, texels = texels, extent = { width, height } },
  })
  g:output(name, texels)
end

describe("a compressed image", function()
  -- Vulkan leaves the older formats' blends to the device. Direct3D allows them 3% of a block's range, which
  -- is 2 in a signed format.
  local TOLERANCES = {
    bc1 = 0.04,
    bc1opaque = 0.04,
    bc2 = 0.04,
    bc3 = 0.04,
    bc4 = 0.031,
    bc4snorm = 0.061,
    bc5 = 0.031,
    bc5snorm = 0.061,
    bc6h = 1e-3,
    bc6hs = 1e-3,
    bc7 = 1e-4,
    bc7srgb = 4e-3,
  }

  -- Noise would seldom reach the later modes of BC7, which start with many zeros.
  local function blocks_of(format, blocks)
    local bytes, index = format:find "^bc[14]" and 8 or 16, 0
    return (
      containers.noise(blocks * bytes):gsub("(.)(" .. ("."):rep(bytes - 1) .. ")", function(first, rest)
        index = index + 1
        return format:find "^bc7" and string.char((first:byte() | 1) << index % 8 & 255) .. rest or nil
      end)
    )
  end

  with_bc("reads on the host as the device's sampler reads it, in every mode of every format", function()
    local width, height = 126, 62
    local run <close> = weft.run(kit.graph(function(g)
      for format in pairs(TOLERANCES) do
        local image =
          g:image(format, { size = { width, height }, format = format, data = blocks_of(format, 512) })
        g:output(format, image)
        output_sampled(g, format .. " sampled", image)
      end
    end))
    run:step()
    for format, tolerance in pairs(TOLERANCES) do
      local pixels, sampled, worst = run:read(format), run:read(format .. " sampled"), 0
      assert.is_true(pixels:bytes() == blocks_of(format, 512), format)
      for index = 0, width * height - 1 do
        local own, seen =
          { pixels:at(index % width, index // width) }, { string.unpack("ffff", sampled, 16 * index + 1) }
        for channel = 1, 4 do
          worst =
            math.max(worst, math.abs(own[channel] - seen[channel]) / math.max(math.abs(seen[channel]), 1))
        end
      end
      assert.near(0, worst, tolerance, format)
    end
  end)

  with_bc("takes all its mips as data, and holds zeros where it is given none", function()
    local run <close> = weft.run(kit.graph(function(g)
      local shape = { size = { 5, 3 }, format = "bc1", mips = "all", data = RED .. RED .. GREEN .. BLUE }
      output_sampled(g, "given", g:image("whole", shape):mip(2))
      shape.data = RED .. RED
      g:output("missing", g:image("first", shape):mip(1))
    end))
    run:step()
    assert.equal(string.pack("ffff", 0, 0, 1, 1), run:read "given")
    assert.equal(("\0"):rep(8), run:read("missing"):bytes())
  end)

  with_bc("is copied as blocks, down to its smallest mip, and converted by a blit", function()
    local function build(g)
      local from = g:image("from", { size = { 8, 4 }, format = "bc1", mips = 4, data = RED:rep(4) .. GREEN })
      local to = g:image("to", { size = { 2, 2 }, format = "bc1", mips = 2 })
      g:blit("copy", { from = from:mip(3), to = to:mip(1) })
      g:output("out", g:blit("convert", { from = to:mip(1), to = g:image "plain" }))
    end
    kit.assert_pixel({ 0, 1, 0, 1 }, kit.result(build), 0, 0, 1e-6)
  end)

  with_bc("takes loads of regions that lie on its blocks, and of no others", function()
    local path = folder:write("block.bin", BLUE)
    local run <close> = weft.run(kit.graph(function(g)
      g:output("out", g:load("land", { to = g:image("atlas", { size = { 6, 6 }, format = "bc1" }) }))
    end))
    run:step()
    local queue = run:queue()
    local askew = { file = path, pass = "land", region = { x = 2, y = 0, width = 4, height = 4 } }
    assert.equal("bad-value", kit.problem(queue.load, queue, askew).code)
    queue:load({ file = path, pass = "land", region = { x = 4, y = 4 } }):wait()
    run:step()
    kit.assert_image(function(x, y)
      return 0, 0, x >= 4 and y >= 4 and 1 or 0
    end, run:read "out")
  end)

  it("is refused by a check wherever a pass would compute its texels", function()
    local STORE = weft.glsl "writeonly uniform image2D to; void main() { imageStore(to, ivec2(0), vec4(1)); }"
    local path =
      folder:write("written.dds", dds { fourcc = "DXT1", width = 2, height = 2, mips = 2, data = RED .. RED })
    for index, write in ipairs {
      function(g, image)
        g:filter("write", { shader = kit.solid, to = image })
      end,
      function(g, image)
        g:compute("write", { shader = STORE, threads = 1, bind = { to = image } })
      end,
      function(g, image)
        g:blit("write", { from = g:image("plain", { clear = 1 }), to = image })
      end,
      function(g, image)
        g:blit("write", { mips = image })
      end,
    } do
      local problem = weft.check(kit.graph(function(g)
        local image = g:input("wall", { file = path })
        write(g, image)
        g:output("out", image)
      end))[1]
      assert.same(
        { "type-mismatch", debug.getinfo(write, "S").linedefined + 1 },
        { problem.code, problem.line },
        index
      )
      assert.matches('"wall".*rgba16f', problem.message)
    end
  end)

  it("is refused with a clear value, or with pixels that are not blocks", function()
    for _, options in ipairs { { clear = 0 }, { data = kit.noise({ 8, 4 }, 1) }, { data = RED } } do
      options.format = "bc1"
      local problem = weft.check(kit.graph(function(g)
        g:output("out", g:image("image", options))
      end))[1]
      assert.equal("bad-value", problem.code)
    end
  end)

  local shim = (os.getenv "WEFT_BUILD" or lfs.currentdir() .. "/build") .. "/lib/fault_shim.so"
  local with_shim = lfs.attributes(shim) and it or pending

  with_shim("is a listed need, which a device that lacks it refuses by name", function()
    folder:write("wall.dds", dds { fourcc = "DXT1", width = 4, height = 4, data = RED })
    folder:write(
      "needy.lua",
      'return require("weft").graph { build = function(g)\n g:output("out", g:input("wall", { file = "wall.dds" })) end }'
    )
    assert.matches("textureCompressionBC", (select(2, folder:shell "weft check needy.lua --json")))
    local command = 'WEFT_FAULT=textureCompressionBC LD_PRELOAD="$LD_PRELOAD %s" weft run needy.lua'
    local status, _, errors = folder:shell(command:format(shim))
    assert.is_true(status ~= 0)
    assert.matches("needy.lua:2: error%[unsupported%].*bc1srgb.*textureCompressionBC", errors)
  end)
end)

describe("a signed format", function()
  it("holds values from -1 to 1, through filters, blits and mips", function()
    local pixels = kit.result(function(g)
      local value = { -64 / 127, -3, 3, 0 }
      local narrow =
        g:filter("narrow", { shader = kit.solid, bind = { value = value }, format = "rgba8snorm" })
      local wide =
        g:blit("widen", { from = narrow, to = g:image("wide", { format = "rgba16snorm", mips = 2 }) })
      g:blit("mips", { mips = wide })
      g:output("out", wide:mip(1))
    end)
    kit.assert_pixel({ -64 / 127, -1, 1, 0 }, pixels, 0, 0, 1e-3)
    assert.equal(string.pack("i2i2", -32767, 32767), pixels:bytes():sub(3, 6))
  end)
end)
