local json = require "dkjson"
local lfs = require "lfs"
local weft = require "weft"

local function here()
  return debug.getinfo(2, "l").currentline
end

local function problem_of(fn, ...)
  local ok, problem = pcall(fn, ...)
  assert.is_false(ok, "expected a diagnostic")
  assert.is_table(problem, tostring(problem))
  return problem
end

local function graph_of(build, header)
  header = header or {}
  header.size, header.build = header.size or { 8, 4 }, build
  return weft.graph(header)
end

local function build_problem(build, options)
  return problem_of(weft.plan, graph_of(build), options)
end

local function named(list, name)
  for _, item in ipairs(list) do
    if item.name == name then
      return item
    end
  end
end

local solid = weft.glsl "uniform vec4 value = vec4(1.0); vec4 shade(vec2 uv) { return value; }"
local copy = weft.glsl "uniform sampler2D source; vec4 shade(vec2 uv) { return texture(source, uv); }"

local function plain(g)
  g:output("color", g:filter("solid", { shader = solid }))
end

describe("the graph language", function()
  local folder

  local function write(name, text)
    local path = folder .. "/" .. name
    lfs.mkdir(path:match "^(.*)/")
    local file <close> = assert(io.open(path, "wb"))
    file:write(text)
    return path
  end

  setup(function()
    folder = os.tmpname()
    os.remove(folder)
    lfs.mkdir(folder)
  end)

  teardown(function()
    os.execute(("rm -r '%s'"):format(folder))
  end)

  describe("diagnostics", function()
    it("point at the line where a call starts, and suggest the nearest key", function()
      local line = here() + 2
      local problem = build_problem(function(g)
        g:image("half", {
          size = g.size / 2,
          fromat = "rgba8",
        })
      end)
      assert.same({ "error", "unknown-key", line }, { problem.severity, problem.code, problem.line })
      assert.matches('did you mean "format"', problem.message)
      assert.matches("language_spec%.lua:" .. line .. ": error%[unknown%-key%]: ", tostring(problem))
    end)

    it("keep the line of a tail call", function()
      local line = here() + 2
      local problem = build_problem(function(g)
        return g:filter("lost", { shader = solid, bind = { nothing = 1 } })
      end)
      assert.same({ "unknown-binding", line }, { problem.code, problem.line })
    end)

    it("turn a Lua error into `script`, with no traceback", function()
      local line = here() + 2
      local problem = build_problem(function()
        error "no luck"
      end)
      assert.same({ "script", line, "no luck" }, { problem.code, problem.line, problem.message })
    end)

    it("count an inline shader's lines from where its text starts", function()
      local skipped, line =
        weft.glsl [[
        vec4 shade(vec2 uv) {
          return oops;
        }
      ]], here() - 2
      local at_once = weft.glsl [[vec4 shade(vec2 uv) {
        return oops; }]]
      for shader, expected in pairs { [skipped] = line, [at_once] = here() - 1 } do
        local problem = build_problem(function(g)
          g:output("color", g:filter("bad", { shader = shader }))
        end)
        assert.same({ "shader", expected }, { problem.code, problem.line })
      end
    end)

    it("have the code that fits the mistake", function()
      local loop = {}
      loop[1] = loop
      local cases = {
        { "bad-value", "image", "a", { size = { 0, 4 } } },
        { "bad-value", "image", "a", { format = "rgb8" } },
        { "bad-value", "image", "a", { mips = 5 } },
        { "bad-value", "image", "@output:color" },
        { "bad-value", "buffer", "a", {} },
        { "bad-value", "filter", "a", { shader = solid, bind = { value = "red" } } },
        { "bad-value", "filter", "a", { shader = solid, bind = { value = loop } } },
        { "bad-value", "filter", "a", { shader = "vec4 shade(vec2 uv) { return vec4(0); }" } },
        { "bad-value", "compute", "a", { shader = solid, threads = { 1, 2, 3, 4 } } },
        { "bad-value", "output", "a" },
        { "limit", "image", "a", { size = { 1 << 40, 1 } } },
        { "missing-file", "input", "a", { file = "nowhere.png" } },
        { "missing-file", "filter", "a", { shader = "nowhere.glsl" } },
        { "bad-value", "input", "a", { file = "a.png", space = "log" } },
        { "missing-file", "mesh", "a", {} },
      }
      for _, case in ipairs(cases) do
        local line = here() + 2
        local problem = build_problem(function(g)
          g[case[2]](g, case[3], case[4])
        end)
        assert.same({ case[1], line }, { problem.code, problem.line }, tostring(problem))
      end
    end)

    it("refuse a handle from an earlier build", function()
      local kept
      local graph = graph_of(function(g)
        kept = kept or g:filter("solid", { shader = solid })
        g:output("color", kept)
      end)
      weft.plan(graph)
      assert.equal("bad-value", problem_of(weft.plan, graph).code)
    end)

    it("cover the header and the options", function()
      local header = { params = { gain = { default = 1, max = 2 } } }
      assert.equal("unknown-key", problem_of(graph_of, plain, { thermal = { hot = {} } }).code)
      assert.equal("bad-value", problem_of(graph_of, plain, { priorities = { io = "top" } }).code)
      assert.equal(
        "bad-value",
        problem_of(weft.plan, graph_of(plain, header), { params = { gain = 3 } }).code
      )
      assert.equal("unknown-key", build_problem(plain, { params = { gain = 1 } }).code)
      assert.equal("unknown-key", build_problem(plain, { inputs = { plate = "a.png" } }).code)
      assert.equal("unknown-key", build_problem(plain, { outputs = { colour = "a.png" } }).code)
      assert.equal("unsupported", build_problem(plain, { outputs = { [true] = "a.docx" } }).code)
    end)
  end)

  describe("weft.load", function()
    local SCRIPT = [[
      local weft = require "weft"
      return weft.graph { build = function(g)
        g:output("color", g:filter(require "label", { shader = "solid.glsl" }))
      end }
    ]]

    it("finds each graph's own modules and shaders beside it", function()
      for _, name in ipairs { "un été", "deux" } do
        write(name .. "/graph.lua", "\u{FEFF}" .. SCRIPT:gsub("\n", "\r\n"))
        write(name .. "/label.lua", ("return %q"):format(name))
        write(name .. "/solid.glsl", "vec4 shade(vec2 uv) { return vec4(1.0); }")
        assert.equal(name, weft.plan(folder .. "/" .. name).passes[1].name)
      end
    end)

    it("reports a syntax error at its line, under a long path", function()
      local path = write(("long"):rep(30) .. "/graph.lua", "local a = 1\nlocal = 2\n")
      local problem = problem_of(weft.load, path)
      assert.same({ "script", path, 2 }, { problem.code, problem.file, problem.line })
    end)

    it("refuses what is not a graph", function()
      assert.equal("missing-file", problem_of(weft.load, folder).code)
      assert.equal("script", problem_of(weft.load, write("empty.lua", "")).code)
      assert.equal("script", problem_of(weft.load, write("loop.lua", "require 'loop'")).code)
    end)
  end)

  describe("weft.plan", function()
    it("rounds sizes down, never below 1", function()
      local seen
      weft.plan(graph_of(function(g)
        seen = { tostring(g.size / 2), tostring(0.29 * g.size), tostring(g.size // 1000) }
        plain(g)
      end, { size = { 100, 7 } }))
      assert.same({ "50x3", "29x2", "1x1" }, seen)
    end)

    it("prefixes and numbers groups", function()
      local plan = weft.plan(graph_of(function(g)
        local image = g:filter("solid", { shader = solid })
        for _ = 1, 2 do
          image = g:group("soft", function()
            return g:filter("copy", { shader = copy, bind = { source = image } })
          end)
        end
        g:output("color", image)
      end, { fuse = false }))
      assert.same({ "soft/copy" }, named(plan.passes, "soft#2/copy").reads)
    end)

    it("encodes as JSON with its empty lists", function()
      local text = json.encode(weft.plan(graph_of(plain)))
      assert.matches('"culled":%[%]', text)
      assert.matches('"format":1', text)
    end)
  end)

  describe("weft.run", function()
    it("binds numbers, structs and functions of the frame", function()
      local run <close> = weft.run(graph_of(function(g)
        local shader = weft.glsl [[
          struct Light { vec2 at; float power; };
          uniform Light lights[2];
          uniform vec2 clock;
          vec4 shade(vec2 uv) { return vec4(lights[0].at.y, lights[1].power, clock); }
        ]]
        local lights = { { at = g.size, power = 1 }, { at = { 0, 0 }, power = 7 } }
        local function clock(frame)
          return { frame.index, frame.time }
        end
        g:output("color", g:filter("lit", { shader = shader, bind = { lights = lights, clock = clock } }))
      end, { pacing = { fps = 8 } }))
      run:step(5)
      assert.same({ 4, 7, 4, 0.5 }, { run:read("color"):at(7, 3) })
    end)

    it("keeps the old graph and value when a rebuild fails", function()
      local run <close> = weft.run(graph_of(function(g, p)
        assert(p.level < 5, "too bright")
        g:output("color", g:filter("solid", { shader = solid, bind = { value = { p.level, 0, 0, 1 } } }))
      end, { params = { level = 1 } }))
      run:set("level", 2)
      run:step()
      run:set("level", 9)
      assert.equal("script", problem_of(run.step, run).code)
      run:step()
      assert.equal(2, (run:read("color"):at(0, 0)))
      assert.equal(1, run:stats().rebuilds)
    end)

    it("adds up thermal states, and keeps the output's size", function()
      local seen
      local thermal = { fair = { params = { glow = false } }, serious = { scale = 0.5 } }
      local graph = graph_of(function(g, p)
        seen = { tostring(g.size), p.glow }
        plain(g)
      end, { params = { glow = true }, thermal = thermal })
      local run <close> = weft.run(graph, { thermal = "critical" })
      run:step()
      assert.same({ "4x2", false }, seen)
      assert.same({ 1, 1, 1, 1 }, { run:read("color"):at(7, 3) })
    end)

    it("calls the handlers of the build that each frame ran", function()
      local calls = {}
      local run <close> = weft.run(graph_of(function(g, p)
        g:readback("peek", g:buffer("word", { bytes = 4, clear = p.word }), function(bytes, info)
          calls[#calls + 1] = { info.frame, p.word, (string.unpack("I4", bytes)) }
        end)
        plain(g)
      end, { params = { word = 3 } }))
      run:submit()
      run:set("word", 4)
      run:step(2)
      assert.same({ { 0, 3, 3 }, { 1, 4, 4 }, { 2, 4, 4 } }, calls)
    end)

    it("holds a pass until the host signals its event", function()
      local run <close> = weft.run(graph_of(function(g)
        local go, done = g:event("go", { external = true }), g:event "done"
        g:output("color", g:filter("solid", { shader = solid, wait = go, signal = done }))
      end))
      local done, heard = run:event "done", nil
      done:on(1, function(value)
        heard = value
      end)
      run:submit()
      assert.is_false(done:wait(1, 0.01))
      run:event("go"):signal(1)
      assert.is_true(done:wait(1))
      assert.equal(1, heard)
    end)

    it("starts each frame from the still when a pass draws over it", function()
      local plate = weft.pixels { size = { 8, 4 }, fill = { 0.25, 0, 0, 0 } }
      local graph = graph_of(function(g)
        g:output("color", g:filter("add", { shader = solid, to = g:input "plate", blend = "add" }))
      end)
      local run <close> = weft.run(graph, { inputs = { plate = plate } })
      run:step(3)
      assert.same({ 1.25, 1, 1, 1 }, { run:read("color"):at(0, 0) })
    end)

    it("blits between kinds of format", function()
      local run <close> = weft.run(graph_of(function(g)
        local image = g:image("start", { format = "d32f", clear = 1 })
        for _, format in ipairs { "r32ui", "r32i", "r11g11b10f", "r32f" } do
          image = g:blit(format, { from = image, to = g:image(format, { format = format }) })
        end
        g:output("color", image)
      end))
      run:step()
      assert.equal(1, (run:read("color"):at(7, 3)))
    end)

    it("renders a range of a graph with history as a full run would", function()
      local step = weft.glsl "uniform sampler2D last; vec4 shade(vec2 uv) { return texture(last, uv) + 1.0; }"
      local graph = graph_of(function(g)
        local sum = g:image "sum"
        g:output("color", g:filter("add", { shader = step, to = sum, bind = { last = sum.previous } }))
      end)
      local run <close> = weft.run(graph, { outputs = { [true] = folder .. "/sum.####.EXR" } })
      local told = {}
      local function progress(done, total)
        told[#told + 1] = done .. "/" .. total
      end
      run:render { first = 6, last = 7, progress = progress }
      assert.same({ "1/2", "2/2" }, told)
      assert.equal(8, (weft.pixels(folder .. "/sum.0007.EXR"):at(0, 0)))
      assert.is_nil(lfs.attributes(folder .. "/sum.0005.EXR"))
    end)

    it("says so when it is used after close", function()
      local run = weft.run(graph_of(plain))
      run:close()
      run:close()
      assert.equal("bad-value", problem_of(run.step, run).code)
    end)
  end)
end)
