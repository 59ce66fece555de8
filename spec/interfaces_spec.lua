-- What a stage takes in and gives out: varyings, vertex inputs, and values that must arrive whole.
local kit = require "spec.kit"
local spirv = require "spec.spirv_kit"
local weft = require "weft"

local CORNER = "float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1)"

local function problems(build)
  return weft.check(kit.graph(build))
end

local function drawing(vertex, fragment, options_of)
  return function(g)
    local options = options_of and options_of(g) or {}
    options.vertex, options.fragment = vertex, fragment
    options.color = g:image("color", { format = "rgba32f" })
    options.draws = options.draws or { vertices = 3 }
    g:render("pass", options)
    g:output("out", options.color)
  end
end

-- `text` has the functions VS and PS.
local function drawing_with(text, options_of)
  local shader = weft.hlsl((text:gsub("CORNER", CORNER)))
  return drawing({ shader, entry = "VS" }, { shader, entry = "PS" }, options_of)
end

local function assert_draws(expected, build)
  kit.assert_pixel(expected, kit.result(build), 4, 2, 1e-4)
end

describe("a compute shader", function()
  it("is refused at its function if it has inputs or outputs of its own", function()
    local folder <close> = kit.folder()
    for _, head in ipairs {
      "void Run(uint3 i) { result[i.x] = 1; }",
      "void Run(float2 uv : TEXCOORD0) { result[0] = uv.x; }",
      "void Run(Input input) { result[0] = input.i[1]; }",
      "void Run(out float4 color : COLOR) { result[0] = 1; color = 1; }",
      "float4 Run() : COLOR { result[0] = 1; return 1; }",
    } do
      local text =
        "RWStructuredBuffer<float> result;\nstruct Input { float i[2] : A; };\n[numthreads(1, 1, 1)] "
      local problem = spirv.problem(spirv.computing(folder:write("a.hlsl", text .. head)))
      assert.same({ "shader", folder:file "a.hlsl", 3 }, { problem.code, problem.file, problem.line }, head)
    end
  end)

  it("is refused for such an input in a ready module too", function()
    local folder <close> = kit.folder()
    local text =
      "RWStructuredBuffer<float> result; [numthreads(1, 1, 1)] void main(uint i) { result[i] = 1; }"
    assert.equal("shader", spirv.problem(spirv.computing(spirv.hlsl(folder, "comp", text))).code)
  end)

  it("has a mistyped system value named", function()
    local shader = weft.hlsl [[
      RWStructuredBuffer<float> result;
      [numthreads(1, 1, 1)] void main(uint3 i : SV_GroupIdx) { result[i.x] = 1; }
    ]]
    assert.matches("SV_GroupIdx", spirv.problem(spirv.computing(shader)).message)
  end)

  it("is told of `language` where HLSL has another ending", function()
    local folder <close> = kit.folder()
    local path = folder:write("a.compute", "[numthreads(1, 1, 1)] void Run() {}")
    assert.matches("language", spirv.problem(spirv.computing(path)).message)
    path = folder:write("b.compute", "buffer result { float first; }; void main() { first = 2.0; }")
    assert.equal(2, spirv.floats(spirv.computing(path))[1])
  end)

  kit.needing "shaderInt64"("gets a 64-bit integer exactly, or not at all", function()
    local shader = weft.glsl [[
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      uniform int64_t seed;
      buffer result { int64_t first; };
      void main() { first = seed; }
    ]]
    local largest = (1 << 53) - 1
    assert.equal(-largest, (string.unpack("i8", spirv.output(spirv.computing(shader, { seed = -largest })))))
    assert.equal("type-mismatch", spirv.problem(spirv.computing(shader, { seed = largest + 2 })).code)
    local function late()
      return -largest - 2
    end
    assert.equal("type-mismatch", kit.problem(spirv.output, spirv.computing(shader, { seed = late })).code)
    assert.equal(
      "type-mismatch",
      problems(function(g)
        local result = g:buffer("result", { bytes = 8 })
        local bind = { result = result, seed = largest + 2 }
        g:compute("pass", { shader = shader, threads = 1, bind = bind, specialize = { "seed" } })
        g:output("out", result)
      end)[1].code
    )
  end)

  it("is told which formats have atomics", function()
    local shader = weft.glsl [[
      #extension GL_EXT_shader_atomic_float : require
      uniform image2D sums;
      buffer result { float first; };
      void main() { first = imageAtomicAdd(sums, ivec2(0), 0.5); }
    ]]
    local problem = spirv.problem(spirv.computing(shader, function(g)
      return { sums = g:image("sums", { format = "rgba16f", clear = 0 }) }
    end))
    assert.matches("r32ui", problem.message)
  end)

  it("warns of data that is not padded as a structured buffer of float3 is", function()
    local function warnings(element, options)
      local shader = weft.hlsl(([[
        struct Pair { float3 a; float2 b; };
        StructuredBuffer<%s> items; RWStructuredBuffer<%s> result;
        [numthreads(1, 1, 1)] void main() { result[0] = items[1]; }
      ]]):format(element, element))
      return #problems(spirv.computing(shader, function(g)
        return { items = g:buffer("items", options) }
      end, { count = 8 }))
    end
    assert.equal(1, warnings("float3", { data = ("\0"):rep(36) }))
    assert.equal(1, warnings("Pair", { data = ("\0"):rep(40) }))
    assert.equal(1, warnings("float3", { struct = "float x, y, z;", data = ("\0"):rep(48) }))
    assert.equal(0, warnings("float3", { struct = "vec3 at;", data = ("\0"):rep(48) }))
  end)
