#include "features/verify/blames.h"

#include "base/memory.h"

#include <string.h>

static int compare_staleness(const void *left, const void *right) {
    const Staleness *a = left, *b = right;
    if (a->pixels != b->pixels)
        return a->pixels > b->pixels ? -1 : 1;
    if (a->reason != b->reason)
        return a->reason > b->reason ? -1 : 1;
    return strcmp(a->instance ? a->instance : "", b->instance ? b->instance : "");
}

void blames_tally(Staleness **stale, const Projection *projection, const uint32_t *const *blames,
                  const Suspects *suspects) {
    struct {
        uint32_t key;
        uint64_t value;
    } *tally = NULL;
    for (size_t view = 0; view < arrlenu(projection->views); view++) {
        size_t pixels = view_pixel_count(&projection->views[view]);
        for (size_t first = 0, end = 0; first < pixels; first = end) {
            uint32_t blame = blames[view][first];
            while (end < pixels && blames[view][end] == blame)
                end++;
            if (!blame)
                continue;
            uint64_t sum = hmget(tally, blame) + (end - first);
            hmput(tally, blame, sum);
        }
    }
    for (size_t i = 0; i < hmlenu(tally); i++)
        arrput(*stale, ((Staleness){tally[i].key >> BLAME_SHIFT, suspects_id(suspects, tally[i].key & BLAME_NAME),
                                    tally[i].value}));
    if (hmlenu(tally))
        qsort(*stale, hmlenu(tally), sizeof(Staleness), compare_staleness);
    hmfree(tally);
}
