-- effects.lua [PATTERN...]: the effects on 4K noise, beside PyTorch's if effects.py finds that and a GPU.
--
-- Both sides give two times. "GPU" is between timestamps on the device: around each pass here, and around
-- each call there. "Frame" is the clock's time for each of many frames, or calls, with no timestamps.
local clock = require("weft.core").clock
local fx = require "weft.fx"
local process = require "tools.bench.process"
local weft = require "weft"

local FRAMES = tonumber(os.getenv "FRAMES") or 200
local WIDTH, HEIGHT = (os.getenv "SIZE" or "3840x2160"):match "^(%d+)x(%d+)$"
WIDTH, HEIGHT = tonumber(WIDTH), tonumber(HEIGHT)
local WORDS = 1 << 24

local HASH = [[
  uint hash(uint x) { x = (x ^ x >> 16) * 0x45d9f3bu; x = (x ^ x >> 16) * 0x45d9f3bu; return x ^ x >> 16; }
]]
local NOISE = weft.glsl(HASH .. [[
  vec4 shade(vec2 uv) {
    uint at = 4u * uint(weft_pixel.y * weft_size.x + weft_pixel.x);
    return vec4(hash(at), hash(at + 1u), hash(at + 2u), hash(at + 3u)) / 4294967296.0;
  }
]])
local NUMBERS = weft.glsl(HASH .. [[
  writeonly buffer Words { uint at[]; } words;
  void main() { words.at[gl_GlobalInvocationID.x] = hash(gl_GlobalInvocationID.x) & 63u; }
]])
local FLAT = weft.glsl "vec4 shade(vec2 uv) { return vec4(0.5); }"
local GAIN =
  weft.glsl "uniform sampler2D s; uniform vec4 k; vec4 shade(vec2 uv) { return texture(s, uv) * k; }"

local function noise(g)
  return g:filter("in", { shader = NOISE, once = true })
end

local function red(pixels, x, y)
  return (pixels:at(math.max(0, math.min(x, WIDTH - 1)), math.max(0, math.min(y, HEIGHT - 1))))
end

local function check(expected, actual, share)
  assert(math.abs(actual - expected) <= share * expected, ("%g is not %g"):format(actual, expected))
end

-- Of one pixel, as a weighted mean of those around it.
local function check_mean(reach, weight)
  return function(source, result)
    local x, y, sum, total = WIDTH // 3, HEIGHT // 3, 0, 0
    for down = -reach, reach do
      for right = -reach, reach do
        local share = weight(right, down)
        sum, total = sum + share * red(source, x - right, y - down), total + share
      end
    end
    check(sum / total, red(result, x, y), 3e-3)
  end
end

