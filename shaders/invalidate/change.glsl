// Finds the mip views of one map whose resident pages a changed instance touches, and queues their walks (8.2).

#include "common/bounds.glsl"
#include "common/caster.glsl"

// One thread walks a rectangle of up to this many pages, and a group walks a larger one.
#define THREAD_PAGES (4 * NARROW_PAGES)

void push(uint queue, bool wanted, InvalidationJob job) {
    uint index = queue_reserve(queue, uint(wanted));
    if (index != NONE)
        ITEMS(InvalidationJobArray, queue)[index] = job;
}

// `instance` is the state that `change` names.
void invalidate_under(Invalidation change, GpuInstance instance, uint map_index) {
    Map map = u.target.maps.at[map_index];
    bool old = change.before != NONE;
    Caster caster = caster_on(map, instance, frame.world.tick - uint(old));
    if (!has(instance.flags, INSTANCE_CASTS) || is_empty(caster.footprint.rect) ||
        (caster.dynamic && has(change.flags, INVALIDATE_STATIC_ONLY)) ||
        (has(change.flags, DIRTY_BY_DEFORMATION) && !rule(RULE_DEFORMATION_INVALIDATES)))
        return;

    bool dynamic = caster.dynamic || has(change.flags, INVALIDATE_DYNAMIC_ONLY);
    uint dirty = (change.flags & DIRTY_PENDING) | (dynamic ? DIRTY_INVALID_DYNAMIC : DIRTY_INVALID_STATIC);
    for (uint mip = map.first_mip; mip < map.mip_end; mip++) {
        ivec4 resident = unpack_page_rect(u.paging.resident_rects.at[map_index * MAP_MIPS + mip]);
        ivec4 rect = intersect(caster.footprint.rect >> mip, texels_of(resident));
        int pages = area_of(rect >> PAGE_SHIFT);
        InvalidationJob job = InvalidationJob(pack_rect(rect), caster.footprint.nearest, dirty,
                                              table_of_mip(map.storage, map.storage_halves, mip), wrap_of(map.window),
                                              mip, change.handle | flag_if(old, INSTANCE_BEFORE));
        push(QUEUE_INVALIDATIONS, pages > 0 && pages <= THREAD_PAGES, job);
        push(QUEUE_WIDE_INVALIDATIONS, pages > THREAD_PAGES, job);
    }
}
