-- The devices present, and which of them a run would use. Nothing here opens one.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local features = require "weft.base.features"
local json = require "weft.base.json"

local devices = {}

---@class weft.DeviceInfo: weft.Features
---@field index integer from 0
---@field name string
---@field driver string
---@field type "discrete"|"integrated"|"virtual"|"cpu"|"other"
---@field missing? string what it lacks to run Weft
---@field memory_bytes integer
---@field queues integer the hardware queues that the four channels get
---@field max_image_size integer
---@field peer_group integer the lowest index among the devices that its driver groups with it
---@field best boolean the one chosen by default

---@return weft.DeviceInfo[]
function devices.list()
  local present = diagnostic.check(core.devices(true))
  for _, device in ipairs(present) do
    features.tidy(device)
  end
  return json.list(present)
end

---Those that WEFT_DEVICE lists.
---@return integer[]
function devices.default()
  local text = os.getenv "WEFT_DEVICE" or ""
  local indices = {}
  for item in (text ~= "" and text .. "," or ""):gmatch "([^,]*)," do
    if #item > 9 or not item:find "^%d+$" then
      diagnostic.raise(
        "bad-value",
        'WEFT_DEVICE must be numbers from `weft devices`, such as 0 or 0,1, not "%s"',
        text
      )
    end
    indices[#indices + 1] = math.tointeger(tonumber(item))
  end
  return indices
end

---The devices, without their features and with them.
---@type weft.DeviceInfo[]?, weft.DeviceInfo[]?
local present, described

---@param list weft.DeviceInfo[]
---@param index? integer default the best one's
---@return weft.DeviceInfo?
local function numbered(list, index)
  for _, device in ipairs(list) do
    if device.index == index or not index and device.best then
      return device
    end
  end
end

---The one that a run would open; nil if there is none.
---@param settings weft.Settings
---@return weft.DeviceInfo?
function devices.chosen(settings)
  present = present or core.devices() or {}
  return numbered(present, settings.device[1])
end

---Whether each device that a run would open has a feature. With none present, that is taken to be so.
---@param settings weft.Settings
---@param feature string
---@return boolean
function devices.all_have(settings, feature)
  described = described or core.devices(true) or {}
  for place = 1, settings.device_count do
    local device = numbered(described, settings.device[place])
    if
      device and not (" " .. table.concat(device.features, " ") .. " "):find(" " .. feature .. " ", 1, true)
    then
      return false
    end
  end
  return true
end

return devices
