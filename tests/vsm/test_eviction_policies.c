// Each policy runs beside a plain model of it, which checks every frame's victims. All share one replay.
#include "support/light_space.h"
#include "support/patrol.h"

enum { MAX_AGE = 30, MAX_IDS = 4096, CLASSES = 4, BUCKETS = 24, HALF_LIFE = 32, SEED = 7, PAGE_COST = 3 };

typedef struct {
    bool resident, evicted;
    PageRecord record;
    uint32_t born, last, order, uses;
    uint32_t returns, visits; // these survive eviction
} ModelPage;

typedef struct Model Model;
struct Model {
    const char *settings;
    double (*score)(const Model *model, const ModelPage *page); // the lowest goes first
    double tolerance;                                           // relative; with 0, ties must go in LRU order
    ModelPage pages[MAX_IDS];
    uint32_t tick;
    uint64_t choices, new_pages;
    uint32_t hits[CLASSES][BUCKETS], losses[CLASSES][BUCKETS];
    double densities[CLASSES][BUCKETS];
};

static double age_of(const Model *model, const ModelPage *page) {
    return model->tick - page->last;
}

static double lru(const Model *model, const ModelPage *page) {
    return -age_of(model, page);
}

static double fifo(const Model *model, const ModelPage *page) {
    return (double)page->born - model->tick;
}

static double lfu(const Model *model __attribute__((unused)), const ModelPage *page) {
    return page->uses;
}

static double seeded(const Model *model, const ModelPage *page) {
    return murmur_mix(murmur_mix(murmur_mix(SEED) + model->tick) + page->record.slot);
}

static double nearest_in_metres(const Model *model, const ModelPage *page) {
    return -distance_to_page(patrol_camera(model->tick - 1), &page->record);
}

static double nearest(const Model *model, const ModelPage *page) {
    return nearest_in_metres(model, page) / sun_page_metres(page->record.level);
}

static double cost(const Model *model, const ModelPage *page) {
    return (patrol_triangles(&page->record) + PAGE_COST) / age_of(model, page);
}

static double worth(const Model *model, const ModelPage *page) {
    return (patrol_triangles(&page->record) + PAGE_COST) * (page->visits + 1) / sqrt(age_of(model, page) + 20) /
           MAX(-nearest(model, page), 4);
}

// 1, 2, 3, 4, 6, 8, 12 and so on.
static double first_age_in(int bucket) {
    return bucket == 0 ? 1 : ldexp(bucket % 2 ? 2 : 3, (bucket - 1) / 2);
}

static int bucket_of(const Model *model, const ModelPage *page) {
    int bucket = 0;
    while (first_age_in(bucket + 1) <= age_of(model, page))
        bucket++;
    return bucket;
}

#define CELL(table, model, page) (model)->table[MIN((page)->returns, CLASSES - 1)][bucket_of(model, page)]

static double lhd(const Model *model, const ModelPage *page) {
    return CELL(densities, model, page);
}

static double density_from(const Model *model, int class, int first) {
    double hits = 1, frames = 64 * (first_age_in(first + 1) - first_age_in(first));
    for (int last = first; last < BUCKETS; last++) {
        hits += model->hits[class][last];
        frames +=
            (model->hits[class][last] + model->losses[class][last]) * (first_age_in(last + 1) - first_age_in(first));
    }
    return hits / frames;
}

static void learn(Model *model) {
    for (int i = 0; i < CLASSES * BUCKETS && model->tick % HALF_LIFE == 0; i++) {
        model->hits[i / BUCKETS][i % BUCKETS] /= 2;
        model->losses[i / BUCKETS][i % BUCKETS] /= 2;
    }
    for (int i = 0; i < CLASSES * BUCKETS && model->tick % 8 == 0; i++)
        model->densities[i / BUCKETS][i % BUCKETS] = density_from(model, i / BUCKETS, i % BUCKETS);
}

static Model models[] = {
    {"sim.Policy=lru", lru, .tolerance = 0},
    {"sim.Policy=fifo", fifo, .tolerance = 0},
    {"sim.Policy=LFU Cache.AllocateViaLRU=0", lfu, .tolerance = 0},
    {"sim.Policy=random sim.Policy.seed=7", seeded, .tolerance = 0},
    {"sim.Policy=nearest", nearest, .tolerance = 0.01},
    {"sim.Policy=nearest sim.Policy.relative=false", nearest_in_metres, .tolerance = 0.01},
    {"sim.Policy=cost sim.Policy.page_cost=3", cost, .tolerance = 1e-5},
    {"sim.Policy=worth sim.Policy.page_cost=3", worth, .tolerance = 0.01},
    {"sim.Policy=lhd sim.Policy.half_life=32", lhd, .tolerance = 1e-5},
};

