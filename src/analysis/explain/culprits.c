#include "analysis/explain/culprits.h"

#include "base/memory.h"
#include "common/pages.h"

#define BIT(reason) (1u << (reason))
#define LEAST_TO_MERGE 32

static Reason reason_of_update(const Instance *instance) {
    if (instance->changes & (CHANGE_ADDED | CHANGE_REMOVED | CHANGE_SHADOW))
        return REASON_EDITED;
    if (instance->invalidation == INVALIDATION_ALWAYS &&
        (instance->changes & (CHANGE_TRANSFORM | CHANGE_RESENT)) != CHANGE_TRANSFORM)
        return REASON_ALWAYS;
    if (!(instance->changes & CHANGE_TRANSFORM))
        return REASON_EDITED; // it has come into range
    return instance->changes & CHANGE_RESENT ? REASON_RESENT : REASON_MOVED;
}

void culprits_follow_scene(Culprits *culprits, const Scene *scene, Ledger *instances, Ledger *groups) {
    while (arrlenu(culprits->handles) < arrlenu(scene->instances))
        arrput(culprits->handles, (HandleNames){0});
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        const Instance *instance = &scene->instances[scene->changed[i]];
        HandleNames *handle = &culprits->handles[scene->changed[i]];
        handle->before = handle->now;
        if (instance->alive && instance->changes & CHANGE_ADDED)
            handle->now.instance = ledger_name(instances, instance->id);
        if (instance->alive && instance->changes & (CHANGE_ADDED | CHANGE_OTHER))
            handle->now.group = ledger_name(groups, instance->group);
        if (!instance->alive)
            continue;
        instances->names[handle->now.instance].group = groups->names[handle->now.group].key;
        if (instance->changes & (CHANGE_ADDED | CHANGE_SHADOW | CHANGE_TRANSFORM))
            handle->last_change = reason_of_update(instance);
        else if (instance->changes & CHANGE_DEFORMATION)
            handle->last_change = REASON_DEFORMATION;
    }
    while (arrlenu(culprits->places) < shlenu(instances->names))
        arrput(culprits->places, 0);
}

Reason reason_to_be_dynamic(const Instance *instance, uint32_t flags) {
    bool ignores_transforms = instance->invalidation == INVALIDATION_STATIC;
    bool updated = instance->changes & (CHANGE_ADDED | CHANGE_SHADOW | (ignores_transforms ? 0 : CHANGE_TRANSFORM)) ||
                   instance->invalidation == INVALIDATION_ALWAYS;
    uint32_t reasons = (updated ? BIT(reason_of_update(instance)) : 0) |
                       (flags & WORK_DEFORMING ? BIT(REASON_DEFORMATION) : 0) |
                       (flags & WORK_SWAYING ? BIT(REASON_WIND) : 0);
    if (reasons)
        return (Reason)__builtin_ctz(reasons);
    bool waits_for_wind = instance->wind.amplitude > 0 && instance->invalidation == INVALIDATION_AUTO;
    return waits_for_wind ? REASON_WIND : REASON_DRAWN;
}

uint8_t band_of(const Scene *scene, Box box) {
    double nearest = INFINITY;
    for (int view = 0; view < MAX_VIEWS; view++) {
        if (!scene->cameras[view].active)
            continue;
        Vec3 out = vec3_sub(vec3_abs(vec3_sub(scene->cameras[view].position, box_center(box))), box_extent(box));
        nearest = MIN(nearest, vec3_length((Vec3){MAX(out.x, 0), MAX(out.y, 0), MAX(out.z, 0)}));
    }
    uint8_t band = 0;
    while (band + 1 < BAND_COUNT && nearest > band_metres(band + 1))
        band++;
    return band;
}

static Culprit culprit_of(const Culprits *culprits, const Scene *scene, Invalidator invalidator) {
    uint32_t handle = invalidator.instance & ~INSTANCE_BEFORE;
    const Instance *instance = &scene->instances[handle];
    // An instance whose mode is `always` has an old place without having changed.
    bool before = invalidator.instance & INSTANCE_BEFORE && instance->changes & CHANGE_REMOVED;
    uint32_t reasons = (invalidator.page & DIRTY_BY_SCENE_UPDATE ? BIT(reason_of_update(instance)) : 0) |
                       (invalidator.page & DIRTY_BY_LAYER_CHANGE ? BIT(REASON_LAYER_CHANGE) : 0) |
                       (invalidator.page & DIRTY_LOD_DELTA ? BIT(REASON_LOD_DELTA) : 0) |
                       (invalidator.page & DIRTY_BY_DEFORMATION ? BIT(REASON_DEFORMATION) : 0) |
                       (invalidator.page & DIRTY_BY_WPO ? BIT(REASON_WIND) : 0);
    Vec3 origin = instance->transform.origin;
    return (Culprit){.names = before ? culprits->handles[handle].before : culprits->handles[handle].now,
                     .reasons = (uint16_t)reasons,
                     .band = invalidator.page & DIRTY_BY_WPO ? band_of(scene, (Box){origin, origin}) : 0,
                     .of_static_layer = invalidator.page & DIRTY_INVALID_STATIC,
                     .x = (float)origin.x,
                     .z = (float)origin.z};
}

