-- The ways by which a video's frames reach the graph, and leave it. Hardware that is absent is pending.
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local HAS_FFMPEG = kit.shell "ffmpeg -version" == 0
local it = HAS_FFMPEG and it or pending

local FRAMES = 14

local COPY = weft.graph {
  build = function(g)
    g:output("out", g:input("clip", { space = "raw" }), { space = "raw" })
  end,
}

local function ffmpeg(folder, arguments, ...)
  local status, _, errors = folder:shell("ffmpeg -v error -y " .. arguments:format(...))
  assert.equal(0, status, errors)
end

local X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=6"

local function make(folder, size, encoding)
  local source = "-f lavfi -i testsrc2=640x360,scale=%s,noise=alls=20:allf=t -frames %d %s clip.mkv"
  ffmpeg(folder, source, size, FRAMES, encoding)
  return folder:file "clip.mkv"
end

local function open(path, decoder)
  return weft.run(COPY, { inputs = { clip = path }, video = { decoder = decoder }, lookahead = 3 })
end

-- In an order that seeks both ways, repeats a frame, and then reads on while memory is reused.
local ORDER = { 9, 2, 2, 13, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 }

local function assert_same_frames(run, reference)
  for _, frame in ipairs(ORDER) do
    run:render { first = frame, count = 1 }
    reference:render { first = frame, count = 1 }
    assert.is_true(run:read("out"):bytes() == reference:read("out"):bytes(), "frame " .. frame)
  end
end

local function route(run, index)
  local video = run:stats().videos[index or 1]
  return { video.coder, video.path }
end

describe("software decoding", function()
  for _, case in ipairs {
    { "H.264 at a size that needs margins", "202x118", "-c:v libx264 -g 6", "staging" },
    {
      "H.264 cropped on every side",
      "208x128",
      "-c:v libx264 -g 6 -x264-params crop-rect=6,4,2,8",
      "staging",
    },
    { "10-bit HEVC", "200x120", "-pix_fmt yuv420p10le " .. X265, "staging" },
    { "4:2:2 MPEG-2", "176x144", "-c:v mpeg2video -pix_fmt yuv422p -bf 2", "staging" },
    { "FFV1 at an odd size", "61x35", "-c:v ffv1 -pix_fmt yuv444p12le", "staging" },
    {
      "raw video, whose decoder takes no memory",
      "64x36",
      "-c:v rawvideo -chroma_sample_location left",
      "copy",
    },
  } do
    it("gives the samples that ffmpeg does: " .. case[1], function()
      local folder <close> = kit.folder()
      local run <close> = open(make(folder, case[2], case[3]), "software")
      ffmpeg(folder, "-flags unaligned -i clip.mkv -strict -1 clip.y4m")
      local reference <close> = open(folder:file "clip.y4m")
      assert_same_frames(run, reference)
      assert.same({ "software", case[4] }, route(run))
      assert.same({ "none", "staging" }, route(reference))
    end)
  end
end)

local function has(decoder)
  local folder <close> = kit.folder()
  local run <close> = open(make(folder, "256x144", "-c:v libx264"), decoder)
  return (pcall(run.step, run))
end

for _, decoder in ipairs { "nvdec", "vulkan", "vaapi" } do
  describe("the decoder " .. decoder, function()
    local it_if_present = HAS_FFMPEG and has(decoder) and it or pending
    local path = os.getenv "WEFT_THROUGH_HOST" == "1" and "staging" or "gpu"

    for _, case in ipairs {
      { "H.264", "426x238", "-c:v libx264 -g 6" },
      { "interlaced H.264", "320x240", "-c:v libx264 -g 6 -flags +ildct+ilme", may_refuse = true },
      { "8-bit HEVC", "424x240", X265 },
      { "10-bit HEVC", "330x202", "-pix_fmt yuv420p10le " .. X265 },
      { "12-bit HEVC", "328x200", "-pix_fmt yuv420p12le " .. X265, may_refuse = true },
      { "10-bit 4:4:4 HEVC", "328x200", "-pix_fmt yuv444p10le " .. X265, may_refuse = true },
      { "VP9", "322x182", "-c:v libvpx-vp9 -g 6 -deadline realtime", may_refuse = true },
    } do
      it_if_present("keeps on the GPU the pixels that software gives: " .. case[1], function()
        local folder <close> = kit.folder()
        local clip = make(folder, case[2], case[3])
        local run <close> = open(clip, decoder)
        local ok, problem = pcall(run.step, run)
        if not ok and case.may_refuse then
          return assert.equal("unsupported", problem.code)
        end
        local reference <close> = open(clip, "software")
        assert_same_frames(run, reference)
        assert.same({ decoder, path }, route(run))
      end)
    end
  end)
