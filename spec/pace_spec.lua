local kit = require "spec.kit"
local weft = require "weft"
require "weft.spec"

local function graph(pacing, thermal)
  return kit.graph(function(g)
    g:output("out", g:filter("f", { shader = kit.solid }))
  end, { pacing = pacing, thermal = thermal })
end

local function column(frames, key, first, last)
  local values = {}
  for index = first or 1, last or #frames do
    values[#values + 1] = frames[index][key]
  end
  return values
end

-- The values of a key with repeats left out, and the time at which each began.
local function changes(frames, key)
  local values, times = {}, {}
  for _, frame in ipairs(frames) do
    if frame[key] ~= values[#values] then
      values[#values + 1], times[#times + 1] = frame[key], frame.time
    end
  end
  return values, times
end

describe("the pacer", function()
  it("gives equal intervals at a rate that divides the refresh", function()
    for _, case in ipairs { { 60, 60, 1 }, { 30, 60, 2 }, { 24, 48, 2 }, { 20, 120, 6 }, { 100, 60, 1 } } do
      local frames = weft.simulate(graph { fps = case[1] }, { refresh = case[2], cost = 5 })
      assert.same({ 600, { case[3] } }, { #frames, (changes(frames, "refreshes")) })
    end
  end)

  it("gives 24 on 60 Hz a strict 3:2 cadence", function()
    local frames = weft.simulate(graph { fps = 24 }, { frames = 5000, cost = 30 })
    for index = 2, #frames do
      assert.same({ 5, 6 }, {
        frames[index].refreshes + frames[index - 1].refreshes,
        frames[index].refreshes * frames[index - 1].refreshes,
      })
    end
    assert.same({ false }, (changes(frames, "uneven")))
  end)

  it("keeps 23.976 within a refresh of its time for an hour", function()
    local frames = weft.simulate(graph { fps = 24000 / 1001 }, { frames = 86400, cost = 5 })
    for index = 1, #frames, 97 do
      assert.near((index - 1) * 1001 / 24000, frames[index].time - frames[1].time, 1 / 60)
    end
  end)

  it("honours a number that the frames cannot hold, and counts the misses", function()
    local frames = weft.simulate(graph { fps = 60 }, { frames = 101, cost = 25 })
    assert.near(100 * 0.025, frames[101].time - frames[1].time, 1 / 60)
    local missed = 0
    for _, frame in ipairs(frames) do
      missed = missed + (frame.missed and 1 or 0)
    end
    assert.same({ 50, { 60 } }, { missed, (changes(frames, "fps")) })
  end)

  it("starts late, so that a sudden dear frame misses, and then holds it for its full time", function()
    local frames = weft.simulate(graph { fps = 20 }, {
      frames = 60,
      cost = function(index)
        return index == 50 and 20 or 4
      end,
    })
    assert.same({ 3, 4, 3, 3 }, column(frames, "refreshes", 49, 52))
    assert.same({ false, true, false }, column(frames, "missed", 50, 52))
  end)

  it("shows a frame at the refresh nearest the time asked", function()
    local times = { [0] = 0.5, 0.6, 2.004 }
    local frames = weft.simulate(
      graph {
        present_at = function(frame)
          return times[frame.index]
        end,
      },
      { frames = 4, cost = 1 }
    )
    for index, expected in ipairs { 0.5, 0.6, 2, 2 + 1 / 60 } do
      assert.near(expected, frames[index].time, 1e-9)
    end
  end)

  describe('at "auto"', function()
    local auto = graph { fps = "auto" }

    it("settles on the highest even rate", function()
      for cost, refreshes in pairs { [5] = 1, [16] = 1, [25] = 2, [34] = 3, [300] = 18 } do
        local frames = weft.simulate(auto, { cost = cost })
        assert.same({ refreshes }, (changes({ table.unpack(frames, 5) }, "refreshes")), cost)
      end
    end)

    it("drops within a second, and climbs back once", function()
      local frames = weft.simulate(auto, {
        frames = 1200,
        cost = function(index)
          return index >= 120 and index < 270 and 25 or 10
        end,
      })
      local rates, times = changes(frames, "fps")
      assert.same({ 60, 30, 60 }, rates)
      assert.is_true(times[2] - frames[121].time < 1 and times[3] > frames[271].time + 1)
    end)

    it("ignores a lone spike, and does not oscillate under a load that comes and goes", function()
      local function rates(cost)
        return changes(weft.simulate(auto, { frames = 6000, cost = cost }), "fps")
      end
      assert.same({ 60 }, (rates(function(index)
        return index % 300 == 299 and 80 or 10
      end)))
      assert.same({ 60, 30 }, (rates(function(index)
        return 14 + index % 5
      end)))
      assert.is_true(#rates(function(index)
        return index % 150 < 20 and 20 or 10
      end) <= 8)
    end)
  end)
end)

describe("the governor", function()
  local hot = graph(nil, { fair = { scale = 0.75 }, serious = { scale = 0.5 }, critical = { fps = 30 } })

  it("applies a worse state at once, and a better one after five seconds", function()
    local frames = weft.simulate(hot, {
      frames = 900,
      heat = function(seconds)
        return seconds >= 1 and seconds < 3 and "critical"
          or seconds >= 3 and seconds < 5 and "fair"
          or "nominal"
      end,
    })
    local states, times = changes(frames, "state")
    assert.same({ "nominal", "critical", "fair", "nominal" }, states)
    for index, expected in ipairs { 0, 1, 8, 10 } do
      assert.near(expected, times[index], 0.08)
    end
    assert.same(
      { { 1, 0.5, 0.75, 1 }, { 60, 30, 60 } },
      { changes(frames, "scale"), (changes(frames, "fps")) }
    )
  end)

  it("does not flicker when a sensor flaps each second", function()
    local frames = weft.simulate(hot, {
      frames = 3000,
      heat = function(seconds)
        return seconds // 1 % 2 == 1 and "serious" or "nominal"
      end,
    })
    assert.same({ "nominal", "serious" }, (changes(frames, "state")))
  end)

  it("lets the scale follow the cost, within its bounds", function()
    local frames = weft.simulate(graph { scale = { min = 0.5 } }, {
      frames = 1200,
      cost = function(index, _, scale)
        return (index < 300 and 30 or index < 400 and 200 or 8) * scale ^ 2
      end,
    })
    -- 30 ms fits in four fifths of a refresh at sqrt(13.3 / 30) = 0.67, which rounds down to 10/16.
    assert.same({ 1, 0.625, 0.5, 1 }, (changes(frames, "scale")))
    assert.same({ 1 }, (changes({ table.unpack(frames, 10, 299) }, "refreshes")))
  end)
end)

describe("assert.holds_pace", function()
  it("judges the frames after the first second", function()
    assert.holds_pace(graph { fps = "auto" }, { cost = 25 })
    assert.is_not.holds_pace(graph { fps = 60 }, { cost = 25 })
    assert.matches(
      "%d+ of %d+ frames were missed",
      select(2, pcall(assert.holds_pace, graph(), { cost = 25 }))
    )
    assert.matches("first second", select(2, pcall(assert.holds_pace, graph(), { cost = 1, frames = 10 })))
  end)

  it("runs the graph when it is given no cost", function()
    local slow = graph { fps = 30 }
    slow.on_present = function()
      os.execute "sleep 0.1"
    end
    assert.is_not.holds_pace(slow, { frames = 20 })
  end)
end)
