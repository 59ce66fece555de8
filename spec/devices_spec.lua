-- Naming a device twice gives two logical ones.
local execute = require "spec.random.execute"
local generate = require "spec.random.generate"
local interpret = require "spec.random.interpret"
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local own = tonumber((os.getenv "WEFT_DEVICE" or ""):match "%d+")
for _, device in ipairs(weft.devices()) do
  own = own or device.best and device.index or nil
end

local function devices(count)
  return { table.unpack({ own, own, own, own }, 1, count) }
end

local function count(usual)
  return tonumber(os.getenv "WEFT_GRAPHS") or kit.thorough and 30 * usual or usual
end

local function outputs(graph, options, frames, between)
  local run <close>, all = weft.run(graph, options), {}
  run:step(frames)
  if between then
    between(run)
    run:step(frames)
  end
  for name in pairs(run.driver.build.outputs.named) do
    all[name] = run:read(name):bytes()
  end
  return all
end

local function assert_same(expected, actual, label)
  for name, bytes in pairs(expected) do
    assert.is_true(bytes == actual[name], ("%s: %s differs"):format(label, name))
  end
end

local NOISE =
  weft.glsl "vec4 shade(vec2 uv) { return fract(sin(dot(uv, vec2(371, 917)) + vec4(1, 2, 3, 4) + weft_time) * 43758.5); }"
local SPREAD = weft.glsl [[
  uniform sampler2D a, b;
  uniform int far;
  vec4 shade(vec2 uv) {
    vec2 step = vec2(far) / vec2(weft_size);
    return 0.3 * (texture(a, uv + step) + texture(a, uv - step) + texture(b, uv + vec2(step.x, -step.y)));
  }
]]

