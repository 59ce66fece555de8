-- HLSL, by whichever compiler this machine has. spec/hlsl_tools_spec.lua is about the outside ones.
local kit = require "spec.kit"
local sources = require "weft.base.sources"
local weft = require "weft"

local function filtered(options, frames)
  return kit.result(function(g)
    options.format = options.format or "rgba32f"
    g:output("out", g:filter("pass", options))
  end, frames)
end

-- The words that a compute shader leaves in `result`.
local function computed(options)
  return kit.words(kit.result(function(g)
    local result = g:buffer("result", { bytes = 16 })
    options.bind = options.bind or {}
    options.bind.result = result
    options.threads = not options.groups and 4 or nil
    g:compute("pass", options)
    g:output("out", result)
  end))
end

local function problem_of(options, kind)
  return weft.check(kit.graph(function(g)
    local made = g[kind or "filter"](g, "pass", options)
    g:output("out", made or g:filter("other", { shader = kit.solid }))
  end))[1]
end

local function place_of(problem)
  return { problem.code, problem.file:match "[^/]*$", problem.line }
end

describe("a compute shader in HLSL", function()
  local kernels = weft.hlsl [[
    RWStructuredBuffer<uint> result;
    cbuffer Settings : register(b0) { uint base; };
    [numthreads(2, 1, 1)] void Twice(uint3 id : SV_DispatchThreadID) { result[id.x] = base + 2 * id.x; }
    [numthreads(2, 1, 1)] void Times(uint3 id : SV_DispatchThreadID) { result[id.x] = base + FACTOR * id.x; }
  ]]

  it("runs its entry, with defines, and counts groups by its numthreads", function()
    local common = { FACTOR = 5 }
    assert.same(
      { 1, 3, 5, 7 },
      computed { shader = { kernels, entry = "Twice" }, defines = common, bind = { base = 1 } }
    )
    assert.same(
      { 1, 6, 0, 0 },
      computed { shader = { kernels, entry = "Times" }, defines = common, bind = { base = 1 }, groups = 1 }
    )
  end)

  it("needs no entry if it has one kernel, and has the built-in uniforms", function()
    local shader = weft.hlsl [[
      RWStructuredBuffer<uint> result;
      [numthreads(8, 1, 1)] void CSMain(uint3 id : SV_DispatchThreadID) {
        if (id.x < weft_threads.x) result[id.x] = 10 * weft_size.x + weft_frame + id.x;
      }
    ]]
    assert.same({ 40, 41, 42, 43 }, computed { shader = shader })
  end)

  it("writes an image of any format, and may leave a bound resource unused", function()
    local pixels = kit.result(function(g)
      local target = g:image("target", { format = "rgba16f" })
      g:compute("pass", {
        bind = { target = target, unused = g:filter("solid", { shader = kit.solid }), idle = 1 },
        shader = weft.hlsl [[
          RWTexture2D<float4> target : register(u0);
          Texture2D unused : register(t0);
          cbuffer Idle : register(b0) { float idle; };
          [numthreads(8, 8, 1)] void main(uint2 id : SV_DispatchThreadID) { target[id] = float4(id, 0, 1); }
        ]],
      })
      g:output("out", target)
    end)
    kit.assert_image(function(x, y)
      return x, y, 0, 1
    end, pixels)
  end)

  it("is refused with no numthreads, a missing entry, or several to choose from", function()
    for _, shader in ipairs { weft.hlsl "void main() {}", { kernels, entry = "Thrice" }, kernels } do
      assert.equal(
        "shader",
        problem_of({ shader = shader, defines = { FACTOR = 1 }, threads = 1 }, "compute").code
      )
    end
  end)
end)

