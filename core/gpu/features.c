/* Finding which features a device has, and enabling them. */
#include "gpu/native.h"

#include <stdlib.h>
#include <string.h>

#define CORE FEATURE_COUNT
#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define AT(member) offsetof(feature_groups, member)

/* The structs of features, each with the extension that brings it, or with either of two. */
static const struct {
  size_t offset;
  uint32_t type;
  feature extension, alternative;
} GROUPS[] = {
    {AT(v11), TYPE(VULKAN_1_1_FEATURES), CORE, CORE},
    {AT(v12), TYPE(VULKAN_1_2_FEATURES), CORE, CORE},
    {AT(v13), TYPE(VULKAN_1_3_FEATURES), CORE, CORE},
    {AT(mesh), TYPE(MESH_SHADER_FEATURES_EXT), FEATURE_EXT_MESH, CORE},
    {AT(shading_rate), TYPE(FRAGMENT_SHADING_RATE_FEATURES_KHR), FEATURE_EXT_SHADING_RATE, CORE},
    {AT(barycentrics), TYPE(FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR), FEATURE_EXT_BARYCENTRICS,
     FEATURE_EXT_BARYCENTRICS_NV},
    {AT(interlock), TYPE(FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT), FEATURE_EXT_INTERLOCK, CORE},
    {AT(shared), TYPE(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR), FEATURE_EXT_SHARED, CORE},
    {AT(image_int64), TYPE(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT), FEATURE_EXT_IMAGE_INT64, CORE},
    {AT(atomics), TYPE(SHADER_ATOMIC_FLOAT_FEATURES_EXT), FEATURE_EXT_ATOMICS, CORE},
    {AT(atomics2), TYPE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT), FEATURE_EXT_ATOMICS2, CORE},
    {AT(control_flow), TYPE(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR), FEATURE_EXT_CONTROL_FLOW,
     CORE},
    {AT(derivatives), TYPE(COMPUTE_SHADER_DERIVATIVES_FEATURES_NV), FEATURE_EXT_DERIVATIVES,
     FEATURE_EXT_DERIVATIVES_NV},
    {AT(clock), TYPE(SHADER_CLOCK_FEATURES_KHR), FEATURE_EXT_CLOCK, CORE},
    {AT(sm_builtins), TYPE(SHADER_SM_BUILTINS_FEATURES_NV), FEATURE_EXT_SM_BUILTINS, CORE},
    {AT(statistics), TYPE(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), FEATURE_EXT_STATISTICS, CORE},
    {AT(matrices_nv), TYPE(COOPERATIVE_MATRIX_FEATURES_NV), FEATURE_EXT_MATRICES_NV, CORE},
    {AT(matrices), 1000506000, FEATURE_EXT_MATRICES, CORE},
    {AT(float_controls2), 1000528000, FEATURE_EXT_FLOAT_CONTROLS2, CORE},
    {AT(fma), 1000579000, FEATURE_EXT_FMA, CORE},
    {AT(rotate), 1000416000, FEATURE_EXT_ROTATE, CORE},
    {AT(reconvergence), 1000434000, FEATURE_EXT_RECONVERGENCE, CORE},
    {AT(quad_control), 1000235000, FEATURE_EXT_QUAD_CONTROL, CORE},
    {AT(expect), 1000544000, FEATURE_EXT_EXPECT, CORE},
    {AT(replicated), 1000564000, FEATURE_EXT_REPLICATED, CORE},
};

/* For the extensions that are newer than Weft's oldest headers: the patch number of a release that has them.
 */
static const uint16_t KNOWN_SINCE[FEATURE_COUNT] = {
    [FEATURE_EXT_MATRICES] = 255,      [FEATURE_EXT_FLOAT_CONTROLS2] = 276, [FEATURE_EXT_ROTATE] = 276,
    [FEATURE_EXT_RECONVERGENCE] = 276, [FEATURE_EXT_QUAD_CONTROL] = 276,    [FEATURE_EXT_EXPECT] = 276,
    [FEATURE_EXT_REPLICATED] = 286,    [FEATURE_EXT_DERIVATIVES] = 295,     [FEATURE_EXT_FMA] = 329};

/* Some bits of a word among the groups. An extension has none. */
static const struct {
  size_t offset;
  uint32_t mask;
} PLACES[] = {
#define BIT_PLACE(id, group, member, ...) {AT(group.member), VK_TRUE},
#define FLAG_PLACE(id, name, field, flag, ...) {AT(properties11.subgroupSupported##field), VK_##flag},
#define EXTENSION_PLACE(...) {0, 0},
    FEATURE_ROWS(BIT_PLACE, FLAG_PLACE, EXTENSION_PLACE)};

