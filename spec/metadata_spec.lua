-- What an output has of its inputs' metadata, by oiiotool and ffprobe; and the header's `format` and `size`.
local fx = require "weft.fx"
local json = require "dkjson"
local kit = require "spec.kit"
local timecode = require "weft.media.timecode"
local weft = require "weft"

local folder

local function shell(command, ...)
  local status, output, errors = folder:shell(command:format(...))
  assert.equal(0, status, errors)
  return output
end

local function render(build, file, range, options)
  options = options or {}
  local run <close> = weft.run(weft.graph { build = build, format = options.format }, {
    outputs = { out = folder:file(file) },
    fps = options.fps,
    size = options.size,
  })
  run:render(range)
  return run:warnings()
end

local function input(g, name, options)
  options = options or {}
  options.file = folder:file(name)
  return g:input(name, options)
end

local function attributes(file)
  local found = {}
  for name, value in shell("oiiotool --info -v %s", file):gmatch '\n    ([%w:]+): "?([^\n"]*)' do
    found[name] = value
  end
  return found
end

local function stream(file)
  return json.decode(shell("ffprobe -v error -select_streams v -show_streams -of json %s", file)).streams[1]
end

describe("timecode", function()
  it("counts as SMPTE 12M does", function()
    assert.equal("00:00:01:00", timecode.add("00:00:00:23", 1, 24000 / 1001))
    assert.equal("23:59:59:24", timecode.add("00:00:00:00", -1, 25))
    assert.equal("00:01:00;02", timecode.add("00:00:59;29", 1, 29.97))
    assert.equal("00:10:00;00", timecode.add("00:09:59;29", 1, 29.97))
    assert.equal("00:01:00;04", timecode.add("00:00:59;59", 1, 59.94))
    assert.equal("01:00:00;00", timecode.add("00:00:00;00", 107892, 29.97))
  end)

  it("gives each frame of eleven minutes its own label, and can go back", function()
    local label = "00:59:00;02"
    for count = 1, 11 * 1800 do
      local following = timecode.add(label, 1, 29.97)
      assert.is_true(following > label and timecode.add(following, -count, 29.97) == "00:59:00;02")
      label = following
    end
  end)

  it("is refused where it is none", function()
    assert.equal("bad-value", kit.problem(weft.timecode, "1:00").code)
    for _, metadata in ipairs {
      { timecode = "noon" },
      { timecode = "01:00:00:60" },
      { pixel_aspect = 0 },
      { light_levels = { 1 } },
      { x = {} },
    } do
      local graph = kit.graph(function(g)
        g:output("out", g:image("grey", { clear = 0.5 }), { metadata = metadata })
      end)
      assert.equal("bad-value", kit.problem(weft.plan, graph, { outputs = { out = "out.exr" } }).code)
    end
  end)
end)

