-- Reading videos as cameras, broadcasts and other programs leave them: uneven, interlaced, damaged or piped.
local kit = require "spec.kit"
local weft = require "weft"

local it = select(2, kit.shell "ffmpeg -encoders"):find "libx264" and it or pending

local COPY = [[return require("weft").graph { build = function(g)
  g:output("out", g:input "clip")
end }]]

local FFMPEG = "ffmpeg -nostdin -v error -y "

local function sh(folder, command, ...)
  local status, output, errors = folder:shell(command:format(...))
  assert.equal(0, status, command .. errors)
  return output, errors
end

---The command that makes a clip whose frame n has the luma 16 + 3 n, up to its output's options.
local function counter(rate, count)
  local source = "nullsrc=s=32x32:r=%s,trim=end_frame=%d,format=yuv420p,geq=lum='16+3*N':cb=128:cr=128"
  return FFMPEG .. ('-f lavfi -i "%s" '):format(source:format(rate, count))
end

---@return table seen the source frame of each of the run's `numbers`, and its `metadata` and `warnings`
local function watch(path, range, options, input)
  local seen = { numbers = {} }
  local graph = kit.graph(function(g)
    local clip = g:input("clip", { file = path, space = "raw", frame = input and input.frame })
    seen.metadata = clip.metadata
    g:readback("seen", clip, function(pixels)
      seen.pixels = pixels
      table.insert(seen.numbers, math.floor(pixels:at(9, 9) * 219 / 3 + 0.5))
    end)
  end)
  local run <close> = weft.run(graph, options)
  seen.count = run:render(range)
  seen.warnings = run:warnings()
  return seen
end

local function from_to(first, last)
  local numbers = {}
  for number = first, last do
    table.insert(numbers, number)
  end
  return numbers
end

local function failure_of(...)
  local ok, problem = pcall(...)
  assert.is_false(ok)
  return problem
end

---A Y4M file of such frames.
local function y4m(count, fields)
  local parts = { ("YUV4MPEG2 W16 H16 F24:1 C420mpeg2%s\n"):format(fields or "") }
  for number = 0, count - 1 do
    table.insert(parts, "FRAME\n" .. string.char(16 + 3 * number):rep(256) .. ("\128"):rep(128))
  end
  return table.concat(parts)
end

