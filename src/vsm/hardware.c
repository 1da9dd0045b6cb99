#include "vsm/hardware.h"

#include "vsm/frame.h"
#include "vsm/units.h"

static const GpuGraphics *graphics_of(TargetSet *set, bool masks) {
    GpuGraphics **graphics = &set->graphics[masks][gpu_heaps_read(&set->gpu->heaps)];
    uint32_t variant = flag_if(masks, VARIANT_MASKS);
    if (!*graphics)
        *graphics = gpu_graphics_create(set->gpu, (GpuGraphicsOptions){"raster/hardware.vert", "raster/hardware.frag",
                                                                       variant, NARROW_PAGES * PAGE_SIZE});
    return *graphics;
}

static void record_draws(const Pass *pass, const Frame *frame, PassArguments arguments) {
    const TargetFrame *target = &frame->targets[pass->set->index];
    const GpuGraphics *graphics = graphics_of(pass->set, target->block.configurations->rules.flags & RULE_ALPHA_MASKS);
    gpu_graphics_begin(graphics, frame->batch);
    for (uint32_t two_sided = 0; two_sided < 2; two_sided++) {
        arguments.index = pass->size.queue + two_sided;
        gpu_batch_arguments(frame->batch, &arguments, sizeof arguments);
        gpu_graphics_draw(
            graphics, frame->batch, !two_sided,
            gpu_place_after(target->controls, offsetof(Control, hardware_draws) + two_sided * sizeof(uvec4)));
    }
    gpu_graphics_end(
        graphics, frame->batch,
        gpu_place_after(target->controls, offsetof(Control, counters) + pass->bank.first_sum * sizeof(uvec2)));
}

void hardware_add_rasterizer(const Drawing *drawing, uint32_t round) {
    uint32_t one_sided = QUEUE_ONE_SIDED_DRAWS + round * QUEUES_PER_ROUND, two_sided = one_sided + 1;
    draw_add(drawing, (Pass){"raster/hardware_jobs.comp", drawing->raster_stage, .round = round,
                             .size = ITEMS_OF(QUEUE_CANDIDATES),
                             .uses = {.reads = {R_QUEUE(QUEUE_VISIBLE), R_GEOMETRY},
                                      .fills = {R_QUEUE(one_sided), R_QUEUE(two_sided)}}});
    draw_add(drawing,
             (Pass){"raster/hardware_draws.comp", drawing->raster_stage, .threads = 1, .round = round,
                    .size = ONE_GROUP,
                    .uses = {.reads = {R_QUEUE(one_sided), R_QUEUE(two_sided)}, .writes = {R_HARDWARE_DRAWS}}});
    draw_add(drawing, (Pass){"raster/hardware", drawing->raster_stage, .round = round, .size = ITEMS_OF(one_sided),
                             .record = record_draws,
                             .uses = {.reads = {R_HARDWARE_DRAWS, R_QUEUE(two_sided), R_QUEUE(QUEUE_VISIBLE),
                                                R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, R_PAGE_TABLES},
                                      .adds = {R_DYNAMIC_LAYER, R_STATIC_LAYER}},
                             .counts = COUNTERS(COUNTER_WORK_TEXELS)});
}
