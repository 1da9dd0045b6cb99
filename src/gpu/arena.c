#include "gpu/arena.h"

#include "base/maths.h"
#include "base/memory.h"

#define SMALLEST_SLAB ((uint64_t)1 << 20)

static GpuSlab create_slab(Gpu *gpu, const GpuArena *arena, uint64_t size) {
    GpuSlab slab = {.size = size};
    if (arena->on_host)
        slab.host = gpu_buffer_create(gpu, size, GPU_HOST_MEMORY, "a frame's data");
    if (arena->on_host && !slab.host.mapped)
        slab.stand_in = allocate_zeroed(size, 1);
    if (arena->on_device)
        slab.device = gpu_buffer_create(gpu, size, GPU_DEVICE_MEMORY, "a frame's data");
    return slab;
}

static void free_slab(Gpu *gpu, GpuSlab *slab) {
    gpu_buffer_free(gpu, &slab->host);
    gpu_buffer_free(gpu, &slab->device);
    free(slab->stand_in);
}

const GpuSlab *gpu_arena_take(Gpu *gpu, GpuArena *arena, uint64_t size, uint64_t *offset) {
    size = gpu_aligned(MAX(size, 1));
    size_t i = 0;
    while (i < arrlenu(arena->slabs) && arena->slabs[i].used + size > arena->slabs[i].size)
        i++;
    if (i == arrlenu(arena->slabs))
        arrput(arena->slabs, create_slab(gpu, arena, MAX(size + size / 4, SMALLEST_SLAB)));
    *offset = arena->slabs[i].used;
    arena->slabs[i].used += size;
    return &arena->slabs[i];
}

void gpu_arena_reset(Gpu *gpu, GpuArena *arena) {
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(arena->slabs); i++) {
        GpuSlab slab = arena->slabs[i];
        if (slab.size > SMALLEST_SLAB && slab.used < slab.size / 8) {
            free_slab(gpu, &slab);
            continue;
        }
        gpu_discard(gpu, &slab.host, 0, MIN(slab.used, slab.host.size));
        gpu_discard(gpu, &slab.device, 0, MIN(slab.used, slab.device.size));
        slab.used = 0;
        arena->slabs[kept++] = slab;
    }
    if (arena->slabs)
        arrsetlen(arena->slabs, kept);
}

void gpu_arena_free(Gpu *gpu, GpuArena *arena) {
    for (size_t i = 0; i < arrlenu(arena->slabs); i++)
        free_slab(gpu, &arena->slabs[i]);
    arrfree(arena->slabs);
}
