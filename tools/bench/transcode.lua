-- 48 frames of 1080p H.264 through a gain in linear light, beside FFmpeg with libplacebo on the same driver.
-- Each is a whole process, and they run in turn.
--
--     PEER=FFMPEG lua5.4 tools/bench/transcode.lua FOLDER [WEFT...]
--
-- PEER is an FFmpeg that has the libplacebo filter, as conda-forge's does. VK_DRIVER_FILES chooses the driver
-- for both. CRF is the quality of the source: the lower it is, the more of its noise the codecs must carry.
local core = require "weft.core"
local process = require "tools.bench.process"

local folder = assert(arg[1], "name a folder for its files")
local peer = (os.getenv "PEER" or "ffmpeg") .. " -v error -y"
local ROUNDS = tonumber(os.getenv "ROUNDS") or 5
local GAIN = 0.8

local GRAPH = [[
local weft = require "weft"
local gain = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return %g * texture(s, uv); }"
return weft.graph {
  build = function(g)
    g:output("out", g:filter("gain", { shader = gain, bind = { s = g:input "clip" } }))
  end,
}
]]

local HOOK = [[
//!HOOK MAIN
//!BIND HOOKED
vec4 hook() {
  vec3 light = pow(max(HOOKED_texOff(0).rgb, 0.0), vec3(2.4));
  return vec4(pow(%g * light, vec3(1.0 / 2.4)), 1.0);
}
]]

-- The quickest that libplacebo has: the sampler's own interpolation of chroma, and no dither.
local QUICKEST =
  "upscaler=none:downscaler=none:skip_aa=1:disable_linear=1:sigmoid=0:peak_detect=0:dithering=none"

-- Under a plain power, a gain in light is another gain in Y'CbCr. It gives the reference, and the cost of the
-- codecs alone.
local BY_TABLE = ("lutyuv=y=16.5+(val-16)*K:u=128.5+(val-128)*K:v=128.5+(val-128)*K"):gsub(
  "K",
  GAIN ^ (1 / 2.4)
)

local function write(name, text)
  local path = folder .. "/" .. name
  assert(core.write(path, text))
  return path
end

-- A gradient with noise whose deviation is 2% of white.
local function make_source()
  local path = folder .. "/source.mp4"
  process.output(
    "%s -f lavfi -i gradients=s=1920x1080:r=24:seed=1:c0=0x304070:c1=0xd0b080 -frames 48 \z
      -vf format=gbrp,noise=alls=9:allf=t,scale=out_color_matrix=bt709,format=yuv420p,\z
      setparams=color_primaries=bt709:color_trc=bt709 -preset veryfast -crf %d %q",
    peer,
    tonumber(os.getenv "CRF") or 23,
    path
  )
  return path
end

local source, result = make_source(), folder .. "/result.mp4"

local function by_ffmpeg(name, device, filter)
  local command = "%s %s -i %q -vf %q -c:v libx264 -preset veryfast -crf 18 %q"
  return { name = name, command = command:format(peer, device, source, filter, result) }
end

local function by_weft(weft)
  local command = "%q run %q --in clip=%q --out %q --encoder preset=veryfast:crf=18"
  local graph = write("gain.lua", GRAPH:format(GAIN))
  return { name = weft, command = command:format(weft, graph, source, result) }
end

-- Seconds on the clock, and of CPU time.
local function measure(entry)
  local start = core.clock()
  local said = process.output("{ %s; } 2>&1 && times", entry.command)
  local seconds = core.clock() - start
  local user_minutes, user, system_minutes, system = said:match "(%d+)m([%d.]+)s (%d+)m([%d.]+)s%s*$"
  return seconds, 60 * (user_minutes + system_minutes) + user + system
end

local function decibels()
  local command = "%s -v info -i %q -i %q -lavfi '[0]%s[right];[1][right]psnr' -f null - 2>&1"
  return tonumber(process.output(command, peer, source, result, BY_TABLE):match "average:([%d.]+)")
end

local placebo = "libplacebo=custom_shader_path=" .. write("gain.hook", HOOK:format(GAIN))
local entries = {
  by_ffmpeg("libplacebo, quickest", "-init_hw_device vulkan", placebo .. ":" .. QUICKEST),
  by_ffmpeg("libplacebo, defaults", "-init_hw_device vulkan", placebo),
  by_ffmpeg("a table on the CPU", "", BY_TABLE),
}
for index = 2, math.max(#arg, 2) do
  table.insert(entries, by_weft(arg[index] or "weft"))
end

-- The first run fills the shader caches.
for _, entry in ipairs(entries) do
  measure(entry)
  entry.decibels, entry.seconds, entry.cpu = decibels(), {}, {}
  assert(entry.decibels > 36, entry.name .. " made another picture")
end
for round = 1, ROUNDS do
  for _, entry in ipairs(entries) do
    entry.seconds[round], entry.cpu[round] = measure(entry)
  end
end

print "seconds  ratio  CPU seconds  ratio  PSNR"
for _, entry in ipairs(entries) do
  local seconds, cpu = process.median(entry.seconds), process.median(entry.cpu)
  print(
    ("%7.2f  %5.2f  %11.2f  %5.2f  %4.1f  %s"):format(
      seconds,
      seconds / process.median(entries[1].seconds),
      cpu,
      cpu / process.median(entries[1].cpu),
      entry.decibels,
      entry.name
    )
  )
end
