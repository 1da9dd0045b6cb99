// Finds the mip views of one map whose resident pages a changed instance touches, and queues their walks (8.2).

#include "common/bounds.glsl"
#include "common/caster.glsl"

// One thread walks a rectangle of up to this many pages, and a group walks a larger one.
#define THREAD_PAGES (4 * NARROW_PAGES)

// What a change covers on the map, at mip 0.
struct Touch {
    ivec4 rect; // empty if it invalidates nothing
    float nearest;
    uint dirty;
    uint instance;
};

// `instance` is the state that `change` names.
Touch touch_of(Map map, Invalidation change, GpuInstance instance) {
    bool old = change.before != NONE;
    Caster caster = caster_on(map, instance, frame.world.tick - uint(old));
    bool ignored = !has(instance.flags, INSTANCE_CASTS) ||
                   (caster.dynamic && has(change.flags, INVALIDATE_STATIC_ONLY)) ||
                   (has(change.flags, DIRTY_BY_DEFORMATION) && !rule(RULE_DEFORMATION_INVALIDATES));
    bool dynamic = caster.dynamic || has(change.flags, INVALIDATE_DYNAMIC_ONLY);
    return Touch(ignored ? EMPTY_RECT : caster.footprint.rect, caster.footprint.nearest,
                 (change.flags & DIRTY_PENDING) | (dynamic ? DIRTY_INVALID_DYNAMIC : DIRTY_INVALID_STATIC),
                 change.handle | flag_if(old, INSTANCE_BEFORE));
}

ivec4 resident_texels(uint map_index, uint mip) {
    return texels_of(unpack_page_rect(u.paging.resident_rects.at[map_index * MAP_MIPS + mip]));
}

// Both queues share one copy of the code, which a software driver runs whether or not a thread needs it.
void push(InvalidationJob job, int pages) {
    for (bool waits = pages > 0; waits;) {
        bool narrow = subgroupAny(pages <= THREAD_PAGES);
        uint queue = narrow ? QUEUE_INVALIDATIONS : QUEUE_WIDE_INVALIDATIONS;
        waits = narrow && pages > THREAD_PAGES;
        uint index = queue_reserve(queue, uint(!waits));
        if (index != NONE)
            ITEMS(InvalidationJobArray, queue)[index] = job;
    }
}

void invalidate_under(Touch touch, Map map, uint map_index) {
    for (uint mip = map.first_mip; mip < map.mip_end; mip++) {
        ivec4 rect = intersect(touch.rect >> mip, resident_texels(map_index, mip));
        push(InvalidationJob(pack_rect(rect), touch.nearest, touch.dirty,
                             table_of_mip(map.storage, map.storage_halves, mip), wrap_of(map.window), mip,
                             touch.instance),
             area_of(rect >> PAGE_SHIFT));
    }
}
