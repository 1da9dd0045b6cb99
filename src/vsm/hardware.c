#include "vsm/hardware.h"

#include "vsm/units.h"

void hardware_prepare_draws(const Pass *pass, uint32_t post) {
    pass_each_group(pass, (Kernel){"raster/hardware_draws.comp", .threads = 2, .post = post}, 1);
}

static const GpuGraphics *graphics_of(const Pass *pass) {
    GpuGraphics **graphics = &pass->canvas->graphics[pass->has_masks][gpu_heaps_read(&pass->canvas->gpu->heaps)];
    if (!*graphics)
        *graphics = gpu_graphics_create(
            pass->canvas->gpu, (GpuGraphicsOptions){"raster/hardware.vert", "raster/hardware.frag",
                                                    flag_if(pass->has_masks, VARIANT_MASKS), NARROW_PAGES * PAGE_SIZE});
    return *graphics;
}

void hardware_draw(const Pass *pass, uint32_t post) {
    const GpuGraphics *graphics = graphics_of(pass);
    const GpuBuffer *draws = &pass->canvas->queues[QUEUE_SPANS + post * QUEUES_PER_PASS];
    gpu_batch_pass(pass->batch, "raster/hardware");
    gpu_batch_bind(pass->batch, pass->handle);
    gpu_graphics_begin(graphics, pass->batch);
    for (uint32_t two_sided = 0; two_sided < 2; two_sided++) {
        uint32_t queue = (two_sided ? QUEUE_LARGE : QUEUE_RASTER_JOBS) + post * QUEUES_PER_PASS;
        gpu_batch_arguments(pass->batch, &(PassArguments){.post = post, .index = queue}, sizeof(PassArguments));
        gpu_graphics_draw(graphics, pass->batch, !two_sided, gpu_place(draws, two_sided * sizeof(uvec4)));
    }
    size_t counter = (size_t)(1 + post * BANKS_PER_PASS) * COUNTER_COUNT + COUNTER_WORK_TEXELS;
    gpu_graphics_end(graphics, pass->batch,
                     gpu_place_after(pass->control.place, offsetof(Control, counters) + counter * sizeof(uvec2)));
    // The next configuration's count needs the query.
    gpu_batch_barrier(pass->batch);
}
