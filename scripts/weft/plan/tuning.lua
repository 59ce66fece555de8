-- The workgroup shapes and times that `weft tune` has found, in a file beside the graph.
local check_size = require("weft.base.json").check_size
local devices = require "weft.base.devices"
local diagnostic = require "weft.base.diagnostic"
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"

local tuning = { FORMAT = 1 }

local MOST_MIB = 16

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

---What the graph's file holds for the device that it would run on.
---@param graph weft.Graph
---@param settings weft.Settings
---@return table<string, weft.Tuned>? entries by shader
---@return string? complaint if the file cannot be used
function tuning.entries(graph, settings)
  local path = tuning.path(graph)
  if settings.workgroups or not paths.readable(path) then
    return nil
  end
  local ok, file = pcall(read_cached, path)
  if not ok then
    return nil, (file --[[@as weft.Diagnostic]]).message
  end
  local entries = file.devices[tuning.device_key(settings)]
  return type(entries) == "table" and entries or nil
end

return tuning
