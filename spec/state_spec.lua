local kit = require "spec.kit"
local weft = require "weft"

local result = kit.result

local function red(run, name)
  return (run:read(name or "out"):at(0, 0))
end

local function after(run, frames)
  run:step(frames)
  return red(run)
end

local function count_up(g, name, options)
  local image = g:image(name, options)
  return g:filter(name, { shader = kit.add, to = image, bind = { source = image.previous } })
end

local function blend_one(g, name, target, options)
  options = options or {}
  options.shader, options.to, options.blend = kit.solid, target, "add"
  return g:filter(name, options)
end

describe("a resource", function()
  it("starts each frame as its clear value, unless it is kept", function()
    for keep, expected in pairs { [false] = 11, [true] = 15 } do
      assert.equal(expected, (result(function(g)
        g:output("out", blend_one(g, "add", g:image("sum", { clear = 10, keep = keep })))
      end, 5):at(0, 0)))
    end
  end)

  it("has its clear value or its data as the first frame's .previous", function()
    assert.equal(17, (result(function(g)
      g:output("out", count_up(g, "count", { clear = 10 }))
    end, 7):at(0, 0)))
    assert.equal(9, (result(function(g)
      g:output("out", count_up(g, "count", { size = { 1, 1 }, format = "r32f", data = string.pack("f", 5) }))
    end, 4):at(0, 0)))
  end)

  it("may be kept and have a .previous at once", function()
    assert.equal(5, (result(function(g)
      g:output("out", blend_one(g, "add", g:image("sum", { keep = true })).previous)
    end, 6):at(0, 0)))
  end)

  it("is fresh for one frame, and again when its description changes", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      local count = count_up(g, "count", { format = p.format })
      local shader =
        weft.glsl "uniform sampler2D n; uniform bool new; vec4 shade(vec2 uv) { return texture(n, uv) + (new ? 100 : 0); }"
      g:output("out", g:filter("show", { shader = shader, bind = { n = count, new = count.fresh } }))
    end, { params = { format = "r16f" } }))
    assert.same({ 101, 2, 3 }, { after(run), after(run), after(run) })
    run:set("format", "r32f")
    assert.same({ 101, 2 }, { after(run), after(run) })
  end)
end)

describe("a rebuild", function()
  it("that changes only values compiles and allocates nothing, and spares the frames in flight", function()
    local seen = {}
    local run <close> = weft.run(kit.graph(function(g, p)
      local image = g:filter("f", { shader = kit.solid, bind = { value = { p.level, 0, 0, 0 } } })
      g:readback("look", image, function(pixels)
        seen[#seen + 1] = pixels:at(0, 0)
      end)
    end, { params = { level = 0 } }))
    local before = run:stats()
    for level = 1, 8 do
      run:set("level", level)
      run:submit()
    end
    run:step(4)
    assert.same({ 1, 2, 3, 4, 5, 6, 7, 8, 8, 8, 8, 8 }, seen)
    local stats = run:stats()
    assert.same(
      { before.compiles, before.pipelines, before.allocations, 8 },
      { stats.compiles, stats.pipelines, stats.allocations, stats.rebuilds }
    )
  end)

  it("keeps history through any number of frames between changes of structure", function()
    for _, mode in ipairs(kit.modes) do
      local run <close> = weft.run(
        kit.graph(function(g, p)
          local count = count_up(g, "count")
          g:output(
            "out",
            p.copy and g:filter("copy", { shader = kit.copy, bind = { source = count } }) or count
          )
        end, { params = { copy = false } }),
        mode
      )
      for round = 1, 5 do
        run:set("copy", round % 2 == 0)
        for _ = 1, round do
          run:submit()
        end
      end
      assert.equal(1 + 2 + 3 + 4 + 5, red(run))
      assert.equal(2, run:stats().pipelines)
    end
  end)

  it("resamples a colour image whose size changes", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      local ramp = g:image("ramp", { size = { p.width, 1 }, format = "r16f", keep = true })
      if p.width == 2 then
        g:filter(
          "fill",
          { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(8 * weft_pixel.x); }", to = ramp }
        )
      end
      g:output("out", ramp)
    end, { params = { width = 2 } }))
    run:step()
    run:set("width", 4)
    run:step()
    for x, expected in ipairs { 0, 2, 6, 8 } do
      kit.assert_pixel({ expected }, run:read "out", x - 1, 0, 0.04)
    end
  end)

  it("that never runs changes nothing", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      g:event(p.format)
      g:output("out", count_up(g, "count", { format = p.format }))
    end, { params = { format = "r16f" } }))
    run:step(3)
    run:set("format", "r32f")
    run:event "r32f"
    run:set("format", "r16f")
    assert.equal(4, after(run))
  end)
