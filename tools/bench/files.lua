-- Picture files in and out, through a one-line gain, beside whichever peers are installed. The times are of
-- whole commands. The pictures are a gradient with noise, written by each format's own library.
--
--     lua5.4 tools/bench/files.lua [exr] [png] [jpg]
--
-- SIZE (1920x1080), FRAMES (24), NOISE (0.02) and ROUNDS (3) change the work. A 64x64 run shows what starting
-- costs. GRAPH names another graph, whose input is "plate". OTHER names another build's `weft`.
local clock = require("weft.core").clock
local lfs = require "lfs"
local process = require "tools.bench.process"
local weft = require "weft"

local WIDTH, HEIGHT = (os.getenv "SIZE" or "1920x1080"):match "^(%d+)x(%d+)$"
local FRAMES = tonumber(os.getenv "FRAMES") or 24
local NOISE = tonumber(os.getenv "NOISE") or 0.02
local ROUNDS = tonumber(os.getenv "ROUNDS") or 3
local GAIN = 0.9

-- The libraries take long over a picture, so a sequence repeats this many.
local DISTINCT = 4

local GRAPH = [[
local weft = require "weft"
return weft.graph {
  build = function(g)
    local shader = weft.glsl [=[
      uniform sampler2D source;
      vec4 shade(vec2 uv) { return texture(source, uv) * vec4(vec3(%g), 1.0); }
    ]=]
    g:output("result", g:filter("gain", { shader = shader, bind = { source = g:input "plate" } }))
  end,
}
]]

local folder = process.output("mktemp -d"):match "[^\n]+"
local _ <close> = setmetatable({}, {
  __close = function()
    process.output("rm -r '%s'", folder)
  end,
})
local graph = os.getenv "GRAPH" or folder .. "/gain.lua"
assert(require("weft.core").write(folder .. "/gain.lua", GRAPH:format(GAIN)))

local function succeeds(command)
  return os.execute(command .. " >/dev/null 2>&1")
end

local function make(name, ending, count, width, height)
  local into = ("%s/%s"):format(folder, name)
  lfs.mkdir(into)
  local command = "weft-bench-pictures make %s %s %d %d %d %g"
  process.output(command, into, ending, math.min(count, DISTINCT), width, height, NOISE)
  for number = DISTINCT, count - 1 do
    local path = "%s/%d.%s"
    assert(lfs.link(path:format(into, number % DISTINCT, ending), path:format(into, number, ending)))
  end
  return into
end

-- In a command, IN and OUT are the folders, END is the files' ending and NUMBER what stands for their number.
local function contenders(ending)
  local run = " run " .. graph .. " --in plate=IN/NUMBER.END --out OUT/NUMBER.END 2>/dev/null"
  local list = { { name = "Weft", command = "weft" .. run, checked = not os.getenv "GRAPH" } }
  local function add(wanted, contender)
    list[#list + 1] = wanted and contender or nil
  end
  local other = os.getenv "OTHER"
  add(other, { name = "the other Weft", command = other and "env -u LUA_PATH -u LUA_CPATH " .. other .. run })
  local small = make("small", ending, 1, 64, 64)
  add(true, { name = "Weft, one of 64x64", command = "weft" .. run:gsub("NUMBER", "0"), from = small })
  add(ending == "jpg", { name = "libjpeg-turbo alone", command = "weft-bench-pictures jpeg IN OUT COUNT" })
  add(ending == "exr" and succeeds "oiiotool --version", {
    name = "oiiotool",
    command = ("oiiotool --frames 0-%d IN/NUMBER.END --mulc %g,%g,%g,1 -o OUT/NUMBER.END"):format(
      FRAMES - 1,
      GAIN,
      GAIN,
      GAIN
    ),
  })
  add(ending == "png" and succeeds "ffmpeg -version", {
    name = "ffmpeg",
    command = "ffmpeg -v error -i IN/NUMBER.END -vf lutrgb=r=val*0.95:g=val*0.95:b=val*0.95"
      .. " -compression_level 1 -pred sub -start_number 0 OUT/NUMBER.END",
  })
  add(ending ~= "exr" and succeeds "python3 -c 'import cv2'", {
    name = "OpenCV, with no gain",
    command = "python3 tools/bench/files_opencv.py IN OUT END COUNT",
  })
  return list
end

local function megabytes(path)
  local bytes = 0
  for name in lfs.dir(path) do
    bytes = bytes + (name:find "^%d" and lfs.attributes(path .. "/" .. name, "size") or 0)
  end
  return bytes / 1e6
end

local function check(from, to, ending)
  local name = ("/%d.%s"):format(FRAMES - 1, ending)
  local before, after = weft.pixels(from .. name), weft.pixels(to .. name)
  local off = 0
  for step = 1, 1000 do
    local x, y = step * 7919 % before.width, step * 104729 % before.height
    off = off + math.abs(select(2, after:at(x, y)) - GAIN * select(2, before:at(x, y))) / 1000
  end
  assert(off < (ending == "jpg" and 0.01 or 0.002), "Weft's pixels are not the input's times the gain")
end

-- A contender that prints a number has timed itself.
local function time(contender, from, ending)
  local to = folder .. "/out"
  lfs.mkdir(to)
  local words = {
    IN = contender.from or from,
    OUT = to,
    END = ending,
    COUNT = FRAMES,
    NUMBER = FRAMES > 1 and "%d" or "0",
  }
  local start = clock()
  local printed = process.output("%s", contender.command:gsub("%f[%w_]%u+%f[^%w_]", words))
  local seconds = tonumber(printed) or clock() - start
  contender.megabytes = megabytes(to)
  if contender.checked then
    check(from, to, ending)
    contender.checked = false
  end
  process.output("rm -r '%s'", to)
  return seconds
end

for _, ending in ipairs(arg[1] and arg or { "exr", "png", "jpg" }) do
  local from, list, times = make(ending, ending, FRAMES, WIDTH, HEIGHT), contenders(ending), {}
  for round = 1, ROUNDS do
    for index, contender in ipairs(list) do
      times[index] = times[index] or {}
      times[index][round] = time(contender, from, ending)
    end
  end
  print(("%d x %sx%s %s, %.1f MB"):format(FRAMES, WIDTH, HEIGHT, ending, megabytes(from)))
  for index, contender in ipairs(list) do
    local seconds = process.median(times[index])
    local ratio = seconds / process.median(times[1])
    print(
      ("  %-22s %6.2f s %6.2f x Weft's %8.1f MB"):format(contender.name, seconds, ratio, contender.megabytes)
    )
  end
end
