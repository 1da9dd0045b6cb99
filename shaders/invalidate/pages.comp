#version 460
// Flags the pages under a changed instance as invalid.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "invalidate/walk.glsl"

void visit_page(InvalidationJob job, uint slot) {
    if ((PAGES[slot].pending & job.dirty) != job.dirty)
        atomicOr(PAGES[slot].pending, job.dirty);
}

void main() {
    walk_invalidated_pages();
}
