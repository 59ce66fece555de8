-- Modules from other compilers. Those of DXC and Slang are imitated, from what those make of the same source.
local kit = require "spec.kit"
local spirv = require "spec.spirv_kit"
local weft = require "weft"

if kit.shell "command -v glslangValidator && command -v spirv-as" ~= 0 then
  return pending "needs glslangValidator and spirv-as"
end

local computing, floats, problem = spirv.computing, spirv.floats, spirv.problem

local RESULT = "layout(binding = 9) buffer result { float at[]; };"

local folder

setup(function()
  folder = kit.folder()
end)

teardown(function()
  folder:__close()
end)

local function compute(text, flags)
  return spirv.glsl(folder, "comp", text:gsub("RESULT", RESULT), flags)
end

local function drawing(vertex, fragment, bind)
  return function(g)
    local color = g:image("color", { format = "rgba32f" })
    local binds = type(bind) == "function" and bind(g) or bind
    g:render("pass", {
      vertex = vertex,
      fragment = fragment,
      color = color,
      bind = binds,
      draws = vertex and { vertices = 3 },
    })
    g:output("out", color)
  end
end

local COVER = "gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);"

-- Entry points that each store their own number. `head` follows the first capability.
local function entries(list)
  local points, modes, functions = {}, {}, {}
  for index, entry in ipairs(list) do
    points[index] = ('OpEntryPoint %s %%f%d "%s" %%result'):format(
      entry.model or "GLCompute",
      index,
      entry[1]
    )
    modes[index] = (entry.modes or "OpExecutionMode @ LocalSize 1 1 1"):gsub("@", "%%f" .. index)
    local body = entry.model and ""
      or "%p# = OpAccessChain %to_float %result %zero\n" .. (entry.body or "OpStore %p# %n#")
    functions[index] = (
      "%f# = OpFunction %void None %fn\n%l# = OpLabel\n"
      .. body
      .. "\nOpReturn\nOpFunctionEnd"
    ):gsub("#", index)
  end
  local text = table.concat({
    "OpCapability Shader",
    list.head or "",
    "OpMemoryModel Logical GLSL450",
    table.concat(points, "\n"),
    table.concat(modes, "\n"),
    [[OpName %result "result"
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %result DescriptorSet 0
      OpDecorate %result Binding 0]],
    [[%void = OpTypeVoid
      %fn = OpTypeFunction %void
      %float = OpTypeFloat 32
      %uint = OpTypeInt 32 0
      %zero = OpConstant %uint 0
      %n1 = OpConstant %float 1
      %n2 = OpConstant %float 2
      %n3 = OpConstant %float 3
      %block = OpTypeStruct %float
      %to_block = OpTypePointer StorageBuffer %block
      %to_float = OpTypePointer StorageBuffer %float
      %result = OpVariable %to_block StorageBuffer]],
    table.concat(functions, "\n"),
  }, "\n")
  return spirv.assemble(folder, text, "1.4")
end

describe("an entry point", function()
  local function stored(path, entry)
    return floats(computing({ path, entry = entry }))[1]
  end

  it("is the one named, else the stage's only one, else main", function()
    local several = entries { { "first" }, { "main" }, { "third" } }
    assert.same({ 1, 3, 2 }, { stored(several, "first"), stored(several, "third"), stored(several) })
    local geometry =
      "OpExecutionMode @ Triangles\nOpExecutionMode @ OutputPoints\nOpExecutionMode @ OutputVertices 1"
    local mixed = entries {
      head = "OpCapability Geometry",
      { "grow", model = "Geometry", modes = geometry },
      { "CSMain" },
    }
    assert.equal(2, stored(mixed))
  end)

  it("is not held to what only the others need", function()
    local head = 'OpCapability RayTracingKHR\nOpCapability Float64\nOpExtension "SPV_KHR_ray_tracing"'
    assert.equal(2, stored(entries { head = head, { "rays", model = "MissKHR", modes = "" }, { "plain" } }))
  end)

  it("is refused with the choices if it is missing, or if nothing tells which", function()
    local path = entries { { "first" }, { "second" } }
    for _, shader in ipairs { path, { path, entry = "third" } } do
      local found = problem(computing(shader))
      assert.equal("shader", found.code)
      assert.matches('"first".*"second"', found.message)
    end
  end)
end)

