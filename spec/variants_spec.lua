-- Constants, specialization, ready SPIR-V, background compiles and the caches.
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local function code_of(build)
  return kit.problem(kit.result, build).code
end

describe("constants", function()
  local SHADER = weft.glsl [[
    layout(constant_id = 3) const int count = 2;
    layout(constant_id = 4) const float gain = 1.0;
    layout(constant_id = 5) const bool on = false;
    vec4 shade(vec2 uv) { float list[count]; return vec4(list.length(), gain, on, 1); }
  ]]

  it("set specialization constants by name, with no compile", function()
    for _, blend in ipairs { "none", "add" } do
      local run <close> = weft.run(kit.graph(function(g, p)
        g:output(
          "out",
          g:filter("f", {
            shader = SHADER,
            blend = blend,
            constants = { count = p.count, gain = -0.5, on = p.count > 5 or nil },
          })
        )
      end, { params = { count = 5 } }))
      run:step()
      kit.assert_pixel({ 5, -0.5, 0 }, run:read "out", 0, 0)
      local compiles = run:stats().compiles
      run:set("count", 7)
      run:step()
      kit.assert_pixel({ 7, -0.5, 1 }, run:read "out", 0, 0)
      assert.equal(compiles, run:stats().compiles)
    end
  end)

  it("may size a workgroup", function()
    local counted = kit.result(function(g)
      local total = g:buffer("total", { bytes = 4 })
      local shader = "layout(constant_id = 0) const uint width = 1; layout(local_size_x_id = 0) in; "
        .. "buffer B { uint n; } total; void main() { atomicAdd(total.n, min(width, 1u)); }"
      g:compute(
        "count",
        { shader = weft.glsl(shader), threads = 20, constants = { width = 8 }, bind = { total = total } }
      )
      g:output("out", total)
    end)
    assert.same({ 24 }, kit.words(counted))
  end)

  it("are checked", function()
    for code, constants in pairs {
      ["unknown-binding"] = { cuont = 1 },
      ["type-mismatch"] = { count = 1.5 },
      ["bad-value"] = { count = "2" },
    } do
      assert.equal(
        code,
        code_of(function(g)
          g:output("out", g:filter("f", { shader = SHADER, constants = constants }))
        end)
      )
    end
  end)
end)

