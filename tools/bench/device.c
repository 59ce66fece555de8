#include "device.h"

#include <string.h>

static int merit(VkPhysicalDevice physical) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical, &properties);
  return (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) +
         (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU);
}

gpu gpu_find(int index) {
  gpu found = {.index = index < 0 ? 0 : (uint32_t)index};
  VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VK(vkCreateInstance(&info, NULL, &found.instance));
  VkPhysicalDevice all[MAX_GPUS];
  uint32_t count = MAX_GPUS;
  VK(vkEnumeratePhysicalDevices(found.instance, &count, all));
  if (found.index >= count)
    give_up("there is no Vulkan device %u; %u found", found.index, count);
  for (uint32_t i = 0; index < 0 && i < count; i++)
    if (merit(all[i]) > merit(all[found.index]))
      found.index = i;
  found.physical = all[found.index];
  VkPhysicalDeviceIDProperties id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &id};
  vkGetPhysicalDeviceProperties2(found.physical, &properties);
  memcpy(found.name, properties.properties.deviceName, sizeof found.name);
  memcpy(found.uuid, id.deviceUUID, sizeof found.uuid);
  return found;
}

/* The first family with all of `needed` and none of `unwanted`, asking for up to `queues` of it. */
static VkDeviceQueueCreateInfo find_queues(VkPhysicalDevice physical, VkQueueFlags needed,
                                           VkQueueFlags unwanted, uint32_t queues) {
  static const float priorities[] = {1, 1};
  VkQueueFamilyProperties families[32];
  uint32_t count = sizeof families / sizeof *families;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
  for (uint32_t i = 0; i < count; i++)
    if ((families[i].queueFlags & (needed | unwanted)) == needed)
      return (VkDeviceQueueCreateInfo){
          VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = i, .pQueuePriorities = priorities,
          .queueCount = families[i].queueCount < queues ? families[i].queueCount : queues};
  return (VkDeviceQueueCreateInfo){0};
}

device device_create(const gpu *on, bool copy_queues) {
  /* Video and optical-flow families advertise transfers too, so any other ability rules a family out. */
  VkQueueFlags other =
      ~(VkQueueFlags)(VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT);
  VkDeviceQueueCreateInfo queues[] = {find_queues(on->physical, VK_QUEUE_COMPUTE_BIT, 0, 1),
                                      find_queues(on->physical, VK_QUEUE_TRANSFER_BIT, other, 2)};
  if (queues[0].queueCount == 0)
    give_up("the device has no compute queue");
  uint32_t copy = copy_queues && queues[1].queueCount > 0;
  VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1 + copy,
                             .pQueueCreateInfos = queues};
  device made = {.physical = on->physical};
  VK(vkCreateDevice(on->physical, &info, NULL, &made.handle));
  for (lane i = 0; i < LANE_COUNT; i++) {
    const VkDeviceQueueCreateInfo *family = &queues[i == LANE_PASSES ? 0 : copy];
    made.families[i] = family->queueFamilyIndex;
    vkGetDeviceQueue(made.handle, made.families[i], i == LANE_DOWNLOAD ? family->queueCount - 1 : 0,
                     &made.queues[i]);
  }
  return made;
}

/* Takes the first type with `needed` that has `liked` and lacks `disliked`, or else the nearest. */
static VkDeviceMemory allocate_memory(const device *on, VkMemoryRequirements needs,
                                      VkMemoryPropertyFlags needed, VkMemoryPropertyFlags liked,
                                      VkMemoryPropertyFlags disliked) {
  VkPhysicalDeviceMemoryProperties properties;
  vkGetPhysicalDeviceMemoryProperties(on->physical, &properties);
  VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
  int best = -1;
  for (uint32_t i = 0; i < properties.memoryTypeCount; i++) {
    VkMemoryPropertyFlags flags = properties.memoryTypes[i].propertyFlags;
    int score = 2 * ((flags & liked) == liked) + !(flags & disliked);
    if ((needs.memoryTypeBits >> i & 1) && (flags & needed) == needed && score > best) {
      best = score;
      info.memoryTypeIndex = i;
    }
  }
  if (best < 0)
    give_up("the device has no memory with the properties %#x", needed);
  VkDeviceMemory memory;
  VK(vkAllocateMemory(on->handle, &info, NULL, &memory));
  return memory;
}

