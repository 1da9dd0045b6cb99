// This folder serves only Debian 12's lavapipe, and can go when that does.
//
// Up to Mesa 23.1, lavapipe loads from a buffer one lane and one word at a time, and stalls on each; a texel buffer
// gives it four words a lane some twenty times faster. So there all device memory comes from a few large heaps, each
// with a texel view, and shaders are rewritten to load through those. Other drivers get a placeholder view.
#pragma once

#include "base/ranges.h"

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define GPU_MAX_HEAPS 4
// Where shaders find the heaps' addresses among the push constants.
#define GPU_HEAP_ADDRESS_OFFSET 48

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkBufferView view;
    Ranges space; // in bytes
} GpuHeap;

typedef struct {
    GpuHeap heaps[GPU_MAX_HEAPS], placeholder;
    uint64_t addresses[GPU_MAX_HEAPS];
    uint32_t count;
    bool in_use; // every buffer in device memory is in one of them
} GpuHeaps;

// How many heaps shaders must read from; 0 if they load directly.
static inline uint32_t gpu_heaps_read(const GpuHeaps *heaps) {
    return heaps->in_use ? heaps->count : 0;
}

// Makes a heap's buffer and memory, and gives its address. A failure need not be the device's: the process may have a
// limit on its address space.
typedef bool HeapAllocator(void *context, uint64_t size, GpuHeap *heap, uint64_t *address);

typedef struct {
    VkDevice device;
    HeapAllocator *allocate;
    void *context;
} HeapSource;

bool gpu_heaps_start(GpuHeaps *heaps, HeapSource source, bool in_use);
void gpu_heaps_free(GpuHeaps *heaps, VkDevice device);
// The heap that now has `range` for the buffer, or NULL if heaps are not in use. When a buffer does not fit, their use
// ends with a warning: results stay the same, but take about a third longer.
GpuHeap *gpu_heaps_place(GpuHeaps *heaps, HeapSource source, uint64_t size, Range *range);