describe("what Weft does not run", function()
  it("is refused by name", function()
    local cases = {
      geometry = { "geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}" },
      tessellation = { "tese", "layout(triangles) in; void main() {}" },
      subpass = {
        "frag",
        [[layout(input_attachment_index = 0, binding = 0) uniform subpassInput before;
          layout(location = 0) out vec4 color; void main() { color = subpassLoad(before); }]],
      },
    }
    for word, case in pairs(cases) do
      local found = problem(drawing(nil, spirv.glsl(folder, case[1], case[2])))
      assert.equal("unsupported", found.code)
      assert.matches(word, found.message)
    end
  end)
end)

describe("a module that is newer than SPIRV-Tools", function()
  local OP_CAPABILITY, OP_SOURCE, OP_FMUL = 17, 3, 133

  it("may name any source language, and come in either byte order", function()
    local path = spirv.patch(compute "RESULT void main() { at[0] = 7.0; }", function(op, words)
      words[2] = op == OP_SOURCE and 99 or words[2]
    end)
    assert.equal(7, floats(computing(path))[1])
    local swapped = folder:write("swapped.spv", (kit.read(path):gsub("....", string.reverse)))
    assert.equal(7, floats(computing(swapped))[1])
  end)

  it("may have a newer instruction, but not one that names nothing", function()
    local OP_FMA, CAPABILITY_FMA = 4427, 6030
    local function with_addend(addend)
      local path = entries {
        head = 'OpCapability Matrix\nOpExtension "SPV_KHR_fma"',
        { "main", body = "%x = OpFMul %float %n1 %n2\nOpStore %p# %x" },
      }
      return spirv.patch(path, function(op, words)
        if op == OP_FMUL then
          words[1], words[6] = OP_FMA, addend or words[5]
        elseif op == OP_CAPABILITY and words[2] == 0 then
          words[2] = CAPABILITY_FMA
        end
      end)
    end
    assert.same({}, problem(computing(with_addend())))
    assert.equal("shader", problem(computing(with_addend(9999))).code)
  end)

  it("is refused with its extensions if it has a capability that Weft does not know", function()
    local path = entries {
      head = 'OpCapability Matrix\nOpExtension "SPV_XYZ_future"',
      { "main", body = "%x = OpFMul %float %n1 %n2\nOpStore %p# %x" },
    }
    spirv.patch(path, function(op, words)
      words[1] = op == OP_FMUL and 9001 or words[1]
      words[2] = op == OP_CAPABILITY and words[2] == 0 and 9000 or words[2]
    end)
    local found = problem(computing(path))
    assert.equal("unsupported", found.code)
    assert.matches("SPV_XYZ_future", found.message)
  end)

  it("gives an error, and no crash, wherever it is damaged", function()
    local bytes = kit.read(
      compute [[RESULT layout(push_constant) uniform P { mat2 m; } p; layout(binding = 1) uniform sampler1D s;
      void main() { at[0] = p.m[1][1] * texelFetch(s, 0, 0).r; }]]
    )
    for at = 9, #bytes, 4 * 7 do
      for name, damaged in pairs {
        cut = bytes:sub(1, at - 1),
        hit = bytes:sub(1, at - 1) .. "\xff\xff\x03\0" .. bytes:sub(at + 4),
      } do
        local found = problem(computing(folder:write(name .. at .. ".spv", damaged)))
        assert.is_string(found.code)
        assert.not_matches("crash", found.message)
      end
    end
  end)

  it("may give its workgroup's size by LocalSizeId", function()
    local path = compute(
      [[layout(local_size_x_id = 4, local_size_x = 2, local_size_y = 3) in; RESULT
        void main() { at[gl_LocalInvocationIndex] = 1.0; }]],
      "--target-env vulkan1.3"
    )
    local function threads(constants)
      local sum = 0
      for _, value in ipairs(floats(computing(path, nil, { count = 16, constants = constants }))) do
        sum = sum + value
      end
      return sum
    end
    assert.same({ 6, 12 }, { threads(), threads { constant4 = 4 } })
  end)
end)

