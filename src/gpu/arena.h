// Bump allocation over buffers that never move: each slab is in host memory, device memory or both.
#pragma once

#include "gpu/buffer.h"

// The most that Vulkan may ask of a uniform block's offset, and more than any shader's array needs.
#define GPU_ALIGNMENT 256

static inline uint64_t gpu_aligned(uint64_t bytes) {
    return (bytes + GPU_ALIGNMENT - 1) / GPU_ALIGNMENT * GPU_ALIGNMENT;
}

typedef struct {
    GpuBuffer host, device;
    uint64_t size, used;
    void *stand_in; // plain memory instead of `host` after the device has failed, so that callers need no check
} GpuSlab;

typedef struct {
    bool on_host, on_device;
    GpuSlab *slabs; // stb_ds array
} GpuArena;

// Returns the slab, which is valid until the next call, and the offset in it.
const GpuSlab *gpu_arena_take(Gpu *gpu, GpuArena *arena, uint64_t size, uint64_t *offset);
// Takes everything back, and frees the slabs that the last use did not need.
void gpu_arena_reset(Gpu *gpu, GpuArena *arena);
void gpu_arena_free(Gpu *gpu, GpuArena *arena);

static inline void *gpu_slab_host(const GpuSlab *slab, uint64_t offset) {
    return (char *)(slab->host.mapped ? slab->host.mapped : slab->stand_in) + offset;
}
