#include "vsm/marking.h"

#include "base/memory.h"
#include "vsm/frame.h"
#include "vsm/units.h"

// Local lights in one job. If more overlapped, lavapipe could end the marking loop early (docs/drivers.md).
#define BATCH_LIGHTS 256

_Static_assert(MAX_MARKED_GRIDS >= 4 * MAX_VIEWS, "a view has opaque, water, hair and translucent grids");

// Returns whether the configuration has such a job. If not, `pixels` has no samples.
static bool plan_job(LitPixels *pixels, GpuBatch *batch, const Grid *grid, const Cache *cache, MarkingKind kind,
                     size_t n) {
    const ViewLights *lights = &cache->lights.views[grid->view];
    const LocalLight *locals = kind == MARKING_DISTANT ? lights->distant : lights->locals;
    bool local = kind != MARKING_SUN;
    size_t first = n * BATCH_LIGHTS;
    bool exists = settings_int(&cache->settings, SETTING_MARK_PIXEL_PAGES) &&
                  (local ? first < arrlenu(locals) : n < arrlenu(lights->suns));
    *pixels = (LitPixels){
        .local_flags = flag_if(settings_int(&cache->settings, SETTING_USE_RECEIVER_MASK_LOCAL), MAP_RECEIVER_MASK)};
    if (exists)
        pixels->receivers = grid->receivers;
    if (exists && !local)
        pixels->sun = lights->suns[n];
    // lavapipe may load a level even for a configuration without samples.
    if (!exists && !local && cache->lights.by_level)
        pixels->sun.levels = gpu_batch_copy(batch, &(SunLevel){0}, sizeof(SunLevel));
    if (exists && local)
        pixels->local_light_count = (uint32_t)MIN(arrlenu(locals) - first, BATCH_LIGHTS);
    // Even without lights it needs an address: see next_cell_light().
    if (local)
        pixels->local_lights =
            gpu_batch_copy(batch, exists ? locals + first : NULL, pixels->local_light_count * sizeof(LocalLight));
    return exists;
}

static void plan_jobs(MarkingPlan *plan, GpuBatch *batch, const Grid *grids, MarkingJob job, Cache *const *caches) {
    for (size_t n = 0;; n++) {
        Marking *uniforms = arraddnptr(plan->uniforms, arrlenu(caches));
        bool exists = false;
        for (size_t i = 0; i < arrlenu(caches); i++)
            exists |= plan_job(&uniforms[i].pixels, batch, &grids[job.grid], caches[i], job.kind, n);
        if (!exists)
            break;
        arrput(plan->jobs, job);
    }
    arrsetlen(plan->uniforms, arrlenu(plan->jobs) * arrlenu(caches));
}

void marking_plan(MarkingPlan *plan, GpuBatch *batch, const Grid *grids, Cache *const *caches) {
    arrclear(plan->jobs);
    arrclear(plan->uniforms);
    uint32_t sun_variant = flag_if(caches[0]->lights.by_level, VARIANT_SUN_LEVELS);
    bool lists_distant = false;
    for (size_t i = 0; i < arrlenu(caches); i++)
        lists_distant |= caches[i]->lights.lists_distant;
    for (uint32_t grid = 0; grid < arrlenu(grids) && !grids[grid].every_pixel; grid++) {
        plan_jobs(plan, batch, grids, (MarkingJob){grid, MARKING_SUN, sun_variant}, caches);
        plan_jobs(plan, batch, grids, (MarkingJob){grid, .kind = MARKING_LOCAL}, caches);
        if (lists_distant)
            plan_jobs(plan, batch, grids, (MarkingJob){grid, .kind = MARKING_DISTANT}, caches);
    }
}

void marking_plan_free(MarkingPlan *plan) {
    arrfree(plan->jobs);
    arrfree(plan->uniforms);
}

static void dispatch_jobs(const Pass *pass, Frame *frame, MarkingKind kind) {
    uint32_t count = configuration_count(pass->set);
    for (size_t n = 0; n < arrlenu(frame->marking.jobs); n++) {
        MarkingJob job = frame->marking.jobs[n];
        if (job.kind != kind)
            continue;
        Marking *uniforms = &frame->marking.uniforms[n * count];
        for (uint32_t i = 0; i < count; i++)
            uniforms[i].pixels.receivers.samples = camera_samples(frame);
        uvec2 size = frame->grids[job.grid].receivers.size;
        Dispatch dispatch = {groups_for(size.x, MARK_CELL_SIZE), groups_for(size.y, MARK_CELL_SIZE), job.variant,
                             .own_uniforms = gpu_batch_uniforms(frame->batch, uniforms, count * sizeof *uniforms)};
        dispatch_add_for_active(frame, pass, dispatch, frame->active_marking, job.grid);
    }
}

static void dispatch_suns(const Pass *pass, Frame *frame) {
    dispatch_jobs(pass, frame, MARKING_SUN);
}

static void dispatch_local_lights(const Pass *pass, Frame *frame) {
    dispatch_jobs(pass, frame, MARKING_LOCAL);
}

void marking_add_passes(PassList *list) {
    TargetSet *pools = list->sets[POOL_SET];
    pass_add(list, pools,
             (Pass){"mark/coarse.comp", "mark", .size = THREAD_EACH(OF_CONFIGURATION(target.map_count)),
                    .uses = {.adds = {R_REQUEST_BITS, R_VIEW_REQUESTS, R_REUSED_STORAGE}},
                    .counts = COUNTERS(COUNTER_MAPS_FULL, COUNTER_MAPS_SINGLE_PAGE)});
    Uses uses = {.reads = {target_resource(list->sets[CAMERA_SET], R_DYNAMIC_LAYER), R_FEEDBACK, R_ACTIVE_MARKING},
                 .adds = {R_REQUEST_BITS, R_RECEIVER_MASKS, R_VIEW_REQUESTS, R_REUSED_STORAGE}};
    // A configuration that marks from froxels runs both variants: for its samples, and for their froxels' corners.
    for (int froxels = 0; froxels < 2; froxels++) {
        uint32_t variant = flag_if(froxels, VARIANT_FROXELS), rules = flag_if(froxels, RULE_FROXELS);
        pass_add(list, pools,
                 (Pass){"mark/sun.comp", "mark", group_threads(list->gpu, 64), variant, .rules = rules,
                        .add_dispatches = dispatch_suns, .uses = uses});
        pass_add(list, pools,
                 (Pass){"mark/local.comp", "mark", group_threads(list->gpu, 256), variant, .rules = rules,
                        .add_dispatches = dispatch_local_lights, .uses = uses});
    }
}