describe("specialize", function()
  local TEXT = [[
    uniform bool on; uniform int count; uniform uint big; uniform vec2 pair[2]; uniform mat2 turn; uniform float gain, free = 2.0;
    vec4 shade(vec2 uv) { return vec4(on ? count : 0, big - 4294967290u, (turn * pair[1]).x, gain * free); }
  ]]
  local NAMES = { "on", "count", "big", "pair", "turn", "gain" }

  local function graph(text, changes, header)
    header = header or {}
    header.params = { gain = 0.1, free = 2 }
    return kit.graph(function(g, p)
      local bind = {
        on = true,
        count = -3,
        big = 4294967295,
        pair = { 1, 2, 3, 4 },
        turn = { 0, 1, -1, 0 },
        gain = p.gain,
        free = p.free,
      }
      for name, value in pairs(changes or {}) do
        bind[name] = value
      end
      g:output(
        "out",
        g:filter("f", { shader = weft.glsl(text), format = "rgba32f", bind = bind, specialize = NAMES })
      )
    end, header)
  end

  local function variant(run)
    return kit.named(run:stats().passes, "f").variant
  end

  local function unique()
    return ("%s float unique() { return %.6f + %d.0; }"):format(TEXT, require("weft.core").clock(), os.time())
  end

  it("offline, bakes exact values before the first frame, and finds an earlier variant again", function()
    local run <close> = weft.run(graph(unique()))
    run:step()
    kit.assert_pixel({ -3, 5, -4, 2 * string.unpack("f", string.pack("f", 0.1)) }, run:read "out", 0, 0)
    assert.same({ "specialized", 0, 1 }, { variant(run), run:stats().general_frames, run:stats().compiles })
    for _, gain in ipairs { 7, 0.1, 7 } do
      run:set("gain", gain)
      run:step()
    end
    run:set("free", 3)
    run:step()
    kit.assert_pixel({ -3, 5, -4, 21 }, run:read "out", 0, 0)
    assert.same({ 2, 2 }, { run:stats().compiles, run:stats().pipelines })
  end)

  it("paced, draws at once with the general shader, and swaps the variant in when it is ready", function()
    local told = {}
    local function on_compile(info)
      told[#told + 1] = info.specialized
    end
    local run <close> = weft.run(graph(unique(), nil, { on_compile = on_compile }), { refresh = 240 })
    local function settle(expected)
      for _ = 1, 5000 do
        run:step()
        assert.equal(expected, (select(4, run:read("out"):at(0, 0))))
        if variant(run) == "specialized" then
          return
        end
      end
      error "the variant never came"
    end
    run:set("gain", 1)
    run:step()
    assert.equal("general", variant(run))
    settle(2)
    for gain = 2, 30 do
      run:set("gain", gain)
      run:step()
      assert.same({ "general", 2 * gain }, { variant(run), (select(4, run:read("out"):at(0, 0))) })
    end
    settle(60)
    run:set("free", 3)
    run:step()
    assert.equal("specialized", variant(run))
    assert.same({ false, true, true }, told)
    assert.is_true(run:stats().general_frames >= 30 and run:stats().compiles <= 4)
  end)

  it("refuses what cannot be baked", function()
    assert.equal("bad-value", kit.problem(weft.plan, graph(TEXT, { gain = os.clock })).code)
    assert.equal("type-mismatch", kit.problem(weft.plan, graph(TEXT, { count = 0.5 })).code)
    assert.equal("type-mismatch", kit.problem(weft.plan, graph(TEXT, { turn = { 1, 2 } })).code)
    assert.equal("unknown-binding", kit.problem(weft.plan, graph(TEXT:gsub("big", "huge"), nil)).code)
  end)
end)

describe("a paced run", function()
  it("goes on with the old graph while a new one compiles, and keeps it if that fails", function()
    local stamp = ("float unique() { return %.6f; }"):format(require("weft.core").clock())
    local run <close> = weft.run(
      kit.graph(function(g, p)
        g:output(
          "out",
          g:filter("f", {
            shader = weft.glsl(stamp .. "vec4 shade(vec2 uv) { return vec4(VALUE); }"),
            defines = { VALUE = p.value },
          })
        )
      end, { params = { value = "1" } }),
      { refresh = 240 }
    )
    local function until_not(value)
      for frames = 0, 5000 do
        run:step()
        if run:read("out"):at(0, 0) ~= value then
          return frames
        end
      end
    end
    run:set("value", "2")
    assert.is_true(until_not(1) > 0)
    run:set("value", "oops")
    assert.equal("shader", kit.problem(until_not, 2).code)
    run:step()
    kit.assert_pixel({ 2 }, run:read "out", 0, 0)
  end)
end)

describe("ready SPIR-V", function()
  if kit.shell "command -v glslangValidator" ~= 0 then
    return pending "needs glslangValidator"
  end

  it("binds by name, and is refused if it is damaged or of another stage", function()
    local folder <close> = kit.folder()
    folder:write(
      "a.comp",
      [[#version 450
      layout(local_size_x = 4) in;
      layout(constant_id = 1) const uint base = 0;
      layout(set = 2, binding = 7) buffer Out { uint at[]; } numbers;
      layout(binding = 1) uniform Values { uint step; };
      void main() { numbers.at[gl_GlobalInvocationID.x] = base + step * gl_GlobalInvocationID.x; }]]
    )
    folder:write(
      "a.frag",
      "#version 450\nlayout(location = 3) in vec2 uv; layout(location = 0) out vec4 c; void main() { c = uv.xyxy; }"
    )
    assert.equal(0, (folder:shell "glslangValidator -V a.comp -o a.SPV && glslangValidator -V a.frag"))
    local function counting(path)
      return function(g)
        local numbers = g:buffer("numbers", { bytes = 16 })
        g:compute(
          "c",
          { shader = path, threads = 4, bind = { numbers = numbers, step = 3 }, constants = { base = 10 } }
        )
        g:output("out", numbers)
      end
    end
    assert.same({ 10, 13, 16, 19 }, kit.words(kit.result(counting(folder:file "a.SPV"))))
    kit.assert_pixel(
      { 1.5 / 8, 0.5 / 4 },
      kit.result(function(g)
        local color = g:image "color"
        g:render("r", { fragment = folder:file "frag.spv", color = color })
        g:output("out", color)
      end),
      1,
      0,
      1e-3
    )
    for path, code in pairs {
      [folder:file "frag.spv"] = "shader",
      [folder:file "none.spv"] = "missing-file",
      [folder:write("text.spv", "void main() {}")] = "bad-file",
      [folder:write("cut.spv", kit.read(folder:file "a.SPV"):sub(1, 400))] = "shader",
    } do
      assert.equal(code, code_of(counting(path)), path)
    end
  end)
end)

local SCRIPT = [==[
local weft = require "weft"
return weft.graph {
  size = { 64, 64 },
  params = { a = false, n = { default = 1, choices = { 1, 2, 3 } } },
  thermal = { serious = { scale = 0.5 } },
  build = function(g, p)
    g:output("color", g:filter("f", { shader = "f.glsl", bind = { a = p.a, n = p.n }, specialize = { "a", "n" } }))
  end,
}
]==]
local SHADER =
  "uniform bool a; uniform int n; vec4 shade(vec2 uv) { return vec4(a ? uv.x : uv.y, 1.0 / n, %s, 1); }"

describe("the commands", function()
  local folder

  before_each(function()
    folder = kit.folder()
    folder:write("graph.lua", SCRIPT)
    folder:write("f.glsl", SHADER:format "0")
  end)

  after_each(function()
    folder:__close()
  end)

  local function run(command)
    local status, output, errors = folder:shell('XDG_CACHE_HOME="$PWD/cache" weft ' .. command)
    assert.equal(0, status, errors)
    return output
  end

  local function compiles(flags)
    local stats = json.decode(run("run . --stats - " .. flags))
    return stats.compiles + stats.pipeline_compiles
  end

  it("precompile leaves a run nothing to compile, and a damaged cache is only slower", function()
    run "precompile ."
    assert.equal(0, compiles "--set a=true --set n=3 --thermal serious -o a.png")
    assert.equal(0, compiles "--paced --frames 5")
    folder:shell "for f in cache/weft/*; do printf XXXX | dd of=$f bs=1 seek=8 conv=notrunc; done"
    assert.equal(4, compiles "--set a=true --set n=3 --thermal serious -o b.png")
    assert.equal(kit.read(folder:file "a.png"), kit.read(folder:file "b.png"))
  end)

  local function edit_tuning(change)
    local file = json.decode(kit.read(folder:file "graph.tuning.json"))
    change(select(2, next(select(2, next(file.devices)))), file)
    folder:write("graph.tuning.json", json.encode(file))
  end

  local function width()
    run "run . -o a.exr"
    return (select(3, weft.pixels(folder:file "a.exr"):at(0, 0)))
  end

  it(
    "tune stores no shape that changes the output, and later runs use what is stored unless it is stale or foreign",
    function()
      folder:write("f.glsl", SHADER:format "gl_WorkGroupSize.x")
      assert.matches("32x8 [^\n]* changes the output", run "tune . --frames 1")
      assert.equal(16, width())
      edit_tuning(function(entry)
        entry.workgroup, entry.gpu_ms = { 4, 2, 1 }, 123
      end)
      assert.equal(4, width())
      assert.near(123 / 4, kit.named(json.decode(run "plan . --json --size 32x32").passes, "f").cost_ms, 1e-3)
      folder:write("f.glsl", SHADER:format "gl_WorkGroupSize.x + 0")
      assert.equal(16, width())
      folder:write("f.glsl", SHADER:format "gl_WorkGroupSize.x")
      edit_tuning(function(entry)
        entry.workgroup = { 1024, 1024, 1 }
      end)
      assert.equal(16, width())
      edit_tuning(function(entry, file)
        entry.workgroup, file.devices = { 4, 2, 1 }, { another = select(2, next(file.devices)) }
      end)
      assert.equal(16, width())
    end
  )

  it("a damaged tuning file is a warning, and tune does not write over it", function()
    folder:write("graph.tuning.json", '{ "format": 2, "devices": {} }')
    assert.matches("warning%[bad%-file%]", run "check .")
    assert.equal(1, (folder:shell "weft tune ."))
    assert.matches('"format": 2', kit.read(folder:file "graph.tuning.json"))
  end)
end)
