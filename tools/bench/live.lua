-- Pacing under load, thermal switches, and how `weft view` answers edits.
--
--     lua5.4 tools/bench/live.lua pace|switch|view       (view needs a display; xvfb-run gives one)
local core = require "weft.core"
local weft = require "weft"

local SCRIPT = [[
local weft = require "weft"
return weft.graph {
  size = { 320, 240 },
  params = { level = 0.5 },
  build = function(g, p)
    g:output("color", g:filter("f", { shader = "f.glsl", bind = { level = p.level } }))
  end,
}
]]

---@param values number[]
---@param share number
---@return number
local function percentile(values, share)
  table.sort(values)
  return values[math.ceil(#values * share)]
end

---@param level string
local function pace_at(level)
  local errors, within, last = {}, 0, nil
  local run <close> = weft.run(
    weft.graph {
      size = { 64, 64 },
      priorities = { submit = level },
      on_present = function(shown)
        errors[#errors + 1] = shown.frame > 30 and math.abs(shown.time - last - 1 / 60) * 1e3 or nil
        within, last = within + (shown.frame > 30 and errors[#errors] <= 1 and 1 or 0), shown.time
      end,
      build = function(g)
        g:output(
          "color",
          g:filter("f", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(uv, 0, 1); }" })
        )
      end,
    },
    { refresh = 60 }
  )
  run:step(1031)
  local stats = run:stats()
  local words =
    "submit = %s (granted %s): %.1f%% of %d intervals within 1 ms, 99th percentile %.2f ms, %d missed"
  print(
    words:format(
      level,
      stats.priorities[1].granted,
      100 * within / #errors,
      #errors,
      percentile(errors, 0.99),
      stats.missed
    )
  )
end

local benchmarks = {}

function benchmarks.pace()
  local load <close> = assert(
    io.popen(
      'for i in $(seq $((2 * $(nproc)))); do while :; do :; done & p="$p $!"; done; read _; kill $p',
      "w"
    )
  )
  for _, level in ipairs { "normal", "high", "realtime" } do
    pace_at(level)
  end
  load:write "\n"
end

function benchmarks.switch()
  local run <close> =
    weft.run("graphs/trails", { refresh = 60, size = { tonumber(arg[2]) or 1280, tonumber(arg[3]) or 720 } })
  local states = { "fair", "serious", "nominal" }
  run:step(60)
  local before
  for index = 0, 929 do
    before = index == 30 and run:stats() or before
    if index % 30 == 15 then
      run:thermal(states[index // 30 % #states + 1])
    end
    run:submit()
  end
  local after = run:stats()
  local words = "30 thermal switches in 900 frames: %d missed, %d compiles, %d new pipelines"
  print(
    words:format(
      after.missed - before.missed,
      after.compiles - before.compiles,
      after.pipelines - before.pipelines
    )
  )
end

---@return number mebibytes
local function resident()
  local file <close> = assert(io.open "/proc/self/statm")
  return file:read("a"):match "%d+ (%d+)" / 256
end

function benchmarks.view()
  local folder = os.tmpname()
  os.remove(folder)
  local function edit()
    local text = "uniform float level; vec4 shade(vec2 uv) { return vec4(uv, level + %.9f, 1); }"
    assert(core.write(folder .. "/f.glsl", text:format(math.random())))
  end
  assert(core.write(folder .. "/graph.lua", SCRIPT))
  edit()
  local viewer <close> = require("weft.view").open(folder, function()
    return { timing = false }
  end, function(news)
    assert(type(news) == "string", tostring(news))
  end)
  local driver, delays, wanted, saved = viewer.driver, {}, nil, 0
  local tell = driver.handlers.tell
  function driver.handlers.tell(handlers, name, shown)
    if wanted and name == "on_present" and shown.frame >= wanted then
      delays[#delays + 1], wanted = (core.clock() - saved) * 1e3, nil
    end
    tell(handlers, name, shown)
  end
  local function frames(count)
    for _ = 1, count do
      viewer:frame()
    end
  end
  frames(30)
  local before = viewer.run:stats()
  for step = 1, 120 do
    viewer.run:set("level", step / 120)
    viewer:frame()
  end
  local after = viewer.run:stats()
  local words = "a slider dragged for 120 frames: %d compiles, %d pipelines, %d allocations"
  print(
    words:format(
      after.compiles - before.compiles,
      after.pipelines - before.pipelines,
      after.allocations - before.allocations
    )
  )
  for reload = 1, 1000 do
    edit()
    saved, wanted = core.clock(), driver.frames.index
    repeat
      viewer:frame()
    until not wanted
    if reload % 200 == 0 then
      collectgarbage()
      print(("after %d reloads: %.1f MiB resident"):format(reload, resident()))
    end
  end
  print(
    ("save to screen: median %.1f ms, 99th percentile %.1f ms"):format(
      percentile(delays, 0.5),
      percentile(delays, 0.99)
    )
  )
  os.execute("rm -r " .. folder)
end

assert(benchmarks[arg[1]], "say pace, switch or view")()
