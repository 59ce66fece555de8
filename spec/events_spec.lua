local kit = require "spec.kit"
local weft = require "weft"

local function pass(g, name, options)
  options.shader, options.always = kit.solid, true
  return g:filter(name, options)
end

local function logger(log)
  return function(info)
    log[#log + 1] = info.pass .. info.frame
  end
end

describe("an event", function()
  it("counts the frames whose signaller has run", function()
    local run <close> = weft.run(kit.graph(function(g)
      local done = g:event "done"
      pass(g, "first", { channel = "compute", signal = done })
      pass(g, "second", { wait = done })
    end))
    local heard = {}
    run:event("done"):on(2, function(value)
      heard[#heard + 1] = value
    end)
    assert.equal(0, run:event("done"):value())
    run:submit()
    assert.is_true(run:event("done"):wait(1))
    assert.is_false(run:event("done"):wait(2, 0.01))
    run:step(4)
    assert.same({ 5, { 2 } }, { run:event("done"):value(), heard })
  end)

  it("holds back only the pass that waits for the host, and what follows it", function()
    for _, mode in ipairs(kit.modes) do
      local log = {}
      local run <close> = weft.run(
        kit.graph(function(g)
          pass(g, "early", { signal = g:event "begun", on_complete = logger(log) })
          pass(g, "late", { wait = g:event("go", { external = true }), on_complete = logger(log) })
        end),
        mode
      )
      run:submit()
      assert.is_true(run:event("begun"):wait(1))
      assert.is_false(run:event("begun"):wait(2, 0.05))
      assert.same({ "early0" }, log)
      run:event("go"):signal(1)
      run:finish()
      assert.same({ "early0", "late0" }, log)
    end
  end)

  it("may be signalled from a handler of the same frame", function()
    local run, log = nil, {}
    run = weft.run(kit.graph(function(g)
      pass(g, "ask", {
        on_complete = function(info)
          run:event("answer"):signal(info.frame + 1)
        end,
      })
      pass(g, "use", { wait = g:event("answer", { external = true }), on_complete = logger(log) })
    end))
    run:step(5)
    run:close()
    assert.same({ "use0", "use1", "use2", "use3", "use4" }, log)
  end)

  it("lets a lagging wait run that many frames ahead", function()
    local run <close> = weft.run(kit.graph(function(g)
      pass(g, "p", { wait = g:event("go", { external = true }):lag(2), signal = g:event "ran" })
    end))
    for _ = 1, 3 do
      run:submit()
    end
    assert.is_true(run:event("ran"):wait(2))
    assert.is_false(run:event("ran"):wait(3, 0.05))
    run:event("go"):signal(1)
    assert.is_true(run:event("ran"):wait(3))
  end)

  it("advances with the frame once a rebuild has removed its signaller", function()
    local run <close> = weft.run(
      kit.graph(function(g, p)
        local tick = g:event "tick"
        pass(g, "waiter", { wait = tick:lag(2) })
        pass(g, "other", { signal = p.signal and tick or nil })
      end, { params = { signal = true } }),
      { timeout = 5 }
    )
    run:step(2)
    run:set("signal", false)
    run:step(6)
    assert.equal(8, run:event("tick"):value())
  end)

  it("that a rebuild adds has missed none of the frames still in flight", function()
    local run <close> = weft.run(
      kit.graph(function(g, p)
        local go = g:event("go", { external = true })
        if not p.more then
          pass(g, "held", { wait = go })
          return
        end
        local late = g:event "late"
        local first = pass(g, "first", { wait = late:lag(2) })
        g:filter("second", { shader = kit.copy, bind = { source = first }, signal = late, always = true })
      end, { params = { more = false } }),
      { timeout = 5 }
    )
    run:submit()
    run:submit()
    run:set("more", true)
    run:submit()
    run:event("go"):signal(2)
    run:finish()
    assert.equal(3, run:event("late"):value())
  end)

  describe("that a rebuild gives its first signaller", function()
    local graph = kit.graph(function(g, p)
      local tick = g:event("tick", { external = true })
      local go = g:event("go", { external = true })
      if p.stage == 1 then
        pass(g, "held", { wait = go })
      elseif p.stage == 2 then
        pass(g, "held", { wait = tick:lag(1) })
      else
        local first = pass(g, "first", { wait = tick:lag(1) })
        g:filter("second", { shader = kit.copy, bind = { source = first }, signal = tick, always = true })
      end
    end, { params = { stage = 1 } })

    it("counts the earlier frames as signalled", function()
      local run <close> = weft.run(graph, { timeout = 3 })
      run:event("go"):signal(2)
      run:step(2)
      run:set("stage", 3)
      run:step()
      assert.equal(3, run:event("tick"):value())
    end)

    it("counts those in flight too, whether devices share frames or take them in turn", function()
      for _, options in ipairs { {}, { device = { 0, 0 } }, { device = { 0, 0 }, split = "frames" } } do
        options.timeout = 3
        local run <close> = weft.run(graph, options)
        run:submit()
        run:submit()
        run:set("stage", 3)
        run:submit()
        run:event("go"):signal(2)
        run:finish()
        assert.equal(3, run:event("tick"):value())
      end
    end)

    it("still holds an earlier frame that waits for the host", function()
      local run <close> = weft.run(graph, { timeout = 3, params = { stage = 2 } })
      run:submit()
      run:submit()
      run:set("stage", 3)
      run:submit()
      assert.is_false(run:event("tick"):wait(1, 0.1))
      run:event("tick"):signal(1)
      run:finish()
      assert.equal(3, run:event("tick"):value())
    end)
  end)

  it("cannot be lowered, nor signalled by the host unless it is external", function()
    local run <close> = weft.run(kit.graph(function(g)
      g:event("open", { external = true })
      pass(g, "p", { signal = g:event "closed" })
    end))
    local open, closed = run:event "open", run:event "closed"
    open:signal(3)
    assert.equal("bad-value", kit.problem(open.signal, open, 2).code)
    assert.equal("bad-value", kit.problem(closed.signal, closed, 1).code)
  end)

  it("that never comes ends in `timeout` at the waiting pass, and the device lives on", function()
    local line = kit.here() + 2
    local graph = kit.graph(function(g)
      g:filter("stuck", { shader = kit.solid, always = true, wait = g:event("never", { external = true }) })
    end)
    local run <close> = weft.run(graph, { timeout = 0.2 })
    local problem = kit.problem(run.step, run, 5)
    assert.same({ "timeout", line }, { problem.code, problem.line })
    assert.matches('"stuck".*"never"', problem.message)
    assert.equal("timeout", kit.problem(run.step, run).code)
    run:close()
    local again <close> = weft.run(graph)
    again:event("never"):signal(1)
    again:step()
    assert.equal(1, again:stats().frames)
  end)
end)

describe("a handler", function()
  it("is called once a frame, in frame order, with the pass's time", function()
    for _, mode in ipairs(kit.modes) do
      local frames = { a = {}, b = {} }
      local function note(info)
        table.insert(frames[info.pass], info.frame)
        assert.is_true(info.gpu_ms > 0 and info.gpu_ms < 10000)
      end
      local run <close> = weft.run(
        kit.graph(function(g)
          pass(g, "a", { channel = "compute", on_complete = note })
          pass(g, "b", { on_complete = note })
        end),
        mode
      )
      run:step(7)
      assert.same({ a = { 0, 1, 2, 3, 4, 5, 6 }, b = { 0, 1, 2, 3, 4, 5, 6 } }, frames)
    end
  end)

  it("that is slow does not hold up the frames already submitted", function()
    local run, reached
    run = weft.run(kit.graph(function(g)
      local go = g:event("go", { external = true })
      pass(g, "first", {
        wait = go,
        on_complete = function(info)
          local give_up = os.time() + 20
          repeat
            reached = info.frame > 0 and reached or run:event("done"):value()
          until reached == 3 or os.time() > give_up
        end,
      })
      pass(g, "second", { channel = "compute", wait = go, signal = g:event "done" })
    end))
    for _ = 1, 3 do
      run:submit()
    end
    run:event("go"):signal(3)
    run:finish()
    run:close()
    assert.equal(3, reached)
  end)

  it("raises its error from the call that drained it, at its own line", function()
    local line = kit.here() + 4
    local run <close> = weft.run(kit.graph(function(g)
      pass(g, "p", {
        on_complete = function(info)
          return info.frame == 1 and error "not this one"
        end,
      })
    end))
    local problem = kit.problem(run.step, run, 2)
    assert.equal("script", problem.code)
    assert.matches("not this one", problem.message)
    assert.equal(line, problem.line)
    run:step()
    assert.equal(3, run:stats().frames)
  end)
end)

describe("closing a run", function()
  it("drops the frames that wait, and calls no more handlers", function()
    local log = {}
    local run = weft.run(kit.graph(function(g)
      pass(g, "p", { wait = g:event("never", { external = true }), on_complete = logger(log) })
    end))
    run:submit()
    run:submit()
    run:close()
    assert.same({}, log)
  end)
end)
