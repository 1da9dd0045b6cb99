#include "vsm/lights.h"

#include "base/memory.h"
#include "stats/counters.h"
#include "vsm/clipmap.h"
#include "vsm/units.h"

#include <xxhash.h>

// Under this bias every pixel asks for the last mip.
#define LAST_MIP_BIAS 40

typedef struct {
    Lights *lights;
    const Scene *scene;
    const Settings *settings;
    uint32_t tick;
    bool reset;
    float lod_scale; // as in Map
    Frustum frusta[MAX_VIEWS];
    uint32_t full_maps, single_page_maps;
    MapSet **refreshable; // stb_ds array: distant lights that keep their pages
} Update;

// The settings that come in a directional and a local form.
typedef struct {
    SettingId bias, moving_bias, force_invalidate, coarse, mask;
} KindSettings;

static const KindSettings sun_kind = {SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL,
                                      SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL_MOVING,
                                      SETTING_CACHE_FORCE_INVALIDATE_DIRECTIONAL, SETTING_MARK_COARSE_PAGES_DIRECTIONAL,
                                      SETTING_USE_RECEIVER_MASK_DIRECTIONAL};
static const KindSettings local_kind = {SETTING_RESOLUTION_LOD_BIAS_LOCAL, SETTING_RESOLUTION_LOD_BIAS_LOCAL_MOVING,
                                        SETTING_CACHE_FORCE_INVALIDATE_LOCAL, SETTING_MARK_COARSE_PAGES_LOCAL,
                                        SETTING_USE_RECEIVER_MASK_LOCAL};

// What holds in this frame for the maps of one ShadowKey.
typedef struct {
    PageFate fate;
    uint32_t flags, new_cause; // as in Map
} ShadowState;

static int32_t setting(const Update *update, SettingId id) {
    return settings_int(update->settings, id);
}

static void release_light(LightCache *cache, MapList *list) {
    for (int view = 0; view < MAX_VIEWS; view++)
        map_set_release(&cache->sets[view], list);
}

// Both lists are in order of serial, and new lights come last.
static void follow_scene(Lights *lights, const Scene *scene) {
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(lights->caches); i++) {
        if (kept < arrlenu(scene->lights) && scene->lights[kept].serial == lights->caches[i].serial)
            lights->caches[kept++] = lights->caches[i];
        else
            release_light(&lights->caches[i], &lights->list);
    }
    arrsetlen(lights->caches, arrlenu(scene->lights));
    for (; kept < arrlenu(scene->lights); kept++)
        lights->caches[kept] = (LightCache){.serial = scene->lights[kept].serial};
}

// The resolution bias. After a move it fades from the moving setting back to the still one.
static double bias_of(const Update *update, const KindSettings *kind, const Light *light, const LightCache *cache) {
    double frames = setting(update, SETTING_SHADOW_SCENE_LIGHT_ACTIVE_FRAME_COUNT);
    double since = update->tick - cache->moved_tick;
    double moving = !cache->moved_tick ? 0 : since == 0 ? 1 : since < frames ? 1 - since / frames : 0;
    double still = settings_real(update->settings, kind->bias);
    return still + (settings_real(update->settings, kind->moving_bias) - still) * moving + light->lod_bias;
}

int shadow_key_compare(const void *left, const void *right) {
    const ShadowKey *a = left, *b = right;
    if (a->serial != b->serial)
        return a->serial < b->serial ? -1 : 1;
    return a->view != b->view ? (int)a->view - (int)b->view : (int)a->level - (int)b->level;
}

static ShadowOrder order_for(const Update *update, ShadowKey key) {
    const ShadowOrder *orders = update->lights->orders;
    const ShadowOrder *found =
        arrlenu(orders) ? bsearch(&key, orders, arrlenu(orders), sizeof *orders, shadow_key_compare) : NULL;
    return found ? *found : (ShadowOrder){.pose = POSE_FOLLOW};
}

static int compare_serial(const void *serial, const void *cache) {
    uint64_t wanted = *(const uint64_t *)serial, found = ((const LightCache *)cache)->serial;
    return (wanted > found) - (wanted < found);
}

const LightCache *lights_find(const Lights *lights, uint64_t serial) {
    size_t count = arrlenu(lights->caches);
    return count ? bsearch(&serial, lights->caches, count, sizeof *lights->caches, compare_serial) : NULL;
}

bool shadow_may_lag(const MapPose *pose, const Light *light) {
    const Light *held = &pose->light;
    return (light->moved || pose->waited) && held->serial == light->serial && held->type == light->type &&
           (light->type == LIGHT_DIRECTIONAL || (held->range == light->range && held->cone == light->cone));
}

// How a set enters the frame.
typedef enum { SET_KEPT, SET_RESHAPED, SET_APPEARED } SetStart;

