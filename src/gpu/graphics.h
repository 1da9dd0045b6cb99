// Draws without attachments, for shaders that write their results themselves.
#pragma once

#include "gpu/batch.h"

typedef struct {
    const char *vertex_shader, *fragment_shader;
    uint32_t variant; // specialization constant 0
    uint32_t size;    // of the square viewport
} GpuGraphicsOptions;

typedef struct GpuGraphics GpuGraphics;

// Fails the device if it cannot draw.
GpuGraphics *gpu_graphics_create(Gpu *gpu, GpuGraphicsOptions options);
void gpu_graphics_free(GpuGraphics *graphics);

void gpu_graphics_begin(const GpuGraphics *graphics, GpuBatch *batch);
// Clockwise triangles face front. `draw` holds a VkDrawIndirectCommand.
void gpu_graphics_draw(const GpuGraphics *graphics, GpuBatch *batch, bool cull_back_faces, GpuPlace draw);
// Stores the number of fragments that were not discarded at `count`, in 64 bits.
void gpu_graphics_end(const GpuGraphics *graphics, GpuBatch *batch, GpuPlace count);
