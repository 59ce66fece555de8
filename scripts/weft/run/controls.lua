-- What a run's host may change between frames with no rebuild, and the `frame` that shows it to the script.
local controls = {}

---@class weft.Controls
---@field fps number
---@field headroom number
---@field orbit { yaw: number, pitch: number, zoom: number, pan: number[] } set by the viewer
---@field mouse number[] likewise
---@field keys table<integer, true> likewise
---@field cameras table<string, weft.CameraTrace> where each was last
---@field reads_keys boolean whether a bound function has asked for those
---@field private epoch number `frame.date` at time 0
local Controls = {}
Controls.__index = Controls

---An offline run starts at midnight, so that it can be repeated.
---@param settings weft.Settings
---@return number
local function epoch_of(settings)
  if settings.refresh then
    return os.time()
  end
  local today = os.date "*t" --[[@as osdate]]
  today.hour, today.min, today.sec = 0, 0, 0
  return tonumber(os.getenv "SOURCE_DATE_EPOCH" or "") or os.time(today)
end

---@param settings weft.Settings
---@param fps number
---@return weft.Controls
function controls.new(settings, fps)
  return setmetatable({
    fps = fps,
    headroom = settings.headroom or 1,
    orbit = { yaw = 0, pitch = 0, zoom = 1, pan = { 0, 0 } },
    mouse = { 0, 0, 0, 0 },
    keys = {},
    cameras = {},
    reads_keys = false,
    epoch = epoch_of(settings),
  }, Controls)
end

---@param index integer
---@param number integer
---@param time number
---@param delta number
---@return weft.Frame
function Controls:frame(index, number, time, delta)
  local frame = {
    index = index,
    number = number,
    time = time,
    delta = delta,
    fps = self.fps,
    date = self.epoch + time,
    headroom = self.headroom,
    orbit = self.orbit,
    mouse = self.mouse,
    cameras = self.cameras,
  }
  -- The viewer gives up its own keys to a script that reads them, so that read is noticed.
  return setmetatable(frame, {
    __index = function(_, key)
      if key == "keys" then
        self.reads_keys = true
        return self.keys
      end
    end,
  })
end

return controls
