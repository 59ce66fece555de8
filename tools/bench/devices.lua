-- Several logical devices on the first physical one, and the cost model beside measured runs.
--
--     lua5.4 tools/bench/devices.lua frames|queue|predict|streams
local clock = require("weft.core").clock
local process = require "tools.bench.process"
local race = require "tools.bench.race"
local weft = require "weft"

local benchmarks, HD = {}, { 1920, 1080 }

function benchmarks.frames()
  for _, name in ipairs { "grade", "materials", "edit", "flight" } do
    local one, two = race("graphs/" .. name, {
      { size = { 3840, 2160 }, device = 0 },
      { size = { 3840, 2160 }, device = { 0, 0 }, split = "frames" },
    })
    print(("%s: one device %.3f ms, two %.3f ms: %.2f times"):format(name, one, two, two / one))
  end
end

-- For lavapipe, on two cores or more. Each device shades on one thread, on a core of its own; the second
-- shares its core with two busy loops, and so runs at a third of the speed.
function benchmarks.queue()
  assert(os.getenv "LP_NUM_THREADS" == "1", "set LP_NUM_THREADS=1")
  local options, known = { size = { 640, 352 }, timing = false, frames_in_flight = 1 }, {}
  local function pin_new_threads(core)
    for _, id in ipairs(process.list "task") do
      known[id] = known[id] or process.output("taskset -p -c %d %d", core, id)
    end
  end
  local function seconds_of(device, split)
    options.device, options.split = device, split
    local run <close>, times = weft.run("graphs/pathtracer", options), {}
    for round = 0, 5 do
      local start = clock()
      run:step()
      times[round] = clock() - start
    end
    return process.median(times)
  end
  local devices = require "weft.run.devices"
  for count = 1, 2 do
    devices.open({ device = { 0, 0 }, device_count = count }, {})
    pin_new_threads(count - 1)
  end
  local loops =
    process.output "for i in 1 2; do taskset -c 1 sh -c 'while :; do :; done' >/dev/null & echo $!; done"
  local alone, tiles, queue = seconds_of(0), seconds_of({ 0, 0 }, "tiles"), seconds_of({ 0, 0 }, "queue")
  os.execute("kill " .. loops:gsub("\n", " "))
  local ideal = alone * 3 / 4
  print(
    ("the quick device alone %.2f s, so the ideal is %.2f; tiles %.2f times that, queue %.2f"):format(
      alone,
      ideal,
      tiles / ideal,
      queue / ideal
    )
  )
end

local function stream(path)
  local file <close> = assert(io.open(path, "wb"))
  file:seek("set", 7680 * 4320 * 8 - 1)
  file:write "\0"
  local step = weft.glsl [[
    uniform sampler2D s;
    vec4 shade(vec2 uv) { return texelFetch(s, weft_pixel, 0) * 1.01 + 0.01; }
  ]]
  return weft.graph {
    name = "Stream",
    fuse = false,
    size = { 7680, 4320 },
    build = function(g)
      local image = g:load("load", { file = path, to = g:image "source" })
      for index = 1, 10 do
        image = g:filter("step " .. index, { shader = step, bind = { s = image } })
      end
      g:output("out", image)
    end,
  }
end

-- Every frame downloads its outputs, as the plan has it.
local function measure(graph, options, frames)
  local run <close>, start = weft.run(graph, options), 0
  for _, count in ipairs { 10, frames } do
    start = clock()
    for _ = 1, count do
      run:submit()
    end
    run:finish()
  end
  return (clock() - start) * 1e3 / frames, run:stats()
end

function benchmarks.predict()
  local json = process.output "weft devices --measure --json"
  local profile, path = require("dkjson").decode(json), os.tmpname()
  print((json:gsub("%s+", " ")))
  local graphs = { stream(path) }
  for name in ("coral deferred edit flight grade materials particles pathtracer trails"):gmatch "%S+" do
    graphs[#graphs + 1] = weft.load("graphs/" .. name)
  end
  for index, graph in ipairs(graphs) do
    local size = index > 1 and HD or nil
    local ms = measure(graph, { size = size, timing = false }, index > 1 and 150 or 40)
    local _, stats = measure(graph, { size = size, serial = true }, 10)
    local blind = weft.plan(graph, { size = size, profile = profile, device = 0 }).predicted
    local informed = weft.plan(graph, { size = size, profile = profile, device = 0, stats = stats }).predicted
    local line = "%-10s measured %.3f ms; predicted %.2f times that, and with pass times %.2f (%s)"
    print(line:format(graph.name, ms, blind.frame_ms / ms, informed.frame_ms / ms, informed.bottleneck))
  end
  os.remove(path)
end

-- Predictions only: three 8K half-float streams, graded on devices in turn and composited on the first.
function benchmarks.streams()
  local file = os.tmpname()
  process.output("truncate -s %d %q", 7680 * 4320 * 8, file)
  local shader = weft.glsl [[
    uniform sampler2D a, b, c;
    vec4 shade(vec2 uv) { return texture(a, uv) * texture(b, uv) + texture(c, uv); }
  ]]
  local graph = weft.graph {
    size = { 7680, 4320 },
    params = { placed = true },
    build = function(g, p)
      local graded = {}
      for index, name in ipairs { "a", "b", "c" } do
        local device = p.placed and index + 1 or nil
        local image = g:load("load " .. name, { file = file, to = g:image(name), device = device })
        local bind = { a = image, b = image, c = image }
        graded[name] = g:filter("grade " .. name, { shader = shader, bind = bind, device = device })
      end
      g:output("out", g:filter("composite", { shader = shader, bind = graded }))
    end,
  }
  for _, count in ipairs { 1, 2, 4 } do
    local devices, links = {}, {}
    for from = 0, count - 1 do
      devices[from + 1] = { memory_gbs = 2850, upload_gbs = 50, download_gbs = 50, duplex_gbs = 59 }
      links[from] = from > 0 and { from = 0, to = from, gbs = 250 } or nil
    end
    for _, way in ipairs { { "PCIe" }, { "peer links", links }, { "frames", nil, "frames" } } do
      local options =
        { profile = { devices = devices, links = way[2] }, split = way[3], params = { placed = not way[3] } }
      local predicted = weft.plan(graph, options).predicted
      print(
        ("%d devices, %-10s %5.1f ms: %s"):format(count, way[1], predicted.frame_ms, predicted.bottleneck)
      )
    end
  end
  os.remove(file)
end

assert(benchmarks[arg[1]], "say frames, queue, predict or streams")()