end

describe("a stream that hardware cannot give exactly", function()
  for _, case in ipairs {
    { "4:4:4 H.264 of 10 bits", "256x144", "-c:v libx264 -g 6 -pix_fmt yuv444p10le" },
    { "H.264 cropped on the left", "272x160", "-c:v libx264 -g 6 -x264-params crop-rect=6,4,2,8" },
    { "grey HEVC", "256x144", "-pix_fmt gray " .. X265 },
    { "VP9 at an odd size", "257x145", "-c:v libvpx-vp9 -g 6 -deadline realtime" },
  } do
    it("has software's pixels by default: " .. case[1], function()
      local folder <close> = kit.folder()
      local clip = make(folder, case[2], case[3])
      local run <close> = open(clip)
      local reference <close> = open(clip, "software")
      assert_same_frames(run, reference)
    end)
  end

  it("goes on when its format changes half way", function()
    local folder <close> = kit.folder()
    for name, format in pairs { a = "yuv420p", b = "yuv444p10le" } do
      ffmpeg(folder, "-f lavfi -i testsrc2=256x144 -frames 7 -pix_fmt %s -c:v libx264 %s.h264", format, name)
    end
    local clip = folder:write("both.h264", kit.read(folder:file "a.h264") .. kit.read(folder:file "b.h264"))
    local run <close> = open(clip)
    local reference <close> = open(clip, "software")
    assert_same_frames(run, reference)
    assert.same({ "software", "copy" }, route(run))
  end)

  it("is an error if that hardware is asked for", function()
    local folder <close> = kit.folder()
    local run <close> = open(make(folder, "64x36", "-c:v ffv1"), "nvdec")
    local problem = kit.problem(run.step, run)
    assert.equal("unsupported", problem.code)
    assert.matches("clip.mkv.*nvdec", problem.message)
  end)
end)

describe("--stats", function()
  it("names the path of each video that is read or written", function()
    local folder <close> = kit.folder()
    make(folder, "64x36", "-c:v libx264")
    folder:write(
      "graph.lua",
      [[return require("weft").graph { build = function(g) g:output("out", g:input "clip") end }]]
    )
    local status, output, errors =
      folder:shell "weft run graph.lua --in clip=clip.mkv --out out.mp4 --decoder software --stats -"
    assert.equal(0, status, errors)
    local found = {}
    for _, video in ipairs(json.decode(output).videos) do
      found[video.file:match "[^/]*$"] = { video.coder, video.path }
    end
    assert.same({ ["clip.mkv"] = { "software", "staging" }, ["out.mp4"] = { "software", "copy" } }, found)
  end)
end)

for _, case in ipairs {
  { "h264_nvenc", "nvenc", "tune=lossless" },
  { "ffv1_vulkan", "vulkan", "level=3", "yuv444p" },
  { "h264_vulkan", "vulkan", "qp=1" },
  { "h264_vaapi", "vaapi", "qp=1" },
} do
  local function encode(folder, name, video)
    local options = { inputs = { clip = folder:file "clip.mkv" }, outputs = { out = folder:file(name) } }
    options.video = video
    local run <close> = weft.run(COPY, options)
    run:render()
    return route(run, 2)
  end

  local function is_present()
    local folder <close> = kit.folder()
    make(folder, "256x144", "-c:v ffv1")
    return (pcall(encode, folder, "out.mkv", { codec = case[1], encoder = case[3], pixel_format = case[4] }))
  end

  describe("the encoder " .. case[1], function()
    local it_if_present = HAS_FFMPEG and is_present() and it or pending

    it_if_present("gets the samples that a lossless encoder in software does", function()
      local folder <close> = kit.folder()
      make(folder, "330x202", "-c:v ffv1 -colorspace bt709")
      local taken = encode(folder, "out.mkv", { codec = case[1], encoder = case[3], pixel_format = case[4] })
      assert.same({ case[2], os.getenv "WEFT_THROUGH_HOST" == "1" and "copy" or "gpu" }, taken)
      encode(folder, "soft.mkv", { codec = "ffv1", pixel_format = case[4] or "yuv420p" })
      local _, _, errors = folder:shell "ffmpeg -i out.mkv -i soft.mkv -lavfi psnr -f null -"
      local least = errors:match "min:(%S+)"
      assert.is_true(least == "inf" or case[3] == "qp=1" and tonumber(least) > 50, errors)
    end)
  end)
end
