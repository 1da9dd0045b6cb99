// Records dispatches for one canvas in one frame. Several configurations run side by side: each step is recorded for
// all of them, and they share the barrier after it.
#pragma once

#include "gpu/batch.h"
#include "vsm/raster_target.h"

typedef struct {
    GpuBatch *batch;
    RasterTarget *canvas;
    Uniforms uniforms;     // the frame's own part is set when it is planned, and buffers when it is recorded
    uint32_t handle;       // of `uniforms` in the batch
    GpuUpload control;     // a Control
    const Control *result; // once the batch has run
    bool has_masks;        // some material is alpha-masked
    bool hardware_raster;
    uint32_t notes_variant; // VARIANT_NOTES or 0, for the kernels that can write notes
    GpuUpload culling_gate; // if another configuration may draw instead
} Pass;

typedef struct {
    const char *shader;
    Spirv code;       // instead of the embedded shader of that name
    uint32_t threads; // in a group; ITEM_THREADS if 0
    uint32_t variant; // besides the canvas's and the device's
    uint32_t post, index;
    uint64_t address;
    GpuUpload gate; // if given, a grid's one dispatch takes its size from this uvec4, which the device may zero
} Kernel;

// Starts a frame's pass over `maps`, which it copies.
Pass pass_plan(GpuBatch *batch, RasterTarget *canvas, const Map *maps, size_t map_count);
// Before recording, once the caller has set its own buffers in `uniforms`.
void pass_begin(Pass *pass, bool from_start);
// A copy to record with, after changing its `uniforms`.
void pass_rebind(Pass *pass);
void pass_read_back(Pass *pass);

// A software driver runs a group on one core, so there a group should be as narrow as its vectors.
uint32_t pass_threads(const Pass *pass, uint32_t on_gpu);
// For the kernels that do everything in one group.
uint32_t pass_most_threads(const Pass *pass);

void pass_each_thread(const Pass *pass, Kernel kernel, uint64_t count);
void pass_each_group(const Pass *pass, Kernel kernel, uint64_t count);
// Large `columns` are split over several dispatches; `rows` is at most 65,535.
void pass_grid(const Pass *pass, Kernel kernel, uint64_t columns, uint32_t rows);
void pass_indirect(const Pass *pass, Kernel kernel, GpuPlace groups);
void pass_each_item(const Pass *pass, Kernel kernel, uint32_t queue);
// As gpu_discard(), but at its place among the passes, and not after a halt.
void pass_discard(const Pass *pass, const GpuBuffer *buffer);
