#include "features/share/sharing.h"

#include "base/memory.h"
#include "vsm/units.h"

#include <string.h>

enum { ITEMS_PER_THREAD = 256 };

// What a setting leaves alone, given equal maps and an equal signature. One that is not listed bears on everything.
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
    [SETTING_USE_HZB] = NOT_MARKING,
    [SETTING_NON_NANITE_USE_HZB] = NOT_MARKING,
    [SETTING_DYNAMIC_HZB] = NOT_MARKING,
    [SETTING_NON_NANITE_INCLUDE_IN_COARSE_PAGES] = NOT_MARKING,
    [SETTING_FORCE_FULL_PAGE_CLEARS] = NOT_MARKING,
    [SETTING_FORCE_FULL_HZB_UPDATE] = NOT_MARKING,
};

// The policies are not among the numbers: they act through the pages' flags.
static bool agree(const Cache *a, const Cache *b, uint32_t kind) {
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (a->settings.numbers[id] != b->settings.numbers[id] && !(leaves_alone[id] >> kind & 1))
            return false;
    const Map *maps = a->lights.list.maps, *others = b->lights.list.maps;
    return arrlenu(maps) == arrlenu(others) && (!maps || memcmp(maps, others, arrlenu(maps) * sizeof *maps) == 0);
}

// Kin that part never meet again, because lights remember the settings of earlier frames.
static void split_kin(CacheFrame *caches, uint32_t kind) {
    uint32_t *before = NEW_ARRAY(uint32_t, arrlenu(caches));
    for (uint32_t i = 0; i < arrlenu(caches); i++) {
        Cache *cache = caches[i].cache;
        uint32_t kin = before[i] = cache->kin[kind];
        while (kin < i && (before[kin] != before[i] || !agree(caches[kin].cache, cache, kind)))
            kin++;
        cache->kin[kind] = kin;
    }
    free(before);
}

// Whether drawing reads depths that the signature does not cover. Kin answer alike.
static bool reads_other_depths(const CacheFrame *frame) {
    uint32_t rules = frame->pass.uniforms.rules.flags;
    const Map *maps = frame->cache->lights.list.maps;
    for (size_t i = 0; i < arrlenu(maps) && rules & RULE_POST_PASS; i++)
        if (maps[i].flags & MAP_REPROJECT)
            return true;
    return rules & (RULE_MERGED_HZB | RULE_FULL_HZB);
}

static PeerRole plan_role(CacheFrame *frame, uint32_t own, uint32_t kind, bool may_share) {
    PeerRole role = {.kin = may_share ? frame->cache->kin[kind] : own, .leader = own};
    if (role.kin == own)
        return role;
    // Marking makes at most two dispatches for each Marking, and culling starts with one.
    role.gate_count = kind == SHARED_MARKING ? 2 * (uint32_t)arrlenu(frame->markings) : 1;
    GpuUpload gates = gpu_batch_upload(frame->pass.batch, role.gate_count * sizeof(uvec4));
    role.gates = gates.place.address;
    *(kind == SHARED_MARKING ? &frame->marking_gates : &frame->pass.culling_gate) = gates;
    return role;
}

SharedWork sharing_plan(CacheFrame *caches, bool counters_only) {
    uint32_t count = (uint32_t)arrlenu(caches);
    if (count < 2)
        return (SharedWork){0};
    GpuBatch *batch = caches->pass.batch;
    SharedWork work = {.caches = caches,
                       .targets = gpu_batch_upload(batch, count * sizeof(Target)),
                       .peers = gpu_batch_upload(batch, count * sizeof(Peer))};
    for (uint32_t kind = 0; kind < SHARED_KINDS; kind++)
        split_kin(caches, kind);
    for (uint32_t i = 0; i < count; i++) {
        CacheFrame *frame = &caches[i];
        frame->marking_gates = (GpuUpload){0};
        frame->pass.uniforms.sharing = (Sharing){work.targets.place.address, work.peers.place.address, count, i};
        Peer peer = {
            .roles = {
                [SHARED_MARKING] = plan_role(frame, i, SHARED_MARKING, true),
                [SHARED_DRAWING] = plan_role(frame, i, SHARED_DRAWING, counters_only && !reads_other_depths(frame)),
            }};
        ((Peer *)work.peers.host)[i] = peer;
        for (uint32_t kind = 0; kind < SHARED_KINDS; kind++) {
            frame->may_follow[kind] = frame->has_kin[kind] = peer.roles[kind].kin != i;
            caches[peer.roles[kind].kin].has_kin[kind] |= frame->may_follow[kind];
            work.shares[kind] |= frame->may_follow[kind];
        }
    }
    return work;
}

