-- How many frames a render to files keeps in flight, and reads ahead. Each has staging memory of its own,
-- which takes time to get: about half a second for each GiB on NVIDIA's driver.

local core = require "weft.core"
local plans = require "weft.plan"

local staging = {}

local USUAL_IN_FLIGHT = 3
local MOST_IN_FLIGHT = 16

-- What the staging buffers of the frames in flight may hold between them. Getting more costs more time than
-- it saves, since one picture is spread over the cores; but not a Radiance HDR one.
local IN_FLIGHT_BYTES = 512 << 20
local HDR_IN_FLIGHT_BYTES = 2 << 30

-- An encoder takes large frames more slowly than they are read, so there is no gain in having many ready.
local USUAL_LOOKAHEAD, LEAST_LOOKAHEAD = 10, 2
local LOOKAHEAD_BYTES = 512 << 20

local cores

---@return integer
local function count_cores()
  if not cores then
    local nproc <close> = assert(io.popen "nproc")
    cores = nproc:read "n" or 1
  end
  return cores
end

---A frame stays in flight until its file is written, so this is how many files are encoded side by side.
---@param plan weft.Plan
---@param path string
---@return integer
local function frames_for_encoding(plan, path)
  local frame_bytes = 1
  for _, resource in ipairs(plan.resources) do
    frame_bytes = frame_bytes + (resource.transient and 0 or resource.bytes)
  end
  local affordable = (path:lower():find "%.hdr$" and HDR_IN_FLIGHT_BYTES or IN_FLIGHT_BYTES) // frame_bytes
  return math.max(USUAL_IN_FLIGHT, math.min(count_cores() + 1, affordable, MOST_IN_FLIGHT))
end

---@param build weft.Build
---@param count integer of the frames to render
---@param paths string[] all that it is to write
---@return integer? count nil for the usual
function staging.frames_in_flight(build, count, paths)
  if count == 1 and not build.settings.refresh then
    return 1
  end
  for _, path in ipairs(paths) do
    if core.sequence_path(path, 0) then
      build:finish()
      return frames_for_encoding(plans.of_build(build, build.settings), path)
    end
  end
end

---@param build weft.Build
---@return integer? count nil for the usual
function staging.lookahead(build)
  local frame_bytes = 1
  for _, picture in ipairs(build.uploads.pictures) do
    frame_bytes = frame_bytes + (picture.timing and picture.bytes * picture.layer_count or 0)
  end
  local affordable = LOOKAHEAD_BYTES // frame_bytes
  if build.outputs.videos[1] and not build.settings.refresh and affordable < USUAL_LOOKAHEAD then
    return math.max(affordable, LEAST_LOOKAHEAD)
  end
end

return staging
