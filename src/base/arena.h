// Many small allocations that are released together. A zeroed Arena is empty.
#pragma once

#include <stddef.h>

typedef struct {
    struct ArenaBlock *block; // the newest; it links to the others
    size_t used, capacity;    // of that block
} Arena;

// Not zeroed. Aligned for doubles and pointers.
void *arena_allocate(Arena *arena, size_t bytes) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t bytes) __attribute__((returns_nonnull));
// Ends every allocation, and keeps a moderate amount of memory for the next ones.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
