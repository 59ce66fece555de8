/* What a device may have or lack, and a pass may need. A feature is one row here, from which come its
 * enumerator, its name, its place in Vulkan, and the SPIR-V capabilities that ask for it. The names are
 * Vulkan's own, as vulkaninfo prints them. A device enables each one that it has. */
#ifndef WEFT_SHADER_FEATURE_H
#define WEFT_SHADER_FEATURE_H

#include "weft/feature.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each kind of row starts with its enumerator and ends with one or two capabilities, or `None`. One that no
 * capability tells is found by worker/needs/, or asked for by pass_need.
 *
 *   BIT(group, member)          a member of one of the structs in gpu/features.h
 *   FLAG(name, field, flag)     a flag among the Vulkan 1.1 properties
 *   EXTENSION(name, SPIR-V's)   a Vulkan extension, less its "VK_", and the SPIR-V extensions that it allows
 */
/* clang-format off */
#define FEATURE_ROWS(BIT, FLAG, EXTENSION) \
  /* Drawing */ \
  BIT(MULTI_DRAW, v10, multiDrawIndirect, None) \
  BIT(DRAW_FIRST_INSTANCE, v10, drawIndirectFirstInstance, None) \
  BIT(DRAW_COUNT, v12, drawIndirectCount, None) \
  BIT(DRAW_PARAMETERS, v11, shaderDrawParameters, DrawParameters) \
  BIT(WIREFRAME, v10, fillModeNonSolid, None) \
  BIT(DEPTH_CLAMP, v10, depthClamp, None) \
  BIT(INDEPENDENT_BLEND, v10, independentBlend, None) \
  BIT(DUAL_SOURCE_BLEND, v10, dualSrcBlend, None) \
  BIT(WIDE_LINES, v10, wideLines, None) \
  BIT(ANISOTROPY, v10, samplerAnisotropy, None) \
  BIT(COMPRESSION_BC, v10, textureCompressionBC, None) \
  BIT(MESH_SHADER, mesh, meshShader, MeshShadingEXT) \
  BIT(TASK_SHADER, mesh, taskShader, None) \
  BIT(MESH_MULTIVIEW, mesh, multiviewMeshShader, None) \
  BIT(OUTPUT_LAYER, v12, shaderOutputLayer, ShaderLayer) \
  BIT(OUTPUT_VIEWPORT, v12, shaderOutputViewportIndex, ShaderViewportIndex) \
  BIT(MULTI_VIEWPORT, v10, multiViewport, MultiViewport) \
  BIT(MULTIVIEW, v11, multiview, MultiView) \
  BIT(CLIP_DISTANCE, v10, shaderClipDistance, ClipDistance) \
  BIT(CULL_DISTANCE, v10, shaderCullDistance, CullDistance) \
  BIT(SAMPLE_SHADING, v10, sampleRateShading, SampleRateShading, InterpolationFunction) \
  BIT(SHADING_RATE, shading_rate, pipelineFragmentShadingRate, FragmentShadingRateKHR) \
  BIT(BARYCENTRICS, barycentrics, fragmentShaderBarycentric, FragmentBarycentricKHR) \
  BIT(PIXEL_INTERLOCK, interlock, fragmentShaderPixelInterlock, FragmentShaderPixelInterlockEXT) \
  BIT(SAMPLE_INTERLOCK, interlock, fragmentShaderSampleInterlock, FragmentShaderSampleInterlockEXT) \
  BIT(VERTEX_STORES, v10, vertexPipelineStoresAndAtomics, None) \
  BIT(FRAGMENT_STORES, v10, fragmentStoresAndAtomics, None) \
  /* A fragment shader declares one of these to read gl_PrimitiveID or gl_Layer. */ \
  BIT(GEOMETRY, v10, geometryShader, Geometry) \
  BIT(TESSELLATION, v10, tessellationShader, Tessellation) \
  /* Numbers */ \
  BIT(FLOAT64, v10, shaderFloat64, Float64) \
  BIT(FLOAT16, v12, shaderFloat16, Float16) \
  BIT(INT64, v10, shaderInt64, Int64) \
  BIT(INT16, v10, shaderInt16, Int16) \
  BIT(INT8, v12, shaderInt8, Int8) \
  BIT(DENORM_PRESERVE16, properties12, shaderDenormPreserveFloat16, None) \
  BIT(DENORM_PRESERVE32, properties12, shaderDenormPreserveFloat32, None) \
  BIT(DENORM_PRESERVE64, properties12, shaderDenormPreserveFloat64, None) \
  BIT(DENORM_FLUSH16, properties12, shaderDenormFlushToZeroFloat16, None) \
  BIT(DENORM_FLUSH32, properties12, shaderDenormFlushToZeroFloat32, None) \
  BIT(DENORM_FLUSH64, properties12, shaderDenormFlushToZeroFloat64, None) \
  BIT(NAN_PRESERVE16, properties12, shaderSignedZeroInfNanPreserveFloat16, None) \
  BIT(NAN_PRESERVE32, properties12, shaderSignedZeroInfNanPreserveFloat32, None) \
  BIT(NAN_PRESERVE64, properties12, shaderSignedZeroInfNanPreserveFloat64, None) \
  BIT(ROUND_TO_EVEN16, properties12, shaderRoundingModeRTEFloat16, None) \
  BIT(ROUND_TO_EVEN32, properties12, shaderRoundingModeRTEFloat32, None) \
  BIT(ROUND_TO_EVEN64, properties12, shaderRoundingModeRTEFloat64, None) \
  BIT(ROUND_TO_ZERO16, properties12, shaderRoundingModeRTZFloat16, None) \
  BIT(ROUND_TO_ZERO32, properties12, shaderRoundingModeRTZFloat32, None) \
  BIT(ROUND_TO_ZERO64, properties12, shaderRoundingModeRTZFloat64, None) \
  BIT(FLOAT_CONTROLS2, float_controls2, shaderFloatControls2, FloatControls2) \
  BIT(FMA16, fma, shaderFmaFloat16, None) \
  BIT(FMA32, fma, shaderFmaFloat32, None) \
  BIT(FMA64, fma, shaderFmaFloat64, None) \
  BIT(MATRICES, matrices, cooperativeMatrix, CooperativeMatrixKHR) \
  BIT(MATRICES_NV, matrices_nv, cooperativeMatrixNV, CooperativeMatrixNV) \
  /* Memory */ \
  BIT(STORAGE16, v11, storageBuffer16BitAccess, StorageBuffer16BitAccess) \
  BIT(UNIFORM16, v11, uniformAndStorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess) \
  BIT(PUSH16, v11, storagePushConstant16, StoragePushConstant16) \
  BIT(VARYING16, v11, storageInputOutput16, StorageInputOutput16) \
  BIT(STORAGE8, v12, storageBuffer8BitAccess, StorageBuffer8BitAccess) \
  BIT(UNIFORM8, v12, uniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess) \
  BIT(PUSH8, v12, storagePushConstant8, StoragePushConstant8) \
  BIT(SCALAR_LAYOUT, v12, scalarBlockLayout, None) \
  BIT(BUFFER_ADDRESS, v12, bufferDeviceAddress, PhysicalStorageBufferAddresses) \
  BIT(BUFFER_POINTERS, v11, variablePointersStorageBuffer, VariablePointersStorageBuffer) \
  BIT(VARIABLE_POINTERS, v11, variablePointers, VariablePointers) \
  BIT(MEMORY_MODEL, v12, vulkanMemoryModel, VulkanMemoryModel) \
  BIT(MEMORY_MODEL_DEVICE, v12, vulkanMemoryModelDeviceScope, VulkanMemoryModelDeviceScope) \
  BIT(MEMORY_MODEL_CHAINS, v12, vulkanMemoryModelAvailabilityVisibilityChains, None) \
  BIT(SHARED_LAYOUT, shared, workgroupMemoryExplicitLayout, WorkgroupMemoryExplicitLayoutKHR) \
  BIT(SHARED_SCALAR_LAYOUT, shared, workgroupMemoryExplicitLayoutScalarBlockLayout, None) \
  BIT(SHARED8, shared, workgroupMemoryExplicitLayout8BitAccess, WorkgroupMemoryExplicitLayout8BitAccessKHR) \
  BIT(SHARED16, shared, workgroupMemoryExplicitLayout16BitAccess, \
      WorkgroupMemoryExplicitLayout16BitAccessKHR) \
  /* Atomics */ \
  BIT(BUFFER_INT64_ATOMICS, v12, shaderBufferInt64Atomics, None) \
  BIT(SHARED_INT64_ATOMICS, v12, shaderSharedInt64Atomics, None) \
  BIT(IMAGE_INT64_ATOMICS, image_int64, shaderImageInt64Atomics, Int64ImageEXT) \
  BIT(BUFFER_FLOAT16_ATOMICS, atomics2, shaderBufferFloat16Atomics, None) \
  BIT(BUFFER_FLOAT16_ADD, atomics2, shaderBufferFloat16AtomicAdd, None) \
  BIT(BUFFER_FLOAT16_MIN_MAX, atomics2, shaderBufferFloat16AtomicMinMax, None) \
  BIT(BUFFER_FLOAT32_ATOMICS, atomics, shaderBufferFloat32Atomics, None) \
  BIT(BUFFER_FLOAT32_ADD, atomics, shaderBufferFloat32AtomicAdd, None) \
  BIT(BUFFER_FLOAT32_MIN_MAX, atomics2, shaderBufferFloat32AtomicMinMax, None) \
  BIT(BUFFER_FLOAT64_ATOMICS, atomics, shaderBufferFloat64Atomics, None) \
  BIT(BUFFER_FLOAT64_ADD, atomics, shaderBufferFloat64AtomicAdd, None) \
  BIT(BUFFER_FLOAT64_MIN_MAX, atomics2, shaderBufferFloat64AtomicMinMax, None) \
  BIT(SHARED_FLOAT16_ATOMICS, atomics2, shaderSharedFloat16Atomics, None) \
  BIT(SHARED_FLOAT16_ADD, atomics2, shaderSharedFloat16AtomicAdd, None) \
  BIT(SHARED_FLOAT16_MIN_MAX, atomics2, shaderSharedFloat16AtomicMinMax, None) \
  BIT(SHARED_FLOAT32_ATOMICS, atomics, shaderSharedFloat32Atomics, None) \
  BIT(SHARED_FLOAT32_ADD, atomics, shaderSharedFloat32AtomicAdd, None) \
  BIT(SHARED_FLOAT32_MIN_MAX, atomics2, shaderSharedFloat32AtomicMinMax, None) \
  BIT(SHARED_FLOAT64_ATOMICS, atomics, shaderSharedFloat64Atomics, None) \
  BIT(SHARED_FLOAT64_ADD, atomics, shaderSharedFloat64AtomicAdd, None) \
  BIT(SHARED_FLOAT64_MIN_MAX, atomics2, shaderSharedFloat64AtomicMinMax, None) \
  BIT(IMAGE_FLOAT32_ATOMICS, atomics, shaderImageFloat32Atomics, None) \
  BIT(IMAGE_FLOAT32_ADD, atomics, shaderImageFloat32AtomicAdd, None) \
  BIT(IMAGE_FLOAT32_MIN_MAX, atomics2, shaderImageFloat32AtomicMinMax, None) \
  /* Images */ \
  BIT(CUBE_ARRAYS, v10, imageCubeArray, ImageCubeArray, SampledCubeArray) \
  BIT(GATHER_OFFSETS, v10, shaderImageGatherExtended, ImageGatherExtended) \
  BIT(MULTISAMPLED_STORAGE, v10, shaderStorageImageMultisample, StorageImageMultisample, ImageMSArray) \
  BIT(READ_WITHOUT_FORMAT, v10, shaderStorageImageReadWithoutFormat, StorageImageReadWithoutFormat) \
  BIT(WRITE_WITHOUT_FORMAT, v10, shaderStorageImageWriteWithoutFormat, StorageImageWriteWithoutFormat) \
  BIT(RESIDENCY, v10, shaderResourceResidency, SparseResidency) \
  BIT(MIN_LOD, v10, shaderResourceMinLod, MinLod) \
  /* Arrays of descriptors */ \
  BIT(UNSIZED_ARRAYS, v12, runtimeDescriptorArray, RuntimeDescriptorArray) \
  BIT(SAMPLED_INDEXING, v10, shaderSampledImageArrayDynamicIndexing, SampledImageArrayDynamicIndexing) \
  BIT(IMAGE_INDEXING, v10, shaderStorageImageArrayDynamicIndexing, StorageImageArrayDynamicIndexing) \
  BIT(BUFFER_INDEXING, v10, shaderStorageBufferArrayDynamicIndexing, StorageBufferArrayDynamicIndexing) \
  BIT(UNIFORM_INDEXING, v10, shaderUniformBufferArrayDynamicIndexing, UniformBufferArrayDynamicIndexing) \
  BIT(UNIFORM_TEXEL_INDEXING, v12, shaderUniformTexelBufferArrayDynamicIndexing, \
      UniformTexelBufferArrayDynamicIndexing) \
  BIT(STORAGE_TEXEL_INDEXING, v12, shaderStorageTexelBufferArrayDynamicIndexing, \
      StorageTexelBufferArrayDynamicIndexing) \
  BIT(SAMPLED_NONUNIFORM, v12, shaderSampledImageArrayNonUniformIndexing, \
      SampledImageArrayNonUniformIndexing) \
  BIT(IMAGE_NONUNIFORM, v12, shaderStorageImageArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing) \
  BIT(BUFFER_NONUNIFORM, v12, shaderStorageBufferArrayNonUniformIndexing, \
      StorageBufferArrayNonUniformIndexing) \
  BIT(UNIFORM_NONUNIFORM, v12, shaderUniformBufferArrayNonUniformIndexing, \
      UniformBufferArrayNonUniformIndexing) \
  BIT(UNIFORM_TEXEL_NONUNIFORM, v12, shaderUniformTexelBufferArrayNonUniformIndexing, \
      UniformTexelBufferArrayNonUniformIndexing) \
  BIT(STORAGE_TEXEL_NONUNIFORM, v12, shaderStorageTexelBufferArrayNonUniformIndexing, \
      StorageTexelBufferArrayNonUniformIndexing) \
  /* Subgroups */ \
  FLAG(SUBGROUP_VOTE, subgroupVote, Operations, SUBGROUP_FEATURE_VOTE_BIT, GroupNonUniformVote) \
  FLAG(SUBGROUP_ARITHMETIC, subgroupArithmetic, Operations, SUBGROUP_FEATURE_ARITHMETIC_BIT, \
       GroupNonUniformArithmetic) \
  FLAG(SUBGROUP_BALLOT, subgroupBallot, Operations, SUBGROUP_FEATURE_BALLOT_BIT, GroupNonUniformBallot) \
  FLAG(SUBGROUP_SHUFFLE, subgroupShuffle, Operations, SUBGROUP_FEATURE_SHUFFLE_BIT, GroupNonUniformShuffle) \
  FLAG(SUBGROUP_SHUFFLE_RELATIVE, subgroupShuffleRelative, Operations, \
       SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT, GroupNonUniformShuffleRelative) \
  FLAG(SUBGROUP_CLUSTERED, subgroupClustered, Operations, SUBGROUP_FEATURE_CLUSTERED_BIT, \
       GroupNonUniformClustered) \
  FLAG(SUBGROUP_QUAD, subgroupQuad, Operations, SUBGROUP_FEATURE_QUAD_BIT, GroupNonUniformQuad) \
  FLAG(VERTEX_SUBGROUPS, subgroupsInVertexStage, Stages, SHADER_STAGE_VERTEX_BIT, None) \
  FLAG(FRAGMENT_SUBGROUPS, subgroupsInFragmentStage, Stages, SHADER_STAGE_FRAGMENT_BIT, None) \
  FLAG(TASK_SUBGROUPS, subgroupsInTaskStage, Stages, SHADER_STAGE_TASK_BIT_EXT, None) \
  FLAG(MESH_SUBGROUPS, subgroupsInMeshStage, Stages, SHADER_STAGE_MESH_BIT_EXT, None) \
  BIT(QUADS_IN_ALL_STAGES, properties11, subgroupQuadOperationsInAllStages, None) \
  BIT(SUBGROUP_EXTENDED_TYPES, v12, shaderSubgroupExtendedTypes, None) \
  BIT(SUBGROUP_DYNAMIC_BROADCAST, v12, subgroupBroadcastDynamicId, None) \
  BIT(SUBGROUP_SIZE, v13, subgroupSizeControl, None) \
  BIT(FULL_SUBGROUPS, v13, computeFullSubgroups, None) \
  BIT(SUBGROUP_ROTATE, rotate, shaderSubgroupRotate, GroupNonUniformRotateKHR) \
  BIT(SUBGROUP_ROTATE_CLUSTERED, rotate, shaderSubgroupRotateClustered, None) \
  BIT(UNIFORM_CONTROL_FLOW, control_flow, shaderSubgroupUniformControlFlow, None) \
  BIT(RECONVERGENCE, reconvergence, shaderMaximalReconvergence, None) \
  BIT(QUAD_CONTROL, quad_control, shaderQuadControl, QuadControlKHR) \
  BIT(DERIVATIVE_QUADS, derivatives, computeDerivativeGroupQuads, ComputeDerivativeGroupQuadsNV) \
  BIT(DERIVATIVE_LINEAR, derivatives, computeDerivativeGroupLinear, ComputeDerivativeGroupLinearNV) \
  /* The rest */ \
  BIT(SUBGROUP_CLOCK, clock, shaderSubgroupClock, None) \
  BIT(DEVICE_CLOCK, clock, shaderDeviceClock, None) \
  BIT(EXPECT_ASSUME, expect, shaderExpectAssume, ExpectAssumeKHR) \
  BIT(REPLICATED_COMPOSITES, replicated, shaderReplicatedComposites, ReplicatedCompositesEXT) \
  BIT(SM_BUILTINS, sm_builtins, shaderSMBuiltins, ShaderSMBuiltinsNV) \
  BIT(STATISTICS, statistics, pipelineExecutableInfo, None) \
  EXTENSION(EXT_MESH, EXT_mesh_shader, "SPV_EXT_mesh_shader", None) \
  EXTENSION(EXT_LAYER, EXT_shader_viewport_index_layer, "", ShaderViewportIndexLayerEXT) \
  EXTENSION(EXT_SHADING_RATE, KHR_fragment_shading_rate, "SPV_KHR_fragment_shading_rate", None) \
  EXTENSION(EXT_BARYCENTRICS, KHR_fragment_shader_barycentric, "SPV_KHR_fragment_shader_barycentric", None) \
  EXTENSION(EXT_BARYCENTRICS_NV, NV_fragment_shader_barycentric, "SPV_NV_fragment_shader_barycentric", None) \
  EXTENSION(EXT_INTERLOCK, EXT_fragment_shader_interlock, "SPV_EXT_fragment_shader_interlock", None) \
  EXTENSION(EXT_STENCIL, EXT_shader_stencil_export, "SPV_EXT_shader_stencil_export", StencilExportEXT) \
  EXTENSION(EXT_COVERAGE, EXT_post_depth_coverage, "SPV_KHR_post_depth_coverage", \
            SampleMaskPostDepthCoverage) \
  EXTENSION(EXT_FLOAT_CONTROLS2, KHR_shader_float_controls2, "SPV_KHR_float_controls2", None) \
  EXTENSION(EXT_FMA, KHR_shader_fma, "SPV_KHR_fma", None) \
  EXTENSION(EXT_MATRICES, KHR_cooperative_matrix, "SPV_KHR_cooperative_matrix", None) \
  EXTENSION(EXT_MATRICES_NV, NV_cooperative_matrix, "SPV_NV_cooperative_matrix", None) \
  EXTENSION(EXT_SHARED, KHR_workgroup_memory_explicit_layout, "SPV_KHR_workgroup_memory_explicit_layout", \
            None) \
  EXTENSION(EXT_IMAGE_INT64, EXT_shader_image_atomic_int64, "SPV_EXT_shader_image_int64", None) \
  EXTENSION(EXT_ATOMICS, EXT_shader_atomic_float, "SPV_EXT_shader_atomic_float_add", None) \
  EXTENSION(EXT_ATOMICS2, EXT_shader_atomic_float2, \
            "SPV_EXT_shader_atomic_float_min_max SPV_EXT_shader_atomic_float16_add", None) \
  EXTENSION(EXT_BALLOT, EXT_shader_subgroup_ballot, "SPV_KHR_shader_ballot", SubgroupBallotKHR) \
  EXTENSION(EXT_VOTE, EXT_shader_subgroup_vote, "SPV_KHR_subgroup_vote", SubgroupVoteKHR) \
  EXTENSION(EXT_PARTITIONED, NV_shader_subgroup_partitioned, "SPV_NV_shader_subgroup_partitioned", \
            GroupNonUniformPartitionedNV) \
  EXTENSION(EXT_ROTATE, KHR_shader_subgroup_rotate, "SPV_KHR_subgroup_rotate", None) \
  EXTENSION(EXT_CONTROL_FLOW, KHR_shader_subgroup_uniform_control_flow, \
            "SPV_KHR_subgroup_uniform_control_flow", None) \
  EXTENSION(EXT_RECONVERGENCE, KHR_shader_maximal_reconvergence, "SPV_KHR_maximal_reconvergence", None) \
  EXTENSION(EXT_QUAD_CONTROL, KHR_shader_quad_control, "SPV_KHR_quad_control", None) \
  EXTENSION(EXT_DERIVATIVES, KHR_compute_shader_derivatives, "SPV_KHR_compute_shader_derivatives", None) \
  EXTENSION(EXT_DERIVATIVES_NV, NV_compute_shader_derivatives, "SPV_NV_compute_shader_derivatives", None) \
  EXTENSION(EXT_CLOCK, KHR_shader_clock, "SPV_KHR_shader_clock", ShaderClockKHR) \
  EXTENSION(EXT_EXPECT, KHR_shader_expect_assume, "SPV_KHR_expect_assume", None) \
  EXTENSION(EXT_REPLICATED, EXT_shader_replicated_composites, "SPV_EXT_replicated_composites", None) \
  EXTENSION(EXT_SM_BUILTINS, NV_shader_sm_builtins, "SPV_NV_shader_sm_builtins", None) \
  EXTENSION(EXT_STATISTICS, KHR_pipeline_executable_properties, "", None) \
  EXTENSION(EXT_AMD_MIN_MAX, AMD_shader_trinary_minmax, "SPV_AMD_shader_trinary_minmax", None) \
  EXTENSION(EXT_AMD_BALLOT, AMD_shader_ballot, "SPV_AMD_shader_ballot", Groups) \
  EXTENSION(EXT_AMD_GCN, AMD_gcn_shader, "SPV_AMD_gcn_shader", None) \
  EXTENSION(EXT_AMD_HALF, AMD_gpu_shader_half_float, "SPV_AMD_gpu_shader_half_float", None) \
  EXTENSION(EXT_AMD_INT16, AMD_gpu_shader_int16, "SPV_AMD_gpu_shader_int16", None) \
  EXTENSION(EXT_AMD_GATHER, AMD_texture_gather_bias_lod, "SPV_AMD_texture_gather_bias_lod", \
            ImageGatherBiasLodAMD) \
  EXTENSION(EXT_AMD_VERTICES, AMD_shader_explicit_vertex_parameter, \
            "SPV_AMD_shader_explicit_vertex_parameter", None)
/* clang-format on */

#define FEATURE_ENUMERATOR(id, ...) FEATURE_##id,
typedef enum feature {
  FEATURE_ROWS(FEATURE_ENUMERATOR, FEATURE_ENUMERATOR, FEATURE_ENUMERATOR) FEATURE_COUNT
} feature;

const char *feature_name(feature which);

/* A zeroed one is empty. */
typedef struct feature_set {
  uint64_t words[(FEATURE_COUNT + 63) / 64];
} feature_set;

static inline bool features_have(const feature_set *set, feature which) {
  return set->words[which / 64] >> which % 64 & 1;
}

static inline void features_add(feature_set *set, feature which) {
  set->words[which / 64] |= UINT64_C(1) << which % 64;
}

void features_add_all(feature_set *set, const feature_set *more);

/* The first of `needed` that is not in `had`, or FEATURE_COUNT. */
feature features_first_missing(const feature_set *needed, const feature_set *had);

/* Writes the names of a set, in the order of the rows, and returns how many there are. */
uint32_t features_name_all(const feature_set *set, const char *names[FEATURE_COUNT]);

/* Adds it unless it is there, or there is no room. */
void features_add_shape(weft_features *features, weft_matrix_shape shape);

#endif
