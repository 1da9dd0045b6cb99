#include "support/pipeline.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <sanitizer/lsan_interface.h>

// LeakSanitizer cannot see what an unloaded driver still holds, so none is unloaded.
int dlclose(void *handle) {
    (void)handle;
    return 0;
}

const char *__lsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier): the sanitizer's name
    return "leak:libVkLayer_khronos_validation\n";
}

const char *__lsan_default_options(void) { // NOLINT(bugprone-reserved-identifier): likewise
    return "print_suppressions=0";
}

static Gpu *gpu;
static Replay *current;
static History **histories; // the last is the current replay's

static void close_gpu(void) {
    replay_close(current);
    gpu_close(gpu);
}

Gpu *test_gpu(void) {
    if (gpu)
        return gpu;
    Error error = {0};
    setenv("VSMSIM_VALIDATE", "1", 1);
    gpu = gpu_open(NULL, &error);
    unsetenv("VSMSIM_VALIDATE");
    assert_string_equal(error.message, "");
    atexit(close_gpu);
    return gpu;
}

// The first identity that the frame breaks, or NULL. Apart from stats/identities.c, so that it checks that too.
static const char *broken_identity(const uint64_t *now, const uint64_t *before) {
    uint64_t mapped = now[COUNTER_PAGES_MAPPED], fresh = now[COUNTER_PAGES_NEW], causes = 0, pairs = 0;
    for (int id = COUNTER_CAUSES_CACHE_OFF; id <= COUNTER_CAUSES_RECEIVER_MASK; id++)
        causes += now[id];
    for (int id = COUNTER_NON_NANITE_FRUSTUM_CULLED; id <= COUNTER_NON_NANITE_DRAWN; id++)
        pairs += now[id];
    uint64_t lost = now[COUNTER_LRU_EVICTED] + now[COUNTER_LRU_EXPIRED] + now[COUNTER_LRU_DROPPED];
    const struct {
        uint64_t left, right;
        const char *name;
    } identities[] = {
        {now[COUNTER_PAGES_REQUESTED], mapped + now[COUNTER_PAGES_OVERFLOW], "requested"},
        {mapped, fresh + now[COUNTER_PAGES_STATIC_CACHED] + now[COUNTER_PAGES_STATIC_INVALIDATED], "static layers"},
        {mapped, fresh + now[COUNTER_PAGES_DYNAMIC_CACHED] + now[COUNTER_PAGES_DYNAMIC_INVALIDATED], "dynamic layers"},
        {now[COUNTER_PAGES_POOL], mapped + now[COUNTER_LRU_RETAINED] + now[COUNTER_LRU_FREE], "pool"},
        {mapped + now[COUNTER_LRU_RETAINED] + lost, before[COUNTER_PAGES_MAPPED] + before[COUNTER_LRU_RETAINED] + fresh,
         "resident pages"},
        {causes, fresh + now[COUNTER_PAGES_DYNAMIC_INVALIDATED], "causes"},
        {now[COUNTER_NON_NANITE_TOTAL], pairs, "non-Nanite pairs"},
        {now[COUNTER_LRU_CHURN], now[COUNTER_CAUSES_EVICTED], "churn"},
    };
    for (size_t i = 0; i < COUNT_OF(identities); i++)
        if (identities[i].left != identities[i].right)
            return identities[i].name;
    return NULL;
}

static bool keep_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration;
    History *history = context;
    static const FrameStats none;
    const FrameStats *before = arrlenu(history->frames) ? &arrlast(history->frames).stats : &none;
    const bool *counted = current->pipeline->options.counters.has;
    const char *broken =
        !memchr(counted, false, COUNTER_WORK_COST) ? broken_identity(result->stats.counters, before->counters) : NULL;
    if (broken)
        return fail_input(error, "frame %" PRId64 " breaks the identity of %s", result->stats.frame, broken);
    SeenFrame frame = {.stats = result->stats};
    frame.stats.mark = frame.stats.mark ? textf("%s", frame.stats.mark) : NULL;
    const char *light = "";
    for (size_t i = 0; i < result->page_count; i++) {
        arrput(frame.pages, result->pages[i]);
        light = strcmp(light, result->pages[i].light) == 0 ? light : textf("%s", result->pages[i].light);
        frame.pages[i].light = light;
    }
    arrput(history->frames, frame);
    return true;
}

SettingLayers layers_from(const char *pairs) {
    Error error = {0};
    SettingLayers layers = {0};
    char *settings = copy_text(pairs ? pairs : ""), *rest;
    for (char *pair = strtok_r(settings, " ", &rest); pair; pair = strtok_r(NULL, " ", &rest))
        if (!setting_layers_assign_pair(&layers, LAYER_SET, pair, "the test", &error))
            fail_msg("%s", error.message);
    free(settings);
    return layers;
}

Outputs outputs_of(TestOptions options) {
    if (options.only)
        return (Outputs){.counters = *options.only};
    if (options.requests_alone)
        return (Outputs){.log = LOG_REQUESTS};
    return (Outputs){
        counter_set_of((StatsParts){options.project, options.verify, options.hash_depth, .error = options.error}),
        options.log_pages ? LOG_PAGE_STATES : LOG_NOTHING, .evidence = options.explain, .blames = options.verify};
}