describe("a video's metadata", function()
  it("has the timecode, reel, aspect, fields and tags of a QuickTime file", function()
    local folder <close> = kit.folder()
    sh(
      folder,
      counter("30000/1001", 2)
        .. "-vf setsar=4/3,setfield=bff -flags +ildct -c:v prores_ks -timecode '01:02:03;04' \z
            -metadata:s:v reel_name=A001 -metadata comment=take7 a.mov"
    )
    assert.same({
      timecode = "01:02:03;04",
      reel = "A001",
      pixel_aspect = 4 / 3,
      field_order = "bottom",
      fps = 30000 / 1001,
      comment = "take7",
    }, watch(folder:file "a.mov").metadata)
  end)

  it("has the mastering values and light levels of HDR10", function()
    local folder <close> = kit.folder()
    sh(folder, counter(25, 1) .. "-s 64x64 -c:v libx265 -x265-params 'log-level=none:max-cll=900,300:\z
            master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(40000000,50)' a.mkv")
    assert.same({
      fps = 25,
      mastering_primaries = { 0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329 },
      mastering_luminance = { 0.005, 4000 },
      light_levels = { 900, 300 },
    }, watch(folder:file "a.mkv").metadata)
  end)

  it("has what the header of Y4M says", function()
    local folder <close> = kit.folder()
    local metadata = watch(folder:write("a.y4m", y4m(1, " It A10:11"))).metadata
    assert.same({ fps = 24, pixel_aspect = 10 / 11, field_order = "top" }, metadata)
  end)
end)

describe("a video's pixels", function()
  it("take chroma from their own field, where MPEG-2 puts it", function()
    local folder <close> = kit.folder()
    local blue = ""
    for row = 0, 7 do
      blue = blue .. string.char((row % 2 == 0 and 64 or 128) + 8 * row):rep(8)
    end
    local header = "YUV4MPEG2 W16 H16 F25:1 It C420mpeg2\nFRAME\n"
    local path = folder:write("a.y4m", header .. ("\16"):rep(256) .. blue .. ("\128"):rep(64))
    local pixels = watch(path).pixels
    -- Row k of chroma lies at 2 k + 0.5.
    for y = 3, 12 do
      local sample = (y % 2 == 0 and 64 or 128) + 8 * (y - 0.5) / 2
      assert.near(1.772 * (sample - 128) / 224, select(3, pixels:at(5, y)), 0.001)
    end
  end)

  it("go by fields only in those frames of a broadcast that have them", function()
    local folder <close> = kit.folder()
    local stripes = FFMPEG
      .. [[-f lavfi -i "nullsrc=s=32x32:d=0.08,format=yuv420p,geq=lum=16:cb='128+64*mod(Y,2)':cr=128" -qp 1 ]]
    sh(folder, stripes .. "a.h264 && " .. stripes .. "-flags +ildct b.h264 && cat a.h264 b.h264 >both.h264")
    for first, sample in pairs { [0] = 16, [3] = 0 } do
      local pixels = watch(folder:file "both.h264", { first = first, count = 1 }).pixels
      assert.near(1.772 * sample / 224, select(3, pixels:at(5, 8)), 0.01)
    end
  end)

  it("have the alpha that WebM keeps beside VP9", function()
    local folder <close> = kit.folder()
    sh(folder, FFMPEG .. "-f lavfi -i color=red@0.25:s=32x32,format=yuva420p -frames 1 -lossless 1 a.webm")
    assert.near(0.25, select(4, watch(folder:file "a.webm").pixels:at(9, 9)), 0.005)
  end)

  it("keep super-whites and sub-blacks, in either byte order", function()
    local folder <close> = kit.folder()
    folder:write("a.yuv", ((">I2"):pack(4):rep(8) .. (">I2"):pack(1019):rep(8)):rep(16) .. ("\2\0"):rep(512))
    sh(folder, FFMPEG .. "-f rawvideo -pix_fmt yuv444p10be -s 16x16 -i a.yuv -c copy a.nut")
    local pixels = watch(folder:file "a.nut").pixels
    assert.near((4 - 64) / 876, pixels:at(0, 0), 0.001)
    assert.near((1019 - 64) / 876, pixels:at(15, 0), 0.001)
  end)

  it("need a `space` for a curve that Weft lacks, and none helps with such a matrix", function()
    local folder <close> = kit.folder()
    sh(folder, counter(25, 2) .. "-c:v ffv1 -color_trc log100 log.mkv -c:v ffv1 -colorspace bt2020c cl.mkv")
    assert.same({ 0, 1 }, watch(folder:file "log.mkv").numbers)
    local graph = kit.graph(function(g)
      g:output("out", g:input("clip", { file = folder:file "log.mkv" }))
    end)
    for name, problem in pairs {
      log100 = failure_of(weft.run, graph),
      bt2020c = failure_of(watch, folder:file "cl.mkv"),
    } do
      assert.equal("unsupported", problem.code)
      assert.matches(name, problem.message)
    end
  end)

  it("are read from a file with # and % in its name", function()
    local folder <close> = kit.folder()
    sh(folder, counter(25, 2) .. "a.gif && mv a.gif 'take#1 %%03d.gif'")
    assert.equal(2, watch(folder:file "take#1 %03d.gif").count)
  end)
end)

describe("a video's rate", function()
  it("is constant through coarse timestamps, with no frame dropped or repeated", function()
    local folder <close> = kit.folder()
    for rate, fps in pairs { ["24000/1001"] = 24000 / 1001, ["60000/1001"] = 60000 / 1001, ["7"] = 7 } do
      sh(folder, counter(rate, 60) .. "-qp 1 a.flv -c:v ffv1 a.mkv && " .. FFMPEG .. "-i a.mkv -c copy a.nut")
      for _, name in ipairs { "a.flv", "a.mkv", "a.nut" } do
        local seen = watch(folder:file(name))
        assert.near(fps, seen.metadata.fps, 1e-9)
        assert.same(from_to(0, 59), seen.numbers)
      end
    end
  end)

  it("is a phone's nominal one, and each frame is the one that FFmpeg's fps filter shows", function()
    local folder <close> = kit.folder()
    sh(
      folder,
      counter(30, 70)
        .. [[-vf "select='not(between(n,10,24)*mod(n,2))',settb=1/90000,setpts='PTS+400*sin(7*N)'" ]]
        .. "-fps_mode passthrough -enc_time_base 1/90000 -qp 1 -g 9 phone.mp4"
    )
    local frames = sh(folder, FFMPEG .. "-i phone.mp4 -vf fps=30 -f rawvideo -")
    local expected = {}
    for at = 1, #frames, 32 * 32 * 3 // 2 do
      table.insert(expected, (frames:byte(at) - 16 + 1) // 3)
    end
    local seen = watch(folder:file "phone.mp4")
    assert.equal(30, seen.metadata.fps)
    assert.equal(70, seen.count)
    -- That filter may leave out the last frame.
    assert.same({ table.unpack(expected, 1, 69) }, { table.unpack(seen.numbers, 1, 69) })
    assert.same({ 18, 20, 20 }, watch(folder:file "phone.mp4", { first = 19, count = 3 }).numbers)
  end)

  ---H.264 of 16x32 in which each field is a picture of its own: one macroblock, with its samples as they are.
  local function field_coded(count)
    local function unit(header, bits, rest)
      bits = bits:gsub(" ", "")
      bits = (bits .. ("0"):rep(-#bits % 8)):gsub(("."):rep(8), function(byte)
        return string.char(tonumber(byte, 2))
      end)
      return "\0\0\0\1" .. string.char(header) .. bits .. (rest or "")
    end
    local function nibble(number)
      return ("%d%d%d%d"):format(number >> 3 & 1, number >> 2 & 1, number >> 1 & 1, number & 1)
    end
    local stream = unit(0x67, "01001101 00000000 00011110 1 1 011 010 0 1 1 0 0 1 0 0 1")
      .. unit(0x68, "1 1 0 0 1 1 1 0 00 1 1 1 0 0 0 1")
    for number = 0, count - 1 do
      for field = 0, 1 do
        local is_first = number + field == 0
        local slice = "1 0001000 1"
          .. nibble(number)
          .. "1"
          .. field
          .. (is_first and "1 00" or "0")
          .. "1 000011010"
        local samples = string.char(16 + 3 * number):rep(256) .. ("\128"):rep(128)
        stream = stream .. unit(is_first and 0x65 or 0x61, slice, samples .. "\128")
      end
    end
    return stream
  end

  it("counts two fields that are coded apart as one frame", function()
    local folder <close> = kit.folder()
    folder:write("a.h264", field_coded(12))
    sh(
      folder,
      FFMPEG .. "-i a.h264 -c copy -bsf setts=ts=N*20 a.mkv && " .. FFMPEG .. "-i a.mkv -c copy a.ts"
    )
    local counted =
      "ffprobe -v error -count_packets -count_frames -show_entries stream=nb_read_frames,nb_read_packets"
    assert.equal("12,24\n", (sh(folder, counted .. " -of csv=p=0 a.mkv")))
    for _, name in ipairs { "a.h264", "a.ts", "a.mkv" } do
      local seen = watch(folder:file(name))
      assert.same({ from_to(0, 11), 25, {} }, { seen.numbers, seen.metadata.fps, seen.warnings }, name)
    end
  end)

  it("does not count the hidden frames of VP8", function()
    local folder <close> = kit.folder()
    local source = FFMPEG
      .. "-f lavfi -i testsrc=s=64x64:r=30:d=2 -c:v libvpx -auto-alt-ref 1 -lag-in-frames 16 "
    sh(folder, source .. "-pass 1 -f null - && " .. source .. "-pass 2 a.webm")
    local packets =
      sh(folder, "ffprobe -v error -count_packets -show_entries stream=nb_read_packets -of csv=p=0 a.webm")
    assert.is_true(tonumber(packets) > 60)
    local seen = watch(folder:file "a.webm")
    assert.same({ 60, 30, {} }, { seen.count, seen.metadata.fps, seen.warnings })
  end)
end)

describe("a damaged video", function()
  local NOISE = FFMPEG .. "-f lavfi -i testsrc2=s=64x64:r=25:d=1.2,noise=alls=30:allf=t -g 10 "

  ---Where the packet of each frame lies, from 0.
  local function packets_of(folder, name)
    local listed = sh(folder, "ffprobe -v error -show_entries frame=pkt_pos,pkt_size -of csv=p=0 %s", name)
    local packets, count = {}, 0
    for position, size in listed:gmatch "(%d+),(%d+)" do
      packets[count] = { position = tonumber(position), size = tonumber(size) }
      count = count + 1
    end
    return packets
  end

  local function expect_warning(seen, frame, name)
    assert.equal(1, #seen.warnings, name)
    assert.same({ "warning", "damaged" }, { seen.warnings[1].severity, seen.warnings[1].code })
    assert.matches(("frame %d "):format(frame), seen.warnings[1].message)
    assert.matches(name, seen.warnings[1].message, 1, true)
  end

  it("that is cut short names the first frame that it lacks, but only if its end is rendered", function()
    local folder <close> = kit.folder()
    sh(
      folder,
      NOISE
        .. "-bf 0 a.mkv -bf 0 -movflags faststart a.mp4 -c:v prores_ks -movflags faststart a.mov a.y4m a.avi a.flv"
    )
    for _, name in ipairs { "a.mkv", "a.mp4", "a.mov", "a.y4m", "a.avi", "a.flv" } do
      assert.same({}, watch(folder:file(name)).warnings)
      local packet = packets_of(folder, name)[17]
      local cut =
        folder:write("cut-" .. name, kit.read(folder:file(name)):sub(1, packet.position + packet.size // 2))
      local seen = watch(cut)
      assert.equal(17, seen.count, name)
      expect_warning(seen, 17, "cut-" .. name)
      assert.same({}, watch(cut, { count = 15 }).warnings)
    end
  end)

  it("that decodes with errors names the first bad frame of those that are rendered", function()
    local folder <close> = kit.folder()
    sh(
      folder,
      NOISE .. "-g 10 -bf 0 -sc_threshold 0 -coder 0 a.mp4 -g 1 -c:v ffv1 -level 3 a.mkv -g 10 -q 2 a.avi"
    )
    -- Hardware repairs a frame without saying so.
    local software = { video = { decoder = "software" } }
    for name, spreads in pairs { ["a.mp4"] = true, ["a.mkv"] = false, ["a.avi"] = true } do
      local packet, bytes = packets_of(folder, name)[13], kit.read(folder:file(name))
      local at = packet.position + packet.size // 3
      local bad = folder:write("bad-" .. name, bytes:sub(1, at) .. ("\0\1"):rep(20) .. bytes:sub(at + 41))
      local seen = watch(bad, nil, software)
      assert.equal(30, seen.count)
      expect_warning(seen, 13, "bad-" .. name)
      assert.same({}, watch(bad, { count = 13 }, software).warnings)
      assert.same({}, watch(bad, { first = 20 }, software).warnings)
      assert.equal(spreads and 1 or 0, #watch(bad, { first = 15, count = 1 }, software).warnings, name)
    end
  end)

  it("holds the last good frame for one that cannot be decoded", function()
    local folder <close> = kit.folder()
    sh(folder, counter(25, 6) .. "-c:v prores_ks a.mov")
    local bytes, at = kit.read(folder:file "a.mov"), packets_of(folder, "a.mov")[3].position
    local seen = watch(folder:write("bad.mov", bytes:sub(1, at) .. ("\0"):rep(20) .. bytes:sub(at + 21)))
    assert.same({ 0, 1, 2, 2, 4, 5 }, seen.numbers)
    expect_warning(seen, 3, "bad.mov")
  end)

  it(
    "is reported at the input's line by frames that Lua never sees, and when strict leaves no file",
    function()
      local folder <close> = kit.folder()
      folder:write("cut.y4m", y4m(9):sub(1, -100))
      local graph = weft.load(folder:write("copy.lua", COPY))
      local inputs = { clip = folder:file "cut.y4m" }
      local run <close> = weft.run(graph, { inputs = inputs })
      run:step(8)
      assert.same({ "damaged", 2 }, { run:warnings()[1].code, run:warnings()[1].line })
      local problem = failure_of(function()
        local strict <close> =
          weft.run(graph, { inputs = inputs, outputs = { out = folder:file "o.y4m" }, strict = true })
        strict:render()
      end)
      assert.same({ "error", "damaged", 2 }, { problem.severity, problem.code, problem.line })
      assert.same({ "copy.lua", "cut.y4m" }, folder:list())
    end
  )
end)

describe("a video on a pipe", function()
  ---A named pipe that a command writes to. Closing the result waits for that.
  local function piped(folder, name, command)
    sh(folder, "mkfifo %s", name)
    return folder:file(name), assert(io.popen(("cd '%s' && (%s) >%s"):format(folder:file ".", command, name)))
  end

  it("is rendered to its end, from each container that can be streamed", function()
    local folder <close> = kit.folder()
    for name, how in pairs {
      y4m = "-f yuv4mpegpipe",
      nut = "-c:v rawvideo -f nut",
      mkv = "-qp 1 -f matroska",
      ts = "-c:v libx264 -qp 1 -f mpegts",
      mp4 = "-qp 1 -movflags frag_keyframe+empty_moov -g 9 -f mp4",
    } do
      local path, _ <close> = piped(folder, name, counter("30000/1001", 45) .. how .. " -")
      local seen = watch(path)
      assert.same(
        { from_to(0, 44), 30000 / 1001, {} },
        { seen.numbers, seen.metadata.fps, seen.warnings },
        name
      )
    end
  end)

  it("gives a range of an endless stream on standard input, with its sound", function()
    local folder <close> = kit.folder()
    folder:write("copy.lua", COPY)
    local endless = "nullsrc=s=16x16,format=yuv420p,geq=lum='16+3*mod(N,70)':cb=128:cr=128"
    sh(folder, FFMPEG .. '-f lavfi -i "%s" -f lavfi -i sine -c:v rawvideo -f nut - 2>/dev/null | \z
            weft run copy.lua --in clip=- --frames 720-722 --codec ffv1 -o o.mkv', endless)
    assert.same({ 20, 21, 22 }, watch(folder:file "o.mkv").numbers)
    assert.equal(3 * 2 * 44100 // 25, #sh(folder, FFMPEG .. "-i o.mkv -vn -f s16le -"))
  end)

  it("may be declared again, and goes back only a little", function()
    local folder <close> = kit.folder()
    folder:write("a.y4m", y4m(60))
    local path, _ <close> = piped(folder, "pipe", "cat a.y4m")
    assert.same({ 40 }, watch(path, { first = 40, count = 1 }).numbers)
    assert.same({ 24, 25 }, watch(path, { first = 24, count = 2 }).numbers)
    local problem = failure_of(watch, path, { first = 23, count = 1 })
    assert.equal("bad-value", problem.code)
    assert.matches("cannot go back to frame 23", problem.message)
  end)

  it("warns of a cut, and of frames asked for past its end", function()
    local folder <close> = kit.folder()
    folder:write("cut.y4m", y4m(5):sub(1, -9))
    folder:write("whole.y4m", y4m(2))
    local cut, _ <close> = piped(folder, "cut", "cat cut.y4m")
    local seen = watch(cut)
    assert.same({ from_to(0, 3), "damaged" }, { seen.numbers, seen.warnings[1].code })
    local whole, _ <close> = piped(folder, "whole", "cat whole.y4m")
    seen = watch(whole, { count = 4 })
    assert.same({ { 0, 1, 1, 1 }, "past-end" }, { seen.numbers, seen.warnings[1].code })
  end)

  it("meets the run's timeout when it stalls, before its header or after", function()
    local folder <close> = kit.folder()
    sh(folder, "mkfifo silent slow")
    assert.equal("timeout", failure_of(watch, folder:file "silent", nil, { timeout = 0.2 }).code)
    local writer <close> = assert(io.open(folder:file "slow", "r+b"))
    writer:write(y4m(3)):flush()
    local problem = failure_of(watch, folder:file "slow", nil, { timeout = 2 })
    assert.equal("timeout", problem.code)
    assert.matches("frame 3", problem.message)
  end)
end)
