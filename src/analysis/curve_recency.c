// Without overflow, LRU's stack is in order of last request. So a place can be named by the request that made it, and
// its depth is the number of later places that still exist: a bit for each, and a Fenwick tree over the words.
#include "analysis/curve_log.h"

#include "base/maths.h"
#include "base/memory.h"

typedef struct {
    uint64_t gone;  // places that no longer exist
    uint64_t holes; // places that exist without a page
} PlaceWord;

typedef struct {
    PlaceWord *words;
    uint32_t *gone_tree; // by word, from 1
    size_t word_count;
    uint32_t *words_with_holes; // stb_ds
    uint32_t hole_count, gone_count;
} Places;

static uint32_t depth_of(const Places *places, RequestNumber place, RequestNumber frame_first) {
    uint32_t gone_below = (uint32_t)__builtin_popcountll(places->words[place / 64].gone << (63 - place % 64));
    for (size_t node = place / 64; node > 0; node &= node - 1)
        gone_below += places->gone_tree[node];
    return frame_first - place - (places->gone_count - gone_below);
}

static void make_hole(Places *places, RequestNumber place) {
    PlaceWord *word = &places->words[place / 64];
    if (!word->holes)
        arrput(places->words_with_holes, place / 64);
    word->holes |= UINT64_C(1) << place % 64;
    places->hole_count++;
}

// Removes up to `limit` of the word's holes, from the top, and returns how many.
static uint32_t close_holes_in_word(Places *places, uint32_t index, uint32_t limit) {
    PlaceWord *word = &places->words[index];
    uint64_t closed = word->holes;
    uint32_t count = (uint32_t)__builtin_popcountll(closed);
    for (; count > limit; count--)
        closed &= closed - 1;
    word->holes ^= closed;
    word->gone |= closed;
    for (size_t node = index + 1; node <= places->word_count; node += node & -node)
        places->gone_tree[node] += count;
    places->hole_count -= count;
    places->gone_count += count;
    return count;
}

static int compare_indices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// Each page that goes on top pushes others down only as far as the topmost hole.
static void close_top_holes(Places *places, uint32_t count) {
    if (count > 0 && count < places->hole_count && arrlen(places->words_with_holes) > 1)
        qsort(places->words_with_holes, arrlenu(places->words_with_holes), sizeof(uint32_t), compare_indices);
    while (count > 0 && arrlen(places->words_with_holes) > 0) {
        uint32_t index = arrlast(places->words_with_holes);
        count -= close_holes_in_word(places, index, count);
        if (!places->words[index].holes)
            (void)arrpop(places->words_with_holes);
    }
}

void count_hits_by_recency(const RequestLog *log, size_t first_counted, uint64_t **hits) {
    Places places = {.word_count = arrlenu(log->previous) / 64 + 1};
    places.words = NEW_ARRAY(PlaceWord, places.word_count);
    places.gone_tree = NEW_ARRAY(uint32_t, places.word_count + 1);
    for (size_t index = 0; index < arrlenu(log->frames); index++) {
        const LoggedFrame frame = log->frames[index];
        // No place of the frame before is gone yet, and most hits are there.
        RequestNumber unbroken_from = index > 0 ? log->frames[index - 1].first : 0;
        counts_reach(hits, frame.first - places.gone_count);
        for (size_t drop = frame.first_drop; drop < frame.end_drop; drop++)
            make_hole(&places, log->drops[drop]);
        for (RequestNumber request = frame.first; request < frame.end; request++) {
            RequestNumber place = log->previous[request];
            if (!place)
                continue;
            uint32_t depth = place >= unbroken_from ? frame.first - place : depth_of(&places, place, frame.first);
            (*hits)[depth] += index >= first_counted;
            make_hole(&places, place);
        }
        close_top_holes(&places, frame.end - frame.first);
    }
    free(places.words);
    free(places.gone_tree);
    arrfree(places.words_with_holes);
}
