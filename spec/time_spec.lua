-- Which frame of each input a frame of the run gets. Every picture here holds its own number.
local fx = require "weft.fx"
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local folder

local function sequence(name, first, last)
  for number = first, last do
    weft
      .pixels({ size = { 2, 2 }, fill = { number, 0, 0, 1 } })
      :save(folder:file(("%s.%04d.exr"):format(name, number)))
  end
  return folder:file(name .. ".####.exr")
end

-- Frame n has the luma 4 n, of full range. With a codec, it has long runs of frames that depend on each other.
local function clip(name, count, rate, codec)
  local parts = { ("YUV4MPEG2 W16 H16 F%s Ip C444 XCOLORRANGE=FULL\n"):format(rate) }
  for number = 0, count - 1 do
    parts[#parts + 1] = "FRAME\n" .. string.char(4 * number):rep(256) .. ("\128"):rep(512)
  end
  local path = folder:write(name .. ".y4m", table.concat(parts))
  if codec then
    assert.equal(0, (folder:shell(("ffmpeg -v error -y -i %s.y4m %s %s.mkv"):format(name, codec, name))))
  end
  return codec and folder:file(name .. ".mkv") or path
end

-- For each frame rendered, the numbers that the images hold which `inputs(g, p)` returns.
local function watcher(inputs, header)
  local seen = {}
  local graph = kit.graph(function(g, p)
    for place, image in ipairs { inputs(g, p) } do
      g:readback("look" .. place, image, function(pixels, info)
        local red = pixels:at(0, 0)
        if not seen[1] or seen[#seen].index ~= info.frame then
          seen[#seen + 1] = { index = info.frame }
        end
        seen[#seen][place] = math.floor((pixels.width == 16 and red * 255 / 4 or red) + 0.5)
      end)
    end
  end, header)
  return graph, seen
end

local function rendered(inputs, range, options)
  local graph, seen = watcher(inputs)
  local run <close> = weft.run(graph, options)
  run:render(range)
  local rows = {}
  for index, numbers in ipairs(seen) do
    rows[index] = table.concat(numbers, " ")
  end
  return table.concat(rows, ", "), run:warnings()
end

describe("time", function()
  local cg, plate, scan
  lazy_setup(function()
    folder = kit.folder()
    cg, plate, scan = sequence("cg", 1001, 1004), sequence("plate", 997, 1008), sequence("scan", 1, 40)
  end)
  lazy_teardown(function()
    local _ <close> = folder
  end)

  it("matches sequences by number where they overlap, and from their starts where they do not", function()
    local seen, warnings = rendered(function(g)
      return g:input("cg", { file = cg }),
        g:input("plate", { file = plate }),
        g:input("scan", { file = scan })
    end)
    assert.equal("1001 1001 1, 1002 1002 2, 1003 1003 3, 1004 1004 4", seen)
    assert.same({}, warnings)
  end)

  it("pairs a video from its start, and matches the sequences after it with each other", function()
    local video = clip("short", 3, "24:1")
    local seen = rendered(function(g)
      return g:input("video", { file = video, space = "raw" }),
        g:input("scan", { file = scan }),
        g:input("cg", { file = cg }),
        g:input("plate", { file = plate })
    end)
    assert.equal("0 1 1001 1001, 1 2 1002 1002, 2 3 1003 1003", seen)
  end)

  it("adds an offset to the number, or to the start", function()
    local seen = rendered(function(g)
      return g:input("cg", { file = cg }),
        g:input("slipped", { file = plate, offset = -2 }),
        g:input("handled", { file = scan, offset = 8 }),
        g:input("renumbered", { file = scan, offset = -990 })
    end, { count = 2 })
    assert.equal("1001 999 9 11, 1002 1000 10 12", seen)
  end)

  it("ends with the first input, wherever its offset puts that", function()
    local seen, warnings = rendered(function(g)
      return g:input("cg", { file = cg, offset = 2 })
    end)
    assert.equal("1003, 1004", seen)
    assert.same({}, warnings)
  end)

  it("takes the frame that a function gives, and calls it once for the inputs that follow another", function()
    local calls = 0
    local seen = rendered(function(g)
      local reversed = g:input("reversed", {
        file = cg,
        frame = function(frame)
          calls = calls + 1
          return 2005 - frame.number
        end,
      })
      local function slow(frame)
        return 1000 + frame.index / 2
      end
      return reversed, g:input("again", { file = reversed }), g:input("slow", { file = plate, frame = slow })
    end)
    assert.equal("1004 1004 1000, 1003 1003 1000, 1002 1002 1001, 1001 1001 1001", seen)
    assert.equal(4, calls)
  end)

  it("follows a parameter in such a function with no new graph", function()
    local graph, seen = watcher(function(g, p)
      local function held()
        return p.hold
      end
      return g:input("scan", { file = scan, frame = held }):at(1)
    end, { params = { hold = 5 } })
    local run <close> = weft.run(graph)
    run:step()
    assert.equal(
      0,
      kit.graphs_declared(function()
        run:set("hold", 20)
        run:step()
      end)
    )
    assert.same({ 6, 21 }, { seen[1][1], seen[2][1] })
  end)

  it("reaches other frames with :at, which holds at the ends with no warning", function()
    local seen, warnings = rendered(function(g)
      local now = g:input("cg", { file = cg })
      assert.equal(now:at(1).name, now:at(3):at(-2).name)
      return now:at(-1), now:at(0), now:at(2), g:input("still", { file = folder:file "scan.0007.exr" }):at(5)
    end)
    assert.equal("1001 1001 1003 7, 1001 1002 1004 7, 1002 1003 1004 7, 1003 1004 1004 7", seen)
    assert.same({}, warnings)
  end)

  it("reads each frame once, however many reach for it", function()
    for _, file in ipairs { scan, clip("coded", 40, "24:1", "-c:v libx264 -qp 0") } do
      for _, lookahead in ipairs { 0, 10 } do
        local graph = watcher(function(g)
          local now = g:input("now", { file = file, space = "raw" })
          return now, now:at(-3), now:at(1), now:at(7), g:input("again", { file = now, offset = -1 })
        end)
        local run <close> = weft.run(graph, { trace = true, lookahead = lookahead })
        run:render()
        run:save_trace(folder:file "trace.json")
        local reads = 0
        for _, event in ipairs(json.decode(kit.read(folder:file "trace.json")).traceEvents) do
          reads = reads + (event.cat == "load" and event.ph ~= "e" and 1 or 0)
        end
        assert.equal(40, reads)
      end
    end
  end)

  it("gives the right frames for any offsets, jumps and numbers in flight", function()
    local files = { scan, clip("long", 40, "24:1", "-c:v libx264 -qp 0 -g 9"), clip("raw", 40, "24:1") }
    math.randomseed(18)
    for round = 1, 9 do
      local file, first = files[round % 3 + 1], round % 3 == 0 and 1 or 0
      local shifts, path = { 0, math.random(-6, -1), math.random(1, 12), math.random(-300, 300) }, { [0] = 9 }
      for index = 1, 29 do
        path[index] = index % 6 == 0 and math.random(-3, 44) or path[index - 1] + (index // 6) % 4 - 1
      end
      local graph, seen = watcher(function(g)
        local function wander(frame)
          return path[frame.index]
        end
        local input = g:input("input", { file = file, space = "raw", frame = wander })
        return input, input:at(shifts[2]), input:at(shifts[3]), input:at(shifts[4])
      end)
      local options = { lookahead = math.random(0, 4), frames_in_flight = math.random(1, 5) }
      local run <close> = weft.run(graph, options)
      run:step(30)
      assert.equal(30, #seen)
      for _, numbers in ipairs(seen) do
        for place, shift in ipairs(shifts) do
          assert.equal(math.max(first, math.min(path[numbers.index] + shift, first + 39)), numbers[place])
        end
      end
    end
  end)

  it("bakes again when the frame that feeds a `once` pass changes, and only then", function()
    local baked = {}
    local graph = kit.graph(function(g)
      local function every_third(frame)
        return 1 + frame.index // 3
      end
      local result = g:filter("bake", {
        once = true,
        bind = { source = g:input("scan", { file = scan, frame = every_third }) },
        shader = weft.glsl "uniform sampler2D source; vec4 shade(vec2 uv) { return texture(source, uv); }",
        on_complete = function(info)
          baked[#baked + 1] = info.frame
        end,
      })
      g:output("out", result)
    end)
    local run <close> = weft.run(graph)
    run:step(8)
    assert.same({ 0, 3, 6 }, baked)
    assert.equal(3, (run:read("out"):at(0, 0)))
  end)

  it("conforms videos to `fps` by time, as FFmpeg's fps filter does", function()
    local video = clip("thirty", 20, "30:1")
    for _, fps in ipairs { 24, 50, 10 } do
      local _, bytes = folder:shell(("ffmpeg -v error -i thirty.y4m -vf fps=%d -f rawvideo -"):format(fps))
      local expected = {}
      for at = 1, #bytes, 768 do
        expected[#expected + 1] = bytes:byte(at) // 4
      end
      local seen, warnings = rendered(function(g)
        return g:input("video", { file = video, space = "raw" })
      end, nil, { fps = fps })
      assert.equal(table.concat(expected, ", "), seen)
      assert.same({}, warnings)
    end
  end)

  it("conforms a second video to the first", function()
    local slow, quick = clip("slow", 3, "25:1"), clip("quick", 6, "50:1")
    local seen = rendered(function(g)
      return g:input("slow", { file = slow, space = "raw" }),
        g:input("quick", { file = quick, space = "raw" })
    end)
    assert.equal("0 0, 1 2, 2 4", seen)
  end)

  it("gives `fps` to the clock, over the header's", function()
    local times = {}
    local graph = kit.graph(function(g)
      local function note(frame)
        times[#times + 1] = { frame.time, frame.fps }
        return 1
      end
      g:output("out", g:input("scan", { file = scan, frame = note }))
    end, { pacing = { fps = 60 } })
    local run <close> = weft.run(graph, { fps = 25 })
    run:step(2)
    assert.same({ { 0, 25 }, { 1 / 25, 25 } }, times)
  end)

  describe("a clip's sound", function()
    -- Each sample holds its own number, and a frame has 320.
    lazy_setup(function()
      clip("mute", 20, "25:1")
      local command = "ffmpeg -v error -i mute.y4m -f lavfi -i aevalsrc=n/32768:s=8000:d=0.8 -c:v ffv1"
      assert.equal(0, (folder:shell(command .. " -c:a pcm_s16le loud.nut")))
    end)

    local function heard(picture, range, header)
      local graph = kit.graph(function(g)
        g:output("out", picture(g, folder:file "loud.nut"), { codec = "ffv1" })
      end, header)
      local run <close> = weft.run(graph, { outputs = { out = folder:file "heard.nut" } })
      run:render(range)
      local _, bytes = folder:shell "ffmpeg -v error -i heard.nut -f s16le -"
      return { string.unpack("<h", bytes), #bytes // 2, #run:warnings() }
    end

    local function by(frame)
      return function(g, file)
        return g:input("clip", { file = file, frame = frame })
      end
    end

    it("starts with the frame that is shown", function()
      local function later(g, file)
        return g:input("clip", { file = file }):at(3)
      end
      assert.same({ 5 * 320, 640, 0 }, heard(later, { first = 2, count = 2 }))
      local skipping = by(function(frame)
        return frame.index + 10
      end)
      assert.same({ 12 * 320, 640, 0 }, heard(skipping, { first = 2, count = 2 }))
    end)

    it("stays whole and in step at twice the rate", function()
      local doubled = by(function(frame)
        return frame.index / 2
      end)
      assert.same({ 5 * 160, 35 * 160, 0 }, heard(doubled, { first = 5 }, { pacing = { fps = 50 } }))
    end)

    it("is warned of where the picture leaves it behind", function()
      assert.equal(1, heard(by(nil), nil, { pacing = { fps = 20 } })[3])
    end)
  end)

  describe("beyond an input's ends", function()
    local line
    local function both(g)
      local first = g:input("plate", { file = plate })
      line = kit.here() + 1
      local second = g:input("cg", { file = cg })
      g:input("unused", { file = folder:file "cg.####.exr", offset = 100 })
      return first, second
    end

    it("holds the nearest frame, and warns once with the frame's number", function()
      local seen, warnings = rendered(both, { first = 1004, last = 1006 })
      assert.equal("1004 1004, 1005 1004, 1006 1004", seen)
      assert.equal(1, #warnings)
      assert.same(
        { "past-end", "warning", line },
        { warnings[1].code, warnings[1].severity, warnings[1].line }
      )
      assert.matches("frame 1005", warnings[1].message)
      assert.matches("frame 997", select(2, rendered(both))[1].message)
      assert.same({}, (select(2, rendered(both, { first = 1001, last = 1004 }))))
    end)

    it("warns too of an input that is only reached with :at", function()
      local _, warnings = rendered(function(g)
        return g:input("cg", { file = cg }):at(1)
      end, { count = 6 })
      assert.matches("frame 1005", warnings[1].message)
    end)

    it("fails a strict run, also where the frames need no Lua", function()
      local graph = kit.graph(function(g)
        g:output("out", g:input("cg", { file = cg }))
      end)
      local run <close> = weft.run(graph, { strict = true })
      local problem = kit.problem(run.render, run, { count = 9 })
      assert.same({ "past-end", "error" }, { problem.code, problem.severity })
      assert.matches("frame 1005", problem.message)
    end)
  end)

  it("refuses what is no frame, and :at on what is no input", function()
    local function problem_of(build)
      return kit.problem(function()
        local run <close> = weft.run(kit.graph(build))
        run:step()
      end).code
    end
    local builds = {
      function(g)
        g:output("out", g:input("cg", { file = cg, frame = tostring }))
      end,
      function(g)
        g:output("out", fx.blur(g, g:input("cg", { file = cg })):at(1))
      end,
      function(g)
        g:output("out", g:input("cg", { file = cg }):at(0.5))
      end,
      function(g)
        g:output("out", g:input("cg", { file = g:image("blank", { clear = 0 }) }))
      end,
    }
    for _, build in ipairs(builds) do
      assert.equal("bad-value", problem_of(build))
    end
  end)
end)
