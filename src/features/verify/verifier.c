#include "features/verify/verifier.h"

#include "base/memory.h"
#include "stats/identities.h"
#include "vsm/units.h"

#define OCCLUSION_RULES (RULE_NANITE_HZB | RULE_NON_NANITE_HZB | RULE_BUILD_HZB | RULE_MERGED_HZB | RULE_POST_PASS)

static const char *const invariants[BROKEN_KINDS] = {
    [BROKEN_LISTS] = "every physical page is in exactly one list, that of its state",
    [BROKEN_TABLES] = "page tables and physical pages agree",
    [BROKEN_PYRAMIDS] = "flag pyramids cover their pages",
    [BROKEN_REQUESTS] = "every mapped page serves a request",
};

Verifier *verifier_create(Gpu *gpu) {
    Verifier *verifier = NEW(Verifier);
    verifier->canvas = canvas_create(gpu, PHASE_VERIFY);
    return verifier;
}

void verifier_free(Verifier *verifier) {
    GpuBuffer *buffers[] = {&verifier->tables, &verifier->pages, &verifier->notes, &verifier->labels};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_free(verifier->canvas.gpu, buffers[i]);
    canvas_free(&verifier->canvas);
    suspects_free(&verifier->suspects);
    arrfree(verifier->findings.violations);
    arrfree(verifier->findings.stale);
    free(verifier);
}

// No frame is in flight when the pool's size has changed.
static void follow_sizes(Verifier *verifier, const Cache *cache, const GpuScene *gpu_scene) {
    Gpu *gpu = verifier->canvas.gpu;
    uint32_t slots = cache->canvas.slot_count;
    if (verifier->canvas.slot_count != slots)
        canvas_resize(&verifier->canvas, slots);
    gpu_buffer_grow(gpu, &verifier->tables, cache->lights.list.tables.end * sizeof(uint), "verification");
    gpu_buffer_grow(gpu, &verifier->pages, slots * sizeof(PhysicalPage), "verification");
    gpu_buffer_grow(gpu, &verifier->notes, slots * sizeof(PageCheck), "verification");
    gpu_buffer_grow(gpu, &verifier->labels, gpu_scene->groups.capacity * sizeof(uint), "verification");
}

void verification_plan(Verification *verification, const CacheFrame *cache, const Planned *planned) {
    Verifier *verifier = verification->verifier;
    GpuBatch *batch = cache->pass.batch;
    const Suspects *suspects = &verifier->suspects;
    const Map *maps = cache->cache->lights.list.maps;
    follow_sizes(verifier, cache->cache, planned->gpu_scene);
    suspects_update(&verifier->suspects, cache->cache, planned);
    verification->compares = planned->cameras->shaded;
    verification->fresh = pass_plan(batch, &verifier->canvas, maps, arrlenu(maps));
    Rules *rules = &verification->fresh.uniforms.rules;
    *rules = cache->pass.uniforms.rules;
    rules->flags = (rules->flags & ~OCCLUSION_RULES) | RULE_TRUE_BOUNDS;
    verification->broken = gpu_batch_zeros(batch, BROKEN_KINDS * sizeof(uint));
    verification->audit = (Audit){
        .fresh_levels = verification->fresh.uniforms.target.levels,
        .changes = gpu_batch_copy(batch, suspects->changes, arrlenu(suspects->changes) * sizeof(Change)),
        .broken = verification->broken.address,
        .change_count = (uint32_t)arrlenu(suspects->changes),
        .overlooked_count = suspects->overlooked_count,
        .instance_count = (uint32_t)arrlenu(planned->scene->instances),
    };
}

void verification_describe(Verification *verification) {
    const Verifier *verifier = verification->verifier;
    Audit *audit = &verification->audit;
    audit->fresh_tables = verification->fresh.uniforms.target.tables = verifier->tables.address;
    audit->fresh_pages = verification->fresh.uniforms.target.pages = verifier->pages.address;
    for (int layer = 0; layer < 2; layer++)
        audit->fresh_layers[layer] = verifier->canvas.layers[layer].address;
    audit->notes = verifier->notes.address;
    audit->labels = verifier->labels.address;
}

static Pass auditing(const Verification *verification, const Pass *pass) {
    Pass own = *pass;
    own.uniforms.audit = verification->audit;
    own.uniforms.rules.flags |= RULE_TRUE_BOUNDS;
    pass_rebind(&own);
    return own;
}

static void each_page(const Pass *pass, const char *shader) {
    pass_each_group(pass, (Kernel){shader, .threads = pass_threads(pass, 256)}, pass->canvas->slot_count);
}