-- Over very many pixels, any mean of the noise is about a half.
local function check_half(_, result)
  check(0.5, red(result, WIDTH // 2, HEIGHT // 2), 0.05)
end

local workloads = {}

local function add(name, peer, build, verify, source)
  table.insert(
    workloads,
    { name = name, peer = peer, build = build, verify = verify, source = source or noise }
  )
end

-- Zeros, as in a transparent picture, must cost no more than other values.
for _, case in ipairs { { "1", 1, 1 }, { "8", 8, 1 }, { "8, zeros", 8, 0 } } do
  local name, count, alpha = table.unpack(case)
  add("filters " .. name, "mul", function(g, image)
    for index = 1, count do
      image =
        g:filter("gain " .. index, { shader = GAIN, bind = { s = image, k = { 1.01, 1.01, 1.01, alpha } } })
    end
    return image
  end, function(source, result)
    check(red(source, 7, 9) * 1.01 ^ count, red(result, 7, 9), 1e-3 * count)
  end)
end

add("reduce", "sum", function(g, image)
  return fx.reduce(g, image, { mode = "sum" })
end, function(_, result)
  check(WIDTH * HEIGHT / 2, red(result, 0, 0), 1e-2)
end)

local function check_counts(_, counts)
  local total = 0
  for at = 1, #counts, 4 do
    total = total + string.unpack("I4", counts, at)
  end
  check(WIDTH * HEIGHT, total, 0)
end

add("histogram", "sum", fx.histogram, check_counts)
add("histogram flat", "sum", fx.histogram, check_counts, function(g)
  return g:filter("in", { shader = FLAT, once = true })
end)

add("prefix_sum", "cumsum", fx.prefix_sum, function(words, sums)
  for at = 5, #sums, 4 * 997 do
    check(
      string.unpack("I4", sums, at - 4) + string.unpack("I4", words, at),
      string.unpack("I4", sums, at),
      0
    )
  end
end, function(g)
  local words = g:buffer("in", { bytes = 4 * WORDS })
  g:compute("in", { shader = NUMBERS, threads = WORDS, bind = { words = words }, once = true })
  return words
end)

for _, sigma in ipairs { 1, 2.5, 2.6, 3.8, 4, 16, 64, 256, 1024 } do
  local function weight(x, y)
    return math.exp(-(x * x + y * y) / (2 * sigma * sigma))
  end
  add("blur " .. sigma, "fft", function(g, image)
    return fx.blur(g, image, { sigma = sigma })
  end, sigma <= 64 and check_mean(math.ceil(4 * sigma), weight) or check_half)
end

local function ramp(side, x, y)
  return (3 * side + x + 2 * y) / (3 * side ^ 3)
end

for _, side in ipairs { 3, 15, 31, 127 } do
  add(
    "convolve " .. side,
    "fft " .. side,
    function(g, image)
      local rows = {}
      for y = 1, side do
        rows[y] = {}
        for x = 1, side do
          rows[y][x] = ramp(side, x - 1 - side // 2, y - 1 - side // 2)
        end
      end
      return fx.convolve(g, image, { kernel = rows })
    end,
    check_mean(side // 2, function(x, y)
      return ramp(side, x, y)
    end)
  )
end

-- A coloured kernel that a pass makes.
local function add_lens(name, peer, size, shader)
  add("lens " .. name, peer, function(g, image)
    local lens = g:filter("lens", { shader = shader or NOISE, size = size, once = not shader })
    return fx.convolve(g, image, { kernel = lens, normalize = true })
  end, check_half)
end

for _, side in ipairs { 512, 1024, 2048 } do
  add_lens(side, "fft " .. side, { side, side })
end
add_lens("whole", nil, { WIDTH, HEIGHT })
add_lens(
  "moving",
  nil,
  { 512, 512 },
  weft.glsl "vec4 shade(vec2 uv) { return 2.0 + sin(weft_time + uv.xyxy); }"
)

local function graph_of(workload, shows_source)
  return weft.graph {
    size = { WIDTH, HEIGHT },
    build = function(g)
      local source = workload.source(g)
      g:output("out", shows_source and source or workload.build(g, source))
    end,
  }
end

local sources = {}

local function source_of(workload)
  if not sources[workload.source] then
    local run <close> = weft.run(graph_of(workload, true))
    run:step()
    sources[workload.source] = run:read "out"
  end
  return sources[workload.source]
end

-- The sum over the passes of a steady frame: with a moving kernel, the `once` passes are among them.
-- The stats hold means, so the first frames are taken out again.
local function gpu_ms(workload)
  local graph, left_out = graph_of(workload), {}
  for _, pass in ipairs(weft.plan(graph).passes) do
    left_out[pass.name] = pass.once and not workload.name:find "moving" or pass.kind == "output"
  end
  local run <close> = weft.run(graph)
  local function total_after(frames)
    run:step(frames)
    local stats, sum = run:stats(), 0
    for _, pass in ipairs(stats.passes) do
      sum = sum + (not left_out[pass.name] and pass.gpu_ms or 0)
    end
    return sum * stats.frames
  end
  local warming = total_after(FRAMES // 10 + 1)
  local ms = (total_after(FRAMES) - warming) / FRAMES
  workload.verify(source_of(workload), run:read "out")
  return ms
end

-- Each call of `step` ends by downloading the output, so the time of a call for one frame is taken off.
local function frame_ms(workload)
  local run <close> = weft.run(graph_of(workload), { timing = false })
  local function seconds(frames)
    local start = clock()
    run:step(frames)
    return clock() - start
  end
  run:step(FRAMES // 10 + 1)
  local rounds = {}
  for round = 1, 3 do
    rounds[round] = (seconds(FRAMES + 1) - seconds(1)) * 1e3 / FRAMES
  end
  return process.median(rounds)
end

local peers = {}
local peer_output =
  process.output("python3 tools/bench/effects.py %d %d %d %d || true", WIDTH, HEIGHT, WORDS, FRAMES)
for name, gpu, frame in peer_output:gmatch "([^\n]+): (%S+) (%S+)" do
  peers[name] = { gpu = tonumber(gpu), frame = tonumber(frame) }
end

local function report(workload)
  local plans, problem = pcall(weft.plan, graph_of(workload))
  if not plans then
    return problem.message
  end
  local gpu, frame, peer = gpu_ms(workload), frame_ms(workload), peers[workload.peer]
  local ours = ("%9.4f %9.4f"):format(gpu, frame)
  if not peer then
    return ours
  end
  local beside = "   %-8s %.4f %.4f   ratios %.2f %.2f"
  return ours .. beside:format(workload.peer, peer.gpu, peer.frame, gpu / peer.gpu, frame / peer.frame)
end

local function is_wanted(name)
  for _, pattern in ipairs(arg) do
    if name:find(pattern) then
      return true
    end
  end
  return #arg == 0
end

io.stdout:setvbuf "line"
print(("%-16s %9s %9s   PyTorch"):format("ms", "GPU", "frame"))
for _, workload in ipairs(workloads) do
  if is_wanted(workload.name) then
    print(("%-16s %s"):format(workload.name, report(workload)))
  end
end
