-- What a pass that binds many images costs: to load, and in each steady frame. Each thread reads one texel
-- of one image, so the GPU's work is the same for any number of them.
--
--     lua5.4 tools/bench/lists.lua [--images 10000] [--frames 200] [--files FOLDER]
local argparse = require "argparse"
local process = require "tools.bench.process"
local weft = require "weft"

local clock = require("weft.core").clock

local ROUNDS, SIDE = 7, 16

local PICK = [[
  uniform sampler2D maps[%s];
  vec4 shade(vec2 uv) { return texelFetch(maps[%s], weft_pixel %% 16, 0); }
]]
local FREELY = weft.glsl(PICK:format("", "(weft_pixel.x + 128 * weft_pixel.y) % maps.length()"))
local ONE = weft.glsl(PICK:format(1, 0))
local SOLID = weft.glsl "uniform float value; vec4 shade(vec2 uv) { return vec4(value); }"

local parser = argparse "lists.lua"
parser:option("--images", "in the long list", "10000", tonumber)
parser:option("--frames", "in each of seven rounds", "200", tonumber)
parser:option("--files", "a folder in which to write pictures, for a list of inputs")
local given = parser:parse()

local function pixels_of(index)
  return weft.pixels {
    size = { SIDE, SIDE },
    fill = function()
      return index % 256 / 255, 0, 0, 1
    end,
  }
end

local PIXELS = {}
for index = 0, 255 do
  PIXELS[index] = pixels_of(index)
end

local SOURCES = {
  data = function(g, name, index)
    return g:image(name, { data = PIXELS[index % 256], format = "rgba8" })
  end,
  cleared = function(g, name, index)
    return g:image(name, { size = { SIDE, SIDE }, format = "rgba8", clear = index % 256 / 255 })
  end,
  baked = function(g, name, index)
    local bind = { value = index % 256 / 255 }
    return g:filter(
      name,
      { shader = SOLID, bind = bind, size = { SIDE, SIDE }, format = "rgba8", once = true }
    )
  end,
  files = function(g, name, index)
    return g:input(name, { file = ("%s/%d.exr"):format(given.files, index % 256) })
  end,
}

local function start(source, count)
  local graph = weft.graph {
    size = { 128, 128 },
    build = function(g)
      local maps = {}
      for index = 1, count do
        maps[index] = SOURCES[source](g, "map " .. index, index - 1)
      end
      g:output("color", g:filter("pick", { shader = count > 1 and FREELY or ONE, bind = { maps = maps } }))
    end,
  }
  local began = clock()
  local run = weft.run(graph, { timing = false, thermal = "nominal" })
  run:step()
  local seconds = clock() - began
  local last = count - 1
  local red = run:read("color"):at(last % 128, last // 128 % 128)
  assert(count > 128 * 128 or math.abs(red - last % 256 / 255) < 0.002, "the last image came out wrong")
  run:step(10)
  return { name = ("%d, %s"):format(count, source), run = run, seconds = seconds, times = {} }
end

local contenders = {
  start("data", 1),
  start("data", 32),
  start("data", given.images),
  start("cleared", given.images),
  start("baked", given.images),
}
if given.files then
  for index = 0, 255 do
    PIXELS[index]:save(("%s/%d.exr"):format(given.files, index))
  end
  table.insert(contenders, start("files", given.images))
end

for round = 1, ROUNDS do
  for _, each in ipairs(contenders) do
    local began = clock()
    each.run:step(given.frames)
    each.times[round] = (clock() - began) * 1e3 / given.frames
  end
end

print(("%-16s %16s %14s"):format("images", "first frame, s", "steady, ms"))
for _, each in ipairs(contenders) do
  print(("%-16s %16.2f %14.3f"):format(each.name, each.seconds, process.median(each.times)))
end
print(contenders[1].run:stats().device)
