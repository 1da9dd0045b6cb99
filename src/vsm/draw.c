#include "vsm/draw.h"

#include "vsm/hardware.h"
#include "vsm/units.h"

typedef void DrawStep(const Pass *pass, uint32_t late);

static bool has_pass(const Pass *pass, uint32_t late) {
    return pass->uniforms.target.map_count && (!late || pass->uniforms.rules.flags & RULE_LATE_PASS);
}

static void run(const Drawing *drawing, DrawStep *step, uint32_t late) {
    for (size_t i = 0; i < drawing->count; i++)
        if (has_pass(drawing->passes[i], late))
            step(drawing->passes[i], late);
    gpu_batch_barrier(drawing->passes[0]->batch);
}

static void cull_groups(const Pass *pass, uint32_t late) {
    uint32_t groups = MAX(pass->uniforms.world.group_count, 1);
    uint32_t threads = pass_threads(pass, 32);
    uint32_t per_thread = pass->canvas->gpu->tuned_for_cpu ? 64 : groups > 1024 ? 4 : 1;
    pass_grid(
        pass,
        (Kernel){"cull/groups.comp", .threads = threads, .late = late, .index = per_thread, .gate = pass->culling_gate},
        groups_for(groups, threads * per_thread), pass->uniforms.target.map_count);
}

static void cull_instances(const Pass *pass, uint32_t late) {
    pass_each_item(pass, (Kernel){"cull/instances.comp", .threads = GROUP_INSTANCES, .late = late}, QUEUE_GROUPS);
}

static void cull_nodes(const Pass *pass, uint32_t late) {
    pass_each_item(pass, (Kernel){"cull/nodes.comp", .late = late}, QUEUE_NODES);
}

static uint32_t rasterizer_variant(const Pass *pass) {
    return flag_if(pass->hardware_raster, VARIANT_HARDWARE);
}

static void cull_clusters(const Pass *pass, uint32_t late) {
    pass_each_item(pass, (Kernel){"cull/clusters.comp", .variant = rasterizer_variant(pass), .late = late},
                   QUEUE_VISITS);
}

static void cull_wide(const Pass *pass, uint32_t late) {
    pass_each_item(pass, (Kernel){"cull/wide.comp", .threads = pass_threads(pass, 64), .late = late},
                   QUEUE_WIDE_VISITS);
}

static void occlude(const Pass *pass, uint32_t late) {
    pass_each_item(
        pass, (Kernel){"cull/occlude.comp", .variant = rasterizer_variant(pass) | pass->notes_variant, .late = late},
        QUEUE_CANDIDATES);
}

static bool writes_wide(const Pass *pass) {
    return pass->canvas->for_cameras && pass->canvas->gpu->info.has_wide_atomics;
}

// For the passes that write samples with atomics.
static void scatter(const Pass *pass, Kernel kernel, const char *wide_shader, uint32_t queue) {
    kernel.shader = writes_wide(pass) ? wide_shader : kernel.shader;
    pass_each_item(pass, kernel, queue + kernel.late * QUEUES_PER_PASS);
}

static void scatter_clusters(const Pass *pass, uint32_t late, uint32_t variant) {
    scatter(pass, (Kernel){"raster/clusters.comp", .threads = pass_threads(pass, 64), .variant = variant, .late = late},
            "raster/clusters.comp.wide", QUEUE_ITEMS);
}

static void scatter_queued(const Pass *pass, uint32_t late, uint32_t variant) {
    scatter(pass, (Kernel){"raster/spans.comp", .threads = pass_threads(pass, 32), .variant = variant, .late = late},
            "raster/spans.comp.wide", QUEUE_SPANS);
    if (pass->has_masks)
        scatter(pass,
                (Kernel){"raster/masked.comp", .threads = pass_threads(pass, 32), .variant = variant, .late = late},
                "raster/masked.comp.wide", QUEUE_MASKED);
}

static void raster_small(const Pass *pass, uint32_t late) {
    scatter_clusters(pass, late, 0);
}

static void bin_large(const Pass *pass, uint32_t late) {
    pass_each_item(pass, (Kernel){"raster/bin.comp", .late = late}, QUEUE_LARGE + late * QUEUES_PER_PASS);
}

static void raster_spans(const Pass *pass, uint32_t late) {
    scatter_queued(pass, late, 0);
}

static void raster_tiles(const Pass *pass, uint32_t late) {
    if (pass->canvas->tiled_samples != NEVER_TILED)
        pass_each_item(pass, (Kernel){"raster/tiles.comp", .threads = pass_threads(pass, 64), .late = late},
                       QUEUE_TILES + late * QUEUES_PER_PASS);
}

void draw_hzb(const Pass *pass, uint32_t queue) {
    Kernel kernel = {"finish/hzb.comp", .threads = pass_threads(pass, 256), .index = queue};
    if (pass->canvas->for_cameras) {
        pass_each_group(pass, kernel, pass->canvas->slot_count);
        return;
    }
    pass_each_item(pass, kernel, queue);
    kernel.variant = VARIANT_MERGED;
    if (pass->uniforms.rules.flags & RULE_MERGED_HZB)
        pass_each_item(pass, kernel, queue);
}

static void build_occluders(const Pass *pass, uint32_t late) {
    (void)late;
    draw_hzb(pass, QUEUE_OCCLUDER_PAGES);
}

static void occlude_and_rasterize(const Drawing *drawing, uint32_t late) {
    run(drawing, occlude, late);
    gpu_batch_stage(drawing->passes[0]->batch, drawing->raster_stage);
    if (drawing->passes[0]->hardware_raster) {
        run(drawing, hardware_prepare_draws, late);
        run(drawing, hardware_draw, late);
        return;
    }
    run(drawing, raster_small, late);
    run(drawing, bin_large, late);
    run(drawing, raster_spans, late);
    run(drawing, raster_tiles, late);
}

void draw_main_pass(const Drawing *drawing) {
    gpu_batch_stage(drawing->passes[0]->batch, drawing->cull_stage);
    run(drawing, cull_groups, 0);
    run(drawing, cull_instances, 0);
    run(drawing, cull_nodes, 0);
    run(drawing, cull_clusters, 0);
    run(drawing, cull_wide, 0);
    occlude_and_rasterize(drawing, 0);
    gpu_batch_stage(drawing->passes[0]->batch, drawing->hzb_stage);
    run(drawing, build_occluders, 1);
}

void draw_late_pass(const Drawing *drawing) {
    gpu_batch_stage(drawing->passes[0]->batch, drawing->cull_stage);
    occlude_and_rasterize(drawing, 1);
}

void draw_camera_payloads(const Pass *pass) {
    for (uint32_t late = 0; late < 2 && has_pass(pass, late) && !writes_wide(pass); late++) {
        scatter_clusters(pass, late, VARIANT_RESOLVE);
        scatter_queued(pass, late, VARIANT_RESOLVE);
    }
    gpu_batch_barrier(pass->batch);
}
