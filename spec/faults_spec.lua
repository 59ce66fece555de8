-- Each fault ends in a clear error, the right status and no half-written file. The sanitizers see to leaks.
local kit = require "spec.kit"
local lfs = require "lfs"
local weft = require "weft"

local GRAPH = [[
  local weft = require "weft"
  return weft.graph { size = { 64, 64 }, params = { at = -1, action = "" }, build = function(g, p)
    local shader = weft.glsl "vec4 shade(vec2 uv) { return fract(sin(dot(uv, vec2(371, 917)) + vec4(1, 2, 3, 4)) * 43758.5); }"
    local plate = g:input("plate", { optional = true })
    g:output("out", plate or g:filter("noise", { shader = shader }))
    g:readback("watch", g:buffer("nothing", { bytes = 4, clear = 0 }), function(_, info)
      if info.frame == p.at then io.popen(p.action):close() end
    end)
  end }
]]

describe("a fault", function()
  local folder
  before_each(function()
    folder = kit.folder()
    folder:write("graph.lua", GRAPH)
    lfs.mkdir(folder:file "out")
  end)
  after_each(function()
    folder:__close()
  end)

  local function assert_fails(expected, pattern, command)
    local status, _, errors = folder:shell(command)
    assert.equal(expected, status, errors)
    -- A slow start shows progress.
    assert.matches(pattern, (errors:gsub("^frame %d+ of [^\n]*\n", "")))
    for _, name in ipairs(folder:list "out") do
      assert.matches("^%d+%.exr$", name)
      assert.equal(64, weft.pixels(folder:file("out/" .. name)).width)
    end
  end

  local shim = (os.getenv "WEFT_BUILD" or "build") .. "/lib/fault_shim.so"
  local with_shim = lfs.attributes(shim) and it or pending

  local function injected(fault, arguments)
    return ("WEFT_FAULT='%s' LD_PRELOAD=\"$LD_PRELOAD %s\" weft run . --frames 9 %s"):format(
      fault,
      shim,
      arguments or "-o out/#.exr"
    )
  end

  with_shim("of device memory, at any allocation, is the device's", function()
    for _, count in ipairs { 1, 2, 3, 5, 8 } do
      assert_fails(3, "error%[device%]: out of device memory", injected("vkAllocateMemory " .. count))
    end
    assert.same({}, folder:list "out")
  end)

  with_shim("that loses the device keeps the frames before it, and no part of a video", function()
    assert_fails(3, "error%[device%].* is lost", injected("vkQueueSubmit2 12", "-o out/a.y4m"))
    assert_fails(3, "error%[device%].* is lost", injected("vkQueueSubmit2 4", "--device 0,0 --split queue"))
    assert_fails(3, "error%[device%].* is lost", injected "vkQueueSubmit2 12")
  end)

  with_shim(
    "of a device that filters only one of a sampler's images is said, for any filter that blends",
    function()
      local function sample_with(filter)
        local script = [[
        local weft = require "weft"
        return weft.graph { size = { 64, 64 }, build = function(g)
          local a, b = g:image("a", { clear = 1 }), g:image("b", { clear = 1, format = "rgba32f" })
          g:output("out", g:filter("look", { bind = { a = a, b = b, how = weft.sampler { filter = %s } }, shader = weft.glsl [=[
            uniform texture2D a, b;
            uniform sampler how;
            vec4 shade(vec2 uv) { return texture(sampler2D(a, how), uv) + texture(sampler2D(b, how), uv); }
          ]=] }))
        end }]]
        folder:write("graph.lua", script:format(filter))
        return select(3, folder:shell(injected "filter"))
      end
      for _, filter in ipairs { '"linear"', '{ "linear", "linear", "nearest" }', '{ "nearest", "linear" }' } do
        assert.matches("error%[unsupported%].*cannot filter rgba32f", sample_with(filter))
      end
      assert.matches("Rendered 9 frames", sample_with '"nearest"')
    end
  )

  it("in a shader that runs too long names it", function()
    folder:write(
      "slow.lua",
      [[
      local weft = require "weft"
      return weft.graph { size = { 2048, 2048 }, build = function(g)
        g:output("out", g:filter("slow", { shader = weft.glsl [=[
          vec4 shade(vec2 uv) { vec4 c = uv.xyxy; for (int i = 0; i < 2000000; i++) c = sin(c) * 3.0 + cos(c.yzwx); return c; }
        ]=] }))
      end }]]
    )
    assert_fails(
      3,
      'slow.lua:3: error%[timeout%]: pass "slow"',
      "weft run slow.lua --timeout 0.3 -o out/0.exr"
    )
    assert.same({}, folder:list "out")
  end)

  it("of a full or read-only disk leaves nothing", function()
    assert.equal(
      0,
      (folder:shell "weft run . -o warm.exr && weft run . -o warm.y4m && head -c 99999 /dev/urandom >big")
    )
    for _, command in ipairs {
      "run . -o out/#.exr",
      "run . --frames 9 -o out/a.y4m",
      "pack create out/a.pack big",
    } do
      assert_fails(3, "error%[io%]: cannot write .*too large", "trap '' XFSZ; ulimit -f 16; weft " .. command)
    end
    assert.same({}, folder:list "out")
    assert_fails(3, "error%[io%]", "weft run . -o /proc/a.exr")
    assert_fails(3, "error%[io%]", "weft plan . >/dev/full")
  end)

  it("of an input that vanishes names the file, after the frames before it", function()
    assert.equal(0, (folder:shell "weft run . --frames 40 -o in/#.exr"))
    assert_fails(
      1,
      'graph.lua:4: error%[missing%-file%].*"in/35.exr"',
      "weft run . --in plate=in/#.exr --set at=2 --set 'action=rm in/35.exr' -o out/#.exr"
    )
    assert.equal(35, #folder:list "out")
  end)

  it("from a signal or a closed pipe ends the run as a shell expects", function()
    local command =
      "rm -f out/*; weft run . --frames 999999 --set at=5 --set 'action=kill -%s $PPID' -o out/#.exr; exit $?"
    assert_fails(130, "^$", command:format "INT")
    assert_fails(143, "", command:format "TERM")
    local status, output =
      folder:shell "{ sleep 0.2; weft plan . --json; echo $? >status; } | true; cat status"
    assert.same({ 0, true }, { status, output == "141\n" or output == "3\n" })
  end)
end)

describe("a script", function()
  local function handled(on_complete)
    return kit.graph(function(g)
      g:output("out", g:filter("solid", { shader = kit.solid, on_complete = on_complete }))
    end)
  end

  it("whose handler raises or yields gets an error, and can go on", function()
    for _, misdeed in ipairs { error, coroutine.yield } do
      local run <close> = weft.run(handled(function(info)
        if info.frame == 1 then
          misdeed "now"
        end
      end))
      local problem = coroutine.wrap(kit.problem)(run.step, run, 3)
      assert.equal("script", problem.code)
      run:step()
      assert.equal(1, (run:read("out"):at(0, 0)))
    end
  end)

  it("whose handler closes its own run gets an error from all that is left of it", function()
    local run, calls = nil, 0
    run = weft.run(handled(function()
      calls = calls + 1
      run:close()
    end))
    local queue = run:queue()
    assert.equal("bad-value", kit.problem(run.step, run, 5).code)
    assert.equal(1, calls)
    for _, method in ipairs {
      "step",
      "submit",
      "finish",
      "render",
      "read",
      "capture",
      "stats",
      "queue",
      "event",
      "warnings",
    } do
      assert.equal("bad-value", kit.problem(run[method], run).code, method)
    end
    assert.equal("bad-value", kit.problem(queue.load, queue, { file = "README.md" }).code)
    run:close()
  end)

  it("cannot use one graph's handles in another", function()
    local kept = {}
    weft.plan(kit.graph(function(g)
      kept = { g = g, image = g:filter("solid", { shader = kit.solid }), event = g:event "event" }
      g:output("out", kept.image)
    end))
    for _, misuse in ipairs {
      function(g)
        g:output("out", kept.image)
      end,
      function(g)
        g:load("load", { to = kept.image })
      end,
      function(g)
        g:filter("copy", { shader = kit.copy, bind = { source = kept.image.previous } })
      end,
      function(g)
        g:filter("solid", { shader = kit.solid, wait = kept.event })
      end,
      function()
        kept.g:image "late"
      end,
    } do
      assert.equal("bad-value", kit.problem(weft.plan, kit.graph(misuse)).code)
    end
  end)

  it("may have its garbage collected at any moment, and may drop a run or a batch in flight", function()
    local calls, read = 0, nil
    local function collect()
      calls = calls + 1
      collectgarbage "step"
    end
    local mode = collectgarbage("incremental", 1, 1000, 1)
    debug.sethook(collect, "", 200)
    local ok, problem = pcall(function()
      for _ = 1, 3 do
        local run = weft.run(
          handled(function()
            collectgarbage()
          end),
          { trace = true }
        )
        run:queue():load { file = "README.md" }
        run:step(2)
        read = run:read "out"
        run:submit()
      end
    end)
    debug.sethook()
    collectgarbage("incremental", 200, 100, 13)
    collectgarbage(mode)
    collectgarbage()
    assert.is_true(ok, tostring(problem))
    assert.is_true(calls > 50)
    assert.equal(1, (read:at(0, 0)))
  end)
end)
