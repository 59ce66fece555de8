local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local COPY = [[return require("weft").graph { build = function(g) g:output("out", g:input "clip", %s) end }]]

local function read(path, first, space)
  local graph = weft.graph {
    build = function(g)
      g:output("out", g:input("clip", { file = path, space = space }))
    end,
  }
  local run <close> = weft.run(graph)
  run:render { first = first or 0, count = 1 }
  return run:read "out"
end

local function sh(folder, command, ...)
  local status, output, errors = folder:shell(command:format(...))
  assert.equal(0, status, command .. errors)
  return output
end

describe("Y4M", function()
  -- BT.601's colour bars at 75%, and what ITU-R BT.801 lists for them.
  local BARS =
    { { 0.75, 0.75, 0, 162, 44, 142 }, { 0, 0.75, 0.75, 131, 156, 44 }, { 0.75, 0, 0, 65, 100, 212 } }

  for _, depth in ipairs { 8, 10, 12 } do
    it(("reads and writes the standard's values at %d bits, at an odd size"):format(depth), function()
      local folder <close> = kit.folder()
      local sample, text =
        depth > 8 and "I2" or "B",
        ("YUV4MPEG2 W7 H5 F24000:1001 C420%s\n"):format(depth > 8 and "p" .. depth or "")
      for _, bar in ipairs(BARS) do
        text = text
          .. "FRAME\n"
          .. sample:pack(bar[4] << depth - 8):rep(35)
          .. sample:pack(bar[5] << depth - 8):rep(12)
          .. sample:pack(bar[6] << depth - 8):rep(12)
      end
      local path = folder:write("Bars.Y4M", text)
      for index, bar in ipairs(BARS) do
        kit.assert_pixel({ bar[1], bar[2], bar[3], 1 }, read(path, index - 1, "raw"), 6, 4, 0.005)
      end
      folder:write("copy.lua", COPY:format(("{ bits = %d }"):format(depth)))
      sh(folder, "weft run copy.lua --in clip=Bars.Y4M -o copy.y4m")
      local header, frames = kit.read(folder:file "copy.y4m"):match "^(.-)\n(.*)$"
      assert.matches("W7 H5 F24000:1001 ", header)
      assert.equal(#text:match "\n(.*)$", #frames)
      local size = sample:packsize()
      for index, bar in ipairs(BARS) do
        for plane, at in ipairs { 34, 35, 58 } do
          assert.near(
            bar[3 + plane],
            sample:unpack(frames, (index - 1) * (6 + 59 * size) + 7 + at * size) / (1 << depth - 8),
            0.6
          )
        end
      end
    end)
  end

  it("gets every frame of run:step when the run closes, and none if an error ends it", function()
    local folder <close> = kit.folder()
    local graph = kit.graph(function(g)
      g:output("out", g:filter("solid", { shader = kit.solid }))
    end)
    for _, name in ipairs { "kept.y4m", "lost.y4m" } do
      pcall(function()
        local run <close> = weft.run(graph, { outputs = { out = folder:file(name) } })
        run:step(3)
        run:submit()
        assert(name == "kept.y4m")
      end)
    end
    assert.same({ "kept.y4m" }, folder:list())
    assert.equal(4, select(2, kit.read(folder:file "kept.y4m"):gsub("FRAME\n", "")))
  end)
end)

describe("a video", function()
  local it = select(2, kit.shell "ffmpeg -filters"):find "zscale" and it or pending
  local FFMPEG = "ffmpeg -v error -y "
  local SMOOTH = FFMPEG
    .. [[-f lavfi -i "nullsrc=s=%s:r=25,format=gbrp16,geq=r='(0.2+0.6*X/W)*65535':g='(0.25+0.5*Y/H)*65535':b='(0.6-0.3*X*Y/W/H)*65535'"]]
    .. " -frames 1 "

  local function probe(folder, name)
    return json.decode(sh(folder, "ffprobe -v error -count_frames -show_streams -of json %s", name)).streams
  end

  -- The largest difference, in 255ths of a display's signal, between pixels and zscale's linear Rec. 709.
  local function against_zscale(folder, name, pixels)
    local planes = sh(
      folder,
      FFMPEG
        .. "-i %s -frames 1 -vf zscale=t=linear:p=bt709:m=gbr:r=full:npl=203:agamma=0,format=gbrpf32le -f rawvideo -",
      name
    )
    local count, worst = pixels.width * pixels.height, 0
    assert.equal(count * 12, #planes)
    local function signal(light)
      return light < 0 and -(-light) ^ (1 / 2.4) or light ^ (1 / 2.4)
    end
    for index = 0, count - 1 do
      local own = { pixels:at(index % pixels.width, index // pixels.width) }
      for plane, channel in ipairs { 2, 3, 1 } do
        local theirs = ("f"):unpack(planes, ((plane - 1) * count + index) * 4 + 1)
        worst = math.max(
          worst,
          math.min(math.abs(signal(theirs) - signal(own[channel])), math.abs(theirs - own[channel]) * 12.92)
            / math.max(1, signal(theirs))
        )
      end
    end
    return worst * 255
  end

  for _, case in ipairs {
    { "h264.mp4", "libx264", "yuv420p", "bt709", "bt709", "bt709", "tv", "left" },
    { "sd.mkv", "libx264", "yuv422p10le", "smpte170m", "smpte170m", "smpte170m", "pc", "center" },
    { "hdr10.mp4", "libx265", "yuv420p10le", "bt2020nc", "smpte2084", "bt2020", "tv", "topleft" },
    { "deep.mkv", "libx265", "yuv444p12le", "bt2020nc", "bt2020-12", "bt2020", "pc", "left" },
    { "prores.mov", "prores_ks", "yuv422p10le", "bt709", "bt709", "bt709", "tv", "left" },
    { "odd.webm", "libvpx-vp9", "yuv444p", "bt470bg", "iec61966-2-1", "bt709", "tv", "left", "67x45" },
    { "rgb.mkv", "ffv1", "gbrp12le", "rgb", "linear", "bt709", "pc", "left", "67x45" },
  } do
    it("is decoded by its tags as zscale does: " .. table.concat(case, " "), function()
      local folder <close> = kit.folder()
      local name, codec, format, matrix, curve, primaries, range, site, size = table.unpack(case)
      sh(
        folder,
        SMOOTH
          .. "-vf scale=out_color_matrix=bt709,setparams=colorspace=bt709:color_trc=%s:color_primaries=%s -c:v %s \z
            -pix_fmt %s -colorspace %s -color_trc %s -color_primaries %s -color_range %s -chroma_sample_location %s %s",
        size or "64x48",
        curve,
        primaries,
        codec,
        format,
        matrix,
        curve,
        primaries,
        range,
        site,
        name
      )
      local worst = against_zscale(folder, name, read(folder:file(name)))
      assert.is_true(worst <= 2, worst)
    end)
  end

  it("puts chroma where its siting says", function()
    local folder <close> = kit.folder()
    for site, offset in pairs { left = 0, center = 0.5 } do
      sh(
        folder,
        FFMPEG
          .. [[-f lavfi -i "nullsrc=s=16x4,format=yuv420p,geq=lum=128:cb='64+16*X':cr=128"]]
          .. " -frames 1 -c:v ffv1 -colorspace bt709 -chroma_sample_location %s %s.mkv",
        site,
        site
      )
      local blue = select(3, read(folder:file(site .. ".mkv"), 0, "raw"):at(5, 1))
      assert.near(112 / 219 + 1.8556 * (64 + 8 * (5 - offset) - 128) / 224, blue, 0.001)
    end
  end)

  for _, case in ipairs {
    { "a.mp4", "{}", "h264", "yuv420p", "bt709" },
    { "a.mp4", "{ space = 'pq' }", "hevc", "yuv420p10le", "smpte2084" },
    { "a.mkv", "{ pixel_format = 'nv12', space = 'srgb' }", "h264", "yuv420p", "iec61966-2-1" },
    { "a.mkv", "{ codec = 'hevc', bits = 12 }", "hevc", "yuv420p12le", "bt709" },
    { "a.mov", "{ codec = 'prores' }", "prores", "yuv422p10le", "bt709" },
    { "a.webm", "{}", "vp9", "yuv444p", "bt709", "67x45" },
    { "a.mp4", "{}", "h264", "yuv444p", "bt709", "67x45" },
    { "a.mkv", "{ codec = 'ffv1', bits = 16 }", "ffv1", "yuv444p16le", "bt709", "67x45" },
  } do
    it("is written and tagged so that zscale gets the light back: " .. table.concat(case, " "), function()
      local folder <close> = kit.folder()
      local name, options, codec, format, curve, size = table.unpack(case)
      sh(folder, SMOOTH .. "still.png", size or "256x128")
      folder:write("copy.lua", COPY:format(options))
      sh(
        folder,
        "weft run copy.lua --in clip=still.png -o %s %s",
        name,
        ({ h264 = "--encoder qp=0", hevc = "--encoder crf=0:preset=placebo", vp9 = "--encoder lossless=1" })[codec]
          or ""
      )
      local stream = probe(folder, name)[1]
      assert.same(
        { codec, format, curve, "tv" },
        { stream.codec_name, stream.pix_fmt, stream.color_transfer, stream.color_range }
      )
      -- Rounding to 8 bits alone costs up to 1.7, and x265 is lossy at any crf.
      local worst = against_zscale(folder, name, weft.pixels(folder:file "still.png"))
      assert.is_true(worst <= (codec == "ffv1" and 0.1 or codec == "hevc" and 6 or 2.5), worst)
      if curve == "smpte2084" then
        assert.same({ "bt2020", "bt2020nc" }, { stream.color_primaries, stream.color_space })
        assert.matches("max_luminance=10000000/10000", sh(folder, "ffprobe -v error -show_frames a.mp4"))
      end
    end)
  end

  -- Frame n has the luma 16 + 3 n.
  local COUNTER = FFMPEG
    .. [[-f lavfi -i "nullsrc=s=64x64:r=30000/1001,format=yuv420p,geq=lum='16+3*N':cb=128:cr=128" ]]

  for name, how in pairs {
    ["b.mp4"] = "-c:v libx264 -qp 1 -g 9 -x264-params bframes=3:b-adapt=0:scenecut=0",
    ["open.mkv"] = "-c:v libx265 -x265-params qp=1:keyint=8:open-gop=1:b-adapt=0:log-level=none",
    ["late.ts"] = "-c:v libx264 -qp 1 -g 9 -x264-params bframes=3:b-adapt=0:open-gop=1",
    ["raw.h264"] = "-c:v libx264 -qp 1 -g 9 -x264-params bframes=2:b-adapt=0",
    ["b.avi"] = "-c:v mpeg4 -q 1 -bf 2 -g 9",
    ["vp9.webm"] = "-c:v libvpx-vp9 -lossless 1 -g 9",
    ["prores.mov"] = "-c:v prores_ks",
  } do
    it("gives exactly the frame asked for, in any order: " .. name, function()
      local folder <close> = kit.folder()
      sh(folder, COUNTER .. "-frames 60 %s %s", how, name)
      local seen = 0
      local run <close> = weft.run(kit.graph(function(g)
        g:readback(
          "seen",
          g:input("clip", { file = folder:file(name), space = "raw" }),
          function(pixels, info)
            assert.near(3 * info.frame, pixels:at(9, 9) * 219, 1.2)
            seen = seen + 1
          end
        )
      end))
      assert.equal(60, run:render())
      math.randomseed(7)
      for _ = 1, 25 do
        run:render { first = math.random(0, 58), count = 2 }
      end
      assert.equal(110, seen)
    end)
  end

  -- The times of a very short clip must not depend on what the encoder finds in new memory, which glibc and
  -- AddressSanitizer are told here to fill.
  local DIRTY =
    "MALLOC_PERTURB_=1 ASAN_OPTIONS=$ASAN_OPTIONS:malloc_fill_byte=254:max_malloc_fill_size=1048576 "

  for count = 1, 3 do
    it(("gives each frame its time in an HEVC clip of %d"):format(count), function()
      local folder <close> = kit.folder()
      sh(folder, COUNTER .. "-r 25 -frames %d in.y4m", count)
      folder:write("copy.lua", COPY:format "{ codec = 'hevc' }")
      for _, name in ipairs { "a.mkv", "a.mp4" } do
        sh(folder, DIRTY .. "weft run copy.lua --in clip=in.y4m -o %s", name)
        local seen = json.decode(sh(folder, "ffprobe -v error -show_frames -show_format -of json %s", name))
        assert.equal(count, #seen.frames)
        assert.near(count / 25, tonumber(seen.format.duration), 1e-3)
        for index, frame in ipairs(seen.frames) do
          assert.near((index - 1) / 25, tonumber(frame.best_effort_timestamp_time), 1e-3)
        end
      end
    end)
  end

  it("follows an edit list and a rotation as FFmpeg does", function()
    local folder <close> = kit.folder()
    sh(
      folder,
      COUNTER
        .. "-frames 30 -c:v libx264 -qp 1 whole.mp4 && "
        .. FFMPEG
        .. "-ss 0.3 -i whole.mp4 -c copy cut.mp4"
    )
    local first = sh(folder, FFMPEG .. "-i cut.mp4 -frames 1 -f rawvideo -"):byte()
    assert.is_true(first > 30)
    assert.near(first, 16 + 219 * read(folder:file "cut.mp4", 0, "raw"):at(0, 0), 0.2)
    sh(
      folder,
      SMOOTH .. "-pix_fmt yuv444p -colorspace bt709 -color_trc bt709 -color_primaries bt709 plain.mp4",
      "64x48"
    )
    for _, angle in ipairs { 90, 180, 270 } do
      local name = angle .. ".mp4"
      folder:shell(
        FFMPEG
          .. ("-display_rotation %d -i plain.mp4 -c copy %s || "):format(angle, name)
          .. FFMPEG
          .. ("-i plain.mp4 -c copy -metadata:s:v rotate=%d %s"):format(angle, name)
      )
      local pixels = read(folder:file(name))
      assert.equal(angle == 180 and 64 or 48, pixels.width)
      assert.is_true(against_zscale(folder, name, pixels) <= 2)
    end
  end)

  it("keeps a fractional rate, and the sound of the range", function()
    local folder <close> = kit.folder()
    sh(folder, COUNTER .. "-f lavfi -i sine=r=48000 -t 2 -c:v libx264 -c:a pcm_s16le in.mov")
    folder:write("copy.lua", COPY:format "{}")
    sh(
      folder,
      "weft run copy.lua --in clip=in.mov -o all.mov && weft run copy.lua --in clip=in.mov --frames 15-44 -o part.mov"
    )
    local streams = probe(folder, "part.mov")
    assert.same(
      { "30000/1001", "30", "pcm_s16le" },
      { streams[1].r_frame_rate, streams[1].nb_read_frames, streams[2].codec_name }
    )
    local sound = FFMPEG .. "-i %s -vn -f s16le -"
    local whole, part = sh(folder, sound, "in.mov"), sh(folder, sound, "part.mov")
    assert.is_true(whole == sh(folder, sound, "all.mov"))
    assert.is_true(part == whole:sub(48049, 48048 + 96096))
  end)

  it("leaves the old file when a render is interrupted or killed", function()
    local folder <close> = kit.folder()
    folder:write("a.mp4", "old")
    folder:write(
      "graph.lua",
      [[
      local weft = require "weft"
      return weft.graph { size = { 64, 64 }, build = function(g)
        g:output("out", g:filter("f", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(uv, 0, 1); }", on_complete = function(info)
          if info.frame == 20 then io.popen("kill -" .. os.getenv "SIGNAL" .. " $PPID"):close() end
        end }))
      end }]]
    )
    for _, signal in ipairs { "INT", "TERM", "KILL" } do
      assert.not_equal(0, (folder:shell("SIGNAL=" .. signal .. " weft run . --frames 100000 -o a.mp4")))
      assert.same({ "a.mp4", "graph.lua" }, folder:list())
      assert.equal("old", kit.read(folder:file "a.mp4"))
    end
  end)

  it("says what is wrong with a file or a codec", function()
    local folder <close> = kit.folder()
    sh(folder, COUNTER .. "-frames 9 good.mp4")
    folder:write("cut.mp4", kit.read(folder:file "good.mp4"):sub(1, 900))
    folder:write("list.mp4", "ffconcat version 1.0\nfile good.mp4\n")
    folder:write("copy.lua", COPY:format "{}")
    for arguments, code in pairs {
      ["cut.mp4"] = "bad-file",
      ["list.mp4"] = "bad-file",
      ["none.mp4"] = "missing-file",
      ["good.mp4 -o a.mp4 --codec h265x"] = "unsupported",
      ["good.mp4 -o a.webm --codec prores"] = "unsupported",
      ["good.mp4 -o a.mp4 --pixel-format rgb24"] = "unsupported",
      ["good.mp4 -o a.mp4 --encoder crff=1"] = "unknown-key",
    } do
      local status, _, errors = folder:shell("weft run copy.lua --in clip=" .. arguments)
      assert.same({ 1, code }, { status, errors:match "error%[(.-)%]" }, arguments)
    end
    assert.same({ "copy.lua", "cut.mp4", "good.mp4", "list.mp4" }, folder:list())
  end)

  it("loads FFmpeg only when it is needed", function()
    local folder <close> = kit.folder()
    folder:write(
      "graph.lua",
      [[
      local weft = require "weft"
      return weft.graph { size = { 8, 8 }, build = function(g)
        g:output("out", g:filter("f", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(1); }", on_complete = function()
          print(io.open("/proc/self/maps"):read("a"):find "libavcodec" ~= nil)
        end }))
      end }]]
    )
    assert.equal(
      "false\nfalse\ntrue\n",
      sh(folder, "weft run . -o a.png && weft run . -o a.y4m && weft run . -o a.mkv")
    )
  end)
end)
