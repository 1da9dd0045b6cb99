// How soon pages are requested again, and how long they stay in use.
#pragma once

#include "stats/result.h"

// Bin N counts the values above 2^(N - 1), up to 2^N.
enum { BIN_COUNT = 40 };

typedef struct {
    uint64_t bins[BIN_COUNT];
} Histogram;

// One past the last bin that is not empty.
size_t histogram_length(const Histogram *histogram);

typedef struct PageHistory PageHistory;

// Zeroed, it is empty.
typedef struct {
    // Of requests, by the number of pages that were last requested in the same frame as this one or since. An LRU pool
    // of that size would still hold it.
    Histogram distances;
    uint64_t first_requests; // which have no distance
    // Of the pages that were given a physical page, by the frames from then to their last request before they lost it.
    Histogram lifetimes;

    PageHistory *pages;  // stb_ds hash map, by id
    uint32_t *page_tree; // stb_ds array: a Fenwick tree of the number of pages by the tick of their last request
} Reuse;

// Takes every frame in turn.
void reuse_add(Reuse *reuse, const FrameResult *frame, bool selected);
// Ends the lives of the pages that are left.
void reuse_finish(Reuse *reuse);
void reuse_free(Reuse *reuse);
