#include "features/policy/shadows.h"

#include "base/memory.h"
#include "vsm/clipmap.h"
#include "vsm/units.h"

// In an stb_ds array that is sorted by key; NULL if it is not there.
#define FIND(array, wanted) \
    (arrlenu(array) ? bsearch(wanted, array, arrlenu(array), sizeof *(array), shadow_key_compare) : NULL)

static uint32_t saturated(double value) {
    return (uint32_t)MIN(value, UINT32_MAX);
}

static ShadowFacts place_of_level(ShadowKey key, const Settings *settings) {
    int level = settings_int(settings, SETTING_CLIPMAP_FIRST_LEVEL) + (int)key.level;
    return (ShadowFacts){.flags = SHADOW_SUN,
                         .view = key.view,
                         .level = level,
                         .distance = (float)(clipmap_radius(level) / CM_PER_METRE),
                         .texel = (float)(ldexp(1, sun_texel_shift(level)) / CM_PER_METRE)};
}

static ShadowFacts place_of_local(const Light *light, const Frustum *frusta, uint32_t views) {
    double distance = INFINITY, pixel = INFINITY;
    for (int view = 0; view < MAX_VIEWS; view++) {
        const Camera *camera = frusta[view].camera;
        if (!(views >> view & 1))
            continue;
        double away = vec3_length(vec3_sub(light->position, camera->position));
        distance = MIN(distance, away);
        pixel = MIN(pixel, frusta[view].pixel_size * (camera->ortho_width > 0 ? 1 : MAX(away, camera->near)));
    }
    return (ShadowFacts){
        .distance = device_float(distance), .range = device_float(light->range), .texel = device_float(pixel)};
}

// `known` is NULL for a light that is new.
static void add_movement(ShadowFacts *facts, ShadowKey key, const Light *light, const LightCache *known,
                         uint32_t tick) {
    facts->light = (uint32_t)light->serial;
    facts->rested = light->moved || !known ? 0 : tick - known->moved_tick;
    const MapSet *set = known ? &known->sets[key.view] : NULL;
    if (!set || key.level >= set->shape.count || !shadow_may_lag(&set->poses[key.level], light))
        return;
    const MapPose *pose = &set->poses[key.level];
    facts->flags |= SHADOW_BEHIND;
    facts->waited = pose->waited;
    if (light->type != LIGHT_DIRECTIONAL)
        facts->shift = device_float(vec3_length(vec3_sub(light->position, pose->light.position)));
    if (light->type != LIGHT_POINT)
        facts->turn = device_float(vec3_length(vec3_sub(light->direction, pose->light.direction)));
}

static TrackedShadow tracked(ShadowKey key, ShadowFacts facts, const TrackedShadow *earlier) {
    const TrackedShadow *found = FIND(earlier, &key);
    TrackedShadow shadow = found ? *found : (TrackedShadow){.key = key};
    facts.bias = shadow.facts.bias;
    shadow.facts = facts;
    return shadow;
}

void shadows_survey(TrackedShadow **shadows, const Cache *cache, const Scene *scene, uint32_t tick) {
    TrackedShadow *earlier = *shadows;
    *shadows = NULL;
    Frustum frusta[MAX_VIEWS];
    for (int view = 0; view < MAX_VIEWS; view++)
        frusta[view] = frustum_of(&scene->cameras[view], &cache->settings);
    for (size_t i = 0; i < arrlenu(scene->lights); i++) {
        const Light *light = &scene->lights[i];
        if (!light_has_maps(light, &cache->settings))
            continue;
        const LightCache *known = lights_find(&cache->lights, light->serial);
        bool sun = light->type == LIGHT_DIRECTIONAL;
        uint32_t views = light_views(light, frusta), levels = light_levels(light, &cache->settings);
        for (uint32_t n = 0; n < (sun ? MAX_VIEWS * levels : views != 0); n++) {
            ShadowKey key = {light->serial, n / levels, n % levels};
            if (sun && !(views >> key.view & 1))
                continue;
            ShadowFacts facts = sun ? place_of_level(key, &cache->settings) : place_of_local(light, frusta, views);
            add_movement(&facts, key, light, known, tick);
            arrput(*shadows, tracked(key, facts, earlier));
        }
    }
    arrfree(earlier);
}

void shadows_list_loads(ShadowLoad **loads, const TrackedShadow *shadows, const Lights *lights) {
    arrclear(*loads);
    for (const TrackedShadow *shadow = shadows; shadow < arrend(shadows); shadow++) {
        const MapSet *set = &lights_find(lights, shadow->key.serial)->sets[shadow->key.view];
        arrput(*loads,
               ((ShadowLoad){shadow->key, set->first_map + shadow->key.level,
                             shadow->facts.flags & SHADOW_SUN ? 1 : set->shape.count,
                             .redrawn = set->generations[shadow->key.level] > lights->list.earlier_generations}));
    }
}

typedef struct {
    double pages, pixels, triangles, drawn_pages;
} Sums;

static void add_maps(Sums *sums, const ShadowLoad *load, FrameMeasures measures) {
    for (uint32_t map = load->first_map; map < load->first_map + load->map_count; map++) {
        for (uint32_t mip = 0; mip < MAP_MIPS; mip++)
            sums->pages += measures.requests[map * MAP_MIPS + mip].count;
        sums->pixels += measures.own[map].pixels;
        sums->drawn_pages += measures.own[map].drawn_pages;
        sums->triangles += measures.drawing[map].triangles;
    }
}

void shadows_measure(ShadowLoad *loads, const ShadowLoad *earlier, FrameMeasures measures) {
    Sums all = {0};
    for (size_t i = 0; i < arrlenu(loads); i++)
        add_maps(&all, &loads[i], measures);
    for (ShadowLoad *load = loads; load < arrend(loads); load++) {
        Sums own = {0};
        add_maps(&own, load, measures);
        load->pages = saturated(own.pages);
        load->pixels = saturated(own.pixels);
        double triangle_cost = (double)measures.triangle_cost * own.triangles / MAX(all.triangles, 1);
        load->triangle_cost = saturated(triangle_cost);
        load->cost = saturated(triangle_cost + (double)measures.other_cost * own.drawn_pages / MAX(all.drawn_pages, 1));
        const ShadowLoad *before = FIND(earlier, &load->key);
        load->full_cost = load->redrawn || !before ? load->cost : before->full_cost;
    }
}

void shadows_take_loads(TrackedShadow *shadows, const ShadowLoad *loads) {
    for (TrackedShadow *shadow = shadows; shadow < arrend(shadows); shadow++) {
        const ShadowLoad *load = FIND(loads, &shadow->key);
        if (!load)
            continue;
        shadow->facts.pages = load->pages;
        shadow->facts.pixels = load->pixels;
        shadow->facts.cost = load->cost;
        shadow->facts.triangle_cost = load->triangle_cost;
        shadow->facts.full_cost = load->full_cost;
    }
}
