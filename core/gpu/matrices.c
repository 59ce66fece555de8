/* The shapes of cooperative matrices that a device can multiply. */
#include "gpu/needs.h"

#include <stdio.h>

/* VK_KHR_cooperative_matrix is newer than the oldest headers that build Weft. */
enum { SHAPE_STRUCTURE = 1000506001 };

typedef struct khr_shape {
  VkStructureType type;
  void *next;
  uint32_t m, n, k;
  uint32_t components[ROLE_COUNT];
  VkBool32 saturates;
  uint32_t scope;
} khr_shape;

typedef VkResult(VKAPI_PTR *khr_lister)(VkPhysicalDevice device, uint32_t *count, khr_shape *shapes);

static void add_shape(weft_features *features, const khr_shape *shape, bool nv) {
  const char *names[ROLE_COUNT];
  for (matrix_role role = 0; role < ROLE_COUNT; role++) {
    if (shape->components[role] >= COMPONENT_COUNT || shape->scope != VK_SCOPE_SUBGROUP_NV)
      return;
    names[role] = matrix_component_name(shape->components[role]);
  }
  features_add_shape(features, (weft_matrix_shape){.m = shape->m,
                                                   .n = shape->n,
                                                   .k = shape->k,
                                                   .a = names[ROLE_A],
                                                   .b = names[ROLE_B],
                                                   .c = names[ROLE_C],
                                                   .result = names[ROLE_RESULT],
                                                   .nv = nv,
                                                   .saturates = shape->saturates});
}

static void list_khr(VkInstance instance, VkPhysicalDevice device, weft_features *features) {
  khr_lister list =
      (khr_lister)vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
  khr_shape shapes[WEFT_MAX_MATRIX_SHAPES];
  uint32_t count = COUNT_OF(shapes);
  for (uint32_t i = 0; i < count; i++)
    shapes[i] = (khr_shape){.type = (VkStructureType)SHAPE_STRUCTURE};
  if (!list || list(device, &count, shapes) < 0)
    return;
  for (uint32_t i = 0; i < count; i++)
    add_shape(features, &shapes[i], false);
}

static void list_nv(VkInstance instance, VkPhysicalDevice device, weft_features *features) {
  PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesNV list =
      (PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesNV)vkGetInstanceProcAddr(
          instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesNV");
  VkCooperativeMatrixPropertiesNV shapes[WEFT_MAX_MATRIX_SHAPES];
  uint32_t count = COUNT_OF(shapes);
  for (uint32_t i = 0; i < count; i++)
    shapes[i] =
        (VkCooperativeMatrixPropertiesNV){.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_NV};
  if (!list || list(device, &count, shapes) < 0)
    return;
  for (const VkCooperativeMatrixPropertiesNV *nv = shapes; nv < shapes + count; nv++)
    add_shape(features,
              &(khr_shape){.m = nv->MSize,
                           .n = nv->NSize,
                           .k = nv->KSize,
                           .components = {nv->AType, nv->BType, nv->CType, nv->DType},
                           .scope = nv->scope},
              true);
}

void matrices_list(const gpu_instance *instance, const gpu_adapter *adapter, weft_features *features) {
  if (features_have(&adapter->has, FEATURE_MATRICES))
    list_khr(instance->handle, adapter->handle, features);
  if (features_have(&adapter->has, FEATURE_MATRICES_NV))
    list_nv(instance->handle, adapter->handle, features);
}

static bool has_role(const weft_matrix_shape *shape, const program_matrix *matrix,
                     const term_values *values) {
  const struct {
    uint32_t rows, columns;
    const char *component;
  } roles[ROLE_COUNT] = {[ROLE_A] = {shape->m, shape->k, shape->a},
                         [ROLE_B] = {shape->k, shape->n, shape->b},
                         [ROLE_C] = {shape->m, shape->n, shape->c},
                         [ROLE_RESULT] = {shape->m, shape->n, shape->result}};
  for (matrix_role role = 0; role < ROLE_COUNT; role++)
    if (matrix->roles >> role & 1 && roles[role].rows == values->of[matrix->rows] &&
        roles[role].columns == values->of[matrix->columns] &&
        roles[role].component == matrix_component_name(matrix->component))
      return true;
  return false;
}

static bool is_offered(const weft_features *offered, const matrix_group *group, const term_values *values) {
  for (uint32_t i = 0; i < offered->matrix_shape_count; i++) {
    const weft_matrix_shape *shape = &offered->matrix_shapes[i];
    bool suits = shape->nv == group->nv && (group->count == 1 || shape->saturates == group->saturates);
    for (uint32_t member = 0; member < group->count; member++)
      suits &= has_role(shape, &group->matrices[member], values);
    if (suits)
      return true;
  }
  return false;
}

static weft_status refuse(const graph_pass *pass, const matrix_group *group, const term_values *values,
                          weft_error *error) {
  static const char *const joints[ROLE_COUNT] = {"", " times ", " plus ", " into "};
  char text[256];
  int length = 0;
  for (uint32_t i = 0; i < MIN(group->count, ROLE_COUNT); i++) {
    const program_matrix *matrix = &group->matrices[i];
    length += snprintf(text + length, sizeof text - (size_t)length, "%s%ux%u %s", joints[i],
                       values->of[matrix->rows], values->of[matrix->columns],
                       matrix_component_name(matrix->component));
  }
  return fail(
      error, WEFT_UNSUPPORTED, NOWHERE,
      "pass \"%s\" needs a cooperativeMatrix of %s%s, which this device lacks; use a shape that `weft "
      "devices` lists",
      pass->desc.name, text, group->saturates ? ", saturating" : "");
}

weft_status matrices_check(const weft_device *device, const graph_pass *pass, const term_values *values,
                           weft_error *error) {
  const program_needs *needs = &pass->program->needs;
  if (!needs->matrix_group_count)
    return WEFT_OK;
  weft_features offered = {0};
  matrices_list(device->instance, &device->adapter, &offered);
  for (uint32_t i = 0; i < needs->matrix_group_count; i++)
    if (!is_offered(&offered, &needs->matrix_groups[i], values))
      return refuse(pass, &needs->matrix_groups[i], values, error);
  return WEFT_OK;
}
