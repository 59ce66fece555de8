-- The footage is made by oiiotool and ffmpeg, and the results are held against those, ocioconvert and ffprobe.
local json = require "dkjson"
local lfs = require "lfs"
local weft = require "weft"
require "weft.spec"

-- 2.39:1 leaves 134 of the 180 rows. Each frame of the render has its box 8 pixels further on.
local WIDTH, HEIGHT, BAR = 320, 180, 23
local FIRST, LAST, HANDLES, FPS = 1001, 1004, 2, 24
local SAMPLES_A_FRAME = 48000 // FPS

local folder, here

local function shell(command, ...)
  local pipe = assert(io.popen(("cd '%s' && { %s; } 2>log"):format(folder, command:format(...))))
  local output = pipe:read "a"
  if not pipe:close() then
    local log <close> = assert(io.open(folder .. "/log"))
    error(command:format(...) .. ": " .. log:read "a")
  end
  return output
end

local function make_footage()
  local plates, renders = {}, {}
  for number = FIRST - HANDLES, LAST + HANDLES do
    local level = 0.3 + 0.02 * (number - FIRST)
    local frames = number - FIRST + 22
    plates[#plates + 1] = (
      "--pattern fill:left=%g,0.2,0.25:right=0.6,%g,0.5 %dx%d 3 -d uint10"
      .. " --attrib:type=timecode smpte:TimeCode 10:00:%02d:%02d -o plate.%04d.dpx"
    ):format(level, level, WIDTH, HEIGHT, frames // FPS, frames % FPS, number)
  end
  local names = "R,G,B,A,diffuse.R,diffuse.G,diffuse.B,specular.R,specular.G,specular.B"
  for number = FIRST, LAST do
    renders[#renders + 1] = (
      "--create %dx%d 10 --chnames %s --fill:color=.4,.3,.15,.75,.3,.2,.05,.1,.1,.1 64x64+%d+60"
      .. " -d half -o cg.%d.exr"
    ):format(WIDTH, HEIGHT, names, 96 + 8 * (number - FIRST), number)
  end
  shell("oiiotool %s", table.concat(plates, " "))
  shell("oiiotool %s", table.concat(renders, " "))
  shell "ffmpeg -v error -f lavfi -i 'aevalsrc=sin(n*n/9e4)/2:s=48000:d=1' sound.wav"
end

-- One frame as other programs make it, with twice the specular light.
local function reference(number)
  local config = ("OCIO='%s/config.ocio'"):format(here)
  shell("oiiotool plate.%d.dpx -d float -o log.exr", number)
  shell("%s ocioconvert log.exr 'ARRI LogC3 (EI800)' plate.exr ACEScg", config)
  shell(
    "oiiotool cg.%d.exr --ch R,G,B,A cg.%d.exr --ch R=specular.R,G=specular.G,B=specular.B,A=0 --add"
      .. " plate.exr --ch R,G,B,A=1 --over --ch R,G,B -d float -o comp.exr",
    number,
    number
  )
  shell("%s ocioconvert comp.exr ACEScg cct.exr ACEScct", config)
  shell("ocioconvert --lut '%s/shot.cc' cct.exr graded.exr", here)
  shell(
    "%s ocioconvert --view graded.exr ACEScct shown.exr 'Rec.1886 Rec.709 - Display' 'ACES 1.0 - SDR Video'",
    config
  )
  return weft.pixels(folder .. "/shown.exr", { space = "raw" })
end

local function options_for(outputs)
  return {
    inputs = { cg = folder .. "/cg.####.exr", plate = folder .. "/plate.####.dpx" },
    params = { specular = 2 },
    fps = FPS,
    outputs = outputs,
    video = { audio = folder .. "/sound.wav" },
  }
end

-- A function from a pixel to its R'G'B', as FFmpeg decodes that frame by the file's own tags.
local function decoded(file, index)
  local bytes =
    shell("ffmpeg -v error -i %s -vf 'select=eq(n\\,%d),zscale,format=gbrpf32le' -f rawvideo -", file, index)
  return function(x, y)
    local function sample(plane)
      return (string.unpack("<f", bytes, 1 + 4 * ((plane * HEIGHT + y) * WIDTH + x)))
    end
    return sample(2), sample(0), sample(1)
  end
end

-- A step of 8 keeps away from the edges of the box, which subsampled chroma blurs.
local function assert_picture(expected, at, step, tolerance)
  for y = BAR + step + 1, HEIGHT - BAR - step, step do
    for x = 4, WIDTH - 1, step do
      local want, got = { expected:at(x, y) }, { at(x, y) }
      for channel = 1, 3 do
        assert.near(want[channel], got[channel], tolerance, ("channel %d at (%d, %d)"):format(channel, x, y))
      end
    end
  end
end

local function ink(pixels, left, top, right, bottom)
  local values = {}
  for y = top, bottom do
    for x = left, right do
      values[#values + 1] = pixels:at(x, y) > 0.3 and "#" or " "
    end
  end
  return table.concat(values)
end

describe("dailies #slow", function()
  local graph = weft.load "graph.lua"
  local expected, finished = {}, {}

  lazy_setup(function()
    here = debug.getinfo(graph.build, "S").source:match "^@(.*)/graph%.lua$"
    here = here:find "^/" and here or lfs.currentdir() .. "/" .. here
    folder = os.tmpname()
    assert(os.remove(folder) and lfs.mkdir(folder))
    make_footage()
    expected[1002], expected[1004] = reference(1002), reference(1004)
    local run <close> =
      weft.run(graph, options_for { master = folder .. "/shot.mov", review = folder .. "/shot.mp4" })
    run:render { first = 1002 }
    assert.same({}, run:warnings())
    finished = run:read "master"
  end)

  lazy_teardown(function()
    os.execute(("rm -r '%s'"):format(folder))
  end)

  it("is valid, with footage and without", function()
    assert.same({}, weft.check(graph))
    assert.same({}, weft.check(graph, { inputs = options_for().inputs }))
  end)

  it("has the pixels that oiiotool and ocioconvert make of the same frames", function()
    local function at(x, y)
      return finished:at(x, y)
    end
    assert_picture(expected[1004], at, 1, 2e-4)
  end)

  it("is letterboxed, and has its burn-ins in the bars", function()
    for _, y in ipairs { 0, BAR - 1, HEIGHT - BAR, HEIGHT - 1 } do
      assert.same({ 0, 0, 0, 1 }, { finished:at(WIDTH // 2, y) })
    end
    assert.is_true(finished:at(WIDTH // 2, BAR) > 0.1 and finished:at(WIDTH // 2, HEIGHT - BAR - 1) > 0.1)
    local run <close> = weft.run(graph, options_for())
    run:step()
    local first = run:read "master"
    local function differs(...)
      assert.matches("#", ink(first, ...))
      return ink(first, ...) ~= ink(finished, ...)
    end
    assert.is_false(differs(0, 0, WIDTH - 1, BAR - 1), "the shot's name")
    assert.is_true(differs(0, HEIGHT - BAR, WIDTH // 2, HEIGHT - 1), "the timecode")
    assert.is_true(differs(WIDTH // 2, HEIGHT - BAR, WIDTH - 1, HEIGHT - 1), "the frame's number")
  end)

  for file, wanted in pairs {
    ["shot.mov"] = { "prores", "yuv422p10le", tolerance = 0.006 },
    ["shot.mp4"] = { "h264", "yuv420p", tolerance = 0.04 },
  } do
    it("writes those pixels to " .. file .. ", with their tags and the plate's timecode", function()
      local video =
        json.decode(shell("ffprobe -v error -count_frames -show_streams -of json %s", file)).streams[1]
      assert.same(
        { wanted[1], wanted[2], WIDTH, HEIGHT },
        { video.codec_name, video.pix_fmt, video.width, video.height }
      )
      assert.same(
        { "3", "24/1", "10:00:00:23" },
        { video.nb_read_frames, video.avg_frame_rate, video.tags.timecode }
      )
      assert.same(
        { "tv", "bt709", "bt709", "bt709" },
        { video.color_range, video.color_space, video.color_transfer, video.color_primaries }
      )
      assert_picture(expected[1002], decoded(file, 0), 8, wanted.tolerance)
      assert_picture(expected[1004], decoded(file, 2), 8, wanted.tolerance)
    end)
  end

  it("has the sound of those frames: to the sample as ProRes, and in step as H.264", function()
    local function samples(file)
      return shell("ffmpeg -v error -i %s -f s16le -", file)
    end
    local own = samples("sound.wav"):sub(2 * SAMPLES_A_FRAME + 1, 2 * 4 * SAMPLES_A_FRAME)
    assert.is_true(own == samples "shot.mov")
    local coded = samples "shot.mp4"
    local function difference(slip)
      local sum = 0
      for at = 3, #own - 3, 2 do
        sum = sum + math.abs(string.unpack("<h", own, at) - string.unpack("<h", coded, at + 2 * slip))
      end
      return sum
    end
    assert.is_true(2 * difference(0) < math.min(difference(-1), difference(1)))
  end)
end)