describe("the names of a module", function()
  it("from DXC are those of its source", function()
    local vertex = spirv.glsl(
      folder,
      "vert",
      [[
      struct Scene { vec4 unused; float gain; };
      layout(binding = 0) uniform Wrapper { Scene scene; } scene;
      layout(binding = 1) uniform Loose { float bias; } globals;
      layout(location = 0) in vec2 corner;
      layout(location = 2) out float shade;
      void main() { gl_Position = vec4(corner, 0, 1); shade = scene.scene.gain + globals.bias; }]]
    )
    local fragment = spirv.glsl(
      folder,
      "frag",
      [[
      layout(binding = 1) uniform Loose { vec2 tint; } globals;
      layout(binding = 2) readonly buffer Shared { float at[]; } second;
      layout(location = 2) in float given;
      layout(location = 0) out vec4 color;
      void main() { color = vec4(given, globals.tint, second.at[0]); }]]
    )
    local names = {
      Wrapper = "type.scene",
      Loose = "type.$Globals",
      globals = "$Globals",
      Shared = "type.StructuredBuffer.float",
      corner = "in.var.POSITION0",
      shade = "out.var.COLOR0",
      given = "in.var.TEXCOORD5",
      color = "out.var.SV_TARGET",
    }
    spirv.disguise(vertex, "hlsl", names)
    spirv.disguise(fragment, "hlsl", names)
    for position, gain in pairs { POSITION0 = { "scene", { gain = 2 } }, POSITION = { "gain", 2 } } do
      local pixels = spirv.output(drawing(vertex, fragment, function(g)
        return {
          [position] = g:buffer("corners", { data = string.pack("ffffff", -1, -1, 3, -1, -1, 3) }),
          [gain[1]] = gain[2],
          bias = 0.5,
          tint = { 3, 4 },
          second = g:buffer("second", { data = string.pack("f", 5) }),
        }
      end))
      kit.assert_pixel({ 2.5, 3, 4, 5 }, pixels, 1, 1, 1e-6)
    end
  end)

  it("from Slang are those of its source, through its wrappers and parameter blocks", function()
    local path = compute [[
      struct Light { vec4 color; };
      struct Lights { Light data[2]; };
      struct Weights { vec4 data[2]; };
      layout(binding = 0) uniform Material { Lights lights; Weights weights; } material;
      layout(binding = 1) uniform sampler2D map;
      RESULT
      void main() { at[0] = material.lights.data[1].color.y; at[1] = material.weights.data[1].x; at[2] = texelFetch(map, ivec2(0), 0).r; }]]
    spirv.disguise(path, "slang", {
      Light = "Light_std140",
      Lights = "_Array_std140_Light2",
      Weights = "_Array_std140_vector<float,4>2",
      Material = "Material_std140",
      map = "material.map",
    })
    local found = floats(computing(path, function(g)
      local lights = { { color = { 0, 0, 0, 0 } }, { color = { 1, 2, 3, 4 } } }
      local map = g:image("map", { clear = 0.5 })
      return { material = { lights = lights, weights = { 1, 2, 3, 4, 5, 6, 7, 8 }, map = map } }
    end))
    assert.same({ 2, 5, 0.5, 0 }, found)
  end)

  it("include the counter of a structured buffer, and a cbuffer that is called as its member is", function()
    local path = spirv.hlsl(
      folder,
      "comp",
      [[
      AppendStructuredBuffer<float> result; cbuffer level { float level; };
      [numthreads(1, 1, 1)] void CSMain() { result.Append(level); }]],
      "CSMain"
    )
    local found = floats(computing(path, function(g)
      return { level = 6, result_counter = g:buffer("counter", { data = string.pack("I4", 2) }) }
    end))
    assert.same({ 0, 0, 6, 0 }, found)
  end)

  it("are made up from sets and bindings if it was stripped", function()
    local path = compute(
      [[
      layout(constant_id = 3) const float base = 0;
      layout(set = 2, binding = 7) buffer Out { float at[]; };
      layout(binding = 1) uniform Values { float a, b; };
      layout(push_constant) uniform Pushed { float c; };
      void main() { at[0] = base; at[1] = b; at[2] = c; }]],
      "-g0"
    )
    local bind = { binding1 = { member1 = 2 }, push = { member0 = 3 } }
    local options = { result = "set2_binding7", constants = { constant3 = 1 } }
    assert.same({ 1, 2, 3, 0 }, floats(computing(path, bind, options)))
  end)

  it("keep apart two stages' constants that have one number", function()
    local vertex = spirv.glsl(
      folder,
      "vert",
      "layout(constant_id = 0) const float a = 0; layout(location = 0) out float v; void main() { v = a;"
        .. COVER
        .. "}"
    )
    local fragment = spirv.glsl(
      folder,
      "frag",
      [[layout(constant_id = 0) const float b = 0; layout(location = 0) in float v; layout(location = 0) out vec4 c;
        void main() { c = vec4(v, b, 0, 0); }]]
    )
    kit.assert_pixel({ 1, 2 }, spirv.output(drawing(vertex, fragment, { a = 1, b = 2 })), 0, 0, 1e-6)
  end)
end)