staging staging_create(const device *on, size_t bytes, bool host_reads) {
  bool shared = on->families[LANE_PASSES] != on->families[LANE_UPLOAD];
  VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .size = bytes,
                             .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                             .sharingMode = shared ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
                             .queueFamilyIndexCount = 2,
                             .pQueueFamilyIndices = on->families};
  staging made;
  VK(vkCreateBuffer(on->handle, &info, NULL, &made.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(on->handle, made.buffer, &needs);
  made.memory = allocate_memory(
      on, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
      host_reads ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  VK(vkBindBufferMemory(on->handle, made.buffer, made.memory, 0));
  VK(vkMapMemory(on->handle, made.memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
  return made;
}

void staging_destroy(const device *on, const staging *buffer) {
  vkDestroyBuffer(on->handle, buffer->buffer, NULL);
  vkFreeMemory(on->handle, buffer->memory, NULL);
}

image image_create(const device *on, const workload *work) {
  VkFormat format = work->halves ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R32G32B32A32_SFLOAT;
  VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                            .imageType = VK_IMAGE_TYPE_2D,
                            .format = format,
                            .extent = {work->width, work->height, 1},
                            .mipLevels = 1,
                            .arrayLayers = 1,
                            .samples = VK_SAMPLE_COUNT_1_BIT,
                            .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                                     VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  image made;
  VK(vkCreateImage(on->handle, &info, NULL, &made.handle));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(on->handle, made.handle, &needs);
  made.memory =
      allocate_memory(on, needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
  VK(vkBindImageMemory(on->handle, made.handle, made.memory, 0));
  VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = made.handle,
                                .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  VK(vkCreateImageView(on->handle, &view, NULL, &made.view));
  return made;
}

void image_destroy(const device *on, const image *picture) {
  vkDestroyImageView(on->handle, picture->view, NULL);
  vkDestroyImage(on->handle, picture->handle, NULL);
  vkFreeMemory(on->handle, picture->memory, NULL);
}

static VkPipeline create_pipeline(const device *on, const shader *code, VkPipelineLayout layout) {
  VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code->spirv_bytes, .pCode = code->spirv};
  VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
                                      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
  VK(vkCreateShaderModule(on->handle, &module, NULL, &info.stage.module));
  VkPipeline pipeline;
  VK(vkCreateComputePipelines(on->handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  vkDestroyShaderModule(on->handle, info.stage.module, NULL);
  return pipeline;
}

kernel kernel_create(const device *on, const shader *code) {
  kernel made;
  VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
  VK(vkCreateSampler(on->handle, &sampler, NULL, &made.sampler));
  VkDescriptorSetLayoutBinding bindings[] = {
      {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT, &made.sampler},
      {1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
  VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                         .bindingCount = 2, .pBindings = bindings};
  VK(vkCreateDescriptorSetLayout(on->handle, &set, NULL, &made.set_layout));
  VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                       .pSetLayouts = &made.set_layout};
  VK(vkCreatePipelineLayout(on->handle, &layout, NULL, &made.layout));
  VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, MAX_BINDINGS},
                                  {bindings[1].descriptorType, MAX_BINDINGS}};
  VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = MAX_BINDINGS,
                                     .poolSizeCount = 2, .pPoolSizes = sizes};
  VK(vkCreateDescriptorPool(on->handle, &pool, NULL, &made.pool));
  made.pipeline = create_pipeline(on, code, made.layout);
  return made;
}

void kernel_destroy(const device *on, const kernel *pass) {
  vkDestroyDescriptorPool(on->handle, pass->pool, NULL);
  vkDestroyPipeline(on->handle, pass->pipeline, NULL);
  vkDestroyPipelineLayout(on->handle, pass->layout, NULL);
  vkDestroyDescriptorSetLayout(on->handle, pass->set_layout, NULL);
  vkDestroySampler(on->handle, pass->sampler, NULL);
}

VkDescriptorSet kernel_bind(const device *on, const kernel *pass, const image *from, const image *to) {
  VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                      .descriptorPool = pass->pool, .descriptorSetCount = 1,
                                      .pSetLayouts = &pass->set_layout};
  VkDescriptorSet set;
  VK(vkAllocateDescriptorSets(on->handle, &info, &set));
  for (uint32_t binding = 0; binding < 2; binding++) {
    VkDescriptorImageInfo picture = {VK_NULL_HANDLE, (binding ? to : from)->view, VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = set,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .pImageInfo = &picture,
                                  .descriptorType = binding ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                                            : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
    vkUpdateDescriptorSets(on->handle, 1, &write, 0, NULL);
  }
  return set;
}
