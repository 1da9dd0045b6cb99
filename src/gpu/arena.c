#include "gpu/arena.h"

#include "base/maths.h"
#include "base/memory.h"

#define SMALLEST_CHUNK ((uint64_t)1 << 20)

static GpuChunk create_chunk(Gpu *gpu, const GpuArena *arena, uint64_t size) {
    GpuChunk chunk = {.size = size};
    if (arena->on_host)
        chunk.host = gpu_buffer_create(gpu, size, GPU_HOST_MEMORY, "a frame's data");
    if (arena->on_host && !chunk.host.mapped)
        chunk.stand_in = allocate_zeroed(size, 1);
    if (arena->on_device)
        chunk.device = gpu_buffer_create(gpu, size, GPU_DEVICE_MEMORY, "a frame's data");
    return chunk;
}

static void free_chunk(Gpu *gpu, GpuChunk *chunk) {
    gpu_buffer_free(gpu, &chunk->host);
    gpu_buffer_free(gpu, &chunk->device);
    free(chunk->stand_in);
}

const GpuChunk *gpu_arena_take(Gpu *gpu, GpuArena *arena, uint64_t size, uint64_t *offset) {
    size = gpu_aligned(MAX(size, 1));
    size_t i = 0;
    while (i < arrlenu(arena->chunks) && arena->chunks[i].used + size > arena->chunks[i].size)
        i++;
    if (i == arrlenu(arena->chunks))
        arrput(arena->chunks, create_chunk(gpu, arena, MAX(size + size / 4, SMALLEST_CHUNK)));
    *offset = arena->chunks[i].used;
    arena->chunks[i].used += size;
    return &arena->chunks[i];
}

void gpu_arena_reset(Gpu *gpu, GpuArena *arena) {
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(arena->chunks); i++) {
        GpuChunk chunk = arena->chunks[i];
        if (chunk.size > SMALLEST_CHUNK && chunk.used < chunk.size / 8) {
            free_chunk(gpu, &chunk);
            continue;
        }
        gpu_discard(gpu, &chunk.host, 0, MIN(chunk.used, chunk.host.size));
        gpu_discard(gpu, &chunk.device, 0, MIN(chunk.used, chunk.device.size));
        chunk.used = 0;
        arena->chunks[kept++] = chunk;
    }
    if (arena->chunks)
        arrsetlen(arena->chunks, kept);
}

void gpu_arena_free(Gpu *gpu, GpuArena *arena) {
    for (size_t i = 0; i < arrlenu(arena->chunks); i++)
        free_chunk(gpu, &arena->chunks[i]);
    arrfree(arena->chunks);
}
