-- The assertion on pacing.
local expect = require "weft.base.expect"
local params = require "weft.base.params"
local weft = require "weft"

---@type table<string, weft.Assertion>
local assertions = {}

local SETTLING_SECONDS = 1
local USUAL_FRAMES = 180

---@param graph weft.Graph|string
---@param options table
---@return { time: number, missed: boolean, uneven: boolean }[]
local function measure(graph, options)
  local frames = {}
  local count = options.frames
  options.frames = nil
  options.refresh = options.refresh or 60
  function options.on_present(shown)
    frames[#frames + 1] = shown
  end
  local run <close> = weft.run(graph, options)
  run:step(count)
  return frames
end

function assertions.holds_pace(negated, graph, given)
  local options =
    params.merge({ frames = USUAL_FRAMES }, expect.table(given or {}, "the options", "assert.holds_pace"))
  local allowed = expect.integer(0)(options.misses or 0, "misses", "assert.holds_pace")
  options.misses = nil
  local frames = (options.cost and weft.simulate or measure)(graph, options)
  local judged = 0
  local faulty = 0
  local first
  for index, frame in ipairs(frames) do
    if frame.time - frames[1].time >= SETTLING_SECONDS then
      judged = judged + 1
      faulty = faulty + ((frame.missed or frame.uneven) and 1 or 0)
      first = first or faulty > 0 and (", the first being frame %d, at %.3f s"):format(index - 1, frame.time)
    end
  end
  if judged == 0 then
    expect.fail(
      #frames,
      "frames",
      "assert.holds_pace",
      "enough to last past the first second, which is not judged"
    )
  end
  local message =
    "Expected the graph %s hold its pace, but %d of %d frames were missed or uneven (%d may be)%s"
  return faulty <= allowed, message:format(negated and "not to" or "to", faulty, judged, allowed, first or "")
end

return assertions
