#include "features/policy/future.h"

#include "base/memory.h"
#include "common/shared.h"

typedef struct {
    size_t request;      // its latest
    uint64_t lasts_past; // the last tick that it cannot expire in
} Sighting;

// The arrays are stb_ds's.
struct Future {
    uint32_t *next_ticks; // by request
    size_t *frame_ends;   // in next_ticks, by tick
    Sighting *pages;      // by id, less 1
};

Future *future_create(void) {
    Future *future = NEW(Future);
    arrput(future->frame_ends, 0);
    return future;
}

void future_free(Future *future) {
    if (!future)
        return;
    arrfree(future->next_ticks);
    arrfree(future->frame_ends);
    arrfree(future->pages);
    free(future);
}

void future_add_frame(Future *future, const FrameResult *frame) {
    uint64_t tick = arrlenu(future->frame_ends);
    for (size_t i = 0; i < frame->held_count; i++) {
        Sighting *page = &future->pages[frame->held_ids[i] - 1];
        page->lasts_past += page->lasts_past == tick - 1;
    }
    for (size_t i = 0; i < frame->page_count; i++) {
        Sighting now = {arrlenu(future->next_ticks), tick + frame->max_page_age};
        arrput(future->next_ticks, NONE);
        size_t index = frame->pages[i].id - 1;
        if (index == arrlenu(future->pages))
            arrput(future->pages, now);
        else if (future->pages[index].lasts_past >= tick - 1)
            future->next_ticks[future->pages[index].request] = (uint32_t)tick;
        future->pages[index] = now;
    }
    arrput(future->frame_ends, arrlenu(future->next_ticks));
}

const uint32_t *future_of_frame(const Future *future, uint32_t tick, uint32_t *count) {
    bool known = tick < arrlenu(future->frame_ends);
    *count = known ? (uint32_t)(future->frame_ends[tick] - future->frame_ends[tick - 1]) : 0;
    return *count ? &future->next_ticks[future->frame_ends[tick - 1]] : NULL;
}
