#include "gpu/buffer.h"

#include "base/interrupt.h"
#include "base/maths.h"
#include "base/memory.h"
#include "gpu/barrier.h"

#include <string.h>

#define MIB (1024.0 * 1024.0)
#define GRANULE 256
// lavapipe takes one more turn of a loop with every thread off, and still loads from an address that they all share.
// So there is room for such a load after the last item of any array.
#define OVERRUN_BYTES 4096
// A driver takes a millisecond or more to allocate or free, and may allow only 4,096 allocations. A sweep has a
// thousand buffers.
#define LEAST_BLOCK_BYTES ((uint64_t)32 << 20)
#define BLOCKS_IN_DEVICE 64 // of the largest size that buffers share
#define NOISE_BYTES ((uint64_t)1 << 20)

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

static bool create_handle(Gpu *gpu, uint64_t size, VkBuffer *handle, VkMemoryRequirements *needs) {
    uint32_t families[] = {gpu->queues[GPU_MAIN_QUEUE].family, gpu->queues[GPU_SIDE_QUEUE].family};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
        .sharingMode = gpu->info.has_side_queue ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = COUNT_OF(families),
        .pQueueFamilyIndices = families,
    };
    if (!GPU_CALL(gpu, vkCreateBuffer, gpu->device, &info, NULL, handle))
        return false;
    vkGetBufferMemoryRequirements(gpu->device, *handle, needs);
    return true;
}

static VkResult allocate_memory(const Gpu *gpu, VkMemoryRequirements needs, GpuMemory kind, VkDeviceMemory *memory) {
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &(VkMemoryAllocateFlagsInfo){.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT},
        .allocationSize = needs.size,
        .memoryTypeIndex = memory_type(gpu, needs.memoryTypeBits, kind),
    };
    return vkAllocateMemory(gpu->device, &info, NULL, memory);
}

static uint64_t address_of(const Gpu *gpu, VkBuffer buffer) {
    return vkGetBufferDeviceAddress(
        gpu->device,
        &(VkBufferDeviceAddressInfo){.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer});
}

static bool allocate_heap(void *gpu, uint64_t size, GpuHeap *heap, uint64_t *address) {
    VkMemoryRequirements needs;
    bool ok = create_handle(gpu, size, &heap->buffer, &needs) &&
              allocate_memory(gpu, needs, GPU_DEVICE_MEMORY, &heap->memory) == VK_SUCCESS &&
              GPU_CALL(gpu, vkBindBufferMemory, ((Gpu *)gpu)->device, heap->buffer, heap->memory, 0);
    *address = ok ? address_of(gpu, heap->buffer) : 0;
    return ok;
}

static HeapSource heap_source(Gpu *gpu) {
    return (HeapSource){gpu->device, allocate_heap, gpu};
}

// A linear congruential generator's upper half. Each call goes on from the last.
static uint32_t next_noise(Gpu *gpu) {
    gpu->noise_state = gpu->noise_state * 6364136223846793005ULL + 2ULL * gpu->noise_seed + 1;
    return (uint32_t)(gpu->noise_state >> 32);
}

static void start_noise(Gpu *gpu) {
    GpuBuffer noise = gpu_buffer_create(gpu, 2 * NOISE_BYTES, GPU_HOST_MEMORY, "noise");
    for (size_t i = 0; i < noise.size / sizeof(uint32_t); i++)
        ((uint32_t *)noise.mapped)[i] = next_noise(gpu);
    gpu->noise = NEW(GpuBuffer);
    *gpu->noise = noise;
}

void gpu_start_buffers(Gpu *gpu) {
    if (!gpu_heaps_start(&gpu->heaps, heap_source(gpu), gpu->info.has_slow_loads))
        gpu_check(gpu, VK_ERROR_OUT_OF_DEVICE_MEMORY, "vkAllocateMemory");
    if (gpu->noise_seed)
        start_noise(gpu);
}

static void free_empty_blocks(Gpu *gpu) {
    for (size_t i = arrlenu(gpu->blocks); i-- > 0;) {
        GpuBlock *block = gpu->blocks[i];
        if (block->space.end)
            continue;
        vkFreeMemory(gpu->device, block->memory, NULL);
        ranges_free(&block->space);
        free(block);
        arrdel(gpu->blocks, i);
    }
}

