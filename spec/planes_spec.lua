-- The shaders between a video's planes and light, on noise, against the standards' formulas.
local core = require "weft.core"
local kit = require "spec.kit"
local planes = require "weft.media.video"
local weft = require "weft"

-- Odd, and more than one thread's share of any plane. At this size a video has BT.601's matrix.
local WIDTH, HEIGHT = 37, 11
local BT601, BT709 = { red = 0.299, blue = 0.114 }, { red = 0.2126, blue = 0.0722 }

local with_ffmpeg = kit.shell "ffmpeg -version" == 0 and it or pending

local function rendered(declare)
  return kit.result(function(g)
    g:output("out", declare(g))
  end)
end

---`shift` is that of chroma, across and down.
local function plane_size(format, component)
  local shift = (component == 2 or component == 3) and format.shift or { 0, 0 }
  return (WIDTH - 1 >> shift[1]) + 1, (HEIGHT - 1 >> shift[2]) + 1
end

---By component, row and column, the last two from 0.
local function fill_planes(format, sample)
  local frame = {}
  for component = 1, format.alpha and 4 or 3 do
    local across, down = plane_size(format, component)
    frame[component] = {}
    for y = 0, down - 1 do
      frame[component][y] = {}
      for x = 0, across - 1 do
        frame[component][y][x] = sample(component, x, y)
      end
    end
  end
  return frame
end

local function noisy_planes(format)
  math.randomseed(format.depth)
  return fill_planes(format, function()
    return math.random(0, (1 << format.depth) - 1)
  end)
end

local function code_of(format)
  return format.depth > 8 and "<I2" or "B"
end

