// Independent pieces of work, spread over the processor's cores.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef void ParallelWork(void *context, size_t index);

// Calls work(context, index) for every index below `count`, in no fixed order, and returns when all are done.
// Waking the other threads takes some tens of microseconds, so the work should be worth more than that.
// Calls may nest or overlap: together they use no more threads than parallel_thread_count() allows.
void parallel_for(size_t count, ParallelWork *work, void *context);

// The same for work that can fail. All of it is still done, and the error is that of the lowest index.
typedef bool FallibleWork(void *context, size_t index, Error *error);
bool parallel_try(size_t count, FallibleWork *work, void *context, Error *error);

// The cores that this process may use, unless parallel_set_thread_count() said otherwise.
unsigned parallel_thread_count(void);
// 0 returns to the default.
void parallel_set_thread_count(unsigned count);
