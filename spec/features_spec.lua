-- What a shader needs is read from its SPIR-V. It runs on a device that has it, and any other refuses it.
local json = require "dkjson"
local kit = require "spec.kit"
local spirv = require "spec.spirv_kit"
local weft = require "weft"

local TYPES = "GL_EXT_shader_explicit_arithmetic_types"
local FLOAT_ATOMICS = "GL_EXT_shader_atomic_float GL_EXT_shader_atomic_float2 " .. TYPES

local function requiring(extensions)
  return (extensions:gsub("%S+ ?", "#extension %0 : require\n"))
end

-- A graph with one compute pass, whose block B is the output.
local function computing(shader, options)
  return kit.graph(function(g)
    local pass = { shader = shader, threads = 1, bind = {} }
    for key, value in pairs(options or {}) do
      pass[key] = value
    end
    pass.bind = { B = g:buffer("b", { data = pass.data or ("\0"):rep(64) }), size = pass.size }
    pass.data, pass.size = nil, nil
    g:compute("work", pass)
    g:output("out", pass.bind.B)
  end)
end

local function output_of(graph)
  local run <close> = weft.run(graph)
  run:step()
  return run:read "out"
end

local function assert_refused(graph, word)
  local problem = kit.problem(weft.run, graph)
  assert.equal("unsupported", problem.code, problem.message)
  assert.matches(word, problem.message, 1, true)
  return problem
end

-- Each runs as one workgroup of 8 threads. `gives` is the start of B afterwards, in the `format` of string.pack.
-- The statement is on the line after the declarations, and `asker` says which of those two is to blame.
local CASES = {
  {
    needs = { "shaderFloat64" },
    declares = "buffer B { double x; };",
    does = "x = 1.0lf + 1.0lf / (1 << 30) / (1 << 10);",
    format = "d",
    gives = { 1 + 2 ^ -40 },
  },
  {
    needs = { "shaderFloat16", "storageBuffer16BitAccess" },
    extensions = TYPES,
    declares = "buffer B { float16_t x[]; };",
    does = "x[I] = float16_t(I) * 0.5hf;",
    format = "I2I2I2",
    gives = { 0, 0x3800, 0x3c00 },
  },
  {
    needs = { "shaderInt8", "storageBuffer8BitAccess" },
    extensions = TYPES,
    declares = "buffer B { uint8_t x[]; };",
    does = "x[I] = uint8_t(I) * uint8_t(100);",
    format = "BBBB",
    gives = { 0, 100, 200, 300 % 256 },
  },
  {
    needs = { "scalarBlockLayout" },
    extensions = "GL_EXT_scalar_block_layout",
    declares = "layout(scalar) buffer B { uvec3 x[2]; };",
    does = "x[1] = uvec3(1, 2, 3);",
    format = "I4I4I4I4I4",
    gives = { 0, 0, 0, 1, 2 },
  },
  {
    needs = { "shaderBufferInt64Atomics", "shaderInt64" },
    extensions = TYPES .. " GL_EXT_shader_atomic_int64",
    declares = "buffer B { uint64_t x; };",
    does = "atomicAdd(x, 1ul << 40);",
    format = "I8",
    gives = { 8 << 40 },
  },
  {
    needs = { "shaderInt64", "shaderSharedInt64Atomics" },
    extensions = TYPES .. " GL_EXT_shader_atomic_int64",
    declares = "buffer B { uint64_t x; }; shared uint64_t s;",
    does = "s = 0; barrier(); atomicMax(s, uint64_t(I) << 40); barrier(); x = s;",
    format = "I8",
    gives = { 7 << 40 },
  },
  {
    needs = { "VK_EXT_shader_atomic_float", "shaderBufferFloat32AtomicAdd" },
    extensions = FLOAT_ATOMICS,
    declares = "buffer B { float x; };",
    does = "atomicAdd(x, 0.25);",
    format = "f",
    gives = { 2 },
    asker = "does",
  },
  {
    needs = { "VK_EXT_shader_atomic_float2", "shaderSharedFloat32AtomicMinMax" },
    extensions = FLOAT_ATOMICS,
    declares = "buffer B { float x; }; shared float s;",
    does = "s = 0; barrier(); atomicMin(s, -0.5 * I); barrier(); x = s;",
    format = "f",
    gives = { -3.5 },
    asker = "does",
  },
  {
    needs = { "VK_EXT_shader_atomic_float", "shaderBufferFloat64AtomicAdd", "shaderFloat64" },
    extensions = FLOAT_ATOMICS,
    declares = "buffer B { double x; uint n; };\nvoid count() { atomicAdd(n, 1u); }",
    does = "count(); atomicAdd(x, 0.25lf);",
    format = "d",
    gives = { 2 },
    asker = "does",
  },
  {
    needs = { "subgroupClustered" },
    extensions = "GL_KHR_shader_subgroup_clustered",
    declares = "buffer B { uint x[]; };",
    does = "x[I] = subgroupClusteredAdd(3u, 2);",
    format = "I4I4",
    gives = { 6, 6 },
    asker = "does",
  },
  {
    needs = { "shaderInt16", "shaderSubgroupExtendedTypes", "subgroupArithmetic" },
    extensions = TYPES .. " GL_KHR_shader_subgroup_arithmetic GL_EXT_shader_subgroup_extended_types_int16",
    declares = "buffer B { int x; };",
    does = "x = subgroupMax(int16_t(x * 0 + 7));",
    format = "i4",
    gives = { 7 },
  },
  {
    needs = { "VK_AMD_shader_trinary_minmax" },
    extensions = "GL_AMD_shader_trinary_minmax",
    declares = "buffer B { uint x[]; };",
    does = "x[I] = mid3(I, 1u, 2u);",
    format = "I4I4I4I4",
    gives = { 1, 1, 2, 2 },
    asker = "does",
  },
}