describe("a filter in HLSL", function()
  it("knows its uv, its pixel, its size and its frame", function()
    local shader =
      weft.hlsl "float4 shade(float2 uv) { return float4(uv * weft_size - weft_pixel, weft_pixel.x, weft_frame); }"
    kit.assert_image(function(x)
      return 0.5, 0.5, x, 2
    end, filtered({ shader = shader }, 3), 1e-6)
  end)

  it("samples level 0, between filters of GLSL", function()
    local pixels = kit.result(function(g)
      local ramp =
        g:filter("ramp", { shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(weft_pixel, 0, 1); }" })
      local moved = g:filter("moved", {
        bind = { source = ramp, point_clamp = weft.sampler { filter = "nearest" } },
        shader = weft.hlsl [[
          Texture2D source;
          SamplerState point_clamp;
          float4 shade(float2 uv) { return source.Sample(point_clamp, uv + float2(1.25 / weft_size.x, 0)); }
        ]],
      })
      g:output("out", g:filter("more", { shader = kit.add, bind = { source = moved } }))
    end)
    kit.assert_image(function(x, y)
      return math.min(x + 1, 7) + 1, y + 1
    end, pixels)
  end)

  it("reads structured buffers and a cbuffer", function()
    local pixels = kit.result(function(g)
      local levels = g:buffer("levels", { data = string.pack("ffff", 1, 2, 3, 4) })
      g:output(
        "out",
        g:filter("pass", {
          bind = { levels = levels, again = levels, gain = 10 },
          shader = weft.hlsl [[
          StructuredBuffer<float> levels, again;
          cbuffer Settings { float gain; };
          float4 shade(float2 uv) { return gain * levels[weft_pixel.y] + again[0] + weft_time; }
        ]],
        })
      )
    end)
    kit.assert_pixel({ 31 }, pixels, 0, 2)
  end)

  kit.needing "runtimeDescriptorArray"("indexes a list of any length #modern", function()
    local shader = weft.hlsl [[
      Texture2D maps[];
      float4 shade(float2 uv) { return maps[NonUniformResourceIndex(weft_pixel.x)][int2(0, 0)] + maps[1][int2(0, 0)]; }
    ]]
    local pixels = kit.result(function(g)
      local maps = {}
      for index = 1, 8 do
        maps[index] = g:filter("map" .. index, { shader = kit.solid, bind = { value = { index, 0, 0, 0 } } })
      end
      g:output("out", g:filter("pass", { shader = shader, bind = { maps = maps } }))
    end)
    kit.assert_image(function(x)
      return x + 1 + 2
    end, pixels)
  end)

  it("warns of a typed buffer whose members HLSL packs closer", function()
    local text =
      "struct Body { %s };\nStructuredBuffer<Body> bodies; float4 shade(float2 uv) { return bodies[0].mass; }"
    local function problem_with(members)
      return weft.check(kit.graph(function(g)
        local data = { { mass = 1, at = { 2, 3, 4 } } }
        local bodies = g:buffer("bodies", { struct = members:gsub("float3", "vec3"), data = data })
        g:output(
          "out",
          g:filter("pass", { shader = weft.hlsl(text:format(members)), bind = { bodies = bodies } })
        )
      end))[1]
    end
    assert.is_nil(problem_with "float3 at; float mass;")
    assert.equal("type-mismatch", problem_with("float mass; float3 at;").code)
  end)

  it("fuses with the filter that reads it", function()
    local pixels = kit.result(function(g)
      local shader = weft.hlsl "float gain; float4 shade(float2 uv) { return gain * weft_pixel.x; }"
      local ramp = g:filter("ramp", { shader = shader, bind = { gain = 2 } })
      g:output("out", g:filter("more", { shader = kit.add, bind = { source = ramp, amount = 3 } }))
    end)
    kit.assert_pixel({ 13 }, pixels, 5, 1)
  end)

  it("writes integers, and blends as raster with derivatives", function()
    local whole = weft.hlsl "uint4 Count(float2 uv) { return 16777217 + weft_pixel.x; }"
    kit.assert_pixel({ 16777220 }, filtered { shader = { whole, entry = "Count" }, format = "r32ui" }, 3, 0)
    local pixels = kit.result(function(g)
      local image = g:filter("solid", { shader = kit.solid })
      local slope = weft.hlsl "float4 shade(float2 uv) { return float4(ddx(uv.x), weft_pixel.y, 0, 0); }"
      g:output("out", g:filter("slope", { shader = slope, to = image, blend = "add" }))
    end)
    kit.assert_pixel({ 1.125, 3, 1 }, pixels, 4, 2, 1e-3)
  end)

  it("has no derivatives and no discard as compute", function()
    local line = kit.here() + 3
    local shader = weft.hlsl [[
      float4 shade(float2 uv) {
        return ddx(uv.x);
      }
    ]]
    assert.same({ "shader", "hlsl_spec.lua", line }, place_of(problem_of { shader = shader }))
    shader = weft.hlsl "float4 shade(float2 uv) { clip(uv.x - 0.5); return 1; }"
    assert.same({ "shader", "hlsl_spec.lua", kit.here() - 1 }, place_of(problem_of { shader = shader }))
  end)
end)

describe("a loose global of HLSL", function()
  local shader = weft.hlsl [[
    float gain < string label = "Gain"; > = 2, lift = 0.5;
    uniform float2 tint : register(c4) = { 3, 4 };
    const int COUNT = 2;
    float weights[] = { 0.25, 0.75 };
    static float fixed = 1;
    float4 shade(float2 uv) {
      float sum = 0;
      for (int i = 0; i < COUNT; i++) sum += weights[i];
      return float4(gain * tint, lift * fixed, sum);
    }
  ]]

  it("keeps its initializer unless it is bound", function()
    kit.assert_pixel({ 6, 8, 0.5, 1 }, filtered { shader = shader }, 0, 0)
    local bind = { gain = 3, weights = { 1, 2 }, COUNT = 1 }
    kit.assert_pixel({ 9, 12, 0.5, 1 }, filtered { shader = shader, bind = bind }, 0, 0)
  end)

  it("can be specialized", function()
    local options =
      { shader = shader, bind = { tint = { 1, 0.1 }, COUNT = 1 }, specialize = { "tint", "COUNT" } }
    kit.assert_pixel({ 2, 0.2, 0.5, 0.25 }, filtered(options), 0, 0, 1e-7)
  end)

  it("is unbound, never zero, where Weft cannot see its initializer", function()
    local hidden = weft.hlsl [[
      #define PARAMETER(name, value) float name = value;
      PARAMETER(gain, 2)
      float4 shade(float2 uv) { return gain; }
    ]]
    assert.equal("unbound", problem_of({ shader = hidden }).code)
  end)

  it("is not mistaken for a local in an included body, or after a macro's brace", function()
    local folder <close> = kit.folder()
    folder:write("body.hlsli", "float half_way = uv.x; float twice = 2 * half_way;\n")
    local path = folder:write(
      "a.hlsl",
      [[
        #define BEGIN(name) float name(float x) {
        #define END }
        BEGIN(more) float one = 1; float sum = x + one; return sum; END
        float late = 10;
        float4 shade(float2 uv) {
          #include "body.hlsli"
          return more(twice) + late;
        }
      ]]
    )
    kit.assert_pixel({ 11.125 }, filtered { shader = path }, 0, 0)
  end)
end)

describe("a render pass in HLSL", function()
  local both = weft.hlsl [[
    float3 tint = float3(1, 0.5, 0.25);
    float lift;
    struct Input { float2 corner : POSITION; float shade : COLOR0; };
    struct Varying { float4 position : SV_Position; float shade : COLOR0; };
    Varying VS(Input input) {
      Varying output;
      output.position = float4(input.corner, 0, 1);
      output.shade = input.shade + lift;
      return output;
    }
    float4 PS(Varying input) : SV_Target { return float4(tint * input.shade, weft_size.x); }
  ]]

  it("binds vertex inputs by their names, and gives each draw its own value or the default", function()
    local pixels = kit.result(function(g)
      local color = g:image "color"
      g:render("pass", {
        vertex = { both, entry = "VS" },
        fragment = { both, entry = "PS" },
        color = color,
        blend = "add",
        bind = {
          corner = g:buffer("corner", { data = string.pack("ffffff", -1, -1, 3, -1, -1, 3) }),
          shade = g:buffer("shade", { data = string.pack("fff", 1, 1, 1) }),
          lift = 1,
        },
        draws = { { vertices = 3 }, { vertices = 3, bind = { tint = { 0, 0, 1 } } } },
      })
      g:output("out", color)
    end)
    kit.assert_pixel({ 2, 1, 2.5, 16 }, pixels, 2, 2, 1e-2)
  end)

  it("matches varyings by their semantics, in any order, and has each stage's own globals", function()
    local vertex = weft.hlsl [[
      float first;
      struct Out { float a : TEXCOORD; float b : texcoord1; float4 at : SV_Position; };
      Out main(uint id : SV_VertexID, float level : BLENDWEIGHT, out float c : FOG) {
        Out result = { first, 2 + level, float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1) };
        c = 3;
        return result;
      }
    ]]
    local fragment = [[
      float2 second;
      float4 main(float z : FOG0, float y : %s, float x : TEXCOORD0) : SV_Target { return float4(x, y, z, second.y); }
    ]]
    local function build(semantic)
      return function(g)
        local color = g:image "color"
        g:render("pass", {
          vertex = vertex,
          fragment = weft.hlsl(fragment:format(semantic)),
          color = color,
          bind = { first = 1, second = { 0, 4 }, BLENDWEIGHT0 = g:buffer("zeros", { data = ("\0"):rep(12) }) },
          draws = { vertices = 3 },
        })
        g:output("out", color)
      end
    end
    kit.assert_pixel({ 1, 2, 3, 4 }, kit.result(build "TEXCOORD1"), 2, 2, 1e-2)
    assert.equal("shader", weft.check(kit.graph(build "NORMAL"))[1].code)
  end)

  it("draws points one pixel wide, and has Direct3D's w", function()
    local pixels = kit.result(function(g)
      local color = g:image "color"
      g:render("pass", {
        vertex = weft.hlsl "float4 main() : SV_Position { return 2 * float4(-0.125, 0.25, 0, 1); }",
        fragment = weft.hlsl "float4 main(float4 at : SV_Position) : SV_Target { return at.w; }",
        color = color,
        topology = "points",
        draws = { vertices = 1 },
      })
      g:output("out", color)
    end)
    kit.assert_image(function(x, y)
      return x == 3 and y == 1 and 2 or 0
    end, pixels, 1e-2)
  end)

  it("gives a lone pixel shader the full screen's uv", function()
    local pixels = kit.result(function(g)
      local color = g:image("color", { format = "rgba32f" })
      local fragment = weft.hlsl [[
        float4 main(float4 at : SV_Position, float2 Tex : TEXCOORD0) : SV_Target { return float4(Tex, at.xy); }
      ]]
      g:render("pass", { fragment = fragment, color = color })
      g:output("out", color)
    end)
    kit.assert_image(function(x, y)
      return (x + 0.5) / 8, (y + 0.5) / 4, x + 0.5, y + 0.5
    end, pixels, 1e-5)
  end)

  it("draws a mesh by its semantics, as GLSL does", function()
    local function drawn(vertex, fragment)
      return kit.result(function(g)
        local color = g:image "color"
        local draws =
          { mesh = g:mesh("ball", { shape = "sphere" }), transform = weft.math.translate { 0.25, 0, 0.5 } }
        g:render(
          "pass",
          { vertex = vertex, fragment = fragment, color = color, draws = draws, cull = "back" }
        )
        g:output("out", color)
      end, 1, { size = { 16, 16 } })
    end
    local expected = drawn(
      weft.glsl [[
        out vec3 normal;
        void main() { normal = weft_normal; gl_Position = weft_model * vec4(0.4 * weft_position, 1); }
      ]],
      weft.glsl "in vec3 normal; out vec4 color; void main() { color = vec4(normal, 1); }"
    )
    local shader = weft.hlsl [[
      struct Varying { float4 position : SV_Position; float3 normal : NORMAL; };
      Varying VS(float3 p : POSITION, float3 n : NORMAL0) {
        Varying output = { mul(weft_model, float4(0.4 * p, 1)), n };
        return output;
      }
      float4 PS(Varying input) : SV_Target { return float4(input.normal, 1); }
    ]]
    assert.equal(1, select(4, expected:at(10, 8)))
    kit.assert_image(function(x, y)
      return expected:at(x, y)
    end, drawn({ shader, entry = "VS" }, { shader, entry = "PS" }), 2e-3)
  end)
end)

