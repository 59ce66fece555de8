-- Videos that are written: their codes, tags, metadata and sound, as FFmpeg's own programs read them.
local fx = require "weft.fx"
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local it = kit.shell "command -v ffmpeg && command -v ffprobe" == 0 and it or pending

local HDR = "-colorspace bt2020nc -color_trc smpte2084 -color_primaries bt2020"

local folder

local function sh(command, ...)
  local status, output, errors = folder:shell(command:format(...))
  assert.equal(0, status, command .. errors)
  return output
end

local function ffmpeg(arguments, ...)
  return sh("ffmpeg -nostdin -v error -y " .. arguments, ...)
end

local function probe(name, more)
  return json.decode(sh("ffprobe -v error -show_streams -show_format %s -of json %s", more or "", name))
end

local function noise(count, sample, most)
  local samples = {}
  for index = 1, count do
    samples[index] = sample:pack(math.random(0, most))
  end
  return table.concat(samples)
end

---Sends a clip to each of `outputs`, which has options by file name, and returns the run's warnings.
local function write(clip, outputs, how)
  how = how or {}
  local files = {}
  for name in pairs(outputs) do
    files[name] = folder:file(name)
  end
  local graph = kit.graph(function(g)
    local image = g:input("clip", { file = folder:file(clip), space = how.space })
    if how.filtered then
      image = g:filter("copy", { shader = kit.copy, bind = { source = image }, size = image.size })
    end
    image = how.effect and how.effect(g, image) or image
    for name, options in pairs(outputs) do
      g:output(name, image, options)
    end
  end)
  graph.format = how.format
  local run <close> =
    weft.run(graph, { outputs = files, video = how.video, strict = how.strict, size = how.size })
  run:render(how.range)
  return run:warnings()
end

local function code_of(...)
  return kit.problem(write, ...).code
end