describe("a matrix", function()
  -- Three rows and four columns, by column; and its product with (1, 10, 100, 1000).
  local M, PRODUCT = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 2, 4, 6 }, { 2741, 4852, 6963 }

  it("means in HLSL what it means in GLSL, however it is packed", function()
    for _, packing in ipairs { "row_major", "column_major" } do
      local path = spirv.hlsl(
        folder,
        "frag",
        ([[
        cbuffer Values { %s float3x4 m; %s float4x4 moved[2]; };
        float4 main() : SV_Target { return float4(mul(m, float4(1, 10, 100, 1000)), mul(moved[1], float4(0, 0, 0, 1)).y); }
      ]]):format(packing, packing)
      )
      local bind = { m = M, moved = { weft.math.identity(), weft.math.translate { 5, 6, 7 } } }
      kit.assert_pixel(
        { PRODUCT[1], PRODUCT[2], PRODUCT[3], 6 },
        spirv.output(drawing(nil, path, bind)),
        0,
        0
      )
    end
  end)

  it("means the same in Slang's storage for it, by columns or by rows", function()
    local path = spirv.glsl(
      folder,
      "frag",
      [[
      struct Columns { vec3 data[4]; };
      struct Rows { vec4 data[3]; };
      layout(binding = 0) uniform Values { Columns a; Rows b; };
      layout(location = 0) out vec4 color;
      void main() {
        vec4 v = vec4(1, 10, 100, 1000);
        color = vec4(mat4x3(a.data[0], a.data[1], a.data[2], a.data[3]) * v, dot(b.data[1], v));
      }]]
    )
    spirv.disguise(
      path,
      "slang",
      { Columns = "_MatrixStorage_float3x4_ColMajorstd140", Rows = "_MatrixStorage_float3x4std140" }
    )
    local pixels = spirv.output(drawing(nil, path, { a = M, b = M }))
    kit.assert_pixel({ PRODUCT[1], PRODUCT[2], PRODUCT[3], PRODUCT[2] }, pixels, 0, 0)
  end)
end)

describe("a storage image", function()
  it("of HLSL takes the format that it is bound to, through functions too", function()
    local path = spirv.hlsl(
      folder,
      "comp",
      [[
      RWTexture2D<float4> a; RWTexture2D<float4> b; RWTexture2D<float> c;
      void add(RWTexture2D<float4> image, uint2 at) { image[at] = image[at] + 0.25; }
      [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
        add(a, id.xy); add(b, id.xy); c[id.xy] = a[id.xy].r + b[id.xy].g; }]]
    )
    local pixels = spirv.output(function(g)
      local bind = {
        a = g:image("a", { format = "r16f", clear = 1 }),
        b = g:image("b", { format = "rg32f", clear = 2 }),
        c = g:image "c",
      }
      g:compute("pass", { shader = path, threads = bind.c.size, bind = bind })
      g:output("out", bind.c)
    end)
    kit.assert_pixel({ 3.5, 0 }, pixels, 3, 2)
  end)

  it("or a buffer that the code never touches may be bound before anything has written it", function()
    local path =
      compute "layout(binding = 1) buffer Later { float value; } later; RESULT void main() { at[0] = 1.0; }"
    local found = floats(computing(path, function(g)
      return { later = g:buffer("later", { bytes = 4 }) }
    end))
    assert.equal(1, found[1])
  end)

  it("or a buffer counts as only read if nothing writes it", function()
    local path = compute [[
      layout(binding = 0, rgba16f) uniform image2D image; layout(binding = 1) buffer Before { float value; } before; RESULT
      void main() { at[0] = imageLoad(image, ivec2(0)).r + before.value; }]]
    local found = floats(computing(path, function(g)
      local image = g:filter("image", { shader = kit.solid })
      return { image = image.previous, before = g:buffer("before", { data = string.pack("f", 2) }).previous }
    end))
    assert.equal(2, found[1])
  end)
end)

