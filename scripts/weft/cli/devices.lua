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

---@param args table
function devices.main(args)
  local list = weft.devices()
  io.stdout:write(args.json and json.encode { devices = list } or as_table(list))
end

return devices
