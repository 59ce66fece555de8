-- The open devices, which this Lua state's runs share.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"

local devices = {}

---@type table<string, weft.core.Device>
local opened = {}
local any_lost = false

---Making a device is slow, so it stays open until it is lost. One that is named twice is opened twice.
---@param settings weft.Settings
---@param priorities table<string, string>
---@return weft.core.Device[]
function devices.open(settings, priorities)
  local validate = settings.validate
  local list = {}
  local uses = {}
  if validate == nil then
    validate = os.getenv "WEFT_VALIDATE" == "1"
  end
  for place = 1, settings.device_count do
    local index = settings.device[place]
    local presents = settings.window ~= nil and place == 1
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

---@return boolean
function devices.any_open()
  return next(opened) ~= nil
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
---@return weft.core.Sensors
function devices.sensors()
  return (diagnostic.check(core.sensors(os.getenv "WEFT_SYSFS")))
end

return devices
