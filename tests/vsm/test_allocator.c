// The allocator against a plain model: a list of pages, searched and sorted. The requests come from cameras and lights
// that jump about at random, and the model is told nothing but their addresses.
#include "support/light_space.h"
#include "support/pipeline.h"

enum { LIGHTS = 4, LEVELS = 27, FRAMES = 80 };

typedef enum { ABSENT, RESIDENT, EVICTED, EXPIRED } Residence;

typedef struct {
    int32_t light, part, level, y, x; // in address order
} Address;

typedef struct {
    Address address;
    Residence residence;
    int64_t last_request;
    uint32_t slot;
    bool detailed;
    double rank; // among those that compete in a frame; lowest first
} Page;

typedef struct {
    int64_t last_seen, last_move;
    bool has_maps, in_view;
    double depth_center[LEVELS];
} ModelLight;

typedef struct {
    Page **pages; // stb_ds array
    ModelLight lights[LIGHTS];
    int64_t frame;
    uint64_t counters[COUNTER_COUNT];
} Model;

static double setting(SettingId id) {
    return settings_real(replay_settings(replaying(), 0), id);
}

static int compare_addresses(const Address *a, const Address *b) {
    const int32_t differences[] = {a->light - b->light, a->part - b->part, a->level - b->level, a->y - b->y,
                                   a->x - b->x};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i];
    return 0;
}

static int compare_pages(const void *left, const void *right) {
    const Page *a = *(Page *const *)left, *b = *(Page *const *)right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : compare_addresses(&a->address, &b->address);
}

static void sort_pages(Page **pages) {
    if (pages)
        qsort(pages, arrlenu(pages), sizeof *pages, compare_pages);
}

// Lights are named by their index, and the first is the sun.
static Page *page_of(Model *model, const PageRecord *request) {
    Address address = {request->light[0] - '0', (int32_t)request->part, request->level, request->y, request->x};
    for (size_t i = 0; i < arrlenu(model->pages); i++)
        if (compare_addresses(&model->pages[i]->address, &address) == 0)
            return model->pages[i];
    arrput(model->pages, NEW(Page));
    arrlast(model->pages)->address = address;
    return arrlast(model->pages);
}

static void drop(Model *model, Page *page) {
    model->counters[COUNTER_LRU_DROPPED] += page->residence == RESIDENT;
    page->residence = ABSENT;
}

// A local light is in view when coarse marking asks for its pages.
static void follow_light(Model *model, int index, const PageRecord *requests) {
    ModelLight *light = &model->lights[index];
    light->in_view = false;
    for (size_t i = 0; i < arrlenu(requests); i++)
        light->in_view |= requests[i].light[0] - '0' == index;
    if (replayed_scene()->lights[index].moved || (light->in_view && !light->has_maps))
        light->last_move = model->frame;
    bool too_old = model->frame - light->last_seen > setting(SETTING_CACHE_MAX_LIGHT_AGE_SINCE_LAST_REQUEST);
    bool dropped = model->frame - light->last_move <= 1 || (!light->in_view && too_old);
    light->has_maps = light->in_view || (light->has_maps && !dropped);
    light->last_seen = light->in_view ? model->frame : light->last_seen;
    for (size_t i = 0; i < arrlenu(model->pages) && dropped; i++)
        if (model->pages[i]->address.light == index)
            drop(model, model->pages[i]);
}

// A level's window is 128 pages wide, and its centre is the multiple of 32 pages that is nearest to the camera.
static void follow_camera(Model *model, int level) {
    const Scene *scene = replayed_scene();
    Vec3 eye = in_axes(light_axes(&scene->lights[0]), scene->cameras[0].position);
    double radius = 32 * sun_page_metres(level), *center = &model->lights[0].depth_center[level];
    bool too_deep = fabs(eye.z - *center) + radius > 0.9 * radius * setting(SETTING_CLIPMAP_Z_RANGE_SCALE);
    if (too_deep || model->frame - model->lights[0].last_move <= 1)
        *center = eye.z;
    for (size_t i = 0; i < arrlenu(model->pages); i++) {
        Address at = model->pages[i]->address;
        bool outside =
            fabs(at.x + 0.5 - 32 * round(eye.x / radius)) > 64 || fabs(at.y + 0.5 - 32 * round(eye.y / radius)) > 64;
        if (at.light == 0 && at.level == level && (too_deep || outside))
            drop(model, model->pages[i]);
    }
}

