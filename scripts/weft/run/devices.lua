-- The devices present, and the open ones that this Lua state's runs share.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"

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
---@field peer_group integer the lowest index among the devices that its driver groups with it
---@field best boolean the one chosen by default

local opened, any_lost = {}, false

---@return weft.DeviceInfo[]
function devices.list()
  return setmetatable(diagnostic.check(core.devices()), { __jsontype = "array" })
end

---Those that WEFT_DEVICE lists.
---@return integer[]
function devices.default()
  local text, indices = os.getenv "WEFT_DEVICE" or "", {}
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

---@type weft.DeviceInfo[]?
local present

---The one that a run would open; nil if there is none.
---@param settings weft.Settings
---@return weft.DeviceInfo?
function devices.chosen(settings)
  present = present or core.devices() or {}
  local index = settings.device[1]
  for _, device in ipairs(present) do
    if device.index == index or not index and device.best then
      return device
    end
  end
end

---Making a device is slow, so it stays open until it is lost. One that is named twice is opened twice.
---@param settings weft.Settings
---@param priorities table<string, string>
---@return userdata[]
function devices.open(settings, priorities)
  local validate, list, uses = settings.validate, {}, {}
  if validate == nil then
    validate = os.getenv "WEFT_VALIDATE" == "1"
  end
  for place = 1, settings.device_count do
    local index, presents =
      settings.device[place], (settings.presents or settings.window ~= nil) and place == 1
    local key = ("%s %s %s"):format(index, validate, presents)
    for _, channel in ipairs(core.names.channel) do
      key = key .. " " .. (priorities[channel .. "_queue"] or "normal")
    end
    uses[key] = (uses[key] or 0) + 1
    key = key .. " " .. uses[key]
    if not opened[key] or opened[key]:lost() then
      any_lost = any_lost or opened[key] ~= nil
      opened[key] = diagnostic.check(core.device(index, validate, presents, priorities))
    end
    list[place] = opened[key]
  end
  return list
end

---For a process that is about to end. A lost device may still have threads at work.
function devices.leave()
  for _, device in pairs(opened) do
    any_lost = any_lost or device:lost()
  end
  if any_lost then
    core.skip_destructors()
  end
end

---The machine's thermal sensors; or, if WEFT_SYSFS names a folder to stand for /sys, only those in it.
---@return any
function devices.sensors()
  return (diagnostic.check(core.sensors(os.getenv "WEFT_SYSFS")))
end

return devices
