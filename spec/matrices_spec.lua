-- Cooperative matrices, in both forms: a product of the shape that the device lists, against plain sums.
local kit = require "spec.kit"
local spirv = require "spec.spirv_kit"
local weft = require "weft"

-- The buffer has the float32 accumulator and then, from byte 4,096 and 8,192, the two float16 factors.
local FACTOR_A, FACTOR_B, BYTES = 4096, 8192, 12288

local NV = weft.glsl [[
  #extension GL_NV_cooperative_matrix : require
  #extension GL_KHR_memory_scope_semantics : require
  #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
  #pragma use_vulkan_memory_model
  layout(local_size_x_id = 3) in;
  layout(constant_id = 0) const int M = 16;
  layout(constant_id = 1) const int N = 16;
  layout(constant_id = 2) const int K = 16;
  layout(constant_id = 3) const uint width = 32;
  buffer B { float sums[1024]; float16_t left[2048], right[2048]; };
  void main() {
    fcoopmatNV<16, gl_ScopeSubgroup, M, K> a;
    fcoopmatNV<16, gl_ScopeSubgroup, K, N> b;
    fcoopmatNV<32, gl_ScopeSubgroup, M, N> c;
    coopMatLoadNV(a, left, 0, K, false);
    coopMatLoadNV(b, right, 0, N, false);
    coopMatLoadNV(c, sums, 0, N, false);
    coopMatStoreNV(coopMatMulAddNV(a, b, c), sums, 0, N, false);
  }
]]

-- The same in the KHR form. Older assemblers lack it, so `!` gives its words: the capability 6022, and the
-- type, the load, the store and the product, which are the instructions 0x1168 to 0x116b. An OpNoLine
-- ends the instruction before them.
local KHR = [[
  OpCapability Shader
  OpCapability Float16
  OpCapability StorageBuffer16BitAccess
  OpCapability VulkanMemoryModel
  OpCapability !6022
  OpExtension "SPV_KHR_cooperative_matrix"
  OpMemoryModel Logical Vulkan
  OpEntryPoint GLCompute %main "main" %B
  OpExecutionModeId %main LocalSizeId %width %one %one
  OpName %Block "B"
  OpName %M "M"
  OpName %N "N"
  OpName %K "K"
  OpName %width "width"
  OpDecorate %M SpecId 0
  OpDecorate %N SpecId 1
  OpDecorate %K SpecId 2
  OpDecorate %width SpecId 3
  OpDecorate %floats ArrayStride 4
  OpDecorate %halves ArrayStride 2
  OpDecorate %Block Block
  OpMemberDecorate %Block 0 Offset 0
  OpMemberDecorate %Block 1 Offset 4096
  OpMemberDecorate %Block 2 Offset 8192
  OpDecorate %B DescriptorSet 0
  OpDecorate %B Binding 0
  %void = OpTypeVoid
  %procedure = OpTypeFunction %void
  %uint = OpTypeInt 32 0
  %half = OpTypeFloat 16
  %float = OpTypeFloat 32
  %zero = OpConstant %uint 0
  %one = OpConstant %uint 1
  %two = OpConstant %uint 2
  %subgroup = OpConstant %uint 3
  %float_count = OpConstant %uint 1024
  %half_count = OpConstant %uint 2048
  %M = OpSpecConstant %uint 16
  %N = OpSpecConstant %uint 16
  %K = OpSpecConstant %uint 16
  %width = OpSpecConstant %uint 32
  %floats = OpTypeArray %float %float_count
  %halves = OpTypeArray %half %half_count
  %Block = OpTypeStruct %floats %halves %halves
  OpNoLine
  !0x71168 %MatrixA %half %subgroup %M %K %zero
  !0x71168 %MatrixB %half %subgroup %K %N %one
  !0x71168 %MatrixC %float %subgroup %M %N %two
  %to_block = OpTypePointer StorageBuffer %Block
  %to_float = OpTypePointer StorageBuffer %float
  %to_half = OpTypePointer StorageBuffer %half
  %B = OpVariable %to_block StorageBuffer
  %main = OpFunction %void None %procedure
  %start = OpLabel
  %sums = OpAccessChain %to_float %B %zero %zero
  %left = OpAccessChain %to_half %B %one %zero
  %right = OpAccessChain %to_half %B %two %zero
  OpNoLine
  !0x61169 %MatrixA %a %left %zero %K
  !0x61169 %MatrixB %b %right %zero %N
  !0x61169 %MatrixC %c %sums %zero %N
  !0x6116b %MatrixC %d %a %b %c
  !0x5116a %sums %d %zero %N
  OpReturn
  OpFunctionEnd
]]

