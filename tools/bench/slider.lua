-- What a moving slider costs: run:set of one number and then run:step(), beside run:step() alone.
--
--     lua5.4 tools/bench/slider.lua [--size WxH] [--chain-size WxH] [--frames 40] [--paced] [NAME...]
local argparse = require "argparse"
local process = require "tools.bench.process"
local weft = require "weft"

local clock = require("weft.core").clock

local ROUNDS = 5

local FIRST = weft.glsl "vec4 shade(vec2 uv) { return uv.xyxy; }"
local OWN_PIXEL = weft.glsl [[
  uniform sampler2D source;
  uniform float gain;
  vec4 shade(vec2 uv) { return texture(source, uv) * gain; }
]]
local NEIGHBOUR = weft.glsl [[
  uniform sampler2D source;
  uniform float gain;
  vec4 shade(vec2 uv) { return texture(source, uv + 0.001) * gain; }
]]

-- `gain(p, index)` is what the filter of that index binds.
local function chain(length, shader, gain)
  return weft.graph {
    params = { amount = 0.5 },
    build = function(g, p)
      local image = g:filter("first", { shader = FIRST })
      for index = 1, length do
        image =
          g:filter("step " .. index, { shader = shader, bind = { source = image, gain = gain(p, index) } })
      end
      g:output("color", image)
    end,
  }
end

local GAINS = {
  one = function(p, index)
    return index == 50 and p.amount or 1
  end,
  all = function(p, index)
    return 1 + (p.amount - 0.5) * math.sin(index) / 100
  end,
}

local function to_size(text)
  local width, height = text:match "^(%d+)x(%d+)$"
  return width and { tonumber(width), tonumber(height) }
end

local parser = argparse "slider.lua"
parser:option("--size", "of graphs/deferred", "1920x1080", to_size)
parser:option("--chain-size", "of the chains of filters", "1280x720", to_size)
parser:option("--frames", "in each of five rounds", "40", tonumber)
parser:flag("--paced", "paces the runs at 60 frames a second")
parser:argument("names", "runs only the workloads whose names hold one of these"):args "*"
local given = parser:parse()

local workloads = {}
for _, param in ipairs { "turn", "sun_heading" } do
  local options = { size = given.size }
  table.insert(
    workloads,
    { name = "deferred, " .. param, graph = "graphs/deferred", param = param, options = options }
  )
end
for _, length in ipairs { 100, 1000 } do
  for _, fused in ipairs { true, false } do
    for _, where in ipairs { "one", "all" } do
      table.insert(workloads, {
        name = ("%d %s, in %s"):format(length, fused and "fused" or "unfused", where),
        graph = chain(length, fused and OWN_PIXEL or NEIGHBOUR, GAINS[where]),
        param = "amount",
        options = { size = given.chain_size },
      })
    end
  end
end

local function is_wanted(name)
  for _, word in ipairs(given.names) do
    if name:find(word, 1, true) then
      return true
    end
  end
  return not given.names[1]
end

-- The mean milliseconds of a frame, which unlike their median has the collector's pauses in it.
local function time(run, before_frame)
  local start = clock()
  for _ = 1, given.frames do
    before_frame()
    run:step()
  end
  return (clock() - start) * 1e3 / given.frames
end

-- run:event rebuilds to look for an event that it does not know, and runs no frame.
local function time_change(run, move)
  local start = clock()
  for _ = 1, given.frames do
    move()
    pcall(run.event, run, "none")
  end
  return (clock() - start) * 1e3 / given.frames
end

local function measure(workload)
  workload.options.refresh = given.paced and 60 or nil
  workload.options.thermal = "nominal"
  local run <close> = weft.run(workload.graph, workload.options)
  local moves = 0
  local function move()
    moves = moves + 1
    run:set(workload.param, 0.5 + math.sin(moves) / 4)
  end
  run:step(3)
  local steady, moving, change = {}, {}, {}
  for round = 1, ROUNDS do
    run:step(given.paced and 20 or 1)
    steady[round] = time(run, function() end)
    moving[round] = time(run, move)
    change[round] = time_change(run, move)
  end
  return process.median(steady), process.median(moving), process.median(change), run:stats().device
end

print(("%-24s %10s %10s %7s %12s"):format("ms a frame", "steady", "moving", "ratio", "change alone"))
local device
for _, workload in ipairs(workloads) do
  if is_wanted(workload.name) then
    local steady, moving, change
    steady, moving, change, device = measure(workload)
    print(("%-24s %10.2f %10.2f %7.2f %12.2f"):format(workload.name, steady, moving, moving / steady, change))
  end
end
print(device)