static void each_page_and_suspect(const Pass *pass, const char *shader, uint32_t suspects) {
    // Most groups have nothing to do, and a software driver pays dearly for each.
    uint32_t threads = pass_threads(pass, 64), each = pass->canvas->gpu->tuned_for_cpu ? 512 : 16;
    pass_grid(pass, (Kernel){shader, .threads = threads, .index = each}, groups_for(suspects, threads * each),
              pass->canvas->slot_count);
}

void verification_prepare(const Verification *verification, const Pass *pass) {
    Pass own = auditing(verification, pass);
    each_page(&own, "features/verify/start_frame.comp");
    pass_each_thread(&own, (Kernel){.shader = "features/verify/label.comp"}, verification->audit.change_count);
    if (verification->compares)
        each_page(&own, "features/verify/prepare.comp");
}

void verification_judge(Verification *verification, const Pass *pass, Projection *projection,
                        const RasterTarget *cameras, bool read_blames) {
    Pass own = auditing(verification, pass);
    each_page_and_suspect(&own, "features/verify/allow_changes.comp", verification->audit.change_count);
    if (!verification->compares)
        return;
    each_page(&own, "features/verify/compare.comp");
    pass_each_thread(&own, (Kernel){.shader = "features/verify/check_lists.comp"}, own.canvas->slot_count);
    pass_each_group(&own, (Kernel){"features/verify/check_tables.comp", .threads = pass_threads(&own, 512)},
                    own.uniforms.target.map_count);
    gpu_batch_barrier(own.batch);
    pass_each_thread(&own, (Kernel){.shader = "features/verify/check_pages.comp"}, own.canvas->slot_count);
    each_page_and_suspect(&own, "features/verify/allow_motion.comp", verification->audit.instance_count);
    gpu_batch_barrier(own.batch);
    projection_each_lighting(projection, &own, cameras, "features/verify/judge.comp", VARIANT_SUN);
    gpu_batch_barrier(own.batch);

    pass_read_back(&verification->fresh);
    verification->read_broken = gpu_batch_read_back(own.batch, verification->broken, BROKEN_KINDS * sizeof(uint));
    for (size_t i = 0; i < arrlenu(projection->views) && read_blames; i++) {
        ShadedView *view = &projection->views[i];
        view->read_blames = gpu_batch_read_back(own.batch, view->blames,
                                                (size_t)view->receivers.size.x * view->receivers.size.y * sizeof(uint));
    }
}

static int compare_staleness(const void *left, const void *right) {
    const Staleness *a = left, *b = right;
    if (a->pixels != b->pixels)
        return a->pixels > b->pixels ? -1 : 1;
    if (a->reason != b->reason)
        return a->reason > b->reason ? -1 : 1;
    return strcmp(a->instance ? a->instance : "", b->instance ? b->instance : "");
}

static void tally_blames(Verifier *verifier, const Projection *projection) {
    struct {
        uint32_t key;
        uint64_t value;
    } *tally = NULL;
    for (size_t v = 0; v < arrlenu(projection->views); v++) {
        const ShadedView *view = &projection->views[v];
        size_t pixels = view->read_blames ? (size_t)view->receivers.size.x * view->receivers.size.y : 0;
        for (size_t first = 0, end = 0; first < pixels; first = end) {
            uint32_t blame = view->read_blames[first];
            while (end < pixels && view->read_blames[end] == blame)
                end++;
            if (!blame)
                continue;
            uint64_t sum = hmget(tally, blame) + (end - first);
            hmput(tally, blame, sum);
        }
    }
    for (size_t i = 0; i < hmlenu(tally); i++)
        arrput(verifier->findings.stale,
               ((Staleness){tally[i].key >> BLAME_SHIFT, suspects_id(&verifier->suspects, tally[i].key & BLAME_NAME),
                            tally[i].value}));
    if (hmlenu(tally))
        qsort(verifier->findings.stale, hmlenu(tally), sizeof(Staleness), compare_staleness);
    hmfree(tally);
}

const Findings *verification_findings(const Verification *verification, const Projection *projection,
                                      const FrameStats *stats) {
    Verifier *verifier = verification->verifier;
    Findings *findings = &verifier->findings;
    arrclear(findings->violations);
    arrclear(findings->stale);
    for (uint32_t kind = 0; kind < BROKEN_KINDS && verification->compares; kind++)
        if (verification->read_broken[kind])
            arrput(findings->violations, ((Violation){invariants[kind], verification->read_broken[kind]}));
    const char *identities[IDENTITY_COUNT];
    size_t count = identities_broken(stats, &verifier->previous, identities);
    for (size_t i = 0; i < count; i++)
        arrput(findings->violations, ((Violation){identities[i], 1}));
    verifier->previous = *stats;
    if (stats->counters[COUNTER_STALE_PIXELS])
        tally_blames(verifier, projection);
    return findings;
}