static Culprit occupant_of(const Culprits *culprits, const Scene *scene, Invalidator record) {
    const Instance *instance = &scene->instances[record.instance];
    Reason reason = reason_to_be_dynamic(instance, record.page & DIRTY_BY_DEFORMATION ? WORK_DEFORMING : 0);
    Vec3 origin = instance->transform.origin;
    return (Culprit){.names = culprits->handles[record.instance].now,
                     .reasons = (uint16_t)BIT(reason),
                     .band = reason == REASON_WIND ? band_of(scene, (Box){origin, origin}) : 0,
                     .x = (float)origin.x,
                     .z = (float)origin.z};
}

// Later entries are from later frames, or from the same one and then agree, so the order of invalidators does not show.
static void merge_repeats(Culprits *culprits, Pending *pending) {
    Culprit *list = pending->list;
    uint32_t kept = 0;
    for (size_t i = 0; i < arrlenu(list); i++) {
        Culprit next = list[i];
        uint32_t *place = &culprits->places[next.names.instance];
        if (*place >= kept || list[*place].names.instance != next.names.instance) {
            *place = kept;
            list[kept++] = next;
            continue;
        }
        Culprit *first = &list[*place];
        first->names.group = next.names.group;
        first->x = next.x;
        first->z = next.z;
        first->reasons |= next.reasons;
        first->of_static_layer |= next.of_static_layer;
        if (next.reasons & BIT(REASON_WIND))
            first->band = next.band;
    }
    arrsetlen(pending->list, kept);
    pending->merged = kept;
}

static Pending *pending_of(Pending **pages, uint32_t slot) {
    while (arrlenu(*pages) <= slot)
        arrput(*pages, (Pending){0});
    return &(*pages)[slot];
}

static void put(Culprits *culprits, Pending *pending, Culprit culprit) {
    arrput(pending->list, culprit);
    if (arrlenu(pending->list) > 2 * pending->merged + LEAST_TO_MERGE)
        merge_repeats(culprits, pending);
}

// An id that is removed and added again in one frame may change its group: the old one's invalidators go first.
static void append(Culprits *culprits, const Scene *scene, const Invalidator *invalidators, size_t count,
                   uint32_t before) {
    for (size_t i = 0; i < count; i++) {
        if ((invalidators[i].instance & INSTANCE_BEFORE) != before)
            continue;
        uint32_t slot = invalidators[i].page >> INVALIDATOR_SLOT_SHIFT;
        if (invalidators[i].page & DIRTY_PENDING)
            put(culprits, pending_of(&culprits->pending, slot), culprit_of(culprits, scene, invalidators[i]));
        if (invalidators[i].page & DIRTY_DYNAMIC)
            put(culprits, pending_of(&culprits->occupants, slot), occupant_of(culprits, scene, invalidators[i]));
    }
}

void culprits_add(Culprits *culprits, const Scene *scene, const Invalidator *invalidators, size_t count) {
    append(culprits, scene, invalidators, count, INSTANCE_BEFORE);
    append(culprits, scene, invalidators, count, 0);
}

// The reasons for which this culprit alone would have had the page redrawn.
static uint16_t reasons_heeded(Culprit culprit, const PageRecord *page) {
    uint32_t heeded = page->flags & REQUEST_LAZY && !culprit.of_static_layer ? BIT(REASON_LOD_DELTA) : ~0u;
    if (page->state != PAGE_STATE_STATIC_INVALIDATED)
        heeded &= ~BIT(REASON_LOD_DELTA);
    return (uint16_t)(culprit.reasons & heeded);
}

const Culprit *culprits_settle(Culprits *culprits, const PageRecord *page) {
    arrclear(culprits->settled);
    if (page->state == PAGE_STATE_OVERFLOW || page->flags & REQUEST_POSTPONED)
        return culprits->settled;
    Pending *pending = pending_of(&culprits->pending, page->slot);
    if (!pending->list)
        return culprits->settled;
    merge_repeats(culprits, pending);
    Culprit *list = pending->list;
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(list); i++) {
        Culprit culprit = list[i];
        if (page->flags & REQUEST_DEFERRED && culprit.reasons & BIT(REASON_LOD_DELTA))
            list[kept++] = (Culprit){.names = culprit.names, .reasons = BIT(REASON_LOD_DELTA)};
        culprit.reasons = reasons_heeded(culprit, page);
        if (culprit.reasons && IS_CAUSED_BY_INSTANCES(page->cause))
            arrput(culprits->settled, culprit);
    }
    arrsetlen(pending->list, kept);
    pending->merged = kept;
    return culprits->settled;
}

const Culprit *culprits_oust(Culprits *culprits, const PageRecord *page) {
    arrclear(culprits->ousted);
    if (page->state == PAGE_STATE_OVERFLOW || page->cause == COUNTER_COUNT)
        return culprits->ousted;
    Pending *occupants = pending_of(&culprits->occupants, page->slot);
    if (!occupants->list)
        return culprits->ousted;
    merge_repeats(culprits, occupants);
    Culprit *ousted = occupants->list;
    *occupants = (Pending){.list = culprits->ousted};
    return culprits->ousted = ousted;
}

static void free_pages(Pending *pages) {
    for (size_t i = 0; i < arrlenu(pages); i++)
        arrfree(pages[i].list);
    arrfree(pages);
}

void culprits_free(Culprits *culprits) {
    free_pages(culprits->pending);
    free_pages(culprits->occupants);
    arrfree(culprits->ousted);
    arrfree(culprits->handles);
    arrfree(culprits->places);
    arrfree(culprits->settled);
}
