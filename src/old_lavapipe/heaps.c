#include "old_lavapipe/heaps.h"

#include "base/error.h"

// Just under the most that lavapipe allocates at once. Untouched memory costs only addresses.
#define HEAP_BYTES (((uint64_t)1 << 31) - 65536)
#define PLACEHOLDER_BYTES 256

static void free_heap(GpuHeap *heap, VkDevice device) {
    vkDestroyBufferView(device, heap->view, NULL);
    vkDestroyBuffer(device, heap->buffer, NULL);
    vkFreeMemory(device, heap->memory, NULL);
    ranges_free(&heap->space);
    *heap = (GpuHeap){0};
}

static bool create_heap(GpuHeap *heap, HeapSource source, uint64_t size, uint64_t *address) {
    bool ok = source.allocate(source.context, size, heap, address);
    VkBufferViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .buffer = heap->buffer,
                                   .format = VK_FORMAT_R32G32B32A32_UINT,
                                   .range = VK_WHOLE_SIZE};
    if (ok && vkCreateBufferView(source.device, &view, NULL, &heap->view) == VK_SUCCESS)
        return true;
    free_heap(heap, source.device);
    return false;
}

bool gpu_heaps_start(GpuHeaps *heaps, HeapSource source, bool in_use) {
    heaps->in_use = in_use;
    return create_heap(&heaps->placeholder, source, PLACEHOLDER_BYTES, &(uint64_t){0});
}

void gpu_heaps_free(GpuHeaps *heaps, VkDevice device) {
    free_heap(&heaps->placeholder, device);
    for (uint32_t i = 0; i < heaps->count; i++)
        free_heap(&heaps->heaps[i], device);
}

GpuHeap *gpu_heaps_place(GpuHeaps *heaps, HeapSource source, uint64_t size, Range *range) {
    if (!heaps->in_use)
        return NULL;
    for (uint32_t i = 0; i < GPU_MAX_HEAPS && size <= HEAP_BYTES; i++) {
        GpuHeap *heap = &heaps->heaps[i];
        if (i == heaps->count && !create_heap(heap, source, HEAP_BYTES, &heaps->addresses[i]))
            break;
        heaps->count += i == heaps->count;
        *range = ranges_take(&heap->space, size);
        if (heap->space.end <= HEAP_BYTES)
            return heap;
        ranges_give_back(&heap->space, *range);
    }
    warning(
        "this lavapipe is quick only while buffers stay under 2 GiB each and 8 GiB in all, and the process may reserve "
        "that much; it now goes on more slowly. Use smaller pools, --device-memory, or Mesa 23.2 or later");
    heaps->in_use = false;
    return NULL;
}
