local kit = require "spec.kit"
local weft = require "weft"

local function add(g, name, source, amount)
  return g:filter(name, { shader = kit.add, bind = { source = source, amount = amount } })
end

describe("find_nan", function()
  local spoil = weft.glsl [[
    uniform float bad; uniform int when;
    vec4 shade(vec2 uv) { return vec4(0, weft_frame >= when && weft_pixel.x >= 5 && weft_pixel.y >= 2 ? bad : 0.0, 0, 0); }
  ]]

  it("names the first pass, resource, pixel and frame, and ignores culled passes", function()
    for bad, word in pairs { [math.huge] = "an infinity", nan = "a NaN" } do
      local line = kit.here() + 5
      local run <close> = weft.run(
        kit.graph(function(g)
          local value, stack = bad == "nan" and 0 / 0 or bad, g:image("stack", { layers = 3 })
          g:filter("culled", { shader = spoil, bind = { bad = value, when = 0 } })
          g:filter("guilty", { shader = spoil, to = stack:layer(2), bind = { bad = value, when = 3 } })
          g:output("out", add(g, "victim", stack:layer(2)))
        end),
        { find_nan = true }
      )
      run:step(3)
      local problem = kit.problem(run.step, run)
      assert.same({ "non-finite", line }, { problem.code, problem.line })
      assert.matches('"guilty".*' .. word .. '.*"stack".*%(5, 2%) of layer 2.*frame 3', problem.message)
    end
  end)

  it("blames an input that has one, from the command line", function()
    local folder <close> = kit.folder()
    weft
      .pixels({
        size = { 4, 4 },
        fill = function(x, y)
          return 1 / (x + 4 * y - 9)
        end,
      })
      :save(folder:file "plate.exr")
    local command = "weft run graphs/glow --find-nan --in plate=" .. kit.quote(folder:file "plate.exr")
    local status, _, errors = kit.shell(command)
    assert.equal(1, status)
    assert.matches('error[non-finite]: input "plate" has an infinity at pixel (1, 2)', errors, 1, true)
  end)
end)

describe("a capture", function()
  local handled
  local graph = kit.graph(function(g, p)
    local total = g:image "total"
    local go = g:event("go", { external = true })
    local early = add(g, "early", total.previous, p.amount)
    g:filter("total", {
      shader = kit.add,
      to = total,
      bind = { source = add(g, "late", add(g, "middle", early, 100), -100), amount = 0 },
      wait = go,
      on_complete = function()
        handled = handled + 1
      end,
    })
    add(g, "spare", early, 0.5)
    g:output("out", total)
  end, { params = { amount = 1 }, fuse = false })

  it("gives an aliased or culled resource as the last frame left it, and leaves the run as it was", function()
    handled = 0
    local plan = weft.plan(graph)
    assert.equal(kit.named(plan.resources, "early").offset, kit.named(plan.resources, "late").offset)
    local run <close> = weft.run(graph)
    run:event("go"):signal(100)
    run:step(3)
    run:set("amount", 10)
    run:step(2)
    assert.equal(123, (run:capture("middle"):at(0, 0)))
    assert.equal(23.5, (run:capture("spare"):at(0, 0)))
    assert.same({ 5, 23 }, { handled, (run:read("out"):at(0, 0)) })
    run:step()
    assert.same({ 133, 33 }, { run:capture("middle"):at(0, 0), (run:read("out"):at(0, 0)) })
    assert.matches('did you mean "middle"', kit.problem(run.capture, run, "midle").message)
  end)

  it("goes to a file from the command line", function()
    local folder <close> = kit.folder()
    local command = "weft run graphs/trails --size 64x32 --capture bloom/bright=%s"
    assert.equal(0, (kit.shell(command:format(kit.quote(folder:file "bright.exr")))))
    assert.equal(32, weft.pixels(folder:file "bright.exr").width)
    assert.equal(1, (kit.shell "weft run graphs/trails --capture absent=absent.exr"))
  end)
end)
