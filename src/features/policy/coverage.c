#include "features/policy/coverage.h"

#include "base/memory.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

_Static_assert(sizeof(PixelCounting) <= sizeof(Uniforms), "that limits the number of configurations");

void coverage_want(Coverage *coverage, Frame *frame, size_t configuration, bool wanted) {
    Cache *cache = frame->pipeline->caches[configuration];
    CameraRules rules = camera_rules(&cache->settings);
    coverage->sample_pixels[frame->ring_index][configuration] = wanted ? rules.stride[0] * rules.stride[1] : 0;
    cache->lights.lists_distant |= wanted;
}

static void dispatch_job(const Pass *pass, Frame *frame, size_t number) {
    const Coverage *coverage = pass->context;
    MarkingJob job = frame->marking.jobs[number];
    size_t count = arrlenu(frame->caches);
    PixelCounting uniforms[MAX_CONFIGURATIONS] = {0};
    Dispatch each[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < count; i++) {
        PixelCounting *own = &uniforms[i];
        *own = (PixelCounting){frame->marking.uniforms[number * count + i].pixels, coverage->sums[i],
                               .sample_pixels = coverage->sample_pixels[frame->ring_index][i]};
        own->pixels.receivers.samples = camera_samples(frame);
        uvec2 size = own->sample_pixels ? own->pixels.receivers.size : (uvec2){0};
        each[i] = (Dispatch){groups_for(size.x, COUNTED_TILE), groups_for(size.y, COUNTED_TILE),
                             .variant = job.variant | flag_if(job.kind == MARKING_SUN, VARIANT_COUNTS_SUN)};
    }
    uint32_t handle = gpu_batch_uniforms(frame->batch, uniforms, count * sizeof *uniforms);
    for (size_t i = 0; i < count; i++)
        each[i].own_uniforms = handle;
    dispatch_add_grouped(frame, pass, each);
}

static void each_job(const Pass *pass, Frame *frame) {
    const Coverage *coverage = pass->context;
    bool wanted = false;
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        wanted |= coverage->sample_pixels[frame->ring_index][i] != 0;
    for (size_t n = 0; wanted && n < arrlenu(frame->marking.jobs); n++)
        dispatch_job(pass, frame, n);
}

void coverage_add_passes(Coverage *coverage, PassList *list, uint32_t variant, Resource sums) {
    Resource samples = target_resource(list->sets[CAMERA_SET], R_DYNAMIC_LAYER);
    pass_add(list, list->sets[POOL_SET],
             (Pass){"features/policy/count_pixels.comp", variant ? "allocate" : "mark", .variant = variant,
                    .context = coverage, .add_dispatches = each_job,
                    .uses = {.reads = {samples, R_FEEDBACK, variant ? R_PAGE_TABLES : R_NONE}, .adds = {sums}}});
}
