-- Frames stop looking at the `once` passes that nothing can set off. Each change here comes long after that.
local kit = require "spec.kit"
local weft = require "weft"

local PASSES, FRAMES = 6, 24

local function level_at(index)
  return index // 9
end

-- What a pass adds to its source: as it is bound, and as it is in a frame.
local AMOUNTS = {
  fixed = {
    bind = function()
      return 1
    end,
    at = function()
      return 1
    end,
  },
  parameter = {
    bind = function(p)
      return p.level
    end,
    at = level_at,
  },
  variable = {
    bind = function()
      return function(frame)
        return frame.index // 14
      end
    end,
    at = function(index)
      return index // 14
    end,
  },
}
local KINDS = { "fixed", "fixed", "fixed", "parameter", "variable" }

-- A pass reads a blank image, which is number 0, or another pass's. A later one's it has from the frame before.
local function random_passes()
  local passes = {}
  for index = 1, PASSES do
    local source = math.random(3) == 1 and 0 or math.random(PASSES)
    source = source == index and 0 or source
    passes[index] = {
      source = source,
      previous = source > index or source > 0 and math.random(2) == 1,
      amount = AMOUNTS[KINDS[math.random(#KINDS)]],
    }
  end
  return passes
end

local function graph_of(passes)
  return kit.graph(function(g, p)
    local images = { [0] = g:image("blank", { format = "r32f", clear = 0 }) }
    for index = 1, PASSES do
      images[index] = g:image("image " .. index, { format = "r32f" })
    end
    for index, pass in ipairs(passes) do
      local source = pass.previous and images[pass.source].previous or images[pass.source]
      local bind = { source = source, amount = pass.amount.bind(p) }
      g:filter("pass " .. index, { shader = kit.add, to = images[index], bind = bind, once = true })
      g:output("out " .. index, images[index])
    end
  end, { params = { level = 0 } })
end

-- The values if every pass ran in every frame.
local function next_values(passes, before, frame)
  local values = { [0] = 0 }
  for index, pass in ipairs(passes) do
    values[index] = ((pass.previous and before or values)[pass.source] or 0) + pass.amount.at(frame)
  end
  return values
end

describe("passes that run once, and have long been at rest,", function()
  it("give what they would if they ran in every frame, in random graphs", function()
    for seed = 1, 30 do
      math.randomseed(seed)
      local passes, values = random_passes(), {}
      local run <close> = weft.run(graph_of(passes))
      for frame = 0, FRAMES - 1 do
        if frame > 0 and level_at(frame) ~= level_at(frame - 1) then
          run:set("level", level_at(frame))
        end
        run:step()
        values = next_values(passes, values, frame)
        for index = 1, PASSES do
          local where = ("seed %d, frame %d, pass %d"):format(seed, frame, index)
          assert.equal(values[index], (run:read("out " .. index):at(0, 0)), where)
        end
      end
    end
  end)

  it("follow a file back from past its end, beside one that has a single frame", function()
    local folder <close> = kit.folder()
    local file = folder:write("numbers.bin", string.pack("fff", 1, 2, 3))
    local run <close> = weft.run(kit.graph(function(g)
      for _, name in ipairs { "still", "moving" } do
        local stride = name == "moving" and 4 or nil
        local image = g:image(name, { size = { 1, 1 }, format = "r32f" })
        g:load("load " .. name, { file = file, stride = stride, to = image, once = true })
        local options = { shader = kit.add, bind = { source = image }, size = { 1, 1 }, once = true }
        g:output(name, g:filter("add " .. name, options))
      end
    end))
    run:step(10)
    run.driver.frames:seek(1)
    run:step()
    assert.equal(1 + 1, (run:read("still"):at(0, 0)))
    assert.equal(2 + 1, (run:read("moving"):at(0, 0)))
  end)

  it("still signal their events", function()
    local folder <close> = kit.folder()
    local file = folder:write("number.bin", string.pack("f", 5))
    local run <close> = weft.run(kit.graph(function(g)
      local image = g:image("number", { size = { 1, 1 }, format = "r32f" })
      local loaded = g:event "loaded"
      g:load("load", { file = file, to = image, once = true, signal = loaded })
      g:output("out", g:filter("add", { shader = kit.add, bind = { source = image }, wait = loaded }))
    end))
    run:step(8)
    assert.equal(8, run:event("loaded"):value())
    assert.equal(5 + 1, (run:read("out"):at(0, 0)))
  end)
end)
