-- The devices present, and the open ones that this Lua state's runs share.
local core = require "weft.core"
local diagnostic = require "weft.diagnostic"

local devices = {}

---@class weft.DeviceInfo
---@field index integer from 0
---@field name string
---@field driver string
---@field type "discrete"|"integrated"|"virtual"|"cpu"|"other"
---@field missing? string what it lacks to run Weft
---@field memory_bytes integer
---@field queues integer the hardware queues that the four channels get
---@field max_image_size integer
---@field best boolean the one chosen by default

local opened = {}

---@return weft.DeviceInfo[]
function devices.list()
  return setmetatable(diagnostic.check(core.devices()), { __jsontype = "array" })
end

---@return integer?
local function default_index()
  local text = os.getenv "WEFT_DEVICE" or ""
  if text ~= "" and (#text > 9 or not text:find "^%d+$") then
    diagnostic.raise("bad-value", 'WEFT_DEVICE must be a number from `weft devices`, not "%s"', text)
  end
  return math.tointeger(tonumber(text))
end

---@type weft.DeviceInfo[]?
local present

---The one that a run would open; nil if there is none.
---@param settings weft.Settings
---@return weft.DeviceInfo?
function devices.chosen(settings)
  present = present or core.devices() or {}
  local index = settings.device or default_index()
  for _, device in ipairs(present) do
    if device.index == index or not index and device.best then
      return device
    end
  end
end

---Making a device is slow, so it stays open until it is lost.
---@param settings weft.Settings
---@param priorities table<string, string>
---@return userdata
function devices.open(settings, priorities)
  local index, validate, presents =
    settings.device or default_index(), settings.validate, settings.window ~= nil
  if validate == nil then
    validate = os.getenv "WEFT_VALIDATE" == "1"
  end
  local key = ("%s %s %s"):format(index, validate, presents)
  for _, channel in ipairs(core.names.channel) do
    key = key .. " " .. (priorities[channel .. "_queue"] or "normal")
  end
  if not opened[key] or opened[key]:lost() then
    opened[key] = diagnostic.check(core.device(index, validate, presents, priorities))
  end
  return opened[key]
end

---The machine's thermal sensors; or, if WEFT_SYSFS names a folder to stand for /sys, only those in it.
---@return any
function devices.sensors()
  return (diagnostic.check(core.sensors(os.getenv "WEFT_SYSFS")))
end

return devices
