#include "features/share/sharing.h"

#include "base/memory.h"
#include "features/share/peers.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

#include <string.h>

// One frame's.
typedef struct {
    SharingUniforms uniforms[MAX_CONFIGURATIONS];
    bool has_peers[SHARED_KINDS]; // some configuration does
} SharingFrame;

typedef struct {
    Feature feature;
    uint32_t first_peers[SHARED_KINDS][MAX_CONFIGURATIONS]; // as in SharingUniforms, over all frames so far
    double settings[MAX_CONFIGURATIONS][SETTING_COUNT];     // in the frame before
    SharingFrame frames[FRAMES_IN_FLIGHT];
    Resource signatures;
    uint32_t copies;   // the queue of followers' pages whose depths are copied
    uint32_t uniforms; // the handle, in the frame being recorded
} Sharing;

// The kinds of work that configurations may share although they differ in a setting. NOT_MARKING settings do not affect
// marking, and NEITHER ones affect drawing only through the maps and the signature, which are compared anyway. A
// setting that is not listed prevents all sharing.
enum { NOT_MARKING = 1 << SHARED_MARKING, NEITHER = NOT_MARKING | 1 << SHARED_DRAWING };

static const uint8_t leaves_alone[SETTING_COUNT] = {
    [SETTING_SHADOW_QUALITY] = NEITHER, // it acts through other settings
    [SETTING_MAX_PHYSICAL_PAGES] = NEITHER,
    [SETTING_CACHE_ALLOCATE_VIA_LRU] = NEITHER,
    [SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST] = NEITHER,
    [SETTING_CACHE_MAX_LIGHT_AGE_SINCE_LAST_REQUEST] = NEITHER,
    [SETTING_DYNAMIC_RES_MAX_PAGE_POOL_LOAD_FACTOR] = NEITHER,
    [SETTING_DYNAMIC_RES_MAX_RESOLUTION_LOD_BIAS] = NEITHER,
    [SETTING_SIM_DYNAMIC_RES_RAISE_RATE] = NEITHER,
    [SETTING_SIM_DYNAMIC_RES_LOWER_RATE] = NEITHER,
    [SETTING_SIM_DYNAMIC_RES_CALM_FRAMES] = NEITHER,
    [SETTING_DEFERRED_INVALIDATION_BUDGET] = NEITHER,
    [SETTING_SIM_INVALIDATION_BUDGET] = NEITHER,
    [SETTING_CACHE_FRAMES_STATIC_THRESHOLD] = NOT_MARKING,
    [SETTING_CACHE_INVALIDATE_USE_HZB] = NOT_MARKING,
    [SETTING_CACHE_DEFORMABLE_MESHES_INVALIDATE] = NOT_MARKING,
    [SETTING_CLIPMAP_WPO_DISABLE_DISTANCE] = NOT_MARKING,
    [SETTING_CLIPMAP_WPO_DISABLE_DISTANCE_LOD_BIAS] = NOT_MARKING,
    [SETTING_NANITE_VSM_INVALIDATE_ON_LOD_DELTA] = NOT_MARKING,
    [SETTING_COARSE_PAGE_PIXEL_THRESHOLD_STATIC] = NOT_MARKING,
    [SETTING_COARSE_PAGE_PIXEL_THRESHOLD_DYNAMIC] = NOT_MARKING,
    [SETTING_COARSE_PAGE_PIXEL_THRESHOLD_DYNAMIC_NANITE] = NOT_MARKING,
    [SETTING_SHADOW_RADIUS_THRESHOLD] = NOT_MARKING,
    [SETTING_NON_NANITE_USE_RADIUS_THRESHOLD] = NOT_MARKING,
    [SETTING_USE_HZB] = NOT_MARKING,
    [SETTING_NON_NANITE_USE_HZB] = NOT_MARKING,
    [SETTING_DYNAMIC_HZB] = NOT_MARKING,
    [SETTING_NON_NANITE_INCLUDE_IN_COARSE_PAGES] = NOT_MARKING,
    [SETTING_FORCE_FULL_PAGE_CLEARS] = NOT_MARKING,
    [SETTING_FORCE_FULL_HZB_UPDATE] = NOT_MARKING,
};

// For stb_ds arrays.
#define SAME_ITEMS(a, b) (arrlenu(a) == arrlenu(b) && (!arrlenu(a) || memcmp(a, b, arrlenu(a) * sizeof *(a)) == 0))

// A resolution policy's biases show only here.
static bool mark_alike(const Lights *a, const Lights *b) {
    for (int view = 0; view < MAX_VIEWS && a->by_level; view++)
        if (!SAME_ITEMS(a->views[view].sun_levels, b->views[view].sun_levels) ||
            !SAME_ITEMS(a->views[view].locals, b->views[view].locals))
            return false;
    return true;
}

