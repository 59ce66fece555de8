local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local ODD_NAME = [[</script><img src=x onerror="alert('\')">]]

local function two_channels(g)
  local lit, go = g:event "lit", g:event("go", { external = true })
  local first = g:group("lights", function()
    return g:filter(ODD_NAME, { shader = kit.solid, channel = "compute", signal = lit })
  end)
  g:output(
    "out",
    g:filter(
      "second",
      { shader = kit.add, bind = { source = first }, channel = "render", wait = { lit, go } }
    )
  )
end

-- The events, each with the name of its track, and a function that picks those with some fields.
local function read(path)
  local events, names = json.decode(kit.read(path)).traceEvents, {}
  for _, event in ipairs(events) do
    names[event.tid] = event.name == "thread_name" and event.args.name or names[event.tid]
    event.track, event.frame = names[event.tid], (event.args or {}).frame
  end
  return function(wanted)
    local found = {}
    for _, event in ipairs(events) do
      local matches = true
      for key, value in pairs(wanted) do
        matches = matches and event[key] == value
      end
      found[#found + 1] = matches and event or nil
    end
    return found
  end
end

local function saved(run, options)
  local folder <close> = kit.folder()
  assert.is_true(run:save_trace(folder:file "trace.json", options))
  return read(folder:file "trace.json")
end

local function assert_nested(spans)
  local open = {}
  table.sort(spans, function(a, b)
    return a.ts < b.ts or a.ts == b.ts and a.dur > b.dur
  end)
  for _, span in ipairs(spans) do
    local stack = open[span.tid] or {}
    while stack[1] and stack[#stack] <= span.ts + 1e-4 do
      stack[#stack] = nil
    end
    assert.is_true(span.dur >= 0 and span.ts + span.dur <= (stack[#stack] or math.huge) + 1e-4, span.name)
    stack[#stack + 1], open[span.tid] = span.ts + span.dur, stack
  end
end

describe("a trace", function()
  it("puts each pass on its channel, between its submission and its completion", function()
    local run <close> = weft.run(kit.graph(two_channels), { trace = true })
    run:event("go"):signal(3)
    run:step(3)
    local find = saved(run)
    for frame = 0, 2 do
      for track, name in pairs { compute = "lights/" .. ODD_NAME, render = "second" } do
        local pass, completions =
          find { name = name, track = track, frame = frame },
          find { cat = "complete", name = track, frame = frame }
        assert.equal(1, #pass)
        -- Within the error of the clocks' calibration.
        assert.is_true(pass[1].ts > find({ cat = "submit", name = track, frame = frame })[1].ts - 100)
        assert.is_true(pass[1].ts + pass[1].dur < completions[#completions].ts + 100)
      end
    end
    assert.equal(3, #find { cat = "frame", track = "frames" })
    assert_nested(find { ph = "X" })
  end)

  for _, timing in ipairs { true, false } do
    it(("joins each signal to its waits, with pass times %s"):format(timing and "on" or "off"), function()
      local run <close> = weft.run(kit.graph(two_channels), { trace = true, timing = timing })
      run:submit()
      os.execute "sleep 0.2"
      run:event("go"):signal(1)
      run:finish()
      local find = saved(run)
      for name, tracks in pairs {
        lit = { "compute", "render" },
        go = { "host", "render" },
        compute = { "compute", "render" },
      } do
        local from = find({ ph = "s", name = name })[1]
        local to = find({ ph = "f", id = from.id })[1]
        assert.same(tracks, { from.track, to.track })
        assert.is_true(from.ts <= to.ts)
      end
      local wait, go = find({ name = "wait", track = "render" })[1], find({ ph = "s", name = "go" })[1]
      assert.is_true(go.args.waited_ms > 150)
      assert.near(wait.dur / 1000, go.args.waited_ms, 0.01)
      assert.equal(timing, #find { cat = "pass" } > 0)
    end)
  end

  it("shows compiles, files, rebuilds, counters and a late frame", function()
    local folder <close> = kit.folder()
    weft.pixels({ size = { 8, 4 } }):save(folder:file "in.png")
    local shader = weft.glsl(
      ("uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, uv); } // %s"):format(folder.path)
    )
    local graph = kit.graph(function(g)
      g:output(
        "out",
        g:filter(
          "copy",
          { shader = shader, bind = { s = g:input("plate", { file = folder:file "in.png" }) } }
        )
      )
    end, { thermal = { serious = { scale = 0.5 } } })
    local run <close> = weft.run(
      graph,
      { trace = true, refresh = 60, thermal = "nominal", outputs = { out = folder:file "#.####.png" } }
    )
    run:step(3)
    os.execute "sleep 0.1"
    run:thermal "serious"
    run:step()
    local find = saved(run)
    for _, wanted in ipairs {
      { cat = "compile", track = "compile" },
      { cat = "load", track = "io" },
      { cat = "save", track = "io" },
      { name = "rebuild", track = "host" },
      { name = "record batches", track = "record" },
      { name = "late frame", frame = 3 },
    } do
      assert.is_table(find(wanted)[1], json.encode(wanted))
    end
    for name, values in pairs { scale = { 1, 0.5 }, ["thermal state"] = { 0, 3 } } do
      local samples = find { ph = "C", name = name }
      assert.same(values, { samples[1].args.value, samples[#samples].args.value })
    end
    assert.is_true(find({ ph = "C", name = "memory (MiB)" })[1].args.value > 0)
    assert_nested(find { ph = "X" })
  end)

  it("keeps just the end, with its counters, and counts preemption as the kernel does", function()
    local folder <close> = kit.folder()
    folder:write(
      "graph.lua",
      [[
      local weft = require "weft"
      return weft.graph { size = { 8, 8 }, build = function(g)
        local function spin() local till = os.clock() + 0.005 repeat until os.clock() > till return 1 end
        local shader = weft.glsl "uniform float v; vec4 shade(vec2 uv) { return vec4(v); }"
        g:output("out", g:filter("f", { shader = shader, bind = { v = spin } }))
      end }]]
    )
    local status, _, errors = folder:shell [[
      core=$(taskset -cp $$ | sed 's/.*[ ,-]//')
      { timeout 60 taskset -c $core sh -c 'while :; do :; done' >/dev/null & }
      taskset -c $core weft run . --frames 60 --trace t.json --trace-last 0.2; s=$?; kill $!; exit $s]]
    assert.equal(0, status, errors)
    local find = read(folder:file "t.json")
    assert.same({ 0, 1 }, { #find { name = "f", frame = 0 }, #find { name = "f", frame = 59 } })
    assert.is_table(find({ name = "scale" })[1])
    local preempted = 0
    for _, event in ipairs(find { ph = "C", track = "host" }) do
      preempted = preempted + event.args.value
      assert.is_true(event.ts <= 200000)
    end
    assert.is_true(preempted > 0 or not io.open "/proc/self/schedstat")
  end)

  it("is refused where none was recorded, and --trace-last without --trace", function()
    local run <close> = weft.run(kit.graph(two_channels))
    assert.equal("bad-value", kit.problem(run.save_trace, run, "unwritten.json").code)
    assert.equal(2, (kit.shell "weft run graphs/trails --trace-last 1"))
  end)
end)

describe("a Vulkan debugger", function()
  if kit.shell "command -v gfxrecon-convert" ~= 0 then
    return pending "needs gfxreconstruct"
  end

  it("sees the names of groups, passes and resources", function()
    local folder <close> = kit.folder()
    local status, _, errors = folder:shell [[
      weft new demo && VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct WEFT_VALIDATE=0 \
        GFXRECON_CAPTURE_FILE=calls.gfxr GFXRECON_CAPTURE_FILE_TIMESTAMP=false weft run demo --size 64x64 &&
        gfxrecon-convert --output calls.jsonl calls.gfxr]]
    assert.equal(0, status, errors)
    local open, seen = {}, {}
    for line in io.lines(folder:file "calls.jsonl") do
      local label, object = line:match '"pLabelName":"(.-)"', line:match '"pObjectName":"(.-)"'
      open[#open + 1] = label
      seen[object or ""] = "resource"
      if line:find "vkCmdEndDebugUtilsLabelEXT" then
        assert.is_string(table.remove(open))
      elseif line:find '"vkCmdDispatch"' then
        seen["pass " .. table.concat(open, " > ")] = "pass"
      elseif line:find "vkEndCommandBuffer" then
        assert.same({}, open)
      end
    end
    assert.same(
      { "pass", "pass", "resource" },
      { seen["pass rings"], seen["pass bloom > bright"], seen["bloom/bright"] }
    )
  end)
end)