describe("HLSL's files", function()
  local function utf16(text)
    return "\255\254" .. text:gsub(".", "%0\0")
  end

  it("may be written as on Windows", function()
    local folder <close> = kit.folder()
    folder:write("Common/Math.hlsli", "\239\187\191#pragma once\r\nfloat one() { return 1; }\r\n")
    folder:write("Common/Two.hlsli", utf16 '#include "math.HLSLI"\r\nfloat two() { return 2 * one(); }')
    local path = folder:write(
      "Blur.HLSL",
      '#include "common\\Two.hlsli"\r\n#include <Common/Math.hlsli>\r\n#if 0\r\n#include "xbox.h"\r\n#endif\r\n'
        .. "float4 shade(float2 uv) { return one() + two(); }"
    )
    kit.assert_pixel({ 3 }, filtered { shader = path }, 0, 0)
  end)

  it("may have any ending, with a language", function()
    local folder <close> = kit.folder()
    local path = folder:write("old.fx", "float4 shade(float2 uv) { return lerp(1, 3, 0.5); }")
    kit.assert_pixel({ 2 }, filtered { shader = { path, language = "hlsl" } }, 0, 0)
  end)

  it("have their errors at their own lines", function()
    local folder <close> = kit.folder()
    folder:write("in: 100%.hlsli", "// one\n#line 50\nfloat broken() { return nothing; }\n")
    local function place_in(text)
      return place_of(problem_of { shader = folder:write("a.hlsl", text) })
    end
    local shade = "float4 shade(float2 uv) { return weft_time; }\n"
    assert.same({ "shader", "in: 100%.hlsli", 3 }, place_in('#include "in: 100%.hlsli"\n' .. shade))
    assert.same({ "missing-file", "a.hlsl", 2 }, place_in('\n#include "gone.hlsli"\n' .. shade))
    assert.same({ "shader", "a.hlsl", 3 }, place_in(shade .. "float a = 1,\n b = nothing;\n"))
    assert.same({ "shader", "a.hlsl", 2 }, place_in "\nfloat3 shade(float2 uv) { return 1; }\n")
    assert.same({ "shader", "a.hlsl", 1 }, place_in('#include "a.hlsl"\n'))
    local inline = weft.hlsl [[
      float4 shade(float2 uv) {
        return nothing;
      }
    ]]
    assert.same({ "shader", "hlsl_spec.lua", kit.here() - 3 }, place_of(problem_of { shader = inline }))
  end)

  it("are read again for each build, and watched, with their includes", function()
    local folder <close> = kit.folder()
    local path = folder:write("a.hlsl", '#include "level.h"\nfloat4 shade(float2 uv) { return LEVEL; }')
    folder:write("Level.h", "#define LEVEL 1")
    local graph = kit.graph(function(g, p)
      g:output(
        "out",
        g:filter("more", {
          shader = kit.add,
          bind = { source = g:filter("pass", { shader = { path, entry = "shade" } }), amount = p.amount },
        })
      )
    end, { params = { amount = 0.5 } })
    sources.stamps = {}
    finally(function()
      sources.stamps = nil
    end)
    local run <close> = weft.run(graph)
    folder:write("Level.h", "#define LEVEL 20")
    assert.is_true(sources.changed())
    run:set("amount", 0.25)
    run:step()
    kit.assert_pixel({ 20.25 }, run:read "out", 0, 0)
  end)
end)

