-- `weft devices`: the GPUs, as --device numbers them.

local json = require "weft.cli.shared.json"
local text = require "weft.cli.shared.text"
local weft = require "weft"

local devices = {}

---@param parser table
function devices.configure(parser)
  parser:flag("--json", "Print them as JSON.")
end

---@param list weft.DeviceInfo[]
---@return string
local function as_table(list)
  local rows = { { "#", "name", "type", "memory", "queues", "driver", "" } }
  for _, device in ipairs(list) do
    rows[#rows + 1] = {
      tostring(device.index),
      device.name,
      device.type,
      text.bytes(device.memory_bytes),
      tostring(device.queues),
      device.driver,
      device.missing and "unusable: lacks " .. device.missing or device.best and "(default)" or "",
    }
  end
  return text.columns("rllrrll", rows)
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
  local list, state, sensors = weft.devices(), require("weft.run.devices").sensors():read()
  local whole = { devices = list, thermal = state, sensors = require("weft.plan").list(sensors) }
  io.stdout:write(args.json and json.encode(whole) or as_table(list) .. "\n" .. describe_heat(state, sensors))
end

return devices