// The policies are not among the numbers: they act through the pages' flags, the maps and the lights.
static bool agree(const Cache *a, const Cache *b, uint32_t kind, bool settings_changed) {
    if (kind == SHARED_DRAWING && a->draws != b->draws)
        return false;
    for (SettingId id = 0; settings_changed && id < SETTING_COUNT; id++)
        if (a->settings.numbers[id] != b->settings.numbers[id] && !(leaves_alone[id] >> kind & 1))
            return false;
    return caches_have_same_maps(a, b) && (kind != SHARED_MARKING || mark_alike(&a->lights, &b->lights));
}

static bool follow_settings(Sharing *self, Cache *const *caches) {
    bool changed = false;
    for (size_t i = 0; i < arrlenu(caches); i++) {
        const void *now = caches[i]->settings.numbers;
        if (memcmp((const void *)self->settings[i], now, sizeof self->settings[i]) == 0)
            continue;
        memcpy(self->settings[i], now, sizeof self->settings[i]);
        changed = true;
    }
    return changed;
}

// Once two configurations have disagreed they are never peers again, because lights remember earlier frames' settings.
static void split_peers(uint32_t *first_peers, Cache *const *caches, uint32_t kind, bool settings_changed) {
    uint32_t before[MAX_CONFIGURATIONS];
    for (uint32_t i = 0; i < arrlenu(caches); i++) {
        uint32_t peer = before[i] = first_peers[i];
        while (peer < i && (before[peer] != before[i] || !agree(caches[peer], caches[i], kind, settings_changed)))
            peer++;
        first_peers[i] = peer;
    }
}

// Whether drawing reads depths that the signature (sign_drawing.comp) does not cover. All peers get the same answer.
static bool draws_from_other_depths(const Cache *cache, uint32_t rules) {
    const Map *maps = cache->lights.list.maps;
    for (size_t i = 0; i < arrlenu(maps) && rules & RULE_POST_PASS; i++)
        if (maps[i].flags & MAP_REPROJECT)
            return true;
    return rules & (RULE_MERGED_HZB | RULE_FULL_HZB);
}

static void set_each(bool *flags, const Resource *resources, size_t length, bool value) {
    for (size_t i = 0; i < length && resources[i]; i++)
        flags[resources[i]] = value;
}

// A follower lacks all that the drawing leaves, until it is copied. Its dynamic layer and its queues never are. So
// drawing is shared only if no other pass reads what is lacking. A pass that reads R_ACTIVE_DRAWING is exempt, since
// it knows to look at the leader's, and what it writes counts as copied.
static bool can_share_drawing(const Pipeline *pipeline) {
    const PassList *list = &pipeline->passes;
    const TargetSet *pools = list->sets[POOL_SET];
    bool lacking[GRAPH_MAX_RESOURCES] = {false};
    lacking[target_resource(pools, R_DYNAMIC_LAYER)] = true;
    for (size_t i = 0; i < list->graph.pass_count; i++) {
        const Pass *pass = &list->passes[i];
        const Uses *uses = &pass->uses;
        if (!list->graph.passes[i].live || pass->set != pools)
            continue;
        if (pass->by_leader) {
            set_each(lacking, uses->writes, COUNT_OF(uses->writes), true);
            set_each(lacking, uses->adds, COUNT_OF(uses->adds), true);
            set_each(lacking, uses->fills, COUNT_OF(uses->fills), true);
        } else if (USES_HAS(uses->reads, target_resource(pools, R_ACTIVE_DRAWING))) {
            set_each(lacking, uses->writes, COUNT_OF(uses->writes), false);
        } else {
            for (size_t n = 0; n < COUNT_OF(uses->reads); n++)
                if (lacking[uses->reads[n]])
                    return false;
        }
    }
    return true;
}

static bool plan(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    (void)scene, (void)error;
    Sharing *self = (Sharing *)feature;
    SharingFrame *planned = &self->frames[frame->ring_index];
    Cache *const *caches = frame->pipeline->caches;
    bool shares_drawing = can_share_drawing(frame->pipeline);
    GpuPlace signatures = gpu_batch_zeros(frame->batch, arrlenu(caches) * sizeof(uvec2));
    bool settings_changed = follow_settings(self, caches), alone[MAX_CONFIGURATIONS];
    for (uint32_t kind = 0; kind < SHARED_KINDS; kind++) {
        split_peers(self->first_peers[kind], caches, kind, settings_changed);
        planned->has_peers[kind] = false;
    }
    for (uint32_t i = 0; i < arrlenu(caches); i++) {
        const Uniforms *pool = pool_uniforms(frame, i);
        uint32_t peer = self->first_peers[SHARED_DRAWING][i];
        alone[i] = peer < i ? alone[peer] : !shares_drawing || draws_from_other_depths(caches[i], pool->rules.flags);
        SharingUniforms *own = &planned->uniforms[i];
        *own = (SharingUniforms){signatures.address + i * sizeof(uvec2),
                                 .first_peer = {self->first_peers[SHARED_MARKING][i], alone[i] ? i : peer}};
        for (uint32_t kind = 0; kind < SHARED_KINDS; kind++)
            planned->has_peers[kind] |= own->first_peer[kind] != i;
        if (own->first_peer[SHARED_DRAWING] != i)
            own->has_drawing_peers = planned->uniforms[own->first_peer[SHARED_DRAWING]].has_drawing_peers = true;
        queues_want(&caches[i]->pools->queues, self->copies, pool->target.slot_count);
    }
    return true;
}