void gpu_end_buffers(Gpu *gpu) {
    if (gpu->noise)
        gpu_buffer_free(gpu, gpu->noise);
    free(gpu->noise);
    gpu_heaps_free(&gpu->heaps, gpu->device);
    free_empty_blocks(gpu);
    arrfree(gpu->blocks);
}

static uint64_t most_shared_bytes(const Gpu *gpu) {
    return MAX(MIN(gpu->info.memory_bytes / BLOCKS_IN_DEVICE, gpu->info.max_buffer_bytes), LEAST_BLOCK_BYTES);
}

// A larger block is for one buffer that nearly fills it. A small buffer there would keep the rest from being freed.
static bool suits(const Gpu *gpu, const GpuBlock *block, uint64_t size) {
    return block->size <= most_shared_bytes(gpu) || size >= block->size - block->size / 8;
}

// On a GPU, blocks grow with what is in use. NULL if the device has failed.
static GpuBlock *add_block(Gpu *gpu, VkMemoryRequirements needs) {
    free_empty_blocks(gpu);
    VkMemoryRequirements roomy = needs;
    roomy.size = MAX(gpu->info.is_cpu ? 0 : MIN(gpu->allocated_bytes / 4, most_shared_bytes(gpu)), LEAST_BLOCK_BYTES);
    GpuBlock block = {.size = roomy.size};
    if (needs.size > roomy.size / 2 || allocate_memory(gpu, roomy, GPU_DEVICE_MEMORY, &block.memory) != VK_SUCCESS) {
        block.size = needs.size;
        if (!GPU_CALL(gpu, allocate_memory, gpu, needs, GPU_DEVICE_MEMORY, &block.memory))
            return NULL;
    }
    arrput(gpu->blocks, memcpy(NEW(GpuBlock), &block, sizeof block));
    return arrlast(gpu->blocks);
}

// All our buffers have the same usage, and so the same alignment and memory types. NULL if the device has failed.
static GpuBlock *place_in_block(Gpu *gpu, VkMemoryRequirements needs, Range *range) {
    needs.size = (needs.size + needs.alignment - 1) / needs.alignment * needs.alignment;
    for (size_t i = 0; i < arrlenu(gpu->blocks); i++) {
        if (!suits(gpu, gpu->blocks[i], needs.size))
            continue;
        *range = ranges_take(&gpu->blocks[i]->space, needs.size);
        if (gpu->blocks[i]->space.end <= gpu->blocks[i]->size)
            return gpu->blocks[i];
        ranges_give_back(&gpu->blocks[i]->space, *range);
    }
    GpuBlock *block = add_block(gpu, needs);
    if (block)
        *range = ranges_take(&block->space, needs.size);
    return block;
}

static bool bind_to_range(Gpu *gpu, GpuBuffer *buffer, VkDeviceMemory memory, Ranges *space) {
    buffer->space = space;
    return GPU_CALL(gpu, vkBindBufferMemory, gpu->device, buffer->handle, memory, buffer->range.first);
}

