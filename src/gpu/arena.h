// Bump allocation over buffers that never move: each chunk is in host memory, device memory or both.
#pragma once

#include "gpu/buffer.h"

typedef struct {
    GpuBuffer host, device;
    uint64_t size, used;
    void *stand_in; // for `host`, after the device has failed
} GpuChunk;

typedef struct {
    bool on_host, on_device;
    GpuChunk *chunks; // stb_ds array
} GpuArena;

// Returns the chunk, which is valid until the next call, and the offset in it.
const GpuChunk *gpu_arena_take(Gpu *gpu, GpuArena *arena, uint64_t size, uint64_t *offset);
// Takes everything back, and frees the chunks that the last round did not need.
void gpu_arena_reset(Gpu *gpu, GpuArena *arena);
void gpu_arena_free(Gpu *gpu, GpuArena *arena);

static inline void *gpu_chunk_host(const GpuChunk *chunk, uint64_t offset) {
    return (char *)(chunk->host.mapped ? chunk->host.mapped : chunk->stand_in) + offset;
}
