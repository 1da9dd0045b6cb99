// Runs one shader alone, on buffers that the test fills before and reads after.
#pragma once

#include "support/pipeline.h"

// Starts over, with a pool of `slots` pages and the default rules. The test then edits these uniforms.
UniformBlock *kernel_begin(uint32_t slots, const Map *maps, size_t map_count);

// These give the shader a zeroed buffer, which lasts until the next kernel_begin().
#define KERNEL_ARRAY(address, Type, count) ((Type *)kernel_buffer(&(address), sizeof(Type) * (count)))
#define KERNEL_QUEUE(queue, Type, count) ((Type *)kernel_queue(queue, sizeof(Type), count))
void *kernel_buffer(uint64_t *address, size_t bytes);
void *kernel_queue(uint32_t queue, size_t item_bytes, uint32_t count);

typedef struct {
    const char *shader;
    uint32_t threads, variant, index;
} Kernel;

// Once for each start. The result lasts until the next kernel_begin().
const Control *kernel_run(Kernel kernel, uint32_t groups);

uint64_t control_counter(const Control *control_block, CounterId id);
