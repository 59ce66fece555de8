-- run:render: a range of frames, with the same pixels as those frames of a full run.
local diagnostic = require "weft.base.diagnostic"
local existing = require "weft.run.existing"
local expect = require "weft.base.expect"

local range = {}

---@class weft.Range
---@field first? integer a `frame.number`; default the next frame's
---@field last? integer inclusive; default the end of the input sequence, else `first`
---@field count? integer how many to render, instead of `last`
---@field step? integer renders every frame that is a multiple of this after `first`; default 1
---@field skip_existing? boolean leaves the files that are there, and the frames that have all theirs
---@field warmup? integer a graph that carries state runs at most this many frames before `first`
---@field progress? fun(done: integer, total?: integer) called as each frame finishes; a pipe gives no total

---A range by `frame.index`, with nothing left to a default.
---@class weft.Span
---@field first integer
---@field last integer which the steps reach
---@field step integer
---@field lowest integer the `frame.number` of index 0
---@field piped? weft.Timing the input whose end is the span's, so that `last` is only a bound

local MOST_FRAMES = 0x7fffffff

local range_options = expect.options {
  first = expect.integer(0, 1 << 53),
  last = expect.integer(0, 1 << 53),
  count = expect.integer(1, MOST_FRAMES),
  step = expect.integer(1, MOST_FRAMES),
  skip_existing = expect.boolean,
  warmup = expect.integer(0, MOST_FRAMES),
  progress = expect.callback,
}

---@param build weft.Build
---@param given weft.Range
---@param upcoming? integer the number of the run's next frame, if it has had any
---@return weft.Span
function range.resolve(build, given, upcoming)
  local sequence = build.timeline.sequence
  local lowest = sequence and sequence.first or 0
  local first = given.first or upcoming or lowest
  local step = given.step or 1
  local piped = not (given.last or given.count) and sequence and sequence.piped or nil
  local last = given.last
    or given.count and first + (given.count - 1) * step
    or piped and math.max(first, lowest + MOST_FRAMES)
    or math.max(first, sequence and sequence.last or 0)
  if given.last and given.count then
    diagnostic.raise("bad-value", "run:render takes last or count, not both")
  elseif piped and piped.frame then
    local message = "%s is a pipe and has a `frame` function, so its end is not the run's; say which frames"
    diagnostic.raise_at(piped.origin, "bad-value", message, piped.reading.owner)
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
  return {
    first = first - lowest,
    last = last - (last - first) % step - lowest,
    step = step,
    lowest = lowest,
    piped = piped,
  }
end

---@param span weft.Span
---@return integer
function range.length(span)
  return (span.last - span.first) // span.step + 1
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

---Frames that only carry state along finish too, so the wanted ones are told by their place in the run.
---@param driver weft.Driver
---@param progress fun(done: integer, total?: integer)
---@param total? integer
---@return fun() expect to call before each wanted frame is submitted
local function report(driver, progress, total)
  local wanted = {}
  local done = 0
  driver.frames:report_to(function()
    local count = driver.frames:finished()
    if wanted[count] then
      wanted[count] = nil
      done = done + 1
      driver.handlers:call(progress, done, total)
    end
  end)
  return function()
    wanted[driver.frames.submitted + 1] = true
  end
end

---@param driver weft.Driver
---@param span weft.Span
---@param given weft.Range
---@param lacking? weft.Lacking
local function submit_each(driver, span, given, lacking)
  local note = given.progress
    and report(driver, given.progress, lacking and lacking.count or range.length(span))
  local kept = lacking and lacking.kept
  local wants = { numbered = true, kept = kept }
  for index = span.first, span.last, span.step do
    if not lacking or lacking.indices[index] then
      go_to(driver, index)
      if note then
        note()
      end
      driver.frames:submit(
        index < span.last and wants or { outputs = true, numbered = true, single = true, kept = kept }
      )
    end
  end
end

-- A pipe keeps twice as many frames as this behind the furthest that it has been asked for.
local FURTHEST_LOOK = 8

---Only the next frame tells whether one is the last. If that is too far on to look at first, each may be.
---@param driver weft.Driver
---@param span weft.Span
---@param given weft.Range
---@return integer count
local function submit_until_end(driver, span, given)
  local frames = driver.frames
  local note = given.progress and report(driver, given.progress)
  local may_look = span.step * (span.piped.speed or 1) <= FURTHEST_LOOK
  local wants, last_wants = { numbered = true }, { outputs = true, numbered = true, single = true }
  local count = 0
  repeat
    local index = span.first + count * span.step
    go_to(driver, index)
    local has_more = may_look and frames.playhead:reaches(index + span.step)
    if note then
      note()
    end
    frames:submit(has_more and wants or last_wants)
    count = count + 1
  until not (has_more or frames.playhead:reaches(index + span.step))
  return count
end

---Rebuilds if a name such as "out.webp" has got a video and only one frame goes to it, or the reverse.
---@param driver weft.Driver
---@param span weft.Span
---@return table? undo to close when the span is rendered
local function suit_names(driver, span)
  local is_single = range.length(span) == 1 and next(driver.videos.writers) == nil
  if driver.build.outputs.animates ~= is_single then
    return nil
  end
  local before = driver.wanted.range
  driver:change("range", { count = is_single and 1 or MOST_FRAMES })
  driver:refresh()
  return setmetatable({}, {
    __close = function()
      driver:change("range", before or false)
    end,
  })
end

---@param driver weft.Driver
---@param options? weft.Range
---@return integer count of the frames that it has rendered
function range.render(driver, options)
  local given = range_options(options, "run:render")
  driver:refresh()
  local span = range.resolve(driver.build, given, driver.frames:number())
  local _ <close> = suit_names(driver, span)
  local lacking = given.skip_existing and existing.lacking(driver.build, span) or nil
  local count = lacking and lacking.count or range.length(span)
  if count == 0 then
    return 0
  end
  go_to(driver, span.first, given.warmup)
  driver.videos:expect(span.step, not span.piped and range.length(span) or nil)
  local _ <close> = setmetatable({}, {
    __close = function()
      driver.frames:report_to(nil)
      driver.videos:drop()
      driver.videos:expect(1)
    end,
  })
  if span.piped then
    count = submit_until_end(driver, span, given)
  else
    -- With nothing to tell or to pass over, the frames before the last may be left to the loop in C.
    if span.step == 1 and not (lacking or given.progress) then
      driver.frames:advance(count - 1, { numbered = true })
      span.first = span.last
    end
    submit_each(driver, span, given, lacking)
  end
  driver.frames:finish()
  driver.videos:finish()
  return count
end

return range
