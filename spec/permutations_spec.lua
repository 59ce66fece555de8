-- One `bind` for every permutation of a shader.
local kit = require "spec.kit"
local weft = require "weft"

local SHADE = "\nvec4 shade(vec2 uv) { return vec4(1); }"

-- In `bind`, "image" and "buffer" stand for a resource.
local function resolved(value, resources)
  if type(value) ~= "table" then
    return resources[value] or value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = resolved(item, resources)
  end
  return copy
end

local function errors_of(text, bind, options)
  local codes = {}
  local graph = kit.graph(function(g)
    local resources = {
      image = g:filter("made", { shader = kit.solid }),
      buffer = g:buffer("data", { bytes = 64, clear = 0 }),
    }
    local all = { shader = weft.glsl(text .. SHADE), bind = resolved(bind, resources) }
    for key, value in pairs(options or {}) do
      all[key] = value
    end
    g:output("out", g:filter("f", all))
  end)
  for _, problem in ipairs(weft.check(graph)) do
    codes[#codes + 1] = problem.severity == "error" and problem.code or nil
  end
  return table.concat(codes, " ")
end

local function off(text)
  return "#ifdef ON\n" .. text .. "\n#endif\n"
end

local LIGHT = "struct Light { vec3 color;\n" .. off "float range;" .. "};\n"
local PARAM = "#define PARAM(name) uniform float name;\n"

describe("a name that only another permutation declares", function()
  for name, case in pairs {
    ["a value"] = { off "uniform highp float a = 1.0, k[2], z;", { k = { 1, 2 }, z = 1 } },
    ["in #else"] = { "#ifndef ON\n#else\nuniform float k;\n#endif", { k = 1 } },
    ["in nested conditions"] = {
      "#if 1\n#if Q == 1\n#elif Q > 2\n" .. off "uniform int k;" .. "#endif\n#endif",
      { k = 1 },
    },
    ["a sampler and an image"] = {
      off "uniform sampler2D s; layout(r32f) uniform image2D i;",
      { s = "image", i = "image" },
    },
    ["an array"] = { off "uniform sampler2D s[2], any[];", { s = { "image", "image" }, any = { "image" } } },
    ["a buffer, by either name"] = {
      off "buffer A { int x; } a; buffer B { int y; } b;",
      { A = "buffer", b = "buffer" },
    },
    ["a uniform block, or its members"] = {
      off "uniform A { int x; }; uniform B { int y; };",
      { A = "buffer", y = 1 },
    },
    ["a member of a live block"] = { "uniform A { float x;\n" .. off "float y;" .. "};", { x = 1, y = 2 } },
    ["a member of a live struct"] = {
      LIGHT .. "uniform Light all[1];",
      { all = { { color = { 1, 1, 1 }, range = 1 } } },
    },
    ["a struct"] = { LIGHT .. off "uniform Light sun;", { sun = { color = { 1, 1, 1 }, range = 1 } } },
    ["a constant in its place"] = {
      "#ifdef ON\nuniform float k;\n#else\nconst float k = 1.0;\n#endif",
      { k = 1 },
    },
    ["a macro in its place"] = { PARAM .. "#ifndef ON\n#define k 1.0\n#else\nPARAM(k)\n#endif", { k = 1 } },
    ["by a macro"] = { PARAM .. off "PARAM(j) PARAM(k)", { j = 1, k = 1 } },
    ["by a macro's other definition"] = {
      "#ifdef ON\n" .. PARAM .. "#else\n#define PARAM(n)\n#endif\nPARAM(k)",
      { k = 1 },
    },
    ["by pasting"] = {
      "#define MAP(n) uniform sampler2D n##_map;\n" .. off "MAP(rough)",
      { rough_map = "image" },
    },
    ["with a qualifier that is a macro"] = {
      "#ifdef ON\n#define U uniform\n#else\n#define U\n#endif\nU float k;",
      { k = 1 },
    },
    ["after branches that open one brace"] = {
      "#ifdef ON\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n}\n" .. off "uniform float k;",
      { k = 1 },
    },
    ["after prose"] = { "#if 0\nIt's not (yet) done\n#endif\n" .. off "uniform float k;", { k = 1 } },
    ["past an array's end"] = {
      "#ifdef ON\n#define N 2\n#else\n#define N 1\n#endif\nuniform sampler2D s[N];",
      { s = { "image", "image" } },
    },
    ["past an end that defines give"] = {
      "uniform sampler2D s[N];",
      { s = { "image", "image" } },
      { defines = { N = 1 } },
    },
    ["in constants"] = { off "layout(constant_id = 0) const int k = 1;", {}, { constants = { k = 2 } } },
    ["in specialize"] = {
      "uniform int j;\n" .. off "uniform int k; layout(constant_id = 0) const int c = 1;",
      { j = 1, k = 2 },
      { specialize = { "j", "k" }, constants = { c = 2 } },
    },
    ["in WebGL"] = { "#version 100\nprecision highp float;\n" .. off "uniform float k;", { k = 1 } },
  } do
    it("may stay bound: " .. name, function()
      assert.equal("", errors_of(table.unpack(case)))
    end)
  end

  it("may be in an include, reached or not", function()
    local folder <close> = kit.folder()
    local skipped = folder:write("skipped.glsl", "uniform float j;")
    local reached = folder:write("reached.glsl", "#pragma once\r\n#if ON\r\nuniform float k;\r\n#endif\r\n")
    local text = off(('#include "%s"\n#include "absent.glsl"'):format(skipped))
      .. ('#include "%s"'):format(reached)
    assert.equal("", errors_of(text, { j = 1, k = 1 }))
  end)

  it("may be in a function table, called or not", function()
    local entry =
      weft.glsl("uniform float j = 1.0;\n" .. off "uniform float k;" .. "float pick() { return j; }")
    local options, call =
      { functions = { pick = { signature = "float pick()", entry } } }, "float f() { return pick(0); }"
    assert.equal("", errors_of(call, { j = 1, k = 1 }, options))
    assert.equal("", errors_of(off(call), { j = 1, k = 1 }, options))
    assert.equal("unknown-binding", errors_of(call, { kk = 1 }, options))
  end)

  it("may be a streamed texture's, or a draw's, or a vertex input", function()
    local pixels = kit.result(function(g)
      local color, corners = g:image "color", g:buffer("corners", { bytes = 64, clear = 0 })
      local land = g:texture("land", { file = "data/release-0.1.0/packs/texture.pack", budget = 500000 })
      g:render("r", {
        vertex = weft.glsl(off "in vec2 wobble; uniform float gain;" .. [[
          void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); }
        ]]),
        fragment = weft.glsl('#include "weft/streamed.glsl"\n' .. off "STREAMED(land)" .. [[
          uniform float value; out vec4 color; void main() { color = vec4(value); }
        ]]),
        bind = { wobble = corners, land = land },
        color = color,
        blend = "add",
        draws = { { vertices = 3, bind = { value = 1, gain = 5 } }, { vertices = 3, bind = { value = 2 } } },
      })
      g:output("out", color)
    end)
    kit.assert_pixel({ 3 }, pixels, 1, 1)
  end)