---A Y4M clip of grey frames.
local function grey(name, size, rate, count)
  local frame = "FRAME\n" .. ("\128"):rep(size[1] * size[2] * 3 // 2)
  folder:write(name, ("YUV4MPEG2 W%d H%d F%s C420mpeg2\n"):format(size[1], size[2], rate) .. frame:rep(count))
end

before_each(function()
  folder = kit.folder()
  math.randomseed(1)
end)

after_each(function()
  folder:__close()
end)

describe("a straight pass", function()
  it("through a lossless codec changes no code, and keeps the tags and the range", function()
    local planes = noise(18 * 10 * 3 // 2, "<I2", 1023)
    folder:write("raw", planes)
    ffmpeg("-f rawvideo -pix_fmt yuv420p10le -s 18x10 -color_range pc %s -i raw -c:v ffv1 in.mkv", HDR)
    write(
      "in.mkv",
      { ["a.mkv"] = { codec = "ffv1" }, ["b.mp4"] = { codec = "h264", encoder = "qp=0" }, ["c.y4m"] = {} }
    )
    for _, name in ipairs { "a.mkv", "b.mp4" } do
      local stream = probe(name).streams[1]
      assert.same({ "yuv420p10le", "pc", "bt2020nc", "smpte2084", "bt2020" }, {
        stream.pix_fmt,
        stream.color_range,
        stream.color_space,
        stream.color_transfer,
        stream.color_primaries,
      })
      assert.is_true(planes == ffmpeg("-i %s -f rawvideo -", name), name)
    end
    local header, frame = kit.read(folder:file "c.y4m"):match "^(.-)\nFRAME\n(.*)$"
    assert.matches("C420p10 XCOLORRANGE=FULL", header)
    assert.is_true(planes == frame)
  end)

  it("of a picture through an RGB codec changes no value, nor its alpha", function()
    local pixels = noise(7 * 5 * 4, "B", 255)
    folder:write("raw", pixels)
    ffmpeg "-f rawvideo -pix_fmt rgba -s 7x5 -i raw in.png"
    local outputs = {
      ["a.mkv"] = { codec = "ffv1" },
      ["b.mov"] = { codec = "qtrle" },
      ["c.mov"] = { codec = "png" },
      ["d.avi"] = { codec = "utvideo" },
    }
    write("in.png", outputs)
    for name in pairs(outputs) do
      assert.is_true(pixels == ffmpeg("-i %s -pix_fmt rgba -f rawvideo -", name), name)
    end
  end)

  it("keeps super-whites and colours outside the gamut through a filter", function()
    local frame = string.char(250, 5, 200, 60, 128, 128, 128, 30, 128, 128, 220, 128)
    folder:write("in.y4m", "YUV4MPEG2 W4 H1 F25:1 C444\nFRAME\n" .. frame)
    write("in.y4m", { ["out.y4m"] = { pixel_format = "yuv444p" } }, { filtered = true })
    assert.same({ frame:byte(1, -1) }, { kit.read(folder:file "out.y4m"):byte(-12, -1) })
  end)

  it("gives back every code of 10 bits through filters, raw or as light in rgba32f", function()
    local codes = {}
    for index = 0, 3 * 1024 - 1 do
      codes[index + 1] = ("<I2"):pack(index < 1024 and index or math.random(400, 620))
    end
    local planes = table.concat(codes)
    folder:write("in.y4m", "YUV4MPEG2 W32 H32 F25:1 C444p10\nFRAME\n" .. planes)
    local function again(g, image)
      return g:filter("again", { shader = kit.copy, bind = { source = image }, size = image.size })
    end
    write("in.y4m", { ["a.y4m"] = { space = "raw" } }, { space = "raw", filtered = true, effect = again })
    assert.is_true(planes == kit.read(folder:file "a.y4m"):sub(-#planes))
    write("in.y4m", { ["b.y4m"] = { pixel_format = "yuv444p10le" } }, { format = "rgba32f", filtered = true })
    -- A lossy path keeps off the four lowest codes and the four highest, which SDI reserves.
    assert.is_true(planes:sub(9, 2040) == kit.read(folder:file "b.y4m"):sub(-#planes):sub(9, 2040))
  end)
end)

describe("HDR footage", function()
  -- Code 721 is 1,000 nits in PQ.
  before_each(function()
    folder:write("raw", ("<I2"):pack(721):rep(64 * 64) .. ("<I2"):pack(512):rep(64 * 32))
    ffmpeg("-f rawvideo -pix_fmt yuv420p10le -s 64x64 %s -i raw -c:v ffv1 in.mkv", HDR)
  end)

  local function expect_bright(name)
    assert.equal("smpte2084", probe(name).streams[1].color_transfer, name)
    assert.near(721, ("<I2"):unpack(ffmpeg("-i %s -f rawvideo -", name)), 1, name)
  end

  it("stays so on its way straight to another size, or to a still and back", function()
    assert.same({}, write("in.mkv", { ["a.mov"] = { codec = "prores" } }, { size = { 32, 32 } }))
    expect_bright "a.mov"
    assert.same({}, write("in.mkv", { ["b.png"] = {} }))
    assert.matches("cICP\9\16\0\1", kit.read(folder:file "b.png"), 1, true)
    assert.same({}, write("b.png", { ["c.mov"] = { codec = "prores" } }))
    expect_bright "c.mov"
  end)

  it("is not clipped in silence, unless it is tone-mapped or the output names its space", function()
    for _, case in ipairs { { "a.jpg" }, { "a.gif" }, { "a.avi" }, { "a.y4m", true }, { "a.png", true } } do
      local warnings = write("in.mkv", { [case[1]] = {} }, { filtered = case[2] })
      assert.matches("fx.tonemap", warnings[1].message, 1, true)
    end
    assert.same({}, write("in.mkv", { ["b.y4m"] = {}, ["b.png"] = {} }, { effect = fx.tonemap }))
    local chosen = { ["c.y4m"] = { space = "rec709" }, ["d.y4m"] = { space = "pq" }, ["c.hdr"] = {} }
    assert.same({}, write("in.mkv", chosen, { filtered = true }))
  end)
end)

describe("a video's colour", function()
  it("is tagged with no conversion, in full range if that is asked for", function()
    folder:write("raw", string.char(51, 102, 204))
    ffmpeg "-f rawvideo -pix_fmt rgb24 -s 1x1 -i raw in.png"
    write("in.png", { ["a.mkv"] = { codec = "ffv1", tags = "pq", range = "full" } }, { space = "raw" })
    local stream = probe("a.mkv").streams[1]
    assert.same(
      { "pc", "bt2020nc", "smpte2084" },
      { stream.color_range, stream.color_space, stream.color_transfer }
    )
    assert.is_nil(stream.side_data_list)
    local luma = 0.2627 * 0.2 + 0.678 * 0.4 + 0.0593 * 0.8
    local y, blue, red = ("<I2I2I2"):unpack(ffmpeg "-i a.mkv -f rawvideo -")
    assert.near(1023 * luma, y, 0.6)
    assert.near(512 + 1023 * (0.8 - luma) / 1.8814, blue, 0.6)
    assert.near(512 + 1023 * (0.2 - luma) / 1.4746, red, 0.6)
  end)

  it("gives each field its own chroma", function()
    local rows = ("\64"):rep(4) .. ("\192"):rep(4)
    local frame = ("\128"):rep(24) .. rows:rep(3) .. ("\128"):rep(24)
    folder:write("in.y4m", "YUV4MPEG2 W4 H6 F25:1 C444\nFRAME\n" .. frame)
    local metadata = { field_order = "bottom", pixel_aspect = 40 / 33 }
    write("in.y4m", { ["out.y4m"] = { pixel_format = "yuv420p", metadata = metadata } })
    local header, planes = kit.read(folder:file "out.y4m"):match "^(.-)\nFRAME\n(.*)$"
    assert.matches(" Ib A40:33 ", header)
    assert.equal(("\128"):rep(24) .. "\64\64\192\192\64\64" .. ("\128"):rep(6), planes)
  end)
end)

describe("a codec", function()
  it("gets the pixel format of its profile", function()
    grey("in.y4m", { 256, 128 }, "25:1", 1)
    local outputs, formats = {}, {}
    for name, case in pairs {
      ["a.mov"] = { "prores", "LT", "yuv422p10le" },
      ["b.mov"] = { "dnxhr", "dnxhr_444", "yuv444p10le" },
      ["c.mp4"] = { "h264", "high422", "yuv422p" },
      ["d.webm"] = { "vp9", "2", "yuv420p10le" },
    } do
      outputs[name], formats[name] = { codec = case[1], encoder = "profile=" .. case[2] }, case[3]
    end
    write("in.y4m", outputs)
    for name, format in pairs(formats) do
      assert.equal(format, probe(name).streams[1].pix_fmt)
    end
  end)

  it("keeps the alpha that a pass makes, in ProRes 4444 and VP9", function()
    local graph = kit.graph(function(g)
      local image =
        g:filter("f", { shader = kit.solid, bind = { value = { 1, 1, 0, 0.4 } }, size = { 16, 16 } })
      g:output("a", image, { codec = "prores", encoder = "profile=4444" })
      g:output("b", image)
    end)
    local run <close> = weft.run(graph, { outputs = { a = folder:file "a.mov", b = folder:file "b.webm" } })
    run:render()
    assert.near(102, ffmpeg("-i a.mov -pix_fmt rgba -f rawvideo -"):byte(4), 1)
    assert.near(102, ffmpeg("-c:v libvpx-vp9 -i b.webm -pix_fmt rgba -f rawvideo -"):byte(4), 1)
  end)

  it("honours a quality, and refuses what it cannot honour", function()
    grey("in.y4m", { 16, 16 }, "25:1", 1)
    write("in.y4m", { ["a.mp4"] = { quality = 1 } })
    assert.matches("crf=51.0", kit.read(folder:file "a.mp4"), 1, true)
    for _, case in ipairs {
      { "unsupported", "b.mov", { codec = "prores", quality = 50 } },
      { "unsupported", "b.mp4", { compression = "zip" } },
      { "unsupported", "b.mov", { codec = "qtrle", range = "limited" } },
      { "unsupported", "b.mp4", { codec = "vp9", pixel_format = "yuva420p" } },
      { "bad-value", "b.mov", { codec = "prores", encoder = "profile=hq", pixel_format = "yuva444p10le" } },
      { "bad-value", "b.mp4", { encoder = "profile=high", bits = 10, codec = "h264" } },
    } do
      assert.equal(case[1], code_of("in.y4m", { [case[2]] = case[3] }))
    end
    assert.same({ "a.mp4", "in.y4m" }, folder:list())
  end)
end)

describe("a GIF", function()
  it("has each frame's own colours, loops, and lasts as long as its source", function()
    ffmpeg [[-f lavfi -i "nullsrc=s=64x48:r=30:d=0.3,format=gbrp,geq=r=4*X:g=5*Y:b=28*N" -c:v ffv1 in.mkv]]
    write("in.mkv", { ["a.gif"] = {} })
    assert.matches("NETSCAPE2.0\3\1\0\0", kit.read(folder:file "a.gif"), 1, true)
    assert.near(0.3, tonumber(probe("a.gif").format.duration), 0.011)
    local pixels = ffmpeg "-i a.gif -vsync passthrough -pix_fmt rgb24 -f rawvideo -"
    assert.equal(9 * 64 * 48 * 3, #pixels)
    for index = 0, 9 * 64 * 48 - 1, 7 do
      local red, green, blue = pixels:byte(3 * index + 1, 3 * index + 3)
      assert.near(4 * (index % 64), red, 20)
      assert.near(5 * (index // 64 % 48), green, 20)
      assert.equal(28 * (index // (64 * 48)), blue)
    end
  end)

  it("says that it leaves out frames which no player would show in time", function()
    grey("in.y4m", { 2, 2 }, "60:1", 12)
    assert.equal("unsupported", write("in.y4m", { ["a.gif"] = {} })[1].code)
    assert.near(0.2, tonumber(probe("a.gif").format.duration), 1e-3)
    assert.equal("unsupported", code_of("in.y4m", { ["b.gif"] = {} }, { strict = true }))
  end)
end)

describe("metadata", function()
  it("reaches QuickTime, Matroska and MXF", function()
    grey("in.y4m", { 64, 48 }, "25:1", 2)
    local metadata =
      { timecode = "10:20:30:04", reel = "A007", pixel_aspect = 4 / 3, field_order = "top", scene = "12 à" }
    write("in.y4m", {
      ["a.mov"] = { codec = "prores", metadata = metadata },
      ["b.mkv"] = { codec = "h264", metadata = metadata },
      ["c.mxf"] = { metadata = metadata },
    })
    for _, name in ipairs { "a.mov", "b.mkv", "c.mxf" } do
      local seen = probe(name, "-show_frames")
      local said = json.encode(seen):lower()
      assert.matches('"timecode":"10:20:30:04"', said, 1, true)
      assert.matches('"reel_name":"a007"', said, 1, true)
      assert.matches('scene":"12 à"', said, 1, true)
      assert.equal("4:3", seen.streams[1].sample_aspect_ratio)
      assert.same({ 1, 1 }, { seen.frames[1].interlaced_frame, seen.frames[1].top_field_first })
    end
  end)

  it("is kept or warned of by each codec and container", function()
    grey("in.y4m", { 256, 128 }, "25:1", 12)
    local metadata = { timecode = "10:20:30:04", pixel_aspect = 4 / 3, field_order = "top" }
    local outputs = {}
    for name in ("dnxhr.mxf prores.mxf mpeg2video.ts h264.ts ffv1.avi dnxhr.mov h264.mxf"):gmatch "%S+" do
      outputs[name] = { codec = name:match "^%w+", metadata = metadata }
    end
    local warnings = ""
    for _, warning in ipairs(write("in.y4m", outputs)) do
      warnings = warnings .. warning.message .. "\n"
    end
    for name in pairs(outputs) do
      local seen = probe(name, "-show_frames")
      local stream = seen.streams[1]
      for word, is_kept in pairs {
        timecode = json.encode(seen):find("10:20:30:04", 1, true) ~= nil,
        pixels = stream.sample_aspect_ratio == "4:3",
        interlaced = (stream.field_order or ""):find "^t" ~= nil,
      } do
        local is_warned = warnings:find(name .. '"[^\n]*' .. word) ~= nil
        assert.is_true(is_kept or is_warned, name .. " " .. word)
        assert.is_false(name == "h264.mxf" and is_warned)
      end
    end
  end)

  it("of HDR10 is in both the container and the stream", function()
    grey("in.y4m", { 64, 64 }, "25:1", 1)
    local metadata = {
      mastering_primaries = { 0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329 },
      mastering_luminance = { 0.005, 4000 },
      light_levels = { 1200, 300 },
    }
    local encoder = "preset=ultrafast:x265-params=bframes=0"
    write("in.y4m", { ["a.mp4"] = { space = "pq", metadata = metadata, encoder = encoder } })
    local seen = probe("a.mp4", "-show_frames")
    for _, holder in ipairs { seen.streams[1], seen.frames[1] } do
      local said = json.encode(holder.side_data_list)
      for _, part in ipairs { '"red_x":"34000/50000"', '"max_luminance":"40000000/10000"', '"max_average":300' } do
        assert.matches(part, said, 1, true)
      end
    end
  end)
end)

describe("sound", function()
  -- At 25 frames a second, a frame has 1,920 samples.
  local FRAME_BYTES = 2 * 1920

  local function samples_of(name)
    return ffmpeg("-i %s -vn -f s16le -", name)
  end

  local function sample_at(samples, index)
    return (("<i2"):unpack(samples, 2 * index + 1))
  end

  it("from a file of its own is cut at the sample, and padded where it ends", function()
    local samples = noise(4 * 1920 + 77, "<I2", 65535)
    folder:write("raw", samples)
    ffmpeg "-f s16le -ar 48000 -i raw 'é b.flac'"
    grey("in.y4m", { 16, 16 }, "25:1", 8)
    local how = { video = { audio = folder:file "é b.flac" }, range = { first = 3, last = 5 } }
    assert.equal("past-end", write("in.y4m", { ["a.mov"] = {}, ["b.mkv"] = {} }, how)[2].code)
    assert.same({}, write("in.y4m", { ["d.mov"] = {} }, { video = how.video, range = { count = 5 } }))
    assert.equal("past-end", code_of("in.y4m", { ["e.mov"] = {} }, { video = how.video, strict = true }))
    local wanted = (samples .. ("\0"):rep(2 * FRAME_BYTES)):sub(3 * FRAME_BYTES + 1, 6 * FRAME_BYTES)
    assert.is_true(wanted == samples_of "a.mov")
    assert.is_true(wanted == samples_of "b.mkv")
    assert.equal("unused", write("in.y4m", { ["c.y4m"] = {} }, how)[1].code)
    assert.equal(
      "bad-file",
      code_of("in.y4m", { ["c.mov"] = {} }, { video = { audio = folder:file "in.y4m" } })
    )
    assert.equal("missing-file", code_of("in.y4m", { ["c.mov"] = {} }, { video = { audio = "none.wav" } }))
  end)

  it("of a whole clip is copied, and that of a part is encoded and stays in sync", function()
    ffmpeg [[-f lavfi -i color=s=16x16:r=25:d=0.4 -f lavfi -i "aevalsrc=0.5*sin(2*PI*(200+900*t)*t):s=48000:d=0.4" in.mp4]]
    write("in.mp4", { ["whole.mp4"] = {} })
    local packets = "-i %s -vn -c copy -f data -map 0:a -"
    assert.is_true(ffmpeg(packets, "in.mp4") == ffmpeg(packets, "whole.mp4"))
    write("in.mp4", { ["a.mov"] = {}, ["b.mp4"] = {}, ["c.webm"] = {} }, { range = { first = 3, last = 7 } })
    local source = samples_of("in.mp4"):sub(3 * FRAME_BYTES + 1)
    for name, tolerance in pairs { ["a.mov"] = 1, ["b.mp4"] = 250, ["c.webm"] = 250 } do
      local part = samples_of(name)
      assert.is_true(name == "b.mp4" or #part == 5 * FRAME_BYTES, name)
      assert.equal(0, tonumber(probe(name).streams[1].start_time))
      -- A slip of one sample would make a difference of 800 or more.
      for index = 1920, 4 * 1920, 37 do
        assert.near(sample_at(source, index), sample_at(part, index), tolerance, name)
      end
    end
  end)

  local TONE = "-f lavfi -i color=s=16x16:r=25:d=2 -f lavfi -i aevalsrc=0.5:s=48000:d=2"

  it("that is damaged in a transport stream leaves a gap of silence, and says so", function()
    ffmpeg(TONE .. " -c:v mpeg2video -c:a aac -pes_payload_size 0 in.ts")
    local places =
      json.decode(sh "ffprobe -v error -select_streams a -show_entries packet=pos -of json in.ts")
    local bytes, starts = kit.read(folder:file "in.ts"), {}
    for _, packet in ipairs(places.packets) do
      table.insert(starts, tonumber(packet.pos))
    end
    local at = bytes:find("\255\241", starts[#starts // 2] + 1, true)
    folder:write("bad.ts", bytes:sub(1, at - 1) .. ("\0"):rep(12) .. bytes:sub(at + 12))
    local warnings = write("bad.ts", { ["a.mp4"] = {} })
    assert.same({ 1, "damaged" }, { #warnings, warnings[1].code })
    assert.matches("bad.ts", warnings[1].message, 1, true)
    assert.near(50 * FRAME_BYTES, #samples_of "a.mp4", 2048)
  end)

  it("goes on across the joint of two broadcasts", function()
    ffmpeg(TONE .. " -c:v mpeg2video -c:a mp2 in.ts")
    folder:write("two.ts", kit.read(folder:file "in.ts"):rep(2))
    write("two.ts", { ["a.mov"] = {} })
    assert.near(16384, sample_at(samples_of "a.mov", 75 * 1920), 500)
  end)

  it("of a pipe is cut at the sample, also where it comes long after its frames", function()
    local samples = noise(40 * 1920, "<I2", 65535)
    folder:write("raw", samples)
    folder:write(
      "graph.lua",
      'return require("weft").graph { build = function(g) g:output("o", g:input "clip") end }'
    )
    local source = "-f lavfi -i color=s=16x16:r=25:d=1.6 -f s16le -ar 48000 -i raw -c:a pcm_s16le"
    ffmpeg(source .. " in.nut -c:a pcm_s16le -movflags frag_keyframe+empty_moov -bf 0 in.mov")
    sh "cat in.nut | weft run . --in clip=- --strict --out a.mov"
    assert.is_true(samples == samples_of "a.mov")
    sh "cat in.mov | weft run . --in clip=- --strict --frames 3-5 --out b.mov"
    assert.is_true(samples:sub(3 * FRAME_BYTES + 1, 6 * FRAME_BYTES) == samples_of "b.mov")
  end)
end)

describe("a pipe", function()
  local GRAPH = [[
    local weft = require "weft"
    print "from the script"
    return weft.graph { size = { 64, 64 }, build = function(g)
      g:output("out", g:filter("f", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(1); }" }))
    end }]]

  it("gets the video and nothing else, as Y4M or as its name's ending says", function()
    folder:write("graph.lua", GRAPH)
    local frame = "FRAME\n" .. ("\235"):rep(4096) .. ("\128"):rep(2048)
    assert.is_true(sh("weft run . --frames 2 --out -"):match "^YUV4MPEG2 .-\n(.*)$" == frame:rep(2))
    local seen =
      json.decode(sh "weft run . --frames 3 --out -.mp4 | ffprobe -v error -show_frames -of json -")
    assert.equal(3, #seen.frames)
    assert.equal(2, (folder:shell "weft run . --out - --stats -"))
  end)

  it("ends the run with an error when its reader leaves", function()
    folder:write("graph.lua", GRAPH)
    sh "mkfifo pipe; head -c 4 pipe >first 2>&1 &"
    local status, _, errors = folder:shell "weft run . --frames 100000 --codec ffv1 --out pipe"
    assert.same({ 3, "io" }, { status, errors:match "error%[(.-)%]" })
    assert.equal("\x1a\x45\xdf\xa3", kit.read(folder:file "first"))
  end)
end)
