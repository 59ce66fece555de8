-- `weft devices`: the GPUs, as --device numbers them.

local features_text = require "weft.cli.shared.features_text"
local json = require "weft.cli.shared.json"
local list_of = require("weft.base.json").list
local text = require "weft.base.text"
local weft = require "weft"

local devices = {}

---@param parser table
function devices.configure(parser)
  parser:flag("--json", "Print them as JSON.")
  parser:flag("--measure", "Time their copies. With --json, that is a profile for `weft plan`.")
end

---@param list weft.DeviceInfo[]
---@return string
local function as_table(list)
  local rows = { { "#", "name", "type", "memory", "queues", "peers", "driver", "" } }
  for _, device in ipairs(list) do
    rows[#rows + 1] = {
      tostring(device.index),
      device.name,
      device.type,
      text.bytes(device.memory_bytes),
      tostring(device.queues),
      tostring(device.peer_group),
      device.driver,
      device.missing and "unusable: lacks " .. device.missing or device.best and "(default)" or "",
    }
  end
  return text.columns("rllrrrll", rows)
end

---@param list weft.DeviceInfo[]
---@return string
local function describe_features(list)
  local sections = {}
  for _, device in ipairs(list) do
    local heading = ("Device %d has:"):format(device.index)
    sections[#sections + 1] = not device.missing and "\n" .. features_text.section(heading, device) or nil
  end
  return table.concat(sections)
end

---@param list table[]
---@param crossings table[]
---@return string
local function describe_rates(list, crossings)
  local rows = { { "GB/s", "memory", "upload", "download", "both ways" } }
  for _, device in ipairs(list) do
    local row = { "device " .. device.index }
    for column, key in ipairs { "memory_gbs", "upload_gbs", "download_gbs", "duplex_gbs" } do
      row[column + 1] = device[key] and ("%.1f"):format(device[key]) or ""
    end
    rows[#rows + 1] = row
  end
  for _, crossing in ipairs(crossings) do
    rows[#rows + 1] = { ("%d to %d"):format(crossing.from, crossing.to), ("%.1f"):format(crossing.gbs) }
  end
  return "\n" .. text.columns("lrrrr", rows)
end

---@param state string
---@param sensors table[]
---@return string
local function describe_heat(state, sensors)
  if not sensors[1] then
    return "No thermal sensor was found, so the state is always nominal.\n"
  end
  local rows = { { "sensor", "now", "serious", "critical", "state" } }
  for _, sensor in ipairs(sensors) do
    local row = { sensor.name, [5] = sensor.state }
    for column, key in ipairs { "celsius", "serious_at", "critical_at" } do
      row[column + 1] = sensor[key] and ("%.0f C"):format(sensor[key]) or ""
    end
    rows[#rows + 1] = row
  end
  return text.columns("lrrrl", rows) .. "The thermal state is " .. state .. ".\n"
end

---@param args table
function devices.main(args)
  local list = weft.devices()
  local state, sensors = require("weft.run.devices").sensors():read()
  local whole = { devices = list, thermal = state, sensors = list_of(sensors) }
  whole.links = args.measure and list_of(require "weft.run.measure"(list)) or nil
  local rates = whole.links and describe_rates(list, whole.links) or ""
  local report = as_table(list) .. describe_features(list) .. rates .. "\n" .. describe_heat(state, sensors)
  io.stdout:write(args.json and json.encode(whole) or report)
end

return devices