static void bind(Feature *feature, Frame *frame) {
    Sharing *self = (Sharing *)feature;
    self->uniforms = gpu_batch_uniforms(frame->batch, self->frames[frame->ring_index].uniforms,
                                        arrlenu(frame->caches) * sizeof(SharingUniforms));
}

static bool has_peers(const Pass *pass, const Frame *frame) {
    const Sharing *self = pass->context;
    return self->frames[frame->ring_index]
        .has_peers[pass->variant & VARIANT_SHARED_DRAWING ? SHARED_DRAWING : SHARED_MARKING];
}

static void once_for_all(const Pass *pass, Frame *frame) {
    dispatch_add(frame, pass, (Dispatch){1, 1, .index = configuration_count(pass->set), .once = true});
}

static void add(Sharing *self, PassList *list, uint32_t kind, Pass pass) {
    pass.stage = "share";
    pass.variant = flag_if(kind == SHARED_DRAWING, VARIANT_SHARED_DRAWING);
    pass.own_uniforms = &self->uniforms;
    pass.context = self;
    pass.has_work = has_peers;
    pass.rules = flag_if(kind == SHARED_DRAWING, RULE_DRAWING);
    pass_add(list, list->sets[POOL_SET], pass);
}

static void add_passes(Feature *feature, PassList *list, InsertionPoint point) {
    Sharing *self = (Sharing *)feature;
    uint32_t threads = group_threads(list->gpu, 256);
    if (point == AT_START) {
        self->signatures = graph_add_resource(&list->graph, "share", "signature", false);
        self->copies = queues_add(&list->sets[POOL_SET]->queues, (QueueKind){sizeof(uint), 1});
    } else if (point == BEFORE_MARKING) {
        add(self, list, SHARED_MARKING,
            (Pass){"features/share/elect.comp", .threads = MAX_CONFIGURATIONS, .add_dispatches = once_for_all,
                   .uses = {.reads = {R_FEEDBACK}, .writes = {R_ACTIVE_MARKING}}});
    } else if (point == AFTER_MARKING) {
        add(self, list, SHARED_MARKING,
            (Pass){"features/share/copy_requests.comp", .threads = threads,
                   .size = GROUP_EACH(OF_CONFIGURATION(target.map_count)),
                   .uses = {.reads = {R_ACTIVE_MARKING, R_REQUEST_BITS, R_RECEIVER_MASKS, R_VIEW_REQUESTS},
                            .writes = {R_REQUEST_BITS, R_RECEIVER_MASKS, R_VIEW_REQUESTS}}});
    } else if (point == AFTER_ALLOCATION) {
        add(self, list, SHARED_DRAWING,
            (Pass){"features/share/sign_drawing.comp", .size = ITEMS_OF(QUEUE_REQUESTS),
                   .uses = {.reads = {R_REQUESTS, R_PAGES, R_HZB}, .adds = {self->signatures}}});
        add(self, list, SHARED_DRAWING,
            (Pass){"features/share/elect.comp", .threads = MAX_CONFIGURATIONS, .add_dispatches = once_for_all,
                   .uses = {.reads = {self->signatures}, .writes = {R_ACTIVE_DRAWING}}});
    } else {
        add(self, list, SHARED_DRAWING,
            (Pass){"features/share/copy_flags.comp", .index = self->copies, .size = ITEMS_OF(QUEUE_REQUESTS),
                   .uses = {.reads = {R_ACTIVE_DRAWING, R_REQUESTS, R_PAGES},
                            .writes = {R_PAGES},
                            .adds = {R_QUEUE(self->copies)}}});
        add(self, list, SHARED_DRAWING,
            (Pass){"features/share/copy_depths.comp", .threads = threads, .index = self->copies,
                   .size = ITEMS_OF(self->copies),
                   .uses = {.reads = {R_ACTIVE_DRAWING, R_REQUESTS, R_PAGES, R_STATIC_LAYER, R_HZB},
                            .writes = {R_STATIC_LAYER, R_HZB}}});
    }
}

static void free_feature(Feature *feature) {
    free(feature);
}

Feature *sharing_feature_create(void) {
    Sharing *self = NEW(Sharing);
    self->feature = (Feature){.add_passes = add_passes, .plan = plan, .bind = bind, .free = free_feature};
    return &self->feature;
}