end)

describe("a task or a mesh shader", function()
  local MODULE = [[
    OpCapability MeshShadingEXT
    OpExtension "SPV_EXT_mesh_shader"
    OpMemoryModel Logical GLSL450
    OpEntryPoint MODEL %main "main" %stray
    OpExecutionMode %main LocalSize 1 1 1
    MODES
    OpName %stray "stray"
    OpDecorate %stray Location 0
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %pointer = OpTypePointer Input %uint
    %stray = OpVariable %pointer Input
    %main = OpFunction %void None %signature
    %start = OpLabel
    %count = OpLoad %uint %stray
    ENDING
    OpFunctionEnd
  ]]
  local STAGES = {
    task_shader = { MODEL = "TaskEXT", MODES = "", ENDING = "OpEmitMeshTasksEXT %count %count %count" },
    mesh_shader = {
      MODEL = "MeshEXT",
      MODES = "OpExecutionMode %main OutputVertices 3 OpExecutionMode %main OutputPrimitivesEXT 1 "
        .. "OpExecutionMode %main OutputTrianglesEXT",
      ENDING = "OpSetMeshOutputsEXT %count %count OpReturn",
    },
  }

  it("is refused if it has an input of its own", function()
    local folder <close> = kit.folder()
    for key, words in pairs(STAGES) do
      local path = spirv.assemble(folder, MODULE:gsub("%f[%w]%u+%f[%W]", words), "1.4")
      local problem = spirv.problem(drawing(nil, nil, function()
        return { mesh_shader = path, [key] = path, draws = { groups = 1 } }
      end))
      assert.matches("stray", problem.message)
    end
  end)
end)

describe("varyings of HLSL", function()
  local vertex = [[
    #define TAPS 2
    struct Inner { float value : INNER; };
    struct Other { float value : OTHER; };
    struct Out {
      float4 at : SV_Position; float first : COLOR0; float taps[TAPS] : TEXCOORD0; float2x2 turn : TURN;
      float grid[2][2] : GRID; Inner inner[2]; Other other;
    };
    Out VS(uint id : SV_VertexID, out nointerpolation int more[2][2] : MORE3) {
      Out o;
      o.at = CORNER; o.first = 1; o.taps[0] = 2; o.taps[1] = 3; o.turn = float2x2(4, 5, 6, 7);
      o.grid[0][0] = 8; o.grid[0][1] = 9; o.grid[1][0] = 10; o.grid[1][1] = 11;
      o.inner[0].value = 12; o.inner[1].value = 13; o.other.value = 14;
      more[0][0] = 15; more[0][1] = 16; more[1][0] = 17; more[1][1] = 18;
      return o;
    }
  ]]

  it("keep their semantics as arrays, matrices and nested structs", function()
    assert_draws(
      { 3, 6, 14, 13 },
      drawing_with(vertex .. [[
      struct In { Other other; float2x2 m : TURN; Inner inner[2]; float t[2] : TEXCOORD; };
      float4 PS(In i) : SV_Target { return float4(i.t[1], i.m[1][0], i.other.value, i.inner[1].value); }
    ]])
    )
  end)

  it("may be read an element at a time, or in other groups", function()
    assert_draws(
      { 3, 10, 17, 13 },
      drawing_with(vertex .. [[
      float4 PS(float a : TEXCOORD1, float b[2] : GRID1, nointerpolation int c[3] : MORE4, float d : INNER1) : SV_Target {
        return float4(a, b[1], c[int(a + 0.5) - 2], d);
      }
    ]])
    )
  end)

  it("are refused where no output has the semantic, or the type", function()
    for _, member in ipairs {
      "float x[2] : BOGUS",
      "float2x2 x : BOGUS",
      "float x[2] : TEXCOORD1",
      "float2 x : GRID",
    } do
      local fragment = "struct In { %s; }; float4 PS(In i) : SV_Target { return i.x[1].x; }"
      assert.equal("shader", spirv.problem(drawing_with(vertex .. fragment:format(member))).code, member)
    end
  end)

  it("include what a function returns, and its inout parameters", function()
    assert_draws(
      { 1, 2, 3 },
      drawing_with(
        [[
      float VS(uint id : SV_VertexID, out float4 at : SV_Position, inout float b : B, out float c : C) : A {
        at = CORNER; b += 2; c = 3;
        return 1;
      }
      float4 PS(float c : C, float b : B, float a : A) : SV_Target { return float4(a, b, c, 0); }
    ]],
        function(g)
          return { bind = { B = g:buffer("zeros", { data = ("\0"):rep(12) }) } }
        end
      )
    )
  end)
end)