static void redraw(Model *model, const PageRecord *request, PageState state, CounterId cause) {
    assert_int_equal(request->state, state);
    assert_int_equal(request->cause, cause);
    if (cause != COUNTER_COUNT)
        model->counters[cause]++;
}

static void reuse(Model *model, Page *page, const PageRecord *request) {
    assert_int_equal(request->slot, page->slot);
    if (page->detailed != request->by_pixels)
        redraw(model, request, PAGE_STATE_STATIC_INVALIDATED, COUNTER_CAUSES_REQUEST_FLAGS);
    else if (page->address.light == 0 && request->by_pixels)
        redraw(model, request, PAGE_STATE_DYNAMIC_INVALIDATED, COUNTER_CAUSES_RECEIVER_MASK);
    else
        redraw(model, request, PAGE_STATE_CACHED, COUNTER_COUNT);
    model->counters[COUNTER_LRU_REVIVED] += page->last_request != model->frame - 1;
}

static CounterId cause_of_new(const Model *model, const Page *page) {
    if (model->frame - model->lights[page->address.light].last_move <= 1)
        return COUNTER_CAUSES_LIGHT_MOVED;
    bool aged = model->frame - 1 - page->last_request > setting(SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST);
    return page->residence == ABSENT             ? COUNTER_CAUSES_FIRST_USE
           : page->residence == EVICTED && !aged ? COUNTER_CAUSES_EVICTED
                                                 : COUNTER_CAUSES_EXPIRED;
}

static void map_page(Model *model, Page *page, const PageRecord *request) {
    *page = (Page){page->address, RESIDENT, model->frame, request->slot, request->by_pixels, 0};
    model->counters[COUNTER_PAGES_MAPPED]++;
}

// Returns the unrequested pages that stay, the first to be given up first.
static Page **age_pages(Model *model) {
    Page **retained = NULL;
    for (size_t i = 0; i < arrlenu(model->pages); i++) {
        Page *page = model->pages[i];
        if (page->residence != RESIDENT || page->last_request == model->frame)
            continue;
        if (model->lights[page->address.light].in_view &&
            model->frame - page->last_request > setting(SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST)) {
            page->residence = EXPIRED;
            model->counters[COUNTER_LRU_EXPIRED]++;
            continue;
        }
        page->rank = setting(SETTING_CACHE_ALLOCATE_VIA_LRU) ? (double)page->last_request : page->slot;
        arrput(retained, page);
    }
    sort_pages(retained);
    return retained;
}

static const PageRecord *request_of(Model *model, const Page *page, const PageRecord *requests) {
    while (page_of(model, requests) != page)
        requests++;
    return requests;
}

static void allocate(Model *model, const PageRecord *requests) {
    Page **misses = NULL;
    for (const PageRecord *request = requests; request < requests + arrlenu(requests); request++) {
        Page *page = page_of(model, request);
        if (page->residence == RESIDENT) {
            reuse(model, page, request);
            map_page(model, page, request);
            continue;
        }
        double coarseness = request->level - (page->address.light ? 0 : setting(SETTING_CLIPMAP_FIRST_LEVEL));
        page->rank = (request->by_coarse ? 0 : 100) - coarseness;
        arrput(misses, page);
    }
    sort_pages(misses);
    Page **retained = age_pages(model);
    uint64_t *counters = model->counters, *evicted = &counters[COUNTER_LRU_EVICTED];
    uint64_t empty = (uint64_t)setting(SETTING_MAX_PHYSICAL_PAGES) - counters[COUNTER_PAGES_MAPPED] - arrlenu(retained);
    for (size_t i = 0; i < arrlenu(misses); i++) {
        const PageRecord *request = request_of(model, misses[i], requests);
        if (!empty && *evicted == arrlenu(retained)) {
            redraw(model, request, PAGE_STATE_OVERFLOW, COUNTER_COUNT);
            counters[COUNTER_PAGES_OVERFLOW]++;
            continue;
        }
        if (empty)
            empty--;
        else
            retained[(*evicted)++]->residence = EVICTED;
        redraw(model, request, PAGE_STATE_NEW, cause_of_new(model, misses[i]));
        map_page(model, misses[i], request);
    }
    counters[COUNTER_LRU_RETAINED] = arrlenu(retained) - *evicted;
    counters[COUNTER_LRU_FREE] = empty;
    arrfree(retained);
    arrfree(misses);
}

