-- Coded video through a graph, beside libavcodec alone. Both count from their 30th frame.
--
--     lua5.4 tools/bench/coded.lua 4k|8k|three|paced FOLDER [DECODER]
--
-- DECODER is as for `weft run --decoder`; default nvdec. ROUNDS in the environment is 3 by default.
local clock = require("weft.core").clock
local lfs = require "lfs"
local process = require "tools.bench.process"
local weft = require "weft"

local benchmarks, folder, decoder = {}, assert(arg[2], "name a folder for its files"), arg[3] or "nvdec"

local WARM_FRAMES = 30
local ROUNDS = tonumber(os.getenv "ROUNDS") or 3

-- The peer's name for each decoder, and the numbers of threads of which it gets the best; 0 is all.
local PEERS = { nvdec = { "cuda", 1, 2, 4 }, vulkan = { "vulkan", 1, 2 }, software = { "software", 0 } }

local CLIPS = {
  ["4k"] = "3840x2160:60 -frames 60 -c:v libx264 -preset veryfast",
  ["8k"] = "7680x4320:60 -frames 30 -pix_fmt yuv420p10le -c:v libx265 -preset ultrafast"
    .. " -x265-params log-level=error",
}

-- A short piece, repeated, since encoding 8K takes long.
local function clip(name, repeats)
  local piece, path = ("%s/%s.mp4"):format(folder, name), ("%s/%s-%d.mp4"):format(folder, name, repeats)
  if not lfs.attributes(piece) then
    process.output("ffmpeg -v error -f lavfi -i testsrc2=%s %q", CLIPS[name], piece)
  end
  if not lfs.attributes(path) then
    process.output("ffmpeg -v error -stream_loop %d -i %q -c copy %q", repeats - 1, piece, path)
  end
  return path
end

local AVERAGE = weft.graph {
  build = function(g)
    local shader = weft.glsl [[
      uniform sampler2D a, b, c;
      vec4 shade(vec2 uv) { return (texture(a, uv) + texture(b, uv) + texture(c, uv)) / 3.0; }
    ]]
    local bind = { a = g:input "a", b = g:input "b", c = g:input "c" }
    g:output("out", g:filter("average", { shader = shader, bind = bind }))
  end,
}

-- A Weft that has no such option runs with the decoder "default".
local function options_for(inputs)
  local video = decoder ~= "default" and { decoder = decoder } or nil
  return { inputs = inputs, video = video, timing = false, thermal = "nominal" }
end

local function route_of(run)
  local video = (run:stats().videos or {})[1]
  return video and ("%s, %s"):format(video.coder, video.path) or "not known"
end

-- The last frame is also downloaded, which a player's is not, so the rate leaves it out.
local function through_weft(graph, inputs)
  local start, ends = clock(), {}
  local run <close> = weft.run(graph, options_for(inputs))
  local count = run:render {
    progress = function(done)
      ends[done] = clock()
    end,
  }
  return (count - 1 - WARM_FRAMES) / (ends[count - 1] - ends[WARM_FRAMES]), ends[1] - start, route_of(run)
end

local function alone(path, threads, copies)
  local rates = {}
  local output = process.output("weft-bench-decoding %q %s %d %d", path, PEERS[decoder][1], threads, copies)
  for rate in output:gmatch "%S+" do
    rates[#rates + 1] = tonumber(rate)
  end
  return process.median(rates)
end

local function best_threads(path, copies)
  local peer, best, fastest = PEERS[decoder], nil, 0
  for index = 2, #peer do
    local rate = peer[3] and alone(path, peer[index], copies) or 1
    if rate > fastest then
      best, fastest = peer[index], rate
    end
  end
  return best
end

local function race(graph, inputs, path, copies)
  local threads = PEERS[decoder] and best_threads(path, copies)
  local own, starts, peer, route = {}, {}, {}, nil
  for round = 1, ROUNDS do
    own[round], starts[round], route = through_weft(graph, inputs)
    peer[round] = threads and alone(path, threads, copies)
  end
  local rate = process.median(own)
  print(
    ("Weft (%s): %.1f frames a second; the first after %.2f s"):format(route, rate, process.median(starts))
  )
  if threads then
    local limit = process.median(peer)
    print(("libavcodec alone, threads %d: %.1f; Weft has %.0f%%"):format(threads, limit, 100 * rate / limit))
  end
end

for name, repeats in pairs { ["4k"] = 10, ["8k"] = 8 } do
  benchmarks[name] = function()
    local path = clip(name, repeats)
    race("graphs/grade", { plate = path }, path, 1)
  end
end

function benchmarks.three()
  local path = clip("8k", 8)
  race(AVERAGE, { a = path, b = path, c = path }, path, 3)
end

-- Ten seconds of three streams.
function benchmarks.paced()
  local path, frames, late = clip("8k", 20), 600, {}
  local options = options_for { a = path, b = path, c = path }
  options.refresh = 60
  function options.on_present(shown)
    local counted = shown.frame >= 60 and shown.frame < frames - 1
    late[#late + 1] = counted and (shown.missed or shown.refreshes > 1) and shown.frame or nil
  end
  local run <close> = weft.run(AVERAGE, options)
  run:step(frames)
  print(
    ("Weft (%s): %d of %d frames late after the first second; a frame takes %.2f ms"):format(
      route_of(run),
      #late,
      frames - 61,
      run:stats().frame_ms.median
    )
  )
end

assert(benchmarks[arg[1]], "say 4k, 8k, three or paced")()
