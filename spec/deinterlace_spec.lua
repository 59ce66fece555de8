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

describe("fx.deinterlace on a clip", function()
  local FRAMES = 6
  local folder

  local function shell(command)
    local status, _, errors = folder:shell(command)
    assert.equal(0, status, errors)
    return errors
  end

  -- The PSNR of a file's luma against the frames that were interlaced.
  local function quality(file, filter)
    local graph = ("[0]%s,settb=1,setpts=N[a];[1]settb=1,setpts=N[b];[a][b]psnr"):format(filter)
    return tonumber(
      shell(("ffmpeg -i %s -i whole.y4m -lavfi '%s' -f null -"):format(file, graph)):match "PSNR y:(%S+)"
    )
  end

  lazy_setup(function()
    folder = kit.folder()
    -- Fine detail, of which the left half pans and the right half stands still.
    local source = "mandelbrot=s=384x216:start_scale=1,format=gray,scale=192:108,loop=-1:1"
    local pan = "split[a][b];[a]crop=48:48:3*n:20+n[l];[b]crop=48:48:90:30[r];[l][r]hstack,format=yuv444p"
    shell(("ffmpeg -f lavfi -i '%s,%s' -frames:v %d whole.y4m"):format(source, pan, 2 * FRAMES))
    shell "ffmpeg -i whole.y4m -vf interlace=scan=bff:lowpass=0 fields.y4m"
  end)

  lazy_teardown(function()
    folder:__close()
  end)

  it("keeps its graph as a slider moves", function()
    kit.let_settle(folder:file "fields.y4m")
    local run <close> = weft.run(weft.graph {
      params = { field = 1 },
      build = function(g, p)
        g:output(
          "out",
          fx.deinterlace(g, g:input("clip", { file = folder:file "fields.y4m" }), { field = p.field })
        )
      end,
    })
    run:step()
    local declared = kit.graphs_declared(function()
      run:set("field", 2)
      run:step()
    end)
    assert.equal(0, declared)
  end)

  it("doubles its rate by its own field order, as well as yadif does, into a progressive file", function()
    local graph = weft.graph {
      pacing = { fps = 25 },
      build = function(g)
        local clip = g:input("clip", {
          file = folder:file "fields.y4m",
          frame = function(frame)
            return frame.index // 2
          end,
        })
        local whole = fx.deinterlace(g, clip, {
          field = function(frame)
            return frame.index % 2 + 1
          end,
        })
        g:output("out", whole, { pixel_format = "yuv444p" })
      end,
    }
    local run <close> = weft.run(graph, { outputs = { out = folder:file "ours.y4m" }, strict = true })
    run:render { count = 2 * FRAMES }
    run:close()
    assert.matches("^[^\n]* Ip", kit.read(folder:file "ours.y4m"))
    assert.is_true(quality("ours.y4m", "null") >= quality("fields.y4m", "yadif=1"))
  end)
end)
