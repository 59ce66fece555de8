-- The workgroup shapes and times that `weft tune` has found, in a file beside the graph.
local check_size = require "weft.base.json_size"
local core = require "weft.core"
local devices = require "weft.run.devices"
local diagnostic = require "weft.base.diagnostic"
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"

local tuning = { FORMAT = 1 }

local MOST_MIB = 16

---@class weft.Tuned
---@field pass string its name then, for the reader
---@field workgroup? integer[] none if Weft's own was as fast
---@field threads number how many it ran
---@field gpu_ms number

---@param graph weft.Graph
---@return string
function tuning.path(graph)
  return (graph.origin.file or graph.name):gsub("%.lua$", "") .. ".tuning.json"
end

---Raises if the file is damaged, or of a later format.
---@param path string
---@return { format: integer, devices: table<string, table<string, weft.Tuned>> }
function tuning.read(path)
  local text = paths.read_text(path, MOST_MIB)
  check_size(text, path)
  local parsed, file = pcall(require("dkjson").decode, text)
  if not parsed or type(file) ~= "table" or file.format ~= tuning.FORMAT or type(file.devices) ~= "table" then
    diagnostic.raise_at(
      { file = path, line = 1 },
      "bad-file",
      '"%s" is not a tuning file of format %d; remove it',
      path,
      tuning.FORMAT
    )
  end
  return file --[[@as table]]
end

local read_cached = sources.cached(tuning.read)

---@param settings weft.Settings
---@return string? nil if there is no device
function tuning.device_key(settings)
  local device = devices.chosen(settings)
  return device and ("%s, %s"):format(device.name, device.driver)
end

---@param build weft.Build
---@return table<string, weft.Tuned>?
function tuning.for_build(build)
  local path = tuning.path(build.graph)
  if build.settings.workgroups or not paths.readable(path) then
    return nil
  end
  local ok, file = pcall(read_cached, path)
  if not ok then
    return build:warn("bad-file", "%s", (file --[[@as weft.Diagnostic]]).message)
  end
  local entries = file.devices[tuning.device_key(build.settings)]
  return type(entries) == "table" and entries or nil
end

---@param value any
---@return boolean
local function is_shape(value)
  for axis = 1, 3 do
    if type(value) ~= "table" or not math.type(value[axis]) or value[axis] < 1 or value[axis] > 1024 then
      return false
    end
  end
  return #value == 3
end

---@param desc table
---@return number? nil if it is left to the shader's images
local function threads_of(desc)
  local sides = desc.threads or desc.to and { desc.to.size.width, desc.to.size.height, desc.to.slices }
  return sides and 1.0 * sides[1] * (sides[2] or 1) * (sides[3] or 1)
end

---Gives a pass its shape and its time, if its shader is still the one that was tuned.
---@param build weft.Build
---@param desc table
---@param program weft.glsl.Program
function tuning.apply(build, desc, program)
  local trial = build.settings.workgroups
  if not program.free_shape or not (trial or build.tuning) then
    return
  end
  program.key = program.key or core.hash((program.compute:gsub("\n#line [^\n]*", "")))
  ---@type weft.Tuned?
  local entry = (build.tuning or {})[program.key]
  if trial then
    build.tunable[desc.name], desc.workgroup = program.key, trial[program.key]
  elseif type(entry) == "table" then
    local scale = math.type(entry.threads) and (threads_of(desc) or entry.threads) / entry.threads
    desc.workgroup, desc.cost_ms =
      is_shape(entry.workgroup) and entry.workgroup or nil,
      scale and math.type(entry.gpu_ms) and scale * entry.gpu_ms or nil
  end
end

return tuning
