#include "base/arena.h"

#include "base/maths.h"
#include "base/memory.h"

#include <string.h>

enum { FIRST_BLOCK_BYTES = 16 << 10, LARGEST_KEPT_BYTES = 4 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    double data[];
} ArenaBlock;

void *arena_allocate(Arena *arena, size_t bytes) {
    bytes = (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    if (!arena->block || bytes > arena->capacity - arena->used) {
        size_t usual = MIN(MAX(2 * arena->capacity, FIRST_BLOCK_BYTES), LARGEST_KEPT_BYTES);
        size_t capacity = MAX(bytes, usual);
        ArenaBlock *block = reallocate(NULL, sizeof(ArenaBlock) + capacity);
        block->older = arena->block;
        *arena = (Arena){block, 0, capacity};
    }
    arena->used += bytes;
    return (char *)arena->block->data + arena->used - bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_allocate(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

static void free_blocks(ArenaBlock *block) {
    while (block) {
        ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(Arena *arena) {
    if (!arena->block || arena->capacity > LARGEST_KEPT_BYTES) {
        arena_free(arena);
        return;
    }
    free_blocks(arena->block->older);
    arena->block->older = NULL;
    arena->used = 0;
}

void arena_free(Arena *arena) {
    free_blocks(arena->block);
    *arena = (Arena){0};
}
