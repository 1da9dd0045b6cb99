// Buffers, which shaders reach by address.
#pragma once

#include "gpu/device.h"

#include <stddef.h>

typedef enum { GPU_DEVICE_MEMORY, GPU_HOST_MEMORY } GpuMemory;

// All zeros is an empty buffer.
struct GpuBuffer {
    VkBuffer handle;
    VkDeviceMemory memory; // in host memory; otherwise it has `range` of the `space` of a block or a heap
    Ranges *space;
    Range range;
    uint64_t address, size;
    void *mapped; // NULL in device memory
};

// A place in a buffer.
typedef struct {
    VkBuffer handle;
    uint64_t offset, address;
} GpuPlace;

static inline GpuPlace gpu_place(const GpuBuffer *buffer, uint64_t offset) {
    return (GpuPlace){buffer->handle, offset, buffer->address + offset};
}

static inline GpuPlace gpu_place_after(GpuPlace place, uint64_t bytes) {
    return (GpuPlace){place.handle, place.offset + bytes, place.address + bytes};
}

// The contents are undefined. `purpose` names it if it does not fit.
GpuBuffer gpu_buffer_create(Gpu *gpu, uint64_t size, GpuMemory memory, const char *purpose);
void gpu_buffer_free(Gpu *gpu, GpuBuffer *buffer);

// For gpu_open() and gpu_close().
void gpu_start_buffers(Gpu *gpu);
void gpu_end_buffers(Gpu *gpu);

// These wait for all work on the device.

// Makes a buffer in device memory at least `size` long. It keeps its contents, and the rest is zeros.
void gpu_buffer_grow(Gpu *gpu, GpuBuffer *buffer, uint64_t size, const char *purpose);
// The same, but the rest is undefined.
void gpu_buffer_reserve(Gpu *gpu, GpuBuffer *buffer, uint64_t size, const char *purpose);
// Says that nothing will read these bytes before it has written them. Without a noise seed this does nothing.
void gpu_discard(Gpu *gpu, const GpuBuffer *buffer, uint64_t offset, uint64_t size);
void gpu_zero(Gpu *gpu, const GpuBuffer *buffer);
void gpu_write(Gpu *gpu, GpuPlace place, const void *data, size_t size);
void gpu_read(Gpu *gpu, GpuPlace place, void *data, size_t size);
