local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local function counter(g, p)
  local count = g:image "count"
  g:filter("count", { shader = kit.add, to = count, bind = { source = count.previous } })
  g:output("out", p.plain and g:filter("copy", { shader = kit.copy, bind = { source = count } }) or count)
end

describe("a paced run", function()
  it("shows its frames in order, none before its time, with the pixels of an unpaced one", function()
    local shown = {}
    local header = { params = { plain = false }, pacing = { fps = 50 } }
    function header.on_present(info)
      shown[#shown + 1] = info
    end
    local run <close> = weft.run(kit.graph(counter, header), { refresh = 100 })
    run:step(20)
    assert.same({ 20, 20 }, { #shown, (run:read("out"):at(0, 0)) })
    local missed = 0
    for index = 2, #shown do
      assert.equal(index - 1, shown[index].frame)
      assert.is_true(shown[index].refreshes >= 2 and shown[index].time >= shown[index - 1].time + 0.01)
      missed = missed + (shown[index].missed and 1 or 0)
    end
    assert.equal(missed + (shown[1].missed and 1 or 0), run:stats().missed)
  end)

  it("waits for the time that a frame is asked for, even past the timeout", function()
    local time
    local run <close> = weft.run(kit.graph(counter, { params = { plain = false } }), {
      refresh = 60,
      timeout = 1,
      on_present = function(info)
        time = info.time
      end,
    })
    run:step()
    local at = time + 1.3
    run:submit { at = at }
    run:finish()
    assert.is_true(time >= at - 1 / 120)
  end)

  it("gives shaders and functions one clock, which keeps up with a late frame", function()
    local times, shown = {}, {}
    local run <close> = weft.run(
      kit.graph(function(g)
        local shader =
          weft.glsl "uniform float time; vec4 shade(vec2 uv) { return vec4(weft_time, time, 0, 0); }"
        local function time(frame)
          return frame.time
        end
        g:readback(
          "look",
          g:filter("f", { shader = shader, bind = { time = time }, format = "rg32f" }),
          function(pixels)
            times[#times + 1] = { pixels:at(0, 0) }
          end
        )
      end),
      {
        refresh = 60,
        on_present = function(info)
          shown[#shown + 1] = info.time
        end,
      }
    )
    run:step(5)
    os.execute "sleep 0.5"
    for _ = 1, 3 do
      run:step()
    end
    assert.equal(times[8][1], times[8][2])
    assert.is_true(times[8][1] > 0.5 and times[8][1] <= shown[8] + 0.1)
    assert.is_true(run:stats().missed > 0)
  end)

  it("still times out on an event that never comes, and closes", function()
    local run <close> = weft.run(
      kit.graph(function(g)
        g:filter("f", { shader = kit.solid, always = true, wait = g:event("never", { external = true }) })
      end),
      { refresh = 60, timeout = 0.2 }
    )
    assert.equal("timeout", kit.problem(run.step, run, 3).code)
  end)

  it("has every state ready: a switch compiles nothing, and keeps history", function()
    local changes = {}
    local run <close> = weft.run(
      kit.graph(counter, {
        params = { plain = false },
        thermal = { fair = { scale = 0.5 }, serious = { params = { plain = true } } },
        on_thermal = function(state, before)
          changes[#changes + 1] = before .. ">" .. state
        end,
      }),
      { refresh = 500, thermal = "nominal" }
    )
    local before = run:stats()
    for _, state in ipairs { "serious", "fair", "nominal", "critical" } do
      run:submit()
      run:thermal(state)
      run:submit()
    end
    assert.equal(8, (run:read("out"):at(7, 3)))
    assert.same({ before.compiles, before.pipelines }, { run:stats().compiles, run:stats().pipelines })
    assert.same({ "nominal>serious", "serious>fair", "fair>nominal", "nominal>critical" }, changes)
  end)

  it("lowers its scale when frames take too long, and keeps the output's size", function()
    local widths = {}
    local run <close> = weft.run(
      kit.graph(function(g)
        widths[g.size.width] = true
        g:output("out", g:filter("f", { shader = kit.solid }))
      end, { size = { 4096, 2048 }, pacing = { fps = 10000, scale = { min = 0.25 } } }),
      { refresh = 10000 }
    )
    run:step(12)
    assert.is_true(widths[4096] and next(widths, next(widths)) ~= nil)
    assert.equal(4096, run:read("out").width)
  end)
end)

describe("the sensors", function()
  local SCRIPT = [[
    local weft = require "weft"
    return weft.graph {
      size = { 4, 4 },
      thermal = { fair = { scale = 0.5 } },
      on_thermal = function(state) print(state) end,
      build = function(g) g:output("out", g:image("image", { clear = 1 })) end,
    }
  ]]

  local function sysfs(files)
    local folder = kit.folder()
    folder:shell "mkdir -p 'sys [1]/class/thermal' 'sys [1]/class/hwmon' 'sys [1]/firmware'"
    for name, value in pairs(files) do
      folder:write("sys [1]/" .. name, value .. "\n")
    end
    folder:write("graph.lua", SCRIPT)
    return folder,
      function(command)
        local status, output, errors = folder:shell("WEFT_SYSFS='sys [1]' weft " .. command)
        assert.equal(0, status, errors)
        return output
      end
  end

  local function zone(degrees)
    local files = {}
    for name, value in pairs {
      temp = degrees * 1000,
      type = "cpu",
      trip_point_0_type = "active",
      trip_point_0_temp = 40000,
      trip_point_1_type = "passive",
      trip_point_1_temp = 80000,
      trip_point_2_type = "critical",
      trip_point_2_temp = 100000,
      trip_point_3_type = "passive",
      trip_point_3_temp = -274000,
    } do
      files["class/thermal/thermal_zone0/" .. name] = value
    end
    return files
  end

  local function state_of(files)
    local _ <close>, run = sysfs(files)
    return json.decode(run "devices --json").thermal
  end

  it("turn trip points, hwmon limits and the power profile into states", function()
    for degrees, state in pairs { [69] = "nominal", [70] = "fair", [80] = "serious", [95] = "critical" } do
      assert.equal(state, state_of(zone(degrees)))
    end
    for chip, state in pairs { amdgpu = "serious", nvme = "nominal" } do
      local at = "class/hwmon/hwmon3/"
      assert.equal(
        state,
        state_of { [at .. "name"] = chip, [at .. "temp2_input"] = 91000, [at .. "temp2_max"] = 90000 }
      )
    end
    assert.equal("low_power", state_of { ["firmware/acpi/platform_profile"] = "low-power" })
  end)

  it("are reported as absent when there are none", function()
    local _ <close>, run = sysfs {}
    assert.matches("No thermal sensor.*nominal", run "devices")
  end)

  it("drive a paced run, unless --thermal is given, and never an offline one", function()
    local _ <close>, run = sysfs(zone(85))
    assert.equal("serious\n", run "run . --paced --frames 3")
    assert.equal("", run "run . --paced --frames 3 --thermal nominal")
    assert.equal("", run "run . --frames 3")
  end)
end)

describe("priorities", function()
  -- Returns the stats and the warnings, and the nice value and policy of each thread as the kernel lists
  -- them.
  local function run_with(priorities, prefix)
    local folder <close> = kit.folder()
    folder:write(
      "graph.lua",
      ([[
      local weft = require "weft"
      return weft.graph {
        size = { 4, 4 },
        priorities = { %s },
        on_present = function() os.execute "cut -d' ' -f19,41 /proc/$PPID/task/*/stat > threads" end,
        build = function(g) g:output("out", g:filter("f", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(1); }" })) end,
      }
    ]]):format(priorities)
    )
    local status, output, errors =
      folder:shell(('XDG_CACHE_HOME="$PWD/cache" %s weft run . --paced --stats -'):format(prefix or ""))
    assert.equal(0, status, errors)
    return json.decode(output).priorities,
      select(2, errors:gsub("warning%[priority%]", "")),
      kit.read(folder:file "threads"),
      errors
  end

  it("that are lower are granted to each role's own threads", function()
    local granted, warnings, threads = run_with 'compile = "low", io = "background", record = "low"'
    assert.same({
      { role = "compile", asked = "low", granted = "low" },
      { role = "io", asked = "background", granted = "background" },
      { role = "record", asked = "low", granted = "low" },
    }, granted)
    assert.equal(0, warnings)
    assert.is_true(threads:find "^0 0\n" and threads:find "\n10 0\n" and threads:find "\n0 5\n" and true)
  end)

  it("that are refused give one warning with a remedy, and the run goes on", function()
    local drop = select(2, kit.shell "id -u") == "0\n"
        and "setpriv --bounding-set -sys_nice --inh-caps -sys_nice"
      or ""
    local granted, warnings, threads, errors =
      run_with('submit = "realtime", io = "high"', "prlimit --nice=0 --rtprio=0 " .. drop)
    assert.same({ "normal", "normal", 1 }, { granted[1].granted, granted[2].granted, warnings })
    assert.matches("ulimit %-e.*ulimit %-r", errors)
    assert.is_nil(threads:find "%-")
  end)

  it("of a GPU queue are reported as the driver has them", function()
    local granted, warnings = run_with 'compute_queue = "low"'
    assert.equal("compute_queue", granted[1].role)
    assert.equal(granted[1].granted == "low" and 0 or 1, warnings)
  end)
end)
