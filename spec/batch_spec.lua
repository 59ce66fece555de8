local glob = require "weft.cli.batch.glob"
local json = require "dkjson"
local kit = require "spec.kit"
local lfs = require "lfs"
local weft = require "weft"

-- Red is the input's times the gain, green counts the frames that have run, and blue is the tint's.
local GRAPH = [==[
local weft = require "weft"
return weft.graph {
  params = { gain = 1, tint = { 0, 0, 0 }, odd = false },
  build = function(g, p)
    local plate = g:input("plate", { space = "raw" })
    local sum = g:image("sum", { format = "rgba32f" })
    g:filter("sum", {
      to = sum,
      shader = weft.glsl [[
        uniform sampler2D plate, before;
        uniform float gain;
        uniform vec3 tint;
        vec4 shade(vec2 uv) { return vec4(texture(plate, uv).r * gain, texture(before, uv).g + 1.0, tint.b, 1); }
      ]],
      bind = { plate = plate, before = sum.previous, gain = p.gain, tint = p.tint },
    })
    if p.odd then
      g:warn("unsupported", "this is odd")
    end
    g:output("color", sum)
  end,
}
]==]

local folder

local function picture(name, red, size)
  weft.pixels({ size = size or { 2, 2 }, fill = { red, 0, 0, 1 } }):save(folder:file(name), { space = "raw" })
end

local function shot()
  for number = 1001, 1010 do
    picture(("shot/p.%d.exr"):format(number), number - 1000)
  end
  return folder:file "shot/p.####.exr"
end

local function rgb(name)
  return { table.unpack({ weft.pixels(folder:file(name)):at(0, 0) }, 1, 3) }
end

local function exits(expected, flags)
  local status, output, errors = folder:shell("weft " .. flags)
  assert.equal(expected, status, errors)
  return errors, output
end

local function probe(name)
  local _, output = folder:shell("ffprobe -v error -count_frames -of json -show_streams " .. kit.quote(name))
  return json.decode(output).streams
end

before_each(function()
  folder = kit.folder()
  folder:write("graph.lua", GRAPH)
end)

after_each(function()
  folder:__close()
end)

describe("a glob", function()
  local function stems(pattern)
    local found = {}
    for index, match in ipairs(glob.matches(folder:file(pattern))) do
      found[index] = match.stem
    end
    return found
  end

  it("gives files in natural order, without hidden ones or folders", function()
    for _, name in ipairs { "t10.png", "T2.png", "t1.v2.png", "._t1.png", "t3.png/x", "é.png" } do
      folder:write(name, "")
    end
    assert.same({ "t1.v2", "T2", "t10", "é" }, stems "*.png")
    assert.same({ "é" }, stems "?.png")
    assert.same({ "t1.v2", "t10" }, stems "[r-t]*.png")
    assert.same({ "x" }, stems "**/x")
  end)

  it("takes brackets, # and % as they stand in a name, and else as a set or a sequence", function()
    for _, name in ipairs { "[v2]/a#.png", "[v2]/50%d.png", "s/a.0001.exr", "s/a.0002.exr", "s/b_0007.exr" } do
      folder:write(name, "")
    end
    assert.same({ "50%d", "a#" }, stems "[v2]/*")
    assert.same({ "a#" }, stems "*/*#.png")
    assert.same({ "a", "b" }, stems "s/*####.exr")
    assert.equal(folder:file "s/a.%04d.exr", glob.matches(folder:file "*/a.%04d.exr")[1].path)
  end)

  it("takes an ending in any letter case, and braces as a list unless a name has them", function()
    for _, name in ipairs { "a.glb", "b.GLB", "c.obj", "d.fbx", "{a,b}/e.obj", "s/f.01.EXR", "s/g.01.png" } do
      folder:write(name, "")
    end
    assert.same({ "a", "b" }, stems "*.glb")
    assert.same({ "a", "b", "c" }, stems "*.{obj,glb,GLB}")
    assert.same({ "a", "b" }, stems "{a,b}.glb")
    assert.same({ "e" }, stems "{a,b}/*.{obj,glb}")
    assert.same({ "f", "g" }, stems "s/*##.{exr,png}")
    folder:write("{a,b}.glb", "")
    assert.same({ "{a,b}" }, stems "{a,b}.*")
  end)
end)