describe("what only GLSL has", function()
  it("is refused: function tables, either way", function()
    local signature = "float level()"
    local calls = weft.hlsl "float4 shade(float2 uv) { return level(0); }"
    local entries = { signature = signature, weft.glsl "float level() { return 1.0; }" }
    assert.equal("unsupported", problem_of({ shader = calls, functions = { level = entries } }).code)
    entries = { signature = signature, weft.hlsl "float level() { return 1; }" }
    assert.equal("unsupported", problem_of({ shader = kit.solid, functions = { level = entries } }).code)
  end)

  it("is a warning: a sampler's settings in the shader", function()
    local shader = weft.hlsl [[
      SamplerState wrapping { AddressU = WRAP; };
      float4 shade(float2 uv) { return 1; }
    ]]
    local problem = problem_of { shader = shader }
    assert.same({ "warning", kit.here() - 4 }, { problem.severity, problem.line })
  end)
end)

describe("min16float beside 16-bit types", function()
  kit.needing("shaderFloat16", "shaderInt16")("is worked out #modern", function()
    local shader = weft.hlsl [=[
      RWStructuredBuffer<uint> result;
      [numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
        min16float2 pair = min16float2(float16_t(id), 0.5);
        min16uint whole = min16uint(max(pair.x, pair.y) * 4.0);
        result[id] = whole + uint16_t(1);
      }
    ]=]
    assert.same({ 3, 5, 9, 13 }, computed { shader = shader })
  end)
end)
