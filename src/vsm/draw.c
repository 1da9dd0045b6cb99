#include "vsm/draw.h"

#include "vsm/hardware.h"
#include "vsm/units.h"

typedef void DrawStep(const Pass *pass, uint32_t post);

static bool has_pass(const Pass *pass, uint32_t post) {
    return pass->uniforms.target.map_count && (!post || pass->uniforms.rules.flags & RULE_POST_PASS);
}

static void run(const Drawing *drawing, DrawStep *step, uint32_t post) {
    for (size_t i = 0; i < drawing->count; i++)
        if (has_pass(drawing->passes[i], post))
            step(drawing->passes[i], post);
    gpu_batch_barrier(drawing->passes[0]->batch);
}

static void cull_groups(const Pass *pass, uint32_t post) {
    uint32_t groups = MAX(pass->uniforms.world.group_count, 1);
    uint32_t threads = pass_threads(pass, 32);
    uint32_t per_thread = pass->canvas->gpu->tuned_for_cpu ? 64 : groups > 1024 ? 4 : 1;
    pass_grid(
        pass,
        (Kernel){"cull/groups.comp", .threads = threads, .post = post, .index = per_thread, .gate = pass->culling_gate},
        groups_for(groups, threads * per_thread), pass->uniforms.target.map_count);
}

static void cull_instances(const Pass *pass, uint32_t post) {
    pass_each_item(pass, (Kernel){"cull/instances.comp", .threads = GROUP_INSTANCES, .post = post}, QUEUE_GROUPS);
}

static void cull_nodes(const Pass *pass, uint32_t post) {
    pass_each_item(pass, (Kernel){"cull/nodes.comp", .post = post}, QUEUE_NODES);
}

static uint32_t rasterizer_variant(const Pass *pass) {
    return flag_if(pass->hardware_raster, VARIANT_HARDWARE);
}

static void cull_clusters(const Pass *pass, uint32_t post) {
    pass_each_item(pass, (Kernel){"cull/clusters.comp", .variant = rasterizer_variant(pass), .post = post},
                   QUEUE_VISIBLE);
}

static void cull_wide(const Pass *pass, uint32_t post) {
    pass_each_item(pass, (Kernel){"cull/wide.comp", .threads = pass_threads(pass, 64), .post = post},
                   QUEUE_WIDE_CLUSTERS);
}

static void occlude(const Pass *pass, uint32_t post) {
    pass_each_item(
        pass, (Kernel){"cull/occlude.comp", .variant = rasterizer_variant(pass) | pass->notes_variant, .post = post},
        QUEUE_CANDIDATES);
}

static bool writes_wide(const Pass *pass) {
    return pass->canvas->for_cameras && pass->canvas->gpu->info.has_int64_atomics;
}

// For the passes that write samples with atomics.
static void scatter(const Pass *pass, Kernel kernel, const char *wide_shader, uint32_t queue) {
    kernel.shader = writes_wide(pass) ? wide_shader : kernel.shader;
    pass_each_item(pass, kernel, queue + kernel.post * QUEUES_PER_PASS);
}

static void scatter_clusters(const Pass *pass, uint32_t post, uint32_t variant) {
    scatter(pass, (Kernel){"raster/clusters.comp", .threads = pass_threads(pass, 64), .variant = variant, .post = post},
            "raster/clusters.comp.int64", QUEUE_RASTER_JOBS);
}

static void scatter_queued(const Pass *pass, uint32_t post, uint32_t variant) {
    scatter(pass, (Kernel){"raster/spans.comp", .threads = pass_threads(pass, 32), .variant = variant, .post = post},
            "raster/spans.comp.int64", QUEUE_SPANS);
    if (pass->has_masks)
        scatter(pass,
                (Kernel){"raster/masked.comp", .threads = pass_threads(pass, 32), .variant = variant, .post = post},
                "raster/masked.comp.int64", QUEUE_MASKED);
}

static void raster_small(const Pass *pass, uint32_t post) {
    scatter_clusters(pass, post, 0);
}

static void bin_large(const Pass *pass, uint32_t post) {
    pass_each_item(pass, (Kernel){"raster/bin.comp", .post = post}, QUEUE_LARGE + post * QUEUES_PER_PASS);
}

static void raster_spans(const Pass *pass, uint32_t post) {
    scatter_queued(pass, post, 0);
}

static void raster_tiles(const Pass *pass, uint32_t post) {
    if (pass->canvas->tiled_samples != NEVER_TILED)
        pass_each_item(pass, (Kernel){"raster/tiles.comp", .threads = pass_threads(pass, 64), .post = post},
                       QUEUE_TILES + post * QUEUES_PER_PASS);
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

static void build_occluders(const Pass *pass, uint32_t post) {
    (void)post;
    draw_hzb(pass, QUEUE_OCCLUDER_PAGES);
}

static void occlude_and_rasterize(const Drawing *drawing, uint32_t post) {
    run(drawing, occlude, post);
    gpu_batch_stage(drawing->passes[0]->batch, drawing->raster_stage);
    if (drawing->passes[0]->hardware_raster) {
        run(drawing, hardware_prepare_draws, post);
        run(drawing, hardware_draw, post);
        return;
    }
    run(drawing, raster_small, post);
    run(drawing, bin_large, post);
    run(drawing, raster_spans, post);
    run(drawing, raster_tiles, post);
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
    for (uint32_t post = 0; post < 2 && has_pass(pass, post) && !writes_wide(pass); post++) {
        scatter_clusters(pass, post, VARIANT_RESOLVE);
        scatter_queued(pass, post, VARIANT_RESOLVE);
    }
    gpu_batch_barrier(pass->batch);
}