local function check_case(case)
  local folder <close> = kit.folder()
  local head = requiring(case.extensions or "")
    .. "#define I gl_LocalInvocationIndex\nlayout(local_size_x = 8) in;\n"
  local path =
    folder:write("case.comp", ("%s%s\nvoid main() { %s }\n"):format(head, case.declares, case.does))
  local graph = computing(path)
  assert.same(case.needs, weft.plan(graph).needs.features)
  if kit.has(table.unpack(case.needs)) then
    assert.same(case.gives, { table.unpack({ case.format:unpack(output_of(graph)) }, 1, #case.gives) })
    return
  end
  local problem = assert_refused(graph, "feature")
  assert.is_false(kit.has(problem.message:match "feature ([%w_]+)"))
  local before = case.asker == "does" and head .. case.declares .. "\n" or head
  local line = select(2, before:gsub("\n", "")) + 1
  assert.same({ path, line }, { problem.file, problem.line })
end

describe("a compute shader runs, or is refused at its line, if it needs", function()
  for _, case in ipairs(CASES) do
    it(table.concat(case.needs, " and ") .. " #modern", function()
      check_case(case)
    end)
  end
end)

describe("the needs of a draw", function()
  local function drawing(vertex, fragment)
    return kit.graph(function(g)
      local image, buffer = g:image "image", g:buffer("b", { bytes = 16, clear = 0 })
      g:render("work", {
        color = image,
        draws = { { vertices = 3 } },
        bind = { B = (vertex .. fragment):find "buffer" and buffer or nil },
        vertex = weft.glsl(vertex .. "\nvoid main() { gl_Position = vec4(f()); }"),
        fragment = weft.glsl(fragment .. "\nout vec4 color; void main() { color = vec4(f()); }"),
      })
      g:output("out", image)
    end)
  end
  local PLAIN = "float f() { return 1.0; }"
  local STORES = "buffer B { float x; }; float f() { return x = 1.0; }"
  local VOTES = requiring "GL_KHR_shader_subgroup_vote" .. "float f() { return float(subgroupAll(true)); }"

  for _, case in ipairs {
    { {}, PLAIN, PLAIN },
    { {}, "readonly buffer B { float x; }; float f() { return x; }", PLAIN },
    { { "vertexPipelineStoresAndAtomics" }, STORES, PLAIN },
    { { "fragmentStoresAndAtomics" }, PLAIN, STORES },
    { { "subgroupVote", "subgroupsInVertexStage" }, VOTES, PLAIN },
    { { "subgroupVote", "subgroupsInFragmentStage" }, PLAIN, VOTES },
    { { "shaderDrawParameters" }, "float f() { return gl_DrawID; }", PLAIN },
    { { "sampleRateShading" }, PLAIN, "float f() { return gl_SampleID; }" },
  } do
    local needs, vertex, fragment = table.unpack(case)
    it("are listed by stage, and met or refused: " .. (needs[#needs] or #vertex), function()
      local graph = drawing(vertex, fragment)
      assert.same(needs, weft.plan(graph).needs.features)
      if kit.has(table.unpack(needs)) then
        assert.equal(8, output_of(graph).width)
      else
        assert_refused(graph, needs[#needs])
      end
    end)
  end
end)

describe("a capability that no feature stands for", function()
  it("is refused with no device, by its name", function()
    local shader = weft.glsl(
      requiring "GL_INTEL_shader_integer_functions2"
        .. "buffer B { uint x; }; void main() { x = countLeadingZeros(x); }"
    )
    local problem = weft.check(computing(shader))[1]
    assert.equal("unsupported", problem.code)
    assert.matches("IntegerFunctions2INTEL", problem.message)
  end)

  it("is refused by its number if it has no name", function()
    local folder <close> = kit.folder()
    local path =
      spirv.glsl(folder, "comp", "layout(binding = 0) buffer B { double x; }; void main() { x = 1; }")
    spirv.patch(path, function(op, instruction)
      instruction[2] = op == 17 and instruction[2] ~= 1 and 54321 or instruction[2]
    end)
    local problem = weft.check(computing(path))[1]
    assert.equal("unsupported", problem.code)
    assert.matches("54321", problem.message)
  end)
end)

describe("shared memory", function()
  local line = kit.here() + 4
  local sized = weft.glsl [[
    layout(constant_id = 0) const int size = 3;
    buffer B { uint x; };
    shared uint list[size > 2 ? 2 * size : 1];
    void main() { list[list.length() - 1] = list.length(); barrier(); x = list[list.length() - 1]; }
  ]]

  it("is counted as std430 lays it out", function()
    local shader = weft.glsl [[
      layout(local_size_x = 5, local_size_y = 3) in;
      struct Item { vec3 place; bool seen; mat3 turn; float mass; };
      shared Item items[gl_WorkGroupSize.x];
      buffer B { float x; };
      void main() { items[0].mass = x; x = items[1].mass; }
    ]]
    local needs = weft.plan(computing(shader)).needs
    assert.same({ 5 * 80, 15 }, { needs.shared_bytes, needs.workgroup_threads })
  end)

  it("follows the constants that a pass binds", function()
    for size, bytes in pairs { [false] = 24, [2] = 4, [100] = 800 } do
      assert.equal(bytes, weft.plan(computing(sized, { size = size or nil })).needs.shared_bytes)
    end
  end)

  it("may be all that the device has, and more is refused at its line", function()
    local most = kit.device().shared_bytes // 8
    assert.equal(2 * most, kit.words(output_of(computing(sized, { size = most })))[1])
    assert.equal(
      line,
      assert_refused(computing(sized, { size = most + 1 }), "maxComputeSharedMemorySize").line
    )
  end)
end)

describe("a workgroup", function()
  it("that is too large is refused at its line, which moving the shader does not compile anew", function()
    local folder <close> = kit.folder()
    local text =
      "layout(local_size_x = %d, local_size_y = 4) in;\nbuffer B { uint x; }; void main() { x = 1; }"
    for line = 1, 2 do
      local path = folder:write(line .. ".comp", ("\n"):rep(line - 1) .. text:format(1024))
      assert.equal(line, assert_refused(computing(path), "maxComputeWorkGroupInvocations").line)
    end
    local run <close> = weft.run(kit.graph(function(g)
      for index = 1, 2 do
        local path = folder:write(index .. ".glsl", ("\n"):rep(index) .. text:format(2))
        g:compute(
          "work" .. index,
          { shader = path, threads = 1, bind = { B = g:buffer("b" .. index, { bytes = 4 }) }, always = true }
        )
      end
    end))
    assert.equal(1, run:stats().pipelines)
  end)
end)

describe("subgroup_size", function()
  local shader = weft.glsl(requiring "GL_KHR_shader_subgroup_basic" .. [[
    layout(local_size_x = 128) in;
    buffer B { uint size, count; };
    void main() { size = gl_SubgroupSize; if (subgroupElect()) atomicAdd(count, 1u); }
  ]])

  it("gives each size that the device lists, and refuses the others", function()
    local listed = {}
    for _, size in ipairs(kit.device().subgroup_sizes) do
      listed[size] = true
    end
    for power = 0, 7 do
      local size = 1 << power
      local graph = computing(shader, { subgroup_size = size })
      assert.same({ size }, weft.plan(graph).needs.subgroup_sizes)
      if listed[size] then
        assert.same({ size, 128 // size }, { table.unpack(kit.words(output_of(graph)), 1, 2) })
      else
        assert_refused(graph, "subgroup_size")
      end
    end
  end)

  it("is a power of two", function()
    assert.equal("bad-value", weft.check(computing(shader, { subgroup_size = 24 }))[1].code)
  end)
end)

describe("a fused filter's need", function()
  it("is the plan's, and is laid to the filter that has it", function()
    local plan = weft.plan(kit.graph(function(g)
      local wide = weft.glsl(requiring(TYPES) .. "vec4 shade(vec2 uv) { return vec4(int64_t(uv.x * 8)); }")
      local first = g:filter("wide", { shader = wide })
      g:output("out", g:filter("add", { shader = kit.add, bind = { source = first } }))
    end))
    assert.same({ "shaderInt64" }, plan.needs.features)
    assert.same({ "shaderInt64" }, kit.named(plan.culled, "wide").needs)
  end)
end)

describe("the command line", function()
  local GRAPH = [[
    local weft = require "weft"
    return weft.graph { size = { 4, 4 }, params = { exact = false }, build = function(g, p)
      local b = g:buffer("b", { bytes = 8, clear = 0 })
      g:compute("sum", { threads = 1, bind = { B = b }, defines = { EXACT = p.exact and 1 or 0 }, shader = "sum.comp" })
      g:output("out", b)
    end }
  ]]
  local SUM = requiring "GL_EXT_shader_atomic_float"
    .. [[
    shared float part[300];
    buffer B { float x; };
    void main() {
      atomicAdd(x, part[0]);
      #if EXACT
      x = float(double(x) / 3);
      #endif
    }
  ]]
  local folder

  local function printed(command)
    local status, output, errors = folder:shell(command)
    assert.equal(0, status, errors)
    return output
  end

  lazy_setup(function()
    folder = kit.folder()
    folder:write("graph.lua", GRAPH)
    folder:write("sum.comp", SUM)
  end)

  lazy_teardown(function()
    local _ <close> = folder
  end)

  it("lists what a graph needs, with no device", function()
    local ATOMICS = { "VK_EXT_shader_atomic_float", "shaderBufferFloat32AtomicAdd" }
    local weft_alone = "VK_DRIVER_FILES=none VK_ICD_FILENAMES=none weft "
    local plan = json.decode(printed(weft_alone .. "plan graph.lua --json"))
    assert.same({ ATOMICS, 1200 }, { plan.needs.features, plan.needs.shared_bytes })
    local checked = json.decode(printed(weft_alone .. "check graph.lua --all --json")).needs[1]
    assert.same(
      { "graph.lua", { ATOMICS[1], ATOMICS[2], "shaderFloat64" } },
      { checked.graph, checked.features }
    )
    for _, command in ipairs { "plan", "check" } do
      assert.matches("shaderBufferFloat32AtomicAdd.*1200", printed(weft_alone .. command .. " graph.lua"))
    end
  end)

  it("lists what each device has", function()
    local device, text = json.decode(printed "weft devices --json").devices[1], printed "weft devices"
    -- Vulkan 1.3 promises these.
    assert.is_true(device.shared_bytes >= 16384 and device.workgroup_threads >= 128)
    assert.is_true(kit.has("vulkanMemoryModel", "bufferDeviceAddress"))
    for _, name in ipairs(device.features) do
      assert.matches(name, text, 1, true)
    end
  end)
end)

describe("a shader that lacks an #extension", function()
  it("is told which ones would do", function()
    local shader = weft.glsl "buffer B { float value; }; void main() { value = float(1.0hf); }"
    local problem = kit.problem(weft.run, computing(shader))
    assert.equal("shader", problem.code)
    assert.matches(TYPES .. "_float16", problem.message, 1, true)
  end)
end)