local function planar_bytes(format, frame)
  local bytes = {}
  fill_planes(format, function(component, x, y)
    bytes[#bytes + 1] = code_of(format):pack(frame[component][y][x])
  end)
  return table.concat(bytes)
end

local function clamp(value, low, high)
  return math.max(low, math.min(value, high))
end

local function write_y4m(folder, format, frame)
  local header = ("YUV4MPEG2 W%d H%d F25:1 C%s\nFRAME\n"):format(WIDTH, HEIGHT, format.name)
  return folder:write("in.y4m", header .. planar_bytes(format, frame))
end

describe("a decoded frame", function()
  local function interpolated(format, plane, x, y)
    local across, down = plane_size(format, 2)
    local u, v = (x - format.site[1]) / (1 << format.shift[1]), (y - format.site[2]) / (1 << format.shift[2])
    local sum = 0
    for row = math.floor(v), math.floor(v) + 1 do
      for column = math.floor(u), math.floor(u) + 1 do
        local weight = (1 - math.abs(u - column)) * (1 - math.abs(v - row))
        sum = sum + weight * plane[clamp(row, 0, down - 1)][clamp(column, 0, across - 1)]
      end
    end
    return sum
  end

  local function light_at(format, frame, x, y)
    local unit = 1 << format.depth - 8
    local luma = (frame[1][y][x] / unit - 16) / 219
    local blue = luma + 2 * (1 - BT601.blue) * (interpolated(format, frame[2], x, y) / unit - 128) / 224
    local red = luma + 2 * (1 - BT601.red) * (interpolated(format, frame[3], x, y) / unit - 128) / 224
    local green = (luma - BT601.red * red - BT601.blue * blue) / (1 - BT601.red - BT601.blue)
    local light = { red, green, blue, format.alpha and frame[4][y][x] / ((1 << format.depth) - 1) or 1 }
    for channel = 1, 3 do
      light[channel] = (light[channel] < 0 and -1 or 1) * math.abs(light[channel]) ^ 2.4
    end
    return light
  end

  -- A half float has 11 bits, and a store may cut off the rest.
  local function assert_decoded(format, frame, pixels)
    local share = format.depth > 10 and 2e-5 or 2 ^ -10 + 2e-5
    for y = 0, HEIGHT - 1 do
      for x = 0, WIDTH - 1 do
        local got = { pixels:at(x, y) }
        for channel, light in ipairs(light_at(format, frame, x, y)) do
          assert.near(light, got[channel], share * math.abs(light) + 2e-7)
        end
      end
    end
  end

  local function read(path)
    return rendered(function(g)
      return g:input("clip", { file = path })
    end)
  end

  for _, format in ipairs {
    { name = "420mpeg2", depth = 8, shift = { 1, 1 }, site = { 0, 0.5 } },
    { name = "420jpeg", depth = 8, shift = { 1, 1 }, site = { 0.5, 0.5 } },
    { name = "422p10", depth = 10, shift = { 1, 0 }, site = { 0, 0 } },
    { name = "420p16", depth = 16, shift = { 1, 1 }, site = { 0, 0.5 } },
    { name = "444alpha", depth = 8, shift = { 0, 0 }, site = { 0, 0 }, alpha = true },
  } do
    it("is the light of its samples: " .. format.name, function()
      local folder <close> = kit.folder()
      local frame = noisy_planes(format)
      assert_decoded(format, frame, read(write_y4m(folder, format, frame)))
    end)
  end

  for _, format in ipairs {
    { name = "yuv410p", depth = 8, shift = { 2, 2 }, site = { 0, 1.5 } },
    { name = "yuv440p", depth = 8, shift = { 0, 1 }, site = { 0, 0.5 } },
    { name = "yuva420p10le", depth = 10, shift = { 1, 1 }, site = { 0, 0.5 }, alpha = true },
  } do
    with_ffmpeg("is the light of its samples: " .. format.name, function()
      local folder <close> = kit.folder()
      local frame = noisy_planes(format)
      folder:write("raw", planar_bytes(format, frame))
      local command = "ffmpeg -v error -f rawvideo -pix_fmt %s -s %dx%d -i raw -c:v ffv1 in.mkv"
      assert.equal(0, (folder:shell(command:format(format.name, WIDTH, HEIGHT))))
      assert_decoded(format, frame, read(folder:file "in.mkv"))
    end)
  end

  ---A frame with its header, and other bits wherever no sample lies.
  local function laid_out(format, frame, parts)
    local code, slots, header = code_of(format), {}, ""
    for slot = 1, 4096 do
      slots[slot] = code:pack(math.random(0, 255))
    end
    fill_planes(format, function(component, x, y)
      local offset, stride, step, shift = table.unpack(parts[component])
      local slot = (offset - 64 + y * stride + x * step) // code:packsize() + 1
      slots[slot] = code:pack(frame[component][y][x] << shift)
    end)
    for component = 1, 4 do
      header = header .. ("<I4I4I4I4"):pack(table.unpack(parts[component] or { 0, 0, 0, 0 }))
    end
    return header .. table.concat(slots)
  end

  ---No file makes a decoder choose these layouts, so the input's passes are declared here.
  local function decode(info, bytes)
    return rendered(function(g)
      local frame, defines = g:buffer("frame", { data = bytes }), planes.defines(info, "")
      local across, down = planes.chroma_size(info)
      local gathered = g:image("pairs", { size = { across, down }, format = "rgba16ui" })
      defines.RUN = 4
      g:compute("chroma", {
        shader = planes.SHADERS .. "chroma.glsl",
        defines = defines,
        bind = { frame = frame, pairs = gathered },
        threads = { (across + 3) // 4, down },
      })
      return g:filter("decode", {
        shader = planes.SHADERS .. "decode.glsl",
        defines = defines,
        bind = { frame = frame, pairs = gathered },
        size = { WIDTH, HEIGHT },
        format = info.depth > 8 and "rgba32f" or "rgba16f",
      })
    end)
  end

  for _, format in ipairs {
    {
      name = "420mpeg2",
      depth = 8,
      shift = { 1, 1 },
      layouts = {
        nv12 = { { 64, 64, 1, 0 }, { 1088, 64, 2, 0 }, { 1089, 64, 2, 0 } },
        nv21 = { { 64, 38, 1, 0 }, { 483, 38, 2, 0 }, { 482, 38, 2, 0 } },
        cropped = { { 131, 45, 1, 0 }, { 2001, 23, 1, 0 }, { 1002, 21, 1, 0 } },
      },
    },
    {
      name = "420p10",
      depth = 10,
      shift = { 1, 1 },
      layouts = {
        p010 = { { 64, 128, 2, 6 }, { 2112, 128, 4, 6 }, { 2114, 128, 4, 6 } },
        cropped = { { 134, 90, 2, 0 }, { 4002, 46, 2, 0 }, { 2004, 42, 2, 0 } },
      },
    },
  } do
    it("is the same in any layout that its header gives: " .. format.name, function()
      local folder <close> = kit.folder()
      local frame = noisy_planes(format)
      local path = write_y4m(folder, format, frame)
      local planar = rendered(function(g)
        return g:input("clip", { file = path, space = "raw" })
      end)
      for name, parts in pairs(format.layouts) do
        local pixels = decode(core.open_video(path):facts(), laid_out(format, frame, parts))
        assert.is_true(planar:bytes() == pixels:bytes(), name)
      end
    end)
  end

  it("fuses with the filter that reads it, and no bit changes", function()
    local folder <close> = kit.folder()
    local format = { name = "420p10", depth = 10, shift = { 1, 1 } }
    local path = write_y4m(folder, format, noisy_planes(format))
    for _, space in ipairs { "rec709", "hlg" } do
      local graph = kit.graph(function(g)
        local clip = g:input("clip", { file = path, space = space })
        local shader =
          weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return 0.3 * texture(s, uv) + uv.x; }"
        g:output("out", g:filter("gain", { shader = shader, bind = { s = clip }, size = clip.size }))
      end)
      assert.same({ "@decode:clip" }, kit.named(weft.plan(graph).passes, "gain").fuses)
      local fused <close> = weft.run(graph)
      local serial <close> = weft.run(graph, { serial = true })
      fused:step()
      serial:step()
      assert.is_true(fused:read("out"):bytes() == serial:read("out"):bytes())
    end
  end)
end)

describe("an encoded frame", function()
  -- Light from below black to above white, with a NaN and an infinity.
  local LIGHT = weft.glsl [[
    uniform sampler2D noise;
    vec4 shade(vec2 uv) {
      if (weft_pixel.y == 3 && weft_pixel.x < 2)
        return uintBitsToFloat(uvec4(0x7f800000 + weft_pixel.x * 0x400000));
      return 1.2 * texture(noise, uv) - 0.1;
    }
  ]]

  local function signal_at(pixels, x, y, matrix)
    local c = { pixels:at(clamp(x, 0, WIDTH - 1), clamp(y, 0, HEIGHT - 1)) }
    for channel, light in ipairs(c) do
      c[channel] = light > 0 and math.min(light, 1) ^ (channel < 4 and 1 / 2.4 or 1) or 0
    end
    local luma = matrix.red * c[1] + (1 - matrix.red - matrix.blue) * c[2] + matrix.blue * c[3]
    local blue, red = (c[3] - luma) / (1 - matrix.blue), (c[1] - luma) / (1 - matrix.red)
    return { 16 + 219 * luma, 128 + 112 * blue, 128 + 112 * red, c[4] }
  end

  -- Chroma is a triangle's average across, centred on its first pixel, and a box's down.
  local function code_at(format, pixels, component, x, y)
    if component == 4 then
      return signal_at(pixels, x, y, format.matrix)[4] * ((1 << format.depth) - 1)
    end
    local shift = component == 1 and { 0, 0 } or format.shift
    local across, down, sum = 1 << shift[1], 1 << shift[2], 0
    for row = 0, down - 1 do
      for column = 1 - across, across - 1 do
        local signal = signal_at(pixels, x * across + column, y * down + row, format.matrix)
        sum = sum + (across - math.abs(column)) * signal[component]
      end
    end
    return sum / (across * across * down) * (1 << format.depth - 8)
  end

  ---Returns the light that it wrote.
  local function write(path, image_format, options)
    local graph = kit.graph(function(g)
      local bind = { noise = g:input "noise" }
      local desc =
        { shader = LIGHT, bind = bind, size = { WIDTH, HEIGHT }, format = image_format or "rgba16f" }
      g:output("out", g:filter("light", desc), options)
    end)
    local inputs = { noise = kit.noise { WIDTH, HEIGHT } }
    local run <close> = weft.run(graph, { inputs = inputs, outputs = { out = path } })
    run:render()
    return run:read "out"
  end

  local function assert_encoded(format, pixels, bytes)
    local next_byte = 1
    fill_planes(format, function(component, x, y)
      local code
      code, next_byte = code_of(format):unpack(bytes, next_byte)
      assert.near(code_at(format, pixels, component, x, y), code, 0.5 + 3e-6 * (1 << format.depth))
    end)
    assert.equal(#bytes + 1, next_byte)
  end

  for _, format in ipairs {
    { name = "yuv420p", depth = 8, shift = { 1, 1 }, matrix = BT601 },
    { name = "yuv422p10le", depth = 10, shift = { 1, 0 }, matrix = BT601 },
    { name = "yuv444p16le", depth = 16, shift = { 0, 0 }, matrix = BT601, image = "rgba32f" },
  } do
    it("has the nearest codes to its light: Y4M of " .. format.name, function()
      local folder <close> = kit.folder()
      local pixels = write(folder:file "out.y4m", format.image, { pixel_format = format.name })
      assert_encoded(format, pixels, kit.read(folder:file "out.y4m"):match "FRAME\n(.*)$")
    end)
  end

  for _, format in ipairs {
    { name = "nv21", planar = "yuv420p", depth = 8, shift = { 1, 1 }, matrix = BT709 },
    { name = "p016le", planar = "yuv420p16le", depth = 16, shift = { 1, 1 }, matrix = BT709 },
    { name = "p010le", planar = "yuv420p10le", depth = 10, shift = { 1, 1 }, matrix = BT709 },
    { name = "yuv410p", depth = 8, shift = { 2, 2 }, matrix = BT709 },
    { name = "yuva420p", depth = 8, shift = { 1, 1 }, matrix = BT709, alpha = true },
  } do
    with_ffmpeg("has the nearest codes to its light: " .. format.name, function()
      local folder <close> = kit.folder()
      local pixels = write(folder:file "out.nut", nil, { codec = "rawvideo", pixel_format = format.name })
      local command = "ffmpeg -v error -i out.nut -c copy -f rawvideo - | \z
        ffmpeg -v error -f rawvideo -pix_fmt %s -s %dx%d -i - -sws_flags neighbor -pix_fmt %s -f rawvideo raw"
      assert.equal(
        0,
        (folder:shell(command:format(format.name, WIDTH, HEIGHT, format.planar or format.name)))
      )
      assert_encoded(format, pixels, kit.read(folder:file "raw"))
    end)
  end

  it("is made from an image that only a sampler can read", function()
    local folder <close> = kit.folder()
    local graph = kit.graph(function(g)
      local bind = { value = { 0, 0, 1, 1 } }
      g:output("out", g:filter("blue", { shader = kit.solid, bind = bind, format = "srgba8" }))
    end)
    local run <close> = weft.run(graph, { outputs = { out = folder:file "out.y4m" } })
    run:render()
    assert.near(16 + 219 * BT601.blue, kit.read(folder:file "out.y4m"):match("FRAME\n(.)"):byte(), 0.5)
  end)
end)

describe("the power 2.4", function()
  local color = require "weft.media.color"

  -- 4,096 values with signs, from 1e-12 to 1e12; then 0, 1 and infinity.
  local SWEEP = [[
    vec4 shade(vec2 uv) {
      int index = weft_pixel.x;
      float value = exp2(float(index) * 80.0 / 4096.0 - 40.0) * float(1 - 2 * (index & 1));
      vec4 c = vec4(index < 4096 ? value : index < 4098 ? float(index - 4096) : uintBitsToFloat(0x7f800000u));
      %s
      return c;
    }
  ]]

  for way, case in pairs {
    decoder = { power = 2.4, share = 1e-5 },
    encoder = { power = 1 / 2.4, share = 4e-6 },
  } do
    it(
      ("is within %g in the %s, and keeps signs, black, white and infinity"):format(case.share, way),
      function()
        local pixels = rendered(function(g)
          local shader = weft.glsl(SWEEP:format(color[way](color.spaces.rec709)))
          return g:filter("sweep", { shader = shader, size = { 4099, 1 }, format = "rgba32f" })
        end)
        for x = 0, 4095 do
          local got, _, _, given = pixels:at(x, 0)
          assert.near(given < 0 and -1 or 1, got / math.abs(given) ^ case.power, case.share)
        end
        assert.same({ 0, 1, math.huge }, { pixels:at(4096, 0), pixels:at(4097, 0), (pixels:at(4098, 0)) })
      end
    )
  end
end)