-- The float16 bits of 0 to 4.
local HALVES = { [0] = 0, 0x3c00, 0x4000, 0x4200, 0x4400 }

local function left(row, column)
  return (row + 2 * column) % 5
end

local function right(row, column)
  return (3 * row + column * column) % 5
end

local function packed(rows, columns, bytes, format, value_at)
  local parts = {}
  for index = 0, rows * columns - 1 do
    parts[index + 1] = string.pack(format, value_at(index // columns, index % columns))
  end
  local data = table.concat(parts)
  return data .. ("\0"):rep(bytes - #data)
end

local function data_for(shape)
  return packed(shape.m, shape.n, FACTOR_A, "f", function(row)
    return row
  end) .. packed(shape.m, shape.k, FACTOR_B - FACTOR_A, "I2", function(row, column)
    return HALVES[left(row, column)]
  end) .. packed(shape.k, shape.n, BYTES - FACTOR_B, "I2", function(row, column)
    return HALVES[right(row, column)]
  end)
end

local function product(shader, shape, width)
  return kit.graph(function(g)
    local buffer = g:buffer("b", { data = data_for(shape) })
    local bind = { B = buffer, M = shape.m, N = shape.n, K = shape.k, width = width }
    g:compute("product", { shader = shader, groups = 1, bind = bind })
    g:output("out", buffer)
  end)
end

local function listed_shape(nv)
  for _, shape in ipairs(kit.device().matrix_shapes) do
    if shape.nv == nv and shape.a == "float16" and shape.c == "float32" and shape.result == "float32" then
      return shape
    end
  end
end

for _, form in ipairs {
  { name = "KHR", feature = "cooperativeMatrix", nv = false },
  { name = "NV", feature = "cooperativeMatrixNV", nv = true },
} do
  describe("a cooperative matrix in the " .. form.name .. " form", function()
    local folder, shader

    lazy_setup(function()
      folder = kit.folder()
      shader = form.nv and NV or spirv.assemble(folder, KHR, "1.6")
    end)

    lazy_teardown(function()
      local _ <close> = folder
    end)

    it("is among a plan's needs, with its shape", function()
      local shapes = weft.plan(product(shader, { m = 16, n = 8, k = 4 }, 32)).needs.matrix_shapes
      local components = { a = "float16", b = "float16", c = "float32", result = "float32" }
      components.m, components.n, components.k, components.nv, components.saturates = 16, 8, 4, form.nv, false
      assert.same({ components }, shapes)
    end)

    kit.lacking(form.feature)("is refused by a device without it", function()
      local problem = kit.problem(weft.run, product(shader, { m = 16, n = 16, k = 16 }, 32))
      assert.equal("unsupported", problem.code)
      assert.matches(form.feature, problem.message)
    end)

    kit.needing(form.feature)(
      "multiplies in the shape that the device lists, and in no other #modern",
      function()
        local shape, width = listed_shape(form.nv), kit.device().subgroup_sizes[1]
        local run <close> = weft.run(product(shader, shape, width))
        run:step()
        local sums = run:read "out"
        for index = 0, shape.m * shape.n - 1 do
          local row, column = index // shape.n, index % shape.n
          local expected = row
          for step = 0, shape.k - 1 do
            expected = expected + left(row, step) * right(step, column)
          end
          assert.equal(expected, (string.unpack("f", sums, 4 * index + 1)))
        end
        assert.equal(
          "unsupported",
          kit.problem(weft.run, product(shader, { m = 3, n = 5, k = 7 }, width)).code
        )
        assert.equal("unsupported", kit.problem(weft.run, product(shader, shape, width - 1)).code)
      end
    )
  end)
end