describe("a vertex shader", function()
  local white = weft.glsl "out vec4 color; void main() { color = vec4(1); }"

  it("may mark its position as Direct3D 9 does, and is told if it writes none", function()
    local text = "float4 main(uint id : SV_VertexID) : POSITION { return " .. CORNER .. "; }"
    assert_draws({ 1, 1, 1, 1 }, drawing(weft.hlsl(text), white))
    assert_draws(
      { 0.125, -0.25, 0, 1 },
      drawing_with [[
      struct Varying { float4 at : POSITION0; };
      Varying VS(uint id : SV_VertexID) { Varying o = { CORNER }; return o; }
      float4 PS(Varying i) : COLOR { return i.at; }
    ]]
    )
    local folder <close> = kit.folder()
    local misnamed = weft.hlsl((text:gsub("POSITION", "PLACE")))
    for _, vertex in ipairs { misnamed, spirv.hlsl(folder, "vert", text), weft.glsl "void main() {}" } do
      local problem = problems(drawing(vertex, white))[1]
      assert.same({ "warning", "shader" }, { problem.severity, problem.code })
    end
  end)

  it("takes a buffer for each element of an array", function()
    assert_draws(
      { 1, 2, 3 },
      drawing_with(
        [[
      struct In { float own[2] : OWN; };
      float3 VS(uint id : SV_VertexID, In i, float uv[2] : TEXCOORD, out float4 at : SV_Position) : A {
        at = CORNER;
        return float3(i.own[1], uv[0], uv[1]);
      }
      float4 PS(float3 a : A) : SV_Target { return a.xyzz; }
    ]],
        function(g)
          local function all(value)
            return g:buffer("all" .. value, { data = string.pack("f", value):rep(3) })
          end
          return { bind = { own = { all(0), all(1) }, TEXCOORD0 = all(2), TEXCOORD1 = all(3) } }
        end
      )
    )
  end)

  it("gets a mesh's inputs though uniforms have their names", function()
    local text = [[
      float4 position, color;
      float4 main(float3 Position : POSITION, float4 Color : COLOR, out float4 tint : TINT) : SV_Position {
        tint = Color * color;
        return float4(Position, 1) + position;
      }
    ]]
    local folder <close> = kit.folder()
    local ready = spirv.disguise(spirv.hlsl(folder, "vert", text), "hlsl", { Position = "in.var.POSITION0" })
    local fragment = weft.glsl "layout(location = 0) in vec4 tint; out vec4 o; void main() { o = tint; }"
    local source = weft.hlsl [[
      struct In { float3 position : POSITION; float4 color : COLOR; };
      float4 position, color;
      float4 main(In i, out float4 tint : TINT) : SV_Position {
        tint = i.color * color;
        return float4(i.position, 1) + position;
      }
    ]]
    for _, vertex in ipairs { ready, source } do
      assert_draws(
        { 1, 2, 3, 4 },
        drawing(vertex, fragment, function(g)
          local bind = { color = { 1, 2, 3, 4 }, position = { 0, 0, 0.25, 0 } }
          return { bind = bind, draws = { mesh = g:mesh("cube", { shape = "cube" }) } }
        end)
      )
    end
  end)
end)

describe("a sampler of HLSL", function()
  it("with settings in braces warns once, until it is bound, used or not", function()
    local text = [[
      SamplerState sharp { Filter = MIN_MAG_MIP_POINT; };
      float4 VS(uint id : SV_VertexID) : SV_Position { return CORNER; }
      float4 PS() : SV_Target { return 1; }
    ]]
    assert.equal(1, #problems(drawing_with(text)))
    assert.same(
      {},
      problems(drawing_with(text, function()
        return { bind = { sharp = weft.sampler { filter = "nearest" } } }
      end))
    )
  end)

  it("may compare a texture that another samples, in a filter", function()
    local shader = weft.hlsl [[
      Texture2D<float> depth; SamplerComparisonState less; SamplerState plain;
      float4 shade(float2 uv) {
        return float4(depth.SampleCmpLevelZero(less, uv, 0.3), depth.SampleCmpLevelZero(less, uv, 0.7),
                      depth.SampleLevel(plain, uv, 0), 0);
      }
    ]]
    assert_draws({ 1, 0, 0.5 }, function(g)
      local depth = g:image("depth", { format = "d32f", clear = 0.5 })
      local bind = { depth = depth, less = weft.sampler { compare = "less" } }
      g:output("out", g:filter("pass", { shader = shader, bind = bind }))
    end)
  end)
end)