describe("an output's metadata", function()
  lazy_setup(function()
    folder = kit.folder()
    local words = {}
    for number = 8, 13 do
      words[#words + 1] = (
        "--pattern constant:color=.5,.2,.1 32x16 3 -d half --attrib:type=timecode smpte:TimeCode 10:00:00:%02d"
        .. " --attrib reelName A001 --attrib PixelAspectRatio 2.0 --attrib focus %d -o plate.%d.exr"
      ):format(number + 10, number, number)
    end
    shell("oiiotool %s --create 32x16 4 -o cg.10.exr -o cg.11.exr -o cg.12.exr", table.concat(words, " "))
    shell(
      "ffmpeg -v error -f lavfi -i testsrc2=s=32x16:r=30000/1001:d=0.5 -vf setfield=tff"
        .. " -timecode '00:00:59;25' -flags +ildct -c:v prores_ks clip.mov"
    )
  end)
  lazy_teardown(function()
    local _ <close> = folder
  end)

  local function comp(metadata)
    return function(g)
      local cg = input(g, "cg.%d.exr")
      local plate = input(g, "plate.%d.exr")
      assert.same({ "10:00:00:20", 10 }, { plate.metadata.timecode, plate.metadata.focus })
      g:output("out", fx.composite(g, plate, cg), { metadata = metadata })
    end
  end

  it("has the timecode of the plate under each frame, its reel and its pixels' shape, and no more", function()
    assert.same({}, render(comp(), "comp.%d.exr"))
    for number = 10, 12 do
      local found = attributes(("comp.%d.exr"):format(number))
      assert.same(
        { ("10:00:00:%d"):format(number + 10), "A001", "2" },
        { found["smpte:TimeCode"], found.reelName, found.PixelAspectRatio }
      )
      assert.is_nil(found.focus)
    end
  end)

  it("starts a video at the first frame rendered", function()
    render(comp(), "comp.mov", { first = 11 }, { fps = 24 })
    local video = stream "comp.mov"
    assert.same({ "10:00:00:21", "2:1" }, { video.tags.timecode, video.sample_aspect_ratio })
    render(function(g)
      g:output("out", fx.blur(g, input(g, "clip.mov", { offset = 2 })), { codec = "prores" })
    end, "cut.mov", { first = 4 })
    assert.equal("00:01:00;03", stream("cut.mov").tags.timecode)
  end)

  it("takes the script's over the inputs', and counts its timecode on", function()
    render(comp { timecode = "01:00:00:23", reel = false, owner = "Zoë" }, "own.%d.exr", nil, { fps = 24 })
    local found = attributes "own.12.exr"
    assert.same({ "01:00:01:01", "Zoë" }, { found["smpte:TimeCode"], found.Copyright or found.owner })
    assert.is_nil(found.reelName)
  end)

  it("keeps each file's own attributes in a straight pass", function()
    render(function(g)
      g:output("out", input(g, "plate.%d.exr"))
    end, "copy.%d.exr")
    assert.same({ "8", "13" }, { attributes("copy.8.exr").focus, attributes("copy.13.exr").focus })
  end)

  it("has nothing of an input that does not feed it", function()
    render(function(g)
      g:output("other", input(g, "plate.%d.exr"))
      g:output("out", fx.blur(g, input(g, "cg.%d.exr")))
    end, "apart.exr", { first = 10, last = 10 })
    assert.is_nil(attributes("apart.exr").reelName)
  end)

  it("has the shape of pixels that the passes leave", function()
    local function graded(g)
      return fx.blur(g, fx.tonemap(g, input(g, "plate.8.exr")))
    end
    local shapes = {
      ["1"] = function(g)
        return fx.pad(g, fx.resize(g, graded(g), { size = { 32, 8 } }), { size = { 32, 16 } })
      end,
      ["2"] = function(g)
        local square = fx.crop(g, graded(g), { aspect = 1 })
        assert.same({ 8, 16 }, { square.size.width, square.size.height })
        return square
      end,
      ["4"] = function(g)
        return fx.resize(g, graded(g), { size = { 16, 16 } })
      end,
      ["1.0"] = function(g)
        return fx.composite(g, input(g, "cg.10.exr"), input(g, "plate.%d.exr"))
      end,
    }
    for expected, shape in pairs(shapes) do
      local warnings = render(function(g)
        g:output("out", shape(g))
      end, "shaped.exr", { count = 1 })
      assert.same(
        { tonumber(expected), 0 },
        { tonumber(attributes("shaped.exr").PixelAspectRatio), #warnings }
      )
    end
  end)

  it("is the clip's also by way of its planes, and counts on at another rate", function()
    render(function(g)
      g:output("out", fx.blur(g, input(g, "clip.mov").planes.luma), { codec = "prores" })
    end, "luma.mov", { first = 4, count = 1 }, { fps = 25 })
    assert.same(
      { "00:00:59:24", "tt" },
      { stream("luma.mov").tags.timecode, (stream("luma.mov").field_order:gsub("tb", "tt")) }
    )
  end)

  it("keeps a field order, but not through fx.deinterlace", function()
    for _, is_deinterlaced in ipairs { false, true } do
      render(function(g)
        local clip = input(g, "clip.mov")
        local picture = is_deinterlaced and fx.deinterlace(g, clip) or clip
        g:output("out", fx.tonemap(g, picture), { codec = "prores" })
      end, "fields.mov", { count = 2 })
      local frame =
        shell "ffprobe -v error -show_entries frame=interlaced_frame,top_field_first -of csv=p=0 fields.mov"
      assert.equal(is_deinterlaced and "0,0" or "1,1", frame:match "%d,%d")
    end
  end)

  describe("beside it, the header's", function()
    it("format keeps floats through filters, effects and half inputs", function()
      render(function(g)
        local shader = weft.glsl [[
          uniform sampler2D source;
          vec4 shade(vec2 uv) { return vec4(texture(source, uv).rrr * 200001.0, 1.0); }
        ]]
        local soft = fx.blur(g, input(g, "plate.8.exr"), { sigma = 0 })
        assert.equal("rgba32f", soft.format)
        g:output("out", g:filter("depth", { shader = shader, bind = { source = soft } }))
      end, "depth.exr", nil, { format = "rgba32f" })
      assert.matches("Stats Min: 100000%.50* ", shell "oiiotool --stats depth.exr")
    end)

    it("size is never passed over: the file is resampled as oiiotool would, or there is a warning", function()
      shell "oiiotool --pattern checker:width=5:height=3 48x32 3 -d float -o board.exr --resize:filter=lanczos3 20x12 -o want.exr"
      local warnings = render(function(g)
        g:output("out", input(g, "board.exr"))
      end, "small.exr", nil, { size = { 20, 12 } })
      assert.same({}, warnings)
      local want, got = weft.pixels(folder:file "want.exr"), weft.pixels(folder:file "small.exr")
      assert.same({ 20, 12 }, { got.width, got.height })
      for at = 0, 14 * 6 - 1 do
        assert.near(want:at(3 + at % 14, 3 + at // 14), (got:at(3 + at % 14, 3 + at // 14)), 1e-3)
      end
      warnings = render(function(g)
        g:output("out", g:image("fixed", { size = { 3, 3 }, clear = 1 }))
      end, "fixed.exr", nil, { size = { 20, 12 } })
      assert.equal("unused", warnings[1].code)
    end)
  end)
end)