end)

describe("a pass that runs once", function()
  -- Returns the run, and the frames in which each pass has run.
  local function start(build, params)
    local frames = setmetatable({}, {
      __index = function(frames, name)
        frames[name] = {}
        return frames[name]
      end,
    })
    local function once(options)
      options.once = true
      options.on_complete = function(info)
        table.insert(frames[info.pass], info.frame)
      end
      return options
    end
    local graph = kit.graph(function(g, p)
      build(g, p, once)
    end, { params = params })
    return weft.run(graph), frames
  end

  it("runs again when its values change, and so do those that read it", function()
    local run <close>, frames = start(function(g, p, once)
      local base = g:filter("base", once { shader = kit.solid, bind = { value = { p.level, 0, 0, 0 } } })
      local between = g:filter("between", { shader = kit.add, bind = { source = base } })
      local other = g:filter("other", once { shader = kit.solid })
      g:output("out", g:filter("last", once { shader = kit.add, bind = { source = between } }))
      g:output(
        "other",
        p.copy and g:filter("copy", { shader = kit.copy, bind = { source = other } }) or other
      )
    end, { level = 1, copy = false })
    assert.equal(3, after(run, 3))
    run:set("level", 5)
    assert.equal(7, after(run, 3))
    run:set("copy", true)
    assert.equal(7, after(run, 2))
    assert.same({ base = { 0, 3 }, last = { 0, 3 }, other = { 0 } }, frames)
  end)

  it("seeds a simulation without resetting it, whatever the time", function()
    local run <close>, frames = start(function(g, _, once)
      local state = g:image "state"
      g:filter(
        "seed",
        once { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(10.0 + weft_time); }", to = state }
      )
      g:output("out", blend_one(g, "step", state))
    end)
    assert.equal(15, after(run, 5))
    assert.same({ 0 }, frames.seed)
  end)

  it("follows an input that changes, and a function of the frame", function()
    local run <close>, frames = start(function(g, _, once)
      g:output(
        "out",
        g:filter("follow", once { shader = kit.copy, bind = { source = count_up(g, "count") } })
      )
      local function value(frame)
        return { frame.index // 2, 0, 0, 0 }
      end
      g:output("steps", g:filter("steps", once { shader = kit.solid, bind = { value = value } }))
    end)
    assert.equal(5, after(run, 5))
    assert.same({ follow = { 0, 1, 2, 3, 4 }, steps = { 0, 2, 4 } }, frames)
  end)

  it("draws again over what another has just baked", function()
    local run <close> = start(function(g, p, once)
      local base = g:filter("base", once { shader = kit.solid, bind = { value = { p.level, 0, 0, 0 } } })
      g:output("out", blend_one(g, "decal", base, once {}))
    end, { level = 1 })
    assert.equal(2, after(run, 3))
    run:set("level", 5)
    assert.equal(6, after(run, 3))
  end)

  it("bakes again after another pass has had its target", function()
    local run <close> = start(function(g, p, once)
      local value = { p.name == "a" and 1 or 2, 0, 0, 0 }
      g:output(
        "out",
        g:filter(p.name, once { shader = kit.solid, to = g:image "table", bind = { value = value } })
      )
    end, { name = "a" })
    for _, name in ipairs { "a", "b", "a" } do
      run:set("name", name)
      assert.equal(name == "a" and 1 or 2, after(run, 2))
    end
  end)
end)
