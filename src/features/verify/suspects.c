#include "features/verify/suspects.h"

#include "base/memory.h"

static uint32_t name_of(Suspects *suspects, const char *id) {
    if (!suspects->names)
        sh_new_arena(suspects->names);
    shput(suspects->names, id, true);
    return (uint32_t)shgeti(suspects->names, id) + 1;
}

static uint32_t blame_of(uint32_t reason, uint32_t name) {
    return reason << BLAME_SHIFT | name;
}

static void add_change(Suspects *suspects, Change change) {
    arrput(suspects->changes, change);
    if (change.blame >> BLAME_SHIFT == STALE_NONE)
        return;
    arrlast(suspects->changes) = suspects->changes[suspects->overlooked_count];
    suspects->changes[suspects->overlooked_count++] = change;
}

static bool must_invalidate(const Instance *instance) {
    uint32_t transform = instance->invalidation == INVALIDATION_STATIC ? 0 : CHANGE_TRANSFORM;
    return instance->changes & (CHANGE_ADDED | CHANGE_REMOVED | CHANGE_SHADOW | transform) ||
           instance->invalidation == INVALIDATION_ALWAYS;
}

// For a change that need not invalidate: why neither its old nor its new place is redrawn.
static uint32_t reason_to_overlook(const Instance *instance, Suspect old, Suspect now, const Settings *settings) {
    bool rigid = instance->invalidation >= INVALIDATION_RIGID ||
                 !settings_int(settings, SETTING_CACHE_DEFORMABLE_MESHES_INVALIDATE);
    if ((instance->changes & (CHANGE_TRANSFORM | CHANGE_RESENT)) == CHANGE_TRANSFORM)
        return STALE_STATIC;
    if (instance->changes & CHANGE_DEFORMATION && rigid)
        return now.label >> BLAME_SHIFT;
    return old.resident_lod != now.resident_lod && instance->nanite ? STALE_STREAMED_LOD : STALE_NONE;
}

static void follow(Suspects *suspects, const Instance *instance, uint32_t handle, uint32_t before,
                   const Settings *settings) {
    Suspect old = suspects->handles[handle], now = {0};
    if (instance->alive) {
        now.name = instance->changes & CHANGE_ADDED ? name_of(suspects, instance->id) : old.name;
        now.label = blame_of(instance->invalidation == INVALIDATION_STATIC ? STALE_STATIC : STALE_RIGID, now.name);
        now.resident_lod = instance->resident_lod;
        now.outgrows_bounds = instance->wind.bounds < instance->wind.amplitude;
    }
    bool invalidates = must_invalidate(instance);
    uint32_t reason = invalidates ? STALE_NONE : reason_to_overlook(instance, old, now, settings);
    uint32_t old_reason = reason;
    if (invalidates && old.outgrows_bounds)
        old_reason = STALE_WIND_BOUNDS;
    else if (!invalidates && reason == STALE_NONE && instance->changes & CHANGE_DEFORMATION)
        old_reason = STALE_DOUBLE_SHADOW;
    if (old.name)
        add_change(suspects, (Change){handle, before, blame_of(old_reason, old.name), 0, false});
    add_change(suspects, (Change){handle, NONE, blame_of(reason, now.name), now.label, invalidates});
    suspects->handles[handle] = now;
}

void suspects_update(Suspects *suspects, const Cache *cache, const Scene *scene, const World *world) {
    while (arrlenu(suspects->handles) < arrlenu(scene->instances))
        arrput(suspects->handles, (Suspect){0});
    arrclear(suspects->changes);
    suspects->overlooked_count = 0;
    // The frame's updates end with the scene's changes.
    uint32_t before = world->update_count - (uint32_t)arrlenu(scene->changed);
    for (size_t i = 0; i < arrlenu(scene->changed); i++)
        follow(suspects, &scene->instances[scene->changed[i]], scene->changed[i], before++, &cache->settings);
    // Going back to the static layer changes what counts as detail.
    for (size_t i = 0; i < arrlenu(cache->invalidations); i++) {
        uint32_t handle = cache->invalidations[i].handle;
        if (cache->invalidations[i].flags & DIRTY_BY_LAYER_CHANGE)
            add_change(suspects,
                       (Change){handle, NONE, suspects->handles[handle].name, suspects->handles[handle].label, false});
    }
}

const char *suspects_id(const Suspects *suspects, uint32_t name) {
    return name ? suspects->names[name - 1].key : NULL;
}

void suspects_free(Suspects *suspects) {
    arrfree(suspects->handles);
    shfree(suspects->names);
    arrfree(suspects->changes);
}
