// Writing notes. Without VARIANT_NOTES the calls compile to nothing.

const bool NOTING = (VARIANT & VARIANT_NOTES) != 0u;

// Neighbouring clusters mostly write the same few notes, so a subgroup drops the repeats of its first ones.
void write_note(uint queue, uint instance, uint slot, uint dirty) {
    uint page = slot << NOTE_SLOT_SHIFT | (dirty & DIRTY_PENDING);
    bool wanted = has(dirty, DIRTY_PENDING);
    bool open = wanted;
    [[unroll]] for (int round = 0; round < 3; round++) {
        bool leads = gl_SubgroupInvocationID == subgroupMin(open ? gl_SubgroupInvocationID : NONE);
        uvec2 led = uvec2(subgroupMax(flag_if(leads, instance)), subgroupMax(flag_if(leads, page)));
        bool same = open && led == uvec2(instance, page);
        wanted = wanted && (leads || !same);
        open = open && !same;
    }
    uint index = queue_reserve(queue, uint(wanted));
    if (index != NONE)
        ITEMS(NoteArray, queue)[index] = Note(instance, page);
}

// For VisibleCluster.result.
uint cause_bit(uint slot) {
    uint cause = ITEMS(RequestArray, QUEUE_REQUESTS)[PAGES[slot].order].cause - COUNTER_CAUSES_CACHE_OFF;
    return cause < CAUSE_COUNT ? 1u << (VISIBLE_CAUSE_SHIFT + cause) : 0u;
}

// A visit's triangles count once, under the first cause among its pages.
void note_work(VisibleCluster visible, uint triangles, bool large_job) {
    if (triangles == 0u)
        return;
    atomicAdd(u.noting.work.at[visible.draw].triangles, triangles);
    if (large_job)
        u.noting.work.at[visible.draw].large_jobs = 1u;
    uint causes = visible.result >> VISIBLE_CAUSE_SHIFT | 1u << (CAUSE_COUNT - 1u);
    atomicAdd(u.noting.cause_triangles.at[findLSB(causes)], triangles);
}
