-- Function tables.
local kit = require "spec.kit"
local weft = require "weft"

describe("a function table", function()
  local folder

  before_each(function()
    folder = kit.folder()
    folder:write("hit.glsl", "struct Hit { float scale; };\nfloat twice(float x) { return 2.0 * x; }")
    folder:write(
      "a.glsl",
      '#include "hit.glsl"\n#define K 1.0\nconst float scale = 10.0, other = 0.0;\nuniform float shared_gain;\n'
        .. "float helper() { return K + other; }\nvec3 material(Hit h) { return vec3(helper(), scale * h.scale, shared_gain); }"
    )
    folder:write(
      "b.glsl",
      '\239\187\191#include "hit.glsl"\r\n#define K 2.0\r\nstruct Own { float x; };\r\nuniform float shared_gain, own = 7.0;\r\n'
        .. "float helper() { return Own(K).x; }\r\nvec3 material(const in Hit hit) { return vec3(helper(), twice(hit.scale), own); }"
    )
  end)

  after_each(function()
    folder:__close()
  end)

  local function materials(...)
    return { signature = "vec3 material(Hit hit)", folder:file "a.glsl", folder:file "b.glsl", ... }
  end

  local function filter(text, functions, more)
    return kit.graph(function(g)
      local options = more or {}
      options.shader, options.functions = folder:write("main.glsl", text), functions
      g:output("out", g:filter("f", options))
    end)
  end

  local function result(...)
    return kit.result(filter(...).build)
  end

  local CALLER = '#include "hit.glsl"\nfloat helper() { return 0.0; }\n'
    .. "vec4 shade(vec2 uv) { return vec4(material(weft_pixel.x - 1, Hit(3.0)), helper()); }"

  it("calls by index, keeps each entry's names to itself, and gives zero out of range", function()
    for _, blend in ipairs { "none", "add" } do
      local pixels = result(CALLER, { material = materials() }, { bind = { shared_gain = 5 }, blend = blend })
      for x, expected in pairs { [0] = { 0, 0, 0 }, { 1, 30, 5 }, { 2, 6, 7 }, { 0, 0, 0 } } do
        kit.assert_pixel(expected, pixels, x, 0)
      end
    end
  end)

  it("may be one of several, each with its own entries, and may write its parameters", function()
    local pixels = result(
      "#define N 2\nvec4 shade(vec2 uv) { float v[N], sum = 9.0; fill(weft_pixel.x, v, sum); return vec4(v[1], sum, one(0u), one(1)); }",
      {
        one = { signature = "float one(void)", weft.glsl "float one() { return 1.0; }" },
        fill = {
          signature = "void fill(out float list[N], inout float sum);",
          weft.glsl "void fill(out float[N] l, inout float s) { l = float[](0.0, 4.0 * one(0)); s += 1.0; }",
        },
      }
    )
    kit.assert_pixel({ 4, 10, 1, 0 }, pixels, 0, 0)
    kit.assert_pixel({ 0, 9 }, pixels, 1, 0)
  end)

  it("calls itself `depth` times at most", function()
    local sum = {
      signature = "int sum(int n)",
      depth = 3,
      weft.glsl "int sum(int n) { return n + sum(1, n - 1); }",
      weft.glsl "int sum(int n) { return n > 0 ? n + sum(0, n - 1) : 0; }",
    }
    local pixels = result("vec4 shade(vec2 uv) { return vec4(sum(0, 3), sum(0, 10), 0, 0); }", { sum = sum })
    kit.assert_pixel({ 3 + 2 + 1, 10 + 9 + 8 + 7 }, pixels, 0, 0)
  end)

  it("calls the right one of over a hundred entries", function()
    local number = { signature = "float number()" }
    for index = 1, 104 do
      number[index] = weft.glsl(("float number() { return %d.0; }"):format(index))
    end
    local text = "vec4 shade(vec2 uv) { return vec4(number(weft_pixel.x)); }"
    local run <close> = weft.run(filter(text, { number = number }), { size = { 105, 1 } })
    run:step()
    kit.assert_image(function(x)
      return x < 104 and x + 1 or 0
    end, run:read "out")
  end)

  it("serves both stages of a render pass", function()
    local pixels = kit.result(function(g)
      local color = g:image "color"
      g:render("r", {
        vertex = weft.glsl "void main() { gl_Position = vec4(size(0) * vec2(gl_VertexID % 2, gl_VertexID / 2) - 1.0, 0, 1); }",
        fragment = weft.glsl "out vec4 c; void main() { c = vec4(size(1)); }",
        functions = {
          size = {
            signature = "float size()",
            weft.glsl "float size() { return 4.0; }",
            weft.glsl "float size() { return 0.5; }",
          },
        },
        color = color,
        draws = { vertices = 3 },
      })
      g:output("out", color)
    end)
    kit.assert_pixel({ 0.5 }, pixels, 7, 0)
  end)

  it("lets an entry reuse any name of the shader's, and still use what depends on that", function()
    local text = [[
      #define K 3.0
      const int N = 2;
      struct Pair { float x[N]; float N2; };
      float main_x = 100.0;
      float total(Pair p) { return p.x[0] + p.x[1] + K; }
      vec4 shade(vec2 uv) { return vec4(pick(0), pick(1), pick(2), K + N); }]]
    local pick = {
      signature = "float pick()",
      weft.glsl "#define K 5.0\nconst float N = 10.0, x = 1.0; float pick() { return total(Pair(float[](N, x), 0.0)) + K; }",
      weft.glsl "struct Pair { int y; }; void main() {} float total() { return K; } float pick() { return Pair(4).y * total(); }",
      weft.glsl "#undef K\nfloat main_x = 7.0; float pick() { float K = 2.0; return vec2(main_x, K).x * K; }",
    }
    kit.assert_pixel({ 10 + 1 + 3 + 5, 4 * 3, 7 * 2, 3 + 2 }, result(text, { pick = pick }), 0, 0)
  end)

  it(
    "shares the shader's globals and its entries' uniforms, and starts each entry's globals after them",
    function()
      local text = [[
      float state = 2.0, table[] = float[](5.0, 6.0);
      uniform sampler2D map;
      vec4 shade(vec2 uv) { float a = next(0, map), b = next(1, map), c = next(0, map); return vec4(a, b, c, state); }]]
      local entries = {
        signature = "float next(sampler2D image)",
        weft.glsl [[
        const float START = 0.5;
        uniform float lift = START;
        float calls = state * 10.0;
        float next(sampler2D image) { state += lift; return ++calls; }]],
        weft.glsl "uniform float lift; float next(sampler2D image) { return table[1] * lift + textureSize(image, 0).x; }",
      }
      local pixels = kit.result(function(g)
        local bind = { map = g:image("map", { size = { 3, 1 }, clear = 0 }) }
        g:output(
          "out",
          g:filter("f", { shader = weft.glsl(text), functions = { next = entries }, bind = bind })
        )
      end)
      kit.assert_pixel({ 21, 6 * 0.5 + 3, 22, 3 }, pixels, 0, 0)
    end
  )

  it("lets an entry add an overload, unless a call of its own function could then go astray", function()
    local text = [[
      float square(float x) { return x * x; }
      float half_of(int x) { return -1.0; }
      vec4 shade(vec2 uv) { return vec4(pick(0), pick(1), pick(2), 0); }]]
    local pick = {
      signature = "float pick()",
      weft.glsl "vec2 square(vec2 v) { return vec2(square(v.x)); } float pick() { return square(vec2(3)).y; }",
      weft.glsl "float half_of(in float x) { return x / 2.0; } float pick() { return half_of(5); }",
      weft.glsl "float square(int n) { return 1.0 + square(float(n)); } float pick() { return square(4); }",
    }
    kit.assert_pixel({ 3 * 3, 5 / 2, 1 + 4 * 4 }, result(text, { pick = pick }), 0, 0)
  end)

  it("lets an entry have the name of a macro or of a built-in function, for itself alone", function()
    local pick = {
      signature = "float pick()",
      weft.glsl "const float K = 2.0, GAIN = 10.0; float pick() { return K * GAIN; }",
      weft.glsl "float round(float x) { return 7.0; } float pick() { return round(0.0) + round(vec2(0.9)).x; }",
      weft.glsl "float pick() { return round(K + 0.25) * GAIN; }",
    }
    local text = "#define K 3.0\nvec4 shade(vec2 uv) { return vec4(pick(0), pick(1), pick(2), round(1.75)); }"
    for _, version in ipairs { "", "#version 120\n", "#version 300 es\n" } do
      local pixels = result(version .. text, { pick = pick }, { defines = { GAIN = 100 } })
      kit.assert_pixel({ 2 * 10, 7 + 1, 3 * 100, 2 }, pixels, 0, 0)
    end
  end)

  it("lets an entry overload the table's own name", function()
    local curve = {
      signature = "vec2 curve(vec2 v)",
      depth = 1,
      weft.glsl "float curve(float x) { return x * x; } vec2 curve(const vec2 v) { return vec2(curve(v.x), 1); }",
      weft.glsl "vec2 curve(vec2 v) { return v + 1.0; } float curve(float x) { return curve(vec2(x)).x; }",
      weft.glsl "vec2 curve(vec2 v, float k) { return k * curve(0, v); } vec2 curve(vec2 v) { return curve(v, 2.0); }",
    }
    local text = "vec4 shade(vec2 uv) { return vec4(curve(weft_pixel.x, vec2(3)), 0, 0); }"
    local pixels = result(text, { curve = curve })
    for x, expected in pairs { [0] = { 3 * 3, 1 }, { 3 + 1, 3 + 1 }, { 2 * 3 * 3, 2 } } do
      kit.assert_pixel(expected, pixels, x, 0)
    end
    curve.depth = nil
    assert.equal("shader", weft.check(filter(text, { curve = curve }))[1].code)
    curve[3] = nil
    kit.assert_pixel({ 3 * 3, 1 }, result(text, { curve = curve }), 0, 0)
  end)

  it("works whatever precision the shader and each entry ask for", function()
    local body = "float mixed(int n, out vec2 v, bool b, sampler2D s) "
      .. "{ v = vec2(n) + texture(s, vec2(0)).xy; return float(b); }"
    local mixed = {
      signature = "mediump float mixed(int n, out vec2 v, bool b, sampler2D s)",
      weft.glsl(body),
      weft.glsl("precision highp float; precision lowp int;" .. body),
    }
    local text = [[
      precision mediump float; precision mediump int; precision lowp sampler2D;
      uniform sampler2D map;
      vec4 shade(vec2 uv) { vec2 a, b; float sum = mixed(0, 2, a, true, map) + mixed(1, 3, b, true, map); return vec4(a.x, b.x, sum, 0); }]]
    for _, version in ipairs { "", "#version 100\n", "#pragma webgl\n" } do
      local pixels = kit.result(function(g)
        local options = { shader = weft.glsl(version .. text), functions = { mixed = mixed } }
        options.bind = { map = g:image("map", { clear = 0 }) }
        g:output("out", g:filter("f", options))
      end)
      kit.assert_pixel({ 2, 3, 1 + 1 }, pixels, 0, 0)
    end
  end)

  it("warns of a second default for one uniform, unless it is bound", function()
    local function gains(second)
      return {
        gain = {
          signature = "float gain()",
          folder:write("1.glsl", "uniform float k = 1.0; float gain() { return k; }"),
          folder:write("2.glsl", ("\nuniform float k = %s; float gain() { return k; }"):format(second)),
        },
      }
    end
    local text = "vec4 shade(vec2 uv) { return vec4(gain(1)); }"
    local problem = weft.check(filter(text, gains "2.0"))[1]
    assert.same({ "shader", folder:file "2.glsl", 2 }, { problem.code, problem.file, problem.line })
    assert.equal("warning", problem.severity)
    kit.assert_pixel({ 1 }, result(text, gains "2.0"), 0, 0)
    kit.assert_pixel({ 5 }, result(text, gains "2.0", { bind = { k = 5 } }), 0, 0)
    assert.same({}, weft.check(filter(text, gains "2.0", { bind = { k = 5 } })))
    assert.same({}, weft.check(filter(text, gains "1")))
    assert.equal("warning", weft.check(filter("const float TWO = 2.0;" .. text, gains "TWO"))[1].severity)
  end)

  it("blames the entry that leaves a brace open", function()
    local open = folder:write("open.glsl", "\nfloat one() { return 1.0;")
    local one = { signature = "float one()", open, weft.glsl "float one() { return 2.0; }" }
    local problem = weft.check(filter("vec4 shade(vec2 uv) { return vec4(one(0)); }", { one = one }))[1]
    assert.same({ "shader", open, 2 }, { problem.code, problem.file, problem.line })
  end)

  it("refuses a function with no body, and tables that call each other in a circle", function()
    local path = folder:write("c.glsl", "\nfloat absent();\nfloat one() { return absent(); }")
    local text =
      "float unused(); float idle() { return unused(); } vec4 shade(vec2 uv) { return vec4(one(0)); }"
    local problem = weft.check(filter(text, { one = { signature = "float one()", path } }))[1]
    assert.same({ "shader", path, 2 }, { problem.code, problem.file, problem.line })
    assert.matches('"absent"', problem.message)
    problem = weft.check(filter(text, {
      one = { signature = "float one()", weft.glsl "float one() { return two(0); }" },
      two = { signature = "float two()", weft.glsl "float two() { return one(0); }" },
    }))[1]
    assert.matches('"one" ends up calling itself', problem.message)
  end)

  it("shows a mistake at the entry's own line", function()
    for text, line in pairs {
      ["\n\nvec4 material(Hit hit) { return vec4(0); }"] = 3,
      ["\nvec3 material(out Hit hit) { return vec3(0); }"] = 2,
      ["vec3 materiel(Hit hit) { return vec3(0); }"] = 1,
      ["/* a\ncomment */\nvec3 material(Hit hit) {\n  return oops;\n}"] = 4,
      ["vec3 material(Hit hit) {\n  return material(0, hit);\n}"] = 2,
    } do
      local path = folder:write("c.glsl", text)
      local problem =
        weft.check(filter(CALLER, { material = materials(path) }, { bind = { shared_gain = 1 } }))[1]
      assert.same({ "shader", path, line }, { problem.code, problem.file, problem.line })
    end
    assert.equal("missing-file", weft.check(filter(CALLER, { material = materials "none.glsl" }))[1].code)
    assert.equal(
      "bad-value",
      weft.check(filter(CALLER, { material = { signature = "vec3 other()" } }))[1].code
    )
  end)

  it("reads a library once, however many shaders and entries include it", function()
    local open, reads = io.open, 0
    finally(function()
      rawset(io, "open", open)
    end)
    rawset(io, "open", function(path, ...)
      reads = reads + (path:find "hit%.glsl$" and 1 or 0)
      return open(path, ...)
    end)
    weft.plan(kit.graph(function(g)
      for index = 1, 3 do
        local shader = folder:write(index .. ".glsl", CALLER)
        g:output(
          "out" .. index,
          g:filter(
            "f" .. index,
            { shader = shader, functions = { material = materials() }, bind = { shared_gain = 1 } }
          )
        )
      end
    end))
    assert.equal(1, reads)
  end)
end)

describe("sorting calls", function()
  it("deals every call out once, in order, and so cuts divergence", function()
    local words = kit.words(kit.result(function(g)
      local calls = g:buffer("calls", { bytes = 16 * 256 })
      local shader = weft.glsl [[
        layout(local_size_x = 256) in;
        #include "weft/sort.glsl"
        #include "weft/divergence.glsl"
        writeonly buffer Calls { uvec4 at[]; } calls;
        void main() {
          uint own = gl_LocalInvocationIndex % 4u;
          uvec2 taken = sort_calls(own);
          calls.at[taken.y] = uvec4(taken.x, gl_LocalInvocationIndex / 64u, divergence(own), divergence(taken.x));
        }
      ]]
      g:compute("sort", { shader = shader, threads = 256, bind = { calls = calls } })
      g:output("out", calls)
    end))
    for call = 0, 255 do
      assert.same({ call % 4, call % 4, 4, 1 }, { table.unpack(words, 4 * call + 1, 4 * call + 4) })
    end
  end)
end)
