// What one configuration made of one frame. It needs no Vulkan, so analyses can take it.
#pragma once

#include "stats/counters.h"

#include <stddef.h>

typedef enum {
    PAGE_STATE_CACHED,
    PAGE_STATE_DYNAMIC_INVALIDATED,
    PAGE_STATE_STATIC_INVALIDATED, // both layers are redrawn
    PAGE_STATE_NEW,
    PAGE_STATE_OVERFLOW,
} PageState;

typedef struct {
    uint64_t id; // from 1; a page gets a new one after it pans out or its map is dropped
    const char *light;
    uint32_t part; // a sun's view, or a cube face
    int32_t level; // a clipmap level, or a mip
    int32_t x, y;  // fixed to the world
    uint32_t slot; // its physical page, unless it overflowed
    PageState state;
    CounterId cause; // COUNTER_COUNT unless it was redrawn
    bool by_coarse, by_pixels;
    uint32_t flags; // the REQUEST_ bits
} PageRecord;

// Valid during the call that receives it.
typedef struct {
    FrameStats stats;
    // Only when pages are logged; where only requests are, each looks as though it had overflowed. The requests are in
    // address order. The ids that will never be requested again lost their pages, if they had any, before those
    // requests.
    const PageRecord *pages;
    const uint64_t *dropped_ids;
    const uint64_t *held_ids; // of lights out of view, whose pages do not expire in this frame
    uint32_t max_page_age;    // the setting, as of this frame
    size_t page_count, dropped_count, held_count;
    const struct Findings *findings;      // when frames are verified
    const struct Picture *picture;        // when one of this frame was asked for
    const struct Picture *second_picture; // and one in a second mode
    const struct Evidence *evidence;      // when frames are explained
} FrameResult;
