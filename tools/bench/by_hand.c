/* Hand-written Vulkan. On one queue it is a correct frame. On three, the upload, the passes and the download
 * have images of their own and never wait for each other: that computes nothing, and shows the best overlap
 * that the device allows. */
#include "device.h"

#include <stdlib.h>

enum { SOURCE, PING, PONG, UPLOADED, DOWNLOADED, IMAGE_COUNT };

typedef struct commands {
  VkCommandPool pool;
  VkCommandBuffer buffer;
  VkFence done;
} commands;

typedef struct slot {
  staging input, output;
  commands lanes[LANE_COUNT];
} slot;

typedef struct hand {
  const workload *work;
  device device;
  kernel kernel;
  uint32_t lanes, image_count;
  bool rerecords;
  image images[IMAGE_COUNT];
  VkDescriptorSet first, forth, back; /* source to ping, ping to pong, pong to ping */
  slot slots[FRAMES_IN_FLIGHT];
  uint32_t next; /* the slot of the next frame */
} hand;

typedef struct use {
  VkPipelineStageFlags stage;
  VkAccessFlags writes, reads;
} use;

static const use copying = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                            VK_ACCESS_TRANSFER_READ_BIT};
static const use shading = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                            VK_ACCESS_SHADER_READ_BIT};
static const use host_reading = {VK_PIPELINE_STAGE_HOST_BIT, 0, VK_ACCESS_HOST_READ_BIT};

static void barrier(VkCommandBuffer buffer, use before, use after) {
  VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, before.writes,
                            after.reads | after.writes};
  vkCmdPipelineBarrier(buffer, before.stage, after.stage, 0, 1, &memory, 0, NULL, 0, NULL);
}

static VkBufferImageCopy whole_image(const workload *work) {
  return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {work->width, work->height, 1}};
}

static void record_upload(const hand *self, VkCommandBuffer buffer, const slot *frame, int target) {
  VkBufferImageCopy region = whole_image(self->work);
  barrier(buffer, copying, copying);
  vkCmdCopyBufferToImage(buffer, frame->input.buffer, self->images[target].handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                         &region);
}

static void record_download(const hand *self, VkCommandBuffer buffer, const slot *frame, int source) {
  VkBufferImageCopy region = whole_image(self->work);
  vkCmdCopyImageToBuffer(buffer, self->images[source].handle, VK_IMAGE_LAYOUT_GENERAL, frame->output.buffer,
                         1, &region);
  barrier(buffer, copying, host_reading);
}

static void record_passes(const hand *self, VkCommandBuffer buffer, use before) {
  vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, self->kernel.pipeline);
  for (uint32_t pass = 0; pass < self->work->passes; pass++) {
    VkDescriptorSet set = pass == 0 ? self->first : pass % 2 ? self->forth : self->back;
    barrier(buffer, pass == 0 ? before : shading, shading);
    vkCmdBindDescriptorSets(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, self->kernel.layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(buffer, group_count(self->work->width), group_count(self->work->height), 1);
  }
}

static VkCommandBuffer begin(const hand *self, const commands *lane_commands, bool once) {
  VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                   .flags = once ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT : 0};
  VK(vkResetCommandPool(self->device.handle, lane_commands->pool, 0));
  VK(vkBeginCommandBuffer(lane_commands->buffer, &info));
  return lane_commands->buffer;
}

static void record_lane(const hand *self, const slot *frame, lane which) {
  VkCommandBuffer buffer = begin(self, &frame->lanes[which], self->rerecords);
  if (self->lanes == 1) {
    record_upload(self, buffer, frame, SOURCE);
    record_passes(self, buffer, copying);
    barrier(buffer, shading, copying);
    record_download(self, buffer, frame, self->work->passes % 2 ? PING : PONG);
  } else if (which == LANE_PASSES) {
    record_passes(self, buffer, shading);
  } else if (which == LANE_UPLOAD) {
    record_upload(self, buffer, frame, UPLOADED);
  } else {
    record_download(self, buffer, frame, DOWNLOADED);
  }
  VK(vkEndCommandBuffer(buffer));
}

static void submit_lane(const hand *self, const slot *frame, lane which) {
  const commands *recorded = &frame->lanes[which];
  VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                       .pCommandBuffers = &recorded->buffer};
  VK(vkResetFences(self->device.handle, 1, &recorded->done));
  VK(vkQueueSubmit(self->device.queues[which], 1, &info, recorded->done));
}

static void await(const hand *self, const slot *frame) {
  for (lane i = 0; i < self->lanes; i++)
    VK(vkWaitForFences(self->device.handle, 1, &frame->lanes[i].done, VK_TRUE,
                       PATIENCE_SECONDS * UINT64_C(1000000000)));
}