static bool bind_memory(Gpu *gpu, GpuBuffer *buffer, VkMemoryRequirements needs, GpuMemory kind) {
    if (kind == GPU_DEVICE_MEMORY) {
        GpuHeap *heap = gpu_heaps_place(&gpu->heaps, heap_source(gpu), needs.size, &buffer->range);
        if (heap)
            return bind_to_range(gpu, buffer, heap->memory, &heap->space);
        GpuBlock *block = place_in_block(gpu, needs, &buffer->range);
        return block && bind_to_range(gpu, buffer, block->memory, &block->space);
    }
    return GPU_CALL(gpu, allocate_memory, gpu, needs, kind, &buffer->memory) &&
           GPU_CALL(gpu, vkBindBufferMemory, gpu->device, buffer->handle, buffer->memory, 0) &&
           GPU_CALL(gpu, vkMapMemory, gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
}

GpuBuffer gpu_buffer_create(Gpu *gpu, uint64_t size, GpuMemory memory, const char *purpose) {
    GpuBuffer buffer = {0};
    if (gpu_failed(gpu))
        return buffer;
    size = (MAX(size, 1) + GRANULE - 1) / GRANULE * GRANULE;
    if (size > gpu->info.max_buffer_bytes)
        error_set(&gpu->failure, STATUS_SYSTEM_FAILED, "%s allows %.0f MiB in one buffer", gpu->info.name,
                  (double)gpu->info.max_buffer_bytes / MIB);
    VkMemoryRequirements needs;
    uint64_t padded = MIN(size + OVERRUN_BYTES, gpu->info.max_buffer_bytes);
    if (!create_handle(gpu, padded, &buffer.handle, &needs) || !bind_memory(gpu, &buffer, needs, memory)) {
        error_prefix(&gpu->failure, "cannot allocate %.0f MiB for %s", (double)size / MIB, purpose);
        gpu_buffer_free(gpu, &buffer);
        return buffer;
    }
    buffer.size = size;
    buffer.address = address_of(gpu, buffer.handle);
    gpu->allocated_bytes += buffer.size;
    gpu_discard(gpu, &buffer, 0, padded);
    return buffer;
}

void gpu_buffer_free(Gpu *gpu, GpuBuffer *buffer) {
    vkDestroyBuffer(gpu->device, buffer->handle, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
    if (buffer->space)
        ranges_give_back(buffer->space, buffer->range);
    gpu->allocated_bytes -= buffer->size;
    *buffer = (GpuBuffer){0};
}

// For commands that run after all earlier work: the main queue waits for all that the side one is given.
// NULL if the device has failed.
static VkCommandBuffer begin_transfer(Gpu *gpu) {
    VkCommandBuffer commands = gpu_allocate_commands(gpu, &gpu->queues[GPU_MAIN_QUEUE]);
    if (!gpu_begin_commands(gpu, commands))
        return NULL;
    gpu_record_barrier(commands);
    return commands;
}

static void finish_transfer(Gpu *gpu, VkCommandBuffer commands) {
    const GpuQueue *queue = &gpu->queues[GPU_MAIN_QUEUE];
    gpu_record_final_barrier(commands);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    (void)(GPU_CALL(gpu, vkEndCommandBuffer, commands) &&
           GPU_CALL(gpu, vkQueueSubmit, queue->handle, 1, &submit, VK_NULL_HANDLE));
    slow_call_begin();
    VkResult result = vkQueueWaitIdle(queue->handle);
    slow_call_end();
    gpu_check(gpu, result, "vkQueueWaitIdle");
    vkFreeCommandBuffers(gpu->device, queue->command_pool, 1, &commands);
}

// Copies `size` bytes, zeroes the `zeros` bytes after them, and waits.
static void transfer(Gpu *gpu, GpuPlace from, GpuPlace to, uint64_t size, uint64_t zeros) {
    VkCommandBuffer commands = size + zeros ? begin_transfer(gpu) : NULL;
    if (!commands)
        return;
    if (size)
        vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &(VkBufferCopy){from.offset, to.offset, size});
    if (zeros)
        vkCmdFillBuffer(commands, to.handle, to.offset + size, zeros, 0);
    finish_transfer(gpu, commands);
}

void gpu_discard(Gpu *gpu, const GpuBuffer *buffer, uint64_t offset, uint64_t size) {
    VkCommandBuffer commands = gpu->noise && size ? begin_transfer(gpu) : NULL;
    if (!commands)
        return;
    for (uint64_t done = 0; done < size; done += NOISE_BYTES) {
        VkBufferCopy part = {next_noise(gpu) % NOISE_BYTES / 4 * 4, offset + done, MIN(size - done, NOISE_BYTES)};
        vkCmdCopyBuffer(commands, gpu->noise->handle, buffer->handle, 1, &part);
    }
    finish_transfer(gpu, commands);
}

static void enlarge(Gpu *gpu, GpuBuffer *buffer, uint64_t size, bool zeroed, const char *purpose) {
    if (buffer->handle && size <= buffer->size)
        return;
    // Half as much again keeps the copying linear.
    uint64_t roomy = MIN(buffer->size + buffer->size / 2, gpu->info.max_buffer_bytes - GRANULE);
    GpuBuffer grown = gpu_buffer_create(gpu, MAX(size, roomy), GPU_DEVICE_MEMORY, purpose);
    if (!grown.handle)
        return;
    transfer(gpu, gpu_place(buffer, 0), gpu_place(&grown, 0), buffer->size, zeroed ? grown.size - buffer->size : 0);
    gpu_buffer_free(gpu, buffer);
    *buffer = grown;
}

void gpu_buffer_grow(Gpu *gpu, GpuBuffer *buffer, uint64_t size, const char *purpose) {
    enlarge(gpu, buffer, size, true, purpose);
}

void gpu_buffer_reserve(Gpu *gpu, GpuBuffer *buffer, uint64_t size, const char *purpose) {
    enlarge(gpu, buffer, size, false, purpose);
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