static bool may_go_before(const Model *model, const ModelPage *victim, const ModelPage *kept) {
    double low = model->score(model, victim), high = model->score(model, kept);
    if (low != high || model->tolerance > 0)
        return low <= high + fabs(high) * model->tolerance;
    return victim->last != kept->last ? victim->last < kept->last : victim->order < kept->order;
}

static void release(Model *model, ModelPage *page, bool evicted) {
    CELL(losses, model, page) += page->resident;
    page->resident = false;
    page->evicted = evicted;
}

static void free_dead_pages(Model *model, const FrameResult *frame, const bool *requested) {
    for (size_t i = 0; i < frame->dropped_count; i++)
        release(model, &model->pages[frame->dropped_ids[i]], false);
    for (size_t id = 0; id < MAX_IDS; id++)
        if (model->pages[id].resident && !requested[id] && age_of(model, &model->pages[id]) > MAX_AGE)
            release(model, &model->pages[id], false);
}

// The victims are the pages whose slots the new pages took.
static void check_victims(Model *model, const FrameResult *frame, const bool *requested) {
    bool taken[PATROL_POOL] = {0};
    for (size_t i = 0; i < frame->page_count; i++)
        taken[frame->pages[i].slot] = true;
    ModelPage **victims = NULL, **kept = NULL;
    for (size_t id = 0; id < MAX_IDS; id++) {
        ModelPage *page = &model->pages[id];
        if (page->resident && !requested[id])
            arrput(*(taken[page->record.slot] ? &victims : &kept), page);
    }
    size_t wanted = frame->page_count + arrlenu(victims) + arrlenu(kept);
    assert_int_equal(arrlenu(victims), wanted - MIN(wanted, PATROL_POOL));
    assert_int_equal(arrlenu(victims), frame->stats.counters[COUNTER_LRU_EVICTED]);
    for (size_t v = 0; v < arrlenu(victims); v++) {
        for (size_t k = 0; k < arrlenu(kept); k++, model->choices++)
            if (!may_go_before(model, victims[v], kept[k]))
                fail_msg("%s: tick %u evicts a page of score %g and keeps one of %g", model->settings, model->tick,
                         model->score(model, victims[v]), model->score(model, kept[k]));
        release(model, victims[v], true);
    }
    arrfree(victims);
    arrfree(kept);
}

static void serve(Model *model, const PageRecord *record, uint32_t order) {
    ModelPage *page = &model->pages[record->id];
    assert_int_equal(record->state == PAGE_STATE_NEW, !page->resident);
    model->new_pages += !page->resident;
    uint32_t visits = page->resident || page->evicted ? page->visits + (age_of(model, page) > 4) : 1;
    if (!page->resident) {
        *page = (ModelPage){.resident = true, .born = model->tick, .returns = page->evicted ? page->returns + 1 : 0};
    } else if (age_of(model, page) > 1) {
        CELL(hits, model, page)++;
        page->returns++;
    }
    page->record = *record;
    page->last = model->tick;
    page->order = order;
    page->uses++;
    page->visits = visits;
}

static bool follow(void *context, size_t configuration, const FrameResult *frame, Error *error) {
    (void)context, (void)error;
    Model *model = &models[configuration];
    assert_int_equal(frame->stats.counters[COUNTER_PAGES_OVERFLOW], 0);
    bool requested[MAX_IDS] = {0};
    for (size_t i = 0; i < frame->page_count; i++)
        requested[frame->pages[i].id] = true;
    model->tick++;
    learn(model);
    free_dead_pages(model, frame, requested);
    check_victims(model, frame, requested);
    for (uint32_t i = 0; i < frame->page_count; i++)
        serve(model, &frame->pages[i], i);
    return true;
}

static const char *settings_with(const char *own) {
    return textf(PATROL_SETTINGS " MaxPhysicalPages=%d Cache.MaxPageAgeSinceLastRequest=%d %s", PATROL_POOL, MAX_AGE,
                 own);
}

TEST(victims_are_those_of_a_plain_model) {
    SettingLayers layers[COUNT_OF(models)];
    // Occlusion would take hidden triangles out of the costs.
    for (size_t i = 0; i < COUNT_OF(models); i++)
        layers[i] = layers_from(settings_with(textf("UseHZB=0 NonNanite.UseHZB=0 %s", models[i].settings)));
    Error error = {0};
    const char *trace = patrol_trace("");
    Replay *replay = replay_open(&(ReplayPlan){.playback = {.path = trace},
                                               .gpu = test_gpu(),
                                               .frame_limit = UINT64_MAX,
                                               .configurations = layers,
                                               .configuration_count = COUNT_OF(models),
                                               .outputs = outputs_of((TestOptions){.log_pages = true}),
                                               .observer = {.on_frame = follow}},
                                 &error);
    while (replay && !replay->ended && replay_advance(replay, &error))
        continue;
    replay_close(replay);
    assert_string_equal(error.message, "");
    uint64_t least = counter_total(replay_file(trace, settings_with("sim.Policy=optimal")), 0, "pages.new");
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        setting_layers_free(&layers[i]);
        assert_int_equal(models[i].tick, PATROL_FRAMES);
        assert_true(models[i].choices > 500);
        assert_true(models[i].new_pages > least);
    }
}