static void check_slots_differ(const Model *model) {
    size_t pool = (size_t)setting(SETTING_MAX_PHYSICAL_PAGES);
    bool *taken = NEW_ARRAY(bool, pool);
    for (size_t i = 0; i < arrlenu(model->pages); i++) {
        const Page *page = model->pages[i];
        if (page->residence != RESIDENT)
            continue;
        assert_true(page->slot < pool && !taken[page->slot]);
        taken[page->slot] = true;
    }
    free(taken);
}

static void check_frame(Model *model, const SeenFrame *frame) {
    memset(model->counters, 0, sizeof model->counters);
    model->frame = frame->stats.frame;
    for (int light = 0; light < LIGHTS; light++)
        follow_light(model, light, frame->pages);
    for (int level = 0; level < LEVELS; level++)
        follow_camera(model, level);
    allocate(model, frame->pages);
    check_slots_differ(model);
    model->counters[COUNTER_LRU_CHURN] = model->counters[COUNTER_CAUSES_EVICTED];
    for (int id = COUNTER_PAGES_MAPPED; id <= COUNTER_CAUSES_RECEIVER_MASK; id++)
        if ((id <= COUNTER_PAGES_OVERFLOW || id >= COUNTER_LRU_RETAINED) &&
            frame->stats.counters[id] != model->counters[id])
            fail_msg("frame %d: %s is %d, and the model says %d", (int)model->frame, counter_table[id].full_name,
                     (int)frame->stats.counters[id], (int)model->counters[id]);
}

static const char *random_trace(uint64_t seed) {
    const Vec3 posts[] = {{0, 1.7, 0}, {1.5, 0.6, 1}, {-4, 3, 2}, {9, 1, -7}, {60, 2, 45}};
    trace_begin(48, 32);
    trace_at(0, BARE_GROUND, LIGHT("0", "directional", "'direction':[0.4,-1,0.3]"),
             LIGHT("1", "point", "'position':[2,1,-4],'range':3"),
             LIGHT("2", "spot", "'position':[-5,2,5],'direction':[0,-1,0],'range':3"),
             LIGHT("3", "rect", "'position':[12,1,-3],'direction':[0,-1,0],'range':4"));
    for (int frame = 0; frame < FRAMES; frame += 1 + random_below(&seed, 2)) {
        Vec3 at = posts[random_below(&seed, COUNT_OF(posts))];
        double turn = random_below(&seed, 4) * 1.7 + random_between(&seed, 0, 0.2);
        trace_add(frame, CAMERA("'position':[%g,%g,%g],'look_at':[%g,0,%g]"), at.x, at.y, at.z, at.x + 3 * sin(turn),
                  at.z + 3 * cos(turn));
        int light = random_below(&seed, 60);
        if (light < LIGHTS)
            trace_add(frame, "{'op':'light','id':%d,'direction':[%g,-1,0.3]}", light, random_between(&seed, 0.3, 0.5));
    }
    return trace_end(FRAMES - 1);
}

// `exercised` names counters that the stream must have moved.
static void check_against_model(uint64_t seed, const char *settings, const char *exercised) {
    settings = textf("DistantLightMode=0 DynamicRes.MaxResolutionLodBias=0 ResolutionLodBiasDirectional=-4 "
                     "ResolutionLodBiasDirectionalMoving=-4 ResolutionLodBiasLocal=-3 UseHZB=0 NonNanite.UseHZB=0 "
                     "Cache.InvalidateUseHZB=0 Clipmap.FirstCoarseLevel=12 Clipmap.LastCoarseLevel=13 %s",
                     settings);
    const History *history = replay_start((ReplaySpec){random_trace(seed), settings, .options.log_pages = true});
    Model model = {0};
    for (const SeenFrame *frame; (frame = replay_next());)
        check_frame(&model, frame);
    for (int id = 0; id < COUNTER_COUNT; id++)
        if (strstr(exercised, counter_table[id].full_name) && !counter_total(history, 2, counter_table[id].full_name))
            fail_msg("the stream never moved %s", counter_table[id].full_name);
    for (size_t i = 0; i < arrlenu(model.pages); i++)
        free(model.pages[i]);
    arrfree(model.pages);
}

