-- run:render: a range of frames, with the same pixels as those frames of a full run.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"

local range = {}

---@class weft.Range
---@field first? integer a `frame.number`; default the next frame's
---@field last? integer inclusive; default the end of the input sequence, else `first`
---@field count? integer instead of `last`
---@field warmup? integer a graph that carries state runs at most this many frames before `first`
---@field progress? fun(done: integer, total: integer) called as each frame of the range finishes

local MOST_FRAMES = 0x7fffffff

local range_options = expect.options {
  first = expect.integer(0, 1 << 53),
  last = expect.integer(0, 1 << 53),
  count = expect.integer(1, MOST_FRAMES),
  warmup = expect.integer(0, MOST_FRAMES),
  progress = expect.callback,
}

---@param driver weft.Driver
---@param given weft.Range
---@return integer index of the first frame
---@return integer count
local function resolve(driver, given)
  local sequence = driver.build.inputs.sequence
  local first = given.first or driver.frames:number()
  local lowest = sequence and sequence.first or 0
  local last = given.last
    or given.count and first + given.count - 1
    or math.max(first, sequence and sequence.last or 0)
  if given.last and given.count then
    diagnostic.raise("bad-value", "run:render takes last or count, not both")
  elseif first < lowest then
    diagnostic.raise("bad-value", "there is no frame %d: the input sequence starts at %d", first, lowest)
  elseif last < first then
    diagnostic.raise(
      "bad-value",
      "the frames %d to %d run backwards; put the lower number first",
      first,
      last
    )
  elseif last - lowest > MOST_FRAMES then
    diagnostic.raise("limit", "frame %d is past the last that Weft counts, %d", last, lowest + MOST_FRAMES)
  end
  return first - lowest, last - first + 1
end

---@param driver weft.Driver
---@param index integer
---@param warmup? integer
local function go_to(driver, index, warmup)
  if index == driver.frames.index then
    return
  elseif not driver:open():stateful() then
    driver.frames:seek(index)
  elseif index >= driver.frames.index then
    driver.frames:seek(math.max(driver.frames.index, index - (warmup or index)))
    driver.frames:advance(index - driver.frames.index, {})
  else
    local message = "this graph carries state and has reached frame %d; start a new run to go back"
    diagnostic.raise("bad-value", message, driver.frames:number())
  end
end

---@param driver weft.Driver
---@param progress fun(done: integer, total: integer)
---@param total integer
---@return function
local function reporter(driver, progress, total)
  local before = driver.frames.submitted
  return function()
    local done = driver.frames:finished() - before
    if done > 0 then
      driver.handlers:call(progress, done, total)
    end
  end
end

---@param driver weft.Driver
---@param options? weft.Range
---@return integer count
function range.render(driver, options)
  local given = range_options(options, "run:render")
  driver:refresh()
  local index, count = resolve(driver, given)
  go_to(driver, index, given.warmup)
  driver.frames:report_to(given.progress and reporter(driver, given.progress, count))
  local _ <close> = setmetatable({}, {
    __close = function()
      driver.frames:report_to(nil)
      driver.videos:drop()
    end,
  })
  driver.frames:advance(count - 1, { numbered = true })
  driver.frames:submit { outputs = true, numbered = true, single = true }
  driver.frames:finish()
  driver.videos:finish()
  return count
end

return range
