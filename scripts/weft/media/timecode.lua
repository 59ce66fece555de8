-- SMPTE timecode. Its labels count whole frames a second, so 23.976 counts as 24 does. Drop-frame timecode
-- keeps up with the clock by skipping the first labels of each minute, but not of each tenth.
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"

local timecode = {}

---@class weft.Timecode
---@field seconds integer
---@field frames integer
---@field drops boolean

---@param text any
---@return weft.Timecode?
function timecode.parse(text)
  local hours, minutes, seconds, mark, frames =
    tostring(text):match "^(%d%d?)[:;](%d%d)[:;](%d%d)([:;.])(%d%d%d?)$"
  if hours and tonumber(hours) < 24 and tonumber(minutes) < 60 and tonumber(seconds) < 60 then
    return {
      seconds = tonumber(hours) * 3600 + tonumber(minutes) * 60 + tonumber(seconds),
      frames = tonumber(frames) --[[@as integer]],
      drops = mark ~= ":",
    }
  end
end

---@param fps number
---@return integer
local function labels_a_second(fps)
  return math.max(math.floor(fps + 0.5), 1)
end

---@param label weft.Timecode
---@param rate integer
---@return integer how many labels a minute skips
local function dropped(label, rate)
  return label.drops and rate % 30 == 0 and rate // 15 or 0
end

---@param seconds integer of a label
---@param rate integer
---@param drop integer
---@return integer the frames before it
local function frames_before(seconds, rate, drop)
  local minutes = seconds // 60
  return seconds * rate - drop * (minutes - minutes // 10)
end

---@param count integer frames since midnight
---@param rate integer
---@param drop integer
---@return string
local function format(count, rate, drop)
  count = count % frames_before(24 * 3600, rate, drop)
  local ten_minutes = frames_before(600, rate, drop)
  local short_minutes = math.max(count % ten_minutes - drop, 0) // (60 * rate - drop)
  local labels = count + drop * (9 * (count // ten_minutes) + short_minutes)
  local seconds = labels // rate
  return ("%02d:%02d:%02d%s%02d"):format(
    seconds // 3600,
    seconds // 60 % 60,
    seconds % 60,
    drop > 0 and ";" or ":",
    labels % rate
  )
end

---The timecode some frames later, or earlier. What is no timecode stays as it is.
---@param text string
---@param frames integer
---@param fps number
---@return string
function timecode.add(text, frames, fps)
  local label, rate = timecode.parse(text), labels_a_second(fps)
  if not label or frames == 0 then
    return text
  end
  local drop = dropped(label, rate)
  return format(frames_before(label.seconds, rate, drop) + label.frames + frames, rate, drop)
end

---The label of the same moment at another rate.
---@param text string
---@param from number
---@param to number
---@return string
function timecode.convert(text, from, to)
  local label, old, rate = timecode.parse(text), labels_a_second(from), labels_a_second(to)
  if not label or old == rate then
    return text
  end
  local drop = dropped(label, rate)
  return format(frames_before(label.seconds, rate, drop) + label.frames * rate // old, rate, drop)
end

timecode.check = expect.that('a timecode such as "01:00:00:00"', timecode.parse)

---Raises unless a timecode of the script's is one that this rate has.
---@param text string
---@param fps number
---@param origin? weft.Origin
function timecode.check_rate(text, fps, origin)
  local label = timecode.parse(text)
  if label and label.frames >= labels_a_second(fps) then
    diagnostic.raise_at(origin, "bad-value", 'there is no timecode "%s" at %.5g frames a second', text, fps)
  end
end

---@param start string
---@return fun(frame: weft.Frame): string
function timecode.counter(start)
  timecode.check(start, "its argument", "weft.timecode")
  local origin = caller.user()
  return function(frame)
    timecode.check_rate(start, frame.fps, origin)
    return timecode.add(start, frame.index, frame.fps)
  end
end

return timecode
