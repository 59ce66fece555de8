-- fx.deinterlace.
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

local SIZE = { 24, 12 }

-- A frame whose even rows show `scene` at one time, and whose odd rows show it at another.
local function woven(scene, even, odd)
  return weft.pixels {
    size = SIZE,
    fill = function(x, y)
      return scene(x, y, y % 2 == 0 and even or odd)
    end,
  }
end

-- The second of three frames, whose fields are at the times 2 and 3.
local function deinterlaced(scene, options)
  return kit.result(function(g)
    local frames = {}
    for index = 1, 3 do
      local first, second = 2 * index - 2, 2 * index - 1
      local data = options.field_order == "top" and woven(scene, first, second) or woven(scene, second, first)
      frames[index] = g:image("frame" .. index, { data = data })
    end
    options.before, options.after = frames[1], frames[3]
    g:output("out", fx.deinterlace(g, frames[2], options))
  end)
end

local function bar(x, _, time)
  return x // 4 == time and 1 or 0
end

describe("fx.deinterlace", function()
  it("keeps every bit of what stands still", function()
    local noise = kit.noise(SIZE)
    local function still(x, y)
      return noise:at(x, y)
    end
    kit.assert_image(still, deinterlaced(still, { field_order = "top" }))
  end)

  it("shows what moves as it was in the chosen field, with no comb", function()
    for _, order in ipairs { "top", "bottom" } do
      for field = 1, 2 do
        kit.assert_image(function(x, y)
          return bar(x, y, 1 + field), 0, 0, 1
        end, deinterlaced(bar, { field_order = order, field = field }), 1e-6)
      end
    end
  end)

  it("bobs by the mean of the rows above and below", function()
    local function scene(_, y, time)
      return y * y + 1000 * time
    end
    kit.assert_image(function(_, y)
      return 3000 + (y == 0 and 1 or y % 2 == 0 and y * y + 1 or y * y)
    end, deinterlaced(scene, { mode = "bob", field_order = "top", field = 2 }))
  end)

  it("asks for the field order and the neighbours of an image that is no input", function()
    for pattern, options in pairs {
      field_order = { mode = "bob" },
      ["before and after"] = { field_order = "top" },
    } do
      local problem = kit.problem(
        weft.plan,
        kit.graph(function(g)
          fx.deinterlace(g, g:image "plate", options)
        end)
      )
      assert.equal("bad-value", problem.code)
      assert.matches(pattern, problem.message)
    end
  end)
end)