static bool is_extension(feature which) {
  return !PLACES[which].mask;
}

static uint32_t *word_of(feature_groups *groups, feature which) {
  return (uint32_t *)((char *)groups + PLACES[which].offset);
}

/* Links the groups that a device with these extensions knows, and returns the first. */
static void *chain_groups(feature_groups *groups, const feature_set *has, void *next) {
  for (size_t i = 0; i < COUNT_OF(GROUPS); i++) {
    feature first = GROUPS[i].extension, second = GROUPS[i].alternative;
    if (first != CORE && !features_have(has, first) && (second == CORE || !features_have(has, second)))
      continue;
    VkBaseOutStructure head = {(VkStructureType)GROUPS[i].type, next};
    next = memcpy((char *)groups + GROUPS[i].offset, &head, sizeof head);
  }
  return next;
}

static void find_extensions(gpu_adapter *adapter, uint32_t layer_version) {
  uint32_t count;
  VkExtensionProperties *offered = adapter_extensions(adapter, &count);
  for (feature which = 0; which < FEATURE_COUNT; which++) {
    bool too_new = layer_version && VK_API_VERSION_PATCH(layer_version) < KNOWN_SINCE[which];
    for (uint32_t i = 0; is_extension(which) && !too_new && i < count; i++)
      if (!strcmp(offered[i].extensionName, feature_name(which)))
        features_add(&adapter->has, which);
  }
  free(offered);
}

/* lavapipe 22 draws each view of a triangle that it has clipped into the same layer. */
static bool misplaces_views(const VkPhysicalDeviceVulkan12Properties *driver) {
  static const char release[] = "Mesa 22.";
  return driver->driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
         !strncmp(driver->driverInfo, release, strlen(release));
}

void features_inspect(gpu_adapter *adapter, uint32_t layer_version) {
  feature_groups *groups = &adapter->features;
  find_extensions(adapter, layer_version);
  VkPhysicalDeviceFeatures2 all = {.sType = TYPE(FEATURES_2),
                                   .pNext = chain_groups(groups, &adapter->has, NULL)};
  vkGetPhysicalDeviceFeatures2(adapter->handle, &all);
  groups->v10 = all.features;
  groups->properties11 = adapter->properties11;
  groups->properties12 = adapter->properties12;
  groups->v11.multiview &= !misplaces_views(&adapter->properties12);
  /* lavapipe crashes when it is asked about the residency of an image that is not sparse, and none is. */
  groups->v10.shaderResourceResidency &= adapter->properties12.driverID != VK_DRIVER_ID_MESA_LLVMPIPE;
  for (feature which = 0; which < FEATURE_COUNT; which++)
    if (*word_of(groups, which) & PLACES[which].mask)
      features_add(&adapter->has, which);
}

/* Every device of Vulkan 1.3 has these, so no pass lists them among its needs. */
static void request_guaranteed(feature_groups *groups) {
  groups->v12.uniformBufferStandardLayout = true;
  groups->v12.hostQueryReset = true;
  groups->v12.timelineSemaphore = true;
  groups->v13.robustImageAccess = true;
  groups->v13.shaderDemoteToHelperInvocation = true;
  groups->v13.shaderTerminateInvocation = true;
  groups->v13.shaderZeroInitializeWorkgroupMemory = true;
  groups->v13.shaderIntegerDotProduct = true;
  groups->v13.synchronization2 = true;
  groups->v13.dynamicRendering = true;
  groups->v13.maintenance4 = true;
}

void features_request(const gpu_adapter *adapter, void *next, feature_request *request) {
  *request = (feature_request){.groups.v10 = adapter->features.v10};
  feature_groups *groups = &request->groups;
  request_guaranteed(groups);
  groups->matrices.robust = adapter->features.matrices.robust;
  groups->matrices_nv.robust = adapter->features.matrices_nv.robust;
  for (feature which = 0; which < FEATURE_COUNT; which++) {
    if (!features_have(&adapter->has, which))
      continue;
    if (is_extension(which))
      request->extensions[request->extension_count++] = feature_name(which);
    else
      *word_of(groups, which) |= PLACES[which].mask;
  }
  request->chain = chain_groups(groups, &adapter->has, next);
}