describe("a texture of HLSL", function()
  it("is compared if the code compares it, and must then hold depth", function()
    local function comparing(given)
      local path = spirv.hlsl(
        folder,
        "frag",
        [[
        Texture2D<float> depth; SamplerComparisonState test;
        float4 main() : SV_Target { return depth.SampleCmpLevelZero(test, 0.5, 0.25); }]]
      )
      return drawing(nil, path, function(g)
        return {
          depth = g:image("depth", { format = given.format, clear = 0.5 }),
          test = weft.sampler { compare = given.compare },
        }
      end)
    end
    kit.assert_pixel({ 1 }, spirv.output(comparing { format = "d32f" }), 0, 0)
    kit.assert_pixel({ 0 }, spirv.output(comparing { format = "d32f", compare = "greater" }), 0, 0)
    assert.equal("type-mismatch", problem(comparing { format = "r32f" }).code)
  end)
end)

describe("a block", function()
  it("counts as written if a pointer into it is kept in a variable", function()
    local path = spirv.assemble(
      folder,
      [[
      OpCapability Shader
      OpCapability VariablePointersStorageBuffer
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpName %result "result"
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %result DescriptorSet 0
      OpDecorate %result Binding 0
      %void = OpTypeVoid
      %fn = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %zero = OpConstant %uint 0
      %block = OpTypeStruct %uint
      %to_block = OpTypePointer StorageBuffer %block
      %to_word = OpTypePointer StorageBuffer %uint
      %to_pointer = OpTypePointer Function %to_word
      %result = OpVariable %to_block StorageBuffer
      %main = OpFunction %void None %fn
      %start = OpLabel
      %kept = OpVariable %to_pointer Function
      %word = OpAccessChain %to_word %result %zero
      OpStore %kept %word
      %again = OpLoad %to_word %kept
      OpStore %again %zero
      OpReturn
      OpFunctionEnd]]
    )
    local plan = weft.plan(kit.graph(computing(path)))
    assert.same({ "result" }, kit.named(plan.passes, "pass").writes)
  end)

  it("that is loaded whole needs all its members", function()
    local path = spirv.assemble(
      folder,
      [[
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpName %values "values"
      OpName %result "result"
      OpMemberName %block 0 "level"
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %values DescriptorSet 0
      OpDecorate %values Binding 0
      OpDecorate %result DescriptorSet 0
      OpDecorate %result Binding 1
      %void = OpTypeVoid
      %fn = OpTypeFunction %void
      %float = OpTypeFloat 32
      %block = OpTypeStruct %float
      %to_uniform = OpTypePointer Uniform %block
      %to_storage = OpTypePointer StorageBuffer %block
      %values = OpVariable %to_uniform Uniform
      %result = OpVariable %to_storage StorageBuffer
      %main = OpFunction %void None %fn
      %start = OpLabel
      %all = OpLoad %block %values
      OpStore %result %all
      OpReturn
      OpFunctionEnd]]
    )
    assert.equal("unbound", problem(computing(path)).code)
    assert.equal(4, floats(computing(path, { level = 4 }))[1])
  end)
end)