end)

describe("a name that no permutation declares", function()
  local DEAD = off "uniform float other;"
  for name, case in pairs {
    ["a typo"] = { off "uniform float gain;", { gian = 1 } },
    ["in a comment"] = { off "// uniform float k;\n/* uniform float k; */", { k = 1 } },
    ["a live local"] = { DEAD .. "void f() { float k = 1.0; }", { k = 1 } },
    ["a skipped local, parameter, global or function"] = {
      off "float k; void k(in float k) { float k; }",
      { k = 1 },
    },
    ["a macro, or its parameter"] = { PARAM .. off "#define name 1", { name = 1 } },
    ["a member of a buffer"] = { off "buffer B { float k; };", { k = 1 } },
    ["a member by itself"] = { LIGHT, { range = 1 } },
    ["a misspelt member"] = { LIGHT .. off "uniform Light sun;", { sun = { rnage = 1 } } },
    ["a live struct as a number"] = { LIGHT .. "uniform Light sun;", { sun = 1 } },
    ["an input of a fragment"] = { off "in float k;", { k = 1 } },
    ["past the end in every branch"] = {
      DEAD .. "#define N 1\nuniform sampler2D s[N];",
      { s = { "image", "image" } },
    },
    ["in constants"] = { off "const int k = 1;", {}, { constants = { k = 2 } } },
    ["in specialize"] = { DEAD, {}, { specialize = { "k" } } },
  } do
    it("is still unknown: " .. name, function()
      assert.equal("unknown-binding", errors_of(table.unpack(case)))
    end)
  end
end)