describe("a batch", function()
  it("renders every combination from fresh state, and goes on past a bad file", function()
    picture("in/take#1.exr", 1)
    picture("in/é [50%d].png", 0.2, { 3, 1 })
    folder:write("in/bad.png", "not a picture")
    local errors = exits(
      1,
      "run . --each 'plate=in/*' --wedge gain=2,5 --wedge tint=0,0,1,0,0,3 --frames 2"
        .. " -o 'out/{plate} {gain} {tint}.exr' --capture 'sum=seq/{name}.##.exr' --stats last.json"
    )
    assert.matches("4 jobs failed.*in/bad.png", errors)
    assert.same({ 8, 16 }, { #folder:list "out", #folder:list "seq" })
    assert.same({ 5, 2, 3 }, rgb "out/take#1 5 0,0,3.exr")
    assert.same({ 2, 1, 1 }, rgb "seq/take#1_2_0,0,1.00.exr")
    assert.near(0.4, rgb("out/é [50%d] 2 0,0,1.exr")[1], 1e-3)
    assert.equal(3, weft.pixels(folder:file "out/é [50%d] 2 0,0,1.exr").width)
    assert.equal(0, json.decode(kit.read(folder:file "last.json")).compiles)
  end)

  it("makes a video of each video, and keeps those that are there", function()
    for name, count in pairs { one = 1, two = 2 } do
      local frames = ("FRAME\n" .. ("\128"):rep(6)):rep(count)
      folder:write(("in/%s.y4m"):format(name), "YUV4MPEG2 W2 H2 F24:1 Ip C420jpeg\n" .. frames)
    end
    folder:write("out/one 1#.y4m", "kept")
    folder:write("label.lua", (GRAPH:gsub("odd = false", "%0, label = 'x'")))
    exits(
      0,
      "run label.lua --each 'plate=in/*.y4m' --wedge 'label=1#' -o 'out/{plate} {label}.y4m' --skip-existing"
    )
    assert.equal("kept", kit.read(folder:file "out/one 1#.y4m"))
    assert.equal(2, select(2, kit.read(folder:file "out/two 1#.y4m"):gsub("FRAME", "")))
  end)

  it("is refused before anything is rendered if it would lose a file, or is misspelt", function()
    picture("in/a.png", 1)
    picture("in/a.exr", 1)
    picture("in/a7.png", 1)
    assert(lfs.link("in", folder:file "link", true))
    for flags, status in pairs {
      ["--each 'plate=in/a.*' -o 'out/{plate}.png'"] = 2,
      ["--each 'plate=in/*.png' -o 'link/./{plate}.png'"] = 2,
      ["--each 'plate=in/*.png' -o 'in/{plate}#.png'"] = 2,
      ["--each 'plate=in/*.png' -o 'out/{plat}.png'"] = 2,
      ["--each 'plate=in/*.tif' -o 'out/{plate}.png'"] = 1,
      ["--in plate=in/a.png --wedge gain=1,x -o 'out/{gain}.png'"] = 1,
      ["--in plate=in/a.png --wedge tint=1,2 -o 'out/{tint}.png'"] = 2,
    } do
      exits(status, "run . " .. flags)
    end
    assert.same({ { "graph.lua", "in", "link" }, 3 }, { folder:list(), #folder:list "in" })
  end)

  it("tells files of one name apart by their endings", function()
    picture("in/a.png", 1)
    picture("in/a.exr", 2)
    exits(0, "run . --each 'plate=in/a.*' -o 'out/{plate}_{plate.ending}.exr'")
    assert.same({ 1, 2 }, { rgb("out/a_png.exr")[1], rgb("out/a_exr.exr")[1] })
  end)

  it("is not there without its flags, so braces are only characters", function()
    picture("a.png", 1)
    exits(0, "run . --in plate=a.png -o '{name}.exr'")
    assert.same({ 1, 1, 0 }, rgb "{name}.exr")
  end)
end)

describe("a range", function()
  local function render(range, outputs)
    local options =
      { inputs = { plate = shot() }, outputs = outputs or { color = folder:file "out/####.exr" } }
    local run <close> = weft.run(folder:file "graph.lua", options)
    return run:render(range)
  end

  it("with a step gives those frames of a full run, and counts only them", function()
    local told = {}
    local function progress(done, total)
      told[#told + 1] = done .. "/" .. total
    end
    assert.equal(3, render { first = 1002, last = 1009, step = 3, progress = progress })
    assert.same({ "1002.exr", "1005.exr", "1008.exr" }, folder:list "out")
    assert.same({ 8, 8, 0 }, rgb "out/1008.exr")
    assert.same({ "1/3", "2/3", "3/3" }, told)
  end)

  it("fills in only the files that are missing or empty, with a full run's state", function()
    for number = 1001, 1008 do
      folder:write(("out/%d.exr"):format(number), number == 1004 and "" or "kept")
    end
    assert.equal(3, render { skip_existing = true })
    assert.same({ { 4, 4, 0 }, { 10, 10, 0 } }, { rgb "out/1004.exr", rgb "out/1010.exr" })
    assert.equal("kept", kit.read(folder:file "out/1005.exr"))
    local command =
      "VK_ICD_FILENAMES=none weft run . --in 'plate=shot/p.####.exr' -o 'out/####.exr' --skip-existing"
    local status, _, errors = folder:shell(command)
    assert.equal(0, status, errors)
    assert.matches("Nothing to render", errors)
  end)

  it("keeps a sequence's frames while it makes the video that is missing", function()
    folder:write("out/1003.exr", "kept")
    local outputs = { color = folder:file "out/####.exr", [true] = folder:file "v.y4m" }
    assert.equal(10, render({ skip_existing = true }, outputs))
    assert.equal("kept", kit.read(folder:file "out/1003.exr"))
    assert.equal(10, select(2, kit.read(folder:file "v.y4m"):gsub("FRAME", "")))
  end)

  it("with a step makes a video that lasts as long as its sound", function()
    local sources = "-f lavfi -i color=s=16x16:r=20:d=1 -f lavfi -i sine=d=1:r=8000"
    assert.equal(0, (folder:shell("ffmpeg -v error " .. sources .. " -c:v mjpeg -c:a pcm_s16le in.mov")))
    exits(0, "run . --in plate=in.mov --frames 0-19x5 -o out.mov")
    local video, sound = table.unpack(probe "out.mov")
    assert.same({ "4", "4/1" }, { video.nb_read_frames, video.r_frame_rate })
    assert.near(1, tonumber(sound.duration), 0.1)
  end)

  it("goes to a farm's tasks with its step, its rate and its strictness", function()
    shot()
    local _, script = exits(
      0,
      "farm . --in 'plate=shot/p.####.exr' --frames 1001-1010x2 --chunk 3 -o '####.exr' --fps 23.976 --strict --print"
    )
    assert.matches("frames=1001%-1005x2 .*frames=1007%-1009x2 .*%-%-strict", script)
    assert.equal(24000 / 1001, tonumber(script:match "%-%-fps=([%d.]+)"))
  end)

  it("is asked for when a count looks like a frame's number", function()
    shot()
    for _, command in ipairs { "run", "farm -o '####.exr'", "inspect", "tune" } do
      local errors = exits(2, command .. " . --in 'plate=shot/p.####.exr' --frames 1005")
      assert.matches("1005%-1005.*1001%-2005", errors)
    end
  end)
end)

describe("--strict", function()
  it("fails a job at a warning that a frame gives, which is otherwise printed", function()
    shot()
    local flags = "run . --each 'plate=shot/p.####.exr' --frames 1010-1011"
    assert.matches("warning%[past%-end%].*1011", exits(0, flags))
    assert.matches("error%[past%-end%].*1 job failed", exits(1, flags .. " --strict"))
  end)

  it("fails at a warning of the build's, before any frame", function()
    picture("a.png", 1)
    assert.matches(
      "error%[unsupported%]",
      exits(1, "run . --in plate=a.png --set odd=on --strict -o out.exr")
    )
    assert.same({ "a.png", "graph.lua" }, folder:list())
  end)
end)
