#version 460
// Records the pages that each changed instance invalidates, whether or not another did so first.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "invalidate/walk.glsl"
#include "features/explain/record.glsl"

void visit_page(InvalidationJob job, uint slot) {
    record_invalidator(job.instance, slot, job.dirty & DIRTY_PENDING);
}

void main() {
    walk_invalidated_pages();
}
