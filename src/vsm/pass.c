#include "vsm/pass.h"

#include "vsm/units.h"

#include <assert.h>

#define MAX_GROUPS 65535
#define CPU_LANES 8

_Static_assert(sizeof(Uniforms) <= GPU_UNIFORM_BYTES, "the uniform block is too large");

Pass pass_plan(GpuBatch *batch, RasterTarget *canvas, const Map *maps, size_t map_count) {
    Pass pass = {.batch = batch, .canvas = canvas, .control = gpu_batch_upload(batch, sizeof(Control))};
    pass.uniforms.target = (Target){
        .control = pass.control.place.address,
        .maps = gpu_batch_copy(batch, maps, map_count * sizeof *maps),
        .levels = gpu_batch_zeros(batch, map_count * MAP_MIPS * sizeof(Level)).address,
        .map_count = (uint32_t)map_count,
    };
    return pass;
}

void pass_begin(Pass *pass, bool from_start) {
    if (from_start)
        canvas_start_frame(pass->canvas, pass->control.host);
    canvas_describe(pass->canvas, &pass->uniforms.target);
    pass_rebind(pass);
}

void pass_rebind(Pass *pass) {
    pass->handle = gpu_batch_uniforms(pass->batch, &pass->uniforms, sizeof pass->uniforms);
}

void pass_read_back(Pass *pass) {
    pass->result = gpu_batch_read_back(pass->batch, pass->control.place, sizeof(Control));
}

uint32_t pass_threads(const Pass *pass, uint32_t on_gpu) {
    const Gpu *gpu = pass->canvas->gpu;
    return gpu->tuned_for_cpu ? CPU_LANES : gpu->info.max_group_threads < on_gpu ? 256 : on_gpu;
}

uint32_t pass_most_threads(const Pass *pass) {
    return MAX(pass_threads(pass, 1024), 256);
}

static const GpuKernel *prepare(const Pass *pass, Kernel kernel, uint32_t first) {
    Gpu *gpu = pass->canvas->gpu;
    uint32_t variant = kernel.variant | flag_if(pass->canvas->for_cameras, VARIANT_CAMERA) |
                       flag_if(gpu->tuned_for_cpu, VARIANT_CPU) |
                       flag_if(gpu->tuned_for_cpu || gpu->info.can_reconverge, VARIANT_RECONVERGES);
    gpu_batch_pass(pass->batch, kernel.shader);
    gpu_batch_bind(pass->batch, pass->handle);
    gpu_batch_arguments(pass->batch,
                        &(PassArguments){kernel.post, first, kernel.index, gpu->noise_seed, kernel.address},
                        sizeof(PassArguments));
    return gpu_kernel(gpu, kernel.code.words ? kernel.code : gpu_shader(kernel.shader), variant,
                      kernel.threads ? kernel.threads : ITEM_THREADS);
}

void pass_indirect(const Pass *pass, Kernel kernel, GpuPlace groups) {
    gpu_batch_dispatch_indirect(pass->batch, prepare(pass, kernel, 0), groups);
}

void pass_grid(const Pass *pass, Kernel kernel, uint64_t columns, uint32_t rows) {
    if (kernel.gate.host) {
        assert(columns <= MAX_GROUPS);
        *(uvec4 *)kernel.gate.host = (uvec4){(uint32_t)columns, rows, 1, 0};
        pass_indirect(pass, kernel, kernel.gate.place);
        return;
    }
    for (uint64_t first = 0; first < columns && rows; first += MAX_GROUPS)
        gpu_batch_dispatch(pass->batch, prepare(pass, kernel, (uint32_t)first),
                           (uint32_t)MIN(columns - first, MAX_GROUPS), rows);
}

void pass_each_group(const Pass *pass, Kernel kernel, uint64_t count) {
    pass_grid(pass, kernel, count, 1);
}

void pass_each_thread(const Pass *pass, Kernel kernel, uint64_t count) {
    pass_each_group(pass, kernel, groups_for(count, kernel.threads ? kernel.threads : ITEM_THREADS));
}

void pass_each_item(const Pass *pass, Kernel kernel, uint32_t queue) {
    GpuPlace groups = gpu_place_after(pass->control.place, offsetof(Control, queues) + queue * sizeof(Queue));
    pass_indirect(pass, kernel, groups);
}

void pass_discard(const Pass *pass, const GpuBuffer *buffer) {
    uint32_t quads = (uint32_t)(buffer->size / sizeof(uvec4));
    if (pass->canvas->gpu->noise_seed)
        pass_each_thread(pass, (Kernel){"scene/noise.comp", .index = quads, .address = buffer->address},
                         groups_for(quads, 256));
}
