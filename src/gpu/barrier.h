// Command buffer basics for the other files of gpu/. Validation sees no hazard through buffer addresses, so
// barriers cover all memory.
#pragma once

#include "gpu/device.h"

static inline VkCommandBuffer gpu_allocate_commands(Gpu *gpu, const GpuQueue *queue) {
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = queue->command_pool,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    (void)GPU_CALL(gpu, vkAllocateCommandBuffers, gpu->device, &info, &commands);
    return commands;
}

static inline bool gpu_begin_commands(Gpu *gpu, VkCommandBuffer commands) {
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return GPU_CALL(gpu, vkBeginCommandBuffer, commands, &info);
}

static inline void gpu_record_memory_barrier(VkCommandBuffer commands, VkPipelineStageFlags stage,
                                             VkAccessFlags access) {
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = access};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static inline void gpu_record_barrier(VkCommandBuffer commands) {
    gpu_record_memory_barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

// Between dispatches only, which is cheaper. Covering their `indirect` sizes doubles the H100's time again.
static inline void gpu_record_compute_barrier(VkCommandBuffer commands, bool indirect) {
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                                                (indirect ? VK_ACCESS_INDIRECT_COMMAND_READ_BIT : 0)};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | (indirect ? VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT : 0), 0,
                         1, &barrier, 0, NULL, 0, NULL);
}

// For the host, and for whatever the queue runs next.
static inline void gpu_record_final_barrier(VkCommandBuffer commands) {
    gpu_record_memory_barrier(commands, VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                              VK_ACCESS_HOST_READ_BIT | VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}
