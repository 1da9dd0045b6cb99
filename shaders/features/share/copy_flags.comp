#version 460
// Gives a follower's requested page the flags that drawing left on its leader's. If it has depths to copy, it goes into
// the queue `arguments.index`.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    uint leader = drawing_leader();
    if (thread_index() >= queue_length(QUEUE_REQUESTS) || leader == configuration)
        return;
    uint slot = REQUESTS[thread_index()].slot;
    if (slot == NONE)
        return;
    uint source = slot_of_request(leader, thread_index());
    PAGES[slot].dirty = uniforms[leader].target.pages.at[source].dirty;
    PAGES[slot].flags |= uniforms[leader].target.pages.at[source].flags & PAGE_HZB_VALID;
    queue_push_word(arguments.index, has(REQUESTS[thread_index()].flags, REQUEST_FINISH), slot);
}
