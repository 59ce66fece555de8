-- Video and streamed textures.
--
--     lua5.4 tools/bench/streaming.lua play|transcode|memory|flight FOLDER
local clock = require("weft.core").clock
local process = require "tools.bench.process"
local weft = require "weft"

local benchmarks, folder = {}, assert(arg[2], "name a folder for its files")

local function timed(fn, ...)
  local start = clock()
  fn(...)
  return clock() - start
end

local function render(graph, options, range)
  local run <close> = weft.run(graph, options)
  return run:render(range)
end

local NOISE = weft.glsl [[
  vec4 shade(vec2 uv) {
    return vec4(fract(sin(dot(uv, vec2(371, 917)) + vec3(1, 2, 3) + weft_time) * 43758.5), 1);
  }
]]

local function make_y4m(name, size, frames)
  local graph = weft.graph {
    size = size,
    build = function(g)
      g:output("out", g:filter("noise", { shader = NOISE }), { bits = 10 })
    end,
  }
  render(graph, { outputs = { out = folder .. "/" .. name } }, { count = frames })
  return folder .. "/" .. name
end

-- 8K 10-bit 4:2:0 from the page cache through graphs/grade, paced at 60 and unpaced.
function benchmarks.play()
  local frames = tonumber(os.getenv "FRAMES") or 120
  local path = make_y4m("8k.y4m", { 7680, 4320 }, frames)
  for _, lookahead in ipairs { 10, 0 } do
    local late, options =
      {}, { inputs = { plate = path }, lookahead = lookahead, timing = false, thermal = "nominal" }
    local free <close> = weft.run("graphs/grade", options)
    free:step(5)
    local seconds = timed(free.step, free, frames - 5)
    free:close()
    options.refresh = 60
    function options.on_present(shown)
      -- The last frame of a step is also downloaded, which a player's is not.
      local counted = shown.frame >= 5 and shown.frame < frames - 1
      late[#late + 1] = counted and shown.refreshes > 1 and shown.frame or nil
    end
    local paced <close> = weft.run("graphs/grade", options)
    paced:step(frames)
    print(
      ("lookahead %2d: %.1f frames a second unpaced; paced, %d of %d late: %s"):format(
        lookahead,
        (frames - 5) / seconds,
        #late,
        frames - 6,
        table.concat(late, " ")
      )
    )
  end
  os.remove(path)
end

-- H.264 to H.264 through one filter, beside each stage alone. Stages share the cores, so it also gives their
-- sum.
function benchmarks.transcode()
  local size, frames, input = os.getenv "SIZE" or "640x360", 300, folder .. "/in.mp4"
  process.output(
    "ffmpeg -v error -y -f lavfi -i testsrc2=%s:30,noise=alls=8:allf=t -frames %d -crf 18 %q",
    size,
    frames,
    input
  )
  process.output("ffmpeg -v error -y -i %q %q", input, folder .. "/in.y4m")
  local dim =
    weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return 0.9 * texelFetch(s, weft_pixel, 0); }"
  local graph = weft.graph {
    build = function(g)
      g:output("out", g:filter("dim", { shader = dim, bind = { s = g:input "clip" } }))
    end,
  }
  local function through(from, to)
    local run <close> =
      weft.run(graph, { inputs = { clip = from }, outputs = { out = folder .. to }, timing = false })
    return timed(run.render, run)
  end
  local times = { {}, {}, {}, {} }
  for round = 1, 3 do
    times[1][round] = timed(process.output, "ffmpeg -v error -i %q -f null -", input)
    times[2][round] = through(folder .. "/in.y4m", "/out.y4m")
    times[3][round] = timed(
      process.output,
      "ffmpeg -v error -y -i %q -crf 18 %q",
      folder .. "/out.y4m",
      folder .. "/alone.mp4"
    )
    times[4][round] = through(input, "/out.mp4")
  end
  local decode, shade, encode, whole =
    process.median(times[1]), process.median(times[2]), process.median(times[3]), process.median(times[4])
  print(
    ("frames a second: decode %.0f, graph %.0f, encode %.0f, together %.0f"):format(
      frames / decode,
      frames / shade,
      frames / encode,
      frames / whole
    )
  )
  print(
    ("%.0f%% of the slowest stage, %.0f%% of all three in turn"):format(
      100 * math.max(decode, shade, encode) / whole,
      100 * (decode + shade + encode) / whole
    )
  )
end

function benchmarks.memory()
  local input = folder .. "/long.mp4"
  process.output("ffmpeg -v error -y -f lavfi -i testsrc2=128x72 -frames 10000 -preset ultrafast %q", input)
  local run <close> = weft.run(
    "graphs/edit",
    { inputs = { main = input, left = input }, outputs = { cut = folder .. "/long.mkv" } }
  )
  run:render {
    progress = function(done)
      if done % 2000 == 0 then
        print(
          ("frame %5d: %.1f MB, %d GPU allocations"):format(
            done,
            process.megabytes(),
            run:stats().allocations
          )
        )
      end
    end,
  }
end

-- The 32K flight at 1080p.
function benchmarks.flight()
  local pack = folder .. "/land.pack"
  print(
    ("%.1f s to pack"):format(
      timed(os.execute, ("weft pack texture %q graphs/flight/land.lua --grid 16x16"):format(pack))
    )
  )
  local options = { size = { 1920, 1080 }, inputs = { land = pack }, timing = false, params = { speed = 4 } }
  local offline <close>, bytes = weft.run("graphs/flight", options), 0
  for _, resource in ipairs(weft.plan("graphs/flight", options).resources) do
    bytes = bytes + (resource.name:find "^@[apw][tan]" and resource.bytes or 0)
  end
  print(
    ("%.1f MB on the GPU; offline %.2f ms a frame"):format(
      bytes / 1e6,
      timed(offline.step, offline, 300) / 0.3
    )
  )
  options.refresh = 60
  local paced <close> = weft.run("graphs/flight", options)
  paced:step(300)
  print(
    ("paced: %.2f ms a frame, %d of 300 missed"):format(paced:stats().frame_ms.median, paced:stats().missed)
  )
  os.remove(pack)
end

assert(benchmarks[arg[1]], "say play, transcode, memory or flight")()