static SetStart start_set(Update *update, MapSet *set, MapShape shape) {
    bool appears = !set->shape.count;
    bool reshaped = map_set_reshape(set, &update->lights->list, shape);
    set->seen_tick = update->tick;
    update->lights->mip_view_count += shape.count * (shape.mip_end - shape.first_mip);
    return appears ? SET_APPEARED : reshaped ? SET_RESHAPED : SET_KEPT;
}

// A light that appears or moves is uncached for that frame, and rebuilds its cache in the next, unless the decision
// says otherwise. Maps that lose their pages in any case take the new pose, which then costs nothing.
static ShadowState advance_pose(const Update *update, const KindSettings *kind, const Light *light, MapSet *set,
                                uint32_t index, SetStart start, uint32_t decision) {
    MapPose *pose = &set->poses[index];
    bool behind = light->moved || pose->waited;
    bool follows = start == SET_APPEARED || (behind && (decision == POSE_FOLLOW || !shadow_may_lag(pose, light)));
    bool distant = set->shape.first_mip > 0; // ForceInvalidateLocal reaches these only at 2
    bool cache_off = !setting(update, SETTING_CACHE) || setting(update, kind->force_invalidate) > distant;
    bool lost = start != SET_KEPT || cache_off || pose->was_uncached || update->reset;
    bool takes = follows || (behind && (decision == POSE_TAKE || lost));
    ShadowState state = {
        .fate = start != SET_KEPT ? PAGES_NONE
                : takes || lost   ? PAGES_DROPPED
                                  : PAGES_KEPT,
        .flags = MAP_IN_VIEW | flag_if(follows || cache_off, MAP_UNCACHED) |
                 flag_if(setting(update, kind->coarse) == 2, MAP_COARSE_IS_LAZY),
        .new_cause = cache_off                  ? COUNTER_CAUSES_CACHE_OFF
                     : update->reset            ? COUNTER_CAUSES_POOL_RESET
                     : takes || pose->had_moved ? COUNTER_CAUSES_LIGHT_MOVED
                                                : NONE,
    };
    pose->waited = behind && !takes ? pose->waited + 1 : 0;
    if (!pose->waited)
        pose->light = *light;
    pose->was_uncached = follows || cache_off;
    pose->had_moved = follows;
    return state;
}

static void finish_map(const Update *update, Map *map, ShadowState state, MapOwner owner) {
    uint64_t name[] = {update->scene->lights[owner.light].serial, owner.part, (uint64_t)map->sun_level};
    map->name = (uint32_t)XXH3_64bits(name, sizeof name);
    map->flags |= state.flags;
    map->new_cause = state.new_cause;
    map->lod_scale = update->lod_scale;
}

uint32_t light_levels(const Light *light, const Settings *settings) {
    int32_t span =
        settings_int(settings, SETTING_CLIPMAP_LAST_LEVEL) - settings_int(settings, SETTING_CLIPMAP_FIRST_LEVEL);
    return light->type == LIGHT_DIRECTIONAL ? (uint32_t)span + 1 : 1;
}

uint32_t light_views(const Light *light, const Frustum *frusta) {
    uint32_t views = 0;
    for (int view = 0; view < MAX_VIEWS; view++)
        views |= flag_if(light->type == LIGHT_DIRECTIONAL ? frusta[view].camera != NULL
                                                          : local_light_in_view(light, &frusta[view]),
                         1U << view);
    return views;
}

static void update_clipmap(Update *update, uint32_t index, uint32_t view) {
    const Light *light = &update->scene->lights[index];
    const Camera *camera = &update->scene->cameras[view];
    LightCache *cache = &update->lights->caches[index];
    MapSet *set = &cache->sets[view];
    bool masked = setting(update, sun_kind.mask);
    MapShape shape = {light_levels(light, update->settings), 0, 1, storage_halves_for(true, masked)};
    SetStart start = start_set(update, set, shape);
    MapOwner owner = {index, view, 0};
    for (uint32_t i = 0; i < set->shape.count; i++) {
        int level = setting(update, SETTING_CLIPMAP_FIRST_LEVEL) + (int)i;
        ShadowOrder order = order_for(update, (ShadowKey){light->serial, view, i});
        ShadowState state = advance_pose(update, &sun_kind, light, set, i, start, order.pose);
        Map map = clipmap_level(&set->poses[i].light, camera, level, update->settings);
        PageFate fate = state.fate;
        if (fate == PAGES_KEPT && !clipmap_keep_depth_range(&map, &set->maps[i], update->settings))
            fate = PAGES_DROPPED;
        if (fate == PAGES_DROPPED && !update->reset)
            fate = PAGES_DROPPED_AS_GUIDE;
        map.flags |=
            flag_if(masked, MAP_RECEIVER_MASK) |
            flag_if(setting(update, sun_kind.coarse) && clipmap_is_coarse(level, update->settings), MAP_COARSE);
        finish_map(update, &map, state, owner);
        map_set_emit(set, &update->lights->list, i, map, fate, owner);
        if (update->lights->by_level)
            arrput(update->lights->views[view].sun_levels, clipmap_sun_level(&map, camera, order.bias));
    }
    update->full_maps += set->shape.count;
    arrput(update->lights->views[view].suns,
           clipmap_sun(set->maps, set->first_map, camera, bias_of(update, &sun_kind, light, cache), update->settings));
}

