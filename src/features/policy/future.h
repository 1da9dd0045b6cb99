// When each requested page is next requested, as a first replay found.
#pragma once

#include "stats/result.h"

typedef struct Future Future;

Future *future_create(void);
void future_free(Future *future);

// Takes every frame in order, with its pages logged.
void future_add_frame(Future *future, const FrameResult *frame);
// For each of a frame's requests, the tick of its page's next request: NONE if the page is dropped or expires first.
// Ticks count frames from 1.
const uint32_t *future_of_frame(const Future *future, uint32_t tick, uint32_t *count);