describe("varyings", function()
  local vertex, fragment

  setup(function()
    vertex = spirv.glsl(folder, "vert", [[
      layout(location = 0) out vec4 b; layout(location = 3) out float a; layout(location = 3, component = 1) out float c;
      void main() { b = vec4(1, 2, 0, 0); a = 3; c = 4; ]] .. COVER .. "}")
    fragment = spirv.glsl(
      folder,
      "frag",
      [[
      layout(location = 0) in vec2 a; layout(location = 3) in float b; layout(location = 3, component = 1) in float d;
      layout(location = 0) out vec4 color; void main() { color = vec4(a, b, d); }]]
    )
  end)

  it("match by location and component, whatever their names", function()
    kit.assert_pixel({ 1, 2, 3, 4 }, spirv.output(drawing(vertex, fragment)), 0, 0, 1e-5)
  end)

  it("match those of a GLSL stage: by location, else by name, else by order", function()
    local reader =
      weft.glsl "layout(location = 3) in float x; in float c; out vec4 color; void main() { color = vec4(x, c, 0, 0); }"
    kit.assert_pixel({ 3, 4 }, spirv.output(drawing(vertex, reader)), 0, 0, 1e-5)
    local second = spirv.glsl(
      folder,
      "frag",
      "layout(location = 1) in float z; layout(location = 0) out vec4 color; void main() { color = vec4(z); }"
    )
    local writer = weft.glsl("out float x, y; void main() { x = 1; y = 2; " .. COVER .. "}")
    kit.assert_pixel({ 2 }, spirv.output(drawing(writer, second)), 0, 0, 1e-5)
  end)

  it("give a lone fragment shader its uv at location 0, and nothing else", function()
    local path = spirv.hlsl(
      folder,
      "frag",
      "float4 main(float4 at : SV_Position, float2 st : TEXCOORD0) : SV_Target { return st.xyxy; }"
    )
    kit.assert_pixel({ 1.5 / 8, 0.5 / 4 }, spirv.output(drawing(nil, path)), 1, 0, 1e-5)
    assert.equal("shader", problem(drawing(nil, fragment)).code)
  end)
end)

describe("a mesh", function()
  it("supplies the inputs of a ready vertex shader by their usual names, however wide those are", function()
    local path = spirv.glsl(
      folder,
      "vert",
      [[
      layout(binding = 0) uniform Scene { mat4 turn; };
      layout(location = 0) in vec4 position; layout(location = 1) in vec2 st; layout(location = 0) out vec2 uv;
      void main() { gl_Position = position * turn; uv = st; }]]
    )
    spirv.disguise(path, "hlsl", { position = "input.Pos", st = "in.var.TEXCOORD0" })
    local own =
      weft.glsl "uniform mat4 turn; out vec2 uv; void main() { gl_Position = turn * vec4(weft_position, 1); uv = weft_uv; }"
    local function drawn(vertex)
      return spirv.output(function(g)
        local color = g:image "color"
        g:render("pass", {
          vertex = vertex,
          fragment = weft.glsl "in vec2 uv; out vec4 color; void main() { color = vec4(uv, 1, 1); }",
          color = color,
          draws = { mesh = g:mesh("plane", { shape = "plane" }) },
          bind = { turn = { 2, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1 } },
        })
        g:output("out", color)
      end)
    end
    assert.equal(1, select(3, drawn(own):at(0, 0)))
    assert.equal(drawn(own):bytes(), drawn(path):bytes())
  end)
end)

describe("a target that a fragment shader skips", function()
  it("stays as it is", function()
    local path = spirv.hlsl(folder, "frag", "float4 main() : SV_Target1 { return 2; }")
    local function build(shown)
      return function(g)
        local color = { g:image("skipped", { format = "r32ui", clear = 5 }), g:image "written" }
        g:render("pass", { fragment = path, color = color })
        g:output("out", color[shown])
      end
    end
    kit.assert_pixel({ 5 }, spirv.output(build(1)), 0, 0)
    kit.assert_pixel({ 2 }, spirv.output(build(2)), 0, 0)
  end)
end)

describe("a read that asks whether its texels are resident", function()
  it("finds that they are, on any device", function()
    local path = compute [[#extension GL_ARB_sparse_texture2 : require
      layout(binding = 0) uniform sampler2D map; RESULT
      void main() { vec4 texel; at[0] = float(sparseTexelsResidentARB(sparseTexelFetchARB(map, ivec2(0), 0, texel))); at[1] = texel.r; }]]
    local found = floats(computing(path, function(g)
      return { map = g:image("map", { clear = 0.5 }) }
    end))
    assert.same({ 1, 0.5, 0, 0 }, found)
  end)
end)