void sharing_describe(const SharedWork *work, bool from_start) {
    size_t count = arrlenu(work->caches);
    for (size_t i = 0; i < count; i++)
        ((Target *)work->targets.host)[i] = work->caches[i].pass.uniforms.target;
    if (count && !from_start)
        gpu_write(work->caches->pass.canvas->gpu, work->targets.place, work->targets.host, count * sizeof(Target));
}

void sharing_sign(const SharedWork *work, uint32_t kind) {
    for (size_t i = 0; i < arrlenu(work->caches); i++) {
        const CacheFrame *cache = &work->caches[i];
        if (cache->has_kin[kind] && kind == SHARED_MARKING)
            pass_each_group(&cache->pass, (Kernel){"features/share/sign_marking.comp", .threads = 1}, 1);
        else if (cache->has_kin[kind])
            pass_each_item(&cache->pass, (Kernel){.shader = "features/share/sign_drawing.comp"}, QUEUE_REQUESTS);
    }
}

void sharing_elect(const SharedWork *work, uint32_t kind) {
    pass_each_thread(&work->caches->pass, (Kernel){"features/share/elect.comp", .index = kind}, arrlenu(work->caches));
}

static void copy_marking(const SharedWork *work) {
    for (size_t i = 0; i < arrlenu(work->caches); i++) {
        const Pass *pass = &work->caches[i].pass;
        if (work->caches[i].may_follow[SHARED_MARKING])
            pass_each_group(pass, (Kernel){"features/share/copy_requests.comp", .threads = pass_threads(pass, 256)},
                            pass->uniforms.target.map_count);
    }
}

// Enough for the longest queue of items that a leader can have.
static uint32_t threads_for_items(const SharedWork *work) {
    uint32_t most = 0;
    for (size_t i = 0; i < arrlenu(work->caches); i++) {
        const uint32_t *capacities = work->caches[i].pass.uniforms.target.queue_capacity;
        most = MAX(most, capacities[QUEUE_RASTER_JOBS] + capacities[QUEUE_RASTER_JOBS + QUEUES_PER_PASS]);
    }
    return groups_for(most, ITEMS_PER_THREAD * ITEM_THREADS) * ITEM_THREADS;
}

static void copy_drawing(const SharedWork *work) {
    uint32_t threads = threads_for_items(work);
    for (size_t i = 0; i < arrlenu(work->caches); i++) {
        const Pass *pass = &work->caches[i].pass;
        if (!work->caches[i].may_follow[SHARED_DRAWING])
            continue;
        pass_indirect(pass, (Kernel){"features/share/copy_depths.comp", .threads = pass_threads(pass, 256)},
                      gpu_place_after(work->peers.place, i * sizeof(Peer) + offsetof(Peer, copied_pages)));
        if (pass->uniforms.policing.slots)
            pass_each_thread(pass, (Kernel){"features/share/copy_costs.comp", .index = threads}, threads);
    }
    const Pass *any = &work->caches->pass;
    pass_each_group(any, (Kernel){"features/share/copy_results.comp", .threads = pass_most_threads(any)},
                    arrlenu(work->caches));
}

void sharing_copy(const SharedWork *work, uint32_t kind) {
    (kind == SHARED_MARKING ? copy_marking : copy_drawing)(work);
}
