local kit = require "spec.kit"
local weft = require "weft"

-- Word n holds n.
local function counting(count)
  local words = {}
  for n = 0, count - 1 do
    words[n + 1] = ("I4"):pack(n)
  end
  return table.concat(words)
end

local WORDS = counting(300000)

describe("loading", function()
  local folder, file
  before_each(function()
    folder = kit.folder()
    file = folder:write("words.bin", WORDS)
  end)
  after_each(function()
    folder:__close()
  end)

  local function landing(header)
    return kit.graph(function(g)
      local loaded = g:event("loaded", { external = true })
      g:event("go", { external = true })
      g:output("out", g:load("words", { to = g:buffer("words", { bytes = 16, clear = 9 }), wait = loaded }))
    end, header)
  end

  it("brings ranges to the host, in a batch with a handler and a status", function()
    local ended = {}
    local batch = weft.queue():load(
      { { file = file, offset = 5, bytes = 700001 }, { file = file, offset = #WORDS - 3 } },
      {
        on_complete = function(done)
          ended[#ended + 1] = done:status()
        end,
      }
    )
    assert.equal("complete", batch:wait())
    assert.same({ "complete" }, ended)
    assert.is_true(WORDS:sub(6, 700006) == batch:bytes(1))
    assert.equal(WORDS:sub(-3), batch:bytes(2))
  end)

  it("refuses what it can tell is wrong before it starts", function()
    local queue = weft.queue()
    local run <close> = weft.run(landing())
    local own = run:queue()
    for _, case in ipairs {
      { "missing-file", queue, { file = folder:file "none" } },
      { "bad-file", queue, { file = folder.path } },
      { "bad-file", queue, { file = file, offset = #WORDS - 1, bytes = 2 } },
      { "bad-file", queue, { file = file, entry = "x" } },
      { "bad-value", queue, { file = file, pass = "words" } },
      { "bad-value", queue, { file = file }, { signal = { run:event "loaded", 1 } } },
      { "bad-value", own, { file = file, pass = "nothing" } },
      { "bad-value", own, { file = file, pass = "words", at = 12, bytes = 8 } },
      { "unknown-key", own, { file = file, ofset = 1 } },
    } do
      assert.equal(case[1], kit.problem(case[2].load, case[2], case[3], case[4]).code)
    end
    run:close()
    assert.equal("bad-value", kit.problem(own.load, own, { file = file }).code)
  end)

  it("fills buffers and images with g:load, from files and packs", function()
    assert.equal(0, (folder:shell "weft pack create all.pack words.bin --chunk 1"))
    for _, from in ipairs { { file = file }, { file = folder:file "all.pack", entry = "words.bin" } } do
      local image = kit.result(function(g)
        local to = g:image("to", { size = { 40, 30 }, format = "r32ui" })
        g:output(
          "out",
          g:load("load", { file = from.file, entry = from.entry, offset = 4004, to = to, priority = "high" })
        )
      end, 2)
      kit.assert_image(function(x, y)
        return 1001 + 40 * y + x
      end, image)
    end
  end)

  it(
    "steps through a file with a stride, whatever the lookahead and the order, and holds the last frame",
    function()
      for _, lookahead in ipairs { 0, 1, 10 } do
        local seen = {}
        local graph = kit.graph(function(g)
          local to = g:load("load", { file = file, stride = 40000, to = g:buffer("to", { bytes = 8 }) })
          g:readback("seen", to, function(bytes, info)
            seen[#seen + 1] = { math.min(info.frame, 29) * 10000, kit.words(bytes)[1] }
          end)
        end, { pacing = { lookahead = lookahead } })
        local run <close> = weft.run(graph)
        assert.equal(30, run:render())
        local allocations = run:stats().allocations
        math.randomseed(lookahead)
        for _ = 1, 40 do
          run:render { first = math.random(0, 33), count = math.random(4) }
        end
        assert.equal(allocations, run:stats().allocations)
        assert.is_true(#seen > 70)
        for _, pair in ipairs(seen) do
          assert.equal(pair[1], pair[2])
        end
      end
    end
  )

  it("names the line of a load that its file is too short for, and of one whose file shrinks", function()
    local line = kit.here() + 4
    local graph = kit.graph(function(g, p)
      g:output(
        "out",
        g:load("load", { file = file, offset = p.at, stride = 4, to = g:buffer("to", { bytes = 8 }) })
      )
    end, { params = { at = 0 }, pacing = { lookahead = 0 } })
    local problem = weft.check(graph, { params = { at = #WORDS - 4 } })[1]
    assert.same({ "bad-file", line }, { problem.code, problem.line })
    local run <close> = weft.run(graph)
    run:step()
    folder:write("words.bin", "")
    problem = kit.problem(run.step, run)
    assert.same({ "bad-file", line }, { problem.code, problem.line })
  end)

  it("has passes wait for batches while Lua does not, each batch in the frame that it signals", function()
    for _, mode in ipairs(kit.modes) do
      local run <close> = weft.run(landing(), mode)
      local queue, loaded = run:queue { serial = true }, run:event "loaded"
      run:submit()
      for frame = 1, 3 do
        queue:load(
          { file = file, offset = 400 * frame, bytes = 4, pass = "words", at = 4 * frame },
          { signal = { loaded, frame } }
        )
      end
      assert.is_true(loaded:wait(1))
      assert.same({ 9, 100, 9, 9 }, kit.words(run:read "out"))
      run:step(2)
      assert.same({ 9, 100, 200, 300 }, kit.words(run:read "out"))
    end
  end)

  it("loads regions of an image, a later one over an earlier", function()
    local run <close> = weft.run(kit.graph(function(g)
      g:output("out", g:load("regions", { to = g:image("to", { format = "r32ui", layers = 2 }) }))
    end))
    local batch = run:queue():load {
      {
        file = file,
        offset = 4,
        pass = "regions",
        region = { x = 2, y = 1, width = 3, height = 2, layer = 1 },
      },
      { file = file, offset = 400, pass = "regions", region = { x = 4, y = 2, layer = 1 } },
    }
    assert.equal("complete", batch:wait())
    run:step()
    local image = run:read "out"
    assert.same({ 0, 1, 3, 5, 100, 107, 0 }, {
      (image:at(1, 1, 1)),
      (image:at(2, 1, 1)),
      (image:at(4, 1, 1)),
      (image:at(3, 2, 1)),
      (image:at(4, 2, 1)),
      (image:at(7, 3, 1)),
      (image:at(2, 1, 0)),
    })
  end)

  it(
    "holds a batch for an event, and with it the rest of a serial queue but not of a concurrent one",
    function()
      local run <close> = weft.run(landing())
      local serial, concurrent, after =
        run:queue { serial = true }, run:queue(), { wait = { run:event "go", 2 } }
      local held = {
        serial:load({ file = file }, after),
        serial:load { file = file },
        concurrent:load({ file = file }, after),
      }
      assert.equal("complete", concurrent:load({ file = file }):wait())
      run:event("go"):signal(1)
      for _, batch in ipairs(held) do
        assert.equal("pending", batch:wait(0.02))
      end
      run:event("go"):signal(2)
      for _, batch in ipairs(held) do
        assert.equal("complete", batch:wait())
      end
    end
  )

  it("signals for a batch that is cancelled or fails, and lands nothing of it", function()
    local run <close> = weft.run(landing())
    local queue, ended, batches = run:queue(), {}, {}
    for frame = 1, 2 do
      batches[frame] = queue:load(
        { { file = file, bytes = 4, pass = "words" }, { file = file, offset = 800 } },
        {
          wait = { run:event "go", 1 },
          signal = { run:event "loaded", frame },
          on_complete = function(batch)
            local status, problem = batch:status()
            ended[frame] = status .. (problem and " " .. problem.code or "")
          end,
        }
      )
    end
    batches[1]:cancel()
    run:step()
    folder:write("words.bin", "short")
    run:event("go"):signal(1)
    run:step()
    assert.same({ "cancelled", "failed bad-file" }, ended)
    assert.same({ 9, 9, 9, 9 }, kit.words(run:read "out"))
    assert.equal("bad-file", kit.problem(batches[2].bytes, batches[2], 2).code)
  end)

  it("reuses staging memory, and cancels what is pending when the run closes", function()
    local run <close> = weft.run(landing())
    local queue, allocations = run:queue(), nil
    for frame = 1, 20 do
      queue:load({ file = file, bytes = 16, pass = "words" }, { signal = { run:event "loaded", frame } })
      run:step()
      allocations = allocations or run:stats().allocations
    end
    assert.equal(allocations, run:stats().allocations)
    local held = queue:load({ file = file }, { wait = { run:event "go", 1 } })
    run:close()
    assert.equal("cancelled", held:wait())
  end)
end)
