-- Which frame of its file an input has in each frame of the run.
local timing = {}

---What a file that changes from frame to frame says of its frames.
---@class weft.Footage
---@field first integer its lowest file number, or 0
---@field last integer
---@field numbered? boolean it is a sequence, and so has numbers of its own
---@field fps? number
---@field has_sound? boolean
---@field sound_start? number seconds of its sound that come before its first frame
---@field pipe? weft.Pipe until that ends, `last` is only a bound

---Frames of the file count from 0 here, whatever their numbers.
---@class weft.Timing
---@field reading weft.Reading
---@field footage weft.Footage
---@field origin weft.Origin
---@field zero integer the file number that goes with the run's first frame, before any offset
---@field offset integer is added to the run's index, or to what `frame` or `speed` makes of it
---@field frame? fun(frame: weft.Frame): number
---@field speed? number frames of a video for each of the run's, if that is not 1
---@field upload weft.PassRecord

-- Rates that are closer than this differ only in how they were written down.
local SAME_RATE = 1e-5

---@param a weft.Footage
---@param b weft.Footage
---@param shift integer added to the numbers of `a`
---@return boolean
local function overlap(a, b, shift)
  return a.first + shift <= b.last and b.first <= a.last + shift
end

---A sequence goes by the numbers of the first that it overlaps, as it is or as their offsets move it.
---@param earlier weft.Timing[]
---@param footage weft.Footage
---@param offset integer
---@return integer
local function zero_of(earlier, footage, offset)
  for _, other in ipairs(footage.numbered and earlier or {}) do
    local theirs, apart = other.footage, (other.reading.offset or 0) - offset
    if theirs.numbered and (overlap(footage, theirs, 0) or overlap(footage, theirs, apart)) then
      return other.zero
    end
  end
  return footage.first
end

---@param earlier weft.Timing[] those of the build so far
---@param reading weft.Reading
---@param footage weft.Footage
---@param fps? number that videos are conformed to
---@return weft.Timing
function timing.new(earlier, reading, footage, fps)
  local offset = reading.offset or 0
  local zero = zero_of(earlier, footage, offset)
  local speed = not (footage.numbered or reading.frame) and footage.fps and fps and footage.fps / fps
  return {
    reading = reading,
    footage = footage,
    zero = zero,
    offset = (reading.frame and 0 or zero - footage.first) + offset + (reading.shift or 0),
    frame = reading.frame,
    speed = speed and math.abs(speed - 1) > SAME_RATE and speed or nil,
  }
end

---A file holds its first frame before its start, and its last after its end.
---@param footage weft.Footage
---@param number integer
---@return integer
function timing.nearest(footage, number)
  return math.max(footage.first, math.min(number, footage.last))
end

---What stands for the index in a video of another rate: the last frame that starts before the middle of the
---run's.
---@param self weft.Timing
---@param index integer
---@return integer
function timing.conformed(self, index)
  return self.speed and math.ceil((index + 0.5) * self.speed - SAME_RATE) - 1 or index
end

---The frames that a run has by default, if this is its first input to change. A video with a `frame`
---function is taken to last as long as it does by itself.
---@param self weft.Timing
---@param fps number the run's
---@return weft.Sequence
function timing.range(self, fps)
  local footage = self.footage
  local count = footage.last - footage.first + 1 - (self.frame and 0 or self.offset)
  local speed = self.speed or self.frame and not footage.numbered and footage.fps / fps
  if speed then
    count = math.floor(count / speed + 0.5)
  end
  return {
    first = footage.first,
    last = footage.first + math.max(count, 1) - 1,
    piped = footage.pipe and self,
  }
end

return timing