TEST(the_page_requested_longest_ago_is_evicted_first) {
    check_against_model(1, "MaxPhysicalPages=150", "lru.evicted lru.revived lru.dropped causes.evicted");
    check_against_model(2, "MaxPhysicalPages=300 Cache.MaxLightAgeSinceLastRequest=3", "lru.evicted");
}

TEST(without_lru_the_lowest_slot_is_evicted_first) {
    check_against_model(3, "MaxPhysicalPages=150 Cache.AllocateViaLRU=0", "lru.evicted causes.evicted");
}

TEST(unrequested_pages_expire_unless_their_light_is_out_of_view) {
    check_against_model(4, "MaxPhysicalPages=130 Cache.MaxPageAgeSinceLastRequest=5",
                        "lru.expired lru.evicted causes.expired causes.evicted");
    check_against_model(5, "MaxPhysicalPages=200 Cache.MaxPageAgeSinceLastRequest=0", "lru.expired lru.retained");
}

TEST(on_overflow_coarse_requests_and_levels_are_served_first) {
    check_against_model(6, "MaxPhysicalPages=45", "pages.overflow lru.evicted");
    check_against_model(7, "MaxPhysicalPages=9", "pages.overflow");
}

TEST(a_level_is_dropped_when_the_camera_leaves_its_depth_range) {
    check_against_model(8, "MaxPhysicalPages=400 Clipmap.ZRangeScale=3", "lru.dropped lru.revived");
}

// In levels, from the frame two before. The device works in steps of 1/256.
static double next_bias(const History *history, size_t frame, int *calm) {
    const FrameStats *then = &history->frames[frame - 2].stats;
    double bias = counter_value(&history->frames[frame - 1].stats, COUNTER_RESOLUTION_GLOBAL_BIAS);
    double load = counter_value(then, COUNTER_PAGES_REQUESTED) / counter_value(then, COUNTER_PAGES_POOL);
    double target = CLAMP(counter_value(then, COUNTER_RESOLUTION_GLOBAL_BIAS) + log2(load / 0.85) / 2, 0, 2);
    *calm = load > 0.85 || target > bias + 1.0 / 256 ? 0 : *calm + 1;
    return bias + (target - bias) * (target > bias ? 0.5 : *calm > 10 ? 0.1 : 0);
}

// Demand jumps while the camera looks down, and is small while it looks at the sky.
TEST(dynamic_resolution_follows_the_load_of_two_frames_before) {
    trace_begin(48, 32);
    trace_at(0, BARE_GROUND, SUN, CAMERA("'position':[0,2,0],'look_at':[0,9,1]"));
    trace_add(3, CAMERA("'look_at':[0,0,3]"));
    trace_add(20, CAMERA("'look_at':[0,9,1]"));
    trace_add(40, CAMERA("'look_at':[0,0,3]"));
    const History *history = replay_with(
        (ReplaySpec){trace_end(43), "MaxPhysicalPages=40 ResolutionLodBiasDirectional=-7.5", .frame_limit = 0});
    int calm = 0;
    for (size_t frame = 2; frame < arrlenu(history->frames); frame++)
        assert_near(counter_value(&history->frames[frame].stats, COUNTER_RESOLUTION_GLOBAL_BIAS),
                    next_bias(history, frame, &calm), 2.0 / 256);
    // Overloaded frames are not calm, even when the bias can rise no further.
    assert_int_equal(counter_at(history, 31, "resolution.global_bias"), 2 * 256);
    assert_in_range(counter_at(history, 39, "resolution.global_bias"), 1, 2 * 256 - 32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_requested_longest_ago_is_evicted_first),
        cmocka_unit_test(without_lru_the_lowest_slot_is_evicted_first),
        cmocka_unit_test(unrequested_pages_expire_unless_their_light_is_out_of_view),
        cmocka_unit_test(on_overflow_coarse_requests_and_levels_are_served_first),
        cmocka_unit_test(a_level_is_dropped_when_the_camera_leaves_its_depth_range),
        cmocka_unit_test(dynamic_resolution_follows_the_load_of_two_frames_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