describe("in HLSL, a bound name", function()
  local SOURCE = weft.hlsl [=[
    #define MAP(name) Texture2D name##_map;
    struct Light { float3 color;
    #ifdef ON
      float range;
    #endif
    };
    #ifdef ON
    MAP(rough)
    [[vk::binding(3)]] Texture2D<float4> mask : register(t3);
    StructuredBuffer<Light> lights;
    cbuffer Extra : register(b1) { float bias; }
    #endif
    Light sun;
    static float hidden = 1;
    float4 shade(float2 uv) { float local = hidden; return float4(sun.color, local); }
  ]=]

  local function errors_with(name, value)
    return errors_of("", { sun = { color = { 1, 1, 1 } }, [name] = value }, { shader = SOURCE })
  end

  it("may be one of another permutation", function()
    for name, value in pairs {
      rough_map = "image",
      mask = "image",
      lights = "buffer",
      Extra = "buffer",
      bias = 1,
    } do
      assert.equal("", errors_with(name, value), name)
    end
    assert.equal("", errors_with("sun", { color = { 1, 1, 1 }, range = 2 }))
  end)

  it("is unknown if none declares it", function()
    for _, name in ipairs { "maks", "local", "hidden", "range", "shade", "uv" } do
      assert.equal("unknown-binding", errors_with(name, 1), name)
    end
  end)
end)

describe("a bind of another permutation", function()
  local SHADER = weft.glsl [[
    #ifdef ON
    uniform sampler2D mask; uniform float gain, wave;
    vec4 shade(vec2 uv) { return texture(mask, uv) * gain + wave; }
    #else
    vec4 shade(vec2 uv) { return vec4(1); }
    #endif
  ]]
  local calls

  local graph = kit.graph(function(g, p)
    local function wave(frame)
      calls = calls + 1
      return p.on and frame.index or nil
    end
    local bind = { mask = g:filter("mask", { shader = kit.solid }), gain = p.gain, wave = wave }
    g:output("out", g:filter("f", { shader = SHADER, defines = { ON = p.on }, bind = bind }))
  end, { params = { on = false, gain = 2 } })

  it("lets its resource's producer be culled, with no warning", function()
    assert.same({}, weft.check(graph))
    assert.is_table((kit.named(weft.plan(graph, { serial = true }).culled, "mask")))
    assert.is_table((kit.named(weft.plan(graph, { serial = true, params = { on = true } }).passes, "mask")))
  end)

  it("has its function called only while it is live, and its number moved with no new graph", function()
    calls = 0
    local run <close> = weft.run(graph)
    run:step()
    local declared = kit.graphs_declared(function()
      run:set("gain", 3)
      run:step()
    end)
    assert.same({ 0, 0, 1 }, { calls, declared, (run:read("out"):at(0, 0)) })
    run:set("on", true)
    run:step()
    assert.same({ 1, 3 + 2 }, { calls, (run:read("out"):at(0, 0)) })
  end)

  it("leaves a function that a live name shares to be called", function()
    local pixels = kit.result(function(g)
      local function seven()
        return 7
      end
      local plain = g:filter("f", { shader = SHADER, bind = { wave = seven } })
      g:output("out", g:filter("add", { shader = kit.add, bind = { source = plain, amount = seven } }))
    end)
    kit.assert_pixel({ 8 }, pixels, 0, 0)
  end)
end)