const History *replay_start(ReplaySpec spec) {
    replay_close(current);
    current = NULL;
    Error error = {0};
    SettingLayers layers = layers_from(spec.settings);
    History *history = NEW(History);
    arrput(histories, history);
    current = replay_open(&(ReplayPlan){.playback = {spec.path, .resolution = {spec.resolution[0], spec.resolution[1]}},
                                        .gpu = test_gpu(),
                                        .frame_limit = spec.frame_limit ? spec.frame_limit : UINT64_MAX,
                                        .configurations = &layers,
                                        .configuration_count = 1,
                                        .outputs = outputs_of(spec.options),
                                        .hardware_raster = spec.options.hardware_raster,
                                        .observer = {history, .on_frame = keep_frame, .is_wanted = spec.is_wanted}},
                          &error);
    setting_layers_free(&layers);
    assert_string_equal(error.message, "");
    return history;
}

bool replay_submit(void) {
    Error error = {0};
    if (!replay_advance(current, &error))
        fail_msg("%s", error.message);
    return !current->ended;
}

const SeenFrame *replay_next(void) {
    Error error = {0};
    replay_submit();
    if (!pipeline_drain(current->pipeline, &error))
        fail_msg("%s", error.message);
    return current->ended ? NULL : &arrlast(arrlast(histories)->frames);
}

const History *replay_with(ReplaySpec spec) {
    const History *history = replay_start(spec);
    while (replay_submit())
        continue;
    return history;
}

const History *replay_file(const char *path, const char *settings) {
    return replay_with((ReplaySpec){path, settings, .options = {.hash_depth = true, .log_pages = true}});
}

Replay *replaying(void) {
    return current;
}

TargetSet *target_set(uint32_t index) {
    return current->pipeline->passes.sets[index];
}

void shorten_queue(TargetSet *set, uint32_t queue, uint32_t capacity) {
    if (!set->queues.wanted[queue])
        return;
    set->queues.capacities[queue] = 0;
    set->queues.wanted[queue] = capacity;
    queues_grow(&set->queues);
}

const Scene *replayed_scene(void) {
    return playback_scene(current->playback);
}

uint64_t counter_at(const History *history, size_t frame, const char *name) {
    CounterId id = counter_find(name);
    assert_in_range(id, 0, COUNTER_COUNT - 1);
    assert_true(frame < arrlenu(history->frames));
    return history->frames[frame].stats.counters[id];
}

uint64_t counter_total(const History *history, size_t first, const char *name) {
    uint64_t total = counter_at(history, first, name);
    for (size_t frame = first + 1; frame < arrlenu(history->frames); frame++)
        total += counter_at(history, frame, name);
    return total;
}

uint64_t counter_max(const History *history, size_t first, const char *name) {
    uint64_t most = counter_at(history, first, name);
    for (size_t frame = first + 1; frame < arrlenu(history->frames); frame++)
        most = MAX(most, counter_at(history, frame, name));
    return most;
}

void check_same_frames(const History *a, const History *b, bool counters_too, const char *file, int line) {
    _assert_int_equal(arrlenu(a->frames), arrlenu(b->frames), file, line);
    for (size_t frame = 0; frame < arrlenu(a->frames); frame++) {
        const FrameStats *left = &a->frames[frame].stats, *right = &b->frames[frame].stats;
        bool same = left->depth_hash == right->depth_hash;
        for (int id = 0; id < COUNTER_COUNT && counters_too; id++) {
            if (left->counters[id] == right->counters[id])
                continue;
            print_error("%s: %" PRIu64 " against %" PRIu64 "\n", counter_table[id].full_name, left->counters[id],
                        right->counters[id]);
            same = false;
        }
        _assert_true(same, same ? "" : textf("frame %zu is the same in both", frame), file, line);
    }
}

void read_page(uint32_t slot, uint32_t layer, float depths[PAGE_TEXELS]) {
    const size_t bytes = PAGE_TEXELS * sizeof(float);
    gpu_read(gpu, gpu_place(&target_set(POOL_SET)->targets->layers[layer], slot * bytes), depths, bytes);
}

const Map *map_of_page(const PageRecord *page) {
    const MapList *list = &current->pipeline->caches[0]->lights.list;
    for (size_t i = 0; i < arrlenu(list->maps); i++) {
        const Map *map = &list->maps[i];
        if (list->owners[i].part == page->part && (!(map->flags & MAP_SUN) || map->sun_level == page->level) &&
            strcmp(replayed_scene()->lights[list->owners[i].light].id, page->light) == 0)
            return map;
    }
    fail_msg("%s has no such map", page->light);
    abort();
}

CameraSample *read_camera_samples(size_t index, uvec2 *size) {
    const Cameras *cameras = &current->pipeline->cameras;
    assert_true(index < arrlenu(cameras->grids));
    const Receivers *grid = &cameras->grids[index].receivers;
    size_t stored_count = (size_t)cameras->set->targets->slot_count * PAGE_TEXELS;
    uvec2 *stored = NEW_ARRAY(uvec2, stored_count);
    uint32_t ring_index = (uint32_t)((current->pipeline->submitted - 1) % FRAMES_IN_FLIGHT);
    gpu_read(gpu, target_dynamic_layer(cameras->set, 0, ring_index), stored, stored_count * sizeof *stored);
    *size = grid->size;
    CameraSample *samples = NEW_ARRAY(CameraSample, (size_t)size->x * size->y);
    for (uint32_t i = 0; i < size->x * size->y; i++) {
        uint32_t x = i % size->x, y = i / size->x;
        size_t slot = grid->first_slot + y / PAGE_SIZE * grid->pages_in_row + x / PAGE_SIZE;
        uvec2 words = stored[slot * PAGE_TEXELS + y % PAGE_SIZE * PAGE_SIZE + x % PAGE_SIZE];
        memcpy(&samples[i].depth, &words.y, sizeof(float));
        samples[i].surface = (Surface)(words.x >> 29);
    }
    free(stored);
    return samples;
}