static void update_sun(Update *update, uint32_t index) {
    uint32_t views = light_views(&update->scene->lights[index], update->frusta);
    for (uint32_t view = 0; view < MAX_VIEWS; view++) {
        if (views >> view & 1)
            update_clipmap(update, index, view);
        else
            map_set_release(&update->lights->caches[index].sets[view], &update->lights->list);
    }
}

// Out of view, a light keeps its pages for a while, and they are still invalidated.
static void update_unseen(Update *update, uint32_t index) {
    MapSet *set = &update->lights->caches[index].sets[0];
    if (update->scene->lights[index].moved || update->reset || set->poses->was_uncached ||
        update->tick - set->seen_tick > (uint32_t)setting(update, SETTING_CACHE_MAX_LIGHT_AGE_SINCE_LAST_REQUEST))
        map_set_release(set, &update->lights->list);
    for (uint32_t face = 0; face < set->shape.count; face++) {
        Map map = set->maps[face];
        map.flags &= ~(MAP_IN_VIEW | MAP_COARSE);
        map_set_emit(set, &update->lights->list, face, map, PAGES_KEPT, (MapOwner){index, face, 0});
    }
}

static bool is_distant(const Update *update, const Light *light, uint32_t views, double bias) {
    int32_t mode = setting(update, SETTING_DISTANT_LIGHT_MODE);
    bool distant = mode != 0 && update->single_page_maps + local_light_faces(light) <= MAX_SINGLE_PAGE_MAPS;
    for (int view = 0; view < MAX_VIEWS && distant && mode == 1; view++)
        distant = !(views >> view & 1) || local_light_is_distant(light, &update->frusta[view], bias);
    return distant;
}

static void update_seen(Update *update, uint32_t index, uint32_t views) {
    const Light *light = &update->scene->lights[index];
    LightCache *cache = &update->lights->caches[index];
    MapSet *set = &cache->sets[0];
    double bias = bias_of(update, &local_kind, light, cache);
    bool distant = is_distant(update, light, views, bias);
    bool masked = !distant && setting(update, local_kind.mask);
    MapShape shape = {local_light_faces(light), distant ? MAP_MIPS - 1 : 0, MAP_MIPS,
                      storage_halves_for(false, masked)};
    ShadowOrder order = order_for(update, (ShadowKey){.serial = light->serial});
    ShadowState state = advance_pose(update, &local_kind, light, set, 0, start_set(update, set, shape), order.pose);
    const Light *posed = &set->poses->light;
    state.flags |= flag_if(distant, MAP_DISTANT) | flag_if(masked, MAP_RECEIVER_MASK) |
                   flag_if(distant || setting(update, local_kind.coarse), MAP_COARSE);
    for (uint32_t face = 0; face < shape.count; face++) {
        Map map = state.fate == PAGES_KEPT ? set->maps[face] : local_light_map(posed, face);
        MapOwner owner = {index, face, 0};
        map.flags &= MAP_PERSPECTIVE | MAP_MIRRORED;
        finish_map(update, &map, state, owner);
        map_set_emit(set, &update->lights->list, face, map, state.fate, owner);
    }
    *(distant ? &update->single_page_maps : &update->full_maps) += shape.count;
    if (state.fate != PAGES_KEPT)
        set->refreshed_tick = update->tick;
    else if (distant)
        arrput(update->refreshable, set);
    for (int view = 0; view < MAX_VIEWS && (!distant || update->lights->lists_distant); view++) {
        ViewLights *seen = &update->lights->views[view];
        LocalLight **list = distant ? &seen->distant : &seen->locals;
        if (views >> view & 1)
            arrput(*list, local_light_seen(posed, set->maps, set->first_map, &update->scene->cameras[view],
                                           distant ? LAST_MIP_BIAS : bias + order.bias));
    }
}