/* Gives an image its layout and random contents, on the lane that will use it. */
static void prime_image(const hand *self, int index) {
  lane which = index == UPLOADED ? LANE_UPLOAD : index == DOWNLOADED ? LANE_DOWNLOAD : LANE_PASSES;
  const slot *frame = &self->slots[0];
  VkCommandBuffer buffer = begin(self, &frame->lanes[which], true);
  VkImageMemoryBarrier layout = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                 .dstAccessMask = copying.writes,
                                 .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                 .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                 .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                 .image = self->images[index].handle,
                                 .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, copying.stage, 0, 0, NULL, 0, NULL, 1,
                       &layout);
  record_upload(self, buffer, frame, index);
  barrier(buffer, copying, which == LANE_PASSES ? shading : copying);
  VK(vkEndCommandBuffer(buffer));
  submit_lane(self, frame, which);
  await(self, frame);
}

static commands create_commands(const device *on, lane which) {
  commands made;
  VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .queueFamilyIndex = on->families[which]};
  VK(vkCreateCommandPool(on->handle, &pool, NULL, &made.pool));
  VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = made.pool, .commandBufferCount = 1};
  VK(vkAllocateCommandBuffers(on->handle, &buffer, &made.buffer));
  VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT};
  VK(vkCreateFence(on->handle, &fence, NULL, &made.done));
  return made;
}

static void create_slot(hand *self, uint32_t index) {
  slot *frame = &self->slots[index];
  frame->input = staging_create(&self->device, image_bytes(self->work), false);
  frame->output = staging_create(&self->device, image_bytes(self->work), true);
  pixels_fill(self->work, frame->input.mapped, index);
  for (lane i = 0; i < self->lanes; i++)
    frame->lanes[i] = create_commands(&self->device, i);
}

static hand *open_hand(const workload *work, uint32_t lanes, bool rerecords) {
  hand *self = allocate(sizeof *self);
  *self = (hand){work, device_create(work->gpu, lanes > 1), .lanes = lanes, .rerecords = rerecords,
                 .image_count = lanes > 1 ? IMAGE_COUNT : PONG + 1};
  for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++)
    create_slot(self, i);
  for (uint32_t i = 0; i < self->image_count; i++) {
    self->images[i] = image_create(&self->device, work);
    prime_image(self, (int)i);
  }
  self->kernel = kernel_create(&self->device, work->shader);
  self->first = kernel_bind(&self->device, &self->kernel, &self->images[SOURCE], &self->images[PING]);
  self->forth = kernel_bind(&self->device, &self->kernel, &self->images[PING], &self->images[PONG]);
  self->back = kernel_bind(&self->device, &self->kernel, &self->images[PONG], &self->images[PING]);
  for (uint32_t i = 0; i < FRAMES_IN_FLIGHT * lanes; i++)
    record_lane(self, &self->slots[i / lanes], i % lanes);
  return self;
}

static void *open_replayed(const workload *work) {
  return open_hand(work, 1, false);
}

static void *open_recorded(const workload *work) {
  return open_hand(work, 1, true);
}

static void *open_three_queues(const workload *work) {
  return open_hand(work, LANE_COUNT, false);
}

static void wait_for_slot(void *state) {
  const hand *self = state;
  await(self, &self->slots[self->next]);
}

static void submit(void *state) {
  hand *self = state;
  for (lane i = 0; i < self->lanes; i++) {
    if (self->rerecords)
      record_lane(self, &self->slots[self->next], i);
    submit_lane(self, &self->slots[self->next], i);
  }
  self->next = (self->next + 1) % FRAMES_IN_FLIGHT;
}

static void finish(void *state) {
  const hand *self = state;
  for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++)
    await(self, &self->slots[i]);
}

static result retired(void *state) {
  const hand *self = state;
  return (result){self->slots[self->next].output.mapped, self->next};
}

static void close_hand(void *state) {
  hand *self = state;
  for (const slot *frame = self->slots; frame < self->slots + FRAMES_IN_FLIGHT; frame++) {
    for (lane i = 0; i < self->lanes; i++) {
      vkDestroyCommandPool(self->device.handle, frame->lanes[i].pool, NULL);
      vkDestroyFence(self->device.handle, frame->lanes[i].done, NULL);
    }
    staging_destroy(&self->device, &frame->input);
    staging_destroy(&self->device, &frame->output);
  }
  for (uint32_t i = 0; i < self->image_count; i++)
    image_destroy(&self->device, &self->images[i]);
  kernel_destroy(&self->device, &self->kernel);
  vkDestroyDevice(self->device.handle, NULL);
  free(self);
}

#define FRAME_LOOP .wait = wait_for_slot, .submit = submit, .finish = finish, .close = close_hand

const contender hand_replayed = {"hand", "Vulkan, one queue, replayed", open_replayed, FRAME_LOOP,
                                 .retired = retired};
const contender hand_recorded = {"hand-recorded", "Vulkan, one queue, recorded each frame", open_recorded,
                                 FRAME_LOOP, .retired = retired};
const contender hand_three_queues = {
    "hand-3", "Vulkan, up to three queues with no dependencies, so no result", open_three_queues, FRAME_LOOP};