describe("several devices", function()
  it("run random graphs with passes on random devices as the interpreter says", function()
    for seed = 1, count(40) do
      local program, among = generate(seed, 4), 2 + seed % 3
      math.randomseed(seed)
      for _, step in ipairs(program.steps) do
        step.device = math.random(among)
      end
      local options = { device = devices(among), shuffle = seed % 2 == 0 and seed, serial = seed % 5 == 0 }
      assert_same(interpret(program), execute(program, options), "seed " .. seed)
    end
  end)

  it("tile random graphs, and chains of filters of random reach, to the bit #slow", function()
    for seed = 1, count(10) do
      local options = { device = devices(2 + seed % 3), split = seed % 2 == 0 and "tiles" or "queue" }
      local program = generate(-seed, 64)
      assert_same(execute(program, { serial = true }), execute(program, options), "seed -" .. seed)
      local graph = kit.graph(function(g)
        math.randomseed(seed)
        local past = g:image("past", { format = "rgba32f" })
        local made = { g:filter("noise", { shader = NOISE }), past.previous }
        for index = 1, 7 do
          local far = ({ 0, 0, 1, 3, 20 })[math.random(5)]
          local bind = { a = made[#made], b = made[math.random(#made)], far = far }
          made[#made + 1] = g:filter("f" .. index, {
            shader = SPREAD,
            bind = bind,
            reach = math.random(6) > 1 and far or nil,
            to = index == 6 and past or nil,
          })
        end
        g:output("out", made[#made])
      end, { size = { 333, 170 }, devices = { tile = seed % 3 == 0 and 64 or nil } })
      assert_same(outputs(graph, {}, 3), outputs(graph, options, 3), "chain " .. seed)
    end
  end)

  for index, name in ipairs {
    "trails",
    "coral",
    "grade",
    "edit",
    "pathtracer",
    "materials",
    "deferred",
    "flight",
  } do
    it("give the pixels of one device for graphs/" .. name .. " #slow", function()
      local graph = weft.load("graphs/" .. name)
      local expected = outputs(graph, { size = { 96, 54 } }, 3)
      for _, split in ipairs { "tiles", "queue", not weft.plan(graph).stateful and "frames" or nil } do
        assert_same(
          expected,
          outputs(graph, { size = { 96, 54 }, device = devices(2 + index % 3), split = split }, 3),
          split
        )
      end
    end)
  end

  local function analysed(header)
    header = header or {}
    header.size, header.params = { 40, 40 }, { where = 2 }
    return kit.graph(function(g, p)
      local color, total = g:filter("render", { shader = NOISE }), g:image "total"
      local bind = { a = color.previous, b = total.previous, far = 1 }
      g:filter("analyse", { shader = SPREAD, bind = bind, to = total, device = p.where })
      g:output("out", total)
    end, header)
  end

  it(
    "move a pass by its device key, with the transfers in the plan, the stats, the trace and the inspector",
    function()
      local plan = weft.plan(analysed(), { device = devices(2), validate = true })
      assert.same({ "passes", 1, 2, 2 }, {
        plan.split,
        kit.named(plan.passes, "render").device,
        kit.named(plan.passes, "analyse").device,
        kit.named(plan.passes, "@output:out").device,
      })
      local receive = kit.named(plan.passes, "render (receive 1)")
      assert.same(
        { 2, 40 * 40 * 8, "render (send 1)" },
        { receive.device, receive.bytes, receive.after[#receive.after] }
      )
      assert.equal(1, kit.named(weft.plan(analysed(), { device = own }).passes, "analyse").device)

      local folder <close> = kit.folder()
      local run <close> = weft.run(analysed(), { device = devices(2), trace = true })
      run:step(3)
      run:save_trace(folder:file "trace.json")
      assert.equal(2, kit.named(run:stats().passes, "analyse").device)
      assert.matches('"blit %(device 2%)".*"render %(receive 1%)"', kit.read(folder:file "trace.json"))
      local state = require("weft.inspect").gather(analysed(), { device = devices(2) }, 3).states[1]
      assert.is_table(kit.named(state.passes, "render (receive 1)").span)
    end
  )

  it("keep history when a rebuild moves a pass", function()
    local function move(run)
      run:set("where", 3)
    end
    assert_same(
      outputs(analysed(), { device = own }, 3, move),
      outputs(analysed(), { device = devices(3) }, 3, move),
      "moved"
    )
  end)

  it("transfer through the host's memory as well as their own", function()
    local folder <close> = kit.folder()
    local command = "%s weft run graphs/pathtracer --size 70x40 --frames 2 --device %s -o %s"
    for name, prefix in pairs { one = "", host = "WEFT_THROUGH_HOST=1" } do
      assert.equal(
        0,
        (
          kit.shell(
            command:format(
              prefix,
              table.concat(devices(name == "one" and 1 or 2), ","),
              kit.quote(folder:file(name .. ".exr"))
            )
          )
        )
      )
    end
    assert.is_true(kit.read(folder:file "one.exr") == kit.read(folder:file "host.exr"))
  end)

  it("take frames in turn, and deliver them and their events in order", function()
    local seen, expected = {}, {}
    local run <close> = weft.run(
      kit.graph(function(g)
        local shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_frame); }"
        local image = g:filter(
          "count",
          { shader = shader, wait = g:event("go", { external = true }), signal = g:event "done" }
        )
        g:readback("seen", image, function(pixels, info)
          seen[#seen + 1] = { info.frame, (pixels:at(0, 0)) }
        end)
      end),
      { device = devices(3) }
    )
    for frame = 0, 7 do
      run:submit()
      expected[frame + 1] = { frame, frame }
    end
    run:event("go"):signal(5)
    assert.is_true(run:event("done"):wait(5))
    assert.is_false(run:event("done"):wait(6, 0.05))
    run:event("go"):signal(8)
    run:finish()
    assert.same(expected, seen)
    for _, pass in ipairs(run:stats().passes) do
      assert.is_number(pass.gpu_ms, pass.device)
    end
  end)

  it("refuse a split that cannot be, naming the pass and the reason", function()
    local graph = analysed { devices = { split = "frames" } }
    local problem = kit.problem(weft.run, graph, { device = devices(2) })
    assert.equal("unsupported", problem.code)
    assert.matches('pass "render" carries state.* in "render"', problem.message)
    assert.equal("unsupported", weft.check(graph, { device = devices(2) })[1].code)
    assert.same({}, weft.check(graph, { device = own }))
    problem = kit.problem(
      weft.plan,
      kit.graph(function(g)
        local many = g:filter("many", { shader = kit.solid, to = g:image("many", { samples = 4 }) })
        g:output("out", g:blit("resolve", { from = many, to = g:image "one", device = 2 }))
      end),
      { device = devices(2) }
    )
    assert.matches('unsupported.*"resolve" needs "many"', tostring(problem))
  end)

  it("run paced, and name the pass that stalls, on whichever device", function()
    local paced <close> = weft.run("graphs/edit", { size = { 64, 36 }, device = devices(2), refresh = 240 })
    paced:step(4)
    paced:thermal "serious"
    paced:step(4)
    local run <close> = weft.run(
      kit.graph(function(g)
        local late =
          g:filter("late", { shader = kit.solid, device = 2, wait = g:event("never", { external = true }) })
        g:output("out", g:filter("copy", { shader = kit.copy, bind = { source = late } }))
      end),
      { device = devices(2), timeout = 0.3 }
    )
    assert.matches('timeout.*"late".*"never"', tostring(kit.problem(run.step, run)))
  end)
end)

describe("a profile", function()
  -- A frame uploads and downloads 8 MB, and its pass is known to take 0.5 ms.
  local folder = kit.folder()
  local file = folder:write("raw", ("x"):rep(8000000))
  local graph = kit.graph(function(g, p)
    local source = g:load("load", { file = file, to = g:image "source" })
    local first = g:filter("first", { shader = kit.copy, bind = { source = source } })
    g:output(
      "out",
      p.both and g:filter("second", { shader = kit.copy, bind = { source = first }, device = 2 }) or first
    )
  end, { size = { 1000, 1000 }, params = { both = false } })
  local stats = { passes = { { name = "first", gpu_ms = 0.5 }, { name = "second", gpu_ms = 0.5 } } }
  teardown(function()
    folder:__close()
  end)

  local function predicted(profile, both)
    return weft.plan(graph, { profile = profile, stats = stats, params = { both = both } }).predicted
  end

  it("predicts the busiest link or device", function()
    local slow, quick =
      { upload_gbs = 2, download_gbs = 4 }, { upload_gbs = 100, download_gbs = 100, speed = 0.25 }
    for _, case in ipairs {
      { { devices = { slow } }, 4, "device 1's upload" },
      { { devices = { slow, slow } }, 2, "device 1's upload" },
      -- The output's download, and the way there, take turns with the pass that writes it.
      { { devices = { quick } }, 2 + 0.08 + 0.03, "device 1's shaders" },
      { { devices = { { upload_gbs = 4, download_gbs = 4, duplex_gbs = 5 } } }, 3.2, "device 1's bus" },
      { { devices = { { upload_gbs = 100, download_gbs = 1 }, quick } }, 8, "device 1's download", true },
      {
        {
          devices = { { upload_gbs = 100, download_gbs = 1 }, quick },
          links = { { from = 0, to = 1, gbs = 2 } },
        },
        4,
        "device 2's peer link",
        true,
      },
    } do
      local result = predicted(case[1], case[4])
      assert.near(case[2], result.frame_ms, 0.01)
      assert.equal(case[3], result.bottleneck)
    end
    assert.equal("unknown-key", kit.problem(predicted, { devices = { { upload_gbps = 1 } } }).code)
    assert.equal("bad-value", kit.problem(predicted, { devices = { { upload_gbs = 0 } } }).code)
  end)

  it("takes no rate so small that a time would be infinite", function()
    assert.equal("bad-value", kit.problem(predicted, { devices = { { upload_gbs = 1e-320 } } }).code)
  end)

  it("gives each device its share of each tiled filter's time", function()
    local two_sizes = kit.graph(function(g)
      g:output("small", g:filter("small", { shader = kit.solid, size = { 64, 64 } }))
      g:output("large", g:filter("large", { shader = kit.solid, size = { 96, 96 } }))
    end)
    local plan = weft.plan(two_sizes, {
      profile = { devices = { { memory_gbs = 300 }, { memory_gbs = 100 } } },
      split = "queue",
      stats = { passes = { { name = "small", gpu_ms = 4 }, { name = "large", gpu_ms = 8 } } },
    })
    for name, ms in pairs {
      ["small (tiles)"] = 3,
      ["large (tiles)"] = 6,
      ["small (tiles) (device 2)"] = 1,
      ["large (tiles) (device 2)"] = 2,
    } do
      assert.near(ms, kit.named(plan.passes, name).cost_ms, 0.01, name)
    end
  end)

  it("comes from weft devices --measure", function()
    local status, output, errors = folder:shell "weft devices --measure --json | tee profile.json"
    assert.equal(0, status, errors)
    local measured = json.decode(output)
    assert.is_true(measured.devices[own + 1].upload_gbs > 0.01 and measured.links[1].gbs > 0.01)
    assert.is_number(measured.devices[own + 1].peer_group)
    output = select(
      2,
      kit.shell("weft plan graphs/edit --device 0,0 --profile " .. kit.quote(folder:file "profile.json"))
    )
    assert.matches("split by frames.*held up by", output)
  end)
end)

describe("an event shared between processes", function()
  local SCRIPT = [[
    local weft = require "weft"
    local role, frames = arg[1], tonumber(arg[2])
    local run <close> = weft.run(weft.graph { size = { 4, 4 }, build = function(g)
      local made, taken = g:event("made", { shared = arg[3] .. " made" }), g:event("taken", { shared = arg[3] .. " taken" })
      local wait, signal = made, taken
      if role == "maker" then wait, signal = taken:lag(1), made end
      g:filter("turn", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(1); }", wait = wait, signal = signal,
        on_complete = function(info) io.stdout:write(role, " ", info.frame, " ", run_value and run_value() or "", "\n") end })
    end })
    function run_value() return run:event(role == "maker" and "taken" or "made"):value() end
    local ok, problem = pcall(run.step, run, frames)
    print(role, ok or problem.code)
    io.stdout:flush()
    if role == "maker" and run:event("taken"):wait(frames) and arg[4] then io.popen "kill -KILL $PPID":close() end
  ]]

  it("holds one program's pass for another's signal, and fails it if the other dies", function()
    local folder <close> = kit.folder()
    folder:write("turns.lua", SCRIPT)
    local name = kit.quote(folder.path)
    local _, output, errors = folder:shell(
      (":; lua5.4 turns.lua taker 6 %s >taker & lua5.4 turns.lua maker 6 %s; wait; cat taker"):format(
        name,
        name
      )
    )
    assert.matches("maker\ttrue.*taker\ttrue", output .. errors)
    local count_seen = 0
    for role, frame, other in output:gmatch "(%a+) (%d+) (%d+)" do
      assert.is_true(tonumber(other) >= tonumber(frame) + (role == "taker" and 1 or 0))
      count_seen = count_seen + 1
    end
    assert.equal(12, count_seen)
    _, output = folder:shell(
      (":; lua5.4 turns.lua maker 2 %s die >/dev/null & lua5.4 turns.lua taker 5 %s"):format(name, name)
    )
    assert.matches("^taker 0 %d\ntaker 1 2\ntaker\tio\n$", output)
  end)
end)