static void update_local(Update *update, uint32_t index) {
    LightCache *cache = &update->lights->caches[index];
    uint32_t views = light_views(&update->scene->lights[index], update->frusta);
    // It may have been a sun.
    for (int view = 1; view < MAX_VIEWS && update->scene->lights[index].moved; view++)
        map_set_release(&cache->sets[view], &update->lights->list);
    if (views)
        update_seen(update, index, views);
    else if (cache->sets[0].shape.count)
        update_unseen(update, index);
}

static int compare_turns(const void *left, const void *right) {
    const MapSet *a = *(MapSet *const *)left, *b = *(MapSet *const *)right;
    if (a->refreshed_tick != b->refreshed_tick)
        return a->refreshed_tick < b->refreshed_tick ? -1 : 1;
    return (a->first_map > b->first_map) - (a->first_map < b->first_map);
}

// Those that have waited longest are redrawn.
static void refresh_distant(Update *update) {
    size_t count = arrlenu(update->refreshable);
    int32_t budget = setting(update, SETTING_MAX_DISTANT_UPDATE_PER_FRAME);
    if (count)
        qsort(update->refreshable, count, sizeof(MapSet *), compare_turns);
    for (size_t i = 0; i < count && (budget < 0 || i < (size_t)budget); i++) {
        MapSet *set = update->refreshable[i];
        set->refreshed_tick = update->tick;
        for (uint32_t face = 0; face < set->shape.count; face++)
            update->lights->list.maps[set->first_map + face].flags |= MAP_REFRESH;
    }
    arrfree(update->refreshable);
}

bool light_has_maps(const Light *light, const Settings *settings) {
    bool traced = light->type != LIGHT_DIRECTIONAL && settings_int(settings, SETTING_MEGA_LIGHTS_ENABLE_FOR_PROJECT) &&
                  settings_int(settings, SETTING_MEGA_LIGHTS_ALLOWED);
    return light->cast_shadow && !traced && settings_shadows_on(settings);
}

bool lights_update(Lights *lights, const Scene *scene, const Settings *settings, uint32_t tick, bool reset,
                   Error *error) {
    Update update = {.lights = lights, .scene = scene, .settings = settings, .tick = tick, .reset = reset};
    update.lod_scale = (float)(exact_exp2(1 - settings_real(settings, SETTING_SHADOW_NANITE_LOD_BIAS)) /
                               settings_real(settings, SETTING_SIM_LOD_ERROR_TEXELS));
    map_list_start_frame(&lights->list);
    lights->mip_view_count = 0;
    for (int view = 0; view < MAX_VIEWS; view++) {
        update.frusta[view] = frustum_of(&scene->cameras[view], settings);
        arrclear(lights->views[view].suns);
        arrclear(lights->views[view].sun_levels);
        arrclear(lights->views[view].locals);
        arrclear(lights->views[view].distant);
    }
    if (scene->lights_changed)
        follow_scene(lights, scene);
    for (uint32_t i = 0; i < arrlenu(scene->lights); i++) {
        if (scene->lights[i].moved)
            lights->caches[i].moved_tick = tick;
        if (light_has_maps(&scene->lights[i], settings))
            (scene->lights[i].type == LIGHT_DIRECTIONAL ? update_sun : update_local)(&update, i);
        else
            release_light(&lights->caches[i], &lights->list);
    }
    refresh_distant(&update);
    if (update.full_maps > MAX_FULL_MAPS)
        return fail_input(error, "frame %lld: the lights in view need %u full shadow maps, and the limit is %d",
                          (long long)scene->frame, update.full_maps, MAX_FULL_MAPS);
    // Culling and invalidation take a row of groups for each map.
    if (arrlenu(lights->list.maps) > MAX_GROUPS)
        return fail_input(error, "frame %lld: the lights in and out of view have %zu shadow maps, and the limit is %u",
                          (long long)scene->frame, arrlenu(lights->list.maps), MAX_GROUPS);
    return true;
}

void lights_upload_levels(Lights *lights, GpuBatch *batch) {
    for (ViewLights *view = lights->views; view < lights->views + MAX_VIEWS; view++) {
        size_t count = arrlenu(view->suns), levels = count ? arrlenu(view->sun_levels) / count : 0;
        for (size_t i = 0; i < count; i++)
            view->suns[i].levels = gpu_batch_copy(batch, view->sun_levels + i * levels, levels * sizeof(SunLevel));
    }
}

void lights_free(Lights *lights) {
    for (size_t i = 0; i < arrlenu(lights->caches); i++)
        release_light(&lights->caches[i], &lights->list);
    arrfree(lights->caches);
    arrfree(lights->orders);
    map_list_free(&lights->list);
    for (int view = 0; view < MAX_VIEWS; view++) {
        arrfree(lights->views[view].suns);
        arrfree(lights->views[view].sun_levels);
        arrfree(lights->views[view].locals);
        arrfree(lights->views[view].distant);
    }
}
