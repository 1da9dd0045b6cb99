#include "stats/identities.h"

#define NOW(id) frame->counters[COUNTER_##id]

static uint64_t sum_of(const FrameStats *frame, CounterId first, CounterId last) {
    uint64_t sum = 0;
    for (CounterId id = first; id <= last; id++)
        sum += frame->counters[id];
    return sum;
}

size_t identities_broken(const FrameStats *frame, const FrameStats *previous, const char *broken[IDENTITY_COUNT]) {
    uint64_t was_resident = previous->counters[COUNTER_PAGES_MAPPED] + previous->counters[COUNTER_LRU_RETAINED];
    const struct {
        const char *text;
        uint64_t left, right;
    } identities[IDENTITY_COUNT] = {
        {"requested = mapped + overflow", NOW(PAGES_REQUESTED), NOW(PAGES_MAPPED) + NOW(PAGES_OVERFLOW)},
        {"mapped = new + static_cached + static_invalidated", NOW(PAGES_MAPPED),
         NOW(PAGES_NEW) + NOW(PAGES_STATIC_CACHED) + NOW(PAGES_STATIC_INVALIDATED)},
        {"mapped = new + dynamic_cached + dynamic_invalidated", NOW(PAGES_MAPPED),
         NOW(PAGES_NEW) + NOW(PAGES_DYNAMIC_CACHED) + NOW(PAGES_DYNAMIC_INVALIDATED)},
        {"pool = mapped + retained + free", NOW(PAGES_POOL), NOW(PAGES_MAPPED) + NOW(LRU_RETAINED) + NOW(LRU_FREE)},
        {"mapped + retained = the previous frame's + new - evicted - expired - dropped",
         NOW(PAGES_MAPPED) + NOW(LRU_RETAINED) + NOW(LRU_EVICTED) + NOW(LRU_EXPIRED) + NOW(LRU_DROPPED),
         was_resident + NOW(PAGES_NEW)},
        {"the sum of the causes = new + dynamic_invalidated",
         sum_of(frame, COUNTER_CAUSES_CACHE_OFF, COUNTER_CAUSES_RECEIVER_MASK),
         NOW(PAGES_NEW) + NOW(PAGES_DYNAMIC_INVALIDATED)},
        {"lru.churn = causes.evicted", NOW(LRU_CHURN), NOW(CAUSES_EVICTED)},
        {"non_nanite.total = the four culled counts + drawn", NOW(NON_NANITE_TOTAL),
         sum_of(frame, COUNTER_NON_NANITE_FRUSTUM_CULLED, COUNTER_NON_NANITE_DRAWN)},
    };
    size_t count = 0;
    for (size_t i = 0; i < IDENTITY_COUNT; i++)
        if (identities[i].left != identities[i].right)
            broken[count++] = identities[i].text;
    return count;
}
