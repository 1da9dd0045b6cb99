// What the files behind curve.h share.
//
// Both policies are stack algorithms (Mattson, Gecsei, Slutz and Traiger, 1970): a pool of C pages holds the top C
// places of one stack. A request therefore hits in exactly the pools that reach the place where its page lay when the
// frame began, and a count of requests by that depth gives every pool's figure. A freed page leaves a hole in its
// place.
#pragma once

#include "analysis/curve.h"

// Requests are numbered from 1, through all frames. 0 is none.
typedef uint32_t RequestNumber;

typedef struct {
    int64_t number;
    RequestNumber first, end;
    size_t first_drop, end_drop;
} LoggedFrame;

typedef struct {
    uint64_t key; // the page
    RequestNumber value;
} LatestRequest;

// The arrays and the hash map are stb_ds's.
struct RequestLog {
    LoggedFrame *frames;
    RequestNumber *previous; // by request: the page's last one, unless it has been dropped or has expired since
    RequestNumber *drops;    // the last request of each page that left a hole
    int64_t max_page_age;
    uint8_t *lives;         // by request
    size_t aged_frames;     // those whose requests are past the age
    RequestNumber *overdue; // of these, the ones that were held; oldest first
    LatestRequest *latest;  // gives 0 for a page that was never requested
};

typedef enum { EVICT_LEAST_RECENT, EVICT_NEEDED_LAST } Eviction;

// These add each hit from frame index `first_counted` on to an stb_ds array, at its depth.
// Exact for every pool up to `max_depth`. Takes time in proportion to the places that each frame disturbs.
void count_hits_by_sweep(const RequestLog *log, Eviction eviction, size_t max_depth, size_t first_counted,
                         uint64_t **hits);
// For LRU at any depth in logarithmic time, but exact only for pools that never overflow.
void count_hits_by_recency(const RequestLog *log, size_t first_counted, uint64_t **hits);

// Grows an stb_ds array of counts with zeros, so that it has this index.
void counts_reach(uint64_t **counts, size_t index);
