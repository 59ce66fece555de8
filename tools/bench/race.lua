-- Timing a graph under several sets of options. The benchmarks that use it run from the checkout.
local clock = require("weft.core").clock
local weft = require "weft"

local ROUNDS, FRAMES = 7, tonumber(os.getenv "FRAMES") or 100

---Runs the contenders in turn, and returns each one's median milliseconds a frame.
---@param graph weft.Graph|string
---@param contenders weft.Options[]
---@return number ...
local function race(graph, contenders)
  local runs, times = {}, {}
  for index, options in ipairs(contenders) do
    options.timing = false
    runs[index], times[index] = weft.run(graph, options), {}
    runs[index]:step(10)
  end
  for round = 1, ROUNDS do
    for index, run in ipairs(runs) do
      local start = clock()
      run:step(FRAMES)
      times[index][round] = (clock() - start) * 1e3 / FRAMES
    end
  end
  for index, run in ipairs(runs) do
    run:close()
    table.sort(times[index])
    times[index] = times[index][(ROUNDS + 1) // 2]
  end
  return table.unpack(times)
end

return race
