#include "gpu/buffer.h"

#include "base/maths.h"
#include "gpu/barrier.h"

#include <string.h>

#define MIB (1024.0 * 1024.0)

static uint32_t memory_type(const Gpu *gpu, uint32_t allowed, GpuMemory memory) {
    VkMemoryPropertyFlags needed = memory == GPU_DEVICE_MEMORY
                                       ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                                       : VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    // Uncached memory is very slow for the host to read.
    VkMemoryPropertyFlags wanted = needed | (memory == GPU_DEVICE_MEMORY ? 0 : VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    uint32_t fallback = 0;
    for (uint32_t i = 0; i < gpu->memory.memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = allowed >> i & 1 ? gpu->memory.memoryTypes[i].propertyFlags : 0;
        if ((flags & wanted) == wanted)
            return i;
        if ((flags & needed) == needed)
            fallback = i;
    }
    return fallback;
}

static bool bind_memory(Gpu *gpu, GpuBuffer *buffer, GpuMemory memory) {
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer->handle, &needs);
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &(VkMemoryAllocateFlagsInfo){.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT},
        .allocationSize = needs.size,
        .memoryTypeIndex = memory_type(gpu, needs.memoryTypeBits, memory),
    };
    return GPU_CALL(gpu, vkAllocateMemory, gpu->device, &info, NULL, &buffer->memory) &&
           GPU_CALL(gpu, vkBindBufferMemory, gpu->device, buffer->handle, buffer->memory, 0) &&
           (memory == GPU_DEVICE_MEMORY ||
            GPU_CALL(gpu, vkMapMemory, gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped));
}

GpuBuffer gpu_buffer_create(Gpu *gpu, uint64_t size, GpuMemory memory, const char *purpose) {
    GpuBuffer buffer = {0};
    if (gpu_failed(gpu))
        return buffer;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = (MAX(size, 1) + 255) & ~(uint64_t)255,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    if (info.size > gpu->info.max_buffer_bytes)
        error_set(&gpu->failure, STATUS_SYSTEM_FAILED, "%s allows %.0f MiB in one buffer", gpu->info.name,
                  (double)gpu->info.max_buffer_bytes / MIB);
    if (!GPU_CALL(gpu, vkCreateBuffer, gpu->device, &info, NULL, &buffer.handle) ||
        !bind_memory(gpu, &buffer, memory)) {
        error_prefix(&gpu->failure, "cannot allocate %.0f MiB for %s", (double)info.size / MIB, purpose);
        gpu_buffer_free(gpu, &buffer);
        return buffer;
    }
    buffer.size = info.size;
    buffer.address = vkGetBufferDeviceAddress(
        gpu->device,
        &(VkBufferDeviceAddressInfo){.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer.handle});
    gpu->allocated_bytes += buffer.size;
    return buffer;
}

void gpu_buffer_free(Gpu *gpu, GpuBuffer *buffer) {
    vkDestroyBuffer(gpu->device, buffer->handle, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
    gpu->allocated_bytes -= buffer->size;
    *buffer = (GpuBuffer){0};
}

// Copies `size` bytes, zeroes the `zeros` bytes after them, and waits.
static void transfer(Gpu *gpu, GpuPlace from, GpuPlace to, uint64_t size, uint64_t zeros) {
    VkCommandBuffer commands = gpu_allocate_commands(gpu);
    if (gpu_begin_commands(gpu, commands)) {
        gpu_record_barrier(commands);
        if (size)
            vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &(VkBufferCopy){from.offset, to.offset, size});
        if (zeros)
            vkCmdFillBuffer(commands, to.handle, to.offset + size, zeros, 0);
        gpu_record_host_barrier(commands);
        VkSubmitInfo submit = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        (void)(GPU_CALL(gpu, vkEndCommandBuffer, commands) &&
               GPU_CALL(gpu, vkQueueSubmit, gpu->queue, 1, &submit, VK_NULL_HANDLE));
    }
    gpu_check(gpu, vkQueueWaitIdle(gpu->queue), "vkQueueWaitIdle");
    vkFreeCommandBuffers(gpu->device, gpu->command_pool, 1, &commands);
}

void gpu_buffer_grow(Gpu *gpu, GpuBuffer *buffer, uint64_t size, const char *purpose) {
    if (buffer->handle && size <= buffer->size)
        return;
    // Half as much again keeps the copying linear.
    uint64_t roomy = MIN(buffer->size + buffer->size / 2, gpu->info.max_buffer_bytes - 256);
    GpuBuffer grown = gpu_buffer_create(gpu, MAX(size, roomy), GPU_DEVICE_MEMORY, purpose);
    if (!grown.handle)
        return;
    transfer(gpu, gpu_place(buffer, 0), gpu_place(&grown, 0), buffer->size, grown.size - buffer->size);
    gpu_buffer_free(gpu, buffer);
    *buffer = grown;
}

void gpu_zero(Gpu *gpu, const GpuBuffer *buffer) {
    transfer(gpu, (GpuPlace){0}, gpu_place(buffer, 0), 0, buffer->size);
}

void gpu_write(Gpu *gpu, GpuPlace place, const void *data, size_t size) {
    GpuBuffer staging = gpu_buffer_create(gpu, size, GPU_HOST_MEMORY, "an upload");
    if (!staging.mapped)
        return;
    memcpy(staging.mapped, data, size);
    transfer(gpu, gpu_place(&staging, 0), place, size, 0);
    gpu_buffer_free(gpu, &staging);
}

void gpu_read(Gpu *gpu, GpuPlace place, void *data, size_t size) {
    GpuBuffer staging = gpu_buffer_create(gpu, size, GPU_HOST_MEMORY, "a download");
    if (!staging.mapped)
        return;
    transfer(gpu, place, gpu_place(&staging, 0), size, 0);
    memcpy(data, staging.mapped, size);
    gpu_buffer_free(gpu, &staging);
}
