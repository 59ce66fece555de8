/* The Vulkan instance, and the validation layer's complaints. */
#include "gpu/native.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAYER "VK_LAYER_KHRONOS_validation"

/* VK_EXT_layer_settings, which is newer than the oldest headers that build Weft. */
#define SETTINGS_SINCE VK_MAKE_API_VERSION(0, 1, 3, 272)
enum { SETTINGS_STRUCTURE = 1000496000, SETTING_BOOL = 0 };

typedef struct layer_setting {
  const char *layer, *name;
  int32_t type;
  uint32_t count;
  const void *values;
} layer_setting;

typedef struct layer_settings {
  int32_t structure;
  const void *next;
  uint32_t count;
  const layer_setting *settings;
} layer_settings;

/* Newer layers follow what shaders read and write only when asked. */
static const VkBool32 ON = VK_TRUE;
static const layer_setting WATCH_SHADERS = {LAYER, "syncval_shader_accesses_heuristic", SETTING_BOOL, 1, &ON};
static const layer_settings SETTINGS = {SETTINGS_STRUCTURE, NULL, 1, &WATCH_SHADERS};

static VKAPI_ATTR VkBool32 VKAPI_CALL note_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                     VkDebugUtilsMessageTypeFlagsEXT types,
                                                     const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                     void *context) {
  (void)severity, (void)types;
  gpu_instance *instance = context;
  uv_mutex_lock(&instance->lock);
  if (!*instance->complaint)
    snprintf(instance->complaint, sizeof instance->complaint, "%s", data->pMessage);
  uv_mutex_unlock(&instance->lock);
  return VK_FALSE;
}

weft_status instance_take_complaint(gpu_instance *instance, weft_error *error) {
  if (!instance->messenger)
    return WEFT_OK;
  uv_mutex_lock(&instance->lock);
  weft_status status = *instance->complaint
                           ? fail(error, WEFT_DEVICE, NOWHERE, "Vulkan validation: %s", instance->complaint)
                           : WEFT_OK;
  *instance->complaint = '\0';
  uv_mutex_unlock(&instance->lock);
  return status;
}

/* 0 if it is not installed. */
static uint32_t layer_version(void) {
  VkLayerProperties layers[64];
  uint32_t count = COUNT_OF(layers);
  if (vkEnumerateInstanceLayerProperties(&count, layers) < 0)
    return 0;
  for (uint32_t i = 0; i < count; i++)
    if (!strcmp(layers[i].layerName, LAYER))
      return layers[i].specVersion;
  return 0;
}

static bool has_extension(const char *name) {
  VkExtensionProperties extensions[128];
  uint32_t count = COUNT_OF(extensions);
  bool found = false;
  if (vkEnumerateInstanceExtensionProperties(NULL, &count, extensions) >= 0)
    for (uint32_t i = 0; i < count; i++)
      found |= !strcmp(extensions[i].extensionName, name);
  return found;
}

static weft_status start_messenger(gpu_instance *instance, weft_error *error) {
  VkDebugUtilsMessengerCreateInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                             .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                             .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                             .pfnUserCallback = note_complaint,
                                             .pUserData = instance};
  PFN_vkCreateDebugUtilsMessengerEXT create = (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
      instance->handle, "vkCreateDebugUtilsMessengerEXT");
  return gpu_result(NULL, create(instance->handle, &info, NULL, &instance->messenger), "starting validation",
                    error);
}

static weft_status start(gpu_instance *instance, const weft_device_desc *desc, weft_error *error) {
  bool validate = desc->validate;
  uint32_t version = instance->layer_version = validate ? layer_version() : 0;
  if (validate && !version)
    return fail(error, WEFT_DEVICE, NOWHERE,
                "validation needs the layer " LAYER "; install the package vulkan-validationlayers");
  VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .pNext = version >= SETTINGS_SINCE ? &SETTINGS : NULL,
                                      .enabledValidationFeatureCount = 1,
                                      .pEnabledValidationFeatures = &(VkValidationFeatureEnableEXT){
                                          VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT}};
  const char *layer = LAYER;
  const char *extensions[] = {VK_EXT_SWAPCHAIN_COLOR_SPACE_EXTENSION_NAME, VK_KHR_SURFACE_EXTENSION_NAME,
                              "VK_KHR_xlib_surface", VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                              VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  uint32_t first = !desc->presents ? 3 : has_extension(extensions[0]) ? 0 : 1;
  VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Weft", .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pNext = validate ? &features : NULL,
                               .pApplicationInfo = &application,
                               .enabledLayerCount = validate,
                               .ppEnabledLayerNames = &layer,
                               .enabledExtensionCount = 4 - first + validate,
                               .ppEnabledExtensionNames = extensions + first};
  VkResult result = vkCreateInstance(&info, NULL, &instance->handle);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
    return fail(error, WEFT_DEVICE, NOWHERE,
                "there is no Vulkan driver; install your GPU's, or mesa-vulkan-drivers to run on the CPU");
  TRY(gpu_result(NULL, result, "starting Vulkan", error));
  instance->set_name = (PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(
      instance->handle, "vkSetDebugUtilsObjectNameEXT");
  instance->begin_label = (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(
      instance->handle, "vkCmdBeginDebugUtilsLabelEXT");
  instance->end_label =
      (PFN_vkCmdEndDebugUtilsLabelEXT)vkGetInstanceProcAddr(instance->handle, "vkCmdEndDebugUtilsLabelEXT");
  return validate ? start_messenger(instance, error) : WEFT_OK;
}

weft_status instance_create(const weft_device_desc *desc, gpu_instance **instance, weft_error *error) {
  *instance = calloc(1, sizeof **instance);
  if (!*instance || uv_mutex_init(&(*instance)->lock))
    return fail_memory(error);
  return start(*instance, desc, error);
}

void instance_destroy(gpu_instance *instance) {
  if (!instance)
    return;
  if (instance->messenger)
    ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
        instance->handle, "vkDestroyDebugUtilsMessengerEXT"))(instance->handle, instance->messenger, NULL);
  if (instance->handle)
    vkDestroyInstance(instance->handle, NULL);
  uv_mutex_destroy(&instance->lock);
  free(instance);
}
