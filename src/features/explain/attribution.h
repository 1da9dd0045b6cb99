// Has a cache's passes write the notes that `explain` reads, and brings them back.
#pragma once

#include "vsm/cache.h"

void noting_plan(CacheFrame *frame);
// Fills in the buffers that outlive a frame.
void noting_describe(CacheFrame *frame);
// Between the main pass and the tally.
void noting_start_work(const CacheFrame *frame);
void noting_read_back(CacheFrame *frame);
// Once the batch has run. Needs the frame's labels.
const Evidence *noting_collect(CacheFrame *frame);
