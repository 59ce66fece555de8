/* Where Vulkan keeps the rows of shader/feature.h. For this room alone. */
#ifndef WEFT_GPU_FEATURES_H
#define WEFT_GPU_FEATURES_H

#include "shader/feature.h"

#include <vulkan/vulkan.h>

/* Declares a struct of features that the oldest headers that build Weft lack. */
#define FEATURE_STRUCT(...)                                                                                  \
  struct {                                                                                                   \
    VkStructureType sType;                                                                                   \
    void *pNext;                                                                                             \
    VkBool32 __VA_ARGS__;                                                                                    \
  }

/* The groups that the rows name. */
typedef struct feature_groups {
  VkPhysicalDeviceFeatures v10;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  VkPhysicalDeviceVulkan13Features v13;
  VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
  VkPhysicalDeviceFragmentShadingRateFeaturesKHR shading_rate;
  VkPhysicalDeviceFragmentShaderBarycentricFeaturesKHR barycentrics;
  VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT interlock;
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared;
  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_int64;
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics;
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomics2;
  VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR control_flow;
  VkPhysicalDeviceComputeShaderDerivativesFeaturesNV derivatives;
  VkPhysicalDeviceShaderClockFeaturesKHR clock;
  VkPhysicalDeviceShaderSMBuiltinsFeaturesNV sm_builtins;
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics;
  FEATURE_STRUCT(cooperativeMatrix, robust) matrices;
  FEATURE_STRUCT(cooperativeMatrixNV, robust) matrices_nv; /* Vulkan gives both forms one name */
  FEATURE_STRUCT(shaderFmaFloat16, shaderFmaFloat32, shaderFmaFloat64) fma;
  FEATURE_STRUCT(shaderFloatControls2) float_controls2;
  FEATURE_STRUCT(shaderSubgroupRotate, shaderSubgroupRotateClustered) rotate;
  FEATURE_STRUCT(shaderMaximalReconvergence) reconvergence;
  FEATURE_STRUCT(shaderQuadControl) quad_control;
  FEATURE_STRUCT(shaderExpectAssume) expect;
  FEATURE_STRUCT(shaderReplicatedComposites) replicated;
  /* These are only read. */
  VkPhysicalDeviceVulkan11Properties properties11;
  VkPhysicalDeviceVulkan12Properties properties12;
} feature_groups;

struct gpu_adapter;

/* Sets the adapter's `features` and `has`, from its properties. `layer_version` is that of the validation
 * layer, or 0: a layer refuses what is newer than itself, so the device then goes without that. */
void features_inspect(struct gpu_adapter *adapter, uint32_t layer_version);

/* What a device is opened with. It points into itself. */
typedef struct feature_request {
  feature_groups groups;
  void *chain;
  const char *extensions[FEATURE_COUNT]; /* few features are extensions, so the caller has room for its own */
  uint32_t extension_count;
} feature_request;

/* Asks for every feature that the adapter has, and for what Weft itself uses. The chain ends with `next`. */
void features_request(const struct gpu_adapter *adapter, void *next, feature_request *request);

#endif
