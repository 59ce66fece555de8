-- graphs/dailies, beside its codecs alone on the same cores. Weft's time is that of its whole command.
--
--     lua5.4 tools/bench/dailies.lua FOLDER
--
-- SIZE (3840x2160), FRAMES (192) and ROUNDS (3) change the work. At that size the folder needs 20 GB.
local clock = require("weft.core").clock
local lfs = require "lfs"
local process = require "tools.bench.process"
local weft = require "weft"

local folder = assert(arg[1], "name a folder for its files")
local WIDTH, HEIGHT = (os.getenv "SIZE" or "3840x2160"):match "^(%d+)x(%d+)$"
local FRAMES = tonumber(os.getenv "FRAMES") or 192
local ROUNDS = tonumber(os.getenv "ROUNDS") or 3
local FIRST, HANDLES = 1001, 8

-- A sequence repeats this many pictures, which is more than H.264 looks back.
local DISTINCT = 24

-- The peer gets the best of these numbers of reading threads.
local READERS = { 1, 2, 4 }

local NOISE = [[
float noise(int salt) {
  uvec3 v = uvec3(weft_pixel, weft_frame * 16 + salt) * uvec3(1597334673u, 3812015801u, 2798796415u);
  uint n = (v.x ^ v.y ^ v.z) * 1597334673u;
  return float((n ^ n >> 15) * 2246822519u >> 8) / 8388608.0 - 1.0;
}
vec3 grain(int salt) { return vec3(noise(salt), noise(salt + 1), noise(salt + 2)); }
]]

-- A panning plate with grain, and a noisy ball that fills a third of the render.
local FOOTAGE = weft.graph {
  size = { tonumber(WIDTH), tonumber(HEIGHT) },
  build = function(g)
    local function picture(name, body)
      return g:filter(name, { shader = weft.glsl(NOISE .. "vec4 shade(vec2 uv) {" .. body .. "}") })
    end
    local plate = picture(
      "plate",
      [[uv.x += 0.002 * float(weft_frame);
        vec3 scene = 0.4 + 0.15 * sin(9.0 * uv.x + vec3(0, 0.3, 0.6)) * cos(7.0 * uv.y);
        scene += 0.03 * sin(200.0 * uv.x * uv.y);
        return vec4(scene + 0.004 * grain(0), 1.0);]]
    )
    local function ball(name, light)
      return picture(
        name,
        ([[vec2 at = (uv - vec2(0.4 + 0.004 * float(weft_frame), 0.5)) * vec2(4.1, 2.3);
          float z = sqrt(max(1.0 - dot(at, at), 0.0));
          vec3 diffuse = z * vec3(0.4, 0.3, 0.2) * (1.0 + 0.02 * grain(3));
          vec3 specular = pow(z, 8.0) * (1.0 + 0.02 * grain(6));
          return vec4(%s, z > 0.0);]]):format(light)
      )
    end
    g:output("plate", plate, { space = "raw", bits = 10, metadata = { timecode = "10:00:00:00", fps = 24 } })
    local layers = { diffuse = ball("diffuse", "diffuse"), specular = ball("specular", "specular") }
    g:output("cg", ball("beauty", "diffuse + specular"), { layers = layers })
  end,
}

local function make_footage()
  local made = { plate = folder .. "/made.%d.dpx", cg = folder .. "/made.%d.exr" }
  local run <close> = weft.run(FOOTAGE, { outputs = made, fps = 24 })
  run:render { count = DISTINCT }
  for number = FIRST - HANDLES, FIRST + FRAMES - 1 + HANDLES do
    lfs.link(made.plate:format(number % DISTINCT), ("%s/plate.%04d.dpx"):format(folder, number))
    if number >= FIRST and number < FIRST + FRAMES then
      lfs.link(made.cg:format(number % DISTINCT), ("%s/cg.%04d.exr"):format(folder, number))
    end
  end
  process.output("ffmpeg -v error -y -f lavfi -i sine=r=48000:d=%g -ac 2 '%s/sound.wav'", FRAMES / 24, folder)
end

local function in_folder(command)
  return process.output("%s", (command:gsub("FOLDER", "'" .. folder .. "'")))
end

local function through_weft()
  local start = clock()
  in_folder(
    "weft run graphs/dailies --in cg=FOLDER/cg.####.exr --in plate=FOLDER/plate.####.dpx --strict"
      .. " --audio FOLDER/sound.wav --out master=FOLDER/shot.mov --out review=FOLDER/shot.mp4 2>FOLDER/log"
  )
  return clock() - start
end

local function codecs_alone(readers)
  local command = "weft-bench-codecs FOLDER/plate.####.dpx FOLDER/cg.####.exr %d FOLDER/master.y4m"
    .. " FOLDER/review.y4m FOLDER %d"
  return tonumber(in_folder(command:format(FIRST, readers)))
end

-- The peer's encoders get the very frames that Weft's do.
local function make_frames()
  local graph = weft.load "graphs/dailies"
  for name, format in pairs { master = "yuv422p10le", review = "yuv420p" } do
    local run <close> = weft.run(graph, {
      inputs = { cg = folder .. "/cg.####.exr", plate = folder .. "/plate.####.dpx" },
      outputs = { [name] = folder .. "/frames.nut" },
      video = { codec = "rawvideo", encoder = "", pixel_format = format },
    })
    run:render()
    in_folder(
      ("ffmpeg -v error -y -i FOLDER/frames.nut -strict -1 FOLDER/%s.y4m && rm FOLDER/frames.nut"):format(
        name
      )
    )
  end
end

local function megabytes(name)
  return lfs.attributes(folder .. "/" .. name, "size") / 1e6
end

lfs.mkdir(folder)
make_footage()
make_frames()
local best, least
for _, readers in ipairs(READERS) do
  local seconds = codecs_alone(readers)
  print(("The codecs alone, with %d reading: %.2f s"):format(readers, seconds))
  if not least or seconds < least then
    best, least = readers, seconds
  end
end
local own, alone = {}, {}
for round = 1, ROUNDS do
  own[round], alone[round] = through_weft(), codecs_alone(best)
end
for _, file in ipairs { "shot.mov", "shot.mp4" } do
  local command = "ffprobe -v error -select_streams v -show_entries stream=nb_frames -of csv=p=0 FOLDER/"
    .. file
  assert(tonumber(in_folder(command):match "%d+") == FRAMES, file .. " lacks frames")
end
print(
  ("%d frames of %sx%s; a plate has %.0f MB, a render %.0f"):format(
    FRAMES,
    WIDTH,
    HEIGHT,
    megabytes "made.0.dpx",
    megabytes "made.0.exr"
  )
)
local row = "  %-16s %6.2f s %6.1f frames a second; ProRes %.0f MB, H.264 %.1f MB"
local weft_seconds, peer_seconds = process.median(own), process.median(alone)
print(row:format("Weft", weft_seconds, FRAMES / weft_seconds, megabytes "shot.mov", megabytes "shot.mp4"))
print(
  row:format(
    "The codecs alone",
    peer_seconds,
    FRAMES / peer_seconds,
    megabytes "prores_ks.packets",
    megabytes "libx264.packets"
  )
)
print(("  Weft runs at %.0f%% of their rate"):format(100 * peer_seconds / weft_seconds))