#define LAMPS \
    LIGHT("east", "spot", "'position':[6,3,2],'direction':[0,-1,0],'range':5") \
    LIGHT("west", "spot", "'position':[-5,3,-4],'direction':[0,-1,0],'range':5")

// Short ages and lights that leave the view bring in expiry, and the pages that are spared it.
TEST(optimal_is_the_optimum_of_curve) {
    const char *trace = patrol_trace(LAMPS);
    for (int age = 4; age <= 1000; age *= 15) {
        const cJSON *curve = vsmsim_json("curve %s --set Cache.MaxPageAgeSinceLastRequest=%d --pools all", trace, age);
        int pool = (int)number_at(curve, "min_pool");
        const char *settings = textf("DynamicRes.MaxResolutionLodBias=0 Cache.MaxPageAgeSinceLastRequest=%d "
                                     "MaxPhysicalPages=%d sim.Policy=optimal",
                                     age, pool);
        double optimum = number_at(curve, textf("points.%d.optimal", pool - 1));
        assert_int_equal(counter_total(replay_file(trace, settings), 0, "pages.new"), optimum);
        assert_true(optimum < number_at(curve, textf("points.%d.lru", pool - 1)));
    }
}

TEST(optimal_holds_under_dynamic_resolution) {
    const char *trace = patrol_trace("");
    const History *engine = replay_file(trace, "MaxPhysicalPages=56 DynamicRes.MaxPagePoolLoadFactor=0.6");
    const History *optimal = replay_file(trace, "MaxPhysicalPages=56 DynamicRes.MaxPagePoolLoadFactor=0.6 "
                                                "sim.Policy=optimal");
    assert_true(counter_max(engine, 0, "resolution.global_bias") > 0);
    for (size_t frame = 0; frame < PATROL_FRAMES; frame++)
        assert_int_equal(counter_at(engine, frame, "pages.requested"), counter_at(optimal, frame, "pages.requested"));
    assert_true(counter_total(optimal, 0, "pages.new") < counter_total(engine, 0, "pages.new"));
}

TEST(the_engines_policies_are_the_same_through_the_interface) {
    const char *trace = patrol_trace(LAMPS ADD("flag", "box", "'scale':3,'deforming':true"));
    const History *unaided = replay_file(trace, settings_with(""));
    assert_true(counter_total(unaided, 0, "lru.churn") > 0 && counter_total(unaided, 0, "causes.deformation") > 0);
    assert_same_frames(unaided,
                       replay_file(trace, settings_with("sim.Policy=shaders/features/policy/eviction/lru.glsl "
                                                        "sim.InvalidationBudget=0 sim.InvalidationPolicy="
                                                        "shaders/features/policy/invalidation/immediate.glsl")));
}

// It goes back to the engine's, then to one that needs the future, with another pool.
TEST(a_trace_may_change_the_policy) {
    const char *plain = patrol_trace("");
    const char *changing = scratch_path("changing.jsonl");
    shell_ok("jq -c 'def at(n; s): if .frame == n then .events += [{op: \"set\", settings: s}] else . end;"
             "at(0; {\"sim.Policy\": \"lfu\"}) | at(18; {\"sim.Policy\": \"lru\"}) |"
             "at(45; {\"sim.Policy\": \"optimal\", MaxPhysicalPages: 45})' %s >%s",
             plain, changing);
    const History *changed = replay_file(changing, PATROL_SETTINGS);
    assert_true(counter_at(changed, 18, "causes.pool_reset") > 0);
    const char *tail = scratch_path("tail.jsonl");
    shell_ok("jq -c 'if .frame > 0 and .frame < 45 or (.frame == 0 and .events[0].op == \"camera\") then empty "
             "elif .frame == 0 then .frame = 44 else . end' %s >%s",
             plain, tail);
    const History *alone = replay_file(tail, PATROL_SETTINGS " MaxPhysicalPages=45 sim.Policy=optimal");
    // A light that has just appeared is drawn twice.
    assert_int_equal(counter_total(changed, 47, "pages.new"), counter_total(alone, 3, "pages.new"));
    assert_true(counter_total(changed, 47, "lru.evicted") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(victims_are_those_of_a_plain_model),
        cmocka_unit_test(optimal_is_the_optimum_of_curve),
        cmocka_unit_test(optimal_holds_under_dynamic_resolution),
        cmocka_unit_test(the_engines_policies_are_the_same_through_the_interface),
        cmocka_unit_test(a_trace_may_change_the_policy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
